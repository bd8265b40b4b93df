//! The project's own actions, found without running any of them. They fill the planner's
//! `ActionCatalog`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::document::action_name;
use crate::os::executable::is_executable;
use crate::plan::ActionCatalog;
use crate::run;

const EXECUTABLE_DIRECTORY: &str = ".shimdoc/actions";
pub(crate) const JAVASCRIPT_DIRECTORY: &str = "text-runner";
const JAVASCRIPT_EXTENSIONS: [&str; 6] = ["js", "mjs", "cjs", "ts", "mts", "cts"];
const PLUGIN_PREFIX: &str = "textrun-";

pub(crate) struct CustomActions {
    pub(crate) catalog: ActionCatalog,
    /// The directory that holds `text-runner/`.
    pub(crate) javascript_root: PathBuf,
    pub(crate) javascript_files: Vec<PathBuf>,
}

impl CustomActions {
    /// Looks in `directory` and above it, up to `root`.
    pub(super) fn find(directory: &Path, root: &Path) -> Self {
        let nearest_with = |name: &str| {
            let mut candidates = directory
                .ancestors()
                .take_while(|ancestor| ancestor.starts_with(root));
            candidates
                .find(|ancestor| ancestor.join(name).is_dir())
                .unwrap_or(root)
        };
        let javascript_root = nearest_with(JAVASCRIPT_DIRECTORY).to_owned();
        let mut javascript_files = entries(&javascript_root.join(JAVASCRIPT_DIRECTORY));
        javascript_files.retain(|path| is_script(path));
        let mut catalog = ActionCatalog {
            builtins: run::builtin_actions(),
            plugins: plugins(&javascript_root),
            ..ActionCatalog::default()
        };
        add_executables(
            &mut catalog,
            &nearest_with(EXECUTABLE_DIRECTORY).join(EXECUTABLE_DIRECTORY),
        );
        for file in &javascript_files {
            add_script(&mut catalog, file);
        }
        Self {
            catalog,
            javascript_root,
            javascript_files,
        }
    }
}

/// Sorted, and none if the directory cannot be read.
fn entries(directory: &Path) -> Vec<PathBuf> {
    let entries = directory.read_dir().into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

fn stem(path: &Path) -> String {
    path.file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

/// A file is the action of its name, and one in a subdirectory the action `directory/name`.
fn add_executables(catalog: &mut ActionCatalog, directory: &Path) {
    let mut add = |name: &str, path: PathBuf| {
        if is_executable(&path) {
            catalog.executables.insert(action_name(name), path);
        } else {
            catalog.not_executable.insert(action_name(name), path);
        }
    };
    for path in entries(directory) {
        for inner in entries(&path) {
            add(&format!("{}/{}", stem(&path), stem(&inner)), inner);
        }
        if path.is_file() {
            add(&stem(&path), path);
        }
    }
}

fn is_script(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    let only_declares_types = stem(path).ends_with(".d");
    JAVASCRIPT_EXTENSIONS
        .iter()
        .any(|known| extension == *known)
        && !only_declares_types
}

fn add_script(catalog: &mut ActionCatalog, file: &Path) {
    let text = std::fs::read_to_string(file).unwrap_or_default();
    let words =
        text.split(|character: char| !character.is_alphanumeric() && !"_-".contains(character));
    let own_name = action_name(&stem(file));
    catalog.javascript_names.extend(words.map(action_name));
    catalog.javascript_names.insert(own_name.clone());
    catalog.javascript_files.push(own_name);
    catalog.has_reexports |= text.contains("export *") || text.contains("exports = require");
}

/// The plugins that `package.json` names or that are installed, without their prefix.
fn plugins(root: &Path) -> BTreeSet<String> {
    let manifest = std::fs::read_to_string(root.join("package.json")).unwrap_or_default();
    let mut packages: Vec<_> = manifest.split('"').map(str::to_owned).collect();
    for ancestor in root.ancestors() {
        for path in entries(&ancestor.join("node_modules")) {
            packages.push(
                path.file_name()
                    .unwrap_or_default()
                    .to_string_lossy()
                    .into_owned(),
            );
        }
    }
    let names = packages
        .iter()
        .filter_map(|package| package.strip_prefix(PLUGIN_PREFIX));
    names.map(str::to_owned).collect()
}
