//! Whether a program may run, by its name and place. Never by its inode: bash is rbash, and busybox is everything.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::mock::rules::MockBody;
use crate::os::executable::is_executable;
use crate::sandbox::GuardConfig;
use crate::sandbox::shim;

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
pub enum Verdict {
    Run,
    /// One of this sandbox's stubs or mocks, which runs and decides for itself.
    Shim(String),
    /// It runs, and is a call of a command that is spied on or recorded.
    Spied(String),
    Audit(String),
    Refuse(String),
}

pub struct ExecFilter {
    pub config: GuardConfig,
    command_directories: OnceCell<HashSet<PathBuf>>,
    aliases: OnceCell<HashSet<OsString>>,
}

/// `path`, then each target of its symlinks.
fn hops(path: PathBuf) -> impl Iterator<Item = PathBuf> {
    let mut last: Option<PathBuf> = None;
    // Lazily, because the first hop mostly decides.
    let next = move || {
        last = match &last {
            None => Some(path.clone()),
            Some(link) => Some(link.parent()?.join(link.read_link().ok()?)),
        };
        last.clone()
    };
    std::iter::from_fn(next).take(MOST_HOPS)
}

fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

impl ExecFilter {
    pub fn new(config: GuardConfig) -> Self {
        Self {
            config,
            command_directories: OnceCell::new(),
            aliases: OnceCell::new(),
        }
    }

    fn search_path(&self) -> impl Iterator<Item = &Path> {
        self.config
            .path
            .iter()
            .map(PathBuf::as_path)
            .chain(SYSTEM_DIRECTORIES.map(Path::new))
    }

    /// The names on the symlink chains of the allowed commands, such as `gcc-12` for `cc`.
    fn aliases(&self) -> &HashSet<OsString> {
        self.aliases.get_or_init(|| {
            let allowed = self.config.permissions.allowed.iter();
            let copies = allowed.flat_map(|name| {
                self.search_path()
                    .map(move |directory| directory.join(name))
            });
            copies
                .flat_map(|path| hops(path).skip(1))
                .filter_map(|hop| hop.file_name().map(Into::into))
                .collect()
        })
    }

    fn is_command_directory(&self, directory: &Path) -> bool {
        let directories = self.command_directories.get_or_init(|| {
            let both = |entry: &Path| [entry.to_owned(), real(entry)];
            self.search_path().flat_map(both).collect()
        });
        directories.contains(directory)
    }

    pub fn verdict(&self, program: &Path) -> Verdict {
        if self.is_plainly_allowed(program) || !is_executable(program) {
            return Verdict::Run;
        }
        let mut spied = None;
        for hop in hops(program.to_owned()) {
            let name = hop.file_name().unwrap_or_default().to_string_lossy();
            if let Some(MockBody::Spy | MockBody::Record) = self.config.doubles.lock().get(&*name) {
                spied = Some(name.into_owned());
            }
            match self.decide(&hop) {
                None => {}
                Some(Verdict::Run) => break,
                Some(verdict) => return verdict,
            }
        }
        spied.map_or(Verdict::Run, Verdict::Spied)
    }

    /// The usual case, which takes no system call.
    fn is_plainly_allowed(&self, program: &Path) -> bool {
        let name = program.file_name().unwrap_or_default().to_string_lossy();
        let directory = program.parent().unwrap_or(program);
        self.config.permissions.allowed.contains(&*name)
            && self.is_command_directory(directory)
            && !self.config.doubles.lock().contains_key(&*name)
    }

    /// Nothing, if this hop does not decide.
    fn decide(&self, hop: &Path) -> Option<Verdict> {
        let GuardConfig {
            root,
            permissions,
            doubles,
            shared_mocks,
            own_programs,
            ..
        } = &self.config;
        let file_name = hop.file_name()?;
        let written = hop.parent()?;
        let name = file_name.to_string_lossy();
        if shim::is_on_path(root, written) {
            return Some(Verdict::Shim(name.into_owned()));
        }
        if shim::is_shim_directory(written) || own_programs.iter().any(|own| own == hop) {
            return Some(Verdict::Run);
        }
        let directory = real(written);
        let is_among = |directories: &[PathBuf]| directories.iter().any(|it| real(it) == directory);
        let is_own = |own: &PathBuf| {
            own.file_name() == Some(file_name)
                && own.parent().is_some_and(|it| real(it) == directory)
        };
        if is_among(shared_mocks) || own_programs.iter().any(is_own) {
            return Some(Verdict::Run);
        }
        let is_refused = match doubles.lock().get(&*name) {
            Some(MockBody::Record) if !permissions.denied.contains(&*name) => {
                return Some(Verdict::Run);
            }
            Some(MockBody::Spy | MockBody::Record) | None => permissions.protected.contains(&*name),
            Some(_) => true,
        };
        if !is_refused {
            if is_among(&permissions.bin_dirs) {
                return Some(Verdict::Run);
            }
            if !self.is_command_directory(&directory) && !self.is_command_directory(written) {
                return None;
            }
            if permissions.allowed.contains(&*name) || self.aliases().contains(file_name) {
                return Some(Verdict::Run);
            }
        }
        Some(if permissions.lets_audit_run(&name) {
            Verdict::Audit(name.into_owned())
        } else {
            Verdict::Refuse(name.into_owned())
        })
    }
}
