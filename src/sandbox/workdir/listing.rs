//! What belongs in a copy of the project: what no ignore file names, and what git tracks anyway.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use super::{PREFIX, git_index};
use crate::os::interrupt;
use crate::os::project::walker;
use crate::sandbox::shim::PRIVATE_PREFIX;

/// Paths relative to `project`, each directory before what it holds.
pub fn list(project: &Path) -> io::Result<BTreeSet<PathBuf>> {
    let temporary = std::env::temp_dir().canonicalize()?;
    let is_ours = move |path: &Path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        (name.starts_with(PREFIX) || name.starts_with(PRIVATE_PREFIX))
            && path.parent() == Some(&temporary)
    };
    let mut walker = walker(project);
    walker.hidden(false);
    walker.filter_entry(move |entry| entry.file_name() != ".git" && !is_ours(entry.path()));
    let mut paths = BTreeSet::new();
    let mut repositories = Vec::from_iter(git_index::repository_of(project).map(Path::to_owned));
    for entry in walker
        .build()
        .skip(1)
        .take_while(|_| !interrupt::happened())
    {
        let entry = entry.map_err(io::Error::other)?;
        let is_directory = entry.file_type().is_some_and(|kind| kind.is_dir());
        if is_directory && entry.path().join(".git").exists() {
            repositories.push(entry.path().to_owned());
        }
        if let Ok(relative) = entry.path().strip_prefix(project) {
            paths.insert(relative.to_owned());
        }
    }
    while let Some(top) = repositories.pop() {
        for tracked in git_index::tracked_paths(&top).unwrap_or_default() {
            let path = top.join(tracked);
            let Ok(relative) = path.strip_prefix(project) else {
                continue;
            };
            // An ignored submodule has an index of its own.
            if add_ignored(relative, project, &mut paths) && path.join(".git").exists() {
                repositories.push(path);
            }
        }
    }
    Ok(paths)
}

/// Adds a path and its directories, if it exists and is new. Returns whether it did.
fn add_ignored(relative: &Path, project: &Path, paths: &mut BTreeSet<PathBuf>) -> bool {
    let is_new = |path: &&Path| *path != Path::new("") && !paths.contains(*path);
    let new: Vec<_> = relative.ancestors().take_while(is_new).collect();
    if new.is_empty() {
        return false;
    }
    // Where a link has replaced a tracked directory, its files are somebody else's.
    let metadata = |path: &Path| project.join(path).symlink_metadata();
    let mut parents = relative.ancestors().skip(1);
    let exists = metadata(relative).is_ok()
        && parents.all(|parent| metadata(parent).is_ok_and(|parent| parent.is_dir()));
    if exists {
        paths.extend(new.into_iter().map(Path::to_owned));
    }
    exists
}
