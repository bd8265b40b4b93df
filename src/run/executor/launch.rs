//! From a case to its sandbox's configuration, and from a sandbox to a shell in it.

use std::fs;
use std::io;
use std::path::Path;
use std::sync::Arc;

use crate::coverage::Probe;
use crate::expect::Replacement;
use crate::os::interrupt::Interrupt;
use crate::plan::{Case, Part, Task};
use crate::run::conditions::is_for_another_system;
use crate::run::failure::Failure;
use crate::sandbox::{Sandbox, SandboxConfig};
use crate::settings::values::{Choice, ShellKind};
use crate::shell::{Family, Input, Shell, ShellConfig, ShellError};

#[derive(Debug, thiserror::Error)]
#[error("cannot prepare the shell: {0}")]
pub(crate) struct StartError(io::Error);

/// `first` is the part that starts the shell, and `project` the current directory.
pub(in crate::run) fn sandbox_config(case: &Case, first: &Part, project: &Path) -> SandboxConfig {
    let mut config =
        SandboxConfig::new(case.settings.sandbox.clone(), project, &first.absolute_path);
    for part in &case.parts {
        config.pages.push(Arc::clone(&part.source.text));
    }
    for step in case.steps() {
        for Replacement { text, value } in step.options.rules.replacements.iter() {
            if !config
                .placeholders
                .iter()
                .any(|known| (&known.0, &known.1) == (text, value))
            {
                config.placeholders.push((text.clone(), value.clone()));
            }
        }
        if let Task::WriteFile { path, .. } | Task::PageFile { path, .. } = &step.task {
            config
                .written_paths
                .extend(path.is_absolute().then(|| path.clone()));
        }
        if let Task::Hide(path) = &step.task {
            config
                .hidden_paths
                .extend(path.is_absolute().then(|| path.clone()));
        }
        if let Task::Mock(task) = &step.task {
            config.has_mocks = true;
            config.absent_names.extend(task.absent_names());
        }
    }
    // Nothing of such a case runs here, so it needs no machine.
    let teardown = case.parts.iter().flat_map(|part| &part.teardown);
    let mut all_steps = case.steps().chain(teardown).chain(&case.teardown);
    if all_steps.all(|step| is_for_another_system(&step.options)) {
        config.settings.isolation.machine = false;
        config.settings.user = None;
    }
    if config.settings.has_copy() {
        let teardown = case.parts.iter().flat_map(|part| &part.teardown);
        let steps = case.steps().chain(teardown).chain(&case.teardown);
        for (step, run) in steps.filter_map(|step| Some((step, step.run()?))) {
            let replacements = &step.options.rules.replacements;
            let texts = run
                .commands
                .iter()
                .map(|one| replacements.apply(&one.command.text));
            config.commands.extend(texts.map(String::from));
        }
    }
    config.layout = case.conventions.layout;
    config
}

/// Starts a case's shells: the first, and any that teardown needs after that has ended.
pub(super) struct Launcher {
    has_terminal: bool,
    input: Input,
    shells_started: usize,
    pub(super) probe: Option<Probe>,
}

impl Launcher {
    pub(super) fn new(case: &Case, probe: Option<Probe>) -> Self {
        Self {
            probe,
            has_terminal: case.settings.debug_shell
                || case.steps().any(|step| step.needs_terminal()),
            input: if case.conventions.has_piped_input {
                Input::EmptyPipe
            } else {
                Input::Null
            },
            shells_started: 0,
        }
    }

    pub(super) fn start(
        &mut self,
        sandbox: &Sandbox,
        yields_to: Interrupt,
    ) -> Result<Shell, Failure> {
        // Each shell needs a directory to itself, and making one is a good part of a short run.
        let mut private = sandbox.private_directory().to_owned();
        if self.shells_started > 0 {
            private.push(format!("shell-{}", self.shells_started));
            fs::create_dir_all(&private).map_err(StartError)?;
        }
        self.shells_started += 1;

        let kind = sandbox.settings().shell.unwrap_or_default();
        let family = match kind {
            ShellKind::Bash => Family::Bash,
            ShellKind::Sh | ShellKind::Dash => Family::Posix,
            ShellKind::Zsh => Family::Zsh,
        };
        let mut config = ShellConfig {
            has_terminal: self.has_terminal,
            input: self.input,
            prelude: sandbox.shell_prelude(),
            yields_to,
            ..ShellConfig::new(family, kind.name(), private)
        };
        let mut command = sandbox.shell_command()?;
        if let Some(probe) = &self.probe {
            probe.attach(&mut command).map_err(StartError)?;
            config.prelude.extend(probe.prelude());
        }
        Shell::start(command, config).map_err(|error| {
            if let ShellError::Start { cause, .. } = &error
                && let Some(explanation) = sandbox.explain_start(cause)
            {
                return explanation.into();
            }
            error.into()
        })
    }
}
