//! The workspace that all documents share, and the checks before it is emptied.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::git_index;

#[derive(Debug, thiserror::Error)]
pub enum WorkspaceError {
    #[error("will not empty the workspace {}: {why}; pick another with --workspace=DIR, or use --no-empty-workspace", path.display())]
    Precious { path: PathBuf, why: &'static str },
    #[error("cannot prepare the workspace {}: {cause}", path.display())]
    Prepare { path: PathBuf, cause: io::Error },
}

pub fn create(path: &Path) -> Result<(), WorkspaceError> {
    fs::create_dir_all(path).map_err(|cause| WorkspaceError::Prepare {
        path: path.to_owned(),
        cause,
    })
}

fn objection(path: &Path, root: &Path) -> io::Result<Option<&'static str>> {
    let (real, root) = (path.canonicalize()?, root.canonicalize()?);
    Ok(match () {
        () if root.starts_with(&real) => Some("it is the project or contains it"),
        () if real.read_dir()?.next().is_none() => None,
        () if path.is_symlink() => Some("it is a symlink"),
        () if real.iter().any(|part| part == ".git") => {
            Some("it is part of a repository's own files")
        }
        () if !real.starts_with(&root) && real.join(".git").exists() => {
            Some("it is another repository")
        }
        () => match git_index::tracks_anything_in(&real) {
            Some(true) => Some("it holds files that git tracks"),
            Some(false) => None,
            None => Some("git's index cannot be read, so it may hold tracked files"),
        },
    })
}

pub fn empty(path: &Path, root: &Path) -> Result<(), WorkspaceError> {
    let failed = |cause| WorkspaceError::Prepare {
        path: path.to_owned(),
        cause,
    };
    if let Some(why) = objection(path, root).map_err(failed)? {
        return Err(WorkspaceError::Precious {
            path: path.to_owned(),
            why,
        });
    }
    let remove = |entry: fs::DirEntry| {
        if entry.file_type()?.is_dir() {
            fs::remove_dir_all(entry.path())
        } else {
            fs::remove_file(entry.path())
        }
    };
    path.read_dir()
        .and_then(|mut entries| entries.try_for_each(|entry| remove(entry?)))
        .map_err(failed)
}
