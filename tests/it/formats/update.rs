//! `--update` with any output, wherever each markup can have it.

use proptest::prelude::*;
use proptest::sample::select;

use super::steps;
use crate::harness::Project;
use crate::properties::{for_all, tricky_bytes};

/// What stands before a session, what starts each of its lines, and what stands after it.
#[derive(Debug, Clone, Copy)]
struct Place(&'static str, &'static str, &'static str);

const MDX: &[Place] = &[
    Place("<A>\n```console\n", "", "```\n</A>\n"),
    Place(
        "<A>\n  <B>\n\n      ~~~console\n",
        "      ",
        "      ~~~\n  </B>\n</A>\n",
    ),
    Place(
        "<A>\n    1. > ```console\n",
        "       > ",
        "       > ```\n</A>\n",
    ),
    Place("````mdx-code-block\n```console\n", "", "```\n````\n"),
];
const MYST: &[Place] = &[
    Place("```{code-block} console\n:caption: a\n\n", "", "```\n"),
    Place(":::{code} console\n", "", ":::\n"),
    Place("- ````{note}\n  ```console\n", "  ", "  ```\n  ````\n"),
];
const RST: &[Place] = &[
    Place(".. code:: console\n\n", "   ", ""),
    Place(
        "1. .. code:: console\n      :dedent:\n\n",
        "         ",
        "\n   Text.\n",
    ),
    Place(".. note::\n\n\tText::\n\n", "\t\t", ""),
];
const ASCIIDOC: &[Place] = &[
    Place("[source,console]\n----\n", "", "----\n"),
    Place("====\n```console\n", "", "```\n====\n"),
    Place(
        ":v: a\n[source,console,subs=+attributes,indent=0]\n....\n",
        "  ",
        "....\n",
    ),
    Place("|===\na|\n[,console]\n----\n", "", "----\n|===\n"),
    Place("[source,console]\n", "", ""),
    Place("term:: text\n+\n", " ", ""),
];
const CRAM: &[Place] = &[Place("", "  ", "")];

/// After an update, the document has the same commands, passes, and is left as it is by the next.
fn round_trip(
    name: &str,
    flags: &str,
    places: &'static [Place],
    old_lines: &'static [&'static str],
) {
    let part = (select(places), select(old_lines), tricky_bytes());
    let document = (
        prop::collection::vec(part, 1..30),
        select(&["\n", "\r\n"][..]),
    );
    for_all(15, document, |(parts, ending)| {
        let project = Project::new();
        let mut text = String::new();
        let mut commands = Vec::new();
        for (index, (Place(before, prefix, after), old, output)) in parts.iter().enumerate() {
            project.write(&index.to_string(), output);
            text.push_str(&format!("Text.\n\n{before}"));
            for line in format!("$ cat \"$TESTDIR/{index}\"\n{old}$ echo {index}\n{index}").lines()
            {
                text.push_str(&format!("{prefix}{line}\n"));
            }
            text.push_str(&format!("{after}\n"));
            commands.push(format!("passed cat \"$TESTDIR/{index}\""));
            commands.push(format!("passed echo {index}"));
        }
        project.write(name, text.replace('\n', ending));
        let flags = format!("--run-code-blocks --match exact {flags} {name}");
        project.run(&format!("--update {flags}")).passes();
        let updated = project.read(name);
        assert_eq!(steps(&project, &flags, 0), commands, "{updated}");
        project.run(&format!("--update {flags}")).passes();
        assert_eq!(project.read(name), updated);
        assert!(!updated.replace(ending, "").contains(['\r', '\n']));
    });
}

const OLD: &[&str] = &["", "old\n", "a\n...\nold\n", "old\nb\n"];

#[test]
fn mdx() {
    round_trip("doc.mdx", "", MDX, OLD);
}

#[test]
fn myst() {
    round_trip("doc.md", "--syntax myst", MYST, OLD);
}

#[test]
fn rst() {
    round_trip("doc.rst", "", RST, OLD);
}

#[test]
fn asciidoc() {
    round_trip("doc.adoc", "", ASCIIDOC, OLD);
}

#[test]
fn cram() {
    round_trip("doc.t", "", CRAM, &["", "old\n", "a* (glob)\nold\n"]);
}
