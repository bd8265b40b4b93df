//! A document's shim directory and call log: stubs, mocks, spies and recording.

pub mod caller;
pub mod entry;
pub mod fields;
pub mod forecast;
pub mod inventory;
pub mod log;
pub mod mocks;
pub mod permissions;
pub mod stubs;
pub mod tee;

use std::fs::{self, File};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use mocks::MockBodies;
pub use permissions::{Enforcement, Policy};
pub use stubs::StubCache;

use crate::mock::rules::MockBody;
use crate::os::executable::is_executable;
use forecast::Forecasts;
use mocks::MockDirectory;

/// Hidden, so that a document's `rm -r "$TMPDIR"/*` misses it.
pub const PRIVATE_PREFIX: &str = ".shimdoc-";
const MOCKS: &str = "mocks";
const STUBS: &str = "stubs";
/// Programs that the runner starts itself: the scripts of mocks, and Node.
const TOOLS: &str = "tools";
const BINARY: &str = "shimdoc";
const PLACE: &str = "place";

#[derive(Debug, thiserror::Error)]
pub enum ShimError {
    #[error("cannot prepare the stubs and mocks: {0}")]
    Prepare(#[from] io::Error),
    #[error("{0} was removed or changed, so a call may have gone unseen")]
    Damaged(&'static str),
    #[error(
        "a shim could not log or answer a call, so that call is unchecked; is the temporary directory full?"
    )]
    LostCall,
}

/// A new directory in TMPDIR that only the user can enter, by its real path.
pub fn private_directory(prefix: &str) -> io::Result<tempfile::TempDir> {
    let mut builder = tempfile::Builder::new();
    builder
        .prefix(prefix)
        .permissions(fs::Permissions::from_mode(0o700))
        .tempdir_in(std::env::temp_dir().canonicalize()?)
}

fn is_own(directory: &Path, names: &[&str]) -> bool {
    let is_private = |root: &Path| {
        root.file_name()
            .is_some_and(|it| it.as_bytes().starts_with(PRIVATE_PREFIX.as_bytes()))
    };
    names.iter().any(|name| directory.ends_with(name)) && directory.parent().is_some_and(is_private)
}

/// Whether `directory` holds the shims of a document, in this run or in one that it started.
pub fn is_shim_directory(directory: &Path) -> bool {
    is_own(directory, &[MOCKS, STUBS, TOOLS])
}

/// Whether `directory` holds the mocks or the stubs of the document whose private directory is `root`.
pub fn is_on_path(root: &Path, directory: &Path) -> bool {
    directory.parent() == Some(root) && is_own(directory, &[MOCKS, STUBS])
}

pub fn is_stub_directory(directory: &Path) -> bool {
    is_own(directory, &[STUBS])
}

fn tool_path(root: &Path, name: &str) -> io::Result<PathBuf> {
    let path = root.join(TOOLS).join(name);
    fs::create_dir_all(root.join(TOOLS))?;
    let _ = fs::remove_file(&path);
    Ok(path)
}

pub struct Shims<'a> {
    pub root: PathBuf,
    pub permissions: Arc<Policy>,
    pub doubles: MockBodies,
    /// The absolute directories of the original PATH.
    path: Vec<PathBuf>,
    cache: &'a StubCache,
    stub_state: Option<u64>,
    log: log::Reader,
    place: File,
    mocks: MockDirectory,
    forecasts: Forecasts,
}

impl<'a> Shims<'a> {
    /// `root` is the document's private directory.
    pub fn create(
        root: &Path,
        permissions: Policy,
        path: Vec<PathBuf>,
        cache: &'a StubCache,
    ) -> Result<Self, ShimError> {
        let doubles = MockBodies::default();
        let mut shims = Self {
            root: root.to_owned(),
            permissions: Arc::new(permissions),
            doubles: doubles.clone(),
            path,
            cache,
            stub_state: None,
            log: log::Reader::create(root)?,
            place: File::create(root.join(PLACE))?,
            mocks: MockDirectory::new(root, doubles),
            forecasts: Forecasts::default(),
        };
        shims.lay_out()?;
        Ok(shims)
    }

    fn lay_out(&mut self) -> io::Result<()> {
        self.mocks.create()?;
        symlink(std::env::current_exe()?, self.binary())?;
        self.permissions.save(&self.root)?;
        self.refresh_stubs().map(drop)
    }

    pub fn mocks_directory(&self) -> PathBuf {
        self.root.join(MOCKS)
    }

    pub fn stubs_directory(&self) -> Option<PathBuf> {
        (self.permissions.enforcement != Enforcement::Off).then(|| self.root.join(STUBS))
    }

    pub fn binary(&self) -> PathBuf {
        self.root.join(BINARY)
    }

    /// Gives a stub to whatever was installed meanwhile. Returns whether the stubs changed.
    pub fn refresh_stubs(&mut self) -> io::Result<bool> {
        let Some(link) = self.stubs_directory() else {
            return Ok(false);
        };
        let (state, directory) = self
            .cache
            .find(&self.permissions, &self.path, self.stub_state)?;
        if let Some(directory) = &directory {
            // A background job may be looking a command up, so the link is never missing.
            symlink(directory, link.with_extension("new"))?;
            fs::rename(link.with_extension("new"), link)?;
        }
        self.stub_state = Some(state);
        Ok(directory.is_some())
    }

    pub fn verify(&mut self) -> Result<(), ShimError> {
        let log = self.log.file.metadata();
        if !log.is_ok_and(|metadata| metadata.nlink() > 0) {
            return Err(ShimError::Damaged("the call log"));
        }
        if self.root.join(log::LOSS_MARK).exists() {
            return Err(ShimError::LostCall);
        }
        if !is_executable(&self.binary()) {
            return Err(ShimError::Damaged("the shimdoc binary"));
        }
        let stubs = self.stubs_directory();
        if stubs.is_some_and(|directory| !stubs::is_intact(&directory)) {
            return Err(ShimError::Damaged("the directory of stubs"));
        }
        if !self.mocks.is_intact() {
            return Err(ShimError::Damaged("a mock"));
        }
        Ok(())
    }

    /// Makes everything anew, so that teardown is sandboxed too.
    pub fn repair(&mut self) -> Result<(), ShimError> {
        for name in [MOCKS, STUBS, BINARY, log::FILE_NAME, log::LOSS_MARK] {
            let _ = fs::remove_file(self.root.join(name))
                .or_else(|_| fs::remove_dir_all(self.root.join(name)));
        }
        fs::create_dir_all(&self.root)?;
        (self.log, self.stub_state) = (log::Reader::create(&self.root)?, None);
        self.lay_out()?;
        self.verify()
    }

    /// Tells the shims which block to name. They read only the first line.
    pub fn set_place(&self, file: &Path, line: usize) {
        let _ = self
            .place
            .write_all_at(format!("{}:{line}\n", file.display()).as_bytes(), 0);
    }

    /// A path for `name` that the guard lets through.
    pub fn tool_path(&self, name: &str) -> io::Result<PathBuf> {
        tool_path(&self.root, name)
    }

    pub fn install(&mut self, name: &str, double: MockBody) -> Result<(), ShimError> {
        Ok(self.mocks.install(name, double)?)
    }

    pub fn remove(&mut self, name: &str) -> Result<(), ShimError> {
        Ok(self.mocks.remove(name)?)
    }

    pub fn new_calls(&mut self) -> Result<Vec<(log::CallOutcome, log::Call)>, ShimError> {
        let entries = self
            .log
            .read()
            .map_err(|_| ShimError::Damaged("the call log"))?;
        Ok(self.forecasts.merge(&self.root, entries))
    }

    pub fn has_broken_call(&self) -> bool {
        self.log.has_remainder() || !self.mocks.is_wholly_intact()
    }
}

impl Drop for Shims<'_> {
    /// Each throwaway working directory has its own, which no later document will ask for.
    fn drop(&mut self) {
        let is_temporary = |directory: &&PathBuf| directory.starts_with(&self.permissions.workdir);
        self.cache.inventory.forget(
            &self
                .permissions
                .bin_dirs
                .iter()
                .filter(is_temporary)
                .cloned()
                .collect::<Vec<_>>(),
        );
    }
}
