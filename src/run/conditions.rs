//! Whether `os=` and `requires=` let a step run.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use super::executor::Executor;
use crate::plan::{Options, Step};
use crate::settings::values::Choice;

#[derive(Default)]
pub(super) struct Conditions {
    /// By the place of a block's options, so that all its commands run or none.
    skip_reasons: HashMap<(Arc<Path>, usize), Option<String>>,
}

impl Conditions {
    /// Why the step does not apply here.
    pub(super) fn skip_reason(&mut self, step: &Step, executor: &mut Executor) -> Option<String> {
        let options = &step.options;
        if !options.is_conditional() {
            return None;
        }
        let known = self
            .skip_reasons
            .entry((Arc::clone(&step.file), options.line));
        known.or_insert_with(|| unmet(options, executor)).clone()
    }
}

pub(super) fn is_for_another_system(options: &Options) -> bool {
    let mut names = options.systems.iter().map(|system| system.name());
    !options.systems.is_empty() && !names.any(|name| name == std::env::consts::OS)
}

fn unmet(options: &Options, executor: &mut Executor) -> Option<String> {
    if is_for_another_system(options) {
        let systems: Vec<_> = options.systems.iter().map(|system| system.name()).collect();
        return Some(format!("only for {}", systems.join(" and ")));
    }
    let missing = options
        .requires
        .iter()
        .find(|name| !executor.has_command(name))?;
    Some(format!("requires `{missing}`, which is not installed"))
}
