//! Markups other than plain Markdown, from the file to the report.

mod asciidoc;
mod cram;
mod includes;
mod pre;
mod rst;
mod update;

use crate::harness::Project;

/// One document in each markup, with the flags that read it.
const SAME_DOCUMENT: [(&str, &str, &str); 5] = [
    (
        "doc.md",
        "",
        "# Guide\n\n<!-- shimdoc mock\n$ curl -s a\none\n-->\n\n## Fetch\n\n\
         1. Step\n\n   ```console\n   $ curl -s a\n   one\n   $ (exit 3)\n   [3]\n   ```\n\n\
         <!-- shimdoc skip too slow -->\n```console\n$ tool\n```\n\n\
         <!-- shimdoc run -->\n\n    echo two\n\n<!-- shimdoc output\ntwo\n-->\n",
    ),
    (
        "doc.mdx",
        "",
        "# Guide\n\n{/* shimdoc mock\n$ curl -s a\none\n*/}\n\n## Fetch\n\n\
         <Steps>\n  <Step n={1}>\n    ```console\n    $ curl -s a\n    one\n    $ (exit 3)\n    [3]\n    ```\n\
         \x20   {/* shimdoc skip too slow */}\n    ```console\n    $ tool\n    ```\n  </Step>\n</Steps>\n\n\
         {/* shimdoc run */}\n```\necho two\n```\n{/* shimdoc output\ntwo\n*/}\n",
    ),
    (
        "doc.md",
        "--syntax myst",
        "# Guide\n\n<!-- shimdoc mock\n$ curl -s a\none\n-->\n\n## Fetch\n\n\
         ````{note}\n```{code-block} console\n:caption: Step\n\n$ curl -s a\none\n$ (exit 3)\n[3]\n```\n\
         <!-- shimdoc skip too slow -->\n```console\n$ tool\n```\n````\n\n\
         <!-- shimdoc run -->\n:::{code}\necho two\n:::\n<!-- shimdoc output\ntwo\n-->\n",
    ),
    (
        "doc.rst",
        "",
        "Guide\n=====\n\n.. shimdoc mock\n   $ curl -s a\n   one\n\nFetch\n-----\n\n\
         1. Step\n\n   .. code:: console\n\n      $ curl -s a\n      one\n      $ (exit 3)\n      [3]\n\n\
         .. shimdoc skip too slow\n.. code:: console\n\n   $ tool\n\n\
         .. shimdoc run\n\n::\n\n   echo two\n\n.. shimdoc output\n   two\n",
    ),
    (
        "doc.adoc",
        "",
        "= Guide\n\n////\nshimdoc mock\n$ curl -s a\none\n////\n\n== Fetch\n\n\
         . Step\n+\n[source,console]\n----\n$ curl -s a <1>\none\n$ (exit 3)\n[3]\n----\n\n\
         // shimdoc skip too slow\n[,console]\n----\n$ tool\n----\n\n\
         // shimdoc run\n echo two\n\n////\nshimdoc output\ntwo\n////\n",
    ),
];

/// The status and command of each step.
fn steps(project: &Project, flags: &str, status: i32) -> Vec<String> {
    let report = project
        .run(&format!("--format json {flags}"))
        .exits(status)
        .json();
    let steps = report["documents"][0]["steps"].as_array().unwrap();
    let text = |value: &serde_json::Value| value.as_str().unwrap().to_owned();
    steps
        .iter()
        .map(|step| format!("{} {}", text(&step["status"]), text(&step["command"])))
        .collect()
}

#[test]
fn every_reader_gives_the_same_steps() {
    for (name, flags, text) in SAME_DOCUMENT {
        for saved in [
            text.to_owned(),
            format!("\u{feff}{}", text.replace('\n', "\r\n")),
        ] {
            let project = Project::new().file(name, saved);
            assert_eq!(
                steps(
                    &project,
                    &format!("--sandbox --match exact {flags} {name}"),
                    0
                ),
                [
                    "passed curl -s a",
                    "passed (exit 3)",
                    "skipped $ tool",
                    "passed echo two"
                ],
                "{name} {flags}"
            );
        }
    }
}

#[test]
fn every_reader_gives_the_sources_line_and_heading() {
    for (name, flags, text) in SAME_DOCUMENT {
        let line = 1 + text
            .lines()
            .position(|line| line.contains("exit 3"))
            .unwrap();
        Project::new()
            .file(name, text.replace("exit 3", "exit 4"))
            .run(&format!("{flags} {name}"))
            .fails_with(&format!("{name}:{line}, under \"Fetch\""));
    }
}

#[test]
fn every_reader_gives_headings_that_make_cases() {
    for (name, flags, text) in SAME_DOCUMENT {
        Project::new()
            .file(name, text)
            .run(&format!("--cases 2 --format tap {flags} {name}"))
            .passes()
            .says("Guide > Fetch");
    }
}

#[test]
fn a_proposed_mock_is_written_in_the_files_own_syntax() {
    for (name, text, opener) in [
        ("doc.mdx", "```console\n$ curl a\n```\n", "{/* shimdoc mock"),
        (
            "doc.rst",
            ".. code:: console\n\n   $ curl a\n",
            ".. shimdoc mock",
        ),
        ("doc.adoc", "[,console]\n----\n$ curl a\n----\n", "////"),
    ] {
        let project = Project::new().file(name, text);
        project
            .run(&format!("--sandbox {name}"))
            .violates("curl")
            .says(opener)
            .omits("<!--");
    }
}
