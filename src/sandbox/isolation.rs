//! A private network, and writes confined by Landlock. Both start in the shell's process, between fork and exec.
#![allow(unsafe_code)]

use std::ffi::CStr;
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use landlock::{
    ABI, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr,
    path_beneath_rules,
};
use nix::errno::Errno;
use nix::fcntl::{OFlag, open};
use nix::sched::{CloneFlags, unshare};
use nix::sys::socket::{AddressFamily, SockFlag, SockType, socket};
use nix::sys::stat::Mode;
use nix::unistd::{getegid, geteuid};

use super::LayerError;
use crate::os::executable;

/// The first that covers renames and truncation too.
const LANDLOCK: ABI = ABI::V3;
const DEVICES: [&str; 7] = [
    "/dev/null",
    "/dev/zero",
    "/dev/full",
    "/dev/tty",
    "/dev/ptmx",
    "/dev/pts",
    "/dev/shm",
];

fn write_file(path: &CStr, text: &str) -> nix::Result<()> {
    nix::unistd::write(
        open(path, OFlag::O_WRONLY | OFlag::O_CLOEXEC, Mode::empty())?,
        text.as_bytes(),
    )
    .map(drop)
}

fn raise_loopback() -> nix::Result<()> {
    let socket = socket(
        AddressFamily::Inet,
        SockType::Datagram,
        SockFlag::SOCK_CLOEXEC,
        None,
    )?;
    let mut name = [0; libc::IFNAMSIZ];
    name[..2].copy_from_slice(&b"lo".map(|byte| byte as libc::c_char));
    let flags = (libc::IFF_UP | libc::IFF_LOOPBACK | libc::IFF_RUNNING) as libc::c_short;
    let request = libc::ifreq {
        ifr_name: name,
        ifr_ifru: libc::__c_anonymous_ifr_ifru { ifru_flags: flags },
    };
    // SAFETY: SIOCSIFFLAGS reads one ifreq, which outlives the call.
    Errno::result(unsafe { libc::ioctl(socket.as_raw_fd(), libc::SIOCSIFFLAGS as _, &request) })
        .map(drop)
}

pub fn confine_network(command: &mut Command) -> Result<(), LayerError> {
    let (user, group) = (
        format!("{0} {0} 1", geteuid()),
        format!("{0} {0} 1", getegid()),
    );
    let enter = move || {
        // Root needs no user namespace, and would lose its rights over other users' files in one.
        if unshare(CloneFlags::CLONE_NEWNET).is_err() {
            unshare(CloneFlags::CLONE_NEWUSER | CloneFlags::CLONE_NEWNET)?;
            write_file(c"/proc/self/setgroups", "deny")?;
            write_file(c"/proc/self/gid_map", &group)?;
            write_file(c"/proc/self/uid_map", &user)?;
        }
        Ok(raise_loopback()?)
    };
    // SAFETY: `enter` only makes system calls, with text that was formatted before the fork.
    unsafe { command.pre_exec(enter) };
    Ok(())
}

pub fn probe_network() -> Result<(), LayerError> {
    let mut command = Command::new("/bin/sh");
    confine_network(command.args(["-c", ":"]).env_clear())?;
    executable::starting(|| command.status())
        .map(drop)
        .map_err(LayerError::Network)
}

pub fn confine_writes(command: &mut Command, writable: &[PathBuf]) -> Result<(), LayerError> {
    for path in writable {
        path.metadata().map_err(|cause| LayerError::Writable {
            path: path.clone(),
            cause,
        })?;
    }
    let access = AccessFs::from_write(LANDLOCK);
    let paths = writable
        .iter()
        .map(PathBuf::as_path)
        .chain(DEVICES.map(Path::new));
    let ruleset = Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(access);
    let ruleset = ruleset
        .and_then(Ruleset::create)
        .and_then(|it| it.add_rules(path_beneath_rules(paths, access)));
    let ruleset: Option<OwnedFd> = ruleset
        .map_err(|error| LayerError::Files(error.to_string()))?
        .into();
    let ruleset =
        ruleset.ok_or_else(|| LayerError::Files("the kernel has no Landlock".to_owned()))?;
    let restrict = move || {
        nix::sys::prctl::set_no_new_privs()?;
        // SAFETY: the call takes only numbers.
        Ok(Errno::result(unsafe {
            libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0)
        })
        .map(drop)?)
    };
    // SAFETY: `restrict` makes two system calls.
    unsafe { command.pre_exec(move || -> io::Result<()> { restrict() }) };
    Ok(())
}
