//! The order in which changes are tried for one page, or for the pages of one chain.

use std::collections::BTreeSet;

use super::Stop;
use super::change::{Attempt, Change, Changes};
use super::search::{Page, Search, Verdict};
use super::start::Start;
use super::suggest;
use super::trial::{Outcome, key};

const MOST_ROUNDS: usize = 16;

struct Climber {
    pages: Vec<usize>,
    tried_readings: BTreeSet<Changes>,
    tried_aids: BTreeSet<Changes>,
    /// The reading that is being tried.
    reading: Option<Changes>,
    /// What that came to, if it gained nothing alone: its commands may only lack their files.
    drawn: Option<Vec<Outcome>>,
    /// The outcomes before the last reading. All aids have been tried on their failures.
    settled: Vec<Outcome>,
    /// What has gained, and is not kept yet: a directory waits until the others have been tried.
    best: Option<(Attempt, Verdict)>,
}

/// Tries what the pages of each unit suggest, until nothing is left or the budget is spent.
pub(super) fn climb(search: &mut Search, units: Vec<Vec<usize>>) -> Result<(), Stop> {
    let mut climbers = Vec::from_iter(units.into_iter().map(Climber::new));
    for _ in 0..MOST_ROUNDS {
        if search.budget == 0 {
            break;
        }
        let mut attempts = Vec::new();
        climbers.retain_mut(|climber| {
            let next = climber.next(search.start, &search.pages);
            next.map(|attempt| attempts.push(attempt)).is_some()
        });
        let verdicts = search.make(&attempts)?;
        for ((climber, attempt), verdict) in climbers.iter_mut().zip(attempts).zip(verdicts) {
            if let Some(verdict) = verdict {
                climber.learn(attempt, verdict);
            }
            if !climber.awaits_directory(search) {
                climber.keep_best(search);
            }
        }
    }
    for climber in &mut climbers {
        climber.keep_best(search);
    }
    Ok(())
}

impl Climber {
    fn new(pages: Vec<usize>) -> Self {
        Self {
            settled: vec![Outcome::default(); pages.len()],
            pages,
            tried_readings: BTreeSet::new(),
            tried_aids: BTreeSet::new(),
            reading: None,
            drawn: None,
            best: None,
        }
    }

    fn learn(&mut self, attempt: Attempt, verdict: Verdict) {
        if verdict.gain > self.best.as_ref().map_or(0, |(_, best)| best.gain) {
            self.best = Some((attempt, verdict));
        } else if self.reading.is_some() {
            self.drawn.get_or_insert(verdict.outcomes);
        }
    }

    fn awaits_directory(&self, search: &Search) -> bool {
        let is_directory = |changes: &Changes| changes.iter().any(Change::is_workdir);
        let mut aids = self.untried_aids(search.start, &search.pages);
        self.best
            .as_ref()
            .is_some_and(|(attempt, _)| is_directory(&attempt.changes))
            && aids
                .next()
                .is_some_and(|aid| aid.len() == 1 && is_directory(&aid))
    }

    fn keep_best(&mut self, search: &mut Search) {
        if let Some((attempt, verdict)) = self.best.take() {
            (self.reading, self.drawn) = (None, None);
            search.keep(&attempt, verdict);
        }
    }

    fn next(&mut self, start: &Start, all: &[Page]) -> Option<Attempt> {
        let changes = self
            .next_aid(start, all)
            .or_else(|| self.next_reading(start, all))?;
        Some(Attempt {
            pages: self.pages.clone(),
            changes,
        })
    }

    fn next_reading(&mut self, start: &Start, all: &[Page]) -> Option<Changes> {
        self.settled = Vec::from_iter(self.pages.iter().map(|index| all[*index].outcome.clone()));
        self.tried_aids.clear();
        self.drawn = None;
        let pages = Vec::from_iter(self.pages.iter().map(|index| &start.pages[*index]));
        let readings = suggest::readings(&pages, &self.settled);
        let kept = self.kept(all);
        let mut open = readings
            .iter()
            .filter_map(|reading| suggest::still_open(reading, &kept, start));
        self.reading = open.find(|reading| self.tried_readings.insert(reading.clone()));
        self.reading.clone()
    }

    /// After a draw, this is the reading with an aid for the failures that it has added.
    fn next_aid(&mut self, start: &Start, all: &[Page]) -> Option<Changes> {
        let mut aid = self.untried_aids(start, all).next()?;
        self.tried_aids.insert(aid.clone());
        aid.extend(self.reading.iter().flatten().cloned());
        Some(aid)
    }

    fn untried_aids(&self, start: &Start, all: &[Page]) -> impl Iterator<Item = Changes> {
        let kept = self.kept(all);
        let mut aids = Vec::new();
        for (position, &index) in self.pages.iter().enumerate() {
            let outcome = self
                .drawn
                .as_ref()
                .map_or(&all[index].outcome, |drawn| &drawn[position]);
            let old = BTreeSet::from_iter(self.settled[position].failed().map(key));
            let mut failed = Vec::from_iter(outcome.failed());
            failed.retain(|step| {
                !old.contains(&key(step)) && (step.compared || self.drawn.is_none())
            });
            let own = suggest::aids(&start.pages[index], &failed);
            aids.extend(
                own.iter()
                    .filter_map(|aid| suggest::still_open(aid, &kept, start)),
            );
        }
        // A command may need several at once, but can have only one directory.
        let mut together = Changes::from_iter(aids.iter().flatten().cloned());
        together.retain(|change| !change.is_workdir());
        together.extend(
            aids.iter()
                .flatten()
                .find(|change| change.is_workdir())
                .cloned(),
        );
        aids.extend(Some(together).filter(|together| !together.is_empty()));
        aids.into_iter()
            .filter(|aid| !self.tried_aids.contains(aid))
    }

    /// What all its pages have.
    fn kept(&self, all: &[Page]) -> Changes {
        let each = self.pages.iter().map(|index| all[*index].changes.clone());
        each.reduce(|left, right| &left & &right)
            .unwrap_or_default()
    }
}
