//! Matching lines in any order.

use std::collections::{HashMap, VecDeque};

use super::Mode;
use super::pattern::Pattern;
use super::screen::Line;

/// `None` for a mismatch, else whether every line of output is accounted for.
pub fn covers_all<'a>(
    mut patterns: Vec<Pattern<'a>>,
    commentary: Vec<Pattern<'a>>,
    lines: &[Line],
    mode: Mode,
) -> Option<bool> {
    let has_gap = patterns.iter().any(Pattern::is_gap);
    patterns.retain(|pattern| !pattern.is_gap());
    let comments = commentary
        .into_iter()
        .filter(|pattern| !pattern.written.is_empty());
    patterns.extend(comments.filter(|pattern| lines.iter().any(|line| pattern.matches(*line))));
    let candidates = in_scope(lines, patterns.len(), has_gap, mode);
    let paired = pair(&patterns, candidates).iter().flatten().count();
    (paired == patterns.len()).then_some(has_gap || paired == lines.len())
}

/// The lines that `count` patterns are compared with.
pub fn in_scope<'a, 'b>(
    lines: &'a [Line<'b>],
    count: usize,
    has_gap: bool,
    mode: Mode,
) -> &'a [Line<'b>] {
    if has_gap || mode == Mode::Exact {
        lines
    } else {
        &lines[..count.min(lines.len())]
    }
}

/// For each line, the pattern that it is paired with in a largest pairing.
pub fn pair(patterns: &[Pattern], lines: &[Line]) -> Vec<Option<usize>> {
    let mut owners = vec![None; lines.len()];
    let mut partners = vec![None; patterns.len()];
    let mut by_text: HashMap<_, Vec<usize>> = HashMap::new();
    for (index, line) in lines.iter().enumerate().rev() {
        by_text.entry(line.shown()).or_default().push(index);
    }
    let mut searching = Vec::new();
    for (index, pattern) in patterns
        .iter()
        .enumerate()
        .filter(|(_, pattern)| !pattern.is_gap())
    {
        let equal = by_text.get_mut(&Line(pattern.written.as_bytes()).shown());
        let is_known_absent =
            pattern.is_literal() && equal.is_none() && !pattern.written.contains('\t');
        match equal.and_then(|equal| equal.pop_if(|line| pattern.matches(lines[*line]))) {
            Some(line) => (owners[line], partners[index]) = (Some(index), Some(line)),
            None if is_known_absent => {}
            None => searching.push(index),
        }
    }
    for start in searching {
        augment(start, patterns, lines, &mut owners, &mut partners);
    }
    owners
}

/// Finds `start` a line, moving other patterns to other lines if it must.
fn augment(
    start: usize,
    patterns: &[Pattern],
    lines: &[Line],
    owners: &mut [Option<usize>],
    partners: &mut [Option<usize>],
) {
    let mut reached_by = HashMap::new();
    let mut queue = VecDeque::from([start]);
    while let Some(pattern) = queue.pop_front() {
        let fits = |line: &usize| patterns[pattern].matches(lines[*line]);
        if let Some(free) = (0..lines.len())
            .filter(|line| owners[*line].is_none())
            .find(fits)
        {
            let mut next = Some((free, pattern));
            while let Some((line, owner)) = next {
                owners[line] = Some(owner);
                next = partners[owner]
                    .replace(line)
                    .and_then(|left| Some((left, *reached_by.get(&left)?)));
            }
            return;
        }
        for line in (0..lines.len()).filter(fits) {
            reached_by.entry(line).or_insert_with(|| {
                queue.extend(owners[line]);
                pattern
            });
        }
    }
}
