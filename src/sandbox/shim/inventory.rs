//! The names in the directories of PATH, read again whenever a directory changes.

use std::collections::HashMap;
use std::ffi::OsString;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, SystemTime};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Stamp {
    inode: u64,
    changed: (i64, i64),
}

impl Stamp {
    pub fn of(path: &Path) -> Option<Self> {
        path.metadata().ok().map(|it| Self {
            inode: it.ino(),
            changed: (it.ctime(), it.ctime_nsec()),
        })
    }

    /// Whether another change right now could leave the stamp as it is, because file times are coarse.
    fn is_fresh(self) -> bool {
        let (seconds, nanoseconds) = self.changed;
        let tick = Duration::from_millis(if nanoseconds == 0 { 2000 } else { 20 });
        let changed =
            SystemTime::UNIX_EPOCH + Duration::new(seconds.max(0) as u64, nanoseconds as u32);
        changed.elapsed().unwrap_or_else(|ahead| ahead.duration()) < tick
    }
}

pub struct Listing {
    pub names: Vec<OsString>,
    /// The same for the same names, in any order.
    pub digest: u64,
    stamp: Option<Stamp>,
    is_settled: bool,
}

pub fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

#[derive(Default)]
pub struct Inventory(Mutex<HashMap<PathBuf, Arc<Listing>>>);

impl Inventory {
    /// Asking each file whether it is executable would cost more than all the rest, and a stub too many does no harm.
    pub fn list(&self, directory: &Path) -> std::io::Result<Arc<Listing>> {
        let stamp = Stamp::of(directory);
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(listing) = known
            .get(directory)
            .filter(|it| it.is_settled && it.stamp == stamp)
        {
            return Ok(Arc::clone(listing));
        }
        let is_settled = !stamp.is_some_and(Stamp::is_fresh);
        let mut names = Vec::new();
        match directory.read_dir() {
            Ok(entries) => {
                for entry in entries {
                    let entry = entry?;
                    names.extend(
                        (!entry.file_type().is_ok_and(|kind| kind.is_dir()))
                            .then(|| entry.file_name()),
                    );
                }
            }
            // Nothing can be run from a directory that is missing or closed.
            Err(_)
                if !directory.join(".").is_dir()
                    || nix::unistd::access(directory, nix::unistd::AccessFlags::X_OK).is_err() => {}
            Err(error) => {
                return Err(std::io::Error::new(
                    error.kind(),
                    format!("cannot list {}: {error}", directory.display()),
                ));
            }
        }
        let digest = names.iter().map(digest).fold(0, u64::wrapping_add);
        let listing = Arc::new(Listing {
            names,
            digest,
            stamp,
            is_settled,
        });
        known.insert(directory.to_owned(), Arc::clone(&listing));
        Ok(listing)
    }

    pub fn forget(&self, directories: &[PathBuf]) {
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .retain(|directory, _| !directories.contains(directory));
    }
}
