//! Plans what stands where in a machine, from the real system as it is now.
//!
//! Each top-level directory gets an overlay. The kernel refuses one over a directory that has a
//! mount below it, so such a directory is made anew, and the same is asked of each thing in it.

use std::ffi::OsString;
use std::fs::Metadata;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use nix::unistd::{AccessFlags, access};

use crate::os::path::destination;
use crate::sandbox::machine::skeleton::{WHOLE, closed, omitted};
use crate::sandbox::machine::{HOME, Recipe};

/// These show nothing of the real ones.
const FRESH: [(&str, u32); 5] = [
    ("/tmp", 0o1777),
    ("/var/tmp", 0o1777),
    ("/run", 0o755),
    ("/run/lock", 0o1777),
    (HOME, 0o755),
];
const KERNELS: [&str; 2] = ["/proc", "/sys"];
/// A larger file in a directory that is made anew is read-only.
const LARGEST_COPY: u64 = 64 << 10;
const LARGEST_OWN_COPY: u64 = 16 << 20;

#[derive(Debug)]
pub(super) enum Piece {
    Directory {
        mode: u32,
    },
    /// An empty directory, in place of what is there.
    Fresh {
        mode: u32,
    },
    Link(PathBuf),
    Copy {
        mode: u32,
    },
    /// The real one, read-only.
    Bound,
    Overlay(Overlay),
}

#[derive(Debug, Default)]
pub(super) struct Overlay {
    pub mode: u32,
    pub lowers: Vec<PathBuf>,
    /// Directories that the upper has from the start, so that they can be written whoever owns the
    /// real ones. Each comes after its parent, and has its mode.
    pub opened: Vec<(PathBuf, u32)>,
    /// What the upper hides from the start.
    pub whiteouts: Vec<PathBuf>,
    /// Whether an empty directory will do, if its file system takes no overlay.
    pub is_optional: bool,
}

pub(super) struct Layout<'a> {
    /// Each after those that it lies in.
    pub pieces: Vec<(PathBuf, Piece)>,
    recipe: &'a Recipe,
    mounts: Vec<PathBuf>,
    own: Vec<PathBuf>,
    /// All that must be there, without links.
    needed: Vec<PathBuf>,
}

fn existing<'p>(paths: impl IntoIterator<Item = &'p OsString>) -> Vec<PathBuf> {
    let absolute = paths
        .into_iter()
        .map(Path::new)
        .filter(|path| path.is_absolute());
    let mut found = Vec::from_iter(absolute.filter_map(|path| path.canonicalize().ok()));
    found.retain(|path| path.parent().is_some() && !KERNELS.iter().any(|k| path.starts_with(k)));
    found.sort();
    found.dedup();
    found
}

fn is_replaced(path: &Path) -> bool {
    let fresh = FRESH.iter().map(|(fresh, _)| *fresh);
    let mut all = fresh.chain(KERNELS).chain(["/dev"]);
    all.any(|replaced| path == Path::new(replaced))
}

impl<'a> Layout<'a> {
    pub(super) fn plan(recipe: &'a Recipe, mounts: Vec<PathBuf>) -> io::Result<Self> {
        let named = || (recipe.own.iter().chain(&recipe.visible)).chain(&recipe.programs);
        let mut layout = Self {
            pieces: Vec::new(),
            recipe,
            mounts,
            own: existing(&recipe.own),
            needed: existing(named()),
        };
        layout.add_entries(Path::new("/"))?;
        for (path, mode) in FRESH {
            let is_closed = recipe.is_closed && path != HOME;
            let mode = if is_closed { closed(mode) } else { mode };
            layout.pieces.push((path.into(), Piece::Fresh { mode }));
        }
        for path in layout.needed.clone() {
            layout.keep(&path)?;
        }
        layout.prepare_writes()?;
        if layout.is_hidden(Path::new(&recipe.executable)) {
            layout
                .pieces
                .push((recipe.executable.clone().into(), Piece::Bound));
        }
        let stores = existing(&recipe.stores).into_iter();
        layout
            .pieces
            .extend(stores.map(|store| (store, Piece::Bound)));
        for path in named().map(Path::new).filter(|path| path.is_absolute()) {
            match path.canonicalize() {
                Ok(real) if real != path && layout.is_hidden(path) => {
                    layout.pieces.push((path.to_owned(), Piece::Link(real)));
                }
                _ => {}
            }
        }
        Ok(layout)
    }

    /// The mode that a real file is to have.
    pub(super) fn mode(&self, path: &Path, file: &Metadata) -> u32 {
        let mode = file.mode() & 0o1777;
        let is_closed = self.recipe.is_closed && !self.is_own(path);
        if is_closed { closed(mode) } else { mode }
    }

    fn is_own(&self, path: &Path) -> bool {
        self.own.iter().any(|own| path.starts_with(own))
    }

    /// The last piece that `path` lies in.
    fn holder(&self, path: &Path) -> Option<usize> {
        self.pieces
            .iter()
            .rposition(|(top, _)| path.starts_with(top))
    }

    fn is_hidden(&self, path: &Path) -> bool {
        match self.holder(path) {
            Some(index) => matches!(self.pieces[index].1, Piece::Fresh { .. }),
            None => true,
        }
    }

    /// The project gets an overlay to itself, without a skeleton, and whoever owns what is above.
    fn keep(&mut self, path: &Path) -> io::Result<()> {
        let holder = self.holder(path).map(|index| &self.pieces[index].0);
        let lacks_own = self.is_own(path) && holder.is_none_or(|top| !self.is_own(top));
        if self.is_hidden(path) || lacks_own {
            self.add(path, &path.symlink_metadata()?)?;
        }
        Ok(())
    }

    fn add_entries(&mut self, directory: &Path) -> io::Result<()> {
        for entry in directory.read_dir()?.flatten() {
            let path = entry.path();
            if is_replaced(&path) {
                continue;
            }
            // A mount of another user's may not even say what it is.
            if let Ok(file) = entry.metadata() {
                self.add(&path, &file)?;
            }
        }
        Ok(())
    }

    fn add(&mut self, path: &Path, file: &Metadata) -> io::Result<()> {
        let mode = self.mode(path, file);
        let largest = if self.is_own(path) {
            LARGEST_OWN_COPY
        } else {
            LARGEST_COPY
        };
        let piece = if file.is_dir() {
            return self.add_directory(path, mode);
        } else if file.is_symlink() {
            Piece::Link(path.read_link()?)
        } else if !file.is_file() {
            // A socket, a FIFO or a device would be the real one.
            return Ok(());
        } else if file.len() <= largest && access(path, AccessFlags::R_OK).is_ok() {
            Piece::Copy { mode }
        } else {
            Piece::Bound
        };
        self.pieces.push((path.to_owned(), piece));
        Ok(())
    }

    fn add_directory(&mut self, path: &Path, mode: u32) -> io::Result<()> {
        let is_needed = self.needed.iter().any(|needed| needed.starts_with(path));
        let is_open = access(path, AccessFlags::R_OK | AccessFlags::X_OK).is_ok();
        let is_empty = || path.read_dir().is_ok_and(|mut all| all.next().is_none());
        // An empty one needs no mount, and so things can be renamed into it.
        if !is_open || self.is_hidden(path) && self.is_own(path) && is_empty() {
            let piece = if is_needed && !is_open {
                // What is needed below it counts as hidden, and is added later.
                Piece::Fresh { mode }
            } else {
                Piece::Directory { mode }
            };
            self.pieces.push((path.to_owned(), piece));
            return Ok(());
        }
        let skeleton = self.skeleton(path);
        let is_below = |inner: &PathBuf| inner != path && inner.starts_with(path);
        let mut lowers = Vec::from_iter(skeleton.clone());
        let mut lacking = Vec::new();
        // No layer may lie inside another.
        if !self.mounts.iter().chain(&skeleton).any(is_below) {
            lowers.push(path.to_owned());
        } else if let Some(whole) = skeleton.filter(|_| path == Path::new(WHOLE) && !is_needed) {
            lacking = omitted(&whole)?;
        } else {
            self.pieces
                .push((path.to_owned(), Piece::Directory { mode }));
            return self.add_entries(path);
        }
        let overlay = Overlay {
            mode,
            lowers,
            is_optional: !is_needed && self.mounts.iter().any(|mount| mount == path),
            ..Overlay::default()
        };
        self.pieces.push((path.to_owned(), Piece::Overlay(overlay)));
        for path in lacking {
            if let Ok(file) = path.symlink_metadata() {
                self.add(&path, &file)?;
            }
        }
        Ok(())
    }

    fn skeleton(&self, path: &Path) -> Option<PathBuf> {
        let mut skeletons = self.recipe.skeletons.iter();
        let found = skeletons.find_map(|(top, skeleton)| {
            Some(Path::new(skeleton).join(path.strip_prefix(top).ok()?))
        });
        found.filter(|skeleton| skeleton.is_dir() && !self.is_own(path))
    }

    /// A skeleton does not reach every depth, but directives and mocks must.
    fn prepare_writes(&mut self) -> io::Result<()> {
        let recipe = self.recipe;
        let hidden = recipe.hidden.iter().map(Path::new);
        let hidden = hidden
            .filter_map(|path| Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?)));
        let mut hidden = Vec::from_iter(hidden);
        hidden.sort();
        for path in hidden {
            self.open(path.parent().unwrap_or(&path));
            self.set_apart(&path)?;
        }
        for directory in existing(&recipe.programs) {
            self.open(&directory);
        }
        for path in recipe
            .written
            .iter()
            .filter_map(|path| destination(Path::new(path)))
        {
            self.open(path.parent().unwrap_or(&path));
        }
        Ok(())
    }

    /// Puts the real directories on the way to `directory` into the upper that it belongs to.
    fn open(&mut self, directory: &Path) {
        let Some(index) = self.holder(directory) else {
            return;
        };
        let top = &self.pieces[index].0;
        let mut way = Vec::from_iter(directory.ancestors().take_while(|path| path != top));
        way.reverse();
        let opened = way.into_iter().map_while(|path| {
            let file = path.symlink_metadata().ok().filter(Metadata::is_dir)?;
            Some((
                path.strip_prefix(top).ok()?.to_owned(),
                self.mode(path, &file),
            ))
        });
        let opened = Vec::from_iter(opened);
        if let Piece::Overlay(overlay) = &mut self.pieces[index].1 {
            overlay.opened.extend(opened);
        }
    }

    /// Makes a directory a mount over nothing, so that it can be hidden at once, whatever it holds.
    fn set_apart(&mut self, path: &Path) -> io::Result<()> {
        let (Some(index), Ok(file)) = (self.holder(path), path.symlink_metadata()) else {
            return Ok(());
        };
        let holds_others = self.pieces.iter().any(|(other, _)| other.starts_with(path));
        if let (top, Piece::Overlay(overlay)) = &mut self.pieces[index]
            && file.is_dir()
            && !holds_others
        {
            overlay
                .whiteouts
                .extend(path.strip_prefix(top).map(Path::to_owned));
            self.add(path, &file)?;
        }
        Ok(())
    }
}
