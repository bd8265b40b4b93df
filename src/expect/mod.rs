//! Compares output with the lines that a document shows, and says how to mend those. Pure.
//!
//! [`Expected`] compares lines with any text, such as a file. [`Claim`] adds what only a command
//! has: a status, and an interrupt. `matcher` gives the verdict. Only after a mismatch does `align`
//! line the two sides up, for `diff` to show and for `rewrite` to mend.

mod align;
mod claim;
mod columns;
mod cram;
mod diff;
mod excerpt;
mod expected;
mod hashes;
mod interrupt;
mod judge;
mod lacks;
mod lines;
mod matcher;
mod meaning;
mod pattern;
mod regexes;
mod remarks;
mod replace;
mod rewrite;
mod rules;
pub(crate) mod screen;
mod shares;
mod shown_failure;
mod spelling;
mod tolerance;
mod unordered;
mod volatile;

pub(crate) use claim::{Actual, Claim, Judgement};
pub(crate) use diff::Diff;
pub(crate) use excerpt::{DiffLine, Side, ends, excerpt};
pub(crate) use expected::{Expected, Verdict};
pub(crate) use hashes::{Contradiction, Hashes, Lesson};
pub(crate) use interrupt::InterruptCue;
pub(crate) use lacks::Forbidden;
pub(crate) use replace::{Places, Replacement, Replacements};
pub(crate) use rewrite::{LineOrigin, NewLine, TooManyLines};
pub(crate) use rules::{Mode, Notation, Rules};
pub(crate) use shares::Share;
pub(crate) use shown_failure::reads_as_error;
pub(crate) use spelling::Destination;
pub(crate) use tolerance::{Tolerance, Tolerances, differ_in_each};

#[cfg(test)]
mod properties;
#[cfg(test)]
mod tests;
