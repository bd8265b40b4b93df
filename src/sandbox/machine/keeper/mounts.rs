//! The system calls that a machine is built with.
#![allow(unsafe_code)]

use std::ffi::{CString, OsString};
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use nix::errno::Errno;
use nix::fcntl::{OFlag, open};
use nix::mount::{MntFlags, MsFlags, mount, umount2};
use nix::sys::signal::{SigHandler, Signal, signal};
use nix::sys::stat::{Mode, umask};

const NONE: Option<&str> = None;
const READ_ONLY: u64 = 1;

/// The kernel's `mount_attr`.
#[repr(C)]
#[derive(Default)]
struct Attributes {
    set: u64,
    clear: u64,
    propagation: u64,
    user_namespace: u64,
}

/// Has the kernel reap orphans, and gives files the usual modes.
pub(super) fn become_init() -> nix::Result<()> {
    umask(Mode::from_bits_truncate(0o022));
    // SAFETY: no handler is installed.
    unsafe { signal(Signal::SIGCHLD, SigHandler::SigIgn) }.map(drop)
}

/// Where something is mounted now.
pub(super) fn mount_points() -> io::Result<Vec<PathBuf>> {
    let table = std::fs::read("/proc/self/mountinfo")?;
    let fields = table.lines().filter_map(|line| line.split_str(" ").nth(4));
    Ok(fields.map(unescaped).collect())
}

fn unescaped(field: &[u8]) -> PathBuf {
    let escapes = [("040", " "), ("011", "\t"), ("012", "\n"), ("134", "\\")];
    let unescape = |text: Vec<u8>, (code, plain)| text.replace(format!("\\{code}"), plain);
    OsString::from_vec(escapes.into_iter().fold(field.to_vec(), unescape)).into()
}

fn set_attributes(path: &Path, flags: i32, attributes: &Attributes) -> io::Result<()> {
    let path = CString::new(path.as_os_str().as_bytes())?;
    let (start, size) = (libc::AT_FDCWD, size_of::<Attributes>());
    // SAFETY: the call reads the path and the structure, which outlive it.
    let result = unsafe {
        libc::syscall(
            libc::SYS_mount_setattr,
            start,
            path.as_ptr(),
            flags,
            attributes,
            size,
        )
    };
    Ok(Errno::result(result).map(drop)?)
}

/// For all mounts from `path` down. Whatever is bound from them is read-only too, and no mount
/// passes between them and the real system any more.
pub(super) fn make_read_only(path: &Path) -> io::Result<()> {
    let attributes = Attributes {
        set: READ_ONLY,
        propagation: MsFlags::MS_PRIVATE.bits(),
        ..Attributes::default()
    };
    set_attributes(path, libc::AT_RECURSIVE, &attributes)
}

pub(super) fn make_writable(path: &Path) -> io::Result<()> {
    let attributes = Attributes {
        clear: READ_ONLY,
        ..Attributes::default()
    };
    set_attributes(path, 0, &attributes)
}

pub(super) fn bind(source: &Path, target: &Path) -> io::Result<()> {
    let flags = MsFlags::MS_BIND | MsFlags::MS_REC;
    Ok(mount(Some(source), target, NONE, flags, NONE)?)
}

/// Without what is mounted below `source`.
pub(super) fn bind_alone(source: &Path, target: &Path) -> io::Result<()> {
    Ok(mount(Some(source), target, NONE, MsFlags::MS_BIND, NONE)?)
}

/// A new file system of this kind.
pub(super) fn new(kind: &str, target: &Path, options: &str) -> io::Result<()> {
    let flags = match kind {
        "proc" => MsFlags::MS_NOSUID | MsFlags::MS_NODEV | MsFlags::MS_NOEXEC,
        _ => MsFlags::MS_NOSUID,
    };
    Ok(mount(Some(kind), target, Some(kind), flags, Some(options))?)
}

/// No path may have a comma, a colon or a backslash.
pub(super) fn overlay(lowers: &[PathBuf], upper: &Path, target: &Path) -> io::Result<()> {
    let lowers = Vec::from_iter(lowers.iter().map(|lower| lower.to_string_lossy())).join(":");
    let work = upper.with_extension("work");
    std::fs::create_dir(&work)?;
    let (upper, work) = (upper.display(), work.display());
    let options = format!("lowerdir={lowers},upperdir={upper},workdir={work},userxattr");
    new("overlay", target, &options)
}

/// With all that is mounted below. A last link is not followed.
pub(super) fn detach(path: &Path) -> io::Result<()> {
    Ok(umount2(
        path,
        MntFlags::MNT_DETACH | MntFlags::UMOUNT_NOFOLLOW,
    )?)
}

/// A directory that stays within reach after the root has changed.
pub(super) struct Handle(pub(super) OwnedFd);

impl Handle {
    pub(super) fn open(path: &Path) -> io::Result<Self> {
        let flags = OFlag::O_PATH | OFlag::O_DIRECTORY | OFlag::O_CLOEXEC;
        Ok(Self(open(path, flags, Mode::empty())?))
    }

    /// The dot makes it the directory, and not a link to that.
    pub(super) fn path(&self) -> PathBuf {
        format!("/proc/self/fd/{}/.", self.0.as_raw_fd()).into()
    }

    /// `path` as if this were the root. It must have no absolute link.
    pub(super) fn below(&self, path: &Path) -> PathBuf {
        self.path().join(path.strip_prefix("/").unwrap_or(path))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_mount_point_may_have_any_name() {
        let path = super::unescaped(br"/media/my\040disk\134040");
        assert_eq!(path.to_str(), Some(r"/media/my disk\040"));
    }
}
