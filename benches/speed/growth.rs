//! How time and memory grow with ten times the work.

use crate::Row;
use crate::measure::{Project, SHIMDOC, medians, seconds};
use crate::work::{Work, console, numbered};

pub const COLUMNS: [&str; 5] = ["Work", "Time", "At ten times", "Memory", "At ten times"];

const PASSES: i32 = 0;
const FAILS: i32 = 1;

/// An indented block cannot be empty, so this script's new output cannot be written.
const UNWRITABLE: &str =
    "<!-- shimdoc run -->\n```sh\ntrue\n```\n<!-- shimdoc output -->\n\n    old\n";

pub fn rows() -> Vec<Row> {
    let mut rows = passing_rows();
    rows.extend(failing_rows());
    rows
}

fn passing_rows() -> Vec<Row> {
    vec![
        sessions("Builtins: 1,000", 1000, PASSES, Work::builtins),
        sessions("Documents of 100 builtins: 20", 20, PASSES, |size| {
            Work::builtins(100).in_documents(size)
        }),
        sessions("Expected lines: 100,000", 100_000, PASSES, Work::lines),
        sessions("Mocked calls, `--sandbox`: 100", 100, PASSES, Work::mocked),
        page(
            "Rules of 400 lines, each called: 30",
            30,
            PASSES,
            "",
            |size| {
                let call = "$ api get {n}\nitem {n}\n";
                let rule = format!("{call}{}", "more of the answer\n".repeat(400));
                let session = console(&numbered(size, call));
                format!("<!-- shimdoc mock\n{}-->\n{session}", numbered(size, &rule))
            },
        ),
        page(
            "Distinct mocks, each called: 100",
            100,
            PASSES,
            "",
            |size| {
                numbered(size, "<!-- shimdoc mock\n$ tool{n}\nok\n-->\n")
                    + &console(&numbered(size, "$ tool{n}\nok\n"))
            },
        ),
        page("Equal lines after `...`: 3,000", 3000, PASSES, "", |size| {
            let command = format!("yes a | head -n {}; echo b", 2 * size);
            console(&format!("$ {command}\n...\n{}b\n", "a\n".repeat(size)))
        }),
        page("`(re)` lines: 1,000", 1000, PASSES, "", |size| {
            let lines = numbered(size, "\\w+ {n} took \\d+ ms (re)\n");
            console(&format!("$ seq -f 'job %g took 5 ms' {size}\n{lines}"))
        }),
        page(
            "Tolerated lines: 10,000",
            10_000,
            PASSES,
            "--tolerate duration",
            |size| {
                let lines = numbered(size, "job {n} took 12 ms\n");
                console(&format!("$ seq -f 'job %g took 5 ms' {size}\n{lines}"))
            },
        ),
        page("Lines above `^C`: 500,000", 500_000, PASSES, "", |size| {
            console(&format!("$ seq {size}; sleep 60\n...\n{size}\n^C\n"))
        }),
        page(
            "The same in an output fence, half from an earlier command",
            500_000,
            PASSES,
            "--output-language output",
            |size| {
                let half = size / 2;
                let session = format!("$ seq {half}\n$ seq {half} {size}; sleep 60\n");
                format!("{}```output\n...\n{size}\n^C\n```\n", console(&session))
            },
        ),
        page("MB in one line before a prompt: 2", 2, PASSES, "", |size| {
            let session = format!("$ printf '%0{size}000000d'; read -p 'Name? '\n");
            format!("<!-- shimdoc input Name? => Ada -->\n{}", console(&session))
        }),
        page("MB in one line of a server: 2", 2, PASSES, "", |size| {
            let server = format!("printf '%0{size}000000d ready'; sleep 60");
            region("shell/server", &server)
                + &region("shell/server-output", "ready")
                + "<a type=\"shell/stop-server\"></a>\n"
        }),
        row("MB of short lines, recorded: 1", 1, PASSES, recording),
        row("Links on an MkDocs site: 5,000", 5000, PASSES, site),
    ]
}

fn failing_rows() -> Vec<Row> {
    vec![
        sessions("Builtins, a tenth failing: 1,000", 1000, FAILS, |size| {
            Work::builtins(size).failing()
        }),
        sessions(
            "Expected lines, a tenth wrong: 100,000",
            100_000,
            FAILS,
            |size| Work::lines(size).failing(),
        ),
        page("MB of wrong output: 6", 6, FAILS, "", |size| {
            console(&format!("$ yes | head -c {size}000000\nother\n"))
        }),
        page(
            "Blanks in a wrong line: 1,000,000",
            1_000_000,
            FAILS,
            "",
            |size| console(&format!("$ printf 'a%{size}sb'\na... c\n")),
        ),
        page(
            "Digits on both sides of a wrong line: 100,000",
            100_000,
            FAILS,
            "",
            |size| {
                let half = "0".repeat(size / 2);
                console(&format!("$ printf 'a%0{size}db'\na...{half}c\n"))
            },
        ),
        page("Misspelt anchors: 200", 200, FAILS, "", |size| {
            numbered(size, "## Part number {n}\n\n[x](#prat-number-{n})\n\n")
        }),
        page(
            "Updates, one unwritable: 200",
            200,
            FAILS,
            "--update",
            |size| console(&numbered(size, "$ echo {n}\nold\n")) + UNWRITABLE,
        ),
    ]
}

fn region(action: &str, code: &str) -> String {
    format!("<a type=\"{action}\">\n\n```\n{code}\n```\n\n</a>\n\n")
}

fn recording(project: &Project, megabytes: usize) -> String {
    project.write("lines", &"y\n".repeat(megabytes * 500_000));
    project.write("bin/tool", "#!/bin/sh\ncat lines\n");
    project.write("page.md", &console("$ tool >/dev/null\n"));
    "-l console --record tool page.md".to_owned()
}

/// Pages of ten headings, each with a link to another page that works only on the built site.
fn site(project: &Project, links: usize) -> String {
    let pages = links / 10;
    project.write("mkdocs.yml", "site_name: Bench\n");
    for page in 0..pages {
        let next = (page + 1) % pages;
        let section = format!("## Part {{n}}\n\nSee [this](../{next}/#part-{{n}}).\n\n");
        project.write(&format!("docs/{page}.md"), &numbered(10, &section));
    }
    "links".to_owned()
}

fn sessions(name: &'static str, size: usize, status: i32, work: fn(usize) -> Work) -> Row {
    row(name, size, status, move |project, size| {
        let work = work(size);
        work.write(project);
        work.arguments()
    })
}

fn page(
    name: &'static str,
    size: usize,
    status: i32,
    flags: &'static str,
    text: fn(usize) -> String,
) -> Row {
    row(name, size, status, move |project, size| {
        project.write("page.md", &text(size));
        format!("-l console {flags} page.md")
    })
}

/// `write` fills a project, and returns shimdoc's arguments. It does so before every run, since an
/// update changes the page.
fn row(
    name: &'static str,
    size: usize,
    status: i32,
    write: impl Fn(&Project, usize) -> String + 'static,
) -> Row {
    Row::new(name, move || {
        let projects = [Project::new(), Project::new()];
        let prepare = |index: usize| write(&projects[index], [size, 10 * size][index]);
        let times = medians(2, |index| {
            let arguments = prepare(index);
            seconds(&mut projects[index].command(SHIMDOC, &arguments), status)
        });
        let [small, large] = [0, 1].map(|index| projects[index].peak(&prepare(index)));
        vec![
            format!("{:.0} ms", times[0] * 1e3),
            format!("{:.1}x", times[1] / times[0]),
            format!("{small:.0} MiB"),
            format!("{:.1}x", large / small),
        ]
    })
}
