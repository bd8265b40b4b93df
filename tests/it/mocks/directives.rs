//! `override`, `absent`, `calls` across commands, and rules that never answer.

use super::mocked;
use crate::harness::{Project, console, directive, fence};

#[test]
fn an_override_goes_before_the_rules_that_stay() {
    Project::document(&[
        &directive("mock\n$ aws a\nold\n$ aws n\n1\n$ aws n\n2"),
        &console("$ aws a; aws n\nold\n1"),
        &directive("override\n$ aws a\nnew"),
        &directive("override\n$ aws b\nnewer"),
        &console("$ aws a; aws a; aws b; aws n\nnew\nnew\nnewer\n2"),
        &directive("calls aws\naws a\naws a\naws b\naws n"),
    ])
    .run("--sandbox --match exact --strict")
    .passes();
}

#[test]
fn an_override_leaves_other_calls_to_a_script_or_a_spy() {
    let project = Project::document(&[
        &directive("mock aws\necho script $1"),
        &directive("spy tool"),
        &directive("override\n$ aws a\nrule\n$ tool a\nrule"),
        &console("$ aws a; aws b; tool a\nrule\nscript b\nrule\n$ tool b\nreal b"),
    ]);
    project.run("--sandbox-allow tool").passes();
    project
        .run("--sandbox")
        .violates("tool")
        .says("call: tool b")
        .omits("call: tool a");
}

#[test]
fn a_call_that_no_layer_matches_fails() {
    Project::document(&[
        &directive("mock\n$ aws s3 ls"),
        &directive("override\n$ aws login"),
        &console("$ aws s3 lss || true"),
    ])
    .run("")
    .fails_with("rule: aws s3 ls ");
}

#[test]
fn absent_replaces_a_mock_and_ends_with_the_next_one() {
    let parts = [
        directive("mock\n$ tool ..."),
        console("$ tool"),
        directive("absent tool"),
        console("$ command -v tool || echo none\nnone"),
        directive("override\n$ tool\nback"),
        console("$ tool\nback"),
        directive("absent tool"),
        directive("unmock tool"),
        console("$ tool\nreal"),
    ];
    Project::document(&[&parts.concat()])
        .run("--strict")
        .passes();
}

#[test]
fn the_calls_of_an_absent_command_cannot_be_checked() {
    Project::document(&[
        &directive("absent tool"),
        &console("$ true"),
        &directive("calls tool"),
    ])
    .run("")
    .refuses("`tool` is absent here");
}

#[test]
fn a_violation_suggests_absent_only_for_what_is_not_installed() {
    Project::session("$ no-such-tool")
        .run("--sandbox")
        .fails_with("absent no-such-tool");
    Project::session("$ tool")
        .run("--sandbox")
        .violates("tool")
        .omits("absent");
}

#[test]
fn calls_of_several_commands_are_one_sequence() {
    for (check, is_right) in [
        ("aws tool\naws 1\ntool 2\naws 'a b'", true),
        ("tool aws\naws 1\naws 'a b'\ntool 2", false),
        ("tool aws unordered\naws \"a b\"\ntool ...\naws 1", true),
        ("tool aws unordered\naws 1\ntool 2", false),
        ("tool aws unordered\naws 1\naws 1\ntool 2", false),
    ] {
        let outcome = Project::document(&[
            &directive("mock\n$ aws ...\n$ tool ...\n$ curl ..."),
            &console("$ aws 1; tool 2; curl; aws 'a b'"),
            &directive(&format!("calls {check}")),
        ])
        .run("");
        if is_right {
            outcome.passes();
        } else {
            outcome.fails_with("the list of calls");
        }
    }
}

#[test]
fn a_rule_that_never_answered_is_named_by_its_line() {
    let project = mocked("$ aws a\n1\n$ aws a\n2\n$ aws b\n$ aws ...", "$ aws a\n1");
    project
        .run("")
        .fails_with("doc.md:4")
        .says("doc.md:6")
        .says("the rule `aws b` never answered")
        .omits("doc.md:2")
        .omits("doc.md:7");
}

#[test]
fn shared_and_recorded_rules_may_stay_unused() {
    Project::session("$ true")
        .file("mocks/a.mocks", "$ aws a\n")
        .file("doc.md.mocks", "$ curl a\n")
        .run("--mocks mocks --strict")
        .passes();
}

#[test]
fn a_rule_above_the_cases_counts_as_used_if_any_case_may_use_it() {
    let project = Project::document(&[
        &directive("mock\n$ aws a\n$ aws b\n$ aws c"),
        "## first\n",
        &console("$ aws a"),
        "## second\n",
        &console("$ aws b"),
    ]);
    project
        .run("--cases 2")
        .fails_with("`aws c`")
        .omits("`aws a`")
        .omits("`aws b`");
    project.run("--cases 2 -k first --strict").passes();
}

#[test]
fn a_later_chapter_may_use_a_rule() {
    Project::new()
        .file(
            "1.md",
            directive("mock\n$ aws a\n$ aws b") + &console("$ true"),
        )
        .file("2.md", console("$ aws a"))
        .run("--chain")
        .fails_with("1.md:3")
        .omits("`aws a`");
}

#[test]
fn only_a_skip_of_the_users_excuses_a_mock() {
    let mock = directive("mock\n$ aws a");
    let other = console("$ true");
    for skip in ["skip", "run requires=no-such-tool", "run skip-command=aws*"] {
        Project::document(&[&mock, &directive(skip), &console("$ aws a"), &other])
            .run("")
            .passes();
    }
    for idle in [fence("sh", "$ aws a"), console("aws a")] {
        Project::document(&[&mock, &idle, &other])
            .run("")
            .fails_with("never called");
    }
    let late = [&directive("skip")[..], &console("$ aws a"), &mock, &other];
    Project::document(&late).run("").fails_with("never called");
    Project::document(&["## a\n", &other, "## b\n", &mock])
        .run("--cases 2")
        .fails_with("never called");
}

#[test]
fn the_end_of_a_case_waits_for_the_script_of_a_rule() {
    let run = |script: &str, end: &str| {
        let rule = format!("$ aws && touch started && {script}");
        let session = format!("$ aws &\n$ until [ -e started ]; do sleep 0.01; done{end}");
        mocked(&rule, &session).run("--timeout 3s")
    };
    run("sleep 0.3", "").passes();
    run("sleep 0.3 && false", "").exits(1);
    run("sleep 100", "").fails_with("its check is unfinished");
    run("sleep 100", "; kill $!").passes();
}
