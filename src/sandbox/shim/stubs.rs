//! Which names get a stub. The stubs of a sandbox are one link to a directory in the store.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::inventory::{Listing, digest};
use super::store::{self, Recipe, StoreEntry};
pub(crate) use super::store::{is_sealed, seal};
use super::{STUBS, StubCache, entry, replace_link};
use crate::os::executable::is_executable;
use crate::sandbox::policy::Policy;

pub(crate) struct Stubs {
    link: PathBuf,
    /// A digest of all that the directory behind the link was chosen by.
    state: Option<u64>,
}

impl Stubs {
    pub(crate) fn new(root: &Path) -> Self {
        Self {
            link: root.join(STUBS),
            state: None,
        }
    }

    pub(crate) fn directory(&self) -> &Path {
        &self.link
    }

    pub(crate) fn is_intact(&self) -> bool {
        store::is_intact(&self.link)
    }

    /// Gives a stub to whatever was installed meanwhile. Returns whether the stubs changed.
    ///
    /// The programs in `leading_bin_dirs` need none, nor do the `hidden` names, which PATH does not
    /// show.
    pub(crate) fn refresh(
        &mut self,
        cache: &StubCache,
        policy: &Policy,
        leading_bin_dirs: &[PathBuf],
        hidden: &BTreeSet<&OsStr>,
    ) -> io::Result<bool> {
        let installed = cache.inventory.list_all(&policy.installed)?;
        let built = cache.inventory.list_all(leading_bin_dirs)?;
        let state = digest((digests(&installed), digests(&built), hidden));
        if self.state == Some(state) {
            return Ok(false);
        }
        let shadowed = shadowed(&installed, &built, leading_bin_dirs);
        let needs_stub = |name: &&OsStr| {
            let is_allowed = name
                .to_str()
                .is_some_and(|name| policy.allowed.contains(name));
            !is_allowed && !shadowed.contains(name)
        };
        let entries = || {
            let mut stubbed: BTreeSet<_> = names(&installed).filter(needs_stub).collect();
            stubbed.extend(policy.protected.iter().map(OsStr::new));
            let shown = stubbed.difference(hidden);
            shown.map(|name| StoreEntry::Script(name.into())).collect()
        };
        let script = entry::stub_script();
        let exceptions = (&shadowed, hidden, &policy.allowed, &policy.protected);
        let directory = cache.store.obtain(&Recipe {
            key: digest((&script, digests(&installed), exceptions)),
            script: &script,
            entries: &entries,
            is_worth_keeping: true,
        })?;
        replace_link(&self.link, &directory)?;
        self.state = Some(state);
        Ok(true)
    }
}

fn digests(listings: &[Arc<Listing>]) -> Vec<u64> {
    listings.iter().map(|listing| listing.digest).collect()
}

fn names(listings: &[Arc<Listing>]) -> impl Iterator<Item = &OsStr> {
    listings.iter().flat_map(|listing| listing.names())
}

/// The installed commands that a bin directory has a program for.
fn shadowed<'a>(
    installed: &'a [Arc<Listing>],
    built: &[Arc<Listing>],
    bin_dirs: &[PathBuf],
) -> BTreeSet<&'a OsStr> {
    let built: BTreeSet<_> = names(built).collect();
    let is_program = |name: &&OsStr| {
        let mut places = bin_dirs.iter().map(|directory| directory.join(name));
        built.contains(name) && places.any(|path| is_executable(&path))
    };
    names(installed).filter(is_program).collect()
}
