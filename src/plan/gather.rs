//! The last pass: each case gathers the steps of the sections that enclose it.

use std::collections::HashMap;
use std::ops::Range;

use super::error::{PlanWarning, Unchecked};
use super::{Kind, Notes, Row, Step};

/// A section, with its own steps.
pub(crate) struct PlannedSection {
    pub parent: Option<usize>,
    pub title: Option<String>,
    pub lines: Range<usize>,
    pub steps: Vec<Step>,
    pub teardown: Vec<Step>,
}

#[derive(Default)]
pub(crate) struct GatheredCase {
    /// The index of its own section.
    pub section: usize,
    pub name: Option<String>,
    pub row: Row,
    pub lines: Range<usize>,
    pub steps: Vec<Step>,
    pub teardown: Vec<Step>,
}

/// A document without `--cases`: its only section, without a name.
pub(crate) fn whole(sections: Vec<PlannedSection>) -> Vec<GatheredCase> {
    let case_of = |section: PlannedSection| GatheredCase {
        section: 0,
        name: None,
        row: Row::default(),
        lines: section.lines,
        steps: section.steps,
        teardown: section.teardown,
    };
    sections.into_iter().map(case_of).collect()
}

/// The cases in the order of the document. One without any heading is called `fallback_name`.
pub(crate) fn named(
    sections: &[PlannedSection],
    fallback_name: &str,
    notes: &mut Notes,
) -> Vec<GatheredCase> {
    let mut uses: HashMap<String, usize> = HashMap::new();
    let mut cases = Vec::new();
    for index in case_indexes(sections, notes) {
        let mut case = gather(sections, index);
        let mut name = case.name.unwrap_or_else(|| fallback_name.to_owned());
        // Reports, recordings and `--failed` know a case by its name.
        while let Some(count) = uses.get_mut(&name) {
            *count += 1;
            name = format!("{name} ({count})");
        }
        uses.insert(name.clone(), 1);
        case.name = Some(name);
        cases.push(case);
    }
    if cases.is_empty() {
        cases.push(GatheredCase::default());
    }
    cases
}

/// The sections that check something and have no case below them.
fn case_indexes(sections: &[PlannedSection], notes: &mut Notes) -> Vec<usize> {
    let mut has_case_below = vec![false; sections.len()];
    let mut indexes = Vec::new();
    for (index, section) in sections.iter().enumerate().rev() {
        let has_checks = section.steps.iter().any(|step| step.kind.is_check());
        if !has_case_below[index] {
            if has_checks {
                indexes.push(index);
            } else if let Some(step) = section.steps.iter().chain(&section.teardown).next() {
                match section.steps.iter().find(|step| step.kind == Kind::Mock) {
                    Some(mock) => notes.unchecked(mock.line, &Unchecked::MockOutsideCases),
                    None => notes.warn(step.line, PlanWarning::OutsideCases),
                }
            }
        }
        if let Some(parent) = section.parent {
            has_case_below[parent] |= has_checks || has_case_below[index];
        }
    }
    indexes.reverse();
    indexes
}

fn gather(sections: &[PlannedSection], index: usize) -> GatheredCase {
    let own = &sections[index];
    let parent_of = |section: &&PlannedSection| section.parent.map(|parent| &sections[parent]);
    let outwards: Vec<_> = std::iter::successors(Some(own), parent_of).collect();
    let mut case = GatheredCase {
        section: index,
        lines: own.lines.clone(),
        ..GatheredCase::default()
    };
    let mut titles = Vec::new();
    for section in outwards.iter().rev() {
        titles.extend(section.title.as_deref());
        case.steps.extend_from_slice(&section.steps);
    }
    for section in &outwards {
        case.teardown.extend_from_slice(&section.teardown);
    }
    if !titles.is_empty() {
        case.name = Some(titles.join(" > "));
    }
    case
}
