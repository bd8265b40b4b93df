//! Mocks and spies of shell functions, and libraries that are sourced.

use crate::harness::{Project, console, directive, needs};

const LIBRARY: &str =
    "fetch() {\n  echo \"real $? $1\"\n}\nreport() { echo \"got $(fetch \"$1\")\"; }\n";
const SOURCE: &str = "setup\n. ./lib.sh";
const MOCK: &str = "mock\n$ fetch tea\nmocked";

fn with_library(parts: &[&str]) -> Project {
    Project::document(parts).file("lib.sh", LIBRARY)
}

#[test]
fn a_mock_stands_in_for_a_function_until_unmock() {
    needs!("zsh");
    for [first, second] in [[SOURCE, MOCK], [MOCK, SOURCE]] {
        let project = with_library(&[
            &directive(first),
            &directive(second),
            &console("$ report tea\ngot mocked\n$ . ./lib.sh\n$ fetch tea\nmocked"),
            &directive("calls fetch\nfetch tea\nfetch tea"),
            &directive("override\n$ fetch milk\nother"),
            &console("$ report milk\ngot other"),
            &directive("unmock fetch"),
            &console("$ report tea\ngot real 0 tea"),
        ]);
        for flags in ["", "--sandbox", "--shell zsh"] {
            project.run(&format!("--match exact {flags}")).passes();
        }
    }
}

#[test]
fn dash_mocks_a_function_and_says_that_it_cannot_bring_it_back() {
    needs!("dash");
    let start = directive(SOURCE) + &directive(MOCK) + &console("$ report tea\ngot mocked");
    with_library(&[&start]).run("--shell dash").passes();
    let project = with_library(&[&start, &directive("unmock fetch"), &console("$ report x")])
        .fake("fetch", "");
    project
        .run("--shell dash")
        .fails_with("cannot be brought back");
    assert!(!project.ran("fetch"));
}

#[test]
fn a_spy_logs_a_function_and_lets_it_run() {
    needs!("zsh");
    let project = with_library(&[
        &directive(SOURCE),
        &directive("setup\ntool() { command tool --quiet \"$@\"; }"),
        &directive("spy fetch tool"),
        &console("$ false; fetch 'a b'\nreal 1 a b\n$ tool x\nreal --quiet x"),
        &directive("calls fetch tool\nfetch 'a b'\ntool x"),
    ]);
    for flags in ["", "--sandbox-allow tool", "--shell zsh"] {
        project.run(flags).passes();
    }
}

#[test]
fn never_called_is_not_said_of_a_function_that_ran() {
    for session in [
        "$ . ./lib.sh; report tea",
        "$ fetch() { :; }; fetch",
        "$ . ./lib.sh; readonly -f fetch\n$ report tea",
        "$ API_TOKEN=$(echo x); . ./lib.sh; report tea",
        "$ . ./lib.sh 2>/dev/null; report tea",
        "$ load() { . ./lib.sh; report tea; }\n$ load",
        "$ load() (. ./lib.sh; report tea)\n$ how=load\n$ $how",
        "$ outer() { fetch() { :; }; fetch; }\n$ outer",
        "$ echo ready; while :; do :; done\nready\n^C\n$ . ./lib.sh; report tea",
        "$ fetch ( ) { :; }; fetch",
        "$ trap : RETURN\n$ . ./lib.sh; report tea",
        "$ f() { trap : RETURN; }; f; . ./lib.sh; report tea",
        "$ (until [ -e go ]; do :; done; . ./lib.sh; report tea) &\n$ touch go\n$ wait",
    ] {
        with_library(&[
            &directive("mock\n$ fetch ..."),
            &console(session),
            &directive("calls fetch"),
        ])
        .run("--sandbox")
        .fails_with("the calls of `fetch` are not known");
    }
    with_library(&[
        &directive("mock\n$ fetch ..."),
        &console("$ . ./lib.sh\n$ echo $- | grep -c T; trap -p DEBUG\n0"),
        &directive("calls fetch"),
    ])
    .run("--sandbox --match exact")
    .passes();
}

#[test]
fn the_double_of_an_exported_function_reaches_children_and_teardown() {
    let project = with_library(&[
        &directive("setup\n. ./lib.sh\nexport -f fetch"),
        &directive(MOCK),
        &directive("teardown\nreport tea >log"),
        &console("$ bash -c 'fetch tea'\nmocked\n$ exit 3"),
    ]);
    project.run("").fails_with("1 passed, 1 failed");
    assert_eq!(project.read("log"), "got mocked\n");
}

#[test]
fn a_recording_leaves_a_function_around_its_program_alone() {
    let project =
        Project::session("$ tool() { command tool -q \"$@\" | tr a-z A-Z; }\n$ tool x\nREAL -Q X");
    project.run("--record tool").passes();
    project.forget("tool");
    project.run("").passes();
    assert!(!project.ran("tool"));
}

#[test]
fn a_failure_under_a_librarys_errexit_says_so_and_its_cure_works() {
    let run = |session: &str| {
        let library = "set -e\ncheck() { false; echo went on; }";
        Project::session(session).file("lib.sh", library).run("")
    };
    run("$ . ./lib.sh\n$ check\n[1]").fails_with("a sourced file has turned `set -e` on");
    run("$ . ./lib.sh; check\n[1]").fails_with("if the sourced file turns `set -e` on");
    run("$ . ./lib.sh\n$ set +e\n$ (set -e; check)\n[1]").passes();
    for own in [
        "$ set -e\n$ . ./lib.sh\n$ false",
        "$ . ./lib.sh\n$ set +e\n$ exit 1",
    ] {
        run(own).fails_with("shell itself exited").omits("sourced");
    }
}

#[test]
fn a_call_that_went_unlogged_is_doubted_in_every_shell_and_after_an_override() {
    needs!("zsh", "dash");
    for shell in ["bash", "dash", "zsh"] {
        let run = |session: &str| {
            with_library(&[
                &directive("mock\n$ fetch ..."),
                &console(session),
                &directive("override\n$ fetch ..."),
                &directive("calls fetch"),
            ])
            .run(&format!("--shell {shell}"))
        };
        run("$ . ./lib.sh; report tea").fails_with("are not known");
        run("$ cd .; . ./lib.sh\n$ true").passes();
    }
}

#[test]
fn a_function_that_only_loads_the_library_raises_no_doubt() {
    with_library(&[
        &directive(MOCK),
        &console("$ load() { . ./lib.sh; }\n$ load\n$ report tea\ngot mocked"),
        &directive("calls fetch\nfetch tea"),
    ])
    .run("")
    .passes();
}
