//! Whether a program may run, by its name and place. Never by its inode: bash is rbash, and busybox
//! is everything.
#![cfg_attr(not(target_os = "linux"), allow(dead_code))]

use std::cell::OnceCell;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::ProgramRules;
use super::origin::Role;
#[cfg(target_os = "linux")]
use super::{exec::Exec, origin::ProcessOrigin};
use crate::os::path::{MOST_HOPS, real};
use crate::os::view::View;
use crate::sandbox::calls::MockKind;
use crate::sandbox::machine::Provenance;
use crate::sandbox::policy::Policy;
use crate::sandbox::{script, shim};

const SYSTEM_DIRECTORIES: [&str; 8] = [
    "/bin",
    "/sbin",
    "/usr/bin",
    "/usr/sbin",
    "/usr/local/bin",
    "/usr/local/sbin",
    "/usr/games",
    "/snap/bin",
];

/// What becomes of an exec. Each name is the command that the program counts as.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    Run,
    /// One of this sandbox's stubs or mocks, which runs and decides for itself.
    Shim(String),
    /// It runs, and is a call of a command that is spied on or recorded.
    Spied(String),
    /// It fails as if the file were missing.
    Absent,
    Audit(String),
    Refuse(String),
}

/// The process that starts a program.
pub(super) trait Starter {
    /// The directories of the PATH that the program is to get.
    fn search_path(&self) -> Vec<PathBuf>;
    fn has_helpers(&self) -> bool;
    fn is_running(&self, program: &Path) -> bool;
}

/// The policy at one moment, with what is worked out from it.
pub(super) struct ExecFilter<'a> {
    config: &'a ProgramRules,
    policy: Arc<Policy>,
    /// The files as the callers see them.
    view: View,
    /// Those of PATH and of the system, as written and with their symlinks resolved.
    command_directories: OnceCell<HashSet<PathBuf>>,
    /// The names on the symlink chains of the allowed commands, such as `gcc-12` for `cc`.
    aliases: OnceCell<HashSet<String>>,
}

/// `path`, then each target of its symlinks.
fn hops(view: &View, path: &Path) -> impl Iterator<Item = PathBuf> {
    let target = |link: &PathBuf| Some(link.parent()?.join(view.read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), target).take(MOST_HOPS)
}

fn name_of(program: &Path) -> String {
    let name = program.file_name().unwrap_or_default();
    name.to_string_lossy().into_owned()
}

fn directory_of(program: &Path) -> &Path {
    program.parent().unwrap_or(program)
}

impl<'a> ExecFilter<'a> {
    pub(super) fn new(config: &'a ProgramRules) -> Self {
        Self {
            config,
            policy: config.policy.get(),
            view: config
                .keeper
                .as_ref()
                .map(|keeper| keeper.view())
                .unwrap_or_default(),
            command_directories: OnceCell::new(),
            aliases: OnceCell::new(),
        }
    }

    /// Takes in a change of the policy.
    pub(super) fn refresh(&mut self) {
        if !Arc::ptr_eq(&self.policy, &self.config.policy.get()) {
            *self = Self::new(self.config);
        }
    }

    pub(super) fn policy(&self) -> &Policy {
        &self.policy
    }

    pub(super) fn verdict(&self, program: &Path, exec: &impl Starter) -> Verdict {
        if self.is_plainly_allowed(program) || !self.view.is_executable(program) {
            return Verdict::Run;
        }
        let mut spied = None;
        let mut verdict = None;
        for hop in hops(&self.view, program) {
            let name = name_of(&hop);
            let provenance = self.provenance(&hop);
            if provenance == Provenance::Forwarder {
                return Verdict::Run;
            }
            if matches!(
                self.config.mocks.kind(&name),
                Some(MockKind::Spy | MockKind::Record)
            ) {
                spied = Some(name);
            }
            verdict = match provenance {
                Provenance::SetAside(place) => self.decide(Path::new(&place), exec),
                Provenance::Installed => self.objection_to_name(&hop).or(Some(Verdict::Run)),
                Provenance::Linked => self.objection_to_name(&hop),
                Provenance::Real | Provenance::Forwarder => self.decide(&hop, exec),
            };
            if verdict.is_some() {
                break;
            }
        }
        match verdict.unwrap_or_else(|| self.decide_elsewhere(program, exec)) {
            Verdict::Run => {}
            Verdict::Audit(_) | Verdict::Refuse(_) if self.is_fake(program) => {}
            verdict => return verdict,
        }
        spied.map_or(Verdict::Run, Verdict::Spied)
    }

    /// The usual case, which takes no system call.
    fn is_plainly_allowed(&self, program: &Path) -> bool {
        let name = name_of(program);
        self.policy.allowed.contains(&name)
            && self.command_directories().contains(directory_of(program))
            && self.config.mocks.kind(&name).is_none()
    }

    /// Whether the stub of `name` will refuse this call.
    pub(super) fn stub_refuses(&self, name: &str, exec: &impl Starter) -> bool {
        let gives_way = || {
            let mut directories = exec.search_path();
            directories.retain(|directory| !shim::is_on_path(&self.config.root, directory));
            let mut programs = directories.iter().map(|directory| directory.join(name));
            let ask = |program: &Path| self.provenance(program);
            let found = programs.find(|program| self.view.is_executable(program));
            found.is_some_and(|program| self.policy.gives_way_to(&program, &self.view, ask))
        };
        self.policy.refuses(name) && !(self.policy.is_in_machine && gives_way())
    }

    fn provenance(&self, program: &Path) -> Provenance {
        match &self.config.keeper {
            Some(keeper) if !program.starts_with(&self.config.root) => {
                let directory = self.view.real(directory_of(program));
                keeper.provenance(&directory.join(program.file_name().unwrap_or_default()))
            }
            _ => Provenance::Real,
        }
    }

    /// What the case has installed may have any name that is neither denied nor mocked.
    fn objection_to_name(&self, program: &Path) -> Option<Verdict> {
        let name = name_of(program);
        let is_mocked = self.config.mocks.kind(&name) == Some(MockKind::Replaced);
        (is_mocked || self.policy.denied.contains(&name)).then(|| self.objection(name))
    }

    /// Nothing, if this hop does not decide.
    fn decide(&self, hop: &Path, exec: &impl Starter) -> Option<Verdict> {
        let name = name_of(hop);
        let written = directory_of(hop);
        if shim::is_on_path(&self.config.root, written) {
            return Some(Verdict::Shim(name));
        }
        if shim::is_shim_directory(written) || self.config.own_programs.iter().any(|own| own == hop)
        {
            return Some(Verdict::Run);
        }
        let directory = self.view.real(written);
        if self.is_own(&name, &directory) {
            return Some(Verdict::Run);
        }
        let commands = self.command_directories();
        let is_installed = commands.contains(written) || commands.contains(&directory);
        match self.config.mocks.kind(&name) {
            Some(MockKind::Absent) if is_installed => return Some(Verdict::Absent),
            Some(MockKind::Record) if !self.policy.denied.contains(&name) => {
                return Some(Verdict::Run);
            }
            Some(MockKind::Replaced) => return Some(self.objection(name)),
            _ if self.policy.protected.contains(&name) => return Some(self.objection(name)),
            _ => {}
        }
        if self.is_among(&directory, &self.policy.bin_dirs) {
            return Some(Verdict::Run);
        }
        if !is_installed {
            // The command that puts a directory on PATH may go on to use it, as in
            // `. activate && python`.
            let is_new_bin_dir = self.is_inside(&directory, &self.config.followed_trees)
                && self.is_among(&directory, &exec.search_path());
            return is_new_bin_dir.then_some(Verdict::Run);
        }
        if self.is_allowed(&name) {
            return Some(Verdict::Run);
        }
        Some(self.objection(name))
    }

    /// For a program that is neither installed nor in a bin directory.
    fn decide_elsewhere(&self, program: &Path, exec: &impl Starter) -> Verdict {
        // An anonymous file has no place to be judged by.
        let Ok(file) = self.view.canonicalize(program) else {
            return Verdict::Run;
        };
        if self.is_in_own_tree(&file) || self.only_passes_on(program) || exec.has_helpers() {
            return Verdict::Run;
        }
        // A link of the page's own making can have any name.
        let is_outside = |hop: &PathBuf| !hop.starts_with("/proc") && !self.is_in_own_tree(hop);
        let name = name_of(&hops(&self.view, program).find(is_outside).unwrap_or(file));
        // Virtual environments and interpreters themselves name an interpreter by its version.
        let is_known_runner = || {
            let bare = script::without_version(&name);
            let mut allowed = self.policy.allowed.iter();
            allowed.any(|allowed| script::without_version(allowed) == bare)
                || exec.is_running(&self.view.reach(program))
        };
        if self.is_allowed(&name) || Role::named(&name) == Some(Role::Runner) && is_known_runner() {
            return Verdict::Run;
        }
        self.objection(name)
    }

    fn is_allowed(&self, name: &str) -> bool {
        self.policy.allowed.contains(name) || self.aliases().contains(name)
    }

    /// The origin that a process gets by starting `program`, if another than it has.
    #[cfg(target_os = "linux")]
    pub(super) fn new_origin(&self, program: &Path, exec: &Exec) -> Option<ProcessOrigin> {
        let old = ProcessOrigin::of(exec.caller.pid());
        let mut role = self.role(program)?;
        if old.has_helpers()
            && matches!(role, Role::Shell | Role::Runner)
            && (exec.script())
                .is_some_and(|file| self.view.reach(&file).is_file() && self.is_projects(&file))
        {
            role = Role::ProjectsCode;
        }
        Some(old.after(role)).filter(|new| *new != old)
    }

    /// Nothing, if the exec will fail, or only passes the call on.
    fn role(&self, program: &Path) -> Option<Role> {
        if !self.view.is_executable(program) || self.only_passes_on(program) {
            return None;
        }
        if self.is_projects(program) {
            return Some(Role::ProjectsCode);
        }
        Some(
            match hops(&self.view, program).find_map(|hop| Role::named(&name_of(&hop))) {
                Some(Role::Runner) if self.is_for_shell(program) => Role::Wrapper,
                role => role.unwrap_or(Role::Command),
            },
        )
    }

    /// Whether this is a program of shimdoc's that starts the real one, which is judged then.
    fn only_passes_on(&self, program: &Path) -> bool {
        let directory = directory_of(program);
        shim::is_stub_directory(directory)
            || program == self.config.root.join(shim::BINARY)
            || shim::is_mirror(directory) && self.is_for_shell(program)
            || self.provenance(program) == Provenance::Forwarder
    }

    /// Whether this file is the project's or the page's code, and not an installed command.
    fn is_projects(&self, file: &Path) -> bool {
        if self.config.keeper.is_some()
            && self.provenance(&self.view.real(file)) == Provenance::Installed
        {
            return true;
        }
        if self.command_directories().contains(directory_of(file)) {
            return false;
        }
        let mocks = &self.config.shared_mocks;
        self.is_among(&self.view.real(directory_of(file)), mocks)
            || self.is_inside(file, &self.config.own_trees) && !self.is_installed(file)
    }

    /// Where the file itself is, even if it is a symlink.
    fn is_in_own_tree(&self, file: &Path) -> bool {
        self.is_inside(directory_of(file), &self.config.own_trees)
    }

    fn is_installed(&self, program: &Path) -> bool {
        let commands = self.command_directories();
        hops(&self.view, program).any(|hop| commands.contains(&self.view.real(directory_of(&hop))))
    }

    fn objection(&self, name: String) -> Verdict {
        if self.policy.lets_audit_run(&name) {
            Verdict::Audit(name)
        } else {
            Verdict::Refuse(name)
        }
    }

    /// Whether this is a shared mock or a program that the runner starts, by another spelling of
    /// its path.
    fn is_own(&self, name: &str, real_directory: &Path) -> bool {
        let is_same = |own: &PathBuf| {
            own.ends_with(name) && self.view.real(directory_of(own)) == real_directory
        };
        self.is_among(real_directory, &self.config.shared_mocks)
            || self.config.own_programs.iter().any(is_same)
    }

    /// Whether this is a test suite's stand-in for a command. What a shell script calls is judged
    /// in turn.
    fn is_fake(&self, program: &Path) -> bool {
        self.config.allows_fakes
            && self.is_projects(program)
            && !hops(&self.view, program).any(|hop| self.policy.denied.contains(&name_of(&hop)))
            && self.is_for_shell(program)
    }

    fn is_among(&self, real_directory: &Path, directories: &[PathBuf]) -> bool {
        let mut known = directories.iter().map(|known| self.view.real(known));
        known.any(|known| known == real_directory)
    }

    /// A symlink to `/usr/bin` is not inside the tree that holds the link.
    fn is_inside(&self, path: &Path, trees: &[PathBuf]) -> bool {
        let path = self.view.real(path);
        trees.iter().any(|tree| path.starts_with(tree))
    }

    fn is_for_shell(&self, program: &Path) -> bool {
        script::is_for_shell(&self.view.reach(program))
    }

    fn search_path(&self) -> impl Iterator<Item = &Path> {
        let installed = self.policy.installed.iter().map(PathBuf::as_path);
        installed.chain(SYSTEM_DIRECTORIES.map(Path::new))
    }

    fn command_directories(&self) -> &HashSet<PathBuf> {
        self.command_directories.get_or_init(|| {
            let spellings = |directory: &Path| [directory.to_owned(), real(directory)];
            self.search_path().flat_map(spellings).collect()
        })
    }

    fn aliases(&self) -> &HashSet<String> {
        self.aliases.get_or_init(|| {
            let mut aliases = HashSet::new();
            for directory in self.search_path() {
                for name in &self.policy.allowed {
                    for target in hops(&View::default(), &directory.join(name)).skip(1) {
                        aliases.insert(name_of(&target));
                    }
                }
            }
            aliases
        })
    }
}
