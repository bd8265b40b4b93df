//! `shimdoc exec`.

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

#[cfg(target_os = "linux")]
use crate::harness::needs_layer;
use crate::harness::terminal::Terminal;
use crate::harness::{Project, is_running, needs, spawn, wait_until};

#[cfg(target_os = "linux")]
const GUARD: &str = "--sandbox --sandbox-guard on";

fn suite(code: &str) -> Project {
    Project::new().file("suite.sh", code)
}

#[test]
fn the_command_keeps_its_streams_directory_and_status() {
    let project =
        suite("cat; ls; echo aside >&2; exit 7").file(".shimdocrc", "SHIMDOC_WORKDIR=temp");
    let outcome = project.bash("echo in | $BINARY exec -- sh suite.sh");
    assert_eq!(outcome.exits(7).complains("aside").stdout, "in\nsuite.sh\n");
    project.run("exec -- sh -c 'kill $$'").exits(143);
    project
        .run("exec -- nowhere")
        .exits(127)
        .complains("cannot start `nowhere`");
    project
        .run("exec -- ./suite.sh")
        .exits(126)
        .complains("Permission denied");
}

#[test]
fn hidden_calls_are_listed_with_their_callers() {
    let project =
        suite("./deploy; seq 30 | xargs -n 1 aws; exit $1").script("deploy", "curl a || true");
    let outcome = project.run("exec -- sh suite.sh 0");
    outcome
        .exits(1)
        .complains("curl a")
        .complains("called by `deploy`");
    outcome
        .complains("aws 6, called by `xargs`")
        .complains("24 more calls");
    assert_eq!(outcome.stdout, "");
    project
        .run("exec -- sh suite.sh 3")
        .exits(3)
        .complains("curl a");
    project
        .run("exec -- sh -c 'curl; true'")
        .exits(1)
        .complains("called by `sh`");
    assert!(!project.ran("curl") && !project.ran("aws"));
}

#[test]
fn the_command_itself_runs_unless_it_is_denied_or_mocked() {
    let project = Project::new().file("doubles/a.mocks", "$ curl a\nmocked\n");
    for command in ["curl", "../fake/curl"] {
        project
            .run(&format!("exec --sandbox-deny @network -- {command} a"))
            .exits(126)
            .complains("`curl` is denied");
    }
    project
        .run("exec --mocks doubles -- curl a")
        .passes()
        .says("mocked");
    project
        .run("exec --mocks doubles -- sh -c 'curl b; true'")
        .exits(1)
        .complains("no rule");
    assert!(!project.ran("curl"));
    for command in ["curl", "../fake/curl"] {
        project
            .run(&format!("exec -- {command} a"))
            .passes()
            .says("real a");
    }
    let project = project
        .file("script", "#!/usr/bin/env tool\n")
        .mode("script", 0o755);
    project.run("exec -- ./script").passes().says("real");
}

#[test]
fn without_the_guard_the_report_says_what_it_cannot_see() {
    Project::new()
        .run("exec --sandbox-guard off -- true")
        .passes()
        .complains("after the command replaced PATH");
}

#[cfg(target_os = "linux")]
#[test]
fn the_guard_lets_a_suites_fakes_run_and_judges_what_they_call() {
    needs_layer!(GUARD);
    let project = suite("PATH=$PWD/$1:$FAKE:/usr/bin:/bin; curl || true")
        .script("honest/curl", "echo fake")
        .script("leaky/curl", "aws hidden");
    project.bash("mkdir linked real binary; ln -s ../honest/curl linked; ln -s $FAKE/curl real; cp /bin/ls binary/curl").passes();
    for directory in ["honest", "linked"] {
        project
            .run(&format!("exec -- sh suite.sh {directory}"))
            .passes()
            .says("fake")
            .omits("warning");
    }
    project
        .run("exec -- sh suite.sh leaky")
        .exits(1)
        .complains("aws hidden");
    for directory in ["real", "binary", "none"] {
        project
            .run(&format!("exec -- sh suite.sh {directory}"))
            .exits(1)
            .complains("`curl` is not allowed");
    }
    assert!(!project.ran("curl") && !project.ran("aws"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_fake_must_be_the_suites_own_and_not_denied() {
    needs_layer!(GUARD);
    let project = suite("PATH=$1:$PATH; curl || true")
        .script("own/curl", "echo faked")
        .script("../home/bin/curl", "echo faked");
    let temporary = "d=$(mktemp -d); cp own/curl $d; sh suite.sh $d; rm -r $d";
    project
        .run(&format!("exec --sandbox-allow rm -- sh -c '{temporary}'"))
        .passes()
        .says("faked");
    project
        .run("exec --sandbox-deny curl -- sh suite.sh own")
        .exits(1)
        .complains("`curl` is denied")
        .omits("faked");
    project
        .run("exec -- sh suite.sh ../home/bin")
        .exits(1)
        .complains("`curl` is not allowed")
        .omits("faked");
}

#[test]
fn signals_reach_the_command_and_nothing_outlives_it() {
    let project = suite("trap 'exit 9' TERM; sleep 600 & echo $! >job.new; mv job.new job; wait");
    let child = spawn(&mut project.command("exec -- sh suite.sh"));
    wait_until("the job runs", || project.exists("job"));
    kill(Pid::from_raw(child.id().cast_signed()), Signal::SIGTERM).unwrap();
    project.finish(child).exits(9);
    assert!(!is_running(&project.read("job")));
}

#[test]
fn a_call_by_a_job_that_was_left_behind_counts() {
    suite("curl late >/dev/null 2>&1 &")
        .run("exec -- sh suite.sh")
        .exits(1)
        .complains("curl late");
}

#[test]
fn the_command_has_the_terminal() {
    let code = "trap 'echo stopped; exit 5' INT; test -t 0 -a -t 1 && echo ready\n\
                read line </dev/tty; echo \"got $line\"; read line";
    let project = suite(code);
    let mut terminal = Terminal::start(project.command("exec -- bash suite.sh"));
    terminal.expect("ready").send("one\n").expect("got one");
    terminal.send("\x03").expect("stopped").exits(5);
}

#[test]
fn calls_are_recorded_and_replayed() {
    let project = suite("curl a");
    project
        .run("exec --record curl -- sh suite.sh")
        .refuses("--mocks");
    project
        .run("exec --mocks doubles --record curl -- sh suite.sh")
        .passes()
        .complains("recorded 1 call");
    let project = project.fake("curl", "echo changed");
    project
        .run("exec --mocks doubles -- sh suite.sh")
        .passes()
        .says("real a");
    project
        .run("exec --mocks doubles --record curl -- sh suite.sh")
        .passes();
    project
        .run("exec --mocks doubles -- sh suite.sh")
        .passes()
        .says("changed");
}

#[test]
fn an_audit_prints_what_to_allow() {
    suite("tool; curl")
        .run("exec --sandbox-audit -- sh suite.sh")
        .passes()
        .complains("ALLOW=curl,tool\n");
}

#[test]
fn a_bats_suite_passes_until_it_hides_a_call() {
    needs!("bats");
    let project = Project::new()
        .file(
            "test/deploy.bats",
            "@test deploys {\n  run ./deploy\n  [ \"$output\" = done ]\n}\n",
        )
        .script("deploy", "echo done");
    project
        .run("exec -- bats test")
        .passes()
        .says("ok 1 deploys");
    let project = project.script("deploy", "curl hidden 2>/dev/null; echo done");
    let outcome = project.run("exec -- bats test");
    outcome
        .exits(1)
        .says("\nok 1 deploys")
        .complains("curl hidden")
        .complains("called by `deploy`");
    assert!(!project.ran("curl"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_pytest_run_passes_until_it_hides_a_call() {
    needs_layer!(GUARD);
    needs!("/usr/bin/pytest");
    let test = |command: &str| {
        format!(
            "import os, subprocess\n\ndef test_call() -> None:\n    \
             subprocess.run('{command}', shell=True, env={{'PATH': os.environ['FAKE']}})\n"
        )
    };
    let project = Project::new().file("test_call.py", test("true"));
    project
        .run("exec -- /usr/bin/pytest -q")
        .passes()
        .says("1 passed");
    project.write("test_call.py", test("curl hidden"));
    let outcome = project.run("exec -- /usr/bin/pytest -q");
    outcome
        .exits(1)
        .says("1 passed")
        .complains("curl hidden")
        .complains("called by `pytest`");
    let inheriting = test("curl hidden").replace("env={", "env={**os.environ, ");
    project.write("test_call.py", inheriting);
    project
        .run("exec -- /usr/bin/pytest -q")
        .complains("in \"test_call\" (test_call.py): curl hidden");
    assert!(!project.ran("curl"));
}
