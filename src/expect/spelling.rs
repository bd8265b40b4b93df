//! Writes a line of output as an expected line that reads back as that line, and as nothing else.
//!
//! Secrets and temporary paths become wildcards, and replaced values their placeholders. Then the
//! plainest spelling is taken that the pattern reader gives the right meaning, and that the markup
//! can hold.

use std::ops::Range;

use bstr::ByteSlice;

use super::cram::line as cram;
use super::meaning::{GLOB, INTERRUPT, REGEX};
use super::pattern::Pattern;
use super::replace::Replacement;
use super::screen::OutputLine;
use super::{Rules, tolerance};
use crate::secret::Masker;
use crate::syntax::places::{leftmost_longest, occurrences};
use crate::syntax::words::ELLIPSIS;
use crate::syntax::{escape, session};

type HoldTest<'a> = &'a dyn Fn(&str, bool) -> bool;

/// What the new lines must look out for.
#[derive(Default)]
pub(crate) struct Destination<'a> {
    /// Paths that will be different next time.
    pub temporary_paths: &'a [String],
    pub masker: Option<&'a Masker>,
    /// Whether a line reads back as itself in the markup, given whether it is the first.
    pub can_hold: Option<HoldTest<'a>>,
    /// Whether having no lines would mean something else there.
    pub needs_a_line: bool,
}

impl Destination<'_> {
    /// The temporary paths and the secrets in a line.
    pub(super) fn hidden_in(&self, text: &[u8]) -> Vec<Range<usize>> {
        let mut places = Vec::from_iter(self.masker.iter().flat_map(|masker| masker.find(text)));
        for path in self.temporary_paths {
            places.extend(occurrences(text, path.as_bytes()));
            // In a cram test, a path may have been escaped with the rest of its line.
            places.extend(occurrences(text, &cram::escaped(path.as_bytes())));
        }
        places
    }
}

/// A part of a line of output.
#[derive(Clone, Copy)]
pub(crate) enum Segment<'a> {
    Text(&'a [u8]),
    Placeholder(&'a Replacement),
    /// What must not be written.
    Any,
}

/// Which bytes an ` (esc)` line spells as `\xNN`, besides those that cannot be printed.
#[derive(Clone, Copy)]
enum Escaping {
    Least,
    /// Enough for the marks that start and end comments.
    CommentMarks,
    FirstByte,
    Punctuation,
}

pub(crate) struct Speller<'a> {
    rules: &'a Rules,
    destination: &'a Destination<'a>,
}

impl<'a> Speller<'a> {
    pub(crate) fn new(rules: &'a Rules, destination: &'a Destination<'a>) -> Self {
        Self { rules, destination }
    }

    /// What is tolerated stays as the `old` line had it.
    pub(crate) fn spell(&self, line: OutputLine, old: Option<&str>, is_first: bool) -> String {
        let text = self.rules.text_of(line);
        let can_hold = |candidate: &String| {
            let in_markup = self.destination.can_hold;
            self.is_output(candidate) && in_markup.is_none_or(|holds| holds(candidate, is_first))
        };
        let mut parts = self.parts(&text, old.unwrap_or_default());
        // Dots alone would stand for any number of lines.
        if matches!(parts[..], [Segment::Any]) && text.starts_with(b"/") {
            parts.insert(0, Segment::Text(b"/"));
        }
        let pieces = pieces(&parts);
        for spelling in spellings(&parts) {
            let protected = format!("\\{spelling}");
            for candidate in [spelling, protected] {
                if can_hold(&candidate) && Pattern::new(&candidate, 0, self.rules).means(&pieces) {
                    return candidate;
                }
            }
        }
        as_regex(&pieces)
    }

    /// Whether a session reads the line as output. `#` is commentary only at the end, which
    /// `protect_end` looks after.
    fn is_output(&self, line: &str) -> bool {
        !line.contains(char::is_control)
            && !line.ends_with(char::is_whitespace)
            && line != INTERRUPT
            && session::status_of(line).is_none()
            && self.rules.prompts.strip(line).is_none()
    }

    fn parts<'b>(&'b self, text: &'b [u8], old: &'b str) -> Vec<Segment<'b>> {
        let mut found = Vec::new();
        for replacement in self.rules.replacements.iter() {
            let places = replacement.places_in(text);
            found.extend(places.map(|place| (place, Segment::Placeholder(replacement))));
        }
        let mut found = leftmost_longest(found);
        for (place, token) in tolerance::carry_over(old.as_bytes(), text, self.rules.tolerances) {
            found.push((place, Segment::Text(token)));
        }
        cut(text, found, self.destination.hidden_in(text))
    }
}

/// Cuts `text` into parts. What is `hidden` comes first, unless a placeholder covers all of it.
pub(crate) fn cut<'a>(
    text: &'a [u8],
    mut found: Vec<(Range<usize>, Segment<'a>)>,
    hidden: Vec<Range<usize>>,
) -> Vec<Segment<'a>> {
    let mut is_hidden = vec![false; text.len()];
    for place in hidden {
        is_hidden[place].fill(true);
    }
    let is_inside_hidden = |at: usize| at > 0 && is_hidden.get(at - 1..=at) == Some(&[true, true]);
    found.retain(|(place, part)| match part {
        Segment::Placeholder(_) => !is_inside_hidden(place.start) && !is_inside_hidden(place.end),
        _ => !is_hidden[place.clone()].contains(&true),
    });
    let mut parts = Vec::new();
    let push_between = |parts: &mut Vec<_>, between: Range<usize>| {
        let mut start = between.start;
        for run in is_hidden[between].chunk_by(|left, right| left == right) {
            let end = start + run.len();
            parts.push(if run[0] {
                Segment::Any
            } else {
                Segment::Text(&text[start..end])
            });
            start = end;
        }
    };
    let mut done = 0;
    for (place, part) in leftmost_longest(found) {
        push_between(&mut parts, done..place.start);
        parts.push(part);
        done = place.end;
    }
    push_between(&mut parts, done..text.len());
    parts
}

/// What the line is to mean: literal pieces, with any text between them.
fn pieces(parts: &[Segment]) -> Vec<Vec<u8>> {
    let mut pieces = Vec::new();
    let mut piece = Vec::new();
    for part in parts {
        match part {
            Segment::Text(text) => piece.extend(*text),
            Segment::Placeholder(replacement) => piece.extend(replacement.value.as_bytes()),
            Segment::Any => pieces.push(std::mem::take(&mut piece)),
        }
    }
    pieces.push(piece);
    pieces
}

/// Ways to write the line, the plainest first. Not all of them read back.
fn spellings<'a>(parts: &'a [Segment]) -> impl Iterator<Item = String> + 'a {
    let lossy = |text: &[u8]| text.to_str_lossy().into_owned();
    let has_wildcard = parts.iter().any(|part| matches!(part, Segment::Any));
    let plain = write(parts, ELLIPSIS, lossy);
    let glob = has_wildcard.then(|| as_glob(parts));
    let escapings = [
        Escaping::Least,
        Escaping::CommentMarks,
        Escaping::FirstByte,
        Escaping::Punctuation,
    ];
    let escaped = escapings
        .into_iter()
        .filter(move |_| !has_wildcard)
        .map(|escaping| write(parts, "", |text| escaped(text, escaping)) + escape::SUFFIX);
    [plain].into_iter().chain(glob).chain(escaped)
}

fn write(parts: &[Segment], wildcard: &str, spell: impl Fn(&[u8]) -> String) -> String {
    let mut line = String::new();
    for part in parts {
        match part {
            Segment::Text(text) => line.push_str(&spell(text)),
            Segment::Placeholder(replacement) => line.push_str(&replacement.text),
            Segment::Any => line.push_str(wildcard),
        }
    }
    line
}

pub(crate) fn as_glob(parts: &[Segment]) -> String {
    let quote = |text: &[u8]| {
        let text = text.to_str_lossy().replace('\\', r"\\");
        text.replace('*', r"\*").replace('?', r"\?")
    };
    write(parts, "*", quote) + GLOB
}

fn escaped(text: &[u8], escaping: Escaping) -> String {
    match escaping {
        Escaping::Least => escape::encode(text),
        Escaping::CommentMarks => escape::encode(text)
            .replace('>', r"\x3e")
            .replace("*/", r"*\x2f")
            .replace("<!--", r"\x3c!--"),
        Escaping::FirstByte => {
            let (first, rest) = text.split_at(text.len().min(1));
            escape::hex(first) + &escape::encode(rest)
        }
        Escaping::Punctuation => {
            let mut line = String::new();
            for (index, &byte) in text.iter().enumerate() {
                if index > 0 && (byte.is_ascii_alphanumeric() || byte == b' ') {
                    line.push(char::from(byte));
                } else {
                    line.push_str(&escape::hex(&[byte]));
                }
            }
            line
        }
    }
}

/// The last resort, which can spell any bytes and wildcards with little punctuation.
fn as_regex(pieces: &[Vec<u8>]) -> String {
    let pieces: Vec<_> = pieces
        .iter()
        .map(|piece| escaped(piece, Escaping::Punctuation))
        .collect();
    format!("(?s-u){}{REGEX}", pieces.join(".*"))
}
