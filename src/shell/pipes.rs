//! The runner's ends of pipes, FIFOs and terminals. None of them ever blocks.

use std::fs::{File, OpenOptions};
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use nix::fcntl::{FcntlArg, OFlag, fcntl};
use nix::sys::stat::Mode;

const CHUNK: usize = 64 << 10;
/// More than any pipe holds, so a drain gets all that was written before it, and still ends beside `yes &`.
const DRAIN_BYTES: usize = 1 << 20;

/// Makes a FIFO and opens both of its ends, so that nobody waits for the other side.
pub fn fifo(path: &Path) -> io::Result<File> {
    nix::unistd::mkfifo(path, Mode::S_IRUSR | Mode::S_IWUSR)?;
    OpenOptions::new()
        .read(true)
        .write(true)
        .custom_flags(libc::O_NONBLOCK)
        .open(path)
}

pub fn reading_end(fifo: &Path) -> io::Result<File> {
    OpenOptions::new()
        .read(true)
        .custom_flags(libc::O_NONBLOCK)
        .open(fifo)
}

pub fn non_blocking(descriptor: impl Into<OwnedFd>) -> io::Result<File> {
    let file = File::from(descriptor.into());
    fcntl(&file, FcntlArg::F_SETFL(OFlag::O_NONBLOCK))?;
    Ok(file)
}

/// Something that is read until its writers are gone.
pub struct Inlet {
    pub file: Option<File>,
    chunk: Vec<u8>,
}

impl Inlet {
    pub fn new(file: Option<File>) -> Self {
        Self {
            chunk: vec![0; if file.is_some() { CHUNK } else { 0 }],
            file,
        }
    }

    /// Appends what has arrived.
    pub fn drain(&mut self, into: &mut Vec<u8>) {
        let limit = into.len() + DRAIN_BYTES;
        while let Some(file) = self.file.as_mut().filter(|_| into.len() < limit) {
            match file.read(&mut self.chunk) {
                Ok(count @ 1..) => into.extend_from_slice(&self.chunk[..count]),
                Err(error) if error.kind() == ErrorKind::WouldBlock => return,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                _ => self.file = None,
            }
        }
    }
}

/// Something that is written as fast as its reader takes it.
#[derive(Default)]
pub struct Outlet {
    pub file: Option<File>,
    pending: Vec<u8>,
    written: usize,
}

impl Outlet {
    pub fn new(file: Option<File>) -> Self {
        Self {
            file,
            ..Self::default()
        }
    }

    pub fn push(&mut self, bytes: &[u8]) {
        self.pending.extend_from_slice(bytes);
    }

    /// The file, while something waits to be written to it.
    pub fn backlog(&self) -> Option<&File> {
        self.file.as_ref().filter(|_| !self.pending.is_empty())
    }

    pub fn flush(&mut self) {
        let Some(mut file) = self.backlog() else {
            return;
        };
        match file.write(&self.pending[self.written..]) {
            Ok(count) => self.written += count,
            Err(error)
                if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
            Err(_) => self.written = self.pending.len(),
        }
        if self.written == self.pending.len() {
            self.pending.clear();
            self.written = 0;
        }
    }
}
