//! Directories of links that are built once, and cached for each user: the stubs, and mirrors of
//! PATH.
//!
//! A directory is built aside, and renamed into place whole. It is never changed or replaced
//! afterwards, because another run may be using it: a damaged one is passed over for the next
//! generation.

use std::fs::{self, DirBuilder, File};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, symlink};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::{Duration, SystemTime};

use crate::os::executable;
use crate::os::temp::{PRIVATE_PREFIX, Scratch};

const PREFIX: &str = "stubs-";
const SCRIPT: &str = "stub";
const BIN: &str = "bin";
const GENERATIONS: usize = 20;
const DAY: Duration = Duration::from_secs(24 * 3600);
const KEPT_DAYS: u32 = 30;

/// The time that a finished file or directory is given, so that any later change shows.
pub(crate) fn seal() -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000_000)
}

pub(crate) fn is_sealed(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| {
        metadata.modified().is_ok_and(|time| time == seal()) && metadata.mode() & 0o500 == 0o500
    })
}

/// Whether `bin` and the script beside it are as they were built.
pub(super) fn is_intact(bin: &Path) -> bool {
    is_sealed(bin) && is_sealed(&bin.join("..").join(SCRIPT))
}

/// One name in a directory.
pub(super) enum StoreEntry {
    /// A hard link to the directory's one script.
    Script(PathBuf),
    /// A symlink to this program, under its own name.
    Program(PathBuf),
}

/// How to build a directory.
pub(super) struct Recipe<'a> {
    /// The same key stands for the same script and entries.
    pub(super) key: u64,
    pub(super) script: &'a [u8],
    pub(super) entries: &'a dyn Fn() -> Vec<StoreEntry>,
    /// Whether a later run could ask for it again.
    pub(super) is_worth_keeping: bool,
}

#[derive(Default)]
pub(super) struct Store {
    cache: OnceLock<Option<PathBuf>>,
    /// For this run alone. The lock also keeps two threads from building the same directory.
    spare: Mutex<Option<Scratch>>,
}

impl Store {
    /// The directory to put on PATH.
    pub(super) fn obtain(&self, recipe: &Recipe) -> io::Result<PathBuf> {
        let mut spare = self.spare.lock().unwrap_or_else(PoisonError::into_inner);
        if recipe.is_worth_keeping
            && let Some(cache) = self.cache.get_or_init(cache_directory)
            && let Ok(bin) = obtain_in(cache, recipe)
        {
            return Ok(bin);
        }
        obtain_in(made(&mut spare)?, recipe)
    }

    /// Wherever it may build, the most lasting first.
    pub(super) fn directories(&self) -> io::Result<Vec<PathBuf>> {
        let mut spare = self.spare.lock().unwrap_or_else(PoisonError::into_inner);
        let mut directories = Vec::from_iter(self.cache.get_or_init(cache_directory).clone());
        directories.push(made(&mut spare)?.to_owned());
        Ok(directories)
    }
}

fn made(spare: &mut Option<Scratch>) -> io::Result<&Path> {
    match spare {
        Some(directory) => Ok(directory.path()),
        none => Ok(none.insert(Scratch::new(PRIVATE_PREFIX)?).path()),
    }
}

/// Where the user's cache is, or would be.
pub(crate) fn cache_path() -> Option<PathBuf> {
    let absolute =
        |name| Some(PathBuf::from(std::env::var_os(name)?)).filter(|path| path.is_absolute());
    let in_home = || {
        Some(
            absolute("HOME")
                .filter(|home| home.is_dir())?
                .join(".cache"),
        )
    };
    Some(absolute("XDG_CACHE_HOME").or_else(in_home)?.join("shimdoc"))
}

/// The user's cache, made if need be, if only they can write to it.
pub(crate) fn cache_directory() -> Option<PathBuf> {
    let directory = cache_path()?;
    // Under sudo, HOME may be another user's.
    let nearest = directory
        .ancestors()
        .find_map(|ancestor| ancestor.metadata().ok())?;
    if nearest.uid() != nix::unistd::geteuid().as_raw() {
        return None;
    }
    DirBuilder::new()
        .recursive(true)
        .mode(0o700)
        .create(&directory)
        .ok()?;
    let is_private = directory.metadata().ok()?.mode() & 0o022 == 0;
    is_private.then_some(directory)
}

fn obtain_in(home: &Path, recipe: &Recipe) -> io::Result<PathBuf> {
    for generation in 0..GENERATIONS {
        let top = home.join(format!("{PREFIX}{:016x}-{generation}", recipe.key));
        match time_unused(&top) {
            None => build(home, &top, recipe)?,
            Some(age) if age > DAY => File::open(&top)?.set_modified(SystemTime::now())?,
            Some(_) => {}
        }
        if is_intact(&top.join(BIN)) {
            executable::check_runnable(&top.join(SCRIPT))?;
            return Ok(top.join(BIN));
        }
    }
    Err(io::Error::other("the stubs keep being damaged"))
}

fn time_unused(top: &Path) -> Option<Duration> {
    let used = top.metadata().ok()?.modified().ok()?;
    Some(used.elapsed().unwrap_or_default())
}

fn build(home: &Path, top: &Path, recipe: &Recipe) -> io::Result<()> {
    let draft = tempfile::Builder::new().prefix(PREFIX).tempdir_in(home)?;
    let script = draft.path().join(SCRIPT);
    let bin = draft.path().join(BIN);
    executable::create(&script, recipe.script)?;
    fs::create_dir(&bin)?;
    for entry in (recipe.entries)() {
        let linked = match entry {
            StoreEntry::Script(name) => fs::hard_link(&script, bin.join(name)),
            StoreEntry::Program(path) => {
                symlink(&path, bin.join(path.file_name().unwrap_or_default()))
            }
        };
        match linked {
            // A file system that ignores letter case has the name already.
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            result => result?,
        }
    }
    for path in [script, bin] {
        File::open(path)?.set_modified(seal())?;
    }
    prune(home);
    match fs::rename(draft.path(), top) {
        // Another run was quicker.
        Err(_) if top.exists() => Ok(()),
        result => result,
    }
}

fn prune(home: &Path) {
    for entry in home.read_dir().into_iter().flatten().flatten() {
        let is_ours = entry.file_name().to_string_lossy().starts_with(PREFIX);
        if is_ours && time_unused(&entry.path()) > Some(DAY * KEPT_DAYS) {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}
