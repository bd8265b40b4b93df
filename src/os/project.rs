//! The user's project on disk: the top of its repository, and the files that it does not ignore.

use std::path::Path;

use ignore::WalkBuilder;

/// The top of the git repository that `directory` is in.
pub(crate) fn repository_root(directory: &Path) -> Option<&Path> {
    let mut ancestors = directory.ancestors();
    ancestors.find(|ancestor| ancestor.join(".git").exists())
}

/// Walks `directory` in the order of names. It honours the project's ignore files and none of the
/// user's own, so that every machine finds the same.
pub(crate) fn walker(directory: &Path) -> WalkBuilder {
    // Inside a repository this stops the ignore files of directories above it from applying.
    let in_repository =
        std::path::absolute(directory).is_ok_and(|path| repository_root(&path).is_some());
    let mut walker = WalkBuilder::new(directory);
    walker
        .require_git(in_repository)
        .parents(in_repository)
        .git_global(false)
        .sort_by_file_name(Ord::cmp);
    walker
}
