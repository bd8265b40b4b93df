//! `--isolate fs`: a Landlock ruleset that permits writes only below some directories.
#![allow(unsafe_code)]

use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use landlock::{
    ABI, AccessFs, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError, path_beneath_rules,
};
use nix::errno::Errno;

use crate::sandbox::error::LandlockObstacle;

/// The first that covers renames and truncation too.
const LANDLOCK: ABI = ABI::V3;
const CREATE_RULESET_VERSION: u32 = 1;
pub(crate) const DEVICES: [&str; 6] = [
    "/dev/null",
    "/dev/zero",
    "/dev/full",
    "/dev/tty",
    "/dev/ptmx",
    "/dev/pts",
];

/// Takes one system call. Any version will do, unless the confinement `must_be_whole`.
pub(crate) fn probe_writes(must_be_whole: bool) -> Result<(), LandlockObstacle> {
    // SAFETY: with this flag the call reads no memory, and only returns a number.
    let version = unsafe {
        libc::syscall(
            libc::SYS_landlock_create_ruleset,
            0usize,
            0usize,
            CREATE_RULESET_VERSION,
        )
    };
    let obstacle = match Errno::result(version) {
        Ok(version) if !must_be_whole || version >= LANDLOCK as libc::c_long => return Ok(()),
        Ok(_) => LandlockObstacle::Old,
        Err(Errno::ENOSYS) => LandlockObstacle::Missing,
        Err(Errno::EOPNOTSUPP) => LandlockObstacle::Disabled,
        Err(errno) => LandlockObstacle::Refused(errno.into()),
    };
    Err(obstacle)
}

pub(crate) fn confine_writes(
    command: &mut Command,
    writable: &[PathBuf],
) -> Result<(), LandlockObstacle> {
    let ruleset = ruleset(writable)
        .map_err(|error| LandlockObstacle::Rules(error.to_string()))?
        .ok_or(LandlockObstacle::Missing)?;
    let restrict = move || {
        nix::sys::prctl::set_no_new_privs()?;
        // SAFETY: the call takes only numbers.
        let result =
            unsafe { libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0) };
        Errno::result(result)?;
        Ok(())
    };
    // SAFETY: `restrict` makes two system calls.
    unsafe { command.pre_exec(restrict) };
    Ok(())
}

fn ruleset(writable: &[PathBuf]) -> Result<Option<OwnedFd>, RulesetError> {
    let access = AccessFs::from_write(LANDLOCK);
    let paths = writable
        .iter()
        .map(PathBuf::as_path)
        .chain(DEVICES.map(Path::new))
        // A command of `exec` has the user's own streams, and may open them again.
        .chain(
            ["/dev/stdout", "/dev/stderr"]
                .map(Path::new)
                .into_iter()
                .filter(|stream| stream.is_file()),
        );
    let ruleset = Ruleset::default()
        .handle_access(access)?
        .create()?
        .add_rules(path_beneath_rules(paths, access))?;
    Ok(ruleset.into())
}
