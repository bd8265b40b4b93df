//! The project's own programs, by its manifests and its directories.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::os::executable::is_executable;

/// Where projects keep or build their programs.
const BIN_DIRS: [&str; 8] = [
    "bin",
    "scripts",
    "exe",
    "build",
    "dist",
    "node_modules/.bin",
    ".venv/bin",
    ".",
];
const CARGO_BIN_DIR: &str = "target/debug";
/// Commands that are no files, or that a page may use where they are not installed.
const WELL_KNOWN: [&str; 16] = [
    "cd", "export", "source", ".", "alias", "set", "for", "if", "sudo", "brew", "git", "npm",
    "pip", "cargo", "docker", "python",
];

pub(crate) struct Programs {
    directory: PathBuf,
    cargo_binaries: BTreeSet<String>,
    /// What `package.json` and `pyproject.toml` install.
    installed_names: BTreeSet<String>,
}

impl Programs {
    pub(crate) fn of(directory: &Path) -> Self {
        let mut installed_names = npm_binaries(directory).unwrap_or_default();
        installed_names.extend(python_scripts(directory).unwrap_or_default());
        Self {
            directory: directory.to_owned(),
            cargo_binaries: cargo_binaries(directory).unwrap_or_default(),
            installed_names,
        }
    }

    /// Whether a shell would take `name` for a command, here or once the project is built.
    pub(crate) fn is_command(&self, name: &str) -> bool {
        WELL_KNOWN.contains(&name)
            || name.starts_with("./")
            || self.is_installed_by_manifest(name)
            || self.bin_dir(name).is_some()
            || which::which(name).is_ok()
    }

    pub(crate) fn is_installed_by_manifest(&self, name: &str) -> bool {
        self.installed_names.contains(name)
    }

    /// The directory that has `name`, or will have it after a build.
    pub(crate) fn bin_dir(&self, name: &str) -> Option<&'static str> {
        if name.contains('/') {
            return None;
        }
        if self.cargo_binaries.contains(name) || self.has(CARGO_BIN_DIR, name) {
            return Some(CARGO_BIN_DIR);
        }
        BIN_DIRS.into_iter().find(|bin_dir| self.has(bin_dir, name))
    }

    pub(crate) fn has(&self, bin_dir: &str, name: &str) -> bool {
        is_executable(&self.directory.join(bin_dir).join(name))
    }

    pub(crate) fn has_file(&self, path: &Path) -> bool {
        self.directory.join(path).exists()
    }
}

fn read_toml(path: &Path) -> Option<toml::Table> {
    fs::read_to_string(path).ok()?.parse().ok()
}

fn cargo_binaries(directory: &Path) -> Option<BTreeSet<String>> {
    let manifest = read_toml(&directory.join("Cargo.toml"))?;
    let mut targets = Vec::new();
    if directory.join("src/main.rs").exists() {
        targets.extend(manifest.get("package"));
    }
    if let Some(binaries) = manifest.get("bin").and_then(toml::Value::as_array) {
        targets.extend(binaries);
    }
    let name_of = |target: &toml::Value| Some(target.get("name")?.as_str()?.to_owned());
    Some(targets.into_iter().filter_map(name_of).collect())
}

fn python_scripts(directory: &Path) -> Option<BTreeSet<String>> {
    let manifest = read_toml(&directory.join("pyproject.toml"))?;
    let scripts = manifest.get("project")?.get("scripts")?.as_table()?;
    Some(scripts.keys().cloned().collect())
}

fn npm_binaries(directory: &Path) -> Option<BTreeSet<String>> {
    let text = fs::read_to_string(directory.join("package.json")).ok()?;
    let manifest: serde_json::Value = serde_json::from_str(&text).ok()?;
    if let Some(binaries) = manifest.get("bin")?.as_object() {
        return Some(binaries.keys().cloned().collect());
    }
    // A single program is named after the package, without its scope.
    let name = manifest.get("name")?.as_str()?.rsplit('/').next()?;
    Some([name.to_owned()].into())
}
