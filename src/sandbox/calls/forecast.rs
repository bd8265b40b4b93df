//! Counts a failed call once, although both the guard and its shim log it.
//!
//! The guard logs a forecast before the shim starts, because the shim may be killed, or be unable
//! to write. A forecast has the shim's path. The shim's own entry has no path, and always comes
//! later.

use std::collections::HashMap;
use std::path::Path;

use crate::sandbox::shim::log::{Call, CallOutcome};

/// How many times each call is owed.
#[derive(Default)]
struct Tally(HashMap<(String, Vec<Vec<u8>>), usize>);

impl Tally {
    fn add(&mut self, call: &Call) {
        let key = (call.name.clone(), call.arguments.clone());
        *self.0.entry(key).or_default() += 1;
    }

    fn take(&mut self, call: &Call) -> bool {
        match self.0.get_mut(&(call.name.clone(), call.arguments.clone())) {
            Some(count) if *count > 0 => {
                *count -= 1;
                true
            }
            _ => false,
        }
    }
}

#[derive(Default)]
pub(crate) struct Forecasts {
    /// Those that were passed on before their shim had logged anything.
    reported: Tally,
}

impl Forecasts {
    /// Keeps one entry for each call: the shim's if it has come, because it knows the caller
    /// better.
    pub(crate) fn merge(
        &mut self,
        root: &Path,
        entries: Vec<(CallOutcome, Call)>,
    ) -> Vec<(CallOutcome, Call)> {
        let mut confirmed = Tally::default();
        let mut unconfirmed = Vec::new();
        let mut merged = Vec::new();
        for (outcome, mut call) in entries.into_iter().rev() {
            match &call.path {
                _ if !matches!(outcome, CallOutcome::Refused | CallOutcome::Unmatched) => {}
                None if self.reported.take(&call) => continue,
                None => confirmed.add(&call),
                Some(path) if !Path::new(path).starts_with(root) => {}
                Some(_) if confirmed.take(&call) => continue,
                Some(_) => {
                    call.path = None;
                    unconfirmed.push(call.clone());
                }
            }
            merged.push((outcome, call));
        }
        for call in &unconfirmed {
            self.reported.add(call);
        }
        merged.reverse();
        merged
    }
}
