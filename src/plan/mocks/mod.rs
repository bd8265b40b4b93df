//! Plans the directives about mocks, and keeps track of which names are mocked at each place.

mod calls;
mod sources;

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Arc;

pub(crate) use calls::CallsCheck;
pub(crate) use sources::{Replayed, shared};

use super::directives::{dedented, has_body, names};
use super::scope::Scope;
use super::{Expectation, Kind, Notes, Options, PlanError, Task, changes};
use crate::diagnostic::suggestion::did_you_mean;
use crate::document::{Directive, Verb};
use crate::mock::parse::{self, PlacedRule};
use crate::mock::{Mock, MockBody, MockChange, Place, Rule, is_command_name, store_path};

/// Bash's builtins and reserved words, which it never looks for on PATH.
const BUILTINS: &str = ". : [ [[ alias bg bind break builtin caller case cd command compgen complete compopt continue \
    coproc declare dirs disown do done echo elif else enable esac eval exec exit export false fc fg fi for function \
    getopts hash help history if in jobs kill let local logout mapfile popd printf pushd pwd read readarray readonly \
    return select set shift shopt source suspend test then time times trap true type typeset ulimit umask unalias unset \
    until wait while";

/// What stands in for each command at some place of a document.
pub(crate) type Mocked = BTreeMap<String, Double>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Double {
    /// A mock or a spy.
    Logged,
    Absent,
}

/// What a step does with the mocks.
#[derive(Debug, Clone)]
pub(crate) enum MockTask {
    Change(MockChange),
    Calls(CallsCheck),
}

impl MockTask {
    /// The commands that it makes absent.
    pub(crate) fn absent_names(&self) -> Vec<String> {
        let Self::Change(MockChange::Install(mocks)) = self else {
            return Vec::new();
        };
        let absent = mocks
            .iter()
            .filter(|mock| matches!(mock.body, MockBody::Absent));
        absent.map(|mock| mock.name.clone()).collect()
    }
}

/// Mocks in the order in which they are installed.
#[derive(Default)]
struct MockList {
    mocks: Vec<Mock>,
    /// The position of each name's latest mock.
    latest: HashMap<String, usize>,
}

impl MockList {
    fn add(&mut self, mock: Mock) {
        self.latest.insert(mock.name.clone(), self.mocks.len());
        self.mocks.push(mock);
    }

    /// Adds the rule to its command's mock, which it returns.
    fn add_rule(&mut self, rule: Rule, file: &Path) -> &mut Mock {
        let has_rules = |position: &usize| !self.mocks[*position].rules().is_empty();
        if !self.latest.get(&rule.name).is_some_and(has_rules) {
            self.add(Mock::new(&rule.name, MockBody::Rules(Vec::new())));
        }
        let mock = &mut self.mocks[self.latest[&rule.name]];
        for digest in rule.effects.digests() {
            mock.stored
                .insert(digest.to_owned(), store_path(file).join(digest));
        }
        if let MockBody::Rules(rules) = &mut mock.body {
            rules.push(rule);
        }
        mock
    }
}

pub(crate) fn check_name(name: &str) -> Result<(), PlanError> {
    if BUILTINS.split(' ').any(|builtin| builtin == name) {
        Err(PlanError::Builtin(name.to_owned()))
    } else if !is_command_name(name) {
        Err(PlanError::NotAName(name.to_owned()))
    } else {
        Ok(())
    }
}

/// An error has the index of its line.
fn read_rules(text: &str) -> Result<Vec<PlacedRule>, (usize, PlanError)> {
    let entries = parse::rules(text).map_err(|(index, error)| (index, error.into()))?;
    for entry in &entries {
        check_name(&entry.rule.name).map_err(|error| (entry.line, error))?;
    }
    Ok(entries)
}

pub(crate) fn plan(
    directive: &Directive,
    scope: &mut Scope,
    notes: &mut Notes,
) -> Result<(), PlanError> {
    match directive.verb {
        Verb::Mock | Verb::Override if names(directive)?.is_empty() => {
            rules(directive, scope, notes)
        }
        Verb::Mock => script(directive, scope),
        Verb::Spy => each_name(directive, "spy NAME...", &MockBody::Spy, scope),
        Verb::Absent => each_name(directive, "absent NAME...", &MockBody::Absent, scope),
        Verb::Unmock => unmock(directive, scope),
        Verb::Calls => calls(directive, scope),
        verb => Err(PlanError::Usage(verb.name())),
    }
}

fn install(scope: &mut Scope, line: usize, mocks: Vec<Arc<Mock>>) {
    for mock in &mocks {
        let is_absent = matches!(mock.body, MockBody::Absent);
        let double = if is_absent {
            Double::Absent
        } else {
            Double::Logged
        };
        scope.mocked.insert(mock.name.clone(), double);
    }
    let task = MockTask::Change(MockChange::Install(mocks));
    scope.push_hidden(line, Kind::Mock, "mock", Task::Mock(task));
}

fn rules(directive: &Directive, scope: &mut Scope, notes: &mut Notes) -> Result<(), PlanError> {
    let first_line = directive.body.first_line;
    let entries = match read_rules(&dedented(&directive.body.text)) {
        Ok(entries) if entries.is_empty() => return Err(PlanError::NoBody(directive.verb.name())),
        Ok(entries) => entries,
        Err((index, error)) => {
            notes.error(first_line + index, error);
            return Ok(());
        }
    };
    let mut list = MockList::default();
    for entry in entries {
        let mock = list.add_rule(entry.rule, scope.context.path);
        mock.place = Some(place(directive, scope));
        mock.rule_lines.push(first_line + entry.line);
        mock.overrides = directive.verb == Verb::Override;
    }
    install(
        scope,
        directive.line,
        list.mocks.into_iter().map(Arc::new).collect(),
    );
    Ok(())
}

fn script(directive: &Directive, scope: &mut Scope) -> Result<(), PlanError> {
    let Ok([name]) = <[String; 1]>::try_from(names(directive)?) else {
        return Err(PlanError::Usage("mock [NAME]"));
    };
    let body = dedented(&directive.body.text).trim_start().to_owned();
    if body.starts_with("$ ") {
        return Err(PlanError::RulesInScript(name));
    }
    if !has_body(directive) {
        return Err(PlanError::NoBody("mock"));
    }
    check_name(&name)?;
    let mut mock = Mock::new(&name, MockBody::Script(body));
    mock.place = Some(place(directive, scope));
    install(scope, directive.line, vec![Arc::new(mock)]);
    Ok(())
}

fn place(directive: &Directive, scope: &Scope) -> Place {
    Place {
        file: Arc::clone(scope.context.path),
        line: directive.line,
    }
}

fn each_name(
    directive: &Directive,
    usage: &'static str,
    body: &MockBody,
    scope: &mut Scope,
) -> Result<(), PlanError> {
    let mut mocks = Vec::new();
    for name in only_names(directive, usage)? {
        if matches!(body, MockBody::Absent) && changes::is_path(&name) {
            changes::hide(&name, directive.line, scope)?;
            continue;
        }
        check_name(&name)?;
        mocks.push(Arc::new(Mock::new(&name, body.clone())));
    }
    if !mocks.is_empty() {
        install(scope, directive.line, mocks);
    }
    Ok(())
}

fn unmock(directive: &Directive, scope: &mut Scope) -> Result<(), PlanError> {
    let names = only_names(directive, "unmock NAME...")?;
    for name in &names {
        if scope.mocked.remove(name).is_none() {
            return Err(not_mocked(scope, name));
        }
    }
    let task = MockTask::Change(MockChange::Remove(names));
    scope.push_hidden(directive.line, Kind::Mock, "unmock", Task::Mock(task));
    Ok(())
}

fn calls(directive: &Directive, scope: &mut Scope) -> Result<(), PlanError> {
    let mut names = listed_names(directive)?;
    let is_unordered = names.pop_if(|last| last == "unordered").is_some();
    if names.is_empty() {
        return Err(PlanError::Usage("calls NAME... [unordered]"));
    }
    if let Some(name) = names
        .iter()
        .find(|name| scope.mocked.get(*name) != Some(&Double::Logged))
    {
        return Err(not_mocked(scope, name));
    }
    let mut expected = String::new();
    for line in dedented(&directive.body.text).lines() {
        if !line.trim().is_empty() {
            expected += line;
            expected.push('\n');
        }
    }
    let label = format!("calls {}", names.join(" "));
    let task = MockTask::Calls(CallsCheck {
        names,
        expected,
        is_unordered,
        written: Expectation::of_body(&directive.body, dedented(&directive.body.text)),
    });
    let mut options = Options::clone(&scope.context.hidden_options);
    options.rules.unordered = is_unordered;
    scope.push(
        directive.line,
        Kind::Calls,
        &label,
        &Arc::new(options),
        Task::Mock(task),
    );
    Ok(())
}

fn not_mocked(scope: &Scope, name: &str) -> PlanError {
    if scope.mocked.contains_key(name) {
        return PlanError::CallsOfAbsent(name.to_owned());
    }
    PlanError::NotMocked {
        name: name.to_owned(),
        hint: did_you_mean(name, scope.mocked.keys()),
    }
}

/// Blanks and commas both separate names.
fn listed_names(directive: &Directive) -> Result<Vec<String>, PlanError> {
    let words = names(directive)?;
    let names = words.iter().flat_map(|word| word.split(','));
    Ok(names
        .filter(|name| !name.is_empty())
        .map(str::to_owned)
        .collect())
}

/// The names of a directive that has nothing else.
fn only_names(directive: &Directive, usage: &'static str) -> Result<Vec<String>, PlanError> {
    let names = listed_names(directive)?;
    if names.is_empty() || has_body(directive) {
        return Err(PlanError::Usage(usage));
    }
    Ok(names)
}
