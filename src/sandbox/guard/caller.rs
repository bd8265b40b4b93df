//! What a waiting process asked to run, read from its memory.

use std::ffi::OsString;
use std::io::IoSliceMut;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use nix::sys::uio::{RemoteIoVec, process_vm_readv};
use nix::unistd::Pid;

use super::seccomp::Exec;

/// No read crosses a multiple of this, so none runs into a page that is not mapped.
const CHUNK: usize = 512;
const LONGEST_TEXT: usize = 128 << 10;

impl Exec {
    fn read(&self, address: usize, buffer: &mut [u8]) -> Option<()> {
        let remote = [RemoteIoVec {
            base: address,
            len: buffer.len(),
        }];
        process_vm_readv(
            Pid::from_raw(self.pid),
            &mut [IoSliceMut::new(buffer)],
            &remote,
        )
        .ok()
        .map(drop)
    }

    fn text(&self, address: usize) -> Option<Vec<u8>> {
        let mut text = Vec::new();
        while text.len() < LONGEST_TEXT {
            let (mut chunk, at) = ([0; CHUNK], address.checked_add(text.len())?);
            let chunk = &mut chunk[..CHUNK - at % CHUNK];
            self.read(at, chunk)?;
            let end = memchr::memchr(0, chunk);
            text.extend(&chunk[..end.unwrap_or(chunk.len())]);
            if end.is_some() {
                break;
            }
        }
        Some(text)
    }

    /// The program's absolute path, as far as the caller's own view of `/proc` goes.
    pub fn program(&self) -> Option<PathBuf> {
        let written = PathBuf::from(OsString::from_vec(self.text(self.path)?));
        let process = PathBuf::from(format!("/proc/{}", self.pid));
        let own = |prefix: &str, within: &str| {
            Some(
                process
                    .join(within)
                    .join(written.strip_prefix(prefix).ok()?),
            )
        };
        if let Some(path) = own("/proc/self", "").or_else(|| own("/dev/fd", "fd")) {
            // A program that starts itself again was judged the first time, under the name that it was called by.
            return Some(if path.ends_with("exe") {
                PathBuf::new()
            } else {
                path
            });
        }
        let start = match self.directory {
            _ if written.is_absolute() => return Some(written),
            libc::AT_FDCWD => process.join("cwd").read_link().ok()?,
            descriptor => process.join(format!("fd/{descriptor}")).read_link().ok()?,
        };
        Some(if written == Path::new("") {
            start
        } else {
            start.join(written).components().collect()
        })
    }

    /// Without the program's name.
    pub fn arguments(&self) -> Option<Vec<Vec<u8>>> {
        let mut arguments = Vec::new();
        let mut pointer = [0; size_of::<usize>()];
        for slot in (self.arguments..usize::MAX).step_by(pointer.len()) {
            self.read(slot, &mut pointer)?;
            match usize::from_ne_bytes(pointer) {
                0 => break,
                _ if slot == self.arguments => {}
                address => arguments.push(self.text(address)?),
            }
        }
        Some(arguments)
    }
}
