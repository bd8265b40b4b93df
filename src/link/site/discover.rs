//! Finds the site that holds a document, by the configs near it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::check::SiteChecker;
use super::model::Loaded;
use super::{docusaurus, hugo, mdbook, mkdocs, vitepress};
use crate::link::choice::{Generator, SiteChoice};
use crate::link::files::Files;
use crate::link::verdict::SiteError;
use crate::os::project::walker;

type Found = Rc<[Rc<SiteChecker>]>;

/// Each folder is searched, and each config read, at most once.
pub(in crate::link) struct Sites {
    repository: PathBuf,
    choice: SiteChoice,
    /// By the folder of the document.
    holders: HashMap<PathBuf, Option<Rc<SiteChecker>>>,
    in_folder: HashMap<PathBuf, Found>,
    in_subfolders: HashMap<PathBuf, Found>,
    /// Each with the folder of its config.
    errors: Vec<(PathBuf, SiteError)>,
}

impl Sites {
    pub(in crate::link) fn new(repository: &Path, choice: SiteChoice) -> Self {
        Self {
            repository: repository.to_owned(),
            choice,
            holders: HashMap::new(),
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
        let own_folder = document
            .parent()
            .filter(|_| self.choice != SiteChoice::GitHub)?;
        if let Some(found) = self.holders.get(own_folder) {
            return found.clone();
        }
        let found = files
            .folders_above(document, &self.repository)
            .into_iter()
            .find_map(|folder| {
                innermost(&self.in_folder(folder, files), document)
                    .or_else(|| innermost(&self.in_subfolders(folder, files), document))
            });
        self.holders.insert(own_folder.to_owned(), found.clone());
        found
    }

    /// What keeps the generator that was asked for from judging `documents`.
    pub(in crate::link) fn errors_for(
        mut self,
        documents: &[&Path],
        files: &mut Files,
    ) -> Vec<SiteError> {
        let mut has_site = documents.is_empty();
        for document in documents {
            has_site |= self.find(document, files).is_some();
        }
        // Beside a site that works, another config may be an example or a template.
        let holds_any = |folder: &Path| {
            documents
                .iter()
                .any(|document| document.starts_with(folder))
        };
        self.errors
            .retain(|(folder, _)| !has_site || holds_any(folder));
        let errors = self.take_errors();
        if has_site || !errors.is_empty() {
            return errors;
        }
        // A run over a few documents may have none of the site's.
        let entries = walker(&self.repository).build().flatten();
        let mut folders = entries.filter(|entry| entry.path().is_dir());
        if folders.any(|folder| !self.in_folder(folder.path(), files).is_empty()) {
            return Vec::new();
        }
        self.choice.generators().map(SiteError::NoConfig).collect()
    }

    /// The configs that could not be read since the last call.
    pub(in crate::link) fn take_errors(&mut self) -> Vec<SiteError> {
        self.errors.drain(..).map(|(_, error)| error).collect()
    }

    fn in_folder(&mut self, folder: &Path, files: &mut Files) -> Found {
        if let Some(found) = self.in_folder.get(folder) {
            return Rc::clone(found);
        }
        let mut sites = Vec::new();
        for generator in self.choice.generators() {
            let error = match load(generator, folder, files) {
                Ok(None) => continue,
                Ok(Some(site)) => match site.roots().as_slice() {
                    roots @ [root, ..] if !roots.iter().any(|root| root.is_dir()) => {
                        let root = root.to_path_buf();
                        SiteError::NoRoot { generator, root }
                    }
                    _ => {
                        sites.push(Rc::new(SiteChecker::new(site)));
                        continue;
                    }
                },
                Err(cause) => SiteError::Config(cause),
            };
            self.errors.push((folder.to_owned(), error));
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
