//! The options of `set` and `run`: the flags of their scope, without the dashes.

use std::path::Path;
use std::sync::Arc;

use super::assignment::{self, Assignment, Origin, SettingError};
use super::table::{SETTINGS, Scope, Setting, Takes};
use super::{Settings, tighten};
use crate::diagnostic::suggestion::did_you_mean;
use crate::document::Directive;
use crate::syntax::words::{self, Word};

const SHORT_FORMS: [(&str, &str); 2] = [("allow", "sandbox-allow"), ("deny", "sandbox-deny")];

/// The options of a directive that speaks of something of this `scope`.
pub(crate) fn read(
    directive: &Directive,
    scope: Scope,
    errors: &mut Vec<SettingError>,
) -> Vec<Assignment> {
    let mut assignments = Vec::new();
    // A `#` comment ends with its line, and a quote may go on over several.
    let mut unfinished = String::new();
    for line in directive.words.lines().chain(directive.body.text.lines()) {
        unfinished.push_str(line);
        let Ok(words) = words::split(&unfinished, b"") else {
            unfinished.push(' ');
            continue;
        };
        unfinished.clear();
        for word in words.iter().map(Word::text) {
            match option(&word, scope, directive.line) {
                Ok(assignment) => assignments.push(assignment),
                Err(error) => errors.push(error),
            }
        }
    }
    errors.extend(
        words::split(&unfinished, b"")
            .err()
            .map(SettingError::Syntax),
    );
    assignments
}

/// Leaves a `set` with only the options that have these `names`, and says whether it has any.
pub(crate) fn narrow(set: &mut Directive, names: &[&str]) -> bool {
    let mut options = read(set, Scope::Document, &mut Vec::new());
    options.retain(|one| names.contains(&one.setting.name));
    let word = |one: &Assignment| {
        let value = words::quote(one.value.as_bytes());
        format!("{}={value} ", one.setting.name)
    };
    set.words = options.iter().map(word).collect();
    set.body.text.clear();
    !options.is_empty()
}

fn option(word: &str, scope: Scope, line: usize) -> Result<Assignment, SettingError> {
    let (written, value) = word
        .split_once('=')
        .map_or((word, None), |(name, value)| (name, Some(value)));
    let name = written.to_ascii_lowercase();
    let long = SHORT_FORMS.iter().find(|(short, _)| *short == name);
    let name = long.map_or(name.as_str(), |(_, long)| long);
    let is_switch = |name: &&str| {
        assignment::by_name(name).is_some_and(|one| matches!(one.takes, Takes::Nothing))
    };
    let negated = name
        .strip_prefix("no-")
        .filter(is_switch)
        .filter(|_| value.is_none());
    let Some(setting) = assignment::by_name(negated.unwrap_or(name)) else {
        let names = SETTINGS
            .iter()
            .filter(|one| one.scope < Scope::Run)
            .map(|one| one.name);
        let hint = match name.strip_prefix("--") {
            Some(bare) => format!("; write `{bare}`, without the dashes"),
            None => did_you_mean(name, names.chain(SHORT_FORMS.map(|(short, _)| short))),
        };
        return Err(SettingError::UnknownOption {
            name: written.to_owned(),
            hint,
        });
    };
    let value = match (negated, value, setting.takes) {
        (Some(_), ..) => "false",
        (None, None, Takes::Nothing) => "true",
        (None, None, _) if setting.name == "skip" => "`set skip`",
        (None, value, _) => value.unwrap_or_default(),
    };
    match setting.scope {
        Scope::Run => Err(SettingError::OfWholeRun(setting.name)),
        own if own > scope => Err(SettingError::OfWholeDocument(setting.name)),
        _ if loosens(setting, value) => Err(SettingError::Loosens(word.to_owned())),
        _ => Ok(Assignment {
            setting,
            value: value.to_owned(),
            origin: Origin::Directive { line },
        }),
    }
}

fn loosens(setting: &Setting, value: &str) -> bool {
    setting.items(value, true).into_iter().any(setting.loosens)
}

/// The same option with another value, such as a table gives it.
pub(crate) fn with_value(option: &Assignment, value: &str) -> Result<Assignment, SettingError> {
    if loosens(option.setting, value) {
        let name = option.setting.name;
        return Err(SettingError::Loosens(format!("{name}={value}")));
    }
    Ok(Assignment {
        value: value.to_owned(),
        ..option.clone()
    })
}

/// Relative paths start at `directory`, which is the document's.
pub(crate) fn apply(
    assignments: &[Assignment],
    settings: &mut Settings,
    directory: &Path,
) -> Vec<(Origin, SettingError)> {
    let sandbox = &settings.sandbox;
    let (allowed, denied) = (sandbox.allow.len(), sandbox.deny.len());
    let first = || Arc::new(sandbox.clone());
    let run = Arc::clone(settings.sandbox_of_run.get_or_insert_with(first));
    let had_copy = sandbox.has_copy();
    let mut errors = assignment::apply_all(&Vec::from_iter(assignments), settings, directory);
    for option in assignments {
        let refusal = tighten::check(option, &run, directory).err();
        errors.extend(refusal.map(|error| (option.origin.clone(), error)));
    }
    let sandbox = &mut settings.sandbox;
    sandbox
        .allowed_by_document
        .extend_from_slice(&sandbox.allow[allowed..]);
    // Without the sandbox, a denial would do nothing.
    sandbox.is_on |= sandbox.deny.len() > denied;
    sandbox.isolation.had_copy |= had_copy;
    tighten::keep_confinement(sandbox, &run);
    errors
}
