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

/// Where `value` stands alone in `text`. An empty one stands nowhere.
pub(crate) fn whole_words<'a>(
    text: &'a [u8],
    value: &'a [u8],
) -> impl Iterator<Item = Range<usize>> + 'a {
    let starts = text.find_iter(value).take_while(|_| !value.is_empty());
    let places = starts.map(|start| start..start + value.len());
    places.filter(|place| stands_alone(text, place))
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
