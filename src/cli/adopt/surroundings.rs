//! Which directory of the project has the files that a page's commands name.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// Past this many files, a project's further ones suggest no directory.
const MOST_ENTRIES: usize = 100_000;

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

    /// The values of `--workdir` under which more of `words` are files than at the top, the
    /// likeliest first.
    pub(super) fn workdirs(&self, page: &Path, words: &BTreeSet<&str>) -> Vec<String> {
        let own = page.parent().unwrap_or(page);
        let own = own.strip_prefix(&self.top).unwrap_or(own);
        let mut counts: BTreeMap<&Path, usize> = BTreeMap::new();
        let is_relative =
            |word: &&&str| !word.starts_with('/') && word.contains(char::is_alphanumeric);
        for word in words.iter().filter(is_relative) {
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
                *counts.entry(place).or_default() += if word.contains(['.', '/']) { 3 } else { 1 };
            }
        }
        let at_top = counts.remove(Path::new("")).unwrap_or_default();
        let mut workdirs = Vec::new();
        let in_own = counts.remove(own).unwrap_or_default();
        workdirs.extend((in_own > 0).then(|| "copy-doc".to_owned()));
        let best = counts.into_iter().rev().max_by_key(|(_, count)| *count);
        if let Some((place, count)) = best
            && count > at_top.max(in_own).max(2)
        {
            workdirs.insert(0, format!("copy:{}", place.display()));
        }
        workdirs
    }
}
