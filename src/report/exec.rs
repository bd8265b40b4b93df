//! The report of `shimdoc exec`. It goes to standard error, since standard output is the command's.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::exec_tests::test_of;
use super::style::{self, FAILURE, WARNING, headline, paint};
use super::{console, coverage, ending, failure};
use crate::coverage::RunCoverage;
use crate::diagnostic::wording::{counted, from_here};
use crate::run::Failure;
use crate::sandbox::Layers;
use crate::sandbox::calls::CallFinding;
use crate::sandbox::runners::TestName;

/// How many lines one cause takes for tests, and for calls outside them.
const MOST_TESTS: usize = 30;
const MOST_CALLS: usize = 5;

pub(crate) struct ExecReport<'a> {
    pub(crate) failures: &'a [Failure],
    pub(crate) warnings: &'a [String],
    pub(crate) layers: &'a Layers,
    /// The file, and how many calls went into it.
    pub(crate) recorded: Option<(PathBuf, usize)>,
    /// What `--sandbox-audit` found, if it was asked for.
    pub(crate) audited: Option<&'a BTreeSet<String>>,
    pub(crate) coverage: Option<&'a RunCoverage>,
}

pub(crate) fn print(report: &ExecReport) {
    let mut text = failures(report.failures);
    for warning in report.warnings {
        text += &format!("{} {}\n", paint(WARNING, "warning:"), headline(warning));
    }
    if let Some((path, calls)) = &report.recorded {
        let calls = counted(*calls, "call");
        text += &format!(
            "note: recorded {calls} in {}\n",
            style::path(from_here(path))
        );
    }
    if let Some(names) = report.audited {
        text += "note: to run this command in the sandbox, put this in .shimdocrc:\n";
        text += &format!("{}\n", ending::allow_setting(names));
    }
    for line in report.coverage.into_iter().flat_map(coverage::notes) {
        text += &format!("{line}\n");
    }
    text += &format!("sandbox: {}\n", ending::layers(report.layers));
    if !report.failures.is_empty() {
        let count = counted(report.failures.len(), "error");
        text += &format!("{} {count} in the sandbox", paint(FAILURE, "failed:"));
        let tests = BTreeSet::from_iter(report.failures.iter().filter_map(test_of));
        if !tests.is_empty() {
            text += &format!(", from {}", counted(tests.len(), "test"));
        }
        text.push('\n');
    }
    console::err(&text);
}

/// A suite may make one call a thousand times. Each cause is explained once, and then takes a line
/// for each test, or for each of the first few calls that belong to none.
fn failures(failures: &[Failure]) -> String {
    let mut groups: Vec<(String, Vec<&Failure>)> = Vec::new();
    for failure in failures {
        let mut cause = failure::title(failure);
        if let Failure::Call(CallFinding::Unmatched(unmatched)) = failure {
            cause += unmatched.rule.split(' ').next().unwrap_or_default();
        }
        match groups.iter_mut().find(|(known, _)| *known == cause) {
            Some((_, group)) => group.push(failure),
            None => groups.push((cause, vec![failure])),
        }
    }
    let mut text = String::new();
    for (_, group) in groups {
        text += &format!("\n{}", failure::render_alone(group[0]));
        if group.len() > 1 || test_of(group[0]).is_some() {
            text += &places(&group);
        }
    }
    if !text.is_empty() {
        text.push('\n');
    }
    text
}

fn places(group: &[&Failure]) -> String {
    let mut tests: BTreeMap<&TestName, Vec<&Failure>> = BTreeMap::new();
    let mut others = Vec::new();
    for &failure in group {
        match test_of(failure) {
            Some(test) => tests.entry(test).or_default().push(failure),
            None => others.push(failure),
        }
    }
    let mut text = String::new();
    for (test, calls) in tests.iter().take(MOST_TESTS) {
        text += &format!("  in {}: {}", test_title(test), call(calls[0]));
        if calls.len() > 1 {
            text += &format!(", and {}", counted(calls.len() - 1, "other call"));
        }
        text.push('\n');
    }
    if let more @ 1.. = tests.len().saturating_sub(MOST_TESTS) {
        text += &format!(
            "  … in {}; --report lists all\n",
            counted(more, "more test")
        );
    }
    // The first of all is on the screen already.
    others.retain(|failure| !std::ptr::eq(*failure, group[0]));
    for failure in others.iter().take(MOST_CALLS) {
        text += &format!("  also: {}\n", call(failure));
    }
    if let more @ 1.. = others.len().saturating_sub(MOST_CALLS) {
        text += &format!("  … {}; --report lists all\n", counted(more, "more call"));
    }
    text
}

fn test_title(test: &TestName) -> String {
    let name = headline(&test.name);
    let Some(file) = &test.file else {
        return format!("\"{name}\"");
    };
    let line = test.line.map(|line| format!(":{line}")).unwrap_or_default();
    format!(
        "\"{name}\" ({}{line})",
        style::path(from_here(Path::new(file)))
    )
}

fn call(failure: &Failure) -> String {
    let (call, caller) = match failure {
        Failure::Call(CallFinding::Violation(one)) => (&one.call, &one.caller),
        Failure::Call(CallFinding::Unmatched(one)) => (&one.call, &one.caller),
        Failure::Call(CallFinding::Failed(one)) if !one.notes.is_empty() => {
            (&one.notes[0].1, &None)
        }
        _ => return failure::title(failure),
    };
    match caller {
        Some(caller) => format!("{}, called by `{}`", headline(call), headline(caller)),
        None => headline(call),
    }
}
