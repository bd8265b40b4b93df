//! Runs the command of a session, or a script, and judges its output and status.

use std::borrow::Cow;
use std::time::Duration;

use super::executor::{Executor, Script, ScriptOutcome, retried, run_script};
use super::failure::{Failure, Subject};
use super::history::History;
use super::outcome::{Place, StepOutcome};
use crate::diagnostic::limits::OUTPUT_BYTES;
use crate::expect::{Claim, Mode, Progress, Rules, Tolerance, Verdict};
use crate::plan::{Kind, Options, Run, Step};
use crate::settings::values::{ExitPolicy, Stream};
use crate::shell::{Answer, Redirect, after_earlier};
use crate::syntax::script::Command;

/// How long a command runs before its `^C`, if its output cannot tell the time for that.
const INTERRUPT_DELAY: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct CommandRunner {
    block: JoinedBlock,
}

/// The earlier commands of a block whose output stands in one fence.
#[derive(Default)]
struct JoinedBlock {
    output: Vec<u8>,
    /// The first failed status that `--tolerate status` excuses if the fence matches.
    excused: Option<Excused>,
    has_failed: bool,
}

struct Excused {
    place: Place,
    status: u8,
}

impl CommandRunner {
    pub(super) fn run(
        &mut self,
        step: &Step,
        run: &Run,
        executor: &mut Executor,
        history: &mut History,
    ) -> StepOutcome {
        let rules = executor.rules(&step.options);
        let real =
            |numbered| history.real_command(numbered, &step.options.rules, executor.places());
        let commands: Vec<_> = run
            .commands
            .iter()
            .map(|numbered| &numbered.command)
            .map(real)
            .collect();
        let attempt = Attempt {
            step,
            run,
            commands: &commands,
            rules: &rules,
            block: &self.block,
        };

        let answers = answers(run, executor);
        let mut outcome = retried(&step.options, executor, |executor| {
            executor.shell().set_answers(answers.clone());
            attempt.make(executor)
        });
        if run.ends_block
            && step.options.tty
            && let Some(prompt) = executor.shell().end_answers()
            && outcome.ran_normally()
        {
            outcome.failures.push(Failure::Unanswered(prompt));
        }
        outcome.is_revisable &= outcome.ran_normally();

        if let (Some(claim), Some(actual)) = (run.claim(&rules), outcome.actual()) {
            history.learn_hashes(&claim, &actual);
        }
        if step.kind.is_check() {
            let start = if run.joins_next {
                0
            } else {
                self.block.output.len()
            };
            history.note_output(outcome.output.get(start..).unwrap_or_default());
        }
        if run.joins_next {
            self.block.add(step, &mut outcome);
        } else {
            self.block = JoinedBlock::default();
        }
        outcome
    }
}

impl JoinedBlock {
    fn add(&mut self, step: &Step, outcome: &mut StepOutcome) {
        self.output.extend_from_slice(&outcome.output);
        // A command that fails in silence shows no error that the fence could have.
        if let [
            Failure::Status {
                expected: 0,
                actual,
                is_tolerable,
            },
        ] = &mut outcome.failures[..]
            && !outcome.output.trim_ascii().is_empty()
        {
            *is_tolerable = true;
            if step.options.rules.tolerances.contains(Tolerance::Status) {
                let place = Place {
                    line: step.line,
                    label: step.label.clone(),
                };
                self.excused.get_or_insert(Excused {
                    place,
                    status: *actual,
                });
                outcome.failures.clear();
            }
        }
        self.has_failed |= !outcome.failures.is_empty();
        if self.output.len() > OUTPUT_BYTES {
            self.output = Vec::new();
            outcome.failures.push(Failure::OutputLimit);
        }
    }
}

/// One run of a step's commands. `retry=` makes several.
struct Attempt<'a> {
    step: &'a Step,
    run: &'a Run,
    commands: &'a [Cow<'a, Command>],
    rules: &'a Rules,
    block: &'a JoinedBlock,
}

impl Attempt<'_> {
    fn make(&self, executor: &mut Executor) -> StepOutcome {
        let claim = self.run.claim(self.rules);
        let ScriptOutcome { mut outcome, last } = self.execute(claim, executor);
        if self.run.manner.may_end_shell
            && let Some(Failure::ShellExited(_)) = outcome.failures.last()
        {
            outcome.failures.pop();
            // The shell's status is not the command's, and no line shows it.
            outcome.status = Some(0);
        }
        if !self.run.joins_next {
            outcome.put_first(self.block.output.clone());
        }
        match (claim, self.run.usual_status()) {
            (Some(claim), _) => self.judge(&claim, &mut outcome, executor),
            (None, Some(expected)) => outcome = outcome.requiring_status(expected),
            (None, None) => {}
        }
        if self.step.kind != Kind::Command
            && outcome.failures.iter().any(Failure::stops_document)
            && let Some(numbered) = self.run.commands.get(last)
        {
            outcome.place = Some(Place {
                line: numbered.line,
                label: numbered.command.text.as_str().into(),
            });
        }
        outcome
    }

    fn execute(&self, claim: Option<Claim>, executor: &mut Executor) -> ScriptOutcome {
        let mut script = Script {
            commands: self.commands,
            interrupt: None,
            redirect: redirect(&self.step.options),
            timeout: self.step.options.timeout,
            stops_at_failure: self.step.kind != Kind::Command && self.run.exit != ExitPolicy::Any,
        };
        if self.run.manner.resets_status {
            executor.shell().reset_status();
        }
        let Some(claim) = claim.filter(Claim::interrupts) else {
            return run_script(script, executor);
        };
        let mut seen = None;
        let mut progress = Progress::Waiting;
        let mut is_due = after_earlier(&self.block.output, |output, elapsed| {
            if seen.replace(output.len()) != Some(output.len()) {
                progress = claim.progress(output);
            }
            match progress {
                Progress::Waiting => false,
                Progress::Appeared => true,
                Progress::Unknown => elapsed >= INTERRUPT_DELAY,
            }
        });
        script.interrupt = Some(&mut is_due);
        run_script(script, executor)
    }

    fn judge(&self, claim: &Claim, outcome: &mut StepOutcome, executor: &mut Executor) {
        // After a violation, a wrong status or output is only its echo.
        let Some(actual) = outcome.actual().filter(|_| outcome.failures.is_empty()) else {
            return;
        };
        let judgement = claim.judge(&actual);
        let mut failures = Vec::new();
        if let Some(expected) = judgement.wanted_status {
            failures.push(Failure::Status {
                expected,
                actual: actual.status,
                is_tolerable: judgement.is_status_tolerable,
            });
        }
        let is_mismatch = judgement.verdict == Verdict::Mismatch;
        if is_mismatch {
            let rules = &executor.masking(claim.rules, actual.output);
            failures.push(Failure::Mismatch {
                subject: Subject::Output,
                diff: Claim { rules, ..*claim }.diff(&actual),
            });
        }
        outcome.is_revisable = !failures.is_empty() && !self.block.has_failed;
        // The fence did not show the error after all, so the command that had it has failed.
        if let Some(excused) = &self.block.excused
            && (is_mismatch || !judgement.compared)
        {
            failures.insert(0, Failure::status(0, excused.status));
            outcome.place = Some(excused.place.clone());
        }
        outcome.failures = failures;
        outcome.compared = judgement.compared;
        // Under `shown`, that a command only ran says it all.
        outcome.left_output_unchecked = outcome.failures.is_empty()
            && judgement.verdict == Verdict::Partial
            && self.rules.mode != Mode::Shown;
    }
}

fn redirect(options: &Options) -> Redirect {
    if options.tty {
        return Redirect::Terminal;
    }
    match options.stream {
        Stream::Merged => Redirect::Merged,
        Stream::Stdout => Redirect::OnlyStdout,
        Stream::Stderr => Redirect::OnlyStderr,
    }
}

/// The block's answers at its first command, and those that are left at a later one.
fn answers(run: &Run, executor: &mut Executor) -> Vec<Answer> {
    if run.answers.is_empty() {
        return executor.shell().pending_answers();
    }
    let answers = run.answers.iter();
    answers
        .map(|answer| Answer {
            prompt: answer.prompt.clone(),
            text: Some(answer.text.clone()),
        })
        .collect()
}
