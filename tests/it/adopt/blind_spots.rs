//! The gate goes red when a program stops making what a setting could have supplied or excused.

use super::{adopts, needs_adopt, project, sections};
use crate::harness::{console, fence};

/// The ways to show a file with the one line `x`.
fn ways(name: &str) -> [String; 3] {
    [
        console(&format!("$ cat {name}\nx")),
        fence(&format!("text title={name}"), "x"),
        format!("Here is the file {name}:\n\n{}", fence("text", "x")),
    ]
}

#[test]
fn a_result_is_not_supplied_though_an_input_is_shown_in_the_same_way() {
    needs_adopt!();
    for (input, result) in ways("in.txt").into_iter().zip(ways("out.txt")) {
        let plain = [input, console("$ sort in.txt\nx")].join("\n");
        let page = [
            plain.clone(),
            console("$ kettle\ndone"),
            result,
            console("$ sort out.txt\nx"),
        ];
        let project = project()
            .script("bin/kettle", "echo x >out.txt; echo done")
            .file("a.md", page.join("\n"))
            .file("b.md", plain);
        project.run("adopt").passes();
        project.run("").passes();
        assert!(sections(&project).starts_with("[/b.md]"), "{}", page[0]);
        project.script("bin/kettle", "echo done").run("").exits(1);
    }
}

#[test]
fn a_fence_does_not_stand_in_for_the_program_that_it_shows() {
    needs_adopt!();
    let page = [
        fence("text title=kettle.sh", "echo hot"),
        console("$ sh kettle.sh\nhot"),
    ];
    let project = project()
        .file("kettle.sh", "echo hot\n")
        .file("a.md", page.join("\n"));
    adopts(&project, 1);
    project.file("kettle.sh", "echo cold\n").run("").exits(1);
}

#[test]
fn a_page_may_replace_a_draft_repeat_a_file_and_print_one_of_the_project() {
    needs_adopt!();
    let shown = fence("text title=out.txt", "x") + "\n" + &console("$ sort out.txt\nx");
    let page = [
        console("$ kettle"),
        shown.repeat(2),
        console("$ cat own.txt\nz\n$ cat in.txt\ny\n$ sort in.txt\ny"),
    ];
    let project = project()
        .script("bin/kettle", "echo draft >out.txt")
        .file("own.txt", "z\n")
        .file("a.md", page.join("\n"));
    adopts(&project, 4);
}

#[test]
fn a_line_that_a_program_prints_is_no_remark() {
    needs_adopt!();
    let remarked = console("$ echo a\na\n\n// Next\n$ echo b\nb");
    let project = project()
        .script("bin/kettle", "echo // generated; echo code")
        .file("a.md", console("$ kettle\n// generated\ncode"))
        .file("b.md", remarked);
    adopts(&project, 3);
    project.script("bin/kettle", "echo code").run("").exits(1);
}
