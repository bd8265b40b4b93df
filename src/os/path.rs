//! Paths: their plain spelling, and whether two name one file.

use std::fs::ReadDir;
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};

/// As many links as the kernel follows.
pub(crate) const MOST_HOPS: usize = 40;

/// `path` without `.` and `..`, by its text alone.
pub(crate) fn normalized(path: &Path) -> PathBuf {
    let mut result = PathBuf::new();
    for component in path.components() {
        match (component, result.components().next_back()) {
            (Component::CurDir, _) | (Component::ParentDir, Some(Component::RootDir)) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => drop(result.pop()),
            _ => result.push(component),
        }
    }
    result
}

/// With its symlinks resolved, if it exists.
pub(crate) fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| normalized(path))
}

/// Where a write to `path` would land, even if nothing is there yet. Nothing, for a loop of links.
pub(crate) fn destination(path: &Path) -> Option<PathBuf> {
    follow(path, &mut 0)
}

fn follow(path: &Path, hops: &mut usize) -> Option<PathBuf> {
    if let Ok(real) = path.canonicalize() {
        return Some(real);
    }
    let parent = follow(path.parent()?, hops)?;
    let Some(name) = path.file_name() else {
        return parent.parent().map(Path::to_owned);
    };
    let Ok(target) = parent.join(name).read_link() else {
        return Some(parent.join(name));
    };
    *hops += 1;
    if *hops > MOST_HOPS {
        return None;
    }
    follow(&parent.join(target), hops)
}

/// Whether both exist and are one file, whatever links or mounts lead to it.
pub(crate) fn is_same_file(one: &Path, other: &Path) -> bool {
    match (one.metadata(), other.metadata()) {
        (Ok(one), Ok(other)) => one.dev() == other.dev() && one.ino() == other.ino(),
        _ => false,
    }
}

/// Whether the directory has the file under this very name. Where letter case is ignored, `head`
/// also leads to a `HEAD`.
pub(crate) fn is_spelled_so(path: &Path) -> bool {
    let (Some(directory), Some(name)) = (path.parent(), path.file_name()) else {
        return true;
    };
    let mut others = [name.to_ascii_uppercase(), name.to_ascii_lowercase()].into_iter();
    let ignores_case =
        others.any(|other| other != name && is_same_file(path, &directory.join(other)));
    let is_listed = |entries: ReadDir| entries.flatten().any(|entry| entry.file_name() == name);
    !ignores_case || directory.read_dir().map_or(true, is_listed)
}
