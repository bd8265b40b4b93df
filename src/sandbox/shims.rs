//! All the shims of one sandbox: its mocks, stubs and mirrors, kept in step with its policy and
//! PATH.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::{FileExt, symlink};
use std::path::{Path, PathBuf};

use super::SandboxError;
use super::calls::{MockKind, Mocks};
use super::policy::{Enforcement, Policy, SharedPolicy};
use super::search_path::{self, SearchPath};
use super::shim::{self, BINARY, MOCKS, Mirrors, PLACE, STUBS, StubCache, Stubs};
use crate::os::executable::is_executable;

pub(super) struct Shims {
    root: PathBuf,
    pub(super) mocks: Mocks,
    pub(super) policy: SharedPolicy,
    /// Nothing, where only mocks are in force.
    stubs: Option<Stubs>,
    mirrors: Mirrors,
    place: File,
}

impl Shims {
    /// `root` is the sandbox's private directory. The stubs and mirrors come with the first
    /// `refresh`.
    pub(super) fn create(
        root: &Path,
        mocks: Mocks,
        policy: Policy,
        mirrors: Mirrors,
    ) -> io::Result<Self> {
        let has_stubs = policy.enforcement != Enforcement::Off;
        Ok(Self {
            root: root.to_owned(),
            place: lay_out(root, &policy)?,
            mocks,
            policy: SharedPolicy::new(policy),
            stubs: has_stubs.then(|| Stubs::new(root)),
            mirrors,
        })
    }

    /// The value of PATH: the shims, and then `path`.
    pub(super) fn path_value(&mut self, path: &SearchPath) -> OsString {
        self.mirrors.cover(path.entries());
        let mut entries = vec![self.root.join(MOCKS)];
        entries.extend(
            self.stubs
                .as_ref()
                .map(|stubs| stubs.directory().to_owned()),
        );
        for directory in path.written() {
            entries.push(self.mirrors.entry_for(directory).to_owned());
        }
        search_path::join(entries)
    }

    /// The real directories in a value of PATH, and how many of them come before the shims.
    pub(super) fn parse_path(&self, value: &OsStr) -> (Vec<PathBuf>, usize) {
        let is_shim = |entry: &PathBuf| shim::is_on_path(&self.root, entry);
        let mut entries: Vec<_> = std::env::split_paths(value).collect();
        if value.is_empty() {
            entries.clear();
        }
        let in_front = entries.iter().take_while(|entry| !is_shim(entry)).count();
        let others = entries.into_iter().filter(|entry| !is_shim(entry));
        let directories = others.map(|entry| self.mirrors.directory_for(entry));
        (directories.collect(), in_front)
    }

    /// Brings the policy up to date with PATH and the absent commands.
    pub(super) fn update_policy(&mut self, path: &SearchPath) -> io::Result<()> {
        let old = self.policy.get();
        let mut absent: BTreeSet<_> = self.mirrors.names().iter().cloned().collect();
        absent.retain(|name| self.mocks.table().kind(name) == Some(MockKind::Absent));
        let bin_dirs = path.bin_dirs();
        if old.absent == absent && old.bin_dirs == bin_dirs && old.installed == path.installed() {
            return Ok(());
        }
        let new = Policy {
            absent,
            bin_dirs,
            installed: path.installed().to_vec(),
            ..Policy::clone(&old)
        };
        new.replace(&self.root)?;
        self.policy.set(new);
        Ok(())
    }

    /// Takes the names of `new`, and keeps the directories.
    pub(super) fn change_names(&mut self, new: Policy) -> io::Result<()> {
        let old = self.policy.get();
        let new = Policy {
            allowed: new.allowed,
            denied: new.denied,
            protected: new.protected,
            ..Policy::clone(&old)
        };
        if new != *old {
            new.replace(&self.root)?;
            self.policy.set(new);
            self.stubs = self.stubs.as_ref().map(|_| Stubs::new(&self.root));
        }
        Ok(())
    }

    /// Takes in what was installed or removed meanwhile. Returns whether the stubs or mirrors
    /// changed.
    pub(super) fn refresh(&mut self, cache: &StubCache, path: &SearchPath) -> io::Result<bool> {
        let policy = self.policy.get();
        let mut has_changed = self.mirrors.refresh(cache, &policy.absent)?;
        if let Some(stubs) = &mut self.stubs {
            // One that was installed later, where no mirror hides it, must not run for want of a
            // stub.
            let hidden = policy
                .absent
                .iter()
                .filter(|name| self.mirrors.can_hide(name, &policy.installed));
            let hidden = hidden.map(OsStr::new).collect();
            has_changed |= stubs.refresh(cache, &policy, path.leading_bin_dirs(), &hidden)?;
        }
        Ok(has_changed)
    }

    /// A directory in front of PATH fails open: if it vanishes, the real commands show.
    pub(super) fn verify(&mut self) -> Result<(), SandboxError> {
        self.mocks.verify()?;
        if !is_executable(&self.root.join(BINARY)) {
            return Err(SandboxError::Damaged("the shimdoc binary"));
        }
        if self.stubs.as_ref().is_some_and(|stubs| !stubs.is_intact()) {
            return Err(SandboxError::Damaged("the directory of stubs"));
        }
        Ok(())
    }

    /// Makes everything anew, so that teardown is sandboxed too.
    pub(super) fn repair(&mut self, cache: &StubCache, path: &SearchPath) -> io::Result<()> {
        for name in [STUBS, BINARY] {
            let path = self.root.join(name);
            let _ = fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path));
        }
        fs::create_dir_all(&self.root)?;
        self.place = lay_out(&self.root, &self.policy.get())?;
        self.mocks.repair()?;
        self.mirrors.forget_links();
        if let Some(stubs) = &mut self.stubs {
            *stubs = Stubs::new(&self.root);
        }
        self.refresh(cache, path)?;
        Ok(())
    }

    /// Tells the shims which block to name. They read only the first line.
    pub(super) fn set_place(&self, file: &Path, line: usize) {
        let text = format!("{}:{line}\n", file.display());
        let _ = self.place.write_all_at(text.as_bytes(), 0);
    }
}

/// Writes what every shim needs, and returns the file for the place.
fn lay_out(root: &Path, policy: &Policy) -> io::Result<File> {
    symlink(std::env::current_exe()?, root.join(BINARY))?;
    policy.save(root)?;
    File::create(root.join(PLACE))
}
