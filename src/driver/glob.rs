//! A glob that stands in place of a path.

use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};

pub(crate) fn is_glob(path: &Path) -> bool {
    path.to_string_lossy().contains(['*', '?', '[', '{'])
}

pub(crate) struct PathGlob {
    matcher: GlobMatcher,
    base: PathBuf,
}

impl PathGlob {
    pub(crate) fn new(pattern: &Path) -> Result<Self, globset::Error> {
        let glob = GlobBuilder::new(&pattern.to_string_lossy())
            .literal_separator(true)
            .build()?;
        let literal_parts = pattern.iter().take_while(|part| !is_glob(Path::new(part)));
        Ok(Self {
            matcher: glob.compile_matcher(),
            base: literal_parts.collect(),
        })
    }

    /// The directory that all matches lie in.
    pub(crate) fn base(&self) -> &Path {
        &self.base
    }

    pub(crate) fn matches(&self, path: &Path) -> bool {
        self.matcher.is_match(path)
    }
}
