//! The report of `shimdoc exec`. It goes to standard error, since standard output is the command's.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::style::{self, FAILURE, WARNING, headline, paint};
use super::{console, ending, failure};
use crate::diagnostic::wording::{counted, from_here};
use crate::run::Failure;
use crate::sandbox::Layers;
use crate::sandbox::calls::CallFinding;

pub(crate) struct ExecReport<'a> {
    pub(crate) failures: &'a [Failure],
    pub(crate) warnings: &'a [String],
    pub(crate) layers: &'a Layers,
    /// The file, and how many calls went into it.
    pub(crate) recorded: Option<(PathBuf, usize)>,
    /// What `--sandbox-audit` found, if it was asked for.
    pub(crate) audited: Option<&'a BTreeSet<String>>,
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
    text += &format!("sandbox: {}\n", ending::layers(report.layers));
    if !report.failures.is_empty() {
        let count = counted(report.failures.len(), "error");
        text += &format!("{} {count} in the sandbox\n", paint(FAILURE, "failed:"));
    }
    console::err(&text);
}

/// A suite may make one call a thousand times. Each command is explained once, and each other call
/// takes a line.
fn failures(failures: &[Failure]) -> String {
    let mut text = String::new();
    let mut repeats = String::new();
    let mut explained = BTreeSet::new();
    let mut listed = BTreeSet::new();
    for failure in failures {
        let title = failure::title(failure);
        let (call, caller) = match failure {
            Failure::Call(CallFinding::Violation(violation)) => {
                (&violation.call, &violation.caller)
            }
            Failure::Call(CallFinding::Unmatched(unmatched)) => {
                (&unmatched.call, &unmatched.caller)
            }
            _ => {
                text += &format!("\n{}", failure::render_alone(failure));
                continue;
            }
        };
        if !listed.insert((call, caller)) {
            continue;
        }
        if explained.insert(title.clone()) {
            text += &format!("\n{}", failure::render_alone(failure));
            continue;
        }
        repeats += &format!("{} {title}: {}", paint(FAILURE, "error:"), headline(call));
        if let Some(caller) = caller {
            repeats += &format!(", called by `{}`", headline(caller));
        }
        repeats.push('\n');
    }
    for part in [&mut text, &mut repeats] {
        if !part.is_empty() {
            part.push('\n');
        }
    }
    text + &repeats
}
