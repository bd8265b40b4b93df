//! Picks what carries out a step, and turns what came of it into a result.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use super::RunContext;
use super::changes::ChangeWatch;
use super::command::CommandRunner;
use super::conditions::Conditions;
use super::event::{Revision, Status, StepResult};
use super::executor::{Executor, retried};
use super::failure::Failure;
use super::files::{self, PageFiles};
use super::hint::{self, Hint};
use super::history::History;
use super::outcome::StepOutcome;
use super::place::Whereabouts;
use super::region::{RegionRunner, Turn};
use crate::expect::{self, Expected};
use crate::plan::{Case, Kind, Part, Run, Step, Task};
use crate::settings::Settings;

/// Reports show only the two ends of an output that is longer.
const KEPT_OUTPUT_BYTES: usize = 1 << 20;
const LOST_FENCE: &str = "what this prints is not compared, because the whole fence below was \
    written to the editor's file\ngive the editor a block of its own";

/// All that a case's steps share.
pub(super) struct StepRunner<'a> {
    pub(super) executor: Executor,
    pub(super) regions: RegionRunner<'a>,
    settings: &'a Settings,
    commands: CommandRunner,
    conditions: Conditions,
    history: History,
    /// Whether the user has skipped the last command, whose calls and files a check would mean.
    follows_skip: bool,
    page_files: PageFiles,
    changes: ChangeWatch,
    pub(super) whereabouts: Whereabouts,
}

impl<'a> StepRunner<'a> {
    pub(super) fn new(executor: Executor, case: &'a Case, context: &'a RunContext<'a>) -> Self {
        Self {
            regions: RegionRunner::new(case, context, executor.sandbox().directory()),
            executor,
            settings: &case.settings,
            commands: CommandRunner::default(),
            conditions: Conditions::default(),
            history: History::new(case),
            follows_skip: false,
            page_files: PageFiles::default(),
            changes: ChangeWatch::new(case),
            whereabouts: Whereabouts::default(),
        }
    }

    /// Goes on to another document in the same shell.
    pub(super) fn enter(&mut self, part: &Part) {
        self.history.forget_output();
        self.follows_skip = false;
        self.executor.enter(part);
    }

    /// `index` is the step's place in the part, for `--update`.
    pub(super) fn run(&mut self, step: &Step, index: usize, part: &Part) -> StepResult {
        let started = Instant::now();
        // The sandbox's warnings are the document's.
        let file = step.included_at.map_or(&step.file, |_| &part.source.path);
        self.executor.set_place(file, step.page_line());
        if step.shows_command() {
            self.history.forget_output();
        }
        let mut outcome = self
            .carry_out(step, part)
            .unwrap_or_else(StepOutcome::failed);
        if outcome.skipped.is_some() && step.shows_command() {
            self.whereabouts.note_missed(step);
            if !step.is_unasked_skip {
                self.executor.excuse_mocks();
            }
            self.history.note_skipped();
            self.regions.note_skipped(step);
        }
        if step.shows_command() || step.kind == Kind::Setup {
            self.follows_skip = outcome.skipped.is_some() && !step.is_unasked_skip;
        }
        let hints = self.hints(step, &outcome);
        outcome.is_revisable &= !hints.contains(&Hint::GuardRace);
        let revision = self.revision(step, index, &outcome);
        let mut result = self.result(step, outcome);
        result.hints = hints;
        result.revision = revision;
        result.found_page_file = std::mem::take(&mut self.page_files.has_found);
        result.duration = started.elapsed();
        result
    }

    fn hints(&self, step: &Step, outcome: &StepOutcome) -> Vec<Hint> {
        let sandbox = self.executor.sandbox();
        let was_interrupted = sandbox.start_was_interrupted();
        if outcome.failures.is_empty() {
            return Vec::new();
        }
        let mut hints = Vec::from_iter(was_interrupted.then_some(Hint::GuardRace));
        hints.extend(self.executor.exit_hint(&outcome.failures));
        hints.extend(hint::of(step, outcome, sandbox, &self.settings.sandbox));
        hints
    }

    fn carry_out(&mut self, step: &Step, part: &Part) -> Result<StepOutcome, Failure> {
        let executor = &mut self.executor;
        // A hook of the whole run may still need its mocks.
        if step.kind != Kind::Mock
            && let Some(reason) = self.conditions.skip_reason(step, executor)
        {
            return Ok(StepOutcome::skipped(reason));
        }
        match self.whereabouts.admit(step, executor) {
            // What was never made needs no cleaning up.
            Err(Failure::Unassigned { .. }) if step.kind == Kind::Teardown => {
                return Ok(StepOutcome::skipped(""));
            }
            verdict => verdict?,
        }
        if self.follows_skip && matches!(step.kind, Kind::Calls | Kind::CheckFile) {
            return Ok(StepOutcome::skipped("its command was skipped"));
        }
        self.changes.before(step, executor);
        match &step.task {
            Task::Run(run) => return self.run_commands(step, run),
            Task::Region(task) => {
                let turn = Turn { task, step, part };
                let attempt =
                    |executor: &mut Executor| self.regions.run(turn, executor, &mut self.history);
                return Ok(retried(&step.options, executor, attempt));
            }
            Task::Mock(task) => {
                return Ok(executor.mock(task, &step.options, self.history.hashes()));
            }
            Task::Lacks(lines) => return Ok(self.check_lacks(lines, step)),
            Task::Changes(check) => {
                return self
                    .changes
                    .check(check, step, self.history.hashes(), executor);
            }
            Task::Hide(path) => {
                let (path, _) = self.real_file(path, "", step);
                files::hide(&path, &mut self.executor)?;
            }
            Task::Skip(reason) => return Ok(StepOutcome::skipped(reason)),
            Task::Fail(message) => return Err(Failure::Planned(message.clone())),
            Task::WriteFile { path, content } => {
                let (path, content) = self.real_file(path, content, step);
                files::write(&path, &content, &mut self.executor)?;
            }
            Task::CheckFile { path, expected } => {
                let rules = executor.rules(&step.options);
                let (path, _) = self.real_file(path, "", step);
                let expected = self.history.hashes().apply(&expected.output);
                return files::check(&path, &expected, &rules, &mut self.executor);
            }
            Task::PageFile { path, content } => {
                let (path, content) = self.real_file(path, content, step);
                self.page_files.write(&path, &content, &mut self.executor)?;
            }
        }
        Ok(StepOutcome::default())
    }

    fn run_commands(&mut self, step: &Step, run: &Run) -> Result<StepOutcome, Failure> {
        if let Some(file) = &run.shows_file {
            let (path, content) = self.real_file(&file.path, &file.content, step);
            if self
                .page_files
                .write_for_cat(&path, &content, &mut self.executor)?
            {
                self.history.note_output(content.as_bytes());
                return Ok(StepOutcome {
                    kind: Some(Kind::File),
                    ..StepOutcome::default()
                });
            }
        }
        let must_move = !step.moves.is_empty()
            && !self.settings.sandbox.has_throwaway_directory()
            && !self.settings.page.keep_going;
        let before = must_move.then(|| self.executor.current_dir());
        let mut outcome = self
            .commands
            .run(step, run, &mut self.executor, &mut self.history);
        // A page may show a `cd` that fails, and then its reader has not moved either.
        let is_shown = outcome.compared && outcome.failures.is_empty();
        if outcome.status.is_some_and(|status| status != 0)
            && !is_shown
            && before.is_some_and(|before| before == self.executor.current_dir())
        {
            self.whereabouts.note_missed(step);
        }
        if run.has_lost_fence && !outcome.output.trim_ascii().is_empty() {
            outcome
                .failures
                .push(Failure::Planned(LOST_FENCE.to_owned()));
        }
        Ok(outcome)
    }

    /// The path and content of a page's file, with its placeholders and hashes replaced.
    fn real_file(&mut self, path: &Path, content: &str, step: &Step) -> (PathBuf, String) {
        let rules = self.executor.rules(&step.options);
        let path = self.history.real_text(&path.to_string_lossy(), &rules);
        (path.into(), self.history.real_text(content, &rules))
    }

    fn check_lacks(&mut self, lines: &str, step: &Step) -> StepOutcome {
        let rules = self.executor.rules(&step.options);
        let lines = &self.history.hashes().apply(lines);
        self.history.check_output("directive", |output| {
            if Expected::new(lines, &rules).forbidden_in(output).is_empty() {
                return None;
            }
            let rules = self.executor.masking(&rules, output);
            Some(Failure::Forbidden(
                Expected::new(lines, &rules).forbidden_in(output),
            ))
        })
    }

    fn revision(&mut self, step: &Step, index: usize, outcome: &StepOutcome) -> Option<Revision> {
        let status = outcome.status.filter(|_| outcome.is_revisable)?;
        let output = outcome.subject.as_ref().unwrap_or(&outcome.output);
        // What the shell prints as it ends may still complete the output.
        let is_needed =
            self.settings.update || step.run().is_some_and(|run| run.manner.may_end_shell);
        let facts = if self.settings.update {
            Arc::new(self.executor.facts(output))
        } else {
            Arc::default()
        };
        Some(Revision {
            step: index,
            line: step.line,
            status,
            output: if is_needed {
                output.clone()
            } else {
                Vec::new()
            },
            failed_stage: outcome.failed_stage,
            interrupted_at: outcome.interrupted_at,
            tolerances: outcome.tolerances,
            facts,
        })
    }

    /// Keeps of the outcome only what a report will need.
    fn result(&mut self, step: &Step, outcome: StepOutcome) -> StepResult {
        let status = if !outcome.failures.is_empty() {
            Status::Failed(outcome.failures)
        } else if let Some(reason) = outcome.skipped {
            Status::Skipped(reason)
        } else {
            Status::Passed
        };
        let mut result = StepResult::of(step, status);
        result.kind = outcome.kind.unwrap_or(step.kind);
        result.compared = outcome.compared;
        result.printed_by = outcome.printed_by;
        result.left_output_unchecked = outcome.left_output_unchecked;
        if let Some(place) = outcome.place {
            result.line = place.line;
            result.label = place.label;
            if let Some((file, at)) = place.included {
                (result.file, result.included_at) = (file, Some(at));
            }
        }
        let has_output = !outcome.output.is_empty() || !outcome.other_output.is_empty();
        if result.has_failed() || has_output && (self.settings.output.verbose || outcome.is_log) {
            let masker = self
                .executor
                .masker(&[&outcome.output, &outcome.other_output]);
            result.output = outcome.output;
            result.other_output = outcome.other_output;
            result.mask(masker);
            if result.output.len() > KEPT_OUTPUT_BYTES {
                result.output = expect::ends(&result.output);
            }
            result.other_output = expect::ends(&result.other_output);
        }
        result
    }
}
