//! A whole run in figures, and the one place that decides how it came out.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::DocumentReport;
use super::causes::Cures;
use super::document::Verdict;
use crate::coverage::RunCoverage;
use crate::diagnostic::Diagnostic;
use crate::link::SkipReason;
use crate::plan::{Kind, Selector};
use crate::run::{Failure, Status, StepResult};
use crate::sandbox::Layers;

/// Steps by their status, and then those that passed or failed by what they prove.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Counts {
    pub(crate) passed: usize,
    pub(crate) failed: usize,
    pub(crate) skipped: usize,
    pub(crate) not_run: usize,
    /// These are among the passed.
    pub(crate) updated: usize,
    /// What the baseline lists, or its failures left not run. These are among the skipped.
    pub(crate) known: usize,

    /// The steps that passed.
    pub(crate) proved: Checks,
    /// Those, and the ones that failed.
    pub(crate) checked: Checks,
}

/// Each step is in one of these.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Checks {
    /// Commands and scripts whose output was compared with the page.
    pub(crate) compared: usize,
    /// Commands and scripts of which only the exit status was checked.
    pub(crate) only_ran: usize,
    pub(crate) links: usize,
    /// Regions, directives such as `calls`, and what failed outside the page's steps.
    pub(crate) others: usize,
}

impl Checks {
    fn add(&mut self, step: &StepResult) {
        match step.kind {
            Kind::Command | Kind::Script if step.compared => self.compared += 1,
            Kind::Command | Kind::Script => self.only_ran += 1,
            Kind::Link => self.links += 1,
            _ => self.others += 1,
        }
    }
}

impl Counts {
    pub(crate) fn add(&mut self, step: &StepResult) {
        match step.status {
            Status::Passed | Status::Updated => {
                self.passed += 1;
                self.proved.add(step);
            }
            Status::Failed(_) => self.failed += 1,
            Status::Skipped(_) => self.skipped += 1,
            Status::NotRun => self.not_run += 1,
        }
        self.updated += usize::from(step.status == Status::Updated);
        self.known += usize::from(step.is_known);
        if was_checked(step) {
            self.checked.add(step);
        }
    }

    /// What the reports for programs say besides the statuses.
    pub(super) fn by_name(self) -> [(&'static str, usize); 6] {
        [
            ("compared", self.checked.compared),
            ("only_ran", self.checked.only_ran),
            ("links", self.checked.links),
            ("known", self.known),
            ("other_checks", self.checked.others),
            ("matched", self.proved.compared),
        ]
    }
}

fn was_checked(step: &StepResult) -> bool {
    !matches!(step.status, Status::Skipped(_) | Status::NotRun)
}

/// How a run came out, unless a signal ended it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Outcome {
    Passed,
    Failed,
    NothingRan,
}

/// What the run was asked for, and what was known before it began.
#[derive(Debug, Default)]
pub(crate) struct Request {
    pub(crate) allows_empty: bool,
    pub(crate) is_strict: bool,
    pub(crate) records: bool,
    pub(crate) has_baseline: bool,
    /// Whether some document stops at a failed command.
    pub(crate) stops_at_failure: bool,
    /// The flags that picked a part of the documents, such as `--failed`.
    pub(crate) filter: Option<String>,
    /// The arguments that stand for no document or case.
    pub(crate) unmatched: Vec<String>,
    /// The sessions that nothing selected, by what would select them.
    pub(crate) unselected: BTreeMap<Selector, usize>,
    /// Hidden directories and files with documents that were left out.
    pub(crate) hidden: Vec<PathBuf>,
}

/// A set of sandbox layers, and how many documents ran under it.
#[derive(Debug)]
pub(crate) struct LayerUse {
    pub(crate) layers: Layers,
    pub(crate) documents: usize,
}

#[derive(Debug, Default)]
pub(crate) struct Summary {
    pub(crate) request: Request,
    pub(crate) counts: Counts,
    /// Named cases by their verdict.
    pub(crate) cases: Counts,
    pub(crate) documents: usize,
    pub(crate) duration: Duration,
    pub(crate) was_interrupted: bool,
    /// Commands, scripts and regions that ran.
    pub(crate) ran: usize,
    /// Whether a selection was set, or there were sessions to run.
    pub(crate) was_meant_to_run: bool,
    pub(crate) left_output_unchecked: usize,
    pub(crate) skipped_links: BTreeMap<SkipReason, usize>,
    /// Failures that `--update` would mend.
    pub(crate) revisable: usize,
    /// Failures that `--update` left alone, because their exit status differs.
    pub(crate) unwritten_statuses: usize,
    /// Steps that a failure left not run, and that `--keep-going` would have run.
    pub(crate) stopped: usize,
    pub(crate) cures: Cures,
    /// Those that concern no document of the run.
    pub(crate) warnings: Vec<Diagnostic>,
    pub(crate) layers: Vec<LayerUse>,
    pub(crate) sandboxed_by_document: Vec<Arc<Path>>,
    pub(crate) allowed_by_document: BTreeMap<Arc<Path>, Vec<String>>,
    pub(crate) replayed: Vec<PathBuf>,
    /// How many calls went into each recording.
    pub(crate) recorded: BTreeMap<PathBuf, usize>,
    /// What `--sandbox-audit` found, if it was asked for.
    pub(crate) audited: Option<BTreeSet<String>>,
    pub(crate) coverage: Option<RunCoverage>,
    pub(crate) written_baseline: Option<WrittenBaseline>,
    /// What kept the run from starting, or its results from being saved.
    pub(crate) errors: Vec<Diagnostic>,
}

#[derive(Debug)]
pub(crate) struct WrittenBaseline {
    pub(crate) path: PathBuf,
    pub(crate) entries: usize,
}

impl Summary {
    pub(crate) fn refused(errors: Vec<Diagnostic>) -> Self {
        Self {
            errors,
            ..Self::default()
        }
    }

    pub(crate) fn add(&mut self, document: &DocumentReport) {
        self.documents += 1;
        for step in document.steps() {
            self.add_step(step);
        }
        for case in document.case_tests() {
            match case.verdict {
                Verdict::Passed => self.cases.passed += 1,
                Verdict::Failed(_) => self.cases.failed += 1,
                Verdict::Skipped(_) => self.cases.skipped += 1,
            }
        }
        for (reason, count) in &document.skipped_links {
            *self.skipped_links.entry(*reason).or_default() += count;
        }
        self.add_sandbox(document);
    }

    fn add_step(&mut self, step: &StepResult) {
        self.counts.add(step);
        self.cures.add(step);
        self.stopped += usize::from(step.stopped_by.is_some() && self.request.stops_at_failure);
        let runs_something = step.kind.runs_something();
        self.ran += usize::from(runs_something && (was_checked(step) || step.is_known));
        self.was_meant_to_run |= runs_something || step.kind == Kind::Block;
        self.left_output_unchecked += usize::from(step.left_output_unchecked);
        let needs_only_output = !step.failures().iter().any(Failure::stops_document);
        if step.has_failed() && step.revision.is_some() && needs_only_output {
            self.revisable += 1;
        }
    }

    fn add_sandbox(&mut self, document: &DocumentReport) {
        let result = &document.result;
        self.replayed.extend(document.replayed.clone());
        self.recorded.extend(document.recorded.clone());
        if let Some(names) = &mut self.audited {
            names.extend(result.audited.iter().cloned());
        }
        let Some(layers) = &result.layers else {
            return;
        };
        match self.layers.iter_mut().find(|known| known.layers == *layers) {
            Some(known) => known.documents += 1,
            None => self.layers.push(LayerUse {
                layers: layers.clone(),
                documents: 1,
            }),
        }
        if document.turned_sandbox_on {
            self.sandboxed_by_document.push(Arc::clone(&result.path));
        }
        if layers.stubs && !document.allows.is_empty() {
            self.allowed_by_document
                .insert(Arc::clone(&result.path), document.allows.clone());
        }
    }

    /// Whether the run proves nothing. Good links do not hide that no command ran.
    pub(crate) fn is_empty(&self) -> bool {
        let checks = self.counts.passed + self.counts.failed + self.counts.known;
        checks == 0 || (self.ran == 0 && self.was_meant_to_run)
    }

    pub(crate) fn fails_by_warning(&self) -> bool {
        self.request.is_strict && !self.warnings.is_empty()
    }

    pub(crate) fn outcome(&self) -> Outcome {
        if self.counts.failed > 0 || self.fails_by_warning() || !self.errors.is_empty() {
            Outcome::Failed
        } else if (self.is_empty() || !self.request.unmatched.is_empty())
            && !self.request.allows_empty
        {
            Outcome::NothingRan
        } else {
            Outcome::Passed
        }
    }
}
