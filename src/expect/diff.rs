//! Cuts an alignment down to the part that a reader needs to see.

use super::align::{self, Alignment, Edit};
use super::excerpt::{DiffLine, LINE_BYTES, RUN_LINES, Side, window};
use super::pattern::Pattern;
use super::{Expected, Tolerances, volatile};

const CONTEXT_LINES: usize = 2;
const TOTAL_LINES: usize = 80;

#[derive(Debug, Clone, PartialEq, Eq, Default)]
pub(crate) struct Diff {
    pub lines: Vec<DiffLine>,
    /// Lines with `...` that would match both sides.
    pub proposals: Vec<String>,
    /// Patterns that could not be compiled.
    pub defects: Vec<String>,
    /// How many expected lines are in the output, but at another place.
    pub moved: usize,
    /// The fewest further tolerances under which the output would match. Empty if there are none.
    pub cure: Tolerances,
}

impl Expected<'_> {
    /// Only what differs, cut to a readable size.
    pub(crate) fn diff(&self, output: &[u8]) -> Diff {
        build(&align::align(self, output))
    }
}

fn build(alignment: &Alignment) -> Diff {
    let edits = &alignment.edits;
    let is_move = |edit: &&Edit| matches!(edit, Edit::Move { .. });
    let mut diff = Diff {
        moved: edits.iter().filter(is_move).count(),
        ..Diff::default()
    };
    let mut start = 0;
    for run in edits.chunk_by(|left, right| left.is_keep() == right.is_keep()) {
        let end = start + run.len();
        if diff.lines.len() > TOTAL_LINES {
            let count = edits[start..].iter().map(length).sum();
            diff.lines.push(DiffLine::Omitted(Side::Both, count));
            break;
        }
        if run[0].is_keep() {
            let head = if start > 0 { CONTEXT_LINES } else { 0 };
            let tail = if end < edits.len() { CONTEXT_LINES } else { 0 };
            diff.context(alignment, run, head, tail);
        } else {
            diff.change(alignment, run);
        }
        start = end;
    }
    diff
}

/// How many lines an edit takes in a diff.
fn length(edit: &Edit) -> usize {
    match edit {
        Edit::Add(lines) => lines.len(),
        _ => 1,
    }
}

impl Diff {
    /// Adds what differs in the next part of the same output.
    pub(super) fn append(&mut self, mut next: Self) {
        self.lines.append(&mut next.lines);
        self.proposals.append(&mut next.proposals);
        self.defects.append(&mut next.defects);
        self.moved += next.moved;
    }

    /// Shows the first `head` and the last `tail` lines of a run that agrees.
    fn context(&mut self, alignment: &Alignment, run: &[Edit], head: usize, tail: usize) {
        // A note that one line is left out would be no shorter than the line.
        if run.len() <= head + tail + 1 {
            return self.kept(alignment, run);
        }
        self.kept(alignment, &run[..head]);
        let hidden = run.len() - head - tail;
        self.lines.push(DiffLine::Omitted(Side::Both, hidden));
        self.kept(alignment, &run[run.len() - tail..]);
    }

    fn kept(&mut self, alignment: &Alignment, edits: &[Edit]) {
        for edit in edits {
            if let Edit::Keep { pattern, .. } = *edit {
                let written = alignment.patterns[pattern].written;
                self.text(Side::Both, written.as_bytes(), &[]);
            }
        }
    }

    fn change(&mut self, alignment: &Alignment, run: &[Edit]) {
        let rules = alignment.rules;
        let mut removed: Vec<&Pattern> = Vec::new();
        let mut added = Vec::new();
        let mut added_count = 0;
        for edit in run {
            if let Edit::Remove(pattern) = *edit {
                removed.push(&alignment.patterns[pattern]);
            }
            added_count += edit.lines().len();
            let room = RUN_LINES - added.len();
            for line in alignment.lines.range(edit.lines()).take(room) {
                added.push(rules.for_report(&rules.text_of(line)));
            }
        }
        for (index, pattern) in removed.iter().enumerate().take(RUN_LINES) {
            let twin = added.get(index).map_or(&[][..], Vec::as_slice);
            // The output has the placeholder itself, where its value was expected.
            let real = (twin == pattern.written.as_bytes())
                .then(|| rules.replacements.apply(pattern.written));
            let line = real.map_or(pattern.written.into(), |real| {
                rules.masked(real.as_bytes().to_vec())
            });
            self.text(Side::Expected, &line, twin);
            self.defects.extend(pattern.defect());
            self.proposals
                .extend(volatile::propose(pattern.written, twin));
        }
        self.omit(Side::Expected, removed.len());
        for (index, line) in added.iter().enumerate() {
            let twin = removed.get(index).map_or("", |pattern| pattern.written);
            self.text(Side::Actual, line, twin.as_bytes());
        }
        self.omit(Side::Actual, added_count);
    }

    fn omit(&mut self, side: Side, count: usize) {
        if count > RUN_LINES {
            self.lines.push(DiffLine::Omitted(side, count - RUN_LINES));
        }
    }

    /// Adds a line. A long one is cut around the place where it first differs from its twin.
    fn text(&mut self, side: Side, line: &[u8], twin: &[u8]) {
        let shared = line
            .iter()
            .zip(twin)
            .take_while(|(left, right)| left == right)
            .count();
        let start = if shared > LINE_BYTES * 3 / 4 {
            shared - LINE_BYTES / 4
        } else {
            0
        };
        self.lines.push(DiffLine::Text(side, window(line, start)));
    }
}
