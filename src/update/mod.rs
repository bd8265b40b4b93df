//! `--update`: writes what failing commands printed into their document.
//!
//! `change` makes one step's edit, and `document::apply` writes it in the markup. Nothing is saved
//! until the new text has been planned again, and has the same steps, of which the changed ones pass.

mod change;
mod remarks;
mod sift;

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use change::{Change, Hidden};
use sift::Trial;

use crate::diagnostic::limits::DOCUMENT_BYTES;
use crate::document::{self, EditError};
use crate::driver::load::Source;
use crate::expect::{Actual, Claim, TooManyLines};
use crate::os::text_file::{self, FileError};
use crate::plan::{Plan, Step, Task};
use crate::run::event::{DocumentResult, Failure, Status, StepResult};
use crate::settings::values::ExitPolicy;

#[derive(Debug, thiserror::Error)]
pub enum UpdateError {
    #[error("not updated: {} changed during the run", .0.display())]
    Changed(PathBuf),
    #[error(
        "not updated: the new output would not read back as it is here; edit the document by hand"
    )]
    Unwritable,
    #[error(
        "not updated: several cases share this command, and it does not do the same in all; \
         write `...` for what differs"
    )]
    CasesDiffer,
    #[error("not updated: {0}; write `...` for most of them")]
    TooLong(#[from] TooManyLines),
    #[error("not updated: {0}; edit the document by hand")]
    Markup(#[from] EditError),
    #[error("not updated: {0}")]
    Save(#[from] FileError),
}

/// Plans a document again from a new text, if that has no errors.
pub type Replan<'a> = &'a dyn Fn(Source, &Plan) -> Option<Plan>;

/// The change to one step of the plan.
struct Proposal {
    /// The step's index among [`steps_of`] the plan.
    step: usize,
    /// The indexes of its results. A step that cases share has one for each.
    results: Vec<usize>,
    change: Change,
}

/// Rewrites what `accepts` agrees to, and marks those steps as updated.
pub fn update(
    plan: &Plan,
    document: &mut DocumentResult,
    replan: Replan,
    accepts: impl FnMut(&StepResult) -> bool,
) {
    let proposals = propose(plan, document, accepts);
    let sifted = sift::sift(proposals.len(), plan.source.text.len(), |chosen| {
        try_out(plan, document, &proposals, chosen, replan)
    });
    let saved = sifted.result.map_or(Ok(()), |text| save(plan, &text));
    for (index, proposal) in proposals.iter().enumerate() {
        if sifted.good.binary_search(&index).is_err() {
            let error = if proposal.results.len() > 1 {
                UpdateError::CasesDiffer
            } else {
                UpdateError::Unwritable
            };
            refuse(document, &proposal.results, &error);
        } else if let Err(error) = &saved {
            refuse(document, &proposal.results, error);
        } else {
            for &result in &proposal.results {
                document.steps[result].revision = None;
                document.steps[result].status = Status::Updated;
            }
            document.warnings.extend(proposal.change.warnings());
        }
    }
}

fn propose(
    plan: &Plan,
    document: &mut DocumentResult,
    mut accepts: impl FnMut(&StepResult) -> bool,
) -> Vec<Proposal> {
    let is_permitted = |failure: &Failure| {
        plan.settings.update_status || !matches!(failure, Failure::Status { .. })
    };
    let mut failed: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    let mut passed = HashSet::new();
    for (index, result) in document.steps.iter().enumerate() {
        if let Some(revision) = &result.revision
            && result.failures().iter().all(is_permitted)
        {
            failed.entry(revision.step).or_default().push(index);
        } else if result.status == Status::Passed && result.file == plan.source.path {
            passed.insert((result.line, result.kind.name()));
        }
    }
    let steps = steps_of(plan);
    let mut proposals = Vec::new();
    for (index, results) in failed {
        let step = steps[index];
        let first = &document.steps[results[0]];
        let change = if passed.contains(&(step.line, step.kind.name())) {
            Some(Err(UpdateError::CasesDiffer))
        } else {
            change_for(step, first, document)
        };
        match change {
            Some(Ok(change)) if accepts(first) => proposals.push(Proposal {
                step: index,
                results,
                change,
            }),
            Some(Err(error)) => refuse(document, &results, &error),
            _ => {}
        }
    }
    proposals
}

fn steps_of(plan: &Plan) -> Vec<&Step> {
    plan.steps.iter().chain(&plan.teardown).collect()
}

fn claim_of(step: &Step) -> Option<(Claim<'_>, document::Slot)> {
    let Task::Run(run) = &step.task else {
        return None;
    };
    let expectation = run.expectation.as_ref()?;
    let claim = Claim {
        text: &expectation.output,
        commentary: &expectation.commentary,
        status: expectation.status,
        usual_status: match run.exit {
            ExitPolicy::Code(code) => Some(code),
            ExitPolicy::Any => None,
        },
        rules: &step.options.rules,
    };
    let slot = document::Slot {
        lines: expectation.slot.lines.clone(),
        frame: Arc::clone(&expectation.slot.frame),
    };
    Some((claim, slot))
}

fn actual_of(result: &StepResult) -> Option<Actual<'_>> {
    Some(Actual::new(&result.output, result.revision?.status))
}

fn change_for(
    step: &Step,
    result: &StepResult,
    document: &DocumentResult,
) -> Option<Result<Change, UpdateError>> {
    let (claim, slot) = claim_of(step)?;
    let hidden = Hidden {
        temporary_paths: &document.temporary_paths,
        secrets: &document.secrets,
    };
    Some(Change::new(&claim, &slot, &actual_of(result)?, &hidden))
}

fn passes(step: &Step, result: &StepResult) -> Option<bool> {
    let (claim, _) = claim_of(step)?;
    Some(claim.judge(&actual_of(result)?).passes())
}

/// Makes the `chosen` changes, and reads the result back.
fn try_out(
    plan: &Plan,
    document: &DocumentResult,
    proposals: &[Proposal],
    chosen: &[usize],
    replan: Replan,
) -> Trial<Arc<String>> {
    let edits: Vec<_> = chosen
        .iter()
        .map(|&at| &proposals[at].change.edit)
        .collect();
    let text = Arc::new(document::apply(&plan.source.text, &edits));
    if text.len() as u64 > DOCUMENT_BYTES {
        return Trial::Garbled;
    }
    let source = Source {
        path: Arc::clone(&plan.source.path),
        text: Arc::clone(&text),
    };
    let Some(new) = replan(source, plan).filter(|new| has_same_outline(plan, new)) else {
        return Trial::Garbled;
    };
    let steps = steps_of(&new);
    let still_fails = |index: &usize| {
        let Proposal { step, results, .. } = &proposals[*index];
        let mut results = results.iter().map(|&result| &document.steps[result]);
        !results.all(|result| passes(steps[*step], result) == Some(true))
    };
    let failing: Vec<_> = chosen.iter().copied().filter(still_fails).collect();
    if failing.is_empty() {
        Trial::Good(text)
    } else {
        Trial::Failing(failing)
    }
}

/// Whether no output has turned into a command, a block, a heading or a link, nor the reverse.
fn has_same_outline(old: &Plan, new: &Plan) -> bool {
    let old_steps = steps_of(old);
    let new_steps = steps_of(new);
    let is_same = |(old, new): (&&Step, &&Step)| old.kind == new.kind && old.label == new.label;
    old_steps.len() == new_steps.len()
        && old_steps.iter().zip(&new_steps).all(is_same)
        && old.listing.len() == new.listing.len()
        && old.anchors == new.anchors
        && old.links.len() == new.links.len()
}

fn save(plan: &Plan, text: &str) -> Result<(), UpdateError> {
    let path = &plan.source.path;
    match text_file::read(path) {
        Ok(current) if current == *plan.source.text => Ok(text_file::save(path, text)?),
        _ => Err(UpdateError::Changed(path.to_path_buf())),
    }
}

fn refuse(document: &mut DocumentResult, results: &[usize], error: &UpdateError) {
    for &result in results {
        document.steps[result].revision = None;
        document.steps[result].fail(Failure::broken(error));
    }
}
