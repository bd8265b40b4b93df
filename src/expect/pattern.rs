//! One expected line: what it means, and whether a line of output matches it.

use std::borrow::Cow;

use super::regexes::Regex;
use super::replace::Span;
use super::screen::Line;
use super::tolerance::{self, HashPair};
use super::{Mode, Rules, Tolerance, cram};
use crate::syntax::words::ELLIPSIS;
use crate::syntax::{escape, invisible, session, wildcard};

pub(crate) const REGEX: &str = " (re)";
pub(crate) const GLOB: &str = " (glob)";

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

pub(crate) enum Meaning {
    AnyLines,
    /// Literal pieces, with any text between them.
    Pieces(Vec<Vec<u8>>),
    Regex(Regex),
    /// One of cram's, which starts at the indent of the line.
    IndentedRegex(Regex),
    /// A pattern that matches nothing, and why.
    Invalid(String),
}

/// How much of a line a pattern must match.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Extent {
    WholeLine,
    AnyPart,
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
    while rules.mode != Mode::Cram && patterns.last().is_some_and(Pattern::is_blank) {
        patterns.pop();
    }
    patterns
}

pub(crate) fn has_suffix(line: &str) -> bool {
    [REGEX, GLOB, escape::SUFFIX]
        .iter()
        .any(|suffix| line.ends_with(suffix))
}

/// What lines that match each other have in common, for looking them up.
pub(crate) fn key_of<'a>(line: Line<'a>, rules: &Rules) -> Cow<'a, [u8]> {
    if rules.mode == Mode::Cram {
        return cram::decoded(line.0);
    }
    tolerance::key(rules.text_of(line), rules.tolerances)
}

impl<'a> Pattern<'a> {
    pub(crate) fn new(written: &'a str, number: usize, rules: &'a Rules) -> Self {
        if rules.mode == Mode::Cram {
            return Self {
                written,
                number,
                text: cram::decoded(written.as_bytes()),
                meaning: cram::meaning(written).map(Box::new),
                as_seen: None,
                rules,
            };
        }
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
        literal.map(|text| key_of(Line(text), self.rules))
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
            Meaning::Regex(regex) | Meaning::IndentedRegex(regex) => regex.defect()?,
            Meaning::Invalid(cause) => cause.clone(),
            Meaning::AnyLines | Meaning::Pieces(_) => return None,
        };
        Some(format!(
            "`{}` is not a valid pattern: {cause}",
            self.written
        ))
    }

    pub(crate) fn matches(&self, line: Line) -> bool {
        if self.rules.mode == Mode::Cram {
            return self.written.as_bytes() == line.0
                || self.accepts(line.0)
                || self.text == cram::decoded(line.0);
        }
        if self.rules.raw {
            return self.accepts(line.0);
        }
        line.any_form(|text| self.accepts(text))
    }

    /// The page's hashes, each with the one that it stands for in a line that matches.
    pub(crate) fn hash_pairs(&self, line: Line) -> Vec<HashPair> {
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

impl Meaning {
    pub(crate) fn accepts(&self, text: &[u8]) -> bool {
        match self {
            Self::Pieces(pieces) => wildcard::matches(pieces, text),
            Self::Regex(regex) => regex.is_match(text),
            Self::IndentedRegex(regex) => regex.is_match(&cram::indented(text)),
            Self::AnyLines | Self::Invalid(_) => false,
        }
    }
}

/// What `written` means, if more than its own text. `extent` concerns only regular expressions.
pub(crate) fn meaning(written: &str, rules: &Rules, extent: Extent) -> Option<Meaning> {
    // Most lines are plain, and a document can have very many.
    if !written.starts_with('\\') && !written.ends_with(')') && !has_ellipsis(written, rules) {
        return None;
    }
    let spans = |text| rules.replacements.spans(text);
    if let Some(source) = written.strip_suffix(REGEX) {
        return Some(regex(&spans(source), extent));
    }
    let unprotected = unprotected(written, rules);
    let text = unprotected.unwrap_or(written);
    if let Some(source) = text.strip_suffix(GLOB) {
        return Some(glob(&spans(source), extent));
    }
    if let Some(escaped) = text.strip_suffix(escape::SUFFIX) {
        let decode = |span: &Span| match span {
            Span::Page(text) => escape::decode(text.as_bytes()),
            Span::Value(value) => value.as_bytes().to_vec(),
        };
        let decoded = spans(escaped).iter().flat_map(decode).collect();
        return Some(Meaning::Pieces(vec![decoded]));
    }
    if unprotected.is_some() && rules.ellipses().any(|dots| text.starts_with(dots)) {
        let text = rules.replacements.apply(text);
        return Some(Meaning::Pieces(vec![text.as_bytes().to_vec()]));
    }
    if rules.is_gap(text) {
        return Some(Meaning::AnyLines);
    }
    let pieces = between_ellipses(&spans(text), rules);
    (pieces.len() > 1 || unprotected.is_some()).then_some(Meaning::Pieces(pieces))
}

fn has_ellipsis(line: &str, rules: &Rules) -> bool {
    // A search for a constant is the quicker one.
    line.contains(ELLIPSIS)
        || rules
            .ellipsis
            .as_ref()
            .is_some_and(|dots| line.contains(dots))
}

/// The rest of `line`, if it starts with a backslash that is protection rather than text.
fn unprotected<'a>(line: &'a str, rules: &Rules) -> Option<&'a str> {
    let rest = line.strip_prefix('\\')?;
    let bare = line.trim_start_matches('\\');
    let is_syntax = session::reads_as_syntax(line, &rules.prompts)
        || rules.ellipses().any(|dots| bare.starts_with(dots));
    is_syntax.then_some(rest)
}

fn between_ellipses(spans: &[Span], rules: &Rules) -> Vec<Vec<u8>> {
    let mut pieces = Vec::new();
    let mut piece = Vec::new();
    for span in spans {
        let mut parts = vec![span.text()];
        if let Span::Page(_) = span {
            for dots in rules.ellipses() {
                parts = parts.iter().flat_map(|part| part.split(dots)).collect();
            }
        }
        for (index, part) in parts.iter().enumerate() {
            if index > 0 {
                pieces.push(std::mem::take(&mut piece));
            }
            piece.extend(part.as_bytes());
        }
    }
    pieces.push(piece);
    pieces
}

fn regex(spans: &[Span], extent: Extent) -> Meaning {
    let mut source = String::new();
    for span in spans {
        match span {
            Span::Page(text) => source.push_str(text),
            Span::Value(value) => source.push_str(&regex::escape(value)),
        }
    }
    // Compiled alone first, so that an unbalanced `a)|(b` cannot undo the anchors.
    if source.contains(')')
        && let Some(cause) = Regex::new(source.clone()).defect()
    {
        return Meaning::Invalid(cause);
    }
    anchored(source, extent)
}

fn anchored(source: String, extent: Extent) -> Meaning {
    Meaning::Regex(Regex::new(match extent {
        Extent::WholeLine => format!("^(?:{source})$"),
        Extent::AnyPart => source,
    }))
}

/// A glob is pieces, unless it has a `?`.
pub(crate) fn glob(spans: &[Span], extent: Extent) -> Meaning {
    let mut pieces = Vec::new();
    let mut piece = String::new();
    let mut source = String::new();
    let mut needs_regex = false;
    for span in spans {
        let is_page = matches!(span, Span::Page(_));
        let mut characters = span.text().chars().peekable();
        while let Some(character) = characters.next() {
            match character {
                '*' if is_page => {
                    pieces.push(std::mem::take(&mut piece).into_bytes());
                    source.push_str("(?s-u:.)*");
                }
                '?' if is_page => {
                    needs_regex = true;
                    source.push('.');
                }
                _ => {
                    let is_escape = is_page && character == '\\';
                    let escaped = characters.next_if(|next| is_escape && "*?\\".contains(*next));
                    let literal = escaped.unwrap_or(character);
                    piece.push(literal);
                    source.push_str(&regex::escape(literal.encode_utf8(&mut [0; 4])));
                }
            }
        }
    }
    if needs_regex {
        return anchored(source, extent);
    }
    pieces.push(piece.into_bytes());
    Meaning::Pieces(pieces)
}
