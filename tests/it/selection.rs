//! Which documents are found, and which of their blocks run.

mod chain;
mod filters;
mod markups;

use crate::harness::{Project, console, directive, fence, needs};

const TOUCH: &str = "$ touch ran";

#[test]
fn nothing_runs_until_it_is_selected() {
    let project =
        Project::document(&[&console(TOUCH), "[a good link](doc.md)\n"]).without_selection();
    project
        .run("")
        .exits(4)
        .says("1 session not selected; -l console would run it");
    project.run("--allow-empty").passes();
    assert!(!project.exists("ran"));
}

#[test]
fn a_selection_that_matches_nothing_is_no_pass() {
    Project::document(&["[a good link](doc.md)\n"])
        .run("-l consol")
        .exits(4)
        .says("no command ran");
    Project::new()
        .run("")
        .exits(4)
        .says("no documents were found");
    Project::session("$ # only a comment\n$").run("").exits(4);
}

#[test]
fn each_flag_selects_its_own_kind_of_block() {
    let parts = [
        &fence("Bash title=x", "$ touch bash"),
        &fence("", "$ touch bare"),
        "\n    $ touch indented\n",
    ];
    for (flag, file) in [
        ("-l sh,BASH", "bash"),
        ("--run-highlighted-code-fences bash", "bash"),
        ("--run-code-fences", "bare"),
        ("--run-code-blocks", "indented"),
    ] {
        let project = Project::document(&parts);
        project.run(flag).passes().says("1 passed");
        assert_eq!(
            project
                .names_in("")
                .into_iter()
                .filter(|name| name != "doc.md")
                .collect::<Vec<_>>(),
            [file]
        );
    }
}

#[test]
fn blocks_count_in_every_container() {
    for document in [
        "- item\n\n  ```console\n  $ echo a\n  b\n  ```\n",
        "> 1. ```console\n>    $ echo a\n>    b\n>    ```\n",
        "~~~console\n$ echo a\nb\n~~~\n",
        "<details>\n\n```console\n$ echo a\nb\n```\n\n</details>\n",
        "!!! note\n\n    ```console\n    $ echo a\n    b\n    ```\n",
        "=== \"Tab\"\n    ```console\n    $ echo a\n    b\n    ```\n",
        "```console\n$ echo a\nb\n",
    ] {
        Project::document(&[document])
            .run("")
            .fails_with("- b")
            .says("+ a");
    }
}

#[test]
fn front_matter_and_quoted_fences_are_not_content() {
    let inert = console(TOUCH);
    let project = Project::document(&[
        "---\nexample: |\n  ```console\n  $ touch ran\n  ```\n---\n````md\n",
        &inert,
        "````\n<!--\n",
        &inert,
        "-->\n",
    ]);
    project.run("").exits(4);
    assert!(!project.exists("ran"));
}

#[test]
fn a_block_without_prompts_is_a_script_only_if_asked() {
    let project = Project::session("touch first\nfalse\ntouch second");
    project.run("").exits(4).says("--scripts would run it");
    assert!(!project.exists("first"));
    project.run("--scripts").fails_with("doc.md:3");
    assert!(project.exists("first") && !project.exists("second"));
}

#[test]
fn a_script_stops_inside_a_list_or_loop() {
    needs!("zsh");
    for flags in ["--scripts", "--scripts --shell zsh"] {
        for script in [
            "false; touch after",
            "for i in 1 2; do\n  false\n  touch after\ndone",
        ] {
            let project = Project::session(script);
            project.run(flags).fails_with("status 1");
            assert!(!project.exists("after"), "{script} with {flags}");
        }
        for script in [
            "f() { false; true; }\nf; f",
            "(false; true); test $(false; echo a) = a",
            "false || true; true",
        ] {
            Project::session(script).run(flags).passes();
        }
    }
}

#[test]
fn a_script_that_looks_prompted_is_refused() {
    for prompt in [">", "%", "host:~$"] {
        Project::session(&format!("{prompt} ls\nfile"))
            .run("--scripts")
            .refuses("doc.md:2");
    }
}

#[test]
fn an_invalid_block_stops_everything_unless_it_may_be_skipped() {
    let project = Project::document(&[&console(TOUCH), &console("$ echo 'open")])
        .file("z.md", console("x\n$ true"));
    project
        .run("")
        .refuses("doc.md:5")
        .complains("z.md:2")
        .complains("--skip-invalid");
    assert!(!project.exists("ran"));
    project
        .run("--skip-invalid")
        .passes()
        .says("1 passed, 2 skipped");
}

#[test]
fn directories_honour_gitignore_and_excludes() {
    let (good, bad) = (console("$ true"), console("$ false"));
    let project = Project::new()
        .file(".gitignore", "ignored/\n")
        .file("ignored/a.md", &bad)
        .file("old/b.md", &bad);
    let project = project
        .file("a.markdown", &good)
        .file("sub/B.MD", &good)
        .file("c.mdx", &good)
        .file("d.txt", &bad);
    project.run("--exclude old").passes().says("3 passed");
    project.run("'sub/*' ./sub/B.MD").passes().says("1 passed");
    project.run("ignored/a.md").fails_with("status 1");
    project.run("missing.md").refuses("missing.md");
    project.run("'*.rst'").refuses("no document matches");
}

#[test]
fn shards_cover_every_document_once() {
    let add = |project: Project, n| {
        project.file(&format!("{n}.md"), console(&format!("$ echo {n} >>log")))
    };
    let project = (1..=7).fold(Project::new(), add);
    (1..=3).for_each(|share| _ = project.run(&format!("--shard {share}/3")).passes());
    assert_eq!(project.bash("sort log | tr -d '\n'").stdout, "1234567");
    project.run("--shard 0/3").refuses("--shard");
}

#[test]
fn list_runs_nothing() {
    let project = Project::document(&[
        &console(TOUCH),
        &directive("skip slow"),
        &console(TOUCH),
        &fence("sh", TOUCH),
    ]);
    project
        .run("list")
        .passes()
        .says("doc.md:1")
        .says("skipped: slow")
        .says("-l sh would run");
    assert!(!project.exists("ran"));
}

#[test]
fn init_makes_a_first_run_safe() {
    let project = Project::document(&[&fence("sh", "$ touch ran\n$ curl x")]).without_selection();
    project.run("init").passes().says("SHIMDOC_LANGUAGE=sh");
    project.run("").violates("curl");
    assert!(!project.exists("ran") && !project.ran("curl"));
    let written = project.read(".shimdocrc");
    project.run("init").refuses("exists already");
    assert_eq!(project.read(".shimdocrc"), written);
}

#[test]
fn a_selected_session_with_another_prompt_is_invalid() {
    let project = Project::document(&[&console("$ true"), &console("% echo a\nb")]);
    project.run("").refuses("try --prompt '%'");
    project.run("--skip-invalid").passes();
}

#[test]
fn hidden_documents_do_not_run_and_are_named() {
    let project = Project::session("$ true")
        .file(".github/CONTRIBUTING.md", console(TOUCH))
        .file(".cargo/config.toml", "")
        .file(".cache/README.md", "")
        .file(".gitignore", ".cache\n");
    let note = "hidden documents were left out (.github)";
    project.run("").passes().says(note);
    project.run("list").passes().complains(note);
    project.run("--exclude .github").passes().omits("hidden");
    assert!(!project.exists("ran"));
    project
        .run(". .github")
        .passes()
        .says("2 passed")
        .omits("hidden");
    project.write(".gitignore", ".*\n!.github\n");
    project.run("").passes().says("2 passed").omits("hidden");
}

#[test]
fn an_ignore_file_does_not_hide_what_git_tracks() {
    needs!("git");
    let trace = |name: &str| console(&format!("$ echo {name} >>~/trace"));
    let project = ["a.md", "out/b.md", "z.md", ".hid/c.md", "module/out/d.md"]
        .into_iter()
        .fold(Project::new(), |it, name| it.file(name, trace(name)));
    let commit = "git init -q; git add .; git -c user.name=a -c user.email=a@b commit -qm a";
    project
        .bash(&format!(
            "(cd module; {commit}); touch .gitmodules; {commit}; printf 'out\\n.hid\\n' |
            tee .gitignore module/.ignore"
        ))
        .passes();
    project.write("out/untracked.md", console("$ false"));
    project.run("").passes().says("left out (.hid)");
    assert_eq!(
        project.read("../home/trace"),
        "a.md\nmodule/out/d.md\nout/b.md\nz.md\n"
    );
    project.run("'*/b.md'").passes().says("PASS out/b.md");
    project.run("--exclude out").passes().says("2 passed");
    project
        .bash("cd module; $BINARY ..")
        .passes()
        .says("PASS ../out/b.md");
}

#[test]
fn a_glob_stands_for_the_documents_and_directories_that_it_matches() {
    let project = ["a.md", "b.t", "c.png", "in/d.md", "in/e.t"]
        .into_iter()
        .fold(Project::new(), |it, name| {
            it.file(&format!("docs/{name}"), "  $ true\n\n```\n```\n")
        });
    let listing = project.run("list 'docs/*'");
    listing.passes().says("a.md").says("b.t").says("in/d.md");
    listing.omits("c.png").omits("e.t");
}

#[test]
fn a_directory_that_cannot_be_read_can_be_excluded() {
    let project = Project::session("$ true").file("volume/a", "");
    let project = project.mode("volume", 0).unprivileged();
    project.run("").refuses("volume").complains("--exclude");
    project.run("--exclude volume/").passes();
    project.mode("volume", 0o755);
}
