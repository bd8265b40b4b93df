//! Proposes `...` for text that changes from run to run: times, durations, hashes and temporary
//! paths. A person reads the proposal, so this guesses more freely than a tolerance may.

use std::sync::LazyLock;

use regex::Regex;

use crate::syntax::wildcard;
use crate::syntax::words::ELLIPSIS;

static VOLATILE: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let kinds = [
        r"(?:/private)?(?:/tmp|/var/tmp|/var/folders/[^/ ]+/[^/ ]+/T)(?:/[\w.+-]*shimdoc-[A-Za-z0-9]+|/[\w.+-]+)",
        r"\b[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}\b",
        r"\b\d{4}[-/]\d\d[-/]\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?:Z| ?[+-]\d\d:?\d\d)?)?",
        concat!(
            r"\b(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? +)?(?:\d\d? )?(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec) +\d+",
            r" +\d\d?:\d\d(?::\d\d)?(?: [AP]M)?(?: [A-Z]{3,4})?(?: \d{4})?",
        ),
        r"\b\d\d?:\d\d:\d\d(?:\.\d+)?",
        r"\b(?:\d+[hm])*\d+(?:\.\d+)?( ?(?:ns|us|µs|ms|s|secs?|seconds?|min|minutes?))\b",
        r"\b[0-9a-f]{7,128}\b",
    ];
    // ASCII classes compile many times faster.
    let source = kinds
        .join("|")
        .replace(r"\d", "[0-9]")
        .replace(r"\w", "0-9A-Za-z_")
        .replace(r"\b", r"(?-u:\b)");
    Regex::new(&source).ok()
});

fn masked(line: &str, keeps_units: bool) -> Option<String> {
    let mask = |found: &regex::Captures| {
        let text = &found[0];
        // A short run of digits is more likely a count than a hash or a time.
        if text.len() < 10 && text.bytes().all(|byte| byte.is_ascii_digit()) {
            return text.to_owned();
        }
        match found.get(1) {
            Some(unit) if keeps_units => format!("{ELLIPSIS}{}", unit.as_str()),
            _ => ELLIPSIS.to_owned(),
        }
    };
    Some(VOLATILE.as_ref()?.replace_all(line, mask).into_owned())
}

/// The line with `...` for its volatile parts, if the two lines differ in nothing else.
pub(crate) fn propose(expected: &str, actual: &[u8]) -> Option<String> {
    let actual = str::from_utf8(actual)
        .ok()
        .filter(|actual| actual.len() < 1000 && !actual.is_empty())?;
    proposal(expected, actual, true).or_else(|| proposal(expected, actual, false))
}

fn proposal(expected: &str, actual: &str, keeps_units: bool) -> Option<String> {
    let masked = |line| masked(line, keeps_units);
    let proposal = masked(expected).filter(|proposal| proposal != expected)?;
    let pieces: Vec<_> = proposal.split(ELLIPSIS).collect();
    let is_volatile = masked(actual)
        .is_some_and(|mask| mask != actual && wildcard::matches(&pieces, mask.as_bytes()));
    let only_volatile = expected.contains(ELLIPSIS) || masked(actual).as_ref() == Some(&proposal);
    (is_volatile && only_volatile).then_some(proposal)
}

#[cfg(test)]
mod tests {
    use super::propose;

    #[test]
    fn proposes_dots_only_for_volatile_text() {
        for (expected, actual, proposal) in [
            ("took 31 ms", "took 2.5 ms", Some("took ... ms")),
            ("took 900ms", "took 1.2s", Some("took ...")),
            (
                "at 2026-01-02T03:04:05Z ok",
                "at 2027-11-12T13:14:15Z ok",
                Some("at ... ok"),
            ),
            ("[main 1a2b3c4] x", "[main 9f8e7d6] x", Some("[main ...] x")),
            (
                "id 123e4567-e89b-12d3-a456-426614174000",
                "id 00000000-0000-4000-8000-00000000000a",
                Some("id ..."),
            ),
            ("in /tmp/tmp.a1/f", "in /tmp/tmp.b2/f", Some("in .../f")),
            (
                "on Fri Dec 25 18:42:45 UTC 2026",
                "on Sat Jan  2 08:00:00 UTC 2027",
                Some("on ..."),
            ),
            ("3 files in 1s", "4 files in 2s", None),
            ("1234567 rows", "1234568 rows", None),
        ] {
            assert_eq!(propose(expected, actual.as_bytes()).as_deref(), proposal);
        }
    }
}
