//! The calls that fail a test.

use std::fmt;

use crate::sandbox::runners::TestName;
use crate::secret::Masker;

#[derive(Debug, Clone, PartialEq, Eq, Hash, thiserror::Error)]
pub(crate) enum CallFinding {
    #[error("{0}")]
    Violation(Box<Violation>),
    #[error("no rule of the mock matches a call")]
    Unmatched(Box<Unmatched>),
    #[error("{0}")]
    Failed(Box<FailedCall>),
}

impl CallFinding {
    /// The test of another runner that made the call.
    pub(crate) fn test(&self) -> Option<&TestName> {
        match self {
            Self::Violation(one) => one.test.as_ref(),
            Self::Unmatched(one) => one.test.as_ref(),
            Self::Failed(one) => one.test.as_ref(),
        }
    }

    /// A shell that is refused one copy of a program tries the next on its PATH, in the same call.
    pub(super) fn without_path(&self) -> Self {
        let mut finding = self.clone();
        if let Self::Violation(violation) = &mut finding {
            violation.path = None;
        }
        finding
    }

    pub(crate) fn test_mut(&mut self) -> &mut Option<TestName> {
        match self {
            Self::Violation(one) => &mut one.test,
            Self::Unmatched(one) => &mut one.test,
            Self::Failed(one) => &mut one.test,
        }
    }

    pub(crate) fn mask(&mut self, masker: &Masker) {
        if let Some(test) = self.test_mut() {
            let texts = test.file.iter_mut().chain([&mut test.name]);
            texts.for_each(|text| masker.mask_text(text));
        }
        let texts: Vec<_> = match self {
            Self::Violation(one) => {
                let always = [&mut one.name, &mut one.call, &mut one.rule];
                always
                    .into_iter()
                    .chain(&mut one.caller)
                    .chain(&mut one.path)
                    .collect()
            }
            Self::Unmatched(one) => {
                let always = [&mut one.call, &mut one.rule];
                always
                    .into_iter()
                    .chain(&mut one.caller)
                    .chain(&mut one.nearest)
                    .collect()
            }
            Self::Failed(one) => {
                let notes = one.notes.iter_mut().map(|(_, text)| text);
                notes.chain([&mut one.title]).collect()
            }
        };
        texts.into_iter().for_each(|text| masker.mask_text(text));
    }
}

/// A call whose rule's script failed, or that could not be recorded or replayed.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct FailedCall {
    pub title: String,
    /// Each with its label. The first is the call.
    pub notes: Vec<(&'static str, String)>,
    pub test: Option<TestName>,
}

impl fmt::Display for FailedCall {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.title)?;
        for (label, text) in &self.notes {
            write!(formatter, "\n{label}: {text}")?;
        }
        Ok(())
    }
}

/// A call that the sandbox refused.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Violation {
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
    pub test: Option<TestName>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Reason {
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
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Unmatched {
    pub call: String,
    pub caller: Option<String>,
    /// The pattern of the mock's most similar rule.
    pub nearest: Option<String>,
    /// The pattern of a rule for this very call.
    pub rule: String,
    pub is_replay: bool,
    pub test: Option<TestName>,
}
