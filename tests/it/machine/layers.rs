//! The rest of shimdoc works in a machine.

use super::{hosts, passes, session_passes};
use crate::harness::terminal::Terminal;
use crate::harness::{Project, console, directive, needs};

#[test]
fn each_shell_has_its_jobs_and_a_terminal() {
    needs!("zsh");
    let parts = [
        &*console("$ sleep 600 & kill $!; wait $! 2>/dev/null\n...\n[143]"),
        &directive("run tty"),
        &directive("input\nName? => Ann"),
        &console(
            "$ sudo sh -c '[ -t 0 ] && printf \"Name? \" && read name </dev/tty && echo \"hi $name\"'\nName? Ann\nhi Ann",
        ),
    ];
    for shell in ["bash", "sh", "zsh"] {
        passes(&format!("--shell {shell}"), &parts);
    }
}

#[test]
fn a_timeout_stops_only_its_command_and_teardown_finds_the_same_machine() {
    let parts = [
        &*directive("teardown\nkill -0 \"$(cat /tmp/job)\" && echo job lives && false"),
        &console("$ sleep 600 & echo $! >/tmp/job"),
        &directive("run timeout=1s"),
        &console("$ sudo sleep 600"),
    ];
    for host in hosts(|| Project::document(&parts)) {
        host.run("").fails_with("timed out").says("| job lives");
    }
    let teardown = directive("teardown\ncat /etc/left; false");
    let session = console("$ echo left behind >/etc/left\n$ exit 3");
    for host in hosts(|| Project::document(&[&teardown, &session])) {
        host.run("--user root").fails_with("left behind");
    }
}

#[test]
fn a_call_of_a_job_as_it_is_stopped_fails_the_case() {
    let session = "$ sh -c 'trap \"tool; exit\" TERM; touch ready; while :; do sleep 1; done' &\n$ until [ -e ready ]; do sleep 0.01; done";
    for host in hosts(|| Project::session(session)) {
        host.run("--sandbox").violates("tool");
    }
}

#[test]
fn parallel_cases_have_their_own_files_and_ports() {
    needs!("perl");
    let session = "$ sudo mkdir /opt/only; perl -MIO::Socket::INET -e '$s = IO::Socket::INET->new(Listen => 1, LocalPort => 80) or die; sleep 1'";
    let case = |name| format!("## {name}\n{}", console(session));
    passes(
        "--cases 2 --jobs 4",
        &[&["a", "b", "c", "d"].map(case).concat()],
    );
}

#[test]
fn each_working_directory_and_the_projects_programs_are_there() {
    for workdir in ["here", "doc", "temp", "copy"] {
        let session = "$ touch new; own; [ -e \"$TESTDIR/$TESTFILE\" ]\nown";
        for host in hosts(|| Project::session(session).script("bin/own", "echo own")) {
            host.run(&format!("--sandbox --bin-dir bin --workdir {workdir}"))
                .passes();
        }
    }
    session_passes("--isolate fs,net", "$ sudo touch /etc/made");
}

#[test]
fn exec_runs_its_command_there() {
    for host in hosts(Project::new) {
        let exec = "\"$BINARY\" exec --isolate machine --";
        host.bash(&format!(
            "echo in | {exec} sh -c 'sudo tee /etc/made made; exit 5'"
        ))
        .exits(5)
        .says("in\n");
        assert!(!host.project.exists("made"));
        host.bash(&format!("{exec} sh -c '(sleep 0.01; tool) &'"))
            .exits(1);
        host.bash(&format!("{exec} ./missing")).exits(127);
    }
}

#[test]
fn the_debug_shell_is_in_the_machine_and_ctrl_c_reaches_a_command_of_exec() {
    for host in hosts(|| Project::session("$ sudo touch /etc/made; false")) {
        Terminal::start(host.command("\"$BINARY\" --isolate machine --debug-shell"))
            .expect("debug")
            .send("[ -e /etc/made ] && echo \"seen by $USER\"\r")
            .expect("seen by me")
            .send("exit\r")
            .exits(1);
    }
    for host in hosts(Project::new).iter().take(1) {
        Terminal::start(
            host.project
                .command("exec --isolate machine -- sh -c '(echo ready; exec sleep 600); true'"),
        )
        .expect("ready")
        .send("\x03")
        .exits(130);
    }
}
