//! What failed last time in a project, for `--failed`.
//!
//! The list is a file in the user's cache. A run changes it only for what that run looked at, and
//! only if there is news. It is a convenience, so a list that cannot be read is empty, and one that
//! cannot be saved is lost.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};

use super::{Discovery, Finder, Target};
use crate::os::text_file;
use crate::report::DocumentReport;
use crate::run::Status;
use crate::sandbox::{cache_directory, cache_path};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Failed {
    /// The names of the cases that failed.
    pub(super) cases: BTreeSet<String>,
    /// Whether anything failed that belongs to no named case.
    pub(super) other: bool,
}

#[derive(Clone)]
pub(super) struct LastFailed {
    /// The file's path inside the cache.
    name: PathBuf,
    /// By absolute path.
    documents: BTreeMap<PathBuf, Failed>,
    has_changed: bool,
}

impl LastFailed {
    pub(super) fn read(project_root: &Path) -> Self {
        let mut hasher = DefaultHasher::new();
        project_root.hash(&mut hasher);
        let name = PathBuf::from(format!("failed/{:016x}.json", hasher.finish()));
        let bytes = cache_path().and_then(|cache| fs::read(cache.join(&name)).ok());
        let documents = bytes.and_then(|bytes| serde_json::from_slice(&bytes).ok());
        Self {
            name,
            documents: documents.unwrap_or_default(),
            has_changed: false,
        }
    }

    pub(super) fn of(&self, document: &Path) -> Option<&Failed> {
        self.documents.get(document)
    }

    /// The documents that failed in `directory`, which is the current one.
    pub(super) fn below(&self, directory: &Path, finder: &Finder) -> Discovery {
        let mut found = Discovery::default();
        for document in self.documents.keys() {
            if let Ok(path) = document.strip_prefix(directory)
                && path.is_file()
                && !finder.is_excluded(path)
            {
                found.targets.push(Target::whole(path.to_owned()));
            }
        }
        found
    }

    /// `is_whole` says that no case or link of the document was left out of the run.
    pub(super) fn note(&mut self, document: &Path, report: &DocumentReport, is_whole: bool) {
        let old = self.documents.remove(document).unwrap_or_default();
        let mut new = if is_whole {
            Failed::default()
        } else {
            old.clone()
        };
        for case in &report.cases {
            new.cases.remove(&*case.name);
        }
        for step in report.steps() {
            let failed_before = match &step.case {
                Some(name) => old.cases.contains(&**name),
                None => old.other,
            };
            // What was not reached, as under --fail-fast, has not been mended.
            if step.has_failed() || (failed_before && step.status == Status::NotRun) {
                match &step.case {
                    Some(name) => new.cases.extend([name.to_string()]),
                    None => new.other = true,
                }
            }
        }
        self.has_changed |= new != old;
        if new != Failed::default() {
            self.documents.insert(document.to_owned(), new);
        }
    }

    pub(super) fn save(mut self) -> io::Result<()> {
        if !self.has_changed {
            return Ok(());
        }
        let file = cache_directory()
            .ok_or(io::ErrorKind::NotFound)?
            .join(&self.name);
        // JSON can hold only names that are text.
        self.documents
            .retain(|path, _| path.exists() && path.to_str().is_some());
        if self.documents.is_empty() {
            return fs::remove_file(file);
        }
        text_file::write_with_parents(&file, &serde_json::to_string(&self.documents)?)
    }
}
