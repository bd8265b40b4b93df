//! Makes a copy of the project, with what is still untouched of an earlier one.
//!
//! The kernel sets a file's change time at every write, and no program can set it back. So a file
//! whose stamp is the same is as it was copied, whatever its size and modification time say.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::WorkspaceError;
use super::links::{Redirector, WriteAccess};
use super::listing::Listing;
use super::programs;
use crate::os::path::real;
use crate::os::stamp::Stamp;
use crate::os::{executable, interrupt};

const OWNER_ACCESS: u32 = 0o700;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct CopyStamp {
    stamp: Stamp,
    /// On tmpfs a write through `mmap` can leave only this behind.
    accessed: Option<(i64, i64)>,
}

impl CopyStamp {
    fn of(file: &Metadata) -> Self {
        Self {
            stamp: Stamp::of(file),
            accessed: file.is_file().then(|| (file.atime(), file.atime_nsec())),
        }
    }
}

/// A file or directory of a copy, as it was handed out.
#[derive(Debug)]
pub(crate) struct Copied {
    original: Stamp,
    copy: CopyStamp,
    entries: BTreeMap<OsString, Copied>,
}

/// A part of an earlier copy, and where it is now.
pub(crate) struct Earlier {
    pub copied: Copied,
    pub path: PathBuf,
}

pub(crate) struct Copier<'a> {
    project: &'a Path,
    copy: &'a Path,
    /// Takes what cannot stay. It is on the same file system.
    trash: &'a Path,
    discarded: usize,
    /// Each original with its copy.
    links: Vec<(PathBuf, PathBuf)>,
    /// The directories whose modes would keep their links from being redirected.
    closed: Vec<(PathBuf, Permissions)>,
    /// The programs whose surroundings are too large to copy.
    uprooted: Vec<PathBuf>,
    /// The latest change time in the copy.
    pub newest: Duration,
}

impl<'a> Copier<'a> {
    pub(crate) fn new(project: &'a Path, copy: &'a Path, trash: &'a Path) -> Self {
        Self {
            project,
            copy,
            trash,
            discarded: 0,
            links: Vec::new(),
            closed: Vec::new(),
            uprooted: Vec::new(),
            newest: Duration::ZERO,
        }
    }

    /// `programs` are copied even if they are ignored.
    pub(crate) fn run(
        &mut self,
        programs: &BTreeSet<PathBuf>,
        earlier: Option<Earlier>,
    ) -> Result<Copied, WorkspaceError> {
        let failed = |cause| copy_error(self.project, cause);
        let mut listing = Listing::of(self.project).map_err(failed)?;
        self.uprooted = listing.add_programs(self.project, programs);
        let original = self.project.metadata().map_err(failed)?;
        self.directory(self.project, &original, &listing, self.copy, earlier)
    }

    /// Nothing, for what is neither a file, a directory nor a link.
    fn entry(
        &mut self,
        source: &Path,
        listing: &Listing,
        target: &Path,
        earlier: Option<Earlier>,
    ) -> Result<Option<Copied>, WorkspaceError> {
        let original = source.symlink_metadata();
        if let Ok(original) = &original
            && original.is_dir()
        {
            return self
                .directory(source, original, listing, target, earlier)
                .map(Some);
        }
        match self.file(source, original, target, earlier) {
            // Another document may be at work in the original.
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
            result => result.map_err(|cause| copy_error(source, cause)),
        }
    }

    fn directory(
        &mut self,
        source: &Path,
        original: &Metadata,
        listing: &Listing,
        target: &Path,
        earlier: Option<Earlier>,
    ) -> Result<Copied, WorkspaceError> {
        let failed = |cause| copy_error(source, cause);
        let mut earlier = self
            .place_directory(listing, target, earlier)
            .map_err(failed)?;
        let mut entries = BTreeMap::new();
        for (name, listing) in listing.0.iter().take_while(|_| !interrupt::happened()) {
            let earlier = earlier.as_mut().and_then(|directory| {
                Some(Earlier {
                    copied: directory.copied.entries.remove(name)?,
                    path: directory.path.join(name),
                })
            });
            if let Some(copied) =
                self.entry(&source.join(name), listing, &target.join(name), earlier)?
            {
                entries.insert(name.clone(), copied);
            }
        }
        let copy = self.give_mode(target, original).map_err(failed)?;
        Ok(Copied {
            original: Stamp::of(original),
            copy: self.stamp(&copy),
            entries,
        })
    }

    fn give_mode(&mut self, directory: &Path, original: &Metadata) -> io::Result<Metadata> {
        let mode = original.mode() | OWNER_ACCESS;
        if mode != original.mode() {
            self.closed
                .push((directory.to_owned(), original.permissions()));
        }
        let copy = directory.symlink_metadata()?;
        if copy.mode() == mode {
            return Ok(copy);
        }
        fs::set_permissions(directory, Permissions::from_mode(mode))?;
        directory.symlink_metadata()
    }

    /// Puts a directory at `target`, and returns where the entries of the earlier one are. One that
    /// was changed in any way is replaced, because no stamp says how.
    fn place_directory(
        &mut self,
        listing: &Listing,
        target: &Path,
        earlier: Option<Earlier>,
    ) -> io::Result<Option<Earlier>> {
        let Some(mut earlier) = earlier else {
            return fs::create_dir(target).map(|()| None);
        };
        let found = earlier
            .path
            .symlink_metadata()
            .ok()
            .filter(Metadata::is_dir);
        let is_untouched = found.as_ref().map(CopyStamp::of) == Some(earlier.copied.copy);
        if is_untouched && earlier.copied.entries.keys().eq(listing.0.keys()) {
            earlier.move_to(target)?;
            return Ok(Some(earlier));
        }
        self.clear(target, &mut earlier)?;
        fs::create_dir(target)?;
        Ok(found.map(|_| earlier))
    }

    fn file(
        &mut self,
        source: &Path,
        original: io::Result<Metadata>,
        target: &Path,
        earlier: Option<Earlier>,
    ) -> io::Result<Option<Copied>> {
        if let Some(mut earlier) = earlier {
            if original
                .as_ref()
                .is_ok_and(|original| earlier.is_copy_of(original))
            {
                if earlier.move_to(target)? {
                    earlier.copied.copy = self.stamp(&target.symlink_metadata()?);
                }
                return Ok(Some(earlier.copied));
            }
            self.clear(target, &mut earlier)?;
        }
        let original = original?;
        let copy = if original.is_file() {
            copy_file(source, &original, target)?
        } else if original.is_symlink() {
            self.copy_link(source, target)?
        } else {
            return Ok(None);
        };
        Ok(Some(Copied {
            original: Stamp::of(&original),
            copy: self.stamp(&copy),
            entries: BTreeMap::new(),
        }))
    }

    fn copy_link(&mut self, source: &Path, target: &Path) -> io::Result<Metadata> {
        let written = source.read_link()?;
        match written.strip_prefix(self.project) {
            Ok(inside) => symlink(self.copy.join(inside), target)?,
            Err(_) => symlink(written, target)?,
        }
        self.links.push((source.to_owned(), target.to_owned()));
        target.symlink_metadata()
    }

    /// Call it after `run`. A directory that it changes counts as touched next time.
    pub(crate) fn finish(self, access: WriteAccess) -> Result<(), WorkspaceError> {
        let mut redirector = Redirector::new(self.project, self.copy, access);
        for (original, link) in &self.links {
            redirector
                .redirect(original, link)
                .map_err(|cause| copy_error(original, cause))?;
        }
        // A real program may write beside itself.
        for program in self
            .uprooted
            .iter()
            .filter(|_| access.shields(&real(self.project)))
        {
            programs::launch_original(program, self.project, self.copy)
                .map_err(|cause| copy_error(&self.project.join(program), cause))?;
        }
        for (directory, mode) in self.closed {
            fs::set_permissions(&directory, mode).map_err(|cause| copy_error(&directory, cause))?;
        }
        Ok(())
    }

    /// Moves `earlier` to the trash, if it is in the way.
    fn clear(&mut self, target: &Path, earlier: &mut Earlier) -> io::Result<()> {
        if earlier.path == target {
            self.discarded += 1;
            earlier.move_to(&self.trash.join(self.discarded.to_string()))?;
        }
        Ok(())
    }

    fn stamp(&mut self, copy: &Metadata) -> CopyStamp {
        self.newest = self.newest.max(Stamp::of(copy).changed);
        CopyStamp::of(copy)
    }
}

impl Earlier {
    /// A link is always made anew, because the copy that it may point into has moved.
    fn is_copy_of(&self, original: &Metadata) -> bool {
        let is_untouched = |file: Metadata| CopyStamp::of(&file) == self.copied.copy;
        original.is_file()
            && Stamp::of(original) == self.copied.original
            && self.path.symlink_metadata().is_ok_and(is_untouched)
    }

    /// Returns whether it was elsewhere.
    fn move_to(&mut self, target: &Path) -> io::Result<bool> {
        if self.path == target {
            return Ok(false);
        }
        fs::rename(&self.path, target)?;
        self.path = target.to_owned();
        Ok(true)
    }
}

/// The modification time is kept for make.
pub(super) fn copy_file(source: &Path, original: &Metadata, target: &Path) -> io::Result<Metadata> {
    executable::writing(|| fs::copy(source, target))?;
    let copy = File::open(target)?;
    copy.set_modified(original.modified()?)?;
    copy.metadata()
}

fn copy_error(path: &Path, cause: io::Error) -> WorkspaceError {
    WorkspaceError::Copy {
        path: path.to_owned(),
        cause,
    }
}
