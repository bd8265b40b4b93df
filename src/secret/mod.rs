//! Finds secrets in text, so that none leaves shimdoc in a report, a recording or an update. Pure.
//!
//! A secret is either `known`, from a variable that `names` says holds one, or has one of the
//! `shapes`. A [`Masker`] must see a text whole, before anything cuts it.

mod known;
mod names;
mod shapes;
#[cfg(test)]
mod tests;
mod unescape;

use std::borrow::Cow;
use std::ffi::OsString;
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::sync::Arc;

use bstr::ByteSlice;
use regex::bytes::Regex;

use crate::syntax::places::whole_words;
use crate::syntax::words::ELLIPSIS;
use known::Known;
pub(crate) use names::{is_secret_name, mentions_secret_name};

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
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Found {
    pub place: Range<usize>,
    /// The variable whose very value this is.
    pub variable: Option<Arc<str>>,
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
            if names::holds_secret(&name, value) {
                self.add(value, Some(Arc::from(name)));
            }
            for place in shapes::url_passwords(value) {
                self.add(&value[place], None);
            }
        }
    }

    pub(crate) fn add(&mut self, value: &[u8], variable: Option<Arc<str>>) {
        if !self.known.has(value) && !names::is_ordinary(value) && !self.is_spelled(value) {
            self.known.add(value, variable);
        }
    }

    /// From now on, the secrets that `text` shows by their shapes are found in any other place too.
    pub(crate) fn learn(&mut self, text: &[u8]) {
        for place in shapes::find(text, &self.patterns) {
            let value = &text[place];
            if value.len() >= SHORTEST_LEARNT && self.learnt < MOST_LEARNT && !self.known.has(value)
            {
                self.learnt += 1;
                self.add(value, None);
            }
        }
    }

    /// Whether a page has `text`, other than inside a longer word.
    pub(crate) fn is_spelled(&self, text: &[u8]) -> bool {
        let has_text = |page: &Arc<String>| whole_words(page.as_bytes(), text).next().is_some();
        self.pages.iter().any(has_text)
    }

    /// In order, and without overlaps.
    pub(crate) fn find(&self, text: &[u8]) -> Vec<Found> {
        let mut found = self.known.find(text);
        found.extend(unescape::find(text, |plain| self.known.find(plain)));
        let shaped = shapes::find(text, &self.patterns).into_iter();
        found.extend(shaped.map(Found::at));
        let mut looked_up = 0;
        found.retain(|one| {
            looked_up += 1;
            looked_up > MOST_LEARNT || !self.is_spelled(&text[one.place.clone()])
        });
        merged(found)
    }

    /// `text` with dots for each line of each secret.
    pub(crate) fn mask<'a>(&self, text: &'a [u8]) -> Cow<'a, [u8]> {
        let found = self.find(text);
        if found.is_empty() {
            return Cow::Borrowed(text);
        }
        let mut masked = Vec::new();
        let mut done = 0;
        for Found { place, .. } in found {
            masked.extend(&text[done..place.start]);
            let lines = text[place.clone()].split_str("\n").map(|_| ELLIPSIS);
            masked.extend(bstr::join("\n", lines));
            done = place.end;
        }
        masked.extend(&text[done..]);
        Cow::Owned(masked)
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

impl Found {
    fn at(place: Range<usize>) -> Self {
        Self {
            place,
            variable: None,
        }
    }
}

fn merged(mut found: Vec<Found>) -> Vec<Found> {
    found.sort_by_key(|one| (one.place.start, !one.place.end, one.variable.is_none()));
    let mut merged: Vec<Found> = Vec::new();
    for next in found {
        match merged.last_mut() {
            Some(last) if next.place.end <= last.place.end => {}
            Some(last) if next.place.start < last.place.end => {
                *last = Found::at(last.place.start..next.place.end);
            }
            _ => merged.push(next),
        }
    }
    merged
}
