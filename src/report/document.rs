//! All that is known of a finished document: what the driver gathers, and the reporters read.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::Counts;
use super::failure;
use crate::document::Markup;
use crate::link::SkipReason;
use crate::run::{DocumentResult, Status, StepResult};

pub(crate) struct DocumentReport {
    /// The results of its cases in order, and then those of its links.
    pub(crate) result: DocumentResult,
    /// Hints are written in it.
    pub(crate) markup: Markup,
    /// The named cases that were picked to run.
    pub(crate) cases: Vec<CaseReport>,
    pub(crate) skipped_links: BTreeMap<SkipReason, usize>,
    /// If so, each warning is among the steps too, as a failure.
    pub(crate) is_strict: bool,
    /// The commands that the document itself allows.
    pub(crate) allows: Vec<String>,
    pub(crate) turned_sandbox_on: bool,
    pub(crate) replayed: Option<PathBuf>,
    /// The file, and how many calls went into it.
    pub(crate) recorded: Option<(PathBuf, usize)>,
}

pub(crate) struct CaseReport {
    pub(crate) name: Arc<str>,
    /// That of its heading, or of its row in a table.
    pub(crate) line: usize,
    /// The lines of its section.
    pub(crate) lines: Range<usize>,
    /// Indices into the document's steps.
    pub(crate) steps: Vec<usize>,
    pub(crate) duration: Duration,
}

/// What JUnit and TAP count: a named case, or a step that belongs to none.
pub(super) struct Test<'a> {
    pub(super) file: &'a Path,
    pub(super) line: usize,
    pub(super) heading: Option<&'a str>,
    pub(super) label: &'a str,
    pub(super) duration: Duration,
    pub(super) verdict: Verdict<'a>,
}

pub(super) enum Verdict<'a> {
    Passed,
    Failed(Vec<&'a StepResult>),
    Skipped(&'a str),
}

impl<'a> Verdict<'a> {
    fn of(steps: &[&'a StepResult]) -> Self {
        let failed: Vec<_> = steps
            .iter()
            .copied()
            .filter(|step| step.has_failed())
            .collect();
        if !failed.is_empty() {
            return Self::Failed(failed);
        }
        let mut has_passed = false;
        let mut reason = None;
        for step in steps {
            match &step.status {
                // A case that did not come to a good end has not passed, whatever its first steps
                // did.
                Status::NotRun => return Self::Skipped("not run"),
                Status::Skipped(why) if step.is_known => return Self::Skipped(why),
                Status::Skipped(why) => reason = reason.or(Some(why.as_str())),
                _ => has_passed = true,
            }
        }
        if has_passed {
            Self::Passed
        } else {
            Self::Skipped(reason.unwrap_or("it checks nothing"))
        }
    }
}

impl DocumentReport {
    /// For the results of `shimdoc exec`.
    pub(super) fn of_suite(result: DocumentResult) -> Self {
        Self {
            result,
            // It has no directives, so no hint proposes one.
            markup: Markup::Cram,
            cases: Vec::new(),
            skipped_links: BTreeMap::new(),
            is_strict: false,
            allows: Vec::new(),
            turned_sandbox_on: false,
            replayed: None,
            recorded: None,
        }
    }

    pub(crate) fn path(&self) -> &Path {
        &self.result.path
    }

    pub(crate) fn steps(&self) -> &[StepResult] {
        &self.result.steps
    }

    pub(crate) fn failed_steps(&self) -> impl Iterator<Item = &StepResult> {
        self.steps().iter().filter(|step| step.has_failed())
    }

    pub(crate) fn counts(&self) -> Counts {
        let mut counts = Counts::default();
        for step in self.steps() {
            counts.add(step);
        }
        counts
    }

    /// The full report of a failed step.
    pub(crate) fn explain(&self, step: &StepResult) -> String {
        failure::render(step, self.markup)
    }

    pub(super) fn case_tests(&self) -> impl Iterator<Item = Test<'_>> {
        self.cases.iter().map(|case| {
            let steps: Vec<_> = case
                .steps
                .iter()
                .map(|index| &self.steps()[*index])
                .collect();
            Test {
                file: self.path(),
                line: case.line,
                heading: None,
                label: &case.name,
                duration: case.duration,
                verdict: Verdict::of(&steps),
            }
        })
    }

    pub(super) fn tests(&self) -> impl Iterator<Item = Test<'_>> {
        let outside_cases = self.steps().iter().filter(|step| step.case.is_none());
        self.case_tests().chain(outside_cases.map(|step| Test {
            file: &step.file,
            line: step.line,
            heading: step.heading.as_deref(),
            label: &step.label,
            duration: step.duration,
            verdict: Verdict::of(&[step]),
        }))
    }
}
