//! The actions that regions may name. The driver reads the disk for them, so that planning is pure.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::{Action, PlanError};
use crate::diagnostic::suggestion::did_you_mean;

#[derive(Debug, Clone, Default)]
pub(crate) struct ActionCatalog {
    pub builtins: Vec<&'static str>,
    pub executables: BTreeMap<String, PathBuf>,
    /// Files that would be actions after `chmod +x`.
    pub not_executable: BTreeMap<String, PathBuf>,
    /// The action that each JavaScript file is named after.
    pub javascript_files: Vec<String>,
    /// Every name that those files mention. Which of them they export is known only once they run.
    pub javascript_names: BTreeSet<String>,
    /// Whether one of them exports all of another module, and so may define any name.
    pub has_reexports: bool,
    /// The installed Text-Runner plugins, without their prefix.
    pub plugins: BTreeSet<String>,
}

impl ActionCatalog {
    pub(super) fn find(&self, name: &str) -> Result<Action, PlanError> {
        if let Some(builtin) = self.builtins.iter().find(|builtin| **builtin == name) {
            Ok(Action::Builtin(builtin))
        } else if let Some(path) = self.executables.get(name) {
            Ok(Action::Executable(path.clone()))
        } else if let Some(path) = self.not_executable.get(name) {
            Err(PlanError::ActionNotExecutable(path.clone()))
        } else if self.may_be_javascript(name) {
            Ok(Action::JavaScript)
        } else {
            Err(PlanError::UnknownAction {
                name: name.to_owned(),
                hint: did_you_mean(name, self.names()),
            })
        }
    }

    fn may_be_javascript(&self, name: &str) -> bool {
        let Some((plugin, action)) = name.split_once('/') else {
            return self.has_reexports || self.javascript_names.contains(name);
        };
        let family = format!("{plugin}/");
        let is_builtin_family = self.builtins.iter().any(|own| own.starts_with(&family));
        !is_builtin_family && !action.contains('/') && self.plugins.contains(plugin)
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        let custom = self.executables.keys().chain(&self.javascript_files);
        self.builtins
            .iter()
            .copied()
            .chain(custom.map(String::as_str))
    }
}
