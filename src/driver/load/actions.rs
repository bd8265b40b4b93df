//! The project's own actions, found without running any of them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::document::action_name;

const EXECUTABLE_DIRECTORY: &str = ".shimdoc/actions";
pub const JAVASCRIPT_DIRECTORY: &str = "text-runner";
const JAVASCRIPT_EXTENSIONS: [&str; 6] = ["js", "mjs", "cjs", "ts", "mts", "cts"];
const PLUGIN_PREFIX: &str = "textrun-";

#[derive(Debug, Default)]
pub struct CustomActions {
    pub executables: BTreeMap<String, PathBuf>,
    /// The directory that holds `text-runner/`.
    pub javascript_root: PathBuf,
    pub javascript_files: Vec<PathBuf>,
    /// Every name that those files mention. Which of them they export is known only once they run.
    mentioned: BTreeSet<String>,
    reexports: bool,
}

fn entries(directory: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = directory
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
        .collect();
    paths.sort();
    paths
}

fn stem(path: &Path) -> String {
    path.file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

impl CustomActions {
    /// Looks in `directory` and above it, up to `root`.
    pub fn find(directory: &Path, root: &Path) -> Self {
        let nearest = |name: &str| {
            let mut candidates = directory
                .ancestors()
                .take_while(|ancestor| ancestor.starts_with(root));
            candidates
                .find(|ancestor| ancestor.join(name).is_dir())
                .unwrap_or(root)
                .to_owned()
        };
        let mut actions = Self {
            javascript_root: nearest(JAVASCRIPT_DIRECTORY),
            ..Self::default()
        };
        for path in entries(&nearest(EXECUTABLE_DIRECTORY).join(EXECUTABLE_DIRECTORY)) {
            for inner in entries(&path) {
                actions.executables.insert(
                    action_name(&format!("{}/{}", stem(&path), stem(&inner))),
                    inner,
                );
            }
            if path.is_file() {
                actions.executables.insert(action_name(&stem(&path)), path);
            }
        }
        let is_script = |path: &PathBuf| {
            path.extension()
                .is_some_and(|found| JAVASCRIPT_EXTENSIONS.iter().any(|known| found == *known))
                && !stem(path).ends_with(".d")
        };
        actions.javascript_files = entries(&actions.javascript_root.join(JAVASCRIPT_DIRECTORY))
            .into_iter()
            .filter(is_script)
            .collect();
        for file in &actions.javascript_files {
            let text = std::fs::read_to_string(file).unwrap_or_default();
            let words = text.split(|it: char| !it.is_alphanumeric() && !"_-".contains(it));
            actions
                .mentioned
                .extend(words.chain([stem(file).as_str()]).map(action_name));
            actions.reexports |= text.contains("export *") || text.contains("exports = require");
        }
        actions
    }

    /// Whether a JavaScript file or an installed plugin may define the action.
    pub fn may_be_javascript(&self, name: &str) -> bool {
        let Some((plugin, _)) = name.split_once('/') else {
            return self.reexports || self.mentioned.contains(name);
        };
        let package = format!("{PLUGIN_PREFIX}{plugin}");
        let manifest =
            std::fs::read_to_string(self.javascript_root.join("package.json")).unwrap_or_default();
        manifest.contains(&format!("\"{package}\""))
            || self
                .javascript_root
                .ancestors()
                .any(|ancestor| ancestor.join("node_modules").join(&package).is_dir())
    }

    pub fn names(&self) -> impl Iterator<Item = String> {
        self.executables.keys().cloned().chain(
            self.javascript_files
                .iter()
                .map(|file| action_name(&stem(file))),
        )
    }
}
