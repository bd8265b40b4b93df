//! The project's own programs, by its manifests and its directories.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::os::executable::is_executable;
use crate::sandbox::manifest::{self, MANIFESTS, Program};

/// Where projects keep or build their programs.
const BIN_DIRS: [&str; 10] = [
    "bin",
    "scripts",
    "exe",
    "build",
    "dist",
    "node_modules/.bin",
    ".venv/bin",
    ".",
    "src",
    "tools",
];
const CARGO_BIN_DIR: &str = "target/debug";
/// Commands that are no files, or that a page may use where they are not installed.
const WELL_KNOWN: [&str; 16] = [
    "cd", "export", "source", ".", "alias", "set", "for", "if", "sudo", "brew", "git", "npm",
    "pip", "cargo", "docker", "python",
];

pub(crate) struct Programs {
    directory: PathBuf,
    /// By their names, each after its manifest.
    declared: BTreeMap<String, (&'static str, Program)>,
}

impl Programs {
    pub(crate) fn of(directory: &Path) -> Self {
        let mut declared = BTreeMap::new();
        for file in MANIFESTS.into_iter().rev() {
            let programs = manifest::programs(&directory.join(file)).into_iter();
            declared.extend(programs.map(|(name, program)| (name, (file, program))));
        }
        Self {
            directory: directory.to_owned(),
            declared,
        }
    }

    /// Whether a shell would take `name` for a command, here or once the project is built.
    pub(crate) fn is_command(&self, name: &str) -> bool {
        WELL_KNOWN.contains(&name)
            || name.starts_with("./")
            || self.is_own(name)
            || which::which(name).is_ok()
    }

    pub(crate) fn is_own(&self, name: &str) -> bool {
        self.declared.contains_key(name) || self.bin_dir(name).is_some()
    }

    /// What must be allowed for the project's own `name` to run: its interpreter, or the name
    /// itself if only an installed program has it.
    pub(crate) fn allowance(&self, name: &str) -> Option<String> {
        match self.declared.get(name)? {
            _ if self.bin_dir(name).is_none() => Some(name.to_owned()),
            (_, program) => program.interpreter(name),
        }
    }

    /// The `--bin-dir` that has `name`, or will have it after a build.
    pub(crate) fn bin_dir(&self, name: &str) -> Option<&'static str> {
        match self.declared.get(name) {
            _ if name.contains('/') => None,
            Some(("Cargo.toml", _)) => Some(CARGO_BIN_DIR),
            Some((file, program)) if *program != Program::Built => Some(file),
            _ => [CARGO_BIN_DIR]
                .into_iter()
                .chain(BIN_DIRS)
                .find(|bin_dir| self.has(bin_dir, name)),
        }
    }

    pub(crate) fn has(&self, bin_dir: &str, name: &str) -> bool {
        let is_missing =
            matches!(self.declared.get(name), Some((_, Program::File(file))) if !file.exists());
        MANIFESTS.contains(&bin_dir) && !is_missing
            || is_executable(&self.directory.join(bin_dir).join(name))
    }

    pub(crate) fn has_file(&self, path: &Path) -> bool {
        self.directory.join(path).exists()
    }
}
