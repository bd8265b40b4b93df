//! [`Sandbox`]: one set of directories, variables and shims, and the checks on what ran in it.

mod files;

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::calls::{CallFinding, CallHistory, CallReport, Mocks};
use super::changes::Snapshot;
use super::environment::{Environment, test_variables};
use super::guard::{self, GuardConfig, Owners, ProgramRules, stand_in};
use super::machine::{Machine, Recipe};
use super::runners::Cleanup;
use super::search_path::{self, SearchPath};
use super::shim::{self, Mirrors, StubCache, prelude};
use super::shims::Shims;
use super::workdir::{self, CopyPool, Workspace};
use super::{
    Layers, Policy, Profile, SandboxConfig, SandboxError, confinement, isolation, path_changes,
};
use crate::mock::{MockChange, Redactor};
use crate::os::project::repository_root;
use crate::os::text_file;
use crate::os::{interrupt, processes};
use crate::secret::is_secret_name;
use crate::settings::SandboxSettings;
use crate::settings::values::{Choice, PathChanges};
use crate::syntax::script;

/// What the sandboxes of one run share.
#[derive(Default)]
pub(crate) struct SandboxCache {
    stubs: StubCache,
    copies: CopyPool,
}

/// Something that fails a test, whatever its status and output were.
#[derive(Debug)]
pub(crate) enum Finding {
    Call(CallFinding),
    Broken(SandboxError),
}

#[derive(Debug, Default)]
pub(crate) struct Check {
    pub findings: Vec<Finding>,
    /// If so, a shell must forget where it has found commands.
    pub shims_changed: bool,
}

#[derive(Debug)]
pub(crate) struct SandboxReport {
    pub findings: Vec<Finding>,
    pub layers: Layers,
    pub calls: CallReport,
}

pub(crate) struct Sandbox {
    config: SandboxConfig,
    cache: Arc<SandboxCache>,
    layers: Layers,
    /// Nothing, if writes are not confined.
    writable_outside: Option<Vec<PathBuf>>,
    environment: Environment,
    path: SearchPath,
    /// The value of PATH that has the shims in front.
    path_value: OsString,
    shims: Option<Shims>,
    /// Without shims there are no calls, but still secrets and warnings.
    empty_history: CallHistory,
    /// The line that findings and warnings belong to.
    line: usize,
    is_safe: bool,
    interrupted: Arc<AtomicBool>,
    /// The files before the block that a `changes` directive follows, if there is no machine.
    snapshot: Snapshot,
    /// There if the guard looks after the owners of a machine's files.
    owners: Option<Arc<Owners>>,
    /// It goes before the directories that it is made of.
    machine: Option<Machine>,
    workspace: Workspace,
}

impl Sandbox {
    pub(crate) fn create(
        config: SandboxConfig,
        cache: &Arc<SandboxCache>,
    ) -> Result<Self, SandboxError> {
        let layers = Layers::of(&config)?;
        let writable_outside = confinement::writable_outside(&config, &layers);
        let workspace =
            Workspace::open(&config, &layers, writable_outside.as_deref(), &cache.copies)?;
        let bin_dirs = config.settings.bin_dirs.iter().rev();
        for manifest in bin_dirs
            .map(|one| &one.resolved)
            .filter(|path| path.is_file())
        {
            super::manifest::write_launchers(manifest, &workspace.launchers())
                .map_err(SandboxError::Shims)?;
        }
        let path = SearchPath::new(&config.settings, &config.project, &workspace);
        let (mut machine, mut owners) = (None, None);
        if layers.machine {
            let make = |stores: Vec<_>| Recipe::new(&config, &layers, &workspace, &path, &stores);
            let recipe = cache.stubs.directories().and_then(make);
            let recipe = recipe.map_err(SandboxError::Shims)?;
            let places = recipe.users_places();
            let keeper = Arc::clone(machine.insert(Machine::boot(recipe)?).keeper());
            let given = Mutex::default();
            let is_guarded = layers.owners_obstacle.is_none();
            owners = is_guarded.then(|| {
                Arc::new(Owners {
                    keeper,
                    places,
                    given,
                })
            });
        }
        let redactor = redactor(&config, &workspace);
        let mut sandbox = Self {
            cache: Arc::clone(cache),
            layers,
            writable_outside,
            environment: Environment::new(&config, &workspace, std::env::vars_os()),
            path_value: search_path::join(path.entries().to_vec()),
            path,
            shims: None,
            empty_history: CallHistory::new(redactor.clone()),
            line: 1,
            is_safe: true,
            interrupted: Arc::default(),
            snapshot: Snapshot::default(),
            owners,
            machine,
            workspace,
            config,
        };
        let writable = sandbox.writable_outside.as_ref();
        if writable.is_some_and(|open| !open.contains(&"/tmp".into())) {
            // That is where zsh keeps its here-documents, whatever TMPDIR says.
            let prefix = sandbox.workspace.tmp().map(|tmp| tmp.join("zsh"));
            sandbox
                .environment
                .set_all(prefix.map(|path| ("TMPPREFIX", path)));
        }
        if sandbox.config.has_shims() {
            sandbox
                .create_shims(redactor)
                .map_err(SandboxError::Shims)?;
        }
        if sandbox.layers.guard_is_interruptible {
            sandbox.warn(guard::OLD_KERNEL_NOTE.to_owned());
        }
        Ok(sandbox)
    }

    fn create_shims(&mut self, redactor: Redactor) -> io::Result<()> {
        let root = self.private_directory();
        let policy = Policy {
            bin_dirs: self.path.bin_dirs(),
            installed: self.path.installed().to_vec(),
            scene: redactor.scene.clone(),
            cleanup: Cleanup::of(&self.config, self.environment.variables(), root),
            has_private_network: self.layers.private_network,
            ..Policy::new(self.settings())
        };
        let mocks = Mocks::create(root, self.directory(), redactor)?;
        let mirrors = Mirrors::new(root, &self.config.absent_names, self.machine_directories());
        let mut shims = Shims::create(root, mocks, policy, mirrors)?;
        self.path_value = shims.path_value(&self.path);
        shims.refresh(&self.cache.stubs, &self.path)?;
        self.shims = Some(shims);
        Ok(())
    }

    pub(crate) fn settings(&self) -> &SandboxSettings {
        &self.config.settings
    }

    pub(crate) fn has_shims(&self) -> bool {
        self.shims.is_some()
    }

    pub(crate) fn layers(&self) -> &Layers {
        &self.layers
    }

    /// The working directory that a process starts in.
    pub(crate) fn directory(&self) -> &Path {
        &self.workspace.directory
    }

    /// The copy that the working directory is in, or else that directory.
    pub(crate) fn top(&self) -> &Path {
        &self.workspace.top
    }

    /// The home directory of `--clean-env`.
    pub(crate) fn home(&self) -> Option<PathBuf> {
        self.workspace.home()
    }

    /// For the runner's own files.
    pub(crate) fn private_directory(&self) -> &Path {
        self.workspace.private.path()
    }

    /// The paths that will be different next time, each before any that it starts with.
    pub(crate) fn temporary_paths(&self) -> Vec<PathBuf> {
        self.workspace.temporary_paths()
    }

    /// Whether a process may write to `path`.
    pub(crate) fn may_write(&self, path: &Path) -> bool {
        let is_inside = |directory: &PathBuf| text_file::stays_inside(path, directory);
        self.writable()
            .is_none_or(|directories| directories.iter().any(is_inside))
    }

    /// Nothing, if writes are not confined.
    fn writable(&self) -> Option<Vec<PathBuf>> {
        let mut paths = self.writable_outside.clone()?;
        paths.extend(self.workspace.directories());
        Some(paths)
    }

    /// A free path for a program of the runner's own, which the guard lets through. Nothing without
    /// shims.
    pub(crate) fn tool_path(&self, name: &str) -> Option<io::Result<PathBuf>> {
        let root = self.private_directory();
        self.shims.as_ref().map(|_| shim::tool_path(root, name))
    }

    /// Whether there is a real `name`, given where a shell has `located` it, which may be a stub.
    pub(crate) fn is_installed(&self, name: &str, located: &Path) -> bool {
        if located.parent().is_some_and(shim::is_stub_directory) {
            let view = self.files().view();
            let has_it = |directory: &PathBuf| view.is_executable(&directory.join(name));
            return match self.machine {
                Some(_) => self.path.entries().iter().any(has_it),
                None => self.path.find(name).is_some(),
            };
        }
        located != Path::new("")
    }

    /// A process that starts in the sandbox. The guard lets `program` run if it is a path.
    pub(crate) fn command(&self, program: &Path) -> Result<Command, SandboxError> {
        workdir::check_directory(self.directory())?;
        let mut command = Command::new(program);
        command.current_dir(self.directory());
        command.env_clear().envs(self.environment.variables());
        if self.shims.is_some() || self.layers.machine || !self.settings().bin_dirs.is_empty() {
            command.env("PATH", &self.path_value);
        }
        if let Some(machine) = &self.machine {
            machine.admit(&mut command, self.config.profile == Profile::Exec);
        } else if self.layers.private_network {
            isolation::confine_network(&mut command);
        }
        if let Some(writable) = self.writable() {
            isolation::confine_writes(&mut command, &writable).map_err(SandboxError::NoLandlock)?;
        }
        let programs = match &self.shims {
            Some(shims) if self.layers.guard => Some(self.program_rules(shims, program)),
            _ => None,
        };
        let config = GuardConfig {
            programs: programs.transpose().map_err(SandboxError::StartGuard)?,
            writable: self.writable().filter(|_| self.layers.confines_modes()),
            owners: self.owners.clone(),
            interrupted: Arc::clone(&self.interrupted),
        };
        guard::attach(&mut command, config).map_err(SandboxError::StartGuard)?;
        Ok(command)
    }

    fn program_rules(&self, shims: &Shims, program: &Path) -> io::Result<ProgramRules> {
        let mut own_programs = vec![std::env::current_exe()?];
        if program.is_absolute() {
            own_programs.push(program.to_owned());
        }
        let followed_trees = match self.settings().path_changes {
            PathChanges::Follow => self.path.own_trees().to_vec(),
            PathChanges::Refuse => Vec::new(),
        };
        let project = &self.config.project;
        let mut own_trees = Vec::from_iter(repository_root(project).map(Path::to_owned));
        own_trees.extend(confinement::shared_temporary(&self.config));
        let tmp = self.environment.variables().get(OsStr::new("TMPDIR"));
        let tmp = tmp.map(Path::new).filter(|tmp| tmp.is_absolute());
        own_trees.push(search_path::real(tmp.unwrap_or(Path::new("/tmp"))));
        // A repository of dotfiles does not make all of the home the project's.
        let home = std::env::home_dir().map(|home| search_path::real(&home));
        own_trees.retain(|tree| home.as_ref().is_none_or(|home| !home.starts_with(tree)));
        own_trees.push(project.clone());
        own_trees.extend(self.workspace.directories());
        Ok(ProgramRules {
            own_trees,
            root: self.private_directory().to_owned(),
            policy: shims.policy.clone(),
            mocks: shims.mocks.table().clone(),
            shared_mocks: self.settings().mocks.clone(),
            own_programs,
            followed_trees,
            allows_fakes: self.config.profile == Profile::Exec,
            keeper: self
                .machine
                .as_ref()
                .map(|machine| Arc::clone(machine.keeper())),
        })
    }

    /// Without the guard, `command` with a shim before each program that it names by an absolute
    /// path and that may not simply run. `value_of` gives a variable of the shell.
    pub(crate) fn with_paths_shimmed(
        &self,
        command: &script::Command,
        value_of: impl FnMut(&str) -> OsString,
    ) -> Result<Option<script::Command>, SandboxError> {
        let is_unguarded = self.layers.stubs && !self.layers.guard;
        let Some(shims) = self.shims.as_ref().filter(|_| is_unguarded) else {
            return Ok(None);
        };
        let programs = stand_in::absolute_programs(&command.text, value_of);
        if programs.is_empty() {
            return Ok(None);
        }
        let shell = self.config.shell()?;
        let rules = self.program_rules(shims, &shell);
        let text = rules.and_then(|rules| stand_in::shimmed(&command.text, &programs, &rules));
        Ok(Some(script::Command::new(
            text.map_err(SandboxError::Shims)?,
        )))
    }

    /// The configured shell, with the variables that name the test.
    pub(crate) fn shell_command(&self) -> Result<Command, SandboxError> {
        let shell = self.config.shell()?;
        let mut command = self.command(&shell)?;
        command.envs(test_variables(&self.config.test_file));
        Ok(command)
    }

    /// Code for that shell to run first.
    pub(crate) fn shell_prelude(&self) -> Vec<u8> {
        if !self.layers.stubs {
            return Vec::new();
        }
        let settings = self.settings();
        prelude::code(
            self.private_directory(),
            settings.shell.unwrap_or_default(),
            settings.path_changes,
        )
    }

    /// The sandbox's part in a start of the shell that failed, if it has one.
    pub(crate) fn explain_start(&self, error: &io::Error) -> Option<SandboxError> {
        // The kernel drops a listener that finds no free descriptor, and an exec without one fails
        // so.
        let is_guard = self.layers.guard && error.raw_os_error() == Some(libc::ENOSYS);
        is_guard
            .then(|| SandboxError::NoRoomForGuard(self.settings().shell.unwrap_or_default().name()))
    }

    /// Says which block runs next, for refusals and warnings to name.
    pub(crate) fn set_place(&mut self, file: &Path, line: usize) {
        self.line = line;
        if let Some(shims) = &self.shims {
            shims.set_place(file, line);
        }
    }

    /// The calls so far must have been checked. A shell must then forget where it has found
    /// commands.
    pub(crate) fn change_mocks(&mut self, change: &MockChange) -> Result<(), SandboxError> {
        let Some(shims) = &mut self.shims else {
            return Ok(());
        };
        let mut apply = || {
            shims.mocks.apply(change)?;
            shims.update_policy(&self.path)?;
            shims.refresh(&self.cache.stubs, &self.path)
        };
        let result = apply().and_then(|_| self.place_mocks(change));
        // A mock that is missing would let the real command run.
        self.is_safe &= result.is_ok();
        result.map_err(SandboxError::Shims)
    }

    /// From now on allows what the `settings` of another document do. The calls so far must have
    /// been checked. A shell must then forget where it has found commands.
    pub(crate) fn allow_as(&mut self, settings: &SandboxSettings) {
        if let Some(shims) = &mut self.shims {
            let changed = shims.change_names(Policy::new(settings));
            self.is_safe &= changed
                .and_then(|()| shims.refresh(&self.cache.stubs, &self.path))
                .is_ok();
        }
    }

    /// The commands that are mocked, spied on or absent.
    pub(crate) fn mocked_names(&self) -> Vec<String> {
        let shims = self.shims.as_ref();
        shims
            .map(|shims| shims.mocks.table().names())
            .unwrap_or_default()
    }

    pub(crate) fn calls_mut(&mut self) -> &mut CallHistory {
        match &mut self.shims {
            Some(shims) => shims.mocks.history_mut(),
            None => &mut self.empty_history,
        }
    }

    fn warn(&mut self, text: String) {
        let line = self.line;
        self.calls_mut().warn(line, text);
    }

    pub(crate) fn is_path_readonly(&self) -> bool {
        self.layers.stubs && self.settings().path_changes == PathChanges::Refuse
    }

    /// Whether a shell's PATH must be given to [`Self::follow_path`] after each command.
    pub(crate) fn watches_path(&self) -> bool {
        self.shims.is_some() && !self.is_path_readonly()
    }

    /// Takes in the `value` that PATH has after `command`. Returns the value to give it, if
    /// another.
    pub(crate) fn follow_path(
        &mut self,
        command: &script::Command,
        value: &OsStr,
        current_dir: impl FnOnce() -> PathBuf,
    ) -> Option<OsString> {
        let shims = self.shims.as_mut()?;
        if value == self.path_value && !self.path.has_relative() {
            let has_shims = || self.layers.stubs || !shims.mocks.table().names().is_empty();
            if !self.layers.guard && path_changes::is_for_one_call(command) && has_shims() {
                self.warn(path_changes::PASSING_WARNING.to_owned());
            }
            return None;
        }
        let (directories, in_front) = shims.parse_path(value);
        let installed_before = self.path.installed().len();
        self.path.follow(directories, &current_dir());
        self.path_value = shims.path_value(&self.path);
        let exposure = path_changes::Exposure {
            in_front: &self.path.entries()[..in_front],
            installed_before: &self.path.installed()[..installed_before],
            newly_installed: &self.path.installed()[installed_before..],
            mocked: &shims.mocks.table().names(),
            layers: &self.layers,
        };
        if let Some(warning) = exposure.warning(command) {
            self.warn(warning);
        }
        (value != self.path_value).then(|| self.path_value.clone())
    }

    /// Whether the shell has refused `command`, which printed `output`, a change of PATH.
    /// `is_program` says whether a name stands for a file, which cannot change the shell's PATH.
    pub(crate) fn refused_path_change(
        &self,
        command: &script::Command,
        outputs: [&[u8]; 2],
        is_program: impl FnMut(&str) -> bool,
    ) -> bool {
        self.is_path_readonly() && path_changes::was_refused(command, outputs, is_program)
    }

    pub(crate) fn project(&self) -> &Path {
        repository_root(&self.config.project).unwrap_or(&self.config.project)
    }

    /// It is deep enough for a `cd ..` or two.
    pub(crate) fn empty_directory(&self) -> Result<PathBuf, SandboxError> {
        let directory = self.private_directory().join("nowhere/at/all");
        std::fs::create_dir_all(&directory).map_err(SandboxError::Shims)?;
        Ok(directory)
    }

    /// Returns the pattern of a rule whose script has not ended within `limit`.
    pub(crate) fn await_rule_scripts(&self, limit: Duration) -> Option<String> {
        let mocks = &self.shims.as_ref()?.mocks;
        processes::watch(limit, || {
            interrupt::happened() || mocks.running_rule().is_none()
        });
        mocks.running_rule()
    }

    /// Whether the guard's race has hit since this was last asked.
    pub(crate) fn start_was_interrupted(&self) -> bool {
        self.interrupted.swap(false, Ordering::Relaxed)
    }

    /// Reads the call log, and makes sure that the next command meets whole shims.
    pub(crate) fn check(&mut self) -> Check {
        let mut check = Check::default();
        let Some(shims) = &mut self.shims else {
            return check;
        };
        let cache = &self.cache.stubs;
        let mut inspect = || -> Result<bool, SandboxError> {
            let calls = shims.mocks.check(&shims.policy.get(), self.line)?;
            check.findings.extend(calls.into_iter().map(Finding::Call));
            shims.verify()?;
            shims
                .update_policy(&self.path)
                .map_err(SandboxError::Shims)?;
            shims
                .refresh(cache, &self.path)
                .map_err(SandboxError::Shims)
        };
        match inspect() {
            Ok(has_changed) => check.shims_changed = has_changed,
            Err(damage) => {
                check.findings.push(Finding::Broken(damage));
                check.shims_changed = true;
                self.is_safe &= shims.repair(cache, &self.path).is_ok() && shims.verify().is_ok();
            }
        }
        check
    }

    /// False once the shims are beyond repair. Nothing may run then, not even teardown.
    pub(crate) fn is_safe(&self) -> bool {
        self.is_safe
    }

    /// The last check, once every process is gone. It removes the directories.
    pub(crate) fn finish(mut self, ran_to_end: bool) -> SandboxReport {
        self.stop_orphans();
        let mut findings = Vec::new();
        if self.is_safe {
            findings = self.check().findings;
        }
        if let Some(shims) = self
            .shims
            .as_ref()
            .filter(|_| self.is_safe && findings.is_empty())
            && let Err(damage) = shims.mocks.verify_at_end()
        {
            findings.push(Finding::Broken(damage.into()));
        }
        if let Some(throwaway) = &self.workspace.throwaway {
            self.cache.stubs.forget_below(throwaway.path());
        }
        SandboxReport {
            findings,
            calls: self.calls_mut().take_report(ran_to_end),
            layers: self.layers,
        }
    }
}

/// Knows what must stay out of reports and recordings: this run's directories, and its secrets.
fn redactor(config: &SandboxConfig, workspace: &Workspace) -> Redactor {
    let mut masker = config.settings.masker(config.pages.clone());
    let mut placeholders: Vec<(String, String)> = Vec::new();
    for (text, value) in &config.placeholders {
        // A rule can have only one of the values that blocks give one placeholder.
        let is_taken = placeholders.iter().any(|(known, _)| known == text);
        if is_taken || is_secret_name(text) {
            masker.add(value.as_bytes());
        }
        if !is_taken && !value.contains("{workdir}") && !value.contains("{home}") {
            placeholders.push((text.clone(), value.clone()));
        }
    }
    Redactor {
        masker,
        scene: workspace.scene(&config.project),
        placeholders,
    }
}
