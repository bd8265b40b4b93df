//! The reports for people: `pretty` and `dot`.

use std::collections::HashMap;

use super::document::{Test, Verdict};
use super::failure::{self, place};
use super::grouping::Failures;
use super::style::{self, FAILURE, FAINT, SUCCESS, WARNING, headline, paint};
use super::{Counts, DocumentReport, Reporter, Summary, ending};
use crate::diagnostic::wording::duration;
use crate::plan::Kind;
use crate::run::{Status, StepResult};

const INDENT: &str = "     ";
/// More steps than this that a document skips for one reason share a line.
const MOST_SKIPS: usize = 3;

/// A strict document's warnings are shown as its failures instead.
pub(crate) fn warnings(document: &DocumentReport) -> String {
    let mut text = String::new();
    if document.is_strict {
        return text;
    }
    let label = paint(WARNING, "warning:");
    let path = style::path(document.path());
    for warning in &document.result.warnings {
        text += &format!(
            "{label} {path}:{}: {}\n",
            warning.line,
            headline(&warning.message)
        );
    }
    text
}

pub(super) struct Pretty {
    is_verbose: bool,
    failures: Failures,
    /// Whether the last document ended with a failure, which a blank line sets off.
    needs_gap: bool,
}

impl Pretty {
    pub(super) fn new(is_verbose: bool) -> Self {
        Self {
            is_verbose,
            failures: Failures::new(is_verbose),
            needs_gap: false,
        }
    }

    fn case_line(&self, case: &Test) -> Option<String> {
        let word = match case.verdict {
            Verdict::Failed(_) => paint(FAILURE, "failed"),
            _ if !self.is_verbose => return None,
            Verdict::Passed => paint(SUCCESS, "passed"),
            Verdict::Skipped(_) => paint(WARNING, "skipped"),
        };
        let path = style::path(case.file);
        Some(format!(
            "{INDENT}{word} {path}:{}: {}\n",
            case.line,
            headline(case.label)
        ))
    }

    /// What there is to say of the steps apart from their failures.
    fn steps(&self, steps: &[StepResult]) -> String {
        if self.is_verbose {
            return steps.iter().filter_map(|step| self.step(step)).collect();
        }
        let shown: Vec<_> = without_routine_skips(steps).collect();
        let mut skipped_lines: HashMap<&str, Vec<usize>> = HashMap::new();
        for step in &shown {
            if let Status::Skipped(reason) = &step.status {
                skipped_lines.entry(reason).or_default().push(step.line);
            }
        }
        let mut text = String::new();
        for step in shown {
            let Status::Skipped(reason) = &step.status else {
                text.extend(self.step(step));
                continue;
            };
            match skipped_lines.get(reason.as_str()) {
                Some(lines) if lines.len() > MOST_SKIPS => {
                    text += &folded_skips(reason, lines);
                    skipped_lines.remove(reason.as_str());
                }
                Some(_) => text.extend(self.step(step)),
                None => {}
            }
        }
        text
    }

    fn step(&self, step: &StepResult) -> Option<String> {
        let line = |word: &str, text: &str| {
            format!(
                "{INDENT}{} {}: {}\n",
                paint(WARNING, word),
                place(step),
                headline(text)
            )
        };
        match &step.status {
            Status::Skipped(reason) => Some(line("skipped", reason)),
            Status::Updated => Some(line("updated", &step.label)),
            Status::NotRun => None,
            Status::Passed | Status::Failed(_) => {
                let has_log = !step.has_failed() && !step.output.is_empty();
                let is_shown = has_log || (self.is_verbose && step.kind != Kind::Link);
                is_shown.then(|| failure::transcript(step))
            }
        }
    }
}

/// The summary counts skipped links and known failures, and a block's first command speaks for the
/// rest.
fn without_routine_skips(steps: &[StepResult]) -> impl Iterator<Item = &StepResult> {
    let mut previous = None;
    steps.iter().filter(move |step| {
        let repeats_reason = previous == Some(&step.status) && step.kind == Kind::Command;
        previous = Some(&step.status);
        let is_routine = step.kind == Kind::Link || step.is_known || repeats_reason;
        !(is_routine && matches!(step.status, Status::Skipped(_)))
    })
}

fn folded_skips(reason: &str, lines: &[usize]) -> String {
    let first: Vec<_> = lines
        .iter()
        .take(MOST_SKIPS)
        .map(usize::to_string)
        .collect();
    format!(
        "{INDENT}{} at lines {} and {} more: {}\n",
        paint(WARNING, "skipped"),
        first.join(", "),
        lines.len() - first.len(),
        headline(reason)
    )
}

fn heading(document: &DocumentReport, counts: Counts) -> String {
    let word = if counts.failed > 0 {
        paint(FAILURE, "FAIL")
    } else if counts.not_run > 0 {
        paint(WARNING, "STOP")
    } else if counts.known > 0 {
        paint(WARNING, "KNOWN")
    } else if counts.passed > 0 {
        paint(SUCCESS, "PASS")
    } else {
        paint(WARNING, "SKIP")
    };
    let figures = format!(
        "({}, {})",
        ending::statuses(counts),
        duration(document.result.duration)
    );
    format!(
        "{word} {} {}\n",
        style::path(document.path()),
        paint(FAINT, figures)
    )
}

impl Reporter for Pretty {
    fn document(&mut self, document: &DocumentReport) -> String {
        let mut text = String::new();
        if document.steps().is_empty() && document.result.warnings.is_empty() {
            return text;
        }
        let counts = document.counts();
        if self.needs_gap {
            text.push('\n');
        }
        self.needs_gap = counts.failed > 0;
        text += &heading(document, counts);
        text.extend(
            document
                .case_tests()
                .filter_map(|case| self.case_line(&case)),
        );
        text += &self.steps(document.steps());
        text + &warnings(document) + &self.failures.render(document)
    }

    fn finish(&mut self, summary: &Summary) -> String {
        let gap = if summary.counts == Counts::default() {
            ""
        } else {
            "\n"
        };
        format!("{}{gap}{}", self.failures.finish(), ending::render(summary))
    }
}

pub(super) struct Dot {
    failures: Failures,
    /// What would break the row of dots.
    held_back: String,
}

impl Dot {
    pub(super) fn new(is_verbose: bool) -> Self {
        Self {
            failures: Failures::new(is_verbose),
            held_back: String::new(),
        }
    }
}

fn dot(step: &StepResult) -> String {
    match step.status {
        Status::Passed => ".".to_owned(),
        Status::Updated => paint(WARNING, "u"),
        Status::Failed(_) => paint(FAILURE, "F"),
        Status::Skipped(_) if step.is_known => paint(WARNING, "k"),
        Status::Skipped(_) => paint(WARNING, "s"),
        Status::NotRun => paint(FAINT, "-"),
    }
}

impl Reporter for Dot {
    fn document(&mut self, document: &DocumentReport) -> String {
        self.held_back += &warnings(document);
        self.held_back += &self.failures.render(document);
        document.steps().iter().map(dot).collect()
    }

    fn finish(&mut self, summary: &Summary) -> String {
        let failures = self.held_back.clone() + &self.failures.finish();
        format!("\n{failures}\n{}", ending::render(summary))
    }
}
