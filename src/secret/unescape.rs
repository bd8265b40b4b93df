//! Looks for secrets behind percent-encoding, backslash escapes and colours.

use std::ops::Range;

use bstr::ByteSlice;

use crate::syntax::escape;

const ESCAPE: u8 = 0x1b;
/// A line is decoded in overlapping pieces, so that its map of places stays small.
const PIECE_BYTES: usize = 1 << 20;
const OVERLAP_BYTES: usize = 16 << 10;

/// What `search` finds in the lines of `text` that have escapes, once those are decoded.
pub(super) fn find(text: &[u8], search: impl Fn(&[u8]) -> Vec<Range<usize>>) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut done = 0;
    while let Some(first) = text[done..].find_byteset(b"%+\\\x1b") {
        let first = done + first;
        let start = text[done..first]
            .rfind_byte(b'\n')
            .map_or(done, |at| done + at + 1);
        done = text[first..]
            .find_byte(b'\n')
            .map_or(text.len(), |at| first + at);
        for start in (start..done).step_by(PIECE_BYTES) {
            let piece = &text[start..done.min(start + PIECE_BYTES + OVERLAP_BYTES)];
            // In a form's data a plus is a blank, and elsewhere it is itself.
            for plus in [b'+', b' ']
                .into_iter()
                .take(1 + usize::from(piece.contains(&b'+')))
            {
                let (plain, origins) = decoded(piece, plus);
                for place in search(&plain) {
                    found.push(start + origins[place.start]..start + origins[place.end]);
                }
            }
        }
    }
    found
}

/// The plain bytes, and where each starts in `text`, and last where that ends.
fn decoded(text: &[u8], plus: u8) -> (Vec<u8>, Vec<usize>) {
    let mut plain = Vec::new();
    let mut origins = Vec::new();
    let mut at = 0;
    while at < text.len() {
        let used = decode_one(&text[at..], plus, &mut plain);
        origins.resize(plain.len(), at);
        at += used;
    }
    origins.push(at);
    (plain, origins)
}

/// Returns how many bytes it used.
fn decode_one(text: &[u8], plus: u8, plain: &mut Vec<u8>) -> usize {
    let number = |digits: &[u8]| u32::from_str_radix(digits.to_str().ok()?, 16).ok();
    match text {
        [b'%', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {
            plain.extend(number(&[*high, *low]).map(|byte| byte as u8));
            3
        }
        [b'\\', b'u', a, b, c, d, ..] => {
            let character = number(&[*a, *b, *c, *d]).and_then(char::from_u32);
            plain.extend(character.unwrap_or('?').encode_utf8(&mut [0; 4]).bytes());
            6
        }
        [b'\\', mark, ..] if mark.is_ascii_punctuation() || *mark == b' ' => {
            plain.push(*mark);
            2
        }
        [b'\\', rest @ ..] => 1 + escape::decode_one(rest, plain),
        [ESCAPE, b'[', rest @ ..] => {
            let is_parameter = |byte: &&u8| byte.is_ascii_digit() || **byte == b';';
            text.len()
                .min(3 + rest.iter().take_while(is_parameter).count())
        }
        [byte, ..] => {
            plain.push(if *byte == b'+' { plus } else { *byte });
            1
        }
        [] => 0,
    }
}
