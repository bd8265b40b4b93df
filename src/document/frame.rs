//! A body, and what surrounds its lines in the source.
//!
//! A reader notes that, so that `edit` can write new lines there without reading the markup again.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::asciidoc::line::Delimiter;
use super::asciidoc::spelling::Callouts;

/// The lines of a block or directive. Each stands on a line of its own in the source.
#[derive(Debug, Clone)]
pub(crate) struct Body {
    /// Every line ends in LF.
    pub text: String,
    pub first_line: usize,
    pub frame: Arc<Frame>,
}

impl Body {
    pub(super) fn new(text: String, first_line: usize, prefix: String, kind: FrameKind) -> Self {
        Self {
            text,
            first_line,
            frame: Arc::new(Frame {
                prefix,
                first_line,
                kind,
            }),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Frame {
    /// What a new line must start with to stay in the same list, quote or block.
    pub(super) prefix: String,
    pub(super) first_line: usize,
    pub(super) kind: FrameKind,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum FrameKind {
    /// A Markdown fence, which can grow to hold any line.
    Fence {
        opening_line: usize,
        closing_line: Option<usize>,
    },
    /// A Markdown fence that cannot grow, because it must stay shorter than the one around it.
    InnerFence,
    /// An indented block of Markdown.
    Indented,
    /// An HTML or MDX comment, whose closing mark may stand on the last line of the body.
    Comment {
        closing_line: usize,
        /// How many bytes of that line follow the comment's text.
        closing_length: usize,
    },
    /// The expected output of a cram command.
    Cram,
    /// A block of reStructuredText.
    Rst,
    /// A literal block that is not indented, and whose lines all start with this mark.
    RstQuoted(char),
    RstComment,
    AsciiDoc(Box<AsciiDocFrame>),
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct AsciiDocFrame {
    /// Those of the block itself, and of all that are around it.
    pub delimiters: Vec<Delimiter>,
    /// What separates the cells of the tables around.
    pub separators: Vec<char>,
    pub is_comment: bool,
    pub is_paragraph: bool,
    pub is_in_list: bool,
    /// Whether the indentation that all lines have is taken off.
    pub is_dedented: bool,
    /// Whether another cell of a table has text on one of the lines.
    pub shares_lines: bool,
    pub has_callouts: bool,
    pub has_references: bool,
    /// By the number of their line.
    pub marks: BTreeMap<usize, Marks>,
}

/// What a line of AsciiDoc has besides the text that the page shows.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Marks {
    pub callouts: Callouts,
    pub expansions: Vec<Expansion>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Expansion {
    /// As it is written, in its braces.
    pub reference: String,
    pub value: String,
}

impl Frame {
    /// Whether the lines are a directive's own body, and not a block.
    pub(crate) fn is_comment(&self) -> bool {
        match &self.kind {
            FrameKind::Comment { .. } | FrameKind::RstComment => true,
            FrameKind::AsciiDoc(frame) => frame.is_comment,
            _ => false,
        }
    }

    /// An `output` directive without a body would mean the next block.
    pub(crate) fn can_be_empty(&self) -> bool {
        !self.is_comment()
    }
}
