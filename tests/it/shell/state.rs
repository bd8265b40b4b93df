//! The shell's state is asked for, and a command's syntax is scanned. Neither is guessed from text.

use super::passes;
use crate::harness::{Project, console, directive, fence, needs};

fn script(text: &str) -> Project {
    Project::document(&[&directive("run"), &fence("sh", text)])
}

#[track_caller]
fn stops_early(shell: &str, text: &str) {
    let project = script(text);
    project
        .run(&format!("--shell {shell}"))
        .fails_with("status");
    assert!(!project.exists("after"), "{shell}: {text}");
}

#[track_caller]
fn goes_on(shell: &str, text: &str) {
    let project = script(text);
    project.run(&format!("--shell {shell}")).passes();
    assert!(project.exists("after"), "{shell}: {text}");
}

#[test]
fn only_a_trap_that_is_set_keeps_a_list_going() {
    needs!("zsh");
    for shell in ["bash", "zsh"] {
        for before in [
            "echo bootstrap ERROR",
            "trap : ERR\ntrap - ERR",
            "(trap : ERR)",
            "arm() { trap : ERR; }",
            "trap 'echo ERR' EXIT",
        ] {
            stops_early(shell, &format!("{before}\nfalse; touch after"));
        }
        for before in ["trap : ERR", "true; trap : ERR", "t=trap; $t : E''RR"] {
            goes_on(shell, &format!("{before}\nfalse; touch after"));
        }
    }
}

#[test]
fn the_trap_that_stops_a_script_is_gone_after_it() {
    needs!("zsh");
    let session = console("$ for n in 1 2; do false; echo $n; done\n1\n2");
    for shell in ["bash", "zsh"] {
        let list = fence("sh", "f() { false; true; }; f");
        Project::document(&[&directive("run"), &list, &session])
            .run(&format!("--shell {shell} --match exact"))
            .passes();
    }
}

#[test]
fn only_a_status_that_a_list_reads_of_its_parts_keeps_it_going() {
    goes_on("bash", "false; echo $?; touch after");
    stops_early("bash", "echo $?; false; touch after");
    stops_early("bash", "false; f() { echo $?; }; touch after");
    stops_early("bash", "false; cat >after <<'E'\n$?\nE");
    stops_early("bash", "false; echo `true; echo $?` >after");
}

#[test]
fn a_status_that_is_only_text_excuses_no_failure() {
    for next in [
        "cat <<'E'\n$?\nE\n$?",
        "f() { echo $?; }; echo 1\n1",
        "(true); echo $?\n0",
    ] {
        Project::session(&format!("$ false\n$ {next}"))
            .run("")
            .fails_with("status");
    }
}

#[test]
fn a_function_is_judged_by_its_status_alone() {
    needs!("zsh");
    let functions = "bad() { return 3; }\nlast() { false; }\ngood() { false; true; }";
    for shell in ["bash", "zsh"] {
        for list in [
            "bad; touch after",
            "good; last; touch after",
            "true; bad",
            "for n in 1 2; do good; bad; touch after; done",
        ] {
            stops_early(shell, &format!("{functions}\n{list}"));
        }
        let list = "good; bad || :; if last; then :; fi; bad && :; ! bad; touch after";
        goes_on(shell, &format!("{functions}\n{list}"));
    }
}

#[test]
fn the_stages_of_a_pipeline_are_there_however_they_are_read() {
    passes(
        "$ show() { echo $? ${PIPESTATUS[*]}; }\n$ false | true\n$ show\n0 1 0\n\
         $ ! (exit 2) | true\n[1]\n$ show\n1 2 0\n\
         $ false | (exit 3)\n$ echo $? ${PIPESTATUS[*]}\n3 1 3",
    );
}

#[test]
fn zsh_keeps_its_special_parameters() {
    needs!("zsh");
    Project::session(
        "$ true 'a b'\n$ echo \"$_\"\na b\n$ false last\n$ echo $? $_\n1 last\n\
         $ false | true\n$ echo $pipestatus\n1 0\n$ false | (exit 3)\n$ echo $? $pipestatus\n3 1 3",
    )
    .run("--shell zsh --match exact")
    .passes();
}

#[test]
fn a_last_ampersand_is_found_before_a_comment_and_not_in_a_word() {
    passes("$ (exit 3) & # quick\n$ wait %1\n[3]");
    passes("$ env true \\&\n$ sleep 60 &\n$ kill %1");
}

fn with_teardown(session: &str) -> Project {
    let teardown = directive("teardown\necho \"$dir $HOME\" >\"$TESTDIR/torn\"\ntouch here");
    Project::document(&[&teardown, &console(session)])
}

#[test]
fn teardown_keeps_variables_and_directory_after_the_shell_has_ended() {
    needs!("dash", "zsh");
    for shell in ["bash", "dash", "zsh"] {
        for end in ["set -e; false", "trap : EXIT; exit 3", "kill -KILL $$"] {
            let project = with_teardown(&format!(
                "$ mkdir sub; cd sub; HOME=/fake; dir=\"it's\nb\"\n$ {end}"
            ));
            project
                .run(&format!("--shell {shell}"))
                .fails_with("the shell itself exited");
            assert_eq!(project.read("torn"), "it's\nb /fake\n", "{shell}: {end}");
            assert!(project.exists("sub/here"), "{shell}: {end}");
        }
    }
}

#[test]
fn teardown_stops_at_a_variable_that_was_lost() {
    let project = with_teardown("$ dir=build; exit");
    project.run("").fails_with("dir: unbound variable");
    assert!(!project.exists("torn"));
}

#[test]
fn where_sh_is_bash_it_survives_a_timeout() {
    let project = with_teardown("$ dir=build; sleep 600");
    let bash = which::which("bash").unwrap();
    std::os::unix::fs::symlink(bash, project.path("../fake/sh")).unwrap();
    project
        .run("--shell sh --timeout 2s")
        .fails_with("timed out");
    assert!(project.read("torn").starts_with("build "));
}
