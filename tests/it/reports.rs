//! The formats, which must stay well-formed whatever a command prints.

mod baseline;
mod cases;
mod github;
mod hints;
mod refusals;
mod snapshots;
mod strict;
mod summary;

use serde_json::json;

use crate::harness::{Project, console, directive, needs, spawn, wait_until};

/// One step of each status. The failure prints what would break each format.
fn mixed() -> Project {
    let hostile = r"$ printf ']]><a&\0\033\377\357\277\277\n::error::x\n ::stop-commands::y\n##[error]z\nok 9\nBail out!\n'; false # TODO";
    let session = console(&format!("$ true\n{hostile}\nother\n$ true"));
    Project::new().file(
        "a&<b>,:.md",
        [directive("skip \"why\""), console("$ false"), session].concat(),
    )
}

#[test]
fn json_has_the_documented_fields() {
    let report = mixed().run("--format json").fails_with("status 1").json();
    assert_eq!(report["version"], 1);
    assert_eq!(
        report["summary"],
        json!({"passed": 1, "failed": 1, "skipped": 1, "not_run": 1, "updated": 0,
            "compared": 1, "only_ran": 1, "links": 0, "known": 0, "other_checks": 0, "matched": 0})
    );
    assert_eq!(report["documents"][0]["path"], "a&<b>,:.md");
    let steps = report["documents"][0]["steps"].as_array().unwrap();
    assert_eq!(
        steps.iter().map(|step| &step["status"]).collect::<Vec<_>>(),
        ["skipped", "passed", "failed", "not_run"]
    );
    assert_eq!(
        [&steps[1]["line"], &steps[1]["kind"], &steps[1]["command"]],
        [&json!(6), &json!("command"), &json!("true")]
    );
}

#[test]
fn prove_reads_the_tap() {
    needs!("prove");
    let project = mixed();
    project.run("--report tap=out.tap").fails_with("status 1");
    project
        .bash("prove --exec cat out.tap")
        .fails_with("Tests: 4 Failed: 1")
        .omits("Parse errors");
    let project = Project::session("$ true");
    project
        .bash("prove --exec \"$BINARY --format tap\" doc.md")
        .passes();
}

#[test]
fn junit_is_well_formed() {
    needs!("xmllint");
    let project = mixed();
    project
        .run("--report junit=new/out.xml --color always")
        .fails_with("status 1");
    let counts = "concat(count(//testcase), count(//failure), count(//skipped), //testsuite/@name)";
    project
        .bash(&format!("xmllint --xpath '{counts}' new/out.xml"))
        .passes()
        .says("412a&<b>,:.md");
}

#[test]
fn output_cannot_act_as_a_workflow_command() {
    let outcome = mixed().run("--format github -v");
    let commands: Vec<_> = outcome
        .fails_with("status 1")
        .omits("##[")
        .stdout
        .lines()
        .filter(|line| line.trim().starts_with("::"))
        .collect();
    assert_eq!(commands.len(), 1, "{outcome}");
    assert!(
        commands[0].starts_with("::error file=a&<b>%2C%3A.md,line=7,"),
        "{outcome}"
    );
}

#[test]
fn dots_are_one_for_each_step() {
    mixed()
        .run("--format dot")
        .fails_with("s.F-\n")
        .says("1 passed, 1 failed, 1 skipped, 1 not run");
}

#[test]
fn verbose_shows_what_passed() {
    let project = Project::session("$ expr 40 + 2");
    project.run("").passes().omits("expr");
    project
        .run("-v")
        .passes()
        .says("$ expr 40 + 2")
        .says("| 42");
}

#[test]
fn a_pipe_gets_colours_only_if_asked() {
    mixed().run("").omits("\x1b");
    mixed()
        .env("NO_COLOR", "1")
        .run("--color always")
        .says("\x1b[");
}

#[test]
fn a_report_cannot_overwrite_a_document() {
    let project = Project::session("$ true");
    project.run("--report json=doc.md").refuses("doc.md");
    assert_eq!(project.read("doc.md"), console("$ true"));
}

#[test]
fn a_closed_pipe_changes_nothing() {
    let project = Project::session("$ false").file("z.md", console("$ touch ran"));
    let mut child = spawn(&mut project.command(""));
    drop(child.stdout.take());
    assert_eq!(project.finish(child).exits(1).stderr, "");
    assert!(project.exists("ran"));
}

#[test]
fn a_killed_run_leaves_no_report_of_an_earlier_run() {
    let project = Project::session("$ true").file("slow.md", console("$ touch started; sleep 5"));
    project.run("--report json=r.json doc.md").passes();
    let mut child = spawn(&mut project.command("--report json=r.json slow.md"));
    wait_until("the command starts", || project.exists("started"));
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(!project.exists("r.json"));
}

#[test]
fn a_refused_run_removes_nothing_but_reports() {
    let project = Project::session("$ true");
    project
        .run("--report json=doc.md --no-such-flag")
        .refuses("--no-such-flag");
    project.run("--report json=r.json").passes();
    project.run("list --report json=r.json").exits(2);
    assert_eq!(project.names_in(""), ["doc.md", "r.json"]);
}

#[test]
fn junit_is_not_green_when_nothing_ran() {
    Project::document(&["Only prose.\n"])
        .run("--format junit")
        .exits(4)
        .says(r#"<failure message="nothing was checked">"#);
}

#[test]
fn junit_names_are_unique_and_have_no_line() {
    let project = Project::document(&["# Guide\n", &console("$ true\n$ true\n$ true")]);
    project
        .run("--format junit")
        .passes()
        .says(r#"name="Guide: true" "#)
        .says(r#"name="Guide: true (2)" "#)
        .says(r#"name="Guide: true (3)" "#);
}

#[test]
fn an_annotation_names_its_file_from_the_root_of_the_repository() {
    let project = Project::new()
        .file(".git/HEAD", "")
        .file("docs/a.md", console("$ false"));
    for path in ["a.md", "../docs/a.md", "$PWD/a.md"] {
        project
            .bash(&format!("cd docs; $BINARY --format github {path}"))
            .fails_with("::error file=docs/a.md,line=2,");
    }
}

#[test]
fn a_failure_by_status_shows_the_end_of_the_output() {
    for expected in ["Finished", "1\nother\n3"] {
        Project::session(&format!(
            "$ seq 500; echo \"no $((1 + 1)) room\"; (exit 3)\n{expected}"
        ))
        .run("")
        .fails_with("no 2 room");
    }
}

#[test]
fn update_and_review_say_why_they_leave_a_new_status() {
    let project = Project::session("$ echo new; (exit 3)\nold");
    project
        .run("--update")
        .fails_with("--update-status writes that too");
    project
        .run("--review")
        .fails_with("status 3")
        .complains("doc.md:2: not offered, because the exit status differs");
}
