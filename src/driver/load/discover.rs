//! Files, directories and globs to a list of documents.

use std::collections::HashSet;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use globset::GlobBuilder;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use ignore::{DirEntry, WalkBuilder};

use super::LoadError;
use crate::diagnostic::Diagnostic;
use crate::os::path::normalized;
use crate::settings::values::Exclude;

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

#[derive(Debug, Default)]
pub struct Discovery {
    pub paths: Vec<PathBuf>,
    /// Hidden directories and files with documents that a search passed over.
    pub hidden: Vec<PathBuf>,
}

/// The documents that `paths` name, each once. `directory` is the current one.
pub fn discover(
    paths: &[PathBuf],
    excludes: &[Exclude],
    directory: &Path,
    errors: &mut Vec<Diagnostic>,
) -> Discovery {
    let excludes: Vec<_> = excludes.iter().filter_map(matcher).collect();
    let is_included = |path: &Path| !is_excluded(&normalized(&directory.join(path)), &excludes);
    let mut found = Discovery::default();
    let here = [PathBuf::from(".")];
    for path in if paths.is_empty() { &here } else { paths } {
        let result = match path.metadata() {
            Ok(metadata) if metadata.is_dir() => search(path, &is_markdown, &is_included),
            Ok(_) => Ok(Discovery {
                paths: vec![path.clone()],
                hidden: Vec::new(),
            }),
            Err(_) if path.to_string_lossy().contains(GLOB_CHARACTERS) => {
                expand(path, &is_included)
            }
            Err(cause) => Err(LoadError::Read {
                path: path.clone(),
                cause,
            }),
        };
        match result {
            Ok(more) => {
                found.paths.extend(more.paths.into_iter().map(without_dot));
                found
                    .hidden
                    .extend(more.hidden.into_iter().map(without_dot));
            }
            Err(error) => errors.push(Diagnostic::new(error)),
        }
    }
    let mut seen = HashSet::new();
    found.paths.retain(|path| {
        is_included(path)
            && path
                .metadata()
                .map_or(true, |file| seen.insert((file.dev(), file.ino())))
    });
    found.hidden.sort();
    found.hidden.dedup();
    found
        .hidden
        .retain(|hidden| !found.paths.iter().any(|path| path.starts_with(hidden)));
    found
}

fn without_dot(path: PathBuf) -> PathBuf {
    path.strip_prefix(".").map(Path::to_owned).unwrap_or(path)
}

fn is_excluded(path: &Path, excludes: &[Gitignore]) -> bool {
    excludes.iter().any(|exclude| {
        let relative = path
            .strip_prefix(exclude.path())
            .or_else(|_| path.strip_prefix("/"))
            .unwrap_or(path);
        exclude
            .matched_path_or_any_parents(relative, false)
            .is_ignore()
    })
}

fn matcher(exclude: &Exclude) -> Option<Gitignore> {
    GitignoreBuilder::new(&exclude.base)
        .add_line(None, &exclude.glob)
        .ok()?
        .build()
        .ok()
}

type Test<'a> = &'a dyn Fn(&Path) -> bool;

fn is_foreign(entry: &DirEntry) -> bool {
    entry.file_name() == "node_modules" || entry.file_name() == ".git"
}

fn search(directory: &Path, wanted: Test, is_included: Test) -> Result<Discovery, LoadError> {
    let (sender, passed_over) = mpsc::channel();
    let mut visible = walker(directory);
    visible.hidden(false).filter_entry(move |entry| {
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        if is_hidden && !is_foreign(entry) {
            let _ = sender.send(entry.path().to_owned());
        }
        !is_hidden && !is_foreign(entry)
    });
    let mut paths = documents(&visible, wanted)?;
    let hidden: Vec<_> = passed_over
        .try_iter()
        .filter(|path| has_document(path, &|path| wanted(path) && is_included(path)))
        .collect();
    if !hidden.is_empty() {
        // A line such as `!.github` in an ignore file makes a hidden directory count, which only the walker knows.
        paths = documents(
            walker(directory).filter_entry(|entry| !is_foreign(entry)),
            wanted,
        )?;
    }
    Ok(Discovery { paths, hidden })
}

fn documents(walker: &WalkBuilder, wanted: Test) -> Result<Vec<PathBuf>, LoadError> {
    let mut found = Vec::new();
    for entry in walker.build() {
        let path = entry?.into_path();
        if wanted(&path) && path.is_file() {
            found.push(path);
        }
    }
    Ok(found)
}

/// Gives up on a large tree, which is a cache or an environment, and not worth the wait.
fn has_document(hidden: &Path, wanted: Test) -> bool {
    const MOST_ENTRIES: usize = 1000;
    if !hidden.is_dir() || hidden.is_symlink() {
        return wanted(hidden) && hidden.is_file();
    }
    let mut walker = walker(hidden);
    walker
        .hidden(false)
        .filter_entry(|entry| !is_foreign(entry));
    let mut entries = walker.build().flatten().take(MOST_ENTRIES);
    entries.any(|entry| wanted(entry.path()) && entry.path().is_file())
}

fn expand(pattern: &Path, is_included: Test) -> Result<Discovery, LoadError> {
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
        search(&base, &wanted, is_included)?
    } else {
        Discovery::default()
    };
    if found.paths.is_empty() {
        Err(LoadError::NoMatch(written))
    } else {
        Ok(found)
    }
}
