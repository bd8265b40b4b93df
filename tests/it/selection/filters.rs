//! `--filter`, `PATH:LINE` and `--failed`.

use crate::harness::{Project, console, directive};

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
