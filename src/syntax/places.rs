//! Places in a text, as ranges of its bytes.

use std::ops::Range;

use bstr::ByteSlice;

/// Whether neither end of `place` is inside a word: `Sam` does not stand alone in `Sample`.
pub(crate) fn stands_alone(text: &[u8], place: &Range<usize>) -> bool {
    let splits_word = |at: usize| {
        let sides = at.checked_sub(1).and_then(|start| text.get(start..=at));
        sides.is_some_and(|sides| sides.iter().all(u8::is_ascii_alphanumeric))
    };
    !splits_word(place.start) && !splits_word(place.end)
}

/// Where `text` has `value`. An empty one is nowhere.
pub(crate) fn occurrences(text: &[u8], value: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let starts = text.find_iter(value).take_while(|_| !value.is_empty());
    starts.map(|start| start..start + value.len())
}

/// Where `value` stands alone in `text`.
pub(crate) fn whole_words(text: &[u8], value: &[u8]) -> impl Iterator<Item = Range<usize>> {
    occurrences(text, value).filter(|place| stands_alone(text, place))
}

/// `text` with other bytes at some places, which are in order and do not overlap.
pub(crate) fn replaced(
    text: &[u8],
    changes: impl IntoIterator<Item = (Range<usize>, impl AsRef<[u8]>)>,
) -> Vec<u8> {
    let mut result = Vec::with_capacity(text.len());
    let mut done = 0;
    for (place, new) in changes {
        result.extend(&text[done..place.start]);
        result.extend(new.as_ref());
        done = place.end;
    }
    result.extend(&text[done..]);
    result
}

/// Of the finds that overlap, keeps the first, and of those that start together the longest.
pub(crate) fn leftmost_longest<T>(mut found: Vec<(Range<usize>, T)>) -> Vec<(Range<usize>, T)> {
    found.sort_by_key(|(place, _)| (place.start, std::cmp::Reverse(place.end)));
    let mut end = 0;
    found.retain(|(place, _)| {
        let is_clear = place.start >= end;
        if is_clear {
            end = place.end;
        }
        is_clear
    });
    found
}
