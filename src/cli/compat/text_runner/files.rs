//! Which documents a run has.

use std::path::{Path, PathBuf};

use globset::GlobBuilder;

use super::config::Config;
use crate::diagnostic::Diagnostic;
use crate::os::path::normalized;

const GLOB_CHARACTERS: [char; 4] = ['*', '?', '[', '{'];

/// Text-Runner reads no ignore files.
fn walk(directory: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let mut walker = ignore::WalkBuilder::new(directory);
    walker
        .standard_filters(false)
        .hidden(true)
        .filter_entry(|entry| entry.file_name() != "node_modules");
    walker
        .build()
        .flatten()
        .map(ignore::DirEntry::into_path)
        .filter(|path| path.is_file())
}

/// Relative to `root`, and sorted by character code.
pub fn find(
    config: &Config,
    root: &Path,
    workspace: Option<&Path>,
) -> Result<Vec<PathBuf>, Diagnostic> {
    let relative = |path: PathBuf| path.strip_prefix(root).map(Path::to_owned).unwrap_or(path);
    let (named, written) = (normalized(&root.join(&config.files)), &config.files);
    let mut found: Vec<_> = match () {
        () if named.is_dir() => walk(&named)
            .filter(|path| path.extension().is_some_and(|it| it == "md"))
            .collect(),
        () if named.is_file() => vec![named],
        () if written.contains(GLOB_CHARACTERS) => {
            let pattern = relative(named);
            let glob = GlobBuilder::new(&pattern.to_string_lossy())
                .literal_separator(true)
                .build()
                .map_err(Diagnostic::new)?
                .compile_matcher();
            let is_literal = |part: &std::path::Component| {
                !part.as_os_str().to_string_lossy().contains(GLOB_CHARACTERS)
            };
            let base: PathBuf = pattern.components().take_while(is_literal).collect();
            walk(&root.join(base))
                .filter(|path| glob.is_match(relative(path.clone())))
                .collect()
        }
        () => {
            return Err(Diagnostic::new(format_args!(
                "the file or directory {written} does not exist"
            )));
        }
    };
    let scratch = workspace.filter(|workspace| !root.starts_with(workspace));
    found.retain(|path| !scratch.is_some_and(|scratch| path.starts_with(scratch)));
    let mut found: Vec<_> = found.into_iter().map(relative).collect();
    found.retain(|path| {
        !config
            .exclude
            .iter()
            .any(|pattern| pattern.is_match(&path.to_string_lossy()))
    });
    found.sort_by(|left, right| left.as_os_str().cmp(right.as_os_str()));
    Ok(found)
}
