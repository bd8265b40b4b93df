//! Mocks as data: rules and their text, recordings, and what keeps secrets out of them. Pure.
//!
//! `plan` reads mocks from directives and files, and `sandbox` installs them and logs their calls.

pub(crate) mod dots;
mod effect_lines;
pub(crate) mod effects;
pub(crate) mod parse;
#[cfg(test)]
mod properties;
mod recording;
mod redact;
pub(crate) mod rewrite;
mod rule;
pub(crate) mod script;
mod spelling;
pub(crate) mod text;
mod transcript;
mod usage;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use recording::{CaseRecording, Recorded, RecordedCall};
pub(crate) use redact::Redactor;
pub(crate) use rule::{Rule, Stream, is_command_name};
pub(crate) use transcript::{Fingerprint, SAMPLE_BYTES, Scene, SeenChange, Transcript};
pub(crate) use usage::{MockUsage, Usage};

use crate::syntax::SyntaxError;

/// What can be wrong with the text of rules.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub(crate) enum MockError {
    #[error(transparent)]
    Syntax(#[from] SyntaxError),
    #[error("a mock rule must start with the name of a command")]
    RuleWithoutName,
    #[error("the script after `&&` has a syntax error")]
    InvalidScript,
    #[error("this file has mocks format {0}, which needs a newer shimdoc")]
    NewerFormat(String),
    #[error(
        "the file has no rules, so the real commands would run; restore it, record again, or remove it"
    )]
    Empty,
    #[error(
        "this is the mark of a merge conflict; resolve that, or remove the file and record again"
    )]
    Conflict,
    #[error("the recording is damaged or cut off: its last line must be `@ end`")]
    CutOff,
    #[error(
        "the recording is damaged: expected a line such as `@ input`, `@ file PATH MODE` or \
         `@ remove PATH`, and any content in lines that start with `|`"
    )]
    UnknownEffect,
    #[error(
        "the recording is damaged: `@` and `|` lines come right after the call; if this is output, put `\\` before it"
    )]
    StrayEffect,
    #[error(
        "`@ dots` must have one word for each `...` in an argument; mend that line, or delete it"
    )]
    Dots,
    #[error("the recording is damaged: `{0}` is not a mode such as 644")]
    NotAMode(String),
    #[error("the recorded file `{0}` is not below the working directory")]
    PathOutside(String),
}

/// The formats of a `.mocks` file. All are read, and the last is written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    /// The syntax of a `mock` directive.
    One = 1,
    /// Cases, input and whole files.
    Two = 2,
    /// What a call did to files, and gaps for all that differs from run to run.
    Three = 3,
}

/// The directory for the stored files of the recording at `path`.
pub(crate) fn store_path(path: &Path) -> PathBuf {
    path.with_added_extension("files")
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Place {
    pub file: Arc<Path>,
    pub line: usize,
}

/// What stands in for one command.
#[derive(Debug, Clone)]
pub(crate) struct Mock {
    pub name: String,
    pub body: MockBody,
    /// Its directive, for a mock that is written in a document.
    pub place: Option<Place>,
    /// The line of each rule of such a mock.
    pub rule_lines: Vec<usize>,
    /// Whether the mock before it stays, for the calls that its rules do not match.
    pub overrides: bool,
    /// Whether it replays the document's recording.
    pub is_recording: bool,
    /// The stored files of its rules, by their digests.
    pub stored: BTreeMap<String, PathBuf>,
}

impl Mock {
    pub(crate) fn new(name: &str, body: MockBody) -> Self {
        Self {
            name: name.to_owned(),
            body,
            place: None,
            rule_lines: Vec::new(),
            overrides: false,
            is_recording: false,
            stored: BTreeMap::new(),
        }
    }

    /// The same mock with the real text for each placeholder.
    pub(crate) fn with_real_text(&self, real: &dyn Fn(&str) -> String) -> Self {
        let real_rule = |rule: &Rule| rule.with_real_text(real, self.place.is_some());
        let body = match &self.body {
            MockBody::Rules(rules) => MockBody::Rules(rules.iter().map(real_rule).collect()),
            MockBody::Script(script) => MockBody::Script(real(script)),
            other => other.clone(),
        };
        Self {
            body,
            ..self.clone()
        }
    }

    pub(crate) fn rules(&self) -> &[Rule] {
        match &self.body {
            MockBody::Rules(rules) => rules,
            _ => &[],
        }
    }
}

/// What answers a command's calls.
#[derive(Debug, Clone)]
pub(crate) enum MockBody {
    Rules(Vec<Rule>),
    Script(String),
    Executable(PathBuf),
    /// The real command, if the sandbox allows it.
    Spy,
    /// The real command, whose answers are kept.
    Record,
    /// Nothing: the command is not installed.
    Absent,
}

/// What a directive does to the mocks in force.
#[derive(Debug, Clone)]
pub(crate) enum MockChange {
    Install(Vec<Arc<Mock>>),
    Remove(Vec<String>),
}
