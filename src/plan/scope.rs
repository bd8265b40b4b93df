//! What the passes of one document read, and the steps that they collect for one section of it.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use super::{ActionCatalog, Dialect, Kind, Options, Step, Task};
use crate::settings::Settings;

/// What holds for a whole document, once its `set` directives are applied.
pub(crate) struct Context<'a> {
    pub path: &'a Arc<Path>,
    pub settings: &'a Settings,
    pub options: Arc<Options>,
    /// For steps that readers do not see.
    pub hidden_options: Arc<Options>,
    pub dialect: &'a Dialect,
    pub actions: &'a ActionCatalog,
}

/// The steps of one section, so far.
pub(crate) struct Scope<'a> {
    pub context: &'a Context<'a>,
    pub steps: Vec<Step>,
    pub teardown: Vec<Step>,
    /// The commands that are mocked or spied on at this place.
    pub mocked: BTreeSet<String>,
    pub heading: Option<Arc<str>>,
}

impl<'a> Scope<'a> {
    pub(crate) fn new(context: &'a Context<'a>, mocked: BTreeSet<String>) -> Self {
        Self {
            context,
            steps: Vec::new(),
            teardown: Vec::new(),
            mocked,
            heading: None,
        }
    }

    pub(crate) fn step(
        &self,
        line: usize,
        kind: Kind,
        label: &str,
        options: &Arc<Options>,
        task: Task,
    ) -> Step {
        let mut step = Step::new(self.context.path, line, kind, label, options, task);
        step.heading = self.heading.clone();
        step
    }

    pub(crate) fn push(
        &mut self,
        line: usize,
        kind: Kind,
        label: &str,
        options: &Arc<Options>,
        task: Task,
    ) {
        self.steps.push(self.step(line, kind, label, options, task));
    }

    /// Adds a step that the options for sessions do not apply to.
    pub(crate) fn push_hidden(&mut self, line: usize, kind: Kind, label: &str, task: Task) {
        let context = self.context;
        self.push(line, kind, label, &context.hidden_options, task);
    }
}
