//! The unit that runs: a case, and each document's part in it.
//!
//! The planner makes a case of a document, or of each named section of it. The driver joins the
//! parts of several documents into one case where they share a shell.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use super::step::Step;
use super::{Row, Source};

use crate::sandbox::Layout;
use crate::settings::Settings;

/// Steps that share one fresh shell, working directory and set of mocks.
#[derive(Clone)]
pub(crate) struct Case {
    /// Its headings. A whole document has none.
    pub name: Option<Arc<str>>,
    /// The lines of its section.
    pub lines: Range<usize>,
    /// The cases of one table have the same lines, and differ in this.
    pub row: Row,
    pub settings: Arc<Settings>,
    pub conventions: Arc<Conventions>,
    pub parts: Vec<Part>,
    /// Runs after the last part's own teardown, even if an earlier part stopped the case.
    pub teardown: Vec<Step>,
}

/// One document's share of a case.
#[derive(Clone)]
pub(crate) struct Part {
    pub source: Source,
    pub absolute_path: PathBuf,
    /// The run's settings with the document's own.
    pub settings: Arc<Settings>,
    pub steps: Vec<Step>,
    pub teardown: Vec<Step>,
    /// The document's anchors, which JavaScript actions can read.
    pub anchors: Arc<[String]>,
}

/// What other tools do differently for a whole case. What concerns one step is on that step.
#[derive(Debug, Clone, Default)]
pub(crate) struct Conventions {
    /// Whether any failure leaves the rest of the case not run.
    pub stops_at_first_failure: bool,
    /// Whether each part has its own mocks and scaffolding, though they share a shell.
    pub parts_stand_alone: bool,
    pub layout: Option<Layout>,
    /// Whether commands read an empty pipe, and not `/dev/null`.
    pub has_piped_input: bool,
    /// Whether it gets a shell of its own even in a chain.
    pub stays_apart: bool,
    /// The directory that workspace actions must stay inside, instead of the working directory.
    pub workspace_boundary: Option<PathBuf>,
    /// Bash code to run before the first command.
    pub prelude: &'static str,
    /// The JavaScript file that says what a command's first word stands for.
    pub command_paths: Option<PathBuf>,
    /// What JavaScript actions see as `action.configuration`.
    pub configuration: serde_json::Map<String, serde_json::Value>,
}

impl Case {
    /// An unnamed case of one part.
    pub(crate) fn new(part: Part) -> Self {
        Self {
            name: None,
            lines: 1..usize::MAX,
            row: Row::default(),
            settings: Arc::clone(&part.settings),
            conventions: Arc::default(),
            parts: vec![part],
            teardown: Vec::new(),
        }
    }

    /// Where a report places it.
    pub(crate) fn line(&self) -> usize {
        let row = self
            .row
            .lines
            .last()
            .filter(|line| self.lines.contains(line));
        *row.unwrap_or(&self.lines.start)
    }

    /// The steps of all parts, without teardown.
    pub(crate) fn steps(&self) -> impl Iterator<Item = &Step> {
        self.parts.iter().flat_map(|part| &part.steps)
    }

    /// Whether there is anything for a shell to do. Scaffolding alone is no reason to start one.
    pub(crate) fn has_checks(&self) -> bool {
        self.parts.iter().any(Part::has_checks)
    }

    /// Whether the steps of `part` are meant to run. A chapter that checks nothing may still
    /// prepare a later one.
    pub(crate) fn runs(&self, part: &Part) -> bool {
        part.has_checks() || !self.conventions.parts_stand_alone && self.has_checks()
    }

    /// The part that starts the shell.
    pub(crate) fn first_to_run(&self) -> Option<&Part> {
        self.parts.iter().find(|part| self.runs(part))
    }

    pub(crate) fn has_teardown(&self) -> bool {
        !self.teardown.is_empty() || self.parts.iter().any(|part| !part.teardown.is_empty())
    }
}

impl Part {
    /// A part that has no steps yet.
    pub(crate) fn new(source: Source, absolute_path: PathBuf, settings: Arc<Settings>) -> Self {
        Self {
            source,
            absolute_path,
            settings,
            steps: Vec::new(),
            teardown: Vec::new(),
            anchors: Arc::default(),
        }
    }

    pub(crate) fn has_checks(&self) -> bool {
        self.steps.iter().any(Step::checks_something)
    }

    /// The line of the last step that stands in the document itself.
    pub(crate) fn last_line(&self) -> usize {
        let last = self
            .steps
            .iter()
            .rfind(|step| step.file == self.source.path || step.included_at.is_some());
        last.map_or(1, Step::page_line)
    }
}
