//! Runs a command for a shim, and keeps its output while passing it on.
//!
//! The command should not notice: its pipes hold what ordinary ones do, and it gets the signals
//! that are sent to the shim.

mod input;
mod order;
#[cfg(target_os = "linux")]
mod peek;
mod relay;
mod shared;

use std::fs::File;
use std::io::{self, ErrorKind, PipeReader, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

use nix::fcntl::{FcntlArg, OFlag, fcntl};
use nix::unistd::Pid;

pub(crate) use input::InputWatch;

use crate::diagnostic::limits::OUTPUT_BYTES;
use crate::mock::Stream;
use crate::os::forward;
use order::WriteOrder;

const CHUNK_BYTES: usize = 64 << 10;
/// A pipe cuts a long write into parts of this size, or of a multiple.
const PAGE_BYTES: usize = 4096;
const STREAMS: [Stream; 2] = [Stream::Stdout, Stream::Stderr];
const HOLD_TIME: Duration = Duration::from_secs(1);
const HOLD_BYTES: usize = 16 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// Output for a pipe is held back for a moment, so that what `curl | tar x` unpacks is not
    /// taken for curl's files.
    Recording,
    /// The command gets no SIGPIPE, which would count as its failure.
    Script,
}

#[derive(Default)]
pub(crate) struct Run {
    pub status: u8,
    pub output: Vec<(Stream, Vec<u8>)>,
    /// Standard output that the caller must still pass on.
    pub held_back: Vec<u8>,
    /// Whether the shim got a signal, and handed it on.
    pub was_signalled: bool,
}

/// Without a buffer, so that it takes no more than is asked for.
pub(crate) fn standard_input() -> io::Result<File> {
    Ok(io::stdin().as_fd().try_clone_to_owned()?.into())
}

pub(crate) fn pass_on(stream: Stream, bytes: &[u8]) -> io::Result<()> {
    match stream {
        Stream::Stdout => io::stdout().write_all(bytes).and(io::stdout().flush()),
        Stream::Stderr => io::stderr().write_all(bytes),
    }
}

pub(crate) fn run(mut command: Command, purpose: Purpose) -> io::Result<Run> {
    let (stdout, stdout_writer) = io::pipe()?;
    let (stderr, stderr_writer) = io::pipe()?;
    for pipe in [&stdout, &stderr] {
        fcntl(pipe, FcntlArg::F_SETFL(OFlag::O_NONBLOCK))?;
    }
    forward::start()?;
    forward::tie(&mut command);
    let order = WriteOrder::watch([&stdout, &stderr], [&stdout_writer, &stderr_writer])?;
    let child = command
        .stdout(stdout_writer)
        .stderr(stderr_writer)
        .spawn()?;
    drop(command);
    forward::to(Pid::from_raw(child.id().cast_signed()));
    forward::include_ignored()?;
    let holds_back = purpose == Purpose::Recording && is_output_piped()?;
    let mut streams = Streams {
        pipes: [Some(stdout), Some(stderr)],
        purpose,
        held_since: holds_back.then(Instant::now),
        room: OUTPUT_BYTES,
        buffer: vec![0; CHUNK_BYTES],
        run: Run::default(),
    };
    let status = streams.copy_until_end(child, order)?;
    let code = status.code().or(status.signal().map(|signal| 128 + signal));
    Ok(Run {
        status: code.unwrap_or(1) as u8,
        was_signalled: forward::was_signalled(),
        ..streams.run
    })
}

/// Whether standard output goes to a pipe that standard error does not.
fn is_output_piped() -> io::Result<bool> {
    let stdout = File::from(io::stdout().as_fd().try_clone_to_owned()?).metadata()?;
    let stderr = File::from(io::stderr().as_fd().try_clone_to_owned()?).metadata()?;
    Ok(stdout.file_type().is_fifo() && stdout.ino() != stderr.ino())
}

/// Standard output and error of the command, and what has come through them.
struct Streams {
    pipes: [Option<PipeReader>; 2],
    purpose: Purpose,
    held_since: Option<Instant>,
    room: usize,
    buffer: Vec<u8>,
    run: Run,
}

impl Streams {
    fn copy_until_end(
        &mut self,
        mut child: Child,
        mut order: WriteOrder,
    ) -> io::Result<ExitStatus> {
        let mut status = None;
        loop {
            let written = order.wait(&self.pipes);
            for index in written.iter().flatten() {
                self.copy_write(*index)?;
            }
            if written.is_none() {
                for index in 0..STREAMS.len() {
                    while self.copy_write(index)? {}
                }
            }
            self.release_if_due();
            match status {
                // A daemon that the command started may hold its pipes for ever, so silence ends
                // the wait too.
                Some(status) if written.is_none() || self.pipes.iter().all(Option::is_none) => {
                    return Ok(status);
                }
                Some(_) => {}
                None => {
                    status = child.try_wait()?;
                    if status.is_some() {
                        forward::stop();
                        order.release_writers();
                    }
                }
            }
        }
    }

    /// Copies the oldest write in the pipe at `index`. Returns whether there was one.
    fn copy_write(&mut self, index: usize) -> io::Result<bool> {
        let mut has_copied = false;
        while let Some(pipe) = &mut self.pipes[index] {
            let count = match pipe.read(&mut self.buffer) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                result => result?,
            };
            if count == 0 {
                self.pipes[index] = None;
                break;
            }
            has_copied = true;
            self.take(index, count)?;
            if count % PAGE_BYTES != 0 {
                break;
            }
        }
        Ok(has_copied)
    }

    /// Keeps the first `count` bytes of the buffer, and passes them on.
    fn take(&mut self, index: usize, count: usize) -> io::Result<()> {
        let too_much = || {
            io::Error::other(format!(
                "it printed more than {} MiB, which is the limit",
                OUTPUT_BYTES >> 20
            ))
        };
        self.room = self.room.checked_sub(count).ok_or_else(too_much)?;
        let stream = STREAMS[index];
        let bytes = &self.buffer[..count];
        match self.run.output.last_mut() {
            Some((last, kept)) if *last == stream => kept.extend_from_slice(bytes),
            _ => self.run.output.push((stream, bytes.to_vec())),
        }
        if stream == Stream::Stdout && self.held_since.is_some() {
            self.run.held_back.extend_from_slice(bytes);
            self.release_if_due();
        } else if pass_on(stream, bytes).is_err() && self.purpose == Purpose::Recording {
            // As in `tool | head -1`, a reader may leave early, and the command should notice.
            self.pipes[index] = None;
        }
        Ok(())
    }

    fn release_if_due(&mut self) {
        let is_due =
            |since: Instant| since.elapsed() > HOLD_TIME || self.run.held_back.len() > HOLD_BYTES;
        if self.held_since.is_some_and(is_due) {
            self.held_since = None;
            if pass_on(Stream::Stdout, &std::mem::take(&mut self.run.held_back)).is_err() {
                self.pipes[0] = None;
            }
        }
    }
}
