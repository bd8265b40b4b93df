//! Output that several commands have printed, held against one fence: what is tolerated for one of
//! them must not cover the lines of another.

use std::collections::BTreeSet;
use std::ops::Range;

use bstr::ByteSlice;

use super::align::{self, Edit};
use super::screen::{Line, split_lines};
use super::{Claim, Expected, Mode, Rules, Tolerance, Tolerances, Verdict};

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

/// One command's part of the output.
#[derive(Debug, Clone)]
pub(crate) struct Share {
    pub place: Range<usize>,
    pub kinds: Tolerances,
}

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
    /// The kinds under which to judge all of `output`: those of any share if each fits its own
    /// lines of the page, and otherwise those that all have.
    pub(crate) fn kinds_for(&self, output: &[u8], shares: &[Share]) -> Tolerances {
        let mut printed = shares.to_vec();
        printed.retain(|share| !output[share.place.clone()].trim_ascii().is_empty());
        // A line that two commands have printed is the second one's.
        printed.dedup_by(|next, earlier| {
            let is_joined = earlier.kinds == next.kinds || output[earlier.place.end - 1] != b'\n';
            if is_joined {
                earlier.place.end = next.place.end;
                earlier.kinds = next.kinds;
            }
            is_joined
        });
        let kinds = || {
            printed
                .iter()
                .map(|share| share.kinds.without(Tolerance::Status))
        };
        let common = kinds().reduce(Tolerances::and).unwrap_or_default();
        let any = kinds().flat_map(Tolerances::iter).collect();
        if common == any || self.fits_in_turn(output, &printed) {
            any
        } else {
            common
        }
    }

    fn fits_in_turn(&self, output: &[u8], shares: &[Share]) -> bool {
        let lines = Vec::from_iter(self.text.split_inclusive('\n'));
        let is_gap = |index: usize| self.rules.is_gap(lines[index]);
        let spare =
            (0..lines.len()).filter(|&index| is_gap(index) || lines[index].trim().is_empty());
        let spare = spare.count();
        let mut starts = BTreeSet::from([0]);
        for share in shares {
            let own = &output[share.place.clone()];
            let most = split_lines(own).count() + spare;
            let rules = &Rules {
                tolerances: share.kinds,
                ..self.rules.with_mode(Mode::Head)
            };
            let mut ends = BTreeSet::new();
            for start in starts {
                for end in start..=lines.len().min(start + most) {
                    match Expected::new(&lines[start..end].concat(), rules).check(own) {
                        Verdict::Whole if end > start && is_gap(end - 1) => {
                            ends.extend([end - 1, end])
                        }
                        Verdict::Whole => ends.extend([end]),
                        // Whether the rest may go unchecked is for the verdict on the whole.
                        Verdict::Partial if end == lines.len() => return true,
                        _ => {}
                    }
                }
            }
            starts = ends;
        }
        starts.contains(&lines.len())
    }

    /// Whether the page, which matches `output`, shows why the command that printed `own` failed.
    pub(crate) fn shows_failure(&self, output: &[u8], own: Range<usize>, status: u8) -> bool {
        // Git's usage errors have the status of a hangup.
        let is_signal =
            matches!(status, 130..=192) || status == 129 && !self.text.contains("usage:");
        let printed = &output[own.clone()];
        if is_signal || !self.rules.mode.has_tolerances() || printed.trim_ascii().is_empty() {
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
        let is_text = |line: &Line| !line.is_blank();
        let printed_lines = split_lines(printed).map(Line).filter(is_text).count();
        shown.retain(is_text);
        let is_error = |line: &Line| reads_as_error(&line.shown().to_str_lossy());
        let is_grid = alignment
            .edits
            .iter()
            .all(|edit| edit.is_keep() && edit.lines().is_empty());
        shown.len() == printed_lines
            || shown.iter().any(is_error)
            || is_grid && reads_as_error(self.text)
    }
}
