//! The part of an alignment that a reader needs to see.

use super::align::{Alignment, Edit};
use super::volatile;

const CONTEXT_LINES: usize = 2;
const RUN_LINES: usize = 20;
const TOTAL_LINES: usize = 80;
const LINE_BYTES: usize = 240;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Both,
    Expected,
    Actual,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum DiffLine {
    Text(Side, Vec<u8>),
    Omitted(Side, usize),
}

#[derive(Debug, Clone, PartialEq, Eq, Default)]
pub struct Diff {
    pub lines: Vec<DiffLine>,
    /// Lines with `...` that would match both sides.
    pub proposals: Vec<String>,
    /// Patterns that could not be compiled.
    pub defects: Vec<String>,
}

pub fn build(alignment: &Alignment) -> Diff {
    let mut diff = Diff::default();
    let is_kept = |edit: &Edit| matches!(edit, Edit::Keep(_));
    let runs: Vec<_> = alignment
        .edits
        .chunk_by(|left, right| is_kept(left) == is_kept(right))
        .collect();
    for (index, run) in runs.iter().enumerate() {
        if diff.lines.len() > TOTAL_LINES {
            let changes = runs[index..]
                .iter()
                .flat_map(|run| run.iter())
                .map(|edit| match edit {
                    Edit::Add(lines) => lines.len(),
                    _ => 1,
                });
            diff.lines
                .push(DiffLine::Omitted(Side::Both, changes.sum()));
            break;
        }
        if run.first().is_some_and(is_kept) {
            diff.context(alignment, run, index > 0, index + 1 < runs.len());
        } else {
            diff.change(alignment, run);
        }
    }
    diff
}

impl Diff {
    fn context(
        &mut self,
        alignment: &Alignment,
        run: &[Edit],
        follows_change: bool,
        precedes_change: bool,
    ) {
        let head = if follows_change { CONTEXT_LINES } else { 0 };
        let tail = if precedes_change { CONTEXT_LINES } else { 0 };
        let hidden = if run.len() > head + tail + 1 {
            head..run.len() - tail
        } else {
            0..0
        };
        for (index, edit) in run.iter().enumerate() {
            match edit {
                _ if hidden.contains(&index) && index > hidden.start => {}
                _ if hidden.contains(&index) => {
                    self.lines.push(DiffLine::Omitted(Side::Both, hidden.len()))
                }
                Edit::Keep(pattern) => self.text(
                    Side::Both,
                    alignment.patterns[*pattern].written.as_bytes(),
                    &[],
                ),
                _ => {}
            }
        }
    }

    fn change(&mut self, alignment: &Alignment, run: &[Edit]) {
        let (mut removed, mut added) = (Vec::new(), Vec::new());
        let mut added_count = 0;
        for edit in run {
            match edit {
                Edit::Remove(pattern) => removed.push(&alignment.patterns[*pattern]),
                Edit::Add(lines) => {
                    added_count += lines.len();
                    let room = alignment.lines[lines.clone()]
                        .iter()
                        .take(RUN_LINES - added.len());
                    added.extend(room.map(|line| {
                        if alignment.raw {
                            line.0.into()
                        } else {
                            line.shown()
                        }
                    }));
                }
                Edit::Keep(_) => {}
            }
        }
        for (index, pattern) in removed.iter().enumerate().take(RUN_LINES) {
            let twin = added.get(index).map_or(&[][..], |line| line);
            self.text(Side::Expected, pattern.written.as_bytes(), twin);
            self.defects.extend(pattern.defect());
            self.proposals
                .extend(volatile::propose(pattern.written, twin));
        }
        self.omit(Side::Expected, removed.len());
        for (index, line) in added.iter().enumerate() {
            self.text(
                Side::Actual,
                line,
                removed
                    .get(index)
                    .map_or(&[], |pattern| pattern.written.as_bytes()),
            );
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

/// A readable length of `line` from about `start`, with `…` where it was cut.
pub fn window(line: &[u8], start: usize) -> Vec<u8> {
    let boundary = |at: usize| {
        (at..line.len().min(at + 4))
            .find(|&at| line[at] & 0xc0 != 0x80)
            .unwrap_or(at)
            .min(line.len())
    };
    let (start, end) = (
        if start == 0 { 0 } else { boundary(start) },
        boundary(start + LINE_BYTES),
    );
    let mark = |is_cut: bool| if is_cut { "…".as_bytes() } else { &[] };
    [mark(start > 0), &line[start..end], mark(end < line.len())].concat()
}

/// The first and last lines of output that is not compared with anything.
pub fn excerpt(output: &[u8]) -> Vec<DiffLine> {
    use super::screen::{Line, split_lines};
    let lines = || split_lines(output.trim_ascii_end());
    let text = |line: &[u8]| {
        DiffLine::Text(
            Side::Both,
            window(&Line(&line[..line.len().min(1 << 16)]).shown(), 0),
        )
    };
    let count = lines().count();
    if count <= 2 * RUN_LINES {
        return lines().map(text).collect();
    }
    let mut tail: Vec<_> = lines().rev().take(RUN_LINES).map(text).collect();
    tail.push(DiffLine::Omitted(
        Side::Both,
        count - RUN_LINES - RUN_LINES / 2,
    ));
    lines()
        .take(RUN_LINES / 2)
        .map(text)
        .chain(tail.into_iter().rev())
        .collect()
}

/// `output` without its middle, if it is longer than any report would show.
pub fn ends(output: &[u8]) -> Vec<u8> {
    const KEPT: usize = 4 << 10;
    if output.len() <= 4 * KEPT {
        return output.to_vec();
    }
    let cut = format!("\n[{} bytes left out]\n", output.len() - 2 * KEPT);
    [
        &output[..KEPT],
        cut.as_bytes(),
        &output[output.len() - KEPT..],
    ]
    .concat()
}
