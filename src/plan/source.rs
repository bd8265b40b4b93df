//! The files that a plan is made from, as the driver read them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A text file as it was read.
#[derive(Debug, Clone)]
pub(crate) struct Source {
    /// As the user knows it.
    pub path: Arc<Path>,
    pub text: Arc<String>,
}

impl Source {
    /// The text without a byte order mark.
    pub(crate) fn content(&self) -> &str {
        self.text.trim_start_matches('\u{feff}')
    }
}

/// A file in a `--mocks` directory.
pub(crate) enum SharedMock {
    Rules(Source),
    Executable(PathBuf),
}

/// The files that the settings add to every document.
#[derive(Default)]
pub(crate) struct SharedFiles {
    pub setup: Vec<Source>,
    pub teardown: Vec<Source>,
    pub mocks: Vec<SharedMock>,
}
