//! What `shimdoc exec` has seen, in the form of documents, so that every report format can show it.
//!
//! A file of tests is a document, and a test with a failing call is a case. The command is one more.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use super::{CaseReport, DocumentReport};
use crate::diagnostic::wording::from_here;
use crate::plan::Kind;
use crate::run::{DocumentResult, Failure, Status, StepResult, Warning};
use crate::sandbox::Layers;
use crate::sandbox::runners::TestName;

pub(crate) struct ExecRun<'a> {
    pub(crate) program: &'a str,
    /// With its arguments, and without secrets.
    pub(crate) command: &'a str,
    pub(crate) status: u8,
    pub(crate) duration: Duration,
    pub(crate) failures: &'a [Failure],
    pub(crate) warnings: &'a [String],
    pub(crate) layers: &'a Layers,
}

pub(super) fn test_of(failure: &Failure) -> Option<&TestName> {
    match failure {
        Failure::Call(finding) => finding.test(),
        _ => None,
    }
}

pub(crate) fn documents(run: &ExecRun) -> Vec<DocumentReport> {
    let mut by_test: BTreeMap<Option<&TestName>, Vec<Failure>> = BTreeMap::new();
    for failure in run.failures {
        let failures = by_test.entry(test_of(failure)).or_default();
        failures.push(failure.clone());
    }
    let mut documents = vec![of_command(run, by_test.remove(&None).unwrap_or_default())];
    for (test, failures) in by_test {
        let Some(test) = test else { continue };
        let path = from_here(Path::new(test.file.as_deref().unwrap_or(run.program)));
        if documents.last().is_none_or(|last| last.path() != path) {
            documents.push(DocumentReport::of_suite(DocumentResult::new(&path.into())));
        }
        if let Some(document) = documents.last_mut() {
            add_test(document, test, failures);
        }
    }
    documents
}

fn of_command(run: &ExecRun, mut failures: Vec<Failure>) -> DocumentReport {
    let mut result = DocumentResult::new(&Path::new(run.program).into());
    if run.status != 0 {
        failures.push(Failure::status(0, run.status));
    }
    let status = match failures.is_empty() {
        true => Status::Passed,
        false => Status::Failed(failures),
    };
    let mut step = StepResult::new(&result.path, 1, Kind::Command, run.command.into(), status);
    step.duration = run.duration;
    result.steps.push(step);
    result.duration = run.duration;
    result.layers = Some(run.layers.clone());
    for message in run.warnings.iter().cloned() {
        result.warnings.push(Warning { line: 1, message });
    }
    DocumentReport::of_suite(result)
}

fn add_test(document: &mut DocumentReport, test: &TestName, failures: Vec<Failure>) {
    let result = &mut document.result;
    let (line, name) = (test.line.unwrap_or(1), Arc::<str>::from(&*test.name));
    let status = Status::Failed(failures);
    let mut step = StepResult::new(
        &result.path,
        line,
        Kind::Document,
        Arc::clone(&name),
        status,
    );
    step.case = Some(Arc::clone(&name));
    document.cases.push(CaseReport {
        name,
        line,
        lines: line..line + 1,
        steps: vec![result.steps.len()],
        duration: Duration::ZERO,
    });
    result.steps.push(step);
}
