//! A document's working directory and temporary files, which are removed when it ends.
//!
//! `listing` says what a copy of the project holds, `copy` makes one, `links` keeps it from leading
//! back, and `pool` hands it on from one document to the next.

mod copy;
mod links;
mod listing;
mod pool;

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

pub(crate) use pool::CopyPool;
use pool::Loan;

pub(crate) use crate::os::temp::Scratch;
use crate::os::temp::{PRIVATE_PREFIX, WORK_PREFIX};
use crate::settings::Settings;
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
    _copy: Option<Loan>,
    /// The runner's own files: shims, the log and FIFOs.
    pub private: Scratch,
    /// Holds or is the working directory, unless that is a lasting one.
    pub throwaway: Option<Scratch>,
    /// Holds a fresh HOME and TMPDIR.
    pub fresh: Option<Scratch>,
    tmp: Option<PathBuf>,
}

/// The working directory, if it is not a throwaway one.
pub(crate) fn lasting_directory(
    settings: &Settings,
    here: &Path,
    document: &Path,
) -> Option<PathBuf> {
    match settings.workdir.as_ref().unwrap_or(&Workdir::Here) {
        Workdir::Here => Some(here.to_owned()),
        Workdir::Document => document.parent().map(Path::to_owned),
        Workdir::Path(path) => Some(path.clone()),
        Workdir::Temp | Workdir::Copy => None,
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

impl Workspace {
    /// `here` is the project's directory.
    pub(crate) fn open(
        settings: &Settings,
        here: &Path,
        document: &Path,
        copies: &CopyPool,
    ) -> Result<Self, WorkspaceError> {
        if let Some(directory) = lasting_directory(settings, here, document) {
            check_directory(&directory)?;
            return Self::around(directory, None, settings);
        }
        let throwaway = Scratch::new(WORK_PREFIX)?;
        if settings.workdir != Some(Workdir::Copy) {
            return Self::around(throwaway.path().to_owned(), Some(throwaway), settings);
        }
        // Tools name things after their directory.
        let name = here.file_name().unwrap_or("copy".as_ref());
        let mut workspace = Self::around(throwaway.path().join(name), Some(throwaway), settings)?;
        workspace._copy = Some(copies.lend(here, &workspace.directory)?);
        Ok(workspace)
    }

    /// cram's layout: `throwaway` holds `tmp` and a working directory with the document's name.
    pub(crate) fn for_cram(settings: &Settings, document: &Path) -> Result<Self, WorkspaceError> {
        let throwaway = Scratch::new(WORK_PREFIX)?;
        let name = document.file_name().unwrap_or("test".as_ref());
        let directory = throwaway.path().join(name);
        let tmp = throwaway.path().join("tmp");
        fs::create_dir(&tmp)?;
        fs::create_dir_all(&directory)?;
        let mut workspace = Self::around(directory, Some(throwaway), settings)?;
        workspace.tmp = Some(tmp);
        Ok(workspace)
    }

    fn around(
        directory: PathBuf,
        throwaway: Option<Scratch>,
        settings: &Settings,
    ) -> Result<Self, WorkspaceError> {
        let mut workspace = Self {
            directory,
            _copy: None,
            private: Scratch::new(PRIVATE_PREFIX)?,
            throwaway,
            fresh: None,
            tmp: None,
        };
        if settings.clean_env || settings.isolate_fs {
            let fresh = Scratch::new(WORK_PREFIX)?;
            fs::create_dir(fresh.path().join("home"))?;
            fs::create_dir(fresh.path().join("tmp"))?;
            workspace.tmp = Some(fresh.path().join("tmp"));
            workspace.fresh = Some(fresh);
        }
        Ok(workspace)
    }

    pub(crate) fn home(&self) -> Option<PathBuf> {
        Some(self.fresh.as_ref()?.path().join("home"))
    }

    pub(crate) fn tmp(&self) -> Option<PathBuf> {
        self.tmp.clone()
    }

    /// The paths that will be different next time, each before any that it starts with.
    pub(crate) fn temporary_paths(&self) -> Vec<PathBuf> {
        let mut paths = Vec::from_iter(self.home());
        paths.extend(self.tmp());
        let own = self
            .throwaway
            .iter()
            .chain(&self.fresh)
            .chain([&self.private]);
        paths.extend(own.map(|scratch| scratch.path().to_owned()));
        paths
    }
}
