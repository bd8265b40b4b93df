//! What `adopt` refuses, and what it leaves alone.

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use super::{adopts, needs_adopt, project};
use crate::harness::{Project, console, directive, spawn, wait_until};

fn with_page(session: &str) -> Project {
    project().file("README.md", console(&format!("$ echo hi\nhi\n{session}")))
}

#[test]
fn nothing_real_changes_and_no_unknown_program_runs() {
    needs_adopt!();
    let session = "$ rm -r \"$TESTDIR/data\"\n$ rm -r data\n$ systemctl stop x\n$ docker ps\n$ tool\n$ curl x";
    let project = with_page(session)
        .file("data/keep", "x")
        .file("go.mod", "module example.com/docker\n")
        .fake("systemctl", "true")
        .fake("docker", "true")
        .env("SHIMDOC_SANDBOX_ALLOW", "tool");
    project
        .run("adopt")
        .passes()
        .says("`docker` is not allowed");
    assert!(project.exists("data/keep"));
    for name in ["systemctl", "docker", "tool", "curl"] {
        assert!(!project.ran(name), "{name}");
    }
}

#[test]
fn without_a_comparison_there_is_no_gate() {
    needs_adopt!();
    let project = project().file("README.md", console("$ true\n$ kettle\nhot"));
    project
        .run("adopt")
        .exits(4)
        .says("`kettle`")
        .says("build or install it");
    assert_eq!(project.names_in(""), ["README.md"]);
}

#[test]
fn it_writes_over_no_file() {
    for file in [".shimdocrc", ".shimdoc-baseline"] {
        let project = with_page("").file(file, "# mine\n");
        project.run("adopt").refuses("exists already");
        assert_eq!(project.read(file), "# mine\n");
    }
}

#[test]
fn flags_that_loosen_or_act_are_refused() {
    for flags in [
        "--no-sandbox",
        "--no-clean-env",
        "--isolate none",
        "--isolate-write .",
        "--workdir here",
        "--sandbox-guard off",
        "--sandbox-audit",
        "--update",
        "--record git",
        "--env API_TOKEN=0123456789abcdef",
    ] {
        let project = with_page("");
        project
            .run(&format!("adopt {flags}"))
            .exits(2)
            .omits("0123456789abcdef");
        assert_eq!(project.names_in(""), ["README.md"], "{flags}");
    }
}

#[test]
fn trials_teach_failed_nothing() {
    needs_adopt!();
    let project = with_page("$ false");
    adopts(&project, 1);
    project.run("--failed").exits(4);
}

#[test]
fn an_interrupt_leaves_nothing_behind_even_in_the_last_run() {
    needs_adopt!();
    for condition in ["true", "test -e .shimdocrc"] {
        let project = with_page(&format!(
            "$ ! {condition} || {{ touch \"$TMPDIR/waiting\"; sleep 100; }}"
        ));
        let child = spawn(&mut project.command("adopt --timeout 100s"));
        wait_until("the command waits", || {
            !project.bash("find $TMPDIR -name waiting").stdout.is_empty()
        });
        kill(
            Pid::from_raw(child.id().try_into().unwrap()),
            Signal::SIGINT,
        )
        .unwrap();
        project.finish(child).exits(130);
        assert_eq!(project.names_in(""), ["README.md"], "{condition}");
    }
}

#[test]
fn a_page_that_sees_the_new_files_is_still_green() {
    needs_adopt!();
    adopts(&with_page("$ ls -A\nREADME.md"), 1);
}

#[test]
fn a_page_cannot_take_the_trials_out_of_the_copy_or_to_a_daemon() {
    needs_adopt!();
    for (option, cause) in [
        ("workdir=.", "b.md runs in a directory that stays"),
        ("allow=docker", "b.md allows `docker`"),
    ] {
        let session = console("$ touch made\n$ docker ps");
        let project = with_page("")
            .file(
                "b.md",
                format!("<!-- shimdoc set {option} -->\n\n{session}"),
            )
            .fake("docker", "true");
        project.run("adopt").exits(2).complains(cause);
        assert!(!project.exists(".shimdocrc"));
        project.run("adopt --exclude b.md").passes();
        assert!(!project.exists("made") && !project.ran("docker"));
    }
}

#[test]
fn a_page_cannot_bring_the_programs_of_another_directory() {
    needs_adopt!();
    let page = directive("set bin-dir=../fake") + &console("$ tool\nreal");
    let project = project().file("README.md", page);
    project
        .run("adopt")
        .exits(2)
        .complains("runs the programs of");
    assert!(!project.ran("tool"));
}
