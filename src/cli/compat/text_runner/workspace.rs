//! The workspace that all documents share, and the checks before it is emptied.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use crate::os::git_index;

#[derive(Debug, thiserror::Error)]
pub(super) enum WorkspaceError {
    #[error(
        "will not empty the workspace {}: {why}; pick another with --workspace=DIR, or use --no-empty-workspace",
        path.display()
    )]
    Precious { path: PathBuf, why: &'static str },
    #[error("cannot prepare the workspace {}: {cause}", path.display())]
    Prepare { path: PathBuf, cause: io::Error },
}

fn cannot_prepare(path: &Path, cause: io::Error) -> WorkspaceError {
    let path = path.to_owned();
    WorkspaceError::Prepare { path, cause }
}

pub(super) fn create(path: &Path) -> Result<(), WorkspaceError> {
    fs::create_dir_all(path).map_err(|cause| cannot_prepare(path, cause))
}

pub(super) fn empty(path: &Path, root: &Path) -> Result<(), WorkspaceError> {
    if let Some(why) = objection(path, root).map_err(|cause| cannot_prepare(path, cause))? {
        let path = path.to_owned();
        return Err(WorkspaceError::Precious { path, why });
    }
    remove_entries(path).map_err(|cause| cannot_prepare(path, cause))
}

/// Why emptying `path` could lose the user's work.
fn objection(path: &Path, root: &Path) -> io::Result<Option<&'static str>> {
    let real = path.canonicalize()?;
    let root = root.canonicalize()?;
    let why = if root.starts_with(&real) {
        "it is the project or contains it"
    } else if real.read_dir()?.next().is_none() {
        return Ok(None);
    } else if path.is_symlink() {
        "it is a symlink"
    } else if real.iter().any(|part| part == ".git") {
        "it is part of a repository's own files"
    } else if !real.starts_with(&root) && real.join(".git").exists() {
        "it is another repository"
    } else {
        match git_index::tracks_anything_in(&real) {
            Some(false) => return Ok(None),
            Some(true) => "it holds files that git tracks",
            None => "git's index cannot be read, so it may hold tracked files",
        }
    };
    Ok(Some(why))
}

fn remove_entries(directory: &Path) -> io::Result<()> {
    for entry in directory.read_dir()? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            fs::remove_dir_all(entry.path())?;
        } else {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}
