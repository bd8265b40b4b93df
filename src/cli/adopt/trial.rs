//! Runs pages under a proposed rc file, through the driver of any other run, and weighs the result.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};

use super::allowed::is_never_allowed;
use super::outline::Outline;
use super::start::Start;
use super::{AdoptError, Stop};
use crate::cli::init::RcFile;
use crate::diagnostic::Diagnostic;
use crate::driver::{Discovery, Driver, FrontEnd, Project, Target};
use crate::os::interrupt;
use crate::plan::{Kind, Plan, page_files};
use crate::report::adoption;
use crate::report::{DocumentReport, Reporter, Summary};
use crate::run::{Failure, Status, StepResult};
use crate::settings::Settings;
use crate::settings::values::BinDir;
use crate::syntax::script::Command;

/// The steps of one page in one trial.
#[derive(Default, Clone)]
pub(super) struct Outcome {
    pub steps: Vec<StepResult>,
    /// Its commands with their places. Those whose output is compared as one are in one list.
    pub blocks: Vec<Vec<(Arc<Path>, usize, Command)>>,
}

type StepKey<'a> = (&'a Path, usize, Option<&'a str>);

pub(super) fn key(step: &StepResult) -> StepKey<'_> {
    (&step.file, step.line, step.case.as_deref())
}

fn is_command(step: &StepResult) -> bool {
    matches!(step.kind, Kind::Command | Kind::Script)
}

/// Whether the step's output was compared, and passed.
pub(super) fn is_match(step: &StepResult) -> bool {
    is_command(step) && step.compared && step.status == Status::Passed
}

fn has_timed_out(step: &StepResult) -> bool {
    step.failures()
        .iter()
        .any(|failure| matches!(failure, Failure::Timeout(_)))
}

impl Outcome {
    pub(super) fn matches(&self) -> impl Iterator<Item = &StepResult> {
        self.steps.iter().filter(|step| is_match(step))
    }

    pub(super) fn failed(&self) -> impl Iterator<Item = &StepResult> {
        self.steps.iter().filter(|step| step.has_failed())
    }

    pub(super) fn refused_programs(&self) -> impl Iterator<Item = String> {
        let violations = self.failed().filter_map(adoption::violation);
        violations.map(|violation| violation.name.clone())
    }

    /// Whether a step fails that passed `before`.
    pub(super) fn breaks(&self, before: &Self) -> bool {
        let failed = BTreeSet::from_iter(self.failed().map(key));
        let mut steps = before.steps.iter();
        steps.any(|step| step.status == Status::Passed && failed.contains(&key(step)))
    }

    /// How many more commands match than `before`. Nothing, if a comparison was lost or a command
    /// now hangs.
    pub(super) fn gain(
        &self,
        before: &Self,
        page: &Outline,
        supplies_files: bool,
    ) -> Option<usize> {
        let now: HashMap<_, _> = self.steps.iter().map(|step| (key(step), step)).collect();
        let mut matched = BTreeSet::new();
        for step in &before.steps {
            let new = now.get(&key(step)).copied();
            // Each run of the gate would wait for it.
            if new.is_some_and(has_timed_out) && !has_timed_out(step) {
                return None;
            }
            if is_match(step) {
                matched.insert(key(step));
                new.filter(|new| is_match(new))?;
            } else if step.has_failed() && step.compared && step.kind == Kind::Command {
                // A setting must not mend a failure by taking its check away.
                let is_checked = |new: &StepResult| {
                    is_command(new) && (new.compared || new.status != Status::Passed)
                };
                let is_input =
                    page.opening_cats.contains(&*step.label) && adoption::misses_file(step);
                (is_input || new.is_some_and(is_checked)).then_some(())?;
            }
        }
        // Printing a file that the page itself has supplied proves nothing.
        let is_echo =
            |step: &StepResult| supplies_files && page_files::printed_file(&step.label).is_some();
        let is_new =
            |step: &&StepResult| is_match(step) && !matched.contains(&key(step)) && !is_echo(step);
        Some(self.steps.iter().filter(is_new).count())
    }
}

struct Collector(mpsc::Sender<(PathBuf, Vec<StepResult>)>);

impl Reporter for Collector {
    fn document(&mut self, document: &DocumentReport) -> String {
        // The receiver outlives the run.
        let _ = self
            .0
            .send((document.path().to_owned(), document.steps().to_vec()));
        String::new()
    }

    fn finish(&mut self, _: &Summary) -> String {
        String::new()
    }
}

/// The outcome of each of `pages`, which are indices. Links are left for the gate.
pub(super) fn run(
    start: &Start,
    rc: &RcFile,
    pages: &BTreeSet<usize>,
) -> Result<HashMap<usize, Outcome>, Stop> {
    let path = |index: &usize| start.pages[*index].path.clone();
    let mut settings = settings_of(start, rc)?;
    settings.links.is_on = false;
    settings.baseline = None;
    // So the steps that pass keep their output too.
    settings.output.verbose = true;
    let (_, mut outcomes) = execute(start, settings, Some(discovery(start, pages)))?;
    Ok(pages
        .iter()
        .map(|index| (*index, outcomes.remove(&path(index)).unwrap_or_default()))
        .collect())
}

/// Runs `pages`, or else all, as CI will, and adds what fails to the baseline.
pub(super) fn run_gate(
    start: &Start,
    rc: &RcFile,
    pages: Option<&BTreeSet<usize>>,
) -> Result<(Summary, HashMap<PathBuf, Outcome>), Stop> {
    let mut settings = settings_of(start, rc)?;
    settings.write_baseline = true;
    execute(start, settings, pages.map(|pages| discovery(start, pages)))
}

fn discovery(start: &Start, pages: &BTreeSet<usize>) -> Discovery {
    let paths = pages.iter().map(|index| start.pages[*index].path.clone());
    Discovery {
        targets: paths.map(Target::whole).collect(),
        ..Discovery::default()
    }
}

fn settings_of(start: &Start, rc: &RcFile) -> Result<Settings, Stop> {
    let mut errors = Vec::new();
    let mut settings = rc.settings(start.directory, &mut errors);
    settings.jobs = start.given.settings.jobs;
    errors
        .is_empty()
        .then_some(settings)
        .ok_or(Stop::Refused(errors))
}

/// Without `found`, it takes the documents that a plain run would, and any other that was named.
fn execute(
    start: &Start,
    settings: Settings,
    found: Option<Discovery>,
) -> Result<(Summary, HashMap<PathBuf, Outcome>), Stop> {
    let front_end = FrontEnd {
        is_trial: true,
        ..FrontEnd::default()
    };
    let mut errors = Vec::new();
    let driver = Driver::new(
        settings,
        Project::around(start.directory),
        front_end,
        &mut errors,
    );
    let batch = match found {
        Some(found) => driver.plan(found, &mut errors),
        None => driver.select(&start.gate_paths, &mut errors),
    };
    let unconfined = batch.plans().filter_map(|plan| unconfined(plan, start));
    errors.extend(unconfined.map(Diagnostic::new));
    if !errors.is_empty() {
        return Err(Stop::Refused(errors));
    }
    let (sender, documents) = mpsc::channel();
    let run = driver.prepare(&batch).map_err(Stop::Refused)?;
    let summary = run
        .execute(Box::new(Collector(sender)))
        .map_err(Stop::Refused)?;
    if interrupt::happened() {
        return Err(Stop::Interrupted);
    }
    let mut steps: HashMap<_, _> = documents.try_iter().collect();
    let outcome = |plan: &Plan| {
        let path = plan.source.path.to_path_buf();
        let outcome = Outcome {
            steps: steps.remove(&path).unwrap_or_default(),
            blocks: blocks_of(plan),
        };
        (path, outcome)
    };
    Ok((summary, batch.plans().map(outcome).collect()))
}

/// A page's own `set` outranks the rc file, and could take a trial past the layers.
fn unconfined(plan: &Plan, start: &Start) -> Option<AdoptError> {
    let is_forbidden =
        |name: &&String| is_never_allowed(name) && !start.settings.sandbox.allow.contains(name);
    let what = plan.cases.iter().find_map(|case| {
        let sandbox = &case.settings.sandbox;
        if !sandbox.has_throwaway_directory() {
            return Some("runs in a directory that stays".to_owned());
        }
        let is_foreign = |one: &&BinDir| {
            !one.resolved.starts_with(start.directory)
                && !start.settings.sandbox.bin_dirs.contains(one)
        };
        if let Some(one) = sandbox.bin_dirs.iter().find(is_foreign) {
            return Some(format!("runs the programs of {}", one.resolved.display()));
        }
        let name = sandbox.allow.iter().find(is_forbidden)?;
        Some(format!("allows `{name}`"))
    })?;
    let page = plan.source.path.to_path_buf();
    Some(AdoptError::Unconfined { page, what })
}

fn blocks_of(plan: &Plan) -> Vec<Vec<(Arc<Path>, usize, Command)>> {
    let mut blocks = Vec::new();
    let mut joined = Vec::new();
    for step in plan.cases.iter().flat_map(|case| case.steps()) {
        let Some(run) = step.run() else {
            continue;
        };
        let commands = run.commands.iter();
        joined.extend(commands.map(|one| (Arc::clone(&step.file), one.line, one.command.clone())));
        if !run.joins_next {
            blocks.push(std::mem::take(&mut joined));
        }
    }
    blocks
}
