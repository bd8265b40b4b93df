//! The directories outside its own that a sandbox lets a process write to.

use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::search_path::real;
use super::{Layers, SandboxConfig};
use crate::os::project::repository_root;

const SHARED_MEMORY: &str = "/dev/shm";
const SHARED_TEMPORARY: [&str; 2] = ["/tmp", "/var/tmp"];
/// How programs word the errors that confinement gives, in lower case.
const REFUSALS: [&str; 8] = [
    "permission denied",
    "not permitted",
    "eacces",
    "eperm",
    "cross-device",
    "no new privileges",
    "readonly database",
    "permissiondenied",
];

/// The system's temporary directories, but for one that holds the user's files.
pub(super) fn shared_temporary(config: &SandboxConfig) -> Vec<PathBuf> {
    without_users_files(&SHARED_TEMPORARY, config)
}

/// Nothing, if writes are not confined.
pub(super) fn writable_outside(config: &SandboxConfig, layers: &Layers) -> Option<Vec<PathBuf>> {
    if !layers.confined_writes {
        return None;
    }
    let mut directories = without_users_files(&[SHARED_MEMORY], config);
    if layers.shares_tmp {
        directories.extend(shared_temporary(config));
    }
    directories.extend(config.settings.isolate_write.iter().map(|path| real(path)));
    Some(directories)
}

fn without_users_files(directories: &[&str], config: &SandboxConfig) -> Vec<PathBuf> {
    let home = std::env::home_dir().map(|home| real(&home));
    let project = repository_root(&config.project).unwrap_or(&config.project);
    let own = [Some(project), Some(&config.test_file), home.as_deref()];
    let existing = directories
        .iter()
        .filter_map(|directory| Path::new(directory).canonicalize().ok());
    existing
        .filter(|shared| !own.iter().flatten().any(|path| path.starts_with(shared)))
        .collect()
}

/// Whether `output` has a refusal that the page does not show. The kernel tells nobody of a write
/// that Landlock has refused, so this is a guess, and decides no verdict.
pub(crate) fn may_have_refused(output: &[u8], shown: &str) -> bool {
    let output = output.to_ascii_lowercase();
    let shown = shown.to_ascii_lowercase();
    REFUSALS
        .iter()
        .any(|refusal| output.contains_str(refusal) && !shown.contains(refusal))
}
