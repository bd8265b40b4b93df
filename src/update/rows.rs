//! What an update owes to a table: the rows share their expected lines, and own their values.

use super::UpdateError;
use crate::document::{Edit, EditLine};
use crate::plan::{Case, Plan};
use crate::run::StepResult;

/// `failed` is how many cases have failed at `line`, and `edit` would mend the `first` of them.
pub(super) fn check(
    plan: &Plan,
    first: &StepResult,
    line: usize,
    failed: usize,
    edit: &Edit,
) -> Result<(), UpdateError> {
    let own = plan.cases.iter().find(|case| case.name == first.case);
    let Some(Case { row, .. }) = own.filter(|case| !case.row.is_none()) else {
        return Ok(());
    };
    let included = edit.slot.frame.file().map(|file| file.text.as_str());
    let source = Vec::from_iter(included.unwrap_or(plan.source.content()).lines());
    let written = |number: usize| source.get(number - 1).copied().unwrap_or_default();
    let old = Vec::from_iter(edit.slot.lines.clone().map(written));
    let new = Vec::from_iter(edit.lines.iter().map(|line| match line {
        EditLine::Kept(number) => written(*number),
        EditLine::New { text, .. } => text,
    }));
    for cell in row.cells.iter() {
        let is_in = |lines: &[&str]| lines.iter().any(|line| line.contains(&cell.text));
        if is_in(&old) && !is_in(&new) {
            return Err(UpdateError::Cell(cell.text.clone()));
        }
    }
    let has_step = |case: &&Case| {
        case.settings.page.skip.is_none() && case.steps().any(|step| step.page_line() == line)
    };
    if plan.cases.iter().filter(has_step).count() > failed {
        return Err(UpdateError::OtherRows);
    }
    Ok(())
}
