//! Tolerances for the commands whose output differed between two runs, and for no others.

use std::collections::HashMap;
use std::time::Duration;

use super::Stop;
use super::change::{Change, Changes};
use super::search::Search;
use super::trial::{Outcome, is_match, key};
use crate::cli::init::exactly;
use crate::expect::{Tolerance, Tolerances, differ_in_each};
use crate::os::interrupt;
use crate::run::{Failure, StepResult};

/// Between two runs, so that a clock that shows seconds has moved.
const PAUSE: Duration = Duration::from_secs(1);

/// Runs those pages again that a tolerance could help.
pub(super) fn tolerate(search: &mut Search) -> Result<(), Stop> {
    let first = Vec::from_iter(search.pages.iter().map(|page| page.outcome.clone()));
    let cures = |index: &usize| first[*index].failed().filter_map(cure);
    let mut units = search.units();
    units.retain(|pages| pages.iter().flat_map(cures).next().is_some());
    if units.is_empty() {
        return Ok(());
    }
    let shows_time = units
        .iter()
        .flatten()
        .flat_map(cures)
        .any(|kinds| kinds.contains(Tolerance::Time));
    if shows_time && !interrupt::pause(PAUSE) {
        return Err(Stop::Interrupted);
    }
    search.run_again(units, "Running pages again, to see what varies")?;
    let attempts = search.attempts(|index| tolerances(&first[index], &search.pages[index].outcome));
    search.make_and_keep(attempts, 1).map(drop)
}

/// What would let the step pass, if its output is its only fault.
fn cure(step: &StepResult) -> Option<Tolerances> {
    match step.failures() {
        [Failure::Mismatch { diff, .. }] if !diff.cure.is_empty() => Some(diff.cure),
        _ => None,
    }
}

fn tolerances(first: &Outcome, second: &Outcome) -> Changes {
    let earlier: HashMap<_, _> = first.steps.iter().map(|step| (key(step), step)).collect();
    let mut changes = Changes::new();
    for step in &second.steps {
        let Some(other) = earlier.get(&key(step)) else {
            continue;
        };
        let (failed, kinds) = match (cure(step), cure(other)) {
            (Some(kinds), Some(_)) if differ_in_each(&other.output, &step.output, kinds) => {
                (step, kinds)
            }
            // One run printed just what the page shows.
            (Some(kinds), None) if is_match(other) => (step, kinds),
            (None, Some(kinds)) if is_match(step) => (*other, kinds),
            _ => continue,
        };
        if !kinds.contains(Tolerance::Status) {
            let globs = printers(failed, second).map(|glob| format!("{kinds}@{glob}"));
            changes.extend(globs.map(Change::Tolerate));
        }
    }
    changes
}

/// A glob for each command that had a part in the step's output.
fn printers(step: &StepResult, outcome: &Outcome) -> impl Iterator<Item = String> {
    let printed_by = globset::Glob::new(&step.printed_by).map(|glob| glob.compile_matcher());
    let mut blocks = outcome.blocks.iter();
    let block = blocks.find(|block| {
        block
            .iter()
            .any(|(file, line, _)| *file == step.file && *line >= step.line)
    });
    let commands = block.into_iter().flatten().map(|(_, _, command)| command);
    commands
        .filter(move |command| {
            printed_by
                .as_ref()
                .is_ok_and(|glob| glob.is_match(command.text.trim()))
        })
        .map(exactly)
}
