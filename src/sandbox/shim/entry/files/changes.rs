//! What a call did to files, from the snapshots before and after it.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::fs::Metadata;
use std::io;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::privacy::{Privacy, shares_text};
use super::reach::Reach;
use super::reads::{self, Reads};
use super::snapshot::{self, Node, Snapshot, Tree, identity};
use super::sources::Sources;
use crate::mock::effects::{Action, MODE_BITS};
use crate::mock::{Fingerprint, SeenChange, Transcript};
use crate::os::stamp::Stamp;
use crate::sandbox::shim::entry::descriptors;
use crate::sandbox::shim::entry::record::{MOST_BYTES, too_large};

/// What a program leaves in its home or temporary directory unasked is kept only if it is small.
const MOST_INCIDENTAL_BYTES: u64 = 1 << 20;
const CACHE: &str = ".cache";

pub(crate) struct Observer<'a> {
    reach: &'a Reach<'a>,
    pub(super) privacy: Privacy<'a>,
    pub(super) snapshot: Snapshot,
    changes: Vec<SeenChange>,
    /// The first path of each file that has been renamed.
    pub(super) origins: HashMap<PathBuf, PathBuf>,
    /// There until the call has ended.
    watch: Option<Box<dyn FnOnce() -> Reads>>,
    reads: Reads,
    /// The first path of each file whose new content keeps some of the old.
    edited: Vec<PathBuf>,
}

impl<'a> Observer<'a> {
    /// `root` is the sandbox's private directory.
    pub(crate) fn start(reach: &'a Reach<'a>, root: &'a Path) -> Self {
        let snapshot = Snapshot::before(reach);
        let privacy = Privacy::new(reach, root, &snapshot.tree);
        let files = snapshot.tree.iter().filter(|(_, node)| node.file.is_file());
        let mut files = Vec::from_iter(files.map(|(path, _)| path.as_path()));
        files.sort_by_cached_key(|path| (!reach.is_named(path), path.components().count()));
        Self {
            privacy,
            watch: Some(reads::watch(files.into_iter())),
            reads: Reads::new(),
            edited: Vec::new(),
            reach,
            snapshot,
            changes: Vec::new(),
            origins: HashMap::new(),
        }
    }

    /// Adds the changes to `transcript`, and what must stay out of it. `started` is when the sandbox
    /// was made.
    pub(crate) fn finish(
        mut self,
        transcript: &mut Transcript,
        started: SystemTime,
    ) -> io::Result<()> {
        self.reads = self.watch.take().map(|end| end()).unwrap_or_default();
        self.privacy.teach(transcript);
        // A server that ran until it was stopped has seen other commands write their files.
        if transcript.waits {
            return Ok(());
        }
        let mut before = Tree::new();
        for (path, node) in &self.snapshot.tree {
            if self.reads.get(path) != Some(&false) {
                before.insert(path.clone(), node.clone());
            }
        }
        let mut after = self.snapshot.after(self.reach);
        transcript.has_unkept_files = self.leave_out_others_work(&mut after);
        self.renames(&after);
        self.removals(&after);
        let mut room = MOST_BYTES;
        for (path, node) in &after {
            match self.write(path, &node.file) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                result => result
                    .map_err(|error| io::Error::other(format!("{}: {error}", self.shown(path))))?,
            }
            let written = self.changes.last().filter(|last| *path == last.path);
            let length = written
                .and_then(|last| last.action.content())
                .map_or(0, Vec::len);
            room = room
                .checked_sub(length)
                .ok_or_else(|| too_large("the files that it wrote have"))?;
        }
        let sources = Sources {
            reach: self.reach,
            privacy: &self.privacy,
            tree: &before,
            reads: &self.reads,
            started,
        };
        let edited = Vec::from_iter(self.edited.iter().map(PathBuf::as_path));
        transcript.changes = sources.reads(&self.changes, &edited);
        transcript.changes.append(&mut self.changes);
        sources.check_archives(transcript)
    }

    fn shown(&self, path: &Path) -> String {
        let relative = path.strip_prefix(&self.reach.directory);
        relative.unwrap_or(path).display().to_string()
    }

    /// Makes both snapshots agree on what is not to be recorded. Returns whether some of that was
    /// the call's own.
    fn leave_out_others_work(&mut self, after: &mut Tree) -> bool {
        let before = &self.snapshot.tree;
        let is_touched = |path: &Path, node: &Node| {
            before
                .get(path)
                .is_none_or(|old| Stamp::of(&old.file) != Stamp::of(&node.file))
        };
        let touched: Vec<_> = after
            .iter()
            .filter(|(path, node)| is_touched(path, node))
            .collect();
        if touched.is_empty() {
            return false;
        }
        let is_cache = |path: &Path| path.iter().any(|name| name == CACHE);
        let incidental = touched
            .iter()
            .filter(|(path, _)| !self.reach.is_meant(path) && !is_cache(path));
        let is_too_much =
            incidental.map(|(_, node)| node.file.len()).sum::<u64>() > MOST_INCIDENTAL_BYTES;
        // As in `tool >log` or `tool | tee log`.
        let others = descriptors::files_being_written();
        let is_left_out = |path: &Path, node: &Node| {
            others.contains(&(node.file.dev(), node.file.ino()))
                || !self.reach.is_meant(path) && (is_too_much || is_cache(path))
        };
        let left_out = touched
            .iter()
            .filter(|(path, node)| is_left_out(path, node));
        for path in Vec::from_iter(left_out.map(|(path, _)| (*path).clone())) {
            match self.snapshot.tree.get(&path) {
                Some(old) if old.file.is_dir() => {}
                _ => {
                    self.snapshot.tree.remove(&path);
                    after.remove(&path);
                }
            }
        }
        is_too_much
    }

    fn removals(&mut self, after: &Tree) {
        let is_gone = |path: &Path, old: &Node| {
            after
                .get(path)
                .is_none_or(|new| new.file.is_dir() != old.file.is_dir())
        };
        let tree = &self.snapshot.tree;
        let gone = Vec::from_iter(
            tree.iter()
                .filter(|(path, old)| is_gone(path, old))
                .map(|(path, _)| path.clone()),
        );
        for path in gone.iter().rev() {
            let old = self.snapshot.tree.remove(path);
            // Other programs remove their own files there all the time.
            let is_anybodys = path
                .parent()
                .is_some_and(|parent| self.reach.is_shared_tmp(parent));
            if !is_anybodys || self.reach.is_named(path) {
                let before = old.and_then(|old| self.privacy.fingerprint(path, &old));
                self.push(path, Action::Remove, before, None);
            }
        }
    }

    fn write(&mut self, path: &Path, file: &Metadata) -> io::Result<()> {
        let mode = file.mode() & MODE_BITS;
        let old = self.snapshot.tree.get(path).cloned();
        let old_mode = old.as_ref().map_or(mode, |old| old.file.mode() & MODE_BITS);
        let has_new_mode = old_mode != mode;
        let new_mode = || Action::Mode {
            mode,
            old: old_mode,
        };
        let origin = self.origins.get(path).cloned().unwrap_or(path.to_owned());
        if file.is_dir() {
            if old.is_none() {
                self.push(path, Action::Directory { mode }, None, None);
            } else if has_new_mode {
                self.push(path, new_mode(), None, None);
            }
            return Ok(());
        }
        if old
            .as_ref()
            .is_some_and(|old| Stamp::of(&old.file) == Stamp::of(file))
        {
            return Ok(());
        }
        let Some(action) = self.new_content(path, &origin, file, old.as_ref())? else {
            if has_new_mode {
                self.push(path, new_mode(), None, None);
            }
            return Ok(());
        };
        if has_new_mode && matches!(action, Action::Append { .. }) {
            self.push(path, new_mode(), None, None);
        }
        let before = old
            .as_ref()
            .and_then(|old| self.privacy.fingerprint(&origin, old));
        let new = snapshot::read(path, file)?;
        let is_public = before.is_some() || !matches!(action, Action::Append { .. });
        let after =
            (is_public && !matches!(action, Action::Copy { .. })).then(|| Fingerprint::of(&new));
        let is_whole = matches!(action, Action::File { .. })
            || old.is_some_and(|old| self.privacy.was_recorded(&old));
        if let Some(after) = after.as_ref().filter(|_| is_whole) {
            self.privacy.note_recorded(after);
        }
        self.push(path, action, before, after);
        Ok(())
    }

    /// Nothing, if the content is as it was. `origin` is where the old file was before any rename.
    fn new_content(
        &mut self,
        path: &Path,
        origin: &Path,
        file: &Metadata,
        old: Option<&Node>,
    ) -> io::Result<Option<Action<OsString, Vec<u8>>>> {
        let mode = file.mode() & MODE_BITS;
        let old = old.filter(|old| old.file.is_symlink() == file.is_symlink());
        let is_in_place = old.is_some_and(|old| old.identity == identity(path, file));
        let is_untouched = old.is_some_and(|old| {
            is_in_place
                && old.file.len() == file.len()
                && old.file.modified().ok() == file.modified().ok()
        });
        let old_content = old.and_then(|old| old.content.as_deref());
        if is_untouched && old_content.is_none() {
            return Ok(None);
        }
        if file.len() > 4 * MOST_BYTES as u64 {
            return Err(too_large("it has"));
        }
        let content = snapshot::read(path, file)?;
        if is_untouched && old_content == Some(&content) {
            return Ok(None);
        }
        if file.is_symlink() {
            return Ok(Some(Action::Link {
                target: OsString::from_vec(content),
            }));
        }
        if let Some(from) = self.source_of(&content, path) {
            return Ok(Some(Action::Copy {
                from: from.into(),
                mode,
            }));
        }
        // As with a download over an older one, the call may have made the same text anew. Only
        // in the same file does what it has not read stay.
        let is_unread = self.reads.get(origin) == Some(&false);
        let kept = old_content.filter(|kept| !kept.is_empty() && (is_in_place || !is_unread));
        if let Some(added) = kept
            .and_then(|kept| content.strip_prefix(kept))
            .filter(|added| !added.is_empty())
        {
            self.privacy.check_new(added, origin)?;
            let offset = (content.len() - added.len()) as u64;
            return Ok(Some(Action::Append {
                offset,
                content: added.to_vec(),
            }));
        }
        let is_edit = !is_unread && old_content.is_none_or(|old| shares_text(old, &content));
        if let Some(old) = old.filter(|_| is_edit) {
            self.privacy.check_edit(origin, old)?;
            self.edited.push(origin.to_owned());
        }
        self.privacy.check_new(&content, origin)?;
        Ok(Some(Action::File { mode, content }))
    }

    /// The file with this very content that the call has named, and has left as it was. One in a
    /// named directory counts only if it is private: a clone should replay without its origin.
    fn source_of(&self, content: &[u8], copy: &Path) -> Option<&Path> {
        let mut seen = HashSet::new();
        let named = self
            .reach
            .named
            .iter()
            .map(|(_, real)| real)
            .filter(|real| !copy.starts_with(real));
        let below = named.filter(|real| seen.insert(*real)).flat_map(|real| {
            let entries = self.snapshot.tree.range(real.clone()..);
            entries.take_while(move |(path, _)| path.starts_with(real))
        });
        let is_source = |(path, node): &(&PathBuf, &Node)| {
            let is_as_before = |file: Metadata| Stamp::of(&file) == Stamp::of(&node.file);
            node.file.is_file()
                && node.content.as_deref() == Some(content)
                && (self.reach.named.iter().any(|(_, real)| real == *path)
                    || self.privacy.is_kept_back(path, node))
                && path.symlink_metadata().is_ok_and(is_as_before)
        };
        let source = below.filter(|_| !content.is_empty()).find(is_source);
        source.map(|(path, _)| path.as_path())
    }

    pub(super) fn push(
        &mut self,
        path: &Path,
        action: Action<OsString, Vec<u8>>,
        before: Option<Fingerprint>,
        after: Option<Fingerprint>,
    ) {
        self.changes.push(SeenChange {
            path: path.into(),
            action,
            before,
            after,
        });
    }
}
