//! Which documents and cases run this once: `--shard`, `--filter`, `PATH:LINE` and `--failed`.

use std::collections::HashSet;

use super::last_failed::{Failed, LastFailed};
use super::{Batch, Target, chain};
use crate::plan::{Case, Plan};
use crate::settings::Settings;
use crate::syntax::words::quote;

/// The share of one document that runs.
pub(super) struct Selection {
    /// Indices into the plan's cases.
    pub(super) cases: Vec<usize>,
    /// Whether what belongs to no case is checked too: the links, and the warnings between the
    /// cases.
    pub(super) has_rest: bool,
}

impl Selection {
    fn whole(plan: &Plan) -> Self {
        Self {
            cases: (0..plan.cases.len()).collect(),
            has_rest: true,
        }
    }

    /// What all the filters that were given agree on.
    pub(super) fn new(
        plan: &Plan,
        target: &Target,
        settings: &Settings,
        last_failed: &LastFailed,
    ) -> Self {
        let mut selection = Self::whole(plan);
        if let Some(text) = &settings.filter
            && !plan.source.path.to_string_lossy().contains(text)
        {
            selection.keep(plan, |case| {
                case.name.as_ref().is_some_and(|name| name.contains(text))
            });
        }
        let has_named_cases = plan.cases.iter().any(|case| case.name.is_some());
        if has_named_cases && !target.lines.is_empty() {
            selection.keep(plan, |case| {
                target.lines.iter().any(|line| is_at(case, *line))
            });
        }
        if settings.failed {
            match last_failed.of(&plan.absolute_path) {
                None => selection.keep(plan, |_| false),
                Some(failed) if has_named_cases => selection.keep_failed(plan, failed),
                Some(_) => {}
            }
        }
        selection
    }

    fn keep(&mut self, plan: &Plan, is_wanted: impl Fn(&Case) -> bool) {
        self.cases.retain(|index| is_wanted(&plan.cases[*index]));
        self.has_rest = false;
    }

    fn keep_failed(&mut self, plan: &Plan, failed: &Failed) {
        // No case is to blame, or the document ran without cases last time.
        if failed.cases.is_empty() {
            return;
        }
        // A case that is gone may have been renamed, to any of these.
        let names = plan.cases.iter().filter_map(|case| case.name.as_deref());
        let names: HashSet<_> = names.collect();
        if failed.cases.iter().any(|name| !names.contains(&**name)) {
            return;
        }
        let has_rest = self.has_rest && failed.other;
        self.keep(plan, |case| match &case.name {
            Some(name) => failed.cases.contains(&**name),
            None => failed.other,
        });
        self.has_rest = has_rest;
    }

    pub(super) fn has_all_cases(&self, plan: &Plan) -> bool {
        self.cases.len() == plan.cases.len()
    }

    /// Whether what stands at `line` concerns this run.
    pub(super) fn covers(&self, plan: &Plan, line: usize) -> bool {
        if self.has_rest && self.has_all_cases(plan) {
            return true;
        }
        match plan
            .cases
            .iter()
            .position(|case| case.lines.contains(&line))
        {
            Some(index) => self.cases.binary_search(&index).is_ok(),
            None => self.has_rest,
        }
    }

    fn is_empty(&self) -> bool {
        self.cases.is_empty() && !self.has_rest
    }
}

/// The line of a step that cases share, as a failure gives it, stands for all of them.
fn is_at(case: &Case, line: usize) -> bool {
    case.lines.contains(&line)
        || case
            .steps()
            .any(|step| step.line == line && !step.from_settings)
}

/// Leaves out the documents of which nothing runs.
pub(super) fn drop_unselected(batch: &mut Batch, settings: &Settings) {
    if settings.chain {
        // A chapter needs those before it.
        let mut is_needed = false;
        for document in batch.documents.iter_mut().rev() {
            if chain::takes_in(&document.plan) {
                is_needed |= !document.selection.is_empty();
                if is_needed {
                    document.selection = Selection::whole(&document.plan);
                }
            }
        }
    }
    let documents = std::mem::take(&mut batch.documents);
    let pages = std::mem::take(&mut batch.pages);
    for (document, page) in documents.into_iter().zip(pages) {
        if document.selection.has_rest {
            batch.pages.push(page);
        }
        if !document.selection.is_empty() {
            batch.documents.push(document);
        }
    }
}

pub(super) fn keep_shard(targets: &mut Vec<Target>, settings: &Settings) {
    let Some(shard) = settings.shard else {
        return;
    };
    if settings.chain {
        if shard.index != 1 {
            targets.clear();
        }
        return;
    }
    targets.sort_by(|left, right| left.path.cmp(&right.path));
    *targets = targets
        .drain(..)
        .skip(shard.index - 1)
        .step_by(shard.count)
        .collect();
}

/// The filters as they were typed, for the message that nothing matched.
pub(super) fn description(settings: &Settings, targets: &[Target]) -> Option<String> {
    let mut words = Vec::new();
    if let Some(text) = &settings.filter {
        words.push(format!("--filter {}", quote(text.as_bytes())));
    }
    if settings.failed {
        words.push("--failed".to_owned());
    }
    if let Some(shard) = settings.shard
        && settings.chain
    {
        words.push(format!(
            "--shard {}/{}, since a chain runs whole in shard 1",
            shard.index, shard.count
        ));
    }
    for target in targets {
        for line in &target.lines {
            words.push(format!("{}:{line}", target.path.display()));
        }
    }
    (!words.is_empty()).then(|| words.join(" "))
}
