//! Mocks and spies of shell functions, which no shim on PATH would ever hear of.
//!
//! Before each command, every function that has a mock's name is put aside for one that calls the
//! mock. So a library can be sourced before or after its mocks.

use std::collections::{BTreeMap, BTreeSet};

use crate::mock::{MockBody, MockChange};
use crate::plan::{Case, MockTask, Task};
use crate::run::failure::Failure;
use crate::sandbox::{Sandbox, shim};
use crate::shell::Shell;
use crate::shell::functions::Function;
use crate::syntax::script::Command;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Double {
    Mock,
    Spy,
    /// A recording is of a program, and a function of its name is only the way there.
    Program,
}

#[derive(Default)]
pub(super) struct FunctionDoubles {
    doubles: BTreeMap<String, Double>,
    /// The functions that were put aside, by their names.
    real: BTreeMap<String, Function>,
    /// The names that some `calls` of the case asks about.
    checked: BTreeSet<String>,
    /// Those of which a function has run, or may have, without a trace in the call log.
    unlogged: BTreeSet<String>,
    /// Those that bash no longer knows the file of, since the runner has defined them anew.
    pub(super) redefined: BTreeSet<String>,
}

impl FunctionDoubles {
    pub(super) fn new(case: &Case) -> Self {
        let mut all = Self::default();
        for step in case.steps() {
            if let Task::Mock(MockTask::Calls(check)) = &step.task {
                all.checked.extend(check.names.iter().cloned());
            }
        }
        all
    }

    /// Gives back the functions whose doubles end. The next command gets the new ones.
    pub(super) fn change(&mut self, change: &MockChange, shell: &mut Shell) -> Vec<Failure> {
        self.unlogged.extend(shell.take_called_functions().names);
        let mut changes = Vec::new();
        match change {
            MockChange::Remove(names) => {
                changes.extend(names.iter().map(|name| (name, None, false)))
            }
            MockChange::Install(mocks) => {
                for mock in mocks {
                    let below = self.doubles.get(&mock.name).filter(|_| mock.overrides);
                    let double = match mock.body {
                        MockBody::Absent => None,
                        MockBody::Spy => Some(Double::Spy),
                        MockBody::Record => Some(Double::Program),
                        _ if mock.is_recording || below == Some(&Double::Program) => {
                            Some(Double::Program)
                        }
                        _ => Some(Double::Mock),
                    };
                    changes.push((&mock.name, double, mock.overrides));
                }
            }
        }
        let mut failures = Vec::new();
        for (name, double, keeps_log) in changes {
            if !keeps_log {
                self.unlogged.remove(name);
            }
            let old = match double {
                Some(double) => self.doubles.insert(name.clone(), double),
                None => self.doubles.remove(name),
            };
            if old == double {
                continue;
            }
            match self.real.remove(name) {
                Some(function) if function.is_known() => {
                    failures.extend(
                        shell
                            .restore_function(&function)
                            .err()
                            .map(Failure::of_query),
                    );
                    self.redefined.insert(function.name);
                }
                Some(function) => failures.push(Failure::LostFunction(function.name)),
                None => {}
            }
        }
        failures
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        let doubles = self.doubles.iter();
        let of_functions = doubles.filter(|(_, double)| **double != Double::Program);
        of_functions.map(|(name, _)| name.as_str())
    }

    /// Puts doubles in the place of the functions that have been defined meanwhile.
    pub(super) fn install(&mut self, shell: &mut Shell, sandbox: &Sandbox) {
        let names = Vec::from_iter(self.names());
        if names.is_empty() || !shell.is_alive() {
            return;
        }
        let root = sandbox.private_directory();
        // If the shell does not answer, the command will fail and say so.
        for function in shell.own_functions(&names).unwrap_or_default() {
            let name = function.name.clone();
            let is_in_place = if self.doubles[&name] == Double::Spy {
                self.redefined.insert(name.clone());
                let command = shim::noting_command(root, &name);
                shell.preface_function(&function, &command, shim::NOTED_VARIABLE)
            } else {
                shell.replace_function(&function, &shim::mock_command(root, &name))
            };
            if is_in_place {
                self.real.insert(name, function);
            } else {
                self.unlogged.insert(name);
            }
        }
    }

    /// A command may call a function that it has only just defined. The code of a rider that sees
    /// that, where it matters.
    pub(super) fn rider(&self, command: &Command, shell: &mut Shell) -> String {
        let names = self.checked_names();
        let may_define = |shell: &mut Shell| {
            [".", "source", "eval"]
                .iter()
                .any(|word| command.runs(word))
                || command.text.contains("()")
                || command.text.contains("function ")
                || may_call_function(command, shell) && shell.has_defining_function() == Ok(true)
        };
        if names.is_empty() || !shell.is_bash() || !may_define(shell) {
            return String::new();
        }
        shell.prepare_function_rider();
        shell.function_rider(&names)
    }

    fn checked_names(&self) -> Vec<&str> {
        Vec::from_iter(self.names().filter(|name| self.checked.contains(*name)))
    }

    /// Where no rider has seen all of `command`, it may have called whatever it has defined.
    pub(super) fn note_calls(&mut self, command: &Command, shell: &mut Shell) {
        if self.checked_names().is_empty() {
            return;
        }
        let called = shell.take_called_functions();
        self.unlogged.extend(called.names);
        if called.is_whole || !shell.is_alive() {
            return;
        }
        let defined = shell
            .own_functions(&self.checked_names())
            .unwrap_or_default();
        if !defined.is_empty() && may_call_function(command, shell) {
            self.unlogged
                .extend(defined.into_iter().map(|one| one.name));
        }
    }

    /// Why the calls of these names cannot be known.
    pub(super) fn doubts(&mut self, names: &[String], shell: &mut Shell) -> Vec<Failure> {
        // A job keeps its rider.
        self.unlogged.extend(shell.take_called_functions().names);
        let unlogged = names.iter().filter(|name| self.unlogged.contains(*name));
        unlogged.cloned().map(Failure::UnloggedFunction).collect()
    }
}

/// Whether `command` names a function of the shell, or has the name of a command expanded.
fn may_call_function(command: &Command, shell: &mut Shell) -> bool {
    let commands = command.simple_commands();
    let mut programs = commands.iter().filter_map(|words| words.first());
    let words = Vec::from_iter(commands.iter().flatten().map(String::as_str));
    programs.any(|word| word.contains(['$', '`']))
        || command.runs("eval")
        || !words.is_empty() && shell.has_function(&words) != Ok(false)
}
