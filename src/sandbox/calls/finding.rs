//! The calls that fail a test. Their texts hold no secrets.

use std::fmt;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum CallFinding {
    #[error("{0}")]
    Violation(Box<Violation>),
    #[error("no rule of the mock matches a call")]
    Unmatched(Box<Unmatched>),
}

/// A call that the sandbox refused.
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
    /// Whether the machine lacks the command, so that `absent` may be what the test needs.
    pub is_missing: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reason {
    NotAllowed,
    NotInstalled,
    Denied,
    BypassedMock,
}

impl fmt::Display for Violation {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let what = match self.reason {
            Reason::NotAllowed => "is not allowed in the sandbox",
            Reason::NotInstalled => "is not allowed in the sandbox, and not installed",
            Reason::Denied => "is denied in the sandbox",
            Reason::BypassedMock => "is mocked, but the call went around the mock",
        };
        write!(formatter, "`{}` {what}", self.name)
    }
}

/// A call to a mock that has no rule for it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Unmatched {
    pub call: String,
    pub caller: Option<String>,
    /// The pattern of the mock's most similar rule.
    pub nearest: Option<String>,
    /// The pattern of a rule for this very call.
    pub rule: String,
    pub is_replay: bool,
}
