//! Programs as files. Writing one is kept apart from starting a process.
//!
//! A child that is forked while another thread writes a file holds that file open until it calls
//! exec. Running the file in that moment fails with "Text file busy".

use std::fs::OpenOptions;
use std::io::{self, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::Path;
use std::sync::{PoisonError, RwLock};

static FORKS: RwLock<()> = RwLock::new(());

/// Runs `write`, which must close what it opens, while no process is being started.
pub(crate) fn writing<T>(write: impl FnOnce() -> T) -> T {
    let _no_forks = FORKS.read().unwrap_or_else(PoisonError::into_inner);
    write()
}

/// Runs `start`, which must wait for its child's exec, while nothing is written and nothing else is
/// started.
pub(crate) fn starting<T>(start: impl FnOnce() -> T) -> T {
    let _alone = FORKS.write().unwrap_or_else(PoisonError::into_inner);
    start()
}

/// Writes a new program.
pub(crate) fn create(path: &Path, text: &[u8]) -> io::Result<()> {
    writing(|| {
        OpenOptions::new()
            .write(true)
            .create_new(true)
            .mode(0o700)
            .open(path)?
            .write_all(text)
    })
}

pub(crate) fn is_executable(path: &Path) -> bool {
    path.metadata()
        .is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}

/// A shell passes over a program that it may not run, and would find the real command behind a
/// shim.
pub(crate) fn check_runnable(path: &Path) -> io::Result<()> {
    nix::unistd::access(path, nix::unistd::AccessFlags::X_OK).map_err(|_| {
        let place = std::env::temp_dir();
        io::Error::other(format!(
            "programs cannot run from {}; set TMPDIR to a place without noexec",
            place.display()
        ))
    })
}
