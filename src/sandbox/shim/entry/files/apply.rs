//! Makes a recorded call's changes again, and destroys nothing by that.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs::{self, File, OpenOptions, Permissions};
use std::io::{self, Write};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::reach::{Reach, own_place};
use super::snapshot::{self, is_git_directory};
use crate::mock::effects::{Action, Change, FileContent, digest};
use crate::mock::text::{Gap, Text};
use crate::sandbox::shim::log::Fault;
use crate::syntax::wildcard;
use crate::syntax::words::ELLIPSIS;

/// In a stored file, these may stand for a secret.
const ZEROS: &str = "00000";
const OUTSIDE: &str = "it is outside the call's directory and the paths in its arguments";
const CHANGED: &str = "it is neither as the recorded call found it nor as that left it, and a replay \
    destroys nothing; move it away, or use --workdir temp or copy";
const OUTDATED: &str = "the recorded call read another version of it; record again, or delete \
    its `@ read` lines to accept any";
const MISSING: &str = "the recorded call read it, and it is missing";

pub(crate) struct Replay<'a> {
    pub reach: Reach<'a>,
    /// What each `...` of the rule has matched.
    pub captures: Vec<Vec<u8>>,
    /// The directory of the stored files.
    pub store: PathBuf,
}

impl Replay<'_> {
    pub(crate) fn filled(&self, text: &Text) -> Vec<u8> {
        text.filled(|gap| self.value(gap))
    }

    fn value(&self, gap: &Gap) -> Vec<u8> {
        let scene = self.reach.scene;
        let variable = |name: &str| std::env::var_os(name);
        let value = match gap {
            Gap::Workdir => Some(scene.workdir.clone()),
            Gap::Directory => Some(self.reach.directory.clone().into()),
            Gap::Home => scene.home.clone().or_else(|| variable("HOME")),
            Gap::Temporary => Some(
                scene
                    .tmp
                    .clone()
                    .unwrap_or_else(|| std::env::temp_dir().into()),
            ),
            Gap::Argument(number) => self
                .captures
                .get(number - 1)
                .cloned()
                .map(OsString::from_vec),
            Gap::Variable(name) => variable(name),
            Gap::Placeholder(text) | Gap::StandIn(text) => Some(text.into()),
            Gap::Any => None,
        };
        value.map_or(ELLIPSIS.into(), OsString::into_vec)
    }

    pub(crate) fn apply(&self, changes: &[Change]) -> Result<(), Fault> {
        let fault = |change: &Change, cause: io::Error| Fault::Replay {
            path: String::from_utf8_lossy(&self.filled(&change.path)).into_owned(),
            cause: cause.to_string(),
        };
        // An old index or branch must never replace that of the user's own repository.
        let is_in_repository = |change: &&Change| {
            let path = self.place(&change.path);
            let mut ancestors = path.ancestors();
            !self.reach.is_throwaway(&path)
                && ancestors.any(|one| is_git_directory(one) && one.exists())
        };
        let changes = Vec::from_iter(changes.iter().filter(|change| !is_in_repository(change)));
        let places = changes.iter().map(|change| self.place(&change.path));
        let old_directories = places
            .filter(|path| !self.reach.is_throwaway(path) && path.is_dir())
            .collect();
        let mut modes = Vec::new();
        for change in changes {
            let mode = self
                .make(change, &old_directories)
                .map_err(|cause| fault(change, cause))?;
            modes.extend(mode.map(|mode| (change, mode)));
        }
        // Last, because a mode may forbid writing.
        for (change, (path, mode)) in modes.into_iter().rev() {
            set_mode(&path, mode).map_err(|cause| fault(change, cause))?;
        }
        Ok(())
    }

    fn place(&self, path: &Text) -> PathBuf {
        own_place(
            &self
                .reach
                .directory
                .join(OsString::from_vec(self.filled(path))),
        )
    }

    fn reached(&self, path: &Text) -> io::Result<PathBuf> {
        let place = self.place(path);
        let is_temporary = path.gaps().next() == Some(&Gap::Temporary)
            && self
                .reach
                .scene
                .shared_tmp
                .iter()
                .any(|tmp| place.starts_with(tmp));
        if self.reach.contains(&place) || is_temporary {
            Ok(place)
        } else {
            Err(io::Error::other(OUTSIDE))
        }
    }

    /// Returns a mode that is still to be set.
    fn make(
        &self,
        change: &Change,
        old_directories: &HashSet<PathBuf>,
    ) -> io::Result<Option<(PathBuf, u32)>> {
        if let Action::Read { text } = &change.action {
            return self.check_source(change, text.as_ref()).map(|()| None);
        }
        let path = self.reached(&change.path)?;
        match &change.action {
            Action::Read { .. } => {}
            // A directory that was there before keeps its mode.
            Action::Directory { .. } if old_directories.contains(&path) && path.is_dir() => {}
            Action::Directory { mode } => {
                fs::create_dir_all(&path)?;
                return Ok(Some((path, *mode)));
            }
            Action::Mode { mode, old } => {
                let present = path.metadata()?.permissions().mode();
                // The real command may only have added a bit, and not opened the file to others.
                let has_become_private = present & 0o077 == 0 && old & 0o077 != 0;
                let is_kept = has_become_private && !self.reach.is_throwaway(&path);
                let mode = if is_kept { mode & 0o700 } else { *mode };
                // What is to be written next must be writable now.
                set_mode(&path, mode | present & 0o700)?;
                return Ok(Some((path, mode)));
            }
            Action::File { mode, content } => {
                if self.clear(&path, change, &self.shape(content)?)? {
                    create(&path, &self.bytes(content)?, *mode)?;
                }
                return Ok(Some((path, *mode)));
            }
            Action::Copy { from, mode } => {
                let bytes = fs::read(self.reached(from)?)?;
                if self.clear(&path, change, &[&bytes])? {
                    create(&path, &bytes, *mode)?;
                }
            }
            Action::Link { target } => {
                let target = self.filled(target);
                if self.clear(&path, change, &[&target])? {
                    symlink(OsString::from_vec(target), &path)?;
                }
            }
            Action::Append { offset, content } => self.append(&path, *offset, content)?,
            Action::Remove if path.symlink_metadata().is_ok_and(|file| file.is_dir()) => {
                if self.reach.is_throwaway(&path) {
                    fs::remove_dir_all(&path)?;
                } else {
                    fs::remove_dir(&path)?;
                }
            }
            Action::Remove if path.symlink_metadata().is_ok() => {
                self.clear::<&[u8]>(&path, change, &[])?;
            }
            Action::Remove => {}
            Action::Rename { from } => self.rename(&self.reached(from)?, &path, change)?,
        }
        Ok(None)
    }

    fn bytes(&self, content: &FileContent) -> io::Result<Vec<u8>> {
        match content {
            FileContent::Inline(text) => Ok(self.filled(text)),
            FileContent::Stored(digest) => fs::read(self.store.join(digest)),
        }
    }

    /// The content around its secrets, for which the real file has other text.
    fn shape(&self, content: &FileContent) -> io::Result<Vec<Vec<u8>>> {
        match content {
            FileContent::Inline(text) => Ok(text.around_unknown(|gap| match gap {
                Gap::StandIn(_) => None,
                _ => Some(self.value(gap)),
            })),
            FileContent::Stored(_) => {
                let bytes = self.bytes(content)?;
                let pieces = bytes.split_str(ZEROS);
                Ok(pieces
                    .map(|piece| piece.trim_start_with(|one| one == '0').to_vec())
                    .collect())
            }
        }
    }

    /// An answer must not hide that its source has broken since, nor bring that back.
    fn check_source(&self, change: &Change, text: Option<&Text>) -> io::Result<()> {
        let path = self.place(&change.path);
        if !path.is_file() {
            // An install replays without the directory that it came from.
            let is_origin = |real: &PathBuf| {
                let is_own =
                    real.starts_with(&self.reach.scene.workdir) || self.reach.is_throwaway(real);
                path != *real && path.starts_with(real) && !is_own && !real.exists()
            };
            let has_origin = self.reach.named.iter().any(|(_, real)| is_origin(real));
            return has_origin.then_some(()).ok_or(io::Error::other(MISSING));
        }
        let fits = if change.was.is_empty() && text.is_none() {
            path.metadata()?.len() > 0
        } else {
            let present = fs::read(path)?;
            let has_text = |text: &Text| {
                let pieces = text.around_unknown(|_| None);
                let lines = |text: &[u8]| text.find_iter("\n").count();
                lines(&pieces.concat()) == lines(&present) && wildcard::matches(&pieces, &present)
            };
            change.was.contains(&digest(&present)) || text.is_some_and(has_text)
        };
        fits.then_some(()).ok_or(io::Error::other(OUTDATED))
    }

    /// Makes room for a new file, unless the old one is as `wanted` already. The old one may be a
    /// link to one outside, so it is never written to.
    fn clear<P: AsRef<[u8]>>(
        &self,
        path: &Path,
        change: &Change,
        wanted: &[P],
    ) -> io::Result<bool> {
        let Ok(file) = path.symlink_metadata() else {
            fs::create_dir_all(path.parent().unwrap_or(path))?;
            return Ok(true);
        };
        if !self.reach.is_throwaway(path) {
            if !file.is_file() && !file.is_symlink() {
                return Err(io::Error::other(CHANGED));
            }
            let present = snapshot::read(path, &file)?;
            let is_as_before = present.is_empty() || change.was.contains(&digest(&present));
            let is_same_kind = file.is_symlink() == matches!(change.action, Action::Link { .. });
            if !is_as_before && is_same_kind && wildcard::matches(wanted, &present) {
                return Ok(false);
            } else if !is_as_before {
                return Err(io::Error::other(CHANGED));
            }
        }
        fs::remove_file(path)?;
        Ok(true)
    }

    fn append(&self, path: &Path, offset: u64, content: &FileContent) -> io::Result<()> {
        if !self.reach.is_throwaway(path) && path.is_file() {
            // The recorded call itself, or an earlier replay, has added it.
            let mut pieces = self.shape(content)?;
            pieces.push(Vec::new());
            let present = fs::read(path)?;
            if present
                .get(offset as usize..)
                .is_some_and(|rest| wildcard::matches(&pieces, rest))
            {
                return Ok(());
            }
        }
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        let mut options = OpenOptions::new();
        options
            .append(true)
            .create(true)
            .custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK);
        options.open(path)?.write_all(&self.bytes(content)?)
    }

    fn rename(&self, from: &Path, to: &Path, change: &Change) -> io::Result<()> {
        let moved = match from.symlink_metadata() {
            Err(_) if !self.reach.is_throwaway(to) && to.symlink_metadata().is_ok() => {
                return Ok(());
            }
            Err(cause) => {
                let name = from.file_name().unwrap_or_default().display();
                return Err(io::Error::other(format!("cannot rename {name}: {cause}")));
            }
            Ok(moved) => moved,
        };
        if moved.is_dir() {
            fs::create_dir_all(to.parent().unwrap_or(to))?;
        } else {
            self.clear(to, change, &[snapshot::read(from, &moved)?])?;
        }
        fs::rename(from, to)
    }
}

fn create(path: &Path, bytes: &[u8], mode: u32) -> io::Result<()> {
    let mut file = File::create_new(path)?;
    file.set_permissions(Permissions::from_mode(mode))?;
    file.write_all(bytes)
}

fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    if path.is_symlink() {
        return Err(io::Error::other("it is a symbolic link now"));
    }
    fs::set_permissions(path, Permissions::from_mode(mode))
}
