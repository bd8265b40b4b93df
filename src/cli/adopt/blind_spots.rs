//! Settings under which a page would still pass if a program stopped writing a file or a line.

use super::Stop;
use super::change::{Attempt, Change, Changes};
use super::search::Search;
use super::trial::{Outcome, is_match};
use crate::cli::init::survey::OTHER_COMMENT;
use crate::run::StepResult;

/// Whether `change` is of a kind that makes something optional which a run of the page has made.
pub(super) fn hides(change: &Change, outcome: &Outcome) -> bool {
    let prints_remark = |step: &StepResult| {
        let mut lines = step.output.split(|byte| *byte == b'\n');
        is_match(step) && lines.any(|line| line.starts_with(OTHER_COMMENT.as_bytes()))
    };
    let mut steps = outcome.steps.iter();
    match change {
        Change::Comment(_) => steps.any(prints_remark),
        _ => change.supplies_files() && steps.any(|step| step.found_page_file),
    }
}

/// Takes such settings from their pages. They are `init`'s, or were harmless until another change
/// made more commands work.
pub(super) fn close(search: &mut Search) -> Result<(), Stop> {
    for change in inherited(search) {
        if search.pages.iter().any(|one| hides(&change, &one.outcome)) {
            search.disinherited.insert(change.name());
            for page in &mut search.pages {
                page.changes.insert(change.clone());
            }
        }
    }
    let mut suspects = search.attempts(|index| {
        let page = &search.pages[index];
        let own = page.changes.iter();
        own.filter(|change| hides(change, &page.outcome))
            .cloned()
            .collect()
    });
    if suspects.is_empty() {
        return Ok(());
    }
    for Attempt { pages, changes } in &suspects {
        for &index in pages {
            search.pages[index].changes = &search.pages[index].changes - changes;
        }
    }
    let units = suspects.iter().map(|one| one.pages.clone()).collect();
    search.run_again(units, "Running pages without what would hide a change")?;
    // Of a page's several ways to show files, some may be innocent.
    suspects.retain(|one| one.changes.len() > 1);
    while !suspects.is_empty() {
        let next = |one: &mut Attempt| Attempt {
            pages: one.pages.clone(),
            changes: Changes::from_iter(one.changes.pop_first()),
        };
        search.make_and_keep(suspects.iter_mut().map(next).collect(), 1)?;
        suspects.retain(|one| !one.changes.is_empty());
    }
    Ok(())
}

/// The guesses of `init` that may hide something. A flag is the user's own word.
fn inherited(search: &Search) -> Vec<Change> {
    let start = search.start;
    let files = start.rc.values("page-files").into_iter();
    let remarks = start.rc.values("comment").into_iter();
    let remarks = remarks.map(|_| Change::Comment(OTHER_COMMENT));
    let all = files.map(Change::PageFiles).chain(remarks);
    all.filter(|change| !start.given.has(change.name()))
        .collect()
}
