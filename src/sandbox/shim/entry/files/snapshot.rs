//! The files below some roots at one moment.

use std::collections::{BTreeMap, VecDeque};
use std::fs::{self, Metadata};
use std::io;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::reach::{Reach, Root};
use crate::os::birth::birth;
use crate::os::stamp::Stamp;
use crate::os::temp::is_scratch;
use crate::sandbox::shim::entry::record::MOST_BYTES;

/// How much of the files that a call might change is read beforehand, the nearest first.
const KEPT_BYTES: u64 = 128 << 20;
/// A named directory with more entries than this is only looked at from above.
const MOST_NAMED_ENTRIES: usize = 20_000;

#[derive(Clone)]
pub(super) struct Node {
    pub file: Metadata,
    pub identity: Identity,
    /// Of a file or a link, if it was read.
    pub content: Option<Vec<u8>>,
}

pub(super) type Tree = BTreeMap<PathBuf, Node>;

pub(super) struct Snapshot {
    pub tree: Tree,
    roots: Vec<Root>,
}

impl Snapshot {
    /// With as much content as is kept.
    pub(super) fn before(reach: &Reach) -> Self {
        let mut roots = reach.roots();
        let mut files = Vec::new();
        for root in &mut roots {
            let is_own = root.path == reach.scene.workdir || reach.is_throwaway(&root.path);
            let limit = if is_own {
                usize::MAX
            } else {
                MOST_NAMED_ENTRIES
            };
            let mut found = list(root, reach, None, limit);
            if found.len() >= limit {
                root.is_shallow = true;
                found = list(root, reach, None, usize::MAX);
            }
            files.extend(found);
        }
        // Within one tick, a second write would leave a file's times as they are.
        if let Some(newest) = files
            .iter()
            .map(|(_, file)| Stamp::of(file))
            .max_by_key(|stamp| stamp.changed)
        {
            std::thread::sleep(newest.time_in_doubt());
        }
        files.sort_by_key(|(path, _)| (!reach.is_named(path), path.components().count()));
        let mut room = KEPT_BYTES;
        let mut tree = Tree::new();
        for (path, file) in files {
            let fits = !file.is_dir() && file.len() <= room.min(MOST_BYTES as u64);
            let content = fits.then(|| read(&path, &file).ok()).flatten();
            room -= if fits { file.len() } else { 0 };
            let identity = identity(&path, &file);
            tree.insert(
                path,
                Node {
                    file,
                    identity,
                    content,
                },
            );
        }
        Self { tree, roots }
    }

    /// The same places now, without content.
    pub(super) fn after(&self, reach: &Reach) -> Tree {
        let found = self
            .roots
            .iter()
            .flat_map(|root| list(root, reach, Some(&self.tree), usize::MAX));
        found
            .map(|(path, file)| {
                let node = Node {
                    identity: identity(&path, &file),
                    file,
                    content: None,
                };
                (path, node)
            })
            .collect()
    }
}

/// The content of a file, or the target of a link.
pub(super) fn read(path: &Path, file: &Metadata) -> io::Result<Vec<u8>> {
    if file.is_symlink() {
        Ok(path.read_link()?.into_os_string().into_vec())
    } else {
        fs::read(path)
    }
}

/// A number of an inode alone is soon used again.
pub(super) type Identity = (u64, u64, Option<SystemTime>, u32);

pub(super) fn identity(path: &Path, file: &Metadata) -> Identity {
    (file.dev(), file.ino(), birth(path, file), file.mode() >> 12)
}

pub(super) fn is_git_directory(path: &Path) -> bool {
    path.file_name()
        .is_some_and(|name| name.eq_ignore_ascii_case(".git"))
}

/// The files, links and directories from `root` down, on its file system. `before` is the earlier
/// listing, if this is the second.
fn list(
    root: &Root,
    reach: &Reach,
    before: Option<&Tree>,
    limit: usize,
) -> Vec<(PathBuf, Metadata)> {
    let Ok(top) = root.path.symlink_metadata() else {
        return Vec::new();
    };
    let device = top.dev();
    let mut files = Vec::new();
    let mut waiting = VecDeque::from([(root.path.clone(), top)]);
    while let Some((path, file)) = waiting.pop_front().filter(|_| files.len() < limit) {
        let is_new = before.is_some_and(|tree| !tree.contains_key(&path));
        // A repository of the user's is nothing that a replay may write into.
        let is_repository = is_git_directory(&path) && !reach.is_throwaway(&path);
        let is_open = path == root.path || is_new || !root.is_shallow && !is_repository;
        if file.is_dir() && file.dev() == device && is_open {
            for entry in path.read_dir().into_iter().flatten().flatten() {
                if !is_scratch(&entry.path()) {
                    waiting.extend(entry.metadata().map(|file| (entry.path(), file)));
                }
            }
        }
        if file.is_dir() || file.is_file() || file.is_symlink() {
            files.push((path, file));
        }
    }
    files
}
