//! From a case to its sandbox's configuration, and from a sandbox to a shell in it.

use std::fs;
use std::io;
use std::path::Path;

use crate::os::interrupt::Level;
use crate::plan::{Case, Part, Task};
use crate::run::failure::Failure;
use crate::sandbox::{Profile, Sandbox, SandboxConfig};
use crate::settings::values::{Choice, ShellKind};
use crate::shell::{Family, Launch, Shell, ShellError};

#[derive(Debug, thiserror::Error)]
#[error("cannot prepare the shell: {0}")]
pub struct StartError(io::Error);

/// `first` is the part that starts the shell, and `project` the current directory.
pub(in crate::run) fn sandbox_config(case: &Case, first: &Part, project: &Path) -> SandboxConfig {
    let mut config = SandboxConfig::new(case.settings.clone(), project, &first.absolute_path);
    for part in &case.parts {
        config.allowed_by_document.extend_from_slice(&part.allows);
    }
    config.has_mocks = case.steps().any(|step| matches!(step.task, Task::Mock(_)));
    if case.conventions.has_cram_environment {
        config.profile = Profile::Cram;
    }
    config
}

/// Starts a case's shells: the first, and any that teardown needs after that has ended.
pub(super) struct Launcher {
    has_terminal: bool,
    shells_started: usize,
}

impl Launcher {
    pub(super) fn new(case: &Case) -> Self {
        Self {
            has_terminal: case.settings.debug_shell
                || case.steps().any(|step| step.needs_terminal()),
            shells_started: 0,
        }
    }

    pub(super) fn start(&mut self, sandbox: &Sandbox, yields_to: Level) -> Result<Shell, Failure> {
        // Each shell needs a directory to itself, and making one is a good part of a short run.
        let mut private = sandbox.private_directory().to_owned();
        if self.shells_started > 0 {
            private.push(format!("shell-{}", self.shells_started));
            fs::create_dir_all(&private).map_err(StartError)?;
        }
        self.shells_started += 1;

        let kind = sandbox.settings().shell;
        let command = sandbox.shell_command()?;
        let variables = command
            .get_envs()
            .filter_map(|(name, value)| Some((name.to_owned(), value?.to_owned())));
        let launch = Launch {
            family: match kind {
                ShellKind::Bash => Family::Bash,
                ShellKind::Sh | ShellKind::Dash => Family::Posix,
                ShellKind::Zsh => Family::Zsh,
            },
            name: kind.name(),
            environment: variables.collect(),
            command,
            directory: sandbox.directory().to_owned(),
            private,
            has_terminal: self.has_terminal,
            prelude: sandbox.shell_prelude(),
            yields_to,
        };
        launch.start().map_err(|error| {
            if let ShellError::Start { cause, .. } = &error
                && let Some(explanation) = sandbox.explain_start(cause)
            {
                return explanation.into();
            }
            error.into()
        })
    }
}
