use crate::harness::Project;

fn block(lines: &str) -> String {
    format!(":v: 1.2\n\n[source,console,subs=+attributes]\n----\n{lines}----\n")
}

#[test]
fn update_keeps_callouts_and_references() {
    let command = "$ printf '%s\\n' 'tool {v} is new' '----' 'a <1> b' 'c <2>' # <1>\n";
    let project = Project::new().file(
        "doc.adoc",
        block(&format!("{command}tool {{v}} is old <2>\n")),
    );
    project.run("--match exact --update doc.adoc").passes();
    let written = "tool {v} is new <2>\n---- (esc)\na <1> b\nc \\<2>\n";
    assert_eq!(
        project.read("doc.adoc"),
        block(&format!("{command}{written}"))
    );
    project.run("--match exact doc.adoc").passes();
}

#[test]
fn update_leaves_a_block_alone_rather_than_lose_a_callout() {
    let kept = block("$ true\ngone <1>\n");
    let project = Project::new().file(
        "doc.adoc",
        [kept.clone(), block("$ echo new\nold\n")].concat(),
    );
    project.run("--update doc.adoc").fails_with("callout");
    assert_eq!(
        project.read("doc.adoc"),
        [kept, block("$ echo new\nnew\n")].concat()
    );
}

#[test]
fn a_branch_that_is_not_taken_neither_runs_nor_directs() {
    let text = format!(
        "ifdef::windows[]\n{}// shimdoc skip\nendif::[]\n{}",
        block("$ tool\n"),
        block("$ touch reached\n")
    );
    let project = Project::new().file("doc.adoc", text);
    project
        .run("doc.adoc")
        .passes()
        .says("ifdef::windows[]")
        .says("1 skipped");
    assert!(project.exists("reached") && !project.ran("tool"));
}

#[test]
fn a_hint_names_a_directive_as_asciidoc_spells_it() {
    let project = Project::new().file("doc.adoc", block("stray\n$ true\n"));
    project.run("doc.adoc").refuses("// shimdoc skip");
}

#[test]
fn a_branch_that_is_not_taken_is_no_file_and_no_output() {
    let hidden = "ifdef::windows[]\n[,output]\n----\nb\n----\nendif::[]\n";
    let shown = "[,output]\n----\na\n----\n";
    let session = block("$ echo a\n");
    let text = format!("// shimdoc file f\n{hidden}{session}{hidden}{shown}");
    let project = Project::new().file("doc.adoc", text);
    project.run("doc.adoc").passes().says("1 command compared");
    assert!(!project.exists("f"));
}
