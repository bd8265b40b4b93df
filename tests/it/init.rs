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
fn tolerances_are_written_only_for_known_commands_and_shown_errors() {
    let project = initialised(&[&console(
        "$ git commit -m a\n[main f22b25e] a\n$ touch a b; ls a b\na b\n$ date\n2020-01-02\n\
         $ sh -c 'echo fatal: no; exit 128'\nfatal: no\n$ seq 3 | wc -l\n   3\n$ bash --version\n1.2.3",
    )]);
    assert_eq!(
        values(&project, "TOLERATE"),
        [
            "'version@bash --version'",
            "time@date",
            "'hash@git commit *'",
            "'space@seq 3 | wc -l'",
            "'status@sh -c ?echo fatal: no; exit 128?'",
            "'columns@touch a b; ls a b'"
        ]
    );
}

#[test]
fn after_init_a_wrong_fact_fails() {
    let usual = console(
        "$ mkdir d; touch d/a d/b\n$ ls d\na  b\n$ cat gone\ncat: gone: No such file or directory",
    );
    for wrong in [
        "$ echo 9fceb02 1.3.0 90 days\nf22b25e 1.2.3 7 days",
        "$ date -u -d 2020-01-31 +%F\n2020-02-28",
        "$ ls -r d\na  b",
        "$ ls d | sort -r\na  b",
        "$ echo '  a:  1'\na:  1",
        "$ sh -c 'echo built; exit 3'\nbuilt",
        "$ own --version\n1.2.3",
        "$ ./bin/own --version\n1.2.3",
        "$ echo 2020-01-01 >f; date >/dev/null; grep 20 f\n2021-02-02",
        "$ sh -c 'echo Usage: a; echo boom; exit 1' --help\nUsage: a\n...",
        "$ own\n$ cat result\ngood\n$ wc -l result",
        "$ own\n$ cat result\ngood\n$ true",
    ] {
        let project = Project::document(&[&usual, &console(wrong)]).script("bin/own", "echo 1.3.0");
        init(project).run("").exits(1).says(" 1 failed");
    }
}

#[test]
fn the_program_that_a_manifest_names_is_tested_and_not_the_installed_one() {
    needs!("node", "python3");
    let python = "def main():\n    print('own')\n    return 0\n";
    let entry = "tool = app.cli:main";
    for (manifest, text, file, code) in [
        (
            "package.json",
            r#"{"bin": {"tool": "a b.js"}}"#.to_owned(),
            "a b.js",
            "console.log('own')",
        ),
        (
            "package.json",
            r#"{"name": "@me/tool", "bin": "x"}"#.to_owned(),
            "x",
            "#!/usr/bin/env sh\necho own",
        ),
        (
            "pyproject.toml",
            "[project.scripts]\ntool = 'app.cli:main'".to_owned(),
            "src/app/cli.py",
            python,
        ),
        (
            "setup.py",
            format!("setup(entry_points={{'console_scripts': ['{entry}']}})"),
            "app/cli.py",
            python,
        ),
        (
            "setup.cfg",
            format!("[options.entry_points]\nconsole_scripts =\n    {entry}\n"),
            "app/cli.py",
            python,
        ),
    ] {
        let project = init(
            Project::session("$ tool\nown")
                .file(manifest, text)
                .file(file, code),
        );
        project.run("--sandbox-guard off").passes();
        assert!(!project.ran("tool") && !project.exists("app/__pycache__"));
    }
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
    let both = Project::document(&[&fence("{code-block} console", "$ echo a\na")]);
    assert_eq!(
        compared(&init(
            both.file("a.rst", ".. code:: console\n\n   $ echo a\n   a\n")
        )),
        2
    );
}

#[test]
fn the_projects_own_programs_are_found_even_before_a_build() {
    let project = Project::session("$ greet\nhi").script("bin/greet", "echo hi");
    assert_eq!(compared(&init(project)), 1);
    let stale =
        Project::session("$ tool").file("package.json", r#"{"bin": {"tool": "dist/a.js"}}"#);
    let stale = init(stale);
    stale.run("").exits(1);
    assert!(!stale.ran("tool"));
    let unbuilt = Project::session("$ app")
        .file("Cargo.toml", "[package]\nname = \"app\"")
        .file("src/main.rs", "");
    assert_eq!(values(&init(unbuilt), "BIN_DIR"), ["target/debug"]);
}

#[test]
fn what_is_invalid_today_is_listed_in_a_baseline() {
    let project = Project::document(&[&console("$ echo a\na"), &console("$ echo 'open")])
        .file("slip, [1].md", directive("rnu") + &console("$ false"))
        .file("latin.md", b"caf\xe9")
        .without_selection();
    project
        .run("init")
        .passes()
        .says("Listed in .shimdoc-baseline: ");
    assert_eq!(values(&project, "EXCLUDE"), [""; 0]);
    assert_eq!(values(&project, "SKIP_INVALID"), [""; 0]);
    assert_eq!(compared(&project), 1);
    project.write("new.md", console("$ echo 'open"));
    project.run("").refuses("new.md:2");

    let recorded = Project::session("$ true").file("doc.md.mocks", "stray");
    recorded
        .run("init")
        .passes()
        .says("To be mended first: doc.md.mocks:1");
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
    let other = initialised(&[&console(
        "$ export APP_CONFIG_PATH=x; echo PATH=/x venv/bin/activate",
    )]);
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

#[test]
fn the_offer_for_blocks_without_a_prompt_makes_them_run() {
    let project = initialised(&[&fence("bash", "echo one"), &fence("output", "one")]);
    let rc = project.read(".shimdocrc");
    let accepted = rc.replace("#SHIMDOC_SCRIPTS", "SHIMDOC_SCRIPTS");
    assert_eq!(compared(&project.file(".shimdocrc", accepted)), 1);
}
