//! `--chain`: documents as the chapters of one session.

use crate::harness::{Project, console, directive};

fn book() -> Project {
    Project::new()
        .file(
            "1.md",
            directive("mock\n$ tool\nmocked") + &console("$ name=Sam; mkdir work; cd work"),
        )
        .file(
            "2.md",
            console("$ echo $name ${PWD##*/} $TESTFILE\nSam work 2.md\n$ tool\nmocked"),
        )
        .env("SHIMDOC_WORKDIR", "temp")
}

#[test]
fn chapters_share_the_shell_the_directory_and_the_mocks() {
    book().run("--chain").passes().says("3 passed (2 documents");
    book().run("").fails_with("FAIL 2.md");
    book().run("--chain 2.md 1.md").fails_with("FAIL 2.md");
}

#[test]
fn a_later_chapter_can_check_the_calls_of_an_earlier_mock() {
    let project = book().file("3.md", directive("calls tool\ntool"));
    project.run("--chain").passes().says("4 passed");
}

#[test]
fn a_chapter_of_only_scaffolding_runs() {
    let project = Project::new()
        .file("1.md", directive("setup\nname=Sam"))
        .file("2.md", console("$ echo $name\nSam"));
    project.run("--chain").passes();
}

#[test]
fn hooks_run_once_even_if_a_chapter_stops_the_chain() {
    let project = Project::new()
        .file("up.sh", "echo up >>log")
        .file("down.sh", "echo down >>log")
        .file("1.md", console("$ echo 1 >>log; test ! -e stop"))
        .file("2.md", console("$ echo 2 >>log"));
    let flags = "--chain --setup up.sh --teardown down.sh";
    project.run(flags).passes();
    assert_eq!(project.read("log"), "up\n1\n2\ndown\n");
    project.bash("rm log; touch stop").passes();
    project.run(flags).fails_with("1 failed, 1 not run");
    assert_eq!(project.read("log"), "up\n1\ndown\n");
}

#[test]
fn a_chain_runs_whole_in_one_shard() {
    book()
        .run("--chain --shard 1/2")
        .passes()
        .says("2 documents");
    book()
        .run("--chain --shard 2/2")
        .exits(4)
        .says("a chain runs whole in shard 1");
}

#[test]
fn a_filter_keeps_the_chapters_before_its_match() {
    let project = book().file("3.md", console("$ false"));
    project.run("--chain -k 2.md").passes().says("2 documents");
}

#[test]
fn update_rewrites_each_chapter() {
    let project = book().file(
        "3.md",
        console("$ echo $name\nold") + &directive("calls tool\ntool"),
    );
    project.run("--chain --update").passes().says("1 updated");
    assert!(project.read("3.md").contains("\nSam\n"));
}

#[test]
fn a_later_chapter_cannot_change_the_shell() {
    let project = book().file("3.md", directive("set shell=dash") + &console("$ true"));
    project
        .run("--chain")
        .refuses("1.md and 3.md differ in `shell`");
}

#[test]
fn named_cases_keep_their_own_shell() {
    let cases = directive("set cases=1") + "# fresh\n" + &console("$ echo ${name-unset}\nunset");
    book()
        .file("1b.md", cases)
        .run("--chain")
        .passes()
        .says("3 documents");
}

#[test]
fn no_chapter_is_moved_into_the_real_project_by_another() {
    let second = console("$ touch marker");
    for (first, own) in [("workdir=doc", ""), ("workdir=here", "workdir=temp")] {
        let project = Project::new()
            .file("1.md", directive(&format!("set {first}")))
            .file("2.md", directive(&format!("set {own}")) + &second);
        project
            .run("--chain --workdir temp")
            .refuses("differ in `workdir`");
        assert!(!project.exists("marker"));
    }
}

#[test]
fn a_chapters_variables_and_allowed_commands_are_its_own() {
    let first =
        directive("set env=MODE=a env=ONLY=1 allow=tool") + &console("$ tool $MODE\nreal a");
    let project = Project::new()
        .file("1.md", first)
        .file(
            "2.md",
            console("$ echo $MODE ${ONLY-unset}\nrun unset\n$ tool"),
        )
        .file(
            "3.md",
            directive("set env=MODE=c allow=tool") + &console("$ tool $MODE\nreal c"),
        );
    let outcome = project.run("--chain --sandbox --keep-going --env MODE=run");
    outcome
        .violates("tool")
        .says("2.md:4")
        .says("failed: 3 passed, 1 failed");
}

#[test]
fn failed_runs_the_chapters_that_a_failure_kept_from_running() {
    let project = Project::new()
        .file("1.md", console("$ test -e mended"))
        .file("2.md", console("$ false"));
    project.run("--chain").exits(1);
    project.write("mended", "");
    project.run("--chain --failed").fails_with("2.md:2");
}

#[test]
fn each_section_of_the_rc_file_has_a_chain_of_its_own() {
    let sets = |name| console(&format!("$ echo \"[$who]\"; who={name}\n[]"));
    let reads = |name| console(&format!("$ echo $who\n{name}"));
    let project = Project::new()
        .file(
            ".shimdocrc",
            "[a]\nSHIMDOC_CHAIN=true\n[b]\nSHIMDOC_CHAIN=true\n",
        )
        .file("a/1.md", sets("a"))
        .file("a/2.md", reads("a"))
        .file("b/1.md", sets("b"))
        .file("b/2.md", reads("b"))
        .file("c.md", sets("c"));
    for flags in ["", "--shard 1/2", "-k b/2"] {
        project.run(flags).passes();
    }
}
