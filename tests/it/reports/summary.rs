//! The end of a report: honest counts, and what to do about many failures.

use crate::harness::{Project, console, directive};

#[test]
fn the_summary_tells_compared_commands_from_the_rest() {
    let project = Project::document(&[
        &console("$ echo a\na\n$ echo b\n$ touch f"),
        &directive("check-file f"),
        "```\n```\n[a](doc.md)\n",
    ]);
    let counts = "; passed: 1 command compared, 2 only ran, 1 other check, 1 link)";
    for format in ["pretty", "dot", "tap", "github"] {
        project
            .run(&format!("--format {format}"))
            .passes()
            .says(counts);
    }
    project
        .run("--format junit")
        .says(r#"<property name="only_ran" value="2"/>"#);
    let report = project.run("--format json").json();
    let steps = &report["documents"][0]["steps"];
    assert_eq!(
        [&steps[0]["compared"], &steps[1]["compared"]],
        [true, false]
    );
    assert_eq!(report["summary"]["compared"], 1);
}

#[test]
fn the_counts_add_up_and_a_failure_is_never_among_what_passed() {
    let project = Project::document(&[
        &directive("teardown\nfalse"),
        &console("$ echo a\na\n$ echo b\nc\n$ true\n$ false"),
        "[a](gone.md)\n",
    ]);
    project
        .run("--report json=r.json")
        .fails_with("failed: 2 passed, 4 failed (")
        .says("; passed: 1 command compared, 1 only ran)");
    let report = project.bash("cat r.json").json();
    let names = ["compared", "only_ran", "links", "other_checks", "matched"];
    assert_eq!(names.map(|name| &report["summary"][name]), [2, 2, 1, 1, 1]);
}

#[test]
fn failures_of_one_cause_are_explained_once() {
    let mut project = Project::new();
    for number in 0..4 {
        let session = format!("$ echo {number} ms\n9 ms\n$ curl {number}");
        project = project.file(&format!("{number}.md"), console(&session));
    }
    project = project.file("z.md", console("$ aws"));
    let outcome = project.run("--sandbox");
    outcome
        .violates("curl")
        .says(
            "error: `curl` is not allowed in the sandbox (as at 0.md:4)\n      3.md:4: $ curl 3\n",
        )
        .says("cure the most failures:\n     4  --sandbox-allow curl")
        .says("     4  --tolerate 'duration@echo *'\n     1  --sandbox-allow aws");
    assert_eq!(outcome.stdout.matches("shimdoc mock").count(), 2);
    assert_eq!(
        project
            .run("--sandbox -v")
            .stdout
            .matches("shimdoc mock")
            .count(),
        5
    );
}

#[test]
fn skipped_links_are_counted_by_reason() {
    let project =
        Project::document(&["[a](doc.md) [b](api/x) [c](api/y) [d](https://example.invalid)\n"]);
    let project = project.without_selection();
    project
        .run("--ignore-link 'api/*'")
        .passes()
        .says("note: 2 links skipped: 2 by --ignore-link")
        .says("note: 1 external link not checked");
}

#[test]
fn short_help_has_only_the_main_flags() {
    let project = Project::new();
    for command in ["", "run", "list"] {
        project
            .run(&format!("{command} -h"))
            .passes()
            .says("--language")
            .omits("--shard");
        project
            .run(&format!("{command} --help"))
            .passes()
            .says("--shard");
    }
}

#[test]
fn many_skips_for_one_reason_share_a_line() {
    let project = Project::document(&[&console("$ true"), &console("no prompt").repeat(5)]);
    project
        .run("")
        .passes()
        .says("skipped at lines 4, 7, 10 and 2 more: no prompt")
        .omits("doc.md:16");
    project
        .run("-v")
        .passes()
        .says("skipped doc.md:16: no prompt");
}
