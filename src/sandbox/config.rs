//! What a sandbox is made from, as plain data.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::SandboxError;
use super::search_path::find_shell;
use crate::settings::Settings;

#[derive(Debug, Clone)]
pub(crate) struct SandboxConfig {
    pub settings: Arc<Settings>,
    /// The directory that shimdoc was started in.
    pub project: PathBuf,
    /// The absolute path that gives `TESTDIR` and `TESTFILE`.
    pub test_file: PathBuf,
    /// An audit must find what the settings allow too, so it lets only these pass unlisted.
    pub allowed_by_document: Vec<String>,
    /// Without mocks or stubs, there are no shims and PATH stays as it is.
    pub has_mocks: bool,
    /// Every command that may be made absent later. PATH must be prepared for them from the start.
    pub absent_names: Vec<String>,
    pub profile: Profile,
    /// The texts of the documents. What they spell is no secret.
    pub pages: Vec<Arc<String>>,
    /// The text and the value of each `--replace` of any step.
    pub placeholders: Vec<(String, String)>,
}

/// What runs in the sandbox.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) enum Profile {
    /// A document's shell.
    #[default]
    Document,
    /// A shell with the variables and directories that cram gives its tests.
    Cram,
    /// The command of `shimdoc exec`: someone else's test suite, which may bring fakes of its own.
    Exec,
}

impl SandboxConfig {
    pub(crate) fn new(settings: Arc<Settings>, project: &Path, test_file: &Path) -> Self {
        Self {
            settings,
            project: project.to_owned(),
            test_file: test_file.to_owned(),
            allowed_by_document: Vec::new(),
            has_mocks: false,
            absent_names: Vec::new(),
            profile: Profile::Document,
            pages: Vec::new(),
            placeholders: Vec::new(),
        }
    }

    /// The program that `settings.shell` stands for.
    pub(super) fn shell(&self) -> Result<PathBuf, SandboxError> {
        if self.profile == Profile::Cram && !self.settings.shell_was_chosen {
            return Ok(PathBuf::from("/bin/sh"));
        }
        find_shell(self.settings.shell)
    }

    pub(super) fn has_shims(&self) -> bool {
        self.settings.has_stubs() || self.has_mocks || !self.absent_names.is_empty()
    }
}
