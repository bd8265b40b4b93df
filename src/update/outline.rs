//! What an update must leave as it is: a document's steps, blocks and headings.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use crate::plan::{Plan, Step};
use crate::run::StepResult;

/// A step's line in the document, and then its own file and line.
pub(super) type Place = (usize, Arc<Path>, usize);

/// `line` is that of the step, which a script's result need not have.
pub(super) fn place_of(result: &StepResult, line: usize) -> Place {
    (
        result.included_at.unwrap_or(line),
        Arc::clone(&result.file),
        line,
    )
}

pub(crate) struct Outline<'a> {
    plan: &'a Plan,
    /// Of all cases, so one that they share comes several times. An edit moves the lines of steps,
    /// but not their places here.
    steps: Vec<&'a Step>,
    /// For each case and place with a step that has expected output, that step.
    by_place: HashMap<(Option<Arc<str>>, Place), usize>,
}

impl<'a> Outline<'a> {
    pub(crate) fn of(plan: &'a Plan) -> Self {
        let mut steps = Vec::new();
        let mut by_place = HashMap::new();
        for case in &plan.cases {
            let parts = case.parts.iter();
            for step in parts.flat_map(|part| part.steps.iter().chain(&part.teardown)) {
                if step.expectation().is_some() {
                    let place = (step.page_line(), Arc::clone(&step.file), step.line);
                    let key = (case.name.clone(), place);
                    by_place.entry(key).or_insert(steps.len());
                }
                steps.push(step);
            }
        }
        Self {
            plan,
            steps,
            by_place,
        }
    }

    /// The step that a result is of, as its own case has it.
    pub(crate) fn index_of(&self, result: &StepResult) -> Option<usize> {
        let line = result
            .revision
            .as_ref()
            .map_or(result.line, |revision| revision.line);
        self.by_place
            .get(&(result.case.clone(), place_of(result, line)))
            .copied()
    }

    pub(crate) fn step(&self, index: usize) -> &'a Step {
        self.steps[index]
    }

    /// Whether no output has turned into a command, a block or a heading, nor the reverse.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        let is_same = |(own, others): (&&Step, &&Step)| {
            own.kind == others.kind && own.label == others.label && joins(own) == joins(others)
        };
        self.steps.len() == other.steps.len()
            && self.steps.iter().zip(&other.steps).all(is_same)
            && self.plan.notes.listing.len() == other.plan.notes.listing.len()
            && self.anchors() == other.anchors()
    }

    fn anchors(&self) -> Option<&'a [String]> {
        Some(&self.plan.cases.first()?.parts.first()?.anchors)
    }
}

/// A block that loses its last output would take the fence after it for its output.
fn joins(step: &Step) -> bool {
    step.run().is_some_and(|run| run.joins_next)
}
