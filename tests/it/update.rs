//! `--update` and `--update-status`.

mod features;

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
    project.run("--update").fails_with("failed with status 1");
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
    for (command, cause) in [
        ("curl", "not allowed"),
        ("echo new; sleep 600", "timed out"),
    ] {
        let before = console(&format!("$ {command}\nold"));
        let project = Project::document(&[&before]);
        project
            .run("--update-status --sandbox --timeout 500ms")
            .fails_with(cause);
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
    project.run("--update").fails_with("changed during the run");
    assert_eq!(project.read("doc.md"), before + "edit\n");
}

#[test]
fn a_hard_link_is_not_broken() {
    let before = console("$ echo new\nold");
    let project = Project::document(&[&before]);
    std::fs::hard_link(project.path("doc.md"), project.path("twin")).unwrap();
    project.run("--update").fails_with("hard links");
    assert_eq!(project.read("doc.md"), before);
}

#[test]
fn a_kept_line_keeps_every_byte() {
    updates(
        "--update",
        &console("$ seq 2\n1  \nold\n\n# next \n$ true"),
        &console("$ seq 2\n1  \n2\n\n# next \n$ true"),
    );
}

#[test]
fn no_secret_is_written_wherever_it_was_set() {
    let session = "$ export OWN_TOKEN=$(echo from-the-shell | tr a-z A-Z)\n\
                   $ echo \"a $GH_TOKEN b $DB_PASSWORD c $OWN_TOKEN d\"; echo \"$GH_TOKEN\"";
    let project = Project::session(&format!("{session}\nold")).env("GH_TOKEN", "from-outside");
    let flags = "--match exact --env DB_PASSWORD=from-a-flag";
    project.run(&format!("--update {flags}")).passes();
    let after = console(&format!("{session}\na ... b ... c ... d\n* (glob)"));
    assert_eq!(project.read("doc.md"), after);
    project.run(flags).passes();
}

#[test]
fn removing_what_looks_like_a_command_or_remark_is_refused() {
    let project = Project::session("$ echo one\none\n% make\n\nThat is all.");
    let outcome = project.run("--update");
    outcome
        .fails_with("would remove line 4")
        .says("--prompt '%'");
    assert!(project.read("doc.md").contains("That is all."));
}

#[test]
fn the_output_of_a_pipeline_with_a_missing_stage_is_not_written() {
    for (shell, command) in [
        ("bash", "nosuch 2>/dev/null | sort"),
        ("sh", "nosuch | sort"),
    ] {
        let project = Project::session(&format!("$ {command}\napple"));
        project
            .run(&format!("--update --shell {shell}"))
            .fails_with("was not found");
        assert!(project.read("doc.md").contains("apple"));
    }
}

#[test]
fn calls_and_checked_files_are_updated_too() {
    let page = |calls: &str, file: &str| {
        let session = console("$ aws one; aws 'two b'; aws \"$API_TOKEN\"; seq 2 >out");
        let check = directive("check-file out") + &crate::harness::fence("text", file);
        [
            directive("mock\n$ aws ..."),
            session,
            directive(&format!("calls aws\n{calls}")),
            check,
        ]
        .concat()
    };
    let project = Project::document(&[&page("  aws o...\n  aws old", "1\nold")])
        .env("API_TOKEN", "made-up-17");
    project.run("--update").passes().says("2 updated");
    assert_eq!(
        project.read("doc.md"),
        page("  aws o...\n  aws 'two b'\n  aws ...", "1\n2")
    );
}

#[test]
fn a_block_that_cannot_be_written_does_not_hold_up_the_others() {
    let script = directive("run") + &console("true") + &directive("output") + "\n    old\n\n";
    let project = Project::document(&[&script, &console("$ echo new\nstale")]);
    project.run("--update").fails_with("would not read back");
    let after = project.read("doc.md");
    assert!(
        after.contains("    old\n") && !after.contains("stale"),
        "{after}"
    );
}

#[test]
fn what_this_machine_could_not_run_is_not_written_nor_is_what_follows_from_it() {
    for session in [
        "$ no-such-tool | tee list\napple\n$ cat list\napple",
        "$ ./doc.md | sort\napple",
        "$ (exit 7) | head -1\napple",
    ] {
        let project = Project::session(session);
        project.run("--update").fails_with("not updated");
        assert_eq!(project.read("doc.md"), console(session));
    }
}
