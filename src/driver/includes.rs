//! Finds and reads the files that the blocks of a document include.

use std::collections::HashMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Project;
use crate::document::Document;
use crate::document::include::{self, Form, IncludedFile, Inclusion};
use crate::link::configured_file;
use crate::os::path::{destination, normalized, real};
use crate::os::project::repository_root;
use crate::os::text_file::{self, FileError};
use crate::update::IncludedTexts;

const MKDOCS_CONFIGS: &[&str] = &["mkdocs.yml", "mkdocs.yaml"];
const SPHINX_CONFIGS: &[&str] = &["conf.py"];

struct Opener<'a> {
    project: &'a Project,
    page: PathBuf,
    /// Nothing outside it is read.
    top: PathBuf,
    texts: &'a IncludedTexts,
    /// By the path that each was found at.
    opened: HashMap<PathBuf, Result<Arc<IncludedFile>, String>>,
}

/// `texts` stand in for what some of the files hold.
pub(super) fn follow(
    document: &mut Document,
    path: &Path,
    project: &Project,
    texts: &IncludedTexts,
) {
    let mut opener = None;
    include::follow(document, &mut |inclusion, from| {
        let opener = opener.get_or_insert_with(|| Opener::new(path, project, texts));
        let path = opener.locate(inclusion, from);
        let file = opener.open(&path);
        (path, file)
    });
}

impl<'a> Opener<'a> {
    fn new(page: &Path, project: &'a Project, texts: &'a IncludedTexts) -> Self {
        let page = project.absolute(page);
        let folder = page.parent().unwrap_or(&page);
        // A document from elsewhere belongs to another project.
        let top = match real(folder).starts_with(real(&project.root)) {
            true => &project.root,
            false => repository_root(folder).unwrap_or(folder),
        };
        Self {
            project,
            top: top.to_owned(),
            page,
            texts,
            opened: HashMap::new(),
        }
    }

    /// The first place that has the file, or else the first that could.
    fn locate(&self, inclusion: &Inclusion, from: Option<&IncludedFile>) -> PathBuf {
        if let Some(file) = configured_file(inclusion, &self.page, &self.top) {
            return normalized(&file);
        }
        let includer = from.map_or(self.page.clone(), |file| self.project.absolute(&file.path));
        let beside = includer.parent().unwrap_or(&includer);
        let written = inclusion.path.as_str();
        let (path, starts) = match (inclusion.form, written.split_at_checked(1)) {
            (Form::Snippet | Form::Bang | Form::Star, _) => (
                written,
                vec![self.folder_with(MKDOCS_CONFIGS), &self.top, beside],
            ),
            (Form::Sphinx, Some(("/", rooted))) => (rooted, vec![self.folder_with(SPHINX_CONFIGS)]),
            (Form::VitePress, Some(("@", rooted))) => (
                rooted.trim_start_matches('/'),
                vec![self.folder_with(&[".vitepress"])],
            ),
            _ => (written, vec![beside]),
        };
        let places = Vec::from_iter(starts.iter().map(|start| normalized(&start.join(path))));
        let is_there = |place: &&PathBuf| place.starts_with(&self.top) && place.exists();
        places.iter().find(is_there).unwrap_or(&places[0]).clone()
    }

    /// The nearest above the page, or else the top.
    fn folder_with(&self, names: &[&str]) -> &Path {
        let mut folders =
            (self.page.ancestors().skip(1)).take_while(|one| one.starts_with(&self.top));
        let found = folders.find(|folder| names.iter().any(|name| folder.join(name).exists()));
        found.unwrap_or(&self.top)
    }

    fn open(&mut self, path: &Path) -> Result<Arc<IncludedFile>, String> {
        if !self.opened.contains_key(path) {
            self.opened
                .insert(path.to_owned(), self.read(path).map(Arc::new));
        }
        self.opened[path].clone()
    }

    fn read(&self, path: &Path) -> Result<IncludedFile, String> {
        let end = destination(path).ok_or("its symlinks lead in a circle")?;
        if !end.starts_with(real(&self.top)) {
            return Err("it is outside the project".to_owned());
        }
        let shown = pathdiff::diff_paths(path, &self.project.directory).unwrap_or(path.to_owned());
        let text = match (self.texts.get(&end), text_file::require_regular(&end)) {
            (Some(text), _) => Arc::clone(text),
            (None, Err(error)) if error.kind() == ErrorKind::NotFound => {
                return Err(format!("there is no file {}", shown.display()));
            }
            (None, Err(error)) => return Err(error.to_string()),
            (None, Ok(())) => Arc::new(text_file::read(&end).map_err(|error| match error {
                FileError::Read { cause, .. } => cause.to_string(),
                error => error.to_string(),
            })?),
        };
        Ok(IncludedFile {
            path: shown.into(),
            real: end,
            text,
        })
    }
}
