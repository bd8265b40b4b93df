//! What word processors and other formats leave in a value, so that it would match nothing.

use std::path::Path;

use crate::settings::table::{Setting, Takes};
use crate::syntax::invisible::as_seen;

const CURLY_QUOTES: [char; 8] = ['“', '”', '„', '‟', '‘', '’', '‚', '‛'];
/// Any character can be meant in these.
const TEXTS: [&str; 8] = [
    "prompt", "comment", "ellipsis", "env", "replace", "secret", "filter", "cue",
];
/// These hold a glob for a command, which may have a semicolon.
const COMMAND_GLOBS: [&str; 2] = ["skip-command", "tolerate"];

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Pasted {
    #[error("has {what} (U+{:04X}); type a plain one, or in a glob `*`", u32::from(*.character))]
    Character { what: &'static str, character: char },
    #[error("has quotes that would count as text; leave them out")]
    Quotes,
    #[error("has brackets; write a list as `a,b`, or give the setting again")]
    Brackets,
    #[error("has a semicolon; write a list as `a,b`, and start a comment with `#`")]
    Semicolon,
    #[error("has a {0}, which starts no other value here; give the key again, or quote the value")]
    Separator(&'static str),
    #[error("has `{0}`; write names in full, with commas between them")]
    NotAName(char),
}

/// The first character of `text` that only looks like one of the keyboard's.
pub(crate) fn lookalike(text: &str) -> Option<Pasted> {
    text.chars().find_map(|character| {
        let what = match character {
            _ if CURLY_QUOTES.contains(&character) => "a curly quote",
            '«' | '»' | '‹' | '›' | '´' | '′' | '″' => "a typographic quote",
            '\u{2010}'..='\u{2015}' | '\u{2212}' => "a long dash",
            '…' => "three dots in one character",
            '、' | '【' | '】' | '「' | '」' => "a wide comma or bracket",
            '＂' | '＇' | '＊' | '，' | '；' | '＝' | '［' | '］' => {
                "a wide punctuation mark"
            }
            _ => match as_seen(character) {
                None => "an invisible character",
                Some(seen) if seen != character => "a no-break or wide space",
                Some(_) => return None,
            },
        };
        Some(Pasted::Character { what, character })
    })
}

fn is_enclosed(text: &str, opening: char, closing: char) -> bool {
    let inside = text
        .strip_prefix(opening)
        .and_then(|rest| rest.strip_suffix(closing));
    inside.is_some_and(|inside| !inside.contains(closing))
}

/// What is wrong with a text that no straight quotes vouch for.
fn in_text(setting: &Setting, value: &str) -> Option<Pasted> {
    let mut parts = vec![value];
    if matches!(setting.name, "env" | "replace") {
        parts.extend(value.splitn(2, '='));
    }
    let is_curly = |part: &&str| part.starts_with(CURLY_QUOTES) && part.ends_with(CURLY_QUOTES);
    let is_list = ["[\"", "['", "[“", "[‘", "(\"", "('"]
        .iter()
        .any(|start| value.starts_with(start));
    if is_list && value.ends_with([']', ')']) && setting.name != "secret" {
        return Some(Pasted::Brackets);
    }
    lookalike(parts.into_iter().find(is_curly)?)
}

/// For a value of the rc file without quotes, which are the way to mean such a thing.
pub(crate) fn in_unquoted(setting: &Setting, value: &str) -> Option<Pasted> {
    let is_glob = setting.name == "skip-command";
    if value.starts_with(CURLY_QUOTES) {
        lookalike(value)
    } else if !is_glob && !TEXTS.contains(&setting.name) {
        None
    } else if is_glob && is_enclosed(value, '[', ']') {
        Some(Pasted::Brackets)
    } else if is_glob && value.contains(',') && !value.contains('{') {
        Some(Pasted::Separator("comma"))
    } else if value.trim_start_matches(';').ends_with(';') || (is_glob && value.contains(';')) {
        Some(Pasted::Separator("semicolon"))
    } else {
        in_text(setting, value)
    }
}

/// For a value from any source. Its relative paths start at `base`.
pub(super) fn in_value(
    setting: &Setting,
    value: &str,
    items: &[&str],
    base: &Path,
    is_from_rc: bool,
) -> Option<Pasted> {
    if TEXTS.contains(&setting.name) {
        return in_text(setting, value).filter(|_| !is_from_rc);
    }
    let is_stray = |(index, character): &(usize, char)| {
        let is_mark = "\"'`[]()<>|*?$".contains(*character);
        let is_separator = " \t{}".contains(*character);
        match setting.takes {
            Takes::Commands => is_mark || is_separator,
            // A fence's language may go on, as in `sh[title]`.
            Takes::Text("LANG") => (is_mark && *index == 0) || is_separator,
            _ => false,
        }
    };
    let is_list = is_enclosed(value, '[', ']') || is_enclosed(value, '(', ')');
    let mistake = |text: &str| {
        let stray = text.char_indices().find(is_stray);
        let is_quoted = |quote: &char| is_enclosed(text, *quote, *quote);
        lookalike(text).or(match stray {
            _ if is_list && !text.is_empty() => Some(Pasted::Brackets),
            _ if text.contains(';') && !COMMAND_GLOBS.contains(&setting.name) => {
                Some(Pasted::Semicolon)
            }
            _ if ['"', '\'', '`'].iter().any(is_quoted) => Some(Pasted::Quotes),
            // `[` is a program.
            Some((_, character)) if text != "[" => Some(Pasted::NotAName(character)),
            _ => None,
        })
    };
    // A file can have any name, so only what follows the ones that exist is in doubt.
    let mut doubtful = items.iter().filter(|item| mistake(item).is_some());
    doubtful.find_map(|item| mistake(after_existing(item, base)))
}

/// `path` without the longest start that is the path of a file.
fn after_existing<'a>(path: &'a str, base: &Path) -> &'a str {
    let exists = |start: &str| {
        let anchored = start.trim_start_matches('/');
        base.join(start).exists() || base.join(anchored).exists()
    };
    let ends = path
        .match_indices('/')
        .map(|(end, _)| end)
        .chain([path.len()]);
    let end = ends.rev().find(|end| *end > 0 && exists(&path[..*end]));
    end.map_or(path, |end| &path[end..])
}
