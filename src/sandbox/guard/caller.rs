//! What a waiting process asked to run, read from its memory.

use std::ffi::{OsStr, OsString};
use std::io::IoSliceMut;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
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
            let at = address.checked_add(text.len())?;
            let mut chunk = [0; CHUNK];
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

    /// The texts of an array that ends in a null pointer.
    fn list(&self, address: usize) -> Option<Vec<Vec<u8>>> {
        let mut texts = Vec::new();
        let mut pointer = [0; size_of::<usize>()];
        for slot in (address..usize::MAX).step_by(pointer.len()) {
            self.read(slot, &mut pointer)?;
            match usize::from_ne_bytes(pointer) {
                0 => break,
                text => texts.push(self.text(text)?),
            }
        }
        Some(texts)
    }

    /// The program's absolute path, as far as the caller's own view of `/proc` goes.
    pub(crate) fn program(&self) -> Option<PathBuf> {
        let written = PathBuf::from(OsString::from_vec(self.text(self.path)?));
        let process = PathBuf::from(format!("/proc/{}", self.pid));
        if written == Path::new("/proc/self/exe") {
            // A program that starts itself again was judged the first time, by the name that it had
            // then.
            return Some(PathBuf::new());
        }
        if let Ok(rest) = written.strip_prefix("/proc/self") {
            return Some(process.join(rest));
        }
        if let Ok(rest) = written.strip_prefix("/dev/fd") {
            return Some(process.join("fd").join(rest));
        }
        if written.is_absolute() {
            return Some(written);
        }
        let start = match self.directory {
            libc::AT_FDCWD => process.join("cwd"),
            descriptor => process.join(format!("fd/{descriptor}")),
        };
        // An empty path stands for the descriptor's own file, and `components` drops the slash
        // after it.
        Some(start.read_link().ok()?.join(written).components().collect())
    }

    /// Without the program's name.
    pub(crate) fn arguments(&self) -> Option<Vec<Vec<u8>>> {
        Some(self.list(self.arguments)?.into_iter().skip(1).collect())
    }

    /// The directories of the PATH that the program is to get.
    pub(crate) fn search_path(&self) -> Vec<PathBuf> {
        let variables = self.list(self.environment).unwrap_or_default();
        let value = variables
            .iter()
            .find_map(|variable| variable.strip_prefix(b"PATH="));
        std::env::split_paths(OsStr::from_bytes(value.unwrap_or_default())).collect()
    }
}
