//! Temporary directories that only their owner can enter.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use super::path::is_same_file;

/// Starts the name of a directory that holds the runner's own files.
pub(crate) const PRIVATE_PREFIX: &str = ".shimdoc-";
/// Starts the name of a directory that a document works in.
pub(crate) const WORK_PREFIX: &str = "shimdoc-";
/// The same for a cram test, whose suite may match cram's own name.
pub(crate) const CRAM_PREFIX: &str = "cramtests-";

const OWNER_ONLY: u32 = 0o700;

/// Whether this is a directory of some run's. The temporary directory may be inside the project.
pub(crate) fn is_scratch(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_in_temp_dir = || {
        path.parent()
            .is_some_and(|parent| is_same_file(parent, &std::env::temp_dir()))
    };
    name.starts_with(PRIVATE_PREFIX) && path.is_dir()
        || (name.starts_with(WORK_PREFIX) || name.starts_with(CRAM_PREFIX)) && is_in_temp_dir()
}

/// A directory that is removed with all that a document left in it. Its path has no links.
#[derive(Debug)]
pub(crate) struct Scratch(pub PathBuf);

impl Scratch {
    pub(crate) fn new(prefix: &str) -> io::Result<Self> {
        let directory = tempfile::Builder::new()
            .prefix(prefix)
            .permissions(Permissions::from_mode(OWNER_ONLY))
            .tempdir_in(std::env::temp_dir().canonicalize()?)?;
        let scratch = Self(directory.keep());
        // Emptying it takes a descriptor, so nothing may go into it while there is none to spare.
        File::open(scratch.path())?;
        Ok(scratch)
    }

    pub(crate) fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // An empty one goes at once, and even when no descriptor is left.
        if fs::remove_dir(&self.0).is_err() && fs::remove_dir_all(&self.0).is_err() {
            remove_stubborn(&self.0);
        }
    }
}

/// Needs only one descriptor, and no write permission: Go's module cache, for one, takes that off
/// its directories.
fn remove_stubborn(top: &Path) {
    let mut paths = vec![top.to_owned()];
    let mut directories = Vec::new();
    while let Some(path) = paths.pop() {
        if path.symlink_metadata().is_ok_and(|file| file.is_dir()) {
            let _ = fs::set_permissions(&path, Permissions::from_mode(OWNER_ONLY));
            let entries = path.read_dir().into_iter().flatten().flatten();
            paths.extend(entries.map(|entry| entry.path()));
            directories.push(path);
        } else {
            let _ = fs::remove_file(path);
        }
    }
    for directory in directories.iter().rev() {
        let _ = fs::remove_dir(directory);
    }
    // What is too deep for a path to name is left.
    let _ = fs::remove_dir_all(top);
}
