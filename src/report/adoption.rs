//! What `adopt` says: its progress, the gate, where the pages look wrong, and what keeps the rest
//! from passing.

use std::collections::BTreeMap;

use super::causes::Cause;
use super::style::{ACTUAL, EXPECTED, FAILURE, SUCCESS, WARNING, headline, paint, visible};
use super::{Counts, failure};
use crate::diagnostic::wording::counted;
use crate::expect::{DiffLine, Side, reads_as_error};
use crate::plan::Kind;
use crate::run::{Failure, Status, StepResult};
use crate::sandbox::calls::{CallFinding, Reason, Violation};
use crate::settings::RC_FILE_NAME;

const MOST_PLACES: usize = 10;
const MOST_CAUSES: usize = 5;
/// What these print is more likely the author's machine than a mistake, so they are listed last.
const ABOUT_MACHINE: &str = "ls pwd whoami id uname hostname which date du df env";
const MISSING_FILE: [&str; 5] = [
    "no such file",
    "not exist",
    "cannot open",
    "can't open",
    "could not open",
];

pub(crate) struct Adoption<'a> {
    /// The baseline's name. Nothing, if there is no gate.
    pub(crate) written: Option<&'a str>,
    pub(crate) gate_paths: &'a [std::path::PathBuf],
    pub(crate) counts: Counts,
    /// With their failures, but for the known links and blocks.
    pub(crate) steps: Vec<StepResult>,
    /// The project's programs for which an installed one stands in.
    pub(crate) installed: Vec<String>,
    pub(crate) trades: Vec<Trade>,
    pub(crate) is_verbose: bool,
}

/// Settings under which more commands of a page pass, but not all that do now.
pub(crate) struct Trade {
    pub(crate) page: std::path::PathBuf,
    pub(crate) settings: String,
    pub(crate) gain: usize,
}

pub(crate) fn progress(what: &str, pages: usize, matched: Option<usize>) -> String {
    let so_far = matched.map(|count| format!("; {count} compared and passed so far"));
    format!(
        "{what} ({}{})\n",
        counted(pages, "page"),
        so_far.unwrap_or_default()
    )
}

/// Whether the command seems to have failed for want of a file.
pub(crate) fn misses_file(step: &StepResult) -> bool {
    let output = String::from_utf8_lossy(&step.output).to_lowercase();
    MISSING_FILE.iter().any(|words| output.contains(words))
}

pub(crate) fn violation(step: &StepResult) -> Option<&Violation> {
    step.failures().iter().find_map(|failure| match failure {
        Failure::Call(CallFinding::Violation(violation)) => Some(&**violation),
        _ => None,
    })
}

pub(crate) fn ending(adoption: &Adoption) -> String {
    let failed = adoption
        .steps
        .iter()
        .filter(|step| step.has_failed() || step.is_known);
    let (mut wrong, mut others): (Vec<_>, Vec<_>) = failed.partition(|step| looks_wrong(step));
    // Once there is a gate, it has each invalid block as known.
    others.retain(|step| step.kind != Kind::Block || adoption.written.is_none());
    // After a command that broke, other output is no surprise.
    let mut first_breaks = BTreeMap::new();
    for step in &others {
        first_breaks.entry(&step.file).or_insert(step.line);
    }
    let is_after_break = |step: &StepResult| {
        first_breaks
            .get(&step.file)
            .is_some_and(|line| *line < step.line)
    };
    wrong.sort_by_key(|step| {
        (
            step.is_known,
            shows_machine(step) || is_after_break(step),
            differences(step).count(),
        )
    });
    let most = |usual| {
        if adoption.is_verbose {
            usize::MAX
        } else {
            usual
        }
    };
    places(&wrong, most(MOST_PLACES))
        + &causes(&others, most(MOST_CAUSES))
        + "\n"
        + &conclusion(adoption)
}

/// Whether the page is at fault, and not what surrounds its commands.
fn looks_wrong(step: &StepResult) -> bool {
    let is_mismatch = |failure: &Failure| failure.kind() == "mismatch";
    let has_error = reads_as_error(&String::from_utf8_lossy(&step.output));
    step.is_known || step.failures().iter().all(is_mismatch) && !has_error
}

fn shows_machine(step: &StepResult) -> bool {
    let program = step.label.split_whitespace().next().unwrap_or_default();
    ABOUT_MACHINE.split(' ').any(|name| name == program)
}

fn places(wrong: &[&StepResult], most: usize) -> String {
    if wrong.is_empty() {
        return String::new();
    }
    let mut text = format!(
        "\n{} in {}:\n",
        paint(WARNING, "The pages look wrong"),
        counted(wrong.len(), "place")
    );
    for step in wrong.iter().take(most) {
        text += &format!("  {}: {}\n", failure::place(step), headline(&step.label));
        if let Status::Skipped(reason) = &step.status {
            text += &format!("      {}\n", headline(reason));
        }
        for (side, style, mark) in [(Side::Expected, EXPECTED, '-'), (Side::Actual, ACTUAL, '+')] {
            let mut own = differences(step)
                .filter(|(own, _)| *own == side)
                .map(|(_, line)| line);
            let text_line = own.clone().find(|line| !line.trim_ascii().is_empty());
            if let Some(line) = text_line.or(own.next().map(|_| &b"(an empty line)"[..])) {
                text += &format!(
                    "      {}\n",
                    paint(style, format_args!("{mark} {}", visible(line)))
                );
            }
        }
    }
    if let more @ 1.. = wrong.len().saturating_sub(most) {
        text += &format!("  … {more} more, which the baseline lists\n");
    }
    text
}

fn differences(step: &StepResult) -> impl Iterator<Item = (Side, &[u8])> + Clone {
    let lines = step.failures().iter().flat_map(|failure| match failure {
        Failure::Mismatch { diff, .. } => &diff.lines[..],
        _ => &[],
    });
    lines.filter_map(|line| match line {
        DiffLine::Text(side, text) if *side != Side::Both => Some((*side, &text[..])),
        _ => None,
    })
}

fn causes(failed: &[&StepResult], most: usize) -> String {
    let mut groups: BTreeMap<(String, String), Vec<&StepResult>> = BTreeMap::new();
    for step in failed {
        groups.entry(cause_and_cure(step)).or_default().push(step);
    }
    let mut groups = Vec::from_iter(groups);
    groups.sort_by_key(|(_, steps)| std::cmp::Reverse(steps.len()));
    let mut text = String::new();
    if !groups.is_empty() {
        text += &format!("\n{}:\n", paint(WARNING, "The largest causes that remain"));
    }
    for ((cause, cure), steps) in groups.iter().take(most) {
        let first = failure::place(steps[0]);
        text += &format!(
            "{:>6}  {cause} (first at {first})\n        cure: {}\n",
            steps.len(),
            visible(cure)
        );
    }
    text
}

fn cause_and_cure(step: &StepResult) -> (String, String) {
    let cause = Cause::of(step);
    let description = cause
        .as_ref()
        .map_or_else(|| failure::step_title(step), Cause::description);
    let flag = cause.and_then(Cause::cure);
    let cure = match (violation(step), step.failures().first()) {
        (Some(violation), _) if violation.reason == Reason::NotInstalled => {
            "build or install it, or mock it"
        }
        (Some(_), _) => {
            "mock it, or leave it out with --skip-command; --sandbox-allow runs it for real"
        }
        _ if flag.is_some() => flag.as_deref().unwrap_or_default(),
        (None, _) if misses_file(step) => {
            let cause = "a file or directory is missing, which the page neither shows nor makes";
            return (
                cause.to_owned(),
                "make it in a script for --setup, or with a `file` directive".to_owned(),
            );
        }
        (_, Some(Failure::Timeout(_))) => {
            "give it more with --timeout, or leave it out with --skip-command"
        }
        _ if step.kind == Kind::Block => "mend the page there",
        _ if step.kind == Kind::Script => {
            "prepare for it in a script for --setup, or give its block a `skip` directive"
        }
        _ => "prepare for it in a script for --setup, or leave it out with --skip-command",
    };
    (description, cure.to_owned())
}

fn conclusion(adoption: &Adoption) -> String {
    let Some(baseline) = adoption.written else {
        let cause = if adoption.steps.is_empty() {
            "no block holds commands with their output; `shimdoc list` shows each"
        } else {
            "no command's output was compared and passed"
        };
        return format!(
            "{} {cause}, so there is no gate, and nothing was written\n",
            paint(FAILURE, "error:")
        );
    };
    let mut text = String::new();
    for name in &adoption.installed {
        text += &format!(
            "note: the project's files have no built `{}`, so the installed one is tested\n",
            visible(name)
        );
    }
    let mut trades = Vec::from_iter(&adoption.trades);
    trades.sort_by_key(|trade| std::cmp::Reverse(trade.gain));
    for trade in trades.into_iter().take(MOST_CAUSES) {
        text += &format!(
            "note: {} would pass {} with {}, which was not kept because it also loses a comparison\n",
            super::style::path(&trade.page),
            counted(trade.gain, "more command"),
            visible(&trade.settings)
        );
    }
    let counts = adoption.counts;
    let paths = String::from_iter(
        adoption
            .gate_paths
            .iter()
            .map(|path| format!(" {}", super::style::path(path))),
    );
    text + &format!(
        "{} {} now compared with the pages, {} more only run, and {} known.\n\
         Commit {RC_FILE_NAME} and {}, and run `shimdoc{paths}` in CI.\n",
        paint(SUCCESS, "ok:"),
        counted(counts.proved.compared, "command"),
        counts.proved.only_ran,
        counted(counts.known, "failure"),
        visible(baseline),
    )
}
