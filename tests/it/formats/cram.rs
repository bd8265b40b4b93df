use super::steps;
use crate::harness::Project;

fn test_file(text: &str) -> Project {
    Project::new().without_selection().file("a.t", text)
}

#[test]
fn commands_share_a_shell_and_go_on_after_a_failure() {
    let project = test_file(
        "Prose\n\n  $ a=1; false\n  > echo $a\n  1\n  $ echo $a\n  2\n\n  $ (exit 3)\n  [3]\n",
    );
    assert_eq!(
        steps(&project, "a.t", 1),
        [
            "passed a=1; false\necho $a",
            "failed echo $a",
            "passed (exit 3)"
        ]
    );
    project
        .run("list a.t")
        .passes()
        .says("a.t:3: [cram] runs: 2 commands");
}

#[test]
fn none_of_markdowns_leniency_applies() {
    for expected in [
        "",
        "  ...\n",
        "  a\n",
        "  a \n  b\n",
        "  a\n  b\n  # note\n",
        "  a\n  b\n  [0]\n",
    ] {
        test_file(&format!("  $ echo a; echo b\n{expected}"))
            .run("a.t")
            .fails_with("a.t:1");
    }
}

#[test]
fn indented_prose_fails_and_is_never_deleted() {
    let text = "  $ true\n\nA list:\n  - item\n";
    let project = test_file(text);
    project
        .run("--update a.t")
        .fails_with("follows no command")
        .says("a.t:4");
    assert_eq!(project.read("a.t"), text);
}

#[test]
fn the_environment_is_crams() {
    let text = "  $ echo $LC_ALL $TZ $COLUMNS $TESTFILE ${PWD#$CRAMTMP} $? $(ls)\n  C GMT 80 a.t /a.t 0\n\
                \x20 $ test -p /dev/stdin && test -f \"$TESTDIR/a.t\"\n";
    test_file(text).run("a.t").passes();
}

#[test]
fn exit_80_skips_the_whole_file() {
    let project = test_file("  $ false\n  $ exit 80\n  $ tool\n");
    assert_eq!(
        steps(&project, "a.t", 4),
        ["skipped false", "skipped exit 80", "skipped tool"]
    );
    test_file("").run("a.t").exits(4);
}

#[test]
fn a_shell_that_ends_early_fails_only_for_unmet_output() {
    test_file("  $ exit 3\n  $ true\n").run("a.t").passes();
    test_file("  $ exit 3\n  [3]\n")
        .run("a.t")
        .fails_with("a.t:1");
    test_file("  $ exit\n  $ echo a\n  a\n")
        .run("a.t")
        .fails_with("a.t:");
}

#[test]
fn an_incomplete_command_swallows_nothing() {
    let project = test_file("  $ echo 'open\n  $ echo next\n  next\n");
    assert_eq!(steps(&project, "a.t", 1)[0], "failed echo 'open");
}

#[test]
fn the_sandbox_applies() {
    test_file("  $ curl a >/dev/null 2>&1 || true\n")
        .run("--sandbox a.t")
        .violates("curl");
}

#[test]
fn the_temporary_directory_is_named_as_crams() {
    let text = "  $ basename \"$CRAMTMP\"\n  cramtests-?????? (glob)\n";
    test_file(text).run("a.t").passes();
}
