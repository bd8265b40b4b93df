//! Plans the directives about a case's files as a whole: `changes`, and `absent` with a path.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::directives::dedented;
use super::scope::Scope;
use super::{Expectation, Kind, Options, PlanError, Step, Task};
use crate::document::Directive;
use crate::expect::Expected;

/// A block, by its file and line.
pub(crate) type BlockPlace = (Arc<Path>, usize);

#[derive(Debug, Clone)]
pub(crate) struct ChangesCheck {
    pub block: BlockPlace,
    /// A line for each change.
    pub expected: String,
    /// The directive's body with its blank lines, for an update.
    pub written: Expectation,
}

impl Step {
    pub(crate) fn block_place(&self) -> BlockPlace {
        (Arc::clone(&self.file), self.block)
    }
}

pub(super) fn changes(directive: &Directive, scope: &mut Scope) -> Result<(), PlanError> {
    if !directive.words.is_empty() {
        return Err(PlanError::Usage("changes"));
    }
    let last = scope.steps.iter().rfind(|step| step.shows_command());
    let last = last.ok_or(PlanError::NoCommand("changes"))?;
    let mut options = Options::clone(&scope.context.hidden_options);
    options.rules.unordered = true;
    options.rules.replacements = last.options.rules.replacements.clone();
    let text = dedented(&directive.body.text);
    let lines = text.lines().filter(|line| !line.trim().is_empty());
    let expected: String = lines.flat_map(|line| [line, "\n"]).collect();
    if let Some(defect) = Expected::new(&expected, &options.rules)
        .defects()
        .into_iter()
        .next()
    {
        return Err(PlanError::InvalidPattern(defect));
    }
    let task = Task::Changes(Box::new(ChangesCheck {
        block: last.block_place(),
        expected,
        written: Expectation::of_body(&directive.body, text),
    }));
    scope.push(
        directive.line,
        Kind::Changes,
        "changes",
        &Arc::new(options),
        task,
    );
    Ok(())
}

/// Whether a word of `absent` is a path, and no command.
pub(super) fn is_path(word: &str) -> bool {
    word.starts_with('/') || word.starts_with("~/")
}

pub(super) fn hide(path: &str, line: usize, scope: &mut Scope) -> Result<(), PlanError> {
    if !scope.context.settings.sandbox.isolation.machine {
        return Err(PlanError::NeedsMachine(path.to_owned()));
    }
    if path.contains(['*', '?', '{']) {
        return Err(PlanError::AbsentPattern(path.to_owned()));
    }
    let task = Task::Hide(PathBuf::from(path));
    scope.push_hidden(line, Kind::File, &format!("absent {path}"), task);
    Ok(())
}
