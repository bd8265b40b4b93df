//! A process that stops the documents' processes if shimdoc is killed and cannot.
//!
//! It is forked once, while the first shell starts and shimdoc would only wait. It runs no program,
//! so it costs little and no sandbox around shimdoc objects. It learns of each shell through a
//! pipe, and of shimdoc's end when that pipe closes.
#![allow(unsafe_code)]

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::fd::{AsRawFd, FromRawFd};
use std::sync::OnceLock;

use nix::sys::signal::{SigHandler, Signal, signal};
use nix::unistd::{ForkResult, Pid, fork, setpgid};

use super::processes;

struct Watchdog {
    pid: Pid,
    pipe: PipeWriter,
}

/// Nothing, if it could not be started. The run goes on without it.
static WATCHDOG: OnceLock<Option<Watchdog>> = OnceLock::new();

pub(crate) fn pid() -> Option<Pid> {
    Some(WATCHDOG.get()?.as_ref()?.pid)
}

/// Call this inside `executable::starting`, because it may fork.
pub(crate) fn watch(root: Pid) {
    WATCHDOG.get_or_init(|| start().ok());
    send(root.as_raw());
}

pub(crate) fn forget(root: Pid) {
    send(-root.as_raw());
}

fn send(number: i32) {
    if let Some(Some(watchdog)) = WATCHDOG.get() {
        let _ = (&watchdog.pipe).write_all(&number.to_ne_bytes());
    }
}

fn start() -> io::Result<Watchdog> {
    let (reader, writer) = io::pipe()?;
    // SAFETY: the child takes no lock but the allocator's, which the C library resets at a fork.
    match unsafe { fork() }? {
        ForkResult::Parent { child } => Ok(Watchdog {
            pid: child,
            pipe: writer,
        }),
        ForkResult::Child => {
            let pipe = detach(&reader);
            for root in roots_at_end(pipe) {
                processes::stop_abandoned(root);
            }
            // SAFETY: this forked copy must end without running any destructor of the parent's.
            unsafe { libc::_exit(0) }
        }
    }
}

/// Gets out of the way of the signals that end shimdoc, and lets go of all that it had open.
fn detach(pipe: &PipeReader) -> File {
    use Signal::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    for ignored in [SIGHUP, SIGINT, SIGQUIT, SIGTERM] {
        // SAFETY: no handler is installed.
        let _ = unsafe { signal(ignored, SigHandler::SigIgn) };
    }
    let _ = setpgid(Pid::from_raw(0), Pid::from_raw(0));
    let _ = nix::unistd::chdir("/");
    // SAFETY: the owners of these descriptors never run again in this process.
    unsafe {
        libc::dup2(pipe.as_raw_fd(), 0);
        close_from(1);
        File::from_raw_fd(0)
    }
}

/// # Safety
/// Nothing may use the descriptors afterwards.
unsafe fn close_from(first: i32) {
    // SAFETY: the calls take only numbers, and the caller vouches for the descriptors.
    unsafe {
        #[cfg(target_os = "linux")]
        if libc::syscall(libc::SYS_close_range, first, u32::MAX, 0) == 0 {
            return;
        }
        for descriptor in first..libc::getdtablesize().min(1 << 16) {
            libc::close(descriptor);
        }
    }
}

fn roots_at_end(mut pipe: File) -> HashSet<Pid> {
    let mut roots = HashSet::new();
    let mut bytes = [0; 4];
    while pipe.read_exact(&mut bytes).is_ok() {
        let number = i32::from_ne_bytes(bytes);
        if number > 0 {
            roots.insert(Pid::from_raw(number));
        } else {
            roots.remove(&Pid::from_raw(-number));
        }
    }
    roots
}
