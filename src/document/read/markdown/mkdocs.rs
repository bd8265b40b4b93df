//! MkDocs admonitions, tabs and definitions, whose bodies are indented by 4 columns, as list items.
//!
//! A list item whose content starts in column 4 holds the same body. The rewrite keeps the length,
//! so offsets hold, and code is still read from the text as it was.

use std::borrow::Cow;

const ADMONITION: &str = "!!!";
const DETAILS: &str = "???";
const TAB: &str = "===";
const DEFINITION: &str = ":   ";
const MARKERS: [&str; 4] = [ADMONITION, DETAILS, TAB, DEFINITION];
const ITEM: &str = "-   ";

pub(crate) fn to_commonmark(text: &str) -> Cow<'_, str> {
    let mut rewritten = Cow::Borrowed(text);
    for marker in MARKERS {
        for start in memchr::memmem::find_iter(text.as_bytes(), marker) {
            if starts_line(text, start)
                && let Some(length) = opener_length(marker, &text[start..])
            {
                let item = ITEM.to_owned() + &"x".repeat(length - ITEM.len());
                rewritten
                    .to_mut()
                    .replace_range(start..start + length, &item);
            }
        }
    }
    rewritten
}

/// What stands before the body, if `line` opens one.
pub(crate) fn opener(line: &str) -> Option<&str> {
    let marker = MARKERS
        .into_iter()
        .find(|marker| line.starts_with(marker))?;
    opener_length(marker, line)?;
    Some(if marker == DEFINITION { marker } else { line })
}

pub(crate) fn starts_line(text: &str, offset: usize) -> bool {
    let before = text[..offset].trim_end_matches([' ', '\t', '>']);
    before.is_empty() || before.ends_with('\n')
}

/// How much of `text`, which starts with `marker`, must make way for the list item's start.
fn opener_length(marker: &str, text: &str) -> Option<usize> {
    let rest = &text[marker.len()..];
    if marker == DEFINITION {
        return Some(marker.len());
    }
    let flags = rest
        .bytes()
        .take(2)
        .take_while(|byte| b"+!".contains(byte))
        .count();
    let title = rest[flags..].trim_start_matches(' ');
    let length = text.len() - title.len();
    let starts_with_kind = marker != TAB && title.starts_with(char::is_alphabetic);
    if length > marker.len() + flags {
        return (starts_with_kind || title.starts_with('"')).then_some(length);
    }
    // In `!!!note`, the space is left out, so the item takes the first letter too.
    let is_word = title.bytes().take(2).filter(u8::is_ascii_lowercase).count() == 2;
    (starts_with_kind && is_word).then_some(length.max(ITEM.len()))
}
