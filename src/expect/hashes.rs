//! Hashes that carry over: which real hash each one on the page has stood for, for later commands.

use std::borrow::Cow;
use std::collections::HashMap;

use bstr::ByteVec;

use super::align::{self, Edit};
use super::pattern::Pattern;
use super::tolerance::{self, HashPair, SHORTEST_HASH};
use super::{Claim, Expected, Tolerance};
use crate::syntax::places::replaced;

#[derive(Debug, Default)]
pub(crate) struct Hashes {
    /// By the start that all abbreviations of the page's hash share.
    by_page: HashMap<String, Vec<HashPair>>,
    by_real: HashMap<String, Vec<HashPair>>,
}

/// The hashes that stand for each other in one output, even if some other part of it is wrong.
#[derive(Debug, Default)]
pub(crate) struct Lesson {
    pairs: Vec<HashPair>,
    /// All hashes of the output, if the page leaves open which line each of its own stands for.
    candidates: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error(
    "the page's hashes contradict each other\n`{}` stands for `{}` here, but `{}` has stood for `{}`",
    new.page, new.real, old.page, old.real
)]
pub(crate) struct Contradiction {
    old: HashPair,
    new: HashPair,
}

/// Either may be an abbreviation of the other.
fn is_same(left: &str, right: &str) -> bool {
    left.starts_with(right) || right.starts_with(left)
}

impl Lesson {
    pub(crate) fn of(claim: &Claim, output: &[u8]) -> Self {
        let mut lesson = Self::default();
        let rules = claim.rules;
        if !rules.tolerates(Tolerance::Hash)
            || tolerance::hashes_in(claim.text.as_bytes()).is_empty()
        {
            return lesson;
        }
        let alignment = align::align(&Expected::new(claim.text, rules), output);
        for edit in &alignment.edits {
            if let Edit::Keep { pattern, .. } | Edit::Move { pattern, .. } = *edit
                && let Some(line) = alignment.lines.range(edit.lines()).next()
            {
                lesson
                    .pairs
                    .extend(alignment.patterns[pattern].hash_pairs(line));
            }
        }
        // An update keeps the page's hashes in a line that it changes, so these count too.
        for changed in alignment.substitutions() {
            let page = alignment.patterns[changed.pattern].written.as_bytes();
            let real = rules.text_of(alignment.lines.at(changed.line));
            lesson
                .pairs
                .extend(tolerance::hash_pairs_by_position(page, &real));
        }
        if rules.unordered || alignment.patterns.iter().any(Pattern::is_gap) {
            let text = |place| String::from_utf8_lossy(&output[place]).into_owned();
            lesson.candidates = tolerance::hashes_in(output).into_iter().map(text).collect();
        }
        lesson
    }
}

impl Hashes {
    /// A pair that contradicts an earlier one is left out.
    pub(crate) fn learn(&mut self, lesson: &Lesson) {
        for pair in &lesson.pairs {
            if self.rival_of(pair).is_none() {
                self.add(pair);
            }
        }
    }

    /// Hashes map one to one, or the page could name the wrong commit and pass.
    pub(crate) fn contradiction(&self, lesson: &Lesson) -> Option<Contradiction> {
        let mut own = Self::default();
        for new in &lesson.pairs {
            let Some(old) = self.rival_of(new).or_else(|| own.rival_of(new)) else {
                own.add(new);
                continue;
            };
            let fits = |real: &String| {
                let other = HashPair {
                    real: real.clone(),
                    ..new.clone()
                };
                self.rival_of(&other).is_none() && own.rival_of(&other).is_none()
            };
            if !lesson.candidates.iter().any(fits) {
                return Some(Contradiction {
                    old: old.clone(),
                    new: new.clone(),
                });
            }
        }
        None
    }

    fn rival_of(&self, new: &HashPair) -> Option<&HashPair> {
        let by_page = self.by_page.get(&new.page[..SHORTEST_HASH]);
        let by_real = self.by_real.get(&new.real[..SHORTEST_HASH]);
        let mut known = by_page.into_iter().chain(by_real).flatten();
        known.find(|old| is_same(&old.page, &new.page) != is_same(&old.real, &new.real))
    }

    fn add(&mut self, pair: &HashPair) {
        for (index, hash) in [
            (&mut self.by_page, &pair.page),
            (&mut self.by_real, &pair.real),
        ] {
            let known = index.entry(hash[..SHORTEST_HASH].to_owned()).or_default();
            if !known.contains(pair) {
                known.push(pair.clone());
            }
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.by_page.is_empty()
    }

    /// `text` with the real hashes in place of the page's.
    pub(crate) fn apply<'a>(&self, text: &'a str) -> Cow<'a, str> {
        if self.is_empty() {
            return Cow::Borrowed(text);
        }
        let places = tolerance::hashes_in(text.as_bytes()).into_iter();
        let known = places.filter_map(|place| Some((place.clone(), self.real_for(&text[place])?)));
        Cow::Owned(replaced(text.as_bytes(), known).into_string_lossy())
    }

    fn real_for(&self, word: &str) -> Option<&str> {
        let known = self.by_page.get(&word[..SHORTEST_HASH])?;
        if let Some(pair) = known.iter().find(|pair| pair.page == word) {
            return Some(&pair.real);
        }
        // The page may have shown the same hash at several lengths.
        let related = known.iter().filter(|pair| is_same(&pair.page, word));
        let longest = related
            .map(|pair| &pair.real)
            .max_by_key(|real| real.len())?;
        Some(&longest[..word.len().min(longest.len())])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::expect::{Mode, Rules};

    fn lesson(page: &str, output: &str) -> Lesson {
        let mut rules = Rules::new(Mode::Exact);
        rules.tolerances.insert(Tolerance::Hash);
        Lesson::of(&Claim::new(page, &rules), output.as_bytes())
    }

    fn after(lessons: &[(&str, &str)]) -> Hashes {
        let mut hashes = Hashes::default();
        for (page, output) in lessons {
            hashes.learn(&lesson(page, output));
        }
        hashes
    }

    #[test]
    fn either_may_be_an_abbreviation() {
        let hashes = after(&[("commit aaaaaa1234", "commit bbbbbb5678")]);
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
        let hashes = after(&[("aaaaaa1234", "bbbbbb5678"), ("aaaaaa1", "bbbbbb5")]);
        assert_eq!(hashes.apply("aaaaaa1234"), "bbbbbb5678");
    }

    #[test]
    fn results_are_not_replaced_again() {
        let hashes = after(&[("aaaaaa1 bbbbbb2", "bbbbbb2 aaaaaa1")]);
        assert_eq!(hashes.apply("aaaaaa1 bbbbbb2"), "bbbbbb2 aaaaaa1");
    }

    #[test]
    fn hashes_map_one_to_one() {
        let hashes = after(&[("aaaaaa1", "bbbbbb2")]);
        for (page, output, is_contradiction) in [
            ("aaaaaa1ff", "bbbbbb2ee", false),
            ("aaaaaa1", "cccccc3", true),
            ("cccccc3", "bbbbbb2", true),
            ("cccccc3\ncccccc3", "dddddd4\neeeeee5", true),
            ("cccccc3 dddddd4", "eeeeee5 eeeeee5", true),
            ("...\naaaaaa1\n...", "cccccc3\nbbbbbb2", false),
            ("...\naaaaaa1\n...", "cccccc3\ndddddd4", true),
        ] {
            let found = hashes.contradiction(&lesson(page, output));
            assert_eq!(found.is_some(), is_contradiction, "{page} for {output}");
        }
    }

    #[test]
    fn learns_past_wildcards_and_from_a_wrong_output() {
        let hashes = after(&[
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
