//! Finds what is meant as a directive and is not read as one. It would do nothing without a word,
//! and a block that was to be skipped would run.
//!
//! A reader only says which text it has dealt with: code, and its own comments. All the rest is
//! searched here, so that no corner of a markup can lose a directive.

mod mention;
mod opener;
#[cfg(test)]
mod tests;

use std::ops::RangeInclusive;

pub(crate) use mention::Mention;
use mention::has_words;

use super::line_counter::LineCounter;
use crate::document::error::DocumentError;
use crate::document::markup::Markup;
use crate::syntax::invisible::as_seen;

/// The offset and the fault of each. `is_dealt_with` is asked of rising offsets.
pub(crate) fn in_text(
    text: &str,
    markup: Markup,
    mut is_dealt_with: impl FnMut(usize) -> bool,
) -> Vec<(usize, DocumentError)> {
    let starts = memchr::memchr2_iter(b's', b'S', text.as_bytes());
    // Most are ruled out by the next byte, which is the second letter or starts an invisible one.
    let may_go_on =
        |start: &usize| matches!(text.as_bytes().get(start + 1), Some(b'h' | b'H' | 0x80..));
    let fault_at = |start: usize| {
        let mention = Mention::at(&text[start..])?;
        let marks = opener::before(&text[..start], &mention, markup)?;
        Some((start, fault(marks, &mention, markup)))
    };
    let open = starts
        .filter(may_go_on)
        .filter(|start| !is_dealt_with(*start));
    open.filter_map(fault_at).collect()
}

fn fault(marks: &str, mention: &Mention, markup: Markup) -> DocumentError {
    let spelling = mention.spelling(markup);
    let own = markup.comments().iter().find(|own| own.opener == marks);
    match (own, opener::hidden_character(marks)) {
        (Some(own), _) if !mention.rest.contains(own.closer) => {
            DocumentError::UnclosedDirective(own.closer)
        }
        (Some(_), _) => DocumentError::Misplaced { spelling },
        (None, Some(character)) => DocumentError::Invisible {
            code: character.into(),
            spelling,
        },
        (None, None) => DocumentError::WrongMarks {
            marks: marks.to_owned(),
            spelling,
        },
    }
}

/// The first among the lines of a comment that is no directive, with the index of its line.
pub(crate) fn in_comment<'a>(
    lines: impl Iterator<Item = &'a str>,
    markup: Markup,
) -> Option<(usize, DocumentError)> {
    let is_blank = |line: &str| line.trim_matches([' ', '\t', '\r', '>']).is_empty();
    let mut lines = lines
        .enumerate()
        .filter(|(_, line)| !is_blank(line))
        .peekable();
    let mut follows_words = false;
    while let Some((index, line)) = lines.next() {
        let (marks, text) = line.split_at(line.find(char::is_alphanumeric).unwrap_or(0));
        if let Some(mention) = Mention::at(text) {
            let marks: String = marks.chars().filter_map(as_seen).collect();
            let marks = marks.trim_start_matches([' ', '\t', '>']).trim_end();
            let spelling = mention.spelling(markup);
            let is_sure = !follows_words || mention.is_no_prose(lines.peek().is_none());
            // The lines of a `/* */` comment may each start with a star.
            if is_sure && (marks.is_empty() || marks == "*" && follows_words) {
                return Some((index, DocumentError::InOtherComment { spelling }));
            }
            if !follows_words && !is_only_shown(marks, markup) {
                let marks = marks.to_owned();
                return Some((index, DocumentError::StrayMarks { marks, spelling }));
            }
        }
        follows_words |= has_words(line);
    }
    None
}

/// Whether `marks` quote a directive, or are a second comment's, which switches it off.
fn is_only_shown(marks: &str, markup: Markup) -> bool {
    let mut comments = markup.comments().iter();
    marks.ends_with(['`', '"', '\'', '(', '“', '‘', '$'])
        || comments.any(|own| own.opener == marks && own.closer.is_empty())
}

/// Whether a comment's first line ends in what was meant as `-->`.
pub(crate) fn ends_in_broken_closer(line: &str) -> bool {
    let last_word = line.split_whitespace().next_back().unwrap_or_default();
    opener::shape(last_word) == "->" || opener::shape(line).ends_with("-->")
}

/// The lines that a reader of lines has dealt with, by their numbers.
#[derive(Default)]
pub(crate) struct DealtWith(Vec<RangeInclusive<usize>>);

impl DealtWith {
    pub(crate) fn add(&mut self, lines: RangeInclusive<usize>) {
        self.0.push(lines);
    }

    /// The line and the fault of each near miss in the other lines.
    pub(crate) fn near_misses(mut self, text: &str, markup: Markup) -> Vec<(usize, DocumentError)> {
        self.0.sort_by_key(|lines| *lines.start());
        let mut ranges = self.0.into_iter().peekable();
        let mut lines = LineCounter::new(text, 1);
        let found = in_text(text, markup, |offset| {
            let line = lines.at(offset);
            while ranges.next_if(|range| *range.end() < line).is_some() {}
            ranges.peek().is_some_and(|range| range.contains(&line))
        });
        let mut lines = LineCounter::new(text, 1);
        let numbered = found
            .into_iter()
            .map(|(offset, fault)| (lines.at(offset), fault));
        numbered.collect()
    }
}
