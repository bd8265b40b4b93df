//! `set skip=REASON`: a case that is reported, and of which nothing runs.

use super::gather::GatheredCase;
use super::{Kind, Step, Task};
use crate::syntax::directory;

/// Mocks and the run's own hooks stay. They start no shell, but a later chapter counts on them.
pub(super) fn case(case: &mut GatheredCase, reason: &str) {
    case.teardown.retain(|step| step.from_settings);
    case.steps.retain_mut(|step| {
        if step.from_settings || step.kind == Kind::Mock {
            return true;
        }
        note_effects(step);
        // A later chapter must learn that it is not where a hidden `cd` would have led.
        if step.kind == Kind::Setup && !(step.moves.is_empty() && step.assigns.is_empty()) {
            step.kind = Kind::Block;
        }
        step.block_text = Some(step.page_text().into());
        step.task = Task::Skip(reason.to_owned());
        step.is_unasked_skip = false;
        step.kind.is_check()
    });
}

fn note_effects(step: &mut Step) {
    if let Some(run) = step.run() {
        let texts = run.commands.iter().map(|one| &one.command.text);
        step.assigns = texts
            .flat_map(|text| directory::assigned_names(text))
            .collect();
    }
}
