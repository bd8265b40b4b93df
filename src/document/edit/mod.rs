//! Writes new lines into a body, in its own markup, and leaves every other byte alone.

mod asciidoc;
mod fences;
mod pre;

use std::ops::Range;
use std::sync::Arc;

use super::frame::{Frame, FrameKind};
use super::include::spelling::is_instruction;
use crate::syntax::invisible::is_blank;

const FENCE_MARKS: [&str; 3] = ["```", "~~~", ":::"];
const COMMENT_MARKS: [&str; 4] = ["<!--", "-->", "--!>", "*/"];
/// Python ends a line at these too.
const UNICODE_NEWLINES: [char; 2] = ['\u{2028}', '\u{2029}'];

/// Some lines of one body, such as those that hold a command's output. They count from 1.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Slot {
    pub lines: Range<usize>,
    pub frame: Arc<Frame>,
}

impl Slot {
    /// Whether `line` would read back as it is, and not as markup. `is_first` is for the slot's
    /// first line.
    pub(crate) fn can_hold(&self, line: &str, is_first: bool) -> bool {
        let frame = &self.frame;
        let starts_body = is_first && self.lines.start == frame.first_line;
        match &frame.kind {
            FrameKind::Cram | FrameKind::Fixed => true,
            FrameKind::Fence { .. } | FrameKind::Pre(_) => !is_instruction(line),
            FrameKind::InnerFence | FrameKind::Included { .. } => {
                let text = line.trim_start_matches(is_blank);
                !FENCE_MARKS.iter().any(|marks| text.starts_with(marks)) && !is_instruction(line)
            }
            FrameKind::Indented => !(starts_body && line.trim().is_empty()),
            FrameKind::Comment { .. } => !COMMENT_MARKS.iter().any(|mark| line.contains(mark)),
            FrameKind::Rst | FrameKind::RstComment => {
                let moves_margin = starts_body && (line.is_empty() || line.starts_with(is_blank));
                let is_trimmed =
                    line.ends_with([' ', '\t']) || !line.is_empty() && line.chars().all(is_blank);
                !moves_margin && !is_trimmed && !line.contains(UNICODE_NEWLINES)
            }
            FrameKind::RstQuoted(_) => !line.ends_with([' ', '\t']),
            FrameKind::AsciiDoc(asciidoc) => {
                asciidoc::can_hold(asciidoc, &frame.prefix, line, starts_body)
            }
        }
    }
}

/// What a slot is to hold instead.
#[derive(Debug, Clone)]
pub(crate) struct Edit {
    pub slot: Slot,
    pub lines: Vec<EditLine>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum EditLine {
    /// That line of the source, byte for byte.
    Kept(usize),
    /// Text that the frame can hold. It takes over the marks of the source line that it replaces.
    New {
        text: String,
        replaces: Option<usize>,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub(crate) enum EditError {
    #[error("no line would be left for the callout")]
    LosesCallout,
    #[error("the block shares a line with another cell of its table")]
    SharedLine,
    #[error("the block is not indented, so it can hold only lines that start with `{0}`")]
    NotQuoted(char),
    #[error("a line would go whose HTML tag reaches over other lines")]
    LosesTag,
    #[error("the lines do not stand in one place as they are shown")]
    Scattered,
    #[error("the include indents its lines, so it can hold only lines that are indented")]
    NotIndented,
}

impl Edit {
    /// Fails if the markup has no way to make this edit, or would lose something of the author's.
    pub(crate) fn check(&self) -> Result<(), EditError> {
        match &self.slot.frame.kind {
            FrameKind::AsciiDoc(frame) => asciidoc::check(self, frame),
            FrameKind::Pre(frame) => pre::check(self, frame),
            FrameKind::Fixed => Err(EditError::Scattered),
            FrameKind::Included { indent, .. } => {
                let is_flush = |line: &EditLine| matches!(line, EditLine::New { text, .. } if !text.trim().is_empty() && !text.starts_with(indent));
                match self.lines.iter().any(is_flush) {
                    true => Err(EditError::NotIndented),
                    false => Ok(()),
                }
            }
            FrameKind::RstQuoted(mark) => {
                let is_unquoted = |line: &EditLine| match line {
                    EditLine::New { text, .. } => !text.starts_with(*mark),
                    _ => false,
                };
                if self.lines.iter().any(is_unquoted) {
                    return Err(EditError::NotQuoted(*mark));
                }
                Ok(())
            }
            _ => Ok(()),
        }
    }

    /// The lines of the source to replace, and what with.
    fn replacement(&self, source: &SourceLines) -> (Range<usize>, Vec<String>) {
        match &self.slot.frame.kind {
            FrameKind::Pre(frame) => pre::replacement(self, frame, source),
            // A comment of one line opens up.
            &FrameKind::Comment {
                closing_line,
                closing_length: 1..,
            } if closing_line < self.slot.frame.first_line => {
                let frame = &self.slot.frame;
                let head = without_closer(source, closing_line, frame);
                let closer = source.text(closing_line)[head.len()..].trim_start();
                let mut lines = vec![head.to_owned()];
                lines.extend(self.written_lines(source));
                lines.push(with_prefix(closer, frame));
                (closing_line..closing_line + 1, lines)
            }
            _ => (self.slot.lines.clone(), self.written_lines(source)),
        }
    }

    /// The slot's new lines as they stand in the source, without line endings.
    fn written_lines(&self, source: &SourceLines) -> Vec<String> {
        let frame = &self.slot.frame;
        let mut lines = Vec::new();
        for line in &self.lines {
            lines.push(match line {
                EditLine::Kept(number) => without_closer(source, *number, frame).to_owned(),
                EditLine::New { text, replaces } => match &frame.kind {
                    FrameKind::AsciiDoc(asciidoc) => with_prefix(
                        &asciidoc::spelled(asciidoc, &frame.prefix, text, *replaces),
                        frame,
                    ),
                    FrameKind::Included { indent, .. } => {
                        with_prefix(text.strip_prefix(indent).unwrap_or_default(), frame)
                    }
                    _ => with_prefix(text, frame),
                },
            });
        }
        if let FrameKind::AsciiDoc(asciidoc) = &frame.kind {
            asciidoc::restore_callouts(self, asciidoc, &mut lines);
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
    if text.trim_ascii().is_empty() && frame.kind != FrameKind::Cram {
        frame.prefix.trim_end().to_owned()
    } else {
        format!("{}{text}", frame.prefix)
    }
}

fn without_closer<'a>(source: &SourceLines<'a>, number: usize, frame: &Frame) -> &'a str {
    let line = source.text(number);
    match frame.kind {
        FrameKind::Comment {
            closing_line,
            closing_length,
        } if closing_line == number => {
            let end = line.len().saturating_sub(closing_length);
            line.get(..end)
                .unwrap_or(line)
                .trim_end_matches([' ', '\t'])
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
pub(crate) fn apply(source: &str, edits: &[&Edit]) -> String {
    let content = source.trim_start_matches('\u{feff}');
    let mark = &source[..source.len() - content.len()];
    let old = SourceLines(content.split_inclusive('\n').collect());
    let fence_lengths = fences::lengths(&old, edits);
    let mut edits = Vec::from_iter(edits.iter().map(|edit| (edit.replacement(&old), *edit)));
    edits.sort_by_key(|((range, _), _)| (range.start, range.end));
    let mut edits = edits.into_iter().peekable();
    let mut text = String::with_capacity(source.len());
    let is_crlf = old.get(1).is_some_and(|first| first.ends_with("\r\n"));
    let mut ending = if is_crlf { "\r\n" } else { "\n" };
    let mut replaced_until = 0;
    for number in 1..=old.0.len() + 1 {
        while let Some(((range, lines), edit)) =
            edits.next_if(|((range, _), _)| range.start <= number)
        {
            for line in lines {
                if !text.is_empty() && !text.ends_with('\n') {
                    text.push_str(ending);
                }
                text.push_str(&line);
                text.push_str(ending);
            }
            replaced_until = range.end;
            // cram ends every line that it writes.
            let is_cram = edit.slot.frame.kind == FrameKind::Cram;
            if replaced_until > old.0.len()
                && !content.is_empty()
                && !content.ends_with('\n')
                && !is_cram
            {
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
    format!("{mark}{text}")
}

#[cfg(test)]
mod tests;
