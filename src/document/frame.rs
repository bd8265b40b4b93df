//! A body, and what surrounds its lines in the source.
//!
//! A reader notes that, so that `edit` can write new lines there without reading the markup again.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::asciidoc::line::Delimiter;
use super::asciidoc::spelling::Callouts;
use super::include::IncludedFile;
use super::origin::{Origin, Origins};

/// The lines of a block or directive.
#[derive(Debug, Clone)]
pub(crate) struct Body {
    /// Every line ends in LF.
    pub text: String,
    pub first_line: usize,
    pub frame: Arc<Frame>,
    /// Nothing, if the lines stand one under the other in the document, from `first_line` on.
    pub(super) origins: Option<Arc<Origins>>,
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
            origins: None,
        }
    }

    /// For text that cannot be edited, because it has no lines of its own. `lines` are those that
    /// its lines come from.
    pub(super) fn fixed(
        text: String,
        first_line: usize,
        lines: impl Iterator<Item = usize>,
    ) -> Self {
        let mut body = Self::new(text, first_line, String::new(), FrameKind::Fixed);
        let lines = lines.take(body.text.lines().count());
        body.origins = Some(Arc::new(Origins {
            lines: lines
                .map(|line| Origin::on_page(&body.frame, line))
                .collect(),
            empty: Vec::new(),
        }));
        body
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
    /// An HTML `<pre>` element.
    Pre(Box<PreFrame>),
    /// Another file, whose lines the page shows with `indent` before them.
    Included {
        file: Arc<IncludedFile>,
        indent: String,
    },
    /// Lines that do not stand in one place as they are shown.
    Fixed,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct PreFrame {
    /// Where the text starts, if that is on the line of the opening tags.
    pub start: Option<Cut>,
    /// Where it ends, if that is on the line of the closing tags.
    pub end: Option<Cut>,
    /// By the number of their line.
    pub tags: BTreeMap<usize, LineTags>,
}

/// A place in a line, counted from its end, because the reader does not see how it starts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Cut {
    pub line: usize,
    pub bytes_after: usize,
}

/// The tags among the text of one line.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct LineTags {
    /// Those before and after the text, if there are no others.
    pub around: Option<(String, String)>,
    /// Whether the line closes all that it opens, and nothing else.
    pub is_balanced: bool,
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

    /// The file that the lines are in, if that is not the document.
    pub(crate) fn file(&self) -> Option<&Arc<IncludedFile>> {
        match &self.kind {
            FrameKind::Included { file, .. } => Some(file),
            _ => None,
        }
    }

    /// An `output` directive without a body would mean the next block.
    pub(crate) fn can_be_empty(&self) -> bool {
        !self.is_comment()
    }
}
