//! Pairs expected lines with lines of output, one to one and in any order.

use std::collections::{HashMap, VecDeque};

use super::lines::Lines;
use super::pattern::{Pattern, key_of};
use super::{Rules, Verdict};

/// How many comparisons a search may take where it only improves a diff.
const SEARCH_BUDGET: usize = 4_000_000;
/// So many patterns are searched for in any case.
const FEW_PATTERNS: usize = 4;

pub(crate) fn check<'a>(
    mut patterns: Vec<Pattern<'a>>,
    commentary: Vec<Pattern<'a>>,
    lines: &Lines,
    rules: &Rules,
) -> Verdict {
    patterns.extend(compared_comments(&patterns, commentary, lines, rules));
    let has_gap = patterns.iter().any(Pattern::is_gap);
    let wanted: Vec<_> = patterns.iter().filter(|line| !line.is_gap()).collect();
    let scope = if has_gap {
        lines.len()
    } else {
        wanted.len().min(lines.len())
    };
    if Pairing::new(&wanted, lines, vec![true; scope], rules).pair_all() {
        Verdict::covering(has_gap || wanted.len() == lines.len())
    } else {
        Verdict::Mismatch
    }
}

/// The comment lines of the commentary that count as expected output: those that the command
/// printed, and one more for each comment line that it printed and that nothing accounts for.
pub(crate) fn compared_comments<'a>(
    patterns: &[Pattern<'a>],
    mut commentary: Vec<Pattern<'a>>,
    lines: &Lines,
    rules: &Rules,
) -> Vec<Pattern<'a>> {
    commentary.retain(|pattern| !pattern.is_blank());
    if commentary.is_empty() {
        return commentary;
    }
    let firm = patterns.iter().filter(|pattern| !pattern.is_gap());
    let all: Vec<_> = firm.chain(&commentary).collect();
    let first_comment = all.len() - commentary.len();
    let scope = if rules.mode.is_open_ended() && first_comment == patterns.len() {
        all.len().min(lines.len())
    } else {
        lines.len()
    };
    let mut pairing = Pairing::new(&all, lines, vec![true; scope], rules);
    pairing.pair_most();
    let mut spare: HashMap<&str, usize> = HashMap::new();
    // As in order, a last gap takes whatever is left.
    if !patterns.last().is_some_and(Pattern::is_gap) {
        for line in pairing.free_lines() {
            if let Some(mark) = rules.comment_mark(&lines.at(line).shown()) {
                *spare.entry(mark).or_default() += 1;
            }
        }
    }
    let partners = pairing.partners.split_off(first_comment);
    let mut compared = Vec::new();
    for (comment, partner) in commentary.into_iter().zip(partners) {
        if partner.is_none() {
            match comment.comment_mark().and_then(|mark| spare.get_mut(mark)) {
                Some(count) if *count > 0 => *count -= 1,
                _ => continue,
            }
        }
        compared.push(comment);
    }
    compared
}

/// A matching in the graph of which pattern accepts which line.
pub(crate) struct Pairing<'a> {
    patterns: &'a [&'a Pattern<'a>],
    lines: &'a Lines<'a>,
    /// For each pattern, its line.
    pub partners: Vec<Option<usize>>,
    /// For each line that is taken, its pattern.
    owners: HashMap<usize, usize>,
    is_free: Vec<bool>,
    first_free: usize,
}

impl<'a> Pairing<'a> {
    /// Pairs what can be looked up by its text. Only lines that `is_free` marks take part.
    pub(crate) fn new(
        patterns: &'a [&'a Pattern<'a>],
        lines: &'a Lines<'a>,
        is_free: Vec<bool>,
        rules: &Rules,
    ) -> Self {
        let mut pairing = Self {
            patterns,
            lines,
            partners: vec![None; patterns.len()],
            owners: HashMap::new(),
            is_free,
            first_free: 0,
        };
        let mut waiting: HashMap<_, VecDeque<usize>> = HashMap::new();
        for (index, pattern) in patterns.iter().enumerate() {
            if let Some(key) = pattern.key() {
                waiting.entry(key).or_default().push_back(index);
            }
        }
        for line in 0..pairing.is_free.len() {
            if pairing.is_free[line]
                && !waiting.is_empty()
                && let Some(queue) = waiting.get_mut(&*key_of(lines.at(line), rules))
                && let Some(&pattern) = queue.front()
                && pairing.fits(pattern, line)
            {
                queue.pop_front();
                pairing.take(pattern, line);
            }
        }
        pairing
    }

    /// Whether every pattern can have a line.
    pub(crate) fn pair_all(&mut self) -> bool {
        let unpaired = self.unpaired();
        unpaired.into_iter().all(|pattern| self.augment(pattern))
    }

    /// Finds lines for as many patterns as a bounded search can, wildcards first.
    pub(crate) fn pair_most(&mut self) {
        let mut unpaired = self.unpaired();
        unpaired.sort_by_key(|&pattern| self.patterns[pattern].literal().is_some());
        let mut failures_left = (SEARCH_BUDGET / self.is_free.len().max(1)).max(FEW_PATTERNS);
        for pattern in unpaired {
            if failures_left == 0 {
                break;
            }
            if !self.augment(pattern) {
                failures_left -= 1;
            }
        }
    }

    pub(crate) fn free_lines(&self) -> impl Iterator<Item = usize> {
        (self.first_free..self.is_free.len()).filter(|&line| self.is_free[line])
    }

    fn unpaired(&self) -> Vec<usize> {
        (0..self.patterns.len())
            .filter(|&pattern| self.partners[pattern].is_none())
            .collect()
    }

    fn fits(&self, pattern: usize, line: usize) -> bool {
        self.patterns[pattern].matches(self.lines.at(line))
    }

    /// Gives `line` to `pattern`, and returns the line that it had.
    fn take(&mut self, pattern: usize, line: usize) -> Option<usize> {
        self.owners.insert(line, pattern);
        self.is_free[line] = false;
        while self.is_free.get(self.first_free) == Some(&false) {
            self.first_free += 1;
        }
        self.partners[pattern].replace(line)
    }

    /// Finds `start` a line, moving other patterns to other lines if it must.
    fn augment(&mut self, start: usize) -> bool {
        // For each taken line that the search has reached, the pattern that wants it.
        let mut wanted_by = HashMap::new();
        let mut unreached: Option<Vec<usize>> = None;
        let mut queue = VecDeque::from([start]);
        while let Some(pattern) = queue.pop_front() {
            let free = self.free_lines().find(|&line| self.fits(pattern, line));
            if let Some(line) = free {
                let mut given_up = self.take(pattern, line);
                while let Some(line) = given_up {
                    given_up = self.take(wanted_by[&line], line);
                }
                return true;
            }
            let taken =
                unreached.get_or_insert_with(|| self.partners.iter().flatten().copied().collect());
            for line in taken.extract_if(.., |line| self.fits(pattern, *line)) {
                wanted_by.insert(line, pattern);
                queue.push_back(self.owners[&line]);
            }
        }
        false
    }
}
