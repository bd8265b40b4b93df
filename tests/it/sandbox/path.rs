//! Commands that change PATH, and commands that are absent from it.

use super::STUBS;
use crate::harness::{Project, console, directive, needs};

const FOLLOW: &str = "--sandbox --path-changes follow --match exact";

#[test]
fn only_a_real_attempt_on_a_readonly_path_fails() {
    for (command, fails) in [
        ("export PATH=/a 2>/dev/null", true),
        ("unset PATH", true),
        (". ./env.sh", true),
        ("echo 'then; PATH=/a'", false),
        (". ./bin/activate", false),
    ] {
        let outcome = Project::session(&format!("$ {command}"))
            .file("env.sh", "PATH=/a")
            .file("bin/activate", "true")
            .run(&format!("{STUBS} --exit any"));
        assert_eq!(
            outcome
                .exits(fails.into())
                .stdout
                .contains("PATH is readonly"),
            fails,
            "{command}"
        );
    }
}

#[test]
fn a_change_that_may_get_past_a_mock_warns() {
    for (command, warns) in [
        ("PATH=$FAKE:$PATH; tool", true),
        ("PATH=$FAKE:$PATH tool", true),
        ("(PATH=$FAKE; tool)", true),
        ("env PATH=$FAKE tool", true),
        (". ./env.sh", true),
        ("export PATH=$FAKE:$PATH", false),
        ("PATH=/nowhere:$PATH; tool", false),
        ("PATH=$PATH:$FAKE; tool", false),
    ] {
        let session = console(&format!("$ {command}\n$ tool\nmocked"));
        let project = Project::document(&[&directive("mock\n$ tool\nmocked"), &session])
            .file("env.sh", "PATH=$FAKE:$PATH; tool");
        let outcome = project.run("");
        assert_eq!(
            outcome.passes().stdout.contains("of its own"),
            warns,
            "{command}\n{outcome}"
        );
        assert_eq!(project.ran("tool"), warns, "{command}");
    }
}

#[test]
fn a_followed_directory_of_the_project_runs_until_it_is_dropped() {
    for shell in ["bash", "sh"] {
        let session = "$ old=$PATH; PATH=$PWD/bin:$PATH\n$ cd /; tool\nown\n$ PATH=$old\n$ tool";
        let project = Project::session(session).script("bin/tool", "echo own");
        project
            .run(&format!("{FOLLOW} --shell {shell}"))
            .violates("tool")
            .says("doc.md:6");
        assert!(!project.ran("tool"));
    }
}

#[test]
fn a_followed_directory_elsewhere_gets_stubs() {
    for change in [
        "PATH=$HOME/bin:$PATH",
        "PATH=$HOME/bin",
        "ln -s ~/bin link; PATH=$PWD/link:$PATH",
    ] {
        let project = Project::session(&format!("$ {change}\n$ other || true"))
            .script("../home/bin/other", ": >ran");
        project
            .run(&format!("{FOLLOW} --sandbox-guard off"))
            .violates("other");
        assert!(!project.exists("ran"), "{change}");
    }
}

#[test]
fn a_followed_directory_supplies_no_network_tool_and_hides_no_mock() {
    let session = console("$ PATH=$PWD/bin:$PATH\n$ tool\nmocked\n$ curl");
    Project::document(&[&directive("mock\n$ tool\nmocked"), &session])
        .script("bin/tool", "")
        .script("bin/curl", "")
        .run(FOLLOW)
        .violates("curl")
        .omits("the output is not");
}

#[test]
fn a_virtual_environments_own_python_runs() {
    needs!("/usr/bin/python3");
    let is_inside = "python -c 'import sys; print(sys.prefix != sys.base_prefix)'\nTrue";
    let session =
        format!("$ . venv/bin/activate && {is_inside}\n$ {is_inside}\n$ deactivate\n$ python3 -V");
    for before in [String::new(), directive("absent activate.csh")] {
        let project = Project::document(&[&before, &console(&session)]);
        project
            .bash("/usr/bin/python3 -m venv --without-pip venv")
            .passes();
        project
            .run(FOLLOW)
            .violates("python3")
            .omits("the output is not")
            .omits("`python`");
    }
}

#[test]
fn an_absent_command_is_found_by_nothing() {
    needs!("which");
    let absent = console(
        "$ command -v tool curl helm || type -p tool || which tool || echo none\nnone\n\
         $ sh -c 'command -v tool; command -v curl; echo none'\nnone\n\
         $ tool 2>/dev/null\n[127]\n$ env helm 2>/dev/null\n[127]\n$ aws\nreal",
    );
    let parts = [
        &console("$ tool\nreal"),
        &directive("absent tool curl helm"),
        &absent,
        &directive("unmock tool"),
        &console("$ tool\nreal"),
        &directive("mock\n$ curl\nmocked"),
        &console("$ curl\nmocked"),
    ];
    for flags in [
        "",
        "--sandbox-allow tool,aws",
        "--sandbox-allow tool,aws --sandbox-guard off",
    ] {
        Project::document(&parts.map(String::as_str))
            .run(&format!("--match exact {flags}"))
            .passes();
    }
}

#[test]
fn an_absent_command_stays_so_when_path_changes() {
    let session = console("$ PATH=$HOME/bin:$FAKE:$PATH\n$ command -v tool\n[1]");
    let project =
        Project::document(&[&directive("absent tool"), &session]).script("../home/bin/tool", "");
    project.run("--match exact").passes();
    project.run(FOLLOW).passes();
}

#[test]
fn a_script_beside_an_absent_command_knows_its_own_place() {
    Project::document(&[
        &directive("absent tool"),
        &console("$ test \"$(aws)\" = $FAKE/aws"),
    ])
    .fake("aws", "echo $0")
    .run("")
    .passes();
}
