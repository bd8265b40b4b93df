//! Turns an alignment into new expected lines, which keep every old line that still matches.

use std::collections::HashMap;

use super::align::{self, Alignment, Edit, MOST_NEW_LINES};
use super::lines::without_blank_end;
use super::screen::{OutputLine, split_lines};
use super::{Expected, Rules, Tolerance, Verdict};
use crate::syntax::{escape, session};

/// Gives the expected line for one of output, from the old line whose place it takes, and whether it
/// is the first.
pub(crate) type Spell<'a> = &'a dyn Fn(OutputLine, Option<&str>, bool) -> String;

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("more than {MOST_NEW_LINES} lines would be written, which is the limit")]
pub(crate) struct TooManyLines;

/// An expected line after an update.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct NewLine {
    pub text: String,
    pub origin: LineOrigin,
}

/// Old lines are numbered from 0, on through the status line and the commentary.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum LineOrigin {
    /// It is this old line, unchanged.
    Kept(usize),
    /// It takes the place of this old line.
    Replaces(usize),
    Added,
}

impl NewLine {
    pub(super) fn kept(text: &str, number: usize) -> Self {
        Self {
            text: text.to_owned(),
            origin: LineOrigin::Kept(number),
        }
    }

    fn respell(&mut self, text: String) {
        self.text = text;
        if let LineOrigin::Kept(number) = self.origin {
            self.origin = LineOrigin::Replaces(number);
        }
    }
}

pub(crate) struct Rewrite {
    pub lines: Vec<NewLine>,
    /// What is left of the commentary.
    pub commentary: Vec<NewLine>,
}

impl Rewrite {
    pub(crate) fn unchanged(expected: &Expected) -> Self {
        let old = expected.text.lines().chain(expected.commentary.lines());
        let mut lines: Vec<_> = (old.enumerate())
            .map(|(number, line)| NewLine::kept(line, number))
            .collect();
        let commentary = lines.split_off(expected.text.lines().count());
        Self { lines, commentary }
    }

    /// Counts the old lines from `first`.
    pub(crate) fn renumber_from(&mut self, first: usize) {
        for line in self.lines.iter_mut().chain(&mut self.commentary) {
            if let LineOrigin::Kept(number) | LineOrigin::Replaces(number) = &mut line.origin {
                *number += first;
            }
        }
    }

    fn matches(&self, output: &[u8], rules: &Rules) -> bool {
        let mut lines = self.lines.clone();
        protect_end(&mut lines, rules);
        let expected = Expected {
            text: &joined(&lines),
            commentary: &joined(&self.commentary),
            rules,
        };
        expected.check(output) != Verdict::Mismatch
    }
}

fn joined(lines: &[NewLine]) -> String {
    lines.iter().flat_map(|line| [&line.text, "\n"]).collect()
}

pub(crate) fn rewrite(
    expected: &Expected,
    output: &[u8],
    spell: Spell,
) -> Result<Rewrite, TooManyLines> {
    if expected.check(output) != Verdict::Mismatch {
        return Ok(Rewrite::unchanged(expected));
    }
    let rules = expected.rules;
    let alignment = align::align(expected, output);
    let added = alignment.edits.iter().filter(|edit| !edit.is_keep());
    if added.map(|edit| edit.lines().len()).sum::<usize>() > MOST_NEW_LINES {
        return Err(TooManyLines);
    }
    let mut rewrite = apply(expected, &alignment, spell);
    // No lines would pass in most modes, and check nothing.
    if rewrite.lines.is_empty() || !rewrite.matches(output, rules) {
        rewrite.lines.clear();
        for line in split_lines(without_blank_end(output, rules)) {
            if rewrite.lines.len() == MOST_NEW_LINES {
                return Err(TooManyLines);
            }
            let is_first = rewrite.lines.is_empty();
            rewrite.lines.push(NewLine {
                text: spell(OutputLine(line), None, is_first),
                origin: LineOrigin::Added,
            });
        }
    }
    Ok(rewrite)
}

fn apply(expected: &Expected, alignment: &Alignment, spell: Spell) -> Rewrite {
    let old: Vec<_> = (expected.text.lines().chain(expected.commentary.lines())).collect();
    let first_comment = expected.text.lines().count();
    let number_of = |pattern: usize| alignment.patterns[pattern].number;
    let kept = |number: usize| NewLine::kept(old[number], number);
    let replaced: HashMap<_, _> = (alignment.substitutions().into_iter())
        .map(|changed| (changed.line, number_of(changed.pattern)))
        .collect();
    let mut lines = Vec::new();
    let mut is_used = vec![false; old.len()];
    let mut next = 0;
    for edit in &alignment.edits {
        match edit {
            // In any order, a comment that matches can stay among those that are only comments.
            Edit::Keep { pattern, .. } | Edit::Remove(pattern)
                if expected.rules.unordered && number_of(*pattern) >= first_comment =>
            {
                is_used[number_of(*pattern)] = !edit.is_keep();
            }
            Edit::Keep { pattern, .. } | Edit::Remove(pattern) => {
                let number = number_of(*pattern);
                // The lines between two patterns are blank ones that `space` tolerates.
                lines.extend((next..number).map(kept));
                if edit.is_keep() {
                    lines.push(kept(number));
                }
                is_used[next.min(number)..=number].fill(true);
                next = number + 1;
            }
            Edit::Move { pattern, .. } => lines.push(kept(number_of(*pattern))),
            Edit::Add(added) => {
                let mut replaces = replaced.get(&added.start).copied();
                for line in alignment.lines.with_blanks(added.clone()) {
                    let old_line = replaces.map(|number| old[number]);
                    lines.push(NewLine {
                        text: spell(line, old_line, lines.is_empty()),
                        origin: replaces
                            .take()
                            .map_or(LineOrigin::Added, LineOrigin::Replaces),
                    });
                }
            }
        }
    }
    if expected.rules.tolerates(Tolerance::Space) {
        drop_blank_end(&mut lines);
    }
    let commentary = (first_comment..old.len()).filter(|&number| !is_used[number]);
    Rewrite {
        lines,
        commentary: commentary.map(kept).collect(),
    }
}

/// Old blank lines that have come to stand last, where they would compare nothing.
fn drop_blank_end(lines: &mut Vec<NewLine>) {
    let is_left_over = |line: &mut NewLine| {
        matches!(line.origin, LineOrigin::Kept(_)) && line.text.trim().is_empty()
    };
    while lines.pop_if(is_left_over).is_some() {}
}

pub(crate) fn status_line(status: u8, old_line: Option<usize>, is_same: bool) -> NewLine {
    let origin = match old_line {
        Some(number) if is_same => LineOrigin::Kept(number),
        Some(number) => LineOrigin::Replaces(number),
        None => LineOrigin::Added,
    };
    NewLine {
        text: format!("[{status}]"),
        origin,
    }
}

/// The last line must not read as a status, as commentary or as nothing.
pub(crate) fn protect_end(lines: &mut [NewLine], rules: &Rules) {
    let Some(last) = lines.last_mut().filter(|_| rules.has_loose_end()) else {
        return;
    };
    let text = &last.text;
    if text.trim().is_empty() {
        last.respell(escape::hex(text.as_bytes()) + escape::SUFFIX);
    } else if rules.comment_mark(text.as_bytes()).is_some() || session::status_of(text).is_some() {
        last.respell(format!("\\{text}"));
    }
}
