//! What has failed and not passed since, for `--failed`.
//!
//! Each such document has a file in the user's cache, which is changed as soon as the document has
//! ended. So it does not matter where a run starts, how it ends, or what runs beside it. A file that
//! cannot be read is empty, and one that cannot be saved is lost.

use std::collections::{BTreeSet, HashSet};
use std::ffi::OsString;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Finder;
use crate::os::interrupt;
use crate::os::path::real;
use crate::plan::{Kind, Plan};
use crate::report::DocumentReport;
use crate::run::{Status, StepResult};
use crate::sandbox::{cache_directory, cache_path};

const FOLDER: &str = "failed";

#[derive(Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Failure {
    pub(super) case: Option<String>,
    pub(super) is_link: bool,
    /// For a check, the hashes of its first line as a label and as the page has it.
    check: Option<(u64, u64)>,
}

#[derive(Default, Serialize, Deserialize)]
struct Record {
    /// Not a path, of which JSON takes only one that is text.
    document: OsString,
    /// Where the runs that it failed in were started.
    directories: BTreeSet<OsString>,
    failures: BTreeSet<Failure>,
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// A document that is itself a symlink keeps its name, since its links start there.
fn identity(document: &Path) -> PathBuf {
    real(document.parent().unwrap_or(document)).join(document.file_name().unwrap_or_default())
}

fn file_of(cache: &Path, document: &Path) -> PathBuf {
    cache.join(format!("{FOLDER}/{:016x}.json", hash(identity(document))))
}

fn read(file: &Path) -> Option<Record> {
    serde_json::from_slice(&fs::read(file).ok()?).ok()
}

/// `document` is absolute, here and below.
pub(super) fn of(document: &Path) -> BTreeSet<Failure> {
    let record = cache_path().and_then(|cache| read(&file_of(&cache, document)));
    record.unwrap_or_default().failures
}

/// Those that lie below `directory`, which is the current one, or that failed in a run from there.
pub(super) fn documents(directory: &Path, finder: &Finder) -> BTreeSet<PathBuf> {
    let files = cache_path().and_then(|cache| cache.join(FOLDER).read_dir().ok());
    let files = files.into_iter().flatten().flatten();
    let mut documents = BTreeSet::new();
    for file in files.map(|file| file.path()) {
        let record = read(&file).unwrap_or_default();
        let document = Path::new(&record.document);
        if !document.exists()
            && !record
                .directories
                .iter()
                .any(|from| Path::new(from).exists())
        {
            // It is damaged, or its project is gone.
            let _ = fs::remove_file(file);
        }
        let path = document.strip_prefix(directory);
        let is_ours = path.is_ok() || record.directories.contains(directory.as_os_str());
        let path = path.unwrap_or(document);
        if is_ours && path.is_file() && !finder.is_excluded(path) {
            documents.insert(path.to_owned());
        }
    }
    documents
}

/// For a document that kept a run from starting.
pub(super) fn note_invalid(document: &Path, directory: &Path) {
    let _ = change(document, directory, vec![Failure::default()], |_| true);
}

/// Adds the new failures, and forgets only those that this run would have found again.
pub(super) fn note(
    plan: &Plan,
    report: &DocumentReport,
    directory: &Path,
    is_whole: bool,
    has_links: bool,
) {
    // A chapter that an earlier one has kept from running is due next time too.
    let is_stopped = |step: &&StepResult| {
        step.status == Status::NotRun
            && step
                .stopped_by
                .as_ref()
                .is_some_and(|cause| cause.file != step.file)
    };
    let stopped = report.steps().iter().find(is_stopped);
    if !report.result.has_failed() && stopped.is_none() && of(&plan.absolute_path).is_empty() {
        return;
    }
    let lines = plan.source.content().lines();
    let lines = Vec::from_iter(lines.map(|line| hash(line.trim())));
    let failure = |step: &StepResult| Failure {
        case: step.case.as_deref().map(str::to_owned),
        is_link: step.kind == Kind::Link,
        check: (step.label.lines().next().map(hash))
            .zip(lines.get(step.page_line().wrapping_sub(1)).copied())
            .filter(|_| step.kind.is_check()),
    };
    // Each holds a step under its case, and under none for the whole document.
    let mut checked = HashSet::new();
    let mut unfinished = HashSet::new();
    for step in report.steps() {
        for case in [step.case.as_deref(), None] {
            match step.status {
                Status::NotRun => drop(unfinished.insert(case)),
                Status::Skipped(_) if !step.is_known => {}
                _ => checked.extend(step.label.lines().map(|line| (case, hash(line)))),
            }
        }
    }
    let on_page: HashSet<_> = lines.iter().collect();
    let cases: HashSet<_> = report.cases.iter().map(|case| &*case.name).collect();
    let stands = |old: &Failure| {
        let case = old.case.as_deref().filter(|name| cases.contains(name));
        let was_reached = if old.is_link {
            has_links
        } else {
            (is_whole || case.is_some()) && !unfinished.contains(&case)
        };
        let was_passed_over =
            |(label, line)| on_page.contains(&line) && !checked.contains(&(case, label));
        interrupt::happened() || !was_reached || old.check.is_some_and(was_passed_over)
    };
    let new = report.failed_steps().chain(stopped).map(failure).collect();
    // A home that cannot be written is no reason to fail a run.
    let _ = change(&plan.absolute_path, directory, new, stands);
}

fn change(
    document: &Path,
    directory: &Path,
    new: Vec<Failure>,
    stands: impl Fn(&Failure) -> bool,
) -> io::Result<()> {
    let cache = cache_directory().ok_or(io::ErrorKind::NotFound)?;
    fs::create_dir_all(cache.join(FOLDER))?;
    // Another run may be at the same document.
    let lock = File::open(cache.join(FOLDER))?;
    let _ = lock.lock();
    let file = file_of(&cache, document);
    let mut record = read(&file).unwrap_or_default();
    record.document = identity(document).into();
    if !new.is_empty() {
        record.directories.insert(directory.into());
    }
    record.failures.retain(stands);
    record.failures.extend(new);
    if record.failures.is_empty() {
        return fs::remove_file(file);
    }
    // Readers take no lock.
    let draft = cache.join("failed.tmp");
    fs::write(&draft, serde_json::to_vec(&record)?)?;
    fs::rename(draft, file)
}
