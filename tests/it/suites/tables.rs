//! `each`: a case for each row of a table.

use crate::harness::{Project, console, directive};

const EACH: &str = "<!-- shimdoc each -->\n\n";
const ARCHES: &str =
    "| machine | archive |\n|---|---|\n| x86_64 | amd64 |\n| `aarch64` | arm64 |\n\n";
const PICK: &str = "case $1 in x86_64) echo got amd64 ;; *) echo got arm64 ;; esac";
const PICKS: &str = "$ sh \"$TESTDIR/pick\" <machine>\ngot <archive>";

fn picker() -> Project {
    Project::document(&["## picks\n", EACH, ARCHES, &console(PICKS)]).file("pick", PICK)
}

#[test]
fn each_row_is_a_case_that_can_fail_and_be_picked_alone() {
    let project = picker();
    project.run("--cases 2").passes().says("cases: 2 passed");
    project.write("pick", PICK.replace("arm64", "arm"));
    project
        .run("--cases 2")
        .fails_with("failed doc.md:7: picks > aarch64");
    project
        .run("--cases 2 --failed")
        .fails_with("cases: 0 passed, 1 failed");
    project.run("--cases 2 -k x86_64").passes();
    project.run("--cases 2 doc.md:6").passes();
    project.run("--cases 2 doc.md:10").exits(1);
    // Without --cases, the document is what is repeated.
    project.run("").fails_with("cases: 1 passed, 1 failed");
}

#[test]
fn a_cell_can_be_a_status_a_command_or_an_option() {
    let project = Project::document(&[
        EACH,
        "| tool | code | word |\n|-|-|-|\n| curl | 22 | `a\\|b` |\n| aws | 0 | ... |\n\n",
        &directive("set sandbox match=exact env=WORD=<word>"),
        &directive("mock\n$ <tool> get\n<word>\n[<code>]"),
        &console("$ <tool> get\n<word>\n[<code>]\n$ echo $? \"$WORD\"\n<code> <word>"),
        &directive("calls <tool>\n<tool> get"),
    ]);
    project.run("--strict").passes().says("cases: 2 passed");
}

#[test]
fn a_cell_is_text_and_no_pattern() {
    for cell in ["...", "`.* (re)`", ""] {
        let table = format!("| name | out |\n|-|-|\n| a | {cell} |\n\n");
        Project::document(&[EACH, &table, &console("$ echo other\n<out>")])
            .run("")
            .exits(1);
    }
}

#[test]
fn an_empty_cell_can_stand_for_no_output() {
    let table = "| name | out |\n|-|-|\n| a | |\n\n";
    Project::document(&[EACH, table, &console("$ true\n<out>")])
        .run("--match exact")
        .passes();
}

#[test]
fn tables_multiply_and_cover_the_sections_below_them() {
    let project = Project::document(&[
        &directive("each\n| shell |\n|-|\n| sh |\n| bash |"),
        "## one\n",
        EACH,
        ARCHES,
        &console("$ echo <shell> <machine> <archive> >>\"$TESTDIR/log\""),
        "## two\n",
        &console("$ echo <shell> >>\"$TESTDIR/log\""),
    ]);
    project
        .run("--cases 2 -j 1 -v")
        .passes()
        .says("bash > one > aarch64");
    assert_eq!(
        project.read("log"),
        "sh x86_64 amd64\nsh aarch64 arm64\nsh\nbash x86_64 amd64\nbash aarch64 arm64\nbash\n"
    );
}

#[test]
fn a_table_that_cannot_be_used_is_refused() {
    for (table, message) in [
        ("text\n\n| a |\n|-|\n| 1 |\n", "needs a Markdown table"),
        ("| a |\n|-|\n", "has no rows"),
        (
            "| a | a |\n|-|-|\n| 1 | 2 |\n",
            "two columns are called <a>",
        ),
        ("| a | |\n|-|-|\n| 1 | 2 |\n", "has no name"),
        ("| a |\n|-|\n| use <file> |\n", "a cell has `<file>`"),
        (
            "| a |\n|-|\n| false |\n\n<!-- shimdoc set sandbox=<a> -->\n",
            "can only tighten",
        ),
    ] {
        Project::document(&[EACH, table, "\n", &console("$ echo <a>")])
            .run("")
            .refuses(message);
    }
}

#[test]
fn a_column_that_nothing_uses_is_pointed_out() {
    Project::document(&[EACH, ARCHES, &console("$ echo <machine>")])
        .run("--strict")
        .fails_with("nothing uses <archive>");
}

#[test]
fn a_rule_for_one_row_is_not_missed_when_another_runs_alone() {
    let project = Project::document(&[
        EACH,
        "| word |\n|-|\n| up |\n| down |\n\n",
        &directive("mock\n$ tool up\n$ tool down"),
        &console("$ tool <word>"),
    ]);
    project.run("").passes();
    project.run("-k down").passes();
    project.write("doc.md", project.read("doc.md").replace("| up |\n", ""));
    project.run("").fails_with("`tool up` never answered");
}

#[test]
fn an_update_writes_only_what_all_rows_agree_on() {
    let project = picker();
    let before = project.read("doc.md");
    project.write("pick", PICK.replace("arm64", "arm"));
    project
        .run("--cases 2 --update")
        .fails_with("<archive> comes from the table");
    project.write("pick", PICK.replace("got", "took"));
    project
        .run("--cases 2 --update -k aarch64")
        .fails_with("the other rows");
    assert_eq!(project.read("doc.md"), before);
    project.run("--cases 2 --update").passes();
    assert_eq!(project.read("doc.md"), before.replace("got", "took"));
}

#[test]
fn the_baseline_knows_a_row_by_its_cells() {
    let project = picker();
    project.write("pick", PICK.replace("arm64", "arm"));
    project.run("--baseline b --write-baseline").passes();
    project.run("--baseline b").passes();
    project.write("pick", "echo broken");
    project.run("--baseline b").fails_with("x86_64");
    project.write("pick", PICK.replace("arm64", "arm"));
    project.write("doc.md", project.read("doc.md").replace("arm64", "armv8"));
    project.run("--baseline b").fails_with("aarch64");
}

#[test]
fn each_row_has_its_own_recording() {
    let project = Project::document(&[
        EACH,
        ARCHES,
        &console("$ tool <machine> <archive>\nreal <machine> <archive>"),
    ]);
    project.run("--record tool").passes();
    project.forget("tool");
    project.run("").passes().says("cases: 2 passed");
    assert!(!project.ran("tool"));
}

#[test]
fn a_cell_gives_a_rule_the_words_that_it_gives_a_command() {
    let run = |cells: &str, command: &str| {
        Project::document(&[
            EACH,
            &format!("| name | words |\n|-|-|\n{cells}\n"),
            &directive("mock\n$ tool get <words> --as=<name> '<name>'\nfine"),
            &console(&format!("$ tool get {command} --as=<name> <name>\nfine")),
        ])
        .run("--sandbox --strict")
    };
    let cells = "| a | one |\n| b | -x -y |\n| c | `'p q'` |\n| d | |\n| e | `{workdir}` |\n";
    run(cells, "<words>").passes();
    run("| a | `it's` |\n", "\"<words>\"").passes();
    run("| a | `...` |\n", "other").exits(1);
}
