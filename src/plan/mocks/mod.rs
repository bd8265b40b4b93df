//! Mocks and spies: where they come from, and which names are mocked at each place.

use std::collections::HashMap;
mod calls;

use std::collections::BTreeSet;
use std::sync::Arc;

pub use calls::CallsCheck;

use super::directives::{dedented, has_body, names};
use super::scope::{Context, Scope};
use super::{Kind, Notes, PlanError, SharedMock, Source, Step, Task};
use crate::diagnostic::Diagnostic;
use crate::diagnostic::suggestion::did_you_mean;
use crate::document::{Directive, Verb};
use crate::mock::{Mock, MockBody, MockChange, is_command_name, parse};

/// Bash's builtins and reserved words, which it never looks for on PATH.
const BUILTINS: &str = ". : [ [[ alias bg bind break builtin caller case cd command compgen complete compopt continue \
    coproc declare dirs disown do done echo elif else enable esac eval exec exit export false fc fg fi for function \
    getopts hash help history if in jobs kill let local logout mapfile popd printf pushd pwd read readarray readonly \
    return select set shift shopt source suspend test then time times trap true type typeset ulimit umask unalias unset \
    until wait while";

/// What a step does with the mocks.
#[derive(Debug, Clone)]
pub enum MockTask {
    Change(MockChange),
    Calls(CallsCheck),
}

fn new_mock(name: &str, body: MockBody, line: Option<usize>) -> Mock {
    Mock {
        line,
        ..Mock::new(name, body)
    }
}

pub fn check_name(name: &str) -> Result<(), PlanError> {
    match () {
        () if BUILTINS.split(' ').any(|builtin| builtin == name) => {
            Err(PlanError::Builtin(name.to_owned()))
        }
        () if !is_command_name(name) => Err(PlanError::NotAName(name.to_owned())),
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
    for (index, rule) in parse::rules(text).map_err(|(index, error)| (index, error.into()))? {
        check_name(&rule.name).map_err(|error| (index, error))?;
        let position: Option<&usize> = positions.get(&rule.name);
        if let Some(MockBody::Rules(rules)) = position.map(|position| &mut mocks[*position].body) {
            rules.push(rule);
        } else {
            let name = rule.name.clone();
            mocks.push(new_mock(&name, MockBody::Rules(vec![rule]), line));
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
                mocks.push(new_mock(&name, MockBody::Executable(path.clone()), None));
            }
        }
    }
    mocks.into_iter().map(Arc::new).collect()
}

/// The mocks that every case of a document starts with.
pub struct InitialMocks {
    from_settings: Vec<Arc<Mock>>,
    replayed: Vec<Arc<Mock>>,
}

impl InitialMocks {
    /// A recording replaces shared mocks, and what is being recorded replaces both.
    pub fn read(
        shared: &[Arc<Mock>],
        recording: Option<&Source>,
        record: &[String],
        errors: &mut Vec<Diagnostic>,
    ) -> Self {
        let mut from_settings = shared.to_vec();
        for name in record {
            from_settings.push(Arc::new(Mock::new(name, MockBody::Record)));
        }
        let mut replayed = Vec::new();
        if let Some(recording) = recording {
            add_file(recording, &mut replayed, errors);
        }
        replayed.retain(|mock| !record.contains(&mock.name));
        for mock in &mut replayed {
            mock.is_recording = true;
        }
        Self {
            from_settings,
            replayed: replayed.into_iter().map(Arc::new).collect(),
        }
    }

    pub fn names(&self) -> BTreeSet<String> {
        let all = self.from_settings.iter().chain(&self.replayed);
        all.map(|mock| mock.name.clone()).collect()
    }

    /// The steps that install them for the case of this name.
    pub fn steps(&self, _case: Option<&str>, context: &Context) -> Vec<Step> {
        let mut scope = Scope::new(context, BTreeSet::new());
        if !self.from_settings.is_empty() {
            install(&mut scope, 1, self.from_settings.clone());
            scope.steps[0].from_settings = true;
        }
        if !self.replayed.is_empty() {
            install(&mut scope, 1, self.replayed.clone());
        }
        scope.steps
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
        Task::Mock(MockTask::Change(MockChange::Install(mocks))),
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
            mocks.push(new_mock(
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
            .map(|name| Arc::new(new_mock(name, MockBody::Spy, None)))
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
        Task::Mock(MockTask::Change(MockChange::Remove(names))),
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
        Task::Mock(MockTask::Calls(CallsCheck {
            names: vec![name.clone()],
            expected,
        })),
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
