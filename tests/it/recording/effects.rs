//! Format 2: the files and the input of recorded calls, and cases.

use std::fs;

use crate::harness::{Project, console, needs};

const TEMP: &str = "--workdir temp --match exact";

/// Records `tool`, then replays it in the sandbox, where it must not run.
fn recorded(tool: &str, session: &str) -> Project {
    recorded_with("", tool, session)
}

fn recorded_with(replay_flags: &str, tool: &str, session: &str) -> Project {
    let project = Project::session(session).fake("tool", tool);
    project.run(&format!("{TEMP} --record tool")).passes();
    project.forget("tool");
    project
        .run(&format!("{TEMP} --sandbox {replay_flags}"))
        .passes();
    assert!(!project.ran("tool"));
    project
}

#[test]
fn a_real_git_clone_is_replayed_in_the_sandbox() {
    needs!("git");
    let project = Project::session(
        "$ git clone -q \"$TESTDIR/origin\" copy\n\
         $ copy/link; cat copy/.git/HEAD; od -An -tx1 copy/data | tr -d ' '\nhello\nref: refs/heads/main\n00ff",
    )
    .script("origin/hello", "echo hello")
    .file("origin/data", b"\0\xff");
    project
        .bash(
            "cd origin && ln -s hello link && git init -q -b main && git add . && \
             git -c user.name=a -c user.email=a@b commit -qm first",
        )
        .passes();
    project.run(&format!("{TEMP} --record git")).passes();
    assert!(
        project
            .read("doc.md.mocks")
            .contains("@ file copy/hello 755\n| #!/bin/sh\n| echo hello\n")
    );
    fs::remove_dir_all(project.path("origin")).unwrap();
    let project = project.fake("git", "");
    project.run(&format!("{TEMP} --sandbox")).passes();
    assert!(!project.ran("git"));
}

/// Users keep these files, so this text must open in every later release.
const FORMAT_2: &str = r"# shimdoc mocks, format 2

$ tool fetch
@ input
| key=\{any} (esc)
@ directory out 750
@ file 'out/a b' 600
| in \{workdir} (esc)
|
| last (no-eol)
@ file out/data 755 08809544bbab1be95aa0733055b69a62
@ link out/link
| a b
\@ output
[3]

@ case Only > one

$ tool fetch
@ input-start
| key (no-eol)
own

@ end
";

#[test]
fn format_2_opens() {
    let session = console(
        "$ echo key=1 | tool fetch\n@ output\n[3]\n$ ls -ld out out/[ad]* | cut -c-10\ndrwxr-x---\n-rw-------\n-rwxr-xr-x\n\
         $ cat out/link out/data; echo\nin /...\n\nlastab",
    );
    let own = console("$ echo key=1 | { tool fetch; cat; }\nown\n=1");
    let project = Project::document(&["# Only\n## other\n", &session, "## one\n", &own])
        .file("doc.md.mocks.files/08809544bbab1be95aa0733055b69a62", "ab");
    for text in [
        FORMAT_2.to_owned(),
        format!("\u{feff}{}", FORMAT_2.replace('\n', "\r\n")),
    ] {
        project.write("doc.md.mocks", text);
        project.run("--sandbox --match exact --cases 2").passes();
    }
}

#[test]
fn the_files_of_the_rest_of_a_pipeline_are_not_the_calls() {
    let project = recorded(
        "echo hello; sleep 0.05",
        "$ tool >a; tool | tee b; tool | while read x; do touch $x; done; seq 3 | tool\nhello\nhello",
    );
    let recording = project.read("doc.md.mocks");
    assert!(!recording.contains("@ file"), "{recording}");
}

#[test]
fn a_changed_file_is_replayed_and_an_unchanged_one_is_not() {
    let project = recorded(
        "printf new >a; chmod 700 b",
        "$ printf old | tee a b >c; tool; cat a; echo; ls -l b | cut -c-4\nnew\n-rwx",
    );
    assert!(!project.read("doc.md.mocks").contains("@ file c"));
}

#[cfg(target_os = "linux")]
#[test]
fn other_input_fails_a_replay_and_secrets_stay_out() {
    let session = "$ printf '%s\\n' \"$API_TOKEN\" \"$BODY\" | tool 2>/dev/null || true\n\
                   $ echo \"$FILE\" >in; tool <in 2>/dev/null || true";
    let project = Project::session(session)
        .fake("tool", "cat >saved")
        .env("API_TOKEN", "tok-12345");
    project
        .run("--workdir temp --record tool --env BODY=a --env FILE=b")
        .passes();
    assert!(!project.read("doc.md.mocks").contains("tok-12345"));
    let project = project.env("API_TOKEN", "another");
    let replay = |flags: &str| project.run(&format!("--workdir temp --sandbox {flags}"));
    replay("--env BODY=a --env FILE=b").passes();
    replay("--env BODY=ax --env FILE=b")
        .fails_with("differs from the recording, in line 2")
        .says("now: ax");
    replay("--env BODY=a --env FILE=c").fails_with("differs from the recording, in line 1");
}

#[test]
fn a_call_takes_only_what_it_read_from_a_loop() {
    recorded(
        "[ $1 != 2 ] || read skipped",
        "$ seq 4 | while read n; do tool $n; echo $n; done\n1\n2\n4\n\
         $ seq 4 >in; while read n; do tool $n; echo $n; done <in\n1\n2\n4",
    );
}

#[test]
fn long_input_reaches_the_command_whole() {
    recorded("wc -l | tr -d ' '", "$ seq 100000 | tool\n100000");
}

#[test]
fn a_replayed_server_stays_until_it_is_stopped() {
    needs!("ps");
    // Once it is no longer busy, it either waits or has ended, and then `kill` fails.
    let project = recorded_with(
        "--sandbox-allow ps",
        "trap 'exit 3' TERM; echo ready; while :; do sleep 0.01; done",
        "$ tool >log &\n$ until [ -s log ]; do sleep 0.01; done\n\
         $ while ps -o stat= -p $! | grep -q '^[RDUZ]'; do :; done\n$ kill $! && wait $!\n[3]",
    );
    assert!(
        project
            .read("doc.md.mocks")
            .contains("$ tool\n@ wait\nready\n[3]\n")
    );
}

#[test]
fn a_damaged_recording_is_refused() {
    let project = recorded("printf '\\377' >data; echo text >note", "$ tool");
    let text = project.read("doc.md.mocks");
    let stored = format!(
        "doc.md.mocks.files/{}",
        project.names_in("doc.md.mocks.files")[0]
    );
    project.write("doc.md.mocks", &text[..text.len() - 10]);
    project.run("").refuses("cut off");
    project.write("doc.md.mocks", text.replace("file note", "file ../note"));
    project.run("").fails_with("outside the call's directory");
    project.write("doc.md.mocks", text);
    project.write(&stored, "other");
    project.run("").refuses("is damaged");
    fs::remove_file(project.path(&stored)).unwrap();
    project
        .run("")
        .refuses("doc.md.mocks:3")
        .complains("cannot read the stored file");
}

#[test]
fn a_stored_file_goes_when_no_rule_needs_it() {
    let project = recorded("printf '\\377' >data", "$ tool").fake("tool", "");
    project.run("--workdir temp --record tool").passes();
    assert_eq!(project.names_in(""), ["doc.md", "doc.md.mocks"]);
}

#[test]
fn a_replayed_file_cannot_leave_through_a_link() {
    let project = Project::session(
        "$ ln -s ~/mine file; ln ~/mine hard; ln -s ~ out; tool 2>/dev/null || true",
    )
    .file("../home/mine", "mine");
    let effects = "@ file file 644\n| x\n@ file hard 644\n| x\n@ file out/mine 644\n| x";
    project.write(
        "doc.md.mocks",
        format!("# shimdoc mocks, format 2\n$ tool\n{effects}\n@ end\n"),
    );
    project
        .run("--workdir temp")
        .fails_with("outside the call's directory");
    assert_eq!(project.read("../home/mine"), "mine");
}

#[test]
fn a_repository_that_stays_is_neither_recorded_nor_replayed_into() {
    let project =
        recorded("mkdir -p .git; echo recorded >.git/index", "$ tool").file(".git/index", "mine");
    project.run("--sandbox").passes();
    assert_eq!(project.read(".git/index"), "mine");
    project.run("--record tool").passes();
    assert!(!project.read("doc.md.mocks").contains(".git"));
}

#[test]
fn too_much_is_refused_and_said() {
    let project = Project::session("$ tool 2>/dev/null || true")
        .fake("tool", "head -c 17000000 /dev/zero >big");
    project
        .run("--workdir temp --record tool")
        .fails_with("more than 16 MiB");
    assert!(!project.exists("doc.md.mocks"));
}

#[test]
fn each_case_replays_its_own_calls() {
    let case = |name: &str, value: &str| {
        format!(
            "## {name}\n{}",
            console(&format!("$ N={value} tool\n{value}"))
        )
    };
    let project = Project::document(&[&case("same", "1"), &case("same", "2"), &case("last", "3")])
        .fake("tool", "echo $N");
    project.run("--cases 2 --record tool").passes();
    let recording = project.read("doc.md.mocks");
    project.run("--cases 2 --record tool -k last").passes();
    assert_eq!(project.read("doc.md.mocks"), recording);
    project.run("--cases 2 --sandbox").passes();
    project.forget("tool");
    project.write("doc.md", case("renamed", "1"));
    project.run("--cases 2").fails_with("--record tool");
    assert!(!project.ran("tool"));
}
