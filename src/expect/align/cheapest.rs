//! The cheapest edits for a stretch that is small enough to try them all, by dynamic programming.
//!
//! An expected line that still matches is worth more than any number of added lines: it is what
//! the author meant to check. Among equals, a line is replaced by the one most like it.

use super::{Alignment, Edit, Stretch};

const ADD: u32 = 1;
const REMOVE: u32 = 28;
/// Less than removing a line, so that a changed line is replaced and never just dropped.
const REPLACE_UNLIKE: u32 = 24;
/// What each quarter of a line that stays the same takes off `REPLACE_UNLIKE`.
const QUARTER_ALIKE: u32 = 4;
/// A blank line checks next to nothing, so the text after it is the better replacement.
const REPLACE_WITH_BLANK: u32 = 27;

/// A way on from a cell, whose row is a pattern and whose column is a line.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Step {
    Match,
    Replace,
    Remove,
    Add,
    /// Passes a line that is in a gap, or after the end.
    Pass,
    EndGap,
    Done,
}

#[derive(Clone, Copy)]
struct Choice {
    /// Of finishing from here.
    cost: u32,
    step: Step,
}

pub(crate) fn align(alignment: &mut Alignment, stretch: &Stretch) {
    let width = stretch.lines.len() + 1;
    let steps = best_steps(alignment, stretch);
    let mut row = 0;
    let mut column = 0;
    let mut passed = 0;
    loop {
        let pattern = stretch.patterns.start + row;
        let line = stretch.lines.start + column;
        let step = steps[row * width + column];
        match step {
            Step::Match => alignment.edits.push(Edit::keep(pattern, line..line + 1)),
            Step::Replace => {
                alignment.edits.push(Edit::Remove(pattern));
                alignment.add(line..line + 1);
            }
            Step::Remove => alignment.edits.push(Edit::Remove(pattern)),
            Step::Add => alignment.add(line..line + 1),
            Step::Pass => passed += 1,
            Step::EndGap => {
                alignment
                    .edits
                    .push(Edit::keep(pattern, line - passed..line));
                passed = 0;
            }
            Step::Done => return,
        }
        row += usize::from(!matches!(step, Step::Add | Step::Pass));
        column += usize::from(!matches!(step, Step::Remove | Step::EndGap));
    }
}

/// The best step from each cell, row by row.
fn best_steps(alignment: &Alignment, stretch: &Stretch) -> Vec<Step> {
    let rows = stretch.patterns.len();
    let columns = stretch.lines.len();
    let lines: Vec<_> = alignment.lines.range(stretch.lines.clone()).collect();
    let mut steps = vec![Step::Done; (rows + 1) * (columns + 1)];
    // The costs of the row below, and of this one.
    let mut below = vec![0; columns + 1];
    let mut costs = vec![0; columns + 1];
    if !stretch.is_open_ended {
        for column in (0..columns).rev() {
            below[column] = below[column + 1] + ADD;
            steps[rows * (columns + 1) + column] = Step::Add;
        }
    }
    for row in (0..rows).rev() {
        let pattern = &alignment.patterns[stretch.patterns.start + row];
        let is_gap = pattern.is_gap();
        let loss = if pattern.is_blank() {
            0
        } else {
            ADD * columns as u32
        };
        for column in (0..=columns).rev() {
            let mut best = if is_gap {
                Choice::new(Step::EndGap, below[column])
            } else {
                Choice::new(Step::Remove, below[column] + REMOVE + loss)
            };
            if column < columns && is_gap {
                best = Choice::new(Step::Pass, costs[column + 1]).or(best);
            } else if column < columns {
                let line = lines[column];
                let paired = if pattern.matches(line) {
                    Choice::new(Step::Match, below[column + 1])
                } else {
                    let cost = replacement_cost(pattern.written.as_bytes(), line.printed());
                    Choice::new(Step::Replace, below[column + 1] + cost + loss)
                };
                let added = Choice::new(Step::Add, costs[column + 1] + ADD);
                best = paired.or(best).or(added);
            }
            costs[column] = best.cost;
            steps[row * (columns + 1) + column] = best.step;
        }
        std::mem::swap(&mut below, &mut costs);
    }
    steps
}

impl Choice {
    fn new(step: Step, cost: u32) -> Self {
        Self { cost, step }
    }

    /// This choice, unless the other is cheaper.
    fn or(self, other: Self) -> Self {
        if other.cost < self.cost { other } else { self }
    }
}

fn replacement_cost(old: &[u8], new: &[u8]) -> u32 {
    if new.is_empty() {
        return REPLACE_WITH_BLANK;
    }
    let is_same = |(left, right): &(&u8, &u8)| left == right;
    let same_start = old.iter().zip(new).take_while(is_same).count();
    let ends = old.iter().rev().zip(new.iter().rev());
    let same_end = ends.take_while(is_same).count();
    let quarters = 4 * (same_start + same_end) / old.len().max(new.len());
    REPLACE_UNLIKE - QUARTER_ALIKE * quarters.min(4) as u32
}
