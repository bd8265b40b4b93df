//! The changes that a page's failures and idle blocks call for.

use bstr::ByteSlice;

use super::change::{Change, Changes};
use super::outline::Outline;
use super::start::Start;
use super::trial::Outcome;
use crate::cli::init::survey::{OTHER_COMMENT, programs_of};
use crate::expect::{DiffLine, Side};
use crate::plan::{Kind, page_files};
use crate::report::adoption::misses_file;
use crate::run::{Failure, Hint, StepResult};
use crate::sandbox::is_baseline;
use crate::settings::table::Repeat;
use crate::syntax::script::Command;

const NOTICE_TERMINAL: [&str; 9] = [
    "ls", "tty", "tput", "stty", "sh", "bash", "dash", "zsh", "env",
];

/// Ways to read more of the pages as commands and their output.
pub(super) fn readings(pages: &[&Outline], outcomes: &[Outcome]) -> Vec<Changes> {
    let mut readings = Vec::new();
    for page in pages {
        readings.extend(page.outputs.iter().cloned());
    }
    // Commands that show no output may prepare those that do.
    if outcomes
        .iter()
        .flat_map(Outcome::failed)
        .any(may_lack_preparation)
    {
        readings.push(
            pages
                .iter()
                .flat_map(|page| page.selection.clone())
                .collect(),
        );
    }
    readings
}

/// Ways to make `failed` steps pass, the terminal last: it can only help what finds its files.
pub(super) fn aids(page: &Outline, failed: &[&StepResult]) -> Vec<Changes> {
    let one = |change| Changes::from([change]);
    let is_call = |failure: &Failure| matches!(failure, Failure::Call(_));
    let ran = || {
        failed
            .iter()
            .copied()
            .filter(|step| !step.failures().iter().any(is_call))
    };
    let mut aids = Vec::new();
    if ran().next().is_some() {
        aids.extend(page.workdirs.iter().cloned().map(Change::Workdir).map(one));
        let is_wanted = |change: &Change| match change {
            Change::PageFiles(source) => source.split_once('=').is_none_or(|(_, file)| {
                ran().any(|step| step.label.contains(file) || step.output.contains_str(file))
            }),
            _ => true,
        };
        aids.extend(
            page.files
                .iter()
                .filter(|files| files.iter().all(is_wanted))
                .cloned(),
        );
    }
    if ran().any(|step| page.opening_cats.contains(&*step.label) && misses_file(step)) {
        aids.push(one(Change::PageFiles("cat".to_owned())));
    }
    if failed
        .iter()
        .any(|step| page_files::opens_editor(&step.label))
    {
        aids.push(one(Change::PageFiles("editor".to_owned())));
    }
    if ran().any(misses_remark) {
        aids.push(one(Change::Comment(OTHER_COMMENT)));
    }
    let has_ended = |step: &StepResult| step.failures().iter().all(Failure::is_about_result);
    if ran().any(|step| has_ended(step) && !misses_file(step) && may_notice_terminal(step)) {
        aids.push(one(Change::Terminal));
    }
    aids
}

/// Whether the step may have failed for want of what an earlier block or page does.
pub(super) fn may_lack_preparation(step: &StepResult) -> bool {
    let is_result =
        |failure: &Failure| matches!(failure, Failure::Status { .. } | Failure::Mismatch { .. });
    step.failures().iter().any(is_result)
}

/// Of the commands that the sandbox always allows, few print otherwise on a terminal.
fn may_notice_terminal(step: &StepResult) -> bool {
    let mut programs = programs_of(&Command::new(step.label.to_string()));
    step.kind == Kind::Script
        || step.hints.contains(&Hint::Terminal)
        || programs.any(|name| !is_baseline(&name) || NOTICE_TERMINAL.contains(&&*name))
        || step.label.contains("./")
}

fn misses_remark(step: &StepResult) -> bool {
    let is_remark = |line: &DiffLine| matches!(line, DiffLine::Text(Side::Expected, text) if text.starts_with(OTHER_COMMENT.as_bytes()));
    let has_remark = |failure: &Failure| matches!(failure, Failure::Mismatch { diff, .. } if diff.lines.iter().any(is_remark));
    step.failures().iter().any(has_remark)
}

/// What is left of `changes` for a page that has `kept`. Nothing, if a flag or a kept change has
/// settled one of them otherwise.
pub(super) fn still_open(changes: &Changes, kept: &Changes, start: &Start) -> Option<Changes> {
    let mut open = Changes::new();
    for change in changes.difference(kept) {
        let name = change.name();
        if start.rc.values(name).contains(&change.value()) {
            continue;
        }
        let is_settled = start.given.has(name) || kept.iter().any(|other| other.name() == name);
        if is_settled
            && crate::settings::by_name(name).is_some_and(|setting| setting.repeat == Repeat::No)
        {
            return None;
        }
        open.insert(change.clone());
    }
    Some(open).filter(|open| !open.is_empty())
}
