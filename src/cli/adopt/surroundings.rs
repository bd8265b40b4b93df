//! Which directory of the project has the files that a page's commands name.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::cli::init::RcFile;

/// Past this many files, a project's further ones suggest no directory.
const MOST_ENTRIES: usize = 100_000;

/// How much more a word such as `a.txt` counts than `a`.
const FILE_WEIGHT: usize = 3;
const MOST_OTHER_DIRECTORIES: usize = 2;

/// The directories that have an entry of each name, from the top of the project.
pub(super) struct Tree {
    top: PathBuf,
    parents: HashMap<OsString, Vec<PathBuf>>,
}

impl Tree {
    pub(super) fn of(top: &Path) -> Self {
        let mut parents: HashMap<_, Vec<_>> = HashMap::new();
        let walk = ignore::WalkBuilder::new(top).require_git(false).build();
        for entry in walk.flatten().take(MOST_ENTRIES) {
            if let Some(parent) = entry.path().strip_prefix(top).ok().and_then(Path::parent) {
                let name = entry.file_name().to_owned();
                parents.entry(name).or_default().push(parent.to_owned());
            }
        }
        Self {
            top: top.to_owned(),
            parents,
        }
    }

    pub(super) fn has(&self, path: &str) -> bool {
        self.top.join(path).exists()
    }

    /// The values of `--workdir` under which more of `words` are files than at the top. Each
    /// word comes with how often it is used.
    pub(super) fn workdirs(&self, page: &Path, words: &BTreeMap<&str, usize>) -> Vec<String> {
        let own = page.parent().unwrap_or(page);
        let own = own.strip_prefix(&self.top).unwrap_or(own);
        let mut counts: BTreeMap<&Path, usize> = BTreeMap::new();
        let is_relative =
            |word: &str| !word.starts_with('/') && word.contains(char::is_alphanumeric);
        for (word, uses) in words.iter().filter(|(word, _)| is_relative(word)) {
            let first = word
                .trim_start_matches("./")
                .split('/')
                .next()
                .unwrap_or_default();
            let parents = self
                .parents
                .get(&OsString::from(first))
                .into_iter()
                .flatten();
            // Only its own directory explains a word such as `../data`.
            let places = BTreeSet::from_iter(parents.map(PathBuf::as_path).chain([own]));
            for place in places
                .into_iter()
                .filter(|place| self.top.join(place).join(word).exists())
            {
                // A plain word is as likely a subcommand as a directory.
                *counts.entry(place).or_default() += if word.contains(['.', '/']) {
                    FILE_WEIGHT * uses
                } else {
                    1
                };
            }
        }
        let at_top = counts.remove(Path::new("")).unwrap_or_default();
        let in_own = counts.remove(own).unwrap_or_default();
        let mut others = Vec::from_iter(counts);
        others.sort_by_key(|(_, count)| Reverse(*count));
        let best = others.first().map_or(0, |(_, count)| *count);
        others.retain(|(_, count)| {
            *count > at_top.max(in_own) && *count >= FILE_WEIGHT.max(best / 2)
        });
        let others = others.into_iter().take(MOST_OTHER_DIRECTORIES);
        let others = others.map(|(place, _)| format!("copy:{}", place.display()));
        let own = (in_own > 0).then(|| "copy-doc".to_owned());
        own.into_iter()
            .chain(others)
            .filter(|value| RcFile::can_hold(value))
            .collect()
    }
}
