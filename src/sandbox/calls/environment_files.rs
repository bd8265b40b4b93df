//! The variables of the project's `.env` files, which scripts and tools read unseen.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::Path;

use crate::mock::Scene;
use crate::os::project::repository_root;
use crate::os::text_file::read_regular;
use crate::secret::{assignments, is_environment_file};

const MOST_BYTES: u64 = 1 << 20;

/// Of the files in the working directory, and from the project up to the top of its repository.
pub(super) fn variables(scene: &Scene) -> Vec<(OsString, OsString)> {
    let project = Path::new(&scene.project);
    let top = repository_root(project).unwrap_or(project);
    let above = project.ancestors().filter(|one| one.starts_with(top));
    let directories = BTreeSet::from_iter(above.chain([Path::new(&scene.workdir)]));
    let entries = directories.into_iter().flat_map(Path::read_dir).flatten();
    entries
        .flatten()
        .filter(|entry| is_environment_file(&entry.file_name()))
        .flat_map(|entry| read_regular(&entry.path(), MOST_BYTES))
        .flat_map(|text| assignments(&text))
        .collect()
}
