use super::Verdict::{Mismatch, Partial, Whole};
use super::*;

fn check(mode: Mode, text: &str, output: &str) -> Verdict {
    Expected::new(text, &Rules::new(mode)).check(output.as_bytes())
}

fn rewritten(mode: Mode, text: &str, output: &[u8]) -> String {
    let destination = Destination {
        temporary_paths: vec!["/tmp/run".into()],
        in_comment: false,
    };
    Expected::new(text, &Rules::new(mode))
        .rewrite(output, &destination)
        .lines
        .join("|")
}

#[test]
fn modes_differ_in_what_may_be_left() {
    assert_eq!(check(Mode::Head, "1\n", "1\n2\n"), Partial);
    assert_eq!(check(Mode::Exact, "1\n", "1\n2\n"), Mismatch);
    assert_eq!(check(Mode::Exact, "1\n", "1  \n\n"), Whole);
    assert_eq!(check(Mode::Head, "1\n", "10\n"), Mismatch);
    assert_eq!(check(Mode::Prefix, "1\n", " 10\n"), Partial);
    assert_eq!(check(Mode::Head, "", "1\n"), Partial);
    assert_eq!(check(Mode::Head, "1\n", ""), Mismatch);
    assert_eq!(check(Mode::Verbatim, "...\n", "1\n"), Mismatch);
}

#[test]
fn patterns_match_whole_lines() {
    for (text, output, verdict) in [
        ("a\n...\nz", "a\nz\nz\n", Whole),
        ("a\n...\na", "a\n", Mismatch),
        ("a|b (re)", "axx", Mismatch),
        ("a)|(b (re)", "axx", Mismatch),
        ("( (re)", "( (re)", Whole),
        (r"\$ \d (re)", "$ 1", Whole),
        (r"?.\* (glob)", "é.*", Whole),
        (r"a\x20 (esc)", "a \n", Whole),
        (r"\...", "x", Mismatch),
        (r"\...", "...", Whole),
        (r"\n", "n", Mismatch),
        ("a\tb", "\x1b[1ma\x1b[m\tb", Whole),
    ] {
        assert_eq!(
            check(Mode::Exact, text, output),
            verdict,
            "{text:?} against {output:?}"
        );
    }
}

#[test]
fn commentary_is_compared_only_with_comment_lines() {
    let rules = Rules::new(Mode::Head);
    let check = |commentary, output: &str| {
        Expected {
            text: "a\n",
            commentary,
            rules: &rules,
        }
        .check(output.as_bytes())
    };
    assert_eq!(check("# x\n# next\n", "a\n# x\n"), Whole);
    assert_eq!(check("\n# x\n", "a\n\n# y\n"), Mismatch);
    assert_eq!(check("# x\n", "a\nb\n"), Partial);
}

#[test]
fn unordered_lines_are_paired_one_to_one() {
    let rules = Rules {
        unordered: true,
        ..Rules::new(Mode::Exact)
    };
    let check = |text, output: &str| Expected::new(text, &rules).check(output.as_bytes());
    assert_eq!(check("a...\n...b", "ab\nac\n"), Whole);
    assert_eq!(check("a\na", "a\nb\n"), Mismatch);
    assert_eq!(check("c\n...", "a\nb\nc\n"), Whole);
}

#[test]
fn raw_output_is_not_normalised() {
    let rules = Rules {
        raw: true,
        ..Rules::new(Mode::Exact)
    };
    for output in ["a \n", "a\r\n", "a\n\n", "\x1b[1ma\n"] {
        assert_eq!(
            Expected::new("a\n", &rules).check(output.as_bytes()),
            Mismatch,
            "{output:?}"
        );
    }
}

#[test]
fn a_rewrite_changes_the_least() {
    assert_eq!(
        rewritten(Mode::Head, "took ... ms\nv1\n", b"took 3 ms\nv2\nmore\n"),
        "took ... ms|v2"
    );
    assert_eq!(
        rewritten(Mode::Head, "a\n...\nend 1\n", b"a\nb\nend 2\nc\n"),
        "a|...|end 2"
    );
    assert_eq!(
        rewritten(Mode::Head, "done\n", b"warning\nnote\ndone\nmore\n"),
        "warning|note|done"
    );
    assert_eq!(
        rewritten(Mode::Head, "Done: 2 files\n", b"warning\nDone: 3 files\n"),
        "warning|Done: 3 files"
    );
    assert_eq!(rewritten(Mode::Head, "old\n", b"\nnew\nmore\n"), "|new");
    assert_eq!(rewritten(Mode::Exact, "a\nb...\n", b"bb\nc\n"), "b...|c");
    assert_eq!(rewritten(Mode::Exact, "a\nb\nc\n", b"a\nc\nd\n"), "a|c|d");
    assert_eq!(
        rewritten(Mode::Exact, "", b"$ x\n...\n\xff\n# a\n# b\n"),
        r"\$ x|\...|\xff (esc)|# a|\# b"
    );
    assert_eq!(
        rewritten(Mode::Exact, "", b"in /tmp/run/a\n/tmp/run\n"),
        "in .../a|/..."
    );
}

#[test]
fn a_diff_hides_what_agrees() {
    let numbers = |changed: &str| {
        (0..5000)
            .map(|n| {
                if n == 50 {
                    format!("{changed}\n")
                } else {
                    format!("{n}\n")
                }
            })
            .collect::<String>()
    };
    let diff =
        Expected::new(&numbers("old"), &Rules::new(Mode::Exact)).diff(numbers("new").as_bytes());
    assert_eq!(diff.lines.len(), 8);
    assert_eq!(
        diff.lines[3..5],
        [
            DiffLine::Text(Side::Expected, "old".into()),
            DiffLine::Text(Side::Actual, "new".into())
        ]
    );
}
