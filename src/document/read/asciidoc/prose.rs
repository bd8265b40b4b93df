//! The lines between blocks that are no paragraph: headings, titles and breaks.

use crate::document::asciidoc::line::underline_level;

pub(crate) struct Title<'a> {
    pub level: u8,
    pub text: &'a str,
    pub is_underlined: bool,
}

/// `== Text`, `## Text`, or a line over one of marks that is about as long.
pub(crate) fn heading<'a>(line: &'a str, next: &str) -> Option<Title<'a>> {
    let (marks, text) = line.split_once([' ', '\t']).unwrap_or_default();
    let is_marked = ['=', '#']
        .iter()
        .any(|mark| marks.trim_start_matches(*mark).is_empty());
    if is_marked && (1..=6).contains(&marks.len()) {
        let unclosed = text
            .strip_suffix(marks)
            .filter(|text| text.ends_with([' ', '\t']));
        return Some(Title {
            level: marks.len() as u8,
            text: unclosed.unwrap_or(text).trim(),
            is_underlined: false,
        });
    }
    let level = underline_level(next)?;
    let can_be_title = !line.starts_with('.') && line.contains(char::is_alphanumeric);
    let fits = line.chars().count().abs_diff(next.len()) <= 1;
    (can_be_title && fits).then_some(Title {
        level,
        text: line.trim(),
        is_underlined: true,
    })
}

/// `.Text`, which names the next block.
pub(crate) fn is_block_title(line: &str) -> bool {
    let text = line.strip_prefix("..").or_else(|| line.strip_prefix('.'));
    text.is_some_and(|text| text.starts_with(|first| !matches!(first, ' ' | '\t' | '.')))
}

/// A block of one line, after which the next one can start at once.
pub(crate) fn is_break_or_macro(line: &str) -> bool {
    let is_macro = ["image::", "video::", "audio::", "toc::"]
        .iter()
        .any(|name| line.starts_with(name));
    let is_break = ["'''", "<<<", "---", "***", "___", "- - -", "* * *", "_ _ _"].contains(&line);
    is_break || is_macro && line.ends_with(']')
}
