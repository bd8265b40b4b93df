//! The cases of one document.

use crate::harness::{Project, console, directive};

#[test]
fn cases_run_at_the_same_time() {
    let project = Project::document(&[
        "# a\n",
        &console("$ cat $TESTDIR/pipe\nhi"),
        "# b\n",
        &console("$ echo hi >$TESTDIR/pipe"),
    ]);
    project.bash("mkfifo pipe").passes();
    project.run("--cases 1 -j 2").passes();
}

#[test]
fn a_case_that_ends_its_shell_stops_no_other_and_is_torn_down() {
    let project = Project::document(&[
        &directive("teardown\necho $name >>\"$TESTDIR/log\""),
        "# a\n",
        &console("$ name=a\n$ exit 1\n$ true"),
        "# b\n",
        &console("$ name=b"),
    ]);
    project
        .run("--cases 1 -j 1")
        .fails_with("the shell itself exited");
    assert_eq!(project.read("log"), "a\nb\n");
}
