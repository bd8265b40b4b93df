//! Documents as chapters.

use crate::harness::{Project, console, directive, fence};

fn book(chapters: &[&str]) -> Project {
    let project = Project::new();
    for (index, text) in chapters.iter().enumerate() {
        project.write(&format!("{index}.md"), text);
    }
    project
}

#[test]
fn mocks_and_their_calls_carry_over() {
    book(&[
        &(directive("mock\n$ curl ...\nmocked") + &console("$ curl one\nmocked")),
        &(console("$ curl two; echo $TESTFILE\nmocked\n1.md")
            + &directive("calls curl\ncurl one\ncurl two")),
    ])
    .run("--chain --sandbox --strict")
    .passes();
}

#[test]
fn an_unused_mock_is_reported_in_its_own_chapter() {
    book(&[
        &(directive("mock\n$ curl") + &console("$ true")),
        &console("$ true"),
    ])
    .run("--chain")
    .fails_with("0.md:2");
}

#[test]
fn a_chapter_without_checks_still_prepares_the_next() {
    book(&[
        &(directive("file note") + &fence("text", "hello")),
        &console("$ cat note\nhello"),
    ])
    .run("--chain --workdir temp")
    .passes();
}

#[test]
fn the_hooks_run_once_even_if_the_chain_stops_early() {
    let project = book(&[
        "# Preface\n",
        &console("$ false"),
        &console("$ echo late >>log"),
    ])
    .file("up.sh", "echo up >>log")
    .file("down.sh", "echo down >>log");
    project
        .run("--chain --setup up.sh --teardown down.sh")
        .fails_with("1 failed, 1 not run");
    assert_eq!(project.read("log"), "up\ndown\n");
}

#[test]
fn a_known_failure_covers_the_chapters_that_it_stopped() {
    let project = book(&[&console("$ true\n$ false"), &console("$ true")]);
    project
        .run("--chain --baseline known --write-baseline")
        .passes();
    let outcome = project.run("--chain --baseline known --format json");
    assert_eq!(outcome.passes().json()["summary"]["known"], 2);
}

#[test]
fn each_chapter_keeps_its_own_recording() {
    let project = book(&[
        &console("$ tool one\nreal one"),
        &console("$ tool two\nreal two"),
    ]);
    project.run("--chain --record tool").passes();
    assert!(
        !project.read("0.md.mocks").contains("two") && !project.read("1.md.mocks").contains("one")
    );
    project.run("--chain --sandbox").passes();
}
