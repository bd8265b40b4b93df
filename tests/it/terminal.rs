//! What needs a person at a terminal: review, watch, the debug shell and the progress line.

use crate::harness::terminal::Terminal;
use crate::harness::{Project, console, directive, needs, wait_until};

const QUESTION: &str = "[q]uit: ";
const WATCHING: &str = "Watching for changes.";
const CONTROL_C: &str = "\x03";

#[test]
fn review_writes_only_what_is_accepted() {
    let project = Project::session("$ echo 1\nold\n$ echo 2\nold\n$ echo 3\nold\n$ echo 4\nold");
    let mut terminal = Terminal::start(project.command("--review"));
    for key in ["r", "xa", "s", "q"] {
        terminal.expect("old").expect(QUESTION).send(key);
    }
    terminal.expect("1 updated").exits(1);
    assert_eq!(
        project.read("doc.md"),
        console("$ echo 1\nold\n$ echo 2\n2\n$ echo 3\nold\n$ echo 4\nold")
    );
}

#[test]
fn review_can_be_interrupted_and_needs_an_answer() {
    let project = Project::session("$ echo 1\nold");
    Terminal::start(project.command("--review"))
        .expect(QUESTION)
        .send(CONTROL_C)
        .exits(130);
    project
        .run("--review")
        .fails_with("the output is not as the document says");
    assert!(project.read("doc.md").contains("old"));
}

/// Waits until `--watch` has opened `directory` more often than a look and the start of a run do,
/// so that a run which it began at its first look has ended.
#[cfg(target_os = "linux")]
fn await_looks_into(directory: &std::path::Path) {
    use nix::sys::inotify::{AddWatchFlags, InitFlags, Inotify};

    let watcher = Inotify::init(InitFlags::IN_NONBLOCK | InitFlags::IN_CLOEXEC).unwrap();
    watcher
        .add_watch(directory, AddWatchFlags::IN_OPEN)
        .unwrap();
    for _ in 0..8 {
        wait_until("--watch looks again", || watcher.read_events().is_ok());
    }
}

#[test]
fn watch_runs_again_after_a_change_but_not_for_ever_after_its_own_writes() {
    for (write, runs) in [
        ("echo >>log", 2),
        ("mktemp ./XXXXXX", 2),
        ("echo >>notes.md", 5),
    ] {
        let project = Project::session(&format!("$ echo >>~/runs; {write}; false"));
        let project = project.file("quiet/file", "");
        let mut terminal =
            Terminal::start(project.command("--watch --color never --report json=out.json"));
        terminal.expect("seems to write there").expect(WATCHING);
        #[cfg(target_os = "linux")]
        await_looks_into(&project.path("quiet"));
        assert_eq!(project.read("../home/runs").len(), runs, "{write}");
        project.write("new.md", console("$ echo 'open"));
        terminal.expect("new.md:2").expect(WATCHING);
        project.write("new.md", console("$ true"));
        terminal
            .expect("PASS new.md")
            .expect(WATCHING)
            .send(CONTROL_C)
            .exits(130);
    }
}

#[test]
fn watch_runs_again_after_each_edit_during_a_run() {
    let waits = "$ cat data bin/*; touch ~/started; until rm ~/go 2>/dev/null; do sleep 0.05; done";
    let project = Project::session(waits).file("data", "").file("bin/old", "");
    let project = project.file(".gitignore", "bin\n");
    let mut terminal = Terminal::start(project.command("--watch --bin-dir bin -v"));
    let during_a_run = |file: &str, text: &str| {
        let started = project.path("../home/started");
        wait_until("a run starts", || std::fs::remove_file(&started).is_ok());
        project.write(file, text);
        project.write("../home/go", "");
    };
    during_a_run("bin/new", "first\n");
    during_a_run("data", "second\n");
    during_a_run("data", "third\n");
    during_a_run("../home/other", "");
    terminal.expect("first").expect("second").expect("third");
    terminal.expect(WATCHING).send(CONTROL_C).exits(130);
    assert!(
        !terminal.screen().contains("warning"),
        "{}",
        terminal.screen()
    );
}

#[test]
fn watch_sees_an_included_file_that_is_hidden_or_missing() {
    let project = Project::session("{{#include .hidden/session}}");
    let mut terminal = Terminal::start(project.command("--watch --color never doc.md"));
    terminal.expect("there is no file").expect(WATCHING);
    project.write(".hidden/session", "$ true\n");
    terminal.expect("PASS").expect(WATCHING);
    project.write(".hidden/session", "$ false\n");
    terminal.expect("FAIL").send(CONTROL_C).exits(130);
}

#[test]
fn watch_goes_on_beside_a_directory_that_it_cannot_read() {
    let project = Project::session("$ true").file("volume/a", "");
    let project = project.mode("volume", 0).unprivileged();
    let mut terminal = Terminal::start(project.command("--watch --color never doc.md"));
    terminal.expect("PASS").expect(WATCHING);
    project.write("doc.md", console("$ false"));
    terminal.expect("FAIL").send(CONTROL_C).exits(130);
    project.mode("volume", 0o755);
}

#[test]
fn the_debug_shell_has_the_documents_state_mocks_and_sandbox() {
    let scaffolding = directive("mock\n$ aws\nmocked") + &directive("teardown\ntouch down");
    let project = Project::document(&[&scaffolding, &console("$ v=41\n$ false")]);
    needs!("dash", "zsh");
    for shell in ["bash", "dash", "zsh"] {
        let mut terminal =
            Terminal::start(project.command(&format!("--debug-shell --sandbox --shell {shell}")));
        terminal
            .expect("status 1")
            .expect("debug$ ")
            .send("echo $((v + 1)); aws\r")
            .expect("42")
            .expect("mocked");
        terminal
            .expect("debug$ ")
            .send("curl\r")
            .expect("`curl` is not allowed");
        terminal
            .expect("debug$ ")
            .send("sh -c 'echo $((6 * 9)); exec sleep 600'\r")
            .expect("54")
            .send(CONTROL_C);
        terminal
            .expect("debug$ ")
            .send("fi\r")
            .expect("debug$ ")
            .send("echo $((v + 2))\r")
            .expect("43");
        terminal.expect("debug$ ").send("exit\r").exits(1);
        assert!(
            !terminal.screen().replace("\r\n", "").contains('\n'),
            "{:?}",
            terminal.screen()
        );
        assert!(std::fs::remove_file(project.path("down")).is_ok() && !project.ran("curl"));
    }
}

#[test]
fn the_progress_line_shows_the_slow_command_and_is_erased() {
    let project = Project::session("$ true\n$ until test -e go; do sleep 0.05; done");
    let mut terminal = Terminal::start(project.command(""));
    terminal
        .expect("[0/1] doc.md:3")
        .expect(" s: until test -e go");
    project.write("go", "");
    terminal.expect("\r\x1b[K").expect("PASS").exits(0);
}

#[test]
fn a_terminal_gets_colours_unless_told_not_to() {
    let is_coloured = |project: Project| {
        Terminal::start(project.command(""))
            .exits(0)
            .screen()
            .contains("\x1b[0m")
    };
    assert!(is_coloured(Project::session("$ true")));
    assert!(!is_coloured(
        Project::session("$ true").env("NO_COLOR", "1")
    ));
}

#[test]
fn a_command_cannot_reach_the_users_terminal() {
    let project = Project::session("$ read answer </dev/tty");
    Terminal::start(project.command(""))
        .expect("/dev/tty")
        .exits(1);
}
