//! The runner's ends of pipes, FIFOs and terminals. None of them ever blocks.

use std::fs::{File, OpenOptions};
use std::io::{self, ErrorKind, Read, Write};
use std::ops::Range;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use nix::fcntl::{FcntlArg, OFlag, fcntl};
use nix::sys::stat::Mode;

use crate::diagnostic::limits::OUTPUT_BYTES;
use crate::os::processes::CommandStamp;

/// More than any pipe holds. So a drain gets all that was written before it, and still ends beside
/// `yes &`.
const DRAIN_BYTES: u64 = 1 << 20;

/// Makes a FIFO and opens both of its ends, so that nobody waits for the other side.
pub(super) fn fifo(path: &Path) -> io::Result<File> {
    nix::unistd::mkfifo(path, Mode::S_IRUSR | Mode::S_IWUSR)?;
    OpenOptions::new()
        .read(true)
        .write(true)
        .custom_flags(libc::O_NONBLOCK)
        .open(path)
}

/// Something that is read until its writers are gone.
#[derive(Default)]
pub(super) struct ReadEnd(Option<File>);

impl ReadEnd {
    /// `file` must not block.
    pub(crate) fn new(file: File) -> Self {
        Self(Some(file))
    }

    /// A pipe, and the end for its writers.
    pub(crate) fn pipe() -> io::Result<(Self, io::PipeWriter)> {
        let (reader, writer) = io::pipe()?;
        fcntl(&reader, FcntlArg::F_SETFL(OFlag::O_NONBLOCK))?;
        let reader = std::os::fd::OwnedFd::from(reader);
        Ok((Self::new(reader.into()), writer))
    }

    pub(crate) fn descriptor(&self) -> Option<BorrowedFd<'_>> {
        self.0.as_ref().map(AsFd::as_fd)
    }

    /// Appends what has arrived.
    pub(crate) fn drain(&mut self, into: &mut Vec<u8>) {
        let Some(file) = &self.0 else { return };
        let has_ended = match file.take(DRAIN_BYTES).read_to_end(into) {
            Ok(count) => (count as u64) < DRAIN_BYTES,
            Err(error) => error.kind() != ErrorKind::WouldBlock,
        };
        if has_ended {
            self.0 = None;
        }
    }
}

/// Something that is written as fast as its reader takes it.
#[derive(Default)]
pub(super) struct WriteEnd {
    file: Option<File>,
    pending: Vec<u8>,
    written: usize,
    closes_when_done: bool,
}

impl WriteEnd {
    /// `file` must not block.
    pub(crate) fn new(file: File) -> Self {
        Self {
            file: Some(file),
            ..Self::default()
        }
    }

    pub(crate) fn push(&mut self, bytes: impl AsRef<[u8]>) {
        self.pending.extend_from_slice(bytes.as_ref());
    }

    /// The reader sees the end of its input after what has been pushed.
    pub(crate) fn close_when_done(&mut self) {
        self.closes_when_done = true;
    }

    /// The descriptor, while something waits to be written to it.
    pub(crate) fn backlog(&self) -> Option<BorrowedFd<'_>> {
        let file = self.file.as_ref().filter(|_| !self.pending.is_empty())?;
        Some(file.as_fd())
    }

    pub(crate) fn flush(&mut self) {
        let Some(file) = &mut self.file else { return };
        if !self.pending.is_empty() {
            match file.write(&self.pending[self.written..]) {
                Ok(count) => self.written += count,
                Err(error) if is_passing(&error) => {}
                Err(_) => self.written = self.pending.len(),
            }
        }
        if self.written == self.pending.len() {
            self.pending.clear();
            self.written = 0;
            if self.closes_when_done {
                self.file = None;
            }
        }
    }
}

fn is_passing(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted)
}

/// A FIFO that a command can write to, apart from the shell's output.
pub(crate) struct Capture {
    pub path: PathBuf,
    pub received: Vec<u8>,
    /// The stamps of the first command after it was made, once that has ended.
    pub(super) writer: Option<Range<CommandStamp>>,
    end: ReadEnd,
    /// Keeps the FIFO from ending before its writer has opened it.
    placeholder: Option<File>,
}

impl Capture {
    pub(super) fn create(path: PathBuf) -> io::Result<Self> {
        let placeholder = fifo(&path)?;
        let reader = OpenOptions::new()
            .read(true)
            .custom_flags(libc::O_NONBLOCK)
            .open(&path)?;
        Ok(Self {
            path,
            received: Vec::new(),
            writer: None,
            end: ReadEnd::new(reader),
            placeholder: Some(placeholder),
        })
    }

    pub(crate) fn has_ended(&self) -> bool {
        self.descriptor().is_none()
    }

    /// From now on it ends with its last writer.
    pub(super) fn let_end(&mut self) {
        self.placeholder = None;
    }

    pub(super) fn descriptor(&self) -> Option<BorrowedFd<'_>> {
        self.end.descriptor()
    }

    /// A server may log without end, so only the newest part of too much is kept.
    pub(super) fn drain(&mut self) {
        self.end.drain(&mut self.received);
        if self.received.len() > OUTPUT_BYTES {
            self.received.drain(..OUTPUT_BYTES / 2);
        }
    }
}
