//! Recognises the text that a tolerance lets differ: hashes, durations and versions, and with
//! `time` dates. Written by hand, since regular expressions would take several times as long.

use std::ops::Range;

use super::{Tolerance, Tolerances, time};

pub const SHORTEST_HASH: usize = 7;
const LONGEST_HASH: usize = 64;
const UUID_GROUPS: [usize; 5] = [8, 4, 4, 4, 12];
/// In the order in which they are tried.
pub const KINDS: [Tolerance; 4] = [
    Tolerance::Hash,
    Tolerance::Time,
    Tolerance::Duration,
    Tolerance::Version,
];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Token {
    pub kind: Tolerance,
    pub place: Range<usize>,
    pub form: Form,
}

/// What must agree between two tokens of one kind.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Any,
    Uuid,
    Hex,
    /// A hash without a letter, which is more likely a count.
    Decimal,
    /// The unit that ends a duration, in the singular.
    Unit(&'static str),
}

impl Token {
    pub fn stands_for(&self, other: &Self) -> bool {
        match (self.form, other.form) {
            (Form::Decimal, Form::Decimal) => false,
            (Form::Decimal, Form::Hex) | (Form::Hex, Form::Decimal) => true,
            (own, others) => self.kind == other.kind && own == others,
        }
    }

    pub fn is_number(&self) -> bool {
        self.form == Form::Decimal
    }
}

/// A place in a text, which moves on past what it recognises.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    text: &'a [u8],
    pub at: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a [u8], at: usize) -> Self {
        Self { text, at }
    }

    pub fn previous(&self) -> Option<u8> {
        self.at.checked_sub(1).map(|at| self.text[at])
    }

    pub fn rest(&self) -> &'a [u8] {
        &self.text[self.at..]
    }

    /// Passes as many bytes of a class as there are.
    pub fn run(&mut self, is_member: impl Fn(&u8) -> bool) -> &'a [u8] {
        let rest = self.rest();
        let length = rest.iter().take_while(|byte| is_member(byte)).count();
        self.at += length;
        &rest[..length]
    }

    pub fn digits(&mut self) -> Option<&'a [u8]> {
        Some(self.run(u8::is_ascii_digit)).filter(|digits| !digits.is_empty())
    }

    /// Passes one of these bytes.
    pub fn one_of(&mut self, bytes: &[u8]) -> Option<u8> {
        let byte = *self.rest().first().filter(|byte| bytes.contains(byte))?;
        self.at += 1;
        Some(byte)
    }

    /// Runs `part`, and stays in place if that fails.
    pub fn attempt<T>(&mut self, part: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        let found = part(&mut ahead)?;
        *self = ahead;
        Some(found)
    }

    pub fn word_end(&self) -> Option<()> {
        let goes_on = self.rest().first().is_some_and(|byte| is_word(*byte));
        (!goes_on).then_some(())
    }
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// Whether a token can start at `at`: where a word does, or for `v1.2.3` where digits do.
pub fn can_start(text: &[u8], at: usize) -> bool {
    let previous = if at == 0 { b' ' } else { text[at - 1] };
    text[at].is_ascii_alphanumeric() && !is_word(previous)
        || text[at].is_ascii_digit() && !previous.is_ascii_digit()
}

/// The token of that kind that starts at `start`.
pub fn read(kind: Tolerance, text: &[u8], start: usize) -> Option<Token> {
    let mut cursor = Cursor::new(text, start);
    let starts_word = !cursor.previous().is_some_and(is_word);
    let form = match kind {
        Tolerance::Hash if starts_word => hash(&mut cursor)?,
        Tolerance::Time if starts_word => time::read(&mut cursor).map(|()| Form::Any)?,
        Tolerance::Duration if starts_word => duration(&mut cursor)?,
        Tolerance::Version => version(&mut cursor).map(|()| Form::Any)?,
        _ => return None,
    };
    Some(Token {
        kind,
        place: start..cursor.at,
        form,
    })
}

/// The tokens of those kinds, from left to right.
pub fn all_in(text: &[u8], kinds: Tolerances) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut at = 0;
    while at < text.len() {
        let tolerated = KINDS.into_iter().filter(|kind| kinds.contains(*kind));
        // A long number is a hash only if it is nothing else.
        if can_start(text, at)
            && let Some(token) = tolerated
                .filter_map(|kind| read(kind, text, at))
                .min_by_key(Token::is_number)
        {
            at = token.place.end;
            tokens.push(token);
        } else {
            at += 1;
        }
    }
    tokens
}

fn hash(cursor: &mut Cursor) -> Option<Form> {
    let start = *cursor;
    let digits = cursor.run(u8::is_ascii_hexdigit);
    cursor.word_end()?;
    if !(SHORTEST_HASH..=LONGEST_HASH).contains(&digits.len()) {
        return None;
    }
    let mut whole = start;
    if digits.len() == UUID_GROUPS[0] && uuid(&mut whole).is_some() {
        *cursor = whole;
        return Some(Form::Uuid);
    }
    if digits.iter().all(u8::is_ascii_digit) {
        Some(Form::Decimal)
    } else {
        Some(Form::Hex)
    }
}

fn uuid(cursor: &mut Cursor) -> Option<()> {
    for (index, length) in UUID_GROUPS.into_iter().enumerate() {
        if index > 0 {
            cursor.one_of(b"-")?;
        }
        if cursor.run(u8::is_ascii_hexdigit).len() != length {
            return None;
        }
    }
    cursor.word_end()
}

/// Whether the digits here go on from a number before them, as the `3` of `1.2.3` does.
fn follows_decimal_point(cursor: &Cursor) -> bool {
    matches!(cursor.text[..cursor.at], [.., b'0'..=b'9', b'.'])
}

/// `12 ms`, `0.61s`, or several such parts as in `0m1.002s`.
fn duration(cursor: &mut Cursor) -> Option<Form> {
    if follows_decimal_point(cursor) {
        return None;
    }
    loop {
        cursor.digits()?;
        cursor.attempt(|ahead| ahead.one_of(b".").and_then(|_| ahead.digits()));
        let is_apart = cursor.one_of(b" ").is_some();
        let unit = unit(cursor, is_apart)?;
        if cursor.word_end().is_some() {
            return Some(Form::Unit(unit));
        }
    }
}

fn unit(cursor: &mut Cursor, is_apart: bool) -> Option<&'static str> {
    for micro in ["µs", "μs"] {
        if cursor.rest().starts_with(micro.as_bytes()) {
            cursor.at += micro.len();
            return Some("us");
        }
    }
    Some(match cursor.run(u8::is_ascii_alphabetic) {
        b"ns" => "ns",
        b"us" => "us",
        b"ms" => "ms",
        b"s" => "s",
        // After a space, these letters are more often something else, such as metres.
        b"m" if !is_apart => "m",
        b"h" if !is_apart => "h",
        b"d" if !is_apart => "d",
        b"usec" | b"usecs" => "usec",
        b"msec" | b"msecs" => "msec",
        b"sec" | b"secs" => "sec",
        b"min" | b"mins" => "min",
        b"hr" | b"hrs" => "hr",
        b"nanosecond" | b"nanoseconds" => "nanosecond",
        b"microsecond" | b"microseconds" => "microsecond",
        b"millisecond" | b"milliseconds" => "millisecond",
        b"second" | b"seconds" => "second",
        b"minute" | b"minutes" => "minute",
        b"hour" | b"hours" => "hour",
        b"day" | b"days" => "day",
        b"week" | b"weeks" => "week",
        b"month" | b"months" => "month",
        b"year" | b"years" => "year",
        _ => return None,
    })
}

/// Three numbers, and no more: four are an address.
fn version(cursor: &mut Cursor) -> Option<()> {
    let is_inside_number = cursor.previous().is_some_and(|byte| byte.is_ascii_digit());
    if is_inside_number || follows_decimal_point(cursor) {
        return None;
    }
    cursor.digits()?;
    for _ in 0..2 {
        cursor.one_of(b".")?;
        cursor.digits()?;
    }
    let goes_on = matches!(cursor.rest(), [b'.', b'0'..=b'9', ..]);
    (!goes_on).then_some(())
}
