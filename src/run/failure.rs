//! Why a step failed.

use std::time::Duration;

use crate::expect::Diff;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Failure {
    /// `subject` is what was compared, such as "the output".
    Mismatch {
        subject: &'static str,
        diff: Diff,
    },
    Status {
        expected: u8,
        actual: u8,
    },
    Timeout(Duration),
    OutputLimit,
    ShellExited(u8),
    Violation(Box<Violation>),
    /// A call to a mock that has no rule for it.
    Unmatched {
        call: String,
        caller: Option<String>,
        nearest: Option<String>,
        rule: String,
        is_replay: bool,
    },
    /// The prompt that never came.
    Unanswered(String),
    Interrupted,
    /// A check that failed, after which the document can go on.
    Wrong(String),
    /// Something that could not be done, and that later steps may rely on.
    Broken(String),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Violation {
    pub name: String,
    /// The command with its arguments.
    pub call: String,
    pub caller: Option<String>,
    /// Set if the call went around PATH.
    pub path: Option<String>,
    pub reason: Reason,
    /// The pattern of a mock rule for this very call.
    pub rule: String,
    pub similar_mock: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reason {
    NotAllowed,
    NotInstalled,
    Denied,
    BypassedMock,
}

impl Failure {
    pub fn broken(error: impl std::fmt::Display) -> Self {
        Self::Broken(error.to_string())
    }

    /// Whether what follows may be dangerous to run, as after a failed `cd`.
    pub fn stops_document(&self) -> bool {
        !matches!(self, Self::Mismatch { .. } | Self::Wrong(_))
    }

    /// Whether the command ran to its end, and only its result is not as expected.
    pub fn is_about_result(&self) -> bool {
        matches!(
            self,
            Self::Mismatch { .. } | Self::Status { .. } | Self::Wrong(_)
        )
    }
}
