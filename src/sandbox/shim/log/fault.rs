//! Why a call fails the test, though no rule refuses it.

use serde::{Deserialize, Serialize};

use super::RuleId;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub(crate) enum Fault {
    #[error("the script of a mock's rule failed, with status {status}")]
    Script {
        rule: RuleId,
        status: u8,
        /// Its last lines.
        output: Vec<String>,
    },
    #[error("the script of a mock's rule keeps calling the mock")]
    Recursion,
    #[error("the input of a call differs from the recording, in line {line}")]
    Input {
        line: usize,
        /// Nothing where the input ends.
        recorded: Option<String>,
        actual: Option<String>,
    },
    #[error("cannot replay the file {path}: {cause}")]
    Replay { path: String, cause: String },
    #[error("cannot record a call: {cause}")]
    Record { cause: String },
    #[error("the guard could not read which program `{caller}` was starting, so it refused")]
    Unreadable { caller: String },
}
