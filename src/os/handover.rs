//! Lets a child that is being started put another process in its place.
//!
//! A process cannot enter a PID namespace; only its children do. A parent that stayed in between
//! would get the signals and limits that are meant for the program. So the child makes a sibling,
//! which goes on to the exec, and ends.
#![allow(unsafe_code)]
#![cfg_attr(not(target_os = "linux"), allow(dead_code))]

use std::io;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering};

use nix::unistd::Pid;

use super::processes;

/// What a child leaves for its parent, in memory that a fork does not part.
struct Note {
    first: AtomicI32,
    successor: AtomicI32,
}

static NOTE: OnceLock<&Note> = OnceLock::new();
static IS_SUCCESSOR: AtomicBool = AtomicBool::new(false);

/// Must come before the fork of a child that calls [`hand_over`].
pub(crate) fn prepare() -> io::Result<()> {
    if NOTE.get().is_some() {
        return Ok(());
    }
    let access = libc::PROT_READ | libc::PROT_WRITE;
    let kind = libc::MAP_SHARED | libc::MAP_ANON;
    // SAFETY: a new mapping touches no memory that is in use.
    let page = unsafe { libc::mmap(std::ptr::null_mut(), size_of::<Note>(), access, kind, -1, 0) };
    if page == libc::MAP_FAILED {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the page is aligned, full of zeros, and never unmapped.
    NOTE.get_or_init(|| unsafe { &*page.cast::<Note>() });
    Ok(())
}

/// Runs between fork and exec, and returns in the sibling. That leads a session if the child did,
/// with the same terminal.
#[cfg(target_os = "linux")]
pub(crate) fn hand_over() -> nix::Result<()> {
    use std::os::fd::AsRawFd;

    use nix::errno::Errno;
    use nix::fcntl::{OFlag, open};
    use nix::sys::signal::{SigHandler, Signal, signal};
    use nix::sys::stat::Mode;
    use nix::unistd::{getpid, getsid, setsid};

    let note = NOTE.get().ok_or(Errno::EINVAL)?;
    let is_leader = getsid(None) == Ok(getpid());
    let flags = OFlag::O_RDWR | OFlag::O_CLOEXEC;
    let terminal = is_leader.then(|| open(c"/dev/tty", flags, Mode::empty()).ok());
    let terminal = terminal.flatten();
    if let Some(terminal) = &terminal {
        // SAFETY: no new handler is installed, and the request takes no argument. Giving up a
        // terminal sends a hang-up.
        unsafe {
            let before = signal(Signal::SIGHUP, SigHandler::SigIgn)?;
            Errno::result(libc::ioctl(terminal.as_raw_fd(), libc::TIOCNOTTY))?;
            signal(Signal::SIGHUP, before)?;
        }
    }
    let flags = (libc::CLONE_PARENT | libc::SIGCHLD) as usize;
    // SAFETY: without a new stack this is a fork, and the process has one thread.
    let successor =
        unsafe { libc::syscall(libc::SYS_clone, flags, 0usize, 0usize, 0usize, 0usize) };
    if Errno::result(successor)? != 0 {
        note.first.store(getpid().as_raw(), Ordering::SeqCst);
        note.successor.store(successor as i32, Ordering::SeqCst);
        // SAFETY: this forked copy must end without running any destructor of the parent's.
        unsafe { libc::_exit(0) };
    }
    IS_SUCCESSOR.store(true, Ordering::SeqCst);
    if is_leader {
        setsid()?;
    }
    if let Some(terminal) = &terminal {
        // SAFETY: the request takes a number.
        Errno::result(unsafe { libc::ioctl(terminal.as_raw_fd(), libc::TIOCSCTTY, 0) })?;
    }
    Ok(())
}

/// Its id cannot say so, because that is of another namespace.
pub(super) fn is_successor() -> bool {
    IS_SUCCESSOR.load(Ordering::SeqCst)
}

/// Puts the id of the process that runs the program into what a start has given. Call it inside
/// `executable::starting`, after every start.
pub(crate) fn follow<T>(started: io::Result<(Pid, T)>) -> io::Result<(Pid, T)> {
    let take = |id: &AtomicI32| Pid::from_raw(id.swap(0, Ordering::SeqCst));
    let note = NOTE.get();
    let note = note.map(|note| (take(&note.first), take(&note.successor)));
    let Some((first, successor)) = note.filter(|(_, successor)| successor.as_raw() != 0) else {
        return started;
    };
    processes::wait_for_child(first);
    if started.is_err() {
        processes::wait_for_child(successor);
    }
    started.map(|(_, rest)| (successor, rest))
}

/// Like `Command::spawn`, under the same condition as [`follow`].
pub(crate) fn spawn(command: &mut std::process::Command) -> io::Result<Pid> {
    let started = command.spawn();
    let started = started.map(|child| (Pid::from_raw(child.id().cast_signed()), ()));
    Ok(follow(started)?.0)
}
