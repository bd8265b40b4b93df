//! Walks a document's items in order, and collects its steps.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::links::LinkCheck;
use super::{Answer, Kind, Listed, Options, Plan, PlanError, Planner, Step, Task};
use crate::diagnostic::Diagnostic;
use crate::document::{Directive, Document, Item, Verb};
use crate::driver::load::Source;
use crate::settings::values::Workdir;

/// What the directives so far say about the next block.
#[derive(Default)]
pub struct Pending {
    /// The verbs, each with its line.
    pub verbs: Vec<(Verb, usize)>,
    pub options: Option<Options>,
    pub skip: Option<String>,
    pub answers: Vec<Answer>,
    pub path: PathBuf,
    /// The line and name of a `calls` without a body.
    pub no_calls: Option<(usize, String)>,
}

/// The command or script that an `output` directive would belong to.
#[derive(Clone, Copy)]
pub enum Previous {
    Nothing,
    NotRunning,
    Unselected,
    Step(usize),
}

pub struct Builder<'a> {
    pub planner: &'a Planner<'a>,
    pub plan: Plan,
    pub options: Arc<Options>,
    pub scaffolding: Arc<Options>,
    pub heading: Option<Arc<str>>,
    pub pending: Pending,
    pub previous: Previous,
    pub mocked: BTreeSet<String>,
    pub errors: Vec<Diagnostic>,
}

impl<'a> Builder<'a> {
    pub fn new(planner: &'a Planner<'a>, source: Source, recording: Option<Source>) -> Self {
        let options = Arc::new(Options::new(&planner.settings));
        let plan = Plan {
            absolute_path: planner.project.absolute(&source.path),
            source,
            settings: Arc::clone(&planner.settings),
            steps: Vec::new(),
            teardown: Vec::new(),
            links: Vec::new(),
            anchors: Vec::new(),
            recording,
            listing: Vec::new(),
            unselected: BTreeMap::new(),
            allows: Vec::new(),
            turns_sandbox_on: false,
            warnings: Vec::new(),
        };
        let (scaffolding, pending, previous) =
            (Arc::clone(&options), Pending::default(), Previous::Nothing);
        Self {
            planner,
            plan,
            options,
            scaffolding,
            heading: None,
            pending,
            previous,
            mocked: BTreeSet::new(),
            errors: Vec::new(),
        }
    }

    pub fn build(mut self, document: Document, errors: &mut Vec<Diagnostic>) -> Plan {
        document
            .errors
            .into_iter()
            .for_each(|(line, error)| self.error(line, error));
        for (line, warning) in &document.warnings {
            self.plan.warnings.push((*line, warning.to_string()));
        }
        for item in &document.items {
            match item {
                Item::Directive(directive) if directive.verb == Verb::Set => self.set(directive),
                _ => {}
            }
        }
        self.scaffolding = Arc::new(self.options.for_scaffolding());
        self.initial_mocks();
        self.plan.steps.extend(self.planner.setup.iter().cloned());
        for item in document.items {
            match item {
                Item::Heading(heading) => self.heading = Some(heading.text.trim().into()),
                Item::Include(_) | Item::Cram(_) | Item::Stray(_) => {}
                Item::Directive(directive) => self.directive(&directive),
                Item::Block(block) => self.block(&block),
                Item::Region(region) => self.region(region),
            }
        }
        if let Some(&(verb, line)) = self.pending.verbs.first() {
            self.error(line, PlanError::NoBlock(verb.name()));
        }
        self.plan
            .teardown
            .extend(self.planner.teardown.iter().cloned());
        self.plan.steps.shrink_to_fit();
        self.plan.anchors = document.anchors;
        if self.plan.settings.links {
            let resolve = |link| {
                (self.planner.dialect.resolve_link)(
                    link,
                    &self.plan.absolute_path,
                    self.planner.project,
                )
            };
            self.plan.links = document
                .links
                .iter()
                .filter(|link| !link.is_expression)
                .map(|link| LinkCheck {
                    target: resolve(link),
                    link: link.clone(),
                })
                .collect();
            let warning = |(line, label)| {
                (
                    line,
                    format!("the link reference `[{label}]` is not defined"),
                )
            };
            self.plan
                .warnings
                .extend(document.undefined_references.into_iter().map(warning));
        }
        if self.plan.settings.workdir.is_none()
            && self.plan.steps.iter().any(|step| step.kind == Kind::Region)
        {
            Arc::make_mut(&mut self.plan.settings).workdir = Some(Workdir::Temp);
        }
        self.errors
            .sort_by(|left, right| left.place.cmp(&right.place));
        errors.append(&mut self.errors);
        self.plan
    }

    fn set(&mut self, directive: &Directive) {
        let base = self
            .plan
            .absolute_path
            .parent()
            .unwrap_or(Path::new("/"))
            .to_owned();
        let settings = Arc::make_mut(&mut self.plan.settings);
        let text = format!("{}\n{}", directive.words, directive.body.text);
        let errors = Arc::make_mut(&mut self.options).apply(&text, Some((settings, &base)));
        self.plan.allows = settings.allow[self.planner.settings.allow.len()..].to_vec();
        self.plan.turns_sandbox_on = settings.sandbox && !self.planner.settings.sandbox;
        errors
            .into_iter()
            .for_each(|error| self.error(directive.line, error));
    }

    pub fn error(&mut self, line: usize, error: impl Into<PlanError>) {
        self.errors
            .push(Diagnostic::at(&self.plan.source.path, line, error.into()));
    }

    pub fn step(
        &self,
        line: usize,
        kind: Kind,
        label: &str,
        options: &Arc<Options>,
        task: Task,
    ) -> Step {
        let file = Arc::clone(&self.plan.source.path);
        Step {
            file,
            line,
            heading: self.heading.clone(),
            kind,
            label: label.into(),
            options: Arc::clone(options),
            task,
        }
    }

    /// Adds a step that the options for sessions do not apply to.
    pub fn push_hidden(&mut self, line: usize, kind: Kind, label: &str, task: Task) {
        self.plan
            .steps
            .push(self.step(line, kind, label, &self.scaffolding, task));
    }

    pub fn list(&mut self, line: usize, what: &str, runs: bool, detail: impl Into<String>) {
        self.plan.listing.push(Listed {
            line,
            what: what.to_owned(),
            runs,
            detail: detail.into(),
        });
    }
}
