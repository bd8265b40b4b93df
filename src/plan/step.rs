//! One thing to do, as data.

use std::borrow::Cow;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Mock, Options};
use crate::diagnostic::Diagnostic;
use crate::document::{Body, Frame, Region};
use crate::driver::load::Source;
use crate::expect::screen::{Line, split_lines};
use crate::expect::{Expected, Rules, Verdict};
use crate::settings::values::ExitPolicy;
use crate::syntax::script::{self, Command};
use crate::syntax::session::Transcript;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Command,
    Script,
    Block,
    Region,
    CheckFile,
    Calls,
    Link,
    File,
    Setup,
    Teardown,
    Mock,
    /// Whatever happened outside the steps, such as in an EXIT trap.
    Document,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Command => "command",
            Self::Script => "script",
            Self::Block => "block",
            Self::Region => "region",
            Self::CheckFile => "check-file",
            Self::Calls => "calls",
            Self::Link => "link",
            Self::File => "file",
            Self::Setup => "setup",
            Self::Teardown => "teardown",
            Self::Mock => "mock",
            Self::Document => "document",
        }
    }

    /// Scaffolding is no check, and is reported only when it fails.
    pub fn is_check(self) -> bool {
        !matches!(
            self,
            Self::File | Self::Setup | Self::Teardown | Self::Mock | Self::Document
        )
    }

    pub fn runs_something(self) -> bool {
        matches!(self, Self::Command | Self::Script | Self::Region)
    }
}

#[derive(Debug, Clone)]
pub struct Step {
    /// The document, or the file of a `--setup` or `--teardown` script.
    pub file: Arc<Path>,
    pub line: usize,
    pub heading: Option<Arc<str>>,
    pub kind: Kind,
    /// The command, or a line that says what the step does.
    pub label: Arc<str>,
    pub options: Arc<Options>,
    pub task: Task,
}

#[derive(Debug, Clone)]
pub enum Task {
    Run(Run),
    Skip(String),
    Fail(String),
    WriteFile { path: PathBuf, content: String },
    CheckFile { path: PathBuf, expected: String },
    Mock(Vec<Arc<Mock>>),
    Unmock(Vec<String>),
    Calls { name: String, expected: String },
    Region { action: Action, region: Box<Region> },
}

#[derive(Debug, Clone)]
pub enum Action {
    Builtin(&'static str),
    Executable(PathBuf),
    JavaScript,
}

#[derive(Debug, Clone)]
pub struct Run {
    /// Each with its line. A session's step has one.
    pub commands: Vec<(usize, Command)>,
    pub exit: ExitPolicy,
    /// A script's output is checked only if an `output` directive follows.
    pub expectation: Option<Expectation>,
    /// Set on the first command of a block that takes input.
    pub answers: Vec<Answer>,
    /// Whether every answer of the block must have been typed by the end of this step.
    pub ends_block: bool,
}

#[derive(Debug, Clone)]
pub struct Expectation {
    pub output: String,
    pub commentary: String,
    pub status: Option<u8>,
    pub slot: Slot,
}

/// The lines of the source that hold expected output.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Slot {
    pub lines: Range<usize>,
    pub frame: Arc<Frame>,
}

impl Expectation {
    pub fn new(transcript: Transcript, body: &Body) -> Self {
        let Transcript {
            output,
            status,
            commentary,
            lines,
        } = transcript;
        let lines = body.first_line + lines.start..body.first_line + lines.end;
        Self {
            output,
            commentary,
            status,
            slot: Slot {
                lines,
                frame: Arc::clone(&body.frame),
            },
        }
    }

    pub fn is_empty(&self) -> bool {
        self.output.is_empty() && self.status.is_none()
    }

    /// The expected lines and status. A last line `[N]` is output if the command succeeded and printed it.
    pub fn resolve(&self, output: &[u8], status: u8) -> (Cow<'_, str>, Option<u8>) {
        let printed =
            |line: &String| split_lines(output).any(|it| *Line(it).shown() == *line.as_bytes());
        match self
            .status
            .map(|number| format!("[{number}]"))
            .filter(|line| status == 0 && printed(line))
        {
            Some(line) => (format!("{}{line}\n", self.output).into(), None),
            None => (self.output.as_str().into(), self.status),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Answer {
    pub prompt: String,
    pub text: String,
}

/// How a command's result compares with what its document says.
pub struct Judgement {
    /// The status that it should have had, if it had another.
    pub wanted_status: Option<u8>,
    pub verdict: Verdict,
}

impl Judgement {
    pub fn passes(&self) -> bool {
        self.wanted_status.is_none() && self.verdict != Verdict::Mismatch
    }
}

impl Run {
    pub fn judge(&self, rules: &Rules, output: &[u8], status: u8) -> Judgement {
        let (verdict, written) =
            self.expectation
                .as_ref()
                .map_or((Verdict::Whole, None), |expectation| {
                    let (text, written) = expectation.resolve(output, status);
                    (
                        Expected {
                            text: &text,
                            commentary: &expectation.commentary,
                            rules,
                        }
                        .check(output),
                        written,
                    )
                });
        let usual = if let ExitPolicy::Code(code) = self.exit {
            Some(code)
        } else {
            None
        };
        Judgement {
            wanted_status: written.or(usual).filter(|wanted| *wanted != status),
            verdict,
        }
    }

    /// One command of a session.
    pub fn command(line: usize, command: Command, exit: ExitPolicy) -> Self {
        Self::script(vec![(0, command)], line, exit)
    }

    /// `commands` are numbered from 0 at `first_line`.
    pub fn script(commands: Vec<(usize, Command)>, first_line: usize, exit: ExitPolicy) -> Self {
        let commands = commands
            .into_iter()
            .map(|(index, command)| (first_line + index, command))
            .collect();
        Self {
            commands,
            exit,
            expectation: None,
            answers: Vec::new(),
            ends_block: true,
        }
    }
}

impl Step {
    pub fn new(
        file: &Arc<Path>,
        line: usize,
        kind: Kind,
        label: &str,
        options: &Arc<Options>,
        task: Task,
    ) -> Self {
        Self {
            file: Arc::clone(file),
            line,
            heading: None,
            kind,
            label: label.into(),
            options: Arc::clone(options),
            task,
        }
    }

    /// The action of a region, even of one that is skipped.
    pub fn action_name(&self) -> Option<&str> {
        let name = self.label.split(' ').next();
        name.filter(|_| self.kind == Kind::Region)
    }

    /// Whether a reader sees a command here, so that "it prints" below can only mean this one.
    pub fn shows_command(&self) -> bool {
        matches!(self.kind, Kind::Command | Kind::Script | Kind::Block)
            || matches!(
                self.action_name(),
                Some("shell/command" | "shell/command-with-input" | "shell/server")
            )
    }

    /// A whole file as a setup or teardown script.
    pub fn hook(source: &Source, kind: Kind, options: &Options) -> Result<Self, Diagnostic> {
        let commands = script::parse(source.content())
            .map_err(|(index, error)| Diagnostic::at(&source.path, index + 1, error))?;
        Ok(Self {
            file: Arc::clone(&source.path),
            line: 1,
            heading: None,
            kind,
            label: kind.name().into(),
            options: Arc::new(options.for_scaffolding()),
            task: Task::Run(Run::script(commands, 1, ExitPolicy::Code(0))),
        })
    }
}
