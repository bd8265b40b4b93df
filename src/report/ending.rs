//! The end of a report: what was in force, what went unchecked, what to try next, and the counts.

use std::path::{Path, PathBuf};

use super::style::{self, FAILURE, SUCCESS, WARNING, paint, visible};
use super::summary::Checks;
use super::{Counts, Outcome, Summary, console};
use crate::diagnostic::Diagnostic;
use crate::diagnostic::wording::{counted, duration, from_here};
use crate::link::SkipReason;
use crate::sandbox::Layers;
use crate::settings::table::key_of;

const MOST_CURES: usize = 5;
const MOST_NAMES: usize = 5;
/// With fewer failures, each one's own hint is still in sight.
const MANY_FAILURES: usize = 3;

/// The notes and the last line.
pub(crate) fn render(summary: &Summary) -> String {
    let mut text = String::new();
    for line in notes(summary) {
        text += &line;
        text.push('\n');
    }
    text + &conclusion(summary)
}

pub(crate) fn notes(summary: &Summary) -> Vec<String> {
    let mut lines = sandbox_notes(summary);
    lines.extend(file_notes(summary));
    lines.extend(unchecked_notes(summary));
    for warning in &summary.warnings {
        lines.push(console::worded(WARNING, "warning:", warning));
    }
    lines.extend(advice(summary));
    if let Some(line) = audit_line(summary) {
        lines.push("note: to run these documents in the sandbox, put this in .shimdocrc:".into());
        lines.push(line);
    }
    for error in &summary.errors {
        lines.push(console::worded(FAILURE, "error:", error));
    }
    if summary.fails_by_warning() {
        lines.push(format!("error: {STRICT_FAILURE}"));
    }
    let unmatched = &summary.request.unmatched;
    if summary.outcome() != Outcome::NothingRan && !unmatched.is_empty() {
        let names = visible(unmatched.join(", "));
        lines.push(format!("note: no case or document matches {names}"));
    }
    if let Some(cause) = emptiness(summary) {
        let hint = emptiness_hint(summary);
        lines.push(format!("error: {cause}; {hint}--allow-empty accepts that"));
    }
    lines.extend(summary.coverage.iter().flat_map(super::coverage::notes));
    if summary.cases != Counts::default() {
        lines.push(format!("cases: {}", statuses(summary.cases)));
    }
    lines
}

fn sandbox_notes(summary: &Summary) -> Vec<String> {
    let mut lines = Vec::new();
    for usage in &summary.layers {
        let scope = if summary.layers.len() > 1 {
            format!(" in {}", counted(usage.documents, "document"))
        } else {
            String::new()
        };
        lines.push(format!("sandbox{scope}: {}", layers(&usage.layers)));
    }
    for path in &summary.sandboxed_by_document {
        lines.push(format!("note: {} turns the sandbox on", style::path(path)));
    }
    for (path, names) in &summary.allowed_by_document {
        let names = visible(names.join(", "));
        lines.push(format!("note: {} allows {names}", style::path(path)));
    }
    lines
}

pub(super) fn layers(layers: &Layers) -> String {
    let mut names = Vec::new();
    if layers.audit {
        names.push("an audit, which runs the real commands");
    } else if layers.stubs {
        names.push("stubs");
    }
    if layers.guard {
        names.push("guard");
    }
    if layers.machine {
        names.push("throwaway machine");
    } else if layers.private_network {
        names.push("private network");
    }
    if layers.confined_writes {
        names.push("confined writes");
    }
    let is_off = names.is_empty();
    let mut text = if is_off {
        "off".to_owned()
    } else {
        names.join(", ")
    };
    if layers.stubs && !layers.guard {
        let why = layers
            .guard_obstacle
            .as_deref()
            .unwrap_or("it was turned off");
        text += &format!("; no guard ({why})");
    }
    match &layers.modes_obstacle {
        // The cause is that of the missing guard.
        Some(_) if layers.stubs => text += "; modes and times were not confined",
        Some(why) => text += &format!("; modes and times were not confined ({why})"),
        None => {}
    }
    if let Some(why) = &layers.owners_obstacle {
        text += &format!("; the owners of files were not enforced ({why})");
    }
    if let Some(why) = &layers.writes_obstacle {
        text += &format!("; writes were not confined ({why})");
    }
    match &layers.network_obstacle {
        Some(why) => text += &format!("; the network was open ({why})"),
        None if !layers.private_network && !is_off => text += "; the network was open",
        None => {}
    }
    text
}

/// The files that the run read or wrote besides the documents.
fn file_notes(summary: &Summary) -> Vec<String> {
    let mut lines = Vec::new();
    for path in &summary.replayed {
        lines.push(format!("note: replayed {}", style::path(path)));
    }
    for (path, calls) in &summary.recorded {
        let calls = counted(*calls, "call");
        lines.push(format!("note: recorded {calls} in {}", style::path(path)));
    }
    if summary.request.records && summary.recorded.is_empty() {
        lines.push("note: nothing was recorded".to_owned());
    }
    if let Some(baseline) = &summary.written_baseline {
        let path = style::path(from_here(&baseline.path));
        let entries = counted(baseline.entries, "known failure");
        lines.push(format!("note: wrote {path}, with {entries}"));
        let proved = summary.counts.proved;
        if summary.was_meant_to_run && proved.compared + proved.others == 0 {
            lines.push(format!(
                "{} no output is compared and passes, so a green run with this baseline says nothing of it",
                paint(WARNING, "warning:")
            ));
        }
    }
    lines
}

fn unchecked_notes(summary: &Summary) -> Vec<String> {
    let mut lines = Vec::new();
    for (selector, &count) in &summary.request.unselected {
        let sessions = counted(count, "session");
        let flag = visible(selector.flag());
        let them = if count == 1 { "it" } else { "them" };
        lines.push(format!(
            "note: {sessions} not selected; {flag} would run {them}"
        ));
    }
    lines.extend(hidden_documents(&summary.request.hidden));
    if summary.left_output_unchecked > 0 {
        let commands = counted(summary.left_output_unchecked, "command");
        lines.push(format!(
            "note: {commands} left output unchecked; --match exact checks it all"
        ));
    }
    let mut total = 0;
    let mut reasons = Vec::new();
    for (reason, &count) in &summary.skipped_links {
        if *reason == SkipReason::External {
            let links = counted(count, "external link");
            lines.push(format!("note: {links} not checked; --online fetches them"));
        } else {
            total += count;
            reasons.push(format!("{count} {}", reason.label()));
        }
    }
    if total > 0 {
        let links = counted(total, "link");
        lines.push(format!(
            "note: {links} skipped: {}; -v lists them",
            reasons.join(", ")
        ));
    }
    lines
}

/// The first few by name, and how many more there are.
pub(crate) fn some_paths<'a>(mut paths: impl Iterator<Item = &'a Path>) -> String {
    let mut names = Vec::from_iter(paths.by_ref().take(MOST_NAMES).map(style::path));
    if let more @ 1.. = paths.count() {
        names.push(format!("{more} more"));
    }
    names.join(", ")
}

pub(crate) fn hidden_documents(hidden: &[PathBuf]) -> Option<String> {
    if hidden.is_empty() {
        return None;
    }
    let names = some_paths(hidden.iter().map(PathBuf::as_path));
    Some(format!(
        "note: hidden documents were left out ({names}); name the path to read them"
    ))
}

fn advice(summary: &Summary) -> Vec<String> {
    let mut lines = Vec::new();
    if summary.revisable > 0 {
        lines.push(
            "help: if the new output is right, --update writes it, and --review asks about each change".to_owned(),
        );
    }
    if summary.unwritten_statuses > 0 {
        let commands = counted(summary.unwritten_statuses, "command");
        lines.push(format!(
            "help: {commands} not updated, because the exit status differs; --update-status writes that too"
        ));
    }
    if summary.stopped > 0 && (summary.counts.failed > 0 || summary.written_baseline.is_some()) {
        let steps = counted(summary.stopped, "step");
        lines.push(format!(
            "help: a failure left {steps} not run; --keep-going goes on after one"
        ));
    }
    if summary.cases.failed > 0 && summary.cases.passed > 0 {
        lines.push("help: --failed runs only the cases that failed".to_owned());
    }
    if summary.counts.failed < MANY_FAILURES {
        return lines;
    }
    if !summary.request.has_baseline {
        lines.push(
            "help: to accept today's failures and catch new ones, use --baseline FILE --write-baseline".to_owned(),
        );
    }
    let cures = summary.cures.ranked();
    if !cures.is_empty() {
        lines.push("help: these settings would cure the most failures:".to_owned());
    }
    for cure in cures.iter().take(MOST_CURES) {
        lines.push(format!("{:>6}  {}", cure.failures, visible(cure.flag)));
    }
    lines
}

/// The setting that `--sandbox-audit` proposes.
pub(crate) fn audit_line(summary: &Summary) -> Option<String> {
    summary.audited.as_ref().map(allow_setting)
}

pub(super) fn allow_setting<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    let names: Vec<_> = names.into_iter().map(visible).collect();
    format!("{}={}", key_of("sandbox-allow"), names.join(","))
}

/// Why the run counts as empty, if it does.
pub(crate) fn emptiness(summary: &Summary) -> Option<String> {
    if summary.outcome() != Outcome::NothingRan || summary.was_interrupted {
        return None;
    }
    let unmatched = visible(summary.request.unmatched.join(", "));
    let cause = match &summary.request.filter {
        _ if !unmatched.is_empty() => {
            return Some(format!("no case or document matches {unmatched}"));
        }
        Some(filter) if summary.documents == 0 && filter == "--failed" => {
            "no case or document matches --failed: nothing here failed last time"
        }
        Some(filter) if summary.documents == 0 => {
            return Some(format!("no case or document matches {}", visible(filter)));
        }
        _ if summary.documents == 0 => "no documents were found",
        _ if summary.counts.passed > 0 => "no command ran",
        _ => "nothing was checked",
    };
    Some(cause.to_owned())
}

/// Nothing, where a note or the cause itself says what to do.
fn emptiness_hint(summary: &Summary) -> &'static str {
    if !summary.request.unselected.is_empty() || summary.request.filter.is_some() {
        ""
    } else if summary.documents == 0 || !summary.request.unmatched.is_empty() {
        "a directory stands for its Markdown files, --include adds others, and "
    } else {
        "`shimdoc list` shows each block, and "
    }
}

const STRICT_FAILURE: &str = "under --strict, a warning fails the run";

/// What fails the run although no step may have failed.
pub(super) fn run_failures(summary: &Summary) -> Vec<Diagnostic> {
    let cause = if summary.was_interrupted {
        Some("interrupted".to_owned())
    } else if summary.fails_by_warning() {
        Some(STRICT_FAILURE.to_owned())
    } else {
        emptiness(summary)
    };
    let errors = summary.errors.iter().cloned();
    errors.chain(cause.map(Diagnostic::new)).collect()
}

/// "3 passed, 1 failed".
pub(super) fn statuses(counts: Counts) -> String {
    let mut text = format!("{} passed", counts.passed);
    if counts.updated > 0 {
        text += &format!(" ({} updated)", counts.updated);
    }
    for (count, word) in [
        (counts.failed, "failed"),
        (counts.known, "known"),
        (counts.skipped - counts.known, "skipped"),
        (counts.not_run, "not run"),
    ] {
        if count > 0 {
            text += &format!(", {count} {word}");
        }
    }
    text
}

/// What passed, since a command that only ran proves less than one whose output matched.
fn strengths(passed: Checks) -> String {
    let parts = [
        (
            passed.compared,
            counted(passed.compared, "command") + " compared",
        ),
        (passed.only_ran, format!("{} only ran", passed.only_ran)),
        (passed.others, counted(passed.others, "other check")),
        (passed.links, counted(passed.links, "link")),
    ];
    let parts = Vec::from_iter(
        parts
            .into_iter()
            .filter(|(count, _)| *count > 0)
            .map(|(_, text)| text),
    );
    if parts.is_empty() {
        return String::new();
    }
    format!("; passed: {}", parts.join(", "))
}

fn conclusion(summary: &Summary) -> String {
    let word = match summary.outcome() {
        _ if summary.was_interrupted => paint(WARNING, "interrupted:"),
        Outcome::Passed => paint(SUCCESS, "ok:"),
        Outcome::NothingRan if summary.is_empty() => paint(WARNING, "empty:"),
        Outcome::Failed | Outcome::NothingRan => paint(FAILURE, "failed:"),
    };
    format!(
        "{word} {} ({}, {}{})\n",
        statuses(summary.counts),
        counted(summary.documents, "document"),
        duration(summary.duration),
        strengths(summary.counts.proved)
    )
}
