//! `shimdoc init`, and the first run after it.

use crate::harness::{Project, console, directive, fence, needs};

fn initialised(parts: &[&str]) -> Project {
    init(Project::document(parts))
}

fn init(project: Project) -> Project {
    let project = project.without_selection();
    project.run("init").passes().says("Next:");
    project
}

/// The values that are in force for one key.
fn values(project: &Project, name: &str) -> Vec<String> {
    let key = format!("SHIMDOC_{name}=");
    let text = project.read(".shimdocrc");
    let values = text.lines().filter_map(|line| line.strip_prefix(&key));
    values.map(str::to_owned).collect()
}

fn compared(project: &Project) -> serde_json::Value {
    project.run("--format json").passes().json()["summary"]["compared"].clone()
}

#[test]
fn every_line_has_its_reason_and_nothing_else_is_written() {
    let project = initialised(&[&console("$ touch made\n$ tool")]);
    assert_eq!(project.names_in("."), [".shimdocrc", "doc.md"]);
    let text = project.read(".shimdocrc");
    let lines: Vec<_> = text.lines().collect();
    for pair in lines.windows(2).filter(|pair| pair[1].contains("SHIMDOC_")) {
        assert!(pair[0].starts_with("# "), "{text}");
    }
    assert_eq!(values(&project, "MATCH"), ["shown"]);
    project.run("").violates("tool");
}

#[test]
fn unmistakable_prompts_are_found() {
    for prompt in [
        ">",
        "%",
        "❯",
        "me@box:~/src$",
        "root@box:/#",
        "[me@box src]$",
        "(venv) $",
    ] {
        let other = fence("sh", &format!("{prompt} echo one\none"));
        let project = initialised(&[&other, &console("$ echo two\ntwo")]);
        assert_eq!(compared(&project), 2, "{prompt}");
    }
}

#[test]
fn a_sign_that_starts_output_or_another_language_is_no_prompt() {
    let output = console("$ echo '> tool run'\n> tool run");
    let project = initialised(&[&fence("sh", "> echo one"), &output]);
    assert_eq!(values(&project, "PROMPT"), [""; 0]);
    assert_eq!(compared(&project), 1);

    let others = [
        fence("sh", "> db.users.find()"),
        fence("", "> echo is a word"),
    ];
    let project = initialised(&[&others[0], &others[1], &fence("powershell", "> ls")]);
    assert_eq!(values(&project, "PROMPT"), [""; 0]);
}

#[test]
fn output_fences_are_compared_and_never_selected() {
    for language in ["output", "text", ""] {
        let project = initialised(&[&fence("bash", "$ echo one"), &fence(language, "one")]);
        assert_eq!(compared(&project), 1, "{language}");
    }
    let project = initialised(&[&fence("bash", "$ echo '$ 5'"), &fence("output", "$ 5")]);
    assert_eq!(values(&project, "LANGUAGE"), ["bash"]);
    assert_eq!(compared(&project), 1);
}

#[test]
fn a_rare_plain_fence_after_a_command_is_no_output() {
    let inline = console("$ echo a\na").repeat(4);
    let project = initialised(&[&inline, &console("$ true"), &fence("text", "prose")]);
    assert_eq!(compared(&project), 4);
}

#[test]
fn only_the_tolerances_that_the_pages_call_for_are_written() {
    let plain = initialised(&[&console("$ echo 3 files\n3 files")]);
    assert_eq!(values(&plain, "TOLERATE"), [""; 0]);
    let project = initialised(&[&console(
        "$ echo 'at 9fceb02 in 2 ms'\nat f22b25e in 31 ms\n$ touch a b; ls a b\na b\n\
         $ sh -c 'echo fatal: no; exit 128'\nfatal: no",
    )]);
    assert_eq!(
        values(&project, "TOLERATE"),
        ["columns,hash,duration,status"]
    );
    assert_eq!(compared(&project), 3);
}

#[test]
fn page_files_and_comment_marks_are_found() {
    let project = initialised(&[
        &fence("toml title=a.toml", "a"),
        &console("// First:\n$ cat b\nb\n$ nano c\nc\n$ cat a.toml b c\na\nb\nc"),
    ]);
    assert_eq!(values(&project, "PAGE_FILES"), ["cat,editor,title"]);
    assert_eq!(compared(&project), 1);
    let written = initialised(&[&console("$ echo a >b\n$ cat b\na")]);
    assert_eq!(values(&written, "PAGE_FILES"), [""; 0]);
}

#[test]
fn other_formats_are_included_if_they_hold_sessions() {
    let project = Project::new()
        .file("a.rst", ".. code:: console\n\n   $ echo a\n   a\n")
        .file("b.t", "  $ echo b\n  b\n")
        .file("key.asc", "-----BEGIN PGP SIGNATURE-----\n");
    let project = init(project);
    assert_eq!(values(&project, "INCLUDE"), ["*.rst,*.t"]);
    assert_eq!(compared(&project), 2);
    let myst = initialised(&[&fence("{code-block} console", "$ echo a\na")]);
    assert_eq!(compared(&myst), 1);
}

#[test]
fn the_projects_own_programs_are_found_even_before_a_build() {
    let project = Project::session("$ greet\nhi").script("bin/greet", "echo hi");
    assert_eq!(compared(&init(project)), 1);
    let unbuilt = Project::session("$ app")
        .file("Cargo.toml", "[package]\nname = \"app\"")
        .file("src/main.rs", "");
    assert_eq!(values(&init(unbuilt), "BIN_DIR"), ["target/debug"]);
}

#[test]
fn what_it_writes_never_leads_to_a_refusal() {
    let project = Project::document(&[&console("$ echo a\na"), &console("$ echo 'open")])
        .file("slip, [1].md", directive("rnu") + &console("$ false"))
        .file("latin.md", b"caf\xe9")
        .file("replayed.md", console("$ false"))
        .file("replayed.md.mocks", "stray")
        .without_selection();
    project.run("init").passes().says("Left out latin.md");
    assert_eq!(values(&project, "EXCLUDE").len(), 3);
    assert_eq!(compared(&project), 1);
}

#[test]
fn git_commits_under_a_fresh_home() {
    needs!("git");
    let session = "$ git init -q new; cd new\n$ git commit -q --allow-empty -m first";
    initialised(&[&console(session)])
        .run("--sandbox-allow git")
        .passes();
}

#[test]
fn only_a_change_of_path_itself_is_followed() {
    let other = initialised(&[&console("$ export APP_CONFIG_PATH=x")]);
    assert_eq!(values(&other, "PATH_CHANGES"), [""; 0]);
    for command in ["export PATH=x:$PATH", ". venv/bin/activate"] {
        let project = initialised(&[&console(&format!("$ {command}"))]);
        assert_eq!(values(&project, "PATH_CHANGES"), ["follow"]);
    }
}

#[test]
fn a_percent_prompt_needs_no_shell_fence() {
    assert_eq!(compared(&initialised(&["    % echo one\n    one\n"])), 1);
}
