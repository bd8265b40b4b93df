//! Writes the rc file, and a baseline that has all that fails in any of several runs.

use std::collections::BTreeSet;
use std::fs;

use super::Stop;
use super::search::Search;
use super::trial::{self, Outcome, is_match, key};
use crate::cli::init::{self, RcFile};
use crate::plan::Kind;
use crate::report::{Counts, adoption, console};
use crate::run::StepResult;
use crate::settings::RC_FILE_NAME;

/// A command with one of these may match its page by chance.
const CHANCE: [&str; 4] = ["shuf", "rand", "RANDOM", "sort -R"];
/// How often such a command must match again.
const MOST_REPEATS: usize = 4;

/// Leaves both files or neither. Returns the gate's counts, and its known links and invalid blocks,
/// which no trial fails.
pub(super) fn write(search: &Search) -> Result<(Counts, Vec<StepResult>), Stop> {
    let (start, rc) = (search.start, search.rc_file());
    let announce = || {
        console::out(&adoption::progress(
            "Running the gate, for its baseline",
            start.pages.len(),
            None,
        ))
    };
    let mut has_rc_file = false;
    announce();
    let gate = trial::run_gate(start, &rc, None).and_then(|(_, mut outcomes)| {
        let own = start
            .pages
            .iter()
            .map(|page| outcomes.remove(&page.path).unwrap_or_default());
        repeat_doubtful(search, &rc, &Vec::from_iter(own))?;
        init::create(&rc.text())?;
        has_rc_file = true;
        // Pages now see both files.
        announce();
        trial::run_gate(start, &rc, None)
    });
    if !gate
        .as_ref()
        .is_ok_and(|(summary, _)| summary.counts.proved.compared > 0)
    {
        let _ = fs::remove_file(&start.given.baseline);
        if has_rc_file {
            let _ = fs::remove_file(RC_FILE_NAME);
        }
    }
    let (summary, outcomes) = gate?;
    let mut known = Vec::from_iter(outcomes.into_values().flat_map(|outcome| outcome.steps));
    known.retain(|step| step.is_known && matches!(step.kind, Kind::Link | Kind::Block));
    known.sort_by(|left, right| key(left).cmp(&key(right)));
    Ok((summary.counts, known))
}

/// Gives the commands that may have matched by chance more chances to fail, and so to be known.
fn repeat_doubtful(search: &Search, rc: &RcFile, first: &[Outcome]) -> Result<(), Stop> {
    let start = search.start;
    let mut doubtful = BTreeSet::new();
    for (index, outcome) in first.iter().enumerate() {
        let failed_before = BTreeSet::from_iter(search.pages[index].outcome.failed().map(key));
        let is_doubtful = |step: &&StepResult| {
            failed_before.contains(&key(step))
                || CHANCE.iter().any(|word| step.label.contains(word))
        };
        let matches = outcome.steps.iter().filter(|step| is_match(step));
        doubtful.extend(matches.filter(is_doubtful).map(|step| (index, key(step))));
    }
    for _ in 0..MOST_REPEATS {
        let mut units = search.units();
        units.retain(|pages| doubtful.iter().any(|(index, _)| pages.contains(index)));
        let pages = BTreeSet::from_iter(units.concat());
        if pages.is_empty() {
            break;
        }
        console::out(&adoption::progress(
            "Repeating what may have passed by chance",
            pages.len(),
            None,
        ));
        let (_, outcomes) = trial::run_gate(start, rc, Some(&pages))?;
        doubtful.retain(|(index, place)| {
            let mut steps = outcomes
                .get(&start.pages[*index].path)
                .into_iter()
                .flat_map(|outcome| &outcome.steps);
            steps.any(|step| key(step) == *place && is_match(step))
        });
    }
    Ok(())
}
