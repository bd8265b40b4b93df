//! A document's working directory and temporary files, which are removed when it ends.
//!
//! `listing` and `programs` say what a copy of the project holds, `copy` makes one, `links` keeps it
//! from leading to real files, and `pool` hands it on from one document to the next.

mod copy;
mod links;
mod listing;
mod pool;
mod programs;

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use links::WriteAccess;
pub(crate) use listing::Listing;
pub(crate) use pool::CopyPool;
use pool::Loan;

use super::search_path::real;
use super::{Layers, SandboxConfig, machine};
use crate::mock::Scene;
pub(crate) use crate::os::temp::Scratch;
use crate::os::temp::{PRIVATE_PREFIX, WORK_PREFIX};
use crate::settings::SandboxSettings;
use crate::settings::values::Workdir;

#[derive(Debug, thiserror::Error)]
pub(crate) enum WorkspaceError {
    #[error(
        "cannot make a temporary directory in {}: {}",
        std::env::temp_dir().display(),
        temporary_cause(.0)
    )]
    Temporary(#[from] io::Error),
    #[error("cannot copy {}: {cause}", path.display())]
    Copy { path: PathBuf, cause: io::Error },
    #[error("cannot use {} as the working directory: {cause}", path.display())]
    Directory { path: PathBuf, cause: io::Error },
    #[error(
        "cannot start in a copy of {}: only the current directory is copied; run from one that \
         holds it",
        .0.display()
    )]
    OutsideCopy(PathBuf),
}

fn temporary_cause(error: &io::Error) -> String {
    if error.raw_os_error() == Some(libc::EMFILE) {
        format!("{error}; raise `ulimit -n`")
    } else {
        format!("{}; set TMPDIR to a writable place", error.kind())
    }
}

/// The fields are dropped in order, so a copy is back in its pool before `throwaway` goes.
pub(crate) struct Workspace {
    pub directory: PathBuf,
    /// The copy that the working directory is in, or else that directory.
    pub top: PathBuf,
    _copy: Option<Loan>,
    /// The runner's own files: shims, the log and FIFOs.
    pub private: Scratch,
    /// Holds or is the working directory, unless that is a lasting one.
    pub throwaway: Option<Scratch>,
    /// Holds a fresh HOME and TMPDIR.
    fresh: Option<Scratch>,
    home: Option<PathBuf>,
    tmp: Option<PathBuf>,
}

/// The working directory, if it is not a throwaway one.
pub(crate) fn lasting_directory(
    settings: &SandboxSettings,
    here: &Path,
    document: &Path,
) -> Option<PathBuf> {
    match settings.workdir.as_ref().unwrap_or(&Workdir::Here) {
        Workdir::Here => Some(here.to_owned()),
        Workdir::Document => document.parent().map(Path::to_owned),
        Workdir::Path(path) => Some(path.clone()),
        Workdir::Temp | Workdir::Copy | Workdir::CopyDocument | Workdir::CopyOf(_) => None,
    }
}

/// Fails unless a shell could enter `path`.
pub(crate) fn check_directory(path: &Path) -> Result<(), WorkspaceError> {
    match path.join(".").metadata() {
        Ok(_) => Ok(()),
        Err(cause) => Err(WorkspaceError::Directory {
            path: path.to_owned(),
            cause,
        }),
    }
}

/// From the top of a copy to where its commands start.
fn way_into_copy(config: &SandboxConfig) -> Result<PathBuf, WorkspaceError> {
    let directory = match &config.settings.workdir {
        Some(Workdir::CopyDocument) => config.test_file.parent().unwrap_or(&config.project),
        Some(Workdir::CopyOf(directory)) => directory,
        _ => return Ok(PathBuf::new()),
    };
    check_directory(directory)?;
    let directory = real(directory);
    match directory.strip_prefix(real(&config.project)) {
        Ok(way) => Ok(way.to_owned()),
        Err(_) => Err(WorkspaceError::OutsideCopy(directory)),
    }
}

impl Workspace {
    /// `writable_outside` is nothing if writes are not confined.
    pub(super) fn open(
        config: &SandboxConfig,
        layers: &Layers,
        writable_outside: Option<&[PathBuf]>,
        copies: &CopyPool,
    ) -> Result<Self, WorkspaceError> {
        let settings = &config.settings;
        let mut workspace = Self {
            directory: PathBuf::new(),
            top: PathBuf::new(),
            _copy: None,
            private: Scratch::new(PRIVATE_PREFIX)?,
            throwaway: None,
            fresh: None,
            home: None,
            tmp: None,
        };
        if layers.machine {
            workspace.home = Some(machine::HOME.into());
        } else if settings.clean_env || writable_outside.is_some() {
            workspace.add_fresh(settings.clean_env)?;
        }
        if let Some(directory) = lasting_directory(settings, &config.project, &config.test_file) {
            check_directory(&directory)?;
            workspace.top.clone_from(&directory);
            workspace.directory = directory;
            return Ok(workspace);
        }
        let prefix = config.layout.map_or(WORK_PREFIX, |layout| layout.prefix);
        let throwaway = workspace.throwaway.insert(Scratch::new(prefix)?).path();
        workspace.directory = throwaway.to_owned();
        let mut start = PathBuf::new();
        if config.layout.is_some() {
            let name = config.test_file.file_name().unwrap_or("test".as_ref());
            workspace.directory.push(name);
            fs::create_dir(workspace.tmp.insert(throwaway.join("tmp")))?;
            fs::create_dir_all(&workspace.directory)?;
        } else if settings.has_copy() {
            // Tools name things after their directory.
            let name = config.project.file_name().unwrap_or("copy".as_ref());
            workspace.directory.push(name);
            let access = WriteAccess {
                // Without the guard, `chmod` would reach the end of a link.
                writable: writable_outside.filter(|_| layers.confines_modes()),
                permitted: &settings.isolate_write,
            };
            start = way_into_copy(config)?;
            let programs = programs::named(&config.project, &start, &config.commands);
            workspace._copy =
                Some(copies.lend(&config.project, &programs, &workspace.directory, access)?);
        }
        workspace.top.clone_from(&workspace.directory);
        workspace.directory.extend(&start);
        // An ignore file may have kept it out of the copy.
        fs::create_dir_all(&workspace.directory)?;
        Ok(workspace)
    }

    fn add_fresh(&mut self, has_home: bool) -> io::Result<()> {
        let fresh = self.fresh.insert(Scratch::new(WORK_PREFIX)?).path();
        if !has_home {
            self.tmp = Some(fresh.to_owned());
            return Ok(());
        }
        fs::create_dir(self.home.insert(fresh.join("home")))?;
        fs::create_dir(self.tmp.insert(fresh.join("tmp")))
    }

    /// The home of `--clean-env`.
    /// For the programs of the manifests that `--bin-dir` names.
    pub(super) fn launchers(&self) -> PathBuf {
        self.private.path().join("programs")
    }

    pub(crate) fn home(&self) -> Option<PathBuf> {
        self.home.clone()
    }

    pub(crate) fn tmp(&self) -> Option<PathBuf> {
        self.tmp.clone()
    }

    /// The paths that will be different next time, each before any that it starts with.
    pub(crate) fn temporary_paths(&self) -> Vec<PathBuf> {
        // A machine's is the same each time.
        let mut paths = Vec::from_iter(self.fresh.as_ref().and(self.home()));
        paths.extend(self.tmp());
        paths.extend(self.scratches());
        paths
    }

    pub(super) fn scene(&self, project: &Path) -> Scene {
        let usual = ["/tmp", "/var/tmp"].map(Path::new);
        let shared_tmp = self.private.path().parent().into_iter().chain(usual);
        let directory = if self.throwaway.is_some() {
            self.directory.clone()
        } else {
            real(&self.directory)
        };
        Scene {
            workdir: directory.into(),
            home: self.home().map(Into::into),
            tmp: self.tmp().map(Into::into),
            throwaway: (self.home().into_iter().chain(self.temporary_paths()))
                .map(Into::into)
                .collect(),
            shared_tmp: shared_tmp.map(Into::into).collect(),
            project: project.into(),
            users_home: std::env::home_dir().map(Into::into),
        }
    }

    /// All that is this workspace's own, without symlinks.
    pub(super) fn directories(&self) -> Vec<PathBuf> {
        let lasting = self.throwaway.is_none().then(|| real(&self.directory));
        self.scratches().chain(lasting).collect()
    }

    fn scratches(&self) -> impl Iterator<Item = PathBuf> {
        let own = [
            self.throwaway.as_ref(),
            self.fresh.as_ref(),
            Some(&self.private),
        ];
        own.into_iter()
            .flatten()
            .map(|scratch| scratch.path().to_owned())
    }
}
