//! A body, and what surrounds its lines in the source. A reader notes that, so that `edit` can write there.

use std::sync::Arc;

const FENCE_MARKS: [&str; 3] = ["```", "~~~", ":::"];
const COMMENT_MARKS: [&str; 4] = ["<!--", "-->", "--!>", "*/"];

/// The lines of a block or directive. Each stands on a line of its own in the source.
#[derive(Debug, Clone)]
pub struct Body {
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
                kind,
                closer: None,
            }),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Frame {
    /// What a new line must start with to stay in the same list, quote or block.
    pub prefix: String,
    pub kind: FrameKind,
    /// The mark that ends a Markdown comment, which may stand on the last line of the body.
    pub closer: Option<Closer>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Closer {
    pub line: usize,
    /// How many bytes of that line follow the comment's text.
    pub length: usize,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum FrameKind {
    /// A Markdown fence, which can grow to hold any line.
    Fence {
        opening_line: usize,
        closing_line: Option<usize>,
    },
    /// A Markdown fence that cannot grow, because it must stay shorter than the one around it.
    InnerFence,
    /// An indented block of Markdown.
    Indented,
    /// An HTML or MDX comment.
    Comment,
    /// The expected output of a cram command.
    Cram,
}

impl Frame {
    /// Whether the lines are a directive's own body, and not a block.
    pub fn is_comment(&self) -> bool {
        self.kind == FrameKind::Comment
    }

    /// An `output` directive without a body would mean the next block.
    pub fn can_be_empty(&self) -> bool {
        !self.is_comment()
    }

    /// Whether `line` would read back as it is, and not as markup. `is_first` is for a body's first line.
    pub fn can_hold(&self, line: &str, is_first: bool) -> bool {
        match &self.kind {
            FrameKind::Fence { .. } | FrameKind::Cram => true,
            FrameKind::InnerFence => !FENCE_MARKS
                .iter()
                .any(|marks| line.trim_start().starts_with(marks)),
            FrameKind::Indented => !(is_first && line.trim().is_empty()),
            FrameKind::Comment => !COMMENT_MARKS.iter().any(|mark| line.contains(mark)),
        }
    }
}
