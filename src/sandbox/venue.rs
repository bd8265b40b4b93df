//! All that a document's shell runs within: its directories, shims and sandbox layers.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use bstr::ByteSlice;

use super::environment;
use super::shim::{ShimError, Shims};
use super::workdir::{Workspace, WorkspaceError};
use super::{GuardConfig, LayerError, guard, isolation, policy};
use crate::os::interrupt::Level;
use crate::plan::{Action, Plan, Step, Suite, Task};
use crate::run::Context;
use crate::run::event::Layers;
use crate::run::region::builtin;
use crate::settings::Settings;
use crate::settings::values::{Choice, GuardMode, ShellKind};
use crate::shell::{Family, Launch, Shell, ShellError};

#[derive(Debug, thiserror::Error)]
pub enum VenueError {
    #[error(transparent)]
    Workspace(#[from] WorkspaceError),
    #[error(transparent)]
    Shim(#[from] ShimError),
    #[error(transparent)]
    Layer(#[from] LayerError),
    #[error(transparent)]
    Shell(#[from] ShellError),
    #[error("cannot find the shell `{0}` on PATH; install it, or pick another with --shell")]
    NoShell(&'static str),
    #[error(
        "cannot start {0} under the guard: too many open files; raise `ulimit -n`, or lower --jobs"
    )]
    NoRoomForGuard(&'static str),
    #[error("cannot prepare the shell: {0}")]
    Prepare(#[from] io::Error),
}

pub struct Venue<'a> {
    pub settings: &'a Settings,
    pub layers: Layers,
    pub bin_dirs: Vec<PathBuf>,
    /// The absolute directories of the original PATH.
    pub path: Vec<PathBuf>,
    pub shims: Option<Shims<'a>>,
    pub workspace: Workspace,
    has_terminal: bool,
    shells_started: usize,
    interrupted: Arc<AtomicBool>,
}

pub fn find_shell(kind: ShellKind) -> Result<PathBuf, VenueError> {
    environment::find_program(kind.name()).ok_or(VenueError::NoShell(kind.name()))
}

pub fn layers(settings: &Settings, context: &Context) -> Result<Layers, LayerError> {
    let wants_guard = settings.has_stubs() && settings.guard != GuardMode::Off;
    let guard_obstacle = wants_guard
        .then(|| context.guard.get_or_init(guard::probe).clone().err())
        .flatten();
    if let (GuardMode::On, Some(obstacle)) = (settings.guard, &guard_obstacle) {
        return Err(LayerError::Guard(obstacle.clone()));
    }
    Ok(Layers {
        stubs: settings.has_stubs(),
        audit: settings.audit,
        guard: wants_guard && guard_obstacle.is_none(),
        guard_obstacle,
        private_network: settings.isolate_net,
        confined_writes: settings.isolate_fs,
    })
}

pub fn has_mocks(suite: &Suite) -> bool {
    suite
        .documents
        .iter()
        .flat_map(|plan| &plan.steps)
        .any(|step| matches!(step.task, Task::Mock(_)))
}

impl<'a> Venue<'a> {
    pub fn create(
        context: &'a Context,
        suite: &'a Suite,
        first: &Plan,
    ) -> Result<Self, VenueError> {
        let (settings, here) = (&*suite.settings, &context.project.directory);
        let workspace = Workspace::create(settings, here, &first.absolute_path)?;
        let bin_dirs = environment::bin_dirs(settings, here, &workspace);
        let path = environment::absolute_entries(&environment::original_path(settings));
        let shims = (settings.has_stubs() || has_mocks(suite)).then(|| {
            let allows: Vec<_> = suite
                .documents
                .iter()
                .flat_map(|plan| plan.allows.iter().cloned())
                .collect();
            let permissions = policy::permissions(
                settings,
                &allows,
                bin_dirs.clone(),
                workspace.directory.clone(),
            );
            Shims::create(
                &workspace.private.0,
                permissions,
                path.clone(),
                &context.stubs,
            )
        });
        let needs_terminal = |step: &Step| match &step.task {
            Task::Region {
                action: Action::Builtin(builtin::shell::WITH_INPUT),
                ..
            } => !suite.conventions.fresh_shells,
            _ => step.options.tty,
        };
        let has_terminal = settings.debug_shell
            || suite
                .documents
                .iter()
                .flat_map(|plan| &plan.steps)
                .any(needs_terminal);
        let (layers, shims) = (layers(settings, context)?, shims.transpose()?);
        Ok(Self {
            settings,
            layers,
            bin_dirs,
            path,
            shims,
            workspace,
            has_terminal,
            shells_started: 0,
            interrupted: Arc::default(),
        })
    }

    /// Whether the guard's race has hit since the last time that this was asked. `output` is from that time.
    pub fn start_was_interrupted(&self, output: &[u8]) -> bool {
        // An older kernel does not tell the guard, so there the caller's own message is the only trace.
        self.interrupted.swap(false, Ordering::Relaxed)
            || self.layers.guard && output.contains_str("Interrupted system call")
    }

    /// Where `--isolate fs` lets the document write.
    pub fn writable(&self) -> Vec<PathBuf> {
        let own = self
            .workspace
            .temporary_paths()
            .into_iter()
            .chain([self.workspace.directory.clone()]);
        own.chain(self.settings.isolate_write.iter().cloned())
            .filter(|path| path.exists())
            .collect()
    }

    fn confined(&self, program: &Path) -> Result<Command, VenueError> {
        let mut command = Command::new(program);
        if self.layers.private_network {
            isolation::confine_network(&mut command)?;
        }
        if self.layers.confined_writes {
            isolation::confine_writes(&mut command, &self.writable())?;
        }
        if let Some(shims) = self.shims.as_ref().filter(|_| self.layers.guard) {
            let config = GuardConfig {
                root: shims.root.clone(),
                permissions: shims.permissions.clone(),
                doubles: shims.doubles.clone(),
                path: self.path.clone(),
                shared_mocks: self.settings.mocks.clone(),
                own_programs: vec![program.to_owned(), std::env::current_exe()?],
                interrupted: Arc::clone(&self.interrupted),
            };
            guard::attach(&mut command, config)?;
        }
        Ok(command)
    }

    pub fn start_shell(&mut self, document: &Path, yields_to: Level) -> Result<Shell, VenueError> {
        let family = match self.settings.shell {
            ShellKind::Bash => Family::Bash,
            ShellKind::Sh | ShellKind::Dash => Family::Posix,
            ShellKind::Zsh => Family::Zsh,
        };
        // Each shell needs a directory to itself, and making one is a good part of a short run.
        let mut private = self.workspace.private.0.clone();
        if self.shells_started > 0 {
            private.push(format!("shell-{}", self.shells_started));
            std::fs::create_dir_all(&private)?;
        }
        self.shells_started += 1;
        let mut environment = environment::variables(
            self.settings,
            &self.workspace,
            &self.bin_dirs,
            self.shims.as_ref(),
        );
        environment.extend(
            environment::document_variables(document)
                .map(|(name, value)| (name.into(), value.into())),
        );
        let launch = Launch {
            family,
            name: self.settings.shell.name(),
            command: self.confined(&find_shell(self.settings.shell)?)?,
            environment,
            directory: self.workspace.directory.clone(),
            private,
            has_terminal: self.has_terminal,
            prelude: self
                .shims
                .as_ref()
                .map(|shims| environment::prelude(shims, family))
                .unwrap_or_default(),
            yields_to,
        };
        super::workdir::check_directory(&launch.directory)?;
        launch.start().map_err(|error| match error {
            // The kernel drops a listener that finds no free descriptor, and an exec without one fails in this way.
            ShellError::Start { name, cause }
                if self.layers.guard && cause.raw_os_error() == Some(libc::ENOSYS) =>
            {
                VenueError::NoRoomForGuard(name)
            }
            error => error.into(),
        })
    }
}
