//! One command's way through the shell: what is sent around it, and the wait for its status.

use std::time::{Duration, Instant};

use bstr::{BString, ByteVec};
use nix::sys::signal::Signal;
use nix::unistd::Pid;

use super::answers::Answers;
use super::connection::{Connection, reply_deadline};
use super::dialect::Dialect;
use super::io::ShellIo;
use super::messages::{Message, Statuses};
use super::state::StateNotes;
use super::traps::{self, Owner, Traps};
use super::{CommandRequest, End, Family, InterruptTest, Output, Redirect, ShellError, echo};
use crate::diagnostic::limits::OUTPUT_BYTES;
use crate::os::interrupt::Interrupt;
use crate::os::processes;
use crate::syntax::script::Shape;

/// A process that waits for the disk or the guard seems to rest, though it is about to end.
const TIME_TO_END: Duration = Duration::from_millis(100);
/// How often a silent command is looked at, if it is to be interrupted.
const TICK: Duration = Duration::from_millis(20);
/// A look at the output that takes longer than this holds the command up.
const QUICK_LOOK: Duration = Duration::from_millis(1);
/// The status of a command that SIGINT has ended.
const INTERRUPTED: u8 = 130;

// An interactive dash ignores TERM, and so does each child until it has run for a moment. `set +i`
// ends that, and a `set` that fails turns the flag on again without touching any signal.
const HEED_TERM: &str =
    "command set +i; command set -i -Z; case $- in *i*) ;; *) command set -i;; esac";
const IGNORE_TERM: &str = "command set +i; command set -i";

pub(super) struct Execution<'a> {
    connection: &'a mut Connection,
    answers: &'a mut Answers,
    request: CommandRequest<'a>,
    redirections: BString,
    deadline: Instant,
    parses: bool,
    /// Whether the trap that stops a script has been set.
    has_stop_trap: bool,
    interrupted_at: Option<usize>,
}

impl<'a> Execution<'a> {
    pub(crate) fn new(
        connection: &'a mut Connection,
        answers: &'a mut Answers,
        request: CommandRequest<'a>,
    ) -> Result<Self, ShellError> {
        Ok(Self {
            redirections: connection.connect(request.redirect)?,
            connection,
            answers,
            request,
            deadline: Instant::now() + request.timeout,
            parses: true,
            has_stop_trap: false,
            interrupted_at: None,
        })
    }

    pub(crate) fn run(
        mut self,
        notes: Option<&mut StateNotes>,
        is_due: Option<InterruptTest>,
    ) -> Output {
        let end = match self.status(notes, is_due) {
            Ok(status) => End::Status(status),
            Err(end) => end,
        };
        let output = self.take_output(end);
        let other_output = self.connection.take_other_output();
        let awaited = self.answers.awaited_prompt();
        if !matches!(end, End::Status(_)) {
            *self.answers = Answers::default();
        }
        let mut end = self.connection.recover(end);
        if self.connection.is_alive()
            && let Err(later) = self.tidy_up()
        {
            end = self.connection.recover(later);
        }
        self.connection.end_command();
        Output {
            end,
            interrupted_at: self.interrupted_at.map(|length| length.min(output.len())),
            output,
            other_output,
            awaited,
        }
    }

    /// What the command printed, without what the shell added for the way it was sent.
    fn take_output(&mut self, end: End) -> Vec<u8> {
        let mut output = self.connection.take_output();
        if !self.parses {
            output = echo::without_eval_marks(&output);
        }
        if self.connection.dialect == Dialect::OldBash {
            if self.request.command.effects.starts_job {
                output = echo::without_job_notices(&output);
            }
            if matches!(end, End::Exited(_)) {
                echo::remove_farewell(&mut output);
            }
        }
        output
    }

    fn status(
        &mut self,
        notes: Option<&mut StateNotes>,
        is_due: Option<InterruptTest>,
    ) -> Result<u8, End> {
        if self.request.command.shape == Shape::Empty {
            return Ok(0);
        }
        if let Some(notes) = notes {
            notes.take(self.connection, self.deadline)?;
        }
        self.parses = self.check_syntax()?;
        self.send()?;
        self.answers.start_command();
        let statuses = match is_due {
            Some(is_due) => self.await_or_interrupt(is_due)?,
            None => self
                .await_statuses(self.deadline, |_| false)?
                .unwrap_or_default(),
        };
        self.connection.statuses = statuses;
        self.connection.io.drain_output();
        if self.connection.io.output.len() > OUTPUT_BYTES {
            return Err(End::TooMuchOutput);
        }
        Ok(self.connection.statuses.status)
    }

    /// A syntax error in its script would end the shell, so whatever may be one is tried in `eval`.
    fn check_syntax(&mut self) -> Result<bool, End> {
        let command = self.request.command;
        if command.shape != Shape::Compound {
            return Ok(command.shape != Shape::Invalid);
        }
        let check = self.connection.dialect.syntax_check(&command.text);
        Ok(self.connection.ask(check, self.deadline)? == "yes")
    }

    fn send(&mut self) -> Result<(), End> {
        let command = self.request.command;
        let dialect = self.connection.dialect;
        let status = self.connection.statuses.status;
        let mut code = BString::from(dialect.restore_last_argument(command, status));
        if self.parses {
            code.push_str(&command.text);
        } else {
            code.push_str(dialect.evaluated(command.text.as_bytes()));
            code.push_str(" && :");
        }
        if self.wants_stop_trap()
            && let Some(trap) = Traps::ask(self.connection, self.deadline)?.stop_at_failure(dialect)
        {
            self.connection.run_hidden_at_top(trap);
            self.has_stop_trap = true;
            code = traps::until_failure(&code);
        }
        if self.forks_deaf_jobs() {
            self.connection.run_hidden(HEED_TERM);
        }
        let script = &mut self.connection.io.script;
        if let Some(line) = dialect.restore_stages(&self.connection.statuses, command) {
            script.push(line);
        }
        script.push(dialect.reported(&code, &self.redirections, command.effects.ends_in_job));
        Ok(())
    }

    /// A list that reads the status of its parts deals with their failures itself.
    fn wants_stop_trap(&self) -> bool {
        let command = self.request.command;
        self.request.stops_at_failure
            && self.connection.family != Family::Posix
            && self.parses
            && command.shape == Shape::Compound
            && !command.effects.reads_own_status
    }

    fn forks_deaf_jobs(&self) -> bool {
        self.connection.dialect == Dialect::Posix && self.request.command.effects.starts_job
    }

    /// Types answers until the command ends. Nothing, if `is_enough` likes the output before that.
    fn await_statuses(
        &mut self,
        deadline: Instant,
        mut is_enough: impl FnMut(&[u8]) -> bool,
    ) -> Result<Option<Statuses>, End> {
        let on_terminal = self.request.redirect == Redirect::Terminal;
        self.connection.io.pump(deadline, |io| {
            type_due_answers(io, self.answers, on_terminal);
            while let Some(message) = io.inbox.pop() {
                match message {
                    Message::Statuses(statuses) => return Some(Some(statuses)),
                    Message::Job(job) => {
                        let job = processes::translate(io.session.pid(), job);
                        job.into_iter().for_each(processes::await_own_signals);
                    }
                    Message::Reply(_) => {}
                }
            }
            is_enough(&io.output).then_some(None)
        })
    }

    fn await_or_interrupt(&mut self, is_due: InterruptTest) -> Result<Statuses, End> {
        // The command is not written to the shell before the first wait.
        let older_children = processes::children(self.connection.io.session.pid());
        let mut is_due = paced(is_due);
        loop {
            let tick = self.deadline.min(Instant::now() + TICK);
            match self.await_statuses(tick, &mut is_due) {
                Ok(Some(statuses)) => return Ok(statuses),
                Ok(None) => return self.interrupt(&older_children),
                Err(End::TimedOut) if tick < self.deadline => {}
                Err(end) => return Err(end),
            }
        }
    }

    /// Does what Ctrl-C does, and waits for the command to end.
    fn interrupt(&mut self, older_children: &[Pid]) -> Result<Statuses, End> {
        let length = self.connection.io.output.len();
        let shell = self.connection.io.session.pid();
        // A program may print its last line first, and only then set its handler or end.
        processes::await_rest(shell);
        if let Ok(Some(statuses)) = self.await_statuses(Instant::now() + TIME_TO_END, |_| false) {
            return Ok(statuses);
        }
        self.interrupted_at = Some(length);
        let session = &self.connection.io.session;
        session.signal(Signal::SIGINT);
        if self.connection.dialect == Dialect::Bash {
            // It has a trap for SIGINT, and would go on with a loop.
            session.signal(self.connection.dialect.abort_signal());
        }
        processes::interrupt_foreground(shell, older_children);
        // The shell may drop the line that reports the status, too.
        self.connection.statuses.status = INTERRUPTED;
        self.connection.catch_up(self.deadline)?;
        // Bash's trap has noted the status of the program that it waited for.
        let noted = self.connection.ask(
            "__shimdoc_answer \"${__shimdoc_stopped-}\"; __shimdoc_stopped=",
            self.deadline,
        )?;
        Ok(Statuses {
            status: noted.to_string().parse().unwrap_or(INTERRUPTED),
            stages: Vec::new(),
        })
    }

    /// Takes back what was changed for this command, and what the command took from the runner.
    fn tidy_up(&mut self) -> Result<(), End> {
        if self.forks_deaf_jobs() {
            self.connection.run_hidden(IGNORE_TERM);
        }
        let is_bash = self.connection.dialect == Dialect::Bash;
        let may_have_reset_traps = is_bash && self.request.command.runs("trap");
        if !self.has_stop_trap && !may_have_reset_traps {
            return Ok(());
        }
        // A signal to shimdoc must not leave the trap to teardown.
        let yields_to = std::mem::replace(&mut self.connection.io.yields_to, Interrupt::Abort);
        let traps = Traps::ask(self.connection, reply_deadline());
        self.connection.io.yields_to = yields_to;
        let traps = traps?;
        if let Some(removal) = traps.removal() {
            self.connection.run_hidden_at_top(removal);
        }
        if is_bash && traps.owner("INT") == Owner::Nobody {
            self.connection.run_hidden(traps::SURVIVE_SIGINT);
        }
        Ok(())
    }
}

/// A look may read all of the output, while the command can print only a pipeful. So a slow one is
/// followed by twice its time without any, and looking never takes much longer than printing.
fn paced(is_due: InterruptTest<'_>) -> impl FnMut(&[u8]) -> bool {
    let started = Instant::now();
    let mut next_look = Duration::ZERO;
    move |output| {
        let elapsed = started.elapsed();
        if elapsed < next_look {
            return false;
        }
        let is_due = is_due(output, elapsed);
        let cost = started.elapsed() - elapsed;
        if cost > QUICK_LOOK {
            next_look = elapsed + 3 * cost;
        }
        is_due
    }
}

fn type_due_answers(io: &mut ShellIo, answers: &mut Answers, on_terminal: bool) {
    if !io.inbox.is_empty() && !answers.is_empty() {
        // The command may have ended, with a prompt as its last words.
        io.drain_output();
    }
    while let Some(answer) = answers.next_due(&io.output) {
        let Some(text) = answer.text else { continue };
        if on_terminal {
            // A program may print its prompt, and only then turn off the echo or drop its input.
            processes::await_rest(io.session.pid());
        }
        io.keyboard.push(text);
        io.keyboard.push(if on_terminal { "\r" } else { "\n" });
    }
}
