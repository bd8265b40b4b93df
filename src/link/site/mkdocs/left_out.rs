//! The files below `docs_dir` that MkDocs does not build.

use std::path::Path;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use regex::Regex;

use super::settings::plugin;
use crate::link::site::config::Value;
use crate::link::site::exclusion::{Globs, Omission};

pub(super) struct LeftOut {
    excluded: Gitignore,
    drafts: Gitignore,
    /// Those of the plugin `exclude`.
    globs: Globs,
    patterns: Vec<Regex>,
    /// The key of a list that is computed.
    computed: Option<&'static str>,
}

impl LeftOut {
    pub(super) fn of(config: &Value) -> Self {
        let rules = |key, defaults: &str| {
            let mut builder = GitignoreBuilder::new("");
            for line in defaults
                .lines()
                .chain(config.get(key).text().unwrap_or_default().lines())
            {
                // MkDocs allows a comment after a pattern.
                let _ = builder.add_line(None, line.split(" #").next().unwrap_or_default());
            }
            builder.build().unwrap_or_else(|_| Gitignore::empty())
        };
        let of_plugin =
            |key| plugin(config, "exclude").map_or(Vec::new(), |options| options.get(key).texts());
        let patterns = of_plugin("regex").into_iter();
        Self {
            excluded: rules("exclude_docs", ".*\n/templates/"),
            drafts: rules("draft_docs", ""),
            globs: Globs::of(&of_plugin("glob"), false),
            patterns: patterns
                .flat_map(|text| Regex::new(&format!("^(?:{text})")))
                .collect(),
            computed: ["exclude_docs", "draft_docs"]
                .into_iter()
                .find(|key| config.get(key).is_computed()),
        }
    }

    /// `path` starts at `docs_dir`.
    pub(super) fn omission(&self, path: &Path) -> Option<Omission> {
        const PLUGIN: &str = "the plugin `exclude` names it";
        let is_in = |rules: &Gitignore| rules.matched_path_or_any_parents(path, false).is_ignore();
        if is_in(&self.excluded) {
            Some(Omission::Excluded("`exclude_docs` names it"))
        } else if is_in(&self.drafts) {
            Some(Omission::Draft("`draft_docs` names it"))
        } else if self
            .patterns
            .iter()
            .any(|pattern| pattern.is_match(&path.to_string_lossy()))
        {
            Some(Omission::Excluded(PLUGIN))
        } else {
            let by_plugin = self.globs.exclude(path, "plugins.exclude", PLUGIN);
            by_plugin.or(self.computed.map(Omission::Unknown))
        }
    }
}
