//! The variables that a sandboxed process starts with, but for PATH.

use bstr::ByteSlice;
use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use super::SandboxConfig;
use super::workdir::Workspace;
use crate::settings::values::Choice;

/// Git sets these for its hooks. They would lead the commands of a page to the real repository,
/// from any directory.
const GIT_REPOSITORY_VARIABLES: [&str; 18] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_CONFIG_COUNT",
    "GIT_CONFIG_PARAMETERS",
    "GIT_DIR",
    "GIT_GRAFT_FILE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_INTERNAL_SUPER_PREFIX",
    "GIT_NAMESPACE",
    "GIT_NO_REPLACE_OBJECTS",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_QUARANTINE_PATH",
    "GIT_REPLACE_REF_BASE",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];

/// A version manager, whose programs fail under a fresh home unless a variable leads them to the
/// real one.
struct Toolchain {
    variable: &'static str,
    /// Where it looks without the variable, from the home directory.
    default: &'static str,
}

const TOOLCHAINS: [Toolchain; 9] = [
    Toolchain::new("ASDF_DATA_DIR", ".asdf"),
    Toolchain::new("GOENV_ROOT", ".goenv"),
    Toolchain::new("MISE_CONFIG_DIR", ".config/mise"),
    Toolchain::new("MISE_DATA_DIR", ".local/share/mise"),
    Toolchain::new("NODENV_ROOT", ".nodenv"),
    Toolchain::new("PYENV_ROOT", ".pyenv"),
    Toolchain::new("RBENV_ROOT", ".rbenv"),
    Toolchain::new("RUSTUP_HOME", ".rustup"),
    Toolchain::new("VOLTA_HOME", ".volta"),
];

impl Toolchain {
    const fn new(variable: &'static str, default: &'static str) -> Self {
        Self { variable, default }
    }

    fn default_home(&self) -> Option<PathBuf> {
        let directory = std::env::home_dir()?.join(self.default);
        directory.is_dir().then_some(directory)
    }

    fn is_installed(&self) -> bool {
        std::env::var_os(self.variable).is_some() || self.default_home().is_some()
    }
}

/// What `--keep-env` must name for this machine's version managers to work under `--clean-env`.
pub(crate) fn toolchain_variables() -> Vec<&'static str> {
    let installed = TOOLCHAINS
        .iter()
        .filter(|toolchain| toolchain.is_installed());
    installed.map(|toolchain| toolchain.variable).collect()
}

#[derive(Debug, Clone, Default)]
pub(super) struct Environment {
    variables: BTreeMap<OsString, OsString>,
}

impl Environment {
    /// Each step outranks those before it.
    pub(super) fn new(
        config: &SandboxConfig,
        workspace: &Workspace,
        inherited: impl Iterator<Item = (OsString, OsString)>,
    ) -> Self {
        let settings = &config.settings;
        let is_kept =
            |name: &OsStr| name == "PATH" || settings.keep_env.iter().any(|kept| name == &**kept);
        let (kept, others): (Vec<_>, Vec<_>) = inherited.partition(|(name, _)| is_kept(name));
        let mut environment = Self::default();
        if settings.has_clean_env() {
            environment.set_all([("TZ", "UTC")]);
            environment.set_all(super::locale::variables());
            environment.set_all(workspace.home().map(|home| ("HOME", home)));
            let is_named = |toolchain: &&Toolchain| is_kept(toolchain.variable.as_ref());
            for toolchain in TOOLCHAINS.iter().filter(is_named) {
                environment.set_all(
                    toolchain
                        .default_home()
                        .map(|home| (toolchain.variable, home)),
                );
            }
        } else {
            environment.set_all(others);
        }
        for name in GIT_REPOSITORY_VARIABLES {
            environment.variables.remove(OsStr::new(name));
        }
        environment.set_all(kept);
        environment.set_all(workspace.tmp().map(|tmp| ("TMPDIR", tmp)));
        if let Some(throwaway) = &workspace.throwaway {
            environment.leave_repository(throwaway.path());
            for (name, value) in config.layout.iter().flat_map(|layout| layout.variables) {
                let top = throwaway.path().as_os_str().as_bytes();
                let shell = config.shell().unwrap_or_default().into_os_string();
                let value = value
                    .as_bytes()
                    .replace("{top}", top)
                    .replace("{shell}", shell.as_bytes());
                environment.set_all([(name, OsString::from_vec(value))]);
            }
        }
        if settings.isolation.machine {
            let user = settings.user.unwrap_or_default().name();
            environment.set_all([("USER", user), ("LOGNAME", user)]);
        }
        if settings.has_stubs() {
            environment.set_all([("PAGER", "cat"), ("GIT_PAGER", "cat")]);
        }
        environment.set_all(settings.env.iter().cloned());
        environment
    }

    pub(super) fn set_all(
        &mut self,
        variables: impl IntoIterator<Item = (impl Into<OsString>, impl Into<OsString>)>,
    ) {
        for (name, value) in variables {
            self.variables.insert(name.into(), value.into());
        }
    }

    pub(super) fn variables(&self) -> &BTreeMap<OsString, OsString> {
        &self.variables
    }

    fn leave_repository(&mut self, throwaway: &Path) {
        // With TMPDIR inside a repository, git would find that one on its way up.
        let above = throwaway.parent().unwrap_or(throwaway);
        if above
            .ancestors()
            .any(|ancestor| ancestor.join(".git").exists())
        {
            self.set_all([("GIT_CEILING_DIRECTORIES", above)]);
        }
    }
}

/// The variables that name a test's own file.
pub(crate) fn test_variables(file: &Path) -> [(&'static str, &OsStr); 2] {
    let directory = file.parent().unwrap_or(file).as_os_str();
    let name = file.file_name().unwrap_or_default();
    [("TESTDIR", directory), ("TESTFILE", name)]
}
