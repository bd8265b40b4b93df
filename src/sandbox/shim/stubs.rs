//! Directories of stubs, built once and cached for each user.
//!
//! A directory is built aside, and renamed into place whole. It is never changed or replaced afterwards, because
//! another run may be using it: a damaged one is passed over for the next generation.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs::{self, DirBuilder, File};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::{Duration, SystemTime};

use tempfile::TempDir;

use super::inventory::{Inventory, digest};
use super::{PRIVATE_PREFIX, Policy};
use crate::os::executable;

const PREFIX: &str = "stubs-";
const GENERATIONS: usize = 20;
const DAY: Duration = Duration::from_secs(24 * 3600);
const KEPT_DAYS: u32 = 30;

/// The time that the directory and its script are given, so that any later change shows.
pub fn seal() -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000_000)
}

pub fn is_sealed(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| {
        metadata.modified().is_ok_and(|time| time == seal()) && metadata.mode() & 0o500 == 0o500
    })
}

/// Whether `bin` is as it was built. All its entries are links to the one script beside it.
pub fn is_intact(bin: &Path) -> bool {
    is_sealed(bin) && is_sealed(&bin.join("../stub"))
}

#[derive(Default)]
pub struct StubCache {
    pub inventory: Inventory,
    home: OnceLock<Option<PathBuf>>,
    /// For this run alone, where there is no usable cache. The lock also keeps documents from building twice.
    spare: Mutex<Option<TempDir>>,
}

/// The user's cache, if only they can write to it.
fn cache_directory() -> Option<PathBuf> {
    let absolute = |name| {
        std::env::var_os(name)
            .map(PathBuf::from)
            .filter(|path| path.is_absolute())
    };
    let home = || {
        absolute("HOME")
            .filter(|home| home.is_dir())
            .map(|home| home.join(".cache"))
    };
    let directory = absolute("XDG_CACHE_HOME").or_else(home)?.join("shimdoc");
    let is_own = |path: &Path| {
        path.metadata()
            .is_ok_and(|it| it.uid() == nix::unistd::geteuid().as_raw())
    };
    // Under sudo, HOME may be another user's.
    is_own(directory.ancestors().find(|ancestor| ancestor.exists())?).then_some(())?;
    DirBuilder::new()
        .recursive(true)
        .mode(0o700)
        .create(&directory)
        .ok()?;
    directory
        .metadata()
        .is_ok_and(|it| it.mode() & 0o022 == 0)
        .then_some(directory)
}

impl StubCache {
    /// What identifies the stubs that `permissions` need now, and the directory that has them unless that is `known`.
    pub fn find(
        &self,
        permissions: &Policy,
        path: &[PathBuf],
        known: Option<u64>,
    ) -> io::Result<(u64, Option<PathBuf>)> {
        let list = |all: &[PathBuf]| {
            all.iter()
                .map(|it| self.inventory.list(it))
                .collect::<io::Result<Vec<_>>>()
        };
        let (installed, built) = (list(path)?, list(&permissions.bin_dirs)?);
        let digests = |listings: &[std::sync::Arc<super::inventory::Listing>]| {
            digest(listings.iter().map(|it| it.digest).collect::<Vec<_>>())
        };
        let state = digest((digests(&installed), digests(&built)));
        if known == Some(state) {
            return Ok((state, None));
        }
        let all_names = || {
            installed
                .iter()
                .flat_map(|listing| &listing.names)
                .map(AsRef::<OsStr>::as_ref)
        };
        let built: BTreeSet<&OsStr> = built
            .iter()
            .flat_map(|listing| &listing.names)
            .map(AsRef::as_ref)
            .collect();
        let is_program = |name: &&OsStr| {
            permissions
                .bin_dirs
                .iter()
                .any(|it| executable::is_executable(&it.join(name)))
        };
        let shadowed: BTreeSet<_> = all_names()
            .filter(|name| built.contains(name))
            .filter(is_program)
            .collect();
        let key = digest((
            super::entry::stub_script(),
            digests(&installed),
            &shadowed,
            &permissions.allowed,
            &permissions.protected,
        ));
        let names = || {
            let is_allowed = |name: &&OsStr| {
                name.to_str()
                    .is_some_and(|name| permissions.allowed.contains(name))
            };
            let stubbed = all_names().filter(|name| !is_allowed(name) && !shadowed.contains(name));
            stubbed
                .chain(permissions.protected.iter().map(OsStr::new))
                .collect()
        };
        let mut spare = self.spare.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(Ok(bin)) = self
            .home
            .get_or_init(cache_directory)
            .as_ref()
            .map(|home| obtain(home, key, &names))
        {
            return Ok((state, Some(bin)));
        }
        let spare = match &mut *spare {
            Some(directory) => directory,
            none => none.insert(super::private_directory(PRIVATE_PREFIX)?),
        };
        obtain(spare.path(), key, &names).map(|bin| (state, Some(bin)))
    }
}

fn obtain<'a>(
    home: &Path,
    key: u64,
    names: &dyn Fn() -> BTreeSet<&'a OsStr>,
) -> io::Result<PathBuf> {
    for generation in 0..GENERATIONS {
        let top = home.join(format!("{PREFIX}{key:016x}-{generation}"));
        match top.metadata().and_then(|it| it.modified()) {
            Err(_) => build(home, &top, names())?,
            Ok(used) if used.elapsed().is_ok_and(|age| age > DAY) => {
                File::open(&top)?.set_modified(SystemTime::now())?
            }
            Ok(_) => {}
        }
        if is_intact(&top.join("bin")) {
            return executable::check_runnable(&top.join("stub")).map(|()| top.join("bin"));
        }
    }
    Err(io::Error::other("the stubs keep being damaged"))
}

fn build(home: &Path, top: &Path, names: BTreeSet<&OsStr>) -> io::Result<()> {
    let draft = tempfile::Builder::new().prefix(PREFIX).tempdir_in(home)?;
    let (script, bin) = (draft.path().join("stub"), draft.path().join("bin"));
    executable::create(&script, &super::entry::stub_script())?;
    fs::create_dir(&bin)?;
    for name in names {
        match fs::hard_link(&script, bin.join(name)) {
            // A file system that ignores letter case has the stub already.
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            result => result?,
        }
    }
    [script, bin]
        .iter()
        .try_for_each(|path| File::open(path)?.set_modified(seal()))?;
    prune(home);
    // Another run may have been quicker.
    fs::rename(draft.path(), top).or_else(|error| if top.exists() { Ok(()) } else { Err(error) })
}

fn prune(home: &Path) {
    for entry in home.read_dir().into_iter().flatten().flatten() {
        let age = entry
            .metadata()
            .and_then(|it| it.modified())
            .ok()
            .and_then(|used| used.elapsed().ok());
        if entry.file_name().to_string_lossy().starts_with(PREFIX) && age > Some(DAY * KEPT_DAYS) {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}
