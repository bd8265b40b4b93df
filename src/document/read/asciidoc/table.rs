//! Cuts a table into its cells. Those of the style `a` hold blocks; a session in another is an
//! unknown block.

use std::borrow::Cow;

use super::attributes::Attributes;
use super::lines::{AsciiDocLine, Lines, unmasked};
use super::scope::{Doubt, Scope};
use crate::document::asciidoc::line::{Delimiter, Preprocessor, attribute_list};
use crate::document::frame::{Body, FrameKind};
use crate::document::model::Block;
use crate::syntax::prompt::looks_typed;

const REASON: &str = "it is in a table cell that `a|` does not open";

pub(crate) struct Cell {
    pub lines: Lines<'static>,
    pub is_asciidoc: bool,
    /// Whether it may have blocks or includes.
    pub is_read: bool,
    pub scope: Scope,
}

struct CellText {
    /// The index, among the table's lines, of the one on which it starts.
    start: usize,
    is_asciidoc: bool,
    lines: Vec<AsciiDocLine<'static>>,
}

/// A branch around whole rows, which is not taken.
struct Branch {
    /// The index of its `endif`.
    end: usize,
    doubt: Doubt,
}

/// The cells of the table whose lines `table` spans.
pub(crate) fn cells(
    lines: &Lines,
    separator: char,
    has_asciidoc_column: bool,
    table: &Scope,
    attributes: &Attributes,
) -> Vec<Cell> {
    let rows = &lines.all[table.next..table.end];
    // A table in a cell needs a separator of its own.
    let can_hold_blocks = has_styles(separator) && !table.separators.contains(&separator);
    let mut cells = Vec::new();
    let mut branch: Option<Branch> = None;
    let mut judged_until = table.next;
    for text in split(rows, separator) {
        let start = (table.next + text.start + 1).min(table.end);
        for index in judged_until..start {
            branch.take_if(|branch| branch.end <= index);
            if branch.is_none() {
                let end = lines.end_of(index, table.end);
                branch = Doubt::of(&lines.all[index].text, attributes)
                    .map(|doubt| Branch { end, doubt });
            }
        }
        judged_until = start;
        let has_markup = text.lines.iter().any(is_markup);
        // Columns are not counted: markup says well enough that the cell is in one of that style.
        let is_asciidoc =
            can_hold_blocks && (text.is_asciidoc || has_asciidoc_column && has_markup);
        let mut scope = table.inner(0, 0);
        scope.separators.push(separator);
        if let Some(branch) = &branch {
            scope.add_doubt(branch.doubt.clone());
        }
        if !is_asciidoc {
            scope.add_doubt(Doubt::unknown(REASON));
        }
        cells.push(Cell {
            lines: Lines::new(text.lines),
            is_asciidoc,
            is_read: is_asciidoc || can_hold_blocks && has_markup,
            scope,
        });
    }
    cells
}

/// Tables of data, such as CSV, have none.
fn has_styles(separator: char) -> bool {
    matches!(separator, '|' | '!')
}

fn is_markup(line: &AsciiDocLine) -> bool {
    Delimiter::opening(&line.text).is_some()
        || attribute_list(&line.text).is_some()
        || Preprocessor::parse(&line.text).is_some()
}

/// A block that stands for the first prompt in a cell that is not read.
pub(crate) fn session_in(cell: &Cell) -> Option<Block> {
    let line = cell.lines.all.iter().find(|line| looks_typed(&line.text))?;
    let text = format!("{}\n", line.text.trim_start());
    let kind = FrameKind::AsciiDoc(Box::default());
    let body = Body::new(text, line.number, String::new(), kind);
    let mut block = Block::new(line.number, None, body);
    cell.scope.doubt.as_ref()?.mark(&mut block);
    Some(block)
}

fn split(table: &[AsciiDocLine], separator: char) -> Vec<CellText> {
    let escaped = format!("\\{separator}");
    let mut cells = Vec::new();
    let mut cell = CellText {
        start: 0,
        is_asciidoc: false,
        lines: Vec::new(),
    };
    for (index, line) in table.iter().enumerate() {
        let text = &*line.written;
        let add = |cell: &mut CellText, piece: &str| {
            let piece = if piece.len() < text.len() && cell.start == index {
                piece.trim_start()
            } else {
                piece
            };
            let written = piece
                .trim_ascii_end()
                .replace(&escaped, &separator.to_string());
            cell.lines.push(AsciiDocLine {
                number: line.number,
                text: Cow::Owned(unmasked(&written).into_owned()),
                written: Cow::Owned(written),
                is_shared: line.is_shared || piece.len() < text.len(),
            });
        };
        let mut start = 0;
        for (offset, _) in text.match_indices(separator) {
            if text[..offset].ends_with('\\') {
                continue;
            }
            let before = &text[start..offset];
            let specifier = if has_styles(separator) {
                specifier(before, start == 0)
            } else {
                ""
            };
            add(&mut cell, &before[..before.len() - specifier.len()]);
            let next = CellText {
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
