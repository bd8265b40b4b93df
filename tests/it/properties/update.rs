//! `--update` with any output, in any container.

use proptest::prelude::*;
use proptest::sample::select;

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

#[test]
fn an_updated_document_has_the_same_commands_passes_and_stays_as_it_is() {
    let parts = (
        0..=CONTAINERS.len(),
        select(&["old\n", "a\n...\nold\n", "old\nb\n"][..]),
        tricky_bytes(),
    );
    let flags = select(&["--match exact", "--match head"][..]);
    for_all(
        40,
        (
            prop::collection::vec(parts, 1..25),
            select(&["\n", "\r\n"][..]),
            flags,
        ),
        |(parts, ending, flags)| {
            let text: String = parts
                .iter()
                .enumerate()
                .map(|(index, (kind, old, _))| part(index, *kind, old))
                .collect();
            let project = Project::new().file("doc.md", text.replace('\n', ending));
            parts
                .iter()
                .enumerate()
                .for_each(|(index, (.., output))| project.write(&index.to_string(), output));
            let run = |more: &str| {
                project.run(&format!("--run-code-blocks --format json {flags} {more}"))
            };
            let commands = |report: serde_json::Value| -> Vec<_> {
                report["documents"][0]["steps"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .map(|step| step["command"].clone())
                    .collect()
            };
            let before = commands(run("--update").passes().json());
            let updated = project.read("doc.md");
            assert_eq!(commands(run("").passes().json()), before);
            run("--update").passes();
            assert_eq!(project.read("doc.md"), updated);
            assert!(!updated.replace(ending, "").contains(['\r', '\n']));
        },
    );
}
