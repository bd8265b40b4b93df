//! One expected line.

use std::borrow::Cow;

use regex::bytes::Regex;

use super::Rules;
use super::screen::Line;
use crate::syntax::{escape, session, wildcard};

const REGEX: &str = " (re)";
const GLOB: &str = " (glob)";

pub struct Pattern<'a> {
    pub written: &'a str,
    raw: bool,
    /// What the line means if it does not match as written.
    meaning: Option<Box<Meaning>>,
}

enum Meaning {
    AnyLines,
    Pieces(Vec<Vec<u8>>),
    Regex(Result<Regex, regex::Error>),
}

pub fn has_suffix(line: &str) -> bool {
    line.ends_with(')')
        && [REGEX, GLOB, escape::SUFFIX]
            .iter()
            .any(|suffix| line.ends_with(suffix))
}

/// Whether a backslash before `line` is protection rather than text.
pub fn is_protectable(line: &str, rules: &Rules) -> bool {
    let bare = line.trim_start_matches('\\');
    session::reads_as_syntax(line, &rules.prompts)
        || rules.ellipses().any(|dots| bare.starts_with(dots))
}

impl<'a> Pattern<'a> {
    pub fn new(written: &'a str, rules: &Rules) -> Self {
        let written = if rules.raw {
            written
        } else {
            written.trim_ascii_end()
        };
        Self {
            written,
            raw: rules.raw,
            meaning: meaning(written, rules).map(Box::new),
        }
    }

    pub fn is_gap(&self) -> bool {
        matches!(self.meaning.as_deref(), Some(Meaning::AnyLines))
    }

    pub fn is_literal(&self) -> bool {
        self.meaning.is_none()
    }

    /// Why the line's regular expression can match nothing.
    pub fn defect(&self) -> Option<String> {
        let Some(Meaning::Regex(Err(error))) = self.meaning.as_deref() else {
            return None;
        };
        let text = error.to_string();
        let cause = text
            .lines()
            .last()
            .unwrap_or_default()
            .trim_start_matches("error: ");
        Some(format!(
            "`{}` is not a valid pattern: {cause}",
            self.written
        ))
    }

    pub fn matches(&self, line: Line) -> bool {
        if self.accepts(line.0) && (self.raw || line.0.len() == line.printed().len()) {
            return true;
        }
        if self.raw {
            return false;
        }
        if line.is_plain() {
            // An escaped line can spell out trailing spaces.
            return (line.0.len() != line.printed().len())
                && (self.accepts(line.printed()) || self.accepts(line.0));
        }
        self.accepts(line.printed())
            || self.accepts(&line.shown())
            || self.accepts(&line.uncoloured())
            || self.accepts(line.0)
    }

    fn accepts(&self, text: &[u8]) -> bool {
        text == self.written.as_bytes()
            || match self.meaning.as_deref() {
                None | Some(Meaning::AnyLines) => false,
                Some(Meaning::Pieces(pieces)) => wildcard::matches(pieces, text),
                Some(Meaning::Regex(regex)) => {
                    regex.as_ref().is_ok_and(|regex| regex.is_match(text))
                }
            }
    }
}

fn meaning(written: &str, rules: &Rules) -> Option<Meaning> {
    // Most lines are plain, and a document can have very many.
    if rules.ellipsis.is_none()
        && !written
            .bytes()
            .any(|byte| matches!(byte, b'.' | b'\\' | b')'))
    {
        return None;
    }
    if let Some(source) = written.strip_suffix(REGEX) {
        // Compiled alone first, so that an unbalanced `a)|(b` cannot undo the anchors.
        return Some(Meaning::Regex(
            Regex::new(source).and_then(|_| Regex::new(&format!("^(?:{source})$"))),
        ));
    }
    let unprotected = written
        .strip_prefix('\\')
        .filter(|_| is_protectable(written, rules));
    let text = unprotected.unwrap_or(written);
    if let Some(glob) = text.strip_suffix(GLOB) {
        return Some(Meaning::Regex(Regex::new(&glob_to_regex(glob))));
    }
    if let Some(escaped) = text.strip_suffix(escape::SUFFIX) {
        return Some(Meaning::Pieces(vec![escape::decode(escaped.as_bytes())]));
    }
    if unprotected.is_some() && rules.ellipses().any(|dots| text.starts_with(dots)) {
        return Some(Meaning::Pieces(vec![text.into()]));
    }
    if rules.ellipses().any(|dots| text.trim() == dots) {
        return Some(Meaning::AnyLines);
    }
    let mut pieces = vec![Cow::Borrowed(text)];
    for dots in rules.ellipses() {
        pieces = pieces
            .iter()
            .flat_map(|piece| piece.split(dots))
            .map(|piece| Cow::Owned(piece.to_owned()))
            .collect();
    }
    (pieces.len() > 1 || unprotected.is_some()).then(|| {
        Meaning::Pieces(
            pieces
                .into_iter()
                .map(|piece| piece.into_owned().into_bytes())
                .collect(),
        )
    })
}

fn glob_to_regex(glob: &str) -> String {
    let mut regex = String::from("^");
    let mut characters = glob.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '*' => regex.push_str("(?s-u:.)*"),
            '?' => regex.push('.'),
            _ => {
                let escaped =
                    characters.next_if(|next| character == '\\' && "*?\\".contains(*next));
                regex.push_str(&regex::escape(
                    escaped.unwrap_or(character).encode_utf8(&mut [0; 4]),
                ));
            }
        }
    }
    regex + "$"
}
