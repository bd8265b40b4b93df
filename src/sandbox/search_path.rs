//! The directories of PATH behind the shims, and what each counts as.
//!
//! A directory is either a *bin directory*, whose programs are the project's own and may run, or
//! holds *installed* programs, which get stubs. `--path-changes follow` sorts new directories into
//! the two.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::machine::SYSTEM_PATH;
use super::workdir::Workspace;
use super::{SandboxError, shim};
use crate::os::path::normalized;
pub(super) use crate::os::path::real;
use crate::settings::SandboxSettings;
use crate::settings::values::{Choice, ShellKind};

const DEFAULT_PATH: &str = "/usr/local/bin:/usr/bin:/bin";

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct SearchPath {
    /// What stands on PATH now, in order.
    written: Vec<PathBuf>,
    /// The same directories, from where the shell is now.
    entries: Vec<PathBuf>,
    /// Every directory of installed programs that has been on PATH. Their stubs stay.
    installed: Vec<PathBuf>,
    /// Those that the settings name, wherever they are.
    named_bin_dirs: Vec<PathBuf>,
    /// A new directory in one of these is a bin directory.
    own_trees: Vec<PathBuf>,
    /// A stub cannot stand for what a relative directory may come to hold.
    is_absolute: bool,
}

impl SearchPath {
    pub(super) fn new(settings: &SandboxSettings, project: &Path, workspace: &Workspace) -> Self {
        let named_bin_dirs = bin_dirs(settings, project, workspace);
        let mut original: Vec<_> = std::env::split_paths(&original_value(settings)).collect();
        if settings.isolation.machine {
            add_system_directories(&mut original);
        }
        let installed = absolute(original.iter().cloned());
        let is_absolute = settings.has_stubs();
        let behind = if is_absolute { &installed } else { &original };
        let mut own_trees = vec![real(&workspace.top)];
        own_trees.extend(workspace.home());
        let entries = [&named_bin_dirs[..], behind].concat();
        Self {
            written: entries.clone(),
            entries,
            installed,
            named_bin_dirs,
            own_trees,
            is_absolute,
        }
    }

    pub(super) fn entries(&self) -> &[PathBuf] {
        &self.entries
    }

    pub(super) fn written(&self) -> &[PathBuf] {
        &self.written
    }

    /// Whether a `cd` changes what PATH leads to.
    pub(super) fn has_relative(&self) -> bool {
        self.written != self.entries
    }

    pub(super) fn installed(&self) -> &[PathBuf] {
        &self.installed
    }

    pub(super) fn is_bin_dir(&self, directory: &PathBuf) -> bool {
        self.named_bin_dirs.contains(directory)
            || directory.is_absolute() && !self.installed.contains(directory)
    }

    pub(super) fn bin_dirs(&self) -> Vec<PathBuf> {
        let entries = self.entries.iter();
        entries
            .filter(|entry| self.is_bin_dir(entry))
            .cloned()
            .collect()
    }

    /// The bin directories that come before all installed programs, and so can take a stub's place.
    pub(super) fn leading_bin_dirs(&self) -> &[PathBuf] {
        let entries = self.entries.iter();
        &self.entries[..entries.take_while(|entry| self.is_bin_dir(entry)).count()]
    }

    /// Takes on the directories that a command has put on PATH, while it was in `current_dir`.
    pub(super) fn follow(&mut self, mut entries: Vec<PathBuf>, current_dir: &Path) {
        self.written.clone_from(&entries);
        if self.is_absolute {
            for entry in entries.iter_mut().filter(|entry| entry.is_relative()) {
                *entry = normalized(&current_dir.join(&entry));
            }
        }
        for entry in &entries {
            let is_known = self.installed.contains(entry) || self.named_bin_dirs.contains(entry);
            if !is_known && entry.is_absolute() && !is_inside(entry, &self.own_trees) {
                self.installed.push(entry.clone());
            }
        }
        self.entries = entries;
    }

    pub(super) fn own_trees(&self) -> &[PathBuf] {
        &self.own_trees
    }

    /// The real program, past all shims.
    pub(super) fn find(&self, name: &str) -> Option<PathBuf> {
        find_in(name, absolute(self.entries.iter().cloned()))
    }
}

/// A symlink to `/usr/bin` is not inside the tree that holds the link.
fn is_inside(directory: &Path, trees: &[PathBuf]) -> bool {
    let directory = real(directory);
    trees.iter().any(|tree| directory.starts_with(tree))
}

/// Unlike `env::join_paths`, this takes any entry, as a shell would.
pub(super) fn join(entries: impl IntoIterator<Item = PathBuf>) -> OsString {
    let entries: Vec<_> = entries.into_iter().map(PathBuf::into_os_string).collect();
    entries.join(OsStr::new(":"))
}

/// PATH as it would be without shimdoc.
fn original_value(settings: &SandboxSettings) -> OsString {
    match settings.env.iter().rfind(|(name, _)| name == "PATH") {
        Some((_, value)) => value.into(),
        None => std::env::var_os("PATH").unwrap_or_else(|| DEFAULT_PATH.into()),
    }
}

/// Each goes before those that it usually comes before, so what is installed there is found.
fn add_system_directories(entries: &mut Vec<PathBuf>) {
    for (index, directory) in SYSTEM_PATH.iter().enumerate().rev() {
        if !entries.iter().any(|entry| entry == Path::new(directory)) {
            let is_later = |entry: &PathBuf| {
                SYSTEM_PATH[index..]
                    .iter()
                    .any(|later| entry == Path::new(later))
            };
            let place = entries.iter().position(is_later);
            entries.insert(place.unwrap_or(entries.len()), directory.into());
        }
    }
}

fn absolute(entries: impl Iterator<Item = PathBuf>) -> Vec<PathBuf> {
    entries.filter(|entry| entry.is_absolute()).collect()
}

/// The real program in `directories`, past the stubs of a run that this one is part of.
fn find_in(name: &str, mut directories: Vec<PathBuf>) -> Option<PathBuf> {
    directories.retain(|directory| !shim::is_stub_directory(directory));
    which::which_in(name, Some(join(directories)), "/").ok()
}

/// A program that the runner itself needs.
pub(crate) fn find_program(name: &str) -> Option<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    find_in(name, absolute(std::env::split_paths(&path)))
}

pub(super) fn find_shell(kind: ShellKind) -> Result<PathBuf, SandboxError> {
    // The search takes a system call for each directory of PATH, and every document needs it twice.
    static FOUND: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    let mut found = FOUND.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(shell) = found.iter().find(|shell| shell.ends_with(kind.name())) {
        return Ok(shell.clone());
    }
    let shell = find_program(kind.name()).ok_or(SandboxError::NoShell(kind.name()))?;
    found.push(shell.clone());
    Ok(shell)
}

/// In the order of PATH. A relative one is looked for in a throwaway directory first, where a build
/// would put it.
fn bin_dirs(settings: &SandboxSettings, project: &Path, workspace: &Workspace) -> Vec<PathBuf> {
    let mut directories = Vec::new();
    for bin_dir in settings.bin_dirs.iter().rev() {
        if bin_dir.resolved.is_file() {
            directories.push(workspace.launchers());
            continue;
        }
        if workspace.throwaway.is_some() && bin_dir.written.is_relative() {
            let from_project = bin_dir.resolved.strip_prefix(project).ok();
            for relative in from_project.into_iter().chain([bin_dir.written.as_path()]) {
                let directory = normalized(&workspace.top.join(relative));
                if directory.starts_with(&workspace.top) {
                    directories.push(directory);
                }
            }
        }
        directories.push(bin_dir.resolved.clone());
    }
    directories.dedup();
    directories
}

#[cfg(test)]
mod tests {
    use std::path::{Path, PathBuf};

    use super::SearchPath;

    fn paths(text: &str) -> Vec<PathBuf> {
        std::env::split_paths(text).collect()
    }

    #[test]
    fn a_new_directory_is_the_projects_own_only_inside_its_trees() {
        let mut path = SearchPath {
            installed: paths("/system:/project/node_modules"),
            own_trees: paths("/project"),
            is_absolute: true,
            ..SearchPath::default()
        };
        let changed = paths("venv/bin:/project/../else:/project/node_modules:/project/late");
        path.follow(changed, Path::new("/project/docs"));
        assert_eq!(
            path.bin_dirs(),
            paths("/project/docs/venv/bin:/project/late")
        );
        assert_eq!(path.leading_bin_dirs(), paths("/project/docs/venv/bin"));
        assert_eq!(
            path.installed(),
            paths("/system:/project/node_modules:/project/../else")
        );

        path.follow(paths("/system"), Path::new("/"));
        assert_eq!(path.bin_dirs(), [] as [PathBuf; 0]);
        assert_eq!(path.installed().len(), 3);
    }
}
