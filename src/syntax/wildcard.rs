//! Literal pieces with "any text" between them.

use bstr::ByteSlice;

/// Whether `text` is `pieces` in order, with anything between them and nothing around them.
pub(crate) fn matches<P: AsRef<[u8]>>(pieces: &[P], text: &[u8]) -> bool {
    walk(pieces, text, |_| {}).is_some()
}

/// What stands between the pieces, if they match. An earlier gap is as short as it can be.
pub(crate) fn gaps<'a, P: AsRef<[u8]>>(pieces: &[P], text: &'a [u8]) -> Option<Vec<&'a [u8]>> {
    let mut gaps = Vec::new();
    walk(pieces, text, |gap| gaps.push(gap))?;
    Some(gaps)
}

fn walk<'a, P: AsRef<[u8]>>(
    pieces: &[P],
    text: &'a [u8],
    mut on_gap: impl FnMut(&'a [u8]),
) -> Option<()> {
    let [first, middle @ .., last] = pieces else {
        let only = pieces.first().map_or(&[][..], AsRef::as_ref);
        return (text == only).then_some(());
    };
    let mut rest = text
        .strip_prefix(first.as_ref())?
        .strip_suffix(last.as_ref())?;
    // The leftmost place of each piece leaves the most room for the others.
    for piece in middle {
        let (gap, after) = rest.split_once_str(piece.as_ref())?;
        on_gap(gap);
        rest = after;
    }
    on_gap(rest);
    Some(())
}

/// `text` cut at each `separator`, which must not be empty.
pub(crate) fn split<'a>(text: &'a [u8], separator: &[u8]) -> Vec<&'a [u8]> {
    text.split_str(separator).collect()
}

#[cfg(test)]
mod tests {
    use super::{gaps, matches};

    #[test]
    fn pieces_are_anchored_and_do_not_overlap() {
        assert!(matches(&["took ", " ms"], b"took 31 ms"));
        assert!(matches(&["", "b", ""], b"b"));
        assert!(!matches(&["ab", "bc"], b"abc"));
        assert!(!matches(&["a", "c"], b"abcd"));
    }

    #[test]
    fn the_last_gap_takes_the_rest() {
        assert_eq!(
            gaps(&["", "/", ".gz"], b"a/b/c.gz"),
            Some(vec![&b"a"[..], b"b/c"])
        );
    }
}
