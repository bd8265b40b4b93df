//! What happened, as data.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::time::Duration;

pub use super::failure::{Failure, Reason, Violation};
pub use crate::report::summary::{Counts, Summary};

use crate::plan::{Kind, Step};

/// `document` counts the run's documents from 0.
pub enum Event {
    Running {
        document: usize,
        file: Arc<Path>,
        line: usize,
        label: Arc<str>,
    },
    /// The shell is about to be handed to the user, because of this step. That waits until `shown` is dropped, since
    /// text would be garbled once the terminal is raw.
    Debugging {
        step: Box<StepResult>,
        shown: Sender<()>,
    },
    /// What that shell prints.
    Screen(Vec<u8>),
    Finished {
        document: usize,
        result: Box<DocumentResult>,
    },
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Status {
    Passed,
    /// It failed, and the document has been changed so that it passes.
    Updated,
    Failed(Vec<Failure>),
    Skipped(String),
    NotRun,
}

impl Status {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Passed | Self::Updated => "passed",
            Self::Failed(_) => "failed",
            Self::Skipped(_) => "skipped",
            Self::NotRun => "not_run",
        }
    }
}

#[derive(Debug, Clone)]
pub struct StepResult {
    pub file: Arc<Path>,
    pub line: usize,
    pub heading: Option<Arc<str>>,
    pub kind: Kind,
    pub label: Arc<str>,
    pub status: Status,
    pub duration: Duration,
    /// Kept after a failure, with `--verbose`, and where an action logged it.
    pub output: Vec<u8>,
    /// The stream that `stream=` left out.
    pub other_output: Vec<u8>,
    /// Whether output was left that no expected line covers.
    pub left_output_unchecked: bool,
    /// Set if new expected lines would make the step pass.
    pub revision: Option<Revision>,
}

#[derive(Debug, Clone, Copy)]
pub struct Revision {
    /// The index in the plan's steps.
    pub step: usize,
    pub status: u8,
}

impl StepResult {
    pub fn new(file: &Arc<Path>, line: usize, kind: Kind, label: Arc<str>, status: Status) -> Self {
        Self {
            file: Arc::clone(file),
            line,
            heading: None,
            kind,
            label,
            status,
            duration: Duration::ZERO,
            output: Vec::new(),
            other_output: Vec::new(),
            left_output_unchecked: false,
            revision: None,
        }
    }

    pub fn of(step: &Step, status: Status) -> Self {
        Self {
            heading: step.heading.clone(),
            ..Self::new(
                &step.file,
                step.line,
                step.kind,
                Arc::clone(&step.label),
                status,
            )
        }
    }

    pub fn failures(&self) -> &[Failure] {
        if let Status::Failed(failures) = &self.status {
            failures
        } else {
            &[]
        }
    }

    pub fn has_failed(&self) -> bool {
        matches!(self.status, Status::Failed(_))
    }

    pub fn fail(&mut self, problem: Failure) {
        match &mut self.status {
            Status::Failed(failures) => failures.push(problem),
            status => *status = Status::Failed(vec![problem]),
        }
    }
}

/// What was in force.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Layers {
    pub stubs: bool,
    pub audit: bool,
    pub guard: bool,
    /// Why `auto` went without the guard.
    pub guard_obstacle: Option<String>,
    pub private_network: bool,
    pub confined_writes: bool,
}

#[derive(Debug, Clone)]
pub struct DocumentResult {
    pub path: Arc<Path>,
    pub steps: Vec<StepResult>,
    pub duration: Duration,
    /// Each with its line.
    pub warnings: Vec<(usize, String)>,
    /// Nothing, if no shell was started.
    pub layers: Option<Layers>,
    pub allows: Vec<String>,
    pub turned_sandbox_on: bool,
    pub replayed: Option<PathBuf>,
    /// The file, and how many calls went into it.
    pub recorded: Option<(PathBuf, usize)>,
    pub audited: BTreeSet<String>,
    pub temporary_paths: Vec<String>,
    /// What `--update` must not write.
    pub secrets: Vec<Vec<u8>>,
}

impl DocumentResult {
    pub fn new(path: &Arc<Path>) -> Self {
        Self {
            path: Arc::clone(path),
            steps: Vec::new(),
            duration: Duration::ZERO,
            warnings: Vec::new(),
            layers: None,
            allows: Vec::new(),
            turned_sandbox_on: false,
            replayed: None,
            recorded: None,
            audited: BTreeSet::new(),
            temporary_paths: Vec::new(),
            secrets: Vec::new(),
        }
    }

    pub fn has_failed(&self) -> bool {
        self.steps.iter().any(StepResult::has_failed)
    }

    pub fn counts(&self) -> Counts {
        let mut counts = Counts::default();
        self.steps.iter().for_each(|step| counts.add(&step.status));
        counts
    }

    /// Reports what went wrong outside any step.
    pub fn fail(&mut self, line: usize, label: &str, failures: Vec<Failure>) {
        self.steps.push(StepResult::new(
            &self.path,
            line,
            Kind::Document,
            label.into(),
            Status::Failed(failures),
        ));
    }
}
