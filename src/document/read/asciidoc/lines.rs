//! The lines of a document or of a table's cell, with the line that ends each block or branch.

use std::borrow::Cow;
use std::collections::HashMap;

use super::metadata::announces_code;
use crate::document::asciidoc::line::{Delimiter, Preprocessor, without_invisible};

pub(crate) struct AsciiDocLine<'a> {
    pub number: usize,
    /// Without blanks at its end.
    pub text: Cow<'a, str>,
    /// The same with its invisible characters, which `text` loses if it then marks a block.
    pub written: Cow<'a, str>,
    /// Whether more than this text stands on the source's line, as in a table.
    pub is_shared: bool,
}

pub(crate) struct Lines<'a> {
    pub all: Vec<AsciiDocLine<'a>>,
    /// The index of the closing delimiter or the `endif`, by that of the line that it answers.
    ends: HashMap<usize, usize>,
}

impl<'a> Lines<'a> {
    pub(crate) fn of(source: &'a str) -> Self {
        let line = |(index, text): (usize, &'a str)| AsciiDocLine {
            number: index + 1,
            text: unmasked(text.trim_ascii_end()),
            written: Cow::Borrowed(text.trim_ascii_end()),
            is_shared: false,
        };
        Self::new(source.lines().enumerate().map(line).collect())
    }

    /// Finds all ends at once, since a search for each would read nested blocks again and again.
    pub(crate) fn new(all: Vec<AsciiDocLine<'a>>) -> Self {
        let mut ends = HashMap::new();
        let mut next_delimiters = HashMap::new();
        for (index, line) in all.iter().enumerate().rev() {
            if let Some(next) =
                Delimiter::opening(&line.text).and_then(|opener| next_delimiters.get(&opener))
            {
                ends.insert(index, *next);
            }
            if let Some(delimiter) = Delimiter::parse(&line.text) {
                next_delimiters.insert(delimiter, index);
            }
        }
        let mut open_branches = Vec::new();
        for (index, line) in all.iter().enumerate() {
            match Preprocessor::parse(&line.text) {
                Some(Preprocessor::Endif) => {
                    ends.extend(open_branches.pop().map(|start| (start, index)))
                }
                Some(directive) if directive.opens_branch() => open_branches.push(index),
                _ => {}
            }
        }
        Self { all, ends }
    }

    /// The index of the line that ends what the one at `start` opens, or else `limit`.
    pub(crate) fn end_of(&self, start: usize, limit: usize) -> usize {
        self.ends.get(&start).map_or(limit, |end| limit.min(*end))
    }
}

pub(crate) fn unmasked(line: &str) -> Cow<'_, str> {
    let plain = without_invisible(line);
    if plain != line && (Delimiter::opening(&plain).is_some() || announces_code(&plain)) {
        plain
    } else {
        Cow::Borrowed(line)
    }
}
