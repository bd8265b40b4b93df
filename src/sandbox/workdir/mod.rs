//! A document's working directory and temporary files.

pub mod git_index;
pub mod links;
pub mod listing;

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use super::shim::{PRIVATE_PREFIX, private_directory};
use crate::os::{executable, interrupt};
use crate::settings::Settings;
use crate::settings::values::Workdir;

const PREFIX: &str = "shimdoc-";

#[derive(Debug, thiserror::Error)]
pub enum WorkspaceError {
    #[error("cannot make a temporary directory in {}: {}; set TMPDIR to a writable place", std::env::temp_dir().display(), .0.kind())]
    Temporary(#[from] io::Error),
    #[error("cannot copy {}: {cause}", path.display())]
    Copy { path: PathBuf, cause: io::Error },
    #[error("cannot use {} as the working directory: {cause}", path.display())]
    Directory { path: PathBuf, cause: io::Error },
}

/// A directory that is removed with all that a document left in it.
pub struct Scratch(pub PathBuf);

impl Scratch {
    pub fn new(prefix: &str) -> io::Result<Self> {
        private_directory(prefix).map(|directory| Self(directory.keep()))
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // An empty one goes even when no descriptor is left.
        if fs::remove_dir_all(&self.0)
            .or_else(|_| fs::remove_dir(&self.0))
            .is_ok()
        {
            return;
        }
        // Go's module cache, for one, takes the write permission off its directories.
        let mut directories = vec![self.0.clone()];
        while let Some(directory) = directories.pop() {
            if directory.symlink_metadata().is_ok_and(|it| it.is_dir()) {
                let _ = fs::set_permissions(&directory, fs::Permissions::from_mode(0o700));
                directories.extend(
                    directory
                        .read_dir()
                        .into_iter()
                        .flatten()
                        .flatten()
                        .map(|entry| entry.path()),
                );
            }
        }
        let _ = fs::remove_dir_all(&self.0);
    }
}

pub struct Workspace {
    pub directory: PathBuf,
    /// The runner's own files: shims, the log and FIFOs.
    pub private: Scratch,
    pub throwaway: Option<Scratch>,
    /// Holds a fresh HOME and TMPDIR.
    pub fresh: Option<Scratch>,
}

/// The working directory, if it is not a throwaway one.
pub fn lasting_directory(settings: &Settings, here: &Path, document: &Path) -> Option<PathBuf> {
    match settings.workdir.as_ref().unwrap_or(&Workdir::Here) {
        Workdir::Here => Some(here.to_owned()),
        Workdir::Document => document.parent().map(Path::to_owned),
        Workdir::Path(path) => Some(path.clone()),
        Workdir::Temp | Workdir::Copy => None,
    }
}

pub fn check_directory(path: &Path) -> Result<(), WorkspaceError> {
    path.join(".")
        .metadata()
        .map(drop)
        .map_err(|cause| WorkspaceError::Directory {
            path: path.to_owned(),
            cause,
        })
}

impl Workspace {
    pub fn create(
        settings: &Settings,
        here: &Path,
        document: &Path,
    ) -> Result<Self, WorkspaceError> {
        let private = Scratch::new(PRIVATE_PREFIX)?;
        let fresh = (settings.clean_env || settings.isolate_fs)
            .then(|| Scratch::new(PREFIX))
            .transpose()?;
        fresh
            .iter()
            .flat_map(|it| [it.0.join("home"), it.0.join("tmp")])
            .try_for_each(fs::create_dir)?;
        if let Some(directory) = lasting_directory(settings, here, document) {
            return check_directory(&directory).map(|()| Self {
                directory,
                private,
                throwaway: None,
                fresh,
            });
        }
        let throwaway = Scratch::new(PREFIX)?;
        let mut directory = throwaway.0.clone();
        if settings.workdir == Some(Workdir::Copy) {
            // Tools name things after their directory.
            directory.push(here.file_name().unwrap_or("copy".as_ref()));
            copy(here, &directory)?;
        }
        Ok(Self {
            directory,
            private,
            throwaway: Some(throwaway),
            fresh,
        })
    }

    pub fn home(&self) -> Option<PathBuf> {
        self.fresh.as_ref().map(|fresh| fresh.0.join("home"))
    }

    pub fn tmp(&self) -> Option<PathBuf> {
        self.fresh.as_ref().map(|fresh| fresh.0.join("tmp"))
    }

    /// The paths that will be different next time, each before any that it starts with.
    pub fn temporary_paths(&self) -> Vec<PathBuf> {
        let own = self
            .throwaway
            .iter()
            .chain(&self.fresh)
            .chain([&self.private])
            .map(|scratch| scratch.0.clone());
        self.home()
            .into_iter()
            .chain(self.tmp())
            .chain(own)
            .collect()
    }
}

fn copy(from: &Path, to: &Path) -> Result<(), WorkspaceError> {
    let failed = |path: &Path, cause| WorkspaceError::Copy {
        path: path.to_owned(),
        cause,
    };
    let paths = listing::list(from).map_err(|cause| failed(from, cause))?;
    fs::create_dir(to)?;
    for path in paths.iter().take_while(|_| !interrupt::happened()) {
        match copy_entry(&from.join(path), from, to) {
            // Another document may be at work in the original.
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
                return Err(failed(&from.join(path), cause));
            }
            _ => {}
        }
    }
    let redirector = links::Redirector {
        project: from,
        copy: to,
        stand_ins: &to.with_added_extension("above"),
    };
    for path in paths.iter().filter(|path| to.join(path).is_symlink()) {
        let redirected = redirector.redirect(&to.join(path));
        redirected.map_err(|cause| failed(&from.join(path), cause))?;
    }
    Ok(())
}

fn copy_entry(path: &Path, from: &Path, to: &Path) -> io::Result<()> {
    let moved = |path: &Path| {
        path.strip_prefix(from)
            .map_or_else(|_| path.to_owned(), |inside| to.join(inside))
    };
    let (metadata, target) = (path.symlink_metadata()?, moved(path));
    match () {
        () if metadata.is_dir() => fs::create_dir(target),
        // An absolute link into the project would let the copy change the original.
        () if metadata.is_symlink() => symlink(moved(&path.read_link()?), target),
        // The time is kept for make.
        () if metadata.is_file() => executable::writing(|| fs::copy(path, &target))
            .and_then(|_| File::open(&target)?.set_modified(metadata.modified()?)),
        () => Ok(()),
    }
}
