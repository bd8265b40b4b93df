//! Writes lines into an HTML `<pre>` element, whose tags may share its first and last line.

use std::ops::Range;

use super::{Edit, EditError, EditLine, SourceLines, with_prefix};
use crate::document::frame::{Cut, PreFrame};

/// A line may go with its tags only if no other line depends on them.
pub(super) fn check(edit: &Edit, frame: &PreFrame) -> Result<(), EditError> {
    for (&number, tags) in frame.tags.range(edit.slot.lines.clone()) {
        let keeps_tags = |line: &EditLine| match line {
            EditLine::Kept(own) => *own == number,
            EditLine::New { replaces, .. } => *replaces == Some(number) && tags.around.is_some(),
        };
        if !tags.is_balanced && !edit.lines.iter().any(keeps_tags) {
            return Err(EditError::LosesTag);
        }
    }
    Ok(())
}

/// The lines of the source to replace, and what with.
pub(super) fn replacement(
    edit: &Edit,
    frame: &PreFrame,
    source: &SourceLines,
) -> (Range<usize>, Vec<String>) {
    let outer = &edit.slot.frame;
    let mut range = edit.slot.lines.clone();
    let mut new = edit.lines.clone();
    if range.is_empty() && frame.start.is_some_and(|cut| cut.line == range.start) {
        range.end += 1;
    } else if range.is_empty() && frame.end.is_some_and(|cut| cut.line + 1 == range.start) {
        range.start -= 1;
        new.insert(0, EditLine::Kept(range.start));
    }
    let offset = |cut: Cut| source.text(cut.line).len().saturating_sub(cut.bytes_after);
    let offset_in = |cut: Option<Cut>, number| cut.filter(|cut| cut.line == number).map(offset);
    let written = |line: &EditLine| match line {
        EditLine::Kept(number) => {
            let line = source.text(*number);
            let end = offset_in(frame.end, *number).unwrap_or(line.len());
            match offset_in(frame.start, *number) {
                Some(start) => with_prefix(line.get(start..end).unwrap_or_default(), outer),
                None => line.get(..end).unwrap_or(line).to_owned(),
            }
        }
        EditLine::New { text, replaces } => {
            let text = text
                .replace('&', "&amp;")
                .replace('<', "&lt;")
                .replace('>', "&gt;");
            match replaces.and_then(|number| frame.tags.get(&number)?.around.as_ref()) {
                Some((before, after)) => with_prefix(&format!("{before}{text}{after}"), outer),
                None => with_prefix(&text, outer),
            }
        }
    };
    let mut lines = Vec::from_iter(new.iter().map(written));
    let halves = |cut: Option<Cut>| {
        let cut = cut.filter(|cut| range.contains(&cut.line))?;
        source.text(cut.line).split_at_checked(offset(cut))
    };
    let (start, end) = (halves(frame.start), halves(frame.end));
    if lines.is_empty() && (start.is_some() || end.is_some()) {
        lines.push(outer.prefix.clone());
    }
    if let (Some((opener, _)), Some(first)) = (start, lines.first_mut()) {
        *first = format!(
            "{opener}{}",
            first.strip_prefix(&outer.prefix).unwrap_or_default()
        );
    }
    if let (Some((_, closer)), Some(last)) = (end, lines.last_mut()) {
        last.push_str(closer);
    }
    (range, lines)
}
