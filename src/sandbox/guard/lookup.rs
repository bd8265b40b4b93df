//! The file that a path leads to for a caller.
//!
//! `canonicalize` would take `/proc/self`, and so `/dev/stdin` and `/dev/fd`, for the guard's own.
//! The C library goes through those for an ordinary `chmod`.

use std::ffi::OsString;
use std::fs::Metadata;
use std::io;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};

use nix::errno::Errno;
use nix::sys::stat::makedev;

use super::caller::Caller;
use crate::os::inherited;
use crate::os::path::MOST_HOPS;
use crate::os::view::View;

/// Each path is without symlinks.
pub(super) enum Found {
    File(PathBuf),
    /// Only the last name is missing, so a file could be made here.
    Vacant(PathBuf),
    /// An open file that has come into a machine from outside. It is real, whatever its path names
    /// in there.
    Inherited {
        is_for_reading: bool,
    },
    Nothing,
}

impl Found {
    pub(super) fn file(self) -> Option<PathBuf> {
        match self {
            Self::File(path) => Some(path),
            _ => None,
        }
    }
}

/// A relative `path` begins at the descriptor `start`.
pub(super) fn find(
    caller: Caller,
    view: &View,
    start: i32,
    path: &Path,
    follows_last: bool,
) -> nix::Result<Found> {
    let outcome = walk(caller, view, start, path, follows_last);
    match outcome.map_err(|error| Errno::try_from(error).unwrap_or(Errno::EPERM)) {
        // Where `/proc` hides the caller, every file would seem to be missing.
        Err(Errno::ENOENT) | Ok(Found::Vacant(_)) if !caller.process().exists() => {
            Err(Errno::EPERM)
        }
        Err(Errno::ENOENT) => Ok(Found::Nothing),
        outcome => outcome,
    }
}

fn walk(
    caller: Caller,
    view: &View,
    start: i32,
    path: &Path,
    follows_last: bool,
) -> io::Result<Found> {
    if path.as_os_str().is_empty()
        && let Some(found) = inherited(view, &caller.link_of(start))
    {
        return Ok(found);
    }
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
            Err(error) if error.kind() == io::ErrorKind::NotFound && names.is_empty() => {
                return Ok(Found::Vacant(place));
            }
            target => target?,
        };
        if place.starts_with("/proc")
            && let Some(found) = inherited(view, &place)
        {
            return Ok(found);
        }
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
    Ok(Found::File(place))
}

/// `link` is one in `/proc`, whose own mode says how its file was opened.
fn inherited(view: &View, link: &Path) -> Option<Found> {
    if view.is_own() {
        return None;
    }
    let file = link.metadata().ok()?;
    let is_same = |(_, own): &(_, Metadata)| (own.dev(), own.ino()) == (file.dev(), file.ino());
    // A machine has its own `/dev/null`, on a read-only mount.
    let is_null = file.file_type().is_char_device() && file.rdev() == makedev(1, 3);
    let is_written =
        || (link.symlink_metadata()).is_ok_and(|link| link.mode() & libc::S_IWUSR != 0);
    (!is_null && !file.is_dir() && inherited::files().iter().any(is_same)).then(|| {
        Found::Inherited {
            is_for_reading: file.is_file() && !is_written(),
        }
    })
}

/// Unlike `components`, this keeps a last slash, after which a symlink is always followed.
fn reversed_names(path: &Path) -> Vec<OsString> {
    let names = path.as_os_str().as_bytes().rsplit(|&byte| byte == b'/');
    names
        .map(|name| OsString::from_vec(name.to_vec()))
        .collect()
}
