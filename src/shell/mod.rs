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
mod state;
mod traps;
mod vigil;
mod watchdog;
mod wires;

use std::ffi::OsString;
use std::io;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use bstr::{BString, ByteSlice, ByteVec};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

pub use crate::syntax::words::single_quoted;
pub use background::TapId;
pub use conversation::{Conversation, Cue};
pub use keyboard::RawMode;
use language::{Dialect, Statuses};
pub use language::{Family, quoted_path};
pub use launch::Launch;
use state::State;
use traps::{Owner, Traps};
use wires::Tap;

use crate::diagnostic::limits::OUTPUT_BYTES;
use crate::os::interrupt::Level;
use crate::syntax::script::{Command, Shape};
use wires::{Message, Wires};

/// How long a shell has to come back from a command that was stopped.
const RECOVERY: Duration = Duration::from_secs(2);
/// How long a shell has for the runner's own code.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(60);
/// How often a silent command is looked at, if it is to be interrupted.
const TICK: Duration = Duration::from_millis(20);
/// The status of a command that SIGINT has ended.
const INTERRUPTED: u8 = 130;

// An interactive dash ignores TERM, and so does each child until it has run for a moment. `set +i`
// ends that, and a `set` that fails turns the flag on again without touching any signal.
const HEED_TERM: &str =
    "command set +i; command set -i -Z; case $- in *i*) ;; *) command set -i;; esac";
const IGNORE_TERM: &str = "command set +i; command set -i";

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

impl<'a> Request<'a> {
    pub fn new(command: &'a Command, timeout: Duration) -> Self {
        Self {
            command,
            wiring: Wiring::Merged,
            stops_at_failure: false,
            timeout,
        }
    }
}

/// Says, from the output so far and the time since its start, whether to interrupt a command.
pub type InterruptTest<'a> = &'a mut dyn FnMut(&[u8], Duration) -> bool;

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
    /// How long the output was when the command was interrupted, if it was.
    pub interrupted_at: Option<usize>,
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
    dialect: Dialect,
    statuses: Statuses,
    /// Whether the trap that stops a script may still be set.
    has_stop_trap: bool,
    keeps_state: bool,
    first_state: Option<State>,
    last_state: Option<State>,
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
        let line = language::hidden(code, self.statuses.status);
        self.wires.script.push(&line);
    }

    fn run_hidden_at_top(&mut self, code: &[u8]) {
        let line = language::hidden_at_top(code, self.statuses.status);
        self.wires.script.push(&line);
    }

    pub fn forget_command_paths(&mut self) {
        self.aside(format!("{} hash -r", self.dialect.builtin()).as_bytes());
    }

    /// Makes `$?` 0 for the next command.
    pub fn reset_status(&mut self) {
        if std::mem::take(&mut self.statuses).status != 0 {
            self.aside(b":");
        }
    }

    fn next_answer(&mut self, deadline: Instant) -> Result<Vec<u8>, End> {
        self.wires.pump(deadline, |wires| {
            while let Some(message) = wires.messages.pop_front() {
                if let Message::Answer(text) = message {
                    return Some(text);
                }
            }
            None
        })
    }

    /// Runs `code`, which must answer once.
    fn ask(&mut self, code: &[u8], deadline: Instant) -> Result<Vec<u8>, End> {
        self.aside(code);
        self.next_answer(deadline)
    }

    /// Like `ask`, between commands.
    fn query(&mut self, code: &[u8]) -> Result<Vec<u8>, End> {
        let answer = self.ask(code, Instant::now() + ANSWER_TIMEOUT);
        answer.map_err(|end| self.recover(end))
    }

    pub fn directory(&mut self) -> Result<PathBuf, End> {
        Ok(self.variable("PWD")?.unwrap_or_default().into())
    }

    pub fn home(&mut self) -> Result<PathBuf, End> {
        Ok(self.variable("HOME")?.unwrap_or_default().into())
    }

    /// The directory that the shell is in, whatever PWD says. Nothing, if that has been removed.
    pub fn current_dir(&mut self) -> Result<Option<PathBuf>, End> {
        let builtin = self.dialect.builtin();
        let code = format!("{builtin} printf '%s ' $$;{builtin} pwd -P");
        let answer = self.query(self.dialect.answering(&code).as_bytes())?;
        let (pid, printed) = answer.split_once_str(" ").unwrap_or_default();
        // A shell does not notice when its directory is renamed. Linux knows.
        let link = PathBuf::from(format!("/proc/{}/cwd", pid.as_bstr()));
        if let Ok(path) = link.read_link() {
            return Ok(is_same_file(&path, &link).then_some(path));
        }
        let printed = printed.strip_suffix(b"\n").unwrap_or_default();
        let path = PathBuf::from(OsString::from_vec(printed.to_vec()));
        Ok((path.is_absolute() && path.is_dir()).then_some(path))
    }

    /// Nothing, if the variable is not set.
    pub fn variable(&mut self, name: &str) -> Result<Option<OsString>, End> {
        if !state::is_name(name) {
            return Ok(None);
        }
        let code = format!("__shimdoc_answer \"${{{name}+=}}${{{name}-}}\"");
        let answer = self.query(code.as_bytes())?;
        let value = answer.strip_prefix(b"=");
        Ok(value.map(|value| OsString::from_vec(value.to_vec())))
    }

    /// All variables, exported or not.
    pub fn variables(&mut self) -> Result<Vec<(OsString, OsString)>, End> {
        let code = format!("{} set", self.dialect.builtin());
        let listing = self.query(self.dialect.answering(&code).as_bytes())?;
        let mut variables = Vec::new();
        for name in state::variable_names(&listing) {
            if let Some(value) = self.variable(name)? {
                variables.push((name.into(), value));
            }
        }
        Ok(variables)
    }

    /// What the shell would run for `name`: a path, a name, or nothing.
    pub fn locate(&mut self, name: &str) -> Result<PathBuf, End> {
        let mut code = BString::from("__shimdoc_answer \"$(command -v -- ");
        code.push_str(single_quoted(name.as_bytes()));
        code.push_str(")\"");
        Ok(OsString::from_vec(self.query(&code)?).into())
    }

    /// From now on, notes before each command what [`Self::take_over`] needs.
    pub fn remember_state(&mut self) {
        self.keeps_state = true;
    }

    fn note_state(&mut self, deadline: Instant) -> Result<(), End> {
        self.aside(State::question(self.dialect).as_bytes());
        let state = State {
            directory: self.next_answer(deadline)?.into(),
            variables: self.next_answer(deadline)?.into(),
            functions: self.next_answer(deadline)?.into(),
        };
        self.first_state.get_or_insert_with(|| state.clone());
        self.last_state = Some(state);
        Ok(())
    }

    /// Takes the directory, variables and functions that `ended` had before its last command. That
    /// command may have set more, so an unset variable is an error from here on.
    pub fn take_over(&mut self, ended: &Self) -> Result<(), End> {
        let builtin = self.dialect.builtin();
        if let (Some(first), Some(last)) = (&ended.first_state, &ended.last_state) {
            for change in last.changes_since(first) {
                self.run_hidden_at_top(&self.dialect.evaluated(&change));
                self.wires.script.push(self.dialect.separator());
            }
            // If the directory is gone, relative paths must not reach into another.
            let empty = self.private.join("nowhere");
            let _ = std::fs::create_dir(&empty);
            let mut code = BString::from(format!("{builtin} cd -- "));
            code.push_str(single_quoted(
                last.directory.strip_suffix(b"\n").unwrap_or(b"/dev/null"),
            ));
            code.push_str(format!(" || {builtin} cd -- "));
            code.push_str(quoted_path(&empty));
            code.push_str(format!(" || {builtin} exit"));
            self.aside(&code);
            self.first_state = Some(first.clone());
            self.keeps_state = true;
        }
        self.query(format!("{builtin} set -u;__shimdoc_answer ready").as_bytes())?;
        self.take_output();
        Ok(())
    }

    pub fn run(&mut self, request: Request) -> Result<Outcome, ShellError> {
        self.run_command(request, None)
    }

    /// Like `run`, but the command gets SIGINT, as from Ctrl-C, once `is_due` says so.
    pub fn run_interrupted(
        &mut self,
        request: Request,
        is_due: InterruptTest,
    ) -> Result<Outcome, ShellError> {
        self.run_command(request, Some(is_due))
    }

    fn run_command(
        &mut self,
        request: Request,
        is_due: Option<InterruptTest>,
    ) -> Result<Outcome, ShellError> {
        let redirections = self.redirections(request.wiring)?;
        let deadline = Instant::now() + request.timeout;
        let mut parses = true;
        let mut interrupted_at = None;
        let status = (|| {
            if request.command.shape == Shape::Empty {
                return Ok(0);
            }
            if self.keeps_state {
                self.note_state(deadline)?;
            }
            parses = self.parses(request.command, deadline)?;
            let older = if is_due.is_some() {
                processes::children(self.pid)
            } else {
                Vec::new()
            };
            self.send(request, parses, &redirections, deadline)?;
            let on_terminal = request.wiring == Wiring::Terminal;
            self.conversation.start_command();
            let Some(is_due) = is_due else {
                return self
                    .await_status(on_terminal, deadline, &mut |_| false)
                    .map(Option::unwrap_or_default);
            };
            let started = Instant::now();
            loop {
                let tick = deadline.min(Instant::now() + TICK);
                let mut stops = |output: &[u8]| is_due(output, started.elapsed());
                match self.await_status(on_terminal, tick, &mut stops) {
                    Ok(Some(status)) => return Ok(status),
                    Ok(None) => break,
                    Err(End::TimedOut) if tick < deadline => {}
                    Err(end) => return Err(end),
                }
            }
            interrupted_at = Some(self.wires.output.len());
            self.interrupt(&older, deadline)
        })();
        let mut output = self.take_output();
        if !parses {
            output = language::without_eval_marks(&output);
        }
        let other_output = self
            .unchecked_stream
            .map(|tap| std::mem::take(&mut self.tap(tap).received))
            .unwrap_or_default();
        let awaited = self.conversation.awaited().map(str::to_owned);
        let mut end = self.recover(status.map_or_else(|end| end, End::Status));
        if self.is_alive()
            && let Err(later) = self.tidy_up(request.command)
        {
            end = self.recover(later);
        }
        Ok(Outcome {
            end,
            interrupted_at: interrupted_at.map(|length: usize| length.min(output.len())),
            output,
            other_output,
            awaited,
        })
    }

    /// A syntax error in its script would end the shell, so whatever may be one is tried in `eval` first.
    fn parses(&mut self, command: &Command, deadline: Instant) -> Result<bool, End> {
        match command.shape {
            Shape::Compound => {
                Ok(self.ask(&self.dialect.syntax_check(&command.text), deadline)? == b"yes")
            }
            shape => Ok(shape != Shape::Invalid),
        }
    }

    fn traps(&mut self, deadline: Instant) -> Result<Traps, End> {
        let question = self.dialect.answering(Traps::listing(self.dialect));
        self.run_hidden_at_top(question.as_bytes());
        Ok(Traps(self.next_answer(deadline)?.into()))
    }

    fn send(
        &mut self,
        request: Request,
        parses: bool,
        redirections: &[u8],
        deadline: Instant,
    ) -> Result<(), End> {
        let command = request.command;
        let mut code = BString::from(command.text.as_str());
        if !parses {
            code = self.dialect.evaluated(&code);
            code.push_str(" && :");
        }
        code.insert_str(
            0,
            self.dialect
                .restore_last_argument(command, self.statuses.status),
        );
        let wants_trap = request.stops_at_failure
            && parses
            && self.family != Family::Posix
            && command.shape == Shape::Compound
            && !command.effects.reads_own_status;
        if wants_trap && let Some(trap) = self.traps(deadline)?.stop_at_failure(self.dialect) {
            self.run_hidden_at_top(trap.as_bytes());
            self.has_stop_trap = true;
            code = traps::until_failure(&code);
        }
        if !redirections.is_empty() {
            code = language::redirected(&code, redirections);
        }
        if self.dialect == Dialect::Posix && command.effects.starts_job {
            self.aside(HEED_TERM.as_bytes());
        }
        if let Some(line) = self.dialect.restore_stages(&self.statuses, command) {
            self.wires.script.push(line.as_bytes());
        }
        code.push(b'\n');
        code.push_str(self.dialect.separator());
        code.push_str(self.dialect.status_line(command.effects.ends_in_job));
        self.wires.script.push(&code);
        Ok(())
    }

    /// Takes back what `send` changed for one command, and what the command took from the runner.
    fn tidy_up(&mut self, command: &Command) -> Result<(), End> {
        if self.dialect == Dialect::Posix && command.effects.starts_job {
            self.aside(IGNORE_TERM.as_bytes());
        }
        let may_reset_traps = self.dialect == Dialect::Bash && command.runs("trap");
        if !std::mem::take(&mut self.has_stop_trap) && !may_reset_traps {
            return Ok(());
        }
        // A signal to shimdoc must not leave the trap to teardown.
        let level = std::mem::replace(&mut self.wires.yields_to, Level::Second);
        let traps = self.traps(Instant::now() + ANSWER_TIMEOUT);
        self.wires.yields_to = level;
        let traps = traps?;
        if let Some(removal) = traps.removal() {
            self.run_hidden_at_top(removal.as_bytes());
        }
        if self.dialect == Dialect::Bash && traps.owner("INT") == Owner::Nobody {
            self.aside(traps::SURVIVE_SIGINT.as_bytes());
        }
        Ok(())
    }

    /// Nothing, if `stops` is content with the output before the command has ended.
    fn await_status(
        &mut self,
        on_terminal: bool,
        deadline: Instant,
        stops: &mut dyn FnMut(&[u8]) -> bool,
    ) -> Result<Option<u8>, End> {
        let (conversation, pid) = (&mut self.conversation, self.pid);
        let statuses = self.wires.pump(deadline, |wires| {
            if !wires.messages.is_empty() && conversation.awaited().is_some() {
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
            while let Some(message) = wires.messages.pop_front() {
                match message {
                    Message::Statuses(statuses) => return Some(Some(statuses)),
                    Message::Job(job) => processes::await_own_signals(job),
                    Message::Answer(_) => {}
                }
            }
            stops(&wires.output).then_some(None)
        })?;
        statuses.map(|statuses| self.conclude(statuses)).transpose()
    }

    fn conclude(&mut self, statuses: Statuses) -> Result<u8, End> {
        self.statuses = statuses;
        self.wires.drain_output();
        if self.wires.output.len() > OUTPUT_BYTES {
            Err(End::TooMuchOutput)
        } else {
            Ok(self.statuses.status)
        }
    }

    /// Does what Ctrl-C does, and waits for the command to end.
    fn interrupt(&mut self, older: &[Pid], deadline: Instant) -> Result<u8, End> {
        // A program may print its last line first, and only then set its handler.
        processes::await_rest(self.pid);
        let _ = kill(self.pid, Signal::SIGINT);
        if self.dialect == Dialect::Bash {
            // It has a trap for SIGINT, and would go on with a loop.
            let _ = kill(self.pid, self.dialect.abort_signal());
        }
        processes::interrupt_foreground(self.pid, older);
        // If the command has just ended, the shell may drop the line that reports its status.
        self.wires.script.push(b"\n");
        self.statuses = Statuses {
            status: INTERRUPTED,
            stages: Vec::new(),
        };
        self.ask(b"__shimdoc_answer back", deadline)?;
        self.conclude(self.statuses.clone())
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
        let _ = kill(self.pid, self.dialect.abort_signal());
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
            interrupted_at: None,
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

fn is_same_file(one: &Path, other: &Path) -> bool {
    let identity = |path: &Path| path.metadata().ok().map(|file| (file.dev(), file.ino()));
    identity(one).is_some() && identity(one) == identity(other)
}

impl Drop for Shell {
    fn drop(&mut self) {
        self.stop();
    }
}
