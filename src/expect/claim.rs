//! What a document says about a command, what the command did, and how the two compare.

use super::{Rules, Verdict};

/// What a document says about a command.
#[derive(Clone, Copy)]
pub(crate) struct Claim<'a> {
    /// The expected lines, without a last line `[N]`.
    pub text: &'a str,
    pub commentary: &'a str,
    /// From a last line `[N]`.
    pub status: Option<u8>,
    /// The status that is wanted where none is written. `None` lets any pass.
    pub usual_status: Option<u8>,
    pub rules: &'a Rules,
}

/// What a command did.
#[derive(Clone, Copy)]
pub(crate) struct Actual<'a> {
    pub output: &'a [u8],
    pub status: u8,
    /// How much it had printed when a line `^C` interrupted it.
    pub interrupted_at: Option<usize>,
    /// How much of the output is from earlier commands, which share its expected lines.
    pub earlier: usize,
}

impl<'a> Actual<'a> {
    pub(crate) fn new(output: &'a [u8], status: u8) -> Self {
        Self {
            output,
            status,
            interrupted_at: None,
            earlier: 0,
        }
    }
}

/// How a command's result compares with what its document says.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Judgement {
    pub verdict: Verdict,
    /// The status that it should have had, if it had another.
    pub wanted_status: Option<u8>,
    /// Whether anything was held against the output, so that another output could have failed.
    pub compared: bool,
    /// Whether `--tolerate status` would excuse the wrong status.
    pub is_status_tolerable: bool,
}

impl Judgement {
    pub(crate) fn passes(&self) -> bool {
        self.wanted_status.is_none() && self.verdict != Verdict::Mismatch
    }
}

impl<'a> Claim<'a> {
    /// That a command prints these lines, and succeeds.
    pub(crate) fn new(text: &'a str, rules: &'a Rules) -> Self {
        Self {
            text,
            commentary: "",
            status: None,
            usual_status: Some(0),
            rules,
        }
    }
}
