//! The directives that are steps by themselves, and what all directives share.

use std::sync::Arc;

use super::scope::Scope;
use super::{Kind, Notes, Options, PlanError, Run, Task, changes, mocks};
use crate::document::{Directive, Verb};
use crate::expect::Expected;
use crate::settings::values::ExitPolicy;
use crate::syntax::script;
use crate::syntax::words::{self, Word};

pub(crate) fn plan(directive: &Directive, scope: &mut Scope, notes: &mut Notes) {
    let result = match directive.verb {
        Verb::Setup => hook(directive, Kind::Setup, scope, notes),
        Verb::Teardown => hook(directive, Kind::Teardown, scope, notes),
        Verb::Lacks => lacks(directive, scope),
        Verb::Changes => changes::changes(directive, scope),
        Verb::Mock | Verb::Override | Verb::Unmock | Verb::Absent | Verb::Spy | Verb::Calls => {
            mocks::plan(directive, scope, notes)
        }
        // These are no steps, and the earlier passes have dealt with them.
        Verb::Set
        | Verb::Each
        | Verb::Run
        | Verb::Skip
        | Verb::SkipLinks
        | Verb::Output
        | Verb::File
        | Verb::CheckFile
        | Verb::Input => Ok(()),
    };
    if let Err(error) = result {
        notes.error(directive.line, error);
    }
}

fn hook(
    directive: &Directive,
    kind: Kind,
    scope: &mut Scope,
    notes: &mut Notes,
) -> Result<(), PlanError> {
    require_only_body(directive)?;
    let first_line = directive.body.first_line;
    let commands = match script::parse_maybe_prompted(&dedented(&directive.body.text)) {
        Ok(commands) => commands,
        Err((index, error)) => {
            notes.error(first_line + index, error);
            return Ok(());
        }
    };
    let task = Task::Run(Run::script(commands, first_line, ExitPolicy::Code(0)));
    let options = &scope.context.hidden_options;
    let step = scope.step(directive.line, kind, kind.name(), options, task);
    if kind == Kind::Teardown {
        scope.teardown.push(step);
    } else {
        scope.steps.push(step);
    }
    Ok(())
}

fn lacks(directive: &Directive, scope: &mut Scope) -> Result<(), PlanError> {
    require_only_body(directive)?;
    // The placeholders of the block that it looks at hold here too.
    let mut options = Options::clone(&scope.context.options);
    if let Some(last) = scope.steps.iter().rfind(|step| step.shows_command()) {
        options.rules.replacements = last.options.rules.replacements.clone();
    }
    let options = &Arc::new(options);
    let text = dedented(&directive.body.text);
    // A pattern that can match nothing would let the check pass for ever.
    if let Some(defect) = Expected::new(&text, &options.rules)
        .defects()
        .into_iter()
        .next()
    {
        return Err(PlanError::InvalidPattern(defect));
    }
    let label = format!(
        "lacks {}",
        text.trim_start().lines().next().unwrap_or_default()
    );
    scope.push(
        directive.line,
        Kind::Lacks,
        &label,
        options,
        Task::Lacks(text),
    );
    Ok(())
}

fn require_only_body(directive: &Directive) -> Result<(), PlanError> {
    if !has_body(directive) {
        Err(PlanError::NoBody(directive.verb.name()))
    } else if !directive.words.is_empty() {
        Err(PlanError::Usage(directive.verb.name()))
    } else {
        Ok(())
    }
}

/// The lines of a body without the indentation that they all have.
pub(crate) fn dedented(text: &str) -> String {
    let indent_of = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let indent = text
        .lines()
        .filter(|line| !line.trim().is_empty())
        .map(indent_of)
        .min()
        .unwrap_or(0);
    text.lines()
        .map(|line| format!("{}\n", &line[indent.min(indent_of(line))..]))
        .collect()
}

/// The words after the verb.
pub(crate) fn names(directive: &Directive) -> Result<Vec<String>, PlanError> {
    let words = words::split(&directive.words, b"")?;
    Ok(words.iter().map(Word::text).collect())
}

pub(crate) fn has_body(directive: &Directive) -> bool {
    !directive.body.text.trim().is_empty()
}
