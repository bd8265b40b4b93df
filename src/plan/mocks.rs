//! Mocks and spies: where they come from, and which names are mocked at each place.

use std::collections::HashMap;
use std::sync::Arc;

use super::directives::{dedented, has_body, names};
use super::scope::Scope;
use super::{Kind, Notes, PlanError, SharedMock, Source, Task};
use crate::diagnostic::Diagnostic;
use crate::diagnostic::suggestion::did_you_mean;
use crate::document::{Directive, Verb};
use crate::mock::rules::{self, MockBody};

/// Bash's builtins and reserved words, which it never looks for on PATH.
const BUILTINS: &str = ". : [ [[ alias bg bind break builtin caller case cd command compgen complete compopt continue \
    coproc declare dirs disown do done echo elif else enable esac eval exec exit export false fc fg fi for function \
    getopts hash help history if in jobs kill let local logout mapfile popd printf pushd pwd read readarray readonly \
    return select set shift shopt source suspend test then time times trap true type typeset ulimit umask unalias unset \
    until wait while";

#[derive(Debug, Clone)]
pub struct Mock {
    pub name: String,
    pub body: MockBody,
    /// The directive's line, for a mock that is written in the document.
    pub line: Option<usize>,
    pub is_recording: bool,
}

/// What a step does with the mocks.
#[derive(Debug, Clone)]
pub enum MockTask {
    Install(Vec<Arc<Mock>>),
    Remove(Vec<String>),
    Calls { name: String, expected: String },
}

impl Mock {
    fn new(name: &str, body: MockBody, line: Option<usize>) -> Self {
        Self {
            name: name.to_owned(),
            body,
            line,
            is_recording: false,
        }
    }
}

pub fn check_name(name: &str) -> Result<(), PlanError> {
    match () {
        () if BUILTINS.split(' ').any(|builtin| builtin == name) => {
            Err(PlanError::Builtin(name.to_owned()))
        }
        () if !rules::is_command_name(name) => Err(PlanError::NotAName(name.to_owned())),
        () => Ok(()),
    }
}

/// Adds the rules of `text` to `mocks`, one mock for each command.
fn add_rules(
    text: &str,
    line: Option<usize>,
    mocks: &mut Vec<Mock>,
) -> Result<(), (usize, PlanError)> {
    let mut positions: HashMap<_, _> = mocks
        .iter()
        .map(|mock| mock.name.clone())
        .zip(0..)
        .collect();
    for (index, rule) in rules::parse(text).map_err(|(index, error)| (index, error.into()))? {
        check_name(&rule.name).map_err(|error| (index, error))?;
        let position: Option<&usize> = positions.get(&rule.name);
        if let Some(MockBody::Rules(rules)) = position.map(|position| &mut mocks[*position].body) {
            rules.push(rule);
        } else {
            let name = rule.name.clone();
            mocks.push(Mock::new(&name, MockBody::Rules(vec![rule]), line));
            positions.insert(name, mocks.len() - 1);
        }
    }
    Ok(())
}

fn add_file(source: &Source, mocks: &mut Vec<Mock>, errors: &mut Vec<Diagnostic>) {
    if let Err((index, error)) = add_rules(source.content(), None, mocks) {
        errors.push(Diagnostic::at(&source.path, index + 1, error));
    }
}

pub fn shared(files: &[SharedMock], errors: &mut Vec<Diagnostic>) -> Vec<Arc<Mock>> {
    let mut mocks = Vec::new();
    for file in files {
        match file {
            SharedMock::Rules(source) => add_file(source, &mut mocks, errors),
            SharedMock::Executable(path) => {
                let name = path.file_name().unwrap_or_default().to_string_lossy();
                errors.extend(
                    check_name(&name)
                        .err()
                        .map(|error| Diagnostic::at(path, 1, error)),
                );
                mocks.push(Mock::new(&name, MockBody::Executable(path.clone()), None));
            }
        }
    }
    mocks.into_iter().map(Arc::new).collect()
}

/// Shared mocks, then the recording, then what is being recorded: each replaces the ones before.
pub fn plan_initial(
    shared: &[Arc<Mock>],
    recording: Option<&Source>,
    scope: &mut Scope,
    errors: &mut Vec<Diagnostic>,
) {
    let record = &scope.context.settings.record;
    let mut from_settings = shared.to_vec();
    for name in record {
        from_settings.push(Arc::new(Mock::new(name, MockBody::Record, None)));
    }
    if !from_settings.is_empty() {
        install(scope, 1, from_settings);
        for step in &mut scope.steps {
            step.from_settings = true;
        }
    }
    let mut replayed = Vec::new();
    if let Some(recording) = recording {
        add_file(recording, &mut replayed, errors);
    }
    replayed.retain(|mock| !record.contains(&mock.name));
    for mock in &mut replayed {
        mock.is_recording = true;
    }
    if !replayed.is_empty() {
        install(scope, 1, replayed.into_iter().map(Arc::new).collect());
    }
}

pub fn plan(directive: &Directive, scope: &mut Scope, notes: &mut Notes) -> Result<(), PlanError> {
    match directive.verb {
        Verb::Mock => mock(directive, scope, notes),
        Verb::Spy => spy(directive, scope),
        Verb::Unmock => unmock(directive, scope),
        Verb::Calls => calls(directive, scope),
        verb => Err(PlanError::Usage(verb.name())),
    }
}

fn install(scope: &mut Scope, line: usize, mocks: Vec<Arc<Mock>>) {
    scope
        .mocked
        .extend(mocks.iter().map(|mock| mock.name.clone()));
    scope.push_hidden(
        line,
        Kind::Mock,
        "mock",
        Task::Mock(MockTask::Install(mocks)),
    );
}

fn mock(directive: &Directive, scope: &mut Scope, notes: &mut Notes) -> Result<(), PlanError> {
    let (body, line) = (dedented(&directive.body.text), Some(directive.line));
    let mut mocks = Vec::new();
    match names(directive)?.as_slice() {
        [] => {
            if let Err((index, error)) = add_rules(&body, line, &mut mocks) {
                notes.error(directive.body.first_line + index, error);
                return Ok(());
            }
        }
        [name] if body.trim_start().starts_with("$ ") => {
            return Err(PlanError::RulesInScript(name.clone()));
        }
        [name] if has_body(directive) => {
            check_name(name)?;
            mocks.push(Mock::new(
                name,
                MockBody::Script(body.trim_start().to_owned()),
                line,
            ));
        }
        [_] => {}
        _ => return Err(PlanError::Usage("mock [NAME]")),
    }
    if mocks.is_empty() {
        return Err(PlanError::NoBody("mock"));
    }
    install(
        scope,
        directive.line,
        mocks.into_iter().map(Arc::new).collect(),
    );
    Ok(())
}

fn spy(directive: &Directive, scope: &mut Scope) -> Result<(), PlanError> {
    let names = listed_names(directive, "spy NAME...")?;
    names.iter().try_for_each(|name| check_name(name))?;
    install(
        scope,
        directive.line,
        names
            .iter()
            .map(|name| Arc::new(Mock::new(name, MockBody::Spy, None)))
            .collect(),
    );
    Ok(())
}

fn unmock(directive: &Directive, scope: &mut Scope) -> Result<(), PlanError> {
    let names = listed_names(directive, "unmock NAME...")?;
    for name in &names {
        require_mocked(scope, name)?;
        scope.mocked.remove(name);
    }
    scope.push_hidden(
        directive.line,
        Kind::Mock,
        "unmock",
        Task::Mock(MockTask::Remove(names)),
    );
    Ok(())
}

fn calls(directive: &Directive, scope: &mut Scope) -> Result<(), PlanError> {
    let Ok([name]) = <[String; 1]>::try_from(names(directive)?) else {
        return Err(PlanError::Usage("calls NAME"));
    };
    require_mocked(scope, &name)?;
    let expected = dedented(&directive.body.text)
        .lines()
        .filter(|line| !line.trim().is_empty())
        .map(|it| format!("{it}\n"))
        .collect();
    scope.push_hidden(
        directive.line,
        Kind::Calls,
        &format!("calls {name}"),
        Task::Mock(MockTask::Calls { name, expected }),
    );
    Ok(())
}

fn require_mocked(scope: &Scope, name: &str) -> Result<(), PlanError> {
    let error = || PlanError::NotMocked {
        name: name.to_owned(),
        hint: did_you_mean(name, &scope.mocked),
    };
    scope.mocked.get(name).map(drop).ok_or_else(error)
}

fn listed_names(directive: &Directive, usage: &'static str) -> Result<Vec<String>, PlanError> {
    let names = names(directive)?;
    let names: Vec<_> = names
        .iter()
        .flat_map(|word| word.split(','))
        .filter(|it| !it.is_empty())
        .map(str::to_owned)
        .collect();
    if names.is_empty() || has_body(directive) {
        Err(PlanError::Usage(usage))
    } else {
        Ok(names)
    }
}
