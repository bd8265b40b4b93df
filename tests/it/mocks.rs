//! Mocks, spies and call assertions.

mod directives;
mod installer;
mod parity;
mod scripts;

use crate::harness::{Project, console, directive, needs};

fn mocked(rules: &str, session: &str) -> Project {
    Project::document(&[&directive(&format!("mock\n{rules}")), &console(session)])
}

#[test]
fn every_child_process_sees_a_mock_with_or_without_the_sandbox() {
    for flags in ["", "--sandbox"] {
        let project = mocked(
            "$ curl a\nmocked",
            "$ sh -c 'curl a'; echo a | xargs curl; env -i PATH=$PATH curl a\nmocked\nmocked\nmocked",
        );
        project.run(flags).passes();
        assert!(!project.ran("curl"));
    }
}

#[test]
fn a_mock_goes_back_to_the_front_of_path() {
    mocked("$ curl\nmocked", "$ PATH=$FAKE:$PATH\n$ curl\nmocked")
        .run("")
        .passes();
}

#[test]
fn the_first_matching_rule_answers() {
    let rules = "$ curl -H 'Bearer ...' ... last\nauthorised\n$ curl ...\n2> not found\n[22]";
    let session = "$ curl -H 'Bearer x y' 1 2 last\nauthorised\n$ curl -H Bearer last 2>&1 >/dev/null\nnot found\n[22]";
    mocked(rules, session).run("--match exact").passes();
}

#[test]
fn equal_rules_answer_in_sequence_and_the_last_repeats() {
    mocked(
        "$ aws\none\n$ aws x\nother\n$ aws\ntwo",
        "$ aws; aws x; aws; aws\none\nother\ntwo\ntwo",
    )
    .run("")
    .passes();
}

#[test]
fn concurrent_calls_get_each_answer_once_and_are_logged_whole() {
    let rules: String = (1..=30).map(|n| format!("$ aws ...\n{n}\n")).collect();
    let session = "$ long=$(printf %020000d 0)\n$ for n in $(seq 30); do aws $long end & done | sort -n | diff - <(seq 30)";
    let calls = directive(&format!(
        "calls aws\n{}",
        "aws 0{20000} end (re)\n".repeat(30).trim_end()
    ));
    Project::document(&[
        &directive(&format!("mock\n{rules}")),
        &console(session),
        &calls,
    ])
    .run("--sandbox")
    .passes();
}

#[test]
fn arguments_and_output_are_bytes() {
    let call = r"tool '' $'a\nb' $'\xff' '$(touch ran)'";
    let rules = format!("mock\n$ {call}\n\\xff\\x00 (esc) (no-eol)");
    let session = console(&format!("$ {call} | od -An -tx1 | tr -d ' '\nff00"));
    let project = Project::document(&[
        &directive(&rules),
        &session,
        &directive(&format!("calls tool\n{call}")),
    ]);
    project.run("").passes();
    assert!(!project.exists("ran"));
}

#[test]
fn a_rule_leaves_stdin_alone() {
    mocked(
        "$ tool ...",
        "$ seq 2 | while read n; do tool $n; echo $n; done\n1\n2",
    )
    .run("")
    .passes();
}

#[test]
fn an_unmatched_call_fails_beside_the_nearest_rule() {
    let project = mocked(
        "$ aws ec2 run\n$ aws s3 ls bucket",
        "$ aws s3 ls buckt 2>/dev/null || true",
    );
    project
        .run("")
        .fails_with("call: aws s3 ls buckt")
        .says("rule: aws s3 ls bucket");
    assert!(!project.ran("aws"));
}

#[test]
fn the_mock_that_a_violation_shows_can_be_pasted() {
    let session = console(r#"$ curl -d '{"a": "it'\''s --> ..."}' '' $'x\ny' "$PWD/out""#);
    let project = Project::document(&[&session]);
    let report = project.run("--sandbox --workdir temp").stdout;
    let mock = &report[report.find("<!--").unwrap()..report.rfind("\n-->\n").unwrap() + 5];
    project.write("doc.md", [mock, &session].concat());
    project.run("--sandbox --workdir temp").passes();
}

#[test]
fn a_script_mock_gets_arguments_and_stdin_and_is_sandboxed() {
    let first = [
        directive("mock tool\necho \"$1 $(cat)\""),
        console("$ echo in | tool arg\narg in"),
    ]
    .concat();
    let second = [
        directive("mock tool\n#!/usr/bin/env bash\n[[ $1 ]] && curl"),
        console("$ tool x || true"),
    ]
    .concat();
    Project::document(&[&first, &second])
        .run("--sandbox")
        .violates("curl")
        .says("1 passed");
}

#[test]
fn unmock_puts_back_what_was_there() {
    let parts = [
        directive("mock\n$ tool\nmocked"),
        console("$ tool\nmocked"),
        directive("unmock tool"),
        console("$ tool\nreal"),
    ];
    let project = Project::document(&[&parts.concat()]);
    project.run("--sandbox").violates("tool").says("1 passed");
    assert!(!project.ran("tool"));
    project.run("--sandbox-allow tool").passes();
    project.run("").passes();
}

#[test]
fn a_mock_replaces_a_command_that_the_shell_has_remembered() {
    Project::document(&[
        &console("$ tool\nreal"),
        &directive("mock\n$ tool\nmocked"),
        &console("$ tool\nmocked"),
    ])
    .run("")
    .passes();
}

#[test]
fn a_spy_logs_and_runs_but_allows_nothing() {
    let project = Project::document(&[
        &directive("spy tool"),
        &console("$ tool 'a b'\nreal a b"),
        &directive("calls tool\ntool \"a b\""),
    ]);
    project.run("--sandbox").violates("tool");
    assert!(!project.ran("tool"));
    project.run("").passes().says("2 passed");
}

#[test]
fn calls_must_match_exactly() {
    for (body, status) in [
        ("\ntool a\ntool b", 0),
        ("\n...\ntool b", 0),
        ("\ntool a", 1),
        ("\ntool b\ntool a", 1),
        ("", 1),
    ] {
        let parts = [
            directive("mock\n$ tool ..."),
            console("$ tool a; tool b &"),
            directive(&format!("calls tool{body}")),
        ];
        Project::document(&[&parts.concat()]).run("").exits(status);
    }
}

#[test]
fn calls_count_from_the_latest_mock() {
    let mock = directive("mock\n$ tool ...");
    Project::document(&[&mock, &console("$ tool"), &mock, &directive("calls tool")])
        .run("")
        .passes()
        .omits("never called");
}

#[test]
fn a_mock_that_is_never_called_fails() {
    mocked("$ tool", "$ true")
        .run("")
        .fails_with("the mock of `tool` was never called");
    mocked("$ crul", "$ curl")
        .run("--sandbox")
        .violates("curl")
        .says("there is a mock of `crul`");
}

#[test]
fn hooks_see_mocks() {
    let hooks = [
        directive("teardown\ntool down >>log"),
        directive("mock tool\necho mocked $1"),
        directive("setup\ntool up >>log"),
    ];
    let project = Project::document(&[&hooks.concat(), &console("$ exit")]);
    project
        .run("--sandbox")
        .fails_with("the shell itself exited");
    assert_eq!(project.read("log"), "mocked up\nmocked down\n");
}

#[test]
fn parallel_documents_keep_their_mocks_apart() {
    let document = |n| {
        [
            directive(&format!("mock\n$ tool ...\n{n}")),
            console(&format!("$ tool {n}\n{n}")),
            directive(&format!("calls tool\ntool {n}")),
        ]
    };
    let project = (0..12).fold(Project::new(), |project, n| {
        project.file(&format!("{n}.md"), document(n).concat())
    });
    project
        .run("--sandbox --parallel -j 6")
        .passes()
        .says("24 passed");
}

#[test]
fn a_directory_shares_mocks_and_each_document_starts_them_anew() {
    let session = console("$ aws; aws; tool\none\ntwo\nshared");
    let project = Project::document(&[&session])
        .file("b.md", &session)
        .script("mocks/tool", "echo shared");
    let project = project
        .file("mocks/a.mocks", "$ aws\none\n$ aws\ntwo\n")
        .file("up.sh", "tool");
    project
        .run("--sandbox --mocks mocks --setup up.sh")
        .passes();
    project
        .mode("mocks/tool", 0o644)
        .run("--mocks mocks")
        .refuses("chmod +x");
}

#[test]
fn a_swallowed_call_fails_even_if_it_cannot_be_logged() {
    for (limit, cause) in [("-f 0", "could not log"), ("-n 8", "`curl` is not allowed")] {
        let project = Project::session(&format!(
            "$ (ulimit {limit}; curl a) >/dev/null 2>&1 || true"
        ));
        project
            .run("--sandbox --sandbox-guard off")
            .fails_with(cause);
        assert!(!project.ran("curl"));
    }
    for call in ["tool", "tool unmatched", "not-installed"] {
        mocked(
            "$ tool",
            &format!("$ (ulimit -f 0; {call}) >/dev/null 2>&1 || true"),
        )
        .run("--sandbox --sandbox-guard off")
        .fails_with("could not log");
    }
}

#[test]
fn a_mock_does_not_kill_its_producer() {
    let session = console(
        "$ set -o pipefail; wrapper() { tool; true; }\n\
         $ { sleep 0.1; echo late; } | tool\n\
         $ { sleep 0.1; echo late; } | wrapper\n\
         $ { sleep 0.1; echo late; } | aws\n\
         $ head -c 3000000 /dev/zero | tool\n\
         $ yes | tool\n[141]",
    );
    let mocks = [directive("mock\n$ tool"), directive("mock aws\ntrue")];
    Project::document(&[&mocks.concat(), &session])
        .run("--sandbox")
        .passes();
}

#[test]
fn a_mock_takes_nothing_from_a_pipe_that_its_caller_still_reads() {
    needs!("dash", "zsh");
    let session = "$ { echo 1; sleep 0.05; echo 2; sleep 0.1; } | while read n; do tool; sleep 0.1; echo $n; done\n1\n2\n\
                   $ seq 50000 | { (tool); sleep 0.1; wc -l | tr -d ' '; }\n50000";
    for shell in ["bash", "dash", "zsh"] {
        mocked("$ tool", session)
            .run(&format!("--match exact --shell {shell}"))
            .passes();
    }
}

#[test]
fn a_mock_ends_while_its_caller_keeps_the_input_open() {
    needs!("python3");
    let call =
        "import subprocess as s; print(s.Popen('tool', stdin=s.PIPE, stdout=s.PIPE).stdout.read())";
    mocked("$ tool\nok", &format!("$ python3 -c \"{call}\"\nb'ok\\n'"))
        .run("")
        .passes();
}
