//! What the readers of tokens move through a line with.

/// A place in a text, which moves on past what it recognises.
#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    pub text: &'a [u8],
    pub at: usize,
}

impl<'a> Cursor<'a> {
    pub(crate) fn new(text: &'a [u8], at: usize) -> Self {
        Self { text, at }
    }

    pub(crate) fn previous(&self) -> Option<u8> {
        self.at.checked_sub(1).map(|at| self.text[at])
    }

    pub(crate) fn rest(&self) -> &'a [u8] {
        &self.text[self.at..]
    }

    /// Passes as many bytes of a class as there are.
    pub(crate) fn run(&mut self, is_member: impl Fn(&u8) -> bool) -> &'a [u8] {
        let rest = self.rest();
        let length = rest.iter().take_while(|byte| is_member(byte)).count();
        self.at += length;
        &rest[..length]
    }

    pub(crate) fn digits(&mut self) -> Option<&'a [u8]> {
        Some(self.run(u8::is_ascii_digit)).filter(|digits| !digits.is_empty())
    }

    /// Passes one of these bytes.
    pub(crate) fn one_of(&mut self, bytes: &[u8]) -> Option<u8> {
        let byte = *self.rest().first().filter(|byte| bytes.contains(byte))?;
        self.at += 1;
        Some(byte)
    }

    /// Runs `part`, and stays in place if that fails.
    pub(crate) fn attempt<T>(&mut self, part: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        let found = part(&mut ahead)?;
        *self = ahead;
        Some(found)
    }

    pub(crate) fn word_end(&self) -> Option<()> {
        let goes_on = self.rest().first().is_some_and(|byte| is_word(*byte));
        (!goes_on).then_some(())
    }
}

pub(crate) fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}
