//! What a child does between fork and exec to start a machine, or to get into one.
#![allow(unsafe_code)]

use std::ffi::CStr;
use std::fs::Metadata;
use std::io;
use std::os::fd::{AsRawFd, BorrowedFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::Arc;

use nix::errno::Errno;
use nix::fcntl::{OFlag, open};
use nix::sched::{CloneFlags, setns};
use nix::sys::stat::{Mode, fstat, makedev};
use nix::unistd::{Pid, chdir, setpgid, setsid};

use super::identity::{self, Identity};
use crate::os::{handover, inherited};

/// Besides that of users.
const NAMESPACES: CloneFlags = CloneFlags::CLONE_NEWNS
    .union(CloneFlags::CLONE_NEWPID)
    .union(CloneFlags::CLONE_NEWNET)
    .union(CloneFlags::CLONE_NEWIPC);

/// Makes the command's process the first of new namespaces, and root there.
pub(super) fn found(command: &mut Command) {
    let identity = Identity::new((0, 0), identity::current());
    let found = move || {
        identity.assume(NAMESPACES)?;
        handover::hand_over()?;
        // It stays in our session, where no sweep looks, and gets no key of the terminal.
        Ok(setpgid(Pid::from_raw(0), Pid::from_raw(0))?)
    };
    // SAFETY: `found` only makes system calls, with text that was formatted before the fork.
    unsafe { command.pre_exec(found) };
}

/// A descriptor for all the namespaces of a process.
pub(super) fn door(keeper: Pid) -> nix::Result<OwnedFd> {
    // SAFETY: the call takes only numbers.
    let number = Errno::result(unsafe { libc::syscall(libc::SYS_pidfd_open, keeper.as_raw(), 0) })?;
    // SAFETY: the descriptor is new, and nothing else owns it.
    Ok(unsafe { OwnedFd::from_raw_fd(number as i32) })
}

/// Makes the command's process one of the machine's. Unless it gets a session anyway, it
/// `needs_session`, or `kill 0` would reach the real processes of our group.
pub(super) fn join(
    command: &mut Command,
    door: Arc<OwnedFd>,
    identity: Identity,
    needs_session: bool,
) {
    let inherited = inherited::files();
    let join = move || {
        let mut buffer = [0u8; libc::PATH_MAX as usize];
        // SAFETY: the call writes no more than the buffer's length.
        if unsafe { libc::getcwd(buffer.as_mut_ptr().cast(), buffer.len()) }.is_null() {
            return Err(io::Error::last_os_error());
        }
        setns(&door, NAMESPACES | CloneFlags::CLONE_NEWUSER)?;
        chdir(CStr::from_bytes_until_nul(&buffer).map_err(|_| Errno::ENAMETOOLONG)?)?;
        handover::hand_over()?;
        if needs_session {
            setsid()?;
        }
        reopen_null()?;
        close_directories(inherited)?;
        Ok(identity.assume(CloneFlags::empty())?)
    };
    // SAFETY: `join` only makes system calls, with text that was formatted before the fork.
    unsafe { command.pre_exec(join) };
}

/// Through a descriptor from outside, root's `chmod 600 /dev/stdin` would reach the real device.
fn reopen_null() -> nix::Result<()> {
    for stream in 0..3 {
        // SAFETY: a Rust program has these three open.
        let file = fstat(unsafe { BorrowedFd::borrow_raw(stream) })?;
        if file.st_mode & libc::S_IFMT == libc::S_IFCHR && file.st_rdev == makedev(1, 3) {
            make_null(stream)?;
        }
    }
    Ok(())
}

/// Through the descriptor of a real directory, all of the real system could be written.
fn close_directories(inherited: &[(RawFd, Metadata)]) -> nix::Result<()> {
    for &(number, _) in inherited.iter().filter(|(_, file)| file.is_dir()) {
        // SAFETY: an inherited descriptor stays open, though a stream may be another file by now.
        let file = fstat(unsafe { BorrowedFd::borrow_raw(number) })?;
        match (file.st_mode & libc::S_IFMT, number) {
            (libc::S_IFDIR, 0..3) => make_null(number)?,
            (libc::S_IFDIR, _) => nix::unistd::close(number)?,
            _ => {}
        }
    }
    Ok(())
}

fn make_null(stream: RawFd) -> nix::Result<()> {
    let null = open(c"/dev/null", OFlag::O_RDWR, Mode::empty())?;
    // SAFETY: the call takes only numbers, and nothing here owns the stream.
    Errno::result(unsafe { libc::dup2(null.as_raw_fd(), stream) }).map(drop)
}
