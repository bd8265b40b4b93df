//! Replaces lines of a document, and leaves every other byte alone.

use std::collections::BTreeMap;

use crate::document::FrameKind;
use crate::plan::Slot;

const COMMENT_ENDS: [&str; 2] = ["-->", "*/}"];

/// New lines for a slot. Lines count from 1.
#[derive(Debug, Clone)]
pub struct Edit {
    pub slot: Slot,
    pub lines: Vec<String>,
}

/// Where a line's run of fence marks starts, and the run.
fn fence(line: &str) -> Option<(usize, &str)> {
    let start = line.find(['`', '~'])?;
    let rest = &line[start..];
    Some((
        start,
        &rest[..rest.len() - rest.trim_start_matches(&rest[..1]).len()],
    ))
}

/// How long each fence must become, by its line, so that no new line closes it.
fn longer_fences(old: &[&str], edits: &[&Edit]) -> BTreeMap<usize, usize> {
    let mut lengths = BTreeMap::new();
    for Edit { slot, lines } in edits {
        let FrameKind::Fence {
            opening_line,
            closing_line,
        } = slot.frame.kind
        else {
            continue;
        };
        let Some((_, marks)) = old.get(opening_line - 1).and_then(|line| fence(line)) else {
            continue;
        };
        let run = |line: &String| {
            line.trim_start().len() - line.trim_start().trim_start_matches(&marks[..1]).len()
        };
        let needed = lines.iter().map(run).max().unwrap_or(0) + 1;
        for line in [opening_line]
            .into_iter()
            .chain(closing_line)
            .filter(|_| needed > marks.len())
        {
            lengths
                .entry(line)
                .and_modify(|length: &mut usize| *length = needed.max(*length))
                .or_insert(needed);
        }
    }
    lengths
}

pub fn apply(source: &str, edits: &[&Edit]) -> String {
    let old: Vec<_> = source.split_inclusive('\n').collect();
    let fences = longer_fences(&old, edits);
    let edits: BTreeMap<_, _> = edits
        .iter()
        .map(|edit| (edit.slot.lines.start, edit))
        .collect();
    let (mut text, mut ending, mut replaced_until) = (String::with_capacity(source.len()), "\n", 0);
    for number in 1..=old.len() + 1 {
        if let Some(Edit { slot, lines }) = edits.get(&number) {
            // The comment may end on the last line of its body.
            let last = old
                .get(slot.lines.end.saturating_sub(2))
                .filter(|_| slot.frame.kind == FrameKind::Comment && !slot.lines.is_empty());
            let closer = last.and_then(|last| {
                Some(
                    last[COMMENT_ENDS.iter().find_map(|end| last.find(end))?..]
                        .trim_end_matches(['\r', '\n']),
                )
            });
            for line in lines.iter().map(String::as_str).chain(closer) {
                text += if text.ends_with('\n') { "" } else { ending };
                text += if line.is_empty() {
                    slot.frame.prefix.trim_end()
                } else {
                    &slot.frame.prefix
                };
                text += line;
                text += ending;
            }
            replaced_until = slot.lines.end;
            if number.max(replaced_until) > old.len() && !source.ends_with('\n') {
                text.truncate(text.strip_suffix(ending).map_or(text.len(), str::len));
            }
        }
        let Some(line) = old.get(number - 1).filter(|_| number >= replaced_until) else {
            continue;
        };
        match fences.get(&number).zip(fence(line)) {
            Some((length, (start, marks))) => {
                text += &[
                    &line[..start],
                    &marks[..1].repeat(length.saturating_sub(marks.len())),
                    &line[start..],
                ]
                .concat()
            }
            None => text += line,
        }
        if line.ends_with('\n') {
            ending = if line.ends_with("\r\n") { "\r\n" } else { "\n" };
        }
    }
    text
}
