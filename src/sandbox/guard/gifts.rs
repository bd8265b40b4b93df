//! The files outside `me`'s own places that are `me`'s all the same.
#![cfg_attr(not(target_os = "linux"), allow(dead_code))]

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Gift {
    /// It has `me`'s group, so its mode decides.
    Group,
    /// `chown` gives no more than the one file or directory.
    Alone,
    /// `me` has made it, so all that is below it too.
    Tree,
}

#[derive(Default)]
pub(crate) struct Gifts(BTreeMap<PathBuf, Gift>);

impl Gifts {
    pub(super) fn of(&self, path: &Path) -> Option<Gift> {
        let is_tree = |above: &Path| self.0.get(above) == Some(&Gift::Tree);
        match path.ancestors().any(is_tree) {
            true => Some(Gift::Tree),
            false => self.0.get(path).copied(),
        }
    }

    pub(super) fn set(&mut self, path: &Path, gift: Option<Gift>) {
        match gift {
            Some(gift) => self.0.insert(path.to_owned(), gift),
            None => self.0.remove(path),
        };
    }

    fn below(&self, top: &Path) -> Vec<(PathBuf, Gift)> {
        let later = self.0.range(top.to_owned()..);
        let below = later.take_while(|(path, _)| path.starts_with(top));
        below.map(|(path, gift)| (path.clone(), *gift)).collect()
    }

    /// For a name that is about to stand for another file.
    pub(super) fn forget(&mut self, top: &Path) {
        for (path, _) in self.below(top) {
            self.0.remove(&path);
        }
    }

    /// `from` keeps its own, because the rename may yet fail.
    pub(super) fn carry(&mut self, from: &Path, to: &Path) {
        let carried = self.below(from);
        self.forget(to);
        for (path, gift) in carried {
            self.0
                .extend((path.strip_prefix(from)).map(|rest| (to.join(rest), gift)));
        }
    }
}
