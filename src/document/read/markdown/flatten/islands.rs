//! Takes the JSX out of MDX text, and leaves placeholders that CommonMark reads as HTML.

use super::containers::continuation;
use super::jsx::{Jsx, Scanner};

const PLACEHOLDER: &str = "<x>";
/// Attempts that lead to nothing may read the document this many times over, which keeps time
/// linear.
const MOST_REREADS: usize = 64;

/// A tag or comment that was taken out.
pub(crate) struct Island<'a> {
    /// Where its placeholder is.
    pub offset: usize,
    pub kind: IslandKind<'a>,
}

pub(crate) enum IslandKind<'a> {
    /// As HTML.
    Tag(String),
    Comment {
        text: &'a str,
        closer: &'a str,
        after: &'a str,
        /// What the comment's further lines start with.
        margin: String,
    },
    Code,
}

/// A line of MDX, with the further lines over which its islands reach.
#[derive(Default)]
pub(crate) struct LogicalLine<'a> {
    /// With placeholders, and without a line ending.
    pub text: String,
    /// The offsets of these, and of the newlines inside them, are into `text`.
    pub islands: Vec<Island<'a>>,
    pub newlines: Vec<usize>,
    pub has_prose: bool,
    /// How much of the source it took.
    pub length: usize,
}

pub(crate) struct IslandFinder {
    /// How many elements are open.
    depth: usize,
    /// How many more bytes may be read in vain.
    budget: usize,
}

impl IslandFinder {
    pub(crate) fn new(document_length: usize) -> Self {
        Self {
            depth: 0,
            budget: MOST_REREADS * (document_length + 1024),
        }
    }

    pub(crate) fn is_in_element(&self) -> bool {
        self.depth > 0
    }

    pub(crate) fn has_given_up(&self) -> bool {
        self.budget == 0
    }

    /// Reads `source` to the first end of a line outside an island. `start` is what precedes it on
    /// its line.
    pub(crate) fn read_line<'a>(&mut self, start: &str, source: &'a str) -> LogicalLine<'a> {
        let mut line = LogicalLine::default();
        loop {
            let rest = &source[line.length..];
            if rest.is_empty() || rest.starts_with('\n') || rest.starts_with("\r\n") {
                return line;
            }
            if !self.take_island(start, rest, &mut line) {
                let prose = &rest[..self.prose_length(rest)];
                line.text.push_str(prose);
                line.has_prose |= !prose.trim().is_empty();
                line.length += prose.len();
            }
        }
    }

    fn take_island<'a>(&mut self, start: &str, rest: &'a str, line: &mut LogicalLine<'a>) -> bool {
        // In `[label]: <url>`, the brackets are Markdown's.
        if !rest.starts_with(['<', '{']) || line.text.ends_with("]: ") || self.has_given_up() {
            return false;
        }
        let mut scanner = Scanner::new(rest);
        let Some(jsx) = scanner.scan() else {
            self.budget = self.budget.saturating_sub(scanner.offset);
            return false;
        };
        let (written, after) = rest.split_at(scanner.offset);
        let kind = match jsx {
            Jsx::Tag { html, depth } => {
                self.depth = self.depth.saturating_add_signed(depth);
                IslandKind::Tag(html)
            }
            Jsx::Comment { text, closer } => {
                let margin = if text.contains('\n') {
                    continuation(start)
                } else {
                    String::new()
                };
                IslandKind::Comment {
                    text,
                    closer,
                    after,
                    margin,
                }
            }
            Jsx::Code => IslandKind::Code,
        };
        let offset = line.text.len();
        line.islands.push(Island { offset, kind });
        line.newlines.extend(written.matches('\n').map(|_| offset));
        line.text.push_str(PLACEHOLDER);
        line.length += written.len();
        true
    }

    /// How much of `rest` is sure to start no island. It is at least one character.
    fn prose_length(&mut self, rest: &str) -> usize {
        let up_to =
            |skip: usize, ends: &[char]| rest[skip..].find(ends).map_or(rest.len(), |at| skip + at);
        match rest.as_bytes() {
            [b'\\', next, ..] if next.is_ascii_punctuation() => 2,
            [b']', b'(', ..] => up_to(2, &[')', ' ', '\r', '\n']),
            [b'`', ..] => self.code_span_length(rest),
            _ => up_to(
                rest.ceil_char_boundary(1),
                &['<', '{', '`', '\\', ']', '\r', '\n'],
            ),
        }
    }

    /// The length of the inline code that `rest` starts with, or else of its backticks.
    fn code_span_length(&mut self, rest: &str) -> usize {
        let run_at = |offset: usize| {
            rest[offset..]
                .bytes()
                .take_while(|byte| *byte == b'`')
                .count()
        };
        let opener = run_at(0);
        let mut offset = opener;
        while !self.has_given_up()
            && let Some(found) = rest[offset..].find(['`', '\n'])
        {
            let run = run_at(offset + found);
            offset += found + run;
            match run {
                0 => break,
                _ if run == opener => return offset,
                _ => {}
            }
        }
        self.budget = self.budget.saturating_sub(offset);
        opener
    }
}
