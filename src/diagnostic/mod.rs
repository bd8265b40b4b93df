//! Errors at a place, and the wording that all messages share. Any module may use it.
//!
//! Each module has typed errors of its own. One that stops a run before it starts becomes a
//! [`Diagnostic`], so that all of them can be reported together.

pub(crate) mod limits;
pub(crate) mod suggestion;
pub(crate) mod wording;

use std::fmt::Display;
use std::path::{Path, PathBuf};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Diagnostic {
    pub place: Option<(PathBuf, usize)>,
    pub message: String,
}

impl Diagnostic {
    pub(crate) fn new(error: impl Display) -> Self {
        Self {
            place: None,
            message: error.to_string(),
        }
    }

    pub(crate) fn at(path: &Path, line: usize, error: impl Display) -> Self {
        Self {
            place: Some((path.to_owned(), line)),
            message: error.to_string(),
        }
    }
}

/// So that `?` works where several errors are reported together.
impl From<Diagnostic> for Vec<Diagnostic> {
    fn from(diagnostic: Diagnostic) -> Self {
        vec![diagnostic]
    }
}
