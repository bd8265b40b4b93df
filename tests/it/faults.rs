//! A machine that misbehaves. Each fault must give a clear error and lose nothing.

use crate::harness::{Outcome, Project, console, has};

const OLD_RECORDING: &str = "# shimdoc mocks, format 1\n$ tool old\n";

/// Runs `code` with a private file system on `directory`, or gives nothing where that is not
/// permitted.
fn on_tmpfs(project: &Project, options: &str, directory: &str, code: &str) -> Option<Outcome> {
    project.write(
        "../fault.sh",
        format!("mkdir -p {directory}; mount -t tmpfs -o {options} none {directory} && {code}"),
    );
    has(
        "mount namespaces",
        project.bash("unshare -rm true").status == 0,
    )
    .then(|| project.bash("unshare -rm bash ../fault.sh"))
}

#[test]
fn a_full_disk_leaves_the_document_and_the_recording_whole() {
    for (session, flags) in [
        ("$ seq 9999\nold", "--update --match exact"),
        ("$ tool $(seq 9999)", "--record tool"),
    ] {
        let project = Project::session(session).file("doc.md.mocks", OLD_RECORDING);
        let code = format!(
            "cp doc.md* disk; $BINARY {flags} disk; status=$?; cp -R disk after; exit $status"
        );
        let Some(outcome) = on_tmpfs(&project, "size=16k", "disk", &code) else {
            return;
        };
        outcome.fails_with("cannot save").says("No space left");
        assert_eq!(project.names_in("after"), ["doc.md", "doc.md.mocks"]);
        assert_eq!(
            [
                project.read("after/doc.md"),
                project.read("after/doc.md.mocks")
            ],
            [&console(session), OLD_RECORDING]
        );
    }
}

#[test]
fn a_violation_that_cannot_be_logged_is_no_pass() {
    let project = Project::session("$ cat /dev/zero >$TMPDIR/fill; tool $(seq 9999); true");
    let Some(outcome) = on_tmpfs(&project, "size=256k", "../tmp", "$BINARY --sandbox") else {
        return;
    };
    outcome.fails_with("is the temporary directory full");
}

#[test]
fn death_during_a_save_leaves_the_old_document() {
    let project = Project::session("$ seq 99999\nold");
    // The kernel kills a process at the write that passes this size.
    let outcome = project.bash("ulimit -f 8; exec $BINARY --update --match exact");
    assert_eq!(
        (outcome.status, project.read("doc.md")),
        (-libc::SIGXFSZ, console("$ seq 99999\nold"))
    );
    project
        .run("--update --match exact")
        .passes()
        .says("1 document");
}

#[test]
fn a_write_protected_document_is_not_replaced() {
    let project = Project::session("$ echo new\nold")
        .mode("doc.md", 0o444)
        .unprivileged();
    project.run("--update").fails_with("Permission denied");
}

#[test]
fn an_unusable_temporary_directory_is_named() {
    Project::session("$ true")
        .env("TMPDIR", "/nonexistent")
        .run("")
        .refuses("set TMPDIR");
    Project::session("$ true")
        .mode("../tmp", 0o500)
        .unprivileged()
        .run("")
        .refuses("set TMPDIR");
}

#[test]
fn shims_that_cannot_be_executed_expose_nothing() {
    let mocked = "<!-- shimdoc mock\n$ tool\n-->\n";
    for (mock, command) in [
        (mocked, "$BINARY"),
        ("", "HOME= $BINARY --sandbox --sandbox-guard off"),
    ] {
        let project = Project::document(&[mock, &console("$ tool")]);
        let Some(outcome) = on_tmpfs(&project, "noexec", "../tmp", command) else {
            return;
        };
        outcome.fails_with("noexec");
        assert!(!project.ran("tool"));
    }
}

#[test]
fn a_deleted_working_directory_is_named() {
    Project::new()
        .bash("rmdir $PWD; $BINARY")
        .refuses("cannot find the current directory");
    let project = Project::session("$ rmdir $PWD").file("z.md", console("$ true"));
    project
        .bash("mkdir gone; $BINARY --workdir gone")
        .fails_with("as the working directory");
}

#[test]
fn no_descriptor_limit_causes_a_false_pass_or_a_leak() {
    let project = Project::session("$ curl; true");
    let reaches_the_stub = |limit: &u32| {
        // Another test's terminal may be inherited as 3, which the dynamic loader needs.
        let outcome = project.bash(&format!(
            "exec 3>&-; ulimit -n {limit}; exec $BINARY --sandbox --timeout 20s"
        ));
        let text = format!("{outcome}");
        assert!(
            matches!(outcome.status, 1 | 2)
                && (text.contains("open files") || text.contains("not allowed")),
            "{limit}: {text}"
        );
        assert!(
            !project.ran("curl") && project.names_in("../tmp").is_empty(),
            "{limit}: {text}"
        );
        text.contains("not allowed")
    };
    let enough: Vec<_> = (4..40).filter(reaches_the_stub).collect();
    // With just enough, the guard and the start of the shell race for the last descriptor.
    (0..40).for_each(|_| _ = reaches_the_stub(&enough[0]));
}

#[test]
#[cfg(target_os = "linux")]
fn a_report_that_cannot_be_written_is_an_error() {
    Project::session("$ true")
        .bash("$BINARY >/dev/full")
        .exits(2)
        .complains("cannot write to standard output");
    Project::session("$ true")
        .run("--report json=/dev/full")
        .exits(2)
        .complains("No space left");
}
