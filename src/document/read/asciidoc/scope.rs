//! Where the reader is: in which blocks and branches, and at what point of the text.

use super::metadata::Metadata;
use crate::document::asciidoc::line::{Delimiter, ListItem};

/// Why the blocks of a branch or cell are not used.
#[derive(Clone)]
pub struct Doubt {
    pub reason: String,
    /// Whether the page may show them all the same.
    pub may_be_shown: bool,
}

/// What the last line leaves the next one to be.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Position {
    /// The start of a block.
    #[default]
    Start,
    AfterBlank,
    /// More of a paragraph, or of an item's text.
    InText,
    /// The text of a term, even after blank lines.
    AfterTerm,
    /// The authors or the revision, under the document's title.
    InHeader,
}

/// A run of lines that is read by itself: the document, a block, a cell, or a branch that is not taken.
#[derive(Clone, Default)]
pub struct Scope {
    /// The index of the next line, and of the one after the last.
    pub next: usize,
    pub end: usize,
    /// The delimiters of the blocks around.
    pub delimiters: Vec<Delimiter>,
    /// What separates the cells of the tables around.
    pub separators: Vec<char>,
    pub doubt: Option<Doubt>,
    /// How many scopes are around.
    pub depth: usize,
    pub position: Position,
    /// What has been said of the next block.
    pub metadata: Metadata,
    /// The markers of the lists that are open.
    pub lists: Vec<String>,
}

impl Scope {
    /// A scope for the lines of a block or cell in this one.
    pub fn inner(&self, next: usize, end: usize) -> Self {
        Self {
            next,
            end,
            delimiters: self.delimiters.clone(),
            separators: self.separators.clone(),
            doubt: self.doubt.clone(),
            depth: self.depth + 1,
            ..Self::default()
        }
    }

    /// Only there can a section start.
    pub fn is_outermost(&self) -> bool {
        self.delimiters.is_empty() && self.lists.is_empty()
    }

    pub fn is_in_list_of(&self, item: ListItem) -> bool {
        self.lists.iter().any(|marker| marker == item.marker)
    }

    pub fn start_item(&mut self, item: ListItem) {
        match self.lists.iter().position(|marker| marker == item.marker) {
            Some(index) => self.lists.truncate(index + 1),
            None => self.lists.push(item.marker.to_owned()),
        }
        self.position = if item.is_bare_term {
            Position::AfterTerm
        } else {
            Position::InText
        };
        self.metadata = Metadata::default();
    }
}
