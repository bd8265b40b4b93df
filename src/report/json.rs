//! The JSON report. Its fields are a promise to scripts: they are only ever added to.
//!
//! Each document is written as it finishes, so the outer object is opened and closed by hand.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::{Counts, DocumentReport, Outcome, Reporter, Summary, ending, failure, style};
use crate::diagnostic::Diagnostic;
use crate::expect::ends;
use crate::plan::Kind;
use crate::run::{Failure, Status, StepResult};
use crate::sandbox::Layers;
use crate::sandbox::calls::CallFinding;

const VERSION: u32 = 1;

/// The fields that follow `documents`.
#[derive(Serialize)]
struct RunJson<'a> {
    summary: serde_json::Value,
    sandbox: LayersJson,
    audited: Option<&'a BTreeSet<String>>,
    empty: bool,
    interrupted: bool,
    unselected_sessions: usize,
    left_output_unchecked: usize,
    duration_ms: u128,
    ok: bool,
    skipped_links: BTreeMap<String, usize>,
    hidden: Vec<Cow<'a, str>>,
    warnings: Vec<WarningJson<'a>>,
    errors: Vec<WarningJson<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    coverage: Option<serde_json::Value>,
}

#[derive(Serialize)]
struct LayersJson {
    stubs: bool,
    guard: bool,
    audit: bool,
    isolate_net: bool,
    isolate_fs: bool,
    isolate_machine: bool,
}

#[derive(Serialize)]
struct DocumentJson<'a> {
    path: Cow<'a, str>,
    duration_ms: u128,
    sandbox: Option<LayersJson>,
    allows: &'a [String],
    warnings: Vec<WarningJson<'a>>,
    steps: Vec<StepJson<'a>>,
}

#[derive(Serialize)]
struct WarningJson<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<Cow<'a, str>>,
    line: Option<usize>,
    message: &'a str,
}

#[derive(Serialize)]
struct StepJson<'a> {
    line: usize,
    kind: &'static str,
    status: &'static str,
    command: &'a str,
    file: Cow<'a, str>,
    heading: Option<&'a str>,
    duration_ms: u128,
    case: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    compared: Option<bool>,
    #[serde(flatten)]
    details: StatusJson<'a>,
    #[serde(skip_serializing_if = "String::is_empty")]
    output: String,
}

#[derive(Serialize)]
#[serde(untagged)]
enum StatusJson<'a> {
    Plain {},
    Updated {
        updated: bool,
    },
    Skipped {
        reason: &'a str,
        known: bool,
    },
    Failed {
        problems: Vec<ProblemJson<'a>>,
        message: String,
    },
}

#[derive(Serialize)]
struct ProblemJson<'a> {
    kind: &'static str,
    message: String,
    #[serde(flatten)]
    details: FailureJson<'a>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum FailureJson<'a> {
    Plain {},
    Status {
        expected: u8,
        actual: u8,
    },
    Violation {
        name: &'a str,
        call: &'a str,
        caller: Option<&'a str>,
    },
    Unmatched {
        call: &'a str,
        caller: Option<&'a str>,
    },
}

fn counts(counts: Counts) -> serde_json::Value {
    let statuses = [
        ("passed", counts.passed),
        ("failed", counts.failed),
        ("skipped", counts.skipped),
        ("not_run", counts.not_run),
        ("updated", counts.updated),
    ];
    statuses.into_iter().chain(counts.by_name()).collect()
}

/// The layers that each of `sets` has.
fn common_layers(sets: &[&Layers]) -> LayersJson {
    let everywhere =
        |is_on: fn(&Layers) -> bool| !sets.is_empty() && sets.iter().all(|set| is_on(set));
    LayersJson {
        stubs: everywhere(|set| set.stubs),
        guard: everywhere(|set| set.guard),
        audit: everywhere(|set| set.audit),
        isolate_net: everywhere(|set| set.private_network),
        isolate_fs: everywhere(|set| set.confined_writes),
        isolate_machine: everywhere(|set| set.machine),
    }
}

fn problem(failure: &Failure) -> ProblemJson<'_> {
    let details = match failure {
        Failure::Status {
            expected, actual, ..
        } => FailureJson::Status {
            expected: *expected,
            actual: *actual,
        },
        Failure::Call(CallFinding::Violation(violation)) => FailureJson::Violation {
            name: &violation.name,
            call: &violation.call,
            caller: violation.caller.as_deref(),
        },
        Failure::Call(CallFinding::Unmatched(unmatched)) => FailureJson::Unmatched {
            call: &unmatched.call,
            caller: unmatched.caller.as_deref(),
        },
        _ => FailureJson::Plain {},
    };
    ProblemJson {
        kind: failure.kind(),
        message: failure::title(failure),
        details,
    }
}

fn step<'a>(document: &DocumentReport, step: &'a StepResult) -> StepJson<'a> {
    let details = match &step.status {
        Status::Passed | Status::NotRun => StatusJson::Plain {},
        Status::Updated => StatusJson::Updated { updated: true },
        Status::Skipped(reason) => StatusJson::Skipped {
            reason,
            known: step.is_known,
        },
        Status::Failed(failures) => StatusJson::Failed {
            problems: failures.iter().map(problem).collect(),
            message: style::plain(&document.explain(step)),
        },
    };
    let is_command = matches!(step.kind, Kind::Command | Kind::Script);
    StepJson {
        line: step.line,
        kind: step.kind.name(),
        status: step.status.name(),
        command: &step.label,
        file: step.file.to_string_lossy(),
        heading: step.heading.as_deref(),
        duration_ms: step.duration.as_millis(),
        case: step.case.as_deref(),
        compared: is_command.then_some(step.compared),
        details,
        output: String::from_utf8_lossy(&ends(&step.output)).into_owned(),
    }
}

fn placed(diagnostic: &Diagnostic) -> WarningJson<'_> {
    let place = diagnostic.place.as_ref();
    WarningJson {
        file: place.map(|(path, _)| path.to_string_lossy()),
        line: place.map(|(_, line)| *line),
        message: &diagnostic.message,
    }
}

fn to_text(value: &impl Serialize) -> String {
    // These types have only strings for keys, so this cannot fail.
    serde_json::to_string(value).unwrap_or_default()
}

#[derive(Default)]
pub(super) struct Json {
    has_documents: bool,
}

fn opening() -> String {
    format!("{{\"version\":{VERSION},\"documents\":[\n")
}

impl Reporter for Json {
    fn document(&mut self, document: &DocumentReport) -> String {
        let result = &document.result;
        let warnings = result.warnings.iter().map(|warning| WarningJson {
            file: None,
            line: Some(warning.line),
            message: &warning.message,
        });
        let object = DocumentJson {
            path: result.path.to_string_lossy(),
            duration_ms: result.duration.as_millis(),
            sandbox: result
                .layers
                .as_ref()
                .map(|layers| common_layers(&[layers])),
            allows: &document.allows,
            warnings: warnings.collect(),
            steps: result
                .steps
                .iter()
                .map(|result| step(document, result))
                .collect(),
        };
        let lead = if self.has_documents {
            ",\n".to_owned()
        } else {
            opening()
        };
        self.has_documents = true;
        lead + &to_text(&object)
    }

    fn finish(&mut self, summary: &Summary) -> String {
        let layers: Vec<_> = summary.layers.iter().map(|usage| &usage.layers).collect();
        let skipped_links = summary.skipped_links.iter();
        let errors = ending::run_failures(summary);
        let rest = to_text(&RunJson {
            summary: counts(summary.counts),
            sandbox: common_layers(&layers),
            audited: summary.audited.as_ref(),
            empty: summary.is_empty(),
            interrupted: summary.was_interrupted,
            unselected_sessions: summary.request.unselected.values().sum(),
            left_output_unchecked: summary.left_output_unchecked,
            duration_ms: summary.duration.as_millis(),
            ok: summary.outcome() == Outcome::Passed && !summary.was_interrupted,
            skipped_links: skipped_links
                .map(|(reason, count)| (reason.label(), *count))
                .collect(),
            hidden: summary
                .request
                .hidden
                .iter()
                .map(|path| path.to_string_lossy())
                .collect(),
            warnings: summary.warnings.iter().map(placed).collect(),
            errors: errors.iter().map(placed).collect(),
            coverage: summary.coverage.as_ref().map(super::coverage::json),
        });
        let lead = if self.has_documents {
            String::new()
        } else {
            opening()
        };
        format!("{lead}\n],{}\n", rest.trim_start_matches('{'))
    }
}
