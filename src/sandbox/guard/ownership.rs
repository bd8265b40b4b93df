//! Does for a machine's files what their owners would: keeps `me` out of root's, and lets root in.
//!
//! The kernel cannot, because a machine has one real user. So here a file is `me`'s by its place,
//! or because root has given it away. A real file of another user's is made writable just
//! before it is written.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{MutexGuard, PoisonError};

use nix::errno::Errno;
use nix::unistd::{getegid, geteuid};

use super::bpf::Watch;
use super::caller::Caller;
use super::gifts::{Gift, Gifts};
use super::lookup::Found;
use super::seccomp::FEIGNED;
use super::{Owners, attributes, lookup};
use crate::os::view::View;
use crate::sandbox::isolation::DEVICES;
use crate::sandbox::machine::ME;

/// Where a call has a path: the places of a directory's descriptor, if any, and of the text.
type PathArgument = (Option<usize>, usize);

#[derive(Clone, Copy)]
enum Act {
    /// With the place of the flags. Without any it is `creat`.
    Open(PathArgument, Option<usize>),
    /// `openat2`, whose flags are in a structure.
    OpenHow,
    /// With the place of the mode.
    Ask(PathArgument, usize),
    Make(PathArgument),
    /// It makes a file for a Unix socket.
    Bind,
    Link(PathArgument, PathArgument),
    Remove(PathArgument),
    Rename(PathArgument, PathArgument),
}

#[cfg(target_arch = "x86_64")]
const FIRST: PathArgument = (None, 0);
#[cfg(target_arch = "x86_64")]
const SECOND: PathArgument = (None, 1);
const AT: PathArgument = (Some(0), 1);
const SECOND_AT: PathArgument = (Some(2), 3);
const WRITING: i32 = libc::O_WRONLY | libc::O_RDWR | libc::O_TRUNC;
const SYS_RENAMEAT: libc::c_long = if cfg!(target_arch = "x86_64") {
    264
} else {
    38
};

#[cfg(target_arch = "x86_64")]
const OLD_CALLS: &[(libc::c_long, Act)] = &[
    (libc::SYS_open, Act::Open(FIRST, Some(1))),
    (libc::SYS_creat, Act::Open(FIRST, None)),
    (libc::SYS_access, Act::Ask(FIRST, 1)),
    (libc::SYS_mkdir, Act::Make(FIRST)),
    (libc::SYS_mknod, Act::Make(FIRST)),
    (libc::SYS_symlink, Act::Make(SECOND)),
    (libc::SYS_link, Act::Link(FIRST, SECOND)),
    (libc::SYS_unlink, Act::Remove(FIRST)),
    (libc::SYS_rmdir, Act::Remove(FIRST)),
    (libc::SYS_rename, Act::Rename(FIRST, SECOND)),
];
#[cfg(not(target_arch = "x86_64"))]
const OLD_CALLS: &[(libc::c_long, Act)] = &[];

const CALLS: &[(libc::c_long, Act)] = &[
    (libc::SYS_openat, Act::Open(AT, Some(2))),
    (libc::SYS_openat2, Act::OpenHow),
    (libc::SYS_faccessat, Act::Ask(AT, 2)),
    (libc::SYS_faccessat2, Act::Ask(AT, 2)),
    (libc::SYS_mkdirat, Act::Make(AT)),
    (libc::SYS_mknodat, Act::Make(AT)),
    (libc::SYS_symlinkat, Act::Make((Some(1), 2))),
    (libc::SYS_bind, Act::Bind),
    (libc::SYS_linkat, Act::Link(AT, SECOND_AT)),
    (libc::SYS_unlinkat, Act::Remove(AT)),
    (SYS_RENAMEAT, Act::Rename(AT, SECOND_AT)),
    (libc::SYS_renameat2, Act::Rename(AT, SECOND_AT)),
];

/// Each with the place of the new user, which the group follows.
const CHOWNS: &[(libc::c_long, usize)] = &[
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_chown, 1),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_lchown, 1),
    (libc::SYS_fchown, 1),
    (libc::SYS_fchownat, 2),
];

pub(super) fn watches() -> impl Iterator<Item = Watch> {
    let watch = |&(number, act): &(libc::c_long, Act)| Watch {
        any_of: match act {
            Act::Open(_, Some(flags)) => Some((flags, (WRITING | libc::O_CREAT) as u32)),
            Act::Ask(_, mode) => Some((mode, libc::W_OK as u32)),
            _ => None,
        },
        ..Watch::always(number)
    };
    let own = CALLS.iter().chain(OLD_CALLS).map(watch);
    own.chain(attributes::watches())
}

/// The error is what the call fails with. One that cannot be read is left to the kernel.
pub(super) fn judge(caller: Caller, owners: &Owners) -> nix::Result<()> {
    let judge = Judge {
        caller,
        owners,
        view: owners.keeper.view(),
    };
    let mut calls = CALLS.iter().chain(OLD_CALLS);
    let Some(&(_, act)) = calls.find(|(number, _)| *number == caller.request.number) else {
        return judge.change_attribute();
    };
    match act {
        Act::Open(path, Some(flags)) => judge.open(path, caller.argument(flags) as i32),
        Act::Open(path, None) => judge.open(path, libc::O_WRONLY | libc::O_CREAT),
        Act::OpenHow => {
            let mut flags = [0; size_of::<u64>()];
            caller.read(caller.argument(2), &mut flags)?;
            judge.open(AT, u64::from_ne_bytes(flags) as i32)
        }
        Act::Ask(path, mode) => judge.ask(path, caller.argument(mode) as i32),
        Act::Link(from, to) => judge.link(from, to),
        Act::Make(path) => judge
            .find(path, false)
            .map_or(Ok(()), |path| judge.make(&path)),
        Act::Bind => judge.socket().map_or(Ok(()), |path| judge.make(&path)),
        Act::Remove(path) => judge
            .find(path, false)
            .map_or(Ok(()), |path| judge.remove(&path)),
        Act::Rename(from, to) => match (judge.find(from, false), judge.find(to, false)) {
            (Some(from), Some(to)) if judge.exists(&from) => judge.rename(&from, &to),
            _ => Ok(()),
        },
    }
}

struct Judge<'a> {
    caller: Caller<'a>,
    owners: &'a Owners,
    view: View,
}

impl Judge<'_> {
    fn given(&self) -> MutexGuard<'_, Gifts> {
        self.owners
            .given
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }

    fn look_up(&self, (directory, text): PathArgument, follows_last: bool) -> Found {
        let caller = self.caller;
        let start = directory.map_or(libc::AT_FDCWD, |place| caller.argument(place) as i32);
        let found = caller.path(caller.argument(text)).and_then(|path| {
            // This drops a last slash.
            let path: PathBuf = path.components().collect();
            lookup::find(caller, &self.view, start, &path, follows_last)
        });
        found.unwrap_or(Found::Nothing)
    }

    fn find(&self, path: PathArgument, follows_last: bool) -> Option<PathBuf> {
        self.look_up(path, follows_last).file()
    }

    /// The path in the address of a `bind`, if it has one.
    fn socket(&self) -> Option<PathBuf> {
        let caller = self.caller;
        let mut address = [0; size_of::<libc::sockaddr_un>()];
        let address = address.get_mut(..caller.argument(2) as u32 as usize)?;
        caller.read(caller.argument(1), address).ok()?;
        let path = address.strip_prefix(&(libc::AF_UNIX as libc::sa_family_t).to_ne_bytes())?;
        let path = path.split(|&byte| byte == 0).next()?;
        let path = Path::new(OsStr::from_bytes(path));
        path.file_name()?;
        (lookup::find(caller, &self.view, libc::AT_FDCWD, path, false).ok()?).file()
    }

    fn mode(&self, path: &Path) -> Option<u32> {
        let file = self.view.outer(path).symlink_metadata();
        file.ok().map(|file| file.mode())
    }

    fn exists(&self, path: &Path) -> bool {
        self.mode(path).is_some()
    }

    fn is_me(&self) -> bool {
        let map = std::fs::read_to_string(self.caller.process().join("uid_map"));
        map.is_ok_and(|map| map.split_whitespace().next() == Some(&ME.to_string()))
    }

    fn gift(&self, path: &Path) -> Option<Gift> {
        let mut places = self.owners.places.iter();
        match places.any(|place| path.starts_with(place)) {
            true => Some(Gift::Tree),
            false => self.given().of(path),
        }
    }

    fn is_mine(&self, path: &Path) -> bool {
        matches!(self.gift(path), Some(Gift::Alone | Gift::Tree))
    }

    fn require_writable(&self, path: &Path) -> nix::Result<()> {
        let open_bits = match self.gift(path) {
            Some(Gift::Alone | Gift::Tree) => return Ok(()),
            Some(Gift::Group) => libc::S_IWGRP,
            None => libc::S_IWOTH,
        };
        let is_closed = |mode: u32| mode & open_bits == 0;
        if self.mode(path).is_some_and(is_closed) && self.is_me() {
            return Err(Errno::EACCES);
        }
        Ok(())
    }

    /// Whether this is a real file that the kernel lets nobody in the machine write.
    fn is_foreign(&self, path: &Path) -> bool {
        let is_kernels = ["/proc", "/sys"].iter().any(|top| path.starts_with(top));
        let file = self.view.outer(path).symlink_metadata();
        !is_kernels
            && file.is_ok_and(|file| {
                let own = (geteuid().as_raw(), getegid().as_raw());
                (file.is_file() || file.is_symlink() || file.is_dir())
                    && (file.uid(), file.gid()) != own
            })
    }

    /// If this fails, the kernel refuses the call.
    fn adopt(&self, path: &Path, is_emptied: bool) {
        if self.is_foreign(path) {
            let _ = self.owners.keeper.adopt(path, is_emptied);
        }
    }

    /// For a change of the name `path`.
    fn enter_parent(&self, path: &Path) -> nix::Result<()> {
        let parent = path.parent().unwrap_or(path);
        self.require_writable(parent)?;
        self.adopt(parent, false);
        Ok(())
    }

    fn is_directory(&self, path: &Path) -> bool {
        self.mode(path)
            .is_some_and(|mode| mode & libc::S_IFMT == libc::S_IFDIR)
    }

    fn ask(&self, path: PathArgument, mode: i32) -> nix::Result<()> {
        let Some(file) = self.find(path, true) else {
            return Ok(());
        };
        self.require_writable(&file)?;
        if mode == libc::W_OK && self.is_foreign(&file) {
            return Err(FEIGNED);
        }
        Ok(())
    }

    fn link(&self, from: PathArgument, to: PathArgument) -> nix::Result<()> {
        self.find(to, false).map_or(Ok(()), |to| self.make(&to))?;
        if let Some(from) = self.find(from, false) {
            self.adopt(&from, false);
        }
        Ok(())
    }

    fn open(&self, path: PathArgument, flags: i32) -> nix::Result<()> {
        match self.look_up(path, flags & (libc::O_EXCL | libc::O_NOFOLLOW) == 0) {
            Found::Inherited {
                is_for_reading: true,
            } if flags & WRITING != 0 => Err(Errno::EROFS),
            Found::File(file) if flags & WRITING != 0 && self.exists(&file) => {
                self.require_writable(&file)?;
                self.adopt(&file, flags & libc::O_TRUNC != 0);
                Ok(())
            }
            Found::File(file) | Found::Vacant(file) if flags & libc::O_CREAT != 0 => {
                self.make(&file)
            }
            _ => Ok(()),
        }
    }

    fn make(&self, path: &Path) -> nix::Result<()> {
        if self.exists(path) {
            // `mkdir -p` enters it next, and would not see an overlay that came later.
            if self.is_directory(path) && self.require_writable(path).is_ok() {
                self.adopt(path, false);
            }
            return Ok(());
        }
        self.enter_parent(path)?;
        if self.gift(path.parent().unwrap_or(path)) == Some(Gift::Tree) {
            return Ok(());
        }
        if self.is_me() {
            self.given().set(path, Some(Gift::Tree));
        } else if self.caller.name() != "mv" {
            // What `mv` has to copy keeps the owner that its failed rename has noted.
            self.given().forget(path);
        }
        Ok(())
    }

    fn remove(&self, path: &Path) -> nix::Result<()> {
        match self.exists(path) {
            true => self.enter_parent(path),
            false => Ok(()),
        }
    }

    fn rename(&self, from: &Path, to: &Path) -> nix::Result<()> {
        // `mv FILE DIRECTORY` tries this first, to learn what its last argument is.
        let is_picky = self.caller.request.number == libc::SYS_renameat2
            && self.caller.argument(4) as u32 & libc::RENAME_NOREPLACE != 0;
        if is_picky && self.exists(to) {
            return Ok(());
        }
        for path in [from, to] {
            self.enter_parent(path)?;
        }
        if !self.is_directory(from) {
            self.adopt(from, false);
        }
        let has_entries = |mut entries: std::fs::ReadDir| entries.next().is_some();
        let must_fail = self.is_directory(to)
            && (!self.is_directory(from) || self.view.outer(to).read_dir().is_ok_and(has_entries));
        if must_fail || self.gift(to.parent().unwrap_or(to)) == Some(Gift::Tree) {
            return Ok(());
        }
        let gift = self.gift(from);
        let mut given = self.given();
        given.carry(from, to);
        given.set(to, gift);
        Ok(())
    }

    fn change_attribute(&self) -> nix::Result<()> {
        // Root may enter where the guard may not, and its `chown` must succeed there too.
        let (file, is_time) = match attributes::target(self.caller, &self.view) {
            Ok((Found::File(file), is_time)) => (file, is_time),
            // Entry points open their output to other users.
            Ok((Found::Inherited { .. }, _)) => return Err(FEIGNED),
            Err(Errno::EACCES) => (PathBuf::new(), false),
            _ => return Ok(()),
        };
        let mut chowns = CHOWNS.iter();
        if let Some(&(_, place)) = chowns.find(|(number, _)| *number == self.caller.request.number)
        {
            let ids = [place, place + 1].map(|place| self.caller.argument(place) as u32);
            return self.chown(&file, ids);
        }
        // The devices are read-only, because they are the real ones.
        if is_time && DEVICES.iter().any(|device| file == Path::new(device)) {
            return Err(FEIGNED);
        } else if is_time {
            self.require_writable(&file)?;
        } else if !self.is_mine(&file) && self.exists(&file) && self.is_me() {
            return Err(Errno::EPERM);
        }
        self.adopt(&file, false);
        Ok(())
    }

    fn chown(&self, file: &Path, [user, group]: [u32; 2]) -> nix::Result<()> {
        const UNCHANGED: u32 = u32::MAX;
        if self.is_me() {
            let keeps_owner = [user, group].iter().all(|id| [ME, UNCHANGED].contains(id));
            let is_permitted = keeps_owner && (self.is_mine(file) || !self.exists(file));
            return if is_permitted {
                Ok(())
            } else {
                Err(Errno::EPERM)
            };
        }
        // It sees every file as root's, and would take from `me` what it has copied.
        if self.caller.name() == "mv" {
            return Err(FEIGNED);
        }
        let old = self.gift(file);
        let gift = match (user, group) {
            (ME | UNCHANGED, _) if self.is_mine(file) => return Err(FEIGNED),
            (ME, _) => Some(Gift::Alone),
            (_, ME) => Some(Gift::Group),
            (_, UNCHANGED) => old.filter(|old| *old == Gift::Group),
            _ => None,
        };
        self.given().set(file, gift);
        Err(FEIGNED)
    }
}
