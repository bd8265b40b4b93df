//! The secrets that a text shows by their shape or by the name in front of them.

use std::ops::Range;
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::names::is_ordinary;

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
  | cookie: [\ \t]* [\w.-]+ = ( [^\s;"']{8,} )
  | (?: ^ | \s ) (?: -u | --user ) [\ =] ["']? [^\s:"']+ : ( [^\s"']{4,} )"#;
/// A field or an option, with its value in quotes or bare.
const FIELDS: &str = r#"(?xi-u)
    (?<dashes> -- [a-z-]*? )?
    (?: (?<sure> (?: access | refresh | id | auth | api | session ) [_-]? token
               | client [_-]? secret | (?: api | access | secret | private ) [_-]? key
               | pass (?: word | wd | phrase ) )
      | token | secret )
    (?: \\?["']? [\ \t]* [:=] [\ \t]* | (?<blank> \ ) | > )
    (?: \\?" (?<double> [^\s"\\]+ ) \\?" | ' (?<single> [^\s']+ ) ' | (?<bare> [^\s"'&,;<>\\]+ ) )"#;
const KEY_START: &str = "PRIVATE KEY";
const FRAME: &str = "-----";

static SHAPES: LazyLock<Vec<Regex>> = LazyLock::new(|| compiled(&[TOKENS, HEADERS]));
static FIELD: LazyLock<Vec<Regex>> = LazyLock::new(|| compiled(&[FIELDS]));

fn compiled(patterns: &[&str]) -> Vec<Regex> {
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
    places.extend(fields(text));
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
        || value
            .iter()
            .all(|byte| b"0xX".contains(byte) || !byte.is_ascii_alphanumeric())
}

/// Programs print `token: identifier` and `password = read()` too, so the value must look the part.
fn fields(text: &[u8]) -> Vec<Range<usize>> {
    let mut places = Vec::new();
    for groups in FIELD.iter().flat_map(|field| field.captures_iter(text)) {
        let has = |name| groups.name(name).is_some();
        let found = ["double", "single", "bare"]
            .into_iter()
            .find_map(|name| groups.name(name));
        let Some(found) = found.filter(|_| has("dashes") || !has("blank")) else {
            continue;
        };
        let value = found.as_bytes();
        let has_any = |bytes: &[u8]| value.find_byteset(bytes).is_some();
        let is_code = has("bare") && (has_any(b"([") || value.starts_with(b"-"));
        let is_mixed =
            value.iter().any(u8::is_ascii_digit) && value.iter().any(u8::is_ascii_alphabetic);
        let is_name = has("bare") && has_any(b"._:");
        let looks_secret = is_mixed && value.len() >= 6
            || has("sure") && !has("bare") && !is_ordinary(value)
            || has("sure") && !is_name && value.len() >= 12
            || !is_name && value.len() >= 16;
        if looks_secret && !is_code && !value.starts_with(b"/") && !value.contains_str("://") {
            places.push(found.range());
        }
    }
    places
}

pub(super) fn url_passwords(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    text.find_iter("://").filter_map(|scheme_end| {
        let start = scheme_end + "://".len();
        let rest = &text[start..];
        let authority = &rest[..rest.find_byteset(b"/ \t\r\n\"'<>").unwrap_or(rest.len())];
        let at = authority.rfind_byte(b'@')?;
        let colon = authority[..at].find_byte(b':')?;
        Some(start + colon + 1..start + at)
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
    assert_eq!((SHAPES.len(), FIELD.len()), (2, 1));
}
