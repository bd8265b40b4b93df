//! The manual and the examples, run by shimdoc under its own sandbox.

use std::path::Path;

use crate::harness::{BINARY, Project, REPOSITORY, needs, output};

/// The JSON report of a run that passed. The repository's `.shimdocrc` has the other settings.
fn run_in_repository() -> serde_json::Value {
    let project = Project::new().without_selection();
    let mut command = project.program(BINARY);
    // No fake tools: one example calls the real curl, on a loopback server of its own.
    command
        .current_dir(REPOSITORY)
        .env("PATH", std::env::var_os("PATH").unwrap());
    command
        .arg("--bin-dir")
        .arg(Path::new(BINARY).parent().unwrap());
    output(
        command
            .arg("--report")
            .arg(format!("json={}", project.path("report").display())),
    )
    .passes();
    serde_json::from_str(&project.read("report")).unwrap()
}

fn page(name: &str) -> String {
    std::fs::read_to_string(Path::new(REPOSITORY).join("docs").join(name)).unwrap()
}

#[test]
fn every_document_of_the_project_passes() {
    needs!("python3", "curl", "node");
    let report = run_in_repository();
    assert_eq!(
        (&report["sandbox"]["stubs"], &report["unselected_sessions"]),
        (&true.into(), &0.into())
    );
    let commands_in = |path: &str| {
        let document = report["documents"]
            .as_array()
            .unwrap()
            .iter()
            .find(|it| it["path"] == path)
            .unwrap();
        let steps = document["steps"].as_array().unwrap();
        steps
            .iter()
            .filter(|step| step["kind"] == "command" && step["status"] == "passed")
            .count()
    };
    assert!(commands_in("README.md") > 0 && commands_in("docs/test-doubles.md") > 0);
    assert!(commands_in("examples/tutorial.md") >= 30);
}

#[test]
fn the_page_of_actions_has_them_all() {
    let page = page("actions.md");
    for name in shimdoc::run::builtin_actions() {
        assert!(page.contains(&format!("`{name}`")), "{name}");
    }
}
