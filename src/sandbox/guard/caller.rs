//! A thread that waits for the guard, and its memory.
//!
//! Its id may pass to another process as soon as it is killed. So what was read counts only if the
//! call still waits afterwards.

use std::ffi::OsString;
use std::io::{IoSlice, IoSliceMut};
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

use nix::errno::Errno;
use nix::sys::uio::{RemoteIoVec, process_vm_readv, process_vm_writev};
use nix::unistd::Pid;

use super::seccomp::{Listener, Syscall};

/// No read crosses a multiple of this, so none runs into a page that is not mapped.
const CHUNK: usize = 512;
const LONGEST_TEXT: usize = 128 << 10;

#[derive(Clone, Copy)]
pub(super) struct Caller<'a> {
    pub listener: &'a Listener,
    pub request: &'a Syscall,
}

impl Caller<'_> {
    pub(super) fn pid(self) -> i32 {
        self.request.pid
    }

    pub(super) fn argument(self, place: usize) -> usize {
        self.request.arguments[place] as usize
    }

    /// Its directory in `/proc`.
    pub(super) fn process(self) -> PathBuf {
        format!("/proc/{}", self.pid()).into()
    }

    /// Anyone may read this, even of a process that hides its memory.
    pub(super) fn name(self) -> String {
        let name = std::fs::read(self.process().join("comm")).unwrap_or(b"?".into());
        String::from_utf8_lossy(name.trim_ascii_end()).into_owned()
    }

    /// The link to a descriptor's file, or to the working directory.
    pub(super) fn link_of(self, descriptor: i32) -> PathBuf {
        match descriptor {
            libc::AT_FDCWD => self.process().join("cwd"),
            _ => self.process().join(format!("fd/{descriptor}")),
        }
    }

    pub(super) fn still_waits(self) -> bool {
        self.listener.is_pending(self.request)
    }

    pub(super) fn read(self, base: usize, buffer: &mut [u8]) -> nix::Result<()> {
        let len = buffer.len();
        let (local, remote) = (IoSliceMut::new(buffer), RemoteIoVec { base, len });
        let count = process_vm_readv(Pid::from_raw(self.pid()), &mut [local], &[remote])?;
        (count == len).then_some(()).ok_or(Errno::EFAULT)
    }

    pub(super) fn write(self, base: usize, bytes: &[u8]) -> nix::Result<()> {
        if !self.still_waits() {
            return Err(Errno::ESRCH);
        }
        let len = bytes.len();
        let (local, remote) = (IoSlice::new(bytes), RemoteIoVec { base, len });
        process_vm_writev(Pid::from_raw(self.pid()), &[local], &[remote]).map(drop)
    }

    fn text(self, address: usize) -> nix::Result<Vec<u8>> {
        let mut text = Vec::new();
        while text.len() < LONGEST_TEXT {
            let at = address.checked_add(text.len()).ok_or(Errno::EFAULT)?;
            let mut chunk = [0; CHUNK];
            let chunk = &mut chunk[..CHUNK - at % CHUNK];
            self.read(at, chunk)?;
            let end = memchr::memchr(0, chunk);
            text.extend(&chunk[..end.unwrap_or(chunk.len())]);
            if end.is_some() {
                break;
            }
        }
        Ok(text)
    }

    pub(super) fn path(self, address: usize) -> nix::Result<PathBuf> {
        Ok(OsString::from_vec(self.text(address)?).into())
    }

    /// The texts of an array that ends in a null pointer.
    pub(super) fn list(self, address: usize) -> Option<Vec<Vec<u8>>> {
        let mut texts = Vec::new();
        let mut pointer = [0; size_of::<usize>()];
        for slot in (address..usize::MAX).step_by(pointer.len()) {
            self.read(slot, &mut pointer).ok()?;
            match usize::from_ne_bytes(pointer) {
                0 => break,
                text => texts.push(self.text(text).ok()?),
            }
        }
        self.still_waits().then_some(texts)
    }
}
