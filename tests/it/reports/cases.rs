//! Named cases in each report.

use crate::harness::{Project, console, directive};

fn project() -> Project {
    Project::document(&[
        &directive("set cases=2"),
        "# Tool\n## works\n",
        &console("$ true\n$ true"),
        "## breaks\n",
        &console("$ true\n$ false\n$ true"),
        "## waits\n",
        &directive("skip later"),
        &console("$ true"),
    ])
}

#[test]
fn junit_and_tap_have_one_test_for_each_case() {
    project()
        .run("--format tap")
        .fails_with("not ok 2 - doc.md:8 Tool > breaks\n")
        .says("ok 1 - doc.md:3 Tool > works\n")
        .says("ok 3 - doc.md:14 Tool > waits # SKIP later\n")
        .says("1..3\n");
    project()
        .run("--format junit")
        .fails_with(r#"<testsuites name="shimdoc" tests="3" failures="1" errors="0" skipped="1""#)
        .says(r#"<testcase name="Tool &gt; works""#);
}

#[test]
fn the_other_reports_name_the_case() {
    project()
        .run("")
        .fails_with("in the case \"Tool > breaks\"")
        .says("cases: 1 passed, 1 failed, 1 skipped");
    let report = project().run("--format json").json();
    assert_eq!(report["documents"][0]["steps"][0]["case"], "Tool > works");
    project()
        .run("list")
        .passes()
        .says("doc.md:8: [case] Tool > breaks");
}

#[test]
fn a_case_with_a_known_failure_has_not_passed() {
    project()
        .run("--baseline known --write-baseline --format tap")
        .passes()
        .says("Tool > breaks # SKIP a known failure");
}

#[test]
fn a_shared_step_that_fails_is_explained_once() {
    let case = console("$ true");
    let project = Project::document(&[
        "# T\n",
        &console("$ false"),
        "## a\n",
        &case,
        "## b\n",
        &case,
    ]);
    project
        .run("--cases 2")
        .fails_with("status 1 (as at doc.md:3)\n      doc.md:3: $ false   (in T > b)");
}

#[test]
fn a_shared_mock_is_unused_only_if_no_case_calls_it() {
    let mock = directive("mock\n$ tool");
    let project = Project::document(&[
        "# T\n",
        &mock,
        "## calls\n",
        &console("$ tool"),
        "## idle\n",
        &console("$ true"),
    ]);
    project.run("--cases 2 --strict").passes();
    project.run("--cases 2 --strict -k idle").passes();
}

#[test]
fn a_filtered_recording_keeps_the_other_cases() {
    let project = Project::document(&[
        "## one\n",
        &console("$ tool 1\nreal 1"),
        "## two\n",
        &console("$ tool 2\nreal 2"),
    ]);
    project
        .run("--cases 2 --record tool")
        .passes()
        .says("recorded 2 calls");
    let whole = project.read("doc.md.mocks");
    project
        .run("--cases 2 --record tool -k two")
        .passes()
        .says("recorded 1 call ");
    assert_eq!(project.read("doc.md.mocks"), whole);
}
