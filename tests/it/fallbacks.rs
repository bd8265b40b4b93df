//! The code that macOS runs, reached on Linux by refusing the system calls that macOS lacks.

use crate::harness::kernel::{always, run_with_faults};
use crate::harness::{Outcome, Project};

fn record_without_tee(project: &Project) -> Outcome {
    let command = project.command("--record eat --match exact");
    run_with_faults(project, command, &[always(libc::SYS_tee, libc::ENOSYS)])
}

#[test]
fn piped_input_is_recorded_and_checked() {
    for (producer, reader, recorded) in [
        ("echo one", "cat >/dev/null", "@ input\n"),
        ("seq 40000", "cat >/dev/null", "\n| 40000\n"),
        ("true", "cat >/dev/null", "@ input\n"),
        ("yes", "read -r line", "@ input-start\n"),
    ] {
        let project = Project::session("$ sh producer | eat")
            .file("producer", producer)
            .fake("eat", reader);
        record_without_tee(&project).passes();
        let recording = project.read("doc.md.mocks");
        assert!(recording.contains(recorded), "{producer}: {recording}");
        project.run("--sandbox").passes();
        project
            .file("producer", "echo other")
            .run("--sandbox")
            .fails_with("differs from the recording");
    }
}

#[test]
fn input_that_is_not_read_is_not_recorded() {
    let project = Project::session("$ echo one | eat").fake("eat", "");
    record_without_tee(&project).passes();
    assert!(!project.read("doc.md.mocks").contains("@ input"));
}

#[test]
fn a_loop_keeps_its_input_and_a_call_that_reads_it_is_refused() {
    let session = "$ seq 2 | while read -r n; do eat $n; done\ngot 1\ngot 2";
    let project = Project::session(session).fake("eat", "echo got $1");
    record_without_tee(&project).passes();
    record_without_tee(&project.fake("eat", "read -r line")).fails_with("its caller has too");
}

#[test]
fn an_inherited_descriptor_does_not_reach_the_document() {
    let project = Project::session("$ { echo leaked >&57; } 2>/dev/null || echo closed\nclosed");
    for flags in ["", "--tty"] {
        let mut command = project.program("bash");
        command.args(["-c", &format!("exec $BINARY {flags} 57>held")]);
        let faults = [always(libc::SYS_close_range, libc::ENOSYS)];
        run_with_faults(&project, command, &faults).passes();
        assert_eq!(project.read("held"), "");
    }
}
