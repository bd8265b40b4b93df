//! Flags, the environment and the rc file.

use crate::harness::{Project, console, output};

fn partly_checked() -> Project {
    Project::session("$ seq 2\n1")
}

#[test]
fn a_flag_wins_over_the_environment_which_wins_over_the_rc_file() {
    let project = partly_checked().file(".shimdocrc", "SHIMDOC_MATCH=exact\n");
    project.run("").fails_with("the output is not");
    let project = project.env("SHIMDOC_MATCH", "head");
    project.run("").passes();
    project.run("--match exact").fails_with("the output is not");
}

#[test]
fn a_switch_can_be_turned_off() {
    let project = Project::session("$ tool").file(".shimdocrc", "SHIMDOC_SANDBOX=true");
    project.run("").violates("tool");
    project.run("--no-sandbox").passes();
}

#[test]
fn the_rc_file_is_found_above_and_its_paths_start_there() {
    let project = Project::new()
        .file(".git/HEAD", "")
        .file(".shimdocrc", "SHIMDOC_BIN_DIR=bin")
        .script("bin/app", "echo hi");
    let project = project.file(
        "docs/a.md",
        console("$ app\nhi\n$ echo ${SHIMDOC_BIN_DIR-private}\nprivate"),
    );
    output(project.command("").current_dir(project.path("docs"))).passes();
}

#[test]
fn the_search_ends_at_the_repository() {
    partly_checked()
        .file(".git/HEAD", "")
        .file("../.shimdocrc", "SHIMDOC_MATCH=exact")
        .run("")
        .passes();
}

#[test]
fn the_rc_file_is_never_executed() {
    let project = Project::session("$ echo \"$A\"\n$(touch ran)")
        .file(".shimdocrc", "SHIMDOC_ENV=A=$(touch ran)");
    project.run("").passes();
    assert!(!project.exists("ran"));
}

#[test]
fn the_rc_file_reads_as_people_save_it() {
    for text in [
        "\u{feff}SHIMDOC_MATCH=exact\r\n",
        "\n# note\nexport SHIMDOC_MATCH = \"Exact\"  # why\n\n",
    ] {
        partly_checked()
            .file(".shimdocrc", text)
            .run("")
            .fails_with("the output is not");
    }
}

#[test]
fn all_errors_come_at_once() {
    let project = Project::session("$ echo 'open")
        .file(".shimdocrc", "SHIMDOC_SANDBX=true\nSHIMDOC_JOBS=0\nwords\n");
    let outcome = project.run("--match exakt --timeout soon");
    outcome
        .refuses(".shimdocrc:1")
        .complains("SHIMDOC_SANDBOX")
        .complains(".shimdocrc:2")
        .complains(".shimdocrc:3");
    outcome
        .complains("`exact`")
        .complains("`soon`")
        .complains("doc.md:2");
}

#[test]
fn a_misspelled_flag_or_variable_is_refused() {
    partly_checked().run("--sandbx").refuses("--sandbox");
    partly_checked()
        .env("SHIMDOC_SANDBX", "true")
        .run("")
        .refuses("SHIMDOC_SANDBOX");
}

#[test]
fn what_acts_on_the_world_is_only_a_flag() {
    for line in [
        "SHIMDOC_UPDATE=true",
        "SHIMDOC_RECORD=curl",
        "SHIMDOC_SANDBOX_AUDIT=true",
    ] {
        partly_checked()
            .file(".shimdocrc", line)
            .run("")
            .refuses("command line");
    }
}

#[test]
fn a_tilde_is_the_home_directory_wherever_a_path_is_set() {
    let project = || Project::new().script("../home/bin/app", "echo hi");
    let session = console("$ app\nhi");
    let from_rc = project().file(".shimdocrc", "SHIMDOC_BIN_DIR=~/bin");
    from_rc
        .file("doc.md", &session)
        .run("--workdir temp")
        .passes();
    project()
        .file("doc.md", &session)
        .run("--bin-dir=~/bin")
        .passes();
    let set = format!("<!-- shimdoc set bin-dir=~/bin workdir=~ -->\n{session}");
    project().file("doc.md", set).run("").passes();
}
