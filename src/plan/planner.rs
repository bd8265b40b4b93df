//! Takes one document through the passes.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::attach::Entry;
use super::gather::{self, GatheredCase, PlannedSection};
use super::mocks::{Double, Mocked, Replayed};
use super::scope::{Context, Scope};
use super::split::{self, Section};
use super::{
    ActionCatalog, Case, Dialect, Kind, Notes, Options, Part, PlanError, Shared, Source, Step,
    Task, attach, cram, expand, page_files, rows, section, skip,
};
use crate::diagnostic::Diagnostic;
use crate::document::include::Included;
use crate::document::{Document, Markup};
use crate::settings::Settings;
use crate::settings::values::Workdir;

const WHOLE_LABEL: &str = "(the whole document)";

pub(crate) struct PlanInput<'a> {
    pub source: Source,
    pub absolute_path: PathBuf,
    pub markup: Markup,
    pub document: Document,
    /// The recording beside the document.
    pub recording: Option<Source>,
    /// Those of the run and the rc file's sections.
    pub settings: Arc<Settings>,
    pub dialect: &'a Dialect,
    pub actions: &'a ActionCatalog,
    /// Gives the files that some settings name.
    pub shared: &'a dyn Fn(&Settings) -> Arc<Shared>,
    /// In a chain, what the chapter before left mocked.
    pub mocked_earlier: &'a Mocked,
}

pub(crate) struct Plan {
    pub source: Source,
    pub absolute_path: PathBuf,
    pub markup: Markup,
    /// The run's settings with the document's own.
    pub settings: Arc<Settings>,
    /// Those of each section, with its lines, whether or not it has steps.
    pub sections: Vec<(Range<usize>, Arc<Settings>)>,
    /// At least one, and each has one part.
    pub cases: Vec<Case>,
    pub recording: Option<Source>,
    pub included: Included,
    pub notes: Notes,
    pub turns_sandbox_on: bool,
    /// The commands that are mocked or spied on at its end.
    pub mocked: Mocked,
}

impl Plan {
    pub(crate) fn has_checks(&self) -> bool {
        self.cases.iter().any(Case::has_checks)
    }

    /// Those of the section at `line`, or else the document's.
    pub(crate) fn settings_at(&self, line: usize) -> &Settings {
        let section = self
            .sections
            .iter()
            .rfind(|(lines, _)| lines.contains(&line));
        section.map_or(&self.settings, |(_, own)| own)
    }

    /// For a document whose text could not be read.
    pub(crate) fn invalidate(&mut self, error: Diagnostic) {
        self.notes = Notes::of_invalid_document(vec![error]);
        self.leave_only_stand_in();
    }

    fn leave_only_stand_in(&mut self) {
        let options = Arc::new(Options::new(self.settings.block.clone(), 0));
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
        self.cases = vec![case_of(
            gathered,
            Arc::clone(&self.settings),
            self,
            &Arc::default(),
        )];
    }
}

pub(crate) fn plan(input: PlanInput, errors: &mut Vec<Diagnostic>) -> Plan {
    let mut document = input.document;
    let mut notes = Notes::default();
    for (line, error) in document.errors.drain(..) {
        notes.error(line, error);
    }
    let mut settings = Arc::clone(&input.settings);
    let conventions =
        (input.markup == Markup::Cram).then(|| cram::adapt(Arc::make_mut(&mut settings)));
    let options = Options::new(settings.block.clone(), 0);
    let base = Context {
        path: &input.source.path,
        directory: input.absolute_path.parent().unwrap_or(Path::new("/")),
        markup: input.markup,
        hidden_options: Arc::new(options.for_scaffolding()),
        options: Arc::new(options),
        settings,
        dialect: input.dialect,
        actions: input.actions,
    };
    let tables = rows::read(&document.items, &document.tables, &mut notes);
    let sections = split::split(&document.items, &tables, &base, &mut notes);
    let (items, sections) = expand::expand(document.items, &sections, &tables, &mut notes);
    let entries = attach::attach(items, &sections, &mut notes);
    let settings = Arc::clone(&sections[0].1.settings);

    let replayed = Replayed::read(input.recording.as_ref(), &settings.sandbox.record, errors);
    let mocked = input
        .mocked_earlier
        .clone()
        .into_iter()
        .chain(replayed.names())
        .collect();
    let (mut planned, mocked) =
        plan_sections(&sections, entries, &mocked, input.shared, &mut notes);
    let mut gathered = if settings.page.cases.is_some() || planned.len() > 1 {
        gather::named(
            &planned,
            &input.source.path.display().to_string(),
            &mut notes,
        )
    } else {
        gather::whole(std::mem::take(&mut planned))
    };
    let mut own_settings = Vec::new();
    for case in &mut gathered {
        let (section, context) = &sections[case.section];
        case.row = section.row.clone();
        let shared = (input.shared)(&context.settings);
        let mut opening = replayed.steps(&shared.mocks, case.name.as_deref(), context);
        opening.extend_from_slice(&shared.setup);
        case.steps.splice(..0, opening);
        case.teardown.extend_from_slice(&shared.teardown);
        page_files::plan_cats(&mut case.steps, &context.settings);
        if let Some(reason) = &context.settings.page.skip {
            skip::case(case, reason);
        }
        let mut settings = Arc::clone(&context.settings);
        if let Some(line) = choose_workdir(case, &mut settings) {
            errors.push(Diagnostic::at(
                &input.source.path,
                line,
                PlanError::PageFilesInPlace,
            ));
        }
        own_settings.push(settings);
    }

    if (sections.iter()).any(|(_, context)| context.settings.page.skip.is_some()) {
        notes.excuse(|line| reason_to_skip(&sections, line));
    }
    let is_invalid = notes.finish(&input.source.path);
    let sections = Vec::from_iter(
        sections
            .into_iter()
            .map(|(section, context)| (section.lines, context.settings)),
    );
    let mut plan = Plan {
        turns_sandbox_on: !input.settings.sandbox.is_on
            && own_settings.iter().any(|own| own.sandbox.is_on),
        source: input.source,
        absolute_path: input.absolute_path,
        markup: input.markup,
        sections,
        cases: Vec::new(),
        recording: input.recording,
        included: document.included,
        notes,
        settings,
        mocked,
    };
    let anchors = Arc::from(document.anchors);
    for (gathered, settings) in gathered.into_iter().zip(own_settings) {
        let mut case = case_of(gathered, settings, &plan, &anchors);
        case.conventions = conventions.clone().unwrap_or(case.conventions);
        plan.cases.push(case);
    }
    if is_invalid {
        plan.leave_only_stand_in();
    }
    plan
}

/// Why nothing runs at `line`, for any row, if `set skip=` says so.
fn reason_to_skip<'a>(sections: &'a [(Section, Context)], line: usize) -> Option<&'a str> {
    let mut reason = None;
    for (section, context) in sections {
        if section.length > 0 && section.lines.contains(&line) {
            reason = Some(context.settings.page.skip.as_deref()?);
        }
    }
    reason
}

/// Also returns what is mocked at the end of the last section.
fn plan_sections(
    sections: &[(Section, Context)],
    entries: Vec<Vec<Entry>>,
    mocked_at_start: &Mocked,
    shared: &dyn Fn(&Settings) -> Arc<Shared>,
    notes: &mut Notes,
) -> (Vec<PlannedSection>, Mocked) {
    let mut planned = Vec::new();
    let mut mocked_after: Vec<Mocked> = Vec::new();
    for ((section, context), entries) in sections.iter().zip(entries) {
        let mut mocked = section
            .parent
            .map_or(mocked_at_start, |parent| &mocked_after[parent])
            .clone();
        if section.parent.is_none_or(|parent| {
            sections[parent].1.settings.sandbox.mocks != context.settings.sandbox.mocks
        }) {
            mocked.extend(
                shared(&context.settings)
                    .mocks
                    .iter()
                    .map(|mock| (mock.name.clone(), Double::Logged)),
            );
        }
        let mut scope = Scope::new(context, mocked);
        section::plan(entries, &mut scope, notes);
        mocked_after.push(scope.mocked);
        planned.push(PlannedSection {
            parent: section.parent,
            title: section.title.clone(),
            lines: section.lines.clone(),
            steps: scope.steps,
            teardown: scope.teardown,
        });
    }
    (planned, mocked_after.pop().unwrap_or_default())
}

/// Regions and cases expect an empty directory. Returns a line if the page's files would land in
/// the project.
fn choose_workdir(case: &GatheredCase, settings: &mut Arc<Settings>) -> Option<usize> {
    let wants_temp =
        settings.page.cases.is_some() || case.steps.iter().any(|step| step.kind == Kind::Region);
    if settings.sandbox.workdir.is_none() && wants_temp {
        Arc::make_mut(settings).sandbox.workdir = Some(Workdir::Temp);
    }
    let is_exposed = settings.page.writes_files() && !settings.sandbox.has_throwaway_directory();
    let first = case.steps.iter().find(|step| step.kind.is_check());
    first
        .filter(|_| is_exposed && settings.page.skip.is_none())
        .map(Step::page_line)
}

fn case_of(
    gathered: GatheredCase,
    settings: Arc<Settings>,
    plan: &Plan,
    anchors: &Arc<[String]>,
) -> Case {
    let mut part = Part::new(plan.source.clone(), plan.absolute_path.clone(), settings);
    part.steps = gathered.steps;
    part.steps.shrink_to_fit();
    part.teardown = gathered.teardown;
    part.anchors = Arc::clone(anchors);
    let mut case = Case::new(part);
    case.name = gathered.name.map(Arc::from);
    case.lines = gathered.lines;
    case.row = gathered.row;
    case
}
