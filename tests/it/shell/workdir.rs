//! What a throwaway copy of the project holds, and that it keeps to itself.

use crate::harness::{Project, needs};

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
