//! Changes for all pages of a directory: a chain, and what most of them have anyway.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::change::{Attempt, Change, Changes};
use super::search::Search;
use super::trial::Outcome;
use super::{Stop, layout, suggest};
use crate::plan::{Kind, page_files};
use crate::run::StepResult;

/// A chain runs on one core, and so is the dearest trial. Many commands that nearly all pass are
/// spared it.
const MANY_MATCHES: usize = 200;
const MATCHES_FOR_A_FAILURE: usize = 20;

/// Tries the pages of each directory as chapters. Returns those that are a chain now.
pub(super) fn chain(search: &mut Search) -> Result<Vec<Vec<usize>>, Stop> {
    let mut directories: BTreeMap<&Path, Vec<usize>> = BTreeMap::new();
    for (index, path) in search.start.paths.iter().enumerate() {
        directories
            .entry(path.parent().unwrap_or(path))
            .or_default()
            .push(index);
    }
    directories.retain(|_, _| !search.start.given.has("chain"));
    let attempts = directories
        .into_iter()
        .filter_map(|(directory, pages)| as_chain(search, directory, pages));
    search.make_and_keep(attempts.collect(), 1)
}

fn as_chain(search: &Search, directory: &Path, pages: Vec<usize>) -> Option<Attempt> {
    let start = search.start;
    let mut chapters = pages
        .iter()
        .filter(|index| start.pages[**index].commands > 0);
    let first = *chapters.next()?;
    chapters.find(|index| needs_earlier_page(search, &pages, **index))?;
    let outcomes = || pages.iter().map(|index| &search.pages[*index].outcome);
    let matches = outcomes().flat_map(Outcome::matches).count();
    let failures = outcomes().flat_map(Outcome::failed).count();
    let has_little_to_gain =
        matches >= MANY_MATCHES && (1..matches / MATCHES_FOR_A_FAILURE).contains(&failures);
    if has_little_to_gain {
        return None;
    }
    let mut changes = Changes::from([Change::Chain(directory.to_owned())]);
    // A chapter that only prepares the others has had no reason to run.
    if search.pages[first].outcome.blocks.is_empty() {
        let selection = suggest::still_open(&start.pages[first].selection, &Changes::new(), start);
        changes.extend(selection.unwrap_or_default());
    }
    // One shell has one directory to start in.
    let mut kept = pages.iter().flat_map(|index| &search.pages[*index].changes);
    changes.extend(kept.find(|change| change.is_workdir()).cloned());
    Some(Attempt { pages, changes })
}

fn needs_earlier_page(search: &Search, pages: &[usize], index: usize) -> bool {
    let outcome = &search.pages[index].outcome;
    // Apart from that page, `cat` would supply the file, and check nothing.
    let shows_result = |step: &StepResult| {
        let mut earlier = pages.iter().filter(|other| **other < index);
        let file = page_files::printed_file(&step.label).filter(|_| step.kind == Kind::File);
        file.is_some_and(|file| {
            earlier.any(|other| {
                search.start.pages[*other]
                    .named
                    .contains(&*file.to_string_lossy())
            })
        })
    };
    outcome.failed().any(suggest::may_lack_preparation) || outcome.steps.iter().any(shows_result)
}

/// Gives a directory's other pages what most of them have, where that loses nothing. The rc file
/// then names the directory, and a new page there is read as its neighbours are.
pub(super) fn spread(search: &mut Search) -> Result<(), Stop> {
    let changes = search.gains.keys().filter(|change| !change.is_chain());
    let habits = Vec::from_iter(changes.map(|change| (change, pages_to_give(search, change))));
    let attempts = search.attempts(|index| {
        let own = habits.iter().filter(|(_, pages)| pages.contains(&index));
        own.map(|(change, _)| (*change).clone()).collect()
    });
    search.make_and_keep(attempts, 0).map(drop)
}

fn pages_to_give(search: &Search, change: &Change) -> BTreeSet<usize> {
    let start = search.start;
    let has = |index: &usize| search.pages[*index].changes.contains(change);
    let (holders, mut others): (BTreeSet<_>, BTreeSet<_>) = (0..search.pages.len()).partition(has);
    let directory =
        layout::common_directory(holders.iter().map(|index| start.paths[*index].as_path()));
    others.retain(|index| start.paths[*index].starts_with(&directory));
    let rivals = match change {
        // These change nothing on a page that lacks their words.
        Change::FileCue(_) | Change::OutputCue(_) => 1,
        _ => others
            .iter()
            .filter(|index| start.pages[**index].commands > 0)
            .count(),
    };
    let one = Changes::from([change.clone()]);
    others.retain(|index| {
        rivals < holders.len()
            && !start.pages[*index].unsafe_cues.contains(change)
            && suggest::still_open(&one, &search.pages[*index].changes, start).is_some()
    });
    others
}
