//! What a waiting process asked to run.

use std::ffi::OsStr;
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use nix::errno::Errno;

use super::bpf::Watch;
use super::caller::Caller;
use super::filter::Starter;
use super::origin::ProcessOrigin;
use crate::os::path::is_same_file;
use crate::sandbox::runners::Variables;
use crate::sandbox::script;

pub(super) const WATCHES: [Watch; 2] = [
    Watch::always(libc::SYS_execve),
    Watch::always(libc::SYS_execveat),
];

/// Why an exec's program is not known.
pub(super) enum Unread {
    /// The exec could not have worked, and this is the kernel's error for it.
    Futile(Errno),
    /// The guard may not look into the caller.
    Hidden,
}

pub(super) struct Exec<'a> {
    pub caller: Caller<'a>,
    /// The descriptor that a relative path starts at.
    directory: i32,
    /// Addresses in the caller.
    path: usize,
    arguments: usize,
    environment: usize,
}

impl<'a> Exec<'a> {
    /// Nothing, if the call is another.
    pub(super) fn of(caller: Caller<'a>) -> Option<Self> {
        let (directory, first) = match caller.request.number {
            libc::SYS_execve => (libc::AT_FDCWD, 0),
            libc::SYS_execveat => (caller.argument(0) as i32, 1),
            _ => return None,
        };
        Some(Self {
            caller,
            directory,
            path: caller.argument(first),
            arguments: caller.argument(first + 1),
            environment: caller.argument(first + 2),
        })
    }

    /// The program's absolute path, as far as the caller's own view of `/proc` goes.
    pub(super) fn program(&self) -> Result<PathBuf, Unread> {
        let program = self.read_program();
        if !self.caller.still_waits() {
            return Err(Unread::Futile(Errno::ESRCH));
        }
        program
    }

    fn read_program(&self) -> Result<PathBuf, Unread> {
        let written = self.caller.path(self.path).map_err(|errno| match errno {
            Errno::EFAULT => Unread::Futile(errno),
            _ => Unread::Hidden,
        })?;
        if written == Path::new("/proc/self/exe") {
            // A program that starts itself again was judged the first time, by the name that it had
            // then.
            return Ok(PathBuf::new());
        }
        if let Ok(rest) = written.strip_prefix("/proc/self") {
            return Ok(self.caller.process().join(rest));
        }
        if let Ok(rest) = written.strip_prefix("/dev/fd") {
            return Ok(self.caller.process().join("fd").join(rest));
        }
        if written.is_absolute() {
            return Ok(written);
        }
        match self.caller.link_of(self.directory).read_link() {
            // An empty path stands for the descriptor's own file, and `components` drops the slash
            // after it.
            Ok(start) => Ok(start.join(written).components().collect()),
            Err(error) if error.kind() == ErrorKind::NotFound && self.has_bad_descriptor() => {
                Err(Unread::Futile(Errno::EBADF))
            }
            Err(_) => Err(Unread::Hidden),
        }
    }

    fn has_bad_descriptor(&self) -> bool {
        self.directory != libc::AT_FDCWD && self.caller.process().exists()
    }

    /// Those that the program is to get.
    pub(super) fn variables(&self) -> Variables {
        Variables::parse(self.caller.list(self.environment).unwrap_or_default())
    }

    /// Without the program's name.
    pub(super) fn arguments(&self) -> Option<Vec<Vec<u8>>> {
        let words = self.caller.list(self.arguments)?;
        Some(words.into_iter().skip(1).collect())
    }

    /// The file that the program is to run, if it is a shell or takes its arguments like one.
    pub(super) fn script(&self) -> Option<PathBuf> {
        let arguments = self.arguments()?;
        let file = script::among(arguments.iter().map(Vec::as_slice))?;
        Some(self.caller.link_of(libc::AT_FDCWD).join(file))
    }
}

impl Starter for Exec<'_> {
    fn has_helpers(&self) -> bool {
        ProcessOrigin::of(self.caller.pid()).has_helpers()
    }

    fn is_running(&self, program: &Path) -> bool {
        is_same_file(program, &self.caller.process().join("exe"))
    }

    fn search_path(&self) -> Vec<PathBuf> {
        let variables = self.caller.list(self.environment).unwrap_or_default();
        let value = variables
            .iter()
            .find_map(|variable| variable.strip_prefix(b"PATH="));
        std::env::split_paths(OsStr::from_bytes(value.unwrap_or_default())).collect()
    }
}
