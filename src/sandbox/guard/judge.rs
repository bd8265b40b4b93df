//! Whether a program may run, by its name and place. Never by its inode: bash is rbash, and busybox is everything.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::executable::is_executable;
use crate::sandbox::Jurisdiction;
use crate::shim;
use crate::syntax::rules::Double;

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

pub struct Judge {
    pub jurisdiction: Jurisdiction,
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

impl Judge {
    pub fn new(jurisdiction: Jurisdiction) -> Self {
        Self {
            jurisdiction,
            command_directories: OnceCell::new(),
            aliases: OnceCell::new(),
        }
    }

    fn search_path(&self) -> impl Iterator<Item = &Path> {
        self.jurisdiction
            .path
            .iter()
            .map(PathBuf::as_path)
            .chain(SYSTEM_DIRECTORIES.map(Path::new))
    }

    /// The names on the symlink chains of the allowed commands, such as `gcc-12` for `cc`.
    fn aliases(&self) -> &HashSet<OsString> {
        self.aliases.get_or_init(|| {
            let allowed = self.jurisdiction.permissions.allowed.iter();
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

    /// The name under which the program at `path` is refused, if it is.
    pub fn objection(&self, path: PathBuf) -> Option<String> {
        is_executable(&path).then(|| hops(path).find_map(|hop| self.decide(&hop)))??
    }

    /// Nothing, if this hop does not decide.
    fn decide(&self, hop: &Path) -> Option<Option<String>> {
        let Jurisdiction {
            permissions,
            doubles,
            shared_mocks,
            own_programs,
            ..
        } = &self.jurisdiction;
        let (file_name, written) = (hop.file_name()?, hop.parent()?);
        if shim::is_shim_directory(written) || own_programs.iter().any(|own| own == hop) {
            return Some(None);
        }
        let (name, directory) = (file_name.to_string_lossy(), real(written));
        let is_among = |directories: &[PathBuf]| directories.iter().any(|it| real(it) == directory);
        let is_own = |own: &PathBuf| {
            own.file_name() == Some(file_name)
                && own.parent().is_some_and(|it| real(it) == directory)
        };
        if is_among(shared_mocks) || own_programs.iter().any(is_own) {
            return Some(None);
        }
        let is_refused = match doubles.lock().get(&*name) {
            Some(Double::Record) if !permissions.denied.contains(&*name) => return Some(None),
            Some(Double::Spy | Double::Record) | None => permissions.protected.contains(&*name),
            Some(_) => true,
        };
        let command_directories = self
            .command_directories
            .get_or_init(|| self.search_path().map(real).collect());
        match () {
            () if is_refused => Some(Some(name.into_owned())),
            () if is_among(&permissions.bin_dirs) => Some(None),
            () if !command_directories.contains(&directory)
                && !command_directories.contains(written) =>
            {
                None
            }
            () if permissions.allowed.contains(&*name) || self.aliases().contains(file_name) => {
                Some(None)
            }
            () => Some(Some(name.into_owned())),
        }
    }
}
