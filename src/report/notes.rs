//! The end of a report: what was in force, what went unchecked, and the counts.

use std::path::PathBuf;

use super::style::{self, FAILURE, SUCCESS, WARNING, paint, visible};
use crate::diagnostic::wording::{counted, duration};
use crate::run::event::{Counts, Layers, Summary};
use crate::settings::table::key_of;

pub fn counts(counts: Counts) -> String {
    let Counts {
        passed,
        failed,
        skipped,
        not_run,
        updated,
    } = counts;
    let others = [
        (failed, "failed"),
        (skipped, "skipped"),
        (not_run, "not run"),
        (updated, "updated"),
    ];
    others
        .iter()
        .filter(|(count, _)| *count > 0)
        .fold(format!("{passed} passed"), |text, (count, word)| {
            format!("{text}, {count} {word}")
        })
}

fn layers(layers: &Layers) -> String {
    let named = [
        (layers.stubs && !layers.audit, "stubs"),
        (layers.audit, "an audit, which runs the real commands"),
        (layers.guard, "guard"),
        (layers.private_network, "private network"),
        (layers.confined_writes, "confined writes"),
    ];
    let names: Vec<_> = named
        .iter()
        .filter(|(is_on, _)| *is_on)
        .map(|(_, name)| *name)
        .collect();
    let mut text = if names.is_empty() {
        return "off".to_owned();
    } else {
        names.join(", ")
    };
    if layers.stubs && !layers.guard {
        text += &format!(
            "; no guard ({})",
            layers
                .guard_obstacle
                .as_deref()
                .unwrap_or("it was turned off")
        );
    }
    if !layers.private_network {
        text += "; the network was open";
    }
    text
}

pub fn audit_line(summary: &Summary) -> Option<String> {
    let names: Vec<_> = summary.audited.as_ref()?.iter().map(visible).collect();
    Some(format!("{}={}", key_of("sandbox-allow"), names.join(",")))
}

pub fn emptiness(summary: &Summary) -> Option<&'static str> {
    (summary.exit_status() == 4 && !summary.was_interrupted).then_some(match () {
        () if summary.documents == 0 => "no documents were found",
        () if summary.counts.passed > 0 => "no command ran",
        () => "nothing was checked",
    })
}

pub fn hidden_documents(hidden: &[PathBuf]) -> Option<String> {
    const MOST_NAMES: usize = 5;
    if hidden.is_empty() {
        return None;
    }
    let shown = hidden.iter().take(MOST_NAMES);
    let mut names: Vec<_> = shown.map(|path| style::path(path)).collect();
    if hidden.len() > MOST_NAMES {
        names.push(format!("{} more", hidden.len() - MOST_NAMES));
    }
    Some(format!(
        "note: hidden documents were left out ({}); name the path to read them",
        names.join(", ")
    ))
}

/// What fails the run although no step may have failed.
pub fn run_failure(summary: &Summary) -> Option<&'static str> {
    if summary.was_interrupted {
        Some("interrupted")
    } else {
        emptiness(summary)
    }
}

pub fn lines(summary: &Summary) -> Vec<String> {
    let mut notes = Vec::new();
    for (set, count) in &summary.layers {
        let scope = if summary.layers.len() > 1 {
            format!(" in {}", counted(*count, "document"))
        } else {
            String::new()
        };
        notes.push(format!("sandbox{scope}: {}", layers(set)));
    }
    notes.extend(
        summary
            .sandboxed_by_document
            .iter()
            .map(|path| format!("note: {} turns the sandbox on", style::path(path))),
    );
    let allows = |(path, names): &(std::sync::Arc<std::path::Path>, Vec<String>)| {
        format!(
            "note: {} allows {}",
            style::path(path),
            visible(names.join(", "))
        )
    };
    notes.extend(summary.allowed_by_document.iter().map(allows));
    notes.extend(
        summary
            .replayed
            .iter()
            .map(|path| format!("note: replayed {}", style::path(path))),
    );
    notes.extend(summary.recorded.iter().map(|(path, count)| {
        format!(
            "note: recorded {} in {}",
            counted(*count, "call"),
            style::path(path)
        )
    }));
    if summary.was_asked_to_record && summary.recorded.is_empty() {
        notes.push("note: nothing was recorded".to_owned());
    }
    for (selector, count) in &summary.unselected {
        notes.push(format!(
            "note: {} not selected; {} would run {}",
            counted(*count, "session"),
            visible(selector.flag()),
            if *count == 1 { "it" } else { "them" }
        ));
    }
    notes.extend(hidden_documents(&summary.hidden));
    if summary.left_output_unchecked > 0 {
        notes.push(format!(
            "note: {} left output unchecked; --match exact checks it all",
            counted(summary.left_output_unchecked, "command")
        ));
    }
    if summary.unfetched_links > 0 {
        notes.push(format!(
            "note: {} not checked; --online fetches them",
            counted(summary.unfetched_links, "external link")
        ));
    }
    if summary.revisable > 0 {
        notes.push(
            "help: if the new output is right, --update writes it, and --review asks about each change".to_owned(),
        );
    }
    if summary.unwritten_statuses > 0 {
        notes.push(format!(
            "help: {} not updated, because the exit status differs; --update-status writes that too",
            counted(summary.unwritten_statuses, "command")
        ));
    }
    if let Some(line) = audit_line(summary) {
        notes.extend([
            "note: to run these documents in the sandbox, put this in .shimdocrc:".to_owned(),
            line,
        ]);
    }
    if let Some(cause) = emptiness(summary) {
        let cure = if summary.unselected.is_empty() {
            "`shimdoc list` shows each block, and "
        } else {
            ""
        };
        notes.push(format!("error: {cause}; {cure}--allow-empty accepts that"));
    }
    notes
}

pub fn conclusion(summary: &Summary) -> String {
    let (colour, word) = match summary.exit_status() {
        _ if summary.was_interrupted => (WARNING, "interrupted:"),
        0 => (SUCCESS, "ok:"),
        1 => (FAILURE, "failed:"),
        _ => (WARNING, "empty:"),
    };
    let documents = counted(summary.documents, "document");
    format!(
        "{} {} ({documents}, {})\n",
        paint(colour, word),
        counts(summary.counts),
        duration(summary.duration)
    )
}
