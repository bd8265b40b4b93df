//! One live shell, its terminal and its processes. It knows no Markdown and no policy.
//!
//! `adr/0002-driving-the-shell.md` explains the protocol.

mod background;
mod conversation;
mod keyboard;
mod language;
mod launch;
mod pipes;
mod processes;
mod spawn;
mod vigil;
mod wires;

use std::ffi::OsString;
use std::io;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

pub use crate::syntax::words::single_quoted;
pub use background::TapId;
pub use conversation::{Conversation, Cue};
pub use keyboard::RawMode;
pub use language::{Family, quoted_path};
pub use launch::Launch;
use wires::Tap;

use crate::interrupt::Level;
use crate::limits::OUTPUT_BYTES;
use crate::syntax::script::{Command, Shape};
use wires::{Message, Wires};

/// How long a shell has to come back from a command that was stopped.
const RECOVERY: Duration = Duration::from_secs(2);
/// How long a shell has for the runner's own code.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Debug, thiserror::Error)]
pub enum ShellError {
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
pub enum Wiring {
    Merged,
    OnlyStdout,
    OnlyStderr,
    Terminal,
    /// Like `Merged`, with answers written to a pipe.
    Piped,
}

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub command: &'a Command,
    pub wiring: Wiring,
    /// Whether a list or loop ends at its first failing command.
    pub stops_at_failure: bool,
    pub timeout: Duration,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum End {
    Status(u8),
    /// The shell itself ended.
    Exited(u8),
    TimedOut,
    TooMuchOutput,
    Interrupted,
}

pub struct Outcome {
    pub end: End,
    pub output: Vec<u8>,
    /// The stream that the wiring left out.
    pub other_output: Vec<u8>,
    /// The prompt that the conversation was waiting for.
    pub awaited: Option<String>,
}

pub struct Shell {
    pub conversation: Conversation,
    wires: Wires,
    family: Family,
    pid: Pid,
    private: PathBuf,
    terminal: Option<spawn::Terminal>,
    /// There as long as the shell is not known to have ended.
    waiter: Option<JoinHandle<u8>>,
    exit_status: u8,
    /// The last command's status, then that of each stage of its pipeline.
    statuses: Vec<u8>,
    has_own_error_trap: bool,
    unchecked_stream: Option<TapId>,
    fifos_made: usize,
    is_swept: bool,
}

impl Shell {
    pub fn is_alive(&self) -> bool {
        self.waiter.is_some()
    }

    pub fn yield_to(&mut self, level: Level) {
        self.wires.yields_to = level;
    }

    /// Runs `code` unseen before the next command.
    pub fn aside(&mut self, code: &[u8]) {
        self.wires
            .script
            .push(&language::aside(code, self.statuses[0]));
    }

    pub fn forget_command_paths(&mut self) {
        self.aside(format!("{} hash -r", self.family.builtin()).as_bytes());
    }

    /// Runs `code`, which must call `__shimdoc_answer` once.
    fn ask(&mut self, code: &[u8], deadline: Instant) -> Result<Vec<u8>, End> {
        self.aside(code);
        self.wires.pump(deadline, |wires| {
            std::iter::from_fn(|| wires.messages.pop_front()).find_map(|message| match message {
                Message::Answer(text) => Some(text),
                Message::Statuses(_) => None,
            })
        })
    }

    fn expand(&mut self, text: &[u8]) -> Result<PathBuf, End> {
        let answer = self.ask(
            &[b"__shimdoc_answer \"", text, b"\""].concat(),
            Instant::now() + ANSWER_TIMEOUT,
        );
        answer
            .map(|path| OsString::from_vec(path).into())
            .map_err(|end| self.recover(end))
    }

    pub fn directory(&mut self) -> Result<PathBuf, End> {
        self.expand(b"${PWD-}")
    }

    pub fn home(&mut self) -> Result<PathBuf, End> {
        self.expand(b"${HOME-}")
    }

    /// What the shell would run for `name`: a path, a name, or nothing.
    pub fn locate(&mut self, name: &str) -> Result<PathBuf, End> {
        self.expand(
            &[
                b"$(command -v -- ",
                &single_quoted(name.as_bytes())[..],
                b")",
            ]
            .concat(),
        )
    }

    pub fn run(&mut self, request: Request) -> Result<Outcome, ShellError> {
        let redirections = self.redirections(request.wiring)?;
        let deadline = Instant::now() + request.timeout;
        let (mut is_valid, mut end) = (true, End::Status(0));
        if request.command.shape != Shape::Empty {
            let statuses = self.parses(request.command, deadline).and_then(|parses| {
                is_valid = parses;
                self.execute(request, parses, &redirections, deadline)
            });
            end = statuses.map_or_else(|end| end, End::Status);
        }
        let output = self.take_output();
        let output = if is_valid {
            output
        } else {
            language::without_eval_marks(&output)
        };
        let other_output = self
            .unchecked_stream
            .map(|tap| std::mem::take(&mut self.tap(tap).received))
            .unwrap_or_default();
        let awaited = self.conversation.awaited().map(str::to_owned);
        Ok(Outcome {
            end: self.recover(end),
            output,
            other_output,
            awaited,
        })
    }

    /// A syntax error in its script would end the shell, so whatever may be one is tried in `eval` first.
    fn parses(&mut self, command: &Command, deadline: Instant) -> Result<bool, End> {
        match command.shape {
            Shape::Compound => {
                Ok(self.ask(&self.family.syntax_check(&command.text), deadline)? == b"yes")
            }
            shape => Ok(shape != Shape::Invalid),
        }
    }

    fn execute(
        &mut self,
        request: Request,
        parses: bool,
        redirections: &[u8],
        deadline: Instant,
    ) -> Result<u8, End> {
        let Command {
            text,
            shape,
            status_read,
        } = request.command;
        let mut code = text.as_bytes().to_vec();
        self.has_own_error_trap |= text.contains("trap") && text.contains("ERR");
        let can_trap = parses
            && *shape == Shape::Compound
            && !self.has_own_error_trap
            && status_read.is_none();
        let error_trap = self
            .family
            .leave_on_failure()
            .filter(|_| request.stops_at_failure && can_trap);
        if !parses {
            code = [&self.family.evaluated(&code), &b" && :"[..]].concat();
        } else if let Some(trap) = error_trap {
            self.aside(trap);
            code = language::until_failure(&code);
        }
        if !redirections.is_empty() {
            code = language::redirected(&code, redirections);
        }
        if self.statuses.len() > 2 && text.contains("PIPESTATUS") {
            self.wires.script.push(&language::replay_pipeline(
                &self.statuses[1..],
                self.statuses[0],
            ));
        }
        code.push(b'\n');
        code.extend(self.family.separator());
        code.extend(self.family.report_status(text));
        self.wires.script.push(&code);
        let status = self.await_status(request.wiring == Wiring::Terminal, deadline);
        if error_trap.is_some() {
            self.aside(b"builtin trap - ERR");
        }
        status
    }

    fn await_status(&mut self, on_terminal: bool, deadline: Instant) -> Result<u8, End> {
        let (conversation, pid) = (&mut self.conversation, self.pid);
        conversation.start_command();
        let statuses = self.wires.pump(deadline, |wires| {
            let message = wires.messages.pop_front();
            if message.is_some() && conversation.awaited().is_some() {
                wires.drain_output();
            }
            while let Some(cue) = conversation.next_due(&wires.output) {
                let Some(answer) = cue.answer else { continue };
                if on_terminal {
                    // A program may print its prompt first, and only then turn off the echo or drop pending input.
                    processes::await_rest(pid);
                }
                wires.keyboard.push(answer.as_bytes());
                wires.keyboard.push(if on_terminal { b"\r" } else { b"\n" });
            }
            match message? {
                Message::Statuses(statuses) if !statuses.is_empty() => Some(statuses),
                _ => None,
            }
        })?;
        self.statuses = statuses;
        self.wires.drain_output();
        if self.wires.output.len() > OUTPUT_BYTES {
            Err(End::TooMuchOutput)
        } else {
            Ok(self.statuses[0])
        }
    }

    fn take_output(&mut self) -> Vec<u8> {
        self.wires.drain_output();
        let mut output = std::mem::take(&mut self.wires.output);
        language::remove_own_lines(&mut output);
        output
    }

    /// Brings the shell back to its prompt if it can, because teardown needs the document's variables.
    fn recover(&mut self, end: End) -> End {
        match end {
            End::Status(_) => return end,
            End::Exited(_) => return End::Exited(self.reap()),
            _ if !self.is_alive() => return end,
            _ => {}
        }
        let level = std::mem::replace(&mut self.wires.yields_to, Level::Second);
        self.conversation = Conversation::default();
        let _ = kill(self.pid, self.family.abort_signal());
        processes::stop_descendants(self.pid, None);
        self.wires.output = Vec::new();
        self.wires.script.push(b"\n");
        let deadline = Instant::now() + RECOVERY;
        let mut answer = self.ask(b"__shimdoc_answer back", deadline);
        while answer.as_ref().is_ok_and(|text| text != b"back") {
            answer = self.ask(b"", deadline);
        }
        if answer.is_err() {
            self.kill();
        }
        self.take_output();
        self.wires.yields_to = level;
        end
    }

    fn reap(&mut self) -> u8 {
        if let Some(waiter) = self.waiter.take() {
            self.exit_status = waiter.join().unwrap_or(u8::MAX);
        }
        self.exit_status
    }

    fn kill(&mut self) {
        if self
            .waiter
            .as_ref()
            .is_some_and(|waiter| !waiter.is_finished())
        {
            let _ = kill(self.pid, Signal::SIGKILL);
        }
        self.reap();
    }

    /// Waits without a command. Background output is kept for the next one.
    pub fn pause(&mut self, duration: Duration) -> Result<(), End> {
        match self.wires.pump(Instant::now() + duration, |_| None) {
            Ok(()) | Err(End::TimedOut) => Ok(()),
            Err(end) => Err(self.recover(end)),
        }
    }

    pub fn let_jobs_settle(&self) {
        if self.is_alive() {
            processes::let_jobs_settle(self.pid);
        }
    }

    /// Lets the shell exit, so that its EXIT traps run.
    pub fn exit(&mut self, timeout: Duration) -> Outcome {
        let mut end = End::Exited(self.exit_status);
        if self.is_alive() {
            let close_script = |wires: &mut Wires| {
                wires.script.flush();
                if wires.script.backlog().is_none() {
                    wires.script.file = None;
                }
                None
            };
            end = self
                .wires
                .pump(Instant::now() + timeout, close_script)
                .unwrap_or_else(|end| end);
        }
        Outcome {
            end,
            output: self.take_output(),
            other_output: Vec::new(),
            awaited: None,
        }
    }

    /// Ends the shell and all that it started.
    pub fn stop(&mut self) {
        self.kill();
        if !std::mem::replace(&mut self.is_swept, true) {
            processes::sweep(self.pid);
        }
    }
}

impl Drop for Shell {
    fn drop(&mut self) {
        self.stop();
    }
}
