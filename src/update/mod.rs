//! Failed steps to edits of their documents.

mod edit;

use std::path::PathBuf;
use std::sync::Arc;

use edit::Edit;

use crate::document::FrameKind;
use crate::driver::load::Source;
use crate::expect::{Destination, Expected, Verdict};
use crate::os::text_file::{self, FileError};
use crate::plan::{Plan, Run, Slot, Step, Task};
use crate::run::event::{DocumentResult, Failure, Revision, Status, StepResult};
use crate::settings::values::ExitPolicy;

#[derive(Debug, thiserror::Error)]
pub enum UpdateError {
    #[error("not updated: {} changed during the run", .0.display())]
    Changed(PathBuf),
    #[error(
        "not updated: the new output would not read back as it is here; edit the document by hand"
    )]
    Unwritable,
    #[error("not updated: {0}")]
    Save(#[from] FileError),
}

/// Plans a document again from a new text, if that has no errors.
pub type Replan<'a> = &'a dyn Fn(Source, &Plan) -> Option<Plan>;

struct Change {
    /// The index among the document's results.
    result: usize,
    revision: Revision,
    edit: Edit,
}

fn run_of(step: &Step) -> Option<&Run> {
    if let Task::Run(run) = &step.task {
        Some(run)
    } else {
        None
    }
}

fn edit(step: &Step, output: &[u8], status: u8, temporary_paths: &[String]) -> Option<Edit> {
    let run = run_of(step)?;
    let (expectation, rules) = (run.expectation.as_ref()?, &step.options.rules);
    let (text, written) = expectation.resolve(output, status);
    let needs_status = match run.exit {
        _ if written == Some(status) => true,
        ExitPolicy::Code(usual) => status != usual,
        ExitPolicy::Any => written.is_some() && status != 0,
    };
    // After a status line, no commentary counts as output.
    let alone = Expected {
        text: &text,
        commentary: if needs_status {
            ""
        } else {
            &expectation.commentary
        },
        rules,
    };
    let (mut lines, mut slot): (Vec<_>, Slot) = (
        text.lines().map(str::to_owned).collect(),
        expectation.slot.clone(),
    );
    if alone.check(output) == Verdict::Mismatch {
        let destination = Destination {
            temporary_paths: temporary_paths.to_vec(),
            in_comment: slot.frame.kind == FrameKind::Comment,
        };
        let rewrite = Expected {
            commentary: &expectation.commentary,
            ..alone
        }
        .rewrite(output, &destination);
        lines = rewrite.lines;
        slot.lines.end += rewrite.commentary_used;
    }
    // An `output` directive without a body would mean the next block.
    let needs_status = needs_status || lines.is_empty() && slot.frame.kind == FrameKind::Comment;
    lines.extend(needs_status.then(|| format!("[{status}]")));
    Some(Edit { slot, lines })
}

/// The new text, if it has the same steps as the old and the changed ones pass.
fn revised(
    plan: &Plan,
    results: &[StepResult],
    changes: &[&Change],
    replan: Replan,
) -> Option<Arc<String>> {
    let text = Arc::new(edit::apply(
        &plan.source.text,
        &changes
            .iter()
            .map(|change| &change.edit)
            .collect::<Vec<_>>(),
    ));
    let new = replan(
        Source {
            path: Arc::clone(&plan.source.path),
            text: Arc::clone(&text),
        },
        plan,
    )?;
    let outline = |plan: &Plan| {
        let steps = plan
            .steps
            .iter()
            .chain(&plan.teardown)
            .map(|step| (step.kind, Arc::clone(&step.label)));
        (
            steps.collect::<Vec<_>>(),
            plan.listing.len(),
            plan.anchors.clone(),
            plan.links.len(),
        )
    };
    let passes = |Change {
                      result, revision, ..
                  }: &&Change| {
        let step = &new.steps[revision.step];
        run_of(step).is_some_and(|run| {
            run.judge(
                &step.options.rules,
                &results[*result].output,
                revision.status,
            )
            .passes()
        })
    };
    (text.len() as u64 <= crate::diagnostic::limits::DOCUMENT_BYTES
        && outline(&new) == outline(plan)
        && changes.iter().all(passes))
    .then_some(text)
}

fn save(plan: &Plan, text: &str) -> Result<(), UpdateError> {
    match text_file::read(&plan.source.path) {
        Ok(current) if current == *plan.source.text => {
            Ok(text_file::save(&plan.source.path, text)?)
        }
        _ => Err(UpdateError::Changed(plan.source.path.to_path_buf())),
    }
}

/// Rewrites what `accepts` agrees to, and marks those steps as updated.
pub fn update(
    plan: &Plan,
    document: &mut DocumentResult,
    replan: Replan,
    mut accepts: impl FnMut(&StepResult) -> bool,
) {
    let is_permitted = |problem: &Failure| {
        plan.settings.update_status || !matches!(problem, Failure::Status { .. })
    };
    let change = |(index, result): (usize, &StepResult)| {
        let revision = result
            .revision
            .filter(|_| result.failures().iter().all(is_permitted))?;
        let edit = edit(
            plan.steps.get(revision.step)?,
            &result.output,
            revision.status,
            &document.temporary_paths,
        )?;
        accepts(result).then_some(Change {
            result: index,
            revision,
            edit,
        })
    };
    let all: Vec<_> = document
        .steps
        .iter()
        .enumerate()
        .filter_map(change)
        .collect();
    if all.is_empty() {
        return;
    }
    let mut changes: Vec<_> = all.iter().collect();
    let text = revised(plan, &document.steps, &changes, replan).or_else(|| {
        changes.retain(|change| revised(plan, &document.steps, &[change], replan).is_some());
        revised(plan, &document.steps, &changes, replan).filter(|_| !changes.is_empty())
    });
    let saved = text
        .ok_or(UpdateError::Unwritable)
        .and_then(|text| save(plan, &text));
    for change in &all {
        let step = &mut document.steps[change.result];
        step.revision = None;
        match &saved {
            Err(error) => step.fail(Failure::broken(error)),
            Ok(())
                if changes
                    .binary_search_by_key(&change.result, |it| it.result)
                    .is_ok() =>
            {
                step.status = Status::Updated
            }
            Ok(()) => step.fail(Failure::broken(UpdateError::Unwritable)),
        }
    }
}
