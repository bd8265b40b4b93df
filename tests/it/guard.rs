//! The exec guard, and that it leaves honest work alone.

mod kernels;
mod modes;
mod places;
mod signals;

use std::path::Path;

use crate::harness::{Project, REPOSITORY, console, directive, needs, needs_layer};

const GUARD: &str = "--sandbox --sandbox-guard on";

#[test]
fn calls_around_path_are_caught_without_root() {
    needs_layer!(GUARD);
    for command in [
        "$FAKE/tool",
        "cd $FAKE; ./tool",
        "env PATH=$FAKE tool",
        "ln -s $FAKE/tool alias; ./alias",
    ] {
        let project =
            Project::session(&format!("$ {command} 'a b' 2>/dev/null || true")).unprivileged();
        project
            .run(GUARD)
            .violates("tool")
            .says("call: tool 'a b'")
            .says("sandbox: stubs, guard");
        assert!(!project.ran("tool"), "{command}");
    }
}

/// Each row of the table is a way to call `hostname`, and says which layer catches it.
#[test]
fn the_table_in_the_manual_is_true() {
    needs_layer!(GUARD);
    needs!("hostname", "busybox");
    let page =
        std::fs::read_to_string(Path::new(REPOSITORY).join("docs/reference/sandbox.md")).unwrap();
    let rows = page
        .lines()
        .skip_while(|line| !line.starts_with("| Way to call"))
        .skip(2);
    let rows: Vec<Vec<_>> = rows
        .take_while(|line| !line.is_empty())
        .map(|line| line.split(" | ").collect())
        .collect();
    assert!(rows.len() > 10);
    let installed = which::which_in("hostname", Some("/usr/bin:/bin"), "/").unwrap();
    for row in rows {
        let command = row[0]
            .split('`')
            .nth(1)
            .unwrap()
            .replace("/usr/bin/hostname", installed.to_str().unwrap());
        for (flags, cell) in [("--sandbox --sandbox-guard off", row[1]), (GUARD, row[2])] {
            let project = Project::session(&format!("$ {command}"))
                .script("script", "hostname")
                .fake("tool", "");
            let project = project.file("shebang", format!("#!{} --version\n", installed.display()));
            let outcome = project
                .mode("shebang", 0o755)
                .run(&format!("{flags} --sandbox-allow busybox --exit any"));
            let is_caught = outcome.stdout.contains("is not allowed in the sandbox");
            assert_eq!(
                (is_caught, outcome.status),
                (cell.starts_with("caught"), i32::from(is_caught)),
                "{row:?} {outcome}"
            );
        }
    }
}

#[test]
fn the_calling_program_is_named() {
    needs_layer!(GUARD);
    needs!("make");
    let project = Project::session("$ make").file("Makefile", "all:\n\t-$(FAKE)/curl x\n");
    project
        .run(&format!("{GUARD} --sandbox-allow make"))
        .violates("curl")
        .says("called by `make`");
}

#[test]
fn a_mock_cannot_be_walked_around() {
    needs_layer!(GUARD);
    let project =
        Project::document(&[&directive("mock\n$ tool"), &console("$ tool\n$ $FAKE/tool")]);
    project
        .run(&format!("{GUARD} --sandbox-allow tool"))
        .fails_with("went around the mock")
        .says("1 passed");
    assert!(!project.ran("tool"));
}

#[test]
fn spies_recordings_and_audits_reach_the_real_command() {
    needs_layer!(GUARD);
    let spied = Project::document(&[&directive("spy curl"), &console("$ curl a\nreal a")]);
    spied.run(&format!("{GUARD} --sandbox-allow curl")).passes();
    Project::session("$ curl a\nreal a")
        .run(&format!("{GUARD} --record curl"))
        .passes();
    Project::session("$ $FAKE/tool a\nreal a")
        .run("--sandbox-audit")
        .passes()
        .says("ALLOW=tool\n");
}

#[test]
fn parallel_documents_have_their_own_rules() {
    needs_layer!(GUARD);
    let call = console("$ $FAKE/tool");
    let project = Project::document(&[&call]).file("free.md", directive("set allow=tool") + &call);
    project
        .run(&format!("{GUARD} --parallel"))
        .violates("tool")
        .says("PASS free.md")
        .says("FAIL doc.md");
}

#[test]
fn a_missing_guard_is_said_aloud() {
    needs_layer!(GUARD);
    let nested = "$ $BINARY --sandbox inner.md\n...\nsandbox: stubs...; no guard (another guard ...\n\
                  $ $BINARY --sandbox --sandbox-guard on inner.md\nerror: cannot use --sandbox-guard on: ...\n[2]";
    Project::session(nested)
        .file("inner.md", console("$ true"))
        .run(&format!("{GUARD} doc.md"))
        .passes();
    let report = Project::session("$ true")
        .run("--sandbox --sandbox-guard off --format json")
        .json();
    assert_eq!(
        (&report["sandbox"]["stubs"], &report["sandbox"]["guard"]),
        (&true.into(), &false.into())
    );
}

#[test]
fn git_commits_and_clones() {
    needs_layer!(GUARD);
    needs!("git");
    let session = "$ git init -q a; cd a; echo hi >f; git add f\n$ git -c user.name=a -c user.email=a@b commit -qm one\n\
                   $ git clone -q . ../b; cat ../b/f\nhi";
    Project::session(session)
        .run(&format!("{GUARD} --sandbox-allow git"))
        .passes();
}

#[test]
fn make_compiles_with_cc() {
    needs_layer!(GUARD);
    needs!("make", "cc");
    let project = Project::session("$ make -s app\n$ ./app\n[7]")
        .file("app.c", "int main(void) { return 7; }");
    project
        .run(&format!("{GUARD} --sandbox-allow make,cc"))
        .passes();
}

#[test]
fn busybox_is_judged_by_the_name_that_it_is_called_by() {
    needs_layer!(GUARD);
    needs!("busybox");
    let project = Project::session("$ $FAKE/wc -l </dev/null\n0\n$ $FAKE/rm doc.md");
    project
        .bash("ln -s $(command -v busybox) $FAKE/wc; ln -s $(command -v busybox) $FAKE/rm")
        .passes();
    project.run(GUARD).violates("rm").says("1 passed");
}

#[test]
fn a_call_whose_shim_never_gets_to_log_it_still_fails() {
    needs_layer!(GUARD);
    needs!("python3");
    let killer = "import subprocess, sys\nsubprocess.Popen(sys.argv[1:]).kill()\n";
    for (double, cause) in [
        (String::new(), "`tool` is not allowed"),
        (directive("spy tool"), "`tool` is not allowed"),
        (directive("mock\n$ tool other"), "no rule of the mock"),
    ] {
        for call in ["python3 kill.py tool a", "(ulimit -n 4; tool a)"] {
            let session = console(&format!("$ {call} >/dev/null 2>&1 || true"));
            Project::document(&[&double, &session])
                .file("kill.py", killer)
                .run(&format!("{GUARD} --sandbox-allow python3"))
                .fails_with(cause);
        }
    }
}

#[test]
fn a_call_that_both_the_guard_and_its_stub_see_is_reported_once() {
    needs_layer!(GUARD);
    let outcome = Project::session("$ env tool a").run(GUARD);
    outcome.violates("tool").omits("called by");
    assert_eq!(outcome.stdout.matches("call: tool a").count(), 1);
}

#[test]
fn a_spy_counts_calls_by_a_path_but_not_the_commands_own() {
    needs_layer!(GUARD);
    let session = console("$ tool a; $FAKE/tool b; ./link c; env PATH=$FAKE tool d");
    let calls = directive("calls tool\ntool a\ntool b\ntool c\ntool d");
    let project = Project::document(&[&directive("spy tool"), &session, &calls])
        .fake("tool", "[ $1 = inner ] || $FAKE/tool inner");
    project.bash("ln -s $FAKE/tool link").passes();
    project
        .run(&format!("{GUARD} --sandbox-allow tool"))
        .passes();
}

#[test]
fn an_absent_command_is_missing_by_its_path_too() {
    needs_layer!(GUARD);
    let project = Project::document(&[
        &directive("absent tool"),
        &console("$ env $FAKE/tool\n...\n[127]"),
    ]);
    project.run(GUARD).passes();
    assert!(!project.ran("tool"));
}

#[test]
fn cargo_makes_and_builds_a_project_under_every_layer() {
    const ALL: &str =
        "--sandbox-allow cargo --sandbox-guard on --clean-env --isolate fs --workdir temp";
    needs_layer!("--sandbox --sandbox-guard on --isolate fs");
    needs!("cargo", "cc");
    let home = std::env::var("HOME").unwrap();
    let rustup = std::env::var("RUSTUP_HOME").unwrap_or(format!("{home}/.rustup"));
    Project::session("$ cargo new -q hello; cd hello\n$ cargo build -q --offline\n$ target/debug/hello\nHello, world!")
        .env("RUSTUP_HOME", &rustup)
        .run(&format!("{ALL} --keep-env RUSTUP_HOME --timeout 2m"))
        .passes();
}
