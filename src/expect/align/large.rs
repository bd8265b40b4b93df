//! Lines up a stretch that is too large for a table, by cutting it at lines that are equal.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp};

use super::{Alignment, Edit, Stretch, cheapest};
use crate::expect::pattern::key_of;

/// After this, the diff that finds the cuts settles for fewer.
const CUTTING_TIME: Duration = Duration::from_secs(1);

/// A pattern and a line that matches it.
struct Cut {
    pattern: usize,
    line: usize,
}

/// Some of the lines of one side, each as a number that stands for its text.
#[derive(Default)]
struct Candidates {
    indexes: Vec<usize>,
    texts: Vec<usize>,
}

pub(crate) fn align(alignment: &mut Alignment, mut rest: Stretch) {
    for Cut { pattern, line } in cuts(alignment, &rest) {
        let before = Stretch {
            patterns: rest.patterns.start..pattern,
            lines: rest.lines.start..line,
            is_open_ended: false,
        };
        align_piece(alignment, before);
        alignment.edits.push(Edit::keep(pattern, line..line + 1));
        rest.patterns.start = pattern + 1;
        rest.lines.start = line + 1;
    }
    align_piece(alignment, rest);
}

fn cuts(alignment: &Alignment, stretch: &Stretch) -> Vec<Cut> {
    let mut numbers = HashMap::new();
    let mut old = Candidates::default();
    for index in stretch.patterns.clone() {
        let pattern = &alignment.patterns[index];
        if let Some(key) = pattern.key().filter(|_| !pattern.is_blank()) {
            old.indexes.push(index);
            old.texts.push(*numbers.entry(key).or_insert(index));
        }
    }
    let mut new = Candidates::default();
    for index in stretch.lines.start..alignment.horizon() {
        if let Some(&text) = numbers.get(&*key_of(alignment.lines.at(index), alignment.rules)) {
            new.indexes.push(index);
            new.texts.push(text);
        }
    }
    let deadline = Some(Instant::now() + CUTTING_TIME);
    let operations = similar::capture_diff_slices_deadline(
        Algorithm::Patience,
        &old.texts,
        &new.texts,
        deadline,
    );
    let mut cuts = Vec::new();
    for operation in operations {
        if let DiffOp::Equal { .. } = operation {
            for (left, right) in operation.old_range().zip(operation.new_range()) {
                cuts.push(Cut {
                    pattern: old.indexes[left],
                    line: new.indexes[right],
                });
            }
        }
    }
    cuts.retain(|cut| alignment.fits(cut.pattern, cut.line));
    cuts
}

fn align_piece(alignment: &mut Alignment, piece: Stretch) {
    let mut piece = alignment.keep_head(piece);
    if piece.patterns.is_empty() {
        if !piece.is_open_ended {
            alignment.add(piece.lines);
        }
        return;
    }
    let mut tail = 0;
    if !piece.fits_table() {
        end_at_last_pattern(alignment, &mut piece);
        let ends = piece.patterns.clone().rev().zip(piece.lines.clone().rev());
        tail = ends
            .take_while(|&(pattern, line)| alignment.fits(pattern, line))
            .count();
        piece.patterns.end -= tail;
        piece.lines.end -= tail;
        piece.is_open_ended &= tail == 0;
    }
    if piece.fits_table() {
        cheapest::align(alignment, &piece);
    } else {
        pair_as_they_come(alignment, &piece);
    }
    for offset in 0..tail {
        let line = piece.lines.end + offset;
        let kept = Edit::keep(piece.patterns.end + offset, line..line + 1);
        alignment.edits.push(kept);
    }
}

/// The last line may have a wildcard, and so make no cut, but still match far down.
fn end_at_last_pattern(alignment: &Alignment, piece: &mut Stretch) {
    let last = piece.patterns.end - 1;
    let mut lines = (piece.lines.start..alignment.horizon()).skip(piece.patterns.len() - 1);
    if piece.is_open_ended
        && let Some(line) = lines.find(|&line| alignment.fits(last, line))
    {
        piece.lines.end = line + 1;
    }
}

/// The first gap takes the lines that there are no patterns for.
fn pair_as_they_come(alignment: &mut Alignment, piece: &Stretch) {
    let patterns = &alignment.patterns[piece.patterns.clone()];
    let single = patterns.iter().filter(|pattern| !pattern.is_gap()).count();
    let mut surplus = piece.lines.len().saturating_sub(single);
    let mut line = piece.lines.start;
    for pattern in piece.patterns.clone() {
        if alignment.patterns[pattern].is_gap() {
            alignment
                .edits
                .push(Edit::keep(pattern, line..line + surplus));
            line += std::mem::take(&mut surplus);
        } else if line == piece.lines.end {
            alignment.edits.push(Edit::Remove(pattern));
        } else if alignment.fits(pattern, line) {
            alignment.edits.push(Edit::keep(pattern, line..line + 1));
            line += 1;
        } else {
            alignment.edits.push(Edit::Remove(pattern));
            alignment.add(line..line + 1);
            line += 1;
        }
    }
    if !piece.is_open_ended {
        alignment.add(line..piece.lines.end);
    }
}
