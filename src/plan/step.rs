//! One thing to do, as data. The planner writes steps, and `run` carries them out.
//!
//! All that sets cram's or Text-Runner's meaning apart from ours is a field here, so that `run`
//! knows no mode.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{ChangesCheck, MockTask, Options};
use crate::document::{Body, Origin, Region, Slot};
use crate::expect::{Claim, Rules};
use crate::settings::values::ExitPolicy;
use crate::syntax::directory::{self, Move};
use crate::syntax::script::Command;
use crate::syntax::session::Transcript;

#[derive(Debug, Clone)]
pub(crate) struct Step {
    /// The document, a file that it includes, or that of a `--setup` or `--teardown` script.
    pub file: Arc<Path>,
    pub line: usize,
    /// The document's line that includes `file`.
    pub included_at: Option<usize>,
    pub heading: Option<Arc<str>>,
    pub kind: Kind,
    /// The action of a region, even of one that is skipped.
    pub action: Option<String>,
    /// The command, or a line that says what the step does.
    pub label: Arc<str>,
    pub options: Arc<Options>,
    pub task: Task,
    /// Whether the run's settings ask for it in every document, as with `--setup` or `--mocks`.
    pub from_settings: bool,
    /// How its commands change the directory, or would if they were not skipped.
    pub moves: Vec<Move>,
    /// The variables that its commands set, if it may be skipped.
    pub assigns: Vec<String>,
    /// Whether it is skipped although its author never said so.
    pub is_unasked_skip: bool,
    /// The line of its block, or else its own.
    pub block: usize,
    /// All of a block that is skipped.
    pub block_text: Option<Arc<str>>,
}

/// What reports call a step.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Command,
    Script,
    Block,
    Region,
    CheckFile,
    Calls,
    Changes,
    Lacks,
    Link,
    File,
    Setup,
    Teardown,
    Mock,
    /// Whatever happened outside the steps, such as in an EXIT trap.
    Document,
}

#[derive(Debug, Clone)]
pub(crate) enum Task {
    Run(Run),
    Skip(String),
    /// A mistake in the document that its tool reports only when the turn comes.
    Fail(String),
    /// The `file` directive.
    WriteFile {
        path: PathBuf,
        content: String,
    },
    /// A file that the page shows. It must stay in the working directory or a private home.
    PageFile {
        path: PathBuf,
        content: String,
    },
    CheckFile {
        path: PathBuf,
        expected: Expectation,
    },
    /// Lines that the last command must not have printed.
    Lacks(String),
    /// The `absent` directive with a path.
    Hide(PathBuf),
    Changes(Box<ChangesCheck>),
    Mock(MockTask),
    Region(Box<RegionTask>),
}

/// Commands for the case's shell.
#[derive(Debug, Clone)]
pub(crate) struct Run {
    /// A session's step has one.
    pub commands: Vec<NumberedCommand>,
    pub exit: ExitPolicy,
    /// A script's output is checked only if an `output` directive or an output fence follows.
    pub expectation: Option<Expectation>,
    /// Whether the next step's expectation covers this step's output too, as an output fence does.
    pub joins_next: bool,
    /// Whether the fence that would show its output was taken for the text of an editor's file.
    pub has_lost_fence: bool,
    /// Set on a plain `cat FILE` that may stand for writing the file.
    pub shows_file: Option<ShownFile>,
    /// Set on the first command of a block that takes input.
    pub answers: Vec<Answer>,
    /// Whether every answer of the block must have been typed by the end of this step.
    pub ends_block: bool,
    pub manner: RunManner,
}

#[derive(Debug, Clone)]
pub(crate) struct NumberedCommand {
    pub line: usize,
    /// The included file that it stands in, and the document's line that includes it.
    pub included: Option<(Arc<Path>, usize)>,
    pub command: Command,
}

#[derive(Debug, Clone)]
pub(crate) struct ShownFile {
    pub path: PathBuf,
    pub content: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Answer {
    pub prompt: String,
    pub text: String,
}

/// How a command stands to its shell, and to the commands after it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct RunManner {
    /// Whether `$?` is 0 as the command starts.
    pub resets_status: bool,
    /// Whether the case goes on after a wrong status.
    pub survives_wrong_status: bool,
    /// Whether the command may end the shell, as long as no later one shows output.
    pub may_end_shell: bool,
    /// The status with which the shell itself can end to skip its whole document.
    pub skip_status: Option<u8>,
}

#[derive(Debug, Clone)]
pub(crate) struct Expectation {
    pub output: String,
    pub commentary: String,
    pub status: Option<u8>,
    pub slot: Slot,
    /// What its lines have in the source and not in `output`.
    pub indent: String,
}

#[derive(Debug, Clone)]
pub(crate) struct RegionTask {
    pub action: Action,
    pub region: Region,
    pub manner: RegionManner,
}

#[derive(Debug, Clone)]
pub(crate) enum Action {
    Builtin(&'static str),
    Executable(PathBuf),
    JavaScript,
}

/// How a region's commands run, and where its paths start.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct RegionManner {
    pub scope: Scope,
    pub input: Input,
    pub path_base: PathBase,
    /// Whether the report shows what the commands print, even if they pass.
    pub logs_output: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Scope {
    /// The case's own shell.
    #[default]
    Shell,
    /// A new `sh` at the top of the working directory.
    Subshell,
}

/// Where the answers of a region's table go.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Input {
    #[default]
    Terminal,
    /// A command that is given answers in this way may have any status.
    Pipe,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum PathBase {
    /// Where `workspace/working-dir` has moved to.
    #[default]
    Current,
    /// The top of the working directory, even for a path with a leading slash.
    Top,
}

impl Step {
    pub(crate) fn new(
        file: &Arc<Path>,
        line: usize,
        kind: Kind,
        label: &str,
        options: &Arc<Options>,
        task: Task,
    ) -> Self {
        let moves = match &task {
            Task::Run(run) => (run.commands.iter())
                .flat_map(|numbered| directory::moves(&numbered.command.text))
                .collect(),
            Task::Skip(_) if kind == Kind::Command => directory::moves(label),
            _ => Vec::new(),
        };
        Self {
            moves,
            assigns: match kind {
                Kind::Command | Kind::Script
                    if options.is_conditional() || matches!(task, Task::Skip(_)) =>
                {
                    directory::assigned_names(label)
                }
                _ => Vec::new(),
            },
            is_unasked_skip: false,
            action: None,
            block: line,
            block_text: None,
            file: Arc::clone(file),
            line,
            included_at: None,
            heading: None,
            kind,
            label: label.into(),
            options: Arc::clone(options),
            task,
            from_settings: false,
        }
    }

    /// Its line, or the one that includes it.
    pub(crate) fn page_line(&self) -> usize {
        self.included_at.unwrap_or(self.line)
    }

    pub(super) fn move_to(&mut self, origin: &Origin) {
        self.line = origin.line;
        if let Some(file) = origin.file() {
            self.file = Arc::clone(file);
            self.included_at = Some(origin.page_line);
        }
    }

    pub(crate) fn run(&self) -> Option<&Run> {
        match &self.task {
            Task::Run(run) => Some(run),
            _ => None,
        }
    }

    /// The lines that an update could write anew.
    pub(crate) fn expectation(&self) -> Option<&Expectation> {
        match &self.task {
            Task::Run(run) => run.expectation.as_ref(),
            Task::CheckFile { expected, .. } => Some(expected),
            Task::Changes(check) => Some(&check.written),
            Task::Mock(MockTask::Calls(check)) => Some(&check.written),
            _ => None,
        }
    }

    pub(crate) fn claim<'a>(&'a self, rules: &'a Rules) -> Option<Claim<'a>> {
        let usual_status = self.run().map_or(Some(0), Run::usual_status);
        Some(self.expectation()?.claim(usual_status, rules))
    }

    /// What the page has of this step, besides its label.
    pub(crate) fn page_text(&self) -> String {
        let shown = self.expectation().map(|shown| match shown.status {
            Some(status) => format!("{}[{status}]", shown.output),
            None => shown.output.trim_end().to_owned(),
        });
        let own = match &self.task {
            Task::Run(run) => run
                .commands
                .iter()
                .map(|one| format!("{}\n", one.command.text))
                .collect(),
            Task::WriteFile { content, .. }
            | Task::PageFile { content, .. }
            | Task::Lacks(content) => content.clone(),
            Task::Region(task) => task.region.text(),
            _ => self.block_text.as_deref().unwrap_or_default().to_owned(),
        };
        let status = match self.run().map(Run::usual_status) {
            None | Some(Some(0)) => String::new(),
            Some(other) => format!(
                "[{}]",
                other.map_or("any".to_owned(), |code| code.to_string())
            ),
        };
        own + &shown.unwrap_or_default() + &status
    }

    /// The text of its commands, whether they run or are skipped.
    pub(crate) fn commands_text(&self) -> &str {
        match (self.kind, &self.block_text) {
            (Kind::Command | Kind::Script, _) => &self.label,
            (_, Some(text)) => text,
            _ => "",
        }
    }

    /// Whether it is a reason to start a shell.
    pub(crate) fn checks_something(&self) -> bool {
        self.kind.is_check() && !matches!(self.task, Task::Skip(_))
    }

    /// Whether reports list it even if it does not fail. They leave out what readers do not see.
    pub(crate) fn is_listed(&self) -> bool {
        self.kind.is_check() || matches!(self.task, Task::PageFile { .. })
    }

    pub(crate) fn needs_terminal(&self) -> bool {
        match &self.task {
            Task::Region(task) if self.action.as_deref() == Some("shell/command-with-input") => {
                task.manner.input == Input::Terminal
            }
            _ => self.options.tty,
        }
    }

    /// Whether a reader sees a command here, so that "it prints" below can only mean this one.
    pub(crate) fn shows_command(&self) -> bool {
        matches!(self.kind, Kind::Command | Kind::Script | Kind::Block)
            || matches!(
                self.action.as_deref(),
                Some("shell/command" | "shell/command-with-input" | "shell/server")
            )
    }
}

impl Kind {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Command => "command",
            Self::Script => "script",
            Self::Block => "block",
            Self::Region => "region",
            Self::CheckFile => "check-file",
            Self::Calls => "calls",
            Self::Changes => "changes",
            Self::Lacks => "lacks",
            Self::Link => "link",
            Self::File => "file",
            Self::Setup => "setup",
            Self::Teardown => "teardown",
            Self::Mock => "mock",
            Self::Document => "document",
        }
    }

    /// The other kinds are scaffolding.
    pub(crate) fn is_check(self) -> bool {
        !matches!(
            self,
            Self::File | Self::Setup | Self::Teardown | Self::Mock | Self::Document
        )
    }

    pub(crate) fn runs_something(self) -> bool {
        matches!(self, Self::Command | Self::Script | Self::Region)
    }
}

impl Run {
    /// One command of a session.
    pub(crate) fn command(line: usize, command: Command, exit: ExitPolicy) -> Self {
        Self::script(vec![(0, command)], line, exit)
    }

    /// `commands` are numbered from 0 at `first_line`.
    pub(crate) fn script(
        commands: Vec<(usize, Command)>,
        first_line: usize,
        exit: ExitPolicy,
    ) -> Self {
        let numbered = |(index, command)| NumberedCommand {
            line: first_line + index,
            included: None,
            command,
        };
        Self {
            commands: commands.into_iter().map(numbered).collect(),
            exit,
            expectation: None,
            joins_next: false,
            has_lost_fence: false,
            shows_file: None,
            answers: Vec::new(),
            ends_block: true,
            manner: RunManner::default(),
        }
    }

    /// Gives each command its place. They must be numbered by their index in `body`.
    pub(super) fn placed_in(mut self, body: &Body) -> Self {
        for command in &mut self.commands {
            let origin = body.origin(command.line);
            command.line = origin.line;
            command.included = origin
                .file()
                .map(|file| (Arc::clone(file), origin.page_line));
        }
        self
    }

    /// The status that is wanted where none is written.
    pub(crate) fn usual_status(&self) -> Option<u8> {
        match self.exit {
            ExitPolicy::Code(code) => Some(code),
            ExitPolicy::Any => None,
        }
    }

    /// What the document says of the output and the status, if it has a place for that.
    pub(crate) fn claim<'a>(&'a self, rules: &'a Rules) -> Option<Claim<'a>> {
        Some(self.expectation.as_ref()?.claim(self.usual_status(), rules))
    }
}

impl RunManner {
    pub(crate) const CRAM: Self = Self {
        resets_status: true,
        survives_wrong_status: true,
        may_end_shell: true,
        skip_status: Some(80),
    };
}

impl RegionManner {
    pub(crate) const TEXT_RUNNER: Self = Self {
        scope: Scope::Subshell,
        input: Input::Pipe,
        path_base: PathBase::Top,
        logs_output: true,
    };
}

impl Expectation {
    pub(crate) fn new(transcript: Transcript, body: &Body) -> Self {
        Self {
            slot: body.slot(transcript.lines, transcript.commentary.lines().count()),
            output: transcript.output,
            commentary: transcript.commentary,
            status: transcript.status,
            indent: transcript.indent,
        }
    }

    /// For lines that are no session. `text` is those of `body`, perhaps without their indentation.
    pub(crate) fn of_body(body: &Body, text: String) -> Self {
        let mut lines = body.text.lines().zip(text.lines());
        let first = lines.find(|(_, line)| !line.trim().is_empty());
        let indent = first.and_then(|(written, line)| written.strip_suffix(line));
        let transcript = Transcript {
            lines: 0..text.lines().count(),
            output: text.clone(),
            ..Transcript::default()
        };
        Self {
            indent: indent.unwrap_or_default().to_owned(),
            ..Self::new(transcript, body)
        }
    }

    /// `usual_status` is the one that is wanted where none is written.
    pub(crate) fn claim<'a>(&'a self, usual_status: Option<u8>, rules: &'a Rules) -> Claim<'a> {
        Claim {
            text: &self.output,
            commentary: &self.commentary,
            status: self.status,
            usual_status,
            rules,
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.output.is_empty() && self.status.is_none()
    }
}
