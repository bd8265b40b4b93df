//! The first pass: cuts a document into sections by its headings, each with its own settings.
//!
//! Without `--cases`, a document is one section.

use std::collections::BTreeMap;
use std::ops::Range;

use super::Notes;
use super::rows::{Row, Rows};
use super::scope::Context;
use crate::document::{Item, Verb};
use crate::settings::table::Scope;
use crate::settings::{Assignment, SettingError, directive};

/// These say how to read the document, so they hold for all of it wherever they stand.
const FOR_READING: [&str; 3] = ["cases", "syntax", "cram-indent"];
/// These hold for the section that has them and its subsections, and never for what encloses it.
const INHERITED: [&str; 2] = ["tags", "skip"];
/// Outside a case these hold for the whole document, so that no case goes without them by a slip.
const PROTECTING: [&str; 5] = [
    "sandbox",
    "sandbox-deny",
    "sandbox-guard",
    "isolate",
    "clean-env",
];
/// These have a use where nothing runs.
const FOR_PROSE: [&str; 3] = ["links", "ignore-link", "strict"];

/// A heading, and what stands under it before its first subsection.
#[derive(Clone)]
pub(crate) struct Section {
    /// The index of the enclosing section. The first, which has no heading, encloses all others.
    pub parent: Option<usize>,
    pub title: Option<String>,
    /// Up to the next section, whether that is inside this one or not.
    pub lines: Range<usize>,
    pub(super) level: u8,
    /// Whether it has code and no subsection.
    pub(super) is_case: bool,
    /// Whether it or a subsection has anything that may become a step.
    pub(super) has_steps: bool,
    /// How many of the document's items it has.
    pub length: usize,
    /// What it sets for its subsections too, or with a row's values. `expand` applies that.
    pub inherited: Vec<Assignment>,
    pub row: Row,
}

/// The sections in the order of the document, each with what holds in it.
pub(super) fn split<'a>(
    items: &[Item],
    tables: &BTreeMap<usize, Rows>,
    base: &Context<'a>,
    notes: &mut Notes,
) -> Vec<(Section, Context<'a>)> {
    let mut sets = Vec::new();
    for item in items {
        if let Item::Directive(set) = item
            && set.verb == Verb::Set
        {
            let mut errors = Vec::new();
            let assignments = directive::read(set, Scope::Document, &mut errors);
            sets.extend(assignments.into_iter().map(|one| (set.line, one)));
            notes.errors_at(set.line, errors);
        }
    }
    let is_for_reading =
        |(_, one): &mut (usize, Assignment)| FOR_READING.contains(&one.setting.name);
    let (opening_lines, for_reading): (Vec<_>, Vec<_>) =
        sets.extract_if(.., is_for_reading).unzip();
    let base = base.with(&for_reading, 0, notes);
    let mut sections = sections(items, base.settings.page.cases);
    let mut own = vec![Vec::new(); sections.len()];
    let titles = title_count(&sections);
    for (line, assignment) in sets {
        let name = assignment.setting.name;
        let index = sections.partition_point(|section| section.lines.start <= line) - 1;
        let mut columns = tables.values().flat_map(|table| &table.columns);
        if INHERITED.contains(&name) || columns.any(|column| assignment.value.contains(column)) {
            sections[index].inherited.push(assignment);
        } else if !sections[index].is_case
            && (index <= titles || opening_lines.contains(&line) || PROTECTING.contains(&name))
        {
            own[0].push(assignment);
        } else if sections[index].has_steps || FOR_PROSE.contains(&name) {
            own[index].push(assignment);
        } else {
            notes.error(line, SettingError::OutsideCases(name));
        }
    }
    let mut contexts: Vec<Context> = Vec::new();
    for (section, own) in sections.iter().zip(own) {
        let context = match section.parent {
            Some(parent) => contexts[parent].with(&own, section.lines.start, notes),
            None => base.with(&own, 0, notes),
        };
        contexts.push(context);
    }
    sections.into_iter().zip(contexts).collect()
}

/// How many of the first headings each enclose all that follows them, as a title does.
fn title_count(sections: &[Section]) -> usize {
    let is_title = |index: &usize| {
        let later = &sections[index + 1..];
        later.iter().all(|one| one.level > sections[*index].level)
    };
    (1..sections.len()).take_while(is_title).count()
}

/// A case keeps the deeper headings that it has.
fn sections(items: &[Item], case_level: Option<u8>) -> Vec<Section> {
    let section = |parent, title, line, level| Section {
        parent,
        title,
        lines: line..usize::MAX,
        level,
        is_case: false,
        has_steps: false,
        length: 0,
        inherited: Vec::new(),
        row: Row::default(),
    };
    let mut sections = vec![section(None, None, 1, 0)];
    for item in items {
        let mut current = sections.len() - 1;
        if let (Item::Heading(heading), Some(case_level)) = (item, case_level)
            && (sections[current].level != case_level || heading.level <= case_level)
        {
            sections[current].lines.end = heading.line;
            while sections[current].level >= heading.level
                && let Some(parent) = sections[current].parent
            {
                current = parent;
            }
            sections[current].is_case = false;
            let words: Vec<_> = heading.text.split_whitespace().collect();
            sections.push(section(
                Some(current),
                Some(words.join(" ")),
                heading.line,
                heading.level,
            ));
            current = sections.len() - 1;
        }
        sections[current].length += 1;
        sections[current].is_case |= matches!(item, Item::Block(_) | Item::Region(_));
        sections[current].has_steps |= match item {
            Item::Heading(_) => false,
            Item::Directive(one) => !matches!(one.verb, Verb::Set | Verb::SkipLinks),
            _ => true,
        };
    }
    for index in (0..sections.len()).rev() {
        if let Some(parent) = sections[index].parent {
            sections[parent].has_steps |= sections[index].has_steps;
        }
    }
    sections
}
