//! The line that opens or closes a fence, for the places where the parser cannot be asked.

use crate::syntax::invisible::is_blank;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Fence<'a> {
    /// The run of backticks, tildes or, in MyST, colons.
    pub marks: &'a str,
    pub info: &'a str,
}

impl<'a> Fence<'a> {
    /// Reads a line, whatever its indentation.
    pub(crate) fn parse(line: &'a str) -> Option<Self> {
        let line = line.trim_start_matches(is_blank);
        let mark = line.chars().next().filter(|first| "`~:".contains(*first))?;
        let info = line.trim_start_matches(mark);
        let marks = &line[..line.len() - info.len()];
        let is_inline_code = mark == '`' && info.contains('`');
        (marks.len() >= 3 && !is_inline_code).then_some(Self {
            marks,
            info: info.trim_matches(is_blank),
        })
    }

    pub(crate) fn has_colons(self) -> bool {
        self.marks.starts_with(':')
    }

    /// Whether it would be meant to open code even out of place, and is no rule or underline.
    pub(crate) fn is_plausible(self) -> bool {
        if self.has_colons() {
            self.info.starts_with('{')
        } else if self.info.is_empty() {
            !self.marks.starts_with("~~~~")
        } else {
            let starts_name = |first: char| first.is_alphanumeric() || "{.".contains(first);
            self.info.starts_with(starts_name) && !self.info.ends_with('~')
        }
    }

    pub(crate) fn closes(self, opener: Fence) -> bool {
        self.info.is_empty() && self.marks.starts_with(opener.marks)
    }
}
