//! The lines of offsets that come in rising order.

pub(crate) struct LineCounter<'a> {
    text: &'a [u8],
    offset: usize,
    line: usize,
}

impl<'a> LineCounter<'a> {
    pub(crate) fn new(text: &'a str, first_line: usize) -> Self {
        Self {
            text: text.as_bytes(),
            offset: 0,
            line: first_line,
        }
    }

    pub(crate) fn at(&mut self, offset: usize) -> usize {
        let passed = self.text.get(self.offset..offset).unwrap_or_default();
        self.line += memchr::memchr_iter(b'\n', passed).count();
        self.offset = self.offset.max(offset);
        self.line
    }
}
