//! The quotes and list items that are open, and the start of a line that continues or opens them.

use crate::diagnostic::limits::NESTING;
use crate::document::read::markdown::mkdocs;

const TAB_STOP: usize = 4;
/// From this many columns on, CommonMark sees code.
pub(crate) const CODE_INDENT: usize = 4;

/// The unread part of a line, without its line ending.
#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    rest: &'a str,
    /// The column at which `rest` starts.
    column: usize,
    /// The columns that are left of a tab that was only partly read.
    spare: usize,
}

impl<'a> Cursor<'a> {
    pub(crate) fn new(line: &'a str) -> Self {
        Self {
            rest: line,
            column: 0,
            spare: 0,
        }
    }

    /// The rest, without its indentation.
    pub(crate) fn content(&self) -> &'a str {
        self.rest.trim_start_matches([' ', '\t'])
    }

    pub(crate) fn indent(mut self) -> usize {
        self.skip_columns(usize::MAX)
    }

    /// Skips up to `most` columns of indentation, and says how many there were.
    pub(crate) fn skip_columns(&mut self, most: usize) -> usize {
        while self.spare < most {
            let width = match self.rest.as_bytes().first() {
                Some(b' ') => 1,
                Some(b'\t') => TAB_STOP - self.column % TAB_STOP,
                _ => break,
            };
            self.rest = &self.rest[1..];
            self.column += width;
            self.spare += width;
        }
        let skipped = self.spare.min(most);
        self.spare -= skipped;
        skipped
    }

    /// Skips the indentation, and `length` bytes of marks after it.
    fn skip_marks(&mut self, length: usize) {
        self.skip_columns(usize::MAX);
        self.rest = &self.rest[length..];
        self.column += length;
    }

    pub(crate) fn write_rest(&self, text: &mut String) {
        text.push_str(&" ".repeat(self.spare));
        text.push_str(self.rest);
    }
}

#[derive(Clone, Copy)]
enum Container {
    Quote,
    Item {
        /// The columns by which its lines are indented in the source.
        written_width: usize,
        /// The same once flattened: the marker and one space.
        width: usize,
    },
}

pub(crate) struct Containers {
    open: Vec<Container>,
    /// The most columns that may stand before a marker.
    most_indent: usize,
}

impl Containers {
    pub(crate) fn new(most_indent: usize) -> Self {
        Self {
            open: Vec::new(),
            most_indent,
        }
    }

    pub(crate) fn depth(&self) -> usize {
        self.open.len()
    }

    pub(crate) fn close_from(&mut self, depth: usize) {
        self.open.truncate(depth);
    }

    /// Reads what continues the open containers, writes it in its plainest form, and says how many
    /// go on.
    pub(crate) fn resume(&self, cursor: &mut Cursor, text: &mut String) -> usize {
        let mut is_blank = cursor.content().is_empty();
        for (depth, container) in self.open.iter().enumerate() {
            match *container {
                Container::Quote if self.skip_quote_mark(cursor) => {
                    text.push_str("> ");
                    is_blank = cursor.content().is_empty();
                }
                Container::Quote => return depth,
                Container::Item { .. } if is_blank && cursor.rest.is_empty() => {}
                Container::Item {
                    written_width,
                    width,
                } => {
                    let mut after = *cursor;
                    if after.skip_columns(written_width) < written_width && !is_blank {
                        return depth;
                    }
                    *cursor = after;
                    text.push_str(&" ".repeat(width));
                }
            }
        }
        self.open.len()
    }

    /// Opens one more container inside the first `depth`, if the line starts one.
    pub(crate) fn open(
        &mut self,
        depth: usize,
        cursor: &mut Cursor,
        in_paragraph: bool,
        text: &mut String,
    ) -> bool {
        // The parser refuses what is deeper.
        if depth > NESTING {
            return false;
        }
        let indent = cursor.indent();
        let interrupts_paragraph = in_paragraph && depth == self.open.len();
        let container = if self.skip_quote_mark(cursor) {
            text.push_str("> ");
            Container::Quote
        } else if indent <= self.most_indent
            && let Some(marker) = item_marker(cursor.content(), interrupts_paragraph)
        {
            cursor.skip_marks(marker.len());
            let gap = match cursor.indent() {
                gap if gap > CODE_INDENT || cursor.content().is_empty() => 1,
                gap => gap,
            };
            cursor.skip_columns(gap);
            text.push_str(marker);
            text.push(' ');
            Container::Item {
                written_width: indent + marker.len() + gap,
                width: marker.len() + 1,
            }
        } else if indent <= self.most_indent
            && let Some(opener) = mkdocs::opener(cursor.content())
            && mkdocs::starts_line(text, text.len())
        {
            text.push_str(opener);
            cursor.skip_marks(opener.len());
            Container::Item {
                written_width: indent + CODE_INDENT,
                width: CODE_INDENT,
            }
        } else {
            return false;
        };
        self.close_from(depth);
        self.open.push(container);
        true
    }

    fn skip_quote_mark(&self, cursor: &mut Cursor) -> bool {
        let is_there = cursor.content().starts_with('>') && cursor.indent() <= self.most_indent;
        if is_there {
            cursor.skip_marks(1);
            cursor.skip_columns(1);
        }
        is_there
    }
}

pub(crate) fn item_marker(content: &str, interrupts_paragraph: bool) -> Option<&str> {
    let digits = content
        .bytes()
        .take(9)
        .take_while(u8::is_ascii_digit)
        .count();
    let is_marker = match *content.as_bytes().get(digits)? {
        b'.' | b')' => digits > 0,
        b'-' | b'*' | b'+' => digits == 0 && !is_rule(content),
        _ => false,
    };
    let (marker, rest) = content.split_at_checked(digits + 1).filter(|_| is_marker)?;
    let is_empty = rest.trim_start().is_empty();
    let may_interrupt = !is_empty && matches!(&marker[..digits], "" | "1");
    let is_apart = rest.is_empty() || rest.starts_with([' ', '\t']);
    (is_apart && (may_interrupt || !interrupts_paragraph)).then_some(marker)
}

fn is_rule(content: &str) -> bool {
    let mut marks = content.bytes().filter(|byte| !matches!(byte, b' ' | b'\t'));
    let first = marks.next();
    first != Some(b'+') && marks.clone().all(|mark| Some(mark) == first) && marks.count() >= 2
}

/// What a line must start with to be in the same containers and column as the text after `start`.
pub(crate) fn continuation(start: &str) -> String {
    let keep_or_blank = |character| {
        if matches!(character, '>' | '\t') {
            character
        } else {
            ' '
        }
    };
    let mut prefix: String = start.chars().map(keep_or_blank).collect();
    // A quote mark takes one following space for its own.
    if prefix.ends_with('>') {
        prefix.push(' ');
    }
    prefix
}
