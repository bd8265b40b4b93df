use super::Verdict::{Mismatch, Partial, Whole};
use super::*;

fn check(mode: Mode, text: &str, output: &str) -> Verdict {
    Expected::new(text, &Rules::new(mode)).check(output.as_bytes())
}

pub(crate) fn passes(rules: &Rules, text: &str, output: &str) -> bool {
    let actual = Actual::new(output.as_bytes(), 0);
    Claim::new(text, rules).judge(&actual).passes()
}

/// The new lines, joined by `|`.
pub(crate) fn rewritten_claim(claim: &Claim, actual: &Actual) -> String {
    let mut masker = crate::secret::Masker::default();
    masker.add(b"hunter22");
    masker.add(b"-- key --\nAAAABBBB\n}\n");
    let destination = Destination {
        temporary_paths: &["/tmp/run".into()],
        masker: Some(&masker),
        ..Destination::default()
    };
    let lines = claim.rewrite(actual, &destination).unwrap();
    let texts: Vec<_> = lines.into_iter().map(|line| line.text).collect();
    texts.join("|")
}

fn rewritten(mode: Mode, text: &str, output: &[u8]) -> String {
    rewritten_claim(
        &Claim::new(text, &Rules::new(mode)),
        &Actual::new(output, 0),
    )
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

#[test]
fn shown_wants_all_of_the_output_or_none() {
    let rules = Rules::new(Mode::Shown);
    for (text, commentary, output, verdict, compared) in [
        ("1\n2\n", "", "1\n2\n", Whole, true),
        ("1\n", "", "1\n2\n", Mismatch, true),
        ("", "", "1\n", Partial, false),
        ("...\n", "", "1\n", Whole, false),
        ("", "# next\n", "1\n", Partial, false),
        ("", "# a\n", "# a\n", Whole, true),
        ("", "# a\n", "# a\nb\n", Mismatch, true),
    ] {
        let claim = Claim {
            commentary,
            ..Claim::new(text, &rules)
        };
        let judgement = claim.judge(&Actual::new(output.as_bytes(), 0));
        let found = (judgement.verdict, judgement.compared);
        assert_eq!(found, (verdict, compared), "{text:?} {commentary:?}");
    }
}

#[test]
fn silence_is_compared_only_where_it_is_wanted() {
    for (mode, compared) in [(Mode::Exact, true), (Mode::Head, false)] {
        let rules = Rules::new(mode);
        let judgement = Claim::new("", &rules).judge(&Actual::new(b"", 0));
        assert_eq!(judgement.compared, compared);
    }
}

#[test]
fn in_any_order_a_printed_comment_line_is_compared() {
    for mode in [Mode::Head, Mode::Exact] {
        let rules = Rules {
            unordered: true,
            ..Rules::new(mode)
        };
        let claim = |commentary| Claim {
            commentary,
            ..Claim::new("a\nb\n", &rules)
        };
        for (commentary, output, verdict) in [
            ("# remark\n", "b\na\n", Whole),
            ("# total 2\n", "b\n# total 2\na\n", Whole),
            ("# remark\n# total 2\n", "b\na\n# total 2\n", Whole),
            ("# total 2\n", "b\na\n# total 3\n", Mismatch),
            ("\n# total 2\n", "# total 3\nb\na\n", Mismatch),
            ("# x\n# y\n", "b\na\n# x\n# x\n", Mismatch),
        ] {
            let judgement = claim(commentary).judge(&Actual::new(output.as_bytes(), 0));
            assert_eq!(judgement.verdict, verdict, "{commentary:?} {output:?}");
        }
        let actual = Actual::new(b"b\na\n# total 3\n", 0);
        let new = rewritten_claim(&claim("# total 2\n# remark\n"), &actual);
        assert_eq!(new, r"a|b|\# total 3|# remark");
    }
}

#[test]
fn a_rewrite_keeps_what_still_matches_however_far_it_is() {
    for count in [50, 1_400_000] {
        let output = format!("v2\n{}Done in 3 s\nmore\n", "x\n".repeat(count));
        let rules = Rules::new(Mode::Head);
        let diff = Expected::new("v1\nDone in ... s\n", &rules).diff(output.as_bytes());
        let DiffLine::Text(_, last) = diff.lines.last().unwrap() else {
            panic!("{diff:?}");
        };
        assert!(last.starts_with(b"Done in"), "{diff:?}");
    }
    let output = format!("v2\n{}Done\nmore\n", "x\n".repeat(50));
    let new = rewritten(Mode::Head, "v1\nDone\n", output.as_bytes());
    assert_eq!(new, format!("v2|{}Done", "x|".repeat(50)));
}

#[test]
fn a_line_that_only_moved_stays_checked() {
    for (text, output, new) in [
        ("a\nb\nc\n", "b\nc\na\nd\n", "b|c|a"),
        ("in ... s\nb\nc\n", "b\nc\nx\nin 3 s\n", "b|c|x|in ... s"),
        ("a\nb\nc\n...\nz\n", "b\nc\nx\na\ny\nz\n", "b|c|...|a|...|z"),
    ] {
        assert_eq!(rewritten(Mode::Head, text, output.as_bytes()), new);
        let diff = Expected::new(text, &Rules::new(Mode::Head)).diff(output.as_bytes());
        assert_eq!(diff.moved, 1);
    }
}

#[test]
fn printed_text_never_becomes_a_pattern_and_secrets_always_do() {
    for (printed, written) in [
        ("Migrating...", "Migrating... (esc)"),
        ("a.* (re)", "a.* (re) (esc)"),
        ("* (glob)", "* (glob) (esc)"),
        ("^C", "^C (esc)"),
        ("Copying... /tmp/run/a?", r"Copying... */a\? (glob)"),
        ("./tmp/run", ".* (glob)"),
        ("with hunter22 today", "with ... today"),
        ("hunter22", "* (glob)"),
        ("key: AAAABBBB }", "key: ... }"),
        ("\x01 hunter22", r"(?s-u)\x01 .* (re)"),
    ] {
        assert_eq!(rewritten(Mode::Exact, "old", printed.as_bytes()), written);
        assert_eq!(check(Mode::Exact, written, printed), Whole);
    }
}

#[test]
fn a_rewrite_has_a_limit() {
    let rules = Rules::new(Mode::Exact);
    let output = "y\n".repeat(1_000_001);
    let actual = Actual::new(output.as_bytes(), 0);
    let new = Claim::new("", &rules).rewrite(&actual, &Destination::default());
    assert_eq!(new, Err(TooManyLines));
}

#[test]
fn placeholders_are_swapped_in_every_kind_of_line() {
    let mut rules = Rules::new(Mode::Exact);
    rules.replacements.push("/me={workdir}".parse().unwrap());
    let places = Places {
        workdir: "/a.+*...b".into(),
        ..Places::default()
    };
    let rules = rules.at(&places);
    for text in [
        "in /me/x",
        "... /me/x",
        "in /me/. (re)",
        "in /me/? (glob)",
        "in /me/x (esc)",
    ] {
        let expected = Expected::new(text, &rules);
        assert_eq!(expected.check(b"in /a.+*...b/x"), Whole, "{text}");
        assert_eq!(expected.check(b"in /a.+*xyzb/x"), Mismatch, "{text}");
        assert_eq!(expected.check(b"in /me/x"), Mismatch, "{text}");
    }
    let claim = Claim::new("old /me\n", &rules);
    let actual = Actual::new(b"new /a.+*...b\n/me\n", 0);
    assert_eq!(rewritten_claim(&claim, &actual), r"new /me|\x2fme (esc)");
    let shown = DiffLine::Text(Side::Actual, "new /me".into());
    assert_eq!(claim.diff(&actual).lines[1], shown);
}

#[test]
fn an_interrupt_waits_for_the_lines_above_it() {
    let rules = Rules::new(Mode::Shown);
    for (text, output, progress) in [
        ("up\non ...\n^C\n", "up\n", InterruptCue::Waiting),
        ("up\non ...\n^C\n", "u", InterruptCue::Waiting),
        (
            "up\non ...\n^C\n",
            "up\non 80\nmore\n",
            InterruptCue::Appeared,
        ),
        ("up\non ...\n^C\n", "down\n", InterruptCue::Unknown),
        ("...\nup\n^C\n", "down\n", InterruptCue::Waiting),
        ("^C\nbye\n", "", InterruptCue::Unknown),
    ] {
        let claim = Claim::new(text, &rules);
        assert!(claim.interrupts());
        assert_eq!(claim.progress(output.as_bytes()), progress, "{text:?}");
    }
    assert!(!Claim::new("press ^C\n^C twice\n", &rules).interrupts());
}

#[test]
fn lines_below_an_interrupt_are_what_came_after_it() {
    let rules = Rules::new(Mode::Shown);
    let claim = Claim::new("up\n^C\nbye\n", &rules);
    for (before, after, passes, new) in [
        ("up\n", "bye\n", true, "up|^C|bye"),
        ("up\ntick\n", "^C\r\nbye\n", true, "up|^C|bye"),
        ("up\nbye\n", "", true, "up|^C|bye"),
        ("up\n", "\nciao\n", false, "up|^C|ciao"),
        ("up\n", "bye\ncrash\n", false, "up|^C|bye|crash"),
        ("down\ntick\n", "bye\n", false, "down|^C|bye"),
    ] {
        let output = format!("{before}{after}");
        let actual = Actual {
            earlier: 0,
            output: output.as_bytes(),
            status: 130,
            interrupted_at: Some(before.len()),
        };
        assert_eq!(claim.judge(&actual).passes(), passes, "{output:?}");
        assert_eq!(rewritten_claim(&claim, &actual), new);
    }
    assert!(claim.judge(&Actual::new(b"up\n^C\nbye\n", 0)).passes());
    assert!(!claim.judge(&Actual::new(b"up\nbye\n", 1)).passes());
}
