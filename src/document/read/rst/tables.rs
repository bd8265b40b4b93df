//! Grid and simple tables. Their cells are not read, but a session in one is an unknown block.

use super::code::{language_of, named_language};
use super::lines::{self, RstLine};
use super::marks;
use crate::document::frame::{Body, FrameKind};
use crate::document::model::Block;
use crate::syntax::prompt::looks_typed;

const REASON: &str = "it is in a table, whose cells are not read; `list-table` is";

/// The lines after `top` that belong to its table, if it is the top border of one.
pub(crate) fn rows<'a, 'b>(top: &RstLine, after: &'b [RstLine<'a>]) -> Option<&'b [RstLine<'a>]> {
    let until_blank = || lines::adjacent(after, top.number, |line| line.indent >= top.indent);
    if marks::is_grid_border(top.text) {
        return Some(until_blank());
    }
    if !marks::is_simple_border(top.text) {
        return None;
    }
    // A simple table may hold blank lines. It ends at a border before one, or else at its third.
    let mut last_border = None;
    for (index, line) in after
        .iter()
        .enumerate()
        .take_while(|(_, line)| line.indent >= top.indent)
    {
        if line.indent == top.indent && marks::is_simple_border(line.text) {
            let is_before_blank = after
                .get(index + 1)
                .is_none_or(|next| next.number > line.number + 1);
            if last_border.replace(index).is_some() || is_before_blank {
                break;
            }
        }
    }
    Some(last_border.map_or_else(until_blank, |index| &after[..=index]))
}

/// A block for each code directive in the rows, or else one for the first prompt.
pub(crate) fn blocks(rows: &[RstLine], default_language: Option<&str>) -> Vec<Block> {
    let mut blocks: Vec<Block> = Vec::new();
    for row in rows {
        let cells = row
            .text
            .split('|')
            .flat_map(|part| part.split("  "))
            .map(str::trim);
        for cell in cells {
            if let Some(argument) = language_of(cell) {
                let language = named_language(argument).or(default_language);
                blocks.push(block(row.number, Some(language.unwrap_or_default())));
            } else if looks_typed(cell) {
                if blocks.is_empty() {
                    blocks.push(block(row.number, default_language));
                }
                if let Some(last) = blocks.last_mut().filter(|last| last.body.text.is_empty()) {
                    last.body.text = format!("{cell}\n");
                    last.body.first_line = row.number;
                }
            }
        }
    }
    blocks
}

fn block(line: usize, info: Option<&str>) -> Block {
    let body = Body::new(String::new(), line, String::new(), FrameKind::Rst);
    Block::new(line, info, body).doubted(REASON)
}
