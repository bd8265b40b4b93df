//! Takes one document through the passes.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::gather::{self, GatheredCase, PlannedSection};
use super::mocks::InitialMocks;
use super::scope::{Context, Scope};
use super::split::{self, Section};
use super::{
    ActionCatalog, Case, Dialect, Kind, Notes, Options, Part, PlanError, Run, SharedFiles, Source,
    Step, Task, attach, cram, mocks, page_files, section,
};
use crate::diagnostic::Diagnostic;
use crate::document::{Document, Item, Markup, Verb};
use crate::mock::Mock;
use crate::settings::Settings;
use crate::settings::values::{ExitPolicy, Workdir};
use crate::syntax::script;

const WHOLE_LABEL: &str = "(the whole document)";

/// What every document of a run is planned with.
pub(crate) struct Planner {
    settings: Arc<Settings>,
    dialect: Dialect,
    shared_mocks: Vec<Arc<Mock>>,
    setup: Vec<Step>,
    teardown: Vec<Step>,
}

pub(crate) struct PlanInput<'a> {
    pub source: Source,
    pub absolute_path: PathBuf,
    pub markup: Markup,
    pub document: Document,
    /// The recording beside the document.
    pub recording: Option<Source>,
    pub actions: &'a ActionCatalog,
    /// In a chain, what the chapter before left mocked.
    pub mocked_earlier: &'a BTreeSet<String>,
}

pub(crate) struct Plan {
    pub source: Source,
    pub absolute_path: PathBuf,
    pub markup: Markup,
    /// The run's settings with the document's own.
    pub settings: Arc<Settings>,
    /// At least one, and each has one part.
    pub cases: Vec<Case>,
    pub recording: Option<Source>,
    pub notes: Notes,
    /// The commands that the document itself allows.
    pub allows: Vec<String>,
    pub turns_sandbox_on: bool,
    /// The commands that are mocked or spied on at its end.
    pub mocked: BTreeSet<String>,
}

impl Plan {
    pub(crate) fn has_checks(&self) -> bool {
        self.cases.iter().any(Case::has_checks)
    }

    /// For a document whose text could not be read.
    pub(crate) fn invalidate(&mut self, error: Diagnostic) {
        self.notes = Notes::of_invalid_document(vec![error]);
        self.leave_only_stand_in();
    }

    fn leave_only_stand_in(&mut self) {
        let options = Arc::new(Options::new(&self.settings));
        let task = Task::Skip("the document is invalid".to_owned());
        let mut step = Step::new(
            &self.source.path,
            1,
            Kind::Block,
            WHOLE_LABEL,
            &options,
            task,
        );
        step.block_text = Some(self.source.content().into());
        let steps = vec![step];
        let gathered = GatheredCase {
            steps,
            lines: 1..usize::MAX,
            ..GatheredCase::default()
        };
        self.cases = vec![case_of(gathered, self, &Arc::default())];
    }
}

impl Planner {
    pub(crate) fn new(
        settings: Arc<Settings>,
        dialect: Dialect,
        files: &SharedFiles,
        errors: &mut Vec<Diagnostic>,
    ) -> Self {
        let options = Options::new(&settings);
        let setup = hooks(&files.setup, Kind::Setup, &options, errors);
        let teardown = hooks(&files.teardown, Kind::Teardown, &options, errors);
        for name in &settings.record {
            if let Err(error) = mocks::check_name(name) {
                errors.push(Diagnostic::new(error));
            }
        }
        Self {
            shared_mocks: mocks::shared(&files.mocks, errors),
            settings,
            dialect,
            setup,
            teardown,
        }
    }

    pub(crate) fn plan(&self, input: PlanInput, errors: &mut Vec<Diagnostic>) -> Plan {
        let mut document = input.document;
        let mut notes = notes_of_reader(&mut document);
        let mut settings = Arc::clone(&self.settings);
        let mut options = Options::new(&settings);
        let directory = input.absolute_path.parent().unwrap_or(Path::new("/"));
        apply_sets(
            &document,
            directory,
            &mut settings,
            &mut options,
            &mut notes,
        );
        if input.markup == Markup::Cram {
            cram::adapt(Arc::make_mut(&mut settings), &mut options);
        }
        let context = Context {
            path: &input.source.path,
            settings: &settings,
            hidden_options: Arc::new(options.for_scaffolding()),
            options: Arc::new(options),
            dialect: &self.dialect,
            actions: input.actions,
        };

        let recording = input.recording.as_ref();
        let initial = InitialMocks::read(&self.shared_mocks, recording, &settings.record, errors);
        let mocked = &initial.names() | input.mocked_earlier;

        let entries = attach::attach(document.items, &context, &mut notes);
        let sections = split::split(entries, settings.cases);
        let (mut sections, mocked) = plan_sections(sections, &mocked, &context, &mut notes);
        let steps = sections.iter_mut().flat_map(|section| &mut section.steps);
        page_files::plan_cats(steps.collect(), &settings);
        let mut gathered = if settings.cases.is_some() {
            let name = input.source.path.display().to_string();
            gather::named(&sections, &name, &mut notes)
        } else {
            gather::whole(sections)
        };
        for case in &mut gathered {
            let mut opening = initial.steps(case.name.as_deref(), &context);
            opening.extend_from_slice(&self.setup);
            case.steps.splice(..0, opening);
            case.teardown.extend_from_slice(&self.teardown);
        }

        if let Some(line) = choose_workdir(&gathered, &mut settings) {
            errors.push(Diagnostic::at(
                &input.source.path,
                line,
                PlanError::PageFilesInPlace,
            ));
        }
        let is_invalid = notes.finish(&input.source.path, input.markup);
        let mut plan = Plan {
            source: input.source,
            absolute_path: input.absolute_path,
            markup: input.markup,
            cases: Vec::new(),
            recording: input.recording,
            notes,
            allows: settings.allow[self.settings.allow.len()..].to_vec(),
            turns_sandbox_on: settings.sandbox && !self.settings.sandbox,
            settings,
            mocked,
        };
        let anchors = Arc::from(document.anchors);
        plan.cases = gathered
            .into_iter()
            .map(|case| case_of(case, &plan, &anchors))
            .collect();
        if is_invalid {
            plan.leave_only_stand_in();
        }
        plan
    }
}

/// The files of `--setup` or `--teardown`, each as one script.
fn hooks(
    files: &[Source],
    kind: Kind,
    options: &Options,
    errors: &mut Vec<Diagnostic>,
) -> Vec<Step> {
    let options = Arc::new(options.for_scaffolding());
    let mut steps = Vec::new();
    for file in files {
        match script::parse(file.content()) {
            Ok(commands) => {
                let task = Task::Run(Run::script(commands, 1, ExitPolicy::Code(0)));
                let mut step = Step::new(&file.path, 1, kind, kind.name(), &options, task);
                step.from_settings = true;
                steps.push(step);
            }
            Err((index, error)) => errors.push(Diagnostic::at(&file.path, index + 1, error)),
        }
    }
    steps
}

fn notes_of_reader(document: &mut Document) -> Notes {
    let mut notes = Notes::default();
    for (line, error) in document.errors.drain(..) {
        notes.error(line, error);
    }
    notes
}

/// A `set` holds for the whole document, wherever it stands.
fn apply_sets(
    document: &Document,
    directory: &Path,
    settings: &mut Arc<Settings>,
    options: &mut Options,
    notes: &mut Notes,
) {
    for item in &document.items {
        if let Item::Directive(directive) = item
            && directive.verb == Verb::Set
        {
            for error in options.apply_set(directive, Arc::make_mut(settings), directory) {
                notes.error(directive.line, error);
            }
        }
    }
}

/// Also returns what is mocked at the end of the last section.
fn plan_sections(
    sections: Vec<Section>,
    mocked_at_start: &BTreeSet<String>,
    context: &Context,
    notes: &mut Notes,
) -> (Vec<PlannedSection>, BTreeSet<String>) {
    let mut planned = Vec::new();
    let mut mocked_after: Vec<BTreeSet<String>> = Vec::new();
    for section in sections {
        let inherited = match section.parent {
            Some(parent) => &mocked_after[parent],
            None => mocked_at_start,
        };
        let mut scope = Scope::new(context, inherited.clone());
        section::plan(section.entries, &mut scope, notes);
        mocked_after.push(scope.mocked);
        planned.push(PlannedSection {
            parent: section.parent,
            title: section.title,
            lines: section.lines,
            steps: scope.steps,
            teardown: scope.teardown,
        });
    }
    (planned, mocked_after.pop().unwrap_or_default())
}

/// Regions and cases expect an empty directory. Returns a line if the page's files would land in
/// the project.
fn choose_workdir(cases: &[GatheredCase], settings: &mut Arc<Settings>) -> Option<usize> {
    let steps = || cases.iter().flat_map(|case| &case.steps);
    let wants_temp = settings.cases.is_some() || steps().any(|step| step.kind == Kind::Region);
    if settings.workdir.is_none() && wants_temp {
        Arc::make_mut(settings).workdir = Some(Workdir::Temp);
    }
    let is_exposed = !settings.page_files.is_empty() && !settings.has_throwaway_directory();
    let first = steps().find(|step| step.kind.is_check());
    first.filter(|_| is_exposed).map(|step| step.line)
}

fn case_of(gathered: GatheredCase, plan: &Plan, anchors: &Arc<[String]>) -> Case {
    let settings = Arc::clone(&plan.settings);
    let mut part = Part::new(plan.source.clone(), plan.absolute_path.clone(), settings);
    part.steps = gathered.steps;
    part.steps.shrink_to_fit();
    part.teardown = gathered.teardown;
    part.allows = plan.allows.clone();
    part.anchors = Arc::clone(anchors);
    let mut case = Case::new(part);
    case.name = gathered.name.map(Arc::from);
    case.lines = gathered.lines;
    if plan.markup == Markup::Cram {
        case.conventions = Arc::new(cram::conventions());
    }
    case
}
