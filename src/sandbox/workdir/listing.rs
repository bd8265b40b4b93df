//! What belongs in a copy of the project: what no ignore file names, what git tracks anyway, and
//! the programs that the page names.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use crate::os::path::{MOST_HOPS, normalized, real};
use crate::os::project::{repository_root, walker};
use crate::os::temp::is_scratch;
use crate::os::{git_index, interrupt};

/// An ignored directory comes along with a program in it, if it has no more than this.
const SMALL_TREE_ENTRIES: usize = 500;
const SMALL_TREE_BYTES: u64 = 16 << 20;

/// The entries of a directory. A file has none.
#[derive(Debug, Default)]
pub(crate) struct Listing(pub BTreeMap<OsString, Listing>);

impl Listing {
    pub(crate) fn of(project: &Path) -> io::Result<Self> {
        let mut listing = Self::default();
        let mut repositories = Vec::from_iter(repository_root(project).map(Path::to_owned));
        for entry in walk(project).take_while(|_| !interrupt::happened()) {
            let entry = entry.map_err(io::Error::other)?;
            let is_directory = entry.file_type().is_some_and(|kind| kind.is_dir());
            if is_directory && entry.depth() > 0 && entry.path().join(".git").exists() {
                repositories.push(entry.path().to_owned());
            }
            if let Ok(relative) = entry.path().strip_prefix(project) {
                listing.insert(relative);
            }
        }
        while let Some(top) = repositories.pop() {
            repositories.extend(listing.add_tracked(project, &top));
        }
        Ok(listing)
    }

    /// Adds the ignored files of the repository at `top`, and returns its ignored submodules.
    fn add_tracked(&mut self, project: &Path, top: &Path) -> Vec<PathBuf> {
        let mut submodules = Vec::new();
        for tracked in git_index::tracked_paths(top).unwrap_or_default() {
            let path = top.join(tracked);
            let Ok(relative) = path.strip_prefix(project) else {
                continue;
            };
            if !self.contains(relative) && exists_without_links(project, relative) {
                self.insert(relative);
                if path.join(".git").exists() {
                    submodules.push(path);
                }
            }
        }
        submodules
    }

    /// Adds each program, the links on the way to it, and as much around it as is small. Returns
    /// those that may need more.
    pub(super) fn add_programs(
        &mut self,
        project: &Path,
        programs: &BTreeSet<PathBuf>,
    ) -> Vec<PathBuf> {
        let mut entries = Vec::new();
        let mut uprooted = Vec::from_iter(programs.iter().cloned());
        uprooted.retain(|program| !self.gather(project, program, &mut entries));
        entries.iter().for_each(|entry| self.insert(entry));
        uprooted
    }

    /// Returns whether `entries` has got all of the ignored trees that the program is in.
    fn gather(&self, project: &Path, program: &Path, entries: &mut Vec<PathBuf>) -> bool {
        let mut is_whole = true;
        let mut path = program.to_owned();
        for _ in 0..MOST_HOPS {
            let links = path.ancestors().filter(|one| one.file_name().is_some());
            let Some(link) = links.filter(|one| project.join(one).is_symlink()).last() else {
                return self.gather_around(project, &path, entries) && is_whole;
            };
            is_whole &= self.gather_around(project, link, entries);
            let target = project.join(link).read_link().unwrap_or_default();
            let rest = path.strip_prefix(link).unwrap_or(&path);
            let end = normalized(
                &real(project)
                    .join(link)
                    .with_file_name("")
                    .join(target)
                    .join(rest),
            );
            match end
                .strip_prefix(real(project))
                .or(end.strip_prefix(project))
            {
                Ok(inside) => path = inside.to_owned(),
                Err(_) => break,
            }
        }
        is_whole
    }

    fn gather_around(&self, project: &Path, path: &Path, entries: &mut Vec<PathBuf>) -> bool {
        if self.contains(path) || path.iter().any(|name| name == ".git") {
            return true;
        }
        let mut largest = vec![path.to_owned()];
        let mut is_whole = true;
        for directory in path.ancestors().skip(1) {
            if self.contains(directory) {
                break;
            }
            let Some(tree) = small_tree(project, directory) else {
                is_whole = false;
                break;
            };
            largest = tree;
        }
        entries.append(&mut largest);
        is_whole
    }

    fn insert(&mut self, path: &Path) {
        let mut directory = self;
        for name in path {
            directory = directory.0.entry(name.to_owned()).or_default();
        }
    }

    pub(crate) fn contains(&self, path: &Path) -> bool {
        let mut names = path.iter();
        names
            .try_fold(self, |directory, name| directory.0.get(name))
            .is_some()
    }
}

fn walk(project: &Path) -> ignore::Walk {
    let mut walker = walker(project);
    walker.hidden(false);
    walker.filter_entry(|entry| entry.file_name() != ".git" && !is_scratch(entry.path()));
    walker.build()
}

/// All that is below `directory`, unless that is too much.
fn small_tree(project: &Path, directory: &Path) -> Option<Vec<PathBuf>> {
    let mut walker = ignore::WalkBuilder::new(project.join(directory));
    walker.standard_filters(false);
    walker.filter_entry(|entry| entry.file_name() != ".git" && !is_scratch(entry.path()));
    let (mut entries, mut bytes) = (Vec::new(), 0);
    for entry in walker.build() {
        let entry = entry.ok()?;
        bytes += entry.metadata().ok()?.len();
        if entries.len() == SMALL_TREE_ENTRIES || bytes > SMALL_TREE_BYTES {
            return None;
        }
        entries.push(entry.path().strip_prefix(project).ok()?.to_owned());
    }
    Some(entries)
}

/// Where a link has replaced a tracked directory, the files behind it are somebody else's.
fn exists_without_links(project: &Path, relative: &Path) -> bool {
    let metadata = |path: &Path| project.join(path).symlink_metadata();
    let mut parents = relative.ancestors().skip(1);
    metadata(relative).is_ok()
        && parents.all(|parent| metadata(parent).is_ok_and(|parent| parent.is_dir()))
}
