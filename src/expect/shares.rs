//! Output that several commands have printed, held against one fence: what is tolerated for one of
//! them must not cover the lines of another.

use std::collections::BTreeSet;
use std::ops::Range;

use super::screen::split_lines;
use super::{Claim, Expected, Mode, Rules, Tolerance, Tolerances, Verdict};

/// One command's part of the output.
#[derive(Debug, Clone)]
pub(crate) struct Share {
    pub place: Range<usize>,
    pub kinds: Tolerances,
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
}
