//! The links in what CommonMark takes for prose: bare URLs, which GitHub makes links, and
//! `[text](a b.md)`, which was meant as one.
//!
//! Both are read from the source, since the parser cuts them at each `_` and `*`.

use std::ops::Range;

use crate::document::model::Link;

/// How far the text and the target of a link are looked for, which keeps the time linear.
const REACH: usize = 500;

/// The links that start in the piece `prose` of `text`, with their places. They have no lines yet.
pub(super) fn find(text: &str, prose: Range<usize>) -> Vec<(Range<usize>, Link)> {
    let mut links: Vec<(Range<usize>, Link)> = Vec::new();
    let bytes = text.as_bytes().get(prose.clone()).unwrap_or_default();
    for found in memchr::memchr3_iter(b']', b':', b'.', bytes) {
        let offset = prose.start + found;
        if links.last().is_none_or(|(last, _)| last.end <= offset) {
            links.extend(with_space(text, offset).or_else(|| bare_url(text, offset)));
        }
    }
    links
}

/// `mark` is the place of the colon of `http:`, or of the dot of `www.`.
fn bare_url(text: &str, mark: usize) -> Option<(Range<usize>, Link)> {
    let (before, after) = text.split_at(mark);
    let start = before
        .trim_end_matches(|last: char| last.is_ascii_alphabetic())
        .len();
    let starts_word = || {
        let previous = text[..start].chars().next_back();
        previous.is_none_or(|previous| previous.is_whitespace() || "*_~(".contains(previous))
    };
    let (scheme, host) = match &text[start..mark] {
        "http" | "https" => ("", after.strip_prefix("://")?),
        "www" if starts_word() => ("http://", after.strip_prefix('.')?),
        _ => return None,
    };
    if !host.starts_with(char::is_alphanumeric) {
        return None;
    }
    let ends = |next: char| next.is_whitespace() || "<|`".contains(next);
    let url = without_punctuation(text[start..].split(ends).next()?);
    let link = Link {
        destination: format!("{scheme}{}", url.replace('\\', "")),
        ..Link::default()
    };
    Some((start..start + url.len(), link))
}

/// What ends a sentence, or closes a bracket from before the URL, is no part of it.
fn without_punctuation(mut url: &str) -> &str {
    let mut unopened = url
        .matches([')', ']'])
        .count()
        .saturating_sub(url.matches(['(', '[']).count());
    loop {
        url = url.trim_end_matches(|last| "?!.,:;*_~'\"\\".contains(last));
        match url.strip_suffix([')', ']']) {
            Some(shorter) if unopened > 0 => url = shorter,
            _ => return url,
        }
        unopened -= 1;
    }
}

/// `bracket` is the place of the `]` that ends the link's text.
fn with_space(text: &str, bracket: usize) -> Option<(Range<usize>, Link)> {
    let after = text[bracket..].strip_prefix("](")?;
    let mut depth = 1;
    let mut line = after.bytes().take(REACH).take_while(|byte| *byte != b'\n');
    let length = line.position(|byte| {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        depth == 0
    })?;
    let mut behind = text[..bracket].bytes().rev().take(REACH);
    let opener = bracket - 1 - behind.position(|byte| byte == b'[' || byte == b']')?;
    // `calls[i](a, b.c)` is prose.
    let is_prose = text[..opener]
        .ends_with(|last: char| last.is_ascii_alphanumeric() || last == '\\')
        || text[..bracket].ends_with('\\')
        || text[opener..].starts_with(']');
    let written = after[..length].trim();
    let target = match written
        .strip_suffix('"')
        .and_then(|rest| rest.rsplit_once(" \""))
    {
        Some((target, _title)) => target.trim_end(),
        None => written,
    };
    (!is_prose && target.contains(' ') && reads_as_target(target)).then(|| {
        let link = Link {
            destination: target.to_owned(),
            is_image: text[..opener].ends_with('!'),
            has_bare_space: true,
            ..Link::default()
        };
        (opener..bracket + length + 3, link)
    })
}

/// Tells a target from a remark in brackets.
fn reads_as_target(text: &str) -> bool {
    const STARTS: [&str; 8] = ["./", "../", "/", "#", "http://", "https://", "{{", "{%"];
    let path = text.split(['#', '?']).next().unwrap_or_default();
    let (_, extension) = path.rsplit_once('.').unwrap_or_default();
    let is_extension = extension.starts_with(|first: char| first.is_ascii_alphabetic())
        && extension.bytes().all(|byte| byte.is_ascii_alphanumeric());
    is_extension || STARTS.iter().any(|start| text.starts_with(start))
}
