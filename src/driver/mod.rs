//! Takes documents from their paths to their results: discovers, loads, plans, checks links, runs
//! and updates.
//!
//! The native command and both drop-in modes go through the same calls, and differ only in their
//! `FrontEnd`: `Driver::new`, `select` or `plan`, `prepare`, and `Run::execute`.

mod actions;
mod baseline;
mod chain;
mod conclude;
mod discover;
mod execute;
mod gather;
pub(crate) mod glob;
mod last_failed;
mod links;
mod project;
mod recordings;
mod report_files;
mod schedule;
mod selection;
mod strict;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use actions::JAVASCRIPT_DIRECTORY;
pub(crate) use discover::{Discovery, Finder, Target, tracked_files};
pub(crate) use execute::Run;
pub(crate) use project::{Project, read_source};
pub(crate) use report_files::{is_own_stream, remove_stale_reports, save_refusal};

use baseline::Baseline;
use selection::Selection;

use crate::diagnostic::Diagnostic;
use crate::document::{Document, DocumentError, Item, Markup, ReadOptions};
use crate::link::{Page, Rules};
use crate::plan::{ActionCatalog, Conventions, Dialect, Plan, PlanInput, Planner, Source};
use crate::settings::Settings;
use crate::settings::values::Syntax;

/// Changes a document before it is planned, and returns what is wrong with it.
type Adjust = fn(&mut Document, &Path) -> Vec<Diagnostic>;

/// Where a command or a drop-in mode departs from a native run, which is the default.
#[derive(Default)]
pub(crate) struct FrontEnd {
    pub(crate) dialect: Dialect,
    /// How every document is read, whatever its extension.
    pub(crate) markup: Option<Markup>,
    /// The attribute that marks a region, in place of `type`.
    pub(crate) region_marker: Option<String>,
    pub(crate) adjust: Option<Adjust>,
    /// For the one case that all documents form under `--chain`.
    pub(crate) conventions: Conventions,
    /// In place of those that the settings give.
    pub(crate) link_rules: Option<Rules>,
    pub(crate) checks_only_links: bool,
}

pub(crate) struct Driver {
    settings: Arc<Settings>,
    project: Project,
    front_end: FrontEnd,
    planner: Planner,
    baseline: Result<Option<Baseline>, Diagnostic>,
}

/// The planned documents of a run, in the order of the report.
#[derive(Default)]
pub(crate) struct Batch {
    documents: Vec<Planned>,
    /// What the link check needs of each document whose links are picked.
    pages: Vec<Page>,
    /// Of all documents, with those that a filter then left out.
    paths: Vec<PathBuf>,
    hidden: Vec<PathBuf>,
    /// The flags that picked a part of the documents.
    filter: Option<String>,
    /// The arguments that stand for no document or case.
    unmatched: Vec<String>,
}

struct Planned {
    plan: Plan,
    selection: Selection,
    /// The commands that earlier chapters of a chain have mocked.
    mocked_earlier: BTreeSet<String>,
}

impl Batch {
    pub(crate) fn plans(&self) -> impl Iterator<Item = &Plan> {
        self.documents.iter().map(|document| &document.plan)
    }

    pub(crate) fn hidden(&self) -> &[PathBuf] {
        &self.hidden
    }
}

/// Each step adds to `errors` and goes on, so that a user sees all that is wrong at once.
impl Driver {
    pub(crate) fn new(
        settings: Settings,
        project: Project,
        front_end: FrontEnd,
        errors: &mut Vec<Diagnostic>,
    ) -> Self {
        let settings = Arc::new(settings);
        let shared = project.shared_files(&settings, errors);
        let planner = Planner::new(
            Arc::clone(&settings),
            front_end.dialect.clone(),
            &shared,
            errors,
        );
        Self {
            baseline: Baseline::open(&settings),
            settings,
            project,
            front_end,
            planner,
        }
    }

    /// The documents that the paths of the command line stand for.
    pub(crate) fn discover(
        &self,
        arguments: &[PathBuf],
        errors: &mut Vec<Diagnostic>,
    ) -> Discovery {
        let finder = Finder::new(&self.settings, &self.project.directory);
        finder.discover(arguments, &mut Vec::new(), errors)
    }

    /// Plans what the paths and the filters of the command line pick.
    pub(crate) fn select(&self, arguments: &[PathBuf], errors: &mut Vec<Diagnostic>) -> Batch {
        let mut unmatched = Vec::new();
        let found = selection::documents(self, arguments, &mut unmatched, errors);
        let mut batch = self.plan(found, errors);
        batch.unmatched.extend(unmatched);
        batch
    }

    /// Lets `--failed` know of the documents that a run was refused for.
    pub(crate) fn note_refusal(&self, batch: &Batch, errors: &[Diagnostic]) {
        let places = errors.iter().filter_map(|error| error.place.as_ref());
        let files = BTreeSet::from_iter(places.map(|(file, _)| file));
        for document in batch.paths.iter().filter(|path| files.contains(path)) {
            last_failed::note_invalid(&self.project.absolute(document), &self.project.directory);
        }
    }

    pub(crate) fn plan(&self, found: Discovery, errors: &mut Vec<Diagnostic>) -> Batch {
        let mut batch = Batch {
            hidden: found.hidden,
            filter: selection::description(&self.settings, &found.targets),
            ..Batch::default()
        };
        let shares_mocks = self.settings.chain && !self.front_end.conventions.parts_stand_alone;
        let mut mocked = BTreeSet::new();
        for target in &found.targets {
            batch.paths.push(target.path.clone());
            let (plan, page) = self.load(&target.path, &mocked, errors);
            self.refuse_invalid(&plan, errors);
            let mocked_earlier = mocked.clone();
            if shares_mocks && chain::takes_in(&plan) {
                mocked.clone_from(&plan.mocked);
            }
            let selection = Selection::new(&plan, target, &self.settings, &mut batch.unmatched);
            batch.documents.push(Planned {
                plan,
                selection,
                mocked_earlier,
            });
            batch.pages.push(page);
        }
        selection::drop_unselected(&mut batch, &self.settings);
        batch
    }

    /// Writes a baseline that knows what is invalid, without a run.
    pub(crate) fn write_invalid(&self, batch: &Batch) -> Result<(), Diagnostic> {
        if let Some(mut baseline) = self.baseline.clone()? {
            batch.plans().for_each(|plan| baseline.add_invalid(plan));
            baseline.save()?;
        }
        Ok(())
    }

    /// Finds all else that could keep the run from starting.
    pub(crate) fn prepare<'a>(&'a self, batch: &'a Batch) -> Result<Run<'a>, Vec<Diagnostic>> {
        Run::prepare(self, batch)
    }

    fn load(
        &self,
        path: &Path,
        mocked_earlier: &BTreeSet<String>,
        errors: &mut Vec<Diagnostic>,
    ) -> (Plan, Page) {
        let read = read_source(path);
        let nothing = Source {
            path: path.into(),
            text: Arc::default(),
        };
        let source = read.clone().unwrap_or(nothing);
        let recording = project::recording(path).unwrap_or_else(|error| {
            errors.push(error);
            None
        });
        let document = self.read(&source, errors);
        let page = Page::new(
            self.project.absolute(path),
            Arc::clone(&source.text),
            &document,
        );
        let mut plan = self.plan_document(source, document, recording, mocked_earlier, errors);
        if let Err(error) = read {
            plan.invalidate(error);
        }
        (plan, page)
    }

    fn refuse_invalid(&self, plan: &Plan, errors: &mut Vec<Diagnostic>) {
        let mut unknown = Vec::from_iter(&plan.notes.invalid);
        match &self.baseline {
            _ if unknown.is_empty() => {}
            Ok(Some(baseline)) => baseline.drop_known(plan, &mut unknown),
            Err(error) if !errors.contains(error) => errors.push(error.clone()),
            _ => {}
        }
        errors.extend(unknown.into_iter().flat_map(|one| one.errors.clone()));
    }

    /// Plans a document again from the text that `--update` proposes. Nothing, if that text has
    /// errors.
    fn replan(&self, old: &Planned, source: Source) -> Option<Plan> {
        let mut errors = Vec::new();
        let document = self.read(&source, &mut errors);
        let recording = old.plan.recording.clone();
        let plan = self.plan_document(
            source,
            document,
            recording,
            &old.mocked_earlier,
            &mut errors,
        );
        let is_as_valid = plan.notes.invalid.len() <= old.plan.notes.invalid.len();
        (errors.is_empty() && is_as_valid).then_some(plan)
    }

    pub(crate) fn read(&self, source: &Source, errors: &mut Vec<Diagnostic>) -> Document {
        let mut options = ReadOptions {
            cram_indent: self.settings.cram_indent,
            is_literal: self.front_end.markup.is_some(),
            ..ReadOptions::default()
        };
        if let Some(marker) = &self.front_end.region_marker {
            options.region_marker = marker;
        }
        let mut document = self.markup(&source.path).read(source.content(), &options);
        if let Some(adjust) = self.front_end.adjust {
            errors.extend(adjust(&mut document, &source.path));
        }
        if self.front_end.checks_only_links {
            document.items.clear();
            document
                .errors
                .retain(|(_, error)| *error == DocumentError::TooDeep);
        }
        document
    }

    fn markup(&self, path: &Path) -> Markup {
        if let Some(markup) = self.front_end.markup {
            return markup;
        }
        match (self.settings.syntax, Markup::of(path)) {
            (None, Some(markup)) => markup,
            // MyST is a kind of Markdown, and a Sphinx project may have reST beside it.
            (
                Some(Syntax::Myst),
                Some(markup @ (Markup::Cram | Markup::Rst | Markup::AsciiDoc)),
            ) => markup,
            (Some(Syntax::Markdown), Some(Markup::Mdx)) => Markup::Mdx,
            (None | Some(Syntax::Markdown), _) => Markup::Markdown,
            (Some(Syntax::Myst), _) => Markup::Myst,
            (Some(Syntax::Cram), _) => Markup::Cram,
            (Some(Syntax::Rst), _) => Markup::Rst,
            (Some(Syntax::AsciiDoc), _) => Markup::AsciiDoc,
        }
    }

    fn plan_document(
        &self,
        source: Source,
        document: Document,
        recording: Option<Source>,
        mocked_earlier: &BTreeSet<String>,
        errors: &mut Vec<Diagnostic>,
    ) -> Plan {
        let no_actions = ActionCatalog::default();
        let has_regions = document
            .items
            .iter()
            .any(|item| matches!(item, Item::Region(_)));
        let input = PlanInput {
            absolute_path: self.project.absolute(&source.path),
            markup: self.markup(&source.path),
            actions: if has_regions {
                &self.project.actions().catalog
            } else {
                &no_actions
            },
            source,
            document,
            recording,
            mocked_earlier,
        };
        self.planner.plan(input, errors)
    }
}
