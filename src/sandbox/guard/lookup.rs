//! The file that a path leads to for a caller.
//!
//! `canonicalize` would take `/proc/self`, and so `/dev/stdin` and `/dev/fd`, for the guard's own.
//! The C library goes through those for an ordinary `chmod`.

use std::ffi::OsString;
use std::io;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use nix::errno::Errno;

use super::caller::Caller;
use crate::os::path::MOST_HOPS;
use crate::os::view::View;

/// The path without symlinks, or nothing if it leads nowhere. A relative `path` begins at the
/// descriptor `start`.
pub(super) fn find(
    caller: Caller,
    view: &View,
    start: i32,
    path: &Path,
    follows_last: bool,
) -> nix::Result<Option<PathBuf>> {
    let outcome = walk(caller, view, start, path, follows_last);
    match outcome.map_err(|error| Errno::try_from(error).unwrap_or(Errno::EPERM)) {
        Ok(file) => Ok(Some(file)),
        // Where `/proc` hides the caller, every file would seem to be missing.
        Err(Errno::ENOENT) if !caller.process().exists() => Err(Errno::EPERM),
        Err(Errno::ENOENT) => Ok(None),
        Err(errno) => Err(errno),
    }
}

fn walk(
    caller: Caller,
    view: &View,
    start: i32,
    path: &Path,
    follows_last: bool,
) -> io::Result<PathBuf> {
    let root = || caller.process().join("root").read_link();
    let mut place = if path.is_absolute() {
        root()?
    } else {
        // What is in no directory has a text such as `pipe:[7]`, which names nothing there.
        caller.process().join(caller.link_of(start).read_link()?)
    };
    let mut names = reversed_names(path);
    let mut hops = 0;
    while let Some(name) = names.pop() {
        match name.as_bytes() {
            b"" | b"." => continue,
            b".." => {
                place.pop();
                continue;
            }
            b"self" | b"thread-self" if place == Path::new("/proc") => {
                place = caller.process();
                continue;
            }
            _ => place.push(name),
        }
        if names.is_empty() && !follows_last {
            break;
        }
        let target = match view.outer(&place).read_link() {
            Err(error) if error.raw_os_error() == Some(libc::EINVAL) => continue,
            target => target?,
        };
        hops += 1;
        if hops > MOST_HOPS {
            return Err(Errno::ELOOP.into());
        }
        place.pop();
        if target.is_absolute() && place.starts_with("/proc") {
            // Such a link stands for an open file, even for one that is a symlink.
            place = target;
            continue;
        }
        if target.is_absolute() {
            place = root()?;
        }
        names.extend(reversed_names(&target));
    }
    Ok(place)
}

/// Unlike `components`, this keeps a last slash, after which a symlink is always followed.
fn reversed_names(path: &Path) -> Vec<OsString> {
    let names = path.as_os_str().as_bytes().rsplit(|&byte| byte == b'/');
    names
        .map(|name| OsString::from_vec(name.to_vec()))
        .collect()
}
