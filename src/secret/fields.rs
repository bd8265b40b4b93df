//! The values of fields and options whose names announce a secret.

use std::ops::Range;
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::names::{self, Hint, generated_parts, is_mixed, is_ordinary};
use super::shapes::compiled;

/// The end of a name that may be such a one, and what stands before its value.
const START: &str = r#"(?xi-u)
    (?: token | secret | pass | pw | cred | key | auth | pat | jwt | cookie | webhook ) [\w-]{0,40}
    (?: \\?["']? [\ \t]* [:=] [\ \t]* | [\ >] )"#;
/// In quotes or bare.
const VALUE: &str = r#"(?x-u) ^
    (?: " ( (?: [^"\\\n] | \\. )+ ) " | \\" ( [^"\\\n]+ ) \\" | ' ( [^'\n]+ ) ' | [^\s"'<>\\]+ )"#;
/// A password may have these marks itself, so there they end it only before another field.
const NEXT_FIELD: &str = r"(?-u)[&,;](?:$|[\w-]+[=:])";
const LONGEST_NAME: usize = 80;
const LONGEST_VALUE: usize = 16 << 10;
/// With a number, these look like a password.
const ALGORITHMS: [&str; 10] = [
    "sha", "md", "base", "aes", "rsa", "ed", "utf", "oauth", "blake", "0x",
];

static PATTERNS: LazyLock<Vec<Regex>> = LazyLock::new(|| compiled(&[START, VALUE, NEXT_FIELD]));

pub(super) fn find(text: &[u8]) -> Vec<Range<usize>> {
    let starts = PATTERNS[0].find_iter(text);
    starts
        .filter_map(|start| secret_after(text, start.range()))
        .collect()
}

fn secret_after(text: &[u8], start: Range<usize>) -> Option<Range<usize>> {
    let is_in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_-".contains(byte);
    let before = text[..start.start].iter().rev().take(LONGEST_NAME);
    let head = &text[start.start - before.take_while(is_in_name).count()..start.end];
    let (name, mark) = head.split_at(head.iter().take_while(is_in_name).count());
    if mark == b" " && !name.starts_with(b"--") {
        return None;
    }
    let hint = names::hint(name.to_str().ok()?)?;
    let rest = &text[start.end..text.len().min(start.end + LONGEST_VALUE)];
    let groups = PATTERNS[1].captures(rest)?;
    let quoted = groups.iter().skip(1).flatten().next();
    let mut place = quoted.or(groups.get(0))?.range();
    if quoted.is_none() {
        let value = &rest[place.clone()];
        let end = match hint {
            Hint::Sure | Hint::Strong => PATTERNS[2].find(value).map(|next| next.start()),
            _ => value.find_byteset(b"&,;"),
        };
        place.end = end.unwrap_or(place.end);
    }
    let value = &rest[place.clone()];
    let is_literal = quoted.is_some() || mark == b"=" && !name.iter().any(u8::is_ascii_lowercase);
    // An element needs its end, and `key_type == x` or `${token:-x}` assign nothing.
    let is_field = match mark {
        b">" => {
            rest[place.end..].starts_with(b"</") && text[..start.end - head.len()].ends_with(b"<")
        }
        // A header has several, each with its name.
        b": " if name.to_ascii_lowercase().ends_with(b"cookie") => !value.contains(&b'='),
        b" " | b":" => quoted.is_some() || !matches!(value.first(), Some(b'-' | b':' | b'=')),
        _ => !rest.starts_with(b"="),
    };
    let is_code = quoted.is_none() && is_code(value, mark.starts_with(b" ") && mark != b" ");
    (is_field && !is_code && looks_secret(value, hint, is_literal))
        .then_some(start.end + place.start..start.end + place.end)
}

/// `is_spaced` says that it follows `name =`, as in most programs.
fn is_code(value: &[u8], is_spaced: bool) -> bool {
    let has_any = |bytes: &[u8]| value.find_byteset(bytes).is_some();
    let opens = value.last().is_some_and(|last| b"([".contains(last));
    let is_name = is_spaced && has_any(b"._") && generated_parts(value).next().is_none();
    is_name
        || value.starts_with(b"`")
        || has_any(b"([") && (opens || has_any(b")]") || !is_mixed(value))
}

/// Programs print `token: identifier` and `key: value` too, so the value must look the part.
/// `is_literal` says that it cannot be a name in a program.
fn looks_secret(value: &[u8], hint: Hint, is_literal: bool) -> bool {
    let has_any = |bytes: &[u8]| value.find_byteset(bytes).is_some();
    let top = value.split_str("/").nth(1).unwrap_or_default();
    let is_path = value
        .find_byteset(b"/")
        .is_some_and(|at| matches!(&value[..at], b"" | b"." | b".." | b"~") && !is_mixed(top));
    let is_algorithm = ALGORITHMS.iter().any(|name| {
        let rest = value.strip_prefix(name.as_bytes()).unwrap_or_default();
        value.len() <= 10 && rest.first().is_some_and(u8::is_ascii_digit)
    });
    // As in `read -p "Password: " x; echo "y"`, a closing quote may seem to open.
    let is_prose = has_any(b" \t") && (hint < Hint::Sure || value.trim_ascii() != value);
    let is_variable = value.starts_with(b"\\\"$") || value.contains_str("${");
    if is_path
        || is_variable
        || is_algorithm
        || is_prose
        || is_ordinary(value)
        || value.contains_str("://")
    {
        return false;
    }
    let is_word = !is_literal && has_any(b"._:") || !value.iter().any(u8::is_ascii_alphabetic);
    let (mixed, plain) = match hint {
        Hint::Sure if is_literal || has_any(b"!@#%^&*") => return true,
        Hint::Sure => (6, 12),
        Hint::Strong => (6, 16),
        Hint::Fair => (12, 24),
        Hint::Faint => {
            return generated_parts(value).any(|part| 2 * part.len() > value.len().min(40));
        }
    };
    is_mixed(value) && value.len() >= mixed || !is_word && value.len() >= plain
}
