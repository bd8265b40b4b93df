//! The files that links point to. Each is listed, parsed or counted at most once.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::names::Names;
use super::repository::Repositories;
use super::verdict::{Cause, Miss, SkipReason};
use crate::diagnostic::limits::DOCUMENT_BYTES;
use crate::document::{Markup, ReadOptions};
use crate::os::text_file;

#[derive(Default)]
pub(super) struct Files {
    listings: HashMap<PathBuf, Rc<Names>>,
    anchors: HashMap<PathBuf, Result<Rc<Names>, Cause>>,
    line_counts: HashMap<PathBuf, usize>,
    published: HashMap<(PathBuf, PathBuf), Result<(), Cause>>,
    pub(super) repositories: Repositories,
}

impl Files {
    pub(super) fn new(project: &Path) -> Self {
        Self {
            repositories: Repositories::new(project),
            ..Self::default()
        }
    }

    /// The top of the repository in which others read `document`. None has an ignored one.
    pub(super) fn repository_of(&mut self, document: &Path) -> Option<PathBuf> {
        let top = self.repositories.top(document)?;
        (!self.repositories.ignores(document)).then_some(top)
    }

    /// Whether those who read `document` have `path` too, which exists on this disk.
    pub(super) fn check_published(&mut self, path: &Path, document: &Path) -> Result<(), Cause> {
        let Some(top) = self.repository_of(document) else {
            return Ok(());
        };
        let result = self.published.entry((path.to_owned(), top));
        let result = result.or_insert_with_key(|(_, top)| {
            let real = Repositories::resolved(path, top).ok_or(Cause::LeavesRepository)?;
            for path in [path, &real].into_iter().filter(|path| path != top) {
                if path
                    .strip_prefix(top)
                    .is_ok_and(|inner| inner.iter().any(|name| name == ".git"))
                {
                    return Err(Cause::InGitFolder);
                } else if self.repositories.ignores(path) {
                    return Err(Cause::Ignored(path.to_owned()));
                } else if !self.repositories.publishes(path) {
                    return Err(Cause::EmptyFolder(path.to_owned()));
                }
            }
            Ok(())
        });
        result.clone()
    }

    /// Whether the build of a site has `path`, which `document` names.
    pub(super) fn check_source(&mut self, path: &Path, document: &Path) -> Result<(), Miss> {
        let found = self.find(path, document);
        match found.and_then(|()| self.check_published(path, document)) {
            Ok(()) => Ok(()),
            Err(Cause::Ignored(_)) => Err(SkipReason::GitIgnored.into()),
            Err(_) if self.may_be_written(&[path.to_owned()], document) => {
                Err(SkipReason::GitIgnored.into())
            }
            Err(cause) => Err(cause.into()),
        }
    }

    /// Whether a build step may write one of `sources`, which is why git would ignore it.
    pub(super) fn may_be_written(&mut self, sources: &[PathBuf], document: &Path) -> bool {
        // Where the document is ignored too, being ignored says nothing about one file.
        !self.repositories.ignores(document)
            && sources
                .iter()
                .any(|source| !source.exists() && self.repositories.ignores(source))
    }

    /// Gives the anchors of a document that has been parsed already.
    pub(super) fn add_document(&mut self, path: &Path, anchors: &[String]) {
        let anchors = Rc::new(anchors.iter().cloned().collect());
        self.anchors.insert(path.to_owned(), Ok(anchors));
    }

    /// The names in a folder. One that cannot be listed has none.
    pub(super) fn listing(&mut self, folder: &Path) -> Rc<Names> {
        if let Some(listing) = self.listings.get(folder) {
            return Rc::clone(listing);
        }
        let entries = folder.read_dir().into_iter().flatten().flatten();
        let names = entries.map(|entry| entry.file_name().to_string_lossy().into_owned());
        let listing = Rc::new(names.collect());
        self.listings.insert(folder.to_owned(), Rc::clone(&listing));
        listing
    }

    /// Nearest first, up to the root of the document's repository.
    pub(super) fn folders_above<'a>(
        &mut self,
        document: &'a Path,
        project: &Path,
    ) -> Vec<&'a Path> {
        let mut folders = Vec::new();
        for folder in document.ancestors().skip(1) {
            let is_top = folder == project;
            // For a document from elsewhere, the search stays within its own tree.
            if !is_top && project.starts_with(folder) && !folders.is_empty() {
                break;
            }
            folders.push(folder);
            if is_top || self.listing(folder).contains(".git") {
                break;
            }
        }
        folders
    }

    /// Whether `path` exists. The folders that it shares with `known` are taken as they are.
    pub(super) fn has(&mut self, path: &Path, known: &Path) -> bool {
        self.first_missing(path, known).is_none() && path.exists()
    }

    /// As `has`, but says what is wrong.
    pub(super) fn find(&mut self, path: &Path, known: &Path) -> Result<(), Cause> {
        if let Some(part) = self.first_missing(path, known) {
            return Err(self.explain_missing(part));
        }
        match path.metadata() {
            Ok(_) => Ok(()),
            Err(cause) => Err(Cause::unreadable(path, cause)),
        }
    }

    fn first_missing<'a>(&mut self, path: &'a Path, known: &Path) -> Option<&'a Path> {
        let written: Vec<&Path> = path
            .ancestors()
            .take_while(|part| !known.starts_with(part))
            .collect();
        written
            .into_iter()
            .rev()
            .find(|part| !self.is_in_its_folder(part))
    }

    /// Goes by listings, because on macOS a name in the wrong letter case would open too.
    fn is_in_its_folder(&mut self, path: &Path) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let listing = self.listing(path.parent().unwrap_or(path));
        // The folder may be closed to listing, or spell the name in another Unicode form.
        listing.contains(&name) || listing.in_any_case(&name).is_none() && path.exists()
    }

    fn explain_missing(&mut self, path: &Path) -> Cause {
        let folder = path.parent().unwrap_or(path);
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let listing = self.listing(folder);
        if let Some(actual) = listing.in_any_case(&name) {
            return Cause::LetterCase {
                path: path.to_owned(),
                actual: folder.join(actual),
            };
        }
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let similar = listing
            .similar(&name)
            .or_else(|| listing.starting_with(&format!("{stem}.")))
            .or_else(|| listing.in_any_case(&stem));
        Cause::NoFile {
            path: path.to_owned(),
            similar: similar.map(|name| folder.join(name)),
        }
    }

    /// Whether a `#name` after this file's path is an anchor that can be checked.
    pub(super) fn has_anchors(&self, path: &Path) -> bool {
        is_markdown(path) || is_html(path) || self.anchors.contains_key(path)
    }

    /// A file's anchors as GitHub, or for HTML a browser, knows them.
    pub(super) fn anchors(&mut self, path: &Path) -> Result<Rc<Names>, Cause> {
        self.anchors
            .entry(path.to_owned())
            .or_insert_with(|| read_anchors(path).map(Rc::new))
            .clone()
    }

    pub(super) fn line_count(&mut self, path: &Path) -> usize {
        *self.line_counts.entry(path.to_owned()).or_insert_with(|| {
            let bytes = text_file::read_regular(path, DOCUMENT_BYTES).unwrap_or_default();
            bytes.split_inclusive(|byte| *byte == b'\n').count()
        })
    }
}

fn markdown_kind(path: &Path) -> Option<Markup> {
    Markup::of(path).filter(|markup| matches!(markup, Markup::Markdown | Markup::Mdx))
}

pub(super) fn is_markdown(path: &Path) -> bool {
    markdown_kind(path).is_some()
}

pub(super) fn is_html(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension == "html" || extension == "htm")
}

/// A file's text, without a byte order mark.
pub(super) fn read_text(path: &Path) -> Result<String, Cause> {
    let bytes = text_file::read_regular(path, DOCUMENT_BYTES)
        .map_err(|cause| Cause::unreadable(path, cause))?;
    Ok(text_file::without_bom(&String::from_utf8_lossy(&bytes)).to_owned())
}

fn read_anchors(path: &Path) -> Result<Names, Cause> {
    let mut text = read_text(path)?;
    if !is_markdown(path) {
        text = as_html_block(&text);
    }
    let markup = markdown_kind(path).unwrap_or(Markup::Markdown);
    let document = markup.read(&text, &ReadOptions::default());
    Ok(document.anchors.into_iter().collect())
}

/// Without blank lines, a page is one block of HTML to the Markdown parser.
fn as_html_block(html: &str) -> String {
    let mut block = "<div>".to_owned();
    for line in html.lines().filter(|line| !line.trim().is_empty()) {
        block.push('\n');
        block.push_str(line);
    }
    block
}
