//! Gives the command a pipe of its own, which a thread fills from the real input.

use std::fs::File;
use std::io::{self, ErrorKind, PipeReader, PipeWriter, Read, Write};
use std::os::fd::AsFd;
use std::process::Command;
use std::thread::{self, JoinHandle};

use nix::fcntl::{FcntlArg, OFlag, fcntl};
use nix::sys::signal::{SigSet, SigmaskHow};

use super::CHUNK_BYTES;
use crate::os::wait::{Watch, wait};

/// What the command read, and whether the input ended there.
pub(super) type Relayed = io::Result<(Vec<u8>, bool)>;

/// What the thread works with.
pub(super) struct Ends {
    pub input: File,
    /// Those of the command's pipe.
    pub reader: PipeReader,
    pub writer: PipeWriter,
    /// Becomes readable when the command has ended.
    pub ended: PipeReader,
    pub limit: usize,
}

pub(crate) struct Relay {
    /// Dropped to tell the thread that the command has ended.
    running: PipeWriter,
    thread: JoinHandle<Relayed>,
}

impl Relay {
    pub(super) fn start(
        input: File,
        command: &mut Command,
        limit: usize,
        fill: fn(Ends) -> Relayed,
    ) -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;
        command.stdin(reader.try_clone()?);
        let (ended, running) = io::pipe()?;
        let ends = Ends {
            input,
            reader,
            writer,
            ended,
            limit,
        };
        // The thread keeps this mask, so every signal goes to the main one.
        let mask = SigSet::all().thread_swap_mask(SigmaskHow::SIG_BLOCK)?;
        let thread = thread::Builder::new().spawn(move || fill(ends));
        mask.thread_set_mask()?;
        Ok(Self {
            running,
            thread: thread?,
        })
    }

    pub(super) fn finish(self) -> Relayed {
        drop(self.running);
        self.thread.join().unwrap_or(Err(ErrorKind::Other.into()))
    }
}

/// Reads ahead of the command, and so is only for an input that has no other reader.
pub(super) fn copy(mut ends: Ends) -> Relayed {
    fcntl(&ends.writer, FcntlArg::F_SETFL(OFlag::O_NONBLOCK))?;
    let mut buffer = vec![0; CHUNK_BYTES];
    let mut waiting = 0..0;
    let mut kept = Vec::new();
    let mut given = 0;
    let mut is_at_end = false;
    while !is_at_end {
        if waiting.is_empty() {
            if !is_ready(Watch::read(ends.input.as_fd()), &ends.ended) {
                break;
            }
            waiting = 0..ends.input.read(&mut buffer)?;
            is_at_end = waiting.is_empty();
            let room = (ends.limit + 1).saturating_sub(kept.len());
            kept.extend_from_slice(&buffer[..waiting.end.min(room)]);
        } else if is_ready(Watch::write(ends.writer.as_fd()), &ends.ended) {
            let count = match ends.writer.write(&buffer[waiting.clone()]) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => 0,
                result => result?,
            };
            waiting.start += count;
            given += count;
        } else {
            break;
        }
    }
    drop(ends.writer);
    while !wait(&mut [Watch::read(ends.ended.as_fd())], None) {}
    let unread = ends.reader.read_to_end(&mut Vec::new())?;
    kept.truncate(given - unread);
    Ok((kept, is_at_end && unread == 0))
}

/// Waits for it, unless the command ends first.
pub(super) fn is_ready(watch: Watch, ended: &PipeReader) -> bool {
    let mut watches = [watch, Watch::read(ended.as_fd())];
    while !wait(&mut watches, None) {}
    !watches[1].is_ready
}
