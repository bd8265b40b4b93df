//! Programs that are neither on PATH nor in the project, and who may start them.

use super::GUARD;
use crate::harness::{Project, console, directive, needs, needs_layer};

/// `~/opt/ship` leaves the trace of a fake, but is not on PATH.
fn with_ship(project: Project) -> Project {
    let project = project.fake("ship", "echo shipped");
    project.bash("mkdir ~/opt; mv $FAKE/ship ~/opt").passes();
    project
}

/// Waits until the process that started the job is gone.
const ORPHAN: &str = "sh -c '(while kill -0 $$; do sleep 0.01; done; env ~/opt/ship; : >done) &' \
                      2>/dev/null";
const AWAIT: &str = "until [ -e done ]; do sleep 0.01; done";

#[test]
fn what_the_page_starts_outside_is_judged_by_its_name() {
    needs_layer!(GUARD);
    for command in [
        "~/opt/ship",
        "cd ~/opt; ./ship",
        "(exec ~/opt/ship)",
        "env -i ~/opt/ship",
        "echo a | xargs ~/opt/ship",
        "timeout 60 nohup nice setsid -w ~/opt/ship",
        "find doc.md -exec ~/opt/ship {} +",
        "sh -c 'exec bash -c ~/opt/ship'",
        "awk 'BEGIN { system(\"~/opt/ship\") }'",
        "./script",
        "sh script",
        "ln -s ~/opt/ship cat; ./cat",
        "ln -s ~/opt bin; bin/ship",
        "/dev/fd/3 3<~/opt/ship",
        &format!("{ORPHAN}; {AWAIT}"),
        // The job's parent becomes an allowed command.
        "mkfifo go done; sh -c '(: >go; env ~/opt/ship; : >done) & exec cat go done'",
    ] {
        let session = format!("$ tool >/dev/null; {command}; true");
        let project = with_ship(Project::session(&session).script("script", "~/opt/ship"));
        let flags = format!("{GUARD} --sandbox-allow tool --workdir copy");
        let project = project.unprivileged();
        project.run(&flags).violates("ship");
        assert!(!project.ran("ship"), "{command}");
        project
            .run(&format!("{flags} --sandbox-allow ship"))
            .passes();
        assert!(project.ran("ship"), "{command}");
    }
}

#[test]
fn an_audit_lists_it_but_not_its_helpers() {
    needs_layer!(GUARD);
    with_ship(Project::session("$ ~/opt/front\nshipped"))
        .script("../home/opt/front", "~/opt/ship")
        .run("--sandbox-audit")
        .passes()
        .says("ALLOW=front\n");
}

#[test]
fn the_pages_own_places_are_free() {
    needs_layer!(GUARD);
    let session = "$ for place in . \"$TMPDIR\" ~; do cp $TESTDIR/own $place; $place/own; done\n\
                   own\nown\nown\n$ $TESTDIR/own; $TESTDIR/../home/opt/ship\nown\nshipped";
    with_ship(Project::session(session).script("own", "echo own"))
        .run(&format!(
            "{GUARD} --workdir temp --clean-env --bin-dir ../home/opt"
        ))
        .passes();
}

#[test]
fn an_allowed_commands_helpers_run() {
    needs_layer!(GUARD);
    for body in [
        "~/opt/ship",
        "exec env -i ~/opt/ship",
        "exec bash -c 'timeout 60 ~/opt/ship; true'",
        "exec ~/opt/middle",
        &format!("{ORPHAN}; exit"),
    ] {
        let wait = if body.contains("done") { AWAIT } else { "" };
        let project = Project::session(&format!("$ env front; {wait}\nshipped"));
        with_ship(project.fake("front", body))
            .script("../home/opt/middle", "~/opt/ship")
            .unprivileged()
            .run(&format!("{GUARD} --sandbox-allow front"))
            .passes();
    }
}

#[test]
fn a_script_of_the_project_is_judged_even_below_an_allowed_command() {
    needs_layer!(GUARD);
    let mock = directive("mock\n$ tool && ~/opt/ship");
    for (double, body) in [
        ("", "./hook"),
        ("", "exec bash -eo pipefail hook"),
        (&mock, "tool"),
    ] {
        let project = Project::document(&[double, &console("$ front || true")]);
        let project = with_ship(project.fake("front", body).script("hook", "~/opt/ship"));
        project
            .run(&format!("{GUARD} --sandbox-allow front"))
            .violates("ship");
        assert!(!project.ran("ship"), "{body}");
    }
}

#[test]
fn interpreters_and_runners_start_what_the_project_tells_them_to() {
    needs_layer!(GUARD);
    needs!("/usr/bin/python3", "make", "bats");
    for command in [
        "python3 -c 'import os; os.system(\"~/opt/ship\")'",
        "python3 job.py",
        "make",
        "bats job.bats",
    ] {
        // As with pyenv, the interpreter is behind two scripts.
        let project = with_ship(Project::session(&format!("$ {command} || true")))
            .fake("python3", "exec ~/opt/manager \"$@\"")
            .script("../home/opt/manager", "exec /usr/bin/python3 \"$@\"")
            .file("job.py", "import os\nos.system('~/opt/ship')\n")
            .file("Makefile", "all:\n\t~/opt/ship\n")
            .file("job.bats", "@test ships {\n  ~/opt/ship\n}\n");
        project
            .run(&format!("{GUARD} --sandbox-allow python3,make,bats,rm"))
            .violates("ship")
            .omits("`manager`");
        assert!(!project.ran("ship"), "{command}");
    }
}

#[test]
fn an_absent_command_changes_nothing_for_its_neighbours() {
    needs_layer!(GUARD);
    let session = console("$ front\nshipped\n$ own || true");
    let project = Project::document(&[&directive("absent tool"), &session])
        .fake("front", "~/opt/ship")
        .script("bin/tool", "")
        .script("bin/own", "~/opt/ship");
    with_ship(project)
        .run(&format!("{GUARD} --sandbox-allow front --bin-dir bin"))
        .violates("ship")
        .says("1 passed");
}

#[test]
fn a_virtual_environment_reaches_an_allowed_interpreter_of_any_version() {
    needs_layer!(GUARD);
    let project = Project::session("$ venv/python\nsnake")
        .script("../home/versions/python3.12", "echo snake");
    project
        .bash("mkdir venv; ln -s ~/versions/python3.12 venv/python")
        .passes();
    project.run(GUARD).violates("python3.12");
    project
        .run(&format!("{GUARD} --sandbox-allow python3"))
        .passes();
}

#[test]
fn an_interpreter_may_start_itself_again() {
    needs_layer!(GUARD);
    needs!("/usr/bin/perl");
    let project = Project::session("$ front\nagain")
        .fake("front", "exec ~/perl5 job.pl")
        .file("job.pl", "exec $^X, '-le', 'print q(again)'");
    project.bash("cp /usr/bin/perl ~/perl5").passes();
    project
        .run(&format!("{GUARD} --sandbox-allow front"))
        .passes();
}

#[test]
fn a_start_that_cannot_be_read_is_refused_and_fails() {
    needs_layer!(GUARD);
    needs!("/usr/bin/perl");
    let number = libc::SYS_prctl;
    let hide = format!("syscall({number}, {}, 0)", libc::PR_SET_DUMPABLE);
    let session = format!("$ /usr/bin/perl -e '{hide}; exec qq($ENV{{FAKE}}/tool)' || true");
    let project = Project::session(&session).unprivileged();
    project
        .run(&format!("{GUARD} --sandbox-allow perl"))
        .fails_with("could not read which program `perl` was starting");
    assert!(!project.ran("tool"));
}

#[test]
fn a_start_that_could_not_have_worked_is_no_failure() {
    needs_layer!(GUARD);
    needs!("python3");
    let program = "import ctypes, errno\nlibc = ctypes.CDLL(None, use_errno=True)\n\
                   libc.execve(8, 0, 0); print(errno.errorcode[ctypes.get_errno()])\n\
                   libc.execveat(99, b'x', 0, 0, 0); print(errno.errorcode[ctypes.get_errno()])\n";
    Project::session("$ python3 slip.py\nEFAULT\nEBADF\n$ ~/missing\n...\n[127]")
        .file("slip.py", program)
        .run(&format!("{GUARD} --sandbox-allow python3"))
        .passes();
}

#[test]
fn a_repository_in_the_home_does_not_make_its_programs_the_projects() {
    needs_layer!(GUARD);
    let project = Project::new()
        .script("../home/bin/deploy", "true")
        .file("../home/.git/HEAD", "");
    project.write("../home/notes/doc.md", console("$ ~/bin/deploy"));
    project
        .bash("cd ~/notes; $BINARY -l console --sandbox doc.md")
        .violates("deploy");
}
