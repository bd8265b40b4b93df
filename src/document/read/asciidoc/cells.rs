//! Cuts a table into its cells.

use std::borrow::Cow;

use super::lines::Line;

pub struct Cell {
    /// The index, among the table's lines, of the one on which it starts.
    pub start: usize,
    /// Whether `a|` opens it, so that it holds blocks.
    pub is_asciidoc: bool,
    pub lines: Vec<Line<'static>>,
}

pub fn split(table: &[Line], separator: char) -> Vec<Cell> {
    let escaped = format!("\\{separator}");
    let mut cells = Vec::new();
    let mut cell = Cell {
        start: 0,
        is_asciidoc: false,
        lines: Vec::new(),
    };
    for (index, line) in table.iter().enumerate() {
        let text = &*line.text;
        let add = |cell: &mut Cell, piece: &str| {
            let piece = if piece.len() < text.len() && cell.start == index {
                piece.trim_start()
            } else {
                piece
            };
            cell.lines.push(Line {
                number: line.number,
                text: Cow::Owned(
                    piece
                        .trim_ascii_end()
                        .replace(&escaped, &separator.to_string()),
                ),
                is_shared: line.is_shared || piece.len() < text.len(),
            });
        };
        let mut start = 0;
        for (offset, _) in text.match_indices(separator) {
            if text[..offset].ends_with('\\') {
                continue;
            }
            let before = &text[start..offset];
            let specifier = specifier(before, start == 0);
            add(&mut cell, &before[..before.len() - specifier.len()]);
            let next = Cell {
                start: index,
                is_asciidoc: specifier.ends_with('a'),
                lines: Vec::new(),
            };
            cells.push(std::mem::replace(&mut cell, next));
            start = offset + separator.len_utf8();
        }
        add(&mut cell, &text[start..]);
    }
    cells.push(cell);
    cells
}

/// The span, alignment and style before a separator, as in `2+^a|`.
fn specifier(before: &str, starts_line: bool) -> &str {
    let word = match before.rsplit_once([' ', '\t']) {
        Some((_, word)) => word,
        None if starts_line => before,
        None => "",
    };
    let layout = word
        .strip_suffix(|style: char| style.is_ascii_lowercase())
        .unwrap_or(word);
    let is_layout = layout
        .chars()
        .all(|character| character.is_ascii_digit() || ".*+<^>".contains(character));
    let has_bare_number = layout.ends_with(|last: char| last.is_ascii_digit());
    if is_layout && !has_bare_number {
        word
    } else {
        ""
    }
}
