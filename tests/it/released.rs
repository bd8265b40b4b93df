//! What a released shimdoc wrote must mean the same in every later one.
//!
//! The samples are its own output, so they are never edited. `recording` has that of `*.mocks`
//! format 1, and `reports::baseline` that of the baseline.

use serde_json::Value;

use crate::harness::Project;

const RC_FILE: &str = include_str!("released/shimdocrc");
const DOCUMENT: &str = include_str!("released/doc.md.txt");
const REPORT: &str = include_str!("released/report-1.json");
const RECORDED_DOCUMENT: &str = include_str!("released/recorded.md.txt");
const RECORDING: &str = include_str!("released/format-2.mocks");

fn project(document: &str) -> Project {
    Project::document(&[document])
        .without_selection()
        .file(".shimdocrc", RC_FILE)
}

/// New fields may come, and times and wording may change.
fn assert_keeps(old: &Value, new: &Value, path: &str) {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => {
            for (name, value) in old {
                let path = format!("{path}.{name}");
                assert!(new.contains_key(name), "{path} is gone");
                assert_keeps(value, &new[name], &path);
            }
        }
        (Value::Array(old), Value::Array(new)) => {
            assert_eq!(old.len(), new.len(), "{path}");
            for (index, value) in old.iter().enumerate() {
                assert_keeps(value, &new[index], &format!("{path}[{index}]"));
            }
        }
        (Value::Number(_), Value::Number(_)) if path.ends_with(".duration_ms") => {}
        (Value::String(_), Value::String(_)) if path.ends_with(".message") => {}
        _ => assert_eq!(old, new, "{path}"),
    }
}

#[test]
fn the_json_report_keeps_every_field_of_version_1() {
    let outcome = project(DOCUMENT).run("--format json --sandbox-guard off --isolate none");
    let old = serde_json::from_str(REPORT).unwrap();
    assert_keeps(&old, &outcome.exits(1).json(), "report");
}

#[test]
fn every_setting_of_the_first_rc_file_still_holds() {
    let document = "```console\n$ touch written; echo \"<$OUTSIDE>\"\n<>\n$ curl\n```\n";
    let project = project(document).env("OUTSIDE", "set");
    project.run("").violates("curl").says("1 passed, 1 failed");
    assert!(!project.exists("written"));
}

#[test]
fn a_recording_of_format_2_replays_its_cases_input_and_files() {
    let stored = "doc.md.mocks.files/0880945b50ab1be95aa0733055273980";
    let project = Project::document(&[RECORDED_DOCUMENT])
        .file("doc.md.mocks", RECORDING)
        .file(stored, b"\0\xff");
    project.run("--match exact").passes().says("3 passed");
    project.write(
        "doc.md",
        RECORDED_DOCUMENT.replace("echo sent", "echo other"),
    );
    project.run("").exits(1);
}
