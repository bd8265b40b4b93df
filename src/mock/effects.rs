//! What a recorded call read and did to files.

use serde::{Deserialize, Serialize};

use super::text::Text;

pub(crate) const MODE_BITS: u32 = 0o777;
const DIGEST_DIGITS: usize = 32;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Effects {
    /// What each `...` of the call means. Without these, each matches any text.
    pub dots: Vec<String>,
    pub input: Option<Input<Text>>,
    /// In the order in which they can be made.
    pub changes: Vec<Change>,
    /// Whether the call ran until it got a signal, as a server does.
    pub waits: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Input<T> {
    pub text: T,
    /// Whether the command read to the end.
    pub is_whole: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Change {
    /// A relative one starts at the call's directory.
    pub path: Text,
    pub action: Action<Text, FileContent>,
    /// The digests of what the path may hold, for a replay to replace or remove it.
    pub was: Vec<String>,
}

/// `P` is a path, and `C` a content.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Action<P, C> {
    Directory {
        mode: u32,
    },
    /// No change: the file must have one of the digests, or match the text. Without either, it
    /// must only have some content.
    Read {
        text: Option<P>,
    },
    File {
        mode: u32,
        content: C,
    },
    /// `offset` is the length that the file had.
    Append {
        offset: u64,
        content: C,
    },
    Link {
        target: P,
    },
    Mode {
        mode: u32,
        old: u32,
    },
    Remove,
    Rename {
        from: P,
    },
    Copy {
        from: P,
        mode: u32,
    },
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum FileContent {
    Inline(Text),
    /// Kept beside the recording, under this digest.
    Stored(String),
}

/// FNV-1a in 128 bits. It names a content and shows damage, and is no defence against forgery.
pub(crate) fn digest(bytes: &[u8]) -> String {
    let mut hash: u128 = 0x6c62272e07bb014262b821756295c58d;
    for byte in bytes {
        hash = (hash ^ u128::from(*byte)).wrapping_mul(0x0000000001000000000000000000013b);
    }
    format!("{hash:0DIGEST_DIGITS$x}")
}

pub(crate) fn is_digest(text: &str) -> bool {
    text.len() == DIGEST_DIGITS && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

impl<P, C> Action<P, C> {
    pub(crate) fn content(&self) -> Option<&C> {
        match self {
            Self::File { content, .. } | Self::Append { content, .. } => Some(content),
            _ => None,
        }
    }
}

impl Effects {
    /// The runner checks the dots, so a shim has nothing to do for those.
    pub(crate) fn is_empty(&self) -> bool {
        self.input.is_none() && self.changes.is_empty() && !self.waits
    }

    /// Those of the stored files.
    pub(crate) fn digests(&self) -> impl Iterator<Item = &str> {
        self.changes
            .iter()
            .filter_map(|change| match change.action.content()? {
                FileContent::Stored(digest) => Some(digest.as_str()),
                FileContent::Inline(_) => None,
            })
    }
}
