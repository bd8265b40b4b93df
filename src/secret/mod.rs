//! Finds secrets in text, so that none leaves shimdoc in a report, a recording or an update. Pure.
//!
//! A secret is either `known`, from a variable that `names` says holds one, or has one of the
//! `shapes`. A [`Masker`] must see a text whole, before anything cuts it.

mod dotenv;
mod fields;
mod known;
mod names;
mod shapes;
#[cfg(test)]
mod tests;
mod unescape;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::sync::Arc;

use bstr::ByteSlice;
use regex::bytes::Regex;

use crate::syntax::places::{replaced, whole_words};
use crate::syntax::words::ELLIPSIS;
pub(crate) use dotenv::{assignments, is_environment_file};
use known::Known;
pub(crate) use names::{STAND_IN_DIGITS, is_secret_name, mentions_secret_name, secret_names};

/// A shorter value that has a secret's shape is masked only where it has that shape.
const SHORTEST_LEARNT: usize = 6;
/// Each new value is looked for in the pages.
const MOST_LEARNT: usize = 2000;

#[derive(Debug, Clone, Default)]
pub(crate) struct Masker {
    known: Known,
    /// Those of `--secret`.
    patterns: Vec<Regex>,
    /// What these spell is public already.
    pages: Vec<Arc<String>>,
    learnt: usize,
    /// Each value that a variable which may hold a secret has had, also an ordinary one.
    variables: BTreeSet<(Arc<str>, Vec<u8>)>,
}

impl Masker {
    pub(crate) fn new(patterns: &[Regex], pages: Vec<Arc<String>>) -> Self {
        Self {
            patterns: patterns.to_vec(),
            pages,
            ..Self::default()
        }
    }

    pub(crate) fn add_variables(
        &mut self,
        variables: impl IntoIterator<Item = (OsString, OsString)>,
    ) {
        for (name, value) in variables {
            let (name, value) = (name.to_string_lossy(), value.as_bytes());
            let mut parts = names::secret_parts(&name, value);
            parts.extend(shapes::url_passwords(value).map(|place| &value[place]));
            if is_secret_name(&name) || !parts.is_empty() {
                self.add_parts(&name, value, parts);
            }
        }
    }

    /// In a file that is kept from others, what looks generated is a secret under any name.
    pub(crate) fn add_private_variables(&mut self, variables: &[(OsString, OsString)]) {
        self.add_variables(variables.iter().cloned());
        for (name, value) in variables {
            let parts = names::generated_parts(value.as_bytes()).collect();
            self.add_parts(&name.to_string_lossy(), value.as_bytes(), parts);
        }
    }

    fn add_parts(&mut self, name: &str, value: &[u8], parts: Vec<&[u8]>) {
        parts.into_iter().for_each(|part| self.add(part));
        self.note(name, value);
    }

    /// Keeps a variable's value for [`Self::variables`], and masks nothing.
    pub(crate) fn note(&mut self, name: &str, value: &[u8]) {
        if !value.is_empty() {
            self.variables.insert((name.into(), value.to_vec()));
        }
    }

    pub(crate) fn add(&mut self, value: &[u8]) {
        if !self.known.has(value) && !names::is_ordinary(value) && !self.is_spelled(value) {
            self.known.add(value);
        }
    }

    /// The values of the others are still masked.
    pub(crate) fn keep_variables(&mut self, is_kept: impl Fn(&str) -> bool) {
        self.variables.retain(|(name, _)| is_kept(name));
    }

    /// Each name with each value that it has had.
    pub(crate) fn variables(&self) -> impl Iterator<Item = (&str, &[u8])> {
        let variables = self.variables.iter();
        variables.map(|(name, value)| (&**name, &value[..]))
    }

    /// From now on, the secrets that `text` shows by their shapes are found in any other place too.
    pub(crate) fn learn(&mut self, text: &[u8]) {
        for place in shapes::find(text, &self.patterns) {
            let value = &text[place];
            if value.len() >= SHORTEST_LEARNT && self.learnt < MOST_LEARNT && !self.known.has(value)
            {
                self.learnt += 1;
                self.add(value);
            }
        }
    }

    /// Whether a page has `text`, other than inside a longer word.
    pub(crate) fn is_spelled(&self, text: &[u8]) -> bool {
        let has_text = |page: &Arc<String>| whole_words(page.as_bytes(), text).next().is_some();
        self.pages.iter().any(has_text)
    }

    /// In order, and without overlaps.
    pub(crate) fn find(&self, text: &[u8]) -> Vec<Range<usize>> {
        let mut found = self.known.find(text);
        found.extend(shapes::find(text, &self.patterns));
        let mut looked_up = 0;
        found.retain(|place| {
            looked_up += 1;
            looked_up > MOST_LEARNT || !self.is_spelled(&text[place.clone()])
        });
        merged(found)
    }

    /// `text` with dots for each line of each secret.
    pub(crate) fn mask<'a>(&self, text: &'a [u8]) -> Cow<'a, [u8]> {
        let found = self.find(text);
        if found.is_empty() {
            return Cow::Borrowed(text);
        }
        let with_dots = |place: Range<usize>| {
            let lines = text[place.clone()].split_str("\n").map(|_| ELLIPSIS);
            (place, bstr::join("\n", lines))
        };
        Cow::Owned(replaced(text, found.into_iter().map(with_dots)))
    }

    pub(crate) fn mask_bytes(&self, text: &mut Vec<u8>) {
        if let Cow::Owned(masked) = self.mask(text) {
            *text = masked;
        }
    }

    pub(crate) fn mask_text(&self, text: &mut String) {
        if let Cow::Owned(masked) = self.mask(text.as_bytes()) {
            *text = masked.to_str_lossy().into_owned();
        }
    }
}

/// Whether `text` was made from `value`: a part of it, or all of it in any form.
pub(crate) fn is_made_from(text: &[u8], value: &[u8]) -> bool {
    let mut known = Known::default();
    known.add(value);
    // Tokens of one kind start alike.
    let is_most = |place: &Range<usize>| 4 * place.len() >= 3 * value.len();
    !text.is_empty() && value.contains_str(text) || known.find(text).iter().any(is_most)
}

/// The secrets that `text` shows by their shapes.
pub(crate) fn shown_in(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let values = shapes::find(text, &[])
        .into_iter()
        .map(|place| &text[place]);
    values.filter(|value| value.len() >= SHORTEST_LEARNT)
}

fn merged(mut found: Vec<Range<usize>>) -> Vec<Range<usize>> {
    found.sort_by_key(|one| (one.start, !one.end));
    let mut merged: Vec<Range<usize>> = Vec::new();
    for next in found {
        match merged.last_mut() {
            Some(last) if next.end <= last.end => {}
            Some(last) if next.start < last.end => last.end = next.end,
            _ => merged.push(next),
        }
    }
    merged
}
