//! The plain data that goes into a [`Shell`](super::Shell) and comes out of it.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use crate::os::interrupt::Interrupt;
use crate::syntax::script::Command;

/// The kind of shell that was asked for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Family {
    Bash,
    Posix,
    Zsh,
}

/// What commands have as their standard input.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Input {
    Null,
    /// Some tests notice the difference.
    EmptyPipe,
}

pub(crate) struct ShellConfig {
    pub family: Family,
    /// What the shell calls itself in messages.
    pub name: &'static str,
    /// A private directory for this shell's FIFOs.
    pub private: PathBuf,
    pub has_terminal: bool,
    pub input: Input,
    /// Code to run before the first command.
    pub prelude: Vec<u8>,
    /// The interrupt that ends a wait for the shell.
    pub yields_to: Interrupt,
}

impl ShellConfig {
    pub(crate) fn new(family: Family, name: &'static str, private: PathBuf) -> Self {
        Self {
            family,
            name,
            private,
            has_terminal: false,
            input: Input::Null,
            prelude: Vec::new(),
            yields_to: Interrupt::Stop,
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum ShellError {
    #[error("cannot start {name}: {cause}")]
    Start {
        name: &'static str,
        cause: io::Error,
    },
    #[error("cannot connect the command to its input or output: {0}")]
    Connect(#[from] io::Error),
}

/// Where a command's streams go.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Redirect {
    Merged,
    OnlyStdout,
    OnlyStderr,
    Terminal,
    /// Like `Merged`, with answers written to a pipe.
    Piped,
}

#[derive(Clone, Copy)]
pub(crate) struct CommandRequest<'a> {
    pub command: &'a Command,
    pub redirect: Redirect,
    /// Whether a list or loop ends at its first failing command.
    pub stops_at_failure: bool,
    pub timeout: Duration,
}

impl<'a> CommandRequest<'a> {
    pub(crate) fn new(command: &'a Command, timeout: Duration) -> Self {
        Self {
            command,
            redirect: Redirect::Merged,
            stops_at_failure: false,
            timeout,
        }
    }

    pub(crate) fn with_redirect(self, redirect: Redirect) -> Self {
        Self { redirect, ..self }
    }
}

/// Says, from the output so far and the time since its start, whether to interrupt a command. The
/// output only grows from one call to the next.
pub(crate) type InterruptTest<'a> = &'a mut dyn FnMut(&[u8], Duration) -> bool;

/// `is_due`, shown what earlier commands printed before each output. Only what is new is copied.
pub(crate) fn after_earlier<'a>(
    earlier: &'a [u8],
    mut is_due: impl FnMut(&[u8], Duration) -> bool + 'a,
) -> impl FnMut(&[u8], Duration) -> bool + 'a {
    let mut whole = earlier.to_vec();
    move |output, elapsed| {
        if earlier.is_empty() {
            return is_due(output, elapsed);
        }
        whole.extend_from_slice(&output[whole.len() - earlier.len()..]);
        is_due(&whole, elapsed)
    }
}

/// How a command, or another wait for the shell, ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum End {
    Status(u8),
    /// The shell itself ended.
    Exited(u8),
    TimedOut,
    TooMuchOutput,
    /// shimdoc got a signal.
    Interrupted,
}

#[derive(Debug)]
pub(crate) struct Output {
    pub end: End,
    pub output: Vec<u8>,
    /// The stream that the redirect left out.
    pub other_output: Vec<u8>,
    /// The prompt that the next answer was waiting for.
    pub awaited: Option<String>,
    /// How long the output was when the command got its SIGINT, if it did.
    pub interrupted_at: Option<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct CaptureId(pub(super) usize);
