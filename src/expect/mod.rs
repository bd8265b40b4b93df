//! Compares output with the lines that a document shows, and says how to mend those. Pure.
//!
//! [`Expected`] compares lines with any text, such as a file. [`Claim`] adds what only a command
//! has: a status, and an interrupt. `matcher` gives the verdict. Only after a mismatch does `align`
//! line the two sides up, for `diff` to show and for `rewrite` to mend.

mod align;
mod claim;
mod columns;
mod cram;
mod diff;
mod excerpt;
mod hashes;
mod interrupt;
mod lacks;
mod lines;
mod matcher;
mod pattern;
mod regexes;
mod replace;
mod rewrite;
mod rules;
pub(crate) mod screen;
mod shares;
mod spelling;
mod tolerance;
mod unordered;
mod volatile;

pub(crate) use claim::{Actual, Claim, Judgement};
pub(crate) use diff::{Diff, DiffLine, Side};
pub(crate) use excerpt::{ends, excerpt};
pub(crate) use hashes::{Contradiction, Hashes, Lesson};
pub(crate) use interrupt::Progress;
pub(crate) use lacks::Forbidden;
pub(crate) use replace::{Places, Replacement, Replacements};
pub(crate) use rewrite::{NewLine, Origin, TooManyLines};
pub(crate) use rules::{Mode, Rules};
pub(crate) use shares::{Share, reads_as_error};
pub(crate) use spelling::Destination;
pub(crate) use tolerance::{Tolerance, Tolerances};

use pattern::Pattern;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Verdict {
    /// The expected lines account for all of the output.
    Whole,
    /// They match, and output is left that nothing checked.
    Partial,
    Mismatch,
}

/// Expected lines, as written in a document.
#[derive(Clone, Copy)]
pub(crate) struct Expected<'a> {
    pub text: &'a str,
    /// Blank and comment lines after `text`, compared only where the output has such lines too.
    pub commentary: &'a str,
    pub rules: &'a Rules,
}

impl<'a> Expected<'a> {
    pub(crate) fn new(text: &'a str, rules: &'a Rules) -> Self {
        Self {
            text,
            commentary: "",
            rules,
        }
    }

    pub(crate) fn check(&self, output: &[u8]) -> Verdict {
        matcher::check(self, output)
    }

    /// Only what differs, cut to a readable size.
    pub(crate) fn diff(&self, output: &[u8]) -> Diff {
        diff::build(&align::align(self, output))
    }

    /// The lines of `output` that contain one of the expected lines.
    pub(crate) fn forbidden_in(&self, output: &[u8]) -> Vec<Forbidden> {
        lacks::search(self, output)
    }

    /// For each pattern that does not compile, why.
    pub(crate) fn defects(&self) -> Vec<String> {
        self.patterns().iter().filter_map(Pattern::defect).collect()
    }

    fn patterns(&self) -> Vec<Pattern<'a>> {
        pattern::read_all(self.text, 0, self.rules)
    }

    /// These are numbered on from the lines of `text`.
    fn commentary_patterns(&self) -> Vec<Pattern<'a>> {
        if self.commentary.is_empty() {
            return Vec::new();
        }
        pattern::read_all(self.commentary, self.text.lines().count(), self.rules)
    }
}

#[cfg(test)]
mod properties;
#[cfg(test)]
mod tests;
