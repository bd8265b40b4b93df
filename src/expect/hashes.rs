//! Hashes that carry over: which real hash each one on the page has stood for, for later commands.

use std::borrow::Cow;
use std::collections::HashMap;

use super::align::{self, Edit};
use super::tolerance::{self, HashPair, SHORTEST_HASH};
use super::{Actual, Claim, Expected, Rules, Tolerance};

/// How much output may wait to be learnt from.
const MOST_WAITING_BYTES: usize = 64 << 20;

#[derive(Debug, Default)]
pub(crate) struct Hashes {
    /// Oldest first, by the start that all abbreviations of the page's hash share.
    pairs: HashMap<String, Vec<HashPair>>,
    /// Learning costs more than matching, and few commands have a hash. So it waits for one.
    waiting: Vec<Lesson>,
    waiting_bytes: usize,
}

#[derive(Debug)]
struct Lesson {
    text: String,
    output: Vec<u8>,
    rules: Rules,
}

impl Hashes {
    /// Notes the hashes of a command's output, even if some other part of it is wrong.
    pub(crate) fn learn(&mut self, claim: &Claim, actual: &Actual) {
        if !claim.rules.tolerates(Tolerance::Hash) || claim.text.is_empty() {
            return;
        }
        let bytes = claim.text.len() + actual.output.len();
        if self.waiting_bytes + bytes > MOST_WAITING_BYTES {
            self.catch_up();
            return self.learn_now(&Expected::new(claim.text, claim.rules), actual.output);
        }
        self.waiting_bytes += bytes;
        self.waiting.push(Lesson {
            text: claim.text.to_owned(),
            output: actual.output.to_vec(),
            rules: claim.rules.clone(),
        });
    }

    /// `command` with the real hashes in place of the page's.
    pub(crate) fn apply<'a>(&mut self, command: &'a str) -> Cow<'a, str> {
        if self.pairs.is_empty() && self.waiting.is_empty() {
            return Cow::Borrowed(command);
        }
        let mut real = String::new();
        let mut done = 0;
        for place in tolerance::hashes_in(command.as_bytes()) {
            self.catch_up();
            if let Some(hash) = self.real_for(&command[place.clone()]) {
                real.push_str(&command[done..place.start]);
                real.push_str(hash);
                done = place.end;
            }
        }
        if done == 0 {
            return Cow::Borrowed(command);
        }
        Cow::Owned(real + &command[done..])
    }

    fn real_for(&self, word: &str) -> Option<&str> {
        let is_related =
            |left: &str, right: &str| left.starts_with(right) || right.starts_with(left);
        let known = self.pairs.get(&word[..SHORTEST_HASH])?;
        let related = || known.iter().filter(|pair| is_related(&pair.page, word));
        let latest = related().next_back()?;
        if latest.page == word {
            return Some(&latest.real);
        }
        // The page may have shown the same hash at several lengths.
        let longest = related()
            .map(|pair| pair.real.as_str())
            .filter(|real| is_related(real, &latest.real))
            .max_by_key(|real| real.len())?;
        Some(&longest[..word.len().min(longest.len())])
    }

    fn catch_up(&mut self) {
        self.waiting_bytes = 0;
        for lesson in std::mem::take(&mut self.waiting) {
            self.learn_now(&Expected::new(&lesson.text, &lesson.rules), &lesson.output);
        }
    }

    fn learn_now(&mut self, expected: &Expected, output: &[u8]) {
        if tolerance::hashes_in(expected.text.as_bytes()).is_empty() {
            return;
        }
        let alignment = align::align(expected, output);
        // An update keeps the page's hashes in a line that it changes, so these count too.
        for changed in alignment.substitutions() {
            let page = alignment.patterns[changed.pattern].written.as_bytes();
            let real = expected.rules.text_of(alignment.lines.at(changed.line));
            self.add(tolerance::hash_pairs_by_position(page, &real));
        }
        for edit in &alignment.edits {
            if let Edit::Keep { pattern, .. } | Edit::Move { pattern, .. } = *edit
                && let Some(line) = alignment.lines.range(edit.lines()).next()
            {
                self.add(alignment.patterns[pattern].hash_pairs(line));
            }
        }
    }

    fn add(&mut self, pairs: Vec<HashPair>) {
        for pair in pairs {
            let start = pair.page[..SHORTEST_HASH].to_owned();
            let known = self.pairs.entry(start).or_default();
            if known.last() != Some(&pair) {
                known.push(pair);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::expect::Mode;

    fn after(lessons: &[(&str, &str)]) -> Hashes {
        let mut rules = Rules::new(Mode::Exact);
        rules.tolerances.insert(Tolerance::Hash);
        let mut hashes = Hashes::default();
        for (page, output) in lessons {
            let actual = Actual::new(output.as_bytes(), 0);
            hashes.learn(&Claim::new(page, &rules), &actual);
        }
        hashes
    }

    #[test]
    fn either_may_be_an_abbreviation() {
        let mut hashes = after(&[("commit aaaaaa1234", "commit bbbbbb5678")]);
        for (page, real) in [
            ("show aaaaaa1234^", "show bbbbbb5678^"),
            ("diff aaaaaa1..aaaaaa12", "diff bbbbbb5..bbbbbb56"),
            ("show aaaaaa1234ff", "show bbbbbb5678"),
            (
                "show aaaaaa1299 aaaaaa xaaaaaa1",
                "show aaaaaa1299 aaaaaa xaaaaaa1",
            ),
        ] {
            assert_eq!(hashes.apply(page), real);
        }
    }

    #[test]
    fn a_short_form_does_not_hide_the_long_one() {
        let mut hashes = after(&[("aaaaaa1234", "bbbbbb5678"), ("aaaaaa1", "bbbbbb5")]);
        assert_eq!(hashes.apply("aaaaaa1234"), "bbbbbb5678");
    }

    #[test]
    fn the_latest_pair_wins_and_results_are_not_replaced_again() {
        let mut hashes = after(&[
            ("aaaaaa1", "cccccc3"),
            ("aaaaaa1 bbbbbb2", "bbbbbb2 aaaaaa1"),
        ]);
        assert_eq!(hashes.apply("aaaaaa1 bbbbbb2"), "bbbbbb2 aaaaaa1");
    }

    #[test]
    fn learns_past_wildcards_and_from_a_wrong_output() {
        let mut hashes = after(&[
            ("...\n... id aaaaaa1", "x\ny\neeeeee5 id bbbbbb2"),
            ("[master cccccc3] x\n1 file", "[main dddddd4] x\n2 files"),
        ]);
        assert_eq!(hashes.apply("aaaaaa1 cccccc3"), "bbbbbb2 dddddd4");
    }

    #[test]
    fn a_uuid_carries_over_whole() {
        let page = "123e4567-e89b-12d3-a456-426614174000";
        let real = "00000000-0000-4000-8000-00000000000a";
        assert_eq!(after(&[(page, real)]).apply(page), real);
    }
}
