//! The backslash escapes of ` (esc)` lines and `$'...'` words.

use std::fmt::Write;

pub(crate) const SUFFIX: &str = " (esc)";
pub(crate) const NO_EOL: &str = " (no-eol)";

/// Decodes the escape at the start of `rest` (which follows a backslash) into `out`. Returns the
/// bytes used.
pub(crate) fn decode_one(rest: &[u8], out: &mut Vec<u8>) -> usize {
    let number = |skip: usize, radix: u32, most: usize| {
        let digits = rest[skip..]
            .iter()
            .take(most)
            .map_while(|&byte| char::from(byte).to_digit(radix));
        digits.fold((0u32, 0), |(value, count), digit| {
            (value * radix + digit, count + 1)
        })
    };
    let (byte, used) = match rest.first() {
        Some(b'n') => (b'\n', 1),
        Some(b't') => (b'\t', 1),
        Some(b'r') => (b'\r', 1),
        Some(b'a') => (7, 1),
        Some(b'b') => (8, 1),
        Some(b'v') => (11, 1),
        Some(b'f') => (12, 1),
        Some(b'e' | b'E') => (27, 1),
        Some(&same @ (b'\\' | b'\'' | b'"')) => (same, 1),
        Some(b'x') if rest.get(1).is_some_and(u8::is_ascii_hexdigit) => {
            let (value, count) = number(1, 16, 2);
            (value as u8, count + 1)
        }
        Some(b'0'..=b'7') => {
            let (value, count) = number(0, 8, 3);
            (value as u8, count)
        }
        _ => (b'\\', 0),
    };
    out.push(byte);
    used
}

pub(crate) fn decode(text: &[u8]) -> Vec<u8> {
    let mut out = Vec::with_capacity(text.len());
    let mut rest = text;
    while let Some((&byte, after)) = rest.split_first() {
        rest = after;
        if byte == b'\\' {
            rest = &rest[decode_one(rest, &mut out)..];
        } else {
            out.push(byte);
        }
    }
    out
}

pub(crate) fn encode(bytes: &[u8]) -> String {
    let mut out = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            match character {
                '\\' => out.push_str("\\\\"),
                '\n' => out.push_str("\\n"),
                '\t' => out.push_str("\\t"),
                '\r' => out.push_str("\\r"),
                _ if character.is_control() => {
                    out.push_str(&hex(character.encode_utf8(&mut [0; 4]).as_bytes()))
                }
                _ => out.push(character),
            }
        }
        out.push_str(&hex(chunk.invalid()));
    }
    out
}

pub(crate) fn hex(bytes: &[u8]) -> String {
    bytes.iter().fold(String::new(), |mut out, byte| {
        let _ = write!(out, "\\x{byte:02x}");
        out
    })
}

#[cfg(test)]
mod tests {
    use super::{decode, encode};

    #[test]
    fn every_byte_survives() {
        let bytes: Vec<u8> = (0..=255).chain("é\\n\u{85}".bytes()).collect();
        assert_eq!(decode(encode(&bytes).as_bytes()), bytes);
    }

    #[test]
    fn an_unknown_escape_is_text() {
        assert_eq!(decode(br"\q\033\x\"), b"\\q\x1b\\x\\");
    }
}
