//! The JSON report. Its fields are a promise to scripts: they are only ever added to.

use serde_json::{Map, Value, json};

use super::{Reporter, failure, style};
use crate::expect::ends;
use crate::run::event::{Counts, DocumentResult, Failure, Layers, Status, StepResult, Summary};

const VERSION: u32 = 1;

#[derive(Default)]
pub struct Json {
    has_started: bool,
}

fn counts(counts: Counts) -> Value {
    let Counts {
        passed,
        failed,
        skipped,
        not_run,
        updated,
    } = counts;
    json!({"passed": passed, "failed": failed, "skipped": skipped, "not_run": not_run, "updated": updated})
}

fn layers(layers: &Layers) -> Value {
    json!({
        "stubs": layers.stubs, "guard": layers.guard, "audit": layers.audit,
        "isolate_net": layers.private_network, "isolate_fs": layers.confined_writes,
    })
}

fn problem(problem: &Failure) -> Value {
    let (kind, details) = match problem {
        Failure::Mismatch { .. } => ("mismatch", json!({})),
        Failure::Status { expected, actual } => {
            ("status", json!({"expected": expected, "actual": actual}))
        }
        Failure::Timeout(_) => ("timeout", json!({})),
        Failure::OutputLimit => ("output_limit", json!({})),
        Failure::ShellExited(_) => ("shell_exited", json!({})),
        Failure::Violation(it) => (
            "violation",
            json!({"name": it.name, "call": it.call, "caller": it.caller}),
        ),
        Failure::Unmatched { call, caller, .. } => {
            ("unmatched_call", json!({"call": call, "caller": caller}))
        }
        Failure::Unanswered(_) => ("unanswered", json!({})),
        Failure::Interrupted => ("interrupted", json!({})),
        Failure::Wrong(_) | Failure::Broken(_) => ("other", json!({})),
    };
    let fixed = [
        ("kind".to_owned(), kind.into()),
        ("message".to_owned(), failure::title(problem).into()),
    ];
    fixed
        .into_iter()
        .chain(details.as_object().cloned().unwrap_or_default())
        .collect::<Map<_, _>>()
        .into()
}

fn step(step: &StepResult) -> Value {
    let mut object = json!({
        "line": step.line, "kind": step.kind.name(), "status": step.status.name(), "command": &*step.label,
        "file": step.file.to_string_lossy(), "heading": step.heading.as_deref(), "duration_ms": step.duration.as_millis() as u64,
    });
    match &step.status {
        Status::Skipped(reason) => object["reason"] = reason.as_str().into(),
        Status::Updated => object["updated"] = true.into(),
        Status::Failed(failures) => {
            object["problems"] = failures.iter().map(problem).collect();
            object["message"] = style::plain(&failure::render(step)).into();
        }
        _ => {}
    }
    if !step.output.is_empty() {
        object["output"] = String::from_utf8_lossy(&ends(&step.output)).into();
    }
    object
}

impl Json {
    fn opening(&mut self) -> Option<String> {
        (!std::mem::replace(&mut self.has_started, true))
            .then(|| format!("{{\"version\":{VERSION},\"documents\":[\n"))
    }
}

impl Reporter for Json {
    fn document(&mut self, document: &DocumentResult) -> String {
        let object = json!({
            "path": document.path.to_string_lossy(),
            "duration_ms": document.duration.as_millis() as u64,
            "sandbox": document.layers.as_ref().map(layers),
            "allows": document.allows,
            "warnings": document.warnings.iter().map(|(line, text)| json!({"line": line, "message": text})).collect::<Value>(),
            "steps": document.steps.iter().map(step).collect::<Value>(),
        });
        format!("{}{object}", self.opening().unwrap_or(",\n".to_owned()))
    }

    fn finish(&mut self, summary: &Summary) -> String {
        let everywhere = |is_on: fn(&Layers) -> bool| {
            !summary.layers.is_empty() && summary.layers.iter().all(|(it, _)| is_on(it))
        };
        let common = Layers {
            stubs: everywhere(|it| it.stubs),
            audit: everywhere(|it| it.audit),
            guard: everywhere(|it| it.guard),
            guard_obstacle: None,
            private_network: everywhere(|it| it.private_network),
            confined_writes: everywhere(|it| it.confined_writes),
        };
        let rest = json!({
            "summary": counts(summary.counts),
            "sandbox": layers(&common),
            "audited": summary.audited,
            "empty": summary.is_empty(),
            "interrupted": summary.was_interrupted,
            "unselected_sessions": summary.unselected.values().sum::<usize>(),
            "left_output_unchecked": summary.left_output_unchecked,
            "duration_ms": summary.duration.as_millis() as u64,
        });
        format!(
            "{}\n],{}\n",
            self.opening().unwrap_or_default(),
            &rest.to_string()[1..]
        )
    }
}
