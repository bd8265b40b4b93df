//! Output in a fence of its own, `^C` and `lacks`.

use crate::harness::{Project, console, directive, fence};

const FENCES: &str = "--output-language output --match shown";

fn fenced(session: &str, output: &str) -> Project {
    Project::document(&[&console(session), &fence("output", output)])
}

#[test]
fn a_fence_is_compared_with_all_commands_of_its_block() {
    let session = "$ echo one\n$ true\n$ echo two";
    let outcome = fenced(session, "one\ntwo").run(&format!("{FENCES} --format json"));
    assert_eq!(outcome.passes().json()["summary"]["compared"], 3);
    for wrong in ["two", "one", "two\none"] {
        fenced(session, wrong)
            .run(FENCES)
            .fails_with("the output is not as the document says");
    }
}

#[test]
fn each_block_starts_with_no_output() {
    let first = console("$ echo one\n$ echo two") + &fence("output", "one\ntwo");
    Project::document(&[&first, &first, &console("$ echo three\nthree")])
        .run(FENCES)
        .passes();
}

#[test]
fn an_earlier_command_may_fail_only_if_the_fence_shows_it() {
    let flags = format!("{FENCES} --tolerate status");
    let session = "$ echo fatal:; (exit 128)\n$ echo done";
    fenced(session, "fatal:\ndone").run(&flags).passes();
    fenced(session, "fatal:\ndone")
        .run(FENCES)
        .fails_with("--tolerate 'status@echo *'");
    for output in ["done", "..."] {
        fenced(session, output)
            .run(&flags)
            .fails_with("failed with status 128")
            .says("doc.md:2");
    }
    fenced("$ false\n$ echo done", "done")
        .run(&flags)
        .fails_with("failed with status 1");
}

#[test]
fn a_fence_is_not_updated_after_a_command_of_its_block_has_failed() {
    let project = fenced("$ echo oops; false\n$ echo new", "old");
    project
        .run(&format!("{FENCES} --update --keep-going"))
        .fails_with("failed with status 1");
    assert!(project.read("doc.md").contains("output\nold\n"));
}

#[test]
fn a_shown_ctrl_c_interrupts_the_command() {
    let server = "$ sh -c 'trap \"echo bye; exit 3\" INT; echo up; while :; do sleep 0.05; done'";
    Project::session(&format!("$ v=kept\n{server}\nup\n^C\nbye\n$ echo $v\nkept"))
        .run("--match shown")
        .passes();
    Project::session("$ sleep 600\n^C").run("").passes();
    fenced(&format!("$ echo first\n{server}"), "first\nup\n^C\nbye")
        .run(FENCES)
        .passes();
    for wrong in ["down\n^C\nbye", "up\n^C\nciao"] {
        Project::session(&format!("{server}\n{wrong}"))
            .run("--match shown")
            .fails_with("the output is not as the document says");
    }
}

#[test]
fn a_ctrl_c_excuses_no_command_that_failed_before_it() {
    Project::session("$ sh -c 'sleep 0.1; exit 3'\n^C")
        .run("")
        .fails_with("status 3");
}

#[test]
fn lacks_looks_at_the_last_command_alone() {
    let lacks = directive("lacks\nsecret");
    let hidden = directive("setup\necho secret");
    Project::document(&[&console("$ echo secret\n$ echo safe"), &hidden, &lacks])
        .run("")
        .passes();
    Project::document(&[
        &console("$ echo safe; echo a secret b\nsafe"),
        &lacks,
        &console("$ true"),
    ])
    .run("")
    .fails_with("`secret` is in: a secret b")
    .says("2 passed, 1 failed");
    let skipped = directive("run requires=no-such-tool") + &console("$ no-such-tool");
    Project::document(&[&console("$ echo safe"), &skipped, &lacks])
        .run("")
        .passes()
        .says("1 passed, 2 skipped");
}

#[test]
fn an_output_fence_is_compared_past_data_and_its_own_heading_but_not_past_a_program() {
    let page = |between: &str| {
        Project::document(&[&console("$ echo real"), between, &fence("output", "42")])
    };
    for between in [&fence("json", "{}"), "### Output\n\n"] {
        page(between).run("").fails_with("- 42");
    }
    let python = page(&fence("python", "print(42)"));
    python.run("--update").passes().says("is not compared");
    assert!(python.read("doc.md").contains("\n42\n"));
    page(&console("no prompt")).run("").fails_with("--scripts");
}
