//! A replay passes only where the real command would have got what it got then.

use crate::harness::{Project, console, needs};

const LOGIN: &str = r#"[ $1 = login ] && echo '{"access_token": "made-up-1", "refresh_token": "made-up-2", "user": "ann"}' || echo ok"#;

/// The page runs the script `s`, which the tests then change.
fn recorded(project: Project, script: &str, flags: &str) -> Project {
    let project = project.file("doc.md", console("$ . \"$TESTDIR/s\" >/dev/null"));
    project.write("s", script);
    project.run(&format!("{flags} --record tool")).passes();
    project.forget("tool");
    project.run(flags).passes();
    assert!(!project.ran("tool"));
    project
}

fn rejects(project: &Project, script: &str, flags: &str) {
    project.write("s", script);
    project.run(flags).fails_with("an argument is not what");
}

#[test]
fn a_returned_token_must_come_back() {
    let script = |field: u8, form: &str| {
        format!("TOKEN=$(tool login | cut -d'\"' -f{field}); tool use \"x:{form}\"")
    };
    for form in ["$TOKEN", "$(printf me:$TOKEN | base64)"] {
        let project = recorded(Project::new().fake("tool", LOGIN), &script(4, form), "");
        assert!(!project.read("doc.md.mocks").contains("made-up"));
        rejects(&project, &script(4, ""), "");
        rejects(&project, &script(12, "$TOKEN"), "");
    }
    let project = recorded(Project::new().fake("tool", LOGIN), &script(4, "$TOKEN"), "");
    rejects(&project, &script(8, "$TOKEN"), "");
}

#[test]
fn a_given_variable_must_be_sent_and_may_have_any_value_or_none() {
    for form in ["$API_TOKEN", "$(printf %s $API_TOKEN | base64)"] {
        let script = format!("tool \"x:{form}\"");
        let project = recorded(Project::new(), &script, "--env API_TOKEN=made-up-12");
        for flags in [
            "",
            "--env API_TOKEN=",
            "--env API_TOKEN=x",
            "--env API_TOKEN=another-value-1",
        ] {
            project.run(flags).passes();
        }
        let project = project.env("API_TOKEN", "made-up-3");
        project.run("--clean-env").passes();
        for wrong in ["tool x:$API_TOKN", "tool x:other"] {
            rejects(&project, wrong, "");
            rejects(&project, wrong, "--clean-env --keep-env API_TOKEN");
        }
    }
    let url = "--env DATABASE_URL=db://me:made-up-1@host/x";
    let project = recorded(Project::new(), "tool \"$DATABASE_URL\"", url);
    project.run("--env DATABASE_URL=db://other").passes();
    project.run("").passes();
}

#[test]
fn a_variable_that_only_passes_a_secret_on_excuses_no_change() {
    let flags = "--env API_TOKEN=made-up-12";
    let script = "AUTH=\"Bearer $API_TOKEN\"; url=http://me:$API_TOKEN@a; tool \"$AUTH\" $url";
    let project = recorded(Project::new(), script, flags);
    project.run("").passes();
    rejects(&project, &script.replacen("TOKEN", "TOKN", 1), flags);
    project.write("s", script.replace("@a", "@b"));
    project.run(flags).fails_with("no rule");
}

#[test]
fn a_variable_that_the_page_sets_must_have_a_value() {
    for script in [
        "token=$(cat ~/t); tool x:$token",
        "token=$(cat ~/t); sh -c 'export DB_PASS=$(cat ~/t)-2; tool x:$DB_PASS'",
    ] {
        let project = recorded(Project::new().file("../home/t", "made-up-1"), script, "");
        project.file("../home/t", "other").run("").passes();
    }
    let project = Project::new().file("../home/t", "made-up-1");
    let project = recorded(project, "token=$(cat ~/t); tool x:$token", "");
    rejects(&project, "token=; tool x:$token", "");
    rejects(&project, "token=$(cat ~/t); tool x:wrong", "");
}

#[test]
fn a_path_must_lead_where_it_led() {
    let flags = "--workdir temp --clean-env";
    for (script, wrongs) in [
        (
            "d=$(mktemp -d); tool $d/",
            ["tool /", "tool $TMPDIR/", "tool $PWD/"],
        ),
        (
            "tool $PWD/out",
            ["tool /out", "tool $PWD/old/out", "tool $TESTDIR/out"],
        ),
        (
            "tool ~/a:$TMPDIR",
            ["tool /a:$TMPDIR", "tool ~/a:", "tool $TMPDIR/a:$HOME"],
        ),
    ] {
        let project = recorded(Project::new(), script, flags);
        for wrong in wrongs {
            rejects(&project, wrong, flags);
        }
    }
    let project = recorded(
        Project::new(),
        "tool $PWD/a $TESTDIR/b ~/c $(mktemp -u)",
        "",
    );
    project.run(flags).passes();
    project.write(
        "s",
        "ln -s $PWD ~/l; tool ~/l/a $TESTDIR/b ~/c $(mktemp -u)",
    );
    project.run("").passes();
}

#[test]
fn calls_with_one_answer_may_come_in_any_order() {
    let project = Project::new().fake("tool", "");
    let project = recorded(project, "tool $PWD; tool ~", "");
    project.file("s", "tool ~; tool $PWD").run("").passes();
}

#[test]
fn a_file_that_the_call_read_must_be_as_it_was() {
    for (action, call) in [
        ("sed -i s/one/1/ t/a", "tool"),
        ("cp -r $1 $2", "tool t u"),
        ("mkdir -p ~/u; cp $1/t/a ~/u", "tool . ~/u"),
        ("wc -c <${1#@}", "tool @t/a"),
        ("wc -c <${1#*@}", "tool file=@t/a"),
    ] {
        for (flags, text) in [
            ("", "# one\necho good\n"),
            ("--workdir copy --isolate none", "# one\necho good\n"),
            (
                "--workdir copy --isolate none",
                "# one\npassword=made-up-1\n",
            ),
        ] {
            let project = Project::new().fake("tool", action).file("t/a", text);
            let project = recorded(project, call, flags);
            assert!(!project.read("doc.md.mocks").contains("made-up"));
            for broken in ["echo broken >>t/a", "echo broken >t/a", ": >t/a", "rm t/a"] {
                project.bash(broken).passes();
                project.run(flags).fails_with("the recorded call read");
            }
            assert!(!project.exists("t/a"));
        }
    }
}

#[test]
fn a_file_of_this_run_causes_no_false_failure() {
    let project = Project::new().fake("tool", "cat \"$@\" >/dev/null");
    let script = "echo $PWD $API_TOKEN >a; printf '\\377%s' $$ >b; c=$(mktemp); echo $c >$c; tool a b $c; rm $c";
    let project = recorded(project, script, "--workdir temp --env API_TOKEN=made-up-1");
    project.run("--workdir temp --env API_TOKEN=x").passes();

    let project = Project::new().fake("tool", "cat $1/* 2>/dev/null; true");
    let project = recorded(project, "tool .", "");
    project.file("s", "# edited\ntool .").run("").passes();
}

#[test]
fn an_install_replays_without_an_origin_that_is_no_part_of_the_run() {
    for origin in ["$TESTDIR/origin", "$TESTDIR/../home/origin"] {
        let project = Project::new()
            .fake("tool", "tr a-z A-Z <$1/a >a")
            .file("origin/a", "text\n")
            .file("../home/origin/a", "text\n");
        let project = recorded(
            project,
            &format!("tool {origin}; grep TEXT a"),
            "--workdir temp",
        );
        project.bash("rm -r origin ~/origin").passes();
        project.run("--workdir temp").passes();
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_download_over_an_older_one_needs_none() {
    for (ignored, old) in [("", "first line\nv1\n"), ("out", "first line\nv2\n")] {
        let project = Project::new()
            .fake("tool", "printf 'first line\\nv2\\n' >$1")
            .file(".gitignore", ignored)
            .file("out", old);
        let project = recorded(project, "tool out; grep v2 out", "");
        project.bash("rm out").passes();
        project.run("--workdir copy").passes();
    }
}

#[test]
fn the_values_of_private_files_stay_out() {
    let values = "API_TOKEN=made-up-1\nSENTRY=https://q7Lm2Vw8rZk4Tn@host/1\nOTHER=Xb1Yc7Lm2Vw8r\n";
    for (path, action, call) in [
        (".env", "", "tool bot$API_TOKEN/x $SENTRY $OTHER"),
        ("app/.env", "", "tool bot$API_TOKEN/x $OTHER"),
        (
            "app/.env",
            ". app/.env; echo $API_TOKEN; echo \"($OTHER)\" >conf",
            "tool",
        ),
        ("vars", "", "tool $API_TOKEN"),
    ] {
        let project = Project::session("$ sh s >/dev/null")
            .fake("tool", action)
            .file("s", format!("[ ! -f {path} ] || . ./{path}; {call}"))
            .file(path, values)
            .mode(path, 0o600);
        project.run("--record tool").passes();
        let recording = project.read("doc.md.mocks");
        assert!(
            !recording.contains("made-up") && !recording.contains("Lm2Vw8r"),
            "{recording}"
        );
        project.run("").passes();
        if path == ".env" {
            project.run("--workdir copy").passes();
            project.write("s", project.read("s").replace("$API_TOKEN", ""));
            project.run("").fails_with("an argument is not what");
            project.bash("rm .env").passes();
            project.write("s", "tool bot/x '' ''");
            project.run("").passes();
        }
    }
}

#[test]
fn an_archive_of_a_private_file_is_refused() {
    needs!("tar", "gzip");
    let project = |command: &str| {
        Project::session(&format!("$ {command}"))
            .file(".gitignore", "*.yml")
            .file("app/main", "code")
            .file("app/secrets.yml", "made-up-1")
    };
    for command in [
        "tar czf a.tgz app",
        "tar cf a.tar app",
        "tar czf - . >/dev/null",
        "tar czf a.tgz app/secrets.yml",
    ] {
        let project = project(command);
        project
            .run("--record tar")
            .fails_with("private file secrets.yml");
        assert!(!project.exists("doc.md.mocks.files"));
    }
    if cfg!(target_os = "linux") {
        project("tar czf a.tgz --exclude='*.yml' app")
            .run("--record tar")
            .passes();
    }
    project("tool app/secrets.yml")
        .fake("tool", "cat $1 >/dev/null; seq 99999 | gzip >download")
        .run("--record tool")
        .passes();
}

#[test]
fn a_stored_file_has_no_value_of_a_placeholder() {
    let project = Project::session("$ tool <you>").fake("tool", "printf '\\377a%s' $1 >data");
    let flags = "--replace '<you>=made-up-1'";
    project
        .run(&format!("{flags} --record tool"))
        .passes()
        .says("zeros for a secret in the file data");
    project.bash("grep -r made-up doc.md.mocks*").exits(1);
    project.run(flags).passes();
}

#[test]
fn zeros_in_output_are_announced_with_a_cure() {
    let project = Project::session("$ tool login >/dev/null").fake("tool", LOGIN);
    project
        .run("--record tool")
        .passes()
        .says("zeros for a secret in the output of `tool`")
        .says("mock");
}

#[test]
fn a_step_that_is_skipped_keeps_its_rule() {
    let project = Project::session("$ tool a\nreal a\n$ tool b\nreal b");
    project.run("--record tool").passes();
    project
        .run("--record tool --skip-command 'tool b'")
        .passes();
    project.run("--sandbox").passes();
}

#[test]
fn a_replayed_mode_or_rename_neither_loses_nor_opens_a_changed_file() {
    let project = Project::new()
        .fake("tool", "chmod +x f; mv a b")
        .file("f", "old")
        .mode("f", 0o644)
        .file("a", "old");
    let project = recorded(project, "tool", "");
    let project = project.file("f", "mine").mode("f", 0o600).file("a", "new");
    project.bash("rm b").passes();
    project.run("").passes();
    let state = project.bash("ls -l f | cut -c-10; cat f b").stdout;
    assert_eq!(state, "-rwx------\nminenew");
    let project = project.file("a", "newer");
    project.run("").fails_with("a replay destroys nothing");
    assert_eq!(project.read("a") + &project.read("b"), "newernew");
}
