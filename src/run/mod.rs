//! Schedules documents, executes their steps and emits events. It prints nothing.

pub mod case;
pub mod command;
pub mod event;
pub mod executor;
pub mod failure;
mod preflight;
pub mod region;
mod server;
use crate::sandbox::workdir;

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::thread;

pub use crate::sandbox::workdir::Scratch;
pub use region::node::{HOST_SCRIPT, find_node, needs_node};

use crate::diagnostic::Diagnostic;
use crate::driver::load::Project;
use crate::link::{Checker, Verdict};
use crate::plan::{Kind, Plan, Suite};
use crate::sandbox::shim::StubCache;
use crate::settings::Settings;
use event::{Event, Failure, Status, StepResult};

/// What all documents of a run share.
pub struct Context<'a> {
    pub project: &'a Project,
    settings: &'a Settings,
    emit: Box<dyn Fn(Event) + Send + Sync + 'a>,
    wants_progress: bool,
    pub stubs: StubCache,
    pub guard: OnceLock<Result<(), String>>,
    stop: Arc<AtomicBool>,
}

impl<'a> Context<'a> {
    pub fn new(
        project: &'a Project,
        settings: &'a Settings,
        wants_progress: bool,
        emit: impl Fn(Event) + Send + Sync + 'a,
    ) -> Self {
        Self {
            project,
            settings,
            emit: Box::new(emit),
            wants_progress,
            stubs: StubCache::default(),
            guard: OnceLock::new(),
            stop: Arc::default(),
        }
    }

    /// Once this is set, no further document starts.
    pub fn stop_signal(&self) -> Arc<AtomicBool> {
        Arc::clone(&self.stop)
    }

    /// Whether `--update` is going to try to make this step pass.
    fn may_be_mended(&self, step: &StepResult) -> bool {
        let is_permitted = |problem: &Failure| {
            self.settings.update_status || !matches!(problem, Failure::Status { .. })
        };
        self.settings.update && step.revision.is_some() && step.failures().iter().all(is_permitted)
    }

    pub fn preflight(&self, suites: &[Suite]) -> Vec<Diagnostic> {
        preflight::check(self, suites)
    }

    /// Emits one `Event::Finished` for each document.
    pub fn run(self, suites: &[Suite]) {
        let plans = || suites.iter().flat_map(|suite| &suite.documents);
        // Links come first, because commands may change the files that they point to.
        let mut checker = Checker::new(
            plans(),
            self.settings.online.then_some(self.settings.timeout),
        );
        let links = Mutex::new(
            plans()
                .map(|plan| check_links(&mut checker, plan))
                .collect::<Vec<_>>(),
        );
        drop(checker);
        let firsts: Vec<_> = suites
            .iter()
            .scan(0, |next, suite| {
                Some(std::mem::replace(next, *next + suite.documents.len()))
            })
            .collect();
        let (lanes, jobs) = self.lanes(suites);
        let next_lane = AtomicUsize::new(0);
        let play = |index: usize| {
            let suite = &suites[index];
            let mut player = case::Player::new(&self, suite, self.stop.load(Ordering::SeqCst));
            for (offset, plan) in suite.documents.iter().enumerate() {
                let document = firsts[index] + offset;
                let mut result = player.play(plan, document, offset + 1 == suite.documents.len());
                result.steps.extend(std::mem::take(
                    &mut links.lock().unwrap_or_else(PoisonError::into_inner)[document],
                ));
                let stays_failed =
                    |step: &StepResult| step.has_failed() && !self.may_be_mended(step);
                if self.settings.fail_fast && result.steps.iter().any(stays_failed) {
                    self.stop.store(true, Ordering::SeqCst);
                }
                (self.emit)(Event::Finished {
                    document,
                    result: Box::new(result),
                });
            }
        };
        let work = || {
            while let Some(lane) = lanes.get(next_lane.fetch_add(1, Ordering::SeqCst)) {
                lane.iter().copied().for_each(play);
            }
        };
        thread::scope(|scope| {
            // With fewer threads than asked for, the run only takes longer.
            (1..jobs.min(lanes.len()))
                .for_each(|_| drop(thread::Builder::new().spawn_scoped(scope, work)));
            work();
        });
    }

    /// Lists of suites that must run in order because they share a directory, and how many lists may run at once.
    fn lanes(&self, suites: &[Suite]) -> (Vec<Vec<usize>>, usize) {
        let cores = || thread::available_parallelism().map_or(1, usize::from);
        let jobs = if self.settings.debug_shell || suites.len() < 2 {
            1
        } else {
            self.settings.jobs.unwrap_or_else(cores)
        };
        let (mut lanes, mut by_directory) = (Vec::<Vec<usize>>::new(), HashMap::new());
        for (index, suite) in suites.iter().enumerate() {
            let plan = suite
                .documents
                .iter()
                .find(|plan| plan.has_checks())
                .filter(|_| jobs > 1 && !self.settings.parallel);
            let directory = plan.and_then(|plan| {
                workdir::lasting_directory(
                    &suite.settings,
                    &self.project.directory,
                    &plan.absolute_path,
                )
            });
            let lane = directory.map_or(lanes.len(), |it| {
                *by_directory
                    .entry(it.canonicalize().unwrap_or(it))
                    .or_insert(lanes.len())
            });
            lanes.resize_with(lanes.len().max(lane + 1), Vec::new);
            lanes[lane].push(index);
        }
        (lanes, jobs)
    }
}

fn check_links(checker: &mut Checker, plan: &Plan) -> Vec<StepResult> {
    let result = |check: &crate::plan::links::LinkCheck| {
        let what = if check.link.is_image { "image" } else { "link" };
        let status = match checker.check(&check.target, plan)? {
            Verdict::Good => Status::Passed,
            Verdict::Unchecked(why) => Status::Skipped(why),
            Verdict::Broken(why) => {
                Status::Failed(vec![Failure::Wrong(format!("broken {what}: {why}"))])
            }
        };
        Some(StepResult::new(
            &plan.source.path,
            check.link.line,
            Kind::Link,
            check.link.destination.as_str().into(),
            status,
        ))
    };
    plan.links.iter().filter_map(result).collect()
}
