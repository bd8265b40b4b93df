//! What a real command did, and where, as the shim that ran it hands that to the runner.

use std::ffi::OsString;

use serde::{Deserialize, Serialize};

use super::Stream;
use super::effects::{self, Action, Input};

/// A secret further into a file does not make its digest easy to guess.
pub(crate) const SAMPLE_BYTES: usize = 64 << 10;

/// The directories of one sandbox, without symlinks.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Scene {
    pub workdir: OsString,
    /// The private home, if there is one.
    pub home: Option<OsString>,
    /// The private temporary directory, if there is one.
    pub tmp: Option<OsString>,
    /// All that is removed afterwards.
    pub throwaway: Vec<OsString>,
    /// The temporary directories that other programs use too.
    pub shared_tmp: Vec<OsString>,
    pub project: OsString,
    pub users_home: Option<OsString>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Transcript {
    pub status: u8,
    pub output: Vec<(Stream, Vec<u8>)>,
    pub input: Option<Input<Vec<u8>>>,
    pub changes: Vec<SeenChange>,
    pub waits: bool,
    /// Where the call was made.
    pub directory: OsString,
    /// The paths in its arguments: each as it is written, and without symlinks.
    pub named: Vec<(OsString, OsString)>,
    /// What `mktemp` and its kin have named, in its directory and arguments.
    pub random_names: Vec<Vec<u8>>,
    /// Those of its variables that may hold secrets.
    pub variables: Vec<(OsString, OsString)>,
    /// The private files that it read or printed, and the secrets of others within its reach.
    pub private_texts: Vec<Vec<u8>>,
    /// Those of the private `.env` files within its reach.
    pub private_variables: Vec<(OsString, OsString)>,
    /// Whether it wrote more into the private home or temporary directory than is kept.
    pub has_unkept_files: bool,
    /// Whether a connection failed that might have worked outside the private network.
    pub may_lack_network: bool,
}

impl Transcript {
    /// What the call printed and wrote.
    pub(crate) fn answers(&self) -> impl Iterator<Item = &Vec<u8>> {
        let files = self.changes.iter().flat_map(|one| one.action.content());
        self.output.iter().map(|(_, bytes)| bytes).chain(files)
    }
}

/// Its paths are absolute.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct SeenChange {
    pub path: OsString,
    pub action: Action<OsString, Vec<u8>>,
    /// Nothing for a private file, whose digest would let its content be guessed.
    pub before: Option<Fingerprint>,
    pub after: Option<Fingerprint>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Fingerprint {
    pub digest: String,
    /// The start of the content, to look for secrets in.
    pub sample: Vec<u8>,
}

impl Fingerprint {
    pub(crate) fn of(content: &[u8]) -> Self {
        Self {
            digest: effects::digest(content),
            sample: content[..content.len().min(SAMPLE_BYTES)].to_vec(),
        }
    }
}
