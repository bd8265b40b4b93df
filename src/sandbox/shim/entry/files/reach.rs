//! The places whose files follow a call: its sandbox's own, its directory and the paths in its
//! arguments.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use bstr::ByteSlice;

use crate::mock::Scene;
use crate::os::birth::birth;
use crate::os::path::{destination, real};

/// What the kernel shows there is no file of anybody's.
const SYSTEM_VIEWS: [&str; 3] = ["/dev", "/proc", "/sys"];
const SHARED_MEMORY: &str = "/dev/shm";
const LONGEST_PATH: usize = 4096;
/// `mktemp` wants at least so many random characters on some systems, and most templates have them.
const RANDOM_CHARACTERS: usize = 6;

pub(crate) struct Reach<'a> {
    pub scene: &'a Scene,
    pub directory: PathBuf,
    /// Each word that could be a path: as it is written, and where it leads.
    pub named: Vec<(PathBuf, PathBuf)>,
}

pub(super) struct Root {
    pub path: PathBuf,
    /// Whether much else goes on below it, so that only its own entries and new trees count.
    pub is_shallow: bool,
}

impl<'a> Reach<'a> {
    pub(crate) fn of(scene: &'a Scene, arguments: &[Vec<u8>]) -> Self {
        // A call can be made in a directory that has been removed.
        let directory = std::env::current_dir().unwrap_or_else(|_| "/nonexistent".into());
        let mut named = Vec::new();
        for word in arguments
            .iter()
            .flat_map(|argument| possible_paths(argument))
        {
            let written = PathBuf::from(OsStr::from_bytes(word));
            let Some(real) = destination(&directory.join(&written)) else {
                continue;
            };
            let is_view = SYSTEM_VIEWS.iter().any(|view| real.starts_with(view));
            if !is_view || real.starts_with(SHARED_MEMORY) {
                named.push((written, real));
            }
        }
        Self {
            scene,
            directory,
            named,
        }
    }

    fn own(&self) -> impl Iterator<Item = &Path> {
        let scene = self.scene;
        [&scene.workdir]
            .into_iter()
            .chain(&scene.home)
            .chain(&scene.tmp)
            .map(Path::new)
    }

    /// Whether the call has led there itself, and not by a habit of its program.
    pub(super) fn is_meant(&self, path: &Path) -> bool {
        path.starts_with(&self.scene.workdir)
            || path.starts_with(&self.directory)
            || self.is_named(path)
    }

    pub(super) fn is_named(&self, path: &Path) -> bool {
        let mut named = self.named.iter();
        named.any(|(_, real)| path.starts_with(real) || real.starts_with(path))
    }

    pub(super) fn contains(&self, path: &Path) -> bool {
        self.is_meant(path) || self.own().any(|own| path.starts_with(own))
    }

    pub(super) fn is_throwaway(&self, path: &Path) -> bool {
        self.scene.throwaway.iter().any(|top| path.starts_with(top))
    }

    pub(super) fn is_shared_tmp(&self, directory: &Path) -> bool {
        self.scene.shared_tmp.iter().any(|tmp| directory == tmp)
    }

    pub(super) fn roots(&self) -> Vec<Root> {
        let deep = |path: &Path| Root {
            path: path.to_owned(),
            is_shallow: false,
        };
        let mut roots = Vec::from_iter(self.own().map(deep));
        let named = self.named.iter().map(|(_, real)| real);
        for path in [&self.directory].into_iter().chain(named) {
            // A command may make the parents of a path too.
            let missing = path.ancestors().take_while(|ancestor| !ancestor.exists());
            let path = missing.last().unwrap_or(path);
            if roots
                .iter()
                .any(|root| path == root.path || !root.is_shallow && path.starts_with(&root.path))
            {
                continue;
            }
            let mut busy = self
                .own()
                .chain(self.scene.users_home.iter().map(Path::new));
            roots.push(Root {
                is_shallow: self.is_shared_tmp(path) || busy.any(|inner| inner.starts_with(path)),
                ..deep(path)
            });
        }
        roots
    }

    /// The names in the call's paths that `mktemp` or its kin have made `since` a time. Those make
    /// a file that only its owner can read.
    pub(crate) fn random_names(&self, since: SystemTime) -> Vec<Vec<u8>> {
        let paths = self
            .named
            .iter()
            .map(|(_, real)| real)
            .chain([&self.directory]);
        let is_random = |path: &&Path| {
            let is_fresh = path
                .metadata()
                .is_ok_and(|file| file.mode() & 0o077 == 0 && birth(path, &file) >= Some(since));
            is_fresh && !self.scene.throwaway.iter().any(|own| path == own) && looks_random(path)
        };
        let random = paths.flat_map(|path| path.ancestors()).filter(is_random);
        random
            .filter_map(|path| Some(path.file_name()?.as_bytes().to_vec()))
            .collect()
    }

    /// For a transcript.
    pub(crate) fn named_paths(&self) -> Vec<(OsString, OsString)> {
        let pair = |(written, real): &(PathBuf, PathBuf)| (written.into(), real.into());
        self.named.iter().map(pair).collect()
    }
}

/// Where `path` is, if a last symlink is not followed.
pub(super) fn own_place(path: &Path) -> PathBuf {
    match (path.parent().and_then(destination), path.file_name()) {
        (Some(parent), Some(name)) => parent.join(name),
        _ => real(path),
    }
}

/// The argument itself, and the value in `--out=PATH`, `-oPATH`, `@PATH` or `name=@PATH`.
fn possible_paths(argument: &[u8]) -> impl Iterator<Item = &[u8]> {
    let value = argument.split_once_str("=");
    let value = value.map(|(_, value)| value.strip_prefix(b"@").unwrap_or(value));
    let attached = match argument {
        [b'-', letter, rest @ ..] if *letter != b'-' => Some(rest),
        [b'@', rest @ ..] => Some(rest),
        _ => None,
    };
    let words = [Some(argument), value, attached].into_iter().flatten();
    words.filter(|word| !word.is_empty() && word.len() < LONGEST_PATH && !word.contains(&b'\n'))
}

fn looks_random(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().as_bytes();
    let mut parts = name.split(|byte| b".-".contains(byte)).enumerate();
    parts.any(|(index, part)| {
        let is_word = part.iter().all(u8::is_ascii_lowercase);
        part.len() >= RANDOM_CHARACTERS
            && (!is_word || index > 0 && name[0] != b'.' || part.starts_with(b"tmp"))
    })
}
