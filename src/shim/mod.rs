//! A document's shim directory and call log: stubs, mocks, spies and recording.

pub mod caller;
mod fields;
pub mod helper;
mod inventory;
pub mod log;
pub mod masks;
mod permissions;
pub mod recording;
mod stubs;
mod tee;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use permissions::{Enforcement, Permissions};
pub use stubs::StubCache;

use crate::executable::{self, is_executable};
use crate::syntax::rules::{Double, Rule};
use crate::syntax::words::single_quoted;

const TEMPLATE: &str = include_str!("../../shims/mock.sh");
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

/// The doubles in force, which the guard's thread reads too.
#[derive(Clone, Default)]
pub struct Doubles(Arc<Mutex<BTreeMap<String, Double>>>);

impl Doubles {
    pub fn lock(&self) -> MutexGuard<'_, BTreeMap<String, Double>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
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

pub fn is_stub_directory(directory: &Path) -> bool {
    is_own(directory, &[STUBS])
}

pub struct Shims<'a> {
    pub root: PathBuf,
    pub permissions: Arc<Permissions>,
    pub doubles: Doubles,
    /// The absolute directories of the original PATH.
    path: Vec<PathBuf>,
    cache: &'a StubCache,
    stub_state: Option<u64>,
    log: log::Reader,
    place: File,
    /// Counts the mocks so far, so that each has files of its own.
    generation: usize,
}

impl<'a> Shims<'a> {
    /// `root` is the document's private directory.
    pub fn create(
        root: &Path,
        permissions: Permissions,
        path: Vec<PathBuf>,
        cache: &'a StubCache,
    ) -> Result<Self, ShimError> {
        let mut shims = Self {
            root: root.to_owned(),
            permissions: Arc::new(permissions),
            doubles: Doubles::default(),
            path,
            cache,
            stub_state: None,
            log: log::Reader::create(root)?,
            place: File::create(root.join(PLACE))?,
            generation: 0,
        };
        shims.lay_out()?;
        Ok(shims)
    }

    fn lay_out(&mut self) -> io::Result<()> {
        fs::create_dir(self.mocks_directory())?;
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

    pub fn verify(&self) -> Result<(), ShimError> {
        let log_links = self.log.file.metadata().map(|it| it.nlink());
        match () {
            () if !log_links.is_ok_and(|count| count > 0) => {
                Err(ShimError::Damaged("the call log"))
            }
            () if self.root.join(log::LOSS_MARK).exists() => Err(ShimError::LostCall),
            () if !is_executable(&self.binary()) => Err(ShimError::Damaged("the shimdoc binary")),
            () if self
                .stubs_directory()
                .is_some_and(|it| !stubs::is_intact(&it)) =>
            {
                Err(ShimError::Damaged("the directory of stubs"))
            }
            () if !self
                .doubles
                .lock()
                .keys()
                .all(|name| is_executable(&self.mocks_directory().join(name))) =>
            {
                Err(ShimError::Damaged("a mock"))
            }
            () => Ok(()),
        }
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
        let doubles = self.doubles.lock().clone();
        doubles
            .into_iter()
            .try_for_each(|(name, double)| self.install(&name, double))?;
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
        let path = self.root.join(TOOLS).join(name);
        fs::create_dir_all(self.root.join(TOOLS))?;
        let _ = fs::remove_file(&path);
        Ok(path)
    }

    pub fn install(&mut self, name: &str, double: Double) -> Result<(), ShimError> {
        self.generation += 1;
        let draft = self.root.join(format!("mock-{}", self.generation));
        let (role, data) = match &double {
            Double::Rules(rules) => {
                let file = self.root.join(format!("rules-{}", self.generation));
                fs::write(&file, rules.iter().map(Rule::render).collect::<String>())?;
                ("rules", file)
            }
            Double::Script(body) => {
                let (file, opening) = (
                    self.tool_path(name)?,
                    if body.starts_with("#!") {
                        ""
                    } else {
                        "#!/bin/sh\n"
                    },
                );
                executable::create(&file, format!("{opening}{body}").as_bytes())?;
                ("program", file)
            }
            Double::Executable(file) => ("program", file.clone()),
            Double::Spy => ("spy", PathBuf::new()),
            Double::Record => ("record", PathBuf::new()),
        };
        let binary = self.binary();
        let filled = |word: &str| match word {
            "BINARY" => single_quoted(binary.as_os_str().as_bytes()),
            "ROLE" => role.into(),
            "ROOT" => single_quoted(self.root.as_os_str().as_bytes()),
            "NAME" => single_quoted(name.as_bytes()),
            "DATA" => single_quoted(data.as_os_str().as_bytes()),
            _ => word.into(),
        };
        executable::create(
            &draft,
            &TEMPLATE
                .split(' ')
                .map(filled)
                .collect::<Vec<_>>()
                .join(&b' '),
        )?;
        executable::check_runnable(&draft)?;
        fs::rename(draft, self.mocks_directory().join(name))?;
        self.doubles.lock().insert(name.to_owned(), double);
        Ok(())
    }

    pub fn remove(&mut self, name: &str) -> Result<(), ShimError> {
        if self.doubles.lock().remove(name).is_some() {
            fs::remove_file(self.mocks_directory().join(name))?;
        }
        Ok(())
    }

    pub fn new_calls(&mut self) -> Result<Vec<(log::Fate, log::Call)>, ShimError> {
        self.log
            .read()
            .map_err(|_| ShimError::Damaged("the call log"))
    }

    pub fn has_broken_call(&self) -> bool {
        self.log.has_remainder()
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
