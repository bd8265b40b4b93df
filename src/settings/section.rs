//! A line `[GLOB]` of the rc file, and the documents that it stands for.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::WalkBuilder;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::assignment::SettingError;

/// A larger tree is not worth the wait for a warning.
const MOST_ENTRIES: usize = 50_000;

/// The glob is read as a line of `.gitignore` is.
#[derive(Debug, Clone)]
pub(crate) struct Section {
    pub(super) line: usize,
    matcher: Arc<Gitignore>,
}

impl PartialEq for Section {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.matcher, &other.matcher)
    }
}

impl Section {
    pub(super) fn parse(text: &str, line: usize) -> Result<Self, SettingError> {
        let refusal = |cause: &str| SettingError::Section(cause.to_owned());
        let text = text
            .split_once(" #")
            .map_or(text, |(text, _)| text.trim_end());
        let glob = text[1..]
            .strip_suffix(']')
            .map(|glob| glob.trim().trim_matches(['"', '\'']))
            .filter(|glob| !glob.is_empty())
            .ok_or_else(|| refusal("it needs a glob and a last `]`"))?;
        if let Some(cause) = slip(glob) {
            return Err(refusal(cause));
        }
        let glob = match glob {
            "." | "./" | "/" => "*",
            _ if glob.starts_with("./") => &glob[1..],
            _ => glob,
        };
        let mut builder = GitignoreBuilder::new("");
        let matcher = builder
            .add_line(None, glob)
            .and_then(|builder| builder.build())
            .map_err(|error| refusal(&error.to_string()))?;
        Ok(Self {
            line,
            matcher: Arc::new(matcher),
        })
    }

    /// `base` is the directory of the rc file.
    pub(super) fn matches(&self, document: &Path, base: &Path) -> bool {
        document.strip_prefix(base).is_ok_and(|path| {
            let found = self.matcher.matched_path_or_any_parents(path, false);
            found.is_ignore()
        })
    }

    /// Whether no file below `base` matches. What git ignores is most of a tree, so it comes last.
    pub(super) fn matches_nothing(&self, base: &Path) -> bool {
        [true, false].into_iter().all(|is_filtered| {
            let walk = WalkBuilder::new(base).standard_filters(is_filtered).build();
            walk.flatten().enumerate().all(|(count, entry)| {
                count < MOST_ENTRIES && (entry.path().is_dir() || !self.matches(entry.path(), base))
            })
        })
    }
}

/// The paths by which a section may know a document: as it was named, and past its symlinks.
pub(super) fn spellings(document: &Path) -> Vec<PathBuf> {
    let directory = document.parent().and_then(|path| path.canonicalize().ok());
    let in_real_directory = directory
        .zip(document.file_name())
        .map(|(directory, name)| directory.join(name));
    let all = [
        Some(document.to_owned()),
        in_real_directory,
        document.canonicalize().ok(),
    ];
    all.into_iter().flatten().collect()
}

/// Why the glob cannot mean what its writer meant.
fn slip(glob: &str) -> Option<&'static str> {
    let is_list = glob.contains(',') && !glob.contains('{') && !glob.contains("[,]");
    let mut escaped = glob.split('\\').skip(1);
    let is_separator = |next: char| next == '*' || next.is_alphanumeric();
    Some(if glob.starts_with(['!', '#']) {
        "a glob that starts with `!` or `#` matches nothing; a later section can undo an earlier one"
    } else if glob.split('/').any(|part| part == "..") {
        "it holds only below the directory of this file, so it cannot have `..`"
    } else if is_list || glob.contains(", ") || glob.contains(".md ") {
        "it takes one glob; write several as `[{a.md,b.md}]`"
    } else if escaped.any(|rest| rest.starts_with(is_separator)) {
        "write `/` between directories"
    } else if glob.starts_with('[') && glob.find(']') == Some(glob.len() - 1) {
        "write one pair of brackets"
    } else if glob.starts_with(['“', '‘', '„']) {
        "leave the curly quotes out"
    } else {
        return None;
    })
}
