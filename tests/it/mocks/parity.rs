//! A mock answers and logs a call in `sh` exactly as the binary does.
//!
//! The mock's own script is called once as it is, and once with a pipe for its input, which always
//! sends the call to the binary.

use proptest::prelude::*;
use proptest::sample::select;

use crate::harness::{Project, console, directive};
use crate::properties::for_all;

/// Texts that mean something to `case`, `printf` or a quote, as they stand in `$'...'`.
#[rustfmt::skip]
const TEXTS: [&str; 20] = [
    "a", "a", "b", "ab", "", " ", "*", "?", "[a]", r"\\", r"\'", "\"", "$x", "%s", "-", "!", r"\t", r"\n", "é", r"\xff",
];

fn text() -> impl Strategy<Value = String> {
    prop::collection::vec(select(&TEXTS[..]), 1..3).prop_map(|texts| texts.concat())
}

/// A word of a rule, and arguments that match it.
fn word() -> impl Strategy<Value = (String, String)> {
    prop_oneof![
        3 => text().prop_map(|text| (format!("$'{text}'"), format!("$'{text}'"))),
        2 => (text(), text(), text()).prop_map(|(start, gap, end)| (format!("$'{start}...{end}'"), format!("$'{start}{gap}{end}'"))),
        1 => prop::collection::vec(text(), 0..3).prop_map(|texts| {
            ("...".to_owned(), texts.iter().map(|text| format!("$'{text}' ")).collect())
        }),
    ]
}

/// A rule, and the arguments of a call that it matches.
fn rule() -> impl Strategy<Value = (String, String)> {
    let line = (
        select(&["", "2> "][..]),
        text(),
        select(&["", r"\0", r"\{workdir}"][..]),
        select(&["", " (no-eol)"][..]),
    );
    let line = line
        .prop_map(|(stream, text, special, end)| format!("{stream}{text}{special} (esc){end}\n"));
    let parts = (
        prop::collection::vec(word(), 0..4),
        prop::collection::vec(line, 0..3),
        0..3,
    );
    parts.prop_map(|(words, lines, status)| {
        let (pattern, arguments): (Vec<_>, Vec<_>) = words.into_iter().unzip();
        (
            format!(
                "$ tool {}\n{}[{status}]\n",
                pattern.join(" "),
                lines.concat()
            ),
            arguments.join(" "),
        )
    })
}

/// Runs all calls with `start` before and `end` after each, and keeps their answers and the log's
/// new records.
fn pass(name: &str, start: &str, end: &str, calls: &[String]) -> String {
    let mut script = format!("mkdir {name}; rm -f \"$root\"/rules-*.*; size=$(wc -c <\"$log\")\n");
    for (index, call) in calls.iter().enumerate() {
        let file = format!("{name}/{index}");
        script += &format!(
            "{{ {start} tool {call} >{file}.out 2>{file}.err; echo $? >{file}.status; }} {end}\n"
        );
    }
    script + &format!("wait; tail -c +$((size + 1)) \"$log\" >{name}.log\n")
}

fn sorted_records(project: &Project, name: &str) -> Vec<Vec<Vec<u8>>> {
    let log = std::fs::read(project.path(name)).unwrap();
    let mut fields = log.split(|byte| *byte == 0).map(<[u8]>::to_vec);
    let mut records = Vec::new();
    loop {
        let mut record: Vec<_> = fields.by_ref().take(6).collect();
        let Some(count) = record.get(5) else {
            records.sort();
            return records;
        };
        let count = str::from_utf8(count).unwrap().parse().unwrap();
        record.extend(fields.by_ref().take(count));
        records.push(record);
    }
}

fn compare(rules: Vec<(String, String)>, in_parallel: bool) {
    let (mut rules, mut calls): (Vec<_>, Vec<_>) = rules.into_iter().unzip();
    // Near misses, which the last rule catches unless another does.
    calls.extend(calls.clone().iter().map(|call| format!("{call} a")));
    calls.extend([590, 600, 601, 5000].map(|length| "x".repeat(length)));
    rules.push("$ tool ... ... ... ... ...\nlast".to_owned());
    let end = if in_parallel { "&" } else { "" };
    let script = [
        "root=${PATH%%/mocks:*}; log=$root/shimdoc-calls\n".to_owned(),
        pass("sh", "", end, &calls),
        pass("binary", ": |", end, &calls),
    ];
    let project = Project::document(&[
        &directive(&format!("mock\n{}", rules.concat())),
        &console("$ . ./calls"),
        // Not every rule gets a call.
        &directive("skip"),
        &console("$ tool"),
    ]);
    let project = project.file("calls", script.concat());
    project.run("").passes();
    let records = sorted_records(&project, "sh.log");
    assert_eq!(records.len(), calls.len());
    // Rules that answer in turn do so in any order, so which call got which is left out in
    // parallel.
    let has_turns = rules.iter().enumerate().any(|(index, rule)| {
        rules[..index]
            .iter()
            .any(|other| other.lines().next() == rule.lines().next())
    });
    if in_parallel && has_turns {
        return;
    }
    assert_eq!(records, sorted_records(&project, "binary.log"));
    project.bash("diff -r sh binary").passes();
    if !in_parallel {
        project.bash("cmp sh.log binary.log").passes();
    }
}

#[test]
fn sh_and_the_binary_give_the_same_answers_and_log() {
    let inputs = (prop::collection::vec(rule(), 1..12), any::<bool>());
    for_all(16, inputs, |(rules, in_parallel)| {
        compare(rules, in_parallel)
    });
}

#[test]
fn a_plain_rule_is_answered_without_the_binary() {
    let session = "$ binary=${PATH%%/mocks:*}/shimdoc; mv $binary $binary.away; tool a 'b c'; mv $binary.away $binary\nplain";
    super::mocked("$ tool a ...\nplain", session)
        .run("")
        .passes();
}
