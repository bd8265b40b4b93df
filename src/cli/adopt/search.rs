//! Tries changes, and keeps those under which more commands match and no comparison is lost.
//!
//! Pages do not affect each other, so one run tries another change on each. A search so takes as
//! many runs as its neediest page has changes to try, however many pages there are.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;
use std::time::Duration;

use super::Stop;
use super::blind_spots;
use super::change::{Attempt, Change, Changes};
use super::layout::{self, Gain};
use super::start::Start;
use super::trial::{self, Outcome};
use crate::cli::init::{RcFile, survey};
use crate::diagnostic::wording::counted;
use crate::report::adoption::{self, Trade};
use crate::report::console;
use crate::run::StepResult;
use crate::syntax::script::Command;

/// Guessing ends once it has run each command of the pages this often, on average.
const RUNS_FOR_GUESSES: usize = 5;
/// Pages with fewer commands are searched as if they had this many.
const FEWEST_COMMANDS: usize = 200;
/// How much longer a command may take on a terminal.
const SLOWDOWN: u32 = 5;
const LEAST_PATIENCE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct Page {
    pub changes: Changes,
    pub outcome: Outcome,
    /// Of the attempts that lost a comparison, the one with the most matches, after their number.
    pub best_refused: (usize, Changes),
}

/// What an attempt came to. It has none if a comparison was lost.
pub(super) struct Verdict {
    pub gain: usize,
    /// Whether a step fails that passed without a comparison.
    pub breaks: bool,
    pub outcomes: Vec<Outcome>,
}

pub(super) struct Search<'a> {
    pub start: &'a Start<'a>,
    /// In the order of the start's pages.
    pub pages: Vec<Page>,
    pub gains: BTreeMap<Change, Gain>,
    pub allowed: BTreeSet<String>,
    /// The settings of the start that do not suit all pages, and so count among their changes.
    pub disinherited: BTreeSet<&'static str>,
    /// How many more commands may run for guesses.
    pub budget: usize,
}

impl<'a> Search<'a> {
    pub(super) fn begin(start: &'a Start<'a>) -> Result<Self, Stop> {
        let called = start.pages.iter().flat_map(|page| &page.programs);
        let commands: usize = start.pages.iter().map(|page| page.commands).sum();
        let mut search = Self {
            start,
            pages: start.pages.iter().map(|_| Page::default()).collect(),
            gains: BTreeMap::new(),
            allowed: called
                .filter(|name| start.allowable.contains(name))
                .cloned()
                .collect(),
            disinherited: BTreeSet::new(),
            budget: RUNS_FOR_GUESSES * commands.max(FEWEST_COMMANDS),
        };
        search.run_again(search.units(), "Running the pages as `init` would")?;
        Ok(search)
    }

    /// The pages of a chain are one, and each other page is its own.
    pub(super) fn units(&self) -> Vec<Vec<usize>> {
        let mut chains: BTreeMap<Option<&Change>, Vec<usize>> = BTreeMap::new();
        let mut units = Vec::new();
        for (index, page) in self.pages.iter().enumerate() {
            match page.changes.iter().find(|change| change.is_chain()) {
                None if !self.start.settings.chain => units.push(vec![index]),
                chain => chains.entry(chain).or_default().push(index),
            }
        }
        units.extend(chains.into_values());
        units
    }

    /// Each unit with the changes for any of its pages.
    pub(super) fn attempts(&self, changes_of: impl Fn(usize) -> Changes) -> Vec<Attempt> {
        let attempt = |pages: Vec<usize>| Attempt {
            changes: pages.iter().copied().flat_map(&changes_of).collect(),
            pages,
        };
        let attempts = self.units().into_iter().map(attempt);
        attempts
            .filter(|attempt| !attempt.changes.is_empty())
            .collect()
    }

    pub(super) fn run_again(&mut self, units: Vec<Vec<usize>>, what: &str) -> Result<(), Stop> {
        console::out(&adoption::progress(what, units.concat().len(), None));
        for (index, outcome) in self.run(&self.changes(), units)? {
            self.pages[index].outcome = outcome;
        }
        Ok(())
    }

    /// Makes all attempts in one run.
    pub(super) fn make(&mut self, attempts: &[Attempt]) -> Result<Vec<Option<Verdict>>, Stop> {
        if attempts.is_empty() {
            return Ok(Vec::new());
        }
        let mut changes = self.changes();
        for attempt in attempts {
            for &index in &attempt.pages {
                changes[index] = attempt.added_to(&changes[index]);
            }
        }
        let units = Vec::from_iter(attempts.iter().map(|attempt| attempt.pages.clone()));
        let tried = attempts.iter().flat_map(|attempt| &attempt.changes);
        let flags = BTreeSet::from_iter(tried.map(|change| format!("--{}", change.name())));
        let what = format!("Trying {}", Vec::from_iter(flags).join(", "));
        console::out(&adoption::progress(
            &what,
            units.concat().len(),
            Some(self.matches().count()),
        ));
        match self.run(&changes, units) {
            Ok(mut outcomes) => Ok(attempts
                .iter()
                .map(|one| self.weigh(one, &mut outcomes))
                .collect()),
            Err(Stop::Refused(_)) if attempts.len() == 1 => Ok(vec![None]),
            // One of them does not go with a page's own settings, and must not spoil the others.
            Err(Stop::Refused(_)) => {
                let (front, back) = attempts.split_at(attempts.len() / 2);
                Ok(self
                    .make(front)?
                    .into_iter()
                    .chain(self.make(back)?)
                    .collect())
            }
            Err(stop) => Err(stop),
        }
    }

    /// Keeps those that gain `least` commands or more, and returns their pages.
    pub(super) fn make_and_keep(
        &mut self,
        attempts: Vec<Attempt>,
        least: usize,
    ) -> Result<Vec<Vec<usize>>, Stop> {
        let verdicts = self.make(&attempts)?;
        let mut kept = Vec::new();
        for (attempt, verdict) in attempts.into_iter().zip(verdicts) {
            let is_worth = |one: &Verdict| one.gain >= least.max(usize::from(one.breaks));
            if let Some(verdict) = verdict.filter(is_worth) {
                self.keep(&attempt, verdict);
                kept.push(attempt.pages);
            }
        }
        Ok(kept)
    }

    pub(super) fn keep(&mut self, attempt: &Attempt, verdict: Verdict) {
        for change in &attempt.changes {
            let gain = self.gains.entry(change.clone()).or_default();
            gain.commands += verdict.gain;
            gain.is_shared |= verdict.gain > 0 && attempt.changes.len() > 1;
        }
        for (index, outcome) in attempt.pages.iter().zip(verdict.outcomes) {
            let page = &mut self.pages[*index];
            page.changes = attempt.added_to(&page.changes);
            page.outcome = outcome;
        }
    }

    pub(super) fn matches(&self) -> impl Iterator<Item = &StepResult> {
        self.pages.iter().flat_map(|page| page.outcome.matches())
    }

    /// What would make more commands pass, at a price that is the user's to accept.
    pub(super) fn trades(&self) -> Vec<Trade> {
        let trade = |(page, path): (&Page, &PathBuf)| {
            let (matches, changes) = &page.best_refused;
            let lines = changes
                .iter()
                .map(|change| format!("{}={}", change.name(), change.value()));
            Some(Trade {
                gain: matches
                    .checked_sub(page.outcome.matches().count())
                    .filter(|gain| *gain > 0)?,
                page: path.clone(),
                settings: Vec::from_iter(lines).join(", "),
            })
        };
        self.pages
            .iter()
            .zip(&self.start.paths)
            .filter_map(trade)
            .collect()
    }

    pub(super) fn rc_file(&self) -> RcFile {
        self.rc_with(&self.changes())
    }

    fn rc_with(&self, changes: &[Changes]) -> RcFile {
        let mut rc = self.start.rc.clone();
        self.disinherited.iter().for_each(|name| rc.remove(name));
        let known = rc.values("sandbox-allow");
        let added = Vec::from_iter(self.allowed.iter().filter(|name| !known.contains(name)));
        let calls_one = |step: &&StepResult| {
            survey::programs_of(&Command::new(step.label.to_string()))
                .any(|name| added.contains(&&name))
        };
        let gain = counted(self.matches().filter(calls_one).count(), "command");
        let reason = format!(
            "These are the project's own, or the layers hold their effects. It gained {gain}."
        );
        rc.set_list("sandbox-allow", &added, reason);
        let reason = "What fails today. Any other failure fails the run.";
        rc.set("baseline", &self.start.given.baseline, reason);
        let pages = Vec::from_iter(
            self.start
                .paths
                .iter()
                .map(|path| path.as_path())
                .zip(changes),
        );
        layout::write(&mut rc, &pages, &self.gains);
        rc
    }

    fn changes(&self) -> Vec<Changes> {
        self.pages.iter().map(|page| page.changes.clone()).collect()
    }

    /// Runs `units`, and again those in which a script was refused a program that may be allowed.
    fn run(
        &mut self,
        changes: &[Changes],
        mut units: Vec<Vec<usize>>,
    ) -> Result<HashMap<usize, Outcome>, Stop> {
        let mut outcomes = HashMap::new();
        while !units.is_empty() {
            let pages = BTreeSet::from_iter(units.concat());
            let mut rc = self.rc_with(changes);
            for &index in &pages {
                self.limit_waits(&mut rc, index, &changes[index]);
            }
            outcomes.extend(trial::run(self.start, &rc, &pages)?);
            let commands = pages
                .iter()
                .flat_map(|index| &outcomes[index].blocks)
                .flatten();
            self.budget = self.budget.saturating_sub(commands.count());
            let known = self.allowed.clone();
            units.retain(|pages| {
                let mut refused = Vec::from_iter(
                    pages
                        .iter()
                        .flat_map(|index| outcomes[index].refused_programs()),
                );
                refused.retain(|name| self.start.allowable.contains(name) && !known.contains(name));
                self.allowed.extend(refused.iter().cloned());
                !refused.is_empty()
            });
        }
        Ok(outcomes)
    }

    /// On a terminal, each command that reads its input waits until it times out.
    fn limit_waits(&self, rc: &mut RcFile, index: usize, changes: &Changes) {
        let page = &self.pages[index];
        if changes.difference(&page.changes).eq([&Change::Terminal]) {
            let slowest = page.outcome.steps.iter().map(|step| step.duration).max();
            let patience = (slowest.unwrap_or_default() * SLOWDOWN).max(LEAST_PATIENCE);
            let timeout = patience.min(self.start.settings.block.timeout);
            rc.start_section(&layout::glob_for_one(&self.start.paths[index]));
            rc.set("timeout", &format!("{}ms", timeout.as_millis()), "");
        }
    }

    fn weigh(
        &mut self,
        attempt: &Attempt,
        outcomes: &mut HashMap<usize, Outcome>,
    ) -> Option<Verdict> {
        let supplies_files = attempt.changes.iter().any(Change::supplies_files);
        let mut verdict = Verdict {
            gain: 0,
            breaks: false,
            outcomes: Vec::new(),
        };
        for &index in &attempt.pages {
            let outcome = outcomes.remove(&index)?;
            let before = &self.pages[index].outcome;
            // A file that was found before is another setting's doing.
            let is_to_blame = |change: &Change| {
                blind_spots::hides(change, &outcome)
                    && !(change.supplies_files() && blind_spots::hides(change, before))
            };
            if attempt.changes.iter().any(is_to_blame) {
                return None;
            }
            let Some(gain) = outcome.gain(before, &self.start.pages[index], supplies_files) else {
                let best = &mut self.pages[index].best_refused;
                if attempt.pages.len() == 1 && outcome.matches().count() > best.0 {
                    *best = (outcome.matches().count(), attempt.changes.clone());
                }
                return None;
            };
            verdict.gain += gain;
            verdict.breaks |= outcome.breaks(before);
            verdict.outcomes.push(outcome);
        }
        Some(verdict)
    }
}
