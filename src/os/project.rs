//! Where a project's repository starts, and which of its files count.

use std::path::Path;

use ignore::WalkBuilder;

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
