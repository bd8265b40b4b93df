//! Cram's lines: how it writes output, and what an expected one means.

use std::borrow::Cow;
use std::io::Write;

use super::python;
use crate::expect::meaning::{self, Extent, GLOB, Meaning, REGEX};
use crate::expect::regexes::Regex;
use crate::expect::replace::Span;
use crate::syntax::escape::{self, NO_EOL};

fn needs_escape(byte: u8) -> bool {
    !(0x20..=0x7e).contains(&byte)
}

/// The lines that cram writes for this output and status.
pub(super) fn render(output: &[u8], status: u8) -> Cow<'_, [u8]> {
    let is_plain = output
        .iter()
        .all(|&byte| byte == b'\n' || !needs_escape(byte));
    if is_plain && status == 0 && output.last().is_none_or(|last| *last == b'\n') {
        return Cow::Borrowed(output);
    }
    let mut rendered = Vec::with_capacity(output.len());
    let mut rest = output;
    while !rest.is_empty() {
        let end = match memchr::memchr2(b'\n', b'\r', rest) {
            Some(at) if rest[at..].starts_with(b"\r\n") => at + 2,
            Some(at) => at + 1,
            None => rest.len(),
        };
        render_line(&rest[..end], &mut rendered);
        rest = &rest[end..];
    }
    if status != 0 {
        rendered.extend(format!("[{status}]\n").bytes());
    }
    Cow::Owned(rendered)
}

fn render_line(whole: &[u8], rendered: &mut Vec<u8>) {
    let line = whole.strip_suffix(b"\n").unwrap_or(whole);
    let is_escaped = line.iter().any(|&byte| needs_escape(byte));
    if is_escaped {
        push_escaped(line, rendered);
    } else {
        rendered.extend(line);
    }
    if line.len() == whole.len() {
        rendered.extend(NO_EOL.bytes());
    }
    if is_escaped {
        rendered.extend(escape::SUFFIX.bytes());
    }
    rendered.push(b'\n');
}

fn push_escaped(bytes: &[u8], rendered: &mut Vec<u8>) {
    for &byte in bytes {
        match byte {
            b'\\' => rendered.extend(br"\\"),
            b'\t' => rendered.extend(br"\t"),
            b'\r' => rendered.extend(br"\r"),
            // Writing to a vector cannot fail.
            _ if needs_escape(byte) => _ = write!(rendered, "\\x{byte:02x}"),
            _ => rendered.push(byte),
        }
    }
}

pub(crate) fn escaped(bytes: &[u8]) -> Vec<u8> {
    let mut rendered = Vec::new();
    push_escaped(bytes, &mut rendered);
    rendered
}

/// The line without ` (esc)`, and with Python's byte escapes decoded, if it has that suffix.
pub(crate) fn decoded(line: &[u8]) -> Cow<'_, [u8]> {
    let Some(mut rest) = line.strip_suffix(escape::SUFFIX.as_bytes()) else {
        return Cow::Borrowed(line);
    };
    let mut bytes = Vec::with_capacity(rest.len());
    while let Some((&byte, after)) = rest.split_first() {
        rest = after;
        // Python has the shell's escapes, but for `\e`.
        if byte == b'\\' && !matches!(rest.first(), Some(b'e' | b'E')) {
            rest = &rest[escape::decode_one(rest, &mut bytes)..];
        } else {
            bytes.push(byte);
        }
    }
    Cow::Owned(bytes)
}

/// The pattern that the last suffix of an expected line makes it.
pub(crate) fn meaning(written: &str) -> Option<Meaning> {
    if let Some(glob) = written.strip_suffix(GLOB) {
        return Some(meaning::glob(&[Span::Page(glob)], Extent::WholeLine));
    }
    Some(match python::translate(written.strip_suffix(REGEX)?) {
        Ok(source) => Meaning::IndentedRegex(python::INDENT, Regex::backtracking(source)),
        Err(error) => Meaning::Invalid(error.to_string()),
    })
}
