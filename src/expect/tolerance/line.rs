//! Compares a line of the page with one of the output, where tokens and blank space may differ.

use std::borrow::Cow;
use std::ops::Range;

use bstr::ByteSlice;

use super::token::{self, Form, KINDS, Token};
use super::{Tolerance, Tolerances};

/// Tolerated text overlaps in what it matches, so no linear search applies, and a piece is tried at
/// every place. A try that fails only after this many bytes of the page is a near miss.
const NEAR_MISS_BYTES: usize = 128;
/// How much near misses may read beyond the line's own length, before it is taken not to match.
const SPARE_BYTES: usize = 256 << 10;

/// A hash on the page, and the real one that it stood for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct HashPair {
    pub page: String,
    pub real: String,
}

impl HashPair {
    fn new(page: &[u8], real: &[u8]) -> Self {
        Self {
            page: String::from_utf8_lossy(page).into_owned(),
            real: String::from_utf8_lossy(real).into_owned(),
        }
    }
}

/// Whether `real` is the page's pieces, with any text between them, but for what is tolerated.
pub(crate) fn matches<P: AsRef<[u8]>>(pieces: &[P], real: &[u8], kinds: Tolerances) -> bool {
    affects_lines(kinds) && Comparison::new(real, kinds, None).line(pieces).is_some()
}

/// Whether two outputs differ in each of `kinds`, and in nothing that has no kind.
pub(crate) fn differ_in_each(first: &[u8], second: &[u8], kinds: Tolerances) -> bool {
    let agree = |kinds| {
        let mut pairs = first.lines().zip(second.lines());
        first.lines().count() == second.lines().count()
            && pairs.all(|(one, other)| one == other || matches(&[one], other, kinds))
    };
    // Kinds overlap, so another must not stand in for one of these without need.
    let enough = if agree(kinds) {
        kinds
    } else {
        Tolerances::all()
    };
    agree(enough) && kinds.iter().all(|kind| !agree(enough.without(kind)))
}

/// The hashes that stand for each other if the line [`matches`].
pub(crate) fn hash_pairs<P: AsRef<[u8]>>(
    pieces: &[P],
    real: &[u8],
    kinds: Tolerances,
) -> Vec<HashPair> {
    let mut comparison = Comparison::new(real, kinds, Some(Vec::new()));
    let matched = comparison.line(pieces);
    matched.and(comparison.hashes).unwrap_or_default()
}

/// The hashes that stand for each other in two lines that differ in something else.
pub(crate) fn hash_pairs_by_position(page: &[u8], real: &[u8]) -> Vec<HashPair> {
    let pairs = counterparts(page, real, Tolerances::from_iter([Tolerance::Hash]));
    pairs
        .into_iter()
        .map(|pair| HashPair::new(&page[pair.page], &real[pair.real]))
        .collect()
}

/// Where `text` has what may be a hash.
pub(crate) fn hashes_in(text: &[u8]) -> Vec<Range<usize>> {
    let tokens = token::all_in(text, Tolerances::from_iter([Tolerance::Hash]));
    tokens.into_iter().map(|token| token.place).collect()
}

/// The places in `real` for which the line that it replaces has a token that is just as good, each
/// with that token.
pub(crate) fn carry_over<'a>(
    page: &'a [u8],
    real: &[u8],
    kinds: Tolerances,
) -> Vec<(Range<usize>, &'a [u8])> {
    let pairs = counterparts(page, real, kinds).into_iter();
    pairs.map(|pair| (pair.real, &page[pair.page])).collect()
}

/// `text` without what may differ, so that lines that match nearly always have the same key.
pub(crate) fn key(text: Cow<'_, [u8]>, kinds: Tolerances) -> Cow<'_, [u8]> {
    if !affects_lines(kinds) {
        return text;
    }
    let mut key = Vec::with_capacity(text.len());
    let mut done = 0;
    for token in token::all_in(&text, kinds) {
        if !token.is_number() {
            key.extend(&text[done..token.place.start]);
            key.push(token.kind as u8);
            if let Form::Unit(unit) = token.form {
                key.extend(unit.as_bytes());
            }
            done = token.place.end;
        }
    }
    key.extend(&text[done..]);
    if kinds.contains(Tolerance::Space) {
        let words = key.split(is_blank).filter(|word| !word.is_empty());
        key = bstr::join(" ", words);
    }
    Cow::Owned(key)
}

fn affects_lines(kinds: Tolerances) -> bool {
    let within_lines = kinds.without(Tolerance::Columns).without(Tolerance::Status);
    !within_lines.is_empty()
}

fn is_blank(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

fn blanks_at(text: &[u8], at: usize) -> usize {
    text[at..].iter().take_while(|byte| is_blank(byte)).count()
}

/// The places of two tokens that stand for each other.
struct Counterparts {
    page: Range<usize>,
    real: Range<usize>,
}

/// Pairs tokens by their order, for each kind of which both lines have as many.
fn counterparts(page: &[u8], real: &[u8], kinds: Tolerances) -> Vec<Counterparts> {
    let page_tokens = token::all_in(page, kinds);
    let real_tokens = token::all_in(real, kinds);
    let mut pairs = Vec::new();
    for kind in KINDS {
        let is_of_kind = |token: &&Token| token.kind == kind;
        let on_page: Vec<_> = page_tokens.iter().filter(is_of_kind).collect();
        let in_output: Vec<_> = real_tokens.iter().filter(is_of_kind).collect();
        if on_page.len() != in_output.len() {
            continue;
        }
        for (old, new) in on_page.into_iter().zip(in_output) {
            if old.stands_for(new) {
                pairs.push(Counterparts {
                    page: old.place.clone(),
                    real: new.place.clone(),
                });
            }
        }
    }
    pairs
}

/// Walks the page's text and the real one side by side.
struct Comparison<'a> {
    real: &'a [u8],
    kinds: Tolerances,
    /// The hashes passed so far, if they are wanted.
    hashes: Option<Vec<HashPair>>,
    /// How many more bytes near misses may read.
    budget: usize,
}

impl<'a> Comparison<'a> {
    fn new(real: &'a [u8], kinds: Tolerances, hashes: Option<Vec<HashPair>>) -> Self {
        Self {
            real,
            kinds,
            hashes,
            budget: real.len() + SPARE_BYTES,
        }
    }

    fn line<P: AsRef<[u8]>>(&mut self, pieces: &[P]) -> Option<()> {
        let (first, rest) = pieces.split_first()?;
        let mut first = first.as_ref();
        let mut at = 0;
        if self.kinds.contains(Tolerance::Space) {
            first = &first[blanks_at(first, 0)..];
            at = blanks_at(self.real, 0);
        }
        let length = self.real.len();
        let Some((last, middle)) = rest.split_last() else {
            return self.piece(first, at, Some(length)).map(drop);
        };
        at = self.piece(first, at, None)?;
        for piece in middle {
            at = self.search(piece.as_ref(), at, None)?;
        }
        self.search(last.as_ref(), at, Some(length)).map(drop)
    }

    /// Like `piece`, at the first place from `from` on where it matches.
    fn search(&mut self, page: &[u8], from: usize, end: Option<usize>) -> Option<usize> {
        let skips_blanks =
            self.kinds.contains(Tolerance::Space) && page.first().is_some_and(is_blank);
        let mut start = from;
        while start <= self.real.len() && self.budget > 0 {
            if let Some(reached) = self.piece(page, start, end) {
                return Some(reached);
            }
            // The rest of a run of blanks would lead to the same end.
            let blanks = skips_blanks.then(|| blanks_at(self.real, start));
            start += blanks.unwrap_or(0).max(1);
        }
        None
    }

    /// Where `page` ends in the real text, if it matches from `start`, and up to `end` if given.
    fn piece(&mut self, page: &[u8], start: usize, end: Option<usize>) -> Option<usize> {
        let known = self.hashes.as_ref().map_or(0, Vec::len);
        let (on_page, reached) = self.walk(page, start);
        if on_page == page.len() && end.is_none_or(|end| end == reached) {
            return Some(reached);
        }
        if on_page > NEAR_MISS_BYTES {
            self.budget = self.budget.saturating_sub(on_page.max(reached - start));
        }
        if let Some(hashes) = &mut self.hashes {
            hashes.truncate(known);
        }
        None
    }

    /// How far the two agree: the place in `page`, and that in the real text.
    fn walk(&mut self, page: &[u8], start: usize) -> (usize, usize) {
        let real = self.real;
        let squeezes = self.kinds.contains(Tolerance::Space);
        let mut on_page = 0;
        let mut at = start;
        while let (Some(own), Some(byte)) = (page.get(on_page), real.get(at)) {
            if squeezes && is_blank(byte) && is_blank(own) {
                on_page += blanks_at(page, on_page);
                at += blanks_at(real, at);
            } else if byte.is_ascii_alphanumeric()
                && !token::continues_run(page, on_page)
                && !token::continues_run(real, at)
                && let Some(pair) = self.tokens(page, on_page, at)
            {
                on_page = pair.page.end;
                at = pair.real.end;
            } else if own == byte {
                on_page += 1;
                at += 1;
            } else {
                break;
            }
        }
        (on_page, at)
    }

    fn tokens(&mut self, page: &[u8], on_page: usize, at: usize) -> Option<Counterparts> {
        for kind in token::possible_at(page, on_page).and(self.kinds).iter() {
            if let Some(old) = token::read(kind, page, on_page)
                && let Some(new) = token::read(kind, self.real, at)
                && old.stands_for(&new)
            {
                if let Some(hashes) = &mut self.hashes
                    && kind == Tolerance::Hash
                {
                    let real = &self.real[new.place.clone()];
                    hashes.push(HashPair::new(&page[old.place.clone()], real));
                }
                return Some(Counterparts {
                    page: old.place,
                    real: new.place,
                });
            }
        }
        None
    }
}
