//! Finds and reads documents, mock files, hooks and custom actions.

pub mod actions;
pub mod discover;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

pub use actions::{CustomActions, JAVASCRIPT_DIRECTORY};
pub use discover::{Discovery, discover, is_markdown, walker};

use crate::diagnostic::Diagnostic;
use crate::os::executable::is_executable;
use crate::os::path::normalized;
use crate::os::text_file;
use crate::settings::{self, Settings};

const RULES_EXTENSION: &str = "mocks";

#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error("cannot read {}: {cause}", path.display())]
    Read { path: PathBuf, cause: io::Error },
    #[error("cannot search for documents: {0}")]
    Search(#[from] ignore::Error),
    #[error("cannot read the glob `{glob}`: {cause}")]
    Glob {
        glob: String,
        cause: globset::ErrorKind,
    },
    #[error("no document matches `{0}`")]
    NoMatch(String),
    #[error("{} is not executable, so it cannot be a mock; run `chmod +x` on it", .0.display())]
    NotExecutable(PathBuf),
}

/// A text file as it was read.
#[derive(Debug, Clone)]
pub struct Source {
    /// As the user knows it.
    pub path: Arc<Path>,
    pub text: Arc<String>,
}

impl Source {
    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        text_file::read(path)
            .map(|text| Self {
                path: path.into(),
                text: Arc::new(text),
            })
            .map_err(|error| error.diagnostic())
    }

    /// The text without a byte order mark.
    pub fn content(&self) -> &str {
        text_file::without_bom(&self.text)
    }
}

pub fn recording_path(document: &Path) -> PathBuf {
    document.with_added_extension(RULES_EXTENSION)
}

/// The recording beside a document, if it has one.
pub fn recording(document: &Path) -> Result<Option<Source>, Diagnostic> {
    let path = recording_path(document);
    path.symlink_metadata()
        .is_ok()
        .then(|| Source::read(&path))
        .transpose()
}

pub enum SharedMock {
    Rules(Source),
    Executable(PathBuf),
}

/// What all documents of a run share.
#[derive(Default)]
pub struct Project {
    /// The current directory.
    pub directory: PathBuf,
    /// The repository's root, or else the current directory.
    pub root: PathBuf,
    pub setup: Vec<Source>,
    pub teardown: Vec<Source>,
    pub mocks: Vec<SharedMock>,
    actions: OnceLock<CustomActions>,
}

impl Project {
    pub fn load(directory: &Path, settings: &Settings, errors: &mut Vec<Diagnostic>) -> Self {
        let root = settings::repository_root(directory)
            .unwrap_or(directory)
            .to_owned();
        let mut project = Self {
            directory: directory.to_owned(),
            root,
            ..Self::default()
        };
        project.setup = settings
            .setup
            .iter()
            .filter_map(|path| project.read(path, errors))
            .collect();
        project.teardown = settings
            .teardown
            .iter()
            .filter_map(|path| project.read(path, errors))
            .collect();
        for mocks in &settings.mocks {
            if let Err(cause) = project.add_mocks(mocks, errors) {
                errors.push(Diagnostic::new(LoadError::Read {
                    path: mocks.clone(),
                    cause,
                }));
            }
        }
        project
    }

    fn read(&self, path: &Path, errors: &mut Vec<Diagnostic>) -> Option<Source> {
        Source::read(path.strip_prefix(&self.directory).unwrap_or(path))
            .map_err(|error| errors.push(error))
            .ok()
    }

    fn add_mocks(&mut self, directory: &Path, errors: &mut Vec<Diagnostic>) -> io::Result<()> {
        let mut paths = directory
            .read_dir()?
            .map(|entry| Ok(entry?.path()))
            .collect::<io::Result<Vec<_>>>()?;
        paths.sort();
        for path in paths.into_iter().filter(|path| path.is_file()) {
            if path
                .extension()
                .is_some_and(|extension| extension == RULES_EXTENSION)
            {
                self.mocks
                    .extend(self.read(&path, errors).map(SharedMock::Rules));
            } else if is_executable(&path) {
                self.mocks.push(SharedMock::Executable(path));
            } else if text_file::read_limited(&path, 1)? == b"#!" {
                // Left out, it would let the real command run.
                errors.push(Diagnostic::new(LoadError::NotExecutable(path)));
            }
        }
        Ok(())
    }

    pub fn absolute(&self, path: &Path) -> PathBuf {
        normalized(&self.directory.join(path))
    }

    /// Read on first use, because most runs have no regions.
    pub fn actions(&self) -> &CustomActions {
        self.actions
            .get_or_init(|| CustomActions::find(&self.directory, &self.root))
    }
}
