//! The files that a page shows.

use crate::harness::{Project, console, fence};

const FLAGS: &str = "--workdir temp --match shown --page-files title,cat,editor";
const MISMATCH: &str = "the output is not as the document says";

#[test]
fn cat_writes_a_file_until_a_command_changes_it() {
    let shown =
        "$ cat a/f\none\n$ cat ./a/f\ntwo\n$ wc -l <a/f | tr -d ' '\n1\n$ echo three >>a/f\n";
    let outcome = Project::session(&format!("{shown}$ cat a/f\ntwo\nthree"))
        .run(&format!("{FLAGS} --format json"));
    let report = outcome.passes().json();
    let steps = report["documents"][0]["steps"].as_array().unwrap();
    let kinds: Vec<_> = steps
        .iter()
        .map(|step| step["kind"].as_str().unwrap())
        .collect();
    assert_eq!(kinds, ["file", "file", "command", "command", "command"]);
    assert_eq!(report["summary"]["compared"], 2);
    Project::session(&format!("{shown}$ cat a/f\nother"))
        .run(FLAGS)
        .fails_with(MISMATCH);
}

#[test]
fn cat_checks_a_file_from_another_source() {
    Project::document(&[&fence("text title=f", "one"), &console("$ cat f\ntwo")])
        .run(FLAGS)
        .fails_with(MISMATCH);
}

#[test]
fn no_file_leaves_the_working_directory() {
    for session in [
        "$ cat ../escaped\ntext",
        "$ cd \"$TESTDIR\"\n$ cat escaped\ntext",
        "$ ln -s \"$TESTDIR\" link\n$ cat link/escaped\ntext",
        "$ ln -s \"$TESTDIR/escaped\" link\n$ nano link\ntext",
        "$ cat ~/escaped\ntext",
    ] {
        let project = Project::session(&format!("{session}\n$ true"));
        project.run(FLAGS).fails_with("will not write");
        assert!(!project.exists("escaped") && !project.exists("../home/escaped"));
    }
}

#[test]
fn a_private_home_takes_files() {
    Project::session("$ cat ~/.config/f\ntext\n$ grep -c text \"$HOME/.config/f\"\n1")
        .run(&format!("{FLAGS} --clean-env"))
        .passes();
}

#[test]
fn placeholders_are_replaced_in_a_file_and_its_path() {
    Project::session("$ cat /home/me/f\nuser NAME\n$ tr a-z A-Z <f\nUSER SAM")
        .run(&format!(
            "{FLAGS} --replace NAME=sam --replace '/home/me={{workdir}}'"
        ))
        .passes();
}

#[test]
fn output_that_loses_its_fence_to_an_editor_is_a_warning() {
    let flags = "--workdir temp --page-files editor --output-language output --strict";
    for rest in ["$ nano a", "$ nano a\n$ cat a"] {
        let run = |first: &str| {
            let block = console(&format!("$ {first}\n{rest}"));
            Project::document(&[&block, &fence("output", "wrong")]).run(flags)
        };
        run("echo right").fails_with("what this prints is not compared");
        run("mkdir silent").passes();
    }
}

#[test]
fn cat_supplies_only_an_input() {
    for session in [
        "$ sh -c true\n$ cat result\ngood",
        "$ true --out=./result\n$ cat result\ngood\n$ true",
        "$ cat f\nmessy\n$ sed -i s/none/tidy/ f\n$ cat f\ntidy\n$ true",
    ] {
        Project::session(session).run(FLAGS).exits(1);
    }
    let earlier = [
        console("$ true -o result"),
        console("$ cat result\ngood\n$ true"),
    ];
    Project::document(&[&earlier.concat()]).run(FLAGS).exits(1);
    let versions = "$ cat f\none\n$ cat f\ntwo";
    let used_later = Project::document(&[&console(versions), &console("$ sort <f\ntwo")]);
    used_later.run(FLAGS).passes();
}

#[test]
fn after_a_block_that_runs_a_fence_that_could_be_either_is_output() {
    Project::document(&[&console("$ echo real"), &fence("yaml", "other")])
        .run("--workdir temp --output-language yaml --page-files yaml=list.yml")
        .fails_with("- other");
}
