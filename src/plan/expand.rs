//! Between the first two passes: a section with a table becomes one for each row, with all its
//! subsections.

use std::collections::BTreeMap;

use super::error::TableError;
use super::rows::{Row, Rows};
use super::scope::Context;
use super::split::Section;
use super::{Notes, PlanError};
use crate::diagnostic::limits::TABLE_SECTIONS;
use crate::document::{Heading, Item};
use crate::settings::{Assignment, directive};

type Sections<'a> = Vec<(Section, Context<'a>)>;

struct Expander<'a, 'b> {
    old: &'b [(Section, Context<'a>)],
    /// The items of each old section. One that no row copies gives them away.
    old_items: Vec<Vec<Item>>,
    children: Vec<Vec<usize>>,
    tables: &'b BTreeMap<usize, Rows>,
    notes: &'b mut Notes,
    items: Vec<Item>,
    sections: Sections<'a>,
}

/// What a section takes over from those around it.
#[derive(Clone, Default)]
struct Around {
    parent: Option<usize>,
    row: Row,
    inherited: Vec<Assignment>,
}

/// The new items and sections, which belong together as the old ones do.
pub(super) fn expand<'a>(
    items: Vec<Item>,
    sections: &[(Section, Context<'a>)],
    tables: &BTreeMap<usize, Rows>,
    notes: &mut Notes,
) -> (Vec<Item>, Sections<'a>) {
    let mut items = items.into_iter();
    let mut children = vec![Vec::new(); sections.len()];
    let mut old_items = Vec::new();
    for (index, (section, _)) in sections.iter().enumerate() {
        old_items.push(items.by_ref().take(section.length).collect());
        if let Some(parent) = section.parent {
            children[parent].push(index);
        }
    }
    let mut expander = Expander {
        old: sections,
        old_items,
        children,
        tables,
        notes,
        items: Vec::new(),
        sections: Vec::new(),
    };
    expander.check_columns(0, &[]);
    expander.section(0, Around::default());
    (expander.items, expander.sections)
}

impl<'b> Expander<'_, 'b> {
    fn tables_in(&self, index: usize) -> Vec<&'b Rows> {
        let lines = &self.old[index].0.lines;
        let from_start = self.tables.range(lines.start..).map(|(_, table)| table);
        from_start
            .take_while(|table| table.line < lines.end)
            .collect()
    }

    fn check_columns(&mut self, index: usize, outer: &[&String]) {
        let mut columns = outer.to_vec();
        for table in self.tables_in(index) {
            if let Some(twice) = table.columns.iter().find(|one| columns.contains(one)) {
                let error = TableError::ColumnTwice(twice.clone());
                self.notes.error(table.line, error);
            }
            columns.extend(&table.columns);
            let mut below = vec![index];
            let mut items = Vec::new();
            while let Some(next) = below.pop() {
                items.extend(&self.old_items[next]);
                below.extend(&self.children[next]);
            }
            table.warn_of_unused(&items, self.notes);
        }
        for child in self.children[index].clone() {
            self.check_columns(child, &columns);
        }
    }

    fn section(&mut self, index: usize, mut around: Around) {
        let section = &self.old[index].0;
        around.inherited.extend_from_slice(&section.inherited);
        let rows = self.rows(index, &around.row);
        if rows.is_empty() {
            return self.body(index, section.title.clone(), around);
        }
        // It only lends its title. What needs a row's values waits for them.
        let mut outer = around.clone();
        let columns = &rows[0].1.cells;
        (outer.inherited).retain(|one| columns.apply(&one.value) == one.value);
        around.parent = Some(self.push(index, section.title.clone(), Vec::new(), &outer));
        for (name, row) in rows {
            let around = Around {
                row,
                ..around.clone()
            };
            self.body(index, Some(name), around);
        }
    }

    /// Each combination of the rows of the section's tables, with its name.
    fn rows(&mut self, index: usize, outer: &Row) -> Vec<(String, Row)> {
        let tables = self.tables_in(index);
        let Some(first) = tables.first() else {
            return Vec::new();
        };
        let sizes = tables.iter().map(|table| table.rows.len());
        let count = sizes.fold(1, usize::saturating_mul);
        let each = self.children[index].len() + 1;
        if count.saturating_mul(each) > TABLE_SECTIONS.saturating_sub(self.sections.len()) {
            self.notes.error(first.line, TableError::TooMany);
            return Vec::new();
        }
        let mut all = vec![(Vec::new(), outer.clone())];
        for table in tables {
            let mut longer = Vec::new();
            for (names, row) in &all {
                for (number, (line, cells)) in (1..).zip(&table.rows) {
                    let name = match cells[0].trim() {
                        "" => format!("row {number}"),
                        name => name.to_owned(),
                    };
                    let names = [names.as_slice(), &[name]].concat();
                    longer.push((names, row.and(table, *line, cells)));
                }
            }
            all = longer;
        }
        let named = all.into_iter();
        named.map(|(names, row)| (names.join(" > "), row)).collect()
    }

    /// The section's own items, and then its subsections.
    fn body(&mut self, index: usize, title: Option<String>, mut around: Around) {
        let mut items = Vec::new();
        if around.row.is_none() {
            items = std::mem::take(&mut self.old_items[index]);
        } else {
            // Without a heading, a row's first block could pass for the output of the last one.
            if index == 0 {
                items.push(Item::Heading(Heading {
                    line: 1,
                    level: 1,
                    text: title.clone().unwrap_or_default(),
                }));
            }
            items.extend_from_slice(&self.old_items[index]);
            items.iter_mut().for_each(|item| around.row.fill(item));
        }
        around.parent = Some(self.push(index, title, items, &around));
        for child in self.children[index].clone() {
            self.section(child, around.clone());
        }
    }

    /// Returns the index of the new section.
    fn push(
        &mut self,
        index: usize,
        title: Option<String>,
        items: Vec<Item>,
        around: &Around,
    ) -> usize {
        let (old, context) = &self.old[index];
        let line = old.lines.start;
        let mut assignments = Vec::new();
        for one in &around.inherited {
            match directive::with_value(one, &around.row.cells.apply(&one.value)) {
                Ok(filled) => assignments.push(filled),
                Err(error) => self.notes.error(line, PlanError::Setting(error)),
            }
        }
        let context = context
            .with(&assignments, line, self.notes)
            .with_row(&around.row);
        let section = Section {
            parent: around.parent,
            title,
            length: items.len(),
            row: around.row.clone(),
            ..old.clone()
        };
        self.items.extend(items);
        self.sections.push((section, context));
        self.sections.len() - 1
    }
}
