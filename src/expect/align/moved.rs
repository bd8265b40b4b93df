//! Finds the removed lines that the output still has somewhere else, so that they stay checked.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{Alignment, Edit};
use crate::expect::unordered::Pairing;

/// Turns the lines that such patterns match into [`Edit::Move`]s.
pub(crate) fn mark(alignment: &mut Alignment) {
    let moves = find(alignment);
    let Some((&last_moved, _)) = moves.last_key_value() else {
        return;
    };
    let mut edits = std::mem::take(&mut alignment.edits);
    // A line may have moved into the output that was left unchecked.
    let checked = edits.iter().map(|edit| edit.lines().end).max();
    edits.push(Edit::Add(checked.unwrap_or(0)..last_moved + 1));
    for edit in edits {
        let mut rest = edit.lines();
        if rest.is_empty() || moves.range(rest.clone()).next().is_none() {
            match edit {
                Edit::Add(lines) => alignment.add(lines),
                other => alignment.edits.push(other),
            }
            continue;
        }
        for (&line, &pattern) in moves.range(rest.clone()) {
            push_part(alignment, &edit, rest.start..line);
            alignment.edits.push(Edit::Move { pattern, line });
            rest.start = line + 1;
        }
        push_part(alignment, &edit, rest);
    }
}

/// For each line that a removed pattern can have, that pattern.
fn find(alignment: &Alignment) -> BTreeMap<usize, usize> {
    let mut removed = Vec::new();
    let mut is_free = vec![true; alignment.horizon()];
    for edit in &alignment.edits {
        match *edit {
            Edit::Remove(pattern) if !alignment.patterns[pattern].is_blank() => {
                removed.push(pattern);
            }
            Edit::Keep { pattern, .. } if !alignment.patterns[pattern].is_gap() => {
                if let Some(is_free) = is_free.get_mut(edit.lines().start) {
                    *is_free = false;
                }
            }
            _ => {}
        }
    }
    let patterns: Vec<_> = removed.iter().map(|&at| &alignment.patterns[at]).collect();
    let mut pairing = Pairing::new(&patterns, &alignment.lines, is_free, alignment.rules);
    pairing.pair_most();
    let pairs = pairing.partners.into_iter().zip(removed);
    pairs
        .filter_map(|(line, pattern)| Some((line?, pattern)))
        .collect()
}

/// Adds what is left of a gap, or of added lines, on one side of a moved line.
fn push_part(alignment: &mut Alignment, whole: &Edit, lines: Range<usize>) {
    match whole {
        _ if lines.is_empty() => {}
        Edit::Keep { pattern, .. } => alignment.edits.push(Edit::keep(*pattern, lines)),
        _ => alignment.add(lines),
    }
}
