//! `--cue`: the words that a page ends a paragraph with, to say what the next block is.

use std::path::PathBuf;

use super::values::ValueError;
use crate::syntax::invisible::text_as_seen;

pub(crate) const PATH: &str = "{path}";
const QUOTES: [char; 8] = ['"', '\'', '“', '”', '‘', '’', '(', ')'];

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Cue {
    /// In lower case. In a cue for a file, one of them has `{path}`.
    words: Vec<String>,
}

/// What a cue says that a block is.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Cued {
    File(PathBuf),
    Output,
}

/// A lead or a cue as they are compared: its words in lower case, with one space between them,
/// without code marks and a last colon or stop.
pub(crate) fn normalized(text: &str) -> String {
    words(text).join(" ").to_lowercase()
}

/// Those of [`normalized`], in their own letter case, which a path must keep.
pub(crate) fn words(text: &str) -> Vec<String> {
    let text = text_as_seen(text).replace('`', "");
    let is_ending = |last: char| last.is_whitespace() || ":.：。…".contains(last);
    let words = text.trim_end_matches(is_ending).split_whitespace();
    words.map(str::to_owned).collect()
}

/// What the cues say of the block after `lead`. Of several that match, the longest counts.
pub(crate) fn read(cues: &[Cue], lead: &str) -> Option<Cued> {
    if cues.is_empty() {
        return None;
    }
    let words = words(lead);
    let found = cues
        .iter()
        .filter_map(|cue| Some((cue.words.len(), cue.read(&words)?)));
    found
        .max_by_key(|(length, _)| *length)
        .map(|(_, cued)| cued)
}

impl Cue {
    pub(super) fn parse(text: &str) -> Result<Self, ValueError> {
        let (kind, phrase) = text.split_once('=').unwrap_or_default();
        let phrase = normalized(phrase);
        let paths = phrase.matches(PATH).count();
        let expected = match kind.trim().to_ascii_lowercase().as_str() {
            "file" if paths != 1 || phrase == PATH => {
                "some words and one {path}, such as 'file=save this as {path}'"
            }
            "output" if paths != 0 || phrase.is_empty() => {
                "some words and no {path}, such as 'output=you should see'"
            }
            "file" | "output" => {
                let words = phrase.split(' ').map(str::to_owned).collect();
                return Ok(Self { words });
            }
            _ => "file=WORDS or output=WORDS, such as 'output=you should see'",
        };
        Err(ValueError(expected.to_owned()))
    }

    pub(super) fn names_file(&self) -> bool {
        self.words.iter().any(|word| word.contains(PATH))
    }

    fn read(&self, lead: &[String]) -> Option<Cued> {
        let last = &lead[lead.len().checked_sub(self.words.len())?..];
        let mut cued = Cued::Output;
        for (own, word) in self.words.iter().zip(last) {
            if let Some((before, after)) = own.split_once(PATH) {
                let path = word.strip_prefix(before)?.strip_suffix(after)?;
                let path = path.trim_end_matches(',').trim_matches(QUOTES);
                cued = Cued::File(Some(path).filter(|path| !path.is_empty())?.into());
            } else if word.to_lowercase() != *own {
                return None;
            }
        }
        Some(cued)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cue_is_the_last_words_of_a_lead() {
        let cues = [
            "file=Given a {path} file of:",
            "file=as `{path}`",
            "output=will print",
        ];
        let cues = cues.map(|text| Cue::parse(text).unwrap());
        let file = |path: &str| Some(Cued::File(path.into()));
        for (lead, cued) in [
            ("So, GIVEN a\nMy.yml file of.", file("My.yml")),
            ("Save it as \"a/b.c\" :", file("a/b.c")),
            ("It will\u{a0}print::", Some(Cued::Output)),
            ("Goodwill print", None),
            ("It will print nothing", None),
            ("Save it as two words", None),
            ("", None),
        ] {
            assert_eq!(read(&cues, lead), cued, "{lead}");
        }
    }

    #[test]
    fn only_a_cue_for_a_file_has_a_path() {
        for text in [
            "file=as",
            "file={path}",
            "output=in {path}",
            "output=:",
            "see",
            "x=y",
        ] {
            assert!(Cue::parse(text).is_err(), "{text}");
        }
    }
}
