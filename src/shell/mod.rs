//! One live shell, started from a `process::Command`. It knows no document and no policy.
//!
//! [`Shell`] is the face of it. Below that, `execution` takes one command through the shell,
//! `connection` runs the runner's own code, `dialect` words that code for each shell, and `io`
//! moves the bytes. `adr/0002-driving-the-shell.md` explains the protocol.

mod answers;
mod connection;
mod debug;
mod dialect;
mod echo;
mod execution;
pub(crate) mod functions;
mod io;
mod messages;
mod pipes;
mod poller;
mod query;
mod request;
pub(crate) mod rider;
mod start;
mod state;
#[cfg(test)]
mod tests;
mod traps;
pub(crate) mod watch;

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::process;
use std::time::{Duration, Instant};

use nix::unistd::Pid;

use answers::Answers;
pub(crate) use answers::PromptAnswer;
use connection::Connection;
use dialect::Dialect;
use execution::Execution;
pub(crate) use pipes::Capture;
pub(crate) use request::{
    CaptureId, CommandRequest, End, Family, Input, InterruptTest, Output, Redirect, ShellConfig,
    ShellError, after_earlier,
};
use state::StateNotes;

use crate::os::interrupt::Interrupt;
use crate::os::processes;

/// Dropping it ends the shell and all that the shell started.
pub(crate) struct Shell {
    connection: Connection,
    answers: Answers,
    /// There if another shell may have to take over.
    notes: Option<StateNotes>,
    /// The code of the next command's rider.
    rider: String,
}

impl Shell {
    /// `command` has the program, its environment and its directory. If shimdoc gets a signal
    /// meanwhile, the shell is not alive.
    pub(crate) fn start(
        command: process::Command,
        config: ShellConfig,
    ) -> Result<Self, ShellError> {
        let name = config.name;
        let connection = start::start(command, config, start::MODERN_BASH)
            .map_err(|cause| ShellError::Start { name, cause })?;
        Ok(Self::around(connection))
    }

    fn around(connection: Connection) -> Self {
        Self {
            connection,
            answers: Answers::default(),
            notes: None,
            rider: String::new(),
        }
    }

    /// Whether the shell is not known to have ended.
    pub(crate) fn is_alive(&self) -> bool {
        self.connection.is_alive()
    }

    /// Sets the interrupt that ends a wait for the shell.
    pub(crate) fn yield_to(&mut self, interrupt: Interrupt) {
        self.connection.io.yields_to = interrupt;
    }

    /// Runs one command. If it had to be stopped, the shell is idle again or dead.
    pub(crate) fn run(&mut self, request: CommandRequest) -> Result<Output, ShellError> {
        let execution = Execution::new(&mut self.connection, &mut self.answers, request)?;
        Ok(execution.run(self.notes.as_mut(), None))
    }

    /// Like `run`, but the command gets SIGINT, as from Ctrl-C, once `is_due` says so.
    pub(crate) fn run_interrupted(
        &mut self,
        request: CommandRequest,
        is_due: InterruptTest,
    ) -> Result<Output, ShellError> {
        let execution = Execution::new(&mut self.connection, &mut self.answers, request)?;
        Ok(execution.run(self.notes.as_mut(), Some(is_due)))
    }

    /// Runs `code` unseen before the next command.
    pub(crate) fn run_hidden(&mut self, code: &[u8]) {
        self.connection.run_hidden(code);
    }

    /// Makes the shell search PATH again for each command.
    pub(crate) fn forget_command_paths(&mut self) {
        let builtin = self.connection.dialect.builtin();
        self.connection.run_hidden(format!("{builtin} hash -r"));
    }

    /// The worst status of a stage of the last pipeline, short of a signal.
    pub(crate) fn failed_stage(&self) -> u8 {
        let stages = &self.connection.statuses.stages;
        let failed = stages
            .iter()
            .filter(|status| stages.len() > 1 && **status <= 128);
        failed.copied().max().unwrap_or(0)
    }

    /// Makes `$?` 0 for the next command.
    pub(crate) fn reset_status(&mut self) {
        if std::mem::take(&mut self.connection.statuses).status != 0 {
            self.connection.run_hidden(":");
        }
    }

    /// From now on, notes before each command what [`Self::take_over`] needs.
    pub(crate) fn remember_state(&mut self) {
        self.notes.get_or_insert_default();
    }

    /// Takes the directory, variables and functions that `ended` had before its last command. That
    /// command may have set more, so an unset variable is an error from here on.
    pub(crate) fn take_over(&mut self, ended: &Self) -> Result<(), End> {
        self.notes = ended.notes.clone();
        if let Some(notes) = &self.notes {
            notes.restore(&mut self.connection);
        }
        let builtin = self.connection.dialect.builtin();
        self.connection
            .query(format!("{builtin} set -u;__shimdoc_answer ready"))?;
        self.connection.take_output();
        Ok(())
    }

    /// The answers for the commands that follow, in place of any that are pending.
    pub(crate) fn set_answers(&mut self, answers: Vec<PromptAnswer>) {
        self.answers = Answers::of(answers);
    }

    pub(crate) fn pending_answers(&self) -> Vec<PromptAnswer> {
        self.answers.pending()
    }

    /// Forgets the answers of a block, and returns the prompt that never came.
    pub(crate) fn end_answers(&mut self) -> Option<String> {
        if let Some(terminal) = self.connection.io.session.terminal() {
            terminal.discard_input();
        }
        std::mem::take(&mut self.answers).awaited_prompt()
    }

    /// Hands the shell to the user until they leave it.
    pub(crate) fn interact(&mut self, screen: &mut dyn Write) -> Result<(), ShellError> {
        debug::interact(&mut self.connection, screen)?;
        self.end_answers();
        Ok(())
    }

    /// A FIFO for a command to read, and the end to write to it. That end never blocks.
    pub(crate) fn new_fifo(&mut self) -> std::io::Result<(PathBuf, File)> {
        self.connection.new_fifo()
    }

    /// A FIFO for a background program to write to, which the next command starts. It is read
    /// during every wait for the shell.
    pub(crate) fn new_capture(&mut self) -> std::io::Result<CaptureId> {
        self.connection.new_capture()
    }

    pub(crate) fn capture(&mut self, id: CaptureId) -> &mut Capture {
        self.connection.capture(id)
    }

    /// Waits until the capture, which its writer must have opened, has what `is_enough` wants.
    /// Returns false if it ends first. If the wait is cut short, the writer is stopped.
    pub(crate) fn await_capture(
        &mut self,
        id: CaptureId,
        timeout: Duration,
        is_enough: impl FnMut(&[u8]) -> bool,
    ) -> Result<bool, End> {
        let result = self.watch_capture(id, timeout, is_enough);
        result.inspect_err(|_| self.connection.stop_writer(id))
    }

    /// Like `await_capture`, for a writer that owes no reply and so may go on.
    pub(crate) fn watch_capture(
        &mut self,
        id: CaptureId,
        timeout: Duration,
        mut is_enough: impl FnMut(&[u8]) -> bool,
    ) -> Result<bool, End> {
        self.connection.capture(id).let_end();
        let result = self.connection.io.pump(Instant::now() + timeout, |io| {
            let capture = &io.captures[id.0];
            if is_enough(&capture.received) {
                Some(true)
            } else {
                capture.has_ended().then_some(false)
            }
        });
        result.map_err(|end| self.connection.recover(end))
    }

    /// What has been printed since the last command ended.
    pub(crate) fn background_output(&mut self) -> Vec<u8> {
        self.connection.take_output()
    }

    /// Waits without a command. Background output is kept for the next one.
    pub(crate) fn pause(&mut self, duration: Duration) -> Result<(), End> {
        match self.connection.io.pump(Instant::now() + duration, |_| None) {
            Ok(()) | Err(End::TimedOut) => Ok(()),
            Err(end) => Err(self.connection.recover(end)),
        }
    }

    /// Gives background jobs the time to reach the calls that they are about to make.
    pub(crate) fn let_jobs_settle(&self) {
        if self.is_alive() {
            processes::let_jobs_settle(self.connection.io.session.pid());
        }
    }

    /// Stops all that runs below the shell, but for the process `spared`.
    pub(crate) fn stop_background(&mut self, spared: Option<i32>) {
        let shell = self.connection.io.session.pid();
        let spared = spared.and_then(|id| processes::translate(shell, Pid::from_raw(id)));
        processes::stop_descendants(shell, spared);
    }

    /// Lets the shell exit, so that its EXIT traps run.
    pub(crate) fn exit(&mut self, timeout: Duration) -> Output {
        if self.connection.dialect == Dialect::Posix {
            // An interactive dash prints a line break at the end of its input.
            self.connection.run_hidden("command set +i");
        }
        let io = &mut self.connection.io;
        io.script.close_when_done();
        let (Ok(end) | Err(end)) = io.pump(Instant::now() + timeout, |_| None);
        Output {
            end,
            output: self.connection.take_output(),
            other_output: Vec::new(),
            awaited: None,
            interrupted_at: None,
        }
    }

    /// Ends the shell and all that it started.
    pub(crate) fn stop(&mut self) {
        self.connection.io.session.stop();
    }
}
