//! What follows a refused change of PATH, or a skipped `cd`, does not run.

use crate::harness::{Project, console, directive, fence};

const MISPLACED: &str = "would run in the wrong directory";

#[test]
fn a_refused_change_of_path_stops_the_case() {
    for (shell, change) in [
        ("bash", ". ./activate"),
        ("bash", "enter"),
        ("bash", ". ./activate && tool"),
        ("bash", "export PATH=/opt:$PATH; tool"),
        ("bash", "(export PATH=/opt:$PATH; tool)"),
        ("bash", "PATH=/opt:$PATH tool"),
        ("bash", "source ./activate >/dev/null 2>&1"),
        ("bash", "eval \"$(cat activate)\" 2>/dev/null; true"),
        ("bash", "eval \"$(cat activate)\"; true"),
        ("bash", "export PATH=/opt:$PATH 2>/dev/null || true"),
        ("sh", ". ./activate"),
    ] {
        let session = format!("$ enter() {{ . ./activate; }}\n$ {change}\n$ tool");
        let project = Project::session(&session).file("activate", "PATH=/opt:$PATH\ntrue\n");
        project
            .run(&format!(
                "--sandbox-allow tool --keep-going --shell {shell}"
            ))
            .fails_with("PATH is readonly")
            .says("1 passed");
        assert!(!project.ran("tool"), "{change}");
    }
}

#[test]
fn what_changes_no_path_is_not_refused() {
    let session =
        "$ cat log\n...\n$ env PATH=/bin true\n$ f() { PATH=/x; } 2>&1\n$ false && PATH=/x; true";
    Project::session(session)
        .file("log", "bash: PATH: readonly variable\n")
        .run("--sandbox --strict")
        .passes();
}

#[test]
fn a_function_that_hides_the_refusal_is_seen_and_leaves_no_trace() {
    let session = "$ use() { [ $1 = old ] || export PATH=/opt:$PATH; echo $_; }
$ use old 2>/dev/null; use old 2>&1 | cat
]
]
$ trap -p DEBUG; echo ${-//[!T]}.
.
$ use new 2>/dev/null
...";
    let outcome = Project::session(session).run("--sandbox");
    outcome.fails_with("PATH is readonly").says("3 passed");
}

#[test]
fn a_relative_entry_of_path_follows_the_shell() {
    let session = "$ PATH=bin:$PATH\n$ hello\nouter\n$ cd sub\n$ hello\ninner\n$ cd bin\n$ hello";
    Project::session(session)
        .script("bin/hello", "echo outer")
        .script("sub/bin/hello", "echo inner")
        .run("--sandbox --path-changes follow")
        .fails_with("`hello` is not allowed")
        .says("5 passed");
}

#[test]
fn nothing_runs_after_a_skipped_cd() {
    let enter = console("$ sudo mkdir /opt/app && cd /opt/app");
    for (skipped, flags) in [
        (enter.clone(), "--skip-command 'sudo *'"),
        (directive("skip") + &enter, "--keep-going"),
        (directive("run requires=no-such-tool") + &enter, ""),
        (directive("skip") + &fence("sh", "cd app"), ""),
        (console("$ cd app\n$ echo 'open"), "--skip-invalid"),
    ] {
        let project = Project::document(&[&skipped, &console("$ touch one\n$ touch two")]);
        project.run(flags).fails_with(MISPLACED);
        assert!(!project.exists("one") && !project.exists("two"));
    }
    let project =
        Project::document(&[&directive("skip"), &enter]).file("next.md", console("$ true"));
    project.run("--chain").fails_with(MISPLACED);
}

#[test]
fn a_page_that_says_where_it_is_goes_on() {
    let skipped = directive("skip") + &console("$ cd app");
    for rest in [
        directive("setup\ncd .") + &console("$ true"),
        console("$ cd ~ && true\n$ true"),
        directive("skip") + &console("$ cd ..") + &console("$ true"),
    ] {
        Project::document(&[&skipped, &rest]).run("").passes();
    }
}

#[test]
fn nothing_acts_on_the_project_in_place_of_a_directory_that_was_never_entered() {
    let wipe = console("$ rm -f precious");
    let skipped = directive("skip") + &console("$ mkdir demo && cd demo");
    let teardown = directive("teardown\nrm -f precious; touch \"$TESTDIR/cleaned\"");
    for (page, flags) in [
        (console("mkdir demo\ncd demo") + &wipe, ""),
        (console("$ cd demo") + &wipe, "--update-status"),
        (console("$ cd demo") + &wipe, "--exit any"),
        (
            skipped.clone() + &directive("setup\nrm -f precious") + &console("$ true"),
            "",
        ),
        (skipped.clone() + &console("$ cd \"$(pwd)\"") + &wipe, ""),
    ] {
        let project = Project::document(&[&page]).file("precious", "");
        project.run(flags).fails_with(MISPLACED);
        assert!(project.exists("precious"), "{page}");
    }
    for page in [
        console("$ true") + &skipped,
        console("$ false && cd demo"),
        console("$ false\n$ cd demo"),
    ] {
        let project = Project::document(&[&teardown, &page]).file("precious", "");
        project.run("");
        assert!(
            project.exists("precious") && project.exists("cleaned"),
            "{page}"
        );
    }
    let shown = console("$ cd demo\n...No such file or directory\n[1]\n$ true");
    Project::document(&[&shown]).run("").passes();
}

#[test]
fn a_variable_whose_assignment_was_skipped_does_not_stand_for_the_root_or_the_home() {
    let skipped = directive("run requires=no-such-tool") + &console("$ export dir=$(mktemp -d)");
    for command in ["tool \"$dir\"/*", "cd ${dir} && tool"] {
        let project = Project::document(&[&skipped, &console(&format!("$ {command}"))]);
        project.run("").fails_with("`$dir` is not set");
        let teardown = directive(&format!("teardown\n{command}"));
        project.write(
            "doc.md",
            [skipped.clone(), teardown, console("$ echo $dir")].concat(),
        );
        project.run("").passes();
        assert!(!project.ran("tool"));
    }
}
