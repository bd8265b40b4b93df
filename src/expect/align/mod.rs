//! Lines expected lines up with output that they do not match, so that the least has to change.

mod alignment;
mod cheapest;
mod large;
mod moved;

use std::ops::Range;

use super::lines::Lines;
use super::unordered::{self, Pairing};
use super::{Expected, Tolerance, columns, matcher};
use alignment::Stretch;
pub(crate) use alignment::{Alignment, Edit, MOST_NEW_LINES};

pub(crate) fn align<'a>(expected: &Expected<'a>, output: &'a [u8]) -> Alignment<'a> {
    let rules = expected.rules;
    if rules.tolerates(Tolerance::Columns)
        && let Some(alignment) = columns::align(expected, output)
    {
        return alignment;
    }
    let lines = Lines::new(output, rules);
    let mut patterns = expected.patterns();
    let mut commentary = expected.commentary_patterns();
    if rules.unordered {
        commentary = unordered::compared_comments(&patterns, commentary, &lines, rules);
    } else if !commentary.is_empty() {
        let end = matcher::match_head(&patterns, &lines).unwrap_or(patterns.len());
        let compared = matcher::compared_commentary(&commentary, lines.from(end), rules);
        commentary.truncate(compared);
    }
    patterns.extend(commentary);
    let mut alignment = Alignment::new(patterns, lines, rules);
    if rules.unordered {
        alignment.in_any_order();
    } else {
        alignment.in_order();
    }
    alignment
}

impl Alignment<'_> {
    fn in_order(&mut self) {
        let all = Stretch {
            patterns: 0..self.patterns.len(),
            lines: 0..self.lines.len(),
            is_open_ended: self.rules.mode.is_open_ended(),
        };
        let rest = self.keep_head(all);
        if rest.fits_table() {
            cheapest::align(self, &rest);
        } else {
            large::align(self, rest);
        }
        moved::mark(self);
    }

    fn in_any_order(&mut self) {
        let wanted: Vec<_> = self.patterns.iter().filter(|line| !line.is_gap()).collect();
        let is_free = vec![true; self.lines.len()];
        let mut pairing = Pairing::new(&wanted, &self.lines, is_free, self.rules);
        pairing.pair_most();

        let lost = pairing.partners.iter().filter(|line| line.is_none());
        let last_paired = pairing.partners.iter().flatten().max();
        let head = wanted.len().max(last_paired.map_or(0, |line| line + 1));
        let added = if wanted.len() < self.patterns.len() {
            lost.count()
        } else if self.rules.mode.is_open_ended() {
            head - (wanted.len() - lost.count())
        } else {
            usize::MAX
        };
        let mut added_ranges: Vec<Range<usize>> = Vec::new();
        for line in pairing.free_lines().take(added) {
            match added_ranges.last_mut() {
                Some(last) if last.end == line => last.end += 1,
                _ => added_ranges.push(line..line + 1),
            }
        }

        let mut partners = pairing.partners.into_iter();
        for (index, pattern) in self.patterns.iter().enumerate() {
            let edit = if pattern.is_gap() {
                Edit::keep(index, 0..0)
            } else if let Some(line) = partners.next().flatten() {
                Edit::keep(index, line..line + 1)
            } else {
                Edit::Remove(index)
            };
            self.edits.push(edit);
        }
        self.edits.extend(added_ranges.into_iter().map(Edit::Add));
    }
}
