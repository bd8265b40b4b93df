//! Saves what `--record` saw in a document's cases, in one go.

use super::project;
use crate::mock::CaseRecording;
use crate::plan::{Kind, Plan};
use crate::report::DocumentReport;
use crate::run::{END_LABEL, Failure, Status, StepResult, Warning};
use crate::sandbox::calls::save_recording;

/// A case that has failed keeps its old recording, which may be the only good one.
pub(super) fn save(plan: &Plan, mut recordings: Vec<CaseRecording>, document: &mut DocumentReport) {
    let result = &mut document.result;
    recordings.retain(|recording| {
        let is_own = |step: &&StepResult| step.case.as_deref() == recording.case.as_deref();
        let mut steps = result.steps.iter().filter(is_own);
        let Some(failed) = steps.find(|step| spoils_recording(step, plan)) else {
            return true;
        };
        if !recording.recorded.rules.is_empty() {
            result.warnings.push(Warning {
                line: failed.line,
                message: "the calls were not recorded, because this failed".to_owned(),
            });
        }
        false
    });
    // A step that was skipped may have rules, which stay as those after an early stop do.
    for recording in &mut recordings {
        let is_skipped = |step: &StepResult| {
            step.case.as_deref() == recording.case.as_deref()
                && step.kind != Kind::Link
                && matches!(step.status, Status::Skipped(_))
        };
        recording.recorded.ran_to_end &= !result.steps.iter().any(is_skipped);
    }
    let path = project::recording_path(&plan.source.path);
    let old = plan.recording.as_ref().map(|source| source.text.as_str());
    let names = plan.cases.iter().filter_map(|case| case.name.as_deref());
    let planned: Vec<_> = names.map(str::to_owned).collect();
    match save_recording(&path, old, &recordings, &planned) {
        Ok(0) => {}
        Ok(calls) => document.recorded = Some((path, calls)),
        Err(error) => {
            let last_part = plan.cases.last().and_then(|case| case.parts.last());
            let line = last_part.map_or(1, |part| part.last_line());
            result.fail(line, END_LABEL, vec![error.into()]);
        }
    }
}

/// A broken link or a mistake in the text says nothing about the calls.
fn spoils_recording(step: &StepResult, plan: &Plan) -> bool {
    let is_about_run = |failure: &Failure| !matches!(failure, Failure::Planned(_));
    let is_new_known = step.is_known && plan.settings.write_baseline;
    step.kind != Kind::Link && (is_new_known || step.failures().iter().any(is_about_run))
}
