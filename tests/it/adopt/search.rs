//! The settings that `adopt` finds by itself.

use super::{adopts, needs_adopt, project, sections};
use crate::harness::{console, fence};

fn pair(command: &str, lead: &str, language: &str, output: &str) -> String {
    format!(
        "{}\n{lead}\n\n{}\n",
        fence("bash", command),
        fence(language, output)
    )
}

#[test]
fn the_gate_goes_red_when_the_program_changes() {
    needs_adopt!();
    let project = project().script("bin/kettle", "echo \"boiled $1\"").file(
        "README.md",
        console("$ kettle one\nboiled one\n$ kettle two\nboiled 2"),
    );
    let outcome = adopts(&project, 1);
    outcome
        .says("README.md:4: kettle two")
        .says("- boiled 2")
        .says("+ boiled two");
    project.script("bin/kettle", "echo cold").run("").exits(1);
}

#[test]
fn a_setting_that_helps_one_page_goes_in_its_section_with_its_gain() {
    needs_adopt!();
    let project = project()
        .script("bin/kettle", "[ -t 1 ] && echo bar || echo plain")
        .file("a [1], b.md", console("$ kettle\nbar"))
        .file("c.md", console("$ kettle\nplain"));
    adopts(&project, 2);
    assert_eq!(
        sections(&project),
        "[/a[ ][[]1[]][,][ ]b.md]\nSHIMDOC_TTY=true"
    );
    assert!(
        project
            .read(".shimdocrc")
            .contains("It gained 1 command.\nSHIMDOC_TTY")
    );
}

#[test]
fn a_setting_that_loses_a_comparison_is_not_kept() {
    needs_adopt!();
    let project = project()
        .script("bin/kettle", "[ -t 1 ] && echo bar || echo plain")
        .file(
            "README.md",
            console("$ kettle\nbar\n$ kettle\nbar\n$ kettle\nplain"),
        );
    adopts(&project, 1).says("README.md would pass 1 more command with tty=true");
}

#[test]
fn a_terminal_on_which_a_command_waits_is_not_kept() {
    needs_adopt!();
    let project = project()
        .script("bin/kettle", "[ -t 1 ] && echo bar")
        .file("README.md", console("$ echo hi\nhi\n$ kettle\nbar\n$ cat"));
    adopts(&project, 1);
}

#[test]
fn scripts_are_paired_with_their_output_by_language() {
    needs_adopt!();
    let page = pair("echo one", "", "text", "one") + &pair("echo two", "", "", "two");
    adopts(&project().file("README.md", page), 2);
}

#[test]
fn cues_name_the_file_and_the_output() {
    needs_adopt!();
    let example = |name: &str, count: u8| {
        let file = fence("yaml", &format!("cups: {count}"));
        let run = pair(
            &format!("sed s/cups/mugs/ {name}"),
            "and it's then",
            "yaml",
            &format!("mugs: {count}"),
        );
        format!("With `{name}` like so:\n\n{file}\n{run}")
    };
    let project = project().file("README.md", example("One.yml", 1) + &example("two.yml", 2));
    adopts(&project, 2);
    let rc = project.read(".shimdocrc");
    assert!(
        rc.contains("file=with {path} like so") && rc.contains("output=it's then"),
        "{rc}"
    );
}

#[test]
fn a_script_can_be_a_file() {
    needs_adopt!();
    let page = format!(
        "Save this as `greet.sh`:\n\n{}",
        fence("bash", "echo hello")
    );
    adopts(
        &project().file("README.md", page + &console("$ sh greet.sh\nhello")),
        1,
    );
}

#[test]
fn a_result_is_not_supplied_for_the_program_that_should_write_it() {
    needs_adopt!();
    let page = [
        console("$ echo hi\nhi\n$ kettle out.txt"),
        format!(
            "\nThe file `out.txt` contains:\n\n{}\n",
            fence("txt", "hot")
        ),
        console("$ grep -c hot out.txt\n1"),
    ];
    let project = project()
        .script("bin/kettle", "true")
        .file("README.md", page.concat());
    adopts(&project, 1).says("a file or directory is missing");
}

#[test]
fn pairs_of_pre_blocks_run_in_the_directory_of_their_page() {
    needs_adopt!();
    let page =
        "<pre class=\"in\">\n<b>sort &lt;data.txt</b>\n</pre>\n<pre class=\"out\">\na\nb\n</pre>\n";
    let project = project()
        .file("README.md", fence("bash", "mkdir build"))
        .file("docs/data.txt", "b\na\n")
        .file("docs/one.md", page)
        .file("docs/two.md", page);
    adopts(&project, 2);
    let lines = [
        "[/docs/**]",
        "SHIMDOC_LANGUAGE=bash,in",
        "SHIMDOC_SCRIPTS=true",
        "SHIMDOC_OUTPUT_LANGUAGE=out",
        "SHIMDOC_WORKDIR=copy-doc",
    ];
    assert_eq!(sections(&project), lines.join("\n"));
}

#[test]
fn the_directory_with_the_files_is_found() {
    needs_adopt!();
    let project = project().file("samples/fruit.txt", "plum\n").file(
        "book/one.md",
        console("$ tr a-z A-Z <fruit.txt; rm fruit.txt\nPLUM"),
    );
    adopts(&project, 1);
    assert!(project.read(".shimdocrc").contains("WORKDIR=copy:samples"));
    assert!(project.exists("samples/fruit.txt"));
}

#[test]
fn of_two_directories_with_the_files_the_better_is_kept() {
    needs_adopt!();
    let project = project()
        .file("a/one.txt", "1\n")
        .file("a/two.txt", "old\n")
        .file("b/one.txt", "1\n")
        .file("b/two.txt", "2\n")
        .file("README.md", console("$ sort one.txt\n1\n$ sort two.txt\n2"));
    adopts(&project, 2);
}

#[test]
fn an_included_program_runs_between_remarks() {
    needs_adopt!();
    let session = console("// Greet\n$ sh main.sh\n\n// It is short\nhello");
    let project = project()
        .file("samples/one.sh", "echo hello\n")
        .file("README.md", format!("{{* samples/one.sh *}}\n\n{session}"));
    adopts(&project, 1);
    project
        .file("samples/one.sh", "echo bye\n")
        .run("")
        .exits(1);
}

#[test]
fn chapters_that_build_on_each_other_become_a_chain() {
    needs_adopt!();
    let project = project()
        .file("README.md", console("$ ls notes\nnone"))
        .file("course/1.md", fence("bash", "echo none >notes"))
        .file("course/2.md", console("$ sort notes\nnone"));
    adopts(&project, 1);
    assert!(sections(&project).starts_with("[/course/**]"));
    assert!(sections(&project).contains("SHIMDOC_CHAIN=true"));
}

#[test]
fn a_file_that_an_earlier_page_makes_is_checked_and_not_supplied() {
    needs_adopt!();
    let project = project()
        .script("bin/kettle", "echo hot >$1")
        .file("1.md", console("$ kettle out.txt"))
        .file(
            "2.md",
            console("$ cat out.txt\nhot\n$ grep -c hot out.txt\n1"),
        );
    adopts(&project, 2);
    project.script("bin/kettle", "true").run("").exits(1);
}

#[test]
fn only_what_was_seen_to_vary_is_tolerated() {
    needs_adopt!();
    let kettle = r#"case $1 in
        job) echo "job $(od -An -N6 -tx1 /dev/urandom | tr -d ' ')ab" ;;
        now) date '+%F %T' ;;
        sum) echo 'sum 4c01db0f22b25e' ;;
        made) echo 2020-01-31 ;;
        esac"#;
    let session = "$ kettle job\njob f22b25e3233b4c\n$ kettle now\n2019-01-31 10:00:00\n\
                   $ kettle sum\nsum f22b25e4c01db0\n$ kettle made\n2019-01-31";
    let project = project()
        .script("bin/kettle", kettle)
        .file("README.md", console(session));
    adopts(&project, 2).says("README.md:6").says("README.md:8");
    let rc = project.read(".shimdocrc");
    let tolerated = Vec::from_iter(
        rc.lines()
            .filter(|line| line.starts_with("SHIMDOC_TOLERATE")),
    );
    assert_eq!(
        tolerated,
        [
            "SHIMDOC_TOLERATE='hash@kettle job'",
            "SHIMDOC_TOLERATE='time@kettle now'"
        ]
    );
}

#[test]
fn an_installed_program_that_a_manifest_names_is_allowed_with_its_helpers() {
    needs_adopt!();
    for (manifest, text) in [
        ("Cargo.toml", "[[bin]]\nname = \"kettle\"\n"),
        ("crates/cli/Cargo.toml", "[[bin]]\nname = \"kettle\"\n"),
        ("go.mod", "module example.com/kettle\n"),
        (
            "pyproject.toml",
            "[project.scripts]\nkettle = \"gone:main\"\n",
        ),
    ] {
        let project = project()
            .file(manifest, text)
            .script("../fake/kettle", "touch x && rm x && echo hot")
            .file("README.md", console("$ kettle\nhot"));
        adopts(&project, 1).says("the installed one is tested");
    }
}

#[test]
fn only_a_page_that_may_match_by_chance_is_repeated() {
    needs_adopt!();
    let project = project()
        .file("a.md", console("$ echo hi\nhi"))
        .file("b.md", console("$ echo $((RANDOM % 1))\n0"));
    let outcome = adopts(&project, 2);
    assert_eq!(outcome.stdout.matches("by chance (1 page)").count(), 4);
}

#[test]
fn invalid_blocks_and_broken_links_are_known() {
    needs_adopt!();
    let page = console("$ echo hi\nhi") + &console("$ echo 'open") + "\n[gone](gone.md)\n";
    adopts(&project().file("README.md", page), 1).says("gone.md");
}

#[test]
fn flags_are_written_and_never_overruled() {
    needs_adopt!();
    let project = project().script("bin/kettle", "[ -t 1 ] && echo bar").file(
        "README.md",
        console("% echo $FRUIT\nred plum\n% kettle\nbar"),
    );
    project
        .run("adopt --prompt % --env 'FRUIT=red plum' --no-tty --baseline known")
        .passes();
    project
        .run("")
        .passes()
        .says("1 known")
        .says("1 command compared");
    assert!(project.exists("known"));
}

#[test]
fn the_gate_has_only_the_pages_that_were_named() {
    needs_adopt!();
    let project = project()
        .file("README.md", console("$ false"))
        .file("docs/one.md", console("$ echo hi\nhi"));
    project.run("adopt docs").passes();
    project.run("").passes().says("1 document");
}

#[test]
fn a_script_may_start_with_the_path_of_a_program() {
    needs_adopt!();
    for program in ["./kettle", "tools/deep/kettle"] {
        let project = project()
            .script(program, "echo boiled")
            .file("README.md", pair(program, "So:", "text", "boiled"));
        adopts(&project, 1);
    }
}

#[test]
fn a_habit_does_not_spread_to_a_page_that_it_only_breaks() {
    needs_adopt!();
    let project = project()
        .script("bin/kettle", "[ -t 1 ] && echo bar || echo plain")
        .file("a.md", console("$ kettle\nbar"))
        .file("b.md", console("$ kettle\nbar"))
        .file("c.md", console("$ test ! -t 1"));
    adopts(&project, 2);
    assert_eq!(sections(&project), "[/{a.md,b.md}]\nSHIMDOC_TTY=true");
}

#[test]
fn an_invalid_block_is_a_fault_of_the_page_and_no_other_cause() {
    needs_adopt!();
    let invalid = console("{{#include gone.txt}}");
    let alone = project().file("a.md", &invalid);
    alone.run("adopt").exits(4).says("cure: mend the page");
    let page = console("$ echo a\na") + &invalid;
    adopts(&project().file("a.md", page), 1)
        .says("there is no file gone.txt")
        .omits("cure:");
}
