//! The names in the directories of PATH, read again whenever a directory changes.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use nix::unistd::{AccessFlags, access};

use crate::os::stamp::Stamp;

pub(super) struct Listing {
    names: Vec<OsString>,
    /// The same for the same names, in any order.
    pub(super) digest: u64,
    stamp: Option<Stamp>,
    is_settled: bool,
}

impl Listing {
    /// Asking each file whether it is executable would cost more than all the rest, and a stub too
    /// many does no harm.
    fn read(directory: &Path, stamp: Option<Stamp>) -> io::Result<Self> {
        let is_settled = stamp.is_none_or(|stamp| stamp.time_in_doubt().is_zero());
        let mut names = Vec::new();
        match directory.read_dir() {
            Ok(entries) => {
                for entry in entries {
                    let entry = entry?;
                    if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                        names.push(entry.file_name());
                    }
                }
            }
            // Nothing can be run from a directory that is missing or closed.
            Err(_) if access(&directory.join("."), AccessFlags::X_OK).is_err() => {}
            Err(error) => {
                let message = format!("cannot list {}: {error}", directory.display());
                return Err(io::Error::new(error.kind(), message));
            }
        }
        Ok(Self {
            digest: names.iter().map(digest).fold(0, u64::wrapping_add),
            names,
            stamp,
            is_settled,
        })
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &OsStr> {
        self.names.iter().map(OsString::as_os_str)
    }
}

pub(super) fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

#[derive(Default)]
pub(super) struct Inventory {
    listings: Mutex<HashMap<PathBuf, Arc<Listing>>>,
}

impl Inventory {
    fn listings(&self) -> MutexGuard<'_, HashMap<PathBuf, Arc<Listing>>> {
        self.listings.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn list(&self, directory: &Path) -> io::Result<Arc<Listing>> {
        let stamp = directory.metadata().ok().map(|file| Stamp::of(&file));
        let mut listings = self.listings();
        if let Some(known) = listings.get(directory)
            && known.is_settled
            && known.stamp == stamp
        {
            return Ok(Arc::clone(known));
        }
        let listing = Arc::new(Listing::read(directory, stamp)?);
        listings.insert(directory.to_owned(), Arc::clone(&listing));
        Ok(listing)
    }

    pub(super) fn list_all(&self, directories: &[PathBuf]) -> io::Result<Vec<Arc<Listing>>> {
        directories
            .iter()
            .map(|directory| self.list(directory))
            .collect()
    }

    pub(super) fn forget_below(&self, top: &Path) {
        self.listings()
            .retain(|directory, _| !directory.starts_with(top));
    }
}
