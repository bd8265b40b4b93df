//! What a sandbox is made from, as plain data.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::SandboxError;
use super::search_path::find_shell;
use crate::settings::SandboxSettings;

#[derive(Debug, Clone)]
pub(crate) struct SandboxConfig {
    pub settings: SandboxSettings,
    /// The directory that shimdoc was started in.
    pub project: PathBuf,
    /// The absolute path that gives `TESTDIR` and `TESTFILE`.
    pub test_file: PathBuf,
    /// Without mocks or stubs, there are no shims and PATH stays as it is.
    pub has_mocks: bool,
    /// Every command that may be made absent later. PATH must be prepared for them from the start.
    pub absent_names: Vec<String>,
    /// The absolute paths that directives will write, and those that they will hide. A machine must
    /// be prepared for them.
    pub written_paths: Vec<PathBuf>,
    pub hidden_paths: Vec<PathBuf>,
    pub profile: Profile,
    pub layout: Option<Layout>,
    /// The texts of the documents. What they spell is no secret.
    pub pages: Vec<Arc<String>>,
    /// The text of every command, by which a copy knows the ignored programs that it needs.
    pub commands: Vec<String>,
    /// The text and the value of each `--replace` of any step.
    pub placeholders: Vec<(String, String)>,
}

/// A throwaway directory as another tool lays it out: it holds `tmp`, and a working directory that
/// is named after the test.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Layout {
    /// The start of its name.
    pub prefix: &'static str,
    /// In a value, `{top}` is that directory and `{shell}` the shell.
    pub variables: &'static [(&'static str, &'static str)],
    /// In place of the one on PATH.
    pub shell: Option<&'static str>,
}

/// What runs in the sandbox.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) enum Profile {
    /// A document's shell.
    #[default]
    Document,
    /// The command of `shimdoc exec`: someone else's test suite, which may bring fakes of its own.
    Exec,
}

impl SandboxConfig {
    pub(crate) fn new(settings: SandboxSettings, project: &Path, test_file: &Path) -> Self {
        Self {
            settings,
            project: project.to_owned(),
            test_file: test_file.to_owned(),
            has_mocks: false,
            absent_names: Vec::new(),
            written_paths: Vec::new(),
            hidden_paths: Vec::new(),
            profile: Profile::Document,
            layout: None,
            pages: Vec::new(),
            commands: Vec::new(),
            placeholders: Vec::new(),
        }
    }

    /// The program that `settings.shell` stands for.
    pub(super) fn shell(&self) -> Result<PathBuf, SandboxError> {
        match self.layout.and_then(|layout| layout.shell) {
            Some(path) => Ok(path.into()),
            None => find_shell(self.settings.shell.unwrap_or_default()),
        }
    }

    pub(super) fn has_shims(&self) -> bool {
        self.settings.has_stubs() || self.has_mocks || !self.absent_names.is_empty()
    }
}
