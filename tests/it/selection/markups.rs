//! Which markup a file is read as, and which files a directory stands for.

use crate::harness::{Project, console};

const CRAM: &str = "  $ curl x\n";
const RST: &str = ".. code-block:: console\n\n   $ curl x\n";
const ASCIIDOC: &str = "[source,console]\n----\n$ curl x\n----\n";

fn project() -> Project {
    Project::new()
        .file("a.md", console("$ true"))
        .file("more/b.t", CRAM)
        .file("more/c.rst", RST)
        .file("more/d.adoc", ASCIIDOC)
        .file("more/e.txt", RST)
}

#[test]
fn a_directory_stands_for_markdown_and_what_is_included() {
    let project = project();
    project.run("list").passes().says("a.md:1").omits("more/");
    project
        .run("list --include '*.t' --include '*.rst'")
        .passes()
        .says("more/b.t:1: [cram]")
        .says("more/c.rst")
        .omits("d.adoc");
    project
        .run("list --include more --exclude c.rst")
        .passes()
        .says("d.adoc")
        .omits("c.rst");
    project.run("list 'more/*.rst'").passes().says("more/c.rst");
    project.run("more").exits(4).says("--include adds others");
}

#[test]
fn syntax_overrides_the_extension() {
    let project = project();
    project.run("--sandbox more/e.txt").exits(4);
    project
        .run("--sandbox --syntax rst more/e.txt")
        .violates("curl");
    project
        .run("--sandbox --syntax myst more/c.rst")
        .violates("curl");
}

#[test]
fn a_proposed_mock_is_in_the_documents_own_markup() {
    for (path, mock) in [
        (
            "more/b.t",
            "--mocks directory, with the output after it:\n\n$ curl x\n",
        ),
        ("more/c.rst", "\n.. shimdoc mock\n"),
        ("more/d.adoc", "\n////\nshimdoc mock\n$ curl x\n////\n"),
    ] {
        project()
            .run(&format!("--sandbox {path}"))
            .violates("curl")
            .says(mock)
            .omits("<!--");
    }
}
