//! Files of variables, such as `.env`.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::shapes::compiled;

const ASSIGNMENT: &str = r#"(?xm-u) ^ (?: \xef\xbb\xbf )? [\ \t]* (?: export \ + )?
    ( [A-Za-z_]\w* ) [\ \t]* = [\ \t]*
    (?: " ( (?: [^"\\] | \\. )* ) " | ' ( [^']* ) ' | ( \S* (?: \ + [^\s\#] \S* )* ) )"#;
const EXAMPLES: [&str; 4] = ["example", "sample", "template", "dist"];

static PATTERN: LazyLock<Vec<Regex>> = LazyLock::new(|| compiled(&[ASSIGNMENT]));

/// Whether a file of this name holds real values.
pub(crate) fn is_environment_file(name: &OsStr) -> bool {
    let name = name.as_bytes();
    (name.starts_with(b".env") || name.ends_with(b".env"))
        && !EXAMPLES.iter().any(|word| name.contains_str(word))
}

/// Nothing is expanded.
pub(crate) fn assignments(text: &[u8]) -> Vec<(OsString, OsString)> {
    let pairs = PATTERN[0].captures_iter(text).filter_map(|groups| {
        let texts = groups.iter().skip(1).flatten();
        let mut texts = texts.map(|group| OsString::from_vec(group.as_bytes().to_vec()));
        texts.next().zip(texts.next())
    });
    // `$OTHER` and `$(command)` are no values.
    let is_value = |(_, value): &(_, OsString)| !value.as_bytes().starts_with(b"$");
    pairs.filter(is_value).collect()
}
