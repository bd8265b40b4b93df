//! Known failures: `--baseline` and `--write-baseline`.
//!
//! The baseline sees each finished document after `--update` and before the reporters. It turns the
//! failures that it lists into skipped steps, and warns of entries that no longer fail.

mod file;
mod keys;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use file::{DocumentEntries, Entries, Entry, NOT_RUN, StepKey};
use keys::Keys;

use crate::diagnostic::Diagnostic;
use crate::diagnostic::wording::from_here;
use crate::os::path::{normalized, real};
use crate::os::{interrupt, text_file};
use crate::plan::{Case, Invalid, Kind, Plan};
use crate::report::{WrittenBaseline, failure};
use crate::run::{DocumentResult, Failure, Status, StepPlace, StepResult, Warning};
use crate::sandbox::calls::CallFinding;
use crate::settings::Settings;

const CURE: &str = "--write-baseline removes the entry";

#[derive(Debug, thiserror::Error)]
enum BaselineError {
    #[error("--write-baseline needs --baseline FILE, which names the file to write")]
    NoPath,
    #[error("the baseline {} does not exist; --write-baseline creates it", .0.display())]
    Missing(PathBuf),
    #[error("cannot create the directory of the baseline {}: {}", .0.display(), .1)]
    Directory(PathBuf, std::io::Error),
}

/// How much of a document the run looked at. An entry outside that is neither confirmed nor
/// outdated.
#[derive(Clone, Copy)]
pub(super) struct Coverage {
    pub(super) all_cases: bool,
    pub(super) links: bool,
}

#[derive(Clone)]
pub(super) struct Baseline {
    path: PathBuf,
    /// Where the paths of its entries start.
    directory: PathBuf,
    entries: Entries,
    /// Whether every failure becomes an entry.
    is_writing: bool,
    /// Whether that leaves the old entries as they are.
    only_adds: bool,
    /// The known failures so far, each with its case. In a chain, one can stop later documents.
    /// Each says whether its entry is of format 1, which covers all that it leaves not run.
    known: HashMap<(Option<Arc<str>>, StepPlace), bool>,
}

impl Baseline {
    pub(super) fn open(settings: &Settings, only_adds: bool) -> Result<Option<Self>, Diagnostic> {
        let is_writing = settings.write_baseline;
        let Some(path) = &settings.baseline else {
            return if is_writing {
                Err(Diagnostic::new(BaselineError::NoPath))
            } else {
                Ok(None)
            };
        };
        Ok(Some(Self {
            path: path.clone(),
            directory: real(path.parent().unwrap_or(path)),
            entries: read(from_here(path), is_writing)?,
            is_writing,
            only_adds,
            known: HashMap::new(),
        }))
    }

    /// Leaves those of the plan's `invalid` parts that refuse the run.
    pub(super) fn drop_known(&self, plan: &Plan, invalid: &mut Vec<&Invalid>) {
        let entries = self.entries.get(&self.name_of(&plan.absolute_path));
        for (line, key) in invalid_keys(plan) {
            if self.is_writing || entries.is_some_and(|entries| entries.contains_key(&key)) {
                invalid.retain(|one| one.line != line);
            }
        }
    }

    pub(super) fn add_invalid(&mut self, plan: &Plan) {
        for (_, key) in invalid_keys(plan) {
            let entries = self
                .entries
                .entry(self.name_of(&plan.absolute_path))
                .or_default();
            let failure = Failure::Planned(String::new());
            entries
                .entry(key)
                .or_default()
                .failures
                .insert(failure.kind().to_owned());
        }
    }

    /// Marks the known steps of `result`. Returns a warning for each entry that is out of date.
    pub(super) fn apply(
        &mut self,
        plan: &Plan,
        result: &mut DocumentResult,
        coverage: Coverage,
    ) -> Vec<Warning> {
        let document = self.name_of(&plan.absolute_path);
        let keys = keys::of(plan, &result.steps);
        let mut entries = self.entries.remove(&document).unwrap_or_default();
        let mut outdated = outdated(&entries, &result.steps, &keys, coverage);
        outdated.retain(|_| !self.only_adds);
        let mut warnings = Vec::new();
        for Outdated { key, line } in outdated {
            if self.is_writing {
                entries.remove(&key);
            } else if entries[&key].has_failure() {
                warnings.push(self.warning(&key, &entries[&key], line));
            }
        }
        if self.is_writing {
            let fresh = if self.only_adds {
                entries.clone()
            } else {
                DocumentEntries::new()
            };
            add_failures(&mut entries, fresh, plan, &result.steps, &keys);
        }
        for (step, keys) in result.steps.iter_mut().zip(&keys) {
            self.judge(
                plan,
                step,
                entries.get(&keys.pinned),
                entries.get(&keys.loose),
            );
        }
        self.entries.insert(document, entries);
        warnings
    }

    fn judge(
        &mut self,
        plan: &Plan,
        step: &mut StepResult,
        pinned: Option<&Entry>,
        loose: Option<&Entry>,
    ) {
        if let Some(cause) = step.stopped_by.clone() {
            let Some(&covers_all) = self.known.get(&(step.case.clone(), cause.clone())) else {
                return;
            };
            if covers_all || pinned.or(loose).is_some() {
                mark_known(step, "not run after a known failure".to_owned());
            } else {
                step.fail(Failure::Planned(format!(
                    "this step is new or changed, and the known failure at {}:{} keeps it from \
                     running\nmend that, go on with --keep-going, or accept this with --write-baseline",
                    cause.file.display(),
                    cause.line
                )));
            }
        } else if step.has_failed() {
            let place = (step.case.clone(), step.place());
            let now = entry_for(step, plan);
            let has_kinds = |entry: &&Entry| now.failures.is_subset(&entry.failures);
            let is_pinned = pinned
                .filter(has_kinds)
                .is_some_and(|entry| now.details.is_subset(&entry.details));
            if is_pinned || loose.filter(has_kinds).is_some() {
                self.known.insert(place, !is_pinned);
                mark_known(
                    step,
                    format!("a known failure: {}", failure::step_title(step)),
                );
            } else {
                // A hook has the same place in every document.
                self.known.remove(&place);
            }
        }
    }

    fn warning(&self, key: &StepKey, entry: &Entry, line: Option<usize>) -> Warning {
        let place = format!("{}:{}", from_here(&self.path).display(), entry.line);
        let label = key.label.lines().next().unwrap_or_default();
        let news = match line {
            Some(_) => "passes now",
            None if key.kind == Kind::Command.name() || key.kind == Kind::Link.name() => {
                "has changed, or is gone"
            }
            None => "passes now, has changed, or is gone",
        };
        Warning {
            line: line.unwrap_or(1),
            message: format!("the known failure at {place} {news}; {CURE}: {label}"),
        }
    }

    /// Warns of the entries whose document no longer exists, or drops them.
    pub(super) fn check_documents(&mut self) -> Vec<Diagnostic> {
        let mut warnings = Vec::new();
        self.entries.retain(|document, entries| {
            if normalized(&self.directory.join(document)).exists() {
                return true;
            }
            if let Some(line) = entries.values().map(|entry| entry.line).min()
                && !self.is_writing
            {
                let message = format!("the document {document} is gone; {CURE}");
                warnings.push(Diagnostic::at(from_here(&self.path), line, message));
            }
            false
        });
        warnings
    }

    /// Nothing, unless `--write-baseline` was given.
    pub(super) fn save(&self) -> Result<Option<WrittenBaseline>, Diagnostic> {
        if !self.is_writing {
            return Ok(None);
        }
        let path = from_here(&self.path);
        std::fs::create_dir_all(&self.directory)
            .map_err(|cause| Diagnostic::new(BaselineError::Directory(path.to_owned(), cause)))?;
        text_file::save(path, &file::render(&self.entries)).map_err(|error| error.diagnostic())?;
        let all = self.entries.values().flat_map(DocumentEntries::values);
        Ok(Some(WrittenBaseline {
            path: path.to_owned(),
            entries: all.filter(|entry| entry.has_failure()).count(),
        }))
    }

    /// The document's path from the baseline's directory, so that a run may start anywhere.
    fn name_of(&self, document: &Path) -> String {
        let parent = real(document.parent().unwrap_or(document));
        let mut name = pathdiff::diff_paths(&parent, &self.directory).unwrap_or(parent);
        name.push(document.file_name().unwrap_or_default());
        name.to_string_lossy().into_owned()
    }
}

fn read(path: &Path, is_writing: bool) -> Result<Entries, Diagnostic> {
    let text = if path.exists() {
        text_file::read(path).map_err(|error| error.diagnostic())?
    } else if is_writing {
        String::new()
    } else {
        return Err(Diagnostic::new(BaselineError::Missing(path.to_owned())));
    };
    if is_writing && text.is_empty() {
        return Ok(Entries::new());
    }
    file::parse(text_file::without_bom(&text))
        .map_err(|error| Diagnostic::at(path, error.line, error.damage))
}

/// Each after the line of its step.
fn invalid_keys(plan: &Plan) -> Vec<(usize, StepKey)> {
    let mut steps = Vec::from_iter(plan.cases.iter().flat_map(|case| case.steps()));
    steps.retain(|step| {
        step.kind == Kind::Block && plan.notes.invalid.iter().any(|one| one.line == step.line)
    });
    let results = Vec::from_iter(
        steps
            .iter()
            .map(|step| StepResult::of(step, Status::NotRun)),
    );
    let keys = keys::of(plan, &results).into_iter().map(|keys| keys.pinned);
    steps.iter().map(|step| step.line).zip(keys).collect()
}

fn entry_for(step: &StepResult, plan: &Plan) -> Entry {
    let mut entry = Entry::default();
    if let Some(name) = step.case.as_ref().filter(|_| step.has_failed()) {
        match plan.cases.iter().find(|case| case.name == step.case) {
            // A row's cells are a part of the step's text.
            Some(Case { row, .. }) if !row.is_none() => {
                let cells = Vec::from_iter(row.cells.iter().map(|cell| &*cell.value));
                let pin = keys::pin_of(&cells.join("\n"));
                entry.details.insert(format!("(in {name}, {pin})"));
            }
            Some(case) if case.lines.contains(&step.page_line()) => {}
            _ => drop(entry.details.insert(format!("(in {name})"))),
        }
    }
    entry
        .failures
        .extend(step.stopped_by.as_ref().map(|_| NOT_RUN.to_owned()));
    for failure in step.failures() {
        entry.failures.insert(failure.kind().to_owned());
        entry.details.extend(match failure {
            Failure::Call(CallFinding::Violation(violation)) => Some(violation.name.clone()),
            // A subcommand says what the call does, and other arguments may differ between runs.
            Failure::Call(CallFinding::Unmatched(unmatched)) => {
                let mut words = unmatched.call.split(' ');
                let name = words.next().into_iter();
                let verb = words
                    .next()
                    .filter(|word| word.bytes().all(|byte| byte.is_ascii_lowercase()));
                Some(Vec::from_iter(name.chain(verb)).join(" "))
            }
            Failure::Status {
                actual: 130..=192, ..
            } => Some("(a signal)".to_owned()),
            _ => None,
        });
    }
    entry
}

fn mark_known(step: &mut StepResult, reason: String) {
    step.status = Status::Skipped(reason);
    step.is_known = true;
    step.compared = false;
    step.revision = None;
}

/// Gives each step that failed or was left not run an entry that says how it is now, besides what
/// `fresh` says of it.
fn add_failures(
    entries: &mut DocumentEntries,
    mut fresh: DocumentEntries,
    plan: &Plan,
    steps: &[StepResult],
    keys: &[Keys],
) {
    for (step, keys) in steps.iter().zip(keys) {
        let now = entry_for(step, plan);
        if !now.failures.is_empty() && !step.failures().contains(&Failure::Interrupted) {
            entries.remove(&keys.loose);
            let entry = fresh.entry(keys.pinned.clone()).or_default();
            entry.failures.extend(now.failures);
            entry.details.extend(now.details);
        }
    }
    entries.extend(fresh);
}

struct Outdated {
    key: StepKey,
    /// The line of its step, if that is there and passed.
    line: Option<usize>,
}

fn outdated(
    entries: &DocumentEntries,
    steps: &[StepResult],
    keys: &[Keys],
    coverage: Coverage,
) -> Vec<Outdated> {
    // A step that cases share has a result in each.
    let mut results: HashMap<&StepKey, Vec<&StepResult>> = HashMap::new();
    for (step, keys) in steps.iter().zip(keys) {
        results.entry(&keys.pinned).or_default().push(step);
        results.entry(&keys.loose).or_default().push(step);
    }
    let has_passed = |step: &&StepResult| matches!(step.status, Status::Passed | Status::Updated);
    let ran_to_end =
        !interrupt::happened() && steps.iter().all(|step| step.status != Status::NotRun);
    let mut outdated = Vec::new();
    for key in entries.keys() {
        let found = results.get(key);
        let is_outdated = match found {
            Some(results) => results.iter().all(has_passed),
            None if key.kind == Kind::Link.name() => coverage.links,
            None if key.kind == Kind::Command.name() || key.kind == Kind::Block.name() => {
                coverage.all_cases
            }
            // Scaffolding, and a command inside a script, have a result only when they fail.
            None => coverage.all_cases && ran_to_end,
        };
        if is_outdated {
            let line = found
                .and_then(|results| results.first())
                .map(|step| step.page_line());
            outdated.push(Outdated {
                key: key.clone(),
                line,
            });
        }
    }
    outdated
}
