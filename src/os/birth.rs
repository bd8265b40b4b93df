//! When a file was made.

use std::fs::Metadata;
use std::path::Path;
use std::time::SystemTime;

/// `file` describes `path`. Nothing, if the file system does not say.
#[allow(clippy::disallowed_methods)]
pub(crate) fn birth(path: &Path, file: &Metadata) -> Option<SystemTime> {
    file.created().ok().or_else(|| ask_kernel(path, file))
}

/// With musl, which the releases use, Rust's library does not ask.
#[cfg(target_os = "linux")]
fn ask_kernel(path: &Path, file: &Metadata) -> Option<SystemTime> {
    use rustix::fs::{AtFlags, CWD, StatxFlags, statx};

    let mut flags = AtFlags::empty();
    flags.set(AtFlags::SYMLINK_NOFOLLOW, file.is_symlink());
    let found = statx(CWD, path, flags, StatxFlags::BTIME).ok()?;
    let seconds = found.stx_btime.tv_sec.try_into().ok()?;
    let time = std::time::Duration::new(seconds, found.stx_btime.tv_nsec);
    let is_known = found.stx_mask & StatxFlags::BTIME.bits() != 0;
    SystemTime::UNIX_EPOCH
        .checked_add(time)
        .filter(|_| is_known)
}

#[cfg(not(target_os = "linux"))]
fn ask_kernel(_: &Path, _: &Metadata) -> Option<SystemTime> {
    None
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::{ask_kernel, birth};

    #[test]
    fn the_kernel_says_the_same_of_a_link_and_of_its_target() {
        let directory = tempfile::tempdir().unwrap();
        let link = directory.path().join("link");
        std::os::unix::fs::symlink(env!("CARGO_MANIFEST_DIR"), &link).unwrap();
        for file in [link.metadata().unwrap(), link.symlink_metadata().unwrap()] {
            assert_eq!(ask_kernel(&link, &file), birth(&link, &file));
        }
    }
}
