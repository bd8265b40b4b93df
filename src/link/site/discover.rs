//! Finds the site that holds a document, by the configs near it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::check::SiteChecker;
use super::model::Loaded;
use super::{docusaurus, hugo, mdbook, mkdocs, vitepress};
use crate::link::choice::{Generator, SiteChoice};
use crate::link::files::Files;
use crate::link::verdict::Cause;

type Found = Rc<[Rc<SiteChecker>]>;

/// Each folder is searched, and each config read, at most once.
pub(in crate::link) struct Sites {
    repository: PathBuf,
    generators: Vec<Generator>,
    in_folder: HashMap<PathBuf, Found>,
    in_subfolders: HashMap<PathBuf, Found>,
    errors: Vec<Cause>,
}

impl Sites {
    pub(in crate::link) fn new(repository: &Path, choice: SiteChoice) -> Self {
        Self {
            repository: repository.to_owned(),
            generators: choice.generators().collect(),
            in_folder: HashMap::new(),
            in_subfolders: HashMap::new(),
            errors: Vec::new(),
        }
    }

    /// The site of the nearest config whose content root holds `document`.
    pub(in crate::link) fn find(
        &mut self,
        document: &Path,
        files: &mut Files,
    ) -> Option<Rc<SiteChecker>> {
        for folder in self.folders_above(document, files) {
            let found = innermost(&self.in_folder(folder, files), document)
                .or_else(|| innermost(&self.in_subfolders(folder, files), document));
            if found.is_some() {
                return found;
            }
        }
        None
    }

    /// The configs that could not be read since the last call.
    pub(in crate::link) fn take_errors(&mut self) -> Vec<Cause> {
        std::mem::take(&mut self.errors)
    }

    /// Nearest first, up to the root of the document's repository.
    fn folders_above<'a>(&self, document: &'a Path, files: &mut Files) -> Vec<&'a Path> {
        let mut folders = Vec::new();
        if self.generators.is_empty() {
            return folders;
        }
        for folder in document.ancestors().skip(1) {
            let is_top = folder == self.repository;
            // For a document from elsewhere, the search stays within its own tree.
            if !is_top && self.repository.starts_with(folder) && !folders.is_empty() {
                break;
            }
            folders.push(folder);
            if is_top || files.listing(folder).contains(".git") {
                break;
            }
        }
        folders
    }

    fn in_folder(&mut self, folder: &Path, files: &mut Files) -> Found {
        if let Some(found) = self.in_folder.get(folder) {
            return Rc::clone(found);
        }
        let mut sites = Vec::new();
        for generator in &self.generators {
            match load(*generator, folder, files) {
                Ok(Some(site)) => sites.push(Rc::new(SiteChecker::new(site))),
                Ok(None) => {}
                Err(error) => self.errors.push(error),
            }
        }
        let found = Found::from(sites);
        self.in_folder.insert(folder.to_owned(), Rc::clone(&found));
        found
    }

    /// `website/` often builds `../docs`.
    fn in_subfolders(&mut self, folder: &Path, files: &mut Files) -> Found {
        if let Some(found) = self.in_subfolders.get(folder) {
            return Rc::clone(found);
        }
        let mut subfolders = Vec::new();
        for entry in folder.read_dir().into_iter().flatten().flatten() {
            let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
            if is_folder && entry.file_name() != "node_modules" {
                subfolders.push(entry.path());
            }
        }
        subfolders.sort();
        let mut sites = Vec::new();
        for subfolder in subfolders {
            sites.extend_from_slice(&self.in_folder(&subfolder, files));
        }
        let found = Found::from(sites);
        self.in_subfolders
            .insert(folder.to_owned(), Rc::clone(&found));
        found
    }
}

/// Of equally near configs, the one whose content root is closest around `document`.
fn innermost(sites: &[Rc<SiteChecker>], document: &Path) -> Option<Rc<SiteChecker>> {
    let depth = |site: &SiteChecker| Some(site.root_of(document)?.components().count());
    let holders = sites.iter().filter(|site| depth(site).is_some());
    holders.rev().max_by_key(|site| depth(site)).cloned()
}

/// The site whose config is in `folder`, if there is one.
fn load(generator: Generator, folder: &Path, files: &mut Files) -> Loaded {
    match generator {
        Generator::MdBook => mdbook::load(folder, files),
        Generator::MkDocs => mkdocs::load(folder, files),
        Generator::Docusaurus => docusaurus::load(folder, files),
        Generator::VitePress => vitepress::load(folder, files),
        Generator::Hugo => hugo::load(folder, files),
    }
}
