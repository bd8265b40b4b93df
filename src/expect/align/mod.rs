//! Lines expected lines up with output that they do not match, so that the least has to change.

mod cheapest;
mod large;
mod moved;

use std::ops::Range;

use super::lines::Lines;
use super::pattern::Pattern;
use super::unordered::{self, Pairing};
use super::{Expected, Rules, Tolerance, columns, matcher};

/// How many lines an update writes for one command.
pub(crate) const MOST_NEW_LINES: usize = 1_000_000;

/// One step from the expected lines to the output. Numbers are indexes in the [`Alignment`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Edit {
    /// The pattern stays, and matches these lines: one, or for a gap any number.
    Keep {
        pattern: usize,
        lines: Range<usize>,
    },
    Remove(usize),
    Add(Range<usize>),
    /// The line is added, and a pattern that is removed elsewhere matches it.
    Move {
        pattern: usize,
        line: usize,
    },
}

impl Edit {
    pub(crate) fn keep(pattern: usize, lines: Range<usize>) -> Self {
        Self::Keep { pattern, lines }
    }

    pub(crate) fn is_keep(&self) -> bool {
        matches!(self, Self::Keep { .. })
    }

    /// The lines of output that it accounts for.
    pub(crate) fn lines(&self) -> Range<usize> {
        match self {
            Self::Keep { lines, .. } | Self::Add(lines) => lines.clone(),
            Self::Move { line, .. } => *line..line + 1,
            Self::Remove(_) => 0..0,
        }
    }
}

pub(crate) struct Alignment<'a> {
    /// The expected lines, and after them the commentary that is compared.
    pub patterns: Vec<Pattern<'a>>,
    pub lines: Lines<'a>,
    /// Output that may stay unchecked is in none of them.
    pub edits: Vec<Edit>,
    pub rules: &'a Rules,
}

/// A line of the page, and the line of output that takes its place.
pub(crate) struct Substitution {
    pub pattern: usize,
    pub line: usize,
}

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

impl<'a> Alignment<'a> {
    pub(crate) fn new(patterns: Vec<Pattern<'a>>, lines: Lines<'a>, rules: &'a Rules) -> Self {
        Self {
            patterns,
            lines,
            edits: Vec::new(),
            rules,
        }
    }

    pub(crate) fn add(&mut self, lines: Range<usize>) {
        match self.edits.last_mut() {
            _ if lines.is_empty() => {}
            Some(Edit::Add(last)) if last.end == lines.start => last.end = lines.end,
            _ => self.edits.push(Edit::Add(lines)),
        }
    }

    /// The removed lines that have an added line right after them, unless they only moved.
    pub(crate) fn substitutions(&self) -> Vec<Substitution> {
        let mut has_moved = vec![false; self.patterns.len()];
        for edit in &self.edits {
            if let Edit::Move { pattern, .. } = edit {
                has_moved[*pattern] = true;
            }
        }
        let mut substitutions = Vec::new();
        for pair in self.edits.windows(2) {
            if let [Edit::Remove(pattern), Edit::Add(lines)] = pair
                && !has_moved[*pattern]
            {
                substitutions.push(Substitution {
                    pattern: *pattern,
                    line: lines.start,
                });
            }
        }
        substitutions
    }

    /// How far a line is looked for. No update could write the lines before one that is further.
    fn horizon(&self) -> usize {
        self.lines
            .len()
            .min(self.patterns.len() + 2 * MOST_NEW_LINES)
    }

    fn fits(&self, pattern: usize, line: usize) -> bool {
        let pattern = &self.patterns[pattern];
        !pattern.is_gap() && pattern.matches(self.lines.at(line))
    }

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

    /// Keeps the lines that match from the start of a stretch, and returns the rest.
    fn keep_head(&mut self, mut stretch: Stretch) -> Stretch {
        let Stretch {
            patterns, lines, ..
        } = &mut stretch;
        while patterns.start < patterns.end
            && lines.start < lines.end
            && self.fits(patterns.start, lines.start)
        {
            self.edits
                .push(Edit::keep(patterns.start, lines.start..lines.start + 1));
            patterns.start += 1;
            lines.start += 1;
        }
        stretch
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

/// Patterns, and the lines that they are to be lined up with.
struct Stretch {
    patterns: Range<usize>,
    lines: Range<usize>,
    /// Whether the last lines may stay unchecked.
    is_open_ended: bool,
}

impl Stretch {
    /// The largest table that is searched exhaustively.
    const TABLE_CELLS: usize = 4_000_000;

    fn fits_table(&self) -> bool {
        (self.patterns.len() + 1).saturating_mul(self.lines.len() + 1) <= Self::TABLE_CELLS
    }
}
