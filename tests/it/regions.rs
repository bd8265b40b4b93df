//! Active regions and custom actions.

use crate::harness::{Project, console, directive, fence, is_running};

/// `tag` is the action's name, with any attributes after it.
pub fn region(tag: &str, content: &str) -> String {
    let (name, attributes) = tag.split_once(' ').unwrap_or((tag, ""));
    format!("<a type=\"{name}\" {attributes}>\n\n{content}\n\n</a>\n\n")
}

pub fn command(text: &str) -> String {
    region("shell/command", &fence("", text))
}

#[test]
fn regions_need_no_selection_and_run_in_a_throwaway_directory() {
    let project = Project::document(&[
        "<PRE Type='shell/command'>\ntouch made &amp;&amp; echo a\n</PRE>\n\n",
    ])
    .without_selection();
    project.run("").passes().says("1 passed");
    assert!(!project.exists("made"));
}

#[test]
fn regions_share_the_shell_the_mocks_and_the_sandbox() {
    let parts = [
        directive("mock\n$ curl 1\nhi"),
        console("$ v=1"),
        command("$ curl $v"),
        region("shell/commandOutput", "hi"),
    ];
    Project::document(&[&parts.concat(), &command("tool || true")])
        .run("--sandbox")
        .violates("tool")
        .says("3 passed");
}

#[test]
fn a_command_stops_at_its_first_failure() {
    Project::document(&[&command("# note\nfalse\ntrue")])
        .run("")
        .fails_with("failed with status 1");
    Project::document(&[&region("shell/command allow-error", "false")])
        .run("")
        .passes();
}

#[test]
fn html_has_its_own_uses_for_type() {
    let html = "<input type=\"checkbox\"> <ol type=\"a\"></ol> <script type=\"text/x\"></script> `<a type=\"x\">`\n\n";
    Project::document(&[html, &console("$ true")])
        .run("")
        .passes()
        .says("1 passed");
}

#[test]
fn a_bad_region_is_refused() {
    Project::document(&[&region("shell/comand", "ls")])
        .run("")
        .refuses("doc.md:1")
        .complains("`shell/command`");
    Project::document(&["<a type=\"shell/command\">\n\nls\n"])
        .run("")
        .refuses("never closed");
}

#[test]
fn each_check_passes_and_can_fail() {
    let file = |name: &str, text: &str| format!("_{name}_\n\n{}", fence("", text));
    let checks = [
        (
            "shell/command-output",
            &*fence("", "one\nthree"),
            &*fence("", "three\none"),
        ),
        ("workspace/existing-file", "d/f", "d/g"),
        ("workspace/existing-directory", "d", "d/f"),
        (
            "workspace/existing-file-with-content dir=d",
            &file("f", " ab "),
            &file("f", ""),
        ),
        (
            "workspace/existing-file-with-content filename=d/f partial-match",
            "b",
            "c",
        ),
        ("workspace/working-dir", "d", "e"),
        ("repo/existing-file", "Makefile", "node_modules"),
        ("repo/executable", "run", "Makefile"),
        (
            "repo/existing-file-content",
            &file("note", "text"),
            &file("note", "other"),
        ),
        ("make/target", "build", "V"),
        ("make/command", "$ make build X=1", "$ make biuld"),
        ("npm/install", "npm i app", "npm i apple"),
        ("npm/exported-executable", "$ cli", "other"),
        ("npm/installed-executable", "lint", "other"),
        ("npm/script-name", "test", "tset"),
        ("npm/script-call", "npm run test", "npm run tset"),
    ];
    let project = Project::new()
        .file("Makefile", "V := 1\nbuild: a\n")
        .file("note", "text\r\n")
        .script("run", "");
    let project = project.file(
        "package.json",
        r#"{"name": "app", "bin": {"cli": ""}, "scripts": {"test": ""}}"#,
    );
    let project = project.file("node_modules/.bin/lint", "");
    let before = command("mkdir d; echo ab >d/f; printf 'one\\ntwo\\nthree\\n'");
    for (tag, good, bad) in checks {
        for (content, counts) in [
            (good, "ok: 2 passed"),
            (bad, "failed: 1 passed, 1 failed"),
            ("", "1 failed"),
        ] {
            project.write("doc.md", before.clone() + &region(tag, content));
            project.run("").says(counts);
        }
    }
}

#[test]
fn workspace_actions_make_files() {
    let project = Project::document(&[
        &region(
            "workspace/new-file dir=a",
            &format!("Create **f**:\n\n{}", fence("", "one")),
        ),
        &region("workspace/append-file filename=a/f", "two"),
        &region("workspace/empty-file", "b/empty"),
        &region("workspace/new-directory", "c/d"),
        &region("workspace/copy-file src=a/f dst=c/d/g", ""),
        &region("workspace/compare-files have=a/f want=c/d/g", ""),
        &region("workspace/compare-files have=a/f want=b/empty", ""),
    ]);
    project
        .run("--workdir here")
        .fails_with("6 passed, 1 failed");
    assert_eq!(
        (project.read("c/d/g"), project.read("b/empty")),
        ("onetwo".into(), String::new())
    );
}

#[test]
fn workspace_actions_stay_inside() {
    for name in ["../home/f", "link/f", "dangling", "HOME/f"] {
        let project = Project::new();
        let write = region(
            "workspace/empty-file",
            &name.replace("HOME", project.root.join("home").to_str().unwrap()),
        );
        project.write(
            "doc.md",
            command("ln -s ~ link; ln -s ~/f dangling") + &write,
        );
        project
            .run("--workdir here")
            .fails_with("outside the working directory");
        assert!(!project.exists("../home/f"));
    }
}

#[test]
fn a_server_is_started_awaited_and_stopped() {
    let project = Project::document(&[
        &region(
            "shell/server",
            &fence(
                "",
                "sh -c 'echo $$ >pid; echo listening on 80; exec sleep 600'",
            ),
        ),
        &region("shell/server-output", &fence("", "listening")),
        &region("shell/stop-server", "touch never"),
        &console("$ ! kill -0 $(cat pid) 2>/dev/null"),
    ]);
    project.run("--workdir here").passes();
    assert!(!is_running(&project.read("pid")) && !project.exists("never"));
}

#[test]
fn a_server_that_ends_is_not_waited_for() {
    let parts = [
        region("shell/server", "echo crashed"),
        region("shell/server-output", &fence("", "listening")),
    ];
    Project::document(&[&parts.concat()])
        .run("")
        .fails_with("ended without printing `listening`")
        .says("crashed");
    Project::document(&[&region("shell/stop-server", "")])
        .run("")
        .fails_with("no `shell/server` region has started a server");
}

#[test]
fn a_table_answers_prompts() {
    let content =
        fence("", "read -p 'Name? ' name") + "\n| Prompt | Answer |\n|---|---|\n| Name? | Ada |";
    Project::document(&[
        &region("shell/command-with-input", &content),
        &console("$ echo $name\nAda"),
    ])
    .run("")
    .passes();
}

#[test]
fn a_custom_action_reads_json_and_answers_with_its_status() {
    let project = Project::document(&["\n", &region("myCheck lang=x", "say `a`")]);
    let project = project.script(".shimdoc/actions/my-check", "cat >$TESTDIR/seen");
    project.run("--sandbox --workdir here").passes();
    let expected = serde_json::json!({
        "type": "my-check", "text": "say a", "attributes": {"type": "myCheck", "lang": "x"}, "code": ["a"], "file": "doc.md", "line": 2,
    });
    assert_eq!(
        serde_json::from_str::<serde_json::Value>(&project.read("seen")).unwrap(),
        expected
    );
    let project = project.script(".shimdoc/actions/my-check", "echo it is wrong; exit 1");
    project.run("").fails_with("error: it is wrong");
    let project = project.script(".shimdoc/actions/my-check", "exit 254");
    project.run("--allow-empty").passes().says("1 skipped");
    project
        .script(".shimdoc/actions/my-check", "curl || true")
        .run("--sandbox")
        .violates("curl");
}

#[test]
fn an_output_region_is_skipped_with_its_command() {
    let skipped = [
        directive("skip") + &console("$ status"),
        directive("run requires=no-such-tool") + &console("$ status"),
        directive("skip") + &command("status"),
        directive("run requires=no-such-tool") + &command("status"),
    ];
    for block in skipped {
        let output = region("shell/command-output", "ready");
        Project::document(&[&command("echo ready"), &block, &output])
            .run("")
            .passes()
            .says("1 passed, 2 skipped");
    }
}

#[test]
fn an_output_region_never_reads_an_older_command() {
    for between in [command(""), region("shell/server", "sleep 600")] {
        let output = region("shell/command-output", "ready");
        Project::document(&[&command("echo ready"), &between, &output])
            .run("--keep-going")
            .fails_with("no command has run before this region");
    }
    Project::document(&[&command("echo ready")])
        .file("z.md", region("shell/command-output", "ready"))
        .without_selection()
        .run("--compat text-runner")
        .says("no command has run before this region");
}

#[test]
fn a_server_that_fails_by_itself_fails_the_document() {
    for (server, status) in [
        ("no-such-server", 127),
        ("exec ./missing", 127),
        ("exit 3", 3),
    ] {
        for after in [region("shell/stop-server", ""), String::new()] {
            Project::document(&[&region("shell/server", server), &after])
                .run("")
                .fails_with(&format!("the server of line 1 failed with status {status}"));
        }
    }
    Project::document(&[&region("shell/server allow-error", "exit 3")])
        .run("")
        .passes();
}

#[test]
fn the_regions_of_a_skipped_server_are_skipped() {
    let parts = [
        region("shell/server", "echo listening; sleep 600"),
        directive("skip"),
        region("shell/server", "other"),
        region("shell/server-output", &fence("", "listening")),
    ];
    Project::document(&[&parts.concat()])
        .run("")
        .passes()
        .says("1 passed, 2 skipped");
}
