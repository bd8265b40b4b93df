//! Names each step of a document without its line, so that an entry survives edits elsewhere on the
//! page.

use std::collections::HashMap;

use super::file::StepKey;
use crate::plan::{Kind, NumberedCommand, Plan, Task};
use crate::run::StepResult;

/// A key for each of `steps`, which are results of `plan`.
///
/// Occurrences are counted in the plan, so a key is the same whichever cases ran, and a step that
/// several cases share has one key.
pub(super) fn of(plan: &Plan, steps: &[StepResult]) -> Vec<StepKey> {
    let mut lines = planned_lines(plan);
    for step in steps {
        lines
            .entry((step.kind.name(), &step.label))
            .or_default()
            .push(step.line);
    }
    for lines in lines.values_mut() {
        lines.sort_unstable();
        lines.dedup();
    }
    let mut links_so_far: HashMap<&str, usize> = HashMap::new();
    let mut keys = Vec::new();
    for step in steps {
        let occurrence = if step.kind == Kind::Link {
            // One line can hold the same link twice.
            let count = links_so_far.entry(&step.label).or_default();
            *count += 1;
            *count
        } else {
            lines[&(step.kind.name(), &*step.label)].partition_point(|line| *line <= step.line)
        };
        keys.push(StepKey {
            kind: step.kind.name().to_owned(),
            label: step.label.to_string(),
            occurrence,
        });
    }
    keys
}

/// The lines at which each kind and label stands.
fn planned_lines(plan: &Plan) -> HashMap<(&'static str, &str), Vec<usize>> {
    let mut lines: HashMap<_, Vec<_>> = HashMap::new();
    let parts = plan.cases.iter().flat_map(|case| &case.parts);
    for step in parts.flat_map(|part| &part.steps) {
        let kind = step.kind.name();
        match &step.task {
            // A script that fails is reported at the command that failed.
            Task::Run(run) if step.kind == Kind::Script => {
                for NumberedCommand { line, command } in &run.commands {
                    lines
                        .entry((kind, command.text.as_str()))
                        .or_default()
                        .push(*line);
                }
            }
            _ => lines
                .entry((kind, &*step.label))
                .or_default()
                .push(step.line),
        }
    }
    lines
}
