//! Lining expected lines up with output that they do not match, so that the least has to change.

use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp};

use super::pattern::Pattern;
use super::screen::Line;
use super::{Expected, Mode, matcher, output_lines, unordered};

/// The largest table that is searched exhaustively. Larger ones are first cut at equal lines.
const TABLE_CELLS: usize = 4_000_000;
const CUTTING_TIME: Duration = Duration::from_secs(1);
/// Cheap, so that an expected line that has only moved down is kept, even where later output goes unchecked.
const ADD: u32 = 1;
const REMOVE: u32 = 28;
/// Less than removing a line, so that a changed line is replaced and never just dropped.
const REPLACE_UNLIKE: u32 = 24;
/// A blank line checks next to nothing, so the text after it is the better replacement.
const REPLACE_WITH_BLANK: u32 = 27;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Edit {
    Keep(usize),
    Remove(usize),
    Add(Range<usize>),
}

pub struct Alignment<'a> {
    pub patterns: Vec<Pattern<'a>>,
    pub lines: Vec<Line<'a>>,
    pub edits: Vec<Edit>,
    pub commentary_used: usize,
    pub raw: bool,
}

impl<'a> Alignment<'a> {
    pub fn new(expected: &Expected<'a>, output: &'a [u8]) -> Self {
        let rules = expected.rules;
        let lines = output_lines(output, rules);
        let mut patterns = expected.patterns(expected.text);
        let commentary = expected.patterns(expected.commentary);
        let end = matcher::match_head(&patterns, &lines).unwrap_or(patterns.len().min(lines.len()));
        let commentary_used = matcher::compared_commentary(&commentary, &lines[end..]);
        patterns.extend(commentary.into_iter().take(commentary_used));
        let mut alignment = Self {
            patterns,
            lines,
            edits: Vec::new(),
            commentary_used,
            raw: rules.raw,
        };
        if rules.unordered {
            alignment.in_any_order(rules.mode);
        } else {
            alignment.in_order(rules.mode != Mode::Exact);
        }
        alignment
    }

    fn add(&mut self, lines: Range<usize>) {
        match self.edits.last_mut() {
            _ if lines.is_empty() => {}
            Some(Edit::Add(last)) if last.end == lines.start => last.end = lines.end,
            _ => self.edits.push(Edit::Add(lines)),
        }
    }

    fn in_any_order(&mut self, mode: Mode) {
        let gaps = self
            .patterns
            .iter()
            .filter(|pattern| pattern.is_gap())
            .count();
        let lines = unordered::in_scope(&self.lines, self.patterns.len(), gaps > 0, mode);
        let owners = unordered::pair(&self.patterns, lines);
        let mut kept: Vec<_> = self.patterns.iter().map(Pattern::is_gap).collect();
        owners
            .iter()
            .flatten()
            .for_each(|&pattern| kept[pattern] = true);
        let lost = kept.iter().filter(|kept| !**kept).count();
        self.edits.extend(kept.iter().enumerate().map(|(at, kept)| {
            if *kept {
                Edit::Keep(at)
            } else {
                Edit::Remove(at)
            }
        }));
        let unowned = (0..owners.len()).filter(|line| owners[*line].is_none());
        unowned
            .take(if gaps > 0 { lost } else { usize::MAX })
            .for_each(|line| self.add(line..line + 1));
    }

    fn in_order(&mut self, open_ended: bool) {
        let fits =
            |(pattern, line): &(&Pattern, &Line)| !pattern.is_gap() && pattern.matches(**line);
        let head = self
            .patterns
            .iter()
            .zip(&self.lines)
            .take_while(fits)
            .count();
        self.edits.extend((0..head).map(Edit::Keep));
        let (mut pattern, mut line) = (head, head);
        if (self.patterns.len() - head).saturating_mul(self.lines.len() - head) > TABLE_CELLS {
            for (old, new, length) in self.equal_runs(head) {
                self.stretch(pattern..old, line..new, false);
                self.edits.extend((old..old + length).map(Edit::Keep));
                (pattern, line) = (old + length, new + length);
            }
        }
        self.stretch(
            pattern..self.patterns.len(),
            line..self.lines.len(),
            open_ended,
        );
    }

    fn equal_runs(&self, from: usize) -> Vec<(usize, usize, usize)> {
        if self.lines.len() > TABLE_CELLS {
            return Vec::new();
        }
        let old: Vec<_> = self.patterns[from..]
            .iter()
            .map(|pattern| pattern.written.as_bytes().into())
            .collect();
        let new: Vec<_> = self.lines[from..]
            .iter()
            .map(|line| {
                if self.raw {
                    line.0.into()
                } else {
                    line.shown()
                }
            })
            .collect();
        let deadline = Some(Instant::now() + CUTTING_TIME);
        let operations =
            similar::capture_diff_slices_deadline(Algorithm::Patience, &old, &new, deadline);
        let equal = operations
            .into_iter()
            .filter_map(|operation| match operation {
                DiffOp::Equal {
                    old_index,
                    new_index,
                    len,
                } => Some((from + old_index, from + new_index, len)),
                _ => None,
            });
        equal.collect()
    }

    fn stretch(&mut self, patterns: Range<usize>, mut lines: Range<usize>, open_ended: bool) {
        if (patterns.len() + 1).saturating_mul(lines.len() + 1) <= TABLE_CELLS {
            return self.cheapest(patterns, lines, open_ended);
        }
        // Too large to search: pair the lines as they come.
        for pattern in patterns {
            let keeps = self.patterns[pattern].is_gap();
            let line = if keeps { None } else { lines.next() };
            if keeps || line.is_some_and(|line| self.patterns[pattern].matches(self.lines[line])) {
                self.edits.push(Edit::Keep(pattern));
            } else {
                self.edits.push(Edit::Remove(pattern));
                line.into_iter().for_each(|line| self.add(line..line + 1));
            }
        }
        if !open_ended {
            self.add(lines);
        }
    }

    fn pairing_cost(&self, pattern: usize, line: usize) -> u32 {
        if self.patterns[pattern].matches(self.lines[line]) {
            return 0;
        }
        let (old, new) = (
            self.patterns[pattern].written.as_bytes(),
            self.lines[line].printed(),
        );
        if new.is_empty() {
            return REPLACE_WITH_BLANK;
        }
        let alike = |pair: &(&u8, &u8)| pair.0 == pair.1;
        let shared = old.iter().zip(new).take_while(alike).count()
            + old
                .iter()
                .rev()
                .zip(new.iter().rev())
                .take_while(alike)
                .count();
        REPLACE_UNLIKE - 4 * (4 * shared / old.len().max(new.len()).max(1)).min(4) as u32
    }

    fn cheapest(&mut self, patterns: Range<usize>, lines: Range<usize>, open_ended: bool) {
        let (rows, columns) = (patterns.len(), lines.len());
        let at = |row: usize, column: usize| row * (columns + 1) + column;
        let mut costs = vec![0u32; (rows + 1) * (columns + 1)];
        // The cost of finishing from each place, and the first move towards it.
        let best = |this: &Self, costs: &[u32], row: usize, column: usize| {
            let is_gap = row < rows && this.patterns[patterns.start + row].is_gap();
            let (add, remove) = if is_gap || row == rows && open_ended {
                (0, 0)
            } else {
                (ADD, REMOVE)
            };
            let pair = (row < rows && column < columns && !is_gap).then(|| {
                (
                    this.pairing_cost(patterns.start + row, lines.start + column)
                        + costs[at(row + 1, column + 1)],
                    (1, 1),
                )
            });
            let across = (column < columns).then(|| (add + costs[at(row, column + 1)], (0, 1)));
            let down = (row < rows).then(|| (remove + costs[at(row + 1, column)], (1, 0)));
            let moves = if is_gap {
                [across, down, None]
            } else {
                [pair, down, across]
            };
            moves.into_iter().flatten().min_by_key(|(cost, _)| *cost)
        };
        for row in (0..=rows).rev() {
            for column in (0..=columns).rev() {
                costs[at(row, column)] =
                    best(self, &costs, row, column).map_or(0, |(cost, _)| cost);
            }
        }
        let (mut row, mut column) = (0, 0);
        while let Some((cost, (down, across))) = best(self, &costs, row, column) {
            let is_free = cost == costs[at(row + down, column + across)];
            if down == 1 {
                self.edits.push(if is_free {
                    Edit::Keep(patterns.start + row)
                } else {
                    Edit::Remove(patterns.start + row)
                });
            }
            if across == 1 && !is_free {
                self.add(lines.start + column..lines.start + column + 1);
            }
            (row, column) = (row + down, column + across);
        }
    }
}
