//! A here-document, from its `<<` to its delimiter.

use super::Scanner;

#[derive(Debug)]
pub(super) struct HereDocument {
    delimiter: Vec<u8>,
    strips_tabs: bool,
    /// A quote or backslash in the delimiter turns off expansion in the body.
    pub is_quoted: bool,
    /// Whether a line would have ended it, but for blanks.
    was_padded: bool,
    /// Reads the expansions of the body, if it has any.
    pub body: Option<Box<Scanner>>,
}

impl HereDocument {
    /// Reads the delimiter that follows `<<`, and returns the rest of the line too.
    pub(crate) fn announce(after: &[u8]) -> (Option<Self>, &[u8]) {
        let strips_tabs = after.starts_with(b"-");
        let word = after[usize::from(strips_tabs)..].trim_ascii_start();
        let mut rest = word;
        let mut delimiter = Vec::new();
        let mut quote = None;
        loop {
            rest = match (quote, rest) {
                (None, [byte, ..]) if b" \t;&|<>()".contains(byte) => break,
                (_, []) => break,
                (None, [b'\\', byte, tail @ ..]) => {
                    delimiter.push(*byte);
                    tail
                }
                (None, [byte @ (b'\'' | b'"'), tail @ ..]) => {
                    quote = Some(*byte);
                    tail
                }
                (Some(open), [byte, tail @ ..]) if open == *byte => {
                    quote = None;
                    tail
                }
                (_, [byte, tail @ ..]) => {
                    delimiter.push(*byte);
                    tail
                }
            };
        }
        let written_length = word.len() - rest.len();
        let document = (written_length > 0).then_some(Self {
            is_quoted: delimiter.len() < written_length,
            delimiter,
            strips_tabs,
            was_padded: false,
            body: None,
        });
        (document, rest)
    }

    /// Reads one line, and returns whether that was the last.
    pub(crate) fn feed(&mut self, mut line: &[u8]) -> bool {
        self.was_padded |= line.trim_ascii() == self.delimiter;
        while self.strips_tabs && line.starts_with(b"\t") {
            line = &line[1..];
        }
        if line == self.delimiter {
            return true;
        }
        if let Some(body) = &mut self.body {
            body.feed(line);
        }
        false
    }

    pub(crate) fn missing(&self) -> String {
        let delimiter = String::from_utf8_lossy(&self.delimiter);
        let cause = if self.was_padded {
            ", with no blanks around it"
        } else {
            ""
        };
        format!("the here-document needs a line `{delimiter}`{cause}")
    }
}
