//! Blocks whose text is in other files.

use crate::harness::{Project, console, directive, fence};

const MISMATCH: &str = "the output is not as the document says";
/// Only its lines 3 and 4 are a session.
const LISTING: &str = "junk\n# MARK_START\n$ echo right\nwrong\n# MARK_END\njunk\n";

fn include(path: &str) -> String {
    console(&format!("{{{{#include {path}}}}}"))
}

#[test]
fn each_kind_fails_in_its_file_and_is_updated_there() {
    let run = directive("run");
    let rst = |options| format!(".. literalinclude:: /s.txt\n   :language: console\n{options}\n");
    let adoc = |options| {
        format!(":up: ..\n\n[source,console]\n----\ninclude::{{up}}/s.txt[{options}]\n----\n")
    };
    let myst = "```{literalinclude} ../s.txt\n:language: console\n:lines: 3-4\n```\n";
    let myst = format!("{}\n{myst}", directive("set syntax=myst"));
    for (name, page, start, end) in [
        ("a.md", include("../s.txt:a"), "ANCHOR: a", "ANCHOR_END: a"),
        ("a.md", include("../s.txt:3:4"), "", ""),
        (
            "a.md",
            console("--8<-- \"s.txt:a\""),
            "--8<-- [start:a]",
            "--8<-- [end:a]",
        ),
        ("a.md", console("--8<--\n;off\ns.txt:3:4\n--8<--"), "", ""),
        ("a.md", console("{!> s.txt [ln:3-4] !}"), "", ""),
        (
            "a.md",
            "<<< @/s.txt#a{1 console} [Title]\n".to_owned(),
            "#region a",
            "#endregion a",
        ),
        (
            "a.md",
            format!("{run}\n{{* s.txt ln[3:4] hl[3] *}}\n"),
            "",
            "",
        ),
        ("a.md", myst, "", ""),
        (
            "a.rst",
            rst("   :start-after: on\n   :end-before: off"),
            "on",
            "off",
        ),
        ("a.rst", rst("   :lines: 3,4"), "", ""),
        ("a.adoc", adoc("tag=a"), "tag::a[]", "end::a[]"),
        ("a.adoc", adoc("lines=3..4"), "", ""),
    ] {
        let listing = LISTING
            .replace("MARK_START", start)
            .replace("MARK_END", end);
        let listing = format!("\u{feff}{}", listing.trim_end().replace('\n', "\r\n"));
        let name = format!("docs/{name}");
        let project = Project::new().file(&name, &page).file("s.txt", &listing);
        project.run(&name).fails_with(MISMATCH).says("s.txt:3");
        project.run(&format!("--update {name}")).passes();
        assert_eq!(
            project.read("s.txt"),
            listing.replace("wrong", "right"),
            "{page}"
        );
        assert_eq!(project.read(&name), page);
    }
}

#[test]
fn a_site_config_says_where_paths_start() {
    let config = "markdown_extensions:\n  - pymdownx.snippets:\n      base_path: [parts]\n";
    Project::new()
        .file("mkdocs.yml", config)
        .file("parts/s.txt", "$ false\n")
        .file("s.txt", "$ true\n")
        .file("docs/a.md", console("--8<-- \"s.txt\""))
        .run("docs/a.md")
        .fails_with("parts/s.txt:1");
}

#[test]
fn only_the_output_or_a_part_of_a_script_may_be_included() {
    let page = console("$ seq 2\n{{#include a/outer}}\n$ echo 3\n{{#include empty}}");
    let project = Project::document(&[&page])
        .file("a/outer", "{{#include inner}}\n")
        .file("a/inner", "\u{feff}0\r\n")
        .file("empty", "");
    project
        .run("")
        .fails_with("a/inner:1 has the expected lines");
    project.run("--update --match exact").passes();
    assert_eq!(project.read("a/inner"), "\u{feff}1\r\n2\r\n");
    assert_eq!(
        (project.read("empty"), project.read("doc.md")),
        ("3\n".to_owned(), page)
    );

    Project::document(&[&fence("sh", "true\n{{#include s.sh}}")])
        .file("s.sh", "true\n\nfalse\n")
        .run("-l sh --scripts")
        .fails_with("s.sh:3");
}

#[test]
fn an_include_that_cannot_be_followed_makes_a_selected_block_invalid() {
    for (path, cause) in [
        ("missing", "there is no file missing"),
        ("circle", "it includes itself"),
        ("../outside", "outside the project"),
        ("link", "outside the project"),
        ("fifo", "not a regular file"),
        ("s:name", "no part named `name`"),
        ("s:7:8", "no lines from 7 on"),
        ("open", "open:2: the command is still incomplete"),
    ] {
        let project = Project::document(&[&include(path), &fence("sh", "true")])
            .file("circle", "{{#include ./circle}}\n")
            .file("../outside", "$ echo private\n")
            .file("open", "$ true\n$ echo '\n")
            .file("s", "$ true\n");
        project.bash("ln -s ../outside link; mkfifo fifo").passes();
        project.run("doc.md").refuses(cause).omits("private");
        project.run("-l sh --scripts doc.md").passes();
    }
}

#[test]
fn includes_that_multiply_have_a_limit() {
    let project = Project::document(&[&include("0")]).file("40", "x".repeat(10_000));
    for level in 0..40 {
        project.write(
            &level.to_string(),
            format!("{{{{#include {}}}}}\n", level + 1).repeat(2),
        );
    }
    project.run("doc.md").refuses("which is the limit");
}

#[test]
fn an_included_program_is_the_file_of_the_page() {
    Project::document(&[
        &fence("sh", "--8<-- \"one.sh:2\""),
        &console("$ sh main.sh\none"),
        "\n{* __two__.sh ln[2] *}\n\n",
        &console("$ sh main.sh\ntwo\nthree"),
    ])
    .file("one.sh", "exit 1\necho one\n")
    .file("__two__.sh", "echo two\r\necho three\r\n")
    .run("--workdir temp --match exact --page-files include=main.sh")
    .passes();
}

#[test]
fn documents_that_share_a_file_update_it_together() {
    let parts = "ANCHOR: a\n$ seq 2\n0\nANCHOR_END: a\nANCHOR: b\n$ echo b\n0\nANCHOR_END: b\n";
    let project = Project::new()
        .file("a.md", include("s:a"))
        .file(
            "b.md",
            [include("s:b"), include("./s:a"), include("s:b")].concat(),
        )
        .file("s", parts);
    project.run("--update --match exact").passes();
    assert_eq!(
        project.read("s"),
        parts.replacen('0', "1\n2", 1).replace('0', "b")
    );
}

#[test]
fn no_update_passes_at_the_cost_of_another_step() {
    let page = |value| format!("{}{}", console(&format!("$ v={value}")), include("s"));
    let session = "$ echo $v\nold\n";
    for (first, second, cause) in [
        (page("old"), page("new"), "another step passes"),
        (
            page("new") + &page("old"),
            console("$ true"),
            "another step passes",
        ),
        (page("new"), page("old"), "updated for another document"),
        (page("new"), page("newer"), "not updated"),
    ] {
        let project = Project::new().file("a.md", first).file("b.md", second);
        project.file("s", session).run("--update").fails_with(cause);
    }
}

#[test]
fn an_update_leaves_a_file_whose_lines_must_not_move_or_that_has_changed() {
    for (session, other, cause) in [
        ("$ seq 2\n0\n$ true\n", "s:3", "names by number"),
        (
            "$ echo '# new' >>s; echo 1\n0\n",
            "t",
            "changed during the run",
        ),
    ] {
        let project = Project::new()
            .file("a.md", include("s"))
            .file("b.md", include(other))
            .file("s", session)
            .file("t", "$ true\n");
        project.run("--update --match exact").fails_with(cause);
        assert!(project.read("s").starts_with(session));
    }
}

#[test]
fn the_baseline_and_filters_tell_two_includes_of_a_file_apart() {
    let page = |first, second| {
        let case = |name, value| {
            format!(
                "# {name}\n{}{}",
                console(&format!("$ v={value}")),
                include("s")
            )
        };
        case("One", first) + &case("Two", second)
    };
    let project = Project::document(&[&page("b", "a")]).file("s", "$ echo $v\na\n");
    project.run("--cases 1 doc.md:13").passes();
    project
        .run("--cases 1 doc.md:6")
        .fails_with("s:1, included at line 6");
    project
        .run("--cases 1 --failed")
        .fails_with("s:1")
        .omits("Two");
    project.run("--baseline known --write-baseline").passes();
    project.run("--baseline known").passes();
    project.write("doc.md", page("b", "b"));
    project.run("--baseline known").fails_with(MISMATCH);
}

#[test]
fn an_update_writes_no_output_over_the_input_of_its_command() {
    let page = console("$ tr a-z A-Z <./greet.sh\n{{#include greet.sh}}");
    let project = Project::new()
        .file("a.md", page)
        .file("greet.sh", "echo hi\n");
    project.run("--update").fails_with("may be its input");
    assert_eq!(project.read("greet.sh"), "echo hi\n");
}
