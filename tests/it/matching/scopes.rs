//! A tolerance excuses only what it was given for.

use crate::harness::{Project, console, directive, fence};

const FOR_GIT: &str = "--tolerate 'hash,columns,status@git *'";

fn with_fence(commands: &str, output: &str) -> Project {
    Project::document(&[&console(commands), &fence("output", output)])
        .fake("git", "shift; printf '%s\\n' \"$@\"; [ $1 != fatal: ]")
}

#[test]
fn a_glob_keeps_a_tolerance_to_its_commands() {
    let project = Project::session("$ echo id 1111aaa\nid 2222bbb\n$ printf 3333ccc\n4444ddd");
    let outcome = project.run("--tolerate 'time,hash@echo *'");
    outcome
        .fails_with("--tolerate 'hash@printf *'")
        .says("1 passed");
    project
        .run("--tolerate 'hash@echo *,space,hash@printf *'")
        .passes();
    project.run("--tolerate 'hush@echo *'").refuses("hash");
}

#[test]
fn in_one_fence_a_tolerance_does_not_cover_another_commands_lines() {
    let commands = "$ git say 1111aaa\n$ echo 3333ccc";
    for output in [
        "2222bbb\n3333ccc",
        "2222bbb\n...",
        "...\n3333ccc",
        "2222bbb",
    ] {
        with_fence(commands, output).run(FOR_GIT).passes();
    }
    with_fence(commands, "2222bbb\n4444ddd")
        .run(FOR_GIT)
        .exits(1);

    let commands = "$ git say a b\n$ printf '%s\\n' 2 1";
    with_fence(commands, "b  a\n2\n1").run(FOR_GIT).passes();
    with_fence(commands, "b  a\n1\n2").run(FOR_GIT).exits(1);
}

#[test]
fn columns_wants_a_grid_on_the_page() {
    let run = |shown| Project::session(&format!("$ seq 2\n{shown}")).run("--tolerate columns");
    run("2 1").passes();
    run("2\n1").exits(1);
}

#[test]
fn a_hash_of_the_page_stands_for_one_real_hash_and_is_the_only_one_that_does() {
    for (real, page) in [("3333ccc", "2222bbb"), ("1111aaa", "4444ddd")] {
        // The command must not spell a hash of the page.
        let session = format!("$ echo 1111aaa\n2222bbb\n$ echo {real}\n{page}");
        Project::session(&session)
            .run("--tolerate hash")
            .fails_with("contradict");
    }
}

#[test]
fn status_excuses_only_an_error_that_the_page_shows() {
    let run = |script: &str, shown: &str| {
        Project::session(&format!("$ sh -c '{script}'\n{shown}")).run("--tolerate status")
    };
    run("echo differs; exit 1", "differs").passes();
    run("echo error: no; echo hint; exit 1", "error: no\n...").passes();
    run("echo built; kill -SEGV $$", "built\n...").exits(1);
    run("echo error: no; exit 139", "error: no").exits(1);
    run("echo built; echo boom; exit 1", "built").exits(1);
    run("echo boom; echo done; exit 1", "...\ndone").exits(1);

    let commands = "$ git say fatal: no\n$ echo done";
    with_fence(commands, "fatal:\nno\ndone")
        .run(FOR_GIT)
        .passes();
    with_fence(commands, "...\ndone").run(FOR_GIT).exits(1);
    with_fence("$ echo done\n$ false", "done")
        .run("--tolerate status")
        .exits(1);
}

#[test]
fn status_does_not_excuse_a_script_that_stopped_early() {
    let script = fence("console", "sh -c 'echo error: no; exit 1'\necho more");
    let project = Project::document(&[&script, &fence("output", "error: no")]);
    project.run("--scripts --tolerate status").exits(1);
}

#[test]
fn an_interrupt_excuses_only_a_command_that_still_ran_and_no_written_status() {
    for _ in 0..5 {
        let session = "$ sh -c 'echo up; /bin/true; exit 1'\nup\n^C";
        Project::session(session)
            .run("--sandbox")
            .fails_with("status 1");
    }
    let crash = "$ sh -c 'trap \"exit 139\" INT; echo up; while :; do sleep 0.05; done'\nup\n^C";
    Project::session(crash).run("").fails_with("status 139");
    let server = "$ sh -c 'trap \"exit 7\" INT; echo up; while :; do sleep 0.05; done'\nup\n^C";
    Project::session(&format!("{server}\n[7]")).run("").passes();
    Project::session(&format!("{server}\n[3]"))
        .run("")
        .fails_with("status 7, not 3");
}

#[test]
fn hashes_and_placeholders_reach_every_directive() {
    let flags = "--workdir temp --tolerate hash --replace NAME=Sam";
    let learn = console("$ echo 1111aaa Sam | tee log\n2222bbb NAME");
    let text = fence("text", "2222bbb NAME");
    Project::document(&[
        &learn,
        &directive("check-file log"),
        &text,
        &directive("file NAME"),
        &text,
        &directive("mock\n$ tool 2222bbb NAME"),
        &console("$ cmp log Sam\n$ tool $(cat log)"),
        &directive("calls tool\ntool 2222bbb NAME"),
    ])
    .run(flags)
    .passes();
    for forbidden in ["2222bbb", "NAME"] {
        let lacks = directive(&format!("lacks\n{forbidden}"));
        Project::document(&[&learn, &lacks])
            .run(flags)
            .fails_with("must lack");
    }
    let own = directive("run replace=WHO=Sam");
    Project::document(&[&own, &console("$ echo WHO"), &directive("lacks\nWHO")])
        .run("")
        .exits(1);
}

#[test]
fn a_placeholder_in_the_output_is_shown_against_its_value() {
    let outcome = Project::session("$ echo NA''ME\nNAME").run("--replace NAME=Sam");
    outcome.fails_with("- Sam").says("+ NAME");
}

#[test]
fn an_invisible_character_in_an_assertion_is_as_a_reader_sees_it() {
    Project::session("$ echo a b; echo cd\na\u{a0}b\nc\u{200b}d")
        .run("")
        .passes();
    let printed = Project::session("$ printf 'a\\302\\240 b'\na b");
    printed.run("").exits(1);
    printed.run("--tolerate space").passes();
    for (command, line) in [
        ("echo a b", "a\u{a0}b\u{200b}"),
        ("printf 'a\\302\\240b'", "a b"),
    ] {
        let lacks = directive(&format!("lacks\n{line}"));
        Project::document(&[&console(&format!("$ {command}")), &lacks])
            .run("")
            .exits(1);
    }
}
