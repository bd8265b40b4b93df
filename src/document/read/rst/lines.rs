//! The lines of reStructuredText, whose structure is all in their indentation.

use crate::document::frame::{Body, FrameKind};
use crate::syntax::invisible::{as_seen, is_blank, text_as_seen};

const TAB_STOP: usize = 8;

/// A line that is not blank. Blank ones show only as gaps in the numbers.
#[derive(Clone, Copy)]
pub(crate) struct RstLine<'a> {
    pub number: usize,
    pub indent: usize,
    indentation: &'a str,
    /// Without blanks at either end.
    pub text: &'a str,
}

pub(crate) fn split(source: &str) -> Vec<RstLine<'_>> {
    let mut lines = Vec::new();
    for (index, written) in source.lines().enumerate() {
        let written = written.trim_ascii_end();
        let text = written.trim_start_matches(is_blank);
        if !text.is_empty() {
            let indentation = &written[..written.len() - text.len()];
            lines.push(RstLine {
                number: index + 1,
                indent: column_after(0, indentation),
                indentation,
                text,
            });
        }
    }
    lines
}

pub(crate) fn column_after(column: usize, text: &str) -> usize {
    text.chars().fold(column, advance)
}

fn advance(column: usize, character: char) -> usize {
    match as_seen(character) {
        Some('\t') => (column / TAB_STOP + 1) * TAB_STOP,
        Some(_) => column + 1,
        None => column,
    }
}

impl RstLine<'_> {
    /// The indentation before `margin`, and what is left of it. Only a tab across the margin
    /// becomes spaces.
    fn split_indentation(&self, margin: usize) -> (String, String) {
        let mut column = 0;
        let mut rest = self.indentation.chars();
        while column < margin
            && let Some(character) = rest.next()
        {
            column = advance(column, character);
        }
        let before = if column == margin {
            text_as_seen(&self.indentation[..self.indentation.len() - rest.as_str().len()])
                .into_owned()
        } else {
            " ".repeat(margin)
        };
        (
            before,
            " ".repeat(column.saturating_sub(margin)) + rest.as_str(),
        )
    }
}

/// The lines at the start that are indented past `column`.
pub(crate) fn indented<'a, 'b>(lines: &'b [RstLine<'a>], column: usize) -> &'b [RstLine<'a>] {
    &lines[..lines.iter().take_while(|line| line.indent > column).count()]
}

/// The lines at the start that follow line `number` without a blank one, as long as they `belong`.
pub(crate) fn adjacent<'a, 'b>(
    lines: &'b [RstLine<'a>],
    number: usize,
    belongs: impl Fn(&RstLine) -> bool,
) -> &'b [RstLine<'a>] {
    let pairs = lines.iter().zip(number + 1..);
    &lines[..pairs
        .take_while(|(line, next)| line.number == *next && belongs(line))
        .count()]
}

pub(crate) fn least_indent(lines: &[RstLine]) -> Option<usize> {
    lines.iter().map(|line| line.indent).min()
}

/// The lines without `margin` columns, and the blank ones between them. If there are none, it is at
/// `first_line`.
pub(crate) fn body(lines: &[RstLine], first_line: usize, margin: usize, kind: FrameKind) -> Body {
    let first_line = lines.first().map_or(first_line, |first| first.number);
    let mut text = String::new();
    let mut next_number = first_line;
    for line in lines {
        let (_, indentation) = line.split_indentation(margin);
        text.push_str(&"\n".repeat(line.number - next_number));
        text.push_str(&indentation);
        text.push_str(line.text);
        text.push('\n');
        next_number = line.number + 1;
    }
    let (prefix, _) = lines
        .first()
        .map(|first| first.split_indentation(margin))
        .unwrap_or_default();
    Body::new(text, first_line, prefix, kind)
}
