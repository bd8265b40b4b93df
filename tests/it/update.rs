//! `--update` and `--update-status`.

use std::os::unix::fs::{PermissionsExt, symlink};

use crate::harness::{Project, console, directive};

#[track_caller]
fn updates(flags: &str, before: &str, after: &str) {
    let project = Project::document(&[before]);
    project.run(flags).passes().says("updated");
    assert_eq!(project.read("doc.md"), after);
    project.run(flags).passes().omits("updated");
}

#[test]
fn only_what_differs_changes() {
    let document = |last| {
        format!(
            "\u{feff}text  \r\n> - ```console\r\n>   $ echo took 3; echo new\r\n>   took ...\r\n>   {last}\r\n>   ```"
        )
    };
    updates("--update", &document("old"), &document("new"));
}

#[test]
fn output_never_becomes_syntax() {
    let command = "$ printf '%s\\n' '$ touch ran' '```' '[1]'";
    let after = format!("````console\n{command}\n\\$ touch ran\n```\n\\[1]\n````\n");
    updates("--update --match exact", &console(command), &after);
}

#[test]
fn a_hidden_output_is_updated_too() {
    let script = directive("run") + &console("echo '-->'");
    updates(
        "--update",
        &(script.clone() + &directive("output\nold")),
        &(script + &directive("output\n--\\x3e (esc)")),
    );
}

#[test]
fn temporary_paths_become_dots() {
    updates(
        "--update --workdir temp",
        &console("$ echo in $PWD/a\nold"),
        &console("$ echo in $PWD/a\nin .../a"),
    );
}

#[test]
fn a_status_is_written_only_if_asked() {
    let before = console("$ echo new; false\nold");
    let project = Project::document(&[&before]);
    project.run("--update").fails();
    assert_eq!(project.read("doc.md"), before);
    updates(
        "--update-status",
        &before,
        &console("$ echo new; false\nnew\n[1]"),
    );
    updates(
        "--update-status",
        &console("$ true\n[1]"),
        &console("$ true"),
    );
}

#[test]
fn a_violation_or_timeout_is_never_written() {
    for command in ["curl", "echo new; sleep 600"] {
        let before = console(&format!("$ {command}\nold"));
        let project = Project::document(&[&before]);
        project
            .run("--update-status --sandbox --timeout 500ms")
            .fails();
        assert_eq!(project.read("doc.md"), before);
    }
}

#[test]
fn the_mode_and_a_symlink_are_kept() {
    let project = Project::new()
        .file("real.txt", console("$ echo new\nold"))
        .mode("real.txt", 0o640);
    symlink("real.txt", project.path("doc.md")).unwrap();
    project.run("--update doc.md").passes();
    assert!(project.path("doc.md").is_symlink() && project.read("real.txt").contains("\nnew\n"));
    assert_eq!(
        project
            .path("real.txt")
            .metadata()
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o640
    );
}

#[test]
fn a_document_that_changed_meanwhile_is_left_alone() {
    let before = console("$ echo edit >>doc.md; echo new\nold");
    let project = Project::document(&[&before]);
    project
        .run("--update")
        .fails()
        .says("changed during the run");
    assert_eq!(project.read("doc.md"), before + "edit\n");
}
