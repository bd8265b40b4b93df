//! What planning has to say about a document, besides its steps.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::path::Path;

use super::PlanError;
use super::error::Unchecked;
use crate::diagnostic::Diagnostic;
use crate::document::Block;
use crate::settings::SettingError;
use crate::syntax::words;

#[derive(Debug, Default)]
pub(crate) struct Notes {
    /// Every block and region, for `shimdoc list`.
    pub listing: Vec<Listed>,
    /// How many sessions nothing selected, by what would select them.
    pub unselected: BTreeMap<Selector, usize>,
    pub passed_over: Vec<PassedOver>,
    /// Each fails the document without a shell.
    pub unchecked: Vec<(usize, String)>,
    pub warnings: Vec<(usize, String)>,
    /// Each refuses the run, unless the baseline knows it.
    pub invalid: Vec<Invalid>,
    /// Each with the line of its block.
    invalid_blocks: Vec<(usize, LineError)>,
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

/// A block or a whole document that cannot run. A skipped step stands for it.
#[derive(Debug, Clone)]
pub(crate) struct Invalid {
    /// That of the step.
    pub line: usize,
    pub errors: Vec<Diagnostic>,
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

    pub(super) fn errors_at(&mut self, line: usize, errors: Vec<SettingError>) {
        errors.into_iter().for_each(|error| self.error(line, error));
    }

    pub(super) fn invalid_block(&mut self, block_line: usize, line: usize, error: PlanError) {
        self.invalid_blocks
            .push((block_line, LineError { line, error }));
    }

    /// Takes back what was said of the blocks at the lines that have a reason to be skipped.
    pub(super) fn excuse<'a>(&mut self, reason: impl Fn(usize) -> Option<&'a str>) {
        self.unchecked.retain(|(line, _)| reason(*line).is_none());
        self.warnings.retain(|(line, _)| reason(*line).is_none());
        self.passed_over.retain(|one| reason(one.line).is_none());
        self.invalid_blocks
            .retain(|(line, _)| reason(*line).is_none());
        for listed in self.listing.iter_mut().filter(|listed| listed.runs) {
            if let Some(reason) = reason(listed.line) {
                listed.runs = false;
                listed.detail = format!("skipped: {reason}");
            }
        }
    }

    /// Puts all in the order of the document. Returns whether that is invalid as a whole.
    pub(super) fn finish(&mut self, path: &Path) -> bool {
        let placed = |one: &LineError| Diagnostic::at(path, one.line, &one.error);
        // Each row of a table has said the same.
        without_repeats(&mut self.listing, |one| (one.line, one.detail.clone()));
        without_repeats(&mut self.unchecked, Clone::clone);
        without_repeats(&mut self.passed_over, |one| (one.line, ()));
        without_repeats(&mut self.invalid_blocks, |one| (one.0, ()));
        without_repeats(&mut self.errors, |one| (one.line, one.error.to_string()));
        self.warnings.sort();
        let blocks = self.invalid_blocks.drain(..);
        if self.errors.is_empty() {
            let invalid = blocks.map(|(line, error)| Invalid {
                line,
                errors: vec![placed(&error)],
            });
            self.invalid = invalid.collect();
            return false;
        }
        self.errors.extend(blocks.map(|(_, error)| error));
        self.errors.sort_by_key(|error| error.line);
        *self = Self::of_invalid_document(self.errors.iter().map(placed).collect());
        true
    }

    pub(super) fn of_invalid_document(errors: Vec<Diagnostic>) -> Self {
        Self {
            invalid: vec![Invalid { line: 1, errors }],
            ..Self::default()
        }
    }

    pub(super) fn unchecked(&mut self, line: usize, what: &Unchecked) {
        self.unchecked.push((line, what.to_string()));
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

/// Sorts by line, which is the first part of the key, and leaves one of each key.
fn without_repeats<T, K: Ord>(all: &mut Vec<T>, key: impl Fn(&T) -> (usize, K)) {
    let mut seen = BTreeSet::new();
    all.retain(|one| seen.insert(key(one)));
    all.sort_by_cached_key(|one| key(one).0);
}
