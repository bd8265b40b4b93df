//! The files that a call names and reads. Its answer holds only while those stay as they are.

use std::collections::HashSet;
use std::ffi::OsString;
use std::io;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;
use std::time::SystemTime;

use bstr::ByteSlice;

use super::privacy::{Privacy, is_owners_only};
use super::reach::Reach;
use super::reads::Reads;
use super::snapshot::{Node, Tree, is_git_directory};
use crate::mock::effects::Action;
use crate::mock::{SAMPLE_BYTES, SeenChange, Transcript};

/// How gzip, zip, bzip2, xz, zstd, 7z, lz4 and compress start.
const PACKED: [&[u8]; 8] = [
    b"\x1f\x8b",
    b"PK\x03\x04",
    b"BZh",
    b"\xfd7zXZ",
    b"\x28\xb5\x2f\xfd",
    b"7z\xbc\xaf",
    b"\x04\x22\x4d\x18",
    b"\x1f\x9d",
];
const TAR_MARK: (usize, &[u8]) = (257, b"ustar");
/// What an archive may add for each file.
const PADDING_BYTES: u64 = 16 << 10;

pub(super) struct Sources<'a> {
    pub reach: &'a Reach<'a>,
    pub privacy: &'a Privacy<'a>,
    /// What the call may have read, as it found that.
    pub tree: &'a Tree,
    pub reads: &'a Reads,
    /// When the sandbox was made.
    pub started: SystemTime,
}

impl Sources<'_> {
    /// The files at and below the call's arguments that it may have read. A repository is an
    /// origin, without which a clone must replay.
    fn named(&self) -> impl Iterator<Item = (&Path, &Node)> {
        let is_in_origin = |path: &Path| {
            let has = |top: &Path, name| self.tree.contains_key(&top.join(name));
            let is_repository =
                |top: &Path| has(top, ".git") || has(top, "refs") && has(top, "objects");
            path.ancestors().any(is_git_directory)
                || (self.arguments_above(path)).any(|top| !self.is_top(top) && is_repository(top))
        };
        let files = self.tree.iter().map(|(path, node)| (path.as_path(), node));
        files.filter(move |(path, node)| {
            node.file.is_file()
                && self.arguments_above(path).next().is_some()
                && !is_in_origin(path)
        })
    }

    fn arguments_above(&self, path: &Path) -> impl Iterator<Item = &Path> {
        let named = self.reach.named.iter().map(|(_, real)| real.as_path());
        named.filter(move |real| path.starts_with(real))
    }

    /// Whether the whole project is below `path`, with the page itself.
    fn is_top(&self, path: &Path) -> bool {
        let scene = self.reach.scene;
        Path::new(&scene.workdir).starts_with(path) || Path::new(&scene.project).starts_with(path)
    }

    fn is_new(&self, node: &Node) -> bool {
        node.file.modified().is_ok_and(|time| time >= self.started)
    }

    /// What a replay must find. `edited` are the files of which `changes` keep something.
    pub(super) fn reads(&self, changes: &[SeenChange], edited: &[&Path]) -> Vec<SeenChange> {
        let changed: HashSet<_> = changes.iter().map(|change| &change.path).collect();
        let (mut written, mut taken) = (HashSet::new(), HashSet::new());
        for change in changes {
            written.extend(change.action.content());
            // A replay takes these from the file as it is then.
            if let Action::Copy { from, .. } | Action::Rename { from } = &change.action {
                taken.insert(Path::new(from));
            }
        }
        let is_source = |(path, node): &(&Path, &Node)| {
            let is_unchanged = !changed.contains(&OsString::from(path));
            let is_copied = node
                .content
                .as_ref()
                .is_some_and(|old| written.contains(old));
            let was_read = match self.reads.get(*path) {
                Some(_) => self.arguments_above(path).any(|top| !self.is_top(top)),
                None => is_unchanged && self.arguments_above(path).any(|top| top == *path),
            };
            let is_anywhere = self.is_new(node)
                || self.reach.is_throwaway(path)
                || path.starts_with(&self.reach.scene.project);
            (was_read || is_copied && is_unchanged)
                && is_anywhere
                && !taken.contains(path)
                && !edited.contains(path)
                && !path.as_os_str().as_bytes().contains_str(".mocks")
                && !self.privacy.is_private(path, node)
        };
        let named = self.named().filter(is_source);
        let edited = edited
            .iter()
            .filter_map(|path| Some((*path, self.tree.get(*path)?)));
        let edited = edited.filter(|(path, _)| !path.ancestors().any(is_git_directory));
        let reads = edited.map(|(path, node)| self.read(path, node, true));
        reads
            .chain(named.map(|(path, node)| self.read(path, node, false)))
            .collect()
    }

    fn read(&self, path: &Path, node: &Node, is_edited: bool) -> SeenChange {
        let is_text =
            |text: &&Vec<u8>| text.len() <= SAMPLE_BYTES && text.is_utf8() && !text.contains(&0);
        let text = node.content.as_ref().filter(is_text);
        // An archive or a program that the page has just made is seldom the same twice.
        let is_repeatable = is_edited || text.is_some() || !self.is_new(node);
        let shown = text.filter(|_| !is_owners_only(node)).cloned();
        SeenChange {
            path: path.into(),
            action: Action::Read {
                text: shown.map(OsString::from_vec),
            },
            before: self
                .privacy
                .fingerprint(path, node)
                .filter(|_| is_repeatable),
            after: None,
        }
    }

    /// Fails if the call may have packed a private file, in which form no secret can be found.
    pub(super) fn check_archives(&self, transcript: &Transcript) -> io::Result<()> {
        let is_archive = |bytes: &&Vec<u8>| {
            let (offset, mark) = TAR_MARK;
            PACKED.iter().any(|start| bytes.starts_with(start))
                || bytes
                    .get(offset..)
                    .is_some_and(|rest| rest.starts_with(mark))
        };
        let Some(smallest) = transcript.answers().filter(is_archive).map(Vec::len).min() else {
            return Ok(());
        };
        let mut private = self
            .named()
            .filter(|(path, node)| self.privacy.is_private(path, node));
        // A larger one has come from elsewhere, and the private file was a key, as with `scp -i`.
        let room: u64 = self
            .named()
            .map(|(_, node)| 2 * node.file.len() + PADDING_BYTES)
            .sum();
        match private.next().filter(|_| smallest as u64 <= room) {
            Some((path, _)) => Err(super::privacy::would_hold(path)),
            None => Ok(()),
        }
    }
}
