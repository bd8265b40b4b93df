//! What belongs in a copy of the project: what no ignore file names, and what git tracks anyway.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use crate::os::project::{repository_root, walker};
use crate::os::temp::is_scratch;
use crate::os::{git_index, interrupt};

/// The entries of a directory. A file has none.
#[derive(Debug, Default)]
pub(crate) struct Listing(pub BTreeMap<OsString, Listing>);

impl Listing {
    pub(crate) fn of(project: &Path) -> io::Result<Self> {
        let mut listing = Self::default();
        let mut repositories = Vec::from_iter(repository_root(project).map(Path::to_owned));
        for entry in walk(project).take_while(|_| !interrupt::happened()) {
            let entry = entry.map_err(io::Error::other)?;
            let is_directory = entry.file_type().is_some_and(|kind| kind.is_dir());
            if is_directory && entry.depth() > 0 && entry.path().join(".git").exists() {
                repositories.push(entry.path().to_owned());
            }
            if let Ok(relative) = entry.path().strip_prefix(project) {
                listing.insert(relative);
            }
        }
        while let Some(top) = repositories.pop() {
            repositories.extend(listing.add_tracked(project, &top));
        }
        Ok(listing)
    }

    /// Adds the ignored files of the repository at `top`, and returns its ignored submodules.
    fn add_tracked(&mut self, project: &Path, top: &Path) -> Vec<PathBuf> {
        let mut submodules = Vec::new();
        for tracked in git_index::tracked_paths(top).unwrap_or_default() {
            let path = top.join(tracked);
            let Ok(relative) = path.strip_prefix(project) else {
                continue;
            };
            if !self.contains(relative) && exists_without_links(project, relative) {
                self.insert(relative);
                if path.join(".git").exists() {
                    submodules.push(path);
                }
            }
        }
        submodules
    }

    fn insert(&mut self, path: &Path) {
        let mut directory = self;
        for name in path {
            directory = directory.0.entry(name.to_owned()).or_default();
        }
    }

    pub(crate) fn contains(&self, path: &Path) -> bool {
        let mut names = path.iter();
        names
            .try_fold(self, |directory, name| directory.0.get(name))
            .is_some()
    }
}

fn walk(project: &Path) -> ignore::Walk {
    let mut walker = walker(project);
    walker.hidden(false);
    walker.filter_entry(|entry| entry.file_name() != ".git" && !is_scratch(entry.path()));
    walker.build()
}

/// Where a link has replaced a tracked directory, the files behind it are somebody else's.
fn exists_without_links(project: &Path, relative: &Path) -> bool {
    let metadata = |path: &Path| project.join(path).symlink_metadata();
    let mut parents = relative.ancestors().skip(1);
    metadata(relative).is_ok()
        && parents.all(|parent| metadata(parent).is_ok_and(|parent| parent.is_dir()))
}
