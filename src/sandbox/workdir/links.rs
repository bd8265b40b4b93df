//! Keeps a write through a symbolic link of a copy from reaching a real file.
//!
//! A link into the project leads to the same place in the copy. One that leads elsewhere stays
//! where confinement shields its end, and otherwise leads to a copy of that end.

use std::collections::HashMap;
use std::fs::{self, Metadata};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use nix::unistd::{AccessFlags, access, geteuid};

use super::copy::copy_file;
use crate::os::path::{destination, is_same_file, real};
use crate::os::temp::is_scratch;

/// The limits for all that the links of one copy lead to.
const MOST_FILES: usize = 20_000;
const MOST_BYTES: u64 = 512 << 20;

/// Which real files a process in the copy could write to.
#[derive(Clone, Copy, Default)]
pub(crate) struct WriteAccess<'a> {
    /// Nothing, if writes are not confined.
    pub writable: Option<&'a [PathBuf]>,
    /// The user has said that these are to be written to.
    pub permitted: &'a [PathBuf],
}

impl WriteAccess<'_> {
    /// Whether confinement keeps every write from `end`, and from all below it.
    pub(super) fn shields(&self, end: &Path) -> bool {
        let overlaps = |open: &PathBuf| end.starts_with(open) || open.starts_with(end);
        self.writable.is_some_and(|open| !open.iter().any(overlaps))
    }

    fn leaves_unharmed(&self, end: &Path) -> bool {
        let is_beyond_user = |file: Metadata| {
            let is_special = !file.is_file() && !file.is_dir();
            let is_anothers = file.is_file() && file.uid() != geteuid().as_raw();
            is_special || is_anothers && access(end, AccessFlags::W_OK).is_err()
        };
        self.shields(end)
            || self
                .permitted
                .iter()
                .any(|path| end.starts_with(real(path)))
            || end.metadata().is_ok_and(is_beyond_user)
    }
}

pub(super) fn holder_for(copy: &Path) -> PathBuf {
    copy.with_added_extension("outside")
}

pub(crate) struct Redirector<'a> {
    project: PathBuf,
    copy: &'a Path,
    access: WriteAccess<'a>,
    /// Holds what stands in for the files outside the project.
    holder: PathBuf,
    /// By the real path that each stands for.
    stand_ins: HashMap<PathBuf, PathBuf>,
    files: usize,
    bytes: u64,
}

impl<'a> Redirector<'a> {
    pub(crate) fn new(project: &Path, copy: &'a Path, access: WriteAccess<'a>) -> Self {
        Self {
            project: real(project),
            copy,
            access,
            holder: holder_for(copy),
            stand_ins: HashMap::new(),
            files: 0,
            bytes: 0,
        }
    }

    /// `link` is the copy of the link `original`. All other links are in the copy by now.
    pub(crate) fn redirect(&mut self, original: &Path, link: &Path) -> io::Result<()> {
        let (Some(present), Some(end)) = (destination(link), destination(original)) else {
            return Ok(());
        };
        if present.starts_with(self.copy) || present.starts_with(&self.holder) {
            return Ok(());
        }
        // A relative link may reach the project only from where the copy is.
        let leads_back = below(&self.project, &present).is_some();
        let target = self.target_for(if leads_back { &present } else { &end })?;
        if target == present {
            return Ok(());
        }
        fs::remove_file(link)?;
        symlink(target, link)
    }

    fn target_for(&mut self, end: &Path) -> io::Result<PathBuf> {
        if let Some(place) = self.known_place(end) {
            return Ok(place);
        }
        let slot = self.holder.join(self.stand_ins.len().to_string());
        fs::create_dir_all(&slot)?;
        let stand_in = slot.join(end.file_name().unwrap_or("root".as_ref()));
        self.stand_ins.insert(end.to_owned(), stand_in.clone());
        self.copy_tree(end, &stand_in)?;
        Ok(stand_in)
    }

    /// What a link to `end` may lead to, without anything more being copied.
    fn known_place(&self, end: &Path) -> Option<PathBuf> {
        if let Some(inside) = below(&self.project, end) {
            return Some(self.copy.join(inside).components().collect());
        }
        if self.may_stay(end) {
            return Some(end.to_owned());
        }
        end.ancestors().find_map(|ancestor| {
            let rest = end.strip_prefix(ancestor).ok()?;
            Some(
                self.stand_ins
                    .get(ancestor)?
                    .join(rest)
                    .components()
                    .collect(),
            )
        })
    }

    /// The way down from a directory above the project must end in the copy.
    fn may_stay(&self, end: &Path) -> bool {
        self.access.leaves_unharmed(end) && below(end, &self.project).is_none()
    }

    fn copy_tree(&mut self, source: &Path, target: &Path) -> io::Result<()> {
        // A write through a link to nothing makes the file.
        let Ok(original) = source.metadata() else {
            return Ok(());
        };
        self.count(source, &original)?;
        if !original.is_dir() {
            return match copy_file(source, &original, target) {
                Err(error) if error.kind() == io::ErrorKind::PermissionDenied => Ok(()),
                result => result.map(drop),
            };
        }
        fs::create_dir(target)?;
        for entry in source.read_dir().into_iter().flatten().flatten() {
            let (path, place) = (entry.path(), target.join(entry.file_name()));
            let is_elsewhere = path.is_symlink()
                || self.stand_ins.contains_key(&path)
                || is_same_file(&path, &self.project)
                || self.may_stay(&path);
            if is_elsewhere {
                if let Some(end) = destination(&path) {
                    symlink(self.target_for(&end)?, place)?;
                }
            } else if !is_scratch(&path) {
                self.copy_tree(&path, &place)?;
            }
        }
        fs::set_permissions(target, fs::Permissions::from_mode(original.mode()))
    }

    fn count(&mut self, path: &Path, file: &Metadata) -> io::Result<()> {
        self.files += 1;
        self.bytes += file.len();
        if self.files <= MOST_FILES && self.bytes <= MOST_BYTES {
            return Ok(());
        }
        Err(io::Error::other(format!(
            "a write through it would reach real files such as {}, and those are more than \
             {MOST_FILES} or {} MiB, which is the limit; name the link in an ignore file, or its \
             end with --isolate-write",
            path.display(),
            MOST_BYTES >> 20
        )))
    }
}

/// The rest of `path` after `directory`, which may have another name there, as under a bind mount.
fn below(directory: &Path, path: &Path) -> Option<PathBuf> {
    let mut ancestors = path.ancestors();
    let same = ancestors.find(|ancestor| is_same_file(ancestor, directory))?;
    path.strip_prefix(same).ok().map(Path::to_owned)
}
