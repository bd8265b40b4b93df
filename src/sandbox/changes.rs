//! What happened to files between two moments, for the `changes` directive.
//!
//! Only what may have been touched is looked at. In a machine that is what the upper directories
//! hold or hide, and without one it is all that is in a throwaway directory.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs::{File, Metadata};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, ErrorKind, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::os::stamp::Stamp;

/// A larger file counts as changed whenever it was written. It may be sparse, and without end.
const MOST_COMPARED_BYTES: u64 = 1 << 30;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum ChangeKind {
    Made,
    Removed,
    Altered,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Change {
    pub kind: ChangeKind,
    pub path: OsString,
    pub is_directory: bool,
}

/// A tree of files that is watched.
#[derive(Debug, Clone)]
pub(super) struct Tree {
    pub top: PathBuf,
    /// Has a name for each file that was written.
    pub upper: PathBuf,
    /// What shows through where nothing was written, the uppermost first.
    pub lowers: Vec<PathBuf>,
}

impl Tree {
    pub(super) fn plain(top: PathBuf) -> Self {
        Self {
            upper: top.clone(),
            top,
            lowers: Vec::new(),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum State {
    Missing,
    Directory {
        mode: u32,
        is_empty: bool,
    },
    /// The mode says what type of file it is.
    Other {
        mode: u32,
        digest: u64,
    },
}

impl State {
    /// A directory with anything in it goes without saying.
    fn is_listed(self) -> bool {
        matches!(
            self,
            Self::Other { .. } | Self::Directory { is_empty: true, .. }
        )
    }

    fn is_directory(self) -> bool {
        matches!(self, Self::Directory { .. })
    }
}

struct Entry {
    state: State,
    /// There if any later write will change it.
    stamp: Option<Stamp>,
    /// The file that was here before anything was written.
    original: Option<PathBuf>,
}

/// The files at the last look.
#[derive(Default)]
pub(super) struct Snapshot(BTreeMap<PathBuf, Entry>);

impl Snapshot {
    /// Looks again, and returns what has changed since.
    pub(super) fn renew(&mut self, trees: &[Tree], wants_changes: bool) -> io::Result<Vec<Change>> {
        let mut new = Self::default();
        for tree in trees {
            new.add_tree(tree, self)?;
        }
        let old = std::mem::replace(self, new);
        let mut changes = Vec::new();
        if !wants_changes {
            return Ok(changes);
        }
        for path in BTreeSet::from_iter(old.0.keys().chain(self.0.keys())) {
            let now = self.0.get(path);
            let before = match (old.0.get(path), now.and_then(|now| now.original.as_ref())) {
                (Some(entry), _) => entry.state,
                (None, Some(original)) => look(original, None).map_err(|e| at(path, &e))?.0,
                (None, None) => State::Missing,
            };
            let after = now.map_or(State::Missing, |entry| entry.state);
            changes.extend(compare(before, after).map(|(kind, state)| Change {
                kind,
                path: path.into(),
                is_directory: state.is_directory(),
            }));
        }
        Ok(changes)
    }

    fn add_tree(&mut self, tree: &Tree, old: &Self) -> io::Result<()> {
        let mut waiting = vec![tree.clone()];
        while let Some(Tree { top, upper, lowers }) = waiting.pop() {
            let mut touched = names_in(&upper).map_err(|cause| at(&top, &cause))?;
            if !lowers.is_empty() {
                let shown = names_in(&top).unwrap_or_default();
                let below = lowers.iter().flat_map(|lower| names_in(lower)).flatten();
                touched.extend(below.filter(|name| !shown.contains(name)));
            }
            let is_there = self.0.get(&top).is_none_or(|top| top.state.is_directory());
            for name in touched {
                let path = top.join(&name);
                let mut originals = Vec::from_iter(lowers.iter().map(|lower| lower.join(&name)));
                originals.retain(|original| original.symlink_metadata().is_ok());
                let (state, stamp) = match is_there {
                    true => look(&path, old.0.get(&path)).map_err(|cause| at(&path, &cause))?,
                    false => (State::Missing, None),
                };
                let entry = Entry {
                    state,
                    stamp,
                    original: originals.first().cloned(),
                };
                originals.retain(|original| is_directory(original));
                if state.is_directory() || !originals.is_empty() {
                    waiting.push(Tree {
                        top: path.clone(),
                        upper: upper.join(&name),
                        lowers: originals,
                    });
                }
                self.0.insert(path, entry);
            }
        }
        Ok(())
    }
}

fn compare(before: State, after: State) -> impl Iterator<Item = (ChangeKind, State)> {
    let changes = match (before, after) {
        (State::Directory { mode: old, .. }, State::Directory { mode, .. }) if old == mode => {
            vec![]
        }
        (State::Directory { .. }, State::Directory { .. })
        | (State::Other { .. }, State::Other { .. }) => {
            Vec::from_iter((before != after).then_some((ChangeKind::Altered, after)))
        }
        _ => vec![(ChangeKind::Removed, before), (ChangeKind::Made, after)],
    };
    changes.into_iter().filter(|(_, state)| state.is_listed())
}

fn at(path: &Path, cause: &io::Error) -> io::Error {
    io::Error::other(format!("cannot read {}: {cause}", path.display()))
}

fn is_directory(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|file| file.is_dir())
}

/// None, if this is no directory or a link to one.
fn names_in(directory: &Path) -> io::Result<BTreeSet<OsString>> {
    if !is_directory(directory) {
        return Ok(BTreeSet::new());
    }
    let entries = directory.read_dir()?;
    entries.map(|entry| Ok(entry?.file_name())).collect()
}

fn look(path: &Path, earlier: Option<&Entry>) -> io::Result<(State, Option<Stamp>)> {
    let file = match path.symlink_metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok((State::Missing, None)),
        file => file?,
    };
    let mode = file.mode();
    if file.is_dir() {
        let is_empty = path.read_dir().is_ok_and(|mut all| all.next().is_none());
        return Ok((State::Directory { mode, is_empty }, None));
    }
    let stamp = Stamp::of(&file);
    if let Some(earlier) = earlier.filter(|earlier| earlier.stamp == Some(stamp)) {
        return Ok((earlier.state, earlier.stamp));
    }
    let is_settled = stamp.time_in_doubt().is_zero();
    let digest = content_digest(path, &file).unwrap_or_else(|| {
        let mut hasher = DefaultHasher::new();
        (file.len(), file.modified().ok()).hash(&mut hasher);
        hasher.finish()
    });
    Ok((State::Other { mode, digest }, is_settled.then_some(stamp)))
}

/// Of a file's content or a link's target. Nothing, if that cannot be read.
pub(super) fn content_digest(path: &Path, file: &Metadata) -> Option<u64> {
    let mut hasher = DefaultHasher::new();
    if file.is_symlink() {
        path.read_link().ok()?.as_os_str().hash(&mut hasher);
    } else if file.len() > MOST_COMPARED_BYTES {
        return None;
    } else if file.is_file() {
        let mut content = File::open(path).ok()?.take(file.len());
        let mut buffer = [0; 16 << 10];
        while let count @ 1.. = content.read(&mut buffer).ok()? {
            hasher.write(&buffer[..count]);
        }
    }
    Some(hasher.finish())
}
