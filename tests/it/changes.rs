//! The `changes` directive without a machine.

use crate::harness::{Project, console, directive};

const BLOCK: &str = "$ mkdir -p site/empty ~/.cache; echo hi >site/page-$$.html; touch ~/.cache/x
$ echo new >edited; echo same >same; chmod +x mode; rm -r gone";
const LISTED: &str = "changes
  + site/page-....html
  - gone/file
  ~ mode
  + ~/.cache/x
  ~ edited
  + site/empty/";
const FLAGS: &str = "--workdir copy --clean-env";

fn project(parts: &[&str]) -> Project {
    let project = Project::document(parts).file("edited", "old\n");
    project
        .file("same", "same\n")
        .file("mode", "")
        .file("gone/file", "")
}

#[test]
fn it_lists_the_last_blocks_changes_in_any_order_and_with_patterns() {
    let earlier = console("$ touch earlier");
    project(&[&earlier, &console(BLOCK), &directive(LISTED)])
        .run(FLAGS)
        .passes();
}

#[test]
fn a_line_too_few_or_too_many_fails_and_an_update_mends_it() {
    for wrong in [
        LISTED.replace("  ~ mode\n", ""),
        format!("{LISTED}\n  ~ same"),
    ] {
        let project = project(&[&console(BLOCK), &directive(&wrong)]);
        project.run(FLAGS).fails_with("the list of changes");
        project.run(&format!("{FLAGS} --update")).passes();
        assert!(project.read("doc.md").contains("  + site/page-....html\n"));
        project.run(FLAGS).passes();
    }
}

#[test]
fn without_a_body_it_means_none() {
    let none = directive("changes");
    project(&[&console("$ touch x; rm x"), &none])
        .run(FLAGS)
        .passes();
    let project = project(&[&console("$ touch x"), &none]);
    project.run(FLAGS).fails_with("+ x");
    project.run(&format!("{FLAGS} --update")).passes();
    assert!(project.read("doc.md").ends_with("changes\n+ x\n-->\n"));
}

#[test]
fn it_never_passes_on_what_it_cannot_see() {
    let none = directive("changes");
    let runs = console("$ true");
    project(&[&runs, &none])
        .run("")
        .refuses("add --workdir temp");
    project(&[&none, &runs])
        .run(FLAGS)
        .refuses("needs a command");
    project(&[&runs, "```sh\ntouch x\n```\n", &none])
        .run(FLAGS)
        .fails_with("is not checked");
    project(&[
        &runs,
        &directive("skip"),
        &console("$ touch x"),
        &directive("changes\n+ x"),
    ])
    .run(&format!("{FLAGS} -v"))
    .passes()
    .says("its block was skipped");
}
