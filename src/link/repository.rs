//! Which of the files on this disk a reader of the repository has too.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::os::git_index;
use crate::os::path::real;
use crate::os::project::repository_root;

/// Each ignore file and index is read at most once.
#[derive(Default)]
pub(super) struct Repositories {
    /// Where the search for ignore files ends outside a repository.
    project: PathBuf,
    folders: HashMap<PathBuf, Rc<Folder>>,
    tracked: HashMap<PathBuf, BTreeSet<PathBuf>>,
}

struct Folder {
    /// The top of its repository.
    top: Option<PathBuf>,
    is_ignored: bool,
    /// Those that apply inside it, the strongest last.
    rules: Vec<Rc<Gitignore>>,
}

impl Folder {
    fn ignores(&self, entry: &Path, is_folder: bool) -> bool {
        let mut verdicts = self
            .rules
            .iter()
            .rev()
            .map(|rules| rules.matched(entry, is_folder));
        self.is_ignored
            || verdicts
                .find(|verdict| !verdict.is_none())
                .is_some_and(|verdict| verdict.is_ignore())
    }
}

impl Repositories {
    pub(super) fn new(project: &Path) -> Self {
        Self {
            project: project.to_owned(),
            ..Self::default()
        }
    }

    /// The top of the repository that holds `path`.
    pub(super) fn top(&mut self, path: &Path) -> Option<PathBuf> {
        self.folder(path.parent()?).top.clone()
    }

    /// Whether an ignore file names `path`, which need not exist, and git does not track it anyway.
    pub(super) fn ignores(&mut self, path: &Path) -> bool {
        let folder = path.parent().map(|folder| self.folder(folder));
        folder.is_some_and(|folder| folder.ignores(path, path.is_dir())) && !self.tracks(path)
    }

    /// Whether a clone has this file, or any file in this folder, once all is committed.
    pub(super) fn publishes(&mut self, path: &Path) -> bool {
        if self.ignores(path) {
            return false;
        }
        let Some(Ok(mut entries)) = (!path.is_symlink()).then(|| path.read_dir()) else {
            return true;
        };
        // A submodule that was not fetched is an empty folder.
        entries.any(|entry| entry.is_ok_and(|entry| self.publishes(&entry.path())))
            || self.tracks(path)
    }

    /// Where `path` really is, spelled from `top`. Nothing, if a symlink leads it out.
    pub(super) fn resolved(path: &Path, top: &Path) -> Option<PathBuf> {
        Some(top.join(real(path).strip_prefix(real(top)).ok()?))
    }

    /// Whether the index has `path`, or a file below it.
    fn tracks(&mut self, path: &Path) -> bool {
        let Some(top) = self.top(path) else {
            return false;
        };
        let tracked = self.tracked.entry(top).or_insert_with_key(|top| {
            let paths = git_index::tracked_paths(top).unwrap_or_default();
            paths.iter().map(|path| top.join(path)).collect()
        });
        let next = tracked.range(path.to_owned()..).next();
        next.is_some_and(|next| next.starts_with(path))
    }

    fn folder(&mut self, path: &Path) -> Rc<Folder> {
        // From the top down, since a link may name more missing folders than the stack has room for.
        let mut unknown = Vec::new();
        let mut above = None;
        for folder in path.ancestors() {
            above = self.folders.get(folder).cloned();
            if above.is_some() {
                break;
            }
            unknown.push(folder);
            if folder.join(".git").exists() || folder == self.project {
                break;
            }
        }
        let mut folder = above.unwrap_or_else(|| self.add(unknown.pop().unwrap_or(path), None));
        while let Some(inner) = unknown.pop() {
            folder = self.add(inner, Some(&folder));
        }
        folder
    }

    fn add(&mut self, path: &Path, above: Option<&Folder>) -> Rc<Folder> {
        let mut rules = above.map_or(Vec::new(), |above| above.rules.clone());
        for file in [".git/info/exclude", ".gitignore"].map(|name| path.join(name)) {
            if file.is_file() {
                let mut builder = GitignoreBuilder::new(path);
                builder.add(file);
                rules.extend(builder.build().map(Rc::new));
            }
        }
        let folder = Rc::new(Folder {
            top: above.map_or_else(
                || repository_root(path).map(Path::to_owned),
                |above| above.top.clone(),
            ),
            is_ignored: above.is_some_and(|above| above.ignores(path, true)),
            rules,
        });
        self.folders.insert(path.to_owned(), Rc::clone(&folder));
        folder
    }
}
