//! A machine's files as its keeper knows them: what they were at first, and how root changes them.

use std::collections::HashSet;
use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::{Path, PathBuf};

use super::mounts::{self, Handle};
use crate::os::text_file;
use crate::sandbox::changes::{Tree, content_digest};
use crate::sandbox::files::FileEdit;

#[derive(Default)]
pub(super) struct Disk {
    /// Each after those that it lies in.
    pub trees: Vec<Tree>,
    /// The sandbox's directory.
    pub private: PathBuf,
    /// For the uppers that are added while a case runs.
    pub later: PathBuf,
    /// The real files and links that are in no overlay.
    pub inherited: HashSet<PathBuf>,
    /// The lower directories of the trees are reached through these.
    pub handles: Vec<Handle>,
}

/// Where `path` is, if a last link is not followed.
pub(super) fn own_place(path: &Path) -> io::Result<PathBuf> {
    match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) => Ok(parent.canonicalize()?.join(name)),
        _ => path.canonicalize(),
    }
}

/// Also a file that is bound there. It need not exist.
pub(super) fn remove_file(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        Err(error) if error.kind() == ErrorKind::ResourceBusy => {
            mounts::detach(path)?;
            fs::remove_file(path)
        }
        result => result,
    }
}

/// An overlay cannot copy up a file whose owner has no number here, but it can replace it.
fn replace_by_copy(path: &Path, is_emptied: bool) -> io::Result<()> {
    let file = path.symlink_metadata()?;
    let directory = path.parent().unwrap_or(path);
    if file.is_symlink() {
        let target = path.read_link()?;
        remove_file(path)?;
        return symlink(target, path);
    }
    text_file::require_regular(path)?;
    let mut copy = tempfile::NamedTempFile::new_in(directory)?;
    match File::open(path) {
        Err(_) if is_emptied || file.len() == 0 => {}
        original => drop(io::copy(&mut original?, &mut copy)?),
    }
    copy.as_file().set_permissions(file.permissions())?;
    copy.as_file().set_modified(file.modified()?)?;
    // It may be bound there.
    let _ = mounts::detach(path);
    copy.persist(path).map(drop).map_err(|error| error.error)
}

pub(super) fn edit(path: &Path, edit: &FileEdit) -> io::Result<()> {
    match edit.apply(path) {
        Err(error) if is_refusal(&error) => {
            let is_emptied = !matches!(edit, FileEdit::Append(_));
            let adopted = path
                .canonicalize()
                .and_then(|path| replace_by_copy(&path, is_emptied));
            adopted.map_err(|_| error)?;
            edit.apply(path)
        }
        result => result,
    }
}

impl Disk {
    /// Lets root write to a real file or directory of another user or group.
    pub(super) fn adopt(&mut self, path: &Path, is_emptied: bool) -> io::Result<()> {
        if path.symlink_metadata()?.is_dir() {
            return self.open(path);
        }
        self.open(path.parent().unwrap_or(path))?;
        replace_by_copy(path, is_emptied)
    }

    /// Gives a directory that no skeleton has an overlay of its own, whose top is root's.
    fn open(&mut self, directory: &Path) -> io::Result<()> {
        let file = directory.symlink_metadata()?;
        if (file.uid(), file.gid()) == (0, 0) {
            return Ok(());
        }
        // Overlays stack only two deep. Nothing was written here, so the one below shows the same.
        let lower = match self.locate(directory) {
            Some((tree, rest)) if tree.upper.starts_with(&self.later) => tree.lowers[0].join(rest),
            _ => directory.to_owned(),
        };
        let lower = Handle::open(&lower)?;
        let mut inner = mounts::mount_points()?;
        inner.retain(|mount| mount.starts_with(directory));
        inner.sort();
        inner.dedup_by(|later, earlier| later.starts_with(earlier));
        let covered: io::Result<Vec<_>> = inner.iter().map(|mount| Handle::open(mount)).collect();
        let covered = covered?;

        let upper = self.later.join(format!("upper-{}", self.handles.len()));
        let (top, lowers) = (directory.to_owned(), vec![lower.path()]);
        self.handles.push(lower);
        fs::create_dir_all(&upper)?;
        fs::set_permissions(&upper, file.permissions())?;
        mounts::overlay(&lowers, &upper, directory)?;
        let place = self
            .trees
            .iter()
            .position(|tree| tree.top.starts_with(directory));
        let place = place.unwrap_or(self.trees.len());
        self.trees.insert(place, Tree { top, upper, lowers });
        let mut again = covered.iter().zip(&inner);
        again.try_for_each(|(handle, mount)| mounts::bind(&handle.path(), mount))
    }

    /// What is not there is hidden already.
    pub(super) fn hide(&mut self, path: &Path) -> io::Result<()> {
        let Ok(file) = path.symlink_metadata() else {
            return Ok(());
        };
        let path = own_place(path)?;
        if !file.is_dir() {
            return remove_file(&path);
        }
        let mut below = mounts::mount_points()?;
        below.retain(|mount| mount.starts_with(&path));
        if below.iter().any(|mount| self.is_vital(mount)) {
            return Err(io::Error::other("shimdoc needs what is in it"));
        }
        for mount in below.iter().rev() {
            // One that another covers has gone with that.
            let _ = mounts::detach(mount);
        }
        self.trees.retain(|tree| !tree.top.starts_with(&path));
        fs::remove_dir_all(&path)
    }

    fn is_vital(&self, mount: &Path) -> bool {
        mount == Path::new("/") || mount.starts_with("/proc") || mount == self.private
    }

    /// The tree that `path` is in, and the rest of the path.
    fn locate<'p>(&self, path: &'p Path) -> Option<(&Tree, &'p Path)> {
        let mut trees = self.trees.iter().rev();
        trees.find_map(|tree| Some((tree, path.strip_prefix(&tree.top).ok()?)))
    }

    /// Whether the file or link at `path`, which leads through no link, is not what was there at
    /// first. A new time or mode is no difference.
    pub(super) fn is_new(&self, path: &Path, file: &Metadata) -> bool {
        let is_written =
            |(tree, rest): (&Tree, &Path)| tree.upper.join(rest).symlink_metadata().is_ok();
        self.locate(path).is_some_and(is_written) && self.differs(path, file, path)
    }

    /// Whether the `file` at `path` is not what was at `place` at first.
    pub(super) fn differs(&self, path: &Path, file: &Metadata, place: &Path) -> bool {
        let Some((tree, rest)) = self
            .locate(place)
            .filter(|_| !self.inherited.contains(place))
        else {
            return false;
        };
        let mut originals = tree.lowers.iter().map(|lower| lower.join(rest));
        let original = originals.find_map(|path| Some((path.symlink_metadata().ok()?, path)));
        original.is_none_or(|(old, lower)| {
            old.len() != file.len() || content_digest(&lower, &old) != content_digest(path, file)
        })
    }
}

fn is_refusal(error: &io::Error) -> bool {
    let refusals = [libc::EACCES, libc::EPERM, libc::EOVERFLOW, libc::EROFS];
    refusals.map(Some).contains(&error.raw_os_error())
}
