//! The files that git tracks, read from its index, because running `git` is what a sandbox forbids.

use std::ffi::OsString;
use std::fs;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Component, Path, PathBuf};

use super::project::repository_root;

const HEADER_BYTES: usize = 12;
const STAT_BYTES: usize = 40;
const EXTENDED_FLAG: u8 = 0x40;

/// What the repository at `top` tracks, relative to it. Nothing, if an index cannot be read.
pub(crate) fn tracked_paths(top: &Path) -> Option<Vec<PathBuf>> {
    let git = git_directory(top);
    let common = fs::read_to_string(git.join("commondir")).unwrap_or_default();
    let config = fs::read_to_string(git.join(common.trim()).join("config")).unwrap_or_default();
    let is_sha256 = config.contains("objectformat = sha256");
    let hash_bytes = if is_sha256 { 32 } else { 20 };
    let mut tracked = Vec::new();
    for entry in git.read_dir().ok()?.flatten() {
        let name = entry.file_name();
        if name == "index" || name.as_bytes().starts_with(b"sharedindex.") {
            tracked.extend(paths(&fs::read(entry.path()).ok()?, hash_bytes)?);
        }
    }
    // A damaged index must not name a place outside the repository.
    tracked.retain(|path| {
        let mut parts = path.components();
        path != Path::new("") && parts.all(|part| matches!(part, Component::Normal(_)))
    });
    Some(tracked)
}

/// Nothing, if an index cannot be read. A repository that a tutorial made inside `directory` does
/// not count.
pub(crate) fn tracks_anything_in(directory: &Path) -> Option<bool> {
    let Some(top) = directory.parent().and_then(repository_root) else {
        return Some(false);
    };
    // On macOS, `Tmp` and `tmp` are one directory.
    let folded = |path: &Path| PathBuf::from(path.to_string_lossy().to_lowercase());
    let inside = folded(directory.strip_prefix(top).ok()?);
    let tracked = tracked_paths(top)?;
    Some(tracked.iter().any(|path| folded(path).starts_with(&inside)))
}

/// In a worktree or submodule, `.git` is a file that points elsewhere.
fn git_directory(top: &Path) -> PathBuf {
    let pointer = fs::read_to_string(top.join(".git")).unwrap_or_default();
    top.join(pointer.strip_prefix("gitdir:").map_or(".git", str::trim))
}

/// The paths of an index of version 2, 3 or 4.
fn paths(index: &[u8], hash_bytes: usize) -> Option<Vec<PathBuf>> {
    let number = |at: usize| Some(u32::from_be_bytes(index.get(at..at + 4)?.try_into().ok()?));
    let version = number(4)?;
    if !index.starts_with(b"DIRC") || !(2..=4).contains(&version) {
        return None;
    }
    let mut paths = Vec::new();
    let mut path = Vec::new();
    let mut entry = HEADER_BYTES;
    for _ in 0..number(8)? {
        let flags = entry + STAT_BYTES + hash_bytes;
        let is_extended = index.get(flags)? & EXTENDED_FLAG != 0;
        let mut name = flags + if is_extended { 4 } else { 2 };
        // From version 4, each path says how much of the one before it to drop.
        let dropped = match version {
            4 => variable_number(index, &mut name)?,
            _ => path.len(),
        };
        let end = name + memchr::memchr(0, index.get(name..)?)?;
        path.truncate(path.len().checked_sub(dropped)?);
        path.extend(&index[name..end]);
        paths.push(OsString::from_vec(path.clone()).into());
        entry = match version {
            4 => end + 1,
            _ => entry + (end + 1 - entry).next_multiple_of(8),
        };
    }
    Some(paths)
}

/// Reads a number of seven bits a byte, and moves `at` past it.
fn variable_number(bytes: &[u8], at: &mut usize) -> Option<usize> {
    let mut number: usize = 0;
    loop {
        let byte = bytes.get(*at)?;
        *at += 1;
        number |= usize::from(byte & 0x7f);
        if byte & 0x80 == 0 {
            return Some(number);
        }
        number = number.checked_add(1)?.checked_mul(0x80)?;
    }
}
