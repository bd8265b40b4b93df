//! The drop-in mode for docshtest.

use crate::harness::{Project, console, directive, fence};

const MODE: &str = "--compat docshtest -run-highlighted-code-fences console";

#[test]
fn it_is_silent_on_success_and_matches_a_prefix() {
    let outcome = Project::document(&[&console("$ echo hello\nhel"), "[a](missing)\n"])
        .run(&format!("{MODE} doc.md"));
    assert_eq!(
        (outcome.status, outcome.stdout + &outcome.stderr),
        (0, String::new())
    );
}

#[test]
fn its_grammar_has_one_line_commands_and_no_patterns() {
    for session in [
        "$ echo a\n...",
        "$ echo a |\ncat",
        "$ false\n[1]",
        "# note\n$ true",
        "$ true\n# note\n$ true",
        "$ cat <<E",
    ] {
        Project::session(session)
            .run(&format!("{MODE} doc.md"))
            .exits(1)
            .complains("doc.md:2");
    }
}

#[test]
fn one_shell_serves_all_files_until_the_first_failure() {
    let project = Project::session("$ v=1; exit 0")
        .file("b.md", console("$ echo $v\n1\n$ echo a\nb\n$ touch ran"));
    project
        .run(&format!("{MODE} doc.md b.md"))
        .exits(1)
        .complains("b.md:4")
        .omits("b.md:2");
    assert!(!project.exists("ran"));
}

#[test]
fn flags_follow_go() {
    let project = Project::document(&[&fence("", "$ false"), &fence("console title=x", "$ false")]);
    project
        .run(&format!("{MODE} --run-code-fences=false doc.md"))
        .passes()
        .complains("no command ran");
    project
        .run(&format!("{MODE} -run-code-fences=1 -- doc.md"))
        .exits(1)
        .complains("status 1");
    project
        .run(&format!("{MODE} doc.md -run-code-fences"))
        .exits(1)
        .complains("cannot read -run-code-fences");
    project
        .run(&format!("{MODE} -sandbx doc.md"))
        .refuses("--sandbox");
    project
        .run("--compat=docshtest -h")
        .passes()
        .complains("Usage");
}

#[test]
fn the_binary_can_be_linked_under_its_name_and_gains_the_sandbox() {
    let project = Project::document(&[
        &directive("mock\n$ aws\nhi"),
        &fence("", "$ aws\nhi\n$ curl || true"),
    ]);
    let outcome =
        project.bash("ln -s $BINARY docshtest; ./docshtest -sandbox -run-code-fences doc.md");
    outcome
        .exits(1)
        .complains("`curl` is not allowed")
        .complains("doc.md:8");
}

#[test]
fn a_failure_quotes_the_line_as_it_is_written() {
    for line in ["cat <<E", "false; exit", "echo 'a"] {
        let outcome = Project::session(&format!("$ {line}")).run(&format!("{MODE} doc.md"));
        outcome
            .exits(1)
            .complains(&format!("| $ {line}\n"))
            .omits("__shimdoc");
    }
}

#[test]
fn the_first_document_may_set_the_directory_and_the_shell() {
    let session = console("$ echo \"${BASH_VERSION:-other}\" >seen");
    let project = Project::document(&[&directive("set workdir=sub shell=dash"), &session])
        .file("plain.md", console("$ touch ran"))
        .file("sub/.keep", "");
    project
        .run(&format!("{MODE} plain.md doc.md"))
        .refuses("differ in `workdir`");
    assert!(!project.exists("ran"));
    project.run(&format!("{MODE} doc.md")).passes();
    assert_eq!(project.read("sub/seen"), "other\n");
}
