//! Finds the files that a call has renamed.
//!
//! Renames come first, and are made in the earlier snapshot too. All that still differs then is a
//! removal or a write, so a replay ends with the same tree whatever was taken for a rename.

use std::collections::HashMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::changes::Observer;
use super::snapshot::{Identity, Node, Tree};
use crate::mock::effects::{Action, MODE_BITS};

impl Observer<'_> {
    pub(super) fn renames(&mut self, after: &Tree) {
        let stays = |path: &Path, node: &Node, other: &Tree| {
            other
                .get(path)
                .is_some_and(|found| found.identity == node.identity)
        };
        let gone = self
            .snapshot
            .tree
            .iter()
            .filter(|(path, node)| !stays(path, node, after));
        let mut sources: HashMap<_, _> = gone
            .map(|(path, node)| (node.identity, path.clone()))
            .collect();
        let mut waiting = Vec::from_iter(
            after
                .iter()
                .filter(|(_, node)| sources.contains_key(&node.identity)),
        );
        // A rename may have to wait for the one that frees its name, as when logs are rotated.
        loop {
            let count = waiting.len();
            waiting.retain(|(path, node)| {
                let Some(from) = sources.get(&node.identity).cloned() else {
                    return false;
                };
                if from != **path && !self.can_rename(&from, path, &sources, after) {
                    return true;
                }
                sources.remove(&node.identity);
                let is_file = |node: &Node| node.file.is_file();
                if from != **path && is_file(node) && after.get(&from).is_some_and(is_file) {
                    self.keep_backup(&from, path);
                } else if from != **path {
                    self.rename(&from, path, &mut sources);
                }
                false
            });
            if waiting.len() == count {
                return;
            }
        }
    }

    fn can_rename(
        &self,
        from: &Path,
        to: &Path,
        sources: &HashMap<Identity, PathBuf>,
        after: &Tree,
    ) -> bool {
        let tree = &self.snapshot.tree;
        let Some(moved) = tree.get(from) else {
            return false;
        };
        let is_free = tree.get(to).is_none_or(|old| {
            let is_wanted = || after.values().any(|node| node.identity == old.identity);
            let is_yet_to_move = sources.contains_key(&old.identity) && is_wanted();
            !old.file.is_dir() && !moved.file.is_dir() && !is_yet_to_move
        });
        let has_way =
            to.ancestors()
                .skip(1)
                .all(|parent| match (tree.get(parent), after.get(parent)) {
                    (Some(old), Some(new)) => old.identity == new.identity,
                    (None, Some(new)) => !sources.contains_key(&new.identity),
                    (_, None) => true,
                });
        is_free && has_way && !to.starts_with(from)
    }

    /// As with `sed -i.bak`. The new file at `from` may be an edit of the old one.
    fn keep_backup(&mut self, from: &Path, to: &Path) {
        let Some(node) = self.snapshot.tree.get(from).cloned() else {
            return;
        };
        let mode = node.file.mode() & MODE_BITS;
        let origin = self.origins.get(from).cloned().unwrap_or(from.to_owned());
        let after = self.privacy.fingerprint(&origin, &node);
        self.origins.insert(to.to_owned(), origin);
        let replaced = self.snapshot.tree.insert(to.to_owned(), node);
        let before = replaced.and_then(|old| self.privacy.fingerprint(to, &old));
        self.push(
            to,
            Action::Copy {
                from: from.into(),
                mode,
            },
            before,
            after,
        );
    }

    fn rename(&mut self, from: &Path, to: &Path, sources: &mut HashMap<Identity, PathBuf>) {
        let replaced = self.snapshot.tree.remove(to);
        let before = replaced.and_then(|old| self.privacy.fingerprint(to, &old));
        let below = self
            .snapshot
            .tree
            .range(from.to_owned()..)
            .map(|(path, _)| path);
        for old in Vec::from_iter(below.take_while(|path| path.starts_with(from)).cloned()) {
            let (Ok(rest), Some(node)) = (old.strip_prefix(from), self.snapshot.tree.remove(&old))
            else {
                continue;
            };
            let new: PathBuf = to.join(rest).components().collect();
            sources
                .entry(node.identity)
                .and_modify(|path| path.clone_from(&new));
            let origin = self.origins.remove(&old).unwrap_or(old.clone());
            self.origins.insert(new.clone(), origin);
            self.snapshot.tree.insert(new, node);
        }
        self.push(to, Action::Rename { from: from.into() }, before, None);
    }
}
