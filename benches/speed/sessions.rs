//! The same sessions in plain bash, shimdoc, cram and scrut.

use crate::Row;
use crate::measure::{Project, SHIMDOC, race};
use crate::work::Work;

pub const COLUMNS: [&str; 6] = [
    "Work",
    "bash",
    "shimdoc",
    "shimdoc on `.t`",
    "cram",
    "scrut",
];

pub fn rows() -> Vec<Row> {
    vec![
        row("One `echo`", Work::builtins(1)),
        row(
            "One `echo`, `--sandbox`",
            Work::builtins(1).with("--sandbox"),
        ),
        row("1,000 builtins", Work::builtins(1000)),
        row(
            "200 external commands, `--sandbox`",
            Work::externals(200).with("--sandbox"),
        ),
        row(
            "100 documents of 10 builtins",
            Work::builtins(10).in_documents(100),
        ),
        row(
            "100 documents of 5 builtins and 5 external commands",
            Work::builtins(5).then(Work::externals(5)).in_documents(100),
        ),
        row(
            "One command with 100,000 expected lines",
            Work::lines(100_000),
        ),
        row("100 mocked calls, `--sandbox`", Work::mocked(100)),
    ]
}

fn row(name: &'static str, work: Work) -> Row {
    Row::new(name, move || {
        let project = Project::new();
        work.write(&project);
        let contenders = vec![
            Some(project.command(SHIMDOC, &work.arguments())),
            Some(project.command(SHIMDOC, "--shell bash --include *.t t")),
            project.peer("cram", "--shell bash t"),
            project.peer("scrut", "test t"),
        ];
        race(work.plain_bash(&project), contenders)
    })
}
