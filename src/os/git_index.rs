//! Whether git tracks anything in a directory, read from the index, because running `git` is what a sandbox forbids.

use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

const STAT_BYTES: usize = 40;
const EXTENDED_FLAG: u8 = 0x40;

/// The paths of an index of version 2, 3 or 4.
fn paths(index: &[u8], hash_bytes: usize) -> Option<Vec<Vec<u8>>> {
    let number = |at: usize| Some(u32::from_be_bytes(index.get(at..at + 4)?.try_into().ok()?));
    let (version, count) = (
        number(4).filter(|it| index.starts_with(b"DIRC") && (2..=4).contains(it))?,
        number(8)?,
    );
    let (mut paths, mut at, mut path) = (Vec::new(), 12, Vec::new());
    for _ in 0..count {
        let flags = at + STAT_BYTES + hash_bytes;
        let mut name = flags
            + if index.get(flags)? & EXTENDED_FLAG == 0 {
                2
            } else {
                4
            };
        let mut dropped = path.len();
        if version == 4 {
            // Each path says how much of the one before it to drop.
            dropped = usize::from(index.get(name)? & 0x7f);
            while index.get(name)? & 0x80 != 0 {
                name += 1;
                dropped = (dropped + 1).checked_mul(0x80)? | usize::from(index.get(name)? & 0x7f);
            }
            name += 1;
        }
        let end = name + memchr::memchr(0, index.get(name..)?)?;
        path.truncate(path.len().checked_sub(dropped)?);
        path.extend(&index[name..end]);
        paths.push(path.clone());
        at = if version == 4 {
            end + 1
        } else {
            at + (end + 1 - at).next_multiple_of(8)
        };
    }
    Some(paths)
}

/// In a worktree or submodule, `.git` is a file that points elsewhere.
fn git_directory(top: &Path) -> PathBuf {
    let pointer = fs::read_to_string(top.join(".git")).unwrap_or_default();
    top.join(pointer.strip_prefix("gitdir:").map_or(".git", str::trim))
}

/// Nothing, if an index cannot be read. A repository that a tutorial made inside `directory` does not count.
pub fn tracks_anything_in(directory: &Path) -> Option<bool> {
    let Some(top) = directory
        .ancestors()
        .skip(1)
        .find(|ancestor| ancestor.join(".git").exists())
    else {
        return Some(false);
    };
    let (git, inside) = (git_directory(top), directory.strip_prefix(top).ok()?);
    let common = git.join(
        fs::read_to_string(git.join("commondir"))
            .unwrap_or_default()
            .trim(),
    );
    let is_sha256 = fs::read_to_string(common.join("config"))
        .unwrap_or_default()
        .contains("objectformat = sha256");
    let is_index = |path: &PathBuf| {
        path.file_name()
            .is_some_and(|it| it == "index" || it.as_bytes().starts_with(b"sharedindex."))
    };
    let mut indexes = git
        .read_dir()
        .ok()?
        .flatten()
        .map(|entry| entry.path())
        .filter(is_index);
    // On macOS, `Tmp` and `tmp` are one directory.
    let folded = |bytes: &[u8]| PathBuf::from(String::from_utf8_lossy(bytes).to_lowercase());
    let inside = folded(inside.as_os_str().as_bytes());
    indexes.try_fold(false, |found, index| {
        Some(
            found
                || paths(&fs::read(index).ok()?, if is_sha256 { 32 } else { 20 })?
                    .iter()
                    .any(|path| folded(path).starts_with(&inside)),
        )
    })
}
