//! What a throwaway copy of the project holds, and that it keeps to itself.

use crate::harness::{Project, console, needs};

#[test]
fn no_link_in_a_copy_leads_back_into_the_project() {
    let climb = "../".repeat(30);
    for (target, file) in [
        ("$HOME/shortcut/data".to_owned(), "link"),
        ("$PWD/../work/./data".to_owned(), "link"),
        (format!("{climb}$PWD/data"), "link"),
        ("../../../work/data".to_owned(), "link"),
        ("$HOME/shortcut".to_owned(), "link/data"),
        ("${PWD%/*}".to_owned(), "link/work/data"),
        ("${PWD%/*}".to_owned(), "link/alias/data"),
        ("/".to_owned(), "link/$TESTDIR/data"),
    ] {
        let project = Project::session(&format!("$ echo new >{file}; cat data\nnew"));
        let project = project.file("data", "old");
        let links = format!("ln -s $PWD ~/shortcut; ln -s work ../alias; ln -s {target} link");
        project.bash(&links).passes();
        project.run("--workdir copy").passes();
        assert_eq!(project.read("data"), "old", "{target}");
    }
}

#[test]
fn a_dangling_link_makes_its_file_in_the_copy_and_other_links_stay() {
    let project =
        Project::session("$ echo a >dangling; cat made outside\na\nb\n$ readlink near\ndoc.md");
    let links = "ln -s $PWD ~/shortcut; ln -s ~/shortcut/made dangling; echo b >~/b; \
                 ln -s ~/b outside; ln -s doc.md near; ln -s loop loop";
    project.bash(links).passes();
    project.run("--workdir copy").passes();
    assert!(!project.exists("made"));
}

#[test]
fn a_copy_has_the_ignored_files_that_git_tracks() {
    needs!("git");
    for version in [2, 4] {
        let project = Project::session("$ echo *.log build/*\nkept.log build/kept")
            .file(".gitignore", "*.log\nbuild/");
        let setup = format!(
            "git init -q . && mkdir build && touch {{kept,gone,new}}.log build/{{kept,new}} && \
             git add -f kept.log gone.log build/kept && rm gone.log && \
             git update-index --index-version {version}"
        );
        project.bash(&setup).passes();
        project.run("--workdir copy").passes();
    }
}

#[test]
fn copy_doc_starts_beside_the_document_in_a_copy_of_all() {
    let page = "```text title=../made\nnew\n```\n\n```console\n\
                $ cat data ../made; echo changed >data; echo 'echo copied' >../bin/tool; tool\n\
                kept\nnew\ncopied\n```\n";
    let project = Project::new()
        .file("docs/page.md", page)
        .file("docs/data", "kept\n")
        .script("bin/tool", "echo real");
    project
        .run("--workdir copy-doc --page-files title --bin-dir bin")
        .passes();
    assert_eq!(project.read("docs/data"), "kept\n");
    project
        .bash("cd bin; $BINARY --workdir copy-doc ../docs/page.md")
        .says("only the current directory is copied");
}

/// With a `build` that is small, and a `target` that is not.
fn built(session: &str) -> Project {
    let project = Project::session(session)
        .file(".gitignore", "build\ntarget\nsecret\n")
        .file("secret", "")
        .script(
            "build/tool",
            "cat \"${0%/*}/data\"; echo new >\"${0%/*}/data\"",
        )
        .file("build/data", "old\n")
        .script("target/debug/tool", "echo old")
        .file("target/debug/script", "echo old")
        .script("wrapper", "exec \"$(dirname \"$0\")/target/debug/tool\"");
    let setup = "cd target/debug; seq 600 | xargs touch; ln -s target/debug ../../short";
    project.bash(setup).passes();
    project
}

#[test]
fn a_copy_has_the_ignored_programs_that_the_page_names() {
    for command in [
        "./build/tool",
        "cd build && ./tool",
        "\"$PWD\"/target/debug/tool; echo >target/debug/tool",
        "PATH=$PWD/target/debug:$PATH; tool",
        "sh -e target/debug/script",
        "./wrapper",
        "short/tool",
    ] {
        let session = format!("$ {command}\nold\n$ test ! -e secret -a ! -e target/debug/1");
        let project = built(&session);
        project.run("--workdir copy --isolate none").passes();
        assert_eq!(project.read("build/data"), "old\n", "{command}");
        assert!(project.read("target/debug/tool").contains("old"));
    }
}

#[test]
fn a_page_that_builds_finds_nothing_in_its_way() {
    built("$ mkdir build; cp wrapper build/tool; ls build\ntool\n$ ./wrapper; touch target/debug/2\nold")
        .run("--workdir copy --match exact")
        .passes();
}

#[test]
fn a_program_of_one_page_is_not_in_the_copy_of_the_next() {
    built("$ ./build/tool\nold")
        .file("next.md", console("$ test ! -e build"))
        .run("--workdir copy --jobs 1")
        .passes();
}

#[test]
#[cfg(target_os = "linux")]
fn a_linked_program_in_a_large_tree_runs_where_it_is_and_writes_nothing_there() {
    crate::harness::needs_layer!("--isolate fs");
    let body =
        "cd \"$(dirname \"$(readlink -f \"$0\")\")\"; ls 1; echo >2 2>/dev/null || echo refused";
    let project =
        built("$ target/.bin/linked 2>/dev/null\n1\nrefused").script("target/debug/real", body);
    project
        .bash("mkdir target/.bin; ln -s ../debug/real target/.bin/linked")
        .passes();
    project.run("--workdir copy").passes();
    project.run("--workdir copy --sandbox").passes();
    assert_eq!(project.read("target/debug/2"), "");
}
