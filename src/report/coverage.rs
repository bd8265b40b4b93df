//! Coverage in the summary, and as an lcov tracefile.

use serde_json::json;

use super::style::{self, visible};
use super::{DocumentReport, Reporter, Summary};
use crate::coverage::{FileCoverage, Measured, RunCoverage};
use crate::diagnostic::wording::{counted, from_here};

/// How every such report starts, by which an old one is known.
pub(crate) const LCOV_OPENING: &str = "TN:shimdoc\n";
const MOST_RANGES: usize = 8;
const MOST_LOSSES: usize = 5;

pub(super) struct Lcov;

impl Reporter for Lcov {
    fn document(&mut self, _: &DocumentReport) -> String {
        String::new()
    }

    fn finish(&mut self, summary: &Summary) -> String {
        let mut text = LCOV_OPENING.to_owned();
        for file in summary.coverage.iter().flat_map(|all| &all.files) {
            let Ok(measured) = &file.measured else {
                continue;
            };
            text += &format!("SF:{}\n", style::path(&file.path));
            for (line, count) in &measured.0 {
                text += &format!("DA:{line},{count}\n");
            }
            let (found, hit) = (measured.0.len(), measured.ran());
            text += &format!("LF:{found}\nLH:{hit}\nend_of_record\n");
        }
        text
    }
}

/// For the JSON report.
pub(super) fn json(coverage: &RunCoverage) -> serde_json::Value {
    let file = |file: &FileCoverage| {
        let path = from_here(&file.path).to_string_lossy();
        match &file.measured {
            Ok(measured) => {
                let missed = measured.0.iter().filter(|(_, count)| **count == 0);
                let missed = Vec::from_iter(missed.map(|(line, _)| line));
                json!({ "path": path, "lines": measured.0.len(), "ran": measured.ran(), "missed": missed })
            }
            Err(why) => json!({ "path": path, "not_measured": why }),
        }
    };
    let files = Vec::from_iter(coverage.files.iter().map(file));
    json!({ "files": files, "notes": coverage.losses })
}

/// A line for each file, the total, and what may have gone unseen.
pub(super) fn notes(coverage: &RunCoverage) -> Vec<String> {
    let mut lines = Vec::new();
    let (mut files, mut ran, mut total) = (0, 0, 0);
    for file in &coverage.files {
        let text = match &file.measured {
            Ok(measured) => {
                files += 1;
                ran += measured.ran();
                total += measured.0.len();
                share(measured.ran(), measured.0.len()) + &missed(measured)
            }
            Err(why) => format!("not measured: {}", visible(why)),
        };
        let path = style::path(from_here(&file.path));
        lines.push(format!("coverage: {path} {text}"));
    }
    if files > 1 {
        lines.push(format!("coverage: in all {}", share(ran, total)));
    }
    for loss in coverage.losses.iter().take(MOST_LOSSES) {
        let loss = visible(loss);
        lines.push(format!("note: coverage may miss lines that ran: {loss}"));
    }
    if let more @ 1.. = coverage.losses.len().saturating_sub(MOST_LOSSES) {
        let places = counted(more, "more place");
        lines.push(format!("note: coverage lost sight in {places}"));
    }
    lines
}

/// Rounded down, so that only all lines are 100%.
fn share(ran: usize, total: usize) -> String {
    match (ran * 100).checked_div(total) {
        Some(percent) => format!("{percent}% ({ran} of {})", counted(total, "line")),
        None => "has no commands".to_owned(),
    }
}

/// Lines without a command do not end a range.
fn missed(measured: &Measured) -> String {
    let lines = Vec::from_iter(&measured.0);
    let runs = lines.chunk_by(|left, right| (*left.1 == 0) == (*right.1 == 0));
    let mut ranges = Vec::from_iter(runs.filter_map(|run| match run {
        [(only, 0)] => Some(only.to_string()),
        [(first, 0), .., (last, _)] => Some(format!("{first}-{last}")),
        _ => None,
    }));
    if ranges.is_empty() || measured.ran() == 0 {
        return String::new();
    }
    if ranges.len() > MOST_RANGES {
        let more = ranges.split_off(MOST_RANGES).len();
        ranges.push(format!("and {more} more"));
    }
    format!("; missed: {}", ranges.join(", "))
}
