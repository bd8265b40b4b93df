//! Cram's comparison: output is rendered as cram would write it, and then matched line for line.

pub(super) mod line;
mod python;

use std::borrow::Cow;

use bstr::ByteSlice;

use super::meaning::{GLOB, REGEX};
use super::pattern::Pattern;
use super::screen::{OutputLine, split_lines};
use super::spelling::{self, Segment};
use super::{
    Actual, Claim, Destination, Diff, Expected, Judgement, NewLine, Rules, TooManyLines, Verdict,
    rewrite,
};
use crate::syntax::{escape, session};
use line::{escaped, render};

pub(crate) fn judge(claim: &Claim, actual: &Actual) -> Judgement {
    let rules = &Rules::cram();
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
    let rendered = render(actual.output, actual.status);
    let mut diff = Expected::new(&text_of(claim), &Rules::cram()).diff(&rendered);
    // Dots mean nothing to cram.
    diff.proposals.clear();
    diff
}

pub(crate) fn rewrite(
    claim: &Claim,
    actual: &Actual,
    destination: &Destination,
) -> Result<Vec<NewLine>, TooManyLines> {
    let (text, rules) = (text_of(claim), Rules::cram());
    let rendered = render(actual.output, actual.status);
    let spell = |line: OutputLine, _: Option<&str>, _| spell(line.0, destination);
    Ok(rewrite::rewrite(&Expected::new(&text, &rules), &rendered, &spell)?.lines)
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
    let matches = |line| Pattern::new(last, 0, rules).matches(OutputLine(line));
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

/// The expected line for a rendered one. What is `hidden` becomes a wildcard.
fn spell(rendered: &[u8], destination: &Destination) -> String {
    let is_escaped = rendered.ends_with(escape::SUFFIX.as_bytes());
    let starts_command = rendered.starts_with(b"$ ") || rendered.starts_with(b"> ");
    let parts = spelling::cut(rendered, Vec::new(), destination.hidden_in(rendered));
    if parts.iter().any(|part| matches!(part, Segment::Any)) {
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
