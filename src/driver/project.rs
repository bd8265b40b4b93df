//! The project's files besides the documents: hooks, shared mocks, recordings and custom actions.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::actions::CustomActions;
use crate::diagnostic::Diagnostic;
use crate::os::executable::is_executable;
use crate::os::path::normalized;
use crate::os::project::repository_root;
use crate::os::text_file;
use crate::plan::{Shared, SharedFiles, SharedMock, Source};
use crate::sandbox::calls::check_stored_files;
use crate::settings::Settings;

const RULES_EXTENSION: &str = "mocks";

#[derive(Debug, thiserror::Error)]
enum MocksError {
    #[error("cannot read {}: {cause}", path.display())]
    Read { path: PathBuf, cause: io::Error },
    #[error("{} is not executable, so it cannot be a mock; run `chmod +x` on it", .0.display())]
    NotExecutable(PathBuf),
}

pub(crate) fn read_source(path: &Path) -> Result<Source, Diagnostic> {
    let text = text_file::read(path).map_err(|error| error.diagnostic())?;
    Ok(Source {
        path: path.into(),
        text: Arc::new(text),
    })
}

pub(super) fn recording_path(document: &Path) -> PathBuf {
    document.with_added_extension(RULES_EXTENSION)
}

/// The recording beside a document, if it has one.
pub(super) fn recording(document: &Path) -> Result<Option<Source>, Diagnostic> {
    let path = recording_path(document);
    if path.symlink_metadata().is_err() {
        return Ok(None);
    }
    let source = read_source(&path)?;
    check_stored_files(&source.path, source.content())?;
    Ok(Some(source))
}

/// Reads each choice of hooks and mocks once, and so reports its errors once.
#[derive(Default)]
pub(super) struct SharedCache(Mutex<HashMap<[Vec<PathBuf>; 3], Arc<Shared>>>);

impl SharedCache {
    pub(super) fn get(
        &self,
        project: &Project,
        settings: &Settings,
        errors: &mut Vec<Diagnostic>,
    ) -> Arc<Shared> {
        let key = [
            &settings.page.setup,
            &settings.page.teardown,
            &settings.sandbox.mocks,
        ]
        .map(Vec::clone);
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let read = || Arc::new(project.shared(settings, errors));
        Arc::clone(known.entry(key).or_insert_with(read))
    }
}

pub(crate) struct Project {
    /// The current directory.
    pub(crate) directory: PathBuf,
    /// Where a link's leading slash starts, and where the search for custom actions ends.
    pub(crate) root: PathBuf,
    actions: OnceLock<CustomActions>,
}

impl Project {
    /// The repository that `directory` lies in, or else `directory` itself.
    pub(crate) fn around(directory: &Path) -> Self {
        Self::new(directory, repository_root(directory).unwrap_or(directory))
    }

    pub(crate) fn new(directory: &Path, root: &Path) -> Self {
        Self {
            directory: directory.to_owned(),
            root: root.to_owned(),
            actions: OnceLock::new(),
        }
    }

    pub(crate) fn absolute(&self, path: &Path) -> PathBuf {
        normalized(&self.directory.join(path))
    }

    /// Read on first use, because most runs have no regions.
    pub(crate) fn actions(&self) -> &CustomActions {
        self.actions
            .get_or_init(|| CustomActions::find(&self.directory, &self.root))
    }

    /// What `--setup`, `--teardown` and `--mocks` name.
    pub(crate) fn shared(&self, settings: &Settings, errors: &mut Vec<Diagnostic>) -> Shared {
        let setup = self.read_all(&settings.page.setup, errors);
        let teardown = self.read_all(&settings.page.teardown, errors);
        let mut mocks = Vec::new();
        for directory in &settings.sandbox.mocks {
            match self.mocks_in(directory, errors) {
                Ok(found) => mocks.extend(found),
                Err(cause) => errors.push(Diagnostic::new(MocksError::Read {
                    path: directory.clone(),
                    cause,
                })),
            }
        }
        Shared::new(
            &SharedFiles {
                setup,
                teardown,
                mocks,
            },
            settings,
            errors,
        )
    }

    fn read(&self, path: &Path, errors: &mut Vec<Diagnostic>) -> Option<Source> {
        let shown = path.strip_prefix(&self.directory).unwrap_or(path);
        read_source(shown).map_err(|error| errors.push(error)).ok()
    }

    fn read_all(&self, paths: &[PathBuf], errors: &mut Vec<Diagnostic>) -> Vec<Source> {
        paths
            .iter()
            .filter_map(|path| self.read(path, errors))
            .collect()
    }

    fn mocks_in(
        &self,
        directory: &Path,
        errors: &mut Vec<Diagnostic>,
    ) -> io::Result<Vec<SharedMock>> {
        let mut paths = Vec::new();
        for entry in directory.read_dir()? {
            paths.push(entry?.path());
        }
        paths.sort();
        let mut mocks = Vec::new();
        for path in paths.into_iter().filter(|path| path.is_file()) {
            if path
                .extension()
                .is_some_and(|extension| extension == RULES_EXTENSION)
            {
                if let Some(source) = self.read(&path, errors) {
                    errors.extend(check_stored_files(&source.path, source.content()).err());
                    mocks.push(SharedMock::Rules(source));
                }
            } else if is_executable(&path) {
                mocks.push(SharedMock::Executable(path));
            } else if text_file::read_limited(&path, 1)? == b"#!" {
                // Left out, it would let the real command run.
                errors.push(Diagnostic::new(MocksError::NotExecutable(path)));
            }
        }
        Ok(mocks)
    }
}
