//! What a line marks, judged by itself. Lines have no blanks at their end.

use std::borrow::Cow;

use crate::syntax::invisible::{is_blank, text_as_seen};

/// The line that opens a block, and the only one that closes it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Delimiter {
    pub kind: BlockKind,
    length: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum BlockKind {
    Listing,
    Literal,
    Backticks,
    Open,
    Example,
    Sidebar,
    Quote,
    Passthrough,
    Comment,
    /// With the character that starts its delimiter.
    Table(char),
}

impl Delimiter {
    /// A line that can close a block.
    pub(crate) fn parse(line: &str) -> Option<Self> {
        let first = line.chars().next()?;
        let (kind, filler) = match first {
            _ if line == "--" => (BlockKind::Open, '-'),
            _ if line == "```" => (BlockKind::Backticks, '`'),
            _ if line.len() < 4 => return None,
            '-' => (BlockKind::Listing, first),
            '.' => (BlockKind::Literal, first),
            '=' => (BlockKind::Example, first),
            '*' => (BlockKind::Sidebar, first),
            '_' => (BlockKind::Quote, first),
            '+' => (BlockKind::Passthrough, first),
            '/' => (BlockKind::Comment, first),
            '|' | '!' | ',' | ':' => (BlockKind::Table(first), '='),
            _ => return None,
        };
        let length = line.len();
        line[1..]
            .trim_start_matches(filler)
            .is_empty()
            .then_some(Self { kind, length })
    }

    /// A line that can open a block. Backticks may have a language after them.
    pub(crate) fn opening(line: &str) -> Option<Self> {
        let has_backticks = line.starts_with("```") && !line.starts_with("````");
        Self::parse(if has_backticks { "```" } else { line })
    }
}

/// A line for the preprocessor, which sees it before any block does.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Preprocessor<'a> {
    Include(&'a str),
    /// With what it puts in its own place, if it is the form of one line.
    Conditional {
        condition: Condition<'a>,
        text: &'a str,
    },
    Endif,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Condition<'a> {
    IsSet(&'a str),
    IsUnset(&'a str),
    Expression,
}

impl<'a> Preprocessor<'a> {
    pub(crate) fn parse(line: &'a str) -> Option<Self> {
        let (name, rest) = line.strip_suffix(']')?.split_once("::")?;
        let (target, text) = rest.split_once('[')?;
        let conditional = |condition, text| Some(Self::Conditional { condition, text });
        match name {
            "include" if !target.is_empty() => Some(Self::Include(target)),
            _ if target.contains(char::is_whitespace) => None,
            "ifdef" => conditional(Condition::IsSet(target), text),
            "ifndef" => conditional(Condition::IsUnset(target), text),
            "ifeval" => conditional(Condition::Expression, ""),
            "endif" => Some(Self::Endif),
            _ => None,
        }
    }

    pub(crate) fn opens_branch(self) -> bool {
        matches!(self, Self::Conditional { text: "", .. })
    }
}

/// What stands between the brackets of `[source,sh]`. An anchor, `[[name]]`, has nothing.
pub(crate) fn attribute_list(line: &str) -> Option<&str> {
    let list = line.strip_prefix('[')?.strip_suffix(']')?;
    match list.chars().next() {
        Some('[') => {
            let anchor = list[1..].strip_suffix(']')?.split(',').next()?;
            let is_name = anchor
                .chars()
                .all(|character| is_word(character) || "-:.".contains(character));
            is_name.then_some("")
        }
        Some(first) if !is_word(first) && !".#%{,\"'".contains(first) => None,
        _ => Some(list),
    }
}

/// The line as it is seen. An odd space at its start is no indentation.
pub(crate) fn without_invisible(line: &str) -> Cow<'_, str> {
    let is_odd = |first: char| is_blank(first) && !first.is_ascii();
    text_as_seen(line.trim_start_matches(is_odd).trim_end_matches(is_blank))
}

pub(crate) fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// The start of a list item.
#[derive(Debug, Clone, Copy)]
pub(crate) struct ListItem<'a> {
    /// The same for all items of one list.
    pub marker: &'a str,
    /// Whether it is a term whose text is still to come.
    pub is_bare_term: bool,
}

impl<'a> ListItem<'a> {
    pub(crate) fn parse(line: &'a str) -> Option<Self> {
        let content = line.trim_start_matches([' ', '\t']);
        let first_word = content.split_once([' ', '\t']).map(|(word, _)| word);
        match first_word.and_then(list_marker) {
            Some("<1>") if content.len() < line.len() => None,
            Some(marker) => Some(Self {
                marker,
                is_bare_term: false,
            }),
            None => Self::term(content),
        }
    }

    fn term(content: &'a str) -> Option<Self> {
        let mut words = content.split([' ', '\t']).enumerate().peekable();
        while let Some((index, word)) = words.next() {
            let is_marker =
                |marker: &&str| word.ends_with(*marker) && (index > 0 || word.len() > marker.len());
            if let Some(marker) = ["::::", ":::", "::", ";;"].into_iter().find(is_marker) {
                let is_bare_term = words.peek().is_none();
                return Some(Self {
                    marker,
                    is_bare_term,
                });
            }
        }
        None
    }

    pub(crate) fn is_term(self) -> bool {
        self.marker.starts_with([':', ';'])
    }
}

fn list_marker(word: &str) -> Option<&str> {
    let is_made_of = |text: &str, set: &str| {
        !text.is_empty() && text.chars().all(|character| set.contains(character))
    };
    if word == "-" || word == "•" || is_made_of(word, "*") || is_made_of(word, ".") {
        return Some(word);
    }
    let (label, end) = word.split_at_checked(word.len().checked_sub(1)?)?;
    let callout = label.strip_prefix('<').unwrap_or_default();
    match end {
        "." if is_made_of(label, "0123456789") => Some("1."),
        "." if label.len() == 1 && label.as_bytes()[0].is_ascii_alphabetic() => Some("a."),
        ")" if is_made_of(label, "IVXivx") => Some("i)"),
        ">" if callout == "." || is_made_of(callout, "0123456789") => Some("<1>"),
        _ => None,
    }
}

/// The level of the heading that `line` would underline.
pub(crate) fn underline_level(line: &str) -> Option<u8> {
    let mut levels = (1..).zip(['=', '-', '~', '^', '+']);
    let found = levels
        .find(|(_, mark)| line.starts_with(*mark) && line.trim_start_matches(*mark).is_empty());
    found.map(|(level, _)| level)
}
