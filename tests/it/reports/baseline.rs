//! Known failures: `--baseline` and `--write-baseline`.

use crate::harness::{Project, console, directive, fence};

const USE: &str = "--baseline known.txt";
const WRITE: &str = "--baseline known.txt --write-baseline";

/// A file of format 1, which every later version must open.
const SAMPLE: &str = r#"# shimdoc baseline, format 1
"doc.md" command "echo \"one\"" 2 mismatch
"doc.md" command "false" 1 status
"doc.md" link "gone.md" 1 other
"#;

const SAMPLE_2: &str = r#"# shimdoc baseline, format 2
"doc.md" command "echo \"one\"" 1 mismatch 0a06ce48f8ae
"doc.md" command "false" 1 status 3bac2943591e
"doc.md" command "true" 1 not_run 694db0507945
"doc.md" link "gone.md" 1 other 21756295c58d
"#;

fn sample_document() -> String {
    console("$ echo \"one\"\none\n$ echo \"one\"\nuno\n$ false\n$ true") + "[a](gone.md)\n"
}

#[test]
fn the_stored_format_is_written_and_read() {
    let project = Project::document(&[&sample_document()]);
    project
        .run(WRITE)
        .passes()
        .says("wrote known.txt, with 3 known failures");
    assert_eq!(project.read("known.txt"), SAMPLE_2);
    project.run(USE).passes().says("1 passed, 4 known");
    project.write(
        "known.txt",
        format!("\u{feff}{}", SAMPLE.replace('\n', "\r\n")),
    );
    project.write(
        "doc.md",
        format!("A new paragraph.\n\n{}", sample_document()),
    );
    project
        .run(USE)
        .passes()
        .says("1 passed, 4 known")
        .omits("warning");
}

#[test]
fn a_known_failure_and_what_it_left_not_run_are_skipped() {
    let project = Project::document(&[&sample_document()]).file("known.txt", SAMPLE);
    let report = project.run(&format!("{USE} --format json")).passes().json();
    let counts =
        ["passed", "failed", "skipped", "not_run", "known"].map(|key| &report["summary"][key]);
    assert_eq!(counts, [1, 0, 4, 0, 4]);
    let steps = &report["documents"][0]["steps"];
    assert_eq!(
        steps[2]["reason"],
        "a known failure: the command failed with status 1"
    );
    assert_eq!(steps[3]["reason"], "not run after a known failure");
}

#[test]
fn another_occurrence_or_kind_is_a_new_failure() {
    let project = Project::session("$ sh tool.sh\nright").file("tool.sh", "echo wrong");
    project.run(&format!("{WRITE} --sandbox")).passes();
    project.write("tool.sh", "echo wrong; curl x || true");
    project.run(&format!("{USE} --sandbox")).violates("curl");
    project.write("tool.sh", "echo wrong");
    project.write(
        "doc.md",
        console("$ sh tool.sh\nright\n$ sh tool.sh\nright"),
    );
    project
        .run(USE)
        .fails_with("doc.md:4")
        .says("1 failed, 1 known");
}

#[test]
fn an_entry_that_passes_or_is_gone_is_a_warning() {
    let project = Project::session("$ echo a\nb\n$ echo c\nd").file("old.md", console("$ false"));
    project.run(WRITE).passes();
    project.write(
        "doc.md",
        console("$ echo() { builtin echo b; }\n$ echo a\nb"),
    );
    std::fs::remove_file(project.path("old.md")).unwrap();
    project
        .run(USE)
        .passes()
        .says("warning: doc.md:3: the known failure at known.txt:2 passes now")
        .says("the known failure at known.txt:3 has changed, or is gone")
        .says("warning: known.txt:4: the document old.md is gone");
    project
        .run(&format!("{USE} --strict"))
        .fails_with("passes now");
    project.run(&format!("{WRITE} --strict")).passes();
    assert_eq!(project.read("known.txt"), "# shimdoc baseline, format 2\n");
}

#[test]
fn a_run_leaves_alone_the_entries_of_what_it_did_not_check() {
    let cases = [
        "## a\n",
        &console("$ false"),
        "## b\n",
        &console("$ false"),
        "[a](gone.md)\n",
    ];
    let project = Project::document(&cases)
        .file("other.md", console("$ false"))
        .env("SHIMDOC_CASES", "2");
    project.run(WRITE).passes();
    let whole = project.read("known.txt");
    for part in ["other.md", "doc.md:6", "--no-links", "links", "--shard 1/2"] {
        project.run(&format!("{USE} --strict {part}")).passes();
        project.run(&format!("{WRITE} {part}")).passes();
        assert_eq!(project.read("known.txt"), whole, "{part}");
    }
}

#[test]
fn a_command_in_a_script_keeps_its_number_when_an_earlier_one_is_mended() {
    let script = console("true\ntest -e flag");
    let project = Project::document(&[&script, &directive("setup\nrm -f flag"), &script]);
    project
        .run(&format!("{WRITE} --scripts --keep-going"))
        .passes();
    project.write("flag", "");
    project
        .run(&format!("{USE} --scripts"))
        .passes()
        .says("1 passed, 1 known")
        .says("passes now");
}

#[test]
fn paths_start_at_the_baseline() {
    let project = Project::new().file("docs/a.md", console("$ false"));
    project
        .run("--baseline ci/known.txt --write-baseline")
        .passes();
    assert!(project.read("ci/known.txt").contains("\"../docs/a.md\""));
    project
        .bash("cd docs; $BINARY --baseline ../ci/known.txt")
        .passes()
        .says("1 known");
}

#[test]
fn a_known_failure_stops_a_chain_but_not_a_fast_failing_run() {
    let project = Project::session("$ false").file("z.md", console("$ true"));
    project.run(WRITE).passes();
    project
        .run(&format!("{USE} --fail-fast -j1"))
        .passes()
        .says("ok: 1 passed, 1 known");
    project
        .run(&format!("{USE} --chain"))
        .fails_with("keeps it from running");
    project.run(&format!("{WRITE} --chain")).passes();
    project
        .run(&format!("{USE} --chain"))
        .passes()
        .says("ok: 0 passed, 2 known");
}

#[test]
fn a_baseline_that_cannot_be_used_is_refused_and_kept() {
    let project = Project::session("$ touch ran; false");
    project.run("--write-baseline").refuses("needs --baseline");
    project.run(USE).refuses("known.txt does not exist");
    for (text, message) in [
        ("# Notes\n".to_owned(), "known.txt:1: this is no baseline"),
        (
            SAMPLE.replace("format 1", "format 3"),
            "known.txt:1: this baseline has format 3",
        ),
        (
            format!("{SAMPLE}doc.md\n"),
            "known.txt:5: this entry is damaged",
        ),
        (
            format!("<<<<<<< HEAD\n{SAMPLE}"),
            "known.txt:1: this baseline has a merge conflict",
        ),
    ] {
        project.write("known.txt", &text);
        project.run(USE).refuses(message);
        project.run(WRITE).refuses(message);
        assert_eq!(project.read("known.txt"), text);
    }
    assert!(!project.exists("ran"));
}

#[test]
fn a_baseline_that_cannot_be_saved_is_no_green_run() {
    let project = Project::session("$ false").file("file", "");
    project
        .run("--baseline file/known.txt --write-baseline")
        .exits(2)
        .says("failed:")
        .complains("cannot create the directory of the baseline");
}

#[test]
fn an_interrupted_run_writes_no_baseline() {
    let project = Project::session("$ echo a\nb\n$ kill -TERM $(cat pid); sleep 60");
    project
        .bash(&format!("echo $$ >pid; exec $BINARY {WRITE}"))
        .exits(143);
    assert!(!project.exists("known.txt"));
}

#[test]
fn an_entry_covers_only_the_text_that_the_page_had() {
    let fenced = |output| console("$ false\n$ true") + &fence("output", output);
    let script = |last| directive("run") + &console(&format!("false\n{last}"));
    let checked = |text| console("$ true") + &directive("check-file doc.md") + &fence("text", text);
    for (old, new) in [
        (console("$ echo a\nb"), console("$ echo a\nc")),
        (console("$ false"), console("$ false\n$ true")),
        (
            console("$ false\n$ echo a\na"),
            console("$ false\n$ echo a\nb"),
        ),
        (fenced("a"), fenced("b")),
        (script("true"), script("echo")),
        (checked("a"), checked("b")),
    ] {
        let project = Project::document(&[&old]);
        project.run(WRITE).passes();
        project.write("doc.md", format!("Prose.\n\n{old}").replace('\n', "\r\n"));
        project.run(USE).passes().omits("warning");
        project.write("doc.md", &new);
        project.run(USE).exits(1);
    }
}

#[test]
fn an_entry_of_format_1_fits_any_text_until_it_is_written_again() {
    let project =
        Project::document(&[&sample_document().replace("uno", "eins")]).file("known.txt", SAMPLE);
    project.run(USE).passes();
    project.run(WRITE).passes();
    project.write("doc.md", sample_document());
    project.run(USE).exits(1);
}

#[test]
fn a_violation_is_known_only_for_the_commands_that_were_refused() {
    let many = "for n in 1 2 3 4 5 6 7 8 9 10 11; do curl $n; done\n";
    let project = Project::session("$ sh run").file("run", many);
    project.run(&format!("{WRITE} --sandbox")).passes();
    project.run(&format!("{USE} --sandbox")).passes();
    project.write("run", format!("{many}git push"));
    project.run(&format!("{USE} --sandbox")).violates("git");
}

#[test]
fn what_is_invalid_can_be_known_as_it_is() {
    let page = console("$ echo 'open") + &console("$ echo a\na");
    let project = Project::document(&[&page])
        .file("odd.md", directive("rnu") + &console("$ touch ran"))
        .file("binary.md", b"\xff\xfe\xff");
    project.run("").exits(2);
    project.run(WRITE).passes();
    project.run(USE).passes().says("1 passed, 3 known");
    assert!(!project.exists("ran"));
    project.write("doc.md", page.replace("\na\n", "\nb\n"));
    project.run(USE).exits(1);
    project.run(&format!("{USE} --update")).passes();
    project.write("doc.md", page.clone() + &console("$ echo \"new"));
    project.run(USE).refuses("doc.md:");
    project.write("doc.md", &page);
    project.write("odd.md", directive("rnu") + &console("$ true"));
    project.run(USE).refuses("odd.md:1");
}

#[test]
fn a_known_failure_does_not_cover_a_crash_another_subcommand_or_another_case() {
    let shared = directive("teardown\nsh $TESTDIR/run")
        + "## a\n"
        + &console("$ touch a")
        + "## b\n"
        + &console("$ true");
    let mocked = directive("mock\n$ git fetch") + &console("$ git fetch; sh $TESTDIR/run");
    for (page, old, new) in [
        (console("$ sh $TESTDIR/run"), "exit 1", "exit 139"),
        (mocked, "git status", "git push"),
        (shared, "test ! -e a", "false"),
    ] {
        let project = Project::document(&[&page]).file("run", old);
        project.run(&format!("{WRITE} --cases 2")).passes();
        project.run(&format!("{USE} --cases 2")).passes();
        project.write("run", new);
        project.run(&format!("{USE} --cases 2")).exits(1);
    }
}
