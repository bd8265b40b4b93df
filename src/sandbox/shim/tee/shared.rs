//! A pipe that the caller reads too, as in a `while read` loop, on a system that cannot look into
//! a pipe. What a relay took from it could not be put back, so the command gets it as it is.
#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, AsRawFd};
use std::time::Duration;

use nix::errno::Errno;
use nix::unistd::getppid;

use crate::os::wait::{Watch, wait};

/// How long a producer that has only just started is given to write.
const TIME_TO_FILL: Duration = Duration::from_millis(100);

pub(crate) struct SharedPipe {
    pipe: File,
    held_before: libc::c_int,
}

impl SharedPipe {
    pub(super) fn watch(pipe: File) -> io::Result<Self> {
        wait(&mut [Watch::read(pipe.as_fd())], Some(TIME_TO_FILL));
        let held_before = bytes_held(&pipe)?;
        Ok(Self { pipe, held_before })
    }

    /// A recording without the input would replay for any.
    pub(super) fn check_unread(&self) -> io::Result<()> {
        if bytes_held(&self.pipe)? >= self.held_before {
            return Ok(());
        }
        Err(io::Error::other(
            "it read from a pipe that its caller has too, which this system cannot watch; \
             give the caller a file in place of the pipe, or record on Linux",
        ))
    }
}

fn bytes_held(pipe: &File) -> io::Result<libc::c_int> {
    let mut count: libc::c_int = 0;
    // SAFETY: FIONREAD writes one int.
    Errno::result(unsafe { libc::ioctl(pipe.as_raw_fd(), libc::FIONREAD, &raw mut count) })?;
    Ok(count)
}

/// Whether the parent has this process's standard input too, or may have.
#[cfg(target_os = "linux")]
pub(super) fn is_shared() -> bool {
    let pipe_of = |process: &str| std::fs::read_link(format!("/proc/{process}/fd/0")).ok();
    pipe_of(&getppid().to_string()).is_none_or(|theirs| Some(theirs) == pipe_of("self"))
}

#[cfg(target_os = "macos")]
pub(super) fn is_shared() -> bool {
    /// `PROC_PIDFDPIPEINFO` fills 184 bytes, with the pipe's handle at 160.
    const PIPE_INFO: libc::c_int = 6;
    let pipe_of = |process: nix::unistd::Pid| {
        let mut info = [0u64; 23];
        let (size, buffer) = (size_of_val(&info) as libc::c_int, info.as_mut_ptr().cast());
        // SAFETY: the call writes at most `size` bytes to `info`.
        let written = unsafe { libc::proc_pidfdinfo(process.as_raw(), 0, PIPE_INFO, buffer, size) };
        (written == size).then_some(info[20])
    };
    pipe_of(nix::unistd::getpid()).is_none_or(|own| Some(own) == pipe_of(getppid()))
}
