//! Hides absent commands from every program that searches PATH.
//!
//! No file in front of PATH can make a command missing. So a directory that has one gives its place
//! on PATH to a *mirror*: links to its other programs. PATH may be readonly, so it names a symlink
//! to the mirror from the start, and only that symlink changes.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::inventory::{Listing, digest};
use super::store::{Recipe, StoreEntry};
use super::{MIRROR_PREFIX, StubCache, replace_link};
use crate::sandbox::machine::USUAL_PLACE;
use crate::sandbox::script;
use crate::syntax::words::single_quoted;

struct Mirror {
    link: PathBuf,
    /// That of the directory behind the link.
    key: Option<u64>,
}

pub(crate) struct Mirrors {
    root: PathBuf,
    /// The commands that may become absent.
    names: Vec<String>,
    /// The directories that need none, because a machine takes the files themselves away.
    in_machine: Vec<PathBuf>,
    /// By the directory that each stands for.
    mirrors: BTreeMap<PathBuf, Mirror>,
}

impl Mirrors {
    pub(crate) fn new(root: &Path, names: &[String], in_machine: &[PathBuf]) -> Self {
        Self {
            root: root.to_owned(),
            names: names.to_vec(),
            in_machine: in_machine.to_vec(),
            mirrors: BTreeMap::new(),
        }
    }

    pub(crate) fn names(&self) -> &[String] {
        &self.names
    }

    /// Plans a mirror for each of `entries` that needs one. PATH must be set anew afterwards.
    pub(crate) fn cover(&mut self, entries: &[PathBuf]) {
        for entry in entries.iter().filter(|entry| entry.is_absolute()) {
            let needs_mirror = self.names.iter().any(|name| self.shows(entry, name));
            if needs_mirror && !self.mirrors.contains_key(entry) {
                let name = format!("{MIRROR_PREFIX}{}", self.mirrors.len());
                let link = self.root.join(name);
                self.mirrors
                    .insert(entry.clone(), Mirror { link, key: None });
            }
        }
    }

    /// Whether `entry` would show `name` once it is absent, but for a mirror.
    fn shows(&self, entry: &PathBuf, name: &str) -> bool {
        let is_taken_away = self.in_machine.contains(entry) && !script::is_shell(Path::new(name));
        !is_taken_away && entry.join(name).exists()
    }

    /// What stands on PATH for `directory`.
    pub(crate) fn entry_for<'a>(&'a self, directory: &'a Path) -> &'a Path {
        let mirror = self.mirrors.get(directory);
        mirror.map_or(directory, |mirror| &mirror.link)
    }

    /// The directory that `entry` of PATH stands for.
    pub(crate) fn directory_for(&self, entry: PathBuf) -> PathBuf {
        let found = self.mirrors.iter().find(|(_, mirror)| mirror.link == entry);
        found.map_or(entry, |(directory, _)| directory.clone())
    }

    /// Whether no directory among `entries` shows `name` once it is absent.
    pub(crate) fn can_hide(&self, name: &str, entries: &[PathBuf]) -> bool {
        let hides = |entry: &PathBuf| self.mirrors.contains_key(entry) || !self.shows(entry, name);
        entries.iter().all(hides)
    }

    /// Makes the next refresh set every link anew.
    pub(crate) fn forget_links(&mut self) {
        for mirror in self.mirrors.values_mut() {
            mirror.key = None;
        }
    }

    /// Returns whether any mirror changed.
    pub(crate) fn refresh(
        &mut self,
        cache: &StubCache,
        absent: &BTreeSet<String>,
    ) -> io::Result<bool> {
        let mut has_changed = false;
        for (directory, mirror) in &mut self.mirrors {
            let listing = cache.inventory.list(directory)?;
            let script = launcher(directory);
            let mut left_out: BTreeSet<_> = absent.iter().map(OsStr::new).collect();
            left_out.retain(|name| directory.join(name).exists());
            // The real directory may lack it.
            let adds_sudo = self.in_machine.contains(directory)
                && directory == Path::new(USUAL_PLACE)
                && !absent.contains("sudo");
            left_out.extend(adds_sudo.then_some(OsStr::new("sudo")));
            let key = digest((&script, listing.digest, &left_out, adds_sudo));
            if mirror.key == Some(key) {
                continue;
            }
            let temporary = self.root.parent().unwrap_or(&self.root);
            let built = cache.store.obtain(&Recipe {
                key,
                script: &script,
                entries: &|| {
                    let mut entries = entries(directory, &listing, &left_out);
                    entries.extend(adds_sudo.then(|| StoreEntry::Script("sudo".into())));
                    entries
                },
                is_worth_keeping: !directory.starts_with(temporary),
            })?;
            replace_link(&mirror.link, &built)?;
            mirror.key = Some(key);
            has_changed = true;
        }
        Ok(has_changed)
    }
}

/// A script that starts its namesake in `directory`.
fn launcher(directory: &Path) -> Vec<u8> {
    let directory = single_quoted(directory.as_os_str().as_bytes());
    bstr::concat([
        &b"#!/bin/sh\nexec "[..],
        &directory,
        b"/\"${0##*/}\" \"$@\"\n",
    ])
}

/// Scripts, and the Python of a virtual environment, find their files by the path that they were
/// started by. So they get the launcher. A symlink is faster, and keeps the name in a program's
/// messages short.
fn entries(directory: &Path, listing: &Listing, left_out: &BTreeSet<&OsStr>) -> Vec<StoreEntry> {
    let is_virtual_environment = directory.join("../pyvenv.cfg").exists();
    let entry = |name: &OsStr| {
        let path = directory.join(name);
        if crate::os::executable::is_executable(&path)
            && (is_virtual_environment || is_script(&path))
        {
            StoreEntry::Script(name.into())
        } else {
            StoreEntry::Program(path)
        }
    };
    let shown = listing.names().filter(|name| !left_out.contains(name));
    shown.map(entry).collect()
}

fn is_script(path: &Path) -> bool {
    let mut start = [0; 2];
    let read = File::open(path).and_then(|mut file| file.read_exact(&mut start));
    read.is_ok() && start == *b"#!"
}
