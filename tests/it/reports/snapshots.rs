//! The main failure reports, word for word, so that a change of wording shows in review.
//!
//! `REGENERATE=1 cargo test snapshots` writes the files in `snapshots/` anew.

use std::path::Path;

use regex::Regex;

use crate::harness::{Project, REPOSITORY, console, directive};

/// Without the guard, which not every machine has.
const SANDBOX: &str = "--sandbox --sandbox-guard off";

#[track_caller]
fn check(name: &str, project: &Project, arguments: &str) {
    let outcome = project.run(arguments);
    let durations = Regex::new(r"[0-9.]+ m?s([;)])").unwrap();
    let report = durations.replace_all(&outcome.stdout, "TIME$1");
    let actual = format!("{report}{}[{}]\n", outcome.stderr, outcome.status);
    let path = Path::new(REPOSITORY).join(format!("tests/it/reports/snapshots/{name}.txt"));
    if std::env::var_os("REGENERATE").is_some() {
        std::fs::write(&path, &actual).unwrap();
    }
    let expected = std::fs::read_to_string(&path).unwrap();
    assert!(actual == expected, "{name} is now:\n{actual}");
}

#[test]
fn a_mismatch() {
    let session = console("$ printf '%s\\n' one two 'three ' four\none\n2\nthree\nfour");
    check(
        "mismatch",
        &Project::document(&["# Counting\n", &session]),
        "",
    );
}

#[test]
fn a_status_after_long_output() {
    let project = Project::session("$ seq 50; echo 'no room'; (exit 3)\ndone\n$ true");
    check("status", &project, "");
}

#[test]
fn a_timeout() {
    check("timeout", &Project::session("$ sleep 60"), "--timeout 1s");
}

#[test]
fn a_violation() {
    let project = Project::session("$ ./deploy").script("deploy", "curl -s example.com || true");
    check("violation", &project, SANDBOX);
}

#[test]
fn a_call_without_a_rule() {
    let project = Project::document(&[
        &directive("mock\n$ aws s3 ls"),
        &console("$ aws s3 ls\n$ aws s3 rm"),
    ]);
    check("unmatched", &project, "");
}

#[test]
fn a_broken_link() {
    let project = Project::document(&["# Install\n[a](#instal)\n"]);
    check("link", &project, "links");
}

#[test]
fn a_first_run() {
    let session = console("$ echo 'a  b'\na b\n$ curl x\n$ true");
    let project = Project::new().file("a.md", &session).file("b.md", &session);
    check("first-run", &project, SANDBOX);
}

#[test]
fn a_refusal() {
    check(
        "refusal",
        &Project::session("$ echo 'open"),
        "--timeout soon",
    );
}
