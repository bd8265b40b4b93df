//! Signals to shimdoc, to the shell and to what the shell starts.

use std::process::{Child, Command};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::harness::{Project, needs, output, spawn, wait_until};

pub(super) fn send(child: &Child, signal: Signal) {
    kill(Pid::from_raw(child.id().cast_signed()), signal).unwrap();
}

/// An orphan may stay a zombie where nothing reaps it.
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
fn has_ended(pid: &str) -> bool {
    let state = output(Command::new("ps").args(["-o", "stat=", "-p", pid])).stdout;
    state.trim().is_empty() || state.trim().starts_with('Z')
}

#[test]
fn a_signal_while_the_shell_starts_ends_the_run() {
    let project = Project::session("$ true").fake("bash", "sleep 600");
    let child = spawn(&mut project.command(""));
    wait_until("the shell starts", || project.ran("bash"));
    send(&child, Signal::SIGTERM);
    project.finish(child).exits(143);
}

#[test]
#[cfg(target_os = "linux")]
fn no_process_outlives_shimdoc_whatever_ends_it() {
    needs!("ps", "setsid");
    for signal in ["HUP", "QUIT", "KILL"] {
        let project = Project::session(
            "$ echo $$ >>new; (trap '' TERM; exec sleep 600) & echo $! >>new\n\
             $ mkfifo up; (setsid sh -c 'echo $$ >up; exec sleep 600' &); cat up >>new\n\
             $ sh -c 'echo $$ >>new; mv new pids; exec sleep 600'; touch after",
        );
        let mut command = project.program("env");
        let mut child = spawn(command.args(["--default-signal", crate::harness::BINARY]));
        wait_until("the command runs", || project.exists("pids"));
        send(&child, format!("SIG{signal}").parse().unwrap());
        child.wait().unwrap();
        wait_until("all have ended", || {
            project.read("pids").lines().all(has_ended)
        });
        assert!(!project.exists("after"), "{signal}");
    }
}

#[test]
fn a_child_that_dies_of_sigint_does_not_end_the_shell() {
    needs!("dash", "zsh");
    let die = "$ sh -c 'kill -INT $$'\n[130]";
    let session = format!("$ v=kept\n{die}\n$ trap - INT\n{die}\n$ echo $v\nkept");
    for shell in ["bash", "dash", "zsh"] {
        Project::session(&session)
            .run(&format!("--shell {shell} --match exact"))
            .passes();
    }
}

#[test]
fn a_job_can_be_killed_as_soon_as_it_has_started() {
    needs!("dash");
    let ways =
        "$ sleep 600 & kill $!; wait\n$ sleep 600 &\n$ kill $!; wait\n$ start\n$ kill $!; wait\n";
    let session = format!(
        "$ start() {{ sleep 600 & }}\n{}$ kill $$; echo $-\ni",
        ways.repeat(10)
    );
    Project::session(&session)
        .run("--shell dash --timeout 20s")
        .passes();
}
