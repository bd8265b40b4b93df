//! Carries out one step.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::event::Failure;
use super::executor::{Executor, StepOutcome, failure_of};
use super::region::LastOutput;
use crate::diagnostic::limits::DOCUMENT_BYTES;
use crate::expect::{Expected, Verdict};
use crate::os::{executable, text_file};
use crate::plan::{Kind, Options, Plan, Run, Step, Task};
use crate::sandbox::shim::{ShimError, Shims};
use crate::settings::values::{ExitPolicy, Stream};
use crate::shell::{Conversation, Cue, Request, Wiring};
use crate::syntax::script::Command;

const FIRST_PAUSE: Duration = Duration::from_millis(20);
const LONGEST_PAUSE: Duration = Duration::from_millis(250);

/// Whether two paths lead to one directory, however they are spelled.
fn is_same(one: &Path, other: &Path) -> bool {
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    real(one) == real(other)
}

impl Executor<'_> {
    pub fn perform(&mut self, step: &Step, plan: &Plan) -> StepOutcome {
        if self.regions.wants_output && step.shows_command() {
            self.regions.last_output = LastOutput::Missing;
        }
        let attempt = self.carry_out(step, plan);
        if attempt.skipped.is_some() && step.shows_command() {
            self.regions.last_output = LastOutput::Skipped;
        }
        if step.action_name() == Some("shell/server") {
            self.regions.servers.was_skipped = attempt.skipped.is_some();
        }
        attempt
    }

    fn carry_out(&mut self, step: &Step, plan: &Plan) -> StepOutcome {
        self.line = step.line;
        self.venue
            .shims
            .iter()
            .for_each(|shims| shims.set_place(&step.file, step.line));
        // A hook of the whole run may still need its mocks.
        let skipped = if step.kind == Kind::Mock {
            None
        } else {
            self.skip_reason(&step.options)
        };
        if skipped.is_some() {
            return StepOutcome {
                skipped,
                ..StepOutcome::default()
            };
        }
        let done = match &step.task {
            Task::Run(run) => return self.run(step, run),
            Task::Region { action, region } => {
                return self.retried(&step.options, |it| it.region(action, region, step, plan));
            }
            Task::Skip(reason) => {
                return StepOutcome {
                    skipped: Some(reason.clone()),
                    ..StepOutcome::default()
                };
            }
            Task::Fail(message) => Err(Failure::broken(message)),
            Task::WriteFile { path, content } => self.write_file(path, content),
            Task::CheckFile { path, expected } => self.check_file(path, expected, &step.options),
            Task::Calls { name, expected } => {
                return self.check_calls(name, expected, &step.options);
            }
            Task::Mock(mocks) => {
                let attempt = self.change_shims(|shims| {
                    mocks
                        .iter()
                        .try_for_each(|it| shims.install(&it.name, it.body.clone()))
                });
                mocks.iter().for_each(|mock| self.ledger.open(mock));
                return attempt;
            }
            Task::Unmock(names) => {
                let attempt =
                    self.change_shims(|shims| names.iter().try_for_each(|name| shims.remove(name)));
                names.iter().for_each(|name| self.ledger.close(name));
                return attempt;
            }
        };
        done.map_or_else(StepOutcome::from, |()| StepOutcome::default())
    }

    /// A mock that is missing would let the real command run, so a failure ends everything.
    pub fn change_shims(
        &mut self,
        change: impl FnOnce(&mut Shims) -> Result<(), ShimError>,
    ) -> StepOutcome {
        let mut failures = self.inspect();
        if let Some(Err(error)) = self.venue.shims.as_mut().map(change) {
            failures.push(Failure::broken(error));
            self.is_safe = false;
        }
        self.shell.forget_command_paths();
        StepOutcome {
            failures,
            ..StepOutcome::default()
        }
    }

    fn check_calls(&mut self, name: &str, expected: &str, options: &Options) -> StepOutcome {
        self.shell.let_jobs_settle();
        let mut failures = self.inspect();
        failures.extend(self.ledger.check_calls(name, expected, &options.rules));
        StepOutcome {
            failures,
            ..StepOutcome::default()
        }
    }

    /// The directory that `path` starts from, and the rest of it.
    fn resolve<'p>(&mut self, path: &'p Path) -> Result<(PathBuf, &'p Path), Failure> {
        let ended = |end| failure_of(end, Duration::ZERO);
        let (base, rest, missing) = match path.strip_prefix("~") {
            Ok(rest) => (
                self.shell
                    .variable("HOME")
                    .map(|home| home.map(PathBuf::from)),
                rest,
                "HOME is not an absolute path",
            ),
            Err(_) if path.is_absolute() => return Ok((PathBuf::from("/"), path)),
            Err(_) => (
                self.shell.current_dir(),
                path,
                "the shell's directory is gone",
            ),
        };
        let base = base.map_err(ended)?.unwrap_or_default();
        if !base.is_absolute() {
            return Err(Failure::Broken(format!(
                "cannot find {}: {missing}",
                path.display()
            )));
        }
        Ok((base, rest))
    }

    fn write_file(&mut self, path: &Path, content: &str) -> Result<(), Failure> {
        let (base, rest) = self.resolve(path)?;
        let target = base.join(rest);
        // A bare `cd` leads home as surely as `~` does.
        let went_home = path.starts_with("~") || !is_same(&base, &self.venue.workspace.directory);
        let own_home = std::env::home_dir();
        if went_home && path.is_relative() && own_home.is_some_and(|home| is_same(&base, &home)) {
            let cure = "--clean-env gives the document a home of its own";
            return Err(Failure::Broken(format!(
                "will not write {}: that is your own home; {cure}",
                path.display()
            )));
        }
        if self.venue.layers.confined_writes
            && !self
                .venue
                .writable()
                .iter()
                .any(|it| text_file::stays_inside(&target, it))
        {
            return Err(Failure::Broken(format!(
                "cannot write {}: --isolate fs keeps writes out of there",
                path.display()
            )));
        }
        executable::writing(|| text_file::write_with_parents(&target, content))
            .map_err(|cause| Failure::Broken(format!("cannot write {}: {cause}", path.display())))
    }

    fn check_file(
        &mut self,
        path: &Path,
        expected: &str,
        options: &Options,
    ) -> Result<(), Failure> {
        let (base, rest) = self.resolve(path)?;
        let bytes = text_file::read_regular(&base.join(rest), DOCUMENT_BYTES)
            .map_err(|cause| Failure::Wrong(format!("cannot read {}: {cause}", path.display())))?;
        let expected = Expected::new(expected, &options.rules);
        match expected.check(&bytes) {
            Verdict::Mismatch => Err(Failure::Mismatch {
                subject: "the file",
                diff: expected.diff(&bytes),
            }),
            _ => Ok(()),
        }
    }

    /// Tries again while `retry=` lasts, but never after a violation or a timeout.
    fn retried(
        &mut self,
        options: &Options,
        mut once: impl FnMut(&mut Self) -> StepOutcome,
    ) -> StepOutcome {
        let (started, mut pause) = (Instant::now(), FIRST_PAUSE);
        loop {
            let mut attempt = once(self);
            let left = options
                .retry
                .unwrap_or_default()
                .saturating_sub(started.elapsed());
            if attempt.failures.is_empty()
                || left.is_zero()
                || !attempt.failures.iter().all(Failure::is_about_result)
            {
                return attempt;
            }
            if let Err(end) = self.shell.pause(pause.min(left)) {
                attempt.failures.push(failure_of(end, options.timeout));
                return attempt;
            }
            pause = (pause * 2).min(LONGEST_PAUSE);
        }
    }

    /// Runs `commands` until one fails. Returns the index of the last that ran too.
    pub fn script<'c>(
        &mut self,
        commands: impl IntoIterator<Item = &'c Command>,
        wiring: Wiring,
        timeout: Duration,
        stops_at_failure: bool,
    ) -> (StepOutcome, usize) {
        let (mut whole, mut last) = (StepOutcome::default(), 0);
        for (index, command) in commands.into_iter().enumerate() {
            let mut attempt = self.command(Request {
                command,
                wiring,
                stops_at_failure,
                timeout,
            });
            if index > 0 {
                whole.output.append(&mut attempt.output);
                whole.other_output.append(&mut attempt.other_output);
                (attempt.output, attempt.other_output) = (whole.output, whole.other_output);
            }
            (whole, last) = (attempt, index);
            if whole.output.len() > crate::diagnostic::limits::OUTPUT_BYTES
                && whole.failures.is_empty()
            {
                whole.failures.push(Failure::OutputLimit);
            }
            if !whole.failures.is_empty() || stops_at_failure && whole.status != Some(0) {
                break;
            }
        }
        (whole, last)
    }

    fn run(&mut self, step: &Step, run: &Run) -> StepOutcome {
        let cue = |answer: &crate::plan::Answer| Cue {
            prompt: answer.prompt.clone(),
            answer: Some(answer.text.clone()),
        };
        let cues = if run.answers.is_empty() {
            self.shell.conversation.remaining()
        } else {
            run.answers.iter().map(cue).collect()
        };
        let mut attempt = self.retried(&step.options, |stage| {
            stage.shell.conversation = Conversation::new(cues.clone());
            stage.run_once(step, run)
        });
        if run.ends_block && step.options.tty {
            let awaited = self
                .shell
                .end_conversation()
                .filter(|_| attempt.failures.iter().all(Failure::is_about_result));
            attempt.failures.extend(awaited.map(Failure::Unanswered));
        }
        if self.regions.wants_output && step.kind.is_check() {
            self.regions.last_output = LastOutput::Printed(attempt.output.clone());
        }
        attempt
    }

    fn run_once(&mut self, step: &Step, run: &Run) -> StepOutcome {
        let Options { rules, timeout, .. } = &*step.options;
        let wiring = match step.options.stream {
            _ if step.options.tty => Wiring::Terminal,
            Stream::Merged => Wiring::Merged,
            Stream::Stdout => Wiring::OnlyStdout,
            Stream::Stderr => Wiring::OnlyStderr,
        };
        let is_script = step.kind != Kind::Command;
        let commands = run.commands.iter().map(|(_, command)| command);
        let (mut attempt, last) = self.script(
            commands,
            wiring,
            *timeout,
            is_script && run.exit != ExitPolicy::Any,
        );
        // After a violation, a wrong status or output is only its echo.
        if let Some(status) = attempt
            .status
            .or(run.commands.is_empty().then_some(0))
            .filter(|_| attempt.failures.is_empty())
        {
            let judgement = run.judge(rules, &attempt.output, status);
            attempt.left_output_unchecked =
                judgement.passes() && judgement.verdict == Verdict::Partial;
            attempt
                .failures
                .extend(judgement.wanted_status.map(|expected| Failure::Status {
                    expected,
                    actual: status,
                }));
            if let Some(expectation) = run
                .expectation
                .as_ref()
                .filter(|_| judgement.verdict == Verdict::Mismatch)
            {
                let (text, _) = expectation.resolve(&attempt.output, status);
                let diff = Expected {
                    text: &text,
                    commentary: &expectation.commentary,
                    rules,
                }
                .diff(&attempt.output);
                attempt.failures.push(Failure::Mismatch {
                    subject: "the output",
                    diff,
                });
            }
        }
        if is_script && attempt.failures.iter().any(Failure::stops_document) {
            attempt.place = run
                .commands
                .get(last)
                .map(|(line, command)| (*line, command.text.as_str().into()));
        }
        attempt
    }
}
