//! The marks with which some markup, or a slip of the hand, opens a comment.

use super::mention::{Mention, REACH};
use crate::document::markup::Markup;
use crate::syntax::invisible::as_seen;

/// Marks that make a comment of the next line too.
const BLOCK_MARKS: [&str; 4] = ["..", "////", "/*", "/**"];

/// The marks, as written, if `before` ends with ones that make a comment of `mention`.
pub(super) fn before<'a>(before: &'a str, mention: &Mention, markup: Markup) -> Option<&'a str> {
    let near = &before[before.ceil_char_boundary(before.len().saturating_sub(REACH))..];
    let mut lines = near.rsplit('\n');
    let own_line = without_containers(lines.next()?);
    if shape(own_line).is_empty() {
        let above = without_containers(lines.next()?);
        let marks = shape(above);
        // In AsciiDoc, such a line has closed a comment. What one opens is the reader's to see.
        let is_closer = markup == Markup::AsciiDoc && marks == "////";
        let is_block_mark = BLOCK_MARKS.contains(&&*marks) && !is_closer;
        return (is_bracket(&marks) || is_block_mark).then_some(above);
    }
    let marks = shape(own_line);
    let is_opener = is_bracket(&marks) || is_definition(&marks) || is_line_mark(&marks, markup);
    if is_opener {
        return Some(own_line);
    }
    after_text(own_line).filter(|_| ends_line(mention))
}

/// A comment with text on both sides is part of a sentence.
fn ends_line(mention: &Mention) -> bool {
    let after_closer = mention.rest.split_once(['>', '}']).unwrap_or_default().1;
    after_closer
        .trim_start_matches(['>', '}'])
        .trim()
        .is_empty()
}

fn after_text(line: &str) -> Option<&str> {
    let start = line[..line.rfind(['<', '{'])?].trim_end_matches('{').len();
    let (text, marks) = line.split_at(start);
    let is_shown = text.ends_with(['\\', '`', '+', '"', '\'']);
    let shape = shape(marks);
    (!is_shown && shape.len() > 1 && is_bracket(&shape)).then_some(marks)
}

/// A line without its indentation, and the marks of the quotes and lists that it is in.
fn without_containers(mut line: &str) -> &str {
    loop {
        line = line.trim_start_matches([' ', '\t', '>']);
        let after_number = line.trim_start_matches(|digit: char| digit.is_ascii_digit());
        let after_marker = if after_number.len() < line.len() {
            after_number.strip_prefix(['.', ')'])
        } else {
            line.strip_prefix(['-', '*', '+'])
        };
        match after_marker.filter(|rest| rest.starts_with([' ', '\t'])) {
            Some(rest) => line = rest,
            None => return line.trim_ascii_end(),
        }
    }
}

/// The marks without blanks, with plain dashes, and without the word that some spell out.
pub(super) fn shape(marks: &str) -> String {
    let seen = marks.chars().filter_map(as_seen);
    let plain = seen
        .filter(|mark| !mark.is_whitespace())
        .map(|mark| match mark {
            '\u{2010}'..='\u{2015}' | '\u{2212}' => '-',
            _ => mark.to_ascii_lowercase(),
        });
    plain.collect::<String>().replace("comment", "")
}

/// `<!--`, `<?`, `{/*`, `{#`, `{{!--`, `{% comment %}` and the like.
fn is_bracket(marks: &str) -> bool {
    let (rest, allowed) = match marks.split_at_checked(1) {
        Some(("<" | "!", rest)) => (rest, "!-?%#"),
        Some(("{", rest)) => (rest, "{}<!-/*%#:"),
        _ => return false,
    };
    marks != "!" && rest.chars().all(|mark| allowed.contains(mark))
}

/// `[//]: # (`, which defines a link that nothing uses.
fn is_definition(marks: &str) -> bool {
    let parts = marks
        .strip_prefix('[')
        .and_then(|rest| rest.split_once("]:"));
    let target = parts.and_then(|(_, rest)| rest.strip_suffix(['(', '"', '\'']));
    matches!(target, Some("#" | "<>"))
}

fn is_line_mark(marks: &str, markup: Markup) -> bool {
    let is_only = |mark| marks.trim_start_matches(mark).is_empty();
    // Elsewhere these start a heading, or a sentence that goes on.
    let is_rst_slip = markup == Markup::Rst && ["#", "...", "…"].contains(&marks);
    let is_slashes = is_only('/') && marks.len() > 1;
    BLOCK_MARKS.contains(&marks) || is_slashes || is_only('%') || is_rst_slip
}

/// The first character of `marks` that nobody can see.
pub(super) fn hidden_character(marks: &str) -> Option<char> {
    marks.chars().find(|mark| as_seen(*mark) != Some(*mark))
}
