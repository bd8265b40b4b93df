//! What is stopped when a command or a wait has to be cut short, and what goes on.

use crate::harness::{Project, console, directive, fence, needs, spawn, wait_until};

/// `holder NAME` notes its process id, and stays. `running` names the holders that are still there,
/// and `until-there` waits for notes. `$NOTES` is their directory.
fn with_holders(project: Project) -> Project {
    let notes = project.path("notes");
    let holder = "cd $NOTES; echo $$ >.$1; mv .$1 $1; exec sleep 600";
    let running = "cd $NOTES; for name in *; do test -s $name || continue\n\
                   case $(ps -o stat= -p $(cat $name)) in '' | Z*) ;; *) echo $name ;; esac\n\
                   done";
    let until_there = "for name; do until [ -e $NOTES/$name ]; do sleep 0.01; done; done";
    project
        .file("notes/.keep", "")
        .env("NOTES", notes.to_str().unwrap())
        .fake("holder", holder)
        .fake("running", running)
        .fake("until-there", until_there)
}

#[track_caller]
fn only_one_step_fails(project: Project, flags: &str) {
    with_holders(project)
        .run(&format!("--keep-going --match exact {flags}"))
        .exits(1)
        .says(" 1 failed")
        .omits("not run")
        .omits("the output is not");
}

#[test]
#[cfg(target_os = "linux")]
fn a_command_is_stopped_with_all_that_it_started_and_nothing_else() {
    needs!("dash", "zsh", "ps", "setsid");
    let earlier = console(
        "$ (until-there go; holder late-child; :) &\n\
         $ (until-there go; setsid holder late-daemon &) &\n\
         $ (setsid holder daemon &)\n\
         $ holder job &",
    );
    let start = "touch $NOTES/go; holder own-job & (setsid holder own-daemon &); \
                 until-there late-child late-daemon own-job own-daemon";
    let check = console("$ running\ndaemon\njob\nlate-child\nlate-daemon");
    let sandboxed =
        "bash --sandbox --isolate none --sandbox-allow holder,running,until-there,setsid,ps";
    for shell in ["bash", "dash", "zsh", sandboxed] {
        for (timeout, last) in [("2s", "holder own"), ("2s", "wait"), ("60s", "yes")] {
            let limit = directive(&format!("run timeout={timeout}"));
            let stopped = console(&format!("$ {start}; {last}"));
            let project = Project::document(&[&earlier, &limit, &stopped, &check]);
            only_one_step_fails(project, &format!("--shell {shell}"));
        }
    }
}

#[test]
fn the_shell_outlives_an_earlier_job_that_floods_it() {
    let project = Project::document(&[
        &directive("teardown\nkill $! && echo $kept >after"),
        &console("$ kept=yes; (until-there go; exec yes) &\n$ touch $NOTES/go; sleep 600"),
    ]);
    let project = with_holders(project);
    project.run("").exits(1);
    assert_eq!(project.read("after"), "yes\n");
}

#[test]
fn a_server_outlives_a_wait_for_a_line_that_it_never_prints() {
    needs!("ps");
    let region = |action: &str, text: &str| {
        format!("<a type=\"{action}\">\n\n{}\n</a>\n\n", fence("", text))
    };
    let project = Project::document(&[
        &region("shell/server", "holder server"),
        &console("$ until-there server"),
        &directive("run timeout=100ms"),
        &region("shell/server-output", "ready"),
        &console("$ running\nserver"),
    ]);
    only_one_step_fails(project, "");
}

#[test]
fn node_is_stopped_only_by_a_timeout_of_its_own() {
    needs!("node", "ps");
    let action = |name: &str| format!("\n<a type=\"{name}\"></a>\n\n");
    let project = |middle: &str, left: &str| {
        let project = Project::document(&[
            &console("$ holder before &"),
            &action("note"),
            &console("$ holder after &\n$ until-there before after"),
            &directive("run timeout=200ms"),
            middle,
            &console(&format!("$ running\n{left}")),
        ]);
        let note = "import fs from 'fs'\n\
                    const file = `${process.env.NOTES}/node`\n\
                    export default () => fs.writeFileSync(file, `${process.pid}`)";
        project
            .file("text-runner/note.mjs", note)
            .file("text-runner/spin.mjs", "export default () => { for (;;); }")
    };
    only_one_step_fails(project(&console("$ sleep 600"), "after\nbefore\nnode"), "");
    only_one_step_fails(project(&action("spin"), "after\nbefore"), "");
}

#[test]
fn a_signal_stops_the_jobs_of_earlier_commands_too() {
    needs!("ps");
    let project = with_holders(Project::document(&[
        &directive("teardown\nrunning >left"),
        &console("$ holder job &\n$ until-there job; holder own"),
    ]));
    let child = spawn(&mut project.command(""));
    wait_until("the command runs", || project.exists("notes/own"));
    super::signals::send(&child, nix::sys::signal::Signal::SIGTERM);
    project.finish(child).exits(143);
    assert_eq!(project.read("left"), "");
}
