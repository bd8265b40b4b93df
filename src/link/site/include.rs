//! An include in any generator's syntax, and the part of a file that it takes. Pure.

use std::ops::Range;
use std::path::PathBuf;

use crate::document::content_start;

pub(super) struct SiteInclude {
    /// Where it stands in the including text.
    pub(super) range: Range<usize>,
    /// As the page spells it.
    pub(super) written: String,
    /// Nothing, if it cannot be worked out.
    pub(super) file: Option<PathBuf>,
    pub(super) part: Excerpt,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Excerpt {
    Whole,
    /// Counted from 1, and with both ends.
    Lines {
        first: usize,
        last: usize,
    },
    Region {
        name: String,
        markers: Markers,
    },
}

/// What stands before a region's name, on the lines that open and close it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Markers {
    pub(super) start: &'static str,
    pub(super) end: &'static str,
    /// Whether a name that no line has may still stand for a part, such as a heading's section.
    pub(super) has_other_names: bool,
}

impl Excerpt {
    /// Reads two line numbers, of which either may be left out.
    pub(super) fn lines(first: &str, last: &str) -> Option<Self> {
        if first.is_empty() && last.is_empty() {
            return Some(Self::Whole);
        }
        let number = |text: &str, default| match text.trim() {
            "" => Some(default),
            digits => digits.parse().ok(),
        };
        Some(Self::Lines {
            first: number(first, 1)?,
            last: number(last, usize::MAX)?,
        })
    }

    pub(super) fn region(name: &str, markers: Markers) -> Self {
        let name = name.trim().to_owned();
        Self::Region { name, markers }
    }

    /// Nothing, if the part cannot be known.
    pub(super) fn select(&self, text: &str) -> Option<String> {
        let lines = text.split_inclusive('\n');
        match self {
            Self::Whole => Some(text[content_start(text)..].to_owned()),
            Self::Lines { first, last } => {
                Some(lines.take(*last).skip(first.saturating_sub(1)).collect())
            }
            Self::Region { name, markers } => {
                let mut rest =
                    lines.skip_while(|line| name_after(markers.start, line) != Some(name));
                if rest.next().is_none() && markers.has_other_names {
                    return None;
                }
                let is_end = |line: &str| {
                    name_after(markers.end, line)
                        .is_some_and(|found| found == name || found.is_empty())
                };
                Some(rest.take_while(|line| !is_end(line)).collect())
            }
        }
    }
}

fn name_after<'a>(marker: &str, line: &'a str) -> Option<&'a str> {
    let (_, rest) = line.split_once(marker)?;
    let word = rest.split_whitespace().next().unwrap_or_default();
    word.trim_end_matches("-->").split(']').next()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_part_is_cut_out_by_lines_or_by_name() {
        let markers = Markers {
            start: "BEGIN:",
            end: "END:",
            has_other_names: true,
        };
        let text = "<!-- BEGIN: ab -->\none\n<!-- BEGIN: a-->\ntwo\n<!-- END: a -->\n";
        let region = |name| Excerpt::region(name, markers).select(text);
        assert_eq!(region("a").unwrap(), "two\n");
        assert_eq!(region("b"), None);
        let lines = |first, last| {
            Excerpt::lines(first, last)
                .unwrap()
                .select("1\n2\n3\n")
                .unwrap()
        };
        assert_eq!(lines("2", "2"), "2\n");
        assert_eq!(lines("2", ""), "2\n3\n");
        assert_eq!(lines("", "2"), "1\n2\n");
    }
}
