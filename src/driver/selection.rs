//! Which documents and cases run this once: `--shard`, `--filter`, `--tag`, `PATH:LINE` and `--failed`.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use super::discover::GITHUB;
use super::last_failed::{self, Failure};
use super::{Batch, Discovery, Driver, Finder, Target, chain};
use crate::diagnostic::Diagnostic;
use crate::diagnostic::suggestion::nearest;
use crate::plan::{Case, Plan};
use crate::settings::Settings;
use crate::settings::values::TagFilter;
use crate::syntax::words::quote;

const NEEDED: &str = "--tag leaves this chapter out, but a later one of its chain needs it; give \
    the later ones the tag too, or skip this one with `set skip=REASON`";

/// The share of one document that runs.
pub(super) struct Selection {
    /// Indices into the plan's cases.
    pub(super) cases: Vec<usize>,
    /// Whether what belongs to no case is checked too: the links, and the warnings between the
    /// cases.
    pub(super) has_rest: bool,
    /// Whether the plan was made without the document's cases.
    is_only_for_links: bool,
}

impl Selection {
    fn whole(plan: &Plan) -> Self {
        Self {
            cases: (0..plan.cases.len()).collect(),
            has_rest: true,
            is_only_for_links: false,
        }
    }

    /// What all the filters that were given agree on.
    pub(super) fn new(
        plan: &Plan,
        target: &Target,
        settings: &Settings,
        unmatched: &mut Vec<String>,
    ) -> Self {
        let mut selection = Self::whole(plan);
        if target.is_only_for_links {
            selection.is_only_for_links = true;
            selection.cases.clear();
        }
        let filters = &settings.selection.filters;
        if !filters.is_empty() && !filters.iter().any(|text| is_in_path(plan, text)) {
            selection.keep(plan, |case| {
                filters.iter().any(|text| is_in_name(case, text))
            });
        }
        let tags = &settings.selection.tags;
        if !tags.is_empty() {
            let has_rest = selection.has_rest && has_tags(&plan.settings, tags);
            selection.keep(plan, |case| has_tags(&case.settings, tags));
            selection.has_rest = has_rest;
        }
        let has_named_cases = plan.cases.iter().any(|case| case.name.is_some());
        let mut lines = target.lines.clone();
        lines.retain(|line| {
            let is_on_page = (1..=plan.source.content().lines().count()).contains(line);
            let has_match = is_on_page
                && (!has_named_cases || plan.cases.iter().any(|case| is_at(plan, case, *line)));
            if !has_match {
                unmatched.push(format!("{}:{line}", target.path.display()));
            }
            has_match
        });
        if !target.lines.is_empty() && (has_named_cases || lines.is_empty()) {
            selection.keep(plan, |case| {
                lines.iter().any(|line| is_at(plan, case, *line))
            });
        }
        if settings.selection.failed {
            selection.keep_failed(plan, &last_failed::of(&plan.absolute_path));
        }
        selection
    }

    fn keep(&mut self, plan: &Plan, is_wanted: impl Fn(&Case) -> bool) {
        self.cases.retain(|index| is_wanted(&plan.cases[*index]));
        self.has_rest = false;
    }

    fn keep_failed(&mut self, plan: &Plan, failures: &BTreeSet<Failure>) {
        let names: HashSet<_> = plan.cases.iter().map(|case| case.name.as_deref()).collect();
        let commands = failures.iter().filter(|failure| !failure.is_link);
        let failed: HashSet<_> = commands.map(|failure| failure.case.as_deref()).collect();
        let has_links = failures.iter().any(|failure| failure.is_link);
        // No case is to blame, or one is gone, which may have been renamed to any of these.
        if failed.contains(&None) || !failed.is_subset(&names) || (has_links && failed.is_empty()) {
            return;
        }
        let has_rest = self.has_rest && has_links;
        self.keep(plan, |case| failed.contains(&case.name.as_deref()));
        self.has_rest = has_rest;
    }

    pub(super) fn has_all_cases(&self, plan: &Plan) -> bool {
        self.cases.len() == plan.cases.len() && !self.is_only_for_links
    }

    /// Whether what stands at `line` concerns this run.
    pub(super) fn covers(&self, plan: &Plan, line: usize) -> bool {
        if self.has_rest && self.has_all_cases(plan) {
            return true;
        }
        let mut owners = self.owners(plan, line).peekable();
        match owners.peek() {
            Some(_) => owners.any(|is_picked| is_picked),
            None => self.has_rest,
        }
    }

    /// Whether each case runs that has a step at `line`, of its own or shared.
    pub(super) fn runs_all_with(&self, plan: &Plan, line: usize) -> bool {
        let runs = |(index, case): (usize, &Case)| {
            self.cases.binary_search(&index).is_ok() && case.settings.page.skip.is_none()
        };
        // The line may be that of a rule, below its directive.
        let steps = plan.cases.iter().flat_map(Case::steps);
        let own = steps.filter(|step| !step.from_settings && step.page_line() <= line);
        let start = own.map(|step| step.page_line()).max().unwrap_or(line);
        let mut users = plan.cases.iter().enumerate();
        users.all(|user| !has_step_at(user.1, start) || runs(user))
    }

    /// For each case whose section has `line`, whether it is picked.
    fn owners(&self, plan: &Plan, line: usize) -> impl Iterator<Item = bool> {
        let cases = plan.cases.iter().enumerate();
        cases
            .filter(move |(_, case)| case.lines.contains(&line))
            .map(|(index, _)| self.cases.binary_search(&index).is_ok())
    }

    fn is_empty(&self) -> bool {
        self.cases.is_empty() && !self.has_rest
    }
}

fn is_in_path(plan: &Plan, text: &str) -> bool {
    plan.source.path.to_string_lossy().contains(text)
}

fn is_in_name(case: &Case, text: &str) -> bool {
    case.name.as_ref().is_some_and(|name| name.contains(text))
}

fn has_tags(own: &Settings, filters: &[TagFilter]) -> bool {
    let has = |filter: &TagFilter| own.page.tags.contains(&filter.name);
    let mut wanted = filters.iter().filter(|one| one.is_wanted).peekable();
    !is_excluded(own, filters) && (wanted.peek().is_none() || wanted.any(has))
}

fn is_excluded(own: &Settings, filters: &[TagFilter]) -> bool {
    let mut unwanted = filters.iter().filter(|one| !one.is_wanted);
    unwanted.any(|filter| own.page.tags.contains(&filter.name))
}

/// The line of a step that cases share, as a failure gives it, stands for all of them. That of a
/// table's row stands for that row alone.
fn is_at(plan: &Plan, case: &Case, line: usize) -> bool {
    let is_row = |case: &Case| case.row.lines.contains(&line);
    if !case.row.is_none() && plan.cases.iter().any(is_row) {
        return is_row(case);
    }
    case.lines.contains(&line) || has_step_at(case, line)
}

fn has_step_at(case: &Case, line: usize) -> bool {
    case.steps()
        .any(|step| step.page_line() == line && !step.from_settings)
}

/// Leaves out the documents of which nothing runs.
pub(super) fn drop_unselected(
    batch: &mut Batch,
    settings: &Settings,
    errors: &mut Vec<Diagnostic>,
) {
    // What a filter means may be in another shard, or may not have failed.
    let sees_all = settings.selection.shard.is_none() && !settings.selection.failed;
    for text in settings.selection.filters.iter().filter(|_| sees_all) {
        let has_match = |plan: &Plan| {
            is_in_path(plan, text) || plan.cases.iter().any(|case| is_in_name(case, text))
        };
        if !batch.plans().any(has_match) {
            batch
                .unmatched
                .push(format!("--filter {}", quote(text.as_bytes())));
        }
    }
    let tags = &settings.selection.tags;
    for TagFilter { name, .. } in tags.iter().filter(|_| sees_all) {
        let cases = batch.plans().flat_map(|plan| &plan.cases);
        let known = BTreeSet::from_iter(cases.flat_map(|case| &case.settings.page.tags));
        if !known.contains(name) {
            let hint = nearest(name, known).map(|near| format!(" (did you mean `{near}`?)"));
            let hint = hint.unwrap_or_default();
            batch.unmatched.push(format!("--tag {name}{hint}"));
        }
    }
    // A chapter needs those before it.
    let mut needed_chains = HashSet::new();
    for document in batch.documents.iter_mut().rev() {
        let Some(chain) =
            chain::of(&document.plan).filter(|_| !document.selection.is_only_for_links)
        else {
            continue;
        };
        if !document.selection.is_empty() || needed_chains.contains(&chain) {
            if is_excluded(&document.plan.settings, tags) {
                errors.push(Diagnostic::at(&document.plan.source.path, 1, NEEDED));
            }
            needed_chains.insert(chain);
            document.selection = Selection::whole(&document.plan);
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

/// This job's share of the documents that `arguments` stand for.
pub(super) fn documents(
    driver: &Driver,
    arguments: &[PathBuf],
    unmatched: &mut Vec<String>,
    errors: &mut Vec<Diagnostic>,
) -> Discovery {
    let (settings, directory) = (&driver.settings, &driver.project.directory);
    let mut finder = Finder::new(settings, directory);
    finder.finds_twins = settings.links.is_on;
    let remembers = settings.selection.failed && arguments.is_empty();
    let mut found = Discovery::default();
    // A chapter needs those before it, and a share must not depend on what others have mended.
    let has_chapter = || {
        let failed = last_failed::documents(directory, &finder);
        failed.iter().any(|path| chain::is_asked_for(driver, path))
    };
    if !remembers || settings.may_chain() || has_chapter() || settings.selection.shard.is_some() {
        found = finder.discover(arguments, unmatched, errors);
        if settings.links.is_on {
            found.targets.extend(finder.github_pages(&found.hidden));
        }
        if driver.front_end.checks_only_links {
            found.hidden.retain(|path| !path.ends_with(GITHUB));
        }
    }
    // A search misses a document that was named last time, such as a hidden one.
    let mut missed = BTreeSet::new();
    if remembers
        && settings
            .selection
            .shard
            .is_none_or(|shard| shard.index == 1)
    {
        missed = last_failed::documents(directory, &finder);
        for target in &found.targets {
            missed.remove(&target.path);
        }
    }
    keep_shard(&mut found.targets, driver);
    for path in missed {
        // A broken link there does not say that the document was ever named.
        let is_link = |failure: &Failure| failure.is_link;
        let is_only_for_links = (path.is_symlink() || path.iter().any(|name| name == GITHUB))
            && last_failed::of(&driver.project.absolute(&path))
                .iter()
                .all(is_link);
        found.targets.push(Target {
            is_only_for_links,
            ..Target::whole(path)
        });
    }
    found
}

/// A chain runs whole, in the first shard.
fn keep_shard(targets: &mut Vec<Target>, driver: &Driver) {
    let Some(shard) = driver.settings.selection.shard else {
        return;
    };
    let is_chapter = |target: &mut Target| chain::is_asked_for(driver, &target.path);
    let mut chapters = Vec::from_iter(targets.extract_if(.., is_chapter));
    chapters.retain(|_| shard.index == 1);
    targets.sort_by(|left, right| left.path.cmp(&right.path));
    chapters.extend(targets.drain(..).skip(shard.index - 1).step_by(shard.count));
    *targets = chapters;
}

/// The filters as they were typed, for the message that nothing matched.
pub(super) fn description(settings: &Settings, targets: &[Target]) -> Option<String> {
    let mut words = Vec::new();
    for text in &settings.selection.filters {
        words.push(format!("--filter {}", quote(text.as_bytes())));
    }
    for TagFilter { name, is_wanted } in &settings.selection.tags {
        let mark = if *is_wanted { "" } else { "!" };
        words.push(format!(
            "--tag {}",
            quote(format!("{mark}{name}").as_bytes())
        ));
    }
    if settings.selection.failed {
        words.push("--failed".to_owned());
    }
    if let Some(shard) = settings.selection.shard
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
