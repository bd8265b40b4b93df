//! Colours by role, and text from outside made safe to show.

use std::fmt::{Display, Write};
use std::path::Path;

use anstyle::{AnsiColor, Style};

pub const FAILURE: Style = AnsiColor::Red.on_default().bold();
pub const SUCCESS: Style = AnsiColor::Green.on_default().bold();
pub const WARNING: Style = AnsiColor::Yellow.on_default().bold();
pub const GUTTER: Style = AnsiColor::Blue.on_default().bold();
pub const EXPECTED: Style = AnsiColor::Red.on_default();
pub const ACTUAL: Style = AnsiColor::Green.on_default();
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();

pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

pub fn plain(text: &str) -> String {
    anstream::adapter::strip_str(text).to_string()
}

fn is_invisible(character: char) -> bool {
    character.is_control()
        || character.is_whitespace() && character != ' '
        || matches!(character, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}')
        || matches!(character, '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// One line in which nothing hides, and nothing acts on a terminal or breaks XML.
pub fn visible(bytes: impl AsRef<[u8]>) -> String {
    let mut text = String::new();
    for chunk in bytes.as_ref().utf8_chunks() {
        for character in chunk.valid().chars() {
            let _ = match character {
                '\t' | '\n' | '\r' => write!(text, "{}", character.escape_default()),
                '\0'..='\x1f' | '\x7f' => write!(text, "\\x{:02x}", u32::from(character)),
                _ if is_invisible(character) => write!(text, "{}", character.escape_unicode()),
                _ => write!(text, "{character}"),
            };
        }
        chunk
            .invalid()
            .iter()
            .for_each(|byte| text += &format!("\\x{byte:02x}"));
    }
    text
}

pub fn path(path: &Path) -> String {
    visible(path.as_os_str().as_encoded_bytes())
}

/// The first line of `text`, cut to a readable length.
pub fn headline(text: &str) -> String {
    const LONGEST: usize = 200;
    let line: String = text
        .lines()
        .next()
        .unwrap_or_default()
        .chars()
        .take(LONGEST)
        .collect();
    visible(&line)
        + if line.len() < text.trim_end().len() {
            " …"
        } else {
            ""
        }
}

#[cfg(test)]
mod tests {
    #[test]
    fn nothing_stays_invisible() {
        assert_eq!(
            super::visible(b"a\tb\x1b[1m\xff \xc2\xa0\xc3\xa9\n"),
            r"a\tb\x1b[1m\xff \u{a0}é\n"
        );
    }
}
