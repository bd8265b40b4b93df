//! Recognises dates and clock times, as ISO 8601, `date`, `git log` and `ls -l` spell them.

use std::ops::RangeInclusive;

use super::cursor::Cursor;

const WEEKDAYS: [&str; 7] = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];
const MONTHS: [&str; 12] = [
    "Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec",
];
/// A list, since other capitals follow a time too: `INFO` must not stand for `WARN`.
const ZONES: [&str; 42] = [
    "UTC", "GMT", "EST", "EDT", "CST", "CDT", "MST", "MDT", "PST", "PDT", "AKST", "AKDT", "HST",
    "AST", "ADT", "NST", "NDT", "WET", "WEST", "BST", "CET", "CEST", "EET", "EEST", "MSK", "IST",
    "IDT", "PKT", "WIB", "SGT", "HKT", "JST", "KST", "AWST", "ACST", "ACDT", "AEST", "AEDT",
    "NZST", "NZDT", "SAST", "WAT",
];

/// How exact a clock time is. `ls -l` has no seconds, and what follows its time is a file's name,
/// even if that looks like a year or a zone.
#[derive(PartialEq, Eq)]
enum Precision {
    Minutes,
    Seconds,
}

pub(crate) fn read(cursor: &mut Cursor) -> Option<()> {
    let mut ahead = *cursor;
    if ahead.digits().is_none() {
        return named_date(cursor);
    }
    match ahead.rest().first()? {
        b'-' => iso_date(cursor),
        b'T' => compact_iso_date(cursor),
        b':' => lone_clock(cursor),
        b' ' => named_date(cursor),
        _ => None,
    }
}

/// `2026-12-26`, `2026-12-26T19:54:30Z`, `2026-12-26 19:54:30.123 +0100`.
fn iso_date(cursor: &mut Cursor) -> Option<()> {
    year(cursor)?;
    cursor.one_of(b"-")?;
    number(cursor, 2..=2, 1..=12)?;
    cursor.one_of(b"-")?;
    number(cursor, 2..=2, 1..=31)?;
    cursor.attempt(|ahead| {
        ahead.one_of(b"T ")?;
        clock(ahead)
    });
    cursor.word_end()
}

/// `20261226T195430Z`.
fn compact_iso_date(cursor: &mut Cursor) -> Option<()> {
    number(cursor, 8..=8, 10000101..=99991231)?;
    cursor.one_of(b"T")?;
    number(cursor, 6..=6, 0..=24_00_00)?;
    cursor.attempt(attached_zone);
    cursor.word_end()
}

/// `19:54`, `7:54:30 PM`. Not `main.c:12:30`, `1:10` or `00:11:22:33:44:55`.
fn lone_clock(cursor: &mut Cursor) -> Option<()> {
    let start = cursor.at;
    if cursor.previous() == Some(b':') {
        return None;
    }
    clock(cursor)?;
    let goes_on = matches!(cursor.rest(), [b':', next, ..] if next.is_ascii_hexdigit());
    (cursor.at - start >= "19:54".len() && !goes_on).then_some(())
}

/// `Sat Dec 26 19:54:30 UTC 2026`, `Sat, 26 Dec 2026 19:54:30 +0000`, `Dec 26 19:54`,
/// `Jan  5  2020`.
fn named_date(cursor: &mut Cursor) -> Option<()> {
    let weekday = cursor.attempt(|ahead| {
        name(ahead, &WEEKDAYS)?;
        ahead.one_of(b",");
        spaces(ahead)
    });
    if cursor.attempt(day).is_some() {
        spaces(cursor)?;
        name(cursor, &MONTHS)?;
    } else {
        name(cursor, &MONTHS)?;
        spaces(cursor)?;
        day(cursor)?;
        cursor.one_of(b",");
    }
    spaces(cursor)?;
    match cursor.attempt(clock) {
        Some(Precision::Minutes) => {}
        Some(Precision::Seconds) => {
            if after_spaces(cursor, year).is_some() {
                after_spaces(cursor, offset);
            }
        }
        None => {
            year(cursor)?;
            after_spaces(cursor, |ahead| {
                clock(ahead).filter(|exact| weekday.is_some() || *exact == Precision::Seconds)
            });
        }
    }
    cursor.word_end()
}

/// A time of day, and its zone.
fn clock(cursor: &mut Cursor) -> Option<Precision> {
    number(cursor, 1..=2, 0..=24)?;
    cursor.one_of(b":")?;
    number(cursor, 2..=2, 0..=59)?;
    let seconds = cursor.attempt(|ahead| {
        ahead.one_of(b":")?;
        number(ahead, 2..=2, 0..=60)
    });
    if seconds.is_some() {
        cursor.attempt(|ahead| ahead.one_of(b".,").and_then(|_| ahead.digits()));
    }
    after_spaces(cursor, |ahead| name(ahead, &["AM", "PM", "am", "pm"]));
    if cursor.attempt(attached_zone).is_none() && seconds.is_some() {
        after_spaces(cursor, offset);
        after_spaces(cursor, |ahead| name(ahead, &ZONES));
    }
    cursor.word_end()?;
    Some(seconds.map_or(Precision::Minutes, |()| Precision::Seconds))
}

fn attached_zone(cursor: &mut Cursor) -> Option<()> {
    match cursor.one_of(b"Z") {
        Some(_) => Some(()),
        None => offset(cursor),
    }
}

/// `+0100`, `-04:00`, `+03`.
fn offset(cursor: &mut Cursor) -> Option<()> {
    cursor.one_of(b"+-")?;
    if cursor
        .attempt(|ahead| number(ahead, 4..=4, 0..=14_00))
        .is_none()
    {
        number(cursor, 2..=2, 0..=14)?;
        cursor.attempt(|ahead| {
            ahead
                .one_of(b":")
                .and_then(|_| number(ahead, 2..=2, 0..=59))
        });
    }
    cursor.word_end()
}

fn after_spaces<T>(cursor: &mut Cursor, part: impl FnOnce(&mut Cursor) -> Option<T>) -> Option<T> {
    cursor.attempt(|ahead| {
        spaces(ahead)?;
        let found = part(ahead)?;
        ahead.word_end().map(|()| found)
    })
}

fn spaces(cursor: &mut Cursor) -> Option<()> {
    let spaces = cursor.run(|byte| *byte == b' ');
    (!spaces.is_empty()).then_some(())
}

fn name(cursor: &mut Cursor, names: &[&str]) -> Option<()> {
    let word = cursor.run(u8::is_ascii_alphabetic);
    // Most words are ruled out by their first letter, which is quicker to compare.
    let is_word = |name: &[u8]| name.first() == word.first() && name == word;
    let is_listed = names.iter().any(|name| is_word(name.as_bytes()));
    is_listed.then_some(())
}

fn year(cursor: &mut Cursor) -> Option<()> {
    number(cursor, 4..=4, 1000..=2999)
}

fn day(cursor: &mut Cursor) -> Option<()> {
    number(cursor, 1..=2, 1..=31)
}

fn number(
    cursor: &mut Cursor,
    lengths: RangeInclusive<usize>,
    values: RangeInclusive<u32>,
) -> Option<()> {
    let digits = cursor.digits()?;
    if !lengths.contains(&digits.len()) {
        return None;
    }
    let add_digit = |value, digit: &u8| value * 10 + u32::from(digit - b'0');
    values
        .contains(&digits.iter().fold(0, add_digit))
        .then_some(())
}
