//! A child in a session of its own, which is stopped with all that it started.
#![allow(unsafe_code)]

use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd, RawFd};
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::thread::{self, JoinHandle};

use nix::sys::signal::{SigHandler, Signal, kill, signal};
use nix::unistd::{Pid, setsid};

use super::terminal::Terminal;
use super::{executable, handover, processes, watchdog};

/// The waiting thread makes one system call.
const WAITER_STACK: usize = 64 << 10;
/// The descriptor after the standard ones.
const FIRST_OTHER: RawFd = 3;

pub(crate) struct Session {
    pid: Pid,
    terminal: Option<Terminal>,
    /// There until the child has been reaped.
    exit_watch: Option<ExitWatch>,
    status: Option<u8>,
    is_swept: bool,
}

impl Session {
    pub(crate) fn start(mut command: Command, on_terminal: bool) -> io::Result<Self> {
        processes::adopt_orphans()?;
        let mut session = executable::starting(|| {
            let open = descriptors_to_mark();
            // SAFETY: `prepare_child` only makes system calls.
            unsafe { command.pre_exec(move || prepare_child(&open)) };
            Self::spawn(command, on_terminal)
        })?;
        session.exit_watch = Some(ExitWatch::new(session.pid)?);
        Ok(session)
    }

    fn spawn(mut command: Command, on_terminal: bool) -> io::Result<Self> {
        let mut leaders = processes::session_leaders();
        let (pid, terminal) = if on_terminal {
            let (pid, terminal) = handover::follow(Terminal::spawn(command))?;
            (pid, Some(terminal))
        } else {
            // SAFETY: setsid is one system call.
            unsafe { command.pre_exec(|| Ok(setsid().map(drop)?)) };
            (handover::spawn(&mut command)?, None)
        };
        leaders.push(pid);
        watchdog::watch(pid);
        Ok(Self {
            pid,
            terminal,
            exit_watch: None,
            status: None,
            is_swept: false,
        })
    }

    pub(crate) fn pid(&self) -> Pid {
        self.pid
    }

    pub(crate) fn terminal(&self) -> Option<&Terminal> {
        self.terminal.as_ref()
    }

    /// The child's status, once it has been reaped.
    pub(crate) fn status(&self) -> Option<u8> {
        self.status
    }

    /// Becomes readable when the child ends. Nothing, once it has been reaped.
    pub(crate) fn exit_descriptor(&self) -> Option<BorrowedFd<'_>> {
        let watch = self.exit_watch.as_ref()?;
        Some(watch.descriptor.as_fd())
    }

    pub(crate) fn signal(&self, signal: Signal) {
        let waiter = self
            .exit_watch
            .as_ref()
            .and_then(|watch| watch.waiter.as_ref());
        // The id of a reaped process may be another's by now.
        if self.status.is_none() && !waiter.is_some_and(JoinHandle::is_finished) {
            let _ = kill(self.pid, signal);
        }
    }

    /// Waits for the child to end.
    pub(crate) fn reap(&mut self) -> u8 {
        let waiter = self.exit_watch.take().and_then(|watch| watch.waiter);
        *self.status.get_or_insert_with(|| match waiter {
            Some(waiter) => waiter.join().unwrap_or(u8::MAX),
            None => processes::wait_for_child(self.pid),
        })
    }

    pub(crate) fn kill(&mut self) {
        self.signal(Signal::SIGKILL);
        self.reap();
    }

    /// Ends the child and all that it started.
    pub(crate) fn stop(&mut self) {
        self.kill();
        if !std::mem::replace(&mut self.is_swept, true) {
            processes::sweep(self.pid);
            watchdog::forget(self.pid);
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.stop();
    }
}

/// Runs in the child, between fork and exec.
fn prepare_child(open: &[RawFd]) -> io::Result<()> {
    for needed in [Signal::SIGINT, Signal::SIGQUIT, Signal::SIGVTALRM] {
        // SAFETY: no handler is installed. A shell cannot trap a signal that it inherits as
        // ignored.
        unsafe { signal(needed, SigHandler::SigDfl) }?;
    }
    close_at_exec_from(FIRST_OTHER);
    for descriptor in open {
        // SAFETY: the call takes only numbers. It fails for one that has been closed since.
        unsafe { libc::fcntl(*descriptor, libc::F_SETFD, libc::FD_CLOEXEC) };
    }
    processes::adopt_orphans()
}

/// Returns whether the system can do that. Linux can from 5.11.
#[cfg(target_os = "linux")]
fn close_at_exec_from(first: RawFd) -> bool {
    let flags = libc::CLOSE_RANGE_CLOEXEC;
    // SAFETY: the call takes only numbers, and closes nothing before exec.
    unsafe { libc::syscall(libc::SYS_close_range, first, u32::MAX, flags) == 0 }
}

#[cfg(not(target_os = "linux"))]
fn close_at_exec_from(_: RawFd) -> bool {
    false
}

/// Those that a child must be kept from one by one. It cannot list them itself, because it may not
/// allocate.
fn descriptors_to_mark() -> Vec<RawFd> {
    if close_at_exec_from(RawFd::MAX) {
        return Vec::new();
    }
    let entries = std::fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    let numbers = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    numbers.filter(|number| *number >= FIRST_OTHER).collect()
}

/// A descriptor that becomes readable when a child ends.
struct ExitWatch {
    descriptor: OwnedFd,
    /// Where the kernel has no such descriptor, this reaps the child and then closes a pipe.
    waiter: Option<JoinHandle<u8>>,
}

impl ExitWatch {
    fn new(pid: Pid) -> io::Result<Self> {
        #[cfg(target_os = "linux")]
        {
            use std::os::fd::FromRawFd;
            // SAFETY: the call takes only numbers.
            let number = unsafe { libc::syscall(libc::SYS_pidfd_open, pid.as_raw(), 0) };
            if number >= 0 {
                return Ok(Self {
                    // SAFETY: the descriptor is new, and nothing else owns it.
                    descriptor: unsafe { OwnedFd::from_raw_fd(number as i32) },
                    waiter: None,
                });
            }
        }
        Self::with_thread(pid)
    }

    fn with_thread(pid: Pid) -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;
        let waiter = thread::Builder::new()
            .stack_size(WAITER_STACK)
            .spawn(move || {
                let _closes_at_the_end = writer;
                processes::wait_for_child(pid)
            })?;
        Ok(Self {
            descriptor: reader.into(),
            waiter: Some(waiter),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::os::wait::{Watch, wait};

    #[test]
    fn a_childs_end_is_seen_with_and_without_a_thread() {
        for watch in [ExitWatch::new, ExitWatch::with_thread] {
            let mut command = Command::new("sh");
            command.args(["-c", "exit 7"]);
            let mut session = Session::start(command, false).unwrap();
            if session.exit_watch.as_ref().unwrap().waiter.is_none() {
                session.exit_watch = Some(watch(session.pid).unwrap());
            }
            while !wait(&mut [Watch::read(session.exit_descriptor().unwrap())], None) {}
            assert_eq!(session.reap(), 7);
        }
    }
}
