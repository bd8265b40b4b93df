//! Signals that come while a call waits for the guard.

use super::GUARD;
use crate::harness::{Project, needs, needs_layer};

/// Sets a handler as dash does, and prints whether the kernel has it with `SA_RESTART`.
const HANDLER: &str = r#"
#include <signal.h>
#include <stdio.h>
static void handle(int number) {}
static int restarts(int number) {
  struct sigaction action = {.sa_handler = handle};
  sigaction(number, &action, NULL);
  sigaction(number, NULL, &action);
  return !!(action.sa_flags & SA_RESTART);
}
int main(void) { printf("%d %d\n", restarts(SIGCHLD), restarts(SIGUSR1)); }
"#;

#[test]
fn only_a_shells_handler_for_its_children_restarts_calls() {
    needs_layer!(GUARD);
    needs!("cc");
    let project = Project::session(
        "$ ./dash; ./zsh-5.9; ./busybox sh; (exec -a ash ./busybox)\n1 0\n1 0\n1 0\n1 0\n\
         $ ./server; ./busybox crond; (exec -a crond ./busybox sh)\n0 0\n0 0\n0 0",
    )
    .file("handler.c", HANDLER);
    let build =
        "cc -o server handler.c && for name in dash zsh-5.9 busybox; do cp server $name; done";
    project.bash(build).passes();
    project.run(GUARD).passes();
}

#[test]
fn a_child_that_ends_does_not_fail_its_shells_exec() {
    needs_layer!(GUARD);
    needs!("dash", "zsh", "busybox");
    for shell in ["dash", "bash", "zsh", "busybox sh"] {
        let start = format!("{shell} -c 'true & true & true & exec /bin/true'");
        Project::session(&format!("$ seq 100 | xargs -P 8 -n 1 {start}"))
            .unprivileged()
            .run(&format!("{GUARD} --sandbox-allow busybox --match exact"))
            .passes();
    }
}

#[test]
fn shells_wait_trap_and_read_as_usual() {
    needs_layer!(GUARD);
    needs!("dash", "busybox");
    let script = r#"
(exit 3) & wait $!; echo "status $?"
{ sleep 0.1; echo line; } | { true & read -r text; echo "read $text"; }
trap 'ended=yes' CHLD
/bin/true & wait; echo "ended $ended"
trap - CHLD; trap 'signalled=yes' USR1
while kill -USR1 $$; do sleep 0.05; done &
wait $!; [ $? -gt 128 ] && echo "cut short $signalled"
"#;
    for shell in ["dash", "bash", "busybox sh"] {
        let shown = "status 3\nread line\nended yes\ncut short yes";
        Project::session(&format!("$ {shell} script 2>/dev/null\n{shown}"))
            .file("script", script)
            .run(&format!("{GUARD} --sandbox-allow busybox"))
            .passes();
    }
}

#[test]
fn no_signal_fails_an_interpreters_change_of_handler() {
    needs_layer!(GUARD);
    needs!("python3");
    let program = "from signal import *\nsignal(SIGALRM, lambda *_: None)\n\
                   setitimer(ITIMER_REAL, 0.0002, 0.0002)\n\
                   for _ in range(5000): signal(SIGCHLD, lambda *_: None)\n\
                   setitimer(ITIMER_REAL, 0)\n";
    Project::session("$ python3 timer.py")
        .file("timer.py", program)
        .run(&format!("{GUARD} --sandbox-allow python3"))
        .passes();
}
