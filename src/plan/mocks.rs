//! Mocks and spies: where they come from, and which names are mocked at each place.

use std::collections::HashMap;
use std::sync::Arc;

use super::builder::Builder;
use super::directives::{dedented, has_body, names};
use super::{Kind, PlanError, Task};
use crate::diagnostic::Diagnostic;
use crate::diagnostic::suggestion::did_you_mean;
use crate::document::Directive;
use crate::driver::load::{SharedMock, Source};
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

impl Builder<'_> {
    /// Shared mocks, then the recording, then what is being recorded: each replaces the ones before.
    pub fn initial_mocks(&mut self) {
        let mut replayed = Vec::new();
        if let Some(recording) = &self.plan.recording {
            add_file(recording, &mut replayed, &mut self.errors);
        }
        let record = &self.plan.settings.record;
        replayed.retain(|mock| !record.contains(&mock.name));
        let replayed = replayed.into_iter().map(|mock| Mock {
            is_recording: true,
            ..mock
        });
        let own = replayed
            .chain(
                record
                    .iter()
                    .map(|name| Mock::new(name, MockBody::Record, None)),
            )
            .map(Arc::new);
        let mocks: Vec<_> = self
            .planner
            .shared_mocks
            .iter()
            .cloned()
            .chain(own)
            .collect();
        if !mocks.is_empty() {
            self.install(1, mocks);
        }
    }

    fn install(&mut self, line: usize, mocks: Vec<Arc<Mock>>) {
        self.mocked
            .extend(mocks.iter().map(|mock| mock.name.clone()));
        self.push_hidden(line, Kind::Mock, "mock", Task::Mock(mocks));
    }

    pub fn mock(&mut self, directive: &Directive) -> Result<(), PlanError> {
        let (body, line) = (dedented(&directive.body.text), Some(directive.line));
        let mut mocks = Vec::new();
        match names(directive)?.as_slice() {
            [] => {
                if let Err((index, error)) = add_rules(&body, line, &mut mocks) {
                    self.error(directive.body.first_line + index, error);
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
        self.install(directive.line, mocks.into_iter().map(Arc::new).collect());
        Ok(())
    }

    pub fn spy(&mut self, directive: &Directive) -> Result<(), PlanError> {
        let names = listed_names(directive, "spy NAME...")?;
        names.iter().try_for_each(|name| check_name(name))?;
        self.install(
            directive.line,
            names
                .iter()
                .map(|name| Arc::new(Mock::new(name, MockBody::Spy, None)))
                .collect(),
        );
        Ok(())
    }

    pub fn unmock(&mut self, directive: &Directive) -> Result<(), PlanError> {
        let names = listed_names(directive, "unmock NAME...")?;
        for name in &names {
            self.require_mocked(name)?;
            self.mocked.remove(name);
        }
        self.push_hidden(directive.line, Kind::Mock, "unmock", Task::Unmock(names));
        Ok(())
    }

    pub fn calls(&mut self, directive: &Directive) -> Result<(), PlanError> {
        let Ok([name]) = <[String; 1]>::try_from(names(directive)?) else {
            return Err(PlanError::Usage("calls NAME"));
        };
        self.require_mocked(&name)?;
        self.pending.no_calls = (!has_body(directive)).then(|| (directive.line, name.clone()));
        let expected = dedented(&directive.body.text)
            .lines()
            .filter(|line| !line.trim().is_empty())
            .map(|it| format!("{it}\n"))
            .collect();
        self.push_hidden(
            directive.line,
            Kind::Calls,
            &format!("calls {name}"),
            Task::Calls { name, expected },
        );
        Ok(())
    }

    fn require_mocked(&self, name: &str) -> Result<(), PlanError> {
        let error = || PlanError::NotMocked {
            name: name.to_owned(),
            hint: did_you_mean(name, &self.mocked),
        };
        self.mocked.get(name).map(drop).ok_or_else(error)
    }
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
