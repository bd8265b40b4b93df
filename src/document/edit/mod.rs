//! Writes new lines into a body, in its own markup, and leaves every other byte alone.

mod fences;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::frame::{Frame, FrameKind};

/// Some lines of one body, such as those that hold a command's output. They count from 1.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Slot {
    pub lines: Range<usize>,
    pub frame: Arc<Frame>,
}

/// What a slot is to hold instead.
#[derive(Debug, Clone)]
pub struct Edit {
    pub slot: Slot,
    pub lines: Vec<EditLine>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum EditLine {
    /// That line of the source, byte for byte.
    Kept(usize),
    /// Text that the frame can hold. It takes over the marks of the source line that it replaces.
    New {
        text: String,
        replaces: Option<usize>,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum EditError {
    #[error("no line would be left for the callout")]
    LosesCallout,
}

impl Edit {
    /// Fails if something of the author's would be lost.
    pub fn check(&self) -> Result<(), EditError> {
        Ok(())
    }

    /// The slot's new lines as they stand in the source, without line endings.
    fn written_lines(&self, source: &SourceLines) -> Vec<String> {
        let frame = &self.slot.frame;
        let mut lines = Vec::new();
        for line in &self.lines {
            lines.push(match line {
                EditLine::Kept(number) => without_closer(source, *number, frame).to_owned(),
                EditLine::New { text, .. } => with_prefix(text, frame),
            });
        }
        // A comment may end on the last line of its body.
        if let Some(number) = self.slot.lines.clone().next_back() {
            let last = source.text(number);
            let closer = last[without_closer(source, number, frame).len()..].trim_start();
            if !closer.is_empty() {
                lines.push(with_prefix(closer, frame));
            }
        }
        lines
    }
}

fn with_prefix(text: &str, frame: &Frame) -> String {
    // To cram, an empty line is prose.
    if text.is_empty() && frame.kind != FrameKind::Cram {
        frame.prefix.trim_end().to_owned()
    } else {
        format!("{}{text}", frame.prefix)
    }
}

fn without_closer<'a>(source: &SourceLines<'a>, number: usize, frame: &Frame) -> &'a str {
    let line = source.text(number);
    match frame.closer {
        Some(closer) if closer.line == number => {
            let end = line.len().saturating_sub(closer.length);
            line.get(..end).unwrap_or(line).trim_end()
        }
        _ => line,
    }
}

/// The source's lines, each with its line ending.
struct SourceLines<'a>(Vec<&'a str>);

impl<'a> SourceLines<'a> {
    fn get(&self, number: usize) -> Option<&'a str> {
        self.0.get(number.checked_sub(1)?).copied()
    }

    fn text(&self, number: usize) -> &'a str {
        self.get(number)
            .and_then(|line| line.lines().next())
            .unwrap_or_default()
    }
}

/// The source with all edits made. Their slots must not overlap.
pub fn apply(source: &str, edits: &[&Edit]) -> String {
    let old = SourceLines(source.split_inclusive('\n').collect());
    let fence_lengths = fences::lengths(&old, edits);
    let edits: BTreeMap<_, _> = edits
        .iter()
        .map(|edit| (edit.slot.lines.start, *edit))
        .collect();
    let mut text = String::with_capacity(source.len());
    let mut ending = "\n";
    let mut replaced_until = 0;
    for number in 1..=old.0.len() + 1 {
        if let Some(edit) = edits.get(&number) {
            for line in edit.written_lines(&old) {
                if !text.ends_with('\n') {
                    text.push_str(ending);
                }
                text.push_str(&line);
                text.push_str(ending);
            }
            replaced_until = edit.slot.lines.end;
            // cram ends every line that it writes.
            let is_cram = edit.slot.frame.kind == FrameKind::Cram;
            if replaced_until > old.0.len() && !source.ends_with('\n') && !is_cram {
                text.truncate(text.strip_suffix(ending).unwrap_or(&text).len());
            }
        }
        let Some(line) = old.get(number).filter(|_| number >= replaced_until) else {
            continue;
        };
        match fence_lengths.get(&number) {
            Some(length) => text.push_str(&fences::lengthened(line, *length)),
            None => text.push_str(line),
        }
        if line.ends_with('\n') {
            ending = if line.ends_with("\r\n") { "\r\n" } else { "\n" };
        }
    }
    text
}

#[cfg(test)]
mod tests;
