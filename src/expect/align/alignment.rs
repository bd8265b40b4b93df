//! The edits that lead from expected lines to an output.

use std::ops::Range;

use crate::expect::Rules;
use crate::expect::lines::Lines;
use crate::expect::pattern::Pattern;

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
    pub(super) fn horizon(&self) -> usize {
        self.lines
            .len()
            .min(self.patterns.len() + 2 * MOST_NEW_LINES)
    }

    pub(super) fn fits(&self, pattern: usize, line: usize) -> bool {
        let pattern = &self.patterns[pattern];
        !pattern.is_gap() && pattern.matches(self.lines.at(line))
    }

    /// Keeps the lines that match from the start of a stretch, and returns the rest.
    pub(super) fn keep_head(&mut self, mut stretch: Stretch) -> Stretch {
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
}

/// Patterns, and the lines that they are to be lined up with.
pub(super) struct Stretch {
    pub patterns: Range<usize>,
    pub lines: Range<usize>,
    /// Whether the last lines may stay unchecked.
    pub is_open_ended: bool,
}

impl Stretch {
    /// The largest table that is searched exhaustively.
    const TABLE_CELLS: usize = 4_000_000;

    pub(super) fn fits_table(&self) -> bool {
        (self.patterns.len() + 1).saturating_mul(self.lines.len() + 1) <= Self::TABLE_CELLS
    }
}
