//! `--replace TEXT=VALUE`: from a page's placeholders to real text, and back.

use std::borrow::Cow;
use std::ops::Range;
use std::str::FromStr;

use crate::syntax::places::{leftmost_longest, replaced, whole_words};

/// The directories of a run, which a value can name.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Places {
    pub workdir: String,
    pub home: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Replacement {
    /// What the page has. Never empty.
    pub text: String,
    pub value: String,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub(crate) enum ReplacementError {
    #[error("expected TEXT=VALUE")]
    NoValue,
    #[error("the text before `=` is empty")]
    EmptyText,
    #[error("a replacement must fit on one line")]
    SeveralLines,
}

impl FromStr for Replacement {
    type Err = ReplacementError;

    fn from_str(setting: &str) -> Result<Self, Self::Err> {
        let (text, value) = setting.split_once('=').ok_or(ReplacementError::NoValue)?;
        if text.is_empty() {
            return Err(ReplacementError::EmptyText);
        }
        if setting.contains('\n') {
            return Err(ReplacementError::SeveralLines);
        }
        Ok(Self {
            text: text.to_owned(),
            value: value.to_owned(),
        })
    }
}

impl Replacement {
    /// Where `real` has the value, other than inside a longer word: `Sam` is not in `Sample`.
    pub(super) fn places_in(&self, real: &[u8]) -> impl Iterator<Item = Range<usize>> {
        whole_words(real, self.value.as_bytes())
    }
}

/// A part of a line of the page.
pub(crate) enum Span<'a> {
    Page(&'a str),
    /// What takes the place of a placeholder. It is text, whatever it looks like.
    Value(&'a str),
}

impl<'a> Span<'a> {
    pub(crate) fn text(&self) -> &'a str {
        let (Self::Page(text) | Self::Value(text)) = self;
        text
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Replacements(Vec<Replacement>);

impl FromIterator<Replacement> for Replacements {
    fn from_iter<I: IntoIterator<Item = Replacement>>(all: I) -> Self {
        let mut replacements = Self::default();
        for replacement in all {
            replacements.push(replacement);
        }
        replacements
    }
}

impl Replacements {
    /// A later replacement of the same text wins, so that a block can overrule a setting.
    pub(crate) fn push(&mut self, replacement: Replacement) {
        self.0.retain(|old| old.text != replacement.text);
        self.0.push(replacement);
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The real text for the page's. Values are not searched again.
    pub(crate) fn apply<'a>(&self, page: &'a str) -> Cow<'a, str> {
        if self.0.iter().any(|one| page.contains(&one.text)) {
            Cow::Owned(self.spans(page).iter().map(Span::text).collect())
        } else {
            Cow::Borrowed(page)
        }
    }

    /// The page's text for the real one.
    pub(crate) fn undo(&self, real: &[u8]) -> Vec<u8> {
        let mut found = Vec::new();
        for one in &self.0 {
            found.extend(one.places_in(real).map(|place| (place, &one.text)));
        }
        replaced(real, leftmost_longest(found))
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Replacement> {
        self.0.iter()
    }

    pub(crate) fn at(&self, places: &Places) -> Self {
        let fill = |one: &Replacement| {
            let parts: Vec<_> = (one.value.split("{workdir}"))
                .map(|part| part.replace("{home}", &places.home))
                .collect();
            Replacement {
                text: one.text.clone(),
                value: parts.join(&places.workdir),
            }
        };
        Self(self.0.iter().map(fill).collect())
    }

    pub(super) fn spans<'a>(&'a self, page: &'a str) -> Vec<Span<'a>> {
        let mut found = Vec::new();
        for one in &self.0 {
            for (start, text) in page.match_indices(&one.text) {
                found.push((start..start + text.len(), one));
            }
        }
        let mut spans = Vec::new();
        let mut done = 0;
        for (place, one) in leftmost_longest(found) {
            spans.push(Span::Page(&page[done..place.start]));
            spans.push(Span::Value(&one.value));
            done = place.end;
        }
        spans.push(Span::Page(&page[done..]));
        spans
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn replacements(settings: &[&str]) -> Replacements {
        let all: Replacements = settings.iter().map(|one| one.parse().unwrap()).collect();
        all.at(&Places {
            workdir: "/w/{home}".into(),
            home: "/h".into(),
        })
    }

    #[test]
    fn the_longest_text_wins_and_values_stay_as_they_are() {
        let all = replacements(&["/me={home}", "/me/src={workdir}", "A=B", "B=old", "B=a=b"]);
        assert_eq!(all.apply("/me/src /me/x A B"), "/w/{home} /h/x B a=b");
    }

    #[test]
    fn only_whole_words_go_back_to_their_placeholder() {
        let all = replacements(&["<name>=Sam", "/me={home}", "gone="]);
        assert_eq!(
            all.undo(b"Sam, Sample in /h/x /hx"),
            b"<name>, Sample in /me/x /hx"
        );
    }

    #[test]
    fn a_setting_needs_text_and_an_equals_sign() {
        assert_eq!("a".parse::<Replacement>(), Err(ReplacementError::NoValue));
        assert_eq!(
            "=a".parse::<Replacement>(),
            Err(ReplacementError::EmptyText)
        );
    }
}
