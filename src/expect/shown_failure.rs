//! The `status` tolerance: a page that shows a command's error need not give its number.

use std::ops::Range;

use bstr::ByteSlice;

use super::align::{self, Edit};
use super::screen::{OutputLine, split_lines};
use super::{Claim, Expected};

/// How programs start the message of a failure, in lower case.
const ERROR_WORDS: [&str; 13] = [
    "error:",
    "error[",
    "error ",
    "fatal:",
    "traceback (",
    "panicked at",
    "no such file or directory",
    "not a directory",
    "is a directory",
    "command not found",
    "permission denied",
    ": cannot ",
    ": missing ",
];

/// Whether `text` has the message of a failure. `0 errors` and `error handling` are none.
pub(crate) fn reads_as_error(text: &str) -> bool {
    text.to_lowercase().lines().any(|line| {
        let has = |word: &&str| match *word {
            "error " => line.trim_start().starts_with(word) || line.contains("*** "),
            _ => line.contains(word),
        };
        ERROR_WORDS.iter().any(has)
    })
}

impl Claim<'_> {
    /// Whether the page, which matches `output`, shows why the command that printed `own` failed.
    pub(crate) fn shows_failure(&self, output: &[u8], own: Range<usize>, status: u8) -> bool {
        // Git's usage errors have the status of a hangup.
        let is_signal =
            matches!(status, 130..=192) || status == 129 && !self.text.contains("usage:");
        let printed = &output[own.clone()];
        if is_signal || !self.rules.has_tolerances() || printed.trim_ascii().is_empty() {
            return false;
        }
        let alignment = align::align(&Expected::new(self.text, self.rules), output);
        let mut shown = Vec::new();
        for edit in &alignment.edits {
            if let Edit::Keep { pattern, lines } = edit
                && !alignment.patterns[*pattern].is_gap()
            {
                let lines = lines
                    .clone()
                    .filter(|&line| own.contains(&alignment.lines.start_of(line)));
                shown.extend(lines.map(|line| alignment.lines.at(line)));
            }
        }
        let is_text = |line: &OutputLine| !line.is_blank();
        let printed_lines = split_lines(printed).map(OutputLine).filter(is_text).count();
        shown.retain(is_text);
        let is_error = |line: &OutputLine| reads_as_error(&line.shown().to_str_lossy());
        let is_grid = alignment
            .edits
            .iter()
            .all(|edit| edit.is_keep() && edit.lines().is_empty());
        shown.len() == printed_lines
            || shown.iter().any(is_error)
            || is_grid && reads_as_error(self.text)
    }
}
