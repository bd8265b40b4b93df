//! Runs a real command for a recording, and passes its output on as it comes.
//!
//! The command should not notice: its pipes hold what ordinary ones do, and it gets the signals
//! that are sent to the shim.

mod order;
mod signals;

use std::io::{self, ErrorKind, PipeReader, Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::Command;

use nix::fcntl::{FcntlArg, OFlag, fcntl};

use crate::diagnostic::limits::OUTPUT_BYTES;
use crate::mock::{Stream, Transcript};
use order::WriteOrder;

const CHUNK_BYTES: usize = 64 << 10;
/// A pipe cuts a long write into parts of this size, or of a multiple.
const PAGE_BYTES: usize = 4096;
const STREAMS: [Stream; 2] = [Stream::Stdout, Stream::Stderr];

pub fn pass_on(stream: Stream, bytes: &[u8]) -> io::Result<()> {
    if stream == Stream::Stderr {
        io::stderr().write_all(bytes)
    } else {
        io::stdout().write_all(bytes).and(io::stdout().flush())
    }
}

/// Standard output and error of the command, and what has come through them.
struct Streams {
    pipes: [Option<PipeReader>; 2],
    transcript: Transcript,
    room: usize,
    buffer: Vec<u8>,
}

impl Streams {
    /// Passes on the oldest write to `stream`. Returns whether there was one.
    fn copy_write(&mut self, stream: usize) -> io::Result<bool> {
        let mut has_copied = false;
        while let Some(pipe) = &mut self.pipes[stream] {
            let count = match pipe.read(&mut self.buffer) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                result => result?,
            };
            if count == 0 {
                self.pipes[stream] = None;
                break;
            }
            has_copied = true;
            self.keep(STREAMS[stream], count)?;
            // As in `tool | head -1`, a reader may leave early, and the command should notice.
            if pass_on(STREAMS[stream], &self.buffer[..count]).is_err() {
                self.pipes[stream] = None;
            }
            if count % PAGE_BYTES != 0 {
                break;
            }
        }
        Ok(has_copied)
    }

    fn keep(&mut self, stream: Stream, count: usize) -> io::Result<()> {
        self.room = self
            .room
            .checked_sub(count)
            .ok_or(ErrorKind::FileTooLarge)?;
        let bytes = &self.buffer[..count];
        match self.transcript.output.last_mut() {
            Some((last, kept)) if *last == stream => kept.extend_from_slice(bytes),
            _ => self.transcript.output.push((stream, bytes.to_vec())),
        }
        Ok(())
    }

    /// Passes on all that is waiting, whose order is not known.
    fn copy_rest(&mut self) -> io::Result<()> {
        for stream in 0..self.pipes.len() {
            while self.copy_write(stream)? {}
        }
        Ok(())
    }
}

pub fn run(mut command: Command) -> io::Result<Transcript> {
    let (stdout, stdout_writer) = io::pipe()?;
    let (stderr, stderr_writer) = io::pipe()?;
    for pipe in [&stdout, &stderr] {
        fcntl(pipe, FcntlArg::F_SETFL(OFlag::O_NONBLOCK))?;
    }
    signals::prepare(&mut command)?;
    let mut order = WriteOrder::watch([&stdout, &stderr], [&stdout_writer, &stderr_writer])?;
    let mut child = command
        .stdout(stdout_writer)
        .stderr(stderr_writer)
        .spawn()?;
    drop(command);
    signals::forward_to(&child)?;
    let mut streams = Streams {
        pipes: [Some(stdout), Some(stderr)],
        transcript: Transcript::default(),
        room: OUTPUT_BYTES,
        buffer: vec![0; CHUNK_BYTES],
    };
    let mut status = None;
    while status.is_none() || streams.pipes.iter().any(Option::is_some) {
        let written = order.wait(&streams.pipes);
        for stream in written.iter().flatten() {
            streams.copy_write(*stream)?;
        }
        if written.is_none() {
            streams.copy_rest()?;
            // A daemon that the command started may hold its pipes for ever.
            if status.is_some() {
                break;
            }
        }
        if status.is_none() {
            status = child.try_wait()?;
            if status.is_some() {
                signals::stop_forwarding();
                order.release_writers();
            }
        }
    }
    let code =
        status.and_then(|status| status.code().or(status.signal().map(|signal| 128 + signal)));
    streams.transcript.status = code.unwrap_or(1) as u8;
    Ok(streams.transcript)
}
