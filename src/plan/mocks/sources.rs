//! Mocks from outside a document: the shared directories, its recording, and `--record`.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Double, MockList, Mocked, check_name, install, read_rules};
use crate::diagnostic::Diagnostic;
use crate::mock::parse::PlacedRule;
use crate::mock::{Format, Mock, MockBody, MockError};
use crate::plan::scope::{Context, Scope};
use crate::plan::{SharedMock, Source, Step};

fn read_file(source: &Source, errors: &mut Vec<Diagnostic>) -> Vec<PlacedRule> {
    let entries = read_rules(source.content()).and_then(|entries| {
        // With its last line, a file shows that nothing is missing.
        let is_cut_off = entries.is_empty() && Format::of(source.content()) == Ok(Format::One);
        if is_cut_off {
            Err((0, MockError::Empty.into()))
        } else {
            Ok(entries)
        }
    });
    entries.unwrap_or_else(|(index, error)| {
        errors.push(Diagnostic::at(&source.path, index + 1, error));
        Vec::new()
    })
}

/// A later mock of a name replaces an earlier one, but the rules of several files add up.
pub(crate) fn shared(files: &[SharedMock], errors: &mut Vec<Diagnostic>) -> Vec<Arc<Mock>> {
    let mut list = MockList::default();
    for file in files {
        match file {
            SharedMock::Rules(source) => {
                for entry in read_file(source, errors) {
                    list.add_rule(entry.rule, &source.path);
                }
            }
            SharedMock::Executable(path) => {
                let name = path.file_name().unwrap_or_default().to_string_lossy();
                if let Err(error) = check_name(&name) {
                    errors.push(Diagnostic::at(path, 1, error));
                }
                list.add(Mock::new(&name, MockBody::Executable(path.clone())));
            }
        }
    }
    list.mocks.into_iter().map(Arc::new).collect()
}

/// The mocks of a document's recording.
#[derive(Default)]
pub(crate) struct Replayed {
    /// For each command in the recording, what a case without rules of its own gets. That may be no
    /// rule at all: a new case must fail, not call the real command.
    replayed: BTreeMap<String, Arc<Mock>>,
    replayed_by_case: BTreeMap<String, Vec<Arc<Mock>>>,
}

impl Replayed {
    /// The commands in `record` are being recorded anew.
    pub(crate) fn read(
        recording: Option<&Source>,
        record: &[String],
        errors: &mut Vec<Diagnostic>,
    ) -> Self {
        let mut initial = Self::default();
        let is_replaced = |old: &&Source| !record.is_empty() && old.content().trim().is_empty();
        let Some(recording) = recording.filter(|old| !is_replaced(old)) else {
            return initial;
        };
        let mut sections: BTreeMap<_, MockList> = BTreeMap::new();
        for entry in read_file(recording, errors) {
            if !record.contains(&entry.rule.name) {
                sections
                    .entry(entry.case)
                    .or_default()
                    .add_rule(entry.rule, &recording.path);
            }
        }
        for (case, list) in sections {
            for mock in list.mocks {
                initial.add_replayed(case.as_deref(), mock);
            }
        }
        initial
    }

    fn add_replayed(&mut self, case: Option<&str>, mock: Mock) {
        let replaying = |mock: Mock| {
            Arc::new(Mock {
                is_recording: true,
                ..mock
            })
        };
        let name = mock.name.clone();
        let Some(case) = case else {
            self.replayed.insert(name, replaying(mock));
            return;
        };
        let without_rules = Mock::new(&name, MockBody::Rules(Vec::new()));
        self.replayed
            .entry(name)
            .or_insert(replaying(without_rules));
        self.replayed_by_case
            .entry(case.to_owned())
            .or_default()
            .push(replaying(mock));
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = (String, Double)> {
        self.replayed
            .keys()
            .map(|name| (name.clone(), Double::Logged))
    }

    /// The steps that install the `shared` mocks and then these, for the case of this name.
    pub(crate) fn steps(
        &self,
        shared: &[Arc<Mock>],
        case: Option<&str>,
        context: &Context,
    ) -> Vec<Step> {
        let mut scope = Scope::new(context, Mocked::new());
        if !shared.is_empty() {
            install(&mut scope, 1, shared.to_vec());
            scope.steps[0].from_settings = true;
        }
        let mut replayed = self.replayed.clone();
        let own = case.and_then(|case| self.replayed_by_case.get(case));
        for mock in own.into_iter().flatten() {
            replayed.insert(mock.name.clone(), Arc::clone(mock));
        }
        if !replayed.is_empty() {
            install(&mut scope, 1, replayed.into_values().collect());
        }
        scope.steps
    }
}
