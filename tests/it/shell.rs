//! The live shell: what carries from command to command, and what must not disturb the runner.

mod recovery;
mod signals;
mod state;
mod workdir;

use crate::harness::{Project, console, directive, needs};

#[track_caller]
fn passes(session: &str) {
    Project::session(session).run("--match exact").passes();
}

#[test]
fn state_carries_through_a_document_and_no_further() {
    let first = console(
        "$ mkdir d; cd d; v=1; f() { echo f; }; alias a='echo a'; set -f\n$ sleep 60 &\n$ false\n[1]",
    );
    let second = console("$ echo $? ${PWD##*/} $v *; f\n1 d 1 *\nf\n$ a\na\n$ kill $!");
    let project = Project::document(&[&first, &second])
        .file("z.md", console("$ echo ${v-unset} ${PWD##*/}\nunset work"));
    project.run("").passes().says("7 passed");
}

#[test]
fn special_parameters_are_those_of_the_previous_command() {
    passes("$ true last\n$ echo $_\nlast\n$ false | true\n$ echo ${PIPESTATUS[@]}\n1 0");
}

#[test]
fn jobs_have_the_numbers_that_they_have_at_a_prompt() {
    let start =
        "$ set -u\n$ env true\n$ jobs\n$ env true | cat\n$ sleep 60 &\n$ env true\n$ sleep 61 &";
    passes(&format!(
        "{start}\n$ jobs\n[1]- ... sleep 60 &\n[2]+ ... sleep 61 &\n$ kill -INT %1; wait %1\n[130]"
    ));
}

#[test]
fn a_job_that_ends_at_once_can_still_be_waited_for() {
    let outlast_job = "sh -c 'while kill -0 $0 2>/dev/null; do sleep 0.01; done' $!";
    passes(&format!(
        "$ (exit 3) & {outlast_job}; true &\n$ wait %1\n[3]\n\
         $ (exit 4) &\n$ {outlast_job}\n$ wait $!\n[4]"
    ));
}

#[test]
fn the_runner_survives_what_a_document_does_to_its_shell() {
    for change in [
        "set -eu",
        "set -o pipefail -o noclobber",
        "trap : DEBUG ERR RETURN",
        "printf() { :; }; read() { :; }; eval() { :; }; set() { :; }; return() { :; }",
        "PATH=/nowhere",
        "IFS=0123456789",
        "exec 3>&- 4>&- 5>&- 6>&- 7>&- 8>&- 9>&- 10>&- 63>&-",
        "exec </dev/zero",
        "PS1='x' PROMPT_COMMAND='echo noise'",
        "umask 777",
    ] {
        let project = Project::session(&format!("$ {change}\n$ echo a\na\n$ echo b\nwrong"));
        project
            .run("--match exact")
            .fails_with("the output is not")
            .says("2 passed, 1 failed");
    }
}

#[test]
fn tracing_shows_only_the_documents_commands() {
    passes("$ set -x\n$ echo a\n+ echo a\na\n$ set +x\n+ set +x\n$ set -v\n$ true\ntrue");
}

#[test]
fn redirecting_the_shell_hides_no_status() {
    let project = Project::session("$ exec >log 2>&1\n$ echo a\n$ false");
    project
        .run("")
        .fails_with("status 1")
        .says("2 passed, 1 failed");
    assert_eq!(project.read("log"), "a\n");
}

#[test]
fn errexit_acts_as_at_a_prompt() {
    passes("$ set -e\n$ false && true\n[1]\n$ echo alive\nalive");
    Project::session("$ set -e\n$ false\n[1]\n$ true")
        .run("")
        .fails_with("the shell itself exited");
}

#[test]
fn an_early_exit_fails_the_rest() {
    for command in ["exit 0", "exec true", "kill -KILL $$"] {
        Project::session(&format!("$ {command}\n$ true"))
            .run("")
            .fails_with("the shell itself exited")
            .says("1 not run");
    }
}

#[test]
fn a_command_cannot_read_the_next_one() {
    passes("$ cat\n$ read line\n[1]\n$ echo next\nnext");
}

#[test]
#[cfg(target_os = "linux")]
fn children_inherit_no_descriptor_of_the_runners() {
    Project::session("$ ls /proc/self/fd\n0\n1\n2\n3")
        .run("--sandbox --match exact")
        .passes();
}

#[test]
fn errors_read_as_at_a_prompt() {
    passes(
        "$ no-such-command\nbash: no-such-command: command not found\n[127]\n$ cd nowhere\nbash: cd: nowhere: ...\n[1]",
    );
    let project = Project::session(
        "$ echo a; fi\nbash: syntax error near unexpected token `fi'\n$ echo alive\nalive",
    );
    project.run("--exit any --match exact").passes();
}

#[test]
fn no_rc_file_is_read_and_no_history_is_written() {
    let project = Project::session("$ echo ${LOADED-no}\nno").file("../home/.bashrc", "LOADED=yes");
    project.run("").passes();
    assert_eq!(project.names_in("../home"), [".bashrc"]);
}

#[test]
fn the_environment_is_the_callers_with_additions() {
    let session = "$ echo $OUTER $ADDED $TESTFILE ${TESTDIR##*/}\nouter a=b doc.md sub";
    Project::new()
        .file("sub/doc.md", console(session))
        .env("OUTER", "outer")
        .run("--env ADDED=a=b")
        .passes();
}

#[test]
fn a_clean_environment_keeps_only_path() {
    let project = Project::session(
        "$ echo ${OUTER-gone} $TZ $LC_ALL\ngone UTC C.UTF-8\n$ touch ~/a $TMPDIR/b\n$ tool",
    );
    let project = project.env("OUTER", "outer");
    project.run("--clean-env").passes();
    assert!(project.names_in("../home").is_empty());
}

#[test]
fn path_is_untouched_without_sandbox_or_mocks() {
    Project::session("$ echo $PATH\n.:/usr/bin::/bin")
        .env("PATH", ".:/usr/bin::/bin")
        .run("")
        .passes();
}

#[test]
fn a_bin_dir_may_be_built_by_the_document() {
    let project = Project::session("$ mkdir out; cp source out/app\n$ app\nbuilt")
        .script("source", "echo built");
    project
        .run("--bin-dir out --workdir copy --sandbox")
        .passes();
    project.run("--bin-dir out --sandbox").passes();
}

#[test]
fn huge_commands_and_output_pass_through() {
    let word = "x".repeat(300_000);
    passes(&format!(
        "$ echo {word}\n{word}\n$ seq 200000\n1\n...\n200000"
    ));
}

#[test]
fn every_shell_survives_its_errors() {
    needs!("dash", "zsh");
    let errors = [
        "echo ${unset?}",
        ". ./missing",
        "exec 3<missing",
        "readonly r=1; r=2",
        "echo $((1 / 0))",
        "echo a; fi",
    ];
    let session: String = errors
        .iter()
        .map(|error| format!("$ {error}\n$ echo alive\nalive\n"))
        .collect();
    for shell in ["bash", "dash", "zsh"] {
        Project::session(&session)
            .run(&format!("--shell {shell} --exit any --timeout 20s"))
            .passes();
    }
    Project::session("$ set -v\n$ true\ntrue")
        .run("--shell dash --match exact")
        .passes();
}

#[test]
fn other_shells_run_sessions_stubs_and_mocks() {
    needs!("dash", "zsh");
    let session = console(
        "$ v=1; cd /\n$ false\n[1]\n$ echo $? $v $PWD\n1 1 /\n$ sh -c 'aws s3'\nmocked\n$ cat <<E\n$v\nE\n1",
    );
    let mock = directive("mock\n$ aws s3\nmocked");
    for shell in ["sh", "dash", "zsh"] {
        let flags = format!("--shell {shell} --sandbox --match exact");
        Project::document(&[&mock, &session, &directive("calls aws\naws s3")])
            .run(&flags)
            .passes()
            .says("6 passed");
        Project::session("$ curl x 2>/dev/null || true")
            .run(&flags)
            .violates("curl");
        Project::session("$ PATH=$FAKE\n$ tool")
            .run(&format!("{flags} --exit any --match head"))
            .fails_with("PATH is readonly");
        let project = Project::session("$ sleep 600\n$ echo a; fi\n$ touch alive");
        project
            .run(&format!("{flags} --timeout 2s --keep-going"))
            .fails_with("timed out");
        assert!(project.exists("alive"), "{shell}");
    }
}

#[test]
fn an_unfinished_command_in_eval_does_not_end_the_shell() {
    Project::session("$ f() { eval 'echo \"a'; }\n$ f\n[2]\n$ eval 'echo b \\'\n$ echo c\nc")
        .run("")
        .passes();
}
