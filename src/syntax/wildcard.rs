//! Literal pieces with "any text" between them.

/// Whether `text` is `pieces` in order, with anything between them and nothing around them.
pub fn matches<P: AsRef<[u8]>>(pieces: &[P], text: &[u8]) -> bool {
    match pieces {
        [] => text.is_empty(),
        [only] => text == only.as_ref(),
        [first, middle @ .., last] => text
            .strip_prefix(first.as_ref())
            .and_then(|rest| rest.strip_suffix(last.as_ref()))
            .and_then(|rest| {
                // The leftmost place of each piece leaves the most room for the others.
                middle.iter().try_fold(rest, |rest, piece| {
                    memchr::memmem::find(rest, piece.as_ref())
                        .map(|at| &rest[at + piece.as_ref().len()..])
                })
            })
            .is_some(),
    }
}

/// `text` cut at each `separator`, which must not be empty.
pub fn split<'a>(text: &'a [u8], separator: &[u8]) -> Vec<&'a [u8]> {
    let mut pieces = Vec::new();
    let mut start = 0;
    for at in memchr::memmem::find_iter(text, separator) {
        pieces.push(&text[start..at]);
        start = at + separator.len();
    }
    pieces.push(&text[start..]);
    pieces
}

#[cfg(test)]
mod tests {
    use super::matches;

    #[test]
    fn pieces_are_anchored_and_do_not_overlap() {
        assert!(matches(&["took ", " ms"], b"took 31 ms"));
        assert!(matches(&["", "b", ""], b"b"));
        assert!(!matches(&["ab", "bc"], b"abc"));
        assert!(!matches(&["a", "c"], b"abcd"));
    }
}
