//! Mocks as data: rules and their text, recordings, and what keeps secrets out of them. Pure.
//!
//! `plan` reads mocks from directives and files, and `sandbox` installs them and logs their calls.

pub mod parse;
pub mod recording;
pub mod redact;
mod rule;
mod usage;

use std::path::PathBuf;
use std::sync::Arc;

pub use recording::{CaseRecording, Recorded, Transcript};
pub use redact::Redactor;
pub use rule::{OutputLine, Rule, Stream, is_command_name};
pub use usage::Usage;

/// What stands in for one command.
#[derive(Debug, Clone)]
pub struct Mock {
    pub name: String,
    pub body: MockBody,
    /// The directive's line, for a mock that is written in the document.
    pub line: Option<usize>,
    /// Whether it replays a recording.
    pub is_recording: bool,
}

impl Mock {
    pub fn new(name: &str, body: MockBody) -> Self {
        Self {
            name: name.to_owned(),
            body,
            line: None,
            is_recording: false,
        }
    }
}

/// What answers a command's calls.
#[derive(Debug, Clone)]
pub enum MockBody {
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
pub enum MockChange {
    Install(Vec<Arc<Mock>>),
    Remove(Vec<String>),
}
