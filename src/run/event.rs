//! What happened, as data. Only reporters turn it into text.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::time::Duration;

use super::failure::Failure;
use super::hint::Hint;
use crate::expect::{Places, Tolerances};
use crate::mock::{Recorded, Usage};
use crate::plan::{Kind, Step};
use crate::sandbox::Layers;
use crate::secret::Masker;

/// The labels of what fails outside any step.
pub(super) const START_LABEL: &str = "(at the start of the document)";
pub(crate) const END_LABEL: &str = "(at the end of the document)";

/// `case` is an index into the run's cases, and `part` one into that case's parts.
pub(crate) enum Event {
    Running {
        case: usize,
        file: Arc<Path>,
        line: usize,
        label: Arc<str>,
    },
    /// The shell is about to be handed to the user, because of this step. That waits until `shown`
    /// is dropped, since text would be garbled once the terminal is raw.
    Debugging {
        step: Box<StepResult>,
        shown: Sender<()>,
    },
    /// What that shell prints.
    Screen(Vec<u8>),
    /// It comes exactly once for each part, even for one that did not run.
    Finished {
        case: usize,
        part: usize,
        result: Box<DocumentResult>,
    },
}

/// What one part of a case came to. The driver joins those of one document.
#[derive(Debug)]
pub(crate) struct DocumentResult {
    pub path: Arc<Path>,
    pub steps: Vec<StepResult>,
    pub duration: Duration,
    pub warnings: Vec<Warning>,
    /// Nothing, if no shell was started.
    pub layers: Option<Layers>,
    /// The commands that the sandbox would have refused, under `--sandbox-audit`.
    pub audited: BTreeSet<String>,
    /// The calls that `--record` saw.
    pub recorded_calls: Recorded,
    /// Which mocks and rules answered.
    pub usage: Usage,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Warning {
    pub line: usize,
    pub message: String,
}

#[derive(Debug, Clone)]
pub(crate) struct StepResult {
    pub file: Arc<Path>,
    pub line: usize,
    /// The document's line that includes `file`.
    pub included_at: Option<usize>,
    /// Where its expected lines are, if they are included from another file than its own.
    pub expected_at: Option<StepPlace>,
    pub heading: Option<Arc<str>>,
    /// The name of its case.
    pub case: Option<Arc<str>>,
    pub kind: Kind,
    pub label: Arc<str>,
    pub status: Status,
    pub hints: Vec<Hint>,
    /// After a failure, a glob for the commands whose output it was.
    pub printed_by: String,
    pub duration: Duration,
    /// Kept after a failure, with `--verbose`, and where an action logged it.
    pub output: Vec<u8>,
    /// The stream that `stream=` left out.
    pub other_output: Vec<u8>,
    /// Whether the output was compared with output that the document shows.
    pub compared: bool,
    /// Whether output was left that no expected line covers.
    pub left_output_unchecked: bool,
    /// Whether a file that the page would supply was there without it, as a command's result is.
    pub found_page_file: bool,
    /// Set if new expected lines would make the step pass.
    pub revision: Option<Revision>,
    /// The failed step of the same case that left this one not run.
    pub stopped_by: Option<StepPlace>,
    /// Whether the baseline lists its failure, or the one that left it not run.
    pub is_known: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Status {
    Passed,
    /// It failed, and the document has been changed so that it passes.
    Updated,
    Failed(Vec<Failure>),
    Skipped(String),
    NotRun,
}

/// The `file` and `line` of a step's result.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct StepPlace {
    pub file: Arc<Path>,
    pub line: usize,
}

/// What `--update` needs of a step.
#[derive(Debug, Clone)]
pub(crate) struct Revision {
    /// The index in its part's steps.
    pub step: usize,
    /// That step's line.
    pub line: usize,
    pub status: u8,
    /// All of it, with its secrets. Empty where nothing will look at it.
    pub output: Vec<u8>,
    /// The worst status of a stage of its pipeline.
    pub failed_stage: u8,
    /// How long the output was when the command got its Ctrl-C.
    pub interrupted_at: Option<usize>,
    pub tolerances: Tolerances,
    /// Empty without `--update`.
    pub facts: Arc<RunFacts>,
}

/// What belongs to this very run, and so must not be written into a document.
#[derive(Debug, Default)]
pub(crate) struct RunFacts {
    pub places: Places,
    pub temporary_paths: Vec<String>,
    pub masker: Masker,
}

impl Status {
    pub(crate) fn name(&self) -> &'static str {
        match self {
            Self::Passed | Self::Updated => "passed",
            Self::Failed(_) => "failed",
            Self::Skipped(_) => "skipped",
            Self::NotRun => "not_run",
        }
    }
}

impl StepResult {
    pub(crate) fn new(
        file: &Arc<Path>,
        line: usize,
        kind: Kind,
        label: Arc<str>,
        status: Status,
    ) -> Self {
        Self {
            file: Arc::clone(file),
            line,
            included_at: None,
            expected_at: None,
            heading: None,
            case: None,
            kind,
            label,
            status,
            hints: Vec::new(),
            printed_by: String::new(),
            duration: Duration::ZERO,
            output: Vec::new(),
            other_output: Vec::new(),
            compared: false,
            left_output_unchecked: false,
            found_page_file: false,
            revision: None,
            stopped_by: None,
            is_known: false,
        }
    }

    pub(crate) fn of(step: &Step, status: Status) -> Self {
        let mut result = Self::new(
            &step.file,
            step.line,
            step.kind,
            Arc::clone(&step.label),
            status,
        );
        result.heading = step.heading.clone();
        result.included_at = step.included_at;
        result.expected_at = step.expectation().and_then(|shown| {
            let file = shown
                .slot
                .frame
                .file()
                .filter(|file| file.path != step.file)?;
            Some(StepPlace {
                file: Arc::clone(&file.path),
                line: shown.slot.lines.start,
            })
        });
        result
    }

    /// Its line, or the one that includes it.
    pub(crate) fn page_line(&self) -> usize {
        self.included_at.unwrap_or(self.line)
    }

    pub(crate) fn place(&self) -> StepPlace {
        StepPlace {
            file: Arc::clone(&self.file),
            line: self.line,
        }
    }

    pub(crate) fn failures(&self) -> &[Failure] {
        match &self.status {
            Status::Failed(failures) => failures,
            _ => &[],
        }
    }

    pub(crate) fn has_failed(&self) -> bool {
        matches!(self.status, Status::Failed(_))
    }

    pub(crate) fn fail(&mut self, failure: Failure) {
        match &mut self.status {
            Status::Failed(failures) => failures.push(failure),
            status => *status = Status::Failed(vec![failure]),
        }
    }
}

impl DocumentResult {
    pub(crate) fn new(path: &Arc<Path>) -> Self {
        Self {
            path: Arc::clone(path),
            steps: Vec::new(),
            duration: Duration::ZERO,
            warnings: Vec::new(),
            layers: None,
            audited: BTreeSet::new(),
            recorded_calls: Recorded::default(),
            usage: Usage::default(),
        }
    }

    pub(crate) fn has_failed(&self) -> bool {
        self.steps.iter().any(StepResult::has_failed)
    }

    /// Reports what went wrong outside any step, if anything did.
    pub(crate) fn fail(&mut self, line: usize, label: &str, failures: Vec<Failure>) {
        if !failures.is_empty() {
            let status = Status::Failed(failures);
            self.steps.push(StepResult::new(
                &self.path,
                line,
                Kind::Document,
                label.into(),
                status,
            ));
        }
    }
}
