//! `--record`, and replay.

mod effects;
mod files;
mod truth;

use crate::harness::{Project, console, needs};

#[test]
fn real_git_is_recorded_and_replayed_in_the_sandbox() {
    needs!("git");
    let session = "$ git init -q repo && mkdir -p repo && cd repo\n\
                   $ git -c user.name=a -c user.email=a@b commit -q --allow-empty -m 'first one'\n\
                   $ git log --format=%s\nfirst one\n$ test \"$(git rev-parse --show-toplevel)\" = \"$PWD\"\n\
                   $ git switch nowhere\nfatal: ...\n[128]";
    let project = Project::session(session);
    project
        .run("--record git --workdir temp")
        .passes()
        .says("recorded 5 calls")
        .omits("zeros");
    let project = project.fake("git", "");
    project
        .run("--sandbox --workdir temp --match exact")
        .passes()
        .says("replayed doc.md.mocks");
    assert!(!project.ran("git"));
}

/// Users keep these files, so this text must open in every later release.
const FORMAT_1: &str = r"# shimdoc mocks, format 1

$ tool 'a b' ...
plain
\$ prompt
2> warning
in \{workdir} (esc)
\xff (esc) (no-eol)
[3]
";

#[test]
fn format_1_opens_and_a_newer_one_is_refused() {
    let project = Project::session(
        "$ tool 'a b' c\nplain\n\\$ prompt\nwarning\nin /.../work\n\\xff (esc)\n[3]",
    );
    for text in [
        FORMAT_1.to_owned(),
        format!("\u{feff}{}", FORMAT_1.replace('\n', "\r\n")),
    ] {
        project.write("doc.md.mocks", text);
        project.run("--sandbox --match exact").passes();
    }
    project
        .file("doc.md.mocks", FORMAT_1.replace("format 1", "format 4"))
        .run("")
        .refuses("needs a newer shimdoc");
}

#[test]
fn recording_again_keeps_the_other_commands() {
    let project = Project::session("$ curl a; tool b");
    project.run("--record curl,tool").passes();
    project.write("doc.md", console("$ curl c; tool b"));
    project.run("--sandbox").fails_with("--record curl");
    project.run("--sandbox --record curl").passes();
    let recording = project.read("doc.md.mocks");
    assert!(
        recording.starts_with("# shimdoc mocks, format 3\n"),
        "{recording}"
    );
    assert!(
        recording.contains("$ tool b\nreal b\n")
            && recording.contains("curl c")
            && !recording.contains("curl a")
    );
}

#[test]
fn answers_that_change_are_replayed_in_order() {
    let project = Project::session("$ count; count; count\n1\n2\n3")
        .fake("count", "echo >>n; wc -l <n | tr -d ' '");
    project.run("--record count").passes();
    project.run("--sandbox").passes();
}

#[test]
fn secrets_stay_out() {
    let project = Project::session(
        "$ export DB_PASSWORD=$(echo hunter 22 | tr -d ' ')\n$ curl \"Bearer $API_TOKEN\" $DB_PASSWORD",
    );
    let project = project.env("API_TOKEN", "tok-12345");
    project.run("--record curl").passes();
    let recording = project.read("doc.md.mocks");
    assert!(
        !recording.contains("tok-12345") && !recording.contains("hunter22"),
        "{recording}"
    );
    project
        .env("API_TOKEN", "another")
        .run("--sandbox")
        .passes();
}

#[test]
fn temporary_paths_do_not_break_a_replay() {
    let project = Project::session("$ tool --out=$PWD/a $(mktemp) ~/b");
    project
        .run("--record tool --workdir temp --clean-env")
        .passes();
    project.run("--sandbox --workdir temp --clean-env").passes();
}

#[test]
fn a_denied_command_is_not_recorded() {
    let project = Project::session("$ curl");
    project
        .run("--record curl --sandbox-deny curl")
        .fails_with("`curl` is denied");
    assert!(!project.ran("curl") && !project.exists("doc.md.mocks"));
}

#[test]
fn a_program_that_writes_without_blocking_is_recorded_whole() {
    needs!("python3");
    let code = "import os; os.set_blocking(1, False); os.write(1, b'y' * 60000)";
    let project = Project::session("$ talk | wc -c | tr -d ' '\n60000")
        .fake("talk", &format!("exec python3 -c \"{code}\""));
    project.run("--record talk").passes();
    project.run("--sandbox").passes();
}

#[cfg(target_os = "linux")]
#[test]
fn a_recording_keeps_the_order_of_the_two_streams() {
    // The order is promised for as many writes as a pipe holds.
    let project = Project::session("$ talk 2>&1 | cmp - <(seq 500)").fake(
        "talk",
        "for n in $(seq 1 2 500); do echo $n; echo $((n + 1)) >&2; done",
    );
    project.run("--record talk").passes();
    assert!(project.read("doc.md.mocks").contains("\n499\n2> 500\n"));
    project.run("--sandbox").passes();
}

#[test]
fn a_recording_loses_no_byte_of_more_writes_than_it_can_order() {
    let session = "$ talk >out 2>err; cmp out <(seq 1 2 9000); cmp err <(seq 2 2 9000)";
    let talk = "for n in $(seq 1 2 9000); do echo $n; echo $((n + 1)) >&2; done";
    let project = Project::session(session).fake("talk", talk);
    project.run("--record talk --match exact").passes();
    project.run("--sandbox --match exact").passes();
}

#[cfg(target_os = "linux")]
#[test]
fn a_signal_for_a_recorded_server_reaches_it() {
    for signal in ["TERM", "KILL"] {
        let session = format!(
            "$ server &\n$ until [ -s pid ]; do sleep 0.01; done; kill -{signal} $!; wait\n\
             $ while grep -qs '^State:.[^Z]' /proc/$(cat pid)/status; do sleep 0.01; done"
        );
        Project::session(&session)
            .fake("server", "echo $$ >pid; exec sleep 100")
            .run("--record server --timeout 20s")
            .passes();
    }
}

#[test]
fn what_shimdoc_saves_is_never_taken_for_the_work_of_a_later_call() {
    let project = Project::new()
        .fake("slow", "sleep 0.3")
        .file("a.md", console("$ tool one\nwrong"))
        .file("b.md", console("$ slow"));
    project.run("--record tool,slow --update").passes();
    assert!(project.read("a.md").contains("real one"));
    assert_eq!(
        project.read("b.md.mocks"),
        "# shimdoc mocks, format 3\n\n$ slow\n\n@ end\n"
    );
}

#[test]
fn blank_lines_hide_no_format_and_an_empty_recording_is_refused() {
    let run = |recording: &str| {
        let project = Project::session("$ tool").file("doc.md.mocks", recording);
        project.run("--strict --match shown")
    };
    run("\n# shimdoc mocks, format 9\n$ tool\n").refuses("needs a newer shimdoc");
    run("\n# shimdoc mocks, format 2\n$ tool\n@ end\n").passes();
    run("").refuses("has no rules");
    run("# shimdoc mocks, format 1\n").refuses("has no rules");
}

#[test]
fn a_case_that_fails_keeps_its_old_recording_unless_an_update_mends_it() {
    let project = Project::session("$ tool\ngood").fake("tool", "echo good");
    project.run("--record tool").passes();
    let project = project.fake("tool", "echo better");
    project
        .run("--record tool")
        .fails_with("the calls were not recorded");
    project
        .run("--record tool --baseline known --write-baseline")
        .passes();
    project.run("").passes();
    project.run("--record tool --update").passes();
    assert!(project.read("doc.md.mocks").contains("better"));
}

#[test]
fn a_suite_that_fails_adds_new_calls_and_replaces_none() {
    let project = Project::new();
    let record = "exec --mocks m --record tool -- sh -c";
    project.run(&format!("{record} 'tool a; tool b'")).passes();
    let project = project.fake("tool", "echo broken");
    project
        .run(&format!("{record} 'tool a; tool c; exit 255'"))
        .exits(255);
    let replayed = project.run("exec --mocks m -- sh -c 'tool a; tool b; tool c'");
    assert_eq!(replayed.passes().stdout, "real a\nreal b\nbroken\n");
}

#[test]
fn a_merge_conflict_is_refused_and_its_marks_can_be_recorded() {
    let marks = "<<<<<<< ours\n$ tool a\n=======\n$ tool b\n>>>>>>> theirs\n";
    let project = Project::session("$ tool | wc -l\n5")
        .fake("tool", "cat marks")
        .file("marks", marks);
    project.run("--record tool --tolerate space").passes();
    project.run("--tolerate space").passes();
    let project = project.file("doc.md.mocks", format!("$ tool\n{marks}"));
    project
        .run("")
        .refuses("doc.md.mocks:2: this is the mark of a merge conflict");
}
