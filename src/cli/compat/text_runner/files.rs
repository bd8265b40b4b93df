//! Which documents a Text-Runner run has. Unlike the native command, it reads no ignore files.

use std::path::{Path, PathBuf};

use super::config::Config;
use crate::diagnostic::Diagnostic;
use crate::driver::glob::{self, PathGlob};
use crate::os::path::normalized;

fn walk(directory: &Path) -> Vec<PathBuf> {
    let mut walker = ignore::WalkBuilder::new(directory);
    walker
        .standard_filters(false)
        .hidden(true)
        .filter_entry(|entry| entry.file_name() != "node_modules");
    let paths = walker.build().flatten().map(ignore::DirEntry::into_path);
    paths.filter(|path| path.is_file()).collect()
}

fn relative<'a>(path: &'a Path, root: &Path) -> &'a Path {
    path.strip_prefix(root).unwrap_or(path)
}

/// The files that a file name, directory or glob stands for, as absolute paths.
fn expand(written: &str, root: &Path) -> Result<Vec<PathBuf>, Diagnostic> {
    let named = normalized(&root.join(written));
    if named.is_file() {
        return Ok(vec![named]);
    }
    let mut found;
    if named.is_dir() {
        found = walk(&named);
        found.retain(|path| path.extension().is_some_and(|extension| extension == "md"));
    } else if glob::is_glob(Path::new(written)) {
        let glob = PathGlob::new(relative(&named, root)).map_err(Diagnostic::new)?;
        found = walk(&root.join(glob.base()));
        found.retain(|path| glob.matches(relative(path, root)));
    } else {
        return Err(Diagnostic::new(format_args!(
            "the file or directory {written} does not exist"
        )));
    }
    Ok(found)
}

/// Relative to `root`, and sorted by character code.
pub(super) fn find(
    config: &Config,
    root: &Path,
    workspace: Option<&Path>,
) -> Result<Vec<PathBuf>, Diagnostic> {
    let scratch = workspace.filter(|workspace| !root.starts_with(workspace));
    let mut found = Vec::new();
    for absolute in expand(&config.files, root)? {
        let path = relative(&absolute, root);
        let is_scratch = scratch.is_some_and(|scratch| absolute.starts_with(scratch));
        let is_excluded = config
            .exclude
            .iter()
            .any(|pattern| pattern.is_match(&path.to_string_lossy()));
        if !is_scratch && !is_excluded {
            found.push(path.to_owned());
        }
    }
    found.sort_by(|left, right| left.as_os_str().cmp(right.as_os_str()));
    Ok(found)
}
