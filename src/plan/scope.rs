//! What the passes of one document read, and the steps that they collect for one section of it.

use super::Mocked;
use std::path::Path;
use std::sync::Arc;

use super::{ActionCatalog, Dialect, Kind, Notes, Options, Row, Step, Task};
use crate::document::{Markup, Origin as LineOrigin};
use crate::settings::{Assignment, Origin, Settings, directive};

/// What holds in one section, once the `set` directives are applied.
#[derive(Clone)]
pub(crate) struct Context<'a> {
    pub path: &'a Arc<Path>,
    /// The document's, where the relative paths of its directives start.
    pub directory: &'a Path,
    pub markup: Markup,
    pub settings: Arc<Settings>,
    pub options: Arc<Options>,
    /// For steps that readers do not see.
    pub hidden_options: Arc<Options>,
    pub dialect: &'a Dialect,
    pub actions: &'a ActionCatalog,
}

impl Context<'_> {
    pub(crate) fn settings_with(&self, assignments: &[Assignment], notes: &mut Notes) -> Settings {
        let mut settings = Settings::clone(&self.settings);
        for (origin, error) in directive::apply(assignments, &mut settings, self.directory) {
            if let Origin::Directive { line } = origin {
                notes.error(line, error);
            }
        }
        settings
    }

    /// For the section that starts at `line`.
    pub(crate) fn with(&self, assignments: &[Assignment], line: usize, notes: &mut Notes) -> Self {
        if assignments.is_empty() {
            return self.clone();
        }
        self.under(self.settings_with(assignments, notes), line)
    }

    /// The row's cells are placeholders, as if `--replace` had named them.
    pub(crate) fn with_row(self, row: &Row) -> Self {
        if row.is_none() {
            return self;
        }
        let mut settings = Settings::clone(&self.settings);
        let replacements = &mut settings.block.replacements;
        replacements.extend(row.cells.iter().cloned());
        self.under(settings, self.options.line)
    }

    fn under(&self, settings: Settings, line: usize) -> Self {
        let options = Options::new(settings.block.clone(), line);
        Self {
            hidden_options: Arc::new(options.for_scaffolding()),
            options: Arc::new(options),
            settings: Arc::new(settings),
            ..self.clone()
        }
    }
}

/// The steps of one section, so far.
pub(crate) struct Scope<'a> {
    pub context: &'a Context<'a>,
    pub steps: Vec<Step>,
    pub teardown: Vec<Step>,
    /// The commands that are mocked or spied on at this place.
    pub mocked: Mocked,
    pub heading: Option<Arc<str>>,
}

impl<'a> Scope<'a> {
    pub(crate) fn new(context: &'a Context<'a>, mocked: Mocked) -> Self {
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

    /// Adds a step for a line of a block, which may stand in an included file.
    pub(crate) fn push_at(
        &mut self,
        origin: &LineOrigin,
        kind: Kind,
        label: &str,
        options: &Arc<Options>,
        task: Task,
    ) {
        let mut step = self.step(origin.page_line, kind, label, options, task);
        step.move_to(origin);
        self.steps.push(step);
    }

    /// Adds a step that the options for sessions do not apply to.
    pub(crate) fn push_hidden(&mut self, line: usize, kind: Kind, label: &str, task: Task) {
        let context = self.context;
        self.push(line, kind, label, &context.hidden_options, task);
    }
}
