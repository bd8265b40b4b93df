//! One document of the run, as the link check sees it.

use std::path::PathBuf;
use std::sync::Arc;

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
}

impl Page {
    pub(crate) fn new(absolute_path: PathBuf, text: Arc<String>, document: &Document) -> Self {
        Self {
            path: absolute_path,
            text,
            links: document.links.clone(),
            anchors: document.anchors.clone(),
            undefined_references: document.undefined_references.clone(),
        }
    }

    /// The same page, read in another way.
    pub(super) fn with_document(&self, document: &Document) -> Self {
        Self::new(self.path.clone(), Arc::clone(&self.text), document)
    }
}
