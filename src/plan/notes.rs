//! What planning has to say about a document, besides its steps.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::Path;

use super::PlanError;
use crate::diagnostic::Diagnostic;
use crate::document::{Block, Markup};
use crate::syntax::words;

#[derive(Debug, Default)]
pub(crate) struct Notes {
    /// Every block and region, for `shimdoc list`.
    pub listing: Vec<Listed>,
    /// How many sessions nothing selected, by what would select them.
    pub unselected: BTreeMap<Selector, usize>,
    pub passed_over: Vec<PassedOver>,
    pub warnings: Vec<(usize, String)>,
    errors: Vec<LineError>,
}

#[derive(Debug, Clone)]
pub(crate) struct Listed {
    pub line: usize,
    pub what: String,
    pub runs: bool,
    pub detail: String,
}

/// A session that did not run although its author never said so. `--strict` fails it.
#[derive(Debug, Clone)]
pub(crate) struct PassedOver {
    pub line: usize,
    pub first_line: String,
    pub reason: String,
}

#[derive(Debug)]
struct LineError {
    line: usize,
    error: PlanError,
}

/// The setting that selects a block.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Selector {
    Language(String),
    BareFences,
    IndentedBlocks,
}

impl Selector {
    pub(crate) fn of(block: &Block) -> Self {
        match (block.language(), &block.info) {
            (Some(language), _) => Self::Language(language),
            (None, Some(_)) => Self::BareFences,
            (None, None) => Self::IndentedBlocks,
        }
    }

    pub(crate) fn flag(&self) -> String {
        match self {
            Self::Language(language) => format!("-l {}", words::quote(language.as_bytes())),
            Self::BareFences => "--run-code-fences".to_owned(),
            Self::IndentedBlocks => "--run-code-blocks".to_owned(),
        }
    }

    /// How `shimdoc list` labels such a block.
    pub(super) fn label(&self) -> &str {
        match self {
            Self::Language(language) => language,
            Self::BareFences => "fence",
            Self::IndentedBlocks => "indented",
        }
    }
}

impl Notes {
    pub(super) fn error(&mut self, line: usize, error: impl Into<PlanError>) {
        let error = error.into();
        self.errors.push(LineError { line, error });
    }

    /// Hands over the errors, and puts all in the order of the document.
    pub(super) fn finish(&mut self, path: &Path, markup: Markup, errors: &mut Vec<Diagnostic>) {
        self.errors.sort_by_key(|error| error.line);
        for LineError { line, error } in self.errors.drain(..) {
            errors.push(Diagnostic::at(path, line, worded(&error, markup)));
        }
        self.listing.sort_by_key(|listed| listed.line);
        self.warnings.sort();
    }

    pub(super) fn warn(&mut self, line: usize, warning: impl Display) {
        self.warnings.push((line, warning.to_string()));
    }

    pub(super) fn list_running(&mut self, line: usize, what: &str, detail: impl Into<String>) {
        self.list(line, what, true, detail.into());
    }

    pub(super) fn list_idle(&mut self, line: usize, what: &str, detail: impl Into<String>) {
        self.list(line, what, false, detail.into());
    }

    fn list(&mut self, line: usize, what: &str, runs: bool, detail: String) {
        self.listing.push(Listed {
            line,
            what: what.to_owned(),
            runs,
            detail,
        });
    }
}

/// The error, with any directive that it proposes spelled as the document's markup has it.
fn worded(error: &PlanError, markup: Markup) -> String {
    let message = error.to_string();
    let words = match error {
        PlanError::InvalidBlock(_) => "skip",
        PlanError::OnlyInSet(_) => "set ...",
        PlanError::Usage(words) => words,
        _ => return message,
    };
    match (
        Markup::Markdown.directive(words, ""),
        markup.directive(words, ""),
    ) {
        (Some(usual), Some(own)) => message.replace(&usual, &own),
        _ => message,
    }
}
