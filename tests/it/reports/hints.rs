//! What a report proposes, and how it stays short.

use crate::harness::{Project, console};

#[test]
fn steps_that_were_not_run_name_keep_going() {
    let project = Project::session("$ false\n$ echo one\none");
    project
        .run("")
        .exits(1)
        .says("left 1 step not run; --keep-going");
    project.run("--keep-going").exits(1).omits("--keep-going");
}

#[test]
fn a_baseline_that_leaves_no_comparison_says_so() {
    let project = Project::session("$ false\n$ echo one\none");
    let flags = "--baseline known --write-baseline";
    let warning = "no output is compared and passes";
    project.run(flags).says(warning).says("--keep-going");
    project.run(&format!("{flags} --keep-going")).omits(warning);
}

#[test]
fn signs_of_a_terminal_name_tty() {
    for session in [
        "$ tty\n/dev/pts/...",
        "$ echo 60\n[###  ] 60%",
        "$ echo a\n│ a │",
        "$ printf 'a\\nb\\n'\na  b",
        "$ [ -t 1 ] && echo yes\nyes",
    ] {
        Project::session(session)
            .run("")
            .exits(1)
            .says("--tty gives it one");
    }
    Project::session("$ echo a\nb")
        .run("")
        .exits(1)
        .omits("--tty");
    Project::session("$ echo a\n│ a │")
        .run("--tty")
        .exits(1)
        .omits("--tty");
}

#[test]
fn a_missing_bin_dir_is_named_where_a_program_is_missing() {
    let hint = "the --bin-dir target/debug does not exist";
    for (session, flags) in [("$ tool", "--sandbox"), ("$ kettle", "")] {
        let run = Project::session(session).run(&format!("--bin-dir target/debug {flags}"));
        run.exits(1).says(hint);
    }
    Project::session("$ false")
        .run("--bin-dir target/debug")
        .exits(1)
        .omits(hint);
}

#[test]
fn a_cram_test_with_another_indent_names_the_flag() {
    let project = Project::new().file("old.t", "    $ echo hot\n    hot\n");
    project.run("old.t").exits(1).says("--cram-indent 4");
    project.run("old.t --cram-indent 4").passes();
}

#[test]
fn characters_that_look_alike_are_spelt_out() {
    for (printed, shown, note) in [
        ("café", "cafe\u{301}", r"has `e\u{301}`, and `\u{e9}` came"),
        ("pass", "p\u{430}ss", r"has `\u{430}`, and `a` came"),
        ("a-b", "a\u{2013}b", r"has `\u{2013}`, and `-` came"),
        ("it\\'s", "it\u{2019}s", r"has `\u{2019}`"),
    ] {
        let session = format!("$ echo {printed}\n{shown}");
        Project::session(&session).run("").exits(1).says(note);
    }
    Project::session("$ echo é\nè")
        .run("")
        .exits(1)
        .omits("look alike");
}

#[test]
fn failures_with_one_error_line_are_grouped_over_all_documents() {
    let mut project = Project::new();
    for number in 0..30 {
        let session = format!("$ sh -c 'echo \"fatal: cold\"; exit 9' {number}\nboiled");
        project = project.file(&format!("{number}.md"), console(&session));
    }
    let run = project.run("");
    run.exits(1)
        .says("failed with: fatal: cold")
        .says("19 more failures");
    assert_eq!(run.stdout.matches("-->").count(), 1);
    assert_eq!(project.run("-v").stdout.matches("-->").count(), 30);
}

#[test]
fn only_the_first_of_many_failures_are_explained() {
    let blocks = String::from_iter((0..100).map(|number| console(&format!("$ echo {number}\nx"))));
    let project = Project::document(&[&blocks]);
    let run = project.run("--report junit=r.xml");
    run.exits(1)
        .says("75 failures in brief")
        .says("65 more failures");
    assert_eq!(run.stdout.matches("-->").count(), 25);
    assert_eq!(project.read("r.xml").matches("<failure").count(), 100);
}
