//! Finds the files that a recorded call wrote, by comparing the working directory before and after
//! it.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, Metadata};
use std::io;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use super::descriptors;
use super::record::{MOST_BYTES, is_git_directory, too_large};
use crate::mock::effects::{Content, MODE_BITS, WrittenFile};
use crate::os::temp::PRIVATE_PREFIX;

/// A file system's clock may tick this seldom.
const TICK: Duration = Duration::from_millis(10);

pub(crate) struct Snapshot {
    workdir: PathBuf,
    /// By their paths below the working directory.
    files: BTreeMap<PathBuf, Metadata>,
    /// The `.git` directories that the user had already. A replay must never write into those.
    repositories: HashSet<PathBuf>,
}

impl Snapshot {
    pub(crate) fn take(workdir: &Path, is_throwaway: bool) -> Self {
        let mut repositories = HashSet::new();
        let files = list(workdir, |path| {
            let is_repository = !is_throwaway && is_git_directory(path);
            if is_repository {
                repositories.insert(path.to_owned());
            }
            is_repository
        });
        // Within one tick, a second write would leave a file's times as they are.
        let is_fresh = |file: &Metadata| {
            (UNIX_EPOCH + change_time(file))
                .elapsed()
                .is_ok_and(|age| age < TICK)
        };
        if files.values().any(|file| file.is_file() && is_fresh(file)) {
            std::thread::sleep(TICK);
        }
        Self {
            workdir: workdir.to_owned(),
            files,
            repositories,
        }
    }

    pub(crate) fn had_file(&self, path: &Path) -> bool {
        self.files.get(path).is_some_and(Metadata::is_file)
    }

    /// What was created or changed since, with its content.
    pub(crate) fn changes(&self) -> io::Result<Vec<WrittenFile>> {
        let mut changed = list(&self.workdir, |path| self.repositories.contains(path));
        changed.retain(|path, now| !self.files.get(path).is_some_and(|then| is_same(then, now)));
        if changed.is_empty() {
            return Ok(Vec::new());
        }
        // As in `tool >log` or `tool | tee log`, those are another's work.
        let others = descriptors::files_being_written();
        changed.retain(|_, file| !others.contains(&(file.dev(), file.ino())));
        let size: u64 = changed
            .values()
            .filter(|file| file.is_file())
            .map(Metadata::len)
            .sum();
        if size > MOST_BYTES as u64 {
            return Err(too_large("the files that it wrote have"));
        }
        let mut files = Vec::new();
        for (path, file) in changed {
            match content(&self.workdir.join(&path), &file) {
                Ok(Some(content)) => files.push(WrittenFile { path, content }),
                Ok(None) => {}
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(error) => {
                    return Err(io::Error::other(format!(
                        "cannot read {}: {error}",
                        path.display()
                    )));
                }
            }
        }
        Ok(files)
    }
}

/// All below `top` on its file system, but for shimdoc's own directories and what `is_left_out`.
fn list(top: &Path, mut is_left_out: impl FnMut(&Path) -> bool) -> BTreeMap<PathBuf, Metadata> {
    let device = top.metadata().map(|top| top.dev()).ok();
    let mut files = BTreeMap::new();
    let mut directories = vec![PathBuf::new()];
    while let Some(directory) = directories.pop() {
        for entry in top
            .join(&directory)
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
        {
            let path = directory.join(entry.file_name());
            if entry
                .file_name()
                .as_bytes()
                .starts_with(PRIVATE_PREFIX.as_bytes())
                || is_left_out(&path)
            {
                continue;
            }
            let Ok(file) = entry.metadata() else {
                continue;
            };
            if file.is_dir() && Some(file.dev()) == device {
                directories.push(path.clone());
            }
            files.insert(path, file);
        }
    }
    files
}

/// No program can set this time back.
fn change_time(file: &Metadata) -> Duration {
    Duration::new(file.ctime().max(0) as u64, file.ctime_nsec() as u32)
}

fn is_same(then: &Metadata, now: &Metadata) -> bool {
    let has_same_content = then.len() == now.len() && change_time(then) == change_time(now);
    then.mode() == now.mode() && (now.is_dir() || has_same_content)
}

/// Nothing for a socket, a FIFO or a device.
fn content(path: &Path, file: &Metadata) -> io::Result<Option<Content>> {
    let mode = file.mode() & MODE_BITS;
    Ok(if file.is_dir() {
        Some(Content::Directory { mode })
    } else if file.is_symlink() {
        let pieces = vec![path.read_link()?.into_os_string().into_vec()];
        Some(Content::Link { pieces })
    } else if file.is_file() {
        let pieces = vec![fs::read(path)?];
        Some(Content::Inline { mode, pieces })
    } else {
        None
    })
}
