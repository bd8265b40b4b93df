//! Output as a terminal would show it, since that is what people paste into documents.

use std::borrow::Cow;

use unicode_width::UnicodeWidthChar;

const BELL: u8 = 7;
const BACKSPACE: u8 = 8;
const ESCAPE: u8 = 0x1b;
const TAB_STOP: usize = 8;
/// How far the cursor can be sent past the text, so that a short escape cannot claim much memory.
const WIDEST_JUMP: usize = 256;

/// One line of output, without its newline.
#[derive(Debug, Clone, Copy)]
pub(crate) struct OutputLine<'a>(pub &'a [u8]);

impl<'a> OutputLine<'a> {
    /// The line without trailing spaces.
    pub(crate) fn printed(self) -> &'a [u8] {
        self.0.trim_ascii_end()
    }

    fn is_plain(self) -> bool {
        // Without an early exit, this is vectorised.
        let has_control = |found, byte: &u8| found | byte.is_ascii_control();
        !self.0.iter().fold(false, has_control)
    }

    pub(crate) fn is_blank(self) -> bool {
        self.shown().is_empty()
    }

    /// Whether `accepts` takes the line as it was printed, or in a form that could be pasted.
    pub(crate) fn any_form(self, accepts: impl Fn(&[u8]) -> bool) -> bool {
        let printed = self.printed();
        accepts(printed)
            // An escaped line can spell out trailing spaces.
            || printed.len() < self.0.len() && accepts(self.0)
            || !self.is_plain() && (accepts(&self.shown()) || accepts(&self.uncoloured()))
    }

    /// The line as a terminal shows it.
    pub(crate) fn shown(self) -> Cow<'a, [u8]> {
        if self.is_plain() {
            Cow::Borrowed(self.printed())
        } else {
            Cow::Owned(render(self.0))
        }
    }

    /// The line without escape sequences, with its tabs kept.
    pub(crate) fn uncoloured(self) -> Vec<u8> {
        let mut text = Vec::with_capacity(self.0.len());
        let mut rest = self.0;
        while let Some(at) = memchr::memchr(ESCAPE, rest) {
            text.extend(&rest[..at]);
            rest = &rest[at + sequence_length(&rest[at..])..];
        }
        text.extend(rest);
        text.truncate(text.trim_ascii_end().len());
        text
    }
}

pub(crate) fn split_lines(output: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    output
        .split_inclusive(|&byte| byte == b'\n')
        .map(|line| line.strip_suffix(b"\n").unwrap_or(line))
}

/// All of `output` as it is shown.
pub(crate) fn shown(output: &[u8]) -> Vec<u8> {
    let mut text = Vec::with_capacity(output.len());
    for (index, line) in split_lines(output).enumerate() {
        if index > 0 {
            text.push(b'\n');
        }
        text.extend(&*OutputLine(line).shown());
    }
    text
}

/// The length of the escape sequence that `rest` starts with.
fn sequence_length(rest: &[u8]) -> usize {
    let through = |from: usize, is_last: fn(&u8) -> bool| {
        rest[from..]
            .iter()
            .position(is_last)
            .map_or(rest.len(), |at| from + at + 1)
    };
    match rest.get(1) {
        Some(b'[') => through(2, |byte| !(0x20..0x40).contains(byte)),
        Some(b']' | b'P' | b'_' | b'^') => {
            let end = through(2, |&byte| byte == BELL || byte == ESCAPE);
            end + usize::from(rest[end - 1] == ESCAPE && rest.get(end) == Some(&b'\\'))
        }
        Some(0x20..0x7f) => through(1, |byte| !(0x20..0x30).contains(byte)),
        _ => 1,
    }
}

/// One column: a range of `Row::text`, which is empty for the right half of a wide character.
#[derive(Clone, Copy)]
struct Cell {
    start: u32,
    end: u32,
}

impl Cell {
    /// `Row::text` starts with a space.
    const BLANK: Self = Self { start: 0, end: 1 };
    const RIGHT_HALF: Self = Self { start: 0, end: 0 };
}

/// A line of a terminal, and its cursor.
struct Row {
    /// All that was printed, even if it is overwritten by now.
    text: Vec<u8>,
    cells: Vec<Cell>,
    column: usize,
    /// So many cells from the left are known to be blank, and need not be erased again.
    erased: usize,
}

impl Row {
    fn put(&mut self, bytes: &[u8], width: usize) {
        let start = self.text.len() as u32;
        self.text.extend(bytes);
        let end = self.text.len() as u32;
        if width == 0 {
            // A combining mark joins the character before it, which may be a wide one.
            let mut before = self.cells.iter_mut().take(self.column).rev().take(2);
            if let Some(base) = before.find(|cell| cell.end == start) {
                base.end = end;
                return;
            }
        }
        self.erased = self.erased.min(self.column);
        let next = self.column + width.max(1);
        self.cells.resize(self.cells.len().max(next), Cell::BLANK);
        self.cells[self.column..next].fill(Cell::RIGHT_HALF);
        self.cells[self.column] = Cell { start, end };
        self.column = next;
    }

    /// Applies an escape sequence that erases, or that moves the cursor within the line.
    fn control(&mut self, sequence: &[u8]) {
        let [ESCAPE, b'[', digits @ .., action] = sequence else {
            return;
        };
        let number: usize = String::from_utf8_lossy(digits).parse().unwrap_or(0);
        let distance = number.clamp(1, WIDEST_JUMP);
        match (action, number) {
            (b'K', 0) => self.cells.truncate(self.column),
            (b'K', 1) => {
                let end = self.cells.len().min(self.column + 1);
                self.cells[self.erased.min(end)..end].fill(Cell::BLANK);
                self.erased = self.erased.max(end);
            }
            (b'K', _) => self.cells.clear(),
            (b'G', _) => self.column = distance - 1,
            (b'C', _) => self.column = (self.column + distance).min(self.cells.len() + WIDEST_JUMP),
            (b'D', _) => self.column = self.column.saturating_sub(distance),
            _ => {}
        }
    }
}

fn render(line: &[u8]) -> Vec<u8> {
    let mut row = Row {
        text: vec![b' '],
        cells: Vec::new(),
        column: 0,
        erased: 0,
    };
    let mut rest = line;
    while let Some(&byte) = rest.first() {
        let mut used = 1;
        match byte {
            ESCAPE => {
                used = sequence_length(rest);
                row.control(&rest[..used]);
            }
            b'\r' => row.column = 0,
            BACKSPACE => row.column = row.column.saturating_sub(1),
            b'\t' => row.column += TAB_STOP - row.column % TAB_STOP,
            0 | BELL => {}
            _ => {
                let (character, _) = bstr::decode_utf8(rest);
                used = character.map_or(1, char::len_utf8);
                let width = character.and_then(UnicodeWidthChar::width);
                row.put(&rest[..used], width.unwrap_or(1));
            }
        }
        rest = &rest[used..];
    }
    let mut text = Vec::with_capacity(row.cells.len());
    for cell in &row.cells {
        text.extend(&row.text[cell.start as usize..cell.end as usize]);
    }
    text.truncate(text.trim_ascii_end().len());
    text
}

#[cfg(test)]
mod tests {
    use super::OutputLine;

    #[test]
    fn applies_what_a_terminal_applies() {
        for (printed, shown) in [
            ("\x1b[1;31mred\x1b(B\x1b[m  \r", "red"),
            ("bike\rp", "pike"),
            ("ab\x1b[1Kc\rd\x1b[2C\x1b[1Ke", "   e"),
            ("long text\r\x1b[Kok", "ok"),
            ("50%\x1b[2K\x1b[1Gdone", "done"),
            ("ab\x08c\0", "ac"),
            ("日本\te\u{301}\tx", "日本    e\u{301}       x"),
            ("\x1b]8;;http://x\x1b\\link\x1b]8;;\x07", "link"),
            ("cut\x1b[", "cut"),
        ] {
            assert_eq!(
                String::from_utf8_lossy(&OutputLine(printed.as_bytes()).shown()),
                shown
            );
        }
    }
}
