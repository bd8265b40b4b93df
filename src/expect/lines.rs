//! The lines of an output that count, by number. Four bytes a line, since there can be millions.

use std::ops::Range;

use super::pattern::Pattern;
use super::screen::{OutputLine, split_lines};
use super::{Rules, Tolerance};

pub(crate) struct Lines<'a> {
    output: &'a [u8],
    /// The limit on output keeps these far below 4 GiB.
    starts: Vec<u32>,
}

impl<'a> Lines<'a> {
    pub(crate) fn new(output: &'a [u8], rules: &Rules) -> Self {
        Self::first(usize::MAX, output, rules)
    }

    /// Enough lines for a verdict. One more than is compared shows whether any is left.
    pub(crate) fn to_compare(
        patterns: &[Pattern],
        commentary: &[Pattern],
        output: &'a [u8],
        rules: &Rules,
    ) -> Self {
        if patterns.iter().any(Pattern::is_gap) {
            return Self::new(output, rules);
        }
        Self::first(patterns.len() + commentary.len() + 1, output, rules)
    }

    /// At most `limit` lines.
    pub(crate) fn first(limit: usize, output: &'a [u8], rules: &Rules) -> Self {
        let output = without_blank_end(output, rules);
        let skips_blanks = rules.tolerates(Tolerance::Space);
        let most = memchr::memchr_iter(b'\n', output).count() + 1;
        let mut starts = Vec::with_capacity(most.min(limit));
        let mut start = 0;
        for line in split_lines(output) {
            if starts.len() == limit {
                break;
            }
            if !(skips_blanks && OutputLine(line).is_blank()) {
                starts.push(start as u32);
            }
            start += line.len() + 1;
        }
        Self { output, starts }
    }

    pub(crate) fn len(&self) -> usize {
        self.starts.len()
    }

    pub(crate) fn at(&self, index: usize) -> OutputLine<'a> {
        OutputLine(&self.output[self.starts[index] as usize..self.end_of(index)])
    }

    /// Where the line is in the output.
    pub(crate) fn start_of(&self, index: usize) -> usize {
        self.starts[index] as usize
    }

    pub(crate) fn range(&self, range: Range<usize>) -> impl Iterator<Item = OutputLine<'a>> {
        range.map(|index| self.at(index))
    }

    /// The lines from `start` to the end.
    pub(crate) fn from(&self, start: usize) -> impl Iterator<Item = OutputLine<'a>> {
        self.range(start..self.len())
    }

    /// The lines of a range that is not empty, and the blank ones between them that do not count.
    pub(crate) fn with_blanks(
        &self,
        range: Range<usize>,
    ) -> impl Iterator<Item = OutputLine<'a>> + use<'a> {
        let text = &self.output[self.starts[range.start] as usize..self.end_of(range.end - 1)];
        text.split(|&byte| byte == b'\n').map(OutputLine)
    }

    fn end_of(&self, index: usize) -> usize {
        let start = self.starts[index] as usize;
        memchr::memchr(b'\n', &self.output[start..]).map_or(self.output.len(), |at| start + at)
    }
}

/// `output` less its trailing blank lines, which count only when it is compared raw.
pub(crate) fn without_blank_end<'a>(output: &'a [u8], rules: &Rules) -> &'a [u8] {
    if rules.raw {
        return output;
    }
    let mut end = output.len();
    for line in output.split_inclusive(|&byte| byte == b'\n').rev() {
        if !OutputLine(line.strip_suffix(b"\n").unwrap_or(line)).is_blank() {
            break;
        }
        end -= line.len();
    }
    &output[..end]
}
