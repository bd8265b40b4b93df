//! `--update` and `--review` together with the other features.

use super::updates;
use crate::harness::{BINARY, Project, console, fence};

/// Updates a document that differs only in `OLD`, whatever its markup.
#[track_caller]
fn updates_file(name: &str, flags: &str, template: &str, new: &str) {
    let project = Project::new().file(name, template);
    let flags = format!("{flags} --update {name}");
    project.run(&flags).passes().says("updated");
    assert_eq!(project.read(name), template.replace("OLD", new));
    project.run(&flags).passes().omits("updated");
}

#[test]
fn an_output_fence_gets_the_output_of_the_whole_block() {
    let document = console("$ echo one\n$ echo two") + &fence("output", "one\nOLD");
    updates_file("doc.md", "--output-language output", &document, "two");
}

#[test]
fn an_interrupt_stays_between_its_lines() {
    let server = "$ sh -c 'trap \"echo bye; exit 3\" INT; echo up; while :; do sleep 0.1; done'";
    updates(
        "--update --match shown",
        &console(&format!("{server}\nstarting\n^C\nstopping")),
        &console(&format!("{server}\nup\n^C\nbye")),
    );
}

#[test]
fn the_pages_hashes_and_placeholders_stay() {
    let document = console(
        "$ touch abc1234; echo \"made $(ls) in $PWD\"\nOLD def5678 in /me\n$ ls def5678\ndef5678",
    );
    let flags = "--workdir temp --tolerate hash --replace /me={workdir}";
    updates_file("doc.md", flags, &document, "made");
}

#[test]
fn each_chapter_of_a_chain_is_updated() {
    let project = Project::new()
        .file("1.md", console("$ name=one; echo $name\nold"))
        .file("2.md", console("$ echo $name more\nold"));
    project.run("--chain --update").passes();
    assert_eq!(project.read("2.md"), console("$ echo $name more\none more"));
    project.run("--chain").passes();
}

fn two_cases(shared: &str) -> String {
    let case = |name| format!("## {name}\n\n{}", console("$ echo in $PWD\nOLD"));
    format!("# Top\n\n{}{}{}", console(shared), case("a"), case("b"))
}

#[test]
fn a_step_that_cases_share_is_written_once() {
    updates_file(
        "doc.md",
        "--cases 2",
        &two_cases("$ echo in $PWD\nOLD"),
        "in ...",
    );
}

#[test]
fn one_case_can_be_updated_alone() {
    let project = Project::document(&[&two_cases("$ true")]);
    project.run("--cases 2 --update doc.md:15").passes();
    let document = project.read("doc.md");
    assert!(document.find("OLD") < document.find("in ..."), "{document}");
    assert_eq!(document.matches("OLD").count(), 1);
}

#[test]
fn a_shared_step_that_differs_between_cases_is_left_alone() {
    for old in ["stale", "1"] {
        let shared = format!("$ echo >>$TESTDIR/runs; grep -c '' $TESTDIR/runs\n{old}");
        let project = Project::document(&[&two_cases(&shared)]);
        let outcome = project.run("--cases 2 --jobs 1 --update");
        outcome.fails_with("several cases share this command");
        let document = project.read("doc.md");
        assert!(
            document.contains(&shared) && !document.contains("OLD"),
            "{document}"
        );
    }
}

#[test]
fn review_asks_once_about_a_shared_step() {
    let project = Project::document(&[&two_cases("$ echo new\nstale")]);
    let outcome = project.bash(&format!(
        "printf '%s\\n' a r a | '{BINARY}' --cases 2 --review"
    ));
    outcome.fails_with("updated");
    let document = project.read("doc.md");
    assert!(
        document.contains("\nnew\n") && document.contains("in ..."),
        "{document}"
    );
    assert_eq!(document.matches("OLD").count(), 1);
}

#[test]
fn other_markups_get_output_that_would_read_as_markup_escaped() {
    let adoc = "[source,console]\n----\n$ echo ----; echo 'a <1>'\nOLD\n----\n";
    updates_file("a.adoc", "--match exact", adoc, "---- (esc)\na \\<1>");
    let rst = ".. code:: console\n\n   $ printf 'a\\n\\n  b\\n'\n   OLD\n\nAfter.\n";
    updates_file("a.rst", "--match exact", rst, "a\n\n     b");
}

#[test]
fn a_cram_test_gets_what_cram_would_write() {
    let test = "Prose\n\n  $ printf '$ a\\n\\n\\tb'; false\n  OLD\n\nMore\n";
    let new = "\\x24 a (esc)\n  \n  \\tb (no-eol) (esc)\n  [1]";
    updates_file("a.t", "--update-status", test, new);
}
