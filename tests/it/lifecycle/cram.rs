//! What a cram test's statuses and the end of its shell mean.

use crate::harness::{Outcome, Project};

/// Each line gets cram's indent.
fn run(test: &str, flags: &str) -> Outcome {
    let indented: String = test.lines().map(|line| format!("  {line}\n")).collect();
    Project::new()
        .file("a.t", indented)
        .run(&format!("{flags} a.t"))
}

#[test]
fn each_command_starts_with_status_0_and_a_failure_stops_nothing() {
    for flags in ["", "--shell bash"] {
        run("$ (exit 3)\n$ echo $?\n0", flags).fails_with("1 passed, 1 failed");
        run("$ (exit 80)\n[80]", flags).passes();
        run(
            "$ [ -p /dev/stdin ] && cat\n$ echo 'open\n* (glob)\n[*] (glob)\n$ echo next\nnext",
            flags,
        )
        .passes()
        .says("3 passed");
    }
}

#[test]
fn status_80_of_the_shell_skips_all_but_a_violation() {
    for flags in ["", "--shell bash", "--update"] {
        run("$ echo a\nb\n$ exit 80\n$ echo c\nd", flags)
            .exits(4)
            .says("3 skipped");
        run("$ trap 'exit 80' EXIT\n$ false", flags)
            .exits(4)
            .says("2 skipped");
    }
    run("$ curl >/dev/null 2>&1; exit 80", "--sandbox").violates("curl");
}

#[test]
fn an_early_end_fails_only_if_something_was_still_expected() {
    for flags in ["", "--shell bash"] {
        run("$ echo bye; exit 3\nbye\n$ true", flags)
            .passes()
            .says("1 command did not run");
        run("$ set -e\n$ false\n$ echo a\na", flags)
            .fails_with("the shell itself exited, with status 1");
        run("$ echo bye; exit 3", flags).fails_with("the output is not as the document says");
    }
}

#[test]
fn what_an_exit_trap_prints_belongs_to_the_last_command() {
    run("$ trap 'echo bye' EXIT\n$ echo hi\nhi\nbye", "").passes();
    run("$ trap 'echo bye' EXIT\n$ echo hi\nhi", "").fails_with("bye");
}

#[test]
fn a_test_keeps_its_own_shell_beside_a_chain() {
    for status in [0, 80] {
        Project::new()
            .file("a.t", format!("  $ name=a\n  $ exit {status}\n"))
            .file("b.t", "  $ echo \"<$name>\"\n  <a>\n")
            .run("--chain a.t b.t")
            .fails_with("+ <>");
    }
}
