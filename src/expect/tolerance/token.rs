//! Recognises the text that a tolerance lets differ: hashes, durations and versions, and with
//! `time` dates. Written by hand, since regular expressions would take several times as long.

use std::ops::Range;

use super::cursor::{Cursor, is_word};
use super::{Tolerance, Tolerances, time};

pub(crate) const SHORTEST_HASH: usize = 7;
const LONGEST_HASH: usize = 64;
/// Tokens are tried at many places of a line, so no try may read on through a long run.
const LONGEST_TOKEN: usize = 128;
const UUID_GROUPS: [usize; 5] = [8, 4, 4, 4, 12];
/// The kinds that have tokens.
pub(crate) const KINDS: [Tolerance; 4] = [
    Tolerance::Hash,
    Tolerance::Time,
    Tolerance::Duration,
    Tolerance::Version,
];

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Token {
    pub kind: Tolerance,
    pub place: Range<usize>,
    pub form: Form,
}

/// What must agree between two tokens of one kind.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    Any,
    Uuid,
    Hex,
    /// A hash without a letter, which is more likely a count.
    Decimal,
    /// The unit that ends a duration, in the singular.
    Unit(&'static str),
}

impl Token {
    pub(crate) fn stands_for(&self, other: &Self) -> bool {
        match (self.form, other.form) {
            (Form::Decimal, Form::Decimal) => false,
            (Form::Decimal, Form::Hex) | (Form::Hex, Form::Decimal) => true,
            (own, others) => self.kind == other.kind && own == others,
        }
    }

    pub(crate) fn is_number(&self) -> bool {
        self.form == Form::Decimal
    }
}

/// The kinds whose tokens could start at `at`, at a glance. For most words that is none.
pub(crate) fn possible_at(text: &[u8], at: usize) -> Tolerances {
    let mut kinds = Tolerances::default();
    let rest = &text[at..];
    let starts_word = at == 0 || !is_word(text[at - 1]);
    let start = rest.first_chunk::<SHORTEST_HASH>();
    if starts_word && start.is_some_and(|start| start.iter().all(u8::is_ascii_hexdigit)) {
        kinds.insert(Tolerance::Hash);
    }
    if !starts_word && text[at - 1].is_ascii_digit() {
        return kinds;
    }
    let near = rest.iter().take(LONGEST_TOKEN);
    let digits = near.take_while(|byte| byte.is_ascii_digit()).count();
    if digits == 0 {
        if starts_word && matches!(rest, [b'A'..=b'Z', _, _, b' ' | b',', ..]) {
            kinds.insert(Tolerance::Time);
        }
        return kinds;
    }
    match rest.get(digits) {
        Some(b'.') => kinds.extend([Tolerance::Duration, Tolerance::Version]),
        Some(b'-' | b':' | b'T') => kinds.insert(Tolerance::Time),
        Some(b' ') if digits <= 2 => kinds.extend([Tolerance::Time, Tolerance::Duration]),
        _ => kinds.insert(Tolerance::Duration),
    }
    kinds
}

/// Whether no token can start at `at`, since it is inside a run of digits or of letters. One starts
/// where a word does, or for `v1.2.3` where digits do.
pub(crate) fn continues_run(text: &[u8], at: usize) -> bool {
    match text.get(at.wrapping_sub(1)..=at) {
        Some([b'0'..=b'9', next]) => next.is_ascii_digit(),
        Some([b'a'..=b'z' | b'A'..=b'Z', next]) => next.is_ascii_alphabetic(),
        _ => false,
    }
}

/// The token of that kind that starts at `start`.
pub(crate) fn read(kind: Tolerance, text: &[u8], start: usize) -> Option<Token> {
    // A token that the cut has changed ends near it, and so is too long.
    let near = &text[..text.len().min(start + 2 * LONGEST_TOKEN)];
    let mut cursor = Cursor::new(near, start);
    let starts_word = !cursor.previous().is_some_and(is_word);
    let form = match kind {
        Tolerance::Hash if starts_word => hash(&mut cursor)?,
        Tolerance::Time if starts_word => time::read(&mut cursor).map(|()| Form::Any)?,
        Tolerance::Duration if starts_word => duration(&mut cursor)?,
        Tolerance::Version => version(&mut cursor).map(|()| Form::Any)?,
        _ => return None,
    };
    (cursor.at - start <= LONGEST_TOKEN).then_some(Token {
        kind,
        place: start..cursor.at,
        form,
    })
}

/// The tokens of those kinds, from left to right.
pub(crate) fn all_in(text: &[u8], kinds: Tolerances) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut at = 0;
    while at < text.len() {
        let possible = possible_at(text, at).and(kinds).iter();
        let found = possible.filter_map(|kind| read(kind, text, at));
        // A long number is a hash only if it is nothing else.
        match found.min_by_key(Token::is_number) {
            Some(token) => {
                at = token.place.end;
                tokens.push(token);
            }
            None => {
                at += 1;
                while continues_run(text, at) {
                    at += 1;
                }
            }
        }
    }
    tokens
}

impl Tolerances {
    /// The kinds of changing text that a page's output has: hashes, times, durations and versions.
    pub(crate) fn called_for(shown: &str) -> Self {
        let tokens = all_in(shown.as_bytes(), Self::all());
        let sure = tokens.iter().filter(|token| !token.is_number());
        sure.map(|token| token.kind).collect()
    }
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
