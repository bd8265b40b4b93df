//! What went unchecked becomes a failed step, which every report knows how to show. Under
//! `--strict`, so does what would be a warning or a note.

use std::sync::Arc;

use super::Planned;
use crate::plan::Kind;
use crate::report::DocumentReport;
use crate::run::{Failure, Status, StepResult, Warning};

const EXPLANATION: &str = "(only `strict` makes this a failure)";

/// Assertions that nothing could check, unused mocks, and what is invalid but known to the baseline.
/// `has_all_chapters` is false if a chain was cut short, whose rest may have called a mock.
pub(super) fn fail_unchecked(
    document: &mut DocumentReport,
    planned: &Planned,
    has_all_chapters: bool,
) {
    let plan = &planned.plan;
    let text_at = |line: usize| {
        plan.source
            .content()
            .lines()
            .nth(line - 1)
            .unwrap_or_default()
            .trim()
    };
    for (line, message) in &plan.notes.unchecked {
        if planned.selection.covers(plan, *line) {
            fail(document, *line, text_at(*line), message.clone());
        }
    }
    let unused = document.result.usage.unused().into_iter();
    for (place, text) in unused.filter(|_| has_all_chapters) {
        let message = format!("{text}\nremove it, or see why its call never came");
        if place.file != plan.source.path {
            fail(document, usize::MAX, "mock", message);
            if let Some(step) = document.result.steps.last_mut() {
                (step.file, step.line) = (place.file, place.line);
            }
        } else if planned.selection.runs_all_with(plan, place.line) {
            // Or else it may serve a case that was left out or skipped.
            fail(document, place.line, text_at(place.line), message);
        }
    }
    for step in document
        .result
        .steps
        .iter_mut()
        .filter(|step| step.kind == Kind::Block)
    {
        if let Some(invalid) = plan.notes.invalid.iter().find(|one| one.line == step.line) {
            let errors = invalid
                .errors
                .iter()
                .map(|error| Failure::Planned(error.message.clone()));
            step.status = Status::Failed(errors.collect());
        }
    }
}

/// Sessions that nothing selected, and blocks that do not parse.
pub(super) fn fail_passed_over(document: &mut DocumentReport, planned: &Planned) {
    for block in &planned.plan.notes.passed_over {
        if is_strict_at(planned, block.line) && planned.selection.covers(&planned.plan, block.line)
        {
            let message = format!("{}\n{EXPLANATION}", block.reason);
            fail(document, block.line, &block.first_line, message);
        }
    }
}

pub(super) fn fail_warnings(
    document: &mut DocumentReport,
    planned: &Planned,
    warnings: &[Warning],
) {
    let warnings = Vec::from_iter(
        warnings
            .iter()
            .filter(|one| is_strict_at(planned, one.line)),
    );
    if warnings.is_empty() {
        return;
    }
    let lines: Vec<_> = planned.plan.source.content().lines().collect();
    for warning in warnings {
        let text = lines.get(warning.line.saturating_sub(1)).unwrap_or(&"");
        fail(
            document,
            warning.line,
            text.trim(),
            format!("{}\n{EXPLANATION}", warning.message),
        );
    }
}

fn is_strict_at(planned: &Planned, line: usize) -> bool {
    planned.plan.settings_at(line).page.strict
}

fn fail(document: &mut DocumentReport, line: usize, label: &str, message: String) {
    let result = &mut document.result;
    let status = Status::Failed(vec![Failure::Planned(message)]);
    let mut step = StepResult::new(&result.path, line, Kind::Document, Arc::from(label), status);
    if let Some(case) = document
        .cases
        .iter_mut()
        .find(|case| case.lines.contains(&line))
    {
        step.case = Some(Arc::clone(&case.name));
        case.steps.push(result.steps.len());
    }
    result.steps.push(step);
}
