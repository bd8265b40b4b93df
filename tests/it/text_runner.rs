//! The drop-in mode for Text-Runner.

use crate::harness::{Outcome, Project, directive, needs};
use crate::regions::{command, region};

fn run(project: &Project, arguments: &str) -> Outcome {
    project.run(&format!("--compat text-runner {arguments}"))
}

fn configured(config: &str, document: &str) -> Project {
    Project::document(&[document]).file("text-runner.jsonc", format!("// A comment\n{config}"))
}

#[test]
fn documents_share_a_workspace_but_no_shell() {
    let project = Project::document(&[&command("touch made; v=1; cd /")]).file("tmp/stale", "");
    let project = project.file("z.md", command("test -e made -a -z \"$v\""));
    run(&project, "").passes().says("Success! 2 activities");
    assert_eq!(project.names_in("tmp"), ["made"]);
}

#[test]
fn the_status_counts_failures_and_the_first_ends_the_regions() {
    let project = Project::document(&[
        "[a](x) [b](y)\n\n",
        &command("false"),
        &command("touch ran"),
    ]);
    run(&project, "").exits(3);
    run(&project, "static").exits(2);
    run(&project, "dynamic --format=dot").exits(1);
    assert!(!project.exists("tmp/ran"));
    run(
        &Project::document(&[&"[a](x)\n".repeat(256)]),
        "--format=summary",
    )
    .exits(255);
}

#[test]
fn the_project_is_never_emptied() {
    for workspace in [".", "..", "/", "link", "sub/.."] {
        let project = Project::document(&[&command("true")]).file("../home/kept", "");
        std::os::unix::fs::symlink("../home", project.path("link")).unwrap();
        run(&project, &format!("--workspace={workspace}"))
            .exits(1)
            .complains("will not empty the workspace");
        assert!(
            project.exists("doc.md") && project.exists("../home/kept"),
            "{workspace}"
        );
    }
    let project = Project::document(&[&command("true")]).file("tmp/kept", "");
    run(&project, "static").passes();
    run(&project, "--no-empty-workspace").passes();
    run(&project, "--system-tmp").passes();
    assert!(project.exists("tmp/kept"));
}

#[test]
fn tracked_files_are_never_removed() {
    needs!("git");
    for setup in [
        "true",
        "git update-index --index-version 4",
        "git update-index --split-index",
        "git add -N tmp/new",
    ] {
        let project = Project::document(&[&command("true")])
            .file("tmp/a/kept", "")
            .file("tmp/new", "")
            .file("tmp2", "");
        project
            .bash(&format!(
                "git init -q && git add doc.md tmp2 tmp/a && {setup}"
            ))
            .passes();
        run(&project, "").exits(1).complains("git");
        assert!(project.exists("tmp/a/kept"), "{setup}");
    }
    let project = Project::document(&[&command("true")])
        .file("tmp/stale", "")
        .file("tmp2", "")
        .file("x/tmp/a", "");
    project
        .bash("git init -q && git add doc.md tmp2 x")
        .passes();
    run(&project, "").passes();
    assert!(!project.exists("tmp/stale"));
}

#[test]
fn the_configuration_picks_files_and_the_marker() {
    let config =
        r#"{"files": "docs", "exclude": "dr.ft", "regionMarker": "run", "workspace": "out"}"#;
    let project = configured(config, "[a](x)").file("docs/draft.md", "[a](x)");
    let project = project.file(
        "docs/a.md",
        "<a run=\"shell/command\">touch made</a> <a type=\"unknown\"></a>",
    );
    run(&project, "").passes().says("1 activities");
    assert!(project.exists("out/made"));
    run(&project, "doc.md").fails_with("broken link");
    run(&project, "--config=missing.jsonc")
        .exits(1)
        .complains("missing.jsonc");
    run(&configured("{,}", ""), "")
        .exits(1)
        .complains("text-runner.jsonc");
}

#[test]
fn links_follow_its_rules() {
    let config = r#"{"defaultFile": "index.md", "ignoreLinkTargets": ["^skip"],
        "publications": [{"localPath": "/content", "publicPath": "/blog", "publicExtension": "html"}]}"#;
    for (link, status) in [
        ("/blog/post.html#usefoonow", 0),
        ("/blog/post.html#use-foo-now", 0),
        ("/blog/post.html#other", 1),
        ("/blog/", 0),
        ("guide", 1),
        ("skip/this", 0),
        ("", 1),
    ] {
        let project =
            configured(config, &format!("[a]({link})")).file("content/post.md", "# Use `foo` now");
        run(
            &project
                .file("content/index.md", "text")
                .file("guide/other.md", "text"),
            "",
        )
        .exits(status);
    }
}

#[test]
fn the_sandbox_and_mocks_work() {
    let project = Project::document(&[
        &directive("mock\n$ aws"),
        &command("aws"),
        &command("curl || true"),
    ]);
    run(&project, "--sandbox").violates("curl");
    assert!(!project.ran("aws") && !project.ran("curl"));
    run(&project, "--sandbx").exits(1).complains("--sandbox");
    assert!(!project.ran("curl"));
}

#[test]
fn globals_replace_the_first_word() {
    needs!("node");
    let project = Project::document(&[
        &command("$ greet greet"),
        &region("shell/command-output", "hello greet"),
    ]);
    run(
        &project.file(
            "textrun-shell.js",
            "export default { globals: { greet: 'echo hello' } }",
        ),
        "",
    )
    .passes();
}

#[test]
fn setup_scaffold_and_unused_lose_nothing() {
    needs!("node");
    let project = configured("{}", &region("used", "text"));
    run(&project, "setup").passes();
    assert!(
        project
            .read("text-runner.jsonc.0.bak")
            .contains("A comment")
    );
    ["used", "spare"]
        .iter()
        .for_each(|name| _ = run(&project, &format!("scaffold {name}")).passes());
    run(&project, "scaffold used")
        .exits(1)
        .complains("cannot create");
    run(&project, "").passes().says("text");
    run(&project, "unused")
        .passes()
        .says("- spare")
        .omits("- used");
    run(&project, "debug --activities")
        .passes()
        .says("doc.md:1: used");
}
