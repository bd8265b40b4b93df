//! Tells in which order a command wrote to its two pipes, which their contents do not show.

use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::AsFd;
use std::time::Duration;

use crate::os::wait::{Watch, wait};

/// How long a wait lasts if nothing is written.
const PATIENCE: Duration = Duration::from_millis(50);

#[cfg(target_os = "linux")]
pub(crate) use linux::WriteOrder;
#[cfg(not(target_os = "linux"))]
pub(crate) use portable::WriteOrder;

/// Each write is a packet in its pipe, and queues a real-time signal that names the pipe.
///
/// Pipes that hold one write at a time would keep the order too, but a program that writes without
/// blocking would lose all that does not fit. A write that finds its pipe full signals twice, so the
/// order may slip after that.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
mod linux {
    use std::os::fd::{AsRawFd, RawFd};

    use nix::errno::Errno;
    use nix::fcntl::{FcntlArg, OFlag, fcntl};
    use nix::sys::signal::{SigSet, Signal};
    use nix::sys::signalfd::{SfdFlags, SignalFd};

    use super::{AsFd, PATIENCE, PipeReader, PipeWriter, Watch, io, wait};

    /// As much as a user may ask for by default: 256 packets.
    const PIPE_BYTES: i32 = 1 << 20;
    const F_SETSIG: libc::c_int = 10;

    pub(crate) struct WriteOrder {
        signals: SignalFd,
        readers: [RawFd; 2],
        writers: Vec<PipeWriter>,
    }

    impl WriteOrder {
        pub(crate) fn watch(
            readers: [&PipeReader; 2],
            writers: [&PipeWriter; 2],
        ) -> io::Result<Self> {
            // SIGIO comes instead if the queue is full.
            let mut raw = *SigSet::from_iter([Signal::SIGCHLD, Signal::SIGIO]).as_ref();
            // SAFETY: `raw` is an initialised set, and stays one.
            let set = unsafe {
                libc::sigaddset(&mut raw, libc::SIGRTMIN());
                SigSet::from_sigset_t_unchecked(raw)
            };
            set.thread_block()?;
            let mut kept = Vec::new();
            for (reader, writer) in readers.into_iter().zip(writers) {
                // With less room, only a writer that does not block is worse off.
                let _ = fcntl(writer, FcntlArg::F_SETPIPE_SZ(PIPE_BYTES));
                fcntl(writer, FcntlArg::F_SETFL(OFlag::O_DIRECT))?;
                // SAFETY: both requests take a number, and the descriptor is open.
                unsafe {
                    Errno::result(libc::fcntl(
                        reader.as_raw_fd(),
                        libc::F_SETOWN,
                        libc::getpid(),
                    ))?;
                    Errno::result(libc::fcntl(reader.as_raw_fd(), F_SETSIG, libc::SIGRTMIN()))?;
                }
                fcntl(
                    reader,
                    FcntlArg::F_SETFL(OFlag::O_NONBLOCK | OFlag::O_ASYNC),
                )?;
                kept.push(writer.try_clone()?);
            }
            Ok(Self {
                signals: SignalFd::with_flags(
                    &set,
                    SfdFlags::SFD_CLOEXEC | SfdFlags::SFD_NONBLOCK,
                )?,
                readers: readers.map(AsRawFd::as_raw_fd),
                writers: kept,
            })
        }

        /// The pipe of each new write, oldest first, or nothing if all was quiet.
        pub(crate) fn wait(&mut self, _: &[Option<PipeReader>]) -> Option<Vec<usize>> {
            let mut watched = [Watch::read(self.signals.as_fd())];
            if !wait(&mut watched, Some(PATIENCE)) {
                return None;
            }
            self.pack_writes_that_do_not_block();
            let mut written = Vec::new();
            while let Ok(Some(signal)) = self.signals.read_signal() {
                if signal.ssi_signo as i32 == libc::SIGRTMIN() {
                    written.extend(self.readers.iter().position(|fd| *fd == signal.ssi_fd));
                }
            }
            Some(written)
        }

        /// Short packets waste room, and losing output is worse than losing its order.
        fn pack_writes_that_do_not_block(&self) {
            for writer in &self.writers {
                let flags = fcntl(writer, FcntlArg::F_GETFL).unwrap_or(0);
                let flags = OFlag::from_bits_retain(flags);
                if flags.contains(OFlag::O_NONBLOCK | OFlag::O_DIRECT) {
                    let _ = fcntl(writer, FcntlArg::F_SETFL(flags - OFlag::O_DIRECT));
                }
            }
        }

        /// Lets the pipes end.
        pub(crate) fn release_writers(&mut self) {
            self.writers.clear();
        }
    }
}

/// Writes that come close together may change places.
#[cfg(not(target_os = "linux"))]
mod portable {
    use super::{AsFd, PATIENCE, PipeReader, PipeWriter, Watch, io, wait};

    pub(crate) struct WriteOrder;

    impl WriteOrder {
        pub(crate) fn watch(_: [&PipeReader; 2], _: [&PipeWriter; 2]) -> io::Result<Self> {
            Ok(Self)
        }

        pub(crate) fn wait(&mut self, pipes: &[Option<PipeReader>]) -> Option<Vec<usize>> {
            let mut watched = Vec::new();
            for pipe in pipes.iter().flatten() {
                watched.push(Watch::read(pipe.as_fd()));
            }
            wait(&mut watched, Some(PATIENCE)).then(|| (0..pipes.len()).collect())
        }

        pub(crate) fn release_writers(&mut self) {}
    }
}
