//! Where the reader is: in which blocks and branches, and at what point of the text.

use super::attributes::Attributes;
use super::metadata::Metadata;
use crate::document::asciidoc::line::{Delimiter, ListItem, Preprocessor};
use crate::document::frame::AsciiDocFrame;
use crate::document::model::Block;

/// Why the blocks of a branch or cell are not used.
#[derive(Clone)]
pub(crate) struct Doubt {
    pub reason: String,
    /// Whether the page may show them all the same.
    pub may_be_shown: bool,
}

impl Doubt {
    pub(crate) fn mark(&self, block: &mut Block) {
        let reason = Some(self.reason.clone());
        (block.unknown, block.left_out) = if self.may_be_shown {
            (reason, None)
        } else {
            (None, reason)
        };
    }

    /// What is wrong with the branch that `line` opens, if it opens one that is not surely taken.
    pub(crate) fn of(line: &str, attributes: &Attributes) -> Option<Self> {
        let Preprocessor::Conditional {
            condition,
            text: "",
        } = Preprocessor::parse(line)?
        else {
            return None;
        };
        let (verdict, may_be_shown) = match attributes.judge(condition) {
            Some(true) => return None,
            Some(false) => ("is false by the file's own attributes", false),
            None => ("is not evaluated", true),
        };
        let reason = format!("it is under `{line}`, which {verdict}");
        Some(Self {
            reason,
            may_be_shown,
        })
    }

    pub(crate) fn unknown(reason: impl Into<String>) -> Self {
        Self {
            reason: reason.into(),
            may_be_shown: true,
        }
    }
}

/// What the last line leaves the next one to be.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Position {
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

/// A run of lines that is read by itself: the document, a block, a cell, or a branch that is not
/// taken.
#[derive(Clone, Default)]
pub(crate) struct Scope {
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
    pub(crate) fn inner(&self, next: usize, end: usize) -> Self {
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

    /// What the page leaves out stays left out, whatever else is in doubt there.
    pub(crate) fn add_doubt(&mut self, doubt: Doubt) {
        if self.doubt.as_ref().is_none_or(|outer| outer.may_be_shown) {
            self.doubt = Some(doubt);
        }
    }

    /// What an edit inside this scope must look out for.
    pub(crate) fn frame(&self) -> AsciiDocFrame {
        AsciiDocFrame {
            delimiters: self.delimiters.clone(),
            separators: self.separators.clone(),
            ..AsciiDocFrame::default()
        }
    }

    /// After a blank line, only an item or an indented paragraph goes on with a list.
    pub(crate) fn end_lists_after_blank(&mut self) {
        if self.position == Position::AfterBlank {
            self.lists.clear();
        }
    }

    /// Only there can a section start.
    pub(crate) fn is_outermost(&self) -> bool {
        self.delimiters.is_empty() && self.lists.is_empty()
    }

    pub(crate) fn is_in_list_of(&self, item: ListItem) -> bool {
        self.lists.iter().any(|marker| marker == item.marker)
    }

    pub(crate) fn start_item(&mut self, item: ListItem) {
        match self.lists.iter().position(|marker| marker == item.marker) {
            Some(index) => self.lists.truncate(index + 1),
            None => self.lists.push(item.marker.to_owned()),
        }
        self.position = if item.is_bare_term {
            Position::AfterTerm
        } else {
            Position::InText
        };
    }
}
