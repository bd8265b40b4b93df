//! The text that the parser reads, and the way back from its offsets to the author's lines.

use std::borrow::Cow;
use std::ops::Range;

use super::dialect::Dialect;
use super::flatten::{self, Flattened, Island};
use super::front_matter::content_start;
use crate::document::error::DocumentError;
use crate::syntax::invisible;

pub(crate) struct Source<'a> {
    pub dialect: Dialect,
    /// The content after any front matter, as the author wrote it.
    written: &'a str,
    first_line: usize,
    /// The offsets of the newlines in `written`, and so in `flattened` if that is the same text.
    written_newlines: Vec<usize>,
    flattened: Option<Flattened<'a>>,
}

impl<'a> Source<'a> {
    pub(crate) fn new(whole: &'a str, dialect: Dialect) -> Self {
        let (front_matter, written) = whole.split_at(content_start(whole));
        let first_line = 1 + front_matter.matches('\n').count();
        Self {
            dialect,
            written,
            first_line,
            written_newlines: memchr::memchr_iter(b'\n', written.as_bytes()).collect(),
            flattened: match dialect {
                Dialect::Literal => None,
                Dialect::CommonMark => flatten::if_mended(written),
                Dialect::Mdx | Dialect::Myst => Some(flatten::flatten(written, dialect)),
            },
        }
    }

    /// The text that all offsets refer to.
    pub(crate) fn text(&self) -> &str {
        self.flattened
            .as_ref()
            .map_or(self.written, |flattened| &flattened.text)
    }

    pub(crate) fn line(&self, offset: usize) -> usize {
        let newlines = match &self.flattened {
            Some(flattened) => &flattened.newlines,
            None => &self.written_newlines,
        };
        self.first_line + newlines.partition_point(|newline| *newline < offset)
    }

    /// The fault that flattening ran into, and the line of that.
    pub(crate) fn refusal(&self) -> Option<(usize, DocumentError)> {
        let (offset, error) = self.flattened.as_ref()?.refusal.clone()?;
        Some((self.line(offset), error))
    }

    /// The tags and comments that the placeholders in `range` stand for.
    pub(crate) fn islands(&self, range: &Range<usize>) -> &[Island<'a>] {
        let islands = self
            .flattened
            .as_ref()
            .map_or(&[][..], |flattened| &flattened.islands);
        let start = islands.partition_point(|island| island.offset < range.start);
        let end = islands.partition_point(|island| island.offset < range.end);
        &islands[start..end]
    }

    /// Whether the fence that starts at `offset` stands inside another.
    pub(crate) fn is_inner_fence(&self, offset: usize) -> bool {
        let is_listed =
            |flattened: &Flattened| flattened.inner_fences.binary_search(&offset).is_ok();
        self.flattened.as_ref().is_some_and(is_listed)
    }

    /// What a line must start with to have its text where `offset` is.
    pub(crate) fn prefix(&self, offset: usize) -> String {
        flatten::continuation(&invisible::text_as_seen(self.split_line(offset).0))
    }

    /// The author's line, cut where `offset` is.
    pub(crate) fn split_line(&self, offset: usize) -> (&'a str, &'a str) {
        // Flattening changes only the start of such a line, so the two agree from its end.
        let rest = self.text().get(offset..).unwrap_or_default();
        let rest_length = rest.find('\n').unwrap_or(rest.len());
        let line = self.written_line(self.line(offset));
        line.split_at_checked(line.len().saturating_sub(rest_length))
            .unwrap_or_default()
    }

    /// The author's line of that number, which is empty past the end.
    pub(crate) fn written_line(&self, number: usize) -> &'a str {
        let index = number - self.first_line;
        let newline = |index| self.written_newlines.get(index).copied();
        let start = match index.checked_sub(1) {
            Some(before) => newline(before).map_or(self.written.len(), |offset| offset + 1),
            None => 0,
        };
        &self.written[start..newline(index).unwrap_or(self.written.len())]
    }

    /// An event's text as it was before the MkDocs rewrite.
    pub(crate) fn original<'b>(&'b self, text: &'b str, range: &Range<usize>) -> Cow<'b, str> {
        let written = self.text().get(range.clone());
        let text = written
            .filter(|written| written.len() == text.len())
            .unwrap_or(text);
        if text.contains('\r') {
            Cow::Owned(text.replace("\r\n", "\n"))
        } else {
            Cow::Borrowed(text)
        }
    }
}
