//! One expected line, and whether a line of output matches it.

use std::borrow::Cow;

use super::cram::line as cram;
use super::meaning::{Extent, Meaning, meaning};
use super::screen::OutputLine;
use super::tolerance::{self, HashPair};
use super::{Notation, Rules, Tolerance};
use crate::syntax::invisible;

pub(crate) struct Pattern<'a> {
    pub written: &'a str,
    /// Which of the expected lines it is, from 0.
    pub number: usize,
    /// The line as it stands, once placeholders are replaced.
    text: Cow<'a, [u8]>,
    /// What the line means if it does not match as it stands. Most lines mean nothing more.
    meaning: Option<Box<Meaning>>,
    /// What it means without its invisible characters, if it has any.
    as_seen: Option<Box<Meaning>>,
    rules: &'a Rules,
}

/// The lines of `text` that count, numbered from `first`.
pub(crate) fn read_all<'a>(text: &'a str, first: usize, rules: &'a Rules) -> Vec<Pattern<'a>> {
    let mut patterns: Vec<_> = (first..)
        .zip(text.lines())
        .map(|(number, line)| Pattern::new(line, number, rules))
        .collect();
    if rules.tolerates(Tolerance::Space) {
        patterns.retain(|pattern| !pattern.is_blank());
    }
    while rules.has_loose_end() && patterns.last().is_some_and(Pattern::is_blank) {
        patterns.pop();
    }
    patterns
}

/// What lines that match each other have in common, for looking them up.
pub(crate) fn key_of<'a>(line: OutputLine<'a>, rules: &Rules) -> Cow<'a, [u8]> {
    match rules.notation {
        Notation::Page => tolerance::key(rules.text_of(line), rules.tolerances),
        Notation::Cram => cram::decoded(line.0),
    }
}

impl<'a> Pattern<'a> {
    pub(crate) fn new(written: &'a str, number: usize, rules: &'a Rules) -> Self {
        match rules.notation {
            Notation::Page => Self::of_page(written, number, rules),
            Notation::Cram => Self {
                written,
                number,
                text: cram::decoded(written.as_bytes()),
                meaning: cram::meaning(written).map(Box::new),
                as_seen: None,
                rules,
            },
        }
    }

    fn of_page(written: &'a str, number: usize, rules: &'a Rules) -> Self {
        let written = if rules.raw {
            written
        } else {
            written.trim_ascii_end()
        };
        let text = match rules.replacements.apply(written) {
            Cow::Borrowed(text) => Cow::Borrowed(text.as_bytes()),
            Cow::Owned(text) => Cow::Owned(text.into_bytes()),
        };
        let seen = (!written.is_ascii() && !rules.raw).then(|| invisible::text_as_seen(written));
        let as_seen = seen.filter(|seen| seen != written).map(|seen| {
            let literal =
                || Meaning::Pieces(vec![rules.replacements.apply(&seen).as_bytes().to_vec()]);
            Box::new(meaning(&seen, rules, Extent::WholeLine).unwrap_or_else(literal))
        });
        Self {
            written,
            number,
            text,
            meaning: meaning(written, rules, Extent::WholeLine).map(Box::new),
            as_seen,
            rules,
        }
    }

    pub(crate) fn is_gap(&self) -> bool {
        matches!(self.meaning.as_deref(), Some(Meaning::AnyLines))
    }

    pub(crate) fn is_blank(&self) -> bool {
        self.written.trim().is_empty()
    }

    /// Whether it is a placeholder that stands for nothing.
    pub(crate) fn is_empty_value(&self) -> bool {
        self.text.is_empty() && !self.is_blank() && !self.rules.raw
    }

    pub(crate) fn comment_mark(&self) -> Option<&'a str> {
        self.rules.comment_mark(self.written.as_bytes())
    }

    /// The one text that the line stands for, unless it has a wildcard.
    pub(crate) fn literal(&self) -> Option<&[u8]> {
        match self.meaning.as_deref() {
            None => Some(&self.text),
            Some(Meaning::Pieces(pieces)) if pieces.len() == 1 => Some(&pieces[0]),
            Some(_) => None,
        }
    }

    /// The [`key_of`] the lines that match, unless it has a wildcard.
    pub(crate) fn key(&self) -> Option<Cow<'_, [u8]>> {
        let literal = self.literal().filter(|_| self.as_seen.is_none());
        literal.map(|text| key_of(OutputLine(text), self.rules))
    }

    /// Whether the line means these pieces with any text between them, and nothing else.
    pub(crate) fn means(&self, pieces: &[Vec<u8>]) -> bool {
        match self.meaning.as_deref() {
            None => matches!(pieces, [only] if *only == *self.text),
            Some(Meaning::Pieces(own)) => own == pieces,
            Some(_) => false,
        }
    }

    /// Why the line's regular expression can match nothing.
    pub(crate) fn defect(&self) -> Option<String> {
        let cause = match self.meaning.as_deref()? {
            Meaning::Regex(regex) | Meaning::IndentedRegex(_, regex) => regex.defect()?,
            Meaning::Invalid(cause) => cause.clone(),
            Meaning::AnyLines | Meaning::Pieces(_) => return None,
        };
        Some(format!(
            "`{}` is not a valid pattern: {cause}",
            self.written
        ))
    }

    pub(crate) fn matches(&self, line: OutputLine) -> bool {
        match self.rules.notation {
            Notation::Page if self.rules.raw => self.accepts(line.0),
            Notation::Page => line.any_form(|text| self.accepts(text)),
            Notation::Cram => self.accepts(line.0) || self.text == cram::decoded(line.0),
        }
    }

    /// The page's hashes, each with the one that it stands for in a line that matches.
    pub(crate) fn hash_pairs(&self, line: OutputLine) -> Vec<HashPair> {
        let text = self.rules.text_of(line);
        let kinds = self.rules.tolerances;
        match self.meaning.as_deref() {
            None => tolerance::hash_pairs(&[&self.text], &text, kinds),
            Some(Meaning::Pieces(pieces)) => tolerance::hash_pairs(pieces, &text, kinds),
            Some(_) => Vec::new(),
        }
    }

    fn accepts(&self, text: &[u8]) -> bool {
        if *self.text == *text {
            return true;
        }
        let kinds = self.rules.tolerances;
        let tolerates = |meaning: &Meaning, text: &[u8]| {
            meaning.accepts(text)
                || matches!(meaning, Meaning::Pieces(pieces) if tolerance::matches(pieces, text, kinds))
        };
        let fits = |text: &[u8]| {
            let as_written = match self.meaning.as_deref() {
                None => tolerance::matches(&[&self.text], text, kinds),
                Some(meaning) => tolerates(meaning, text),
            };
            as_written
                || self
                    .as_seen
                    .as_ref()
                    .is_some_and(|seen| tolerates(seen, text))
        };
        // To a reader, a no-break space in the output is a space too.
        fits(text)
            || kinds.contains(Tolerance::Space)
                && !text.is_ascii()
                && str::from_utf8(text)
                    .is_ok_and(|text| fits(invisible::text_as_seen(text).as_bytes()))
    }
}
