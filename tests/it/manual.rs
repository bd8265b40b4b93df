//! The manual and the examples, run by shimdoc under its own sandbox.

use std::path::Path;

use serde_json::Value;

use crate::harness::{BINARY, Project, REPOSITORY, needs, output};

/// The JSON report of a run that passed. The directory's `.shimdocrc` has the other settings.
fn run_in(directory: &str) -> Value {
    let project = Project::new().without_selection();
    let report = format!("json={}", project.path("report").display());
    let mut command = project.program(BINARY);
    command
        .current_dir(Path::new(REPOSITORY).join(directory))
        // No fake tools: one example calls the real curl, on a loopback server of its own.
        .env("PATH", std::env::var_os("PATH").unwrap())
        .arg("--bin-dir")
        .arg(Path::new(BINARY).parent().unwrap())
        .args(["--report", &report]);
    output(&mut command).passes();
    serde_json::from_str(&project.read("report")).unwrap()
}

fn commands_passed(report: &Value, path: &str) -> usize {
    let documents = report["documents"].as_array().unwrap();
    let document = documents
        .iter()
        .find(|document| document["path"] == path)
        .unwrap();
    let steps = document["steps"].as_array().unwrap().iter();
    steps
        .filter(|step| step["kind"] == "command" && step["status"] == "passed")
        .count()
}

#[test]
fn every_document_of_the_project_passes() {
    needs!("python3", "curl", "node");
    #[cfg(target_os = "linux")]
    crate::harness::needs_layer!("--isolate net,fs");
    let report = run_in(".");
    assert_eq!(report["sandbox"]["stubs"], true);
    assert_eq!(report["unselected_sessions"], 0);
    for path in [
        "README.md",
        "docs/tutorial.md",
        "docs/adopting.md",
        "docs/test-doubles.md",
    ] {
        assert!(commands_passed(&report, path) > 0, "{path}");
    }
    assert!(commands_passed(&report, "examples/tutorial.md") >= 30);
}

#[test]
fn the_git_course_passes_without_a_directive() {
    needs!("git");
    let report = run_in("examples/git-course");
    assert_eq!(commands_passed(&report, "02-looking-back.md"), 4);
    assert!(report["summary"]["compared"].as_u64() >= Some(7));
    for chapter in ["01-recording.md", "02-looking-back.md"] {
        let path = Path::new(REPOSITORY)
            .join("examples/git-course")
            .join(chapter);
        assert!(!std::fs::read_to_string(path).unwrap().contains("<!--"));
    }
}
