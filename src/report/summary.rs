//! A whole run in figures.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use crate::plan::{Kind, Selector};
use crate::run::event::{DocumentResult, Layers, Status};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Counts {
    pub passed: usize,
    pub failed: usize,
    pub skipped: usize,
    pub not_run: usize,
    /// These are among the passed.
    pub updated: usize,
}

impl Counts {
    pub fn add(&mut self, status: &Status) {
        self.updated += usize::from(*status == Status::Updated);
        *match status {
            Status::Passed | Status::Updated => &mut self.passed,
            Status::Failed(_) => &mut self.failed,
            Status::Skipped(_) => &mut self.skipped,
            Status::NotRun => &mut self.not_run,
        } += 1;
    }
}

#[derive(Debug, Default)]
pub struct Summary {
    pub counts: Counts,
    pub documents: usize,
    pub duration: Duration,
    /// Commands, scripts and regions that ran.
    pub ran: usize,
    /// Whether a selection was set, or there were sessions to run.
    pub was_meant_to_run: bool,
    pub unselected: BTreeMap<Selector, usize>,
    pub left_output_unchecked: usize,
    pub unfetched_links: usize,
    /// Failures that `--update` would mend.
    pub revisable: usize,
    /// Failures that `--update` left alone, because their exit status differs.
    pub unwritten_statuses: usize,
    /// Hidden directories and files with documents that were left out.
    pub hidden: Vec<PathBuf>,
    /// Each set of layers, and how many documents ran under it.
    pub layers: Vec<(Layers, usize)>,
    pub sandboxed_by_document: Vec<Arc<Path>>,
    pub allowed_by_document: Vec<(Arc<Path>, Vec<String>)>,
    pub replayed: Vec<PathBuf>,
    pub recorded: Vec<(PathBuf, usize)>,
    pub was_asked_to_record: bool,
    pub audited: Option<BTreeSet<String>>,
    pub was_interrupted: bool,
    pub allows_empty: bool,
}

impl Summary {
    pub fn add(&mut self, document: &DocumentResult) {
        self.documents += 1;
        for step in &document.steps {
            self.counts.add(&step.status);
            let is_skipped = matches!(step.status, Status::Skipped(_));
            self.ran += usize::from(
                step.kind.runs_something() && !is_skipped && step.status != Status::NotRun,
            );
            self.was_meant_to_run |= step.kind.runs_something() || step.kind == Kind::Block;
            self.unfetched_links += usize::from(step.kind == Kind::Link && is_skipped);
            self.left_output_unchecked += usize::from(step.left_output_unchecked);
            self.revisable += usize::from(
                step.has_failed()
                    && step.revision.is_some()
                    && step.failures().iter().all(|it| !it.stops_document()),
            );
        }
        if let Some(layers) = &document.layers {
            match self.layers.iter_mut().find(|(known, _)| known == layers) {
                Some((_, count)) => *count += 1,
                None => self.layers.push((layers.clone(), 1)),
            }
            self.sandboxed_by_document.extend(
                document
                    .turned_sandbox_on
                    .then(|| Arc::clone(&document.path)),
            );
            if layers.stubs && !document.allows.is_empty() {
                self.allowed_by_document
                    .push((Arc::clone(&document.path), document.allows.clone()));
            }
        }
        self.replayed.extend(document.replayed.clone());
        self.recorded.extend(document.recorded.clone());
        self.audited
            .iter_mut()
            .for_each(|names| names.extend(document.audited.iter().cloned()));
    }

    /// Whether the run proves nothing. Good links do not hide that no command ran.
    pub fn is_empty(&self) -> bool {
        self.counts.passed + self.counts.failed == 0 || self.ran == 0 && self.was_meant_to_run
    }

    pub fn exit_status(&self) -> u8 {
        match () {
            () if self.counts.failed > 0 => 1,
            () if self.is_empty() && !self.allows_empty => 4,
            () => 0,
        }
    }
}
