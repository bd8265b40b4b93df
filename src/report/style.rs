//! Colours by role, and text from outside made safe to show.

use std::fmt::Display;
use std::path::Path;

use anstyle::{AnsiColor, Style};

pub(crate) const FAILURE: Style = AnsiColor::Red.on_default().bold();
pub(crate) const SUCCESS: Style = AnsiColor::Green.on_default().bold();
pub(crate) const WARNING: Style = AnsiColor::Yellow.on_default().bold();
pub(crate) const GUTTER: Style = AnsiColor::Blue.on_default().bold();
pub(crate) const EXPECTED: Style = AnsiColor::Red.on_default();
pub(crate) const ACTUAL: Style = AnsiColor::Green.on_default();
pub(crate) const STRONG: Style = Style::new().bold();
pub(crate) const FAINT: Style = Style::new().dimmed();

const LONGEST_HEADLINE: usize = 200;

pub(crate) fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

/// `text` without its colours.
pub(crate) fn plain(text: &str) -> String {
    anstream::adapter::strip_str(text).to_string()
}

fn is_invisible(character: char) -> bool {
    let is_odd_space = character.is_whitespace() && character != ' ';
    // The soft hyphen, zero-width characters and marks of direction.
    let is_formatting = matches!(
        character,
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}'
    );
    let is_forbidden_in_xml = matches!(character, '\u{fffe}' | '\u{ffff}');
    character.is_control() || is_odd_space || is_formatting || is_forbidden_in_xml
}

/// One line in which nothing hides, and nothing acts on a terminal or breaks XML.
pub(crate) fn visible(bytes: impl AsRef<[u8]>) -> String {
    let mut text = String::new();
    for chunk in bytes.as_ref().utf8_chunks() {
        for character in chunk.valid().chars() {
            match character {
                '\t' | '\n' | '\r' => text.extend(character.escape_default()),
                '\0'..='\x1f' | '\x7f' => text += &format!("\\x{:02x}", u32::from(character)),
                _ if is_invisible(character) => text.extend(character.escape_unicode()),
                _ => text.push(character),
            }
        }
        for byte in chunk.invalid() {
            text += &format!("\\x{byte:02x}");
        }
    }
    text
}

pub(crate) fn path(path: &Path) -> String {
    visible(path.as_os_str().as_encoded_bytes())
}

/// The first line of `text`, cut to a readable length.
pub(crate) fn headline(text: &str) -> String {
    let first_line = text.lines().next().unwrap_or_default();
    let kept: String = first_line.chars().take(LONGEST_HEADLINE).collect();
    if kept.len() < text.trim_end().len() {
        visible(&kept) + " …"
    } else {
        visible(&kept)
    }
}

#[cfg(test)]
mod tests {
    use super::{headline, visible};

    #[test]
    fn nothing_stays_invisible() {
        assert_eq!(
            visible(b"a\tb\x1b[1m\xff \xc2\xa0\xc3\xa9\n"),
            r"a\tb\x1b[1m\xff \u{a0}é\n"
        );
    }

    #[test]
    fn a_headline_shows_that_it_was_cut() {
        assert_eq!(headline("one\n"), "one");
        assert_eq!(headline("one\ntwo"), "one …");
        assert_eq!(headline(&"é".repeat(201)), "é".repeat(200) + " …");
    }
}
