//! Which of a document's own mocks and rules were used, since the others fail it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{Mock, Place, Rule};
use crate::syntax::words::Word;

/// How one mock fared.
#[derive(Debug, Clone)]
pub(crate) struct MockUsage {
    pub mock: Arc<Mock>,
    /// Whether it was called, or a `calls` directive said what to expect, which may be nothing.
    pub was_called: bool,
    /// The indexes of the rules that answered.
    pub answered: BTreeSet<usize>,
    /// Whether some steps that could have called it did not run.
    pub is_excused: bool,
}

impl MockUsage {
    pub(crate) fn new(mock: &Arc<Mock>) -> Self {
        Self {
            mock: Arc::clone(mock),
            was_called: false,
            answered: BTreeSet::new(),
            is_excused: false,
        }
    }

    fn unused(&self, directive_line: usize) -> Vec<(usize, String)> {
        let rules = self.mock.rules();
        let never_called = format!("the mock of `{}` was never called", self.mock.name);
        let mut unused = Vec::new();
        for (index, (rule, line)) in rules.iter().zip(&self.mock.rule_lines).enumerate() {
            if self.answered.contains(&index) || index + 1 == rules.len() && is_catch_all(rule) {
                continue;
            }
            let mut text = format!("the rule `{}` never answered", rule.pattern());
            if !self.was_called {
                text += &format!(": {never_called}");
            }
            unused.push((*line, text));
        }
        if unused.is_empty() && !self.was_called {
            unused.push((directive_line, never_called));
        }
        unused
    }
}

/// A rule with a script checks something, so its silence matters.
fn is_catch_all(rule: &Rule) -> bool {
    rule.arguments == [Word::AnyArguments] && rule.script.is_none()
}

/// A mock or rule counts as used if it was in any case of the document.
#[derive(Debug, Clone, Default)]
pub(crate) struct Usage {
    /// By the directive and the command's name.
    mocks: BTreeMap<(Place, String), MockUsage>,
}

impl Usage {
    /// Shared and recorded mocks have no directive, and are left out.
    pub(crate) fn add(&mut self, usage: MockUsage) {
        let Some(place) = usage.mock.place.clone() else {
            return;
        };
        let key = (place, usage.mock.name.clone());
        let known = self
            .mocks
            .entry(key)
            .or_insert_with(|| MockUsage::new(&usage.mock));
        known.was_called |= usage.was_called;
        known.is_excused |= usage.is_excused;
        known.answered.extend(usage.answered);
    }

    /// Adds what another case used.
    pub(crate) fn merge(&mut self, other: Self) {
        for usage in other.mocks.into_values() {
            self.add(usage);
        }
    }

    /// What is wrong at each place. In a chain, that may be in an earlier chapter.
    pub(crate) fn unused(&self) -> Vec<(Place, String)> {
        let mut all = Vec::new();
        for ((place, _), usage) in self.mocks.iter().filter(|(_, usage)| !usage.is_excused) {
            let unused = usage.unused(place.line).into_iter();
            all.extend(unused.map(|(line, text)| {
                (
                    Place {
                        line,
                        ..place.clone()
                    },
                    text,
                )
            }));
        }
        all
    }
}
