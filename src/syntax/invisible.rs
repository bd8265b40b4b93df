//! Characters that web pages and word processors leave in text, and that nobody sees.

use std::borrow::Cow;

/// Those without any width.
fn is_invisible(character: char) -> bool {
    matches!(
        character,
        '\u{ad}'
            | '\u{34f}'
            | '\u{61c}'
            | '\u{180e}'
            | '\u{200b}'..='\u{200f}'
            | '\u{202a}'..='\u{202e}'
            | '\u{2060}'..='\u{2069}'
            | '\u{feff}'
    )
}

/// What a reader takes the character for: nothing, a plain space, or itself.
pub(crate) fn as_seen(character: char) -> Option<char> {
    match character {
        _ if is_invisible(character) => None,
        _ if character.is_whitespace() && !character.is_ascii() => Some(' '),
        _ => Some(character),
    }
}

/// Text as a reader sees it.
pub(crate) fn text_as_seen(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || text.chars().all(|one| as_seen(one) == Some(one)) {
        Cow::Borrowed(text)
    } else {
        Cow::Owned(text.chars().filter_map(as_seen).collect())
    }
}

/// Whether the character is white space of any kind, or has no width.
pub(crate) fn is_blank(character: char) -> bool {
    character.is_whitespace() || is_invisible(character)
}

/// What is left of `text`, as it is written, once `strip` has cut the start off what is seen of it.
pub(crate) fn strip_seen(text: &str, strip: impl Fn(&str) -> Option<&str>) -> Option<&str> {
    let Cow::Owned(seen) = text_as_seen(text) else {
        return strip(text);
    };
    let cut = seen[..seen.len() - strip(&seen)?.len()].chars().count();
    let mut rest = text.chars();
    let visible = rest.by_ref().filter_map(as_seen);
    visible.take(cut).for_each(drop);
    Some(rest.as_str())
}

/// Words as a reader sees them. What is quoted stays, so that such a character can still be meant.
pub(crate) fn words_as_seen(text: &str) -> String {
    let mut open_quote = None;
    let seen = text.chars().filter_map(|character| {
        match open_quote {
            Some(quote) if quote == character => open_quote = None,
            Some(_) => return Some(character),
            None if matches!(character, '"' | '\'') => open_quote = Some(character),
            None => {}
        }
        as_seen(character)
    });
    seen.collect()
}
