//! Cuts long lines and long outputs to what a report can show.

use super::screen::{OutputLine, split_lines};

/// How many lines of one kind are shown in a row.
pub(crate) const RUN_LINES: usize = 20;
/// How much of a line is shown.
pub(crate) const LINE_BYTES: usize = 240;
/// How much of a line is put through the terminal's rules to find that.
const RENDERED_BYTES: usize = 64 << 10;
/// How much of each end of an output is kept.
const END_BYTES: usize = 4 << 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Side {
    Both,
    Expected,
    Actual,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum DiffLine {
    Text(Side, Vec<u8>),
    Omitted(Side, usize),
}

/// A readable length of `line` from about `start`, with `…` where it was cut.
pub(crate) fn window(line: &[u8], start: usize) -> Vec<u8> {
    let end = character_start(line, start + LINE_BYTES);
    let mut text = Vec::new();
    if start > 0 {
        text.extend("…".as_bytes());
        text.extend(&line[character_start(line, start)..end]);
    } else {
        text.extend(&line[..end]);
    }
    if end < line.len() {
        text.extend("…".as_bytes());
    }
    text
}

/// The first place from `at` on that is not inside a UTF-8 character.
fn character_start(line: &[u8], at: usize) -> usize {
    let is_start = |index: &usize| line[*index] & 0xc0 != 0x80;
    let found = (at..line.len().min(at + 4)).find(is_start);
    found.unwrap_or(at).min(line.len())
}

/// The first and last lines of output that is not compared with anything.
pub(crate) fn excerpt(output: &[u8]) -> Vec<DiffLine> {
    let lines = || split_lines(output.trim_ascii_end());
    let text = |line: &[u8]| DiffLine::Text(Side::Both, start_of(line));
    let count = lines().count();
    if count <= 2 * RUN_LINES {
        return lines().map(text).collect();
    }
    let mut shown: Vec<_> = lines().take(RUN_LINES / 2).map(text).collect();
    let hidden = count - shown.len() - RUN_LINES;
    shown.push(DiffLine::Omitted(Side::Both, hidden));
    let tail: Vec<_> = lines().rev().take(RUN_LINES).map(text).collect();
    shown.extend(tail.into_iter().rev());
    shown
}

fn start_of(line: &[u8]) -> Vec<u8> {
    window(
        &OutputLine(&line[..line.len().min(RENDERED_BYTES)]).shown(),
        0,
    )
}

/// `output` without its middle, if it is longer than any report would show.
pub(crate) fn ends(output: &[u8]) -> Vec<u8> {
    if output.len() <= 4 * END_BYTES {
        return output.to_vec();
    }
    let mut kept = output[..END_BYTES].to_vec();
    kept.extend(format!("\n[{} bytes left out]\n", output.len() - 2 * END_BYTES).bytes());
    kept.extend(&output[output.len() - END_BYTES..]);
    kept
}
