//! The secrets that a text shows by their shape or by the name in front of them.

use std::ops::Range;
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::fields;
use super::names::{generated_parts, is_zeros};

/// The group is the secret. What stands before it only says whose token it is.
const TOKENS: &str = r"(?x-u) \b
    (?: (?: gh[pousr]_ | github_pat_ | glpat- | xox[abeprs]- | [rs]k_(?:live|test)_ | sk-(?:ant|proj)-
          | pypi-Ag | do[opr]_v1_ | shp(?:at|ss)_ | hv[bs]\. | ya29\. | dckr_pat_ | AGE-SECRET-KEY- )
        ( [\w-]{16,} )
      | (?: npm_ | hf_ | sk- ) ( [A-Za-z0-9]{30,} )
      | (?: AKIA | ASIA ) ( [A-Z0-9]{16} ) \b
      | AIza ( [\w-]{35} )
      | SG\. ( [\w-]{16,} \. [\w-]{16,} )
      | eyJ ( [\w-]{8,} \. eyJ [\w-]{8,} \. [\w-]* )
      | hooks\.slack\.com/services/ ( [\w/]{20,} ) )";
const HEADERS: &str = r#"(?xi-u)
    authorization \\?["']? [\ \t]* [:=] [\ \t]* \\?["']? (?: [a-z0-9-]+ \ + )? ( [\w.~+/=-]{8,} )
  | \b bearer \ + ( [\w.~+/=-]* [0-9] [\w.~+/=-]{7,} )
  | \t (?: TRUE | FALSE ) \t \d+ \t \S+ \t ( \S{8,} )  # A cookie jar
  | \b (?: (?: machine \s+ \S+ | default ) \s+ login \s+ \S+ | machine \s+ \S+\.\w+ )
    \s+ password \s+ ( \S{4,} )  # .netrc
  | (?: ^ | \s ) (?: -u | --user ) [\ =] ["']? [^\s:"']+ : ( [^\s"']{4,} )"#;
/// In `Set-Cookie`, only attributes follow the first.
const COOKIES: &str = r#"(?xi-u)
    set-cookie: [\ \t]* [\w.-]+ = [^\s;"'\\]* | cookie: (?: [\ \t;]* [\w.-]+ = [^\s;"'\\]* )+"#;
const SHORTEST_COOKIE: usize = 8;
const LONGEST_LOGIN: usize = 4096;
const KEY_START: &str = "PRIVATE KEY";
const FRAME: &str = "-----";

static SHAPES: LazyLock<Vec<Regex>> = LazyLock::new(|| compiled(&[TOKENS, HEADERS]));
static COOKIE: LazyLock<Vec<Regex>> = LazyLock::new(|| compiled(&[COOKIES]));

pub(super) fn compiled(patterns: &[&str]) -> Vec<Regex> {
    patterns
        .iter()
        .flat_map(|pattern| Regex::new(pattern))
        .collect()
}

/// In any order.
pub(super) fn find(text: &[u8], patterns: &[Regex]) -> Vec<Range<usize>> {
    let mut places = Vec::new();
    for groups in SHAPES.iter().flat_map(|shape| shape.captures_iter(text)) {
        places.extend(groups.iter().skip(1).flatten().map(|group| group.range()));
    }
    places.extend(fields::find(text));
    places.extend(cookies(text));
    places.extend(url_passwords(text));
    places.retain(|place| !is_stand_in(&text[place.clone()]));
    places.extend(private_keys(text));
    for pattern in patterns {
        places.extend(pattern.find_iter(text).map(|found| found.range()));
    }
    places.retain(|place| !place.is_empty());
    places
}

/// Whether a value only marks where a secret would be.
fn is_stand_in(value: &[u8]) -> bool {
    value.first().is_some_and(|first| b"$<{[(*".contains(first))
        || value.contains_str("...")
        || is_zeros(value)
        || value
            .iter()
            .all(|byte| b"0xX".contains(byte) || !byte.is_ascii_alphanumeric())
}

fn cookies(text: &[u8]) -> Vec<Range<usize>> {
    let mut places = Vec::new();
    // Most texts need no further pass.
    if !text.contains_str("ookie:") && !text.contains_str("OOKIE:") {
        return places;
    }
    for header in COOKIE.iter().flat_map(|cookie| cookie.find_iter(text)) {
        let mut end = header.start();
        for cookie in header.as_bytes().split_str(";") {
            end += cookie.len();
            let (_, value) = cookie.split_once_str("=").unwrap_or_default();
            places.extend((value.len() >= SHORTEST_COOKIE).then_some(end - value.len()..end));
            end += 1;
        }
    }
    places
}

/// A token may stand in the user's place.
pub(super) fn url_passwords(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    text.find_iter("://").filter_map(|scheme_end| {
        let start = scheme_end + "://".len();
        let rest = &text[start..text.len().min(start + LONGEST_LOGIN)];
        let url = &rest[..rest.find_byteset(b" \t\r\n\"'<>").unwrap_or(rest.len())];
        let authority = url.split_str("/").next()?;
        // What follows the colon is a password with a slash, unless it is a port.
        let has_slash = authority.split_once_str(":").is_some_and(|(user, port)| {
            !user.starts_with(b"[") && port.first().is_some_and(u8::is_ascii_alphabetic)
        });
        let at = authority.rfind_byte(b'@');
        let login = &url[..at.or(url.find_byte(b'@').filter(|_| has_slash))?];
        let (user, password) = login.split_once_str(":").unwrap_or((login, b""));
        let is_token =
            matches!(password, b"" | b"x-oauth-basic") && generated_parts(user).next().is_some();
        Some(if is_token {
            start..start + user.len()
        } else {
            start + login.len() - password.len()..start + login.len()
        })
    })
}

/// Each line between the frames of a PEM private key, also where JSON has `\n` for the breaks. A
/// key that is cut off ends with its last such line.
fn private_keys(text: &[u8]) -> Vec<Range<usize>> {
    let mut places = Vec::new();
    let mut at = 0;
    while let Some(start) = text[at..].find(KEY_START) {
        let is_opening = text[at..at + start]
            .rsplit_str(FRAME)
            .next()
            .is_some_and(|name| name.starts_with(b"BEGIN"));
        at += start + KEY_START.len();
        if !is_opening {
            continue;
        }
        let rest = &text[at..];
        at += rest
            .find(FRAME)
            .filter(|end| *end <= " BLOCK".len())
            .map_or(0, |end| end + FRAME.len());
        while let Some(line) = next_key_line(text, at) {
            at = line.end;
            places.push(line);
        }
    }
    places
}

/// The next run of base64, past any indentation, prefix or header, unless the key ends first.
fn next_key_line(text: &[u8], mut at: usize) -> Option<Range<usize>> {
    const LONGEST_GAP: usize = 200;
    const SHORTEST_LINE: usize = 12;
    let is_digit = |byte: &&u8| byte.is_ascii_alphanumeric() || b"+/=".contains(byte);
    let limit = text.len().min(at + LONGEST_GAP);
    let mut last_short = None;
    while at < limit {
        let rest = &text[at..];
        if rest.starts_with(FRAME.as_bytes()) {
            return last_short;
        }
        let length = rest.iter().take_while(is_digit).count();
        if length >= SHORTEST_LINE {
            return Some(at..at + length);
        }
        if length > 0 {
            last_short = Some(at..at + length);
        }
        at += if rest.starts_with(b"\\") {
            2
        } else {
            length.max(1)
        };
    }
    None
}

#[test]
fn every_pattern_compiles() {
    assert_eq!((SHAPES.len(), COOKIE.len()), (2, 1));
}
