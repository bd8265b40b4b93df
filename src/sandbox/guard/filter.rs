//! Whether a program may run, by its name and place. Never by its inode: bash is rbash, and busybox
//! is everything.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::ProgramRules;
use crate::os::executable::is_executable;
use crate::sandbox::calls::MockKind;
use crate::sandbox::policy::Policy;
use crate::sandbox::search_path::{is_inside, real};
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
/// As in the kernel.
const MOST_HOPS: usize = 40;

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

/// The policy at one moment, with what is worked out from it.
pub(super) struct ExecFilter<'a> {
    config: &'a ProgramRules,
    policy: Arc<Policy>,
    /// Those of PATH and of the system, as written and with their symlinks resolved.
    command_directories: OnceCell<HashSet<PathBuf>>,
    /// The names on the symlink chains of the allowed commands, such as `gcc-12` for `cc`.
    aliases: OnceCell<HashSet<OsString>>,
}

/// `path`, then each target of its symlinks.
fn hops(path: &Path) -> impl Iterator<Item = PathBuf> {
    let target = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    std::iter::successors(Some(path.to_owned()), target).take(MOST_HOPS)
}

fn name_of(program: &Path) -> String {
    let name = program.file_name().unwrap_or_default();
    name.to_string_lossy().into_owned()
}

fn directory_of(program: &Path) -> &Path {
    program.parent().unwrap_or(program)
}

fn is_among(real_directory: &Path, directories: &[PathBuf]) -> bool {
    directories
        .iter()
        .any(|known| real(known) == real_directory)
}

impl<'a> ExecFilter<'a> {
    pub(super) fn new(config: &'a ProgramRules) -> Self {
        Self {
            config,
            policy: config.policy.get(),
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

    /// `callers_path` reads the PATH that the program is to be started with.
    pub(super) fn verdict(
        &self,
        program: &Path,
        callers_path: &dyn Fn() -> Vec<PathBuf>,
    ) -> Verdict {
        if self.is_plainly_allowed(program) || !is_executable(program) {
            return Verdict::Run;
        }
        let mut spied = None;
        for hop in hops(program) {
            let name = name_of(&hop);
            if matches!(
                self.config.mocks.kind(&name),
                Some(MockKind::Spy | MockKind::Record)
            ) {
                spied = Some(name);
            }
            match self.decide(&hop, callers_path) {
                None => {}
                Some(Verdict::Run) => break,
                Some(Verdict::Audit(_) | Verdict::Refuse(_)) if self.is_fake(program) => break,
                Some(verdict) => return verdict,
            }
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

    /// Nothing, if this hop does not decide.
    fn decide(&self, hop: &Path, callers_path: &dyn Fn() -> Vec<PathBuf>) -> Option<Verdict> {
        let name = name_of(hop);
        let written = directory_of(hop);
        if shim::is_on_path(&self.config.root, written) {
            return Some(Verdict::Shim(name));
        }
        if shim::is_shim_directory(written) || self.config.own_programs.iter().any(|own| own == hop)
        {
            return Some(Verdict::Run);
        }
        let directory = real(written);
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
        if is_among(&directory, &self.policy.bin_dirs) {
            return Some(Verdict::Run);
        }
        if !is_installed {
            // The command that puts a directory on PATH may go on to use it, as in
            // `. activate && python`.
            let is_new_bin_dir = is_inside(&directory, &self.config.followed_trees)
                && is_among(&directory, &callers_path());
            return is_new_bin_dir.then_some(Verdict::Run);
        }
        if self.policy.allowed.contains(&name) || self.aliases().contains(hop.file_name()?) {
            return Some(Verdict::Run);
        }
        Some(self.objection(name))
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
        let is_same =
            |own: &PathBuf| own.ends_with(name) && real(directory_of(own)) == real_directory;
        is_among(real_directory, &self.config.shared_mocks)
            || self.config.own_programs.iter().any(is_same)
    }

    /// Whether this is a test suite's stand-in for a command. What a shell script calls is judged
    /// in turn.
    fn is_fake(&self, program: &Path) -> bool {
        let is_installed = |hop: PathBuf| {
            self.command_directories()
                .contains(&real(directory_of(&hop)))
        };
        self.config.allows_fakes
            && !hops(program).any(is_installed)
            && script::is_for_shell(program)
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

    fn aliases(&self) -> &HashSet<OsString> {
        self.aliases.get_or_init(|| {
            let mut aliases = HashSet::new();
            for directory in self.search_path() {
                for name in &self.policy.allowed {
                    for target in hops(&directory.join(name)).skip(1) {
                        aliases.extend(target.file_name().map(OsString::from));
                    }
                }
            }
            aliases
        })
    }
}
