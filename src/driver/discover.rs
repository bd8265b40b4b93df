//! The paths of the command line to a list of documents: files, `PATH:LINE`, directories and globs.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsStr;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::slice;
use std::sync::mpsc;

use ignore::WalkBuilder;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::glob::{self, PathGlob};
use crate::diagnostic::Diagnostic;
use crate::document::Markup;
use crate::os::git_index;
use crate::os::path::{normalized, real};
use crate::os::project::{repository_root, walker};
use crate::settings::Settings;
use crate::settings::values::Exclude;

/// A larger hidden tree is a cache or an environment, and not worth the wait for a note.
const MOST_HIDDEN_ENTRIES: usize = 1000;
pub(super) const GITHUB: &str = ".github";
const LONG_DASHES: [char; 5] = ['\u{2010}', '\u{2011}', '–', '—', '−'];

#[derive(Debug, thiserror::Error)]
enum DiscoveryError {
    #[error("cannot read {}: {cause}", path.display())]
    Read { path: PathBuf, cause: io::Error },
    #[error("cannot search for documents: {0}; --exclude leaves a directory out")]
    Search(#[from] ignore::Error),
    #[error("cannot read the glob `{}`: {}", glob.display(), cause.kind())]
    Glob {
        glob: PathBuf,
        cause: globset::Error,
    },
    #[error("`{}` starts with a long dash; a flag starts with two plain ones", .0.display())]
    LongDash(PathBuf),
    #[error("no document matches `{}`", .0.display())]
    NoMatch(PathBuf),
}

/// A document to run.
#[derive(Debug, Clone)]
pub(crate) struct Target {
    pub(crate) path: PathBuf,
    /// The lines of `PATH:LINE`. None stands for the whole document.
    pub(crate) lines: Vec<usize>,
    /// Whether nothing of it may run.
    pub(crate) is_only_for_links: bool,
}

impl Target {
    pub(crate) fn whole(path: PathBuf) -> Self {
        Self {
            path,
            lines: Vec::new(),
            is_only_for_links: false,
        }
    }

    /// `PATH:LINE`, if there is such a file.
    fn at_line(argument: &Path) -> Option<Self> {
        let (path, line) = argument.to_str()?.rsplit_once(':')?;
        let lines = vec![line.parse().ok()?];
        Path::new(path).is_file().then(|| Self {
            lines,
            ..Self::whole(path.into())
        })
    }
}

#[derive(Debug, Default)]
pub(crate) struct Discovery {
    pub(crate) targets: Vec<Target>,
    /// Hidden directories and files with documents that a search passed over.
    pub(crate) hidden: Vec<PathBuf>,
}

/// Decides which files below a directory are documents.
pub(crate) struct Finder {
    /// The current directory.
    directory: PathBuf,
    includes: Vec<Gitignore>,
    excludes: Vec<Gitignore>,
    /// Whether a document that a symlink shows in a second directory is found there too, for its
    /// links alone. They may be dead in just one of the places.
    pub(super) finds_twins: bool,
}

type Test<'a> = &'a dyn Fn(&Path) -> bool;

impl Finder {
    pub(crate) fn new(settings: &Settings, directory: &Path) -> Self {
        Self {
            directory: directory.to_owned(),
            includes: settings
                .selection
                .includes
                .iter()
                .filter_map(matcher)
                .collect(),
            excludes: settings
                .selection
                .excludes
                .iter()
                .filter_map(matcher)
                .collect(),
            finds_twins: false,
        }
    }

    /// Whether a directory that holds `path` stands for it, unless it is excluded.
    pub(crate) fn is_document(&self, path: &Path) -> bool {
        matches!(Markup::of(path), Some(Markup::Markdown | Markup::Mdx)) || self.is_included(path)
    }

    /// Unlike `--exclude`, this goes by the file alone: all that a directory holds would take in
    /// its pictures.
    fn is_included(&self, path: &Path) -> bool {
        self.includes.iter().any(|include| {
            let relative = self.relative_to(include, path);
            let matches_itself = include.matched(&relative, false).is_ignore();
            let matches_parent = || {
                include
                    .matched_path_or_any_parents(&relative, false)
                    .is_ignore()
            };
            matches_itself || (Markup::of(path).is_some() && matches_parent())
        })
    }

    pub(super) fn is_excluded(&self, path: &Path) -> bool {
        self.excludes.iter().any(|exclude| {
            let relative = self.relative_to(exclude, path);
            exclude
                .matched_path_or_any_parents(relative, path.is_dir())
                .is_ignore()
        })
    }

    fn relative_to(&self, pattern: &Gitignore, path: &Path) -> PathBuf {
        let path = normalized(&self.directory.join(path));
        let relative = path.strip_prefix(pattern.path()).or(path.strip_prefix("/"));
        relative.unwrap_or(&path).to_owned()
    }

    /// The documents that `arguments` name, each once.
    pub(crate) fn discover(
        &self,
        arguments: &[PathBuf],
        unmatched: &mut Vec<String>,
        errors: &mut Vec<Diagnostic>,
    ) -> Discovery {
        let here = [PathBuf::from(".")];
        let arguments = if arguments.is_empty() {
            &here
        } else {
            arguments
        };
        let mut found = Discovery::default();
        for argument in arguments {
            let count = found.targets.len();
            if let Err(error) = self.expand(argument, &mut found) {
                errors.push(Diagnostic::new(error));
            }
            // A hook may name every changed file, so `--exclude` wins over all but a line.
            let has_match = match found.targets.get(count) {
                Some(first) => first.lines.is_empty() || !self.is_excluded(&first.path),
                None => arguments.len() == 1 || self.is_excluded(argument),
            };
            if !has_match {
                unmatched.push(argument.display().to_string());
            }
        }
        found
            .targets
            .retain(|target| !self.is_excluded(&target.path));
        let targets = each_file_once(found.targets, self.finds_twins);
        let mut hidden: BTreeSet<_> = found.hidden.into_iter().map(without_dot).collect();
        hidden.retain(|hidden| !targets.iter().any(|target| target.path.starts_with(hidden)));
        let hidden = hidden.into_iter().collect();
        Discovery { targets, hidden }
    }

    /// The pages in those of the `hidden` directories that GitHub shows.
    pub(super) fn github_pages(&self, hidden: &[PathBuf]) -> Vec<Target> {
        let mut pages = Vec::new();
        for directory in hidden.iter().filter(|path| path.ends_with(GITHUB)) {
            let found = self.discover(slice::from_ref(directory), &mut Vec::new(), &mut Vec::new());
            pages.extend(found.targets.into_iter().map(|target| Target {
                is_only_for_links: true,
                ..target
            }));
        }
        pages
    }

    fn expand(&self, argument: &Path, found: &mut Discovery) -> Result<(), DiscoveryError> {
        match argument.metadata() {
            Ok(metadata) if metadata.is_dir() => {
                self.search(argument, &|path| self.is_document(path), found)?
            }
            Ok(_) => found.targets.push(Target::whole(argument.to_owned())),
            Err(cause) => match Target::at_line(argument) {
                Some(target) => found.targets.push(target),
                None if argument.to_string_lossy().starts_with(LONG_DASHES) => {
                    return Err(DiscoveryError::LongDash(argument.to_owned()));
                }
                None if glob::is_glob(argument) => self.expand_glob(argument, found)?,
                None => {
                    return Err(DiscoveryError::Read {
                        path: argument.to_owned(),
                        cause,
                    });
                }
            },
        }
        Ok(())
    }

    fn expand_glob(&self, pattern: &Path, found: &mut Discovery) -> Result<(), DiscoveryError> {
        let from_here = Path::new(".").join(without_dot(pattern.to_owned()));
        let glob = PathGlob::new(&from_here).map_err(|cause| DiscoveryError::Glob {
            glob: pattern.to_owned(),
            cause,
        })?;
        // A file that matches counts as if it were named, and so does a directory.
        let is_wanted = |path: &Path| {
            (Markup::of(path).is_some() && glob.matches(path))
                || (self.is_document(path) && path.ancestors().any(|part| glob.matches(part)))
        };
        let count = found.targets.len();
        if glob.base().is_dir() {
            self.search(glob.base(), &is_wanted, found)?;
        }
        if found.targets.len() == count {
            return Err(DiscoveryError::NoMatch(pattern.to_owned()));
        }
        Ok(())
    }

    fn search(
        &self,
        directory: &Path,
        is_wanted: Test,
        found: &mut Discovery,
    ) -> Result<(), DiscoveryError> {
        let (sender, passed_over) = mpsc::channel();
        let mut visible = walker(directory);
        visible.hidden(false).filter_entry(move |entry| {
            let name = entry.file_name();
            if is_hidden(name) && !is_foreign(name) {
                let _ = sender.send(entry.path().to_owned());
            }
            !is_hidden(name) && !is_foreign(name)
        });
        let mut paths = self.files(&visible, is_wanted)?;
        let would_run = |path: &Path| is_wanted(path) && !self.is_excluded(path);
        let hidden: Vec<_> = passed_over
            .try_iter()
            .filter(|path| holds_any(path, &would_run))
            .collect();
        if !hidden.is_empty() {
            // A line such as `!.github` in an ignore file makes a hidden directory count, which
            // only the walker knows.
            let mut all = walker(directory);
            all.filter_entry(|entry| !is_foreign(entry.file_name()));
            paths = self.files(&all, is_wanted)?;
        }
        found.hidden.extend(hidden);
        for inside in tracked_files(directory) {
            let path = directory.join(&inside);
            if !would_run(&path) || inside.iter().any(is_foreign) || !path.is_file() {
                continue;
            }
            let depth = inside.iter().position(is_hidden);
            let top = depth.map(|depth| PathBuf::from_iter(inside.iter().take(depth + 1)));
            match top.map(|top| directory.join(top)) {
                Some(top) if !paths.iter().any(|read| read.starts_with(&top)) => {
                    found.hidden.push(top)
                }
                _ => drop(paths.insert(path)),
            }
        }
        found.targets.extend(paths.into_iter().map(Target::whole));
        Ok(())
    }

    fn files(
        &self,
        walker: &WalkBuilder,
        is_wanted: Test,
    ) -> Result<BTreeSet<PathBuf>, DiscoveryError> {
        let mut found = BTreeSet::new();
        for entry in walker.build() {
            let path = match entry {
                Err(ignore::Error::WithPath { path, .. }) if self.is_excluded(&path) => continue,
                entry => entry?.into_path(),
            };
            if is_wanted(&path) && path.is_file() {
                found.insert(path);
            }
        }
        Ok(found)
    }
}

/// What git tracks below `directory`, relative to it. As in git, no ignore file applies to these.
pub(crate) fn tracked_files(directory: &Path) -> Vec<PathBuf> {
    let directory = real(directory);
    let mut repositories = Vec::from_iter(repository_root(&directory).map(Path::to_owned));
    let mut files = Vec::new();
    while let Some(top) = repositories.pop() {
        let has_submodules = top.join(".gitmodules").exists();
        for tracked in git_index::tracked_paths(&top).unwrap_or_default() {
            let path = top.join(tracked);
            let Ok(inside) = path.strip_prefix(&directory) else {
                continue;
            };
            if has_submodules && path.join(".git").exists() && real(&path) == path {
                repositories.push(path);
            } else {
                files.push(inside.to_owned());
            }
        }
    }
    files
}

fn matcher(pattern: &Exclude) -> Option<Gitignore> {
    let mut builder = GitignoreBuilder::new(&pattern.base);
    builder.add_line(None, &pattern.glob).ok()?.build().ok()
}

fn without_dot(path: PathBuf) -> PathBuf {
    path.strip_prefix(".").map(Path::to_owned).unwrap_or(path)
}

/// A file that is named twice, perhaps through a link, keeps its first name and gets the lines of
/// both.
fn each_file_once(targets: Vec<Target>, keeps_twins: bool) -> Vec<Target> {
    let mut unique: Vec<Target> = Vec::new();
    let mut positions = HashMap::new();
    let mut twins: Vec<Target> = Vec::new();
    for Target { path, lines, .. } in targets {
        let position = match path.metadata() {
            Ok(file) => *positions
                .entry((file.dev(), file.ino()))
                .or_insert(unique.len()),
            Err(_) => unique.len(),
        };
        if let Some(first) = unique
            .get(position)
            .filter(|_| keeps_twins && lines.is_empty())
            && (path.is_symlink() || first.path.is_symlink())
            && real(&path.with_file_name(".")) != real(&first.path.with_file_name("."))
        {
            twins.push(Target {
                is_only_for_links: true,
                ..Target::whole(without_dot(path.clone()))
            });
        }
        match unique.get_mut(position) {
            Some(earlier) if earlier.lines.is_empty() || lines.is_empty() => earlier.lines.clear(),
            Some(earlier) => earlier.lines.extend(lines),
            None => unique.push(Target {
                lines,
                ..Target::whole(without_dot(path))
            }),
        }
    }
    twins.sort_by(|left, right| left.path.cmp(&right.path));
    twins.dedup_by(|left, right| left.path == right.path);
    unique.extend(twins);
    unique
}

fn is_hidden(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}

fn is_foreign(name: &OsStr) -> bool {
    name == "node_modules" || name == ".git"
}

/// Whether `hidden` is a wanted file, or has one near its start.
fn holds_any(hidden: &Path, is_wanted: Test) -> bool {
    if !hidden.is_dir() || hidden.is_symlink() {
        return is_wanted(hidden) && hidden.is_file();
    }
    let mut walker = walker(hidden);
    walker
        .hidden(false)
        .filter_entry(|entry| !is_foreign(entry.file_name()));
    let mut entries = walker.build().flatten().take(MOST_HIDDEN_ENTRIES);
    entries.any(|entry| is_wanted(entry.path()) && entry.path().is_file())
}
