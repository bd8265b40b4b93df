//! `--update`: writes what failing commands printed into their document, or the file that it includes.
//!
//! `change` makes one step's edit, and `document::apply` writes it in the markup. Nothing is saved
//! until the new text has been planned again, and has the same steps, of which the changed ones
//! pass.

mod change;
mod included;
mod outline;
mod remarks;
mod rows;
mod sift;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bstr::ByteSlice;
use change::Change;
pub(crate) use included::{IncludedEdits, IncludedTexts};
use outline::{Outline, Place, place_of};
use remarks::LostLine;
use sift::Trial;

use crate::diagnostic::limits::DOCUMENT_BYTES;
use crate::document::{self, Edit, EditError};
use crate::expect::{Actual, TooManyLines};
use crate::os::text_file::{self, FileError};
use crate::plan::{Plan, Source, Step};
use crate::run::{DocumentResult, Failure, Hint, Revision, Status, StepResult};

const DOUBT_CURE: &str = "if the new output is right all the same, --review can accept it";

#[derive(Debug, thiserror::Error)]
pub(crate) enum UpdateError {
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
    #[error(
        "not updated: {0} comes from the table; if the new output is right, edit this row there"
    )]
    Cell(String),
    #[error(
        "not updated: the other rows of the table share these lines, and did not all fail here"
    )]
    OtherRows,
    #[error(
        "not updated: another step passes with these lines of {}; write `...` for what differs, or \
         give each its own file",
        .0.display()
    )]
    IncludesDiffer(PathBuf),
    #[error(
        "this passed with lines of {} that have been updated for another document; write `...` for \
         what differs, or give each its own file",
        .0.display()
    )]
    Overtaken(PathBuf),
    #[error(
        "not updated: it would move lines of {} that an include names by number; edit both by hand, \
         or include a named part",
        .0.display()
    )]
    ShiftsRange(PathBuf),
    #[error("not updated: the command names {}, which may be its input\n{DOUBT_CURE}", .0.display())]
    OwnInput(PathBuf),
    #[error("not updated: it would remove line {0}\n{1}\n{DOUBT_CURE}")]
    WouldLose(usize, LostLine),
    #[error("not updated: a part of the command was not found, or failed\n{DOUBT_CURE}")]
    NotFound,
    #[error("not updated: it follows a step that this machine could not run\n{DOUBT_CURE}")]
    AfterDoubt,
    #[error("not updated: confinement may have caused this output\n{DOUBT_CURE}")]
    Confined,
    #[error("not updated: {0}; write `...` for most of them")]
    TooLong(#[from] TooManyLines),
    #[error("not updated: {0}; edit the document by hand")]
    Markup(#[from] EditError),
    #[error("not updated: {0}")]
    Save(#[from] FileError),
}

/// Plans a document again from new texts, if those have no errors.
pub(crate) type Replan<'a> = &'a dyn Fn(Source, &IncludedTexts) -> Option<Plan>;

/// The change to one step.
struct Proposal {
    /// The indexes of its results. A step that cases share has one for each.
    results: Vec<usize>,
    change: Change,
}

/// Rewrites what `accepts` agrees to, and marks those steps as updated. `document` has the results
/// of all of the document's cases, so that it is saved once.
pub(crate) fn update(
    plan: &Plan,
    document: &mut DocumentResult,
    included: &mut IncludedEdits,
    replan: Replan,
    accepts: impl FnMut(&StepResult) -> bool,
) {
    if document.steps.iter().all(|step| step.revision.is_none()) && plan.included.files.is_empty() {
        return;
    }
    // The plan that ran may have had cases filtered out, and a new one has not.
    let texts = included::texts_of(plan);
    let Some(whole) = replan(plan.source.clone(), &texts) else {
        return;
    };
    let outline = Outline::of(&whole);
    confirm_passes(&outline, document, included);
    let proposals = propose(&outline, plan, document, included, accepts);
    let edits =
        |chosen: &[usize]| Vec::from_iter(chosen.iter().map(|&at| &proposals[at].change.edit));
    let bytes = plan.source.text.len() + texts.values().map(|text| text.len()).sum::<usize>();
    let sifted = sift::sift(proposals.len(), bytes, |chosen| {
        match read_back(plan, &edits(chosen), included, replan) {
            Some(new) => try_out(&outline, &new, &proposals, chosen, document),
            None => Trial::Garbled,
        }
    });
    let good = edits(&sifted.good);
    // Each file is saved once, when its first change comes.
    let mut saves = HashMap::new();
    let mut saved = |edit: &Edit| {
        let file = edit.slot.frame.file();
        let result = saves
            .entry(file.map(|file| file.real.clone()))
            .or_insert_with(|| {
                match (file, &sifted.result) {
                    (Some(file), _) => included.save(file, &good),
                    (None, Some(text)) => save(&plan.source.path, &plan.source.text, text),
                    (None, None) => Ok(()),
                }
                .map_err(Failure::update)
            });
        result.clone()
    };
    for (index, proposal) in proposals.iter().enumerate() {
        if sifted.good.binary_search(&index).is_err() {
            let error = match proposal.results.len() {
                1 => UpdateError::Unwritable,
                _ => UpdateError::CasesDiffer,
            };
            refuse(document, &proposal.results, &Failure::update(error));
        } else if let Err(failure) = saved(&proposal.change.edit) {
            refuse(document, &proposal.results, &failure);
        } else {
            for &result in &proposal.results {
                document.steps[result].revision = None;
                document.steps[result].status = Status::Updated;
            }
        }
    }
}

/// A step that has passed with lines of an included file needs them to stay as they are.
fn confirm_passes(outline: &Outline, document: &mut DocumentResult, included: &mut IncludedEdits) {
    for result in &mut document.steps {
        if result.status == Status::Passed
            && let Some(step) = outline.index_of(result)
            && let Some(shown) = outline.step(step).expectation()
            && let Err(error) = included.confirm(&shown.slot)
        {
            result.fail(Failure::update(error));
        }
    }
}

fn propose(
    outline: &Outline,
    plan: &Plan,
    document: &mut DocumentResult,
    included: &IncludedEdits,
    mut accepts: impl FnMut(&StepResult) -> bool,
) -> Vec<Proposal> {
    let is_permitted = |failure: &Failure| {
        plan.settings.update_status || !matches!(failure, Failure::Status { .. })
    };
    let mut failed: BTreeMap<Place, Vec<usize>> = BTreeMap::new();
    let mut passed = HashSet::new();
    for (index, result) in document.steps.iter().enumerate() {
        if result.file != plan.source.path && result.included_at.is_none() {
            continue;
        }
        if let Some(revision) = &result.revision
            && result.failures().iter().all(is_permitted)
        {
            failed
                .entry(place_of(result, revision.line))
                .or_default()
                .push(index);
        } else if result.status == Status::Passed && result.kind.is_check() {
            passed.insert(place_of(result, result.line));
        }
    }
    let mut proposals = Vec::new();
    let mut derailed_cases = HashSet::new();
    for (place, results) in failed {
        let first = &document.steps[results[0]];
        let Some(step) = outline.index_of(first) else {
            continue;
        };
        let change = change_for(outline.step(step), first).map(|change| {
            let change = change?;
            rows::check(plan, first, place.0, results.len(), &change.edit)?;
            if passed.contains(&place) {
                return Err(UpdateError::CasesDiffer);
            }
            Ok(change)
        });
        let earlier = derailed_cases
            .contains(&first.case)
            .then_some(UpdateError::AfterDoubt);
        let doubt = doubt(outline.step(step), first, plan).or(earlier);
        if doubt.is_some() {
            derailed_cases.insert(first.case.clone());
        }
        let doubt = doubt.or_else(|| included::own_input(outline.step(step)));
        let doubted = |change: Change| match change.doubt().or(doubt) {
            Some(error) if !plan.settings.review => Err(error),
            _ => included.check(&change.edit).map(|()| change),
        };
        match change.map(|change| change.and_then(doubted)) {
            Some(Ok(change)) if accepts(first) => proposals.push(Proposal { results, change }),
            Some(Err(error)) => refuse(document, &results, &Failure::update(error)),
            _ => {}
        }
    }
    proposals
}

/// Why the new output probably shows a fault of this machine, and no change of the program.
fn doubt(step: &Step, result: &StepResult, plan: &Plan) -> Option<UpdateError> {
    let revision = result.revision.as_ref()?;
    let shown = &step.expectation()?.output;
    // Only the last pipeline leaves the statuses of its stages behind, and in dash none does.
    let says_so = |line: &[u8]| {
        let is_from_shell = ["bash: ", "sh: ", "dash: ", "zsh"]
            .iter()
            .any(|name| line.starts_with_str(name));
        line.contains_str("command not found") || is_from_shell && line.ends_with(b": not found")
    };
    // `grep` says with 1 that it found nothing.
    let is_emptied = revision.failed_stage > 1 && revision.output.trim_ascii().is_empty();
    let is_missing = matches!(revision.failed_stage, 126 | 127)
        || is_emptied
        || revision.output.lines().any(says_so) && !shown.contains("not found");
    if is_missing && step.kind.runs_something() && !plan.settings.update_status {
        return Some(UpdateError::NotFound);
    }
    result
        .hints
        .contains(&Hint::Confinement)
        .then_some(UpdateError::Confined)
}

fn actual(revision: &Revision) -> Actual<'_> {
    Actual {
        output: &revision.output,
        status: revision.status,
        interrupted_at: revision.interrupted_at,
        earlier: 0,
    }
}

fn change_for(step: &Step, result: &StepResult) -> Option<Result<Change, UpdateError>> {
    let revision = result.revision.as_ref()?;
    let rules = step.options.rules.at(&revision.facts.places);
    let rules = rules.tolerating(revision.tolerances);
    let claim = step.claim(&rules)?;
    Some(Change::new(
        &claim,
        step.expectation()?,
        step.kind,
        &actual(revision),
        &revision.facts,
    ))
}

/// Whether `step` would have passed with what the command did.
fn would_pass(step: &Step, result: &StepResult) -> bool {
    let Some(revision) = &result.revision else {
        return false;
    };
    let rules = step.options.rules.at(&revision.facts.places);
    let rules = rules.tolerating(revision.tolerances);
    let claim = step.claim(&rules);
    claim.is_some_and(|claim| claim.judge(&actual(revision)).passes())
}

fn read_back(
    plan: &Plan,
    edits: &[&Edit],
    included: &IncludedEdits,
    replan: Replan,
) -> Option<Plan> {
    let own = edits
        .iter()
        .copied()
        .filter(|edit| edit.slot.frame.file().is_none());
    let text = document::apply(&plan.source.text, &Vec::from_iter(own));
    let texts = included.texts_with(plan, edits);
    let mut lengths = texts.values().map(|text| text.len()).chain([text.len()]);
    if lengths.any(|length| length as u64 > DOCUMENT_BYTES) {
        return None;
    }
    let source = Source {
        path: Arc::clone(&plan.source.path),
        text: Arc::new(text),
    };
    replan(source, &texts)
}

/// Judges the plan of a text that has the `chosen` changes. A good trial gives that text.
fn try_out(
    old: &Outline,
    new_plan: &Plan,
    proposals: &[Proposal],
    chosen: &[usize],
    document: &DocumentResult,
) -> Trial<Arc<String>> {
    let new = Outline::of(new_plan);
    if !new.is_like(old) {
        return Trial::Garbled;
    }
    let still_fails = |index: &usize| {
        let results = proposals[*index].results.iter();
        !results
            .map(|&result| &document.steps[result])
            .all(|result| {
                let step = old.index_of(result);
                step.is_some_and(|step| would_pass(new.step(step), result))
            })
    };
    let failing: Vec<_> = chosen.iter().copied().filter(still_fails).collect();
    if failing.is_empty() {
        Trial::Good(Arc::clone(&new_plan.source.text))
    } else {
        Trial::Failing(failing)
    }
}

fn save(path: &Path, old: &str, text: &str) -> Result<(), UpdateError> {
    match text_file::require_regular(path).map(|()| text_file::read(path)) {
        Ok(Ok(current)) if current == old && old == text => Ok(()),
        Ok(Ok(current)) if current == old => Ok(text_file::save(path, text)?),
        _ => Err(UpdateError::Changed(path.to_owned())),
    }
}

fn refuse(document: &mut DocumentResult, results: &[usize], failure: &Failure) {
    for &result in results {
        document.steps[result].revision = None;
        document.steps[result].fail(failure.clone());
    }
}
