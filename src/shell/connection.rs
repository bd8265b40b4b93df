//! The conversation with a shell: the runner's own code, its replies, and the way back from a
//! command that had to be stopped.

use std::fs::File;
use std::io;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use bstr::{BString, ByteVec};
use nix::sys::signal::Signal;

use super::dialect::{self, Dialect, quoted_path};
use super::io::ShellIo;
use super::messages::Statuses;
use super::pipes::{self, Capture, WriteEnd};
use super::{CaptureId, End, Family, Input, Redirect, echo};
use crate::os::interrupt::Interrupt;
use crate::os::processes::{self, CommandStamp};

/// How long a shell has to come back from a command that was stopped.
const RECOVERY: Duration = Duration::from_secs(2);
/// How often zsh is told meanwhile to stop waiting for one more job.
const NUDGE: Duration = Duration::from_millis(20);
/// How long a shell has for the runner's own code.
const REPLY_TIMEOUT: Duration = Duration::from_secs(60);

pub(super) struct Connection {
    pub io: ShellIo,
    pub family: Family,
    pub dialect: Dialect,
    /// What the document must find in `$?` and PIPESTATUS, whatever the runner does in between.
    pub statuses: Statuses,
    pub private: PathBuf,
    input: Input,
    /// Takes the stream that a redirect leaves out.
    other_stream: Option<CaptureId>,
    fifos_made: usize,
    /// That of what the shell has started since its last command ended.
    stamp: CommandStamp,
}

/// The deadline for the runner's own code, if it starts now.
pub(super) fn reply_deadline() -> Instant {
    Instant::now() + REPLY_TIMEOUT
}

fn has_come_back(io: &mut ShellIo) -> Option<()> {
    let mut replies = std::iter::from_fn(|| io.inbox.pop_reply());
    replies.any(|reply| reply == b"back").then_some(())
}

impl Connection {
    pub(crate) fn new(io: ShellIo, family: Family, input: Input, private: PathBuf) -> Self {
        Self {
            stamp: CommandStamp::default().next(io.session.pid()),
            io,
            family,
            dialect: match family {
                Family::Bash => Dialect::Bash,
                Family::Posix => Dialect::Posix,
                Family::Zsh => Dialect::Zsh,
            },
            statuses: Statuses::default(),
            private,
            input,
            other_stream: None,
            fifos_made: 0,
        }
    }

    pub(crate) fn is_alive(&self) -> bool {
        self.io.session.status().is_none()
    }

    /// Runs `code` unseen before the next command.
    pub(crate) fn run_hidden(&mut self, code: impl AsRef<[u8]>) {
        let line = dialect::hidden(code.as_ref(), self.statuses.status);
        self.io.script.push(line);
    }

    /// The same, outside of any function.
    pub(crate) fn run_hidden_at_top(&mut self, code: impl AsRef<[u8]>) {
        let line = dialect::hidden_at_top(code.as_ref(), self.statuses.status);
        self.io.script.push(line);
    }

    pub(crate) fn next_reply(&mut self, deadline: Instant) -> Result<BString, End> {
        let reply = self.io.pump(deadline, |io| io.inbox.pop_reply())?;
        Ok(reply.into())
    }

    /// Runs `code`, which must reply once.
    pub(crate) fn ask(
        &mut self,
        code: impl AsRef<[u8]>,
        deadline: Instant,
    ) -> Result<BString, End> {
        self.run_hidden(code);
        self.next_reply(deadline)
    }

    /// Like `ask`, for the time between commands. After a failure the shell is idle or dead.
    pub(crate) fn query(&mut self, code: impl AsRef<[u8]>) -> Result<BString, End> {
        let reply = self.ask(code, reply_deadline());
        reply.map_err(|end| self.recover(end))
    }

    /// Waits until the shell has dealt with all that it was sent, and drops its replies to that.
    pub(crate) fn catch_up(&mut self, deadline: Instant) -> Result<(), End> {
        self.call_back();
        self.io.pump(deadline, has_come_back)
    }

    fn call_back(&mut self) {
        self.io.script.push("\n");
        self.run_hidden("__shimdoc_answer back");
    }

    /// Whether the shell comes back from a command that was stopped.
    fn comes_back(&mut self) -> bool {
        self.call_back();
        let deadline = Instant::now() + RECOVERY;
        loop {
            let result = self.io.pump(Instant::now() + NUDGE, |io| {
                // An earlier job may print without end, which is no reason to give the shell up.
                io.output.clear();
                has_come_back(io)
            });
            if result != Err(End::TimedOut) || Instant::now() >= deadline {
                return result.is_ok();
            }
            if self.dialect == Dialect::Zsh {
                self.io.session.signal(Signal::SIGVTALRM);
            }
        }
    }

    /// What the shell has started so far is no part of a later command.
    pub(crate) fn end_command(&mut self) {
        // The id of a reaped process may be another's by now.
        if !self.is_alive() {
            return;
        }
        let next = self.stamp.next(self.io.session.pid());
        for capture in &mut self.io.captures {
            capture.writer.get_or_insert(self.stamp..next);
        }
        self.stamp = next;
    }

    /// Stops what the command that was given this capture has started.
    pub(crate) fn stop_writer(&self, id: CaptureId) {
        if let Some(stamps) = &self.io.captures[id.0].writer
            && self.is_alive()
        {
            processes::stop_stamped(self.io.session.pid(), stamps);
        }
    }

    /// Brings the shell back to its prompt if it can, because teardown needs the document's state.
    /// What earlier commands started goes on, unless shimdoc got a signal. Returns `end`.
    pub(crate) fn recover(&mut self, end: End) -> End {
        if matches!(end, End::Status(_)) || !self.is_alive() {
            return end;
        }
        let yields_to = std::mem::replace(&mut self.io.yields_to, Interrupt::Abort);
        let shell = self.io.session.pid();
        self.io.session.signal(self.dialect.abort_signal());
        match end {
            End::Interrupted => processes::stop_descendants(shell, None),
            _ => processes::stop_stamped(shell, &(self.stamp..)),
        }
        if !self.comes_back() {
            self.io.session.kill();
        }
        self.take_output();
        self.io.yields_to = yields_to;
        end
    }

    pub(crate) fn take_output(&mut self) -> Vec<u8> {
        self.io.drain_output();
        let mut output = std::mem::take(&mut self.io.output);
        echo::remove_own_lines(&mut output);
        output
    }

    pub(crate) fn take_other_output(&mut self) -> Vec<u8> {
        match self.other_stream {
            Some(id) => std::mem::take(&mut self.capture(id).received),
            None => Vec::new(),
        }
    }

    fn new_fifo_path(&mut self) -> PathBuf {
        self.fifos_made += 1;
        self.private.join(format!("fifo-{}", self.fifos_made))
    }

    pub(crate) fn new_fifo(&mut self) -> io::Result<(PathBuf, File)> {
        let path = self.new_fifo_path();
        let file = pipes::fifo(&path)?;
        Ok((path, file))
    }

    pub(crate) fn new_capture(&mut self) -> io::Result<CaptureId> {
        let capture = Capture::create(self.new_fifo_path())?;
        self.io.captures.push(capture);
        Ok(CaptureId(self.io.captures.len() - 1))
    }

    pub(crate) fn capture(&mut self, id: CaptureId) -> &mut Capture {
        let capture = &mut self.io.captures[id.0];
        capture.drain();
        capture
    }

    /// Prepares the runner's side of `redirect`, and returns the shell's words for the other.
    pub(crate) fn connect(&mut self, redirect: Redirect) -> io::Result<BString> {
        let mut words = BString::default();
        if self.dialect == Dialect::OldBash {
            // Between commands, its standard error takes prompts and notices to /dev/null.
            words.push_str("2>&1 ");
        }
        match redirect {
            Redirect::Merged => {}
            Redirect::OnlyStdout | Redirect::OnlyStderr => {
                let id = match self.other_stream {
                    Some(id) => id,
                    None => self.new_capture()?,
                };
                self.other_stream = Some(id);
                let is_stdout_kept = redirect == Redirect::OnlyStdout;
                words.push_str(if is_stdout_kept { "2>>" } else { ">>" });
                words.push_str(quoted_path(&self.capture(id).path));
            }
            Redirect::Terminal => {
                let terminal = self.io.session.terminal();
                let terminal =
                    terminal.ok_or_else(|| io::Error::other("the shell has no terminal"))?;
                words.push_str("0<>");
                let path = terminal.path_for(self.io.session.pid());
                words.push_str(quoted_path(path));
                words.push_str(" >&0 2>&0");
                self.io.keyboard = WriteEnd::new(terminal.master.try_clone()?);
                return Ok(words);
            }
            Redirect::Piped => {
                let (path, file) = self.new_fifo()?;
                words.push_str("<");
                words.push_str(quoted_path(&path));
                self.io.keyboard = WriteEnd::new(file);
                return Ok(words);
            }
        }
        if self.dialect.reads_script_from_stdin() {
            words.push_str(match self.input {
                Input::Null => " </dev/null",
                Input::EmptyPipe => " < <(:)",
            });
        }
        Ok(words)
    }
}
