//! Words the failures of a run for people: each cause once, and few enough to be read.

use std::collections::BTreeMap;

use super::DocumentReport;
use super::causes::Cause;
use super::failure::{self, place};
use super::style::{FAILURE, paint};
use crate::diagnostic::wording::counted;
use crate::run::StepResult;

/// How many failures a run explains in full.
const MOST_EXPLAINED: usize = 25;
/// How many more places a run lists for one cause, and a document for failures past that limit.
const MOST_PLACES: usize = 10;

pub(crate) struct Failures {
    explains_all: bool,
    explained: usize,
    causes: BTreeMap<Cause, Group>,
}

struct Group {
    first_place: String,
    /// The failures after the first.
    repeats: usize,
}

impl Failures {
    pub(crate) fn new(explains_all: bool) -> Self {
        Self {
            explains_all,
            explained: 0,
            causes: BTreeMap::new(),
        }
    }

    pub(crate) fn render(&mut self, document: &DocumentReport) -> String {
        let mut text = String::new();
        let mut repeats: BTreeMap<Cause, Vec<&StepResult>> = BTreeMap::new();
        let mut unexplained = Vec::new();
        for step in document.failed_steps() {
            if let Some(cause) = Cause::of(step).filter(|_| !self.explains_all) {
                if let Some(group) = self.causes.get_mut(&cause) {
                    group.repeats += 1;
                    if group.repeats <= MOST_PLACES {
                        repeats.entry(cause).or_default().push(step);
                    }
                    continue;
                }
                let group = Group {
                    first_place: place(step),
                    repeats: 0,
                };
                self.causes.insert(cause, group);
            }
            if self.explains_all || self.explained < MOST_EXPLAINED {
                self.explained += 1;
                text += &format!("\n{}", document.explain(step));
            } else {
                unexplained.push(step);
            }
        }
        for (cause, steps) in &repeats {
            text += &heading(cause, &self.causes[cause]);
            text.extend(steps.iter().map(|step| failure::brief(step)));
        }
        text + &in_brief(&unexplained)
    }

    /// The causes that had more failures than were listed.
    pub(crate) fn finish(&self) -> String {
        let mut text = String::new();
        for (cause, group) in &self.causes {
            if let unlisted @ 1.. = group.repeats.saturating_sub(MOST_PLACES) {
                text += &(heading(cause, group) + &more(unlisted));
            }
        }
        text
    }
}

fn heading(cause: &Cause, group: &Group) -> String {
    let label = paint(FAILURE, "error:");
    format!(
        "\n{label} {} (as at {})\n",
        cause.description(),
        group.first_place
    )
}

fn more(count: usize) -> String {
    format!(
        "      … {}; -v shows each\n",
        counted(count, "more failure")
    )
}

fn in_brief(steps: &[&StepResult]) -> String {
    if steps.is_empty() {
        return String::new();
    }
    let label = paint(FAILURE, "error:");
    let count = counted(steps.len(), "failure");
    let mut text = format!("\n{label} {count} in brief; -v explains each\n");
    for step in steps.iter().take(MOST_PLACES) {
        let title =
            Cause::of(step).map_or_else(|| failure::step_title(step), |cause| cause.description());
        text += &format!("{}   ({title})\n", failure::brief(step).trim_end());
    }
    if let unlisted @ 1.. = steps.len().saturating_sub(MOST_PLACES) {
        text += &more(unlisted);
    }
    text
}
