//! Why a region's action failed.

use std::io;
use std::path::PathBuf;

use crate::document::PartError;
use crate::syntax::SyntaxError;

#[derive(Debug, thiserror::Error)]
pub(crate) enum ActionError {
    #[error(transparent)]
    Part(#[from] PartError),
    #[error(transparent)]
    Syntax(#[from] SyntaxError),
    #[error("the region names no {0}")]
    Empty(&'static str),
    #[error("the region needs a value for the attribute `{0}`")]
    Attribute(&'static str),

    #[error("cannot read {path}: {cause}")]
    Read { path: String, cause: io::Error },
    #[error("cannot {action} {path}: {cause}")]
    Change {
        action: &'static str,
        path: String,
        cause: io::Error,
    },
    #[error("{0} is outside the working directory")]
    Outside(String),
    #[error("{path} is not {what}")]
    IsNot { path: String, what: &'static str },
    #[error("{0} does not contain the region's text")]
    Lacks(String),
    #[error("the file differs")]
    /// What is expected, and what is there.
    Differs(Vec<u8>, Vec<u8>),
    #[error("`{name}` is not {what}{hint}")]
    Unknown {
        name: String,
        what: String,
        hint: String,
    },

    #[error("no `shell/server` region has started a server")]
    NoServer,
    #[error("cannot connect to the server's output: {0}")]
    ServerOutput(io::Error),
    #[error("the server of line {line} failed with status {status}")]
    ServerFailed { line: usize, status: u8 },
    #[error("the server ended without printing `{0}`")]
    ServerEnded(String),
    #[error("the server did not print `{0}`")]
    ServerSilent(String),

    #[error("cannot hand the region to its action: {0}")]
    HandOver(io::Error),
    #[error("the action failed with status {0}")]
    Status(u8),
    /// What a project's own action printed or threw.
    #[error("{0}")]
    Reported(String),

    #[error("{}", super::needs_node("this region"))]
    NoNode,
    #[error("cannot reach Node: {0}")]
    Node(io::Error),
    #[error("Node ended before the action did\n{output}")]
    NodeEnded { output: String },
    #[error("cannot load {}: {cause}", file.display())]
    Load { file: PathBuf, cause: String },
    #[error("cannot find shimdoc's own program: {0}")]
    OwnProgram(io::Error),
}

impl ActionError {
    /// Whether the action was carried out and found something wrong, so that later steps can go on.
    pub(crate) fn is_finding(&self) -> bool {
        matches!(
            self,
            Self::Read { .. }
                | Self::IsNot { .. }
                | Self::Lacks(_)
                | Self::Differs(..)
                | Self::Unknown { .. }
                | Self::NoServer
                | Self::Status(_)
                | Self::Reported(_)
        )
    }
}
