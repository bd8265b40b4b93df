//! Why a step failed. A failure displays as a title, with any details on further lines.

use std::error::Error;
use std::fmt;
use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use bstr::ByteSlice;

use super::executor::StartError;
use super::files::FileError;
use super::region::ActionError;
use crate::diagnostic::limits::OUTPUT_BYTES;
use crate::diagnostic::wording::duration;
use crate::expect::{Contradiction, Diff, Forbidden};
use crate::link::LinkError;
use crate::sandbox::calls::{CallFinding, RecordError};
use crate::sandbox::{Finding, SandboxError};
use crate::shell::{End, ShellError};

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub(crate) enum Failure {
    #[error("{subject} is not as the document says")]
    Mismatch { subject: Subject, diff: Diff },
    #[error(fmt = word_status)]
    Status {
        expected: u8,
        actual: u8,
        /// Whether `--tolerate status` would excuse it.
        is_tolerable: bool,
    },
    #[error("{0}")]
    Hashes(Contradiction),
    #[error(fmt = word_forbidden)]
    Forbidden(Vec<Forbidden>),
    /// A check of the last command's output, such as a region, found none.
    #[error("no command has run before this {0}")]
    NoCommand(&'static str),
    /// Output that came after the last command.
    #[error("the shell printed more as it ended\n{0}")]
    LateOutput(String),
    /// A mistake in the document, in the planner's words.
    #[error("{0}")]
    Planned(String),

    #[error("timed out after {}", duration(*.0))]
    Timeout(Duration),
    #[error("the command printed more than {} MiB, which is the limit", OUTPUT_BYTES >> 20)]
    OutputLimit,
    #[error("the shell itself exited, with status {0}")]
    ShellExited(u8),
    /// The prompt that never came.
    #[error(fmt = word_unanswered)]
    Unanswered(String),
    #[error("interrupted")]
    Interrupted,

    /// A call that the sandbox or a mock refused.
    #[error("{0}")]
    Call(CallFinding),
    #[error(
        "PATH is readonly under the sandbox, so it did not change\n\
         use --bin-dir DIR to add a directory, or --path-changes follow"
    )]
    PathRefused,
    /// With the place of the `cd`.
    #[error(
        "this would run in the wrong directory, because the `cd` at {0} was skipped or failed\n\
         skip this too, or say where it runs, with a `cd` in a `setup` directive before it"
    )]
    Misplaced(String),
    #[error(
        "this would act on the wrong directory, because `${name}` is not set: {place} was skipped\n\
         skip this too, or set it in a `setup` directive"
    )]
    Unassigned { name: String, place: String },
    #[error(
        "the script of the rule `{0}` still ran at the end, so its check is unfinished\n\
         `wait` for that call, or `kill` it"
    )]
    UnfinishedRule(String),
    #[error(
        "the calls of `{0}` are not known, because a shell function of that name was not replaced\n\
         define it in an earlier command than the one that calls it, and not readonly; dash cannot spy on one"
    )]
    UnloggedFunction(String),
    #[error(
        "the function `{0}` cannot be brought back, because this shell cannot show a function\n\
         test the real one in a case of its own, or use bash"
    )]
    LostFunction(String),
    #[error("it did not run, because the shims are beyond repair")]
    Unsafe,

    #[error("{0}")]
    Action(Shared<ActionError>),
    #[error("{0}")]
    File(Shared<FileError>),
    #[error("{0}")]
    Link(LinkError),
    #[error("{0}")]
    Record(Shared<RecordError>),
    #[error("{0}")]
    Sandbox(Shared<SandboxError>),
    #[error("{0}")]
    Shell(Shared<ShellError>),
    #[error("{0}")]
    Start(Shared<StartError>),
    /// The message of any of those errors, less a secret.
    #[error("{0}")]
    Masked(String),
    /// Why `--update` could not mend the step. Its type belongs to a later stage.
    #[error("{0}")]
    Update(Shared<dyn Error + Send + Sync>),
}

/// What was compared.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Subject {
    Output,
    File,
    Calls,
    Changes,
}

/// An error that can be cloned and compared, though it may hold an `io::Error`.
#[derive(Debug)]
pub(crate) struct Shared<E: ?Sized>(Arc<E>);

impl Failure {
    /// All that [`Self::kind`] gives.
    pub(crate) const KINDS: [&str; 10] = [
        "mismatch",
        "status",
        "timeout",
        "output_limit",
        "shell_exited",
        "violation",
        "unmatched_call",
        "unanswered",
        "interrupted",
        "other",
    ];

    /// Its name in the JSON report and in a baseline.
    pub(crate) fn kind(&self) -> &'static str {
        match self {
            Self::Mismatch { .. } | Self::Hashes(_) | Self::Forbidden(_) | Self::LateOutput(_) => {
                "mismatch"
            }
            Self::Status { .. } => "status",
            Self::Timeout(_) => "timeout",
            Self::OutputLimit => "output_limit",
            Self::ShellExited(_) => "shell_exited",
            Self::Call(CallFinding::Violation(_)) => "violation",
            Self::Call(CallFinding::Unmatched(_)) => "unmatched_call",
            Self::Unanswered(_) => "unanswered",
            Self::Interrupted => "interrupted",
            _ => "other",
        }
    }

    pub(crate) fn status(expected: u8, actual: u8) -> Self {
        Self::Status {
            expected,
            actual,
            is_tolerable: false,
        }
    }

    pub(crate) fn update(error: impl Error + Send + Sync + 'static) -> Self {
        Self::Update(Shared(Arc::new(error)))
    }

    /// For a wait on the shell that did not bring what it was for.
    pub(super) fn of_end(end: End, timeout: Duration) -> Self {
        match end {
            End::Status(status) | End::Exited(status) => Self::ShellExited(status),
            End::TimedOut => Self::Timeout(timeout),
            End::TooMuchOutput => Self::OutputLimit,
            End::Interrupted => Self::Interrupted,
        }
    }

    /// For a question that the shell did not answer.
    pub(super) fn of_query(end: End) -> Self {
        Self::of_end(end, Duration::ZERO)
    }

    /// Whether what follows may be dangerous to run, as after a failed `cd`.
    pub(crate) fn stops_document(&self) -> bool {
        match self {
            Self::Mismatch { .. }
            | Self::Hashes(_)
            | Self::Forbidden(_)
            | Self::NoCommand(_)
            | Self::LateOutput(_)
            | Self::Planned(_)
            | Self::UnloggedFunction(_)
            | Self::Link(_) => false,
            Self::Action(error) => !error.is_finding(),
            Self::File(error) => !error.is_finding(),
            _ => true,
        }
    }

    /// Whether what follows would run the wrong program or in the wrong place, which not even
    /// `--keep-going` asks for.
    pub(crate) fn derails(&self) -> bool {
        matches!(
            self,
            Self::PathRefused
                | Self::Misplaced(_)
                | Self::Unassigned { .. }
                | Self::LostFunction(_)
        )
    }

    /// Whether the step ran to its end, and only its result is not as expected.
    pub(crate) fn is_about_result(&self) -> bool {
        matches!(self, Self::Status { .. }) || !self.stops_document()
    }
}

fn word_status(
    expected: &u8,
    actual: &u8,
    _: &bool,
    formatter: &mut fmt::Formatter,
) -> fmt::Result {
    match expected {
        0 => write!(formatter, "the command failed with status {actual}"),
        _ => write!(
            formatter,
            "the command ended with status {actual}, not {expected}"
        ),
    }
}

fn word_forbidden(found: &[Forbidden], formatter: &mut fmt::Formatter) -> fmt::Result {
    write!(formatter, "the output has what it must lack")?;
    for Forbidden { pattern, line } in found {
        write!(formatter, "\n`{pattern}` is in: {}", line.to_str_lossy())?;
    }
    Ok(())
}

fn word_unanswered(prompt: &str, formatter: &mut fmt::Formatter) -> fmt::Result {
    match prompt {
        "" => write!(formatter, "an answer was never read"),
        _ => write!(formatter, "the prompt `{prompt}` never came"),
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Output => "the output",
            Self::File => "the file",
            Self::Calls => "the list of calls",
            Self::Changes => "the list of changes",
        })
    }
}

impl From<Finding> for Failure {
    fn from(finding: Finding) -> Self {
        match finding {
            Finding::Call(call) => Self::Call(call),
            Finding::Broken(error) => error.into(),
        }
    }
}

macro_rules! failure_from {
    ($($variant:ident($error:ty)),*) => {$(
        impl From<$error> for Failure {
            fn from(error: $error) -> Self {
                Self::$variant(Shared(Arc::new(error)))
            }
        }
    )*};
}

failure_from!(
    Action(ActionError),
    File(FileError),
    Record(RecordError),
    Sandbox(SandboxError),
    Shell(ShellError),
    Start(StartError)
);

impl<E: ?Sized> Deref for Shared<E> {
    type Target = E;

    fn deref(&self) -> &E {
        &self.0
    }
}

impl<E: ?Sized> Clone for Shared<E> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<E: ?Sized + fmt::Display> PartialEq for Shared<E> {
    fn eq(&self, other: &Self) -> bool {
        self.to_string() == other.to_string()
    }
}

impl<E: ?Sized + fmt::Display> fmt::Display for Shared<E> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}
