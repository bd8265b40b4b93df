//! What an expected line stands for, if more than its own text.

use super::Rules;
use super::regexes::Regex;
use super::replace::Span;
use crate::syntax::words::ELLIPSIS;
use crate::syntax::{escape, session, wildcard};

pub(crate) const REGEX: &str = " (re)";
pub(crate) const GLOB: &str = " (glob)";
pub(crate) const INTERRUPT: &str = "^C";

pub(crate) enum Meaning {
    AnyLines,
    /// Literal pieces, with any text between them.
    Pieces(Vec<Vec<u8>>),
    Regex(Regex),
    /// One that sees this indent before the line.
    IndentedRegex(&'static str, Regex),
    /// A pattern that matches nothing, and why.
    Invalid(String),
}

/// How much of a line a pattern must match.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Extent {
    WholeLine,
    AnyPart,
}

pub(crate) fn has_suffix(line: &str) -> bool {
    [REGEX, GLOB, escape::SUFFIX]
        .iter()
        .any(|suffix| line.ends_with(suffix))
}

impl Meaning {
    pub(crate) fn accepts(&self, text: &[u8]) -> bool {
        match self {
            Self::Pieces(pieces) => wildcard::matches(pieces, text),
            Self::Regex(regex) => regex.is_match(text),
            Self::IndentedRegex(indent, regex) => {
                regex.is_match(&[indent.as_bytes(), text].concat())
            }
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
