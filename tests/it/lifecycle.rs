//! Time limits, signals, clean-up, working directories and scheduling.

mod chain;
mod cram;
mod cues;
mod fences;
mod named_cases;
mod page_files;
mod substitution;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::harness::{Project, console, directive, fence, is_running, spawn, wait_until};

#[test]
fn a_timeout_stops_the_command_and_teardown_keeps_the_state() {
    for command in [
        "sleep 600",
        "while :; do :; done",
        "sh -c 'trap \"\" TERM; sleep 600'",
    ] {
        let setup = [
            directive("teardown\necho $v >down"),
            console("$ v=kept"),
            directive("run timeout=500ms"),
        ]
        .concat();
        let project = Project::document(&[
            &setup,
            &console(&format!("$ {command}; touch after\n$ true")),
        ]);
        project
            .run("")
            .fails_with("timed out after 500 ms")
            .says("1 not run");
        assert_eq!(
            (project.read("down").as_str(), project.exists("after")),
            ("kept\n", false),
            "{command}"
        );
    }
}

#[test]
fn teardown_gets_a_new_shell_if_the_first_is_gone() {
    let project = Project::document(&[&directive("teardown\ntouch down"), &console("$ exit 3")]);
    project
        .run("")
        .fails_with("the shell itself exited, with status 3");
    assert!(project.exists("down"));
}

#[test]
fn exit_traps_fire() {
    let project = Project::session("$ trap 'touch trapped' EXIT\n$ test ! -e trapped");
    project.run("").passes();
    assert!(project.exists("trapped"));
}

#[test]
fn background_jobs_return_at_once_and_are_stopped_at_the_end() {
    let project = Project::session(
        "$ sleep 600 & echo $! >plain\n$ (trap '' TERM; exec sleep 600) & echo $! >deaf",
    );
    project.run("").passes();
    assert!(!is_running(&project.read("plain")) && !is_running(&project.read("deaf")));
}

#[test]
#[cfg(target_os = "linux")]
fn a_daemon_that_left_its_group_is_stopped() {
    for flags in ["", "--sandbox"] {
        let project = Project::session(
            "$ mkfifo up; (setsid sh -c 'echo $$ >up; exec sleep 600' &); cat up >pid",
        );
        project.run(flags).passes();
        assert!(!is_running(&project.read("pid")));
    }
}

#[test]
fn a_signal_stops_children_runs_teardown_and_cleans_up() {
    for (signal, status) in [(Signal::SIGINT, 130), (Signal::SIGTERM, 143)] {
        let session = console("$ sh -c 'echo $$ >new; mv new pid; exec sleep 600'\n$ touch after");
        let project = Project::document(&[&directive("teardown\ntouch down"), &session])
            .file("z.md", console("$ touch after"));
        let child = spawn(&mut project.command("--sandbox"));
        wait_until("the command runs", || project.exists("pid"));
        kill(Pid::from_raw(child.id().cast_signed()), signal).unwrap();
        project.finish(child).exits(status).says("interrupted");
        assert!(
            project.exists("down") && !project.exists("after") && !is_running(&project.read("pid"))
        );
    }
}

#[test]
fn each_kind_of_working_directory() {
    for (workdir, made) in [
        ("here", Some("")),
        ("doc", Some("docs/")),
        ("other", Some("other/")),
        ("temp", None),
    ] {
        let project = Project::new()
            .file("docs/a.md", console("$ touch made"))
            .file("other/keep", "");
        project.run(&format!("--workdir {workdir}")).passes();
        let found = ["", "docs/", "other/"]
            .into_iter()
            .find(|directory| project.exists(&format!("{directory}made")));
        assert_eq!(found, made);
    }
    Project::session("$ true")
        .run("--workdir missing")
        .refuses("missing");
}

#[test]
fn a_copy_leaves_out_ignored_files_and_cannot_change_the_original() {
    let project = Project::session("$ ls\ndata\ndoc.md\nlink\n$ echo new >link\n$ cat data\nnew");
    let project = project
        .file(".gitignore", "big")
        .file("big", "")
        .file("data", "old");
    std::os::unix::fs::symlink(project.path("data"), project.path("link")).unwrap();
    project.run("--workdir copy --match exact").passes();
    assert_eq!(project.read("data"), "old");
}

#[test]
fn a_throwaway_directory_goes_even_if_it_is_write_protected() {
    Project::session("$ mkdir -p a/b; touch a/b/c; chmod 0 a/b a")
        .unprivileged()
        .run("--workdir temp")
        .passes();
}

/// Neither document can end unless the other runs at the same time, and the second ends first.
fn rendezvous() -> Project {
    let project = Project::new().file("a.md", console("$ cat $TESTDIR/pipe\nhi\n$ sleep 0.1"));
    project.bash("mkfifo pipe").passes();
    project.file("b.md", console("$ echo hi >$TESTDIR/pipe"))
}

#[test]
fn documents_with_their_own_directory_run_at_once_and_report_in_order() {
    for flags in ["-j 2 --workdir temp", "-j 2 --parallel"] {
        let outcome = rendezvous().run(flags);
        assert!(
            outcome.passes().stdout.starts_with("PASS a.md"),
            "{outcome}"
        );
    }
}

#[test]
fn documents_that_share_a_directory_run_in_order() {
    for flags in ["-j 2", "-j 1 --workdir temp"] {
        rendezvous()
            .run(&format!("{flags} --timeout 500ms"))
            .fails_with("2 failed");
    }
}

#[test]
fn fail_fast_starts_no_more_documents() {
    let project = Project::session("$ echo a\nb").file("z.md", console("$ touch ran"));
    project.run("--fail-fast").fails_with("1 not run");
    assert!(!project.exists("ran"));
}

#[test]
fn many_documents_leak_no_descriptor() {
    let document = [
        directive("mock\n$ curl"),
        directive("run tty"),
        console("$ curl"),
    ]
    .concat();
    let project = (0..80).fold(Project::new(), |project, n| {
        project.file(&format!("{n}.md"), &document)
    });
    project
        .bash("ulimit -n 64; $BINARY --sandbox --workdir temp -j 2")
        .passes()
        .says("80 passed");
}

#[test]
fn what_a_job_does_on_term_is_left_to_run_and_is_sandboxed() {
    let job =
        |on_term| format!("trap '{on_term}; exit' TERM; echo >up; while :; do sleep 0.01; done");
    let project = Project::session("$ mkfifo up; sh job.sh & cat up")
        .file("job.sh", job("sleep 0.05 && touch tidy"));
    project.run("--workdir here").passes();
    assert!(project.exists("tidy"));
    Project::session("$ mkfifo up; sh job.sh & cat up")
        .file("job.sh", job("curl"))
        .run("--sandbox")
        .violates("curl");
}

#[test]
fn after_an_early_stop_an_unset_variable_stops_teardown() {
    for shell in ["bash", "sh"] {
        for stop in ["false", "exit 1"] {
            let project = Project::document(&[
                &directive("teardown\necho \"$dir/*\" >removed\ntouch later"),
                &console(&format!("$ {stop}\n$ dir=build")),
            ]);
            project.run(&format!("--shell {shell}")).fails_with("dir: ");
            assert_eq!(project.names_in(""), ["doc.md"]);
        }
    }
}

#[test]
fn fail_fast_goes_on_only_past_what_update_mends() {
    let project = Project::session("$ echo new\nold")
        .file("e.md", console("$ false"))
        .file("z.md", console("$ touch ran"));
    project
        .run("--fail-fast --update")
        .fails_with("failed with status 1");
    assert!(!project.exists("ran"));
    project.run("--fail-fast --update-status").passes();
    assert!(project.exists("ran"));
}

#[test]
fn a_file_does_not_follow_a_wrong_home() {
    let own_home = "that is your own home";
    for (before, path, cause) in [
        ("unset HOME", "~/note", "HOME is not an absolute path"),
        ("HOME=.", "~/note", "HOME is not an absolute path"),
        ("ln -s ~ link; HOME=$PWD/link", "~/note", own_home),
        ("cd", "note", own_home),
    ] {
        let project = Project::document(&[
            &console(&format!("$ {before}")),
            &directive(&format!("file {path}")),
            &fence("text", "hello"),
        ]);
        project.run("--workdir temp").fails_with(cause);
        assert!(!project.exists("note") && !project.exists("../home/note"));
    }
}

#[test]
fn teardown_in_a_new_shell_has_the_variables_and_directory_of_the_old() {
    let project = Project::document(&[
        &directive("teardown\necho $dir >torn"),
        &console("$ mkdir sub; cd sub; dir=build\n$ exit 1"),
    ]);
    project.run("").fails_with("the shell itself exited");
    assert_eq!(project.read("sub/torn"), "build\n");
}

#[test]
fn a_file_goes_where_the_shell_is_whatever_pwd_says() {
    for before in ["unset PWD", "PWD=$TESTDIR"] {
        let project = Project::document(&[
            &console(&format!("$ {before}")),
            &directive("file note"),
            &fence("text", "hello"),
            &console("$ cat note\nhello"),
        ]);
        project.run("--workdir temp").passes();
        assert!(!project.exists("note"));
    }
}
