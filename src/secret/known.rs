//! The secrets whose values are known, in each form that programs print them, whole or in part.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD_NO_PAD, URL_SAFE_NO_PAD};
use bstr::ByteSlice;

use super::names::is_ordinary;
use super::unescape;
use crate::syntax::places::stands_alone;

/// So much of the start or the end of a secret counts as that secret, and twice as much of its middle.
pub(super) const PART: usize = 8;
/// A value that repeats itself must not make each place a long search.
const MOST_CANDIDATES: usize = 8;

#[derive(Debug, Clone)]
struct Form {
    bytes: Vec<u8>,
    /// The characters next to it hold some of its bits too.
    is_base64: bool,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Known {
    values: HashSet<Vec<u8>>,
    short: Vec<Form>,
    long: Vec<Form>,
    /// For some parts of the long forms, the index of each form that has it, and where.
    parts: HashMap<[u8; PART], Vec<(usize, usize)>>,
    /// A bit for the first two bytes of each part, which spares most places the lookup.
    starts: Vec<u64>,
}

fn start_bit(part: &[u8; PART]) -> (usize, u64) {
    let number = usize::from(u16::from_le_bytes([part[0], part[1]]));
    (number / 64, 1 << (number % 64))
}

impl Known {
    pub(super) fn has(&self, value: &[u8]) -> bool {
        self.values.contains(value)
    }

    pub(super) fn add(&mut self, value: &[u8]) {
        self.values.insert(value.to_vec());
        self.add_form(value, false);
        for item in items(value).filter(|item| item.len() < value.len()) {
            self.add_form(item, false);
        }
        if value.len() < 6 {
            return;
        }
        // Base64 spells three bytes at a time, and the value may start at any of them.
        for skipped in 0..3 {
            let groups = &value[skipped..];
            let groups = &groups[..groups.len() / 3 * 3];
            let standard = STANDARD_NO_PAD.encode(groups);
            let for_urls = URL_SAFE_NO_PAD.encode(groups);
            if for_urls != standard {
                self.add_form(for_urls.as_bytes(), true);
            }
            self.add_form(standard.as_bytes(), true);
        }
    }

    fn add_form(&mut self, bytes: &[u8], is_base64: bool) {
        let form = Form {
            bytes: bytes.to_vec(),
            is_base64,
        };
        let Some(last) = bytes.len().checked_sub(PART) else {
            return self.short.push(form);
        };
        self.starts.resize(1 << 10, 0);
        for offset in (0..last).step_by(PART).chain([last]) {
            let Some(part) = bytes[offset..].first_chunk() else {
                continue;
            };
            let (word, bit) = start_bit(part);
            self.starts[word] |= bit;
            let candidates = self.parts.entry(*part).or_default();
            let is_new_form = candidates
                .last()
                .is_none_or(|(form, _)| *form != self.long.len());
            if is_new_form || candidates.len() < MOST_CANDIDATES {
                candidates.push((self.long.len(), offset));
            }
        }
        self.long.push(form);
    }

    /// As they stand in `text`, and behind its escapes.
    pub(super) fn find(&self, text: &[u8]) -> Vec<Range<usize>> {
        let mut found = self.find_plain(text);
        found.extend(unescape::find(text, |plain| self.find_plain(plain)));
        found
    }

    fn find_plain(&self, text: &[u8]) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        for form in &self.short {
            for start in text.find_iter(&form.bytes) {
                found.extend(form.found(text, start..start + form.bytes.len(), 0));
            }
        }
        let mut at = 0;
        while let Some(part) = text.get(at..).and_then(<[u8]>::first_chunk)
            && !self.long.is_empty()
        {
            let (word, bit) = start_bit(part);
            let mut next = at + 1;
            if self.starts[word] & bit != 0 {
                for &(form, offset) in self.parts.get(part).into_iter().flatten() {
                    if let Some(one) = self.long[form].around(text, at, offset) {
                        next = next.max(one.end.saturating_sub(PART));
                        found.push(one);
                    }
                }
            }
            at = next;
        }
        found
    }
}

/// The lines of a value, and the members of a list.
fn items(value: &[u8]) -> impl Iterator<Item = &[u8]> {
    let lines = value.lines().map(<[u8]>::trim_ascii);
    let lines = lines.filter(|line| !is_ordinary(line) && !line.starts_with(b"-----"));
    let members = value.split(|byte| b",; ".contains(byte));
    lines.chain(members.filter(|member| member.len() >= PART && !is_prose(member)))
}

pub(super) fn is_prose(text: &[u8]) -> bool {
    let mut letters = text
        .iter()
        .skip_while(|byte| !byte.is_ascii_alphanumeric())
        .skip(1);
    text.len() < 2 * PART
        && letters
            .by_ref()
            .find(|byte| !byte.is_ascii_lowercase())
            .is_none_or(|first| {
                !first.is_ascii_alphanumeric() && !letters.any(u8::is_ascii_alphanumeric)
            })
}

impl Form {
    /// All that `text` shares with this form, given that it has the part from `offset` at `at`.
    fn around(&self, text: &[u8], at: usize, offset: usize) -> Option<Range<usize>> {
        let is_same = |(one, other): &(&u8, &u8)| one == other;
        let before = text[..at]
            .iter()
            .rev()
            .zip(self.bytes[..offset].iter().rev());
        let before = before.take_while(is_same).count();
        let after = text[at..].iter().zip(&self.bytes[offset..]);
        let after = after.take_while(is_same).count();
        self.found(text, at - before..at + after, offset - before)
    }

    /// `place` has this form's bytes from `offset` on.
    fn found(&self, text: &[u8], mut place: Range<usize>, offset: usize) -> Option<Range<usize>> {
        let shared = &text[place.clone()];
        let is_whole = shared.len() == self.bytes.len();
        let is_secret = if is_whole {
            // `hunter` is not in `hunters`, nor `1234` in `51234`.
            let is_plain = is_prose(shared) || shared.iter().all(u8::is_ascii_digit);
            self.is_base64 || !is_plain || stands_alone(text, &place)
        } else {
            let is_at_end = offset == 0 || offset + shared.len() == self.bytes.len();
            let is_frame = shared.starts_with(b"-----") && !shared.contains(&b'\n');
            // `my-project` of `my-project-7f3a` is not in `my-projector`.
            let is_in_word = !self.is_base64
                && shared.len() < 2 * PART
                && shared
                    .iter()
                    .all(|byte| byte.is_ascii_lowercase() || b" -_./:".contains(byte))
                && !stands_alone(text, &place);
            (is_at_end || shared.len() >= 2 * PART) && !is_prose(shared) && !is_frame && !is_in_word
        };
        if self.is_base64 {
            let is_digit = |byte: &&u8| byte.is_ascii_alphanumeric() || b"+/-_".contains(byte);
            place.start -= text[..place.start]
                .iter()
                .rev()
                .take(4)
                .take_while(is_digit)
                .count();
            place.end += text[place.end..]
                .iter()
                .take(4)
                .take_while(|byte| is_digit(byte) || **byte == b'=')
                .count();
        }
        is_secret.then_some(place)
    }
}
