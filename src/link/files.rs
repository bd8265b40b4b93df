//! The files that links point to. Each is listed, parsed or counted at most once.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::names::Names;
use super::verdict::Cause;
use crate::diagnostic::limits::DOCUMENT_BYTES;
use crate::document::{Document, Flavour, Markup};
use crate::os::text_file;

#[derive(Default)]
pub(super) struct Files {
    listings: HashMap<PathBuf, Rc<Names>>,
    anchors: HashMap<PathBuf, Result<Rc<Names>, Cause>>,
    line_counts: HashMap<PathBuf, usize>,
}

impl Files {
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

    /// Checks that `path` exists, as far as it differs from `known`, which does.
    ///
    /// It goes by listings, because on macOS a name in the wrong letter case would open too.
    pub(super) fn find(&mut self, path: &Path, known: &Path) -> Result<(), Cause> {
        let written: Vec<&Path> = path
            .ancestors()
            .take_while(|part| !known.starts_with(part))
            .collect();
        for part in written.into_iter().rev() {
            self.find_in_folder(part)?;
        }
        match path.metadata() {
            Ok(_) => Ok(()),
            Err(cause) => Err(unreadable(path, &cause)),
        }
    }

    fn find_in_folder(&mut self, path: &Path) -> Result<(), Cause> {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
            return Ok(());
        };
        let name = name.to_string_lossy();
        let listing = self.listing(folder);
        if listing.contains(&name) {
            return Ok(());
        }
        if let Some(actual) = listing.in_any_case(&name) {
            return Err(Cause::LetterCase {
                path: path.to_owned(),
                actual: folder.join(actual),
            });
        }
        // The folder may be closed to listing, or spell the name in another Unicode form.
        if path.exists() {
            return Ok(());
        }
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let similar = listing
            .similar(&name)
            .or_else(|| listing.starting_with(&format!("{stem}.")))
            .or_else(|| listing.in_any_case(&stem));
        Err(Cause::NoFile {
            path: path.to_owned(),
            similar: similar.map(|name| folder.join(name)),
        })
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

pub(super) fn is_html(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension == "html" || extension == "htm")
}

/// A file's text, without a byte order mark.
pub(super) fn read_text(path: &Path) -> Result<String, Cause> {
    let bytes =
        text_file::read_regular(path, DOCUMENT_BYTES).map_err(|cause| unreadable(path, &cause))?;
    Ok(text_file::without_bom(&String::from_utf8_lossy(&bytes)).to_owned())
}

fn unreadable(path: &Path, cause: &std::io::Error) -> Cause {
    Cause::Unreadable {
        path: path.to_owned(),
        cause: cause.to_string(),
    }
}

fn is_markdown(path: &Path) -> bool {
    matches!(Markup::of(path), Some(Markup::Markdown | Markup::Mdx))
}

fn read_anchors(path: &Path) -> Result<Names, Cause> {
    let mut text = read_text(path)?;
    if !is_markdown(path) {
        text = as_html_block(&text);
    }
    let document = Document::parse(&text, Flavour::of(path));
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
