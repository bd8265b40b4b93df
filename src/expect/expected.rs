//! The lines that a document shows, and the verdict on an output.

use super::Rules;
use super::pattern::{self, Pattern};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Verdict {
    /// The expected lines account for all of the output.
    Whole,
    /// They match, and output is left that nothing checked.
    Partial,
    Mismatch,
}

impl Verdict {
    /// The verdict on lines that match.
    pub(super) fn covering(is_whole: bool) -> Self {
        if is_whole { Self::Whole } else { Self::Partial }
    }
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

    /// For each pattern that does not compile, why.
    pub(crate) fn defects(&self) -> Vec<String> {
        self.patterns().iter().filter_map(Pattern::defect).collect()
    }

    pub(super) fn patterns(&self) -> Vec<Pattern<'a>> {
        pattern::read_all(self.text, 0, self.rules)
    }

    /// These are numbered on from the lines of `text`.
    pub(super) fn commentary_patterns(&self) -> Vec<Pattern<'a>> {
        if self.commentary.is_empty() {
            return Vec::new();
        }
        pattern::read_all(self.commentary, self.text.lines().count(), self.rules)
    }
}
