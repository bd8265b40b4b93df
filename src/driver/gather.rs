//! Joins the results of a document's cases, which finish in any order, into one.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::schedule::Origin;
use super::{Batch, Planned};
use crate::mock::{CaseRecording, MockChange};
use crate::plan::{MockTask, Plan, Task};
use crate::report::{CaseReport, DocumentReport};
use crate::run::{DocumentResult, Warning};

/// The results so far, by the index of their case in its plan.
type Results = BTreeMap<usize, DocumentResult>;

pub(super) struct Gathered {
    pub(super) report: DocumentReport,
    /// What `--record` saw in each case that ran.
    pub(super) recordings: Vec<CaseRecording>,
}

pub(super) struct Gatherer<'a> {
    batch: &'a Batch,
    waiting: Vec<Results>,
    /// The document whose turn it is to be reported.
    next: usize,
}

impl<'a> Gatherer<'a> {
    pub(super) fn new(batch: &'a Batch) -> Self {
        Self {
            batch,
            waiting: batch.documents.iter().map(|_| Results::new()).collect(),
            next: 0,
        }
    }

    pub(super) fn add(&mut self, origin: Origin, result: DocumentResult) {
        self.waiting[origin.document].insert(origin.case, result);
    }

    /// The next document with its index, once all its cases have finished.
    pub(super) fn take_finished(&mut self) -> Option<(usize, Gathered)> {
        let index = self.next;
        let planned = self.batch.documents.get(index)?;
        if self.waiting[index].len() < planned.selection.cases.len() {
            return None;
        }
        self.next += 1;
        Some((
            index,
            join(planned, std::mem::take(&mut self.waiting[index])),
        ))
    }
}

fn join(planned: &Planned, results: Results) -> Gathered {
    let plan = &planned.plan;
    let mut whole = DocumentResult::new(&plan.source.path);
    let mut cases = Vec::new();
    let mut recordings = Vec::new();
    for (index, mut part) in results {
        let case = &plan.cases[index];
        if let Some(name) = &case.name {
            let first_step = whole.steps.len();
            cases.push(CaseReport {
                name: Arc::clone(name),
                line: case.line(),
                lines: case.lines.clone(),
                steps: (first_step..first_step + part.steps.len()).collect(),
                duration: part.duration,
            });
        }
        if part.layers.is_some() {
            whole.layers = part.layers;
            recordings.push(CaseRecording {
                case: case.name.as_deref().map(str::to_owned),
                recorded: part.recorded_calls,
            });
        }
        whole.steps.append(&mut part.steps);
        whole.duration += part.duration;
        whole.warnings.extend(part.warnings);
        whole.audited.extend(part.audited);
        whole.usage.merge(part.usage);
    }
    add_warnings(&mut whole, planned);
    let has_run = !recordings.is_empty();
    let mut allows = Vec::new();
    for name in plan
        .cases
        .iter()
        .flat_map(|case| &case.settings.sandbox.allowed_by_document)
    {
        if has_run && !allows.contains(name) {
            allows.push(name.clone());
        }
    }
    let replayed = plan.recording.as_ref().filter(|_| has_run && replays(plan));
    let report = DocumentReport {
        result: whole,
        markup: plan.markup,
        cases,
        skipped_links: BTreeMap::new(),
        allows,
        turned_sandbox_on: has_run && plan.turns_sandbox_on,
        replayed: replayed.map(|source| source.path.to_path_buf()),
        recorded: None,
        is_strict: plan.settings.page.strict,
    };
    Gathered { report, recordings }
}

fn add_warnings(whole: &mut DocumentResult, planned: &Planned) {
    for (line, message) in planned.plan.notes.warnings.iter().cloned() {
        if planned.selection.covers(&planned.plan, line) {
            whole.warnings.push(Warning { line, message });
        }
    }
}

fn replays(plan: &Plan) -> bool {
    plan.cases
        .iter()
        .flat_map(|case| case.steps())
        .any(|step| match &step.task {
            Task::Mock(MockTask::Change(MockChange::Install(mocks))) => {
                mocks.iter().any(|mock| mock.is_recording)
            }
            _ => false,
        })
}
