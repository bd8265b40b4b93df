//! How the program ends. The numbers are a promise to scripts, and stand only here.

use crate::report::Outcome;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Exit {
    Success,
    /// A check failed.
    Failed,
    /// A flag, setting, path or document is bad, so nothing ran.
    BadInput,
    NothingRan,
    /// This signal ended the run.
    Signal(i32),
    /// A status that follows another program's rules: that of `exec`'s command, or Text-Runner's
    /// count of failures.
    Code(u8),
}

impl Exit {
    pub(crate) fn code(self) -> u8 {
        match self {
            Self::Success => 0,
            Self::Failed => 1,
            Self::BadInput => 2,
            Self::NothingRan => 4,
            Self::Signal(signal) => u8::try_from(128 + signal).unwrap_or(u8::MAX),
            Self::Code(code) => code,
        }
    }
}

impl From<Outcome> for Exit {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Passed => Self::Success,
            Outcome::Failed => Self::Failed,
            Outcome::NothingRan => Self::NothingRan,
        }
    }
}
