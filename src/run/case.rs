//! Plays the documents that share one shell, from its start to its end.

use std::io::{self, Write};
use std::sync::{Arc, mpsc};
use std::time::Instant;

use super::Context;
use super::event::{DocumentResult, Event, Failure, Revision, Status, StepResult};
use super::executor::{Executor, StepOutcome, failure_of};
use super::region::LastOutput;
use crate::os::interrupt::{self, Level};
use crate::plan::{Kind, Plan, Step, Suite, Task};
use crate::sandbox::environment;
use crate::sandbox::shim::ShimError;
use crate::settings::Settings;
use crate::shell::End;

const END_LABEL: &str = "(at the end of the document)";

pub struct Player<'a> {
    context: &'a Context<'a>,
    suite: &'a Suite,
    stage: Option<Executor<'a>>,
    /// Whether the remaining steps are left not run.
    has_stopped: bool,
    has_debugged: bool,
    secrets: Vec<Vec<u8>>,
}

struct Screen<'a>(&'a Context<'a>);

impl Write for Screen<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        (self.0.emit)(Event::Screen(bytes.to_vec()));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn untouched(step: &Step) -> Option<StepResult> {
    let status = if let Task::Skip(reason) = &step.task {
        Status::Skipped(reason.clone())
    } else {
        Status::NotRun
    };
    step.kind.is_check().then(|| StepResult::of(step, status))
}

fn last_line(plan: &Plan) -> usize {
    plan.steps
        .iter()
        .rfind(|step| step.file == plan.source.path)
        .map_or(1, |step| step.line)
}

impl<'a> Player<'a> {
    pub fn new(context: &'a Context<'a>, suite: &'a Suite, has_stopped: bool) -> Self {
        Self {
            context,
            suite,
            stage: None,
            has_stopped,
            has_debugged: false,
            secrets: Vec::new(),
        }
    }

    /// `document` is the plan's number in the run.
    pub fn play(&mut self, plan: &'a Plan, document: usize, is_last: bool) -> DocumentResult {
        let (started, mut result) = (Instant::now(), DocumentResult::new(&plan.source.path));
        result.warnings = plan.warnings.clone();
        self.has_stopped |= interrupt::happened();
        if plan.has_checks() && !self.has_stopped {
            self.enter(plan, &mut result);
        }
        let has_begun = plan.has_checks() && !self.has_stopped;
        for (index, step) in plan.steps.iter().enumerate() {
            self.has_stopped |= interrupt::happened();
            let done = if has_begun && !self.has_stopped {
                self.step(step, index, plan, document)
            } else {
                untouched(step)
            };
            result.steps.extend(done);
        }
        if has_begun {
            let ran_to_end = !self.has_stopped;
            if let Some(problem) = self
                .stage
                .as_mut()
                .filter(|_| ran_to_end)
                .and_then(Executor::late_exception)
            {
                result.fail(last_line(plan), END_LABEL, vec![problem]);
            }
            if let Some(stage) = self.stage.as_mut().filter(|_| ran_to_end) {
                result.steps.extend(stage.crashed_servers());
            }
            self.tear_down(plan, document, &mut result);
            self.close(plan, is_last, &mut result);
            self.conclude(plan, ran_to_end, &mut result);
        } else {
            self.close(plan, is_last, &mut result);
        }
        if is_last {
            self.stage = None;
        }
        self.has_stopped |= result.has_failed()
            && self.suite.conventions.stops_at_first_failure
            && !plan.settings.keep_going;
        result.duration = started.elapsed();
        result
    }

    fn enter(&mut self, plan: &'a Plan, result: &mut DocumentResult) {
        match &mut self.stage {
            Some(stage) => {
                stage.regions.last_output = LastOutput::Missing;
                stage
                    .shell
                    .aside(&environment::exports(&environment::document_variables(
                        &plan.absolute_path,
                    )))
            }
            None => match Executor::open(self.context, self.suite, plan) {
                Ok(mut stage) => {
                    stage.regions.wants_output = self
                        .suite
                        .documents
                        .iter()
                        .flat_map(|it| &it.steps)
                        .any(|it| it.kind == Kind::Region);
                    if self
                        .suite
                        .documents
                        .iter()
                        .any(|plan| !plan.teardown.is_empty())
                    {
                        stage.shell.remember_state();
                    }
                    self.stage = Some(stage);
                }
                Err(error) => result.fail(
                    1,
                    "(at the start of the document)",
                    vec![Failure::broken(error)],
                ),
            },
        }
        self.has_stopped |= self.stage.is_none() || interrupt::happened();
    }

    fn step(
        &mut self,
        step: &Step,
        index: usize,
        plan: &Plan,
        document: usize,
    ) -> Option<StepResult> {
        let (stage, settings) = (self.stage.as_mut()?, &self.suite.settings);
        if self.context.wants_progress {
            (self.context.emit)(Event::Running {
                document,
                file: Arc::clone(&step.file),
                line: step.line,
                label: Arc::clone(&step.label),
            });
        }
        let started = Instant::now();
        let attempt = stage.perform(step, plan);
        let mut result = conclusion(step, index, attempt, settings);
        result.duration = started.elapsed();
        if settings.update && result.revision.is_some() {
            let variables = stage.shell.variables().unwrap_or_default();
            self.secrets.extend(crate::mock::redact::secrets(variables));
        }
        let can_go_on = stage.is_safe && stage.shell.is_alive();
        let must_stop = result
            .failures()
            .iter()
            .any(|it| it.stops_document() || self.suite.conventions.stops_at_first_failure);
        let will_be_updated = settings.update_status && result.revision.is_some();
        self.has_stopped |= !can_go_on || must_stop && !settings.keep_going && !will_be_updated;
        if settings.debug_shell
            && result.has_failed()
            && can_go_on
            && !self.has_debugged
            && !interrupt::happened()
        {
            self.has_debugged = true;
            let (shown, until_shown) = mpsc::channel();
            (self.context.emit)(Event::Debugging {
                step: Box::new(result.clone()),
                shown,
            });
            let _ = until_shown.recv();
            if let Err(error) = stage.shell.interact(&mut Screen(self.context)) {
                result.fail(Failure::broken(error));
            }
            // What the user called is not the document's fault, and they have seen it refused.
            stage.inspect();
            self.has_stopped |= !stage.is_safe || !stage.shell.is_alive();
        }
        (step.kind.is_check() || result.has_failed()).then_some(result)
    }

    fn tear_down(&mut self, plan: &Plan, document: usize, result: &mut DocumentResult) {
        // A variable that a step was meant to set may be missing, and `rm -r "$dir"/*` would then mean `/*`.
        let mut may_lack_variables = self.has_stopped;
        for step in &plan.teardown {
            let Some(stage) = &mut self.stage else { return };
            may_lack_variables |= !stage.shell.is_alive();
            let ready = match () {
                () if !stage.is_safe => Err(Failure::Broken(
                    "it did not run, because the shims are beyond repair".into(),
                )),
                () if stage.shell.is_alive() => Ok(()),
                () => stage.replace_shell(&plan.absolute_path),
            };
            stage.shell.yield_to(Level::Second);
            if may_lack_variables && ready.is_ok() {
                stage.shell.aside(b"set -u");
            }
            result.steps.extend(match ready {
                Ok(()) => self.step(step, usize::MAX, plan, document),
                Err(problem) => Some(StepResult::of(step, Status::Failed(vec![problem]))),
            });
        }
    }

    /// Catches what background jobs and EXIT traps call after the last step.
    fn close(&mut self, plan: &Plan, is_last: bool, result: &mut DocumentResult) {
        let Some(stage) = &mut self.stage else { return };
        stage.let_jobs_reach_shims();
        let mut failures = Vec::new();
        if is_last {
            stage.shell.yield_to(Level::Second);
            let timeout = plan
                .steps
                .last()
                .map_or(plan.settings.timeout, |step| step.options.timeout);
            if stage.is_safe {
                let end = stage.shell.exit(timeout).end;
                failures.extend((!matches!(end, End::Exited(_))).then(|| failure_of(end, timeout)));
            }
            stage.shell.stop();
        } else {
            stage.shell.yield_to(Level::First);
        }
        if stage.is_safe {
            failures.extend(stage.inspect());
            let is_cut = is_last
                && !result.has_failed()
                && stage
                    .venue
                    .shims
                    .as_ref()
                    .is_some_and(|it| it.has_broken_call());
            failures.extend(is_cut.then(|| Failure::broken(ShimError::LostCall)));
        }
        if !failures.is_empty() {
            result.fail(last_line(plan), END_LABEL, failures);
        }
    }

    fn conclude(&mut self, plan: &Plan, ran_to_end: bool, result: &mut DocumentResult) {
        let Some(stage) = &mut self.stage else { return };
        if !interrupt::happened() {
            match stage.ledger.save_recording(plan, &stage.venue, ran_to_end) {
                Ok(recorded) => result.recorded = recorded,
                Err(error) => result.fail(last_line(plan), END_LABEL, vec![Failure::broken(error)]),
            }
        }
        if plan.settings.update {
            result.secrets.append(&mut self.secrets);
            let own = plan.settings.env.iter();
            let own = own.map(|(name, value)| (name.into(), value.into()));
            let variables = std::env::vars_os().chain(own);
            result
                .secrets
                .extend(crate::mock::redact::secrets(variables));
        }
        stage.ledger.close_all(ran_to_end);
        result.warnings.append(&mut stage.ledger.warnings);
        result.warnings.sort();
        result.audited = std::mem::take(&mut stage.ledger.audited);
        result.layers = Some(stage.venue.layers.clone());
        (result.allows, result.turned_sandbox_on) = (plan.allows.clone(), plan.turns_sandbox_on);
        let replays = |step: &Step| matches!(&step.task, Task::Mock(mocks) if mocks.iter().any(|mock| mock.is_recording));
        result.replayed = plan
            .recording
            .as_ref()
            .filter(|_| plan.steps.iter().any(replays))
            .map(|it| it.path.to_path_buf());
        result.temporary_paths = stage
            .venue
            .workspace
            .temporary_paths()
            .iter()
            .map(|it| it.to_string_lossy().into_owned())
            .collect();
        // Mocks belong to their document, even where the shell goes on to another.
        let names: Vec<_> = stage
            .venue
            .shims
            .iter()
            .flat_map(|it| it.doubles.lock().keys().cloned().collect::<Vec<_>>())
            .collect();
        if stage.shell.is_alive() && !names.is_empty() {
            let failures = stage
                .change_shims(|shims| names.iter().try_for_each(|name| shims.remove(name)))
                .failures;
            if !failures.is_empty() {
                result.fail(last_line(plan), END_LABEL, failures);
            }
        }
    }
}

fn conclusion(step: &Step, index: usize, attempt: StepOutcome, settings: &Settings) -> StepResult {
    let StepOutcome {
        failures,
        mut output,
        other_output,
        status,
        left_output_unchecked,
        place,
        skipped,
        is_log,
    } = attempt;
    let has_slot = matches!(&step.task, Task::Run(run) if run.expectation.is_some());
    let is_revisable =
        has_slot && !failures.is_empty() && failures.iter().all(Failure::is_about_result);
    let revision = status.filter(|_| is_revisable).map(|status| Revision {
        step: index,
        status,
    });
    let keeps_output = !failures.is_empty() || settings.verbose || is_log;
    if !keeps_output {
        output = Vec::new();
    } else if !(is_revisable && settings.update) && output.len() > 1 << 20 {
        // Reports show only its two ends.
        output = crate::expect::ends(&output);
    }
    let status = if failures.is_empty() {
        skipped.map_or(Status::Passed, Status::Skipped)
    } else {
        Status::Failed(failures)
    };
    let other_output = if keeps_output {
        crate::expect::ends(&other_output)
    } else {
        Vec::new()
    };
    let mut result = StepResult {
        output,
        other_output,
        left_output_unchecked,
        revision,
        ..StepResult::of(step, status)
    };
    if let Some(place) = place {
        (result.line, result.label) = place;
    }
    result
}
