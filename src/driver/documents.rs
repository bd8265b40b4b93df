//! From paths to plans.

use std::path::Path;

use super::load::{self, Source};
use crate::diagnostic::Diagnostic;
use crate::document::{Document, DocumentError, Flavour};
use crate::plan::{Plan, Planner};

/// `adjust` sees the document before it is planned.
pub fn plan(
    planner: &Planner,
    path: &Path,
    flavour: Flavour,
    adjust: impl FnOnce(&mut Document),
    errors: &mut Vec<Diagnostic>,
) -> Option<Plan> {
    let source = Source::read(path)
        .map_err(|error| errors.push(error))
        .ok()?;
    let recording = load::recording(path)
        .map_err(|error| errors.push(error))
        .unwrap_or_default();
    let mut document = Document::parse(source.content(), flavour);
    adjust(&mut document);
    Some(planner.plan(source, document, recording, errors))
}

pub fn replan(planner: &Planner, source: Source, old: &Plan) -> Option<Plan> {
    let (document, mut errors) = (
        Document::parse(source.content(), Flavour::of(&source.path)),
        Vec::new(),
    );
    Some(planner.plan(source, document, old.recording.clone(), &mut errors))
        .filter(|_| errors.is_empty())
}

pub fn keep_only_links(document: &mut Document) {
    document.items.clear();
    document
        .errors
        .retain(|(_, error)| *error == DocumentError::TooDeep);
}
