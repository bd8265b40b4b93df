//! Takes one case from the start of its shell to its end: the steps of each part, when to stop,
//! teardown, and what only shows after the last step.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Instant;

use super::RunContext;
use super::debug;
use super::ending::{self, Ending};
use super::event::{
    DocumentResult, END_LABEL, Event, START_LABEL, Status, StepPlace, StepResult, Warning,
};
use super::executor::{Executor, Farewell, Progress};
use super::failure::Failure;
use super::step::StepRunner;
use crate::os::interrupt;
use crate::plan::{Case, Part, Step, Task};
use crate::sandbox::calls::CallReport;
use crate::secret::Masker;

/// Emits one [`Event::Finished`] for each part. `index` is the case's number in the run.
pub(super) fn run_case(case: &Case, index: usize, context: &RunContext) {
    let mut runner = CaseRunner {
        case,
        index,
        context,
        steps: None,
        stop: None,
        has_debugged: false,
        masker: Masker::default(),
    };
    for (part_index, part) in case.parts.iter().enumerate() {
        let result = Box::new(runner.run_part(part, part_index + 1 == case.parts.len()));
        (context.emit)(Event::Finished {
            case: index,
            part: part_index,
            result,
        });
    }
}

struct CaseRunner<'a> {
    case: &'a Case,
    index: usize,
    context: &'a RunContext<'a>,
    /// There once the shell has started.
    steps: Option<StepRunner<'a>>,
    /// Set once the remaining steps are left not run.
    stop: Option<Stop>,
    has_debugged: bool,
    /// As of the end of the latest part.
    masker: Masker,
}

enum Stop {
    /// By a signal, or by the driver.
    FromOutside,
    By(StepPlace),
}

impl<'a> CaseRunner<'a> {
    fn run_part(&mut self, part: &Part, is_last: bool) -> DocumentResult {
        let started = Instant::now();
        let mut result = DocumentResult::new(&part.source.path);
        let mut ending = None;
        if self.begin(part, &mut result) {
            ending = self.run_steps(part, &mut result);
            if self.stop.is_none() {
                self.check_regions(part, &mut result);
            }
            self.tear_down(&part.teardown, part, &mut result);
        } else {
            let untouched = part.steps.iter().filter_map(|step| self.not_run(step));
            result.steps.extend(untouched);
        }
        if is_last {
            self.tear_down(&self.case.teardown, part, &mut result);
            let last_ending = self.close(part, &mut result);
            ending = ending.or(last_ending);
        } else {
            self.leave(part, &mut result);
        }
        if let Some(ending) = ending {
            ending.apply(part, &self.masker, &mut result);
        }
        result.mask(&self.masker);
        if self.case.conventions.stops_at_first_failure
            && !part.settings.page.keep_going
            && let Some(failed) = result.steps.iter().find(|step| step.has_failed())
        {
            self.stop.get_or_insert(Stop::By(failed.place()));
        }
        for step in &mut result.steps {
            step.case = self.case.name.clone();
        }
        result.duration = started.elapsed();
        result
    }

    /// Starts the shell, or takes it on to this part. Says whether the part's steps can run.
    fn begin(&mut self, part: &Part, result: &mut DocumentResult) -> bool {
        if self.context.stop.load(Ordering::SeqCst) {
            self.stop.get_or_insert(Stop::FromOutside);
        }
        if self.has_stopped() || !self.case.runs(part) {
            return false;
        }
        match &mut self.steps {
            Some(steps) => steps.enter(part),
            None => match Executor::start(self.case, part, self.context) {
                Ok(executor) => {
                    self.steps = Some(StepRunner::new(executor, self.case, self.context))
                }
                Err(failure) => {
                    result.fail(1, START_LABEL, vec![failure]);
                    self.stop = result.steps.last().map(|failed| Stop::By(failed.place()));
                }
            },
        }
        if let Some(steps) = &self.steps {
            result.layers = Some(steps.executor.sandbox().layers().clone());
        }
        !self.has_stopped()
    }

    fn has_stopped(&mut self) -> bool {
        if interrupt::happened() {
            self.stop.get_or_insert(Stop::FromOutside);
        }
        self.stop.is_some()
    }

    /// Returns the end of the shell, if a step that may end it has done so.
    fn run_steps(&mut self, part: &Part, result: &mut DocumentResult) -> Option<Ending> {
        let mut ending = None;
        // Where the results of a block start whose output is compared at its last command.
        let mut block_start = 0;
        for (index, step) in part.steps.iter().enumerate() {
            if self.has_stopped() {
                result.steps.extend(self.not_run(step));
                if let Some(steps) = &mut self.steps {
                    steps.whereabouts.note_missed(step);
                }
                continue;
            }
            let done = self.run_step(step, index, part)?;
            let run = step.run();
            if run.is_some_and(|run| run.manner.may_end_shell)
                && let Some(status) = self.steps.as_mut()?.executor.exit_status()
            {
                ending = Some(Ending {
                    status,
                    output: Vec::new(),
                    step: Some(index),
                });
            }
            let compared = done.compared;
            if step.is_listed() || done.has_failed() {
                result.steps.push(done);
            }
            if !run.is_some_and(|run| run.joins_next) {
                for earlier in &mut result.steps[block_start..] {
                    earlier.compared = compared;
                }
                block_start = result.steps.len();
            }
        }
        ending
    }

    fn not_run(&self, step: &Step) -> Option<StepResult> {
        if let Task::Skip(reason) = &step.task {
            return Some(StepResult::of(step, Status::Skipped(reason.clone())));
        }
        if !step.kind.is_check() {
            return None;
        }
        let mut result = StepResult::of(step, Status::NotRun);
        if let Some(Stop::By(place)) = &self.stop {
            result.stopped_by = Some(place.clone());
        }
        Some(result)
    }

    /// Nothing, if there is no shell.
    fn run_step(&mut self, step: &Step, index: usize, part: &Part) -> Option<StepResult> {
        let steps = self.steps.as_mut()?;
        if self.context.wants_progress {
            (self.context.emit)(Event::Running {
                case: self.index,
                file: Arc::clone(&step.file),
                line: step.line,
                label: Arc::clone(&step.label),
            });
        }
        let mut result = steps.run(step, index, part);
        let must_stop = stops_case(step, &result, part, self.case);
        let wants_debugging =
            self.case.settings.debug_shell && result.has_failed() && !self.has_debugged;
        if wants_debugging && steps.executor.can_go_on() && !interrupt::happened() {
            self.has_debugged = true;
            result.case = self.case.name.clone();
            debug::hand_over(&mut result, &mut steps.executor, self.context);
        }
        if must_stop || !steps.executor.can_go_on() {
            self.stop.get_or_insert(Stop::By(result.place()));
        }
        Some(result)
    }

    /// Looks for what went wrong in the background after a region had passed.
    fn check_regions(&mut self, part: &Part, result: &mut DocumentResult) {
        let Some(steps) = &mut self.steps else { return };
        let exception = steps.regions.late_exception(&mut steps.executor);
        result.fail(part.last_line(), END_LABEL, Vec::from_iter(exception));
        result
            .steps
            .extend(steps.regions.crashed_servers(&mut steps.executor));
    }

    fn tear_down(&mut self, teardown: &[Step], part: &Part, result: &mut DocumentResult) {
        let was_cut_short = self.stop.is_some();
        for (index, step) in teardown.iter().enumerate() {
            let Some(steps) = &mut self.steps else { return };
            let done = match steps.executor.prepare_teardown(was_cut_short) {
                Ok(()) => self.run_step(step, index, part),
                Err(failure) => Some(StepResult::of(step, Status::Failed(vec![failure]))),
            };
            result.steps.extend(done.filter(StepResult::has_failed));
        }
    }

    /// Ends a part that another follows in the same shell.
    fn leave(&mut self, part: &Part, result: &mut DocumentResult) {
        let Some(steps) = &mut self.steps else { return };
        let mut failures = steps.executor.leave();
        let stands_alone = self.case.conventions.parts_stand_alone;
        self.masker = note_calls(
            steps.executor.take_calls(self.stop.is_none(), stands_alone),
            result,
        );
        if stands_alone {
            failures.extend(steps.executor.unmock_all());
        }
        result.fail(part.last_line(), END_LABEL, failures);
        if !steps.executor.can_go_on() {
            let culprit = result.steps.iter().rfind(|step| step.has_failed());
            self.stop
                .get_or_insert(culprit.map_or(Stop::FromOutside, |step| Stop::By(step.place())));
        }
    }

    /// Ends the shell. Returns how that went, if it means something to this part.
    fn close(&mut self, part: &Part, result: &mut DocumentResult) -> Option<Ending> {
        let mut executor = self.steps.take()?.executor;
        let last_options = part.steps.last().map(|step| &step.options);
        let timeout = last_options.map_or(part.settings.block.timeout, |options| options.timeout);
        let matters = self.stop.is_none() && ending::skip_status(part).is_some();
        if matters {
            executor.shell().reset_status();
        }
        let progress = Progress {
            ran_to_end: self.stop.is_none(),
            has_failed: result.has_failed(),
        };
        let Farewell { outcome, calls } = executor.finish(timeout, progress);
        self.masker = note_calls(calls, result);
        result.fail(part.last_line(), END_LABEL, outcome.failures);
        let status = outcome.status.filter(|_| matters)?;
        Some(Ending {
            status,
            output: outcome.output,
            step: None,
        })
    }
}

/// Returns the masker that knows all secrets so far.
fn note_calls(report: CallReport, result: &mut DocumentResult) -> Masker {
    for (line, message) in report.warnings {
        result.warnings.push(Warning { line, message });
    }
    result.audited = report.audited;
    result.recorded_calls = report.recorded;
    result.usage = report.usage;
    report.masker
}

/// Whether the steps after this one are left not run.
fn stops_case(step: &Step, result: &StepResult, part: &Part, case: &Case) -> bool {
    if result.failures().iter().any(Failure::derails) {
        return true;
    }
    let will_be_updated = case.settings.update_status && result.revision.is_some();
    if part.settings.page.keep_going || will_be_updated {
        return false;
    }
    let survives_wrong_status = step
        .run()
        .is_some_and(|run| run.manner.survives_wrong_status);
    result.failures().iter().any(|failure| match failure {
        _ if case.conventions.stops_at_first_failure => true,
        Failure::Status { .. } => !survives_wrong_status,
        _ => failure.stops_document(),
    })
}
