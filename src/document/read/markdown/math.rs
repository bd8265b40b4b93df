//! Finds formulas, so that `$E[f](x)$` is not taken for a link.
//!
//! The parser's own math is not used: shell variables and prices pair up by chance, and it would
//! swallow the tags, regions and halves of links between them. Here a formula hides only what is
//! wholly inside it.

use std::ops::Range;

#[derive(Default)]
pub(crate) struct Formulas {
    /// In rising order, and apart from each other.
    spans: Vec<Range<usize>>,
    /// Where an unanswered `$` or `$$` is.
    open_inline: Option<usize>,
    open_display: Option<usize>,
    /// The end of the last dollar signs that were looked at.
    seen_until: usize,
}

impl Formulas {
    /// Looks at the dollar signs in a piece of prose.
    pub(crate) fn read(&mut self, text: &str, prose: Range<usize>) {
        let bytes = text.as_bytes();
        for found in memchr::memchr_iter(b'$', bytes.get(prose.clone()).unwrap_or_default()) {
            let offset = prose.start + found;
            let (before, after) = (&text[..offset], &text[offset + 1..]);
            if offset < self.seen_until || before.ends_with('\\') {
                continue;
            }
            if after.starts_with('$') {
                self.seen_until = offset + 2;
                self.open_inline = None;
                match self.open_display.take() {
                    Some(start) => self.spans.push(start..offset),
                    None => self.open_display = Some(offset),
                }
            } else if self.open_display.is_none() {
                let can_close = !before.ends_with(char::is_whitespace)
                    && !after.starts_with(char::is_alphanumeric);
                match self.open_inline.take() {
                    Some(start) if can_close => self.spans.push(start..offset),
                    _ if after.starts_with(char::is_whitespace) => {}
                    _ => self.open_inline = Some(offset),
                }
            }
        }
    }

    /// A paragraph, cell or heading has ended. Only a `$$` on a line of its own reaches further.
    pub(crate) fn end_block(&mut self, text: &str) {
        self.open_inline = None;
        self.open_display = self.open_display.filter(|start| {
            let before = text[..*start].trim_end_matches([' ', '\t', '>']);
            let after = text[start + 2..].trim_start_matches([' ', '\t', '\r']);
            (before.is_empty() || before.ends_with('\n')) && after.starts_with('\n')
        });
    }

    pub(crate) fn hold(&self, range: &Range<usize>) -> bool {
        let after = self.spans.partition_point(|span| span.start < range.start);
        self.spans[..after]
            .last()
            .is_some_and(|span| range.end <= span.end)
    }
}
