//! Any bytes as lines of text, with ` (esc)` and ` (no-eol)` where plain text would not do.

use bstr::ByteSlice;

use crate::syntax::escape;

const NO_NEWLINE: &str = " (no-eol)";

/// What stands between a line's pieces. Only a line with escapes can have one.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Gap {
    Workdir,
    /// A secret or a temporary path, in recorded input.
    AnyText,
}

impl Gap {
    fn mark(self) -> &'static str {
        match self {
            Self::Workdir => "\\{workdir}",
            Self::AnyText => "\\{any}",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Line {
    pub pieces: Vec<Vec<u8>>,
    pub newline: bool,
}

impl Line {
    pub(crate) fn parse(text: &str, gap: Gap) -> Self {
        let unended = text.strip_suffix(NO_NEWLINE);
        let text = unended.unwrap_or(text);
        let pieces = match text.strip_suffix(escape::SUFFIX) {
            Some(escaped) => escaped
                .as_bytes()
                .split_str(gap.mark())
                .map(escape::decode)
                .collect(),
            None => vec![text.as_bytes().to_vec()],
        };
        Self {
            pieces,
            newline: unended.is_none(),
        }
    }

    pub(crate) fn render(&self, gap: Gap) -> String {
        let mut text = match self.plain_text() {
            Some(text) => text.to_owned(),
            None => {
                let literal_mark = gap.mark().replace('{', "\\x7b");
                let encode =
                    |piece: &Vec<u8>| escape::encode(piece).replace(gap.mark(), &literal_mark);
                let pieces: Vec<_> = self.pieces.iter().map(encode).collect();
                pieces.join(gap.mark()) + escape::SUFFIX
            }
        };
        if !self.newline {
            text.push_str(NO_NEWLINE);
        }
        text
    }

    /// The line's text, if it needs no escapes.
    fn plain_text(&self) -> Option<&str> {
        let [only] = self.pieces.as_slice() else {
            return None;
        };
        let text = str::from_utf8(only).ok()?;
        let is_plain = !text
            .contains(|character: char| character.is_control() && character != '\t')
            && !text.ends_with(char::is_whitespace)
            && !text.ends_with(escape::SUFFIX)
            && !text.ends_with(NO_NEWLINE);
        is_plain.then_some(text)
    }
}

/// Cuts a text with gaps into lines.
pub(crate) fn split(pieces: &[Vec<u8>]) -> Vec<Line> {
    let mut lines = Vec::new();
    let mut unended = Vec::new();
    for piece in pieces {
        for (index, part) in piece.split_str("\n").enumerate() {
            if index > 0 {
                lines.push(Line {
                    pieces: std::mem::take(&mut unended),
                    newline: true,
                });
            }
            unended.push(part.to_vec());
        }
    }
    if unended.len() > 1 || unended.iter().any(|piece| !piece.is_empty()) {
        lines.push(Line {
            pieces: unended,
            newline: false,
        });
    }
    lines
}

/// The opposite of [`split`].
pub(crate) fn join(lines: impl IntoIterator<Item = Line>) -> Vec<Vec<u8>> {
    let mut pieces = Vec::new();
    let mut last = Vec::new();
    for line in lines {
        for (index, piece) in line.pieces.into_iter().enumerate() {
            if index > 0 {
                pieces.push(std::mem::take(&mut last));
            }
            last.extend(piece);
        }
        if line.newline {
            last.push(b'\n');
        }
    }
    pieces.push(last);
    pieces
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_with_gaps_reads_back() {
        let texts: [&[&[u8]]; 5] = [
            &[b""],
            &[b"", b""],
            &[b"a\n\n", b"\nb "],
            &[b"\\{any} (esc)\r\n\xff\0"],
            &[b"\\", b"x (no-eol)\n"],
        ];
        for text in texts {
            let pieces: Vec<_> = text.iter().map(|piece| piece.to_vec()).collect();
            let written: Vec<_> = split(&pieces)
                .iter()
                .map(|line| line.render(Gap::AnyText))
                .collect();
            let read = written.iter().map(|line| Line::parse(line, Gap::AnyText));
            assert_eq!(join(read), pieces, "{written:?}");
        }
    }
}
