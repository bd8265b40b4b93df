//! Which of a document's own mocks were used, so that one that never was can be pointed out.

use std::collections::BTreeMap;

use super::Mock;

#[derive(Debug, Clone, Default)]
pub struct Usage {
    /// By the directive's line and the command's name: whether it was called.
    mocks: BTreeMap<(usize, String), bool>,
}

impl Usage {
    /// Notes how `mock` fared. It counts as used if it was in any case.
    pub fn add(&mut self, mock: &Mock, was_called: bool) {
        if let Some(line) = mock.line {
            *self.mocks.entry((line, mock.name.clone())).or_default() |= was_called;
        }
    }

    /// Adds what another case of the document used.
    pub fn merge(&mut self, other: Self) {
        for (key, was_called) in other.mocks {
            *self.mocks.entry(key).or_default() |= was_called;
        }
    }

    /// Each with its line.
    pub fn warnings(&self) -> Vec<(usize, String)> {
        let mut warnings = Vec::new();
        for ((line, name), was_called) in &self.mocks {
            if !was_called {
                warnings.push((*line, format!("the mock of `{name}` was never called")));
            }
        }
        warnings
    }
}
