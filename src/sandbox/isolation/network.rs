//! `--isolate net`: a network namespace with only loopback.
#![allow(unsafe_code)]

use std::ffi::CStr;
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::LazyLock;
use std::{fs, io};

use nix::errno::Errno;
use nix::fcntl::{OFlag, open};
use nix::sched::{CloneFlags, unshare};
use nix::sys::socket::{AddressFamily, SockFlag, SockType, socket};
use nix::sys::stat::Mode;
use nix::unistd::{getegid, geteuid};

use crate::os::executable;
use crate::sandbox::error::NetworkObstacle;

/// Distributions' switches for user namespaces, each with the value that permits them.
const SWITCHES: [(&str, &str); 2] = [
    ("kernel.apparmor_restrict_unprivileged_userns", "0"),
    ("kernel.unprivileged_userns_clone", "1"),
];

pub(crate) fn confine_network(command: &mut Command) {
    let user_map = format!("{0} {0} 1", geteuid());
    let group_map = format!("{0} {0} 1", getegid());
    let enter = move || {
        // Root needs no user namespace, and would lose its rights over other users' files in one.
        if unshare(CloneFlags::CLONE_NEWNET).is_err() {
            unshare(CloneFlags::CLONE_NEWUSER | CloneFlags::CLONE_NEWNET)?;
            write_file(c"/proc/self/setgroups", "deny")?;
            write_file(c"/proc/self/gid_map", &group_map)?;
            write_file(c"/proc/self/uid_map", &user_map)?;
        }
        Ok(raise_loopback()?)
    };
    // SAFETY: `enter` only makes system calls, with text that was formatted before the fork.
    unsafe { command.pre_exec(enter) };
}

pub(crate) fn probe_network() -> Result<(), NetworkObstacle> {
    static OUTCOME: LazyLock<Result<(), NetworkObstacle>> = LazyLock::new(|| {
        let mut command = Command::new("/bin/sh");
        confine_network(command.args(["-c", ":"]).env_clear());
        let status = executable::starting(|| command.status());
        status.map(drop).map_err(namespace_obstacle)
    });
    OUTCOME.clone()
}

pub(crate) fn namespace_obstacle(error: io::Error) -> NetworkObstacle {
    match error.raw_os_error() {
        Some(libc::ENOSPC | libc::EUSERS) => NetworkObstacle::Limit,
        Some(libc::EPERM | libc::EACCES | libc::ENOSYS) => {
            for (name, cure) in SWITCHES {
                let value = fs::read_to_string(format!("/proc/sys/{}", name.replace('.', "/")));
                if value.is_ok_and(|value| value.trim() != cure) {
                    return NetworkObstacle::Sysctl { name, cure };
                }
            }
            NetworkObstacle::Refused(error.to_string())
        }
        _ => NetworkObstacle::Kernel(error.to_string()),
    }
}

/// Allocates nothing, unlike `fs::write`.
pub(crate) fn write_file(path: &CStr, text: &str) -> nix::Result<()> {
    let file = open(path, OFlag::O_WRONLY | OFlag::O_CLOEXEC, Mode::empty())?;
    nix::unistd::write(file, text.as_bytes())?;
    Ok(())
}

pub(crate) fn raise_loopback() -> nix::Result<()> {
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
    Errno::result(unsafe { libc::ioctl(socket.as_raw_fd(), libc::SIOCSIFFLAGS as _, &request) })?;
    Ok(())
}
