//! The updates of included files, which several steps and documents may share.
//!
//! Every document was planned before any was updated. So all lines here count in a file's first
//! text, and each save makes all of the run's edits in that text again.

use std::collections::HashMap;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use super::{UpdateError, save};
use crate::document::include::IncludedFile;
use crate::document::{self, Edit, Slot};
use crate::os::path::real;
use crate::plan::{Plan, Step, page_files};

/// By the real path of their file.
pub(crate) type IncludedTexts = HashMap<PathBuf, Arc<String>>;

pub(crate) struct IncludedEdits(HashMap<PathBuf, History>);

struct History {
    file: Arc<IncludedFile>,
    /// What the file should hold by now.
    saved: Arc<String>,
    edits: Vec<Edit>,
    /// The expected lines of the steps that have passed.
    confirmed: Vec<Range<usize>>,
    /// The last line that any include counts on by its number.
    last_counted_line: usize,
}

/// The texts that `plan` was made from.
pub(super) fn texts_of(plan: &Plan) -> IncludedTexts {
    let files = plan.included.files.iter();
    files
        .map(|(file, _)| (file.real.clone(), Arc::clone(&file.text)))
        .collect()
}

/// A page that shows a file below a command on it has included a source, and no transcript.
pub(super) fn own_input(step: &Step) -> Option<UpdateError> {
    let path = &step.expectation()?.slot.frame.file()?.path;
    let name = path.file_name()?.to_str()?;
    let is_named = page_files::names_in(step.commands_text()).any(|word| word == name);
    (is_named && *path != step.file).then(|| UpdateError::OwnInput(path.to_path_buf()))
}

fn overlap(one: &Range<usize>, other: &Range<usize>) -> bool {
    one.start == other.start || one.start < other.end && other.start < one.end
}

impl IncludedEdits {
    pub(crate) fn new<'a>(plans: impl Iterator<Item = &'a Plan>) -> Self {
        let mut histories = HashMap::new();
        for (file, counted) in plans.flat_map(|plan| &plan.included.files) {
            let history = histories
                .entry(file.real.clone())
                .or_insert_with(|| History {
                    file: Arc::clone(file),
                    saved: Arc::clone(&file.text),
                    edits: Vec::new(),
                    confirmed: Vec::new(),
                    last_counted_line: 0,
                });
            history.last_counted_line = history.last_counted_line.max(*counted);
        }
        Self(histories)
    }

    /// Notes that a step has passed with these lines. Fails if they have been rewritten since.
    pub(super) fn confirm(&mut self, slot: &Slot) -> Result<(), UpdateError> {
        let Some(history) = slot
            .frame
            .file()
            .and_then(|file| self.0.get_mut(&file.real))
        else {
            return Ok(());
        };
        history.confirmed.push(slot.lines.clone());
        if history
            .edits
            .iter()
            .any(|edit| overlap(&edit.slot.lines, &slot.lines))
        {
            return Err(UpdateError::Overtaken(history.file.path.to_path_buf()));
        }
        Ok(())
    }

    /// Fails if the edit would spoil what another step or include has of its file.
    pub(super) fn check(&self, edit: &Edit) -> Result<(), UpdateError> {
        let Some(file) = edit.slot.frame.file() else {
            return Ok(());
        };
        let (path, lines) = (file.path.to_path_buf(), &edit.slot.lines);
        let Some(history) = self
            .0
            .get(&file.real)
            .filter(|own| own.file.text == file.text)
        else {
            return Err(UpdateError::Changed(path));
        };
        if history.confirmed.iter().any(|own| overlap(own, lines)) {
            Err(UpdateError::IncludesDiffer(path))
        } else if edit.lines.len() != lines.len() && lines.start <= history.last_counted_line {
            Err(UpdateError::ShiftsRange(path))
        } else {
            Ok(())
        }
    }

    /// The files of `plan` with the edits so far, and with those of `edits` that are theirs.
    pub(super) fn texts_with(&self, plan: &Plan, edits: &[&Edit]) -> IncludedTexts {
        let mut texts = texts_of(plan);
        for (path, text) in &mut texts {
            if let Some(history) = self.0.get(path) {
                *text = history.text_with(&history.fresh(edits));
            }
        }
        texts
    }

    /// Saves `file` with those of `edits` that are its own.
    pub(super) fn save(&mut self, file: &IncludedFile, edits: &[&Edit]) -> Result<(), UpdateError> {
        let Some(history) = self.0.get_mut(&file.real) else {
            return Err(UpdateError::Changed(file.path.to_path_buf()));
        };
        let fresh = history.fresh(edits);
        let text = history.text_with(&fresh);
        // A command may have put a link to somewhere else in its place.
        if real(&file.path) != file.real {
            return Err(UpdateError::Changed(file.path.to_path_buf()));
        }
        save(&file.path, &history.saved, &text)?;
        history.saved = text;
        history.edits.extend(fresh.into_iter().cloned());
        Ok(())
    }
}

impl History {
    /// Those for lines of this file that no earlier edit has. Whether the earlier one suits the
    /// later one's step too shows when the text is read back.
    fn fresh<'a>(&self, edits: &[&'a Edit]) -> Vec<&'a Edit> {
        let mut fresh: Vec<&Edit> = Vec::new();
        for edit in edits {
            let is_own = edit
                .slot
                .frame
                .file()
                .is_some_and(|file| file.real == self.file.real);
            let mut earlier = self.edits.iter().chain(fresh.iter().copied());
            if is_own && !earlier.any(|one| overlap(&one.slot.lines, &edit.slot.lines)) {
                fresh.push(edit);
            }
        }
        fresh
    }

    fn text_with(&self, fresh: &[&Edit]) -> Arc<String> {
        if fresh.is_empty() {
            return Arc::clone(&self.saved);
        }
        let all = Vec::from_iter(self.edits.iter().chain(fresh.iter().copied()));
        Arc::new(document::apply(&self.file.text, &all))
    }
}
