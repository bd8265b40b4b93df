//! One document of the run, as the link check sees it.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use globset::GlobMatcher;

use crate::document::{Document, Link};

#[derive(Clone)]
pub(crate) struct Page {
    /// Absolute, and without `..`.
    pub(super) path: PathBuf,
    pub(super) text: Arc<String>,
    pub links: Vec<Link>,
    pub(super) anchors: Vec<String>,
    /// The line and label of each `[text][label]` that has no definition.
    pub(super) undefined_references: Vec<(usize, String)>,
    /// One for each section, in order. The first has the document's own settings.
    pub passages: Vec<Passage>,
}

/// What a document or a case sets for the links on its lines. It stays apart from the links, since
/// a site's generator may find others.
#[derive(Clone)]
pub(crate) struct Passage {
    pub lines: Range<usize>,
    pub is_on: bool,
    /// The targets to skip, besides those of the run.
    pub ignored: Vec<GlobMatcher>,
}

impl Page {
    pub(crate) fn new(absolute_path: PathBuf, text: Arc<String>, document: &Document) -> Self {
        Self {
            path: absolute_path,
            text,
            links: document.links.clone(),
            anchors: document.anchors.clone(),
            undefined_references: document.undefined_references.clone(),
            passages: Vec::new(),
        }
    }

    /// The same page, read in another way.
    pub(super) fn with_document(&self, document: &Document) -> Self {
        Self {
            passages: self.passages.clone(),
            ..Self::new(self.path.clone(), Arc::clone(&self.text), document)
        }
    }

    pub(super) fn checks(&self, line: usize) -> bool {
        self.passage(line).is_none_or(|passage| passage.is_on)
    }

    pub(super) fn ignores(&self, line: usize, target: &str) -> bool {
        let mut globs = self
            .passage(line)
            .into_iter()
            .flat_map(|passage| &passage.ignored);
        globs.any(|glob| glob.is_match(target))
    }

    fn passage(&self, line: usize) -> Option<&Passage> {
        let started = self
            .passages
            .partition_point(|passage| passage.lines.start <= line);
        let case = self.passages[..started].last();
        case.filter(|case| case.lines.contains(&line))
            .or(self.passages.first())
    }
}
