//! Normalising output, matching it, and the smallest edit that makes it match. Pure.

mod align;
mod diff;
mod matcher;
mod pattern;
mod rewrite;
pub mod screen;
mod unordered;
mod volatile;

pub use diff::{Diff, DiffLine, Side, ends, excerpt};
pub use rewrite::Destination;

use crate::syntax::prompt::Prompts;
use crate::syntax::words::ELLIPSIS;
use pattern::Pattern;
use screen::Line;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Mode {
    #[default]
    Head,
    Exact,
    Prefix,
    /// `Prefix` with no patterns and no normalising.
    Verbatim,
}

/// How expected lines are read and compared.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rules {
    pub mode: Mode,
    pub unordered: bool,
    pub raw: bool,
    /// Another spelling of `...`.
    pub ellipsis: Option<String>,
    pub prompts: Prompts,
}

impl Rules {
    pub fn new(mode: Mode) -> Self {
        Self {
            mode,
            unordered: false,
            raw: false,
            ellipsis: None,
            prompts: Prompts::default(),
        }
    }

    fn ellipses(&self) -> impl Iterator<Item = &str> {
        self.ellipsis.as_deref().into_iter().chain([ELLIPSIS])
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    /// The expected lines account for all of the output.
    Whole,
    /// They match, and output is left that nothing checked.
    Partial,
    Mismatch,
}

/// Expected lines, as written in a document.
#[derive(Clone, Copy)]
pub struct Expected<'a> {
    pub text: &'a str,
    /// Blank and `#` lines after `text`, compared only where the output has such lines too.
    pub commentary: &'a str,
    pub rules: &'a Rules,
}

/// New expected lines, and how many commentary lines they replace besides the old ones.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rewrite {
    pub lines: Vec<String>,
    pub commentary_used: usize,
}

impl<'a> Expected<'a> {
    pub fn new(text: &'a str, rules: &'a Rules) -> Self {
        Self {
            text,
            commentary: "",
            rules,
        }
    }

    pub fn check(&self, output: &[u8]) -> Verdict {
        matcher::check(self, output)
    }

    /// Only what differs, cut to a readable size.
    pub fn diff(&self, output: &[u8]) -> Diff {
        diff::build(&align::Alignment::new(self, output))
    }

    /// Lines that match `output`, and keep every old line that still matches.
    pub fn rewrite(&self, output: &[u8], destination: &Destination) -> Rewrite {
        rewrite::rewrite(self, output, destination)
    }

    fn patterns(&self, text: &'a str) -> Vec<Pattern<'a>> {
        let mut patterns: Vec<_> = text
            .lines()
            .map(|line| Pattern::new(line, self.rules))
            .collect();
        while patterns
            .last()
            .is_some_and(|last| last.written.trim().is_empty())
        {
            patterns.pop();
        }
        patterns
    }
}

/// The lines of `output`, less the trailing blank ones unless it is compared raw.
fn output_lines<'a>(output: &'a [u8], rules: &Rules) -> Vec<Line<'a>> {
    let mut lines: Vec<_> = screen::split_lines(output).map(Line).collect();
    while !rules.raw && lines.last().is_some_and(|last| last.shown().is_empty()) {
        lines.pop();
    }
    lines
}

#[cfg(test)]
mod tests;
