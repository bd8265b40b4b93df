//! New lines in AsciiDoc: their escapes, and the callouts and references of the lines they replace.

use std::collections::{BTreeMap, BTreeSet};

use super::{Edit, EditError, EditLine};
use crate::document::asciidoc::line::{
    Delimiter, ListItem, Preprocessor, attribute_list, underline_level, without_invisible,
};
use crate::document::asciidoc::spelling::{
    Callouts, cut_callouts, escape_callouts, escape_references, references,
};
use crate::document::frame::{AsciiDocFrame, Expansion};

pub(crate) fn can_hold(frame: &AsciiDocFrame, prefix: &str, text: &str, starts_body: bool) -> bool {
    let line = format!("{prefix}{text}");
    // An opener of the same kind would make the block read as left open.
    let closes = Delimiter::opening(&without_invisible(&line))
        .is_some_and(|delimiter| frame.delimiters.contains(&delimiter));
    // These look escaped already, and a second backslash would not undo that.
    let loses_backslash = line
        .strip_prefix('\\')
        .is_some_and(|rest| Preprocessor::parse(rest).is_some())
        || frame.has_references
            && references(text).any(|reference| text[reference.span].ends_with("\\}"))
        || frame.has_callouts && cut_callouts(&escape_callouts(text)).0 != text;
    let is_void = frame.is_comment && Preprocessor::parse(&line).is_some();
    let moves_margin = starts_body && frame.is_dedented && text.starts_with([' ', '\t']);
    let breaks_paragraph =
        frame.is_paragraph && breaks_paragraph(frame, &without_invisible(&line), starts_body);
    !(closes
        || loses_backslash
        || is_void
        || moves_margin
        || breaks_paragraph
        || text.ends_with([' ', '\t']))
}

fn breaks_paragraph(frame: &AsciiDocFrame, line: &str, starts_body: bool) -> bool {
    let starts_block =
        Delimiter::opening(line).is_some() || attribute_list(line).is_some() && frame.is_dedented;
    let starts_item = (starts_body || frame.is_in_list) && ListItem::parse(line).is_some();
    let is_metadata = starts_body && line.starts_with(['[', '.', ':', '/']);
    line.trim().is_empty()
        || underline_level(line).is_some()
        || starts_block
        || starts_item
        || is_metadata
}

pub(crate) fn check(edit: &Edit, frame: &AsciiDocFrame) -> Result<(), EditError> {
    if frame.shares_lines {
        return Err(EditError::SharedLine);
    }
    let has_callouts = frame
        .marks
        .range(edit.slot.lines.clone())
        .any(|(_, marks)| !marks.callouts.bare.is_empty());
    if has_callouts && edit.lines.is_empty() {
        return Err(EditError::LosesCallout);
    }
    Ok(())
}

/// `text` as it must be written, with the references of the line that it `replaces` where they
/// still hold.
pub(crate) fn spelled(
    frame: &AsciiDocFrame,
    prefix: &str,
    text: &str,
    replaces: Option<usize>,
) -> String {
    let mut line = text.to_owned();
    if frame.has_references {
        let marks = replaces.and_then(|number| frame.marks.get(&number));
        line = with_references(
            &escape_references(text),
            marks.map_or(&[], |marks| &marks.expansions),
        );
    }
    if frame.has_callouts {
        line = escape_callouts(&line);
    }
    if prefix.is_empty() && Preprocessor::parse(&line).is_some() {
        line.insert(0, '\\');
    }
    for separator in &frame.separators {
        line = line.replace(*separator, &format!("\\{separator}"));
    }
    line
}

fn with_references(text: &str, expansions: &[Expansion]) -> String {
    let mut line = String::new();
    let mut end = 0;
    for Expansion { reference, value } in expansions
        .iter()
        .filter(|expansion| !expansion.value.is_empty())
    {
        let mut starts = text[end..]
            .match_indices(value)
            .map(|(found, _)| end + found);
        if let Some(start) =
            starts.find(|start| stands_apart(&text[..*start], &text[start + value.len()..]))
        {
            line.push_str(&text[end..start]);
            line.push_str(reference);
            end = start + value.len();
        }
    }
    line + &text[end..]
}

/// A value of `1.2` is not what `1.23` or `1.2.3` shows, but it is what `v1.2` does.
fn stands_apart(before: &str, after: &str) -> bool {
    let is_digit = |character: char| character.is_ascii_digit();
    let goes_on = after.starts_with(char::is_alphanumeric)
        || after
            .strip_prefix('.')
            .is_some_and(|rest| rest.starts_with(is_digit));
    let is_inside = before.ends_with(['\\', '{'])
        || before
            .strip_suffix('.')
            .unwrap_or(before)
            .ends_with(is_digit);
    !goes_on && !is_inside
}

/// Gives the callouts of the lines that go to those that replace them, or else to a neighbour.
pub(crate) fn restore_callouts(edit: &Edit, frame: &AsciiDocFrame, written: &mut [String]) {
    let mut kept = BTreeSet::new();
    // The index among the new lines, by the number of the old one.
    let mut heirs = BTreeMap::new();
    for (index, line) in edit.lines.iter().enumerate() {
        match line {
            EditLine::Kept(number) => {
                kept.insert(*number);
                heirs.insert(*number, index);
            }
            EditLine::New {
                replaces: Some(number),
                ..
            } => {
                heirs.entry(*number).or_insert(index);
            }
            EditLine::New { replaces: None, .. } => {}
        }
    }
    for (number, marks) in frame.marks.range(edit.slot.lines.clone()) {
        let nearest = heirs
            .range(..=number)
            .next_back()
            .map_or(0, |(_, index)| *index);
        if let Some(line) = written.get_mut(nearest).filter(|_| !kept.contains(number)) {
            append(line, &marks.callouts);
        }
    }
}

fn append(line: &mut String, callouts: &Callouts) {
    if callouts.bare.is_empty() {
        return;
    }
    let (text, own) = cut_callouts(line);
    // A second space keeps a `#` at the end of the text from being taken for the callout's.
    for ending in [
        &callouts.written,
        &callouts.bare,
        &format!(" {}", callouts.bare),
    ] {
        let (new_text, all) = cut_callouts(&format!("{line}{ending}"));
        if new_text == text.trim_end() && all.bare.len() == own.bare.len() + callouts.bare.len() {
            return line.push_str(ending);
        }
    }
    line.push_str(&callouts.bare);
}
