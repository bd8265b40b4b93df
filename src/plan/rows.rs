//! The rows of the tables that `each` names, and where their values go that `--replace` does not
//! reach.

use std::collections::BTreeMap;

use super::directives::has_body;
use super::error::{PlanWarning, TableError};
use super::{Notes, PlanError};
use crate::document::{Directive, Item, Markup, ReadOptions, Table, Verb};
use crate::expect::{Replacement, Replacements};
use crate::syntax::{invisible, words};

/// One row of each table that a case stands under. Most cases have none.
#[derive(Debug, Clone, Default)]
pub(crate) struct Row {
    pub lines: Vec<usize>,
    /// From `<COLUMN>` to the cell's text.
    pub cells: Replacements,
}

/// The table of one `each`.
pub(super) struct Rows {
    pub line: usize,
    /// Each as `<COLUMN>`.
    pub columns: Vec<String>,
    /// The line and the cells of each.
    pub rows: Vec<(usize, Vec<String>)>,
}

/// The tables that are in order, by the line of their directive.
pub(super) fn read(
    items: &[Item],
    tables: &BTreeMap<usize, Table>,
    notes: &mut Notes,
) -> BTreeMap<usize, Rows> {
    let mut all = BTreeMap::new();
    for item in items {
        if let Item::Directive(each) = item
            && each.verb == Verb::Each
        {
            match Rows::of(each, tables.get(&each.line)) {
                Ok(rows) => drop(all.insert(each.line, rows)),
                Err((line, error)) => notes.error(line, error),
            }
        }
    }
    all
}

/// The table in the directive's own body, which serves every markup.
fn hidden_table(each: &Directive) -> Option<Table> {
    let body = super::directives::dedented(&each.body.text);
    let text = format!("<!-- shimdoc each -->\n{body}");
    let mut document = Markup::Markdown.read(&text, &ReadOptions::default());
    let mut table = document.tables.remove(&1)?;
    let written = body.lines().filter(|line| !line.trim().is_empty()).count();
    for row in &mut table.rows {
        row.line = row.line + each.body.first_line - 2;
    }
    // One line is the rule under the head. After a blank line, rows would be lost.
    (written == table.rows.len() + 1).then_some(table)
}

impl Rows {
    fn of(each: &Directive, shown: Option<&Table>) -> Result<Self, (usize, PlanError)> {
        if !each.words.is_empty() {
            return Err((each.line, PlanError::Usage("each")));
        }
        let table = if has_body(each) {
            hidden_table(each)
        } else {
            shown.cloned()
        };
        let rows = table.ok_or((each.line, TableError::Missing.into()))?.rows;
        let [head, _, ..] = rows.as_slice() else {
            return Err((each.line, TableError::NoRows.into()));
        };
        for row in &rows {
            if let Some(tag) = &row.foreign_tag {
                return Err((row.line, TableError::Tag(tag.clone()).into()));
            }
            if row.cells.len() != head.cells.len() {
                return Err((row.line, TableError::Ragged.into()));
            }
        }
        let mut columns = Vec::new();
        for cell in &head.cells {
            let cell = invisible::text_as_seen(cell);
            let name = cell.trim().trim_start_matches('<').trim_end_matches('>');
            let column = format!("<{name}>");
            if name.is_empty() {
                return Err((head.line, TableError::Unnamed.into()));
            }
            if columns.contains(&column) {
                return Err((head.line, TableError::ColumnTwice(column).into()));
            }
            columns.push(column);
        }
        let rows = rows.into_iter().skip(1);
        Ok(Self {
            line: each.line,
            columns,
            rows: rows.map(|row| (row.line, row.cells)).collect(),
        })
    }

    /// The first column names the cases, so it has a use as long as another one does.
    pub(super) fn warn_of_unused(&self, items: &[&Item], notes: &mut Notes) {
        let is_used = |column: &&String| items.iter().any(|item| mentions(item, column));
        let named = usize::from(self.columns.len() > 1);
        for column in self.columns[named..].iter().filter(|one| !is_used(one)) {
            notes.warn(self.line, PlanWarning::UnusedColumn(column.clone()));
        }
    }
}

fn mentions(item: &Item, column: &str) -> bool {
    match item {
        Item::Block(block) => block.body.text.contains(column),
        Item::Directive(one) => one.words.contains(column) || one.body.text.contains(column),
        Item::Region(region) => region.text().contains(column),
        _ => false,
    }
}

impl Row {
    pub(crate) fn is_none(&self) -> bool {
        self.lines.is_empty()
    }

    /// With the row of one more table.
    pub(super) fn and(&self, table: &Rows, line: usize, cells: &[String]) -> Self {
        let mut row = self.clone();
        row.lines.push(line);
        for (text, value) in table.columns.iter().cloned().zip(cells.iter().cloned()) {
            row.cells.push(Replacement { text, value });
        }
        row
    }

    /// Puts the values where they are needed before the run: into options, names and statuses.
    pub(super) fn fill(&self, item: &mut Item) {
        match item {
            Item::Block(block) => block.body.text = self.with_statuses(&block.body.text),
            Item::Directive(directive) => self.fill_directive(directive),
            _ => {}
        }
    }

    fn fill_directive(&self, directive: &mut Directive) {
        let text = &directive.body.text;
        directive.body.text = match directive.verb {
            Verb::Run | Verb::Skip | Verb::Input => self.cells.apply(text).into_owned(),
            Verb::Mock | Verb::Override => self.with_rules(&self.with_statuses(text)),
            _ => self.with_statuses(text),
        };
        // A path is one word, whatever its value has.
        if !matches!(directive.verb, Verb::File | Verb::CheckFile) {
            directive.words = self.cells.apply(&directive.words).into_owned();
        }
    }

    /// Fills in each line such as `[<status>]`.
    fn with_statuses(&self, text: &str) -> String {
        let fill = |line: &str| {
            let column = line.trim().strip_prefix('[')?.strip_suffix(']')?;
            let cell = self.cells.iter().find(|cell| cell.text == column)?;
            let status: u8 = cell.value.parse().ok()?;
            Some(line.replace(column, &status.to_string()))
        };
        text.split_inclusive('\n')
            .map(|line| fill(line).unwrap_or_else(|| line.to_owned()))
            .collect()
    }

    /// Fills in the command of each rule such as `$ <tool> get <url>`, and makes words of the rest.
    fn with_rules(&self, text: &str) -> String {
        let fill = |line: &str| {
            let name = line.trim().strip_prefix("$ ")?.split(' ').next()?;
            Some(self.with_words(&line.replacen(name, &self.cells.apply(name), 1)))
        };
        text.split_inclusive('\n')
            .map(|line| fill(line).unwrap_or_else(|| line.to_owned()))
            .collect()
    }

    /// Outside quotes, a cell gives the words that it gives in a command. One that is a plain word,
    /// or that no shell could split, is put in later as text.
    fn with_words(&self, rule: &str) -> String {
        let mut line = String::new();
        let mut rest = rule;
        while let Some(at) = rest.find('<') {
            line += &rest[..at];
            rest = &rest[at..];
            let is_bare = matches!(words::split_command(&line), Ok((_, None)));
            let cell = self.cells.iter().find(|cell| rest.starts_with(&cell.text));
            let Some(Replacement { text, value }) = cell.filter(|_| is_bare) else {
                line.push('<');
                rest = &rest[1..];
                continue;
            };
            match words::split_command(value) {
                Ok((all, None)) if !matches!(&all[..], [one] if one.text() == *value) => {
                    line += value
                }
                _ => line += &words::quote(text.as_bytes()),
            }
            rest = &rest[text.len()..];
        }
        line + rest
    }
}
