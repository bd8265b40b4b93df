//! What can be known to go wrong before anything runs.

use std::collections::HashSet;

use super::RunContext;
use super::executor::sandbox_config;
use super::region::{find_node, needs_node, uses_node};
use crate::diagnostic::Diagnostic;
use crate::plan::{Case, Part, Step, Task};
use crate::sandbox;

/// Gives each obstacle once, however many cases it stands in the way of.
pub(crate) fn preflight(cases: &[&Case], context: &RunContext) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    for case in cases {
        let Some(first) = case.first_to_run() else {
            continue;
        };
        let config = sandbox_config(case, first, context.directory);
        errors.extend(sandbox::preflight(&config).into_iter().map(Diagnostic::new));
        errors.extend(case.parts.iter().filter_map(missing_node));
        errors.extend(unseen_changes(case));
    }
    let mut seen = HashSet::new();
    errors.retain(|error| seen.insert((error.place.clone(), error.message.clone())));
    errors
}

/// Other programs write to a directory that stays, and a block can write anywhere from there.
fn unseen_changes(case: &Case) -> Option<Diagnostic> {
    let settings = &case.settings.sandbox;
    let step = case
        .steps()
        .find(|step| matches!(step.task, Task::Changes(_)))?;
    let message = "`changes` needs files that nothing else changes; \
        add --workdir temp, --workdir copy or --isolate machine";
    let is_seen = settings.isolation.machine || settings.has_throwaway_directory();
    (!is_seen).then(|| Diagnostic::at(&step.file, step.line, message))
}

fn missing_node(part: &Part) -> Option<Diagnostic> {
    let is_javascript =
        |step: &&Step| matches!(&step.task, Task::Region(task) if uses_node(&task.action));
    let step = part.steps.iter().find(is_javascript)?;
    if find_node().is_some() {
        return None;
    }
    let region = format!("the region `{}`", step.action.as_ref()?);
    Some(Diagnostic::at(&step.file, step.line, needs_node(&region)))
}
