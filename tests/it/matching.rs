//! Expected output against real output, and how a difference is shown.

mod leniency;
mod scopes;

use crate::harness::{Project, console, directive};

const MISMATCH: &str = "the output is not as the document says";

#[track_caller]
fn check(options: &str, session: &str, status: i32) {
    let project = Project::document(&[&directive(&format!("run {options}")), &console(session)]);
    let outcome = project.run("");
    match status {
        0 => outcome.passes(),
        _ => outcome.fails_with(MISMATCH),
    };
}

#[test]
fn head_counts_what_it_leaves_unchecked() {
    Project::session("$ seq 3\n1")
        .run("")
        .passes()
        .says("1 command left output unchecked");
    check("match=exact", "$ seq 3\n1", 1);
    check("", "$ echo hello\nhel", 1);
    check("match=prefix", "$ echo hello\nhel", 0);
}

#[test]
fn patterns_match_and_can_fail() {
    for (expected, status) in [
        ("...\nid 42", 0),
        ("start\nid ...", 0),
        ("start\nid \\d+ (re)", 0),
        ("s* (glob)\nid ?? (glob)", 0),
        ("\\x73tart (esc)\n...", 0),
        ("...\nid 43", 1),
        ("start\n\\d+ (re)", 1),
        ("start\n\\...", 1),
        (" start\n...", 1),
    ] {
        check(
            "match=exact",
            &format!("$ printf 'start\\nid 42\\n'\n{expected}"),
            status,
        );
    }
    check("ellipsis=[snip]", "$ seq 9\n1\n[snip]\n9", 0);
}

#[test]
fn output_matches_as_a_terminal_shows_it() {
    for (printed, shown) in [
        (r"\033[31mred\033[0m", "red"),
        (r"a\r\nb  \r\n\n", "a\nb"),
        (r"10%%\r100%%", "100%"),
        (r"working\r\033[Kok", "ok"),
        (r"ab\bc", "ac"),
        (r"a\tb", "a       b"),
        (r"a\0b", "ab"),
    ] {
        check("match=exact", &format!("$ printf '{printed}'\n{shown}"), 0);
        check(
            "match=exact raw",
            &format!("$ printf '{printed}'\n{shown}"),
            1,
        );
    }
}

#[test]
fn streams_are_merged_in_order_or_chosen() {
    let command = "$ echo 1; echo 2 >&2; echo 3";
    check("match=exact", &format!("{command}\n1\n2\n3"), 0);
    check("match=exact stream=stdout", &format!("{command}\n1\n3"), 0);
    check("match=exact stream=stderr", &format!("{command}\n2"), 0);
}

#[test]
fn unordered_lines_must_all_be_there() {
    check("unordered match=exact", "$ seq 3\n3\n1\n2", 0);
    check("unordered", "$ seq 3\n3\n3", 1);
}

#[test]
fn many_wildcards_do_not_explode() {
    let session = format!(
        "$ yes a | head -500\n{}b\n$ printf %0500d 0\n{}1",
        "...\na\n".repeat(40),
        "...0".repeat(40)
    );
    let outcome = Project::session(&session).run("");
    outcome.fails_with(MISMATCH).says("2 failed");
}

#[test]
fn a_failure_reads_like_a_diagnostic() {
    let outcome = Project::document(&["## Counting\n", &console("$ seq 3\n1\ntwo\n3")]).run("");
    outcome.fails_with(
        "error: the output is not as the document says\n  --> doc.md:3, under \"Counting\"\n   |\n 3 | $ seq 3\n   \
         |   1\n   | - two\n   | + 2\n   |   3\n",
    );
}

#[test]
fn long_output_is_cut_and_invisible_characters_show() {
    let outcome = Project::session("$ seq 100000\nx").run("--match exact");
    assert!(
        outcome.fails_with(MISMATCH).says("more lines").stdout.len() < 5000,
        "{outcome}"
    );
    let outcome = Project::session("$ printf 'a\\302\\240b\\377\\n'\na b").run("");
    outcome.fails_with(MISMATCH).says("\\xff").omits("\u{a0}");
}

#[test]
fn what_changes_from_run_to_run_gets_a_proposal() {
    for (old, new) in [
        ("2020-01-02T03:04:05Z", "2026-11-12T13:14:15Z"),
        ("12ms", "1.4s"),
        (
            "123e4567-e89b-12d3-a456-426614174000",
            "00000000-e89b-42d3-a456-4266141740ff",
        ),
        ("9fceb02d", "a1b2c3d4"),
        ("/tmp/tmp.Ab12Cd", "/tmp/tmp.Zy98Xw"),
    ] {
        Project::session(&format!("$ echo at {new} ok\nat {old} ok"))
            .run("")
            .fails_with(MISMATCH)
            .says("write: at ... ok");
    }
    Project::session("$ echo 3 files\n2 files")
        .run("")
        .fails_with(MISMATCH)
        .omits("write:");
}

#[test]
fn a_printed_comment_line_is_compared_in_any_order() {
    let session = |output| format!("$ printf 'b\\na\\n{output}'\na\nb\n# total 2\n$ true");
    check("unordered", &session(""), 0);
    check("unordered", &session("# total 2"), 0);
    check("unordered", &session("# total 3"), 1);
}

#[test]
fn a_line_that_moved_past_the_end_is_shown_there() {
    let outcome = Project::session("$ printf '%s\\n' b c a\na\nb\nc").run("");
    outcome.fails_with("| - a").says("| + a");
}
