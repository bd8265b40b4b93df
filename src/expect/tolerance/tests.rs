use proptest::prelude::*;
use proptest::sample::select;

use super::Tolerance::{self, Columns, Duration, Hash, Space, Status, Time, Version};
use super::Tolerances;
use crate::expect::tests::{passes, rewritten_claim};
use crate::expect::{Actual, Claim, Mode, Rules};
use crate::fuzz::seeded::for_all;

fn rules(kinds: impl IntoIterator<Item = Tolerance>) -> Rules {
    Rules {
        tolerances: kinds.into_iter().collect(),
        ..Rules::new(Mode::Shown)
    }
}

const UUID: &str = "123e4567-e89b-12d3-a456-426614174000";

#[test]
fn each_kind_accepts_its_own_and_is_named_as_the_cure() {
    for (kind, page, output) in [
        (Space, "20 156   a", "  20\t156 a"),
        (Space, "a\nb\n\nc d", "\na\n\n\nb\nc d"),
        (Space, "a  ... c", "a b  c"),
        (Columns, "a   c\nb   d", "a\nb\nc\nd"),
        (Columns, "x:\na  b\n\ny:\nc...", "x:\na\nb\n\ny:\ncd"),
        (Hash, "[main f22b25e] x", "[main 9fceb02d] x"),
        (Hash, "index 1234567..89abcde", "index abcdef1..7654321"),
        (Hash, "... f22b25e ...!", "a b 9fceb02 c!"),
        (Hash, UUID, "00000000-0000-4000-8000-00000000000A"),
        (Time, "2013-08-22", "2026-12-26"),
        (
            Time,
            "at 2013-08-22T09:51:46Z.",
            "at 2026-12-26T19:54:30.5+01:00.",
        ),
        (
            Time,
            "2013-08-22 09:51:46 -0400 x",
            "2026-12-26 19:54:30 +0000 x",
        ),
        (Time, "20130822T095146Z", "20261226T195430Z"),
        (
            Time,
            "Thu Aug 22 09:51:46 2013 -0400",
            "Sat Dec 5 19:54:30 2026 +0000",
        ),
        (
            Time,
            "Thu Aug  2 09:51:46 EDT 2013",
            "Sat Dec 26 19:54:30 UTC 2026",
        ),
        (
            Time,
            "Thu 22 Aug 2013 09:51:46 AM CEST",
            "Sat Dec 26 19:54:30 +03 2026",
        ),
        (
            Time,
            "Thu, 22 Aug 2013 09:51:46 GMT",
            "Sat, 26 Dec 2026 19:54:30 +0000",
        ),
        (Time, "12 Jan  5  2020 a", "12 Dec 26 19:54 a"),
        (Time, "[09:51:46] up", "[7:54:30 PM] up"),
        (Duration, "in 0.61s, 12 ms", "in 10s, 1.5 ms"),
        (Duration, "real 0m1.002s", "real 12m0.5s"),
        (Duration, "1 second, 3µs", "2 seconds, 40µs"),
        (
            Version,
            "v1.2.3 go1.21.0 a-0.1.0.tar",
            "v10.0.1 go1.22.5 a-0.2.0.tar",
        ),
    ] {
        assert!(passes(&rules([kind]), page, output), "{page:?}");
        assert!(
            passes(&rules(Tolerances::all().iter()), page, output),
            "{page:?}"
        );
        let others = Tolerances::all().iter().filter(|other| *other != kind);
        assert!(!passes(&rules(others), page, output), "{page:?}");
        let diff = Claim::new(page, &rules([])).diff(&Actual::new(output.as_bytes(), 0));
        assert_eq!(diff.cure.to_string(), kind.to_string(), "{page:?}");
    }
}

#[test]
fn all_kinds_together_accept_nothing_else() {
    let all = rules(Tolerances::all().iter());
    for (page, output) in [
        ("a b", "ab"),
        ("a b\nc", "a\nb c"),
        ("man bites dog", "dog bites man"),
        ("a b b", "a\nb"),
        ("a ... c", "a\nb\nc"),
        ("1234567 bytes", "7654321 bytes"),
        ("abc123", "def456"),
        ("f22b25e", "f22b25ex"),
        ("x_f22b25e", "x_9fceb02"),
        ("f22b25e", UUID),
        ("f22b25e", "1.2.3"),
        ("09:51:46 INFO x", "19:54:30 WARN x"),
        ("a.c:12:30: x", "a.c:14:30: x"),
        ("1:10 error", "2:10 error"),
        ("00:11:22:33:44:55", "00:11:23:33:44:55"),
        ("8080:80", "8081:80"),
        ("12 Dec 26 19:54 a", "13 Dec 26 19:54 a"),
        ("Dec 26 19:54 2020", "Dec 26 19:54 2021"),
        ("2020-13-40", "2021-13-40"),
        ("5 sheep", "7 sheep"),
        ("5 m", "7 m"),
        ("5 seconds", "5 hours"),
        ("x5s", "x7s"),
        ("3,12ms", "4,12ms"),
        ("10.0.0.1", "10.0.0.2"),
        ("10.0.0.1", "11.0.0.1"),
        ("1.2", "1.3"),
        ("1.2.3-beta", "1.2.4-rc"),
    ] {
        assert!(!passes(&all, page, output), "{page:?}");
        let diff = Claim::new(page, &rules([])).diff(&Actual::new(output.as_bytes(), 0));
        assert!(diff.cure.is_empty(), "{page:?}");
    }
}

#[test]
fn a_status_is_tolerated_only_with_output_that_is_shown_and_matches() {
    let tolerant = rules([Status]);
    let actual = Actual::new(b"fatal: no\n", 128);
    for (page, written, passes) in [
        ("fatal: no", None, true),
        ("fatal: ...", None, true),
        ("fatal: no", Some(1), false),
        ("fine", None, false),
        ("...", None, false),
        ("", None, false),
    ] {
        let claim = |rules| Claim {
            status: written,
            ..Claim::new(page, rules)
        };
        assert_eq!(claim(&tolerant).judge(&actual).passes(), passes, "{page}");
        let strict = Rules::new(Mode::Shown);
        let claim = Claim {
            rules: &strict,
            ..claim(&tolerant)
        };
        assert_eq!(claim.judge(&actual).is_status_tolerable, passes, "{page}");
    }
}

#[test]
fn an_update_leaves_alone_what_is_tolerated() {
    let all = rules(Tolerances::all().iter());
    for (page, output, new) in [
        (
            "id  f22b25e\n\nold\n",
            "id 9fceb02\nnew\n",
            "id  f22b25e||new",
        ),
        ("a\nold\n", "a\n\nolder\n\nb c\n", "a|older||b c"),
        (
            "[master f22b25e] 1.0.0\n",
            "[main 9fceb02] 2.0.0\n",
            "[main f22b25e] 1.0.0",
        ),
        ("a  c\nb  d\n", "a\nb\nc\ne\n", "a  c|b|e"),
        ("1\ntwo\n3\n", "1\n2\n3\n", "1|2|3"),
    ] {
        let actual = Actual::new(output.as_bytes(), 0);
        assert_eq!(rewritten_claim(&Claim::new(page, &all), &actual), new);
    }
}

/// A search that read a run again from each of its places would not end.
#[test]
fn a_long_run_changes_no_verdict() {
    let all = rules(Tolerances::all().iter());
    for unit in [" ", "\t", "7", "e", "=", "."] {
        let run = unit.repeat(200_000);
        let output = format!("a{run}b  took 5 ms");
        assert!(passes(&all, "a... took 9 ms", &output), "{unit:?}");
        assert!(!passes(&all, "a... lost 9 ms", &output), "{unit:?}");
        let half = &run[..run.len() / 2];
        assert!(!passes(&all, &format!("a...{half}c..."), &output));
    }
}

#[test]
fn a_token_is_not_cut_out_of_a_longer_run() {
    let digits = "1".repeat(1000);
    let page = format!("v1.2.{digits}");
    assert!(!passes(&rules([Version]), &page, &format!("v2.2.{digits}")));
}

#[test]
fn a_page_calls_for_the_kinds_that_it_shows() {
    let kinds = Tolerances::called_for("1234567 bytes\nf22b25e in 3 ms");
    assert_eq!(kinds.to_string(), "hash,duration");
}

/// A word of the page, and one of the output that may stand for it.
fn tolerated_pair() -> impl Strategy<Value = (String, String)> {
    let spellings = [
        "[0-9a-f]{6,39}[a-c]",
        "20[0-9]{2}-0[1-9]-1[0-9]T1[0-9]:[0-5][0-9]:[0-5][0-9]Z",
        "(Mon|Sat) (Jan|Dec) 1[0-9] 0[0-9]:[0-5][0-9]:[0-5][0-9] 20[0-9]{2} [+-]0[0-9]00",
        r"[0-9]{1,3}(\.[0-9]{1,3})? ms",
        r"v[0-9]{1,2}\.[0-9]{1,2}\.[0-9]{1,2}",
    ];
    select(spellings.to_vec()).prop_flat_map(|spelling| (spelling, spelling))
}

#[test]
fn a_changed_word_or_count_still_fails() {
    let firm = "[g-z]{2,6}_|[A-Z]{4}_|[0-9]{1,9} rows";
    let parts = prop::collection::vec(
        (tolerated_pair(), firm, select(&[" ", "  ", "\n"][..])),
        1..5,
    );
    let cases = (parts, any::<prop::sample::Index>(), firm, any::<bool>());
    for_all(1000, cases, |(parts, changed, other, unordered)| {
        let rules = Rules {
            unordered,
            ..rules(Tolerances::all().iter())
        };
        let changed = changed.index(parts.len());
        let mut page = String::new();
        let mut good = String::new();
        let mut bad = String::new();
        for (index, ((old, new), word, space)) in parts.iter().enumerate() {
            page += &format!("{old} {word}{space}");
            good += &format!(" {new}   {word}{space}");
            let word = if index == changed { &other } else { word };
            bad += &format!("{new} {word}{space}");
        }
        assert!(passes(&rules, &page, &good), "{page:?} {good:?}");
        let is_changed = other != parts[changed].1;
        assert_eq!(passes(&rules, &page, &bad), !is_changed, "{page:?} {bad:?}");
    });
}
