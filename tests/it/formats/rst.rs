use crate::harness::Project;

const PASSING: &str = ".. code:: console\n\n   $ true\n\n";

#[test]
fn what_cannot_be_known_is_invalid_if_it_is_selected() {
    let text = ".. include:: more.rst\n.. code:: console\n   $ tool\n\n.. parsed-literal::\n\n   $ tool |v|\n\n";
    let project = Project::new().file("doc.rst", [text, PASSING].concat());
    project.run("doc.rst").refuses("`code` needs a blank line");
    project
        .run("list --skip-invalid doc.rst")
        .passes()
        .says("doc.rst:1: [include] skipped: `include` of `more.rst` is not followed")
        .says("doc.rst:2: [console] skipped: line 3 is invalid: `code` needs a blank line")
        .says("doc.rst:5: [indented] not selected");
    project
        .run("--run-code-blocks --skip-invalid doc.rst")
        .passes()
        .says("3 skipped");
    assert!(!project.ran("tool"));
}

#[test]
fn a_block_that_cannot_be_known_is_no_data() {
    let text = ".. shimdoc file a.txt\n.. literalinclude:: real.txt\n\n";
    let project = Project::new()
        .file("doc.rst", [text, PASSING].concat())
        .file("a.txt", "mine");
    project.run("doc.rst").refuses("cannot include `real.txt`");
    project.run("--skip-invalid doc.rst").passes();
    assert_eq!(project.read("a.txt"), "mine");
}

#[test]
fn a_directive_with_colons_is_refused() {
    let project = Project::new().file("doc.rst", [".. shimdoc:: skip\n\n", PASSING].concat());
    project.run("doc.rst").refuses("leave out the colons");
}

#[test]
fn links_are_not_checked() {
    let project = Project::new().file(
        "doc.rst",
        [PASSING, "[a](missing.md) `b <missing.rst>`_\n"].concat(),
    );
    project.run("doc.rst").passes().omits("missing");
}

#[test]
fn update_says_why_a_quoted_block_cannot_take_output() {
    let text = "Type::\n\n$ echo new\n";
    let project = Project::new().file("doc.rst", text);
    project
        .run("--run-code-blocks --match exact --update doc.rst")
        .fails_with("only lines that start with `$`");
    assert_eq!(project.read("doc.rst"), text);
}
