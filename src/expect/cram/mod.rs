//! Cram's comparison: output is rendered as cram would write it, and then matched line for line.

mod python;

use std::borrow::Cow;
use std::io::Write;

use bstr::ByteSlice;

use super::pattern::{self, Extent, GLOB, Meaning, Pattern, REGEX};
use super::regexes::Regex;
use super::replace::Span;
use super::screen::{Line, split_lines};
use super::spelling::{self, Part};
use super::{
    Actual, Claim, Destination, Diff, Expected, Judgement, Mode, NewLine, Rules, TooManyLines,
    Verdict, rewrite,
};
use crate::syntax::{escape, session};

const NO_EOL: &str = " (no-eol)";

pub(crate) fn judge(claim: &Claim, actual: &Actual) -> Judgement {
    let rules = &Rules::new(Mode::Cram);
    let text = text_of(claim);
    let rendered = render(actual.output, actual.status);
    let mut judgement = Judgement {
        verdict: Expected::new(&text, rules).check(&rendered),
        wanted_status: None,
        compared: true,
        is_status_tolerable: false,
    };
    if judgement.verdict == Verdict::Mismatch
        && let Some(wrong) = wrong_status(&text, &rendered, actual.status, rules)
    {
        judgement.wanted_status = Some(wrong.wanted);
        judgement.verdict =
            Expected::new(wrong.other_lines, rules).check(&render(actual.output, 0));
    }
    judgement
}

pub(crate) fn diff(claim: &Claim, actual: &Actual) -> Diff {
    let rules = &Rules::new(Mode::Cram);
    Expected::new(&text_of(claim), rules).diff(&render(actual.output, actual.status))
}

pub(crate) fn rewrite(
    claim: &Claim,
    actual: &Actual,
    destination: &Destination,
) -> Result<Vec<NewLine>, TooManyLines> {
    let rules = &Rules::new(Mode::Cram);
    let rendered = render(actual.output, actual.status);
    let text = text_of(claim);
    let rewrite = rewrite::rewrite(&Expected::new(&text, rules), &rendered, destination)?;
    Ok(rewrite.lines)
}

/// To cram, `[N]` is a line like any other.
fn text_of<'a>(claim: &Claim<'a>) -> Cow<'a, str> {
    match claim.status {
        Some(status) => Cow::Owned(format!("{}[{status}]\n", claim.text)),
        None => Cow::Borrowed(claim.text),
    }
}

struct WrongStatus<'a> {
    wanted: u8,
    /// The expected lines that are about output.
    other_lines: &'a str,
}

/// Tells a wrong status from a wrong output, since `--update` treats them differently.
fn wrong_status<'a>(
    text: &'a str,
    rendered: &[u8],
    status: u8,
    rules: &Rules,
) -> Option<WrongStatus<'a>> {
    let body = text.strip_suffix('\n').unwrap_or(text);
    let last_start = body.rfind('\n').map_or(0, |at| at + 1);
    let last = &body[last_start..];
    let last_rendered = split_lines(rendered).next_back();
    // A pattern for any line, such as `* (glob)`, is not taken to excuse a failure.
    let is_about_status = last.starts_with('[') || last.starts_with(r"\[");
    let matches = |line| Pattern::new(last, 0, rules).matches(Line(line));
    if is_about_status && last_rendered.is_some_and(matches) {
        return None;
    }
    let written = session::status_of(last).filter(|written| *written != 0);
    let wrong = WrongStatus {
        wanted: written.unwrap_or(0),
        other_lines: written.map_or(text, |_| &text[..last_start]),
    };
    (wrong.wanted != status).then_some(wrong)
}

fn needs_escape(byte: u8) -> bool {
    !(0x20..=0x7e).contains(&byte)
}

/// The lines that cram writes for this output and status.
fn render(output: &[u8], status: u8) -> Cow<'_, [u8]> {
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

pub(super) fn escaped(bytes: &[u8]) -> Vec<u8> {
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
        return Some(pattern::glob(&[Span::Page(glob)], Extent::WholeLine));
    }
    Some(match python::translate(written.strip_suffix(REGEX)?) {
        Ok(source) => Meaning::IndentedRegex(Regex::backtracking(source)),
        Err(error) => Meaning::Invalid(error.to_string()),
    })
}

/// Cram's expressions see the file's indent before the line.
pub(crate) fn indented(line: &[u8]) -> Vec<u8> {
    [python::INDENT.as_bytes(), line].concat()
}

/// The expected line for a rendered one. What is `hidden` becomes a wildcard.
pub(crate) fn spell(rendered: &[u8], destination: &Destination) -> String {
    let is_escaped = rendered.ends_with(escape::SUFFIX.as_bytes());
    let starts_command = rendered.starts_with(b"$ ") || rendered.starts_with(b"> ");
    let parts = spelling::cut(rendered, Vec::new(), destination.hidden_in(rendered));
    if parts.iter().any(|part| matches!(part, Part::Any)) {
        let glob = spelling::as_glob(&parts);
        return if starts_command {
            format!("?{}", &glob[1..])
        } else {
            glob
        };
    }
    let text = rendered.to_str_lossy();
    if !starts_command && !text.ends_with(GLOB) && !text.ends_with(REGEX) {
        return text.into_owned();
    }
    let mut line = if is_escaped {
        text.into_owned()
    } else {
        escaped(rendered).to_str_lossy().into_owned() + escape::SUFFIX
    };
    if starts_command {
        line.replace_range(..1, &escape::hex(&rendered[..1]));
    }
    line
}

#[cfg(test)]
mod tests;
