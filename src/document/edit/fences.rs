//! Makes a Markdown fence longer where a new line would close it.

use std::collections::BTreeMap;

use super::{Edit, EditLine, SourceLines};
use crate::document::frame::FrameKind;
use crate::syntax::invisible::is_blank;

/// The run of backticks or tildes on a fence's line.
struct Marks {
    start: usize,
    mark: char,
    length: usize,
}

impl Marks {
    fn find(line: &str) -> Option<Self> {
        let start = line.find(['`', '~'])?;
        let mark = line[start..].chars().next()?;
        Some(Self {
            start,
            mark,
            length: run_length(&line[start..], mark),
        })
    }
}

fn run_length(text: &str, mark: char) -> usize {
    text.len() - text.trim_start_matches(mark).len()
}

/// How long the marks must become, by the lines that open and close the fences.
pub(crate) fn lengths(source: &SourceLines, edits: &[&Edit]) -> BTreeMap<usize, usize> {
    let mut lengths = BTreeMap::new();
    for edit in edits {
        let FrameKind::Fence {
            opening_line,
            closing_line,
        } = edit.slot.frame.kind
        else {
            continue;
        };
        let Some(marks) = Marks::find(source.text(opening_line)) else {
            continue;
        };
        for line in &edit.lines {
            let EditLine::New { text, .. } = line else {
                continue;
            };
            let needed = run_length(text.trim_start_matches(is_blank), marks.mark) + 1;
            if needed > marks.length {
                for number in [Some(opening_line), closing_line].into_iter().flatten() {
                    let length = lengths.entry(number).or_insert(0);
                    *length = needed.max(*length);
                }
            }
        }
    }
    lengths
}

pub(crate) fn lengthened(line: &str, length: usize) -> String {
    let mut line = line.to_owned();
    if let Some(marks) = Marks::find(&line) {
        let more = marks
            .mark
            .to_string()
            .repeat(length.saturating_sub(marks.length));
        line.insert_str(marks.start, &more);
    }
    line
}
