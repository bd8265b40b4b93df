//! Characters that web pages and word processors leave in text, and that nobody sees.

/// Those without any width.
fn is_invisible(character: char) -> bool {
    matches!(
        character,
        '\u{ad}'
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

pub(crate) fn text_as_seen(text: &str) -> String {
    text.chars().filter_map(as_seen).collect()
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
