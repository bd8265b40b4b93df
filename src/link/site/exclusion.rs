//! The files that a site leaves out, and the settings that name them by globs. Pure.

use std::path::Path;

use globset::{GlobBuilder, GlobMatcher};

use super::config::Value;

/// Why a file below a content root is not built. The first two have words that follow "because".
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Omission {
    /// It is meant to be a page at another time.
    Draft(&'static str),
    Excluded(&'static str),
    /// Whether it is built, or where, depends on the setting with this key.
    Unknown(&'static str),
}

/// A setting that lists globs.
#[derive(Clone, Default)]
pub(super) struct Globs {
    literal: Vec<GlobMatcher>,
    /// Whether it has more, which are computed or in a syntax that is not read.
    is_open: bool,
}

impl Globs {
    /// Only a key that is written counts, and not one that a spread object could bring.
    pub(super) fn at(config: &Value, key: &str) -> Option<Self> {
        let setting = config.get(key);
        if !config.has(key) || !setting.is_set() {
            return None;
        }
        let mut globs = Self::of(&setting.texts(), true);
        globs.is_open |= setting.is_computed() || setting.items().iter().any(Value::is_computed);
        Some(globs)
    }

    pub(super) fn of(patterns: &[&str], stars_stop_at_slashes: bool) -> Self {
        let compile = |pattern: &&str| {
            let pattern = pattern.trim_start_matches("./").trim_start_matches('/');
            let glob = GlobBuilder::new(pattern)
                .literal_separator(stars_stop_at_slashes)
                .build();
            let is_extended = pattern.contains('(') || pattern.starts_with('!');
            glob.ok()
                .filter(|_| !is_extended)
                .map(|glob| glob.compile_matcher())
        };
        let literal = Vec::from_iter(patterns.iter().filter_map(compile));
        Self {
            is_open: literal.len() < patterns.len(),
            literal,
        }
    }

    /// Whether one matches the relative `path` or a folder above it. Nothing, if that is unknown.
    pub(super) fn cover(&self, path: &Path) -> Option<bool> {
        let matches = |part: &Path| self.literal.iter().any(|glob| glob.is_match(part));
        let is_match = path.ancestors().any(matches);
        (is_match || !self.is_open).then_some(is_match)
    }

    /// As the setting `key`, which excludes what it matches.
    pub(super) fn exclude(
        &self,
        path: &Path,
        key: &'static str,
        words: &'static str,
    ) -> Option<Omission> {
        match self.cover(path) {
            Some(is_match) => is_match.then_some(Omission::Excluded(words)),
            None => Some(Omission::Unknown(key)),
        }
    }
}
