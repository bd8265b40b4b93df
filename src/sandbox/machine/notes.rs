//! What cannot work in a machine, told by how programs word the error. It decides no verdict.

use bstr::ByteSlice;

use crate::diagnostic::limits::{MACHINE_BYTES, MACHINE_FILES};

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub(crate) enum MachineNote {
    #[error(
        "a machine cannot rename a directory that the real system has, nor link or rename from one \
         top-level directory to another; `mv` copies instead"
    )]
    Rename,
    #[error(
        "a machine takes {} MiB of writes and {MACHINE_FILES} files, which is the limit",
        MACHINE_BYTES >> 20
    )]
    Full,
    #[error(
        "in a machine, `me` needs `sudo` for the system's files, and some real directories of other \
         users are closed even to root; a `file` directive in one opens it, and --workdir copy \
         opens the project's"
    )]
    Owner,
    #[error(
        "a machine has only one real user, and its root has no say over devices, mounts, the kernel \
         or the clock; mock the command, or use `sudo -u USER` for another user"
    )]
    Privilege,
    #[error("a machine has no network but its own loopback, and no daemon; mock the command")]
    Network,
}

/// In lower case.
const WORDINGS: [(MachineNote, &[&str]); 5] = [
    (MachineNote::Rename, &["cross-device", "exdev"]),
    (MachineNote::Full, &["no space left", "enospc"]),
    (
        MachineNote::Owner,
        &[
            "permission denied",
            "value too large",
            "eacces",
            "eoverflow",
        ],
    ),
    (
        MachineNote::Privilege,
        &[
            "not permitted",
            "read-only file system",
            "resource busy",
            "must be superuser",
            "cannot set groups",
        ],
    ),
    (
        MachineNote::Network,
        &[
            "network is unreachable",
            "could not resolve",
            "failure in name resolution",
            "failure resolving",
        ],
    ),
];

impl MachineNote {
    /// Those for the errors in `output` that the page has not `shown`.
    pub(crate) fn for_output(output: &[u8], shown: &str) -> Vec<Self> {
        let output = output.to_ascii_lowercase();
        let shown = shown.to_ascii_lowercase();
        let is_new = |words: &&str| output.contains_str(words) && !shown.contains(words);
        let found = WORDINGS.iter().filter(|(_, all)| all.iter().any(is_new));
        found.map(|(note, _)| *note).collect()
    }
}
