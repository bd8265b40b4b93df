//! The table of an `each` directive, as text.

use super::node::{Edge, Node, element_length};

/// Markup that a cell may have, because it leaves the text as it is.
const STYLES: [&str; 11] = [
    "a", "b", "code", "em", "i", "kbd", "samp", "span", "strong", "tt", "p",
];

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Table {
    /// The first is the head.
    pub rows: Vec<TableRow>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct TableRow {
    pub line: usize,
    pub cells: Vec<String>,
    /// The first tag in it that is no text, such as `br`, or `name` for a bare `<name>`.
    pub foreign_tag: Option<String>,
}

impl Table {
    /// The table with which `nodes` start, if they do.
    pub(super) fn at(nodes: &[Node]) -> Option<Self> {
        let is_blank = |node: &Node| node.is_text() && node.content.trim().is_empty();
        let nodes = &nodes[nodes.iter().position(|node| !is_blank(node))?..];
        if !nodes[0].opens("table") {
            return None;
        }
        let mut rows: Vec<TableRow> = Vec::new();
        let mut is_in_cell = false;
        for node in &nodes[..element_length(nodes)] {
            if node.opens("tr") || node.opens("thead") && !node.is_html() {
                is_in_cell = false;
                rows.push(TableRow {
                    line: node.line,
                    cells: Vec::new(),
                    foreign_tag: None,
                });
            } else if let Some(row) = rows.last_mut() {
                if matches!(&*node.tag, "td" | "th") {
                    is_in_cell = node.edge == Edge::Open;
                    row.cells.extend(is_in_cell.then(String::new));
                } else if is_in_cell {
                    row.add(node);
                }
            }
        }
        for cell in rows.iter_mut().flat_map(|row| &mut row.cells) {
            if cell.contains('\n') {
                *cell = Vec::from_iter(cell.split_whitespace()).join(" ");
            }
        }
        Some(Self { rows })
    }
}

impl TableRow {
    fn add(&mut self, node: &Node) {
        match self.cells.last_mut() {
            Some(cell) if node.is_text() => cell.push_str(&node.content),
            _ if STYLES.contains(&&*node.tag) => {}
            _ => {
                self.foreign_tag.get_or_insert_with(|| node.tag.to_string());
            }
        }
    }
}
