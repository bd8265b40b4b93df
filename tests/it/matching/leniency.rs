//! `--match shown`, `--tolerate`, `--replace`, `--comment` and `lacks`, from the command line.

use super::MISMATCH;
use crate::harness::{Project, console, directive};

#[test]
fn shown_output_must_be_whole() {
    Project::session("$ seq 3\n$ seq 1\n1")
        .run("--match shown")
        .passes();
    Project::session("$ seq 3\n1")
        .run("--match shown")
        .fails_with(MISMATCH);
}

#[test]
fn a_failure_names_the_tolerances_that_cure_it() {
    let project = Project::session("$ echo 'abc1234 in 3 ms'; (exit 9)\ndef5678 in 40 ms");
    project
        .run("")
        .fails_with("--tolerate 'hash,duration,status@echo *'");
    project
        .run("--tolerate hash,duration")
        .fails_with("--tolerate 'status@echo *'");
    project.run("--tolerate hash,duration,status").passes();
}

#[test]
fn a_hash_carries_over_into_the_next_chapter() {
    let project = Project::new()
        .file("1.md", console("$ echo text >abc1234ff; ls\ndef5678aa"))
        .file("2.md", console("$ cat def5678*\ntext"));
    project
        .run("--workdir temp --tolerate hash --chain")
        .passes();
}

#[test]
fn a_diff_shows_the_pages_own_text() {
    let outcome = Project::session("$ echo hello NAME\nbye NAME").run("--replace NAME=Sam");
    outcome.fails_with("+ hello NAME").omits("Sam");
}

#[test]
fn another_comment_mark_is_compared_only_where_it_was_printed() {
    let session = |output| format!("$ echo '{output}'\n// right\n$ true");
    Project::session(&session("text"))
        .run("--comment //")
        .passes();
    Project::session(&session("# text"))
        .run("--comment //")
        .passes();
    Project::session(&session("// wrong"))
        .run("--comment //")
        .fails_with(MISMATCH);
}

#[test]
fn lacks_searches_all_of_the_output() {
    let run = |body: &str| {
        let lacks = directive(&format!("lacks\n{body}"));
        Project::document(&[&console("$ seq 3; echo a key=42 b\n1"), &lacks]).run("")
    };
    run("key=43").passes();
    run(r"key=\d+ (re)").fails_with("a key=42 b");
    run("key=( (re)").refuses("not a valid pattern");
}

#[test]
fn a_remark_may_stand_anywhere_and_hides_no_difference() {
    let run = |printed: &str, shown: &str, flags: &str| {
        Project::session(&format!("$ printf '{printed}'\n{shown}"))
            .run(&format!("--comment // --match shown {flags}"))
    };
    let shown = "\n// first\na\n\n// second\n\nb\n\n// last";
    for flags in ["", "--unordered", "--tolerate space"] {
        run(r"a\nb\n", shown, flags).passes();
        run(r"a\n// second\nb\n", shown, flags).passes();
        for wrong in [r"a\nc\n", r"a\n// other\nb\n", r"a\nb\nc\n", ""] {
            run(wrong, shown, flags).fails_with(MISMATCH);
        }
    }
    run(r"a\n\nb\n", shown, "").passes();
    run(r"a\nb\nc\n", "...\n// gap\nb\n// more\nc", "").passes();
    run("a'; false '", "a\n[1]\n\n// it fails", "").passes();
}

#[test]
fn an_update_keeps_remarks() {
    let session = |lines: [&str; 2]| {
        let [one, two] = lines;
        format!("$ seq 3\n\n// first\n{one}\n\n// second\n{two}\n\n// last")
    };
    let project = Project::session(&session(["0", "2"]));
    project.run("--comment // --match shown --update").passes();
    assert_eq!(project.read("doc.md"), console(&session(["1", "2\n3"])));
}
