//! What the start of a line of reStructuredText marks it as.

use crate::syntax::invisible::{as_seen, is_blank};

/// What follows `..` and a space.
pub(crate) enum Explicit<'a> {
    Directive {
        name: &'a str,
        argument: &'a str,
    },
    /// A footnote or citation, with the text after its label.
    Note(&'a str),
    Target,
    Substitution,
    Comment(&'a str),
}

/// What follows `mark`, if blanks or the end of the line set it apart.
fn after<'a>(text: &'a str, mark: &str) -> Option<&'a str> {
    apart(text.strip_prefix(mark)?)
}

fn apart(rest: &str) -> Option<&str> {
    let is_apart = rest.chars().find_map(as_seen).is_none_or(is_blank);
    is_apart.then(|| rest.trim_start_matches(is_blank))
}

pub(crate) fn explicit(text: &str) -> Option<Explicit<'_>> {
    let rest = after(text, "..")?;
    if let Some((label, note)) = rest.strip_prefix('[').and_then(|rest| rest.split_once(']'))
        && (matches!(label, "#" | "*") || is_name(label.trim_start_matches('#')))
        && let Some(note) = apart(note)
    {
        return Some(Explicit::Note(note));
    }
    if rest.starts_with('_') && (rest.ends_with(':') || rest.contains(": ")) {
        return Some(Explicit::Target);
    }
    if rest.starts_with('|') && rest.contains("| ") {
        return Some(Explicit::Substitution);
    }
    if let Some((name, argument)) = rest.split_once("::") {
        let name = name.strip_suffix(' ').unwrap_or(name);
        if let Some(argument) = apart(argument).filter(|_| is_name(name)) {
            return Some(Explicit::Directive { name, argument });
        }
    }
    Some(Explicit::Comment(rest))
}

/// Words joined by single punctuation marks.
fn is_name(text: &str) -> bool {
    let is_word = |word: &str| !word.is_empty() && word.chars().all(char::is_alphanumeric);
    text.split(['-', '.', '_', '+', ':']).all(is_word)
}

/// The text of a bullet list's item.
pub(crate) fn bullet(text: &str) -> Option<&str> {
    apart(text.strip_prefix(['-', '*', '+', '•', '‣', '⁃'])?)
}

/// The text after `1.`, `#.`, `a)`, `(iv)` and the like.
pub(crate) fn enumerator(text: &str) -> Option<&str> {
    let inner = text.strip_prefix('(').unwrap_or(text);
    let rest = inner.trim_start_matches(|character: char| {
        character.is_ascii_alphanumeric() || character == '#'
    });
    let label = &inner[..inner.len() - rest.len()];
    let is_made_of = |digits: &str| label.chars().all(|character| digits.contains(character));
    let is_label = label.len() == 1
        || !label.is_empty()
            && ["0123456789", "ivxlcdm", "IVXLCDM"]
                .into_iter()
                .any(is_made_of);
    let ends: &[char] = if text.starts_with('(') {
        &[')']
    } else {
        &['.', ')']
    };
    apart(rest.strip_prefix(ends).filter(|_| is_label)?)
}

pub(crate) struct Field<'a> {
    pub name: &'a str,
    pub value: &'a str,
}

/// `:name: value`, which is also how a directive's options are written.
pub(crate) fn field(text: &str) -> Option<Field<'_>> {
    let rest = text
        .strip_prefix(':')
        .filter(|rest| !rest.starts_with([':', ' ']))?;
    for (index, _) in rest.match_indices(':') {
        let (name, after) = (&rest[..index], &rest[index + 1..]);
        // A role, as in :ref:`name`.
        if after.starts_with('`') {
            return None;
        }
        if let Some(value) = apart(after).filter(|_| !name.ends_with('\\')) {
            return Some(Field { name, value });
        }
    }
    None
}

pub(crate) fn starts_doctest(text: &str) -> bool {
    after(text, ">>>").is_some()
}

/// A line of a line block, which goes on in those that are indented under it.
pub(crate) fn starts_verse(text: &str) -> bool {
    after(text, "|").is_some()
}

pub(crate) fn is_grid_border(text: &str) -> bool {
    text.starts_with("+-")
        && text.ends_with("-+")
        && text.bytes().all(|byte| matches!(byte, b'+' | b'-'))
}

pub(crate) fn is_simple_border(text: &str) -> bool {
    text.starts_with('=')
        && text.contains(' ')
        && text.bytes().all(|byte| matches!(byte, b'=' | b' '))
}

/// The punctuation mark that the whole line consists of.
pub(crate) fn adornment(text: &str) -> Option<char> {
    let mark = text.chars().next().filter(char::is_ascii_punctuation)?;
    text.trim_start_matches(mark).is_empty().then_some(mark)
}

pub(crate) fn announces_literal(text: &str) -> bool {
    let text = text.trim_end_matches(is_blank);
    text.strip_suffix("::").is_some_and(|before| {
        let backslashes = before.len() - before.trim_end_matches('\\').len();
        backslashes % 2 == 0
    })
}
