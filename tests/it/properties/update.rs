//! `--update` with any output, in any container.

use bstr::ByteSlice;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::{for_all, tricky_bytes};
use crate::harness::Project;

/// What comes before the block, what starts each of its lines, and its two fences.
const CONTAINERS: [(&str, &str, &str, &str); 10] = [
    ("", "", "```console", "```"),
    ("", "", "~~~console", "~~~"),
    ("", "  ", "```console", "```"),
    ("- item\n\n", "  ", "```console", "```"),
    ("1. item\n\n   - inner\n\n", "     ", "```console", "```"),
    ("", "> ", "```console", "```"),
    ("- item\n\n", "  > ", "```console", "```"),
    ("", "    ", "", ""),
    ("!!! note\n\n", "    ", "```console", "```"),
    ("<details>\n\n", "", "```console", "```"),
];

fn part(index: usize, container: usize, old: &str) -> String {
    let session = format!("$ cat {index}\n{old}$ echo {index}\n{index}");
    let Some((before, prefix, opening, closing)) = CONTAINERS.get(container) else {
        return format!(
            "# Part\n\n```console\n$ cat {index}\n```\n<!-- shimdoc output\n{old}-->\n\n"
        );
    };
    let block = format!("{opening}\n{session}\n{closing}");
    format!(
        "# Part\n\n{before}{}\n",
        block
            .lines()
            .flat_map(|line| [prefix, line, "\n"])
            .collect::<String>()
    )
}

fn commands(report: &serde_json::Value) -> Vec<&serde_json::Value> {
    let steps = report["documents"][0]["steps"].as_array().unwrap();
    steps.iter().map(|step| &step["command"]).collect()
}

/// A document in which the command of part N prints the file N.
fn project(parts: &[(usize, &str, Vec<u8>)], ending: &str) -> Project {
    let project = Project::new();
    let mut text = String::new();
    for (index, (container, old, output)) in parts.iter().enumerate() {
        text += &part(index, *container, old);
        project.write(&index.to_string(), output);
    }
    project.file("doc.md", text.replace('\n', ending))
}

#[test]
fn an_updated_document_has_the_same_commands_passes_and_stays_as_it_is() {
    let olds = select(&["old\n", "a\n...\nold\n", "old\nb\n"][..]);
    let parts = prop::collection::vec((0..=CONTAINERS.len(), olds, tricky_bytes()), 1..25);
    let endings = select(&["\n", "\r\n"][..]);
    let modes = select(&["exact", "head"][..]);
    for_all(40, (parts, endings, modes), |(parts, ending, mode)| {
        let project = project(&parts, ending);
        let flags = format!("--run-code-blocks --format json --match {mode}");
        let before = project.run(&format!("{flags} --update")).passes().json();
        let updated = project.read("doc.md");
        let after = project.run(&flags).passes().json();
        assert_eq!(commands(&after), commands(&before));
        project.run(&format!("{flags} --update")).passes();
        assert_eq!(project.read("doc.md"), updated);
        assert!(!updated.replace(ending, "").contains(['\r', '\n']));
    });
}

/// `output` with a word in one of its lines: in place of what could read as a wildcard, or in
/// front.
fn changed(output: &[u8], which: Index) -> Vec<u8> {
    let mut lines: Vec<_> = output.split_str("\n").map(<[u8]>::to_vec).collect();
    let index = which.index(lines.len());
    let line = &mut lines[index];
    *line = if line.iter().any(u8::is_ascii_control) {
        // A terminal would hide a word in front of a carriage return.
        b"CHANGED".to_vec()
    } else if line.contains_str("...") {
        line.replacen("...", "CHANGED", 1)
    } else {
        bstr::concat([b"CHANGED", &line[..]])
    };
    bstr::join("\n", lines)
}

#[test]
fn after_an_update_a_change_to_any_line_of_the_output_fails() {
    let parts = prop::collection::vec((0..=CONTAINERS.len(), Just("old\n"), tricky_bytes()), 1..25);
    for_all(20, (parts, any::<Index>()), |(parts, which)| {
        let project = project(&parts, "\n");
        let flags = "--run-code-blocks --format json --match exact";
        project.run(&format!("{flags} --update")).passes();
        for (index, (.., output)) in parts.iter().enumerate() {
            project.write(&index.to_string(), changed(output, which));
        }
        let report = project.run(flags).exits(1).json();
        assert_eq!(report["summary"]["failed"], parts.len());
    });
}
