//! Files, directories and globs to a list of documents.

use std::collections::HashSet;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use globset::GlobBuilder;
use ignore::WalkBuilder;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::LoadError;
use crate::diagnostic::Diagnostic;
use crate::settings::values::{Exclude, normalized};

const GLOB_CHARACTERS: [char; 4] = ['*', '?', '[', '{'];

pub fn is_markdown(path: &Path) -> bool {
    path.extension().is_some_and(|found| {
        ["md", "markdown", "mdx"]
            .iter()
            .any(|known| found.eq_ignore_ascii_case(known))
    })
}

/// A walk that honours the project's ignore files, and none of the user's own, so that every machine finds the same.
pub fn walker(directory: &Path) -> WalkBuilder {
    let mut walker = WalkBuilder::new(directory);
    // Inside a repository this stops the ignore files of directories above it from applying.
    let in_repository = std::path::absolute(directory)
        .is_ok_and(|it| crate::settings::repository_root(&it).is_some());
    walker
        .require_git(in_repository)
        .parents(in_repository)
        .git_global(false)
        .sort_by_file_name(Ord::cmp);
    walker
}

/// The documents that `paths` name, each once. `directory` is the current one.
pub fn discover(
    paths: &[PathBuf],
    excludes: &[Exclude],
    directory: &Path,
    errors: &mut Vec<Diagnostic>,
) -> Vec<PathBuf> {
    let mut found = Vec::new();
    let here = [PathBuf::from(".")];
    for path in if paths.is_empty() { &here } else { paths } {
        let result = match path.metadata() {
            Ok(metadata) if metadata.is_dir() => search(path, &is_markdown),
            Ok(_) => Ok(vec![path.clone()]),
            Err(_) if path.to_string_lossy().contains(GLOB_CHARACTERS) => expand(path),
            Err(cause) => Err(LoadError::Read {
                path: path.clone(),
                cause,
            }),
        };
        found.extend(
            result
                .map_err(|error| errors.push(Diagnostic::new(error)))
                .unwrap_or_default(),
        );
    }
    let excludes: Vec<_> = excludes.iter().filter_map(matcher).collect();
    let is_excluded = |path: &Path| {
        let path = normalized(&directory.join(path));
        excludes.iter().any(|exclude| {
            let relative = path
                .strip_prefix(exclude.path())
                .or_else(|_| path.strip_prefix("/"))
                .unwrap_or(&path);
            exclude
                .matched_path_or_any_parents(relative, false)
                .is_ignore()
        })
    };
    let mut seen = HashSet::new();
    found.retain(|path| {
        !is_excluded(path)
            && path
                .metadata()
                .map_or(true, |file| seen.insert((file.dev(), file.ino())))
    });
    found
        .into_iter()
        .map(|path| path.strip_prefix(".").map(Path::to_owned).unwrap_or(path))
        .collect()
}

fn matcher(exclude: &Exclude) -> Option<Gitignore> {
    GitignoreBuilder::new(&exclude.base)
        .add_line(None, &exclude.glob)
        .ok()?
        .build()
        .ok()
}

fn search(directory: &Path, wanted: &dyn Fn(&Path) -> bool) -> Result<Vec<PathBuf>, LoadError> {
    let mut found = Vec::new();
    for entry in walker(directory)
        .filter_entry(|entry| entry.file_name() != "node_modules")
        .build()
    {
        let path = entry?.into_path();
        if wanted(&path) && path.is_file() {
            found.push(path);
        }
    }
    Ok(found)
}

fn expand(pattern: &Path) -> Result<Vec<PathBuf>, LoadError> {
    let text = Path::new(".")
        .join(pattern.strip_prefix(".").unwrap_or(pattern))
        .to_string_lossy()
        .into_owned();
    let glob = GlobBuilder::new(&text).literal_separator(true).build();
    let written = pattern.display().to_string();
    let glob = glob
        .map_err(|error| LoadError::Glob {
            glob: written.clone(),
            cause: error.kind().clone(),
        })?
        .compile_matcher();
    let is_literal =
        |part: &std::path::Component| !part.as_os_str().to_string_lossy().contains(GLOB_CHARACTERS);
    let base: PathBuf = Path::new(&text)
        .components()
        .take_while(is_literal)
        .collect();
    let wanted =
        |path: &Path| is_markdown(path) && path.ancestors().any(|part| glob.is_match(part));
    let found = if base.is_dir() {
        search(&base, &wanted)?
    } else {
        Vec::new()
    };
    if found.is_empty() {
        Err(LoadError::NoMatch(written))
    } else {
        Ok(found)
    }
}
