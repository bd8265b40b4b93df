//! `--strict`, under which nothing is only a warning.

use crate::harness::{Project, console, directive, fence};

#[test]
fn warnings_and_blocks_that_were_passed_over_fail() {
    for (part, cause) in [
        (fence("sh", "$ true"), "not selected"),
        (console("$ echo 'open"), "doc.md:"),
        ("[text][nowhere]\n".to_owned(), "is not defined"),
    ] {
        let project =
            Project::document(&[&console("$ true"), &part]).env("SHIMDOC_SKIP_INVALID", "true");
        project.run("").passes();
        project
            .run("--strict")
            .fails_with(cause)
            .says("only `strict` makes this a failure");
        project
            .run("--strict --format junit")
            .fails_with("<failure");
        project.run("--strict --format tap").fails_with("not ok");
    }
}

#[test]
fn a_document_can_be_strict_alone() {
    let body = console("$ true") + &fence("sh", "$ true");
    let project = Project::document(&[&directive("set strict"), &body]).file("lax.md", &body);
    project
        .run("")
        .fails_with("FAIL doc.md")
        .says("PASS lax.md");
}

#[test]
fn what_an_author_skips_on_purpose_does_not_fail() {
    Project::document(&[
        &directive("skip slow"),
        &console("$ false"),
        &console("$ true"),
    ])
    .run("--strict")
    .passes();
}

#[test]
fn a_baseline_can_hold_what_only_strict_fails() {
    let project = Project::document(&[&console("$ true"), &fence("sh", "$ true")]);
    project
        .run("--strict --baseline known --write-baseline")
        .passes();
    project
        .run("--strict --baseline known")
        .passes()
        .says("1 known");
}
