//! What stands at the paths of programs: `sudo`, the forwarders to mocks, and what a case installs.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, OpenOptions};
use std::io::{self, Read, Seek};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, symlink};
use std::path::{Path, PathBuf};

use super::disk::{Disk, own_place, remove_file};
use crate::sandbox::machine::{FLAG, Provenance, Recipe, SUDO_ROLE, StandIn, USUAL_PLACE, aside};
use crate::sandbox::shim::MOCKS;
use crate::syntax::words::single_quoted;

/// A script mock that calls its command by a path would call itself for ever.
const DEPTH_CHECK: &str = r#"export __SHIMDOC_DEPTH=$((${__SHIMDOC_DEPTH:-0} + 1))
if [ "$__SHIMDOC_DEPTH" -gt 20 ]; then
  echo "shimdoc: the mock of ${0##*/} calls itself; in a machine it is at the program's own path too" >&2
  exit 126
fi
"#;

/// What was at a path.
enum Original {
    Missing,
    Link(PathBuf),
    File(File),
    Unreadable,
}

impl Original {
    fn of(path: &Path) -> Self {
        match (path.read_link(), File::open(path)) {
            (Ok(target), _) => Self::Link(target),
            (_, Ok(file)) => Self::File(file),
            _ if path.exists() => Self::Unreadable,
            _ => Self::Missing,
        }
    }

    /// A link that was in `directory` leads to the same file from `path`.
    fn put_at(&self, path: &Path, directory: &Path) -> io::Result<()> {
        remove_file(path)?;
        match self {
            Self::Missing | Self::Unreadable => Ok(()),
            Self::Link(target) if path.parent() == Some(directory) => symlink(target, path),
            Self::Link(target) => symlink(directory.join(target), path),
            Self::File(file) => {
                let mut file: &File = file;
                file.rewind()?;
                let mode = file.metadata()?.mode();
                create(path, mode, file)
            }
        }
    }
}

fn create(path: &Path, mode: u32, mut content: impl Read) -> io::Result<()> {
    let mut options = OpenOptions::new();
    let mut file = options.write(true).create_new(true).mode(mode).open(path)?;
    io::copy(&mut content, &mut file).map(drop)
}

fn has_content(path: &Path, text: &[u8]) -> bool {
    let fits = |file: fs::Metadata| file.is_file() && file.len() == text.len() as u64;
    path.symlink_metadata().is_ok_and(fits) && fs::read(path).is_ok_and(|found| found == text)
}

/// A script that starts these words, and then its own arguments.
fn launcher(opening: &str, words: &[&Path]) -> Vec<u8> {
    let words = words
        .iter()
        .map(|word| single_quoted(word.as_os_str().as_bytes()));
    let words = bstr::join(" ", words);
    bstr::concat([
        b"#!/bin/sh\n",
        opening.as_bytes(),
        b"exec ",
        &words,
        b" \"$@\"\n",
    ])
}

pub(super) struct Programs {
    /// Of installed programs, without links.
    directories: BTreeSet<PathBuf>,
    mocks: PathBuf,
    sudo: Vec<u8>,
    /// The paths that each command has given up, with what was there.
    displaced: BTreeMap<String, Vec<(PathBuf, Original)>>,
    /// Each with the path that it was set aside from.
    asides: BTreeMap<PathBuf, PathBuf>,
}

impl Programs {
    /// Puts `sudo` in.
    pub(super) fn install(recipe: &Recipe) -> io::Result<Self> {
        let private = Path::new(&recipe.private);
        let directories = recipe.programs.iter().map(fs::canonicalize);
        let is_closed = recipe.is_closed.to_string();
        let words = [
            recipe.binary.as_ref(),
            FLAG.as_ref(),
            SUDO_ROLE.as_ref(),
            private,
            is_closed.as_ref(),
        ];
        let programs = Self {
            directories: directories.flatten().collect(),
            mocks: private.join(MOCKS),
            sudo: launcher("", &words),
            displaced: BTreeMap::new(),
            asides: BTreeMap::new(),
        };
        for path in programs.places("sudo", true)? {
            remove_file(&path)?;
            create(&path, 0o755, &programs.sudo[..])?;
        }
        Ok(programs)
    }

    /// Wherever there is a program of this name.
    fn places(&self, name: &str, needs_one: bool) -> io::Result<BTreeSet<PathBuf>> {
        let mut places = BTreeSet::from_iter(self.directories.iter().map(|one| one.join(name)));
        places.retain(|path| path.is_file() || path.is_symlink());
        if needs_one {
            places.insert(Path::new(USUAL_PLACE).canonicalize()?.join(name));
        }
        Ok(places)
    }

    fn forwarder(&self, name: &str) -> Vec<u8> {
        launcher(DEPTH_CHECK, &[&self.mocks.join(name)])
    }

    pub(super) fn stand_in(&mut self, name: &str, stand_in: Option<StandIn>) -> io::Result<()> {
        self.restore(name)?;
        let Some(stand_in) = stand_in else {
            return Ok(());
        };
        let mut displaced = Vec::new();
        for path in self.places(name, stand_in == StandIn::Mock)? {
            let original = Original::of(&path);
            if let (StandIn::Spy, Some(aside), Some(directory)) =
                (stand_in, aside(&path), path.parent())
            {
                fs::create_dir_all(aside.parent().unwrap_or(&aside))?;
                original.put_at(&aside, directory)?;
                self.asides.insert(aside, path.clone());
            }
            remove_file(&path)?;
            if stand_in != StandIn::Nothing {
                create(&path, 0o755, &self.forwarder(name)[..])?;
            }
            displaced.push((path, original));
        }
        self.displaced.insert(name.to_owned(), displaced);
        Ok(())
    }

    /// What the case has put there meanwhile stays.
    fn restore(&mut self, name: &str) -> io::Result<()> {
        for (path, original) in self.displaced.remove(name).unwrap_or_default() {
            let directory = path.parent().unwrap_or(&path);
            let is_free = path.symlink_metadata().is_err() && directory.is_dir();
            if is_free || has_content(&path, &self.forwarder(name)) {
                original.put_at(&path, directory)?;
            }
            if let Some((aside, _)) =
                aside(&path).and_then(|aside| self.asides.remove_entry(&aside))
            {
                remove_file(&aside)?;
            }
        }
        Ok(())
    }

    pub(super) fn provenance(&self, program: &Path, disk: &Disk) -> Provenance {
        let Ok(path) = own_place(program) else {
            return Provenance::Real;
        };
        let Ok(file) = path.symlink_metadata() else {
            return Provenance::Real;
        };
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if let Some(place) = self.asides.get(&path) {
            if !disk.differs(&path, &file, place) || file.is_symlink() {
                return Provenance::SetAside(place.into());
            }
        } else if self.displaced.contains_key(&*name) && has_content(&path, &self.forwarder(&name))
        {
            return Provenance::Forwarder;
        } else if has_content(&path, &self.sudo) || !disk.is_new(&path, &file) {
            return Provenance::Real;
        }
        if file.is_symlink() {
            Provenance::Linked
        } else {
            Provenance::Installed
        }
    }
}
