//! Runs the command of a session, or a script, and judges its output and status.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Range;
use std::time::Duration;

use bstr::ByteSlice;

use super::executor::{Executor, Script, ScriptOutcome, retried, run_script};
use super::failure::{Failure, Subject};
use super::history::History;
use super::outcome::{Place, StepOutcome};
use crate::diagnostic::limits::OUTPUT_BYTES;
use crate::expect::{
    Claim, Hashes, InterruptCue, Lesson, Mode, Rules, Share, Tolerance, Tolerances, Verdict,
    reads_as_error,
};
use crate::plan::{Kind, Options, Run, Step};
use crate::settings::values::{ExitPolicy, Stream};
use crate::shell::{PromptAnswer, Redirect, after_earlier};
use crate::syntax::script::Command;

/// How long a command runs before its `^C`, if its output cannot tell the time for that.
const INTERRUPT_DELAY: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct CommandRunner {
    block: JoinedBlock,
}

/// The commands whose output one fence shows, or the earlier ones of them.
#[derive(Default)]
struct JoinedBlock {
    output: Vec<u8>,
    printers: Vec<Printer>,
    /// The failed statuses that `--tolerate status` excuses if the fence shows their errors.
    excused: Vec<Excused>,
    has_failed: bool,
}

#[derive(Clone)]
struct Printer {
    share: Share,
    /// The start of a glob that matches its command.
    program: String,
}

struct Excused {
    place: Place,
    printed: Range<usize>,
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
            hashes: history.hashes(),
        };

        let answers = answers(run, executor, |text| history.real_text(text, &rules));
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

        history.learn_hashes(&outcome.lesson);
        if step.kind.is_check() {
            history.note_output(&outcome.output);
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
        let printed = self.output.len()..self.output.len() + outcome.output.len();
        self.output.extend_from_slice(&outcome.output);
        let printer = Printer::new(&step.label, printed.clone(), &step.options);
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
            *is_tolerable = reads_as_error(&outcome.output.to_str_lossy());
            outcome.printed_by = printer.program.clone();
            if printer.share.kinds.contains(Tolerance::Status) {
                let place = Place {
                    line: step.line,
                    included: step.included_at.map(|at| (step.file.clone(), at)),
                    label: step.label.clone(),
                };
                self.excused.push(Excused {
                    place,
                    printed,
                    status: *actual,
                });
                outcome.failures.clear();
            }
        }
        self.printers.push(printer);
        self.has_failed |= !outcome.failures.is_empty();
        if self.output.len() > OUTPUT_BYTES {
            *self = Self {
                has_failed: true,
                ..Self::default()
            };
            outcome.failures.push(Failure::OutputLimit);
        }
    }
}

impl Printer {
    fn new(command: &str, place: Range<usize>, options: &Options) -> Self {
        let mut words = command.split_whitespace();
        let program = globset::escape(words.next().unwrap_or_default());
        Self {
            share: Share {
                place,
                kinds: options.tolerances_for(command),
            },
            program: if words.next().is_some() {
                program + " *"
            } else {
                program
            },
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
    hashes: &'a Hashes,
}

impl Attempt<'_> {
    fn make(&self, executor: &mut Executor) -> StepOutcome {
        let claim = self.run.claim(self.rules);
        let ScriptOutcome { mut outcome, ends } = self.execute(claim, executor);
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
            (Some(claim), _) => self.judge(&claim, &ends, &mut outcome, executor),
            (None, Some(expected)) => outcome = outcome.requiring_status(expected),
            (None, None) => {}
        }
        if self.step.kind != Kind::Command
            && outcome.failures.iter().any(Failure::stops_document)
            && let Some(numbered) = self.run.commands.get(ends.len().saturating_sub(1))
        {
            outcome.place = Some(Place {
                line: numbered.line,
                included: numbered.included.clone(),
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
        let texts = self
            .run
            .commands
            .iter()
            .map(|numbered| &numbered.command.text);
        let kinds = texts.map(|text| self.step.options.tolerances_for(text));
        let kinds = kinds.chain(
            self.block
                .printers
                .iter()
                .map(|printer| printer.share.kinds),
        );
        let rules = &self
            .rules
            .tolerating(kinds.flat_map(Tolerances::iter).collect());
        let claim = Claim { rules, ..claim };
        let mut seen = None;
        let mut progress = InterruptCue::Waiting;
        let mut is_due = after_earlier(&self.block.output, |output, elapsed| {
            if seen.replace(output.len()) != Some(output.len()) {
                progress = claim.progress(output);
            }
            match progress {
                InterruptCue::Waiting => false,
                InterruptCue::Appeared => true,
                InterruptCue::Unknown => elapsed >= INTERRUPT_DELAY,
            }
        });
        script.interrupt = Some(&mut is_due);
        run_script(script, executor)
    }

    /// `ends` are those of the output of this step's commands.
    fn printers(&self, ends: &[usize]) -> Vec<Printer> {
        let mut printers = self.block.printers.clone();
        let earlier = self.block.output.len();
        let mut start = earlier;
        for (numbered, end) in self.run.commands.iter().zip(ends) {
            let place = start..earlier + end;
            start = place.end;
            printers.push(Printer::new(
                &numbered.command.text,
                place,
                &self.step.options,
            ));
        }
        printers
    }

    fn judge(
        &self,
        claim: &Claim,
        ends: &[usize],
        outcome: &mut StepOutcome,
        executor: &mut Executor,
    ) {
        let Some(mut actual) = outcome.actual() else {
            return;
        };
        let printers = self.printers(ends);
        let shares = Vec::from_iter(printers.iter().map(|printer| printer.share.clone()));
        let mut kinds = claim.kinds_for(actual.output, &shares);
        if let Some(last) = shares.last() {
            actual.earlier = last.place.start;
            // An excuse must not hide that the rest of a script never ran.
            if last.kinds.contains(Tolerance::Status) && ends.len() == self.commands.len() {
                kinds.insert(Tolerance::Status);
            }
        }
        let rules = &claim.rules.tolerating(kinds);
        let claim = Claim { rules, ..*claim };
        let lesson = Lesson::of(&claim, actual.output);
        // After a violation, a wrong status or output is only its echo.
        if !outcome.failures.is_empty() {
            return outcome.lesson = lesson;
        }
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
                diff: Claim { rules, ..claim }.diff(&actual),
            });
        }
        let is_revisable = !failures.is_empty() && !self.block.has_failed;
        if failures.is_empty() {
            failures.extend(self.hashes.contradiction(&lesson).map(Failure::Hashes));
        }
        // The fence did not show the error after all, so the command that had it has failed.
        let unshown = self.block.excused.iter().find(|excused| {
            is_mismatch
                || !claim.shows_failure(actual.output, excused.printed.clone(), excused.status)
        });
        if let Some(excused) = unshown {
            failures.insert(0, Failure::status(0, excused.status));
            outcome.place = Some(excused.place.clone());
        }
        if !failures.is_empty() {
            outcome.printed_by = glob_for(&printers);
        }
        outcome.is_revisable = is_revisable;
        outcome.tolerances = kinds;
        outcome.lesson = lesson;
        outcome.failures = failures;
        outcome.compared = judgement.compared;
        // Under `shown`, that a command only ran says it all.
        outcome.left_output_unchecked = outcome.failures.is_empty()
            && judgement.verdict == Verdict::Partial
            && self.rules.mode != Mode::Shown;
    }
}

/// A glob for the commands that printed something.
fn glob_for(printers: &[Printer]) -> String {
    let printed = printers
        .iter()
        .filter(|printer| !printer.share.place.is_empty());
    let programs = BTreeSet::from_iter(printed.map(|printer| printer.program.as_str()));
    match Vec::from_iter(programs)[..] {
        [] => "*".to_owned(),
        [only] => only.to_owned(),
        ref several => format!("{{{}}}", several.join(",")),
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
fn answers(run: &Run, executor: &mut Executor, real: impl Fn(&str) -> String) -> Vec<PromptAnswer> {
    if run.answers.is_empty() {
        return executor.shell().pending_answers();
    }
    let answers = run.answers.iter();
    answers
        .map(|answer| PromptAnswer {
            prompt: real(&answer.prompt),
            text: Some(real(&answer.text)),
        })
        .collect()
}
