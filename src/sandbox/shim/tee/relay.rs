//! Gives the command a pipe of its own, and copies one buffer at a time into it with `tee(2)`,
//! which consumes nothing. The real input is consumed only as far as the command has read the copy.
#![allow(unsafe_code)]

use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Read};
use std::os::fd::{AsFd, AsRawFd};
use std::process::Command;
use std::thread::{self, JoinHandle};

use nix::errno::Errno;
use nix::fcntl::{FcntlArg, fcntl};
use nix::sys::signal::{SigSet, SigmaskHow};

use crate::os::wait::{Watch, wait};

pub(crate) struct Relay {
    /// Dropped to tell the thread that the command has ended.
    running: PipeWriter,
    thread: JoinHandle<io::Result<(Vec<u8>, bool)>>,
}

impl Relay {
    pub(crate) fn start(input: File, command: &mut Command, limit: usize) -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;
        // With room for one buffer, the pipe is writable only when it is empty.
        fcntl(&writer, FcntlArg::F_SETPIPE_SZ(1))?;
        command.stdin(reader.try_clone()?);
        let (ended, running) = io::pipe()?;
        // The thread keeps this mask, so every signal goes to the main one.
        let mask = SigSet::all().thread_swap_mask(SigmaskHow::SIG_BLOCK)?;
        let thread =
            thread::Builder::new().spawn(move || relay(&input, reader, writer, &ended, limit));
        mask.thread_set_mask()?;
        Ok(Self {
            running,
            thread: thread?,
        })
    }

    /// What the command read, and whether the input ended there.
    pub(crate) fn finish(self) -> io::Result<(Vec<u8>, bool)> {
        drop(self.running);
        self.thread
            .join()
            .unwrap_or(Err(io::ErrorKind::Other.into()))
    }
}

fn relay(
    input: &File,
    mut reader: PipeReader,
    writer: PipeWriter,
    ended: &PipeReader,
    limit: usize,
) -> io::Result<(Vec<u8>, bool)> {
    let mut kept = Vec::new();
    let mut consume = |count: usize| {
        kept.truncate(limit + 1);
        input.take(count as u64).read_to_end(&mut kept)
    };
    let mut is_whole = false;
    while is_ready(Watch::read(input.as_fd()), ended) {
        // SAFETY: `tee` takes no pointers, and both descriptors are open.
        let copied = unsafe {
            libc::tee(
                input.as_raw_fd(),
                writer.as_raw_fd(),
                1 << 16,
                libc::SPLICE_F_NONBLOCK,
            )
        };
        let copied = match Errno::result(copied) {
            Err(Errno::EAGAIN) => continue,
            result => result? as usize,
        };
        if copied == 0 {
            is_whole = true;
            break;
        }
        if !is_ready(Watch::write(writer.as_fd()), ended) {
            drop(writer);
            let unread = reader.read_to_end(&mut Vec::new())?;
            consume(copied - unread)?;
            break;
        }
        consume(copied)?;
    }
    Ok((kept, is_whole))
}

/// Waits for it, unless the command ends first.
fn is_ready(watch: Watch, ended: &PipeReader) -> bool {
    let mut watches = [watch, Watch::read(ended.as_fd())];
    while !wait(&mut watches, None) {}
    !watches[1].is_ready
}
