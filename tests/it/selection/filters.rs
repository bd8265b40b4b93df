//! `--filter`, `PATH:LINE` and `--failed`.

use crate::harness::{Project, console, directive, fence, spawn, wait_until};

fn case(name: &str) -> String {
    let session = format!("$ echo {name} >>$TESTDIR/trace; test ! -e $TESTDIR/break-{name}");
    format!("## {name}\n{}", console(&session))
}

/// `doc.md` has the cases `one` at line 2 and `two` at line 6, and `plain.md` has none.
fn project() -> Project {
    Project::document(&[&directive("set cases=2"), &case("one"), &case("two")])
        .file("plain.md", case("plain"))
}

/// The cases that ran, sorted.
#[track_caller]
fn ran(project: &Project, arguments: &str, status: i32) -> String {
    project.write("trace", "");
    project.run(arguments).exits(status);
    let trace = project.read("trace");
    let mut names: Vec<_> = trace.lines().collect();
    names.sort();
    names.join(" ")
}

#[test]
fn a_filter_picks_cases_by_name_and_documents_by_path() {
    let project = project();
    assert_eq!(ran(&project, "-k two", 0), "two");
    assert_eq!(ran(&project, "--filter plain", 0), "plain");
    assert_eq!(ran(&project, "-k two -k plain", 0), "plain two");
    assert_eq!(ran(&project, "-k three -k two", 4), "two");
    assert_eq!(ran(&project, "-k doc.md", 0), "one two");
    project
        .run("-k three")
        .exits(4)
        .says("no case or document matches --filter three");
}

#[test]
fn a_line_picks_the_case_around_it() {
    let project = project();
    assert_eq!(ran(&project, "doc.md:5", 0), "one");
    assert_eq!(ran(&project, "doc.md:6 plain.md:2", 0), "plain two");
    assert_eq!(ran(&project, "doc.md:2 ./doc.md:8", 0), "one two");
    assert_eq!(ran(&project, "doc.md:2 doc.md", 0), "one two");
    assert_eq!(ran(&project, "doc.md:1", 4), "");
    project.run("missing.md:3").refuses("missing.md:3");
}

#[test]
fn a_file_whose_name_ends_like_a_line_is_that_file() {
    let project = project().file("doc.md:2", case("odd"));
    assert_eq!(ran(&project, "doc.md:2", 0), "odd");
}

#[test]
fn a_picked_case_is_not_failed_by_the_links_around_it() {
    let project = Project::document(&[&case("one"), "[a](gone.md)\n"]);
    project.run("--cases 2 -k one").passes();
    project.run("--cases 2").fails_with("broken link");
    project.run("--cases 2 --failed").fails_with("broken link");
}

#[test]
fn failed_runs_what_failed_until_it_passes() {
    let project = project().file("break-two", "").file("break-plain", "");
    assert_eq!(ran(&project, "--failed", 4), "");
    assert_eq!(ran(&project, "", 1), "one plain two");
    assert_eq!(ran(&project, "-k one", 0), "one");
    assert_eq!(ran(&project, "--failed --fail-fast -j1", 1), "two");
    assert_eq!(ran(&project, "--failed", 1), "plain two");
    project.bash("rm break-two").passes();
    assert_eq!(ran(&project, "--failed doc.md", 0), "two");
    assert_eq!(ran(&project, "--failed", 1), "plain");
}

#[test]
fn failed_remembers_a_document_that_a_search_would_not_find() {
    let project = Project::new().file(".github/a.md", console("$ false"));
    project.run(".github/a.md").fails_with("status 1");
    project.run("--failed").fails_with("FAIL .github/a.md");
}

#[test]
fn a_damaged_list_is_an_empty_one() {
    let project = Project::session("$ false");
    project.run("").fails_with("status 1");
    project
        .bash("echo junk >~/.cache/shimdoc/failed/*")
        .passes();
    project.run("--failed").exits(4);
    project.run("").fails_with("status 1");
    project.run("--failed").fails_with("status 1");
}

#[test]
fn failed_finds_a_case_that_was_renamed() {
    let page = |first: &str, name: &str| {
        format!("# a\n{}# {name}\n{}", console(first), console("$ false"))
    };
    let project = Project::document(&[&page("$ false", "b")]);
    project.run("--cases 1").fails_with("status 1");
    project.write("doc.md", page("$ true", "c"));
    project.run("--cases 1 --failed").fails_with("$ false");
}

#[test]
fn each_path_and_each_line_must_match() {
    let project = project().file("other/a.rst", "");
    for stray in [
        "doc.md:1",
        "doc.md:99",
        "plain.md:99",
        "plain.md:0",
        "other",
    ] {
        assert_eq!(ran(&project, &format!("doc.md:6 {stray}"), 4), "two");
        project
            .run(&format!("{stray} doc.md:6 --allow-empty"))
            .passes()
            .says(&format!("no case or document matches {stray}\n"));
    }
    let excluding = "--exclude plain.md --exclude other doc.md:6";
    assert_eq!(ran(&project, &format!("{excluding} plain.md:2"), 4), "two");
    assert_eq!(
        ran(&project, &format!("{excluding} plain.md other"), 0),
        "two"
    );
}

#[test]
fn a_run_that_passes_over_a_failure_does_not_make_failed_forget_it() {
    let command = "$ test -e mended";
    let page = [
        console("$ true"),
        fence("sh", command),
        "[a](mended)\n".into(),
    ]
    .concat();
    for (partial, status) in [
        ("-l console,sh --no-links", 0),
        ("-l console,sh --ignore-link mended", 0),
        ("links", 0),
        ("-l console", 0),
        ("-l console,sh --skip-command 'test *'", 0),
        ("-l console,sh --timeout never", 0),
        ("-l console,sh", 4),
    ] {
        let project = Project::document(&[&page]);
        project.run("-l console,sh").exits(1);
        project.write("mended", "");
        project.run(partial);
        project.run("-l console,sh --failed").exits(status);
        project.run("-l console,sh --failed").exits(4);
    }
}

#[test]
fn failed_forgets_what_was_mended_by_an_edit() {
    for (flags, bad, good) in [
        ("", console("$ false"), console("$ false || true")),
        ("", console("$ echo a\nb"), console("$ echo a\na")),
        ("", console("$ echo 'open"), console("$ true")),
        (
            "--scripts",
            console("a=1\ntest $a = 2"),
            console("a=2\ntest $a = 2"),
        ),
        (
            "",
            directive("setup\nfalse") + &console("$ true"),
            console("$ true"),
        ),
    ] {
        let project = Project::document(&[&bad]);
        assert_ne!(project.run(flags).status, 0);
        project.write("doc.md", &good);
        project.run(&format!("--failed {flags}")).passes();
        project.run(&format!("--failed {flags}")).exits(4);
    }
}

#[test]
fn failed_knows_a_failure_from_any_directory() {
    let project = Project::new().file("docs/a.md", console("$ false"));
    project.bash("mkdir out; cd out; $BINARY ../docs").exits(1);
    for directory in [".", "docs", "out"] {
        project
            .bash(&format!("cd {directory}; $BINARY --failed"))
            .fails_with("a.md:2");
    }
}

#[test]
fn what_one_shard_mends_does_not_move_a_failure_out_of_the_next() {
    let project = project().file("break-two", "").file("break-plain", "");
    project.run("").exits(1);
    project.bash("rm break-two").passes();
    assert_eq!(ran(&project, "--failed --shard 1/2", 0), "two");
    assert_eq!(ran(&project, "--failed --shard 2/2", 1), "plain");
}

#[test]
fn failed_keeps_the_failures_of_a_run_beside_it_and_of_one_that_is_killed() {
    let waits = "$ cd $TESTDIR; touch started; until test -e go; do sleep 0.05; done; false";
    let cases = format!("# slow\n{}# quick\n{}", console(waits), console("$ false"));
    let project = Project::document(&[&directive("set cases=1"), &cases]);
    let slow = spawn(&mut project.command("-k slow"));
    wait_until("the case starts", || project.exists("started"));
    project.bash("$BINARY -k quick").exits(1);
    project.write("go", "");
    project.finish(slow).exits(1);
    project
        .run("--failed")
        .fails_with("cases: 0 passed, 2 failed");

    let project = Project::session("$ false").file("z.md", console("$ sleep 60"));
    let mut run = spawn(&mut project.command(""));
    wait_until("the failure is kept", || {
        project.bash("ls ~/.cache/shimdoc/failed/*").status == 0
    });
    run.kill().unwrap();
    run.wait().unwrap();
    project.bash("$BINARY --failed").fails_with("FAIL doc.md");
}
