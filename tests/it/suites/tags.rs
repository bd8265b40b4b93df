//! `set tags=`, `--tag` and `set skip=`.

use crate::harness::{Project, console, directive};

fn logs(word: &str) -> String {
    console(&format!("$ printf {word} >>\"$TESTDIR/log\""))
}

#[test]
fn tags_pick_cases_and_a_section_hands_its_own_down() {
    let project = Project::document(&[
        "## plain\n",
        &logs("a"),
        "## group\n",
        &directive("set tags=slow"),
        "### first\n",
        &logs("b"),
        "### second\n",
        &directive("set tags=net"),
        &logs("c"),
    ]);
    for (flags, expected) in [
        ("--tag slow", "bc"),
        ("--tag '!slow'", "a"),
        ("--tag slow --tag '!net'", "b"),
        ("--tag net,slow", "bc"),
    ] {
        project.write("log", "");
        project.run(&format!("--cases 3 -j 1 {flags}")).passes();
        assert_eq!(project.read("log"), expected, "{flags}");
    }
    for flags in ["--tag slwo", "--tag '!slwo'", "--tag net --tag slwo"] {
        let outcome = project.run(&format!("--cases 3 {flags}"));
        outcome.exits(4).says("--tag slwo");
    }
}

#[test]
fn leaving_a_case_out_keeps_the_links_checked() {
    Project::document(&[
        "## a\n[gone](gone.md)\n\n",
        &console("$ true"),
        "## b\n",
        &directive("set tags=slow"),
        &console("$ true"),
    ])
    .run("--cases 2 --tag '!slow'")
    .fails_with("gone.md");
}

#[test]
fn a_chapter_that_is_left_out_never_runs_for_a_later_one() {
    let project = Project::new()
        .file("1.md", directive("set tags=net") + &console("$ tool"))
        .file("2.md", console("$ true"));
    project
        .run("--chain --tag '!net'")
        .refuses("a later one of its chain needs it");
    project.run("--tag '!net'").passes();
    assert!(!project.ran("tool"));
}

#[test]
fn nothing_of_a_skipped_case_runs_and_it_excuses_the_mocks_that_it_shares() {
    let project = Project::document(&[
        &directive("mock\n$ curl a\n$ curl b"),
        "## runs\n",
        &console("$ curl a"),
        "## later\n",
        &directive("set skip='not built'"),
        &directive("setup\ntool"),
        &directive("teardown\ntool"),
        &console("$ tool; curl b"),
        &console("$ echo 'open"),
    ]);
    project
        .run("--cases 2 --strict")
        .passes()
        .says("not built")
        .says("cases: 1 passed, 1 skipped");
    assert!(!project.ran("tool"));
    project.run("--cases 2 -k later").exits(4);
}

#[test]
fn a_skip_under_a_heading_without_code_skips_no_other_case() {
    Project::document(&[
        "## planned\n",
        &directive("set skip=later"),
        "## fails\n",
        &console("$ false"),
    ])
    .run("--cases 2")
    .exits(1);
}

#[test]
fn a_cell_skips_its_row_alone() {
    Project::document(&[
        &directive("each\n| word | why |\n|-|-|\n| true | |\n| false | broken |"),
        &directive("set skip=<why>"),
        &console("$ <word>"),
    ])
    .run("")
    .passes()
    .says("cases: 1 passed, 1 skipped");
}

#[test]
fn a_chapter_does_not_run_where_a_skipped_one_has_not_led() {
    let project = Project::new()
        .file(
            "1.md",
            directive("set skip=later") + &directive("setup\ncd sub") + &console("$ true"),
        )
        .file("2.md", console("$ touch made"));
    project.run("--chain").exits(1);
    assert!(!project.exists("made"));
}

#[test]
fn checks_of_calls_and_files_are_skipped_with_their_block_and_no_further() {
    let checks =
        directive("calls tool\ntool go") + &directive("check-file out") + "```\nmade\n```\n";
    let skipped = directive("mock\n$ tool ...")
        + &console("$ true")
        + &directive("skip")
        + &console("$ tool go; echo made >out");
    Project::document(&[&skipped, &checks])
        .run("")
        .passes()
        .says("1 passed, 3 skipped");
    Project::document(&[&skipped, &console("$ true"), &checks])
        .run("")
        .fails_with("2 failed");
}
