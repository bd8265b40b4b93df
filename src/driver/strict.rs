//! `--strict`: what would be a warning or a note becomes a failed step, which every report knows
//! how to show.

use std::sync::Arc;

use super::Planned;
use crate::plan::Kind;
use crate::report::DocumentReport;
use crate::run::{Failure, Status, StepResult, Warning};

const EXPLANATION: &str = "(only `strict` makes this a failure)";

/// Sessions that nothing selected, and blocks that do not parse.
pub(super) fn fail_passed_over(document: &mut DocumentReport, planned: &Planned) {
    for block in &planned.plan.notes.passed_over {
        if planned.selection.covers(&planned.plan, block.line) {
            fail(document, block.line, &block.first_line, &block.reason);
        }
    }
}

pub(super) fn fail_warnings(
    document: &mut DocumentReport,
    planned: &Planned,
    warnings: &[Warning],
) {
    if warnings.is_empty() {
        return;
    }
    let lines: Vec<_> = planned.plan.source.content().lines().collect();
    for warning in warnings {
        let text = lines.get(warning.line.saturating_sub(1)).unwrap_or(&"");
        fail(document, warning.line, text.trim(), &warning.message);
    }
}

fn fail(document: &mut DocumentReport, line: usize, label: &str, message: &str) {
    let result = &mut document.result;
    let status = Status::Failed(vec![Failure::Planned(format!("{message}\n{EXPLANATION}"))]);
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
