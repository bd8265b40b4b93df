//! Takes documents from their paths to their results: discovers, loads, plans, checks links, runs
//! and updates.
//!
//! The native command and both drop-in modes go through the same calls, and differ only in their
//! `FrontEnd`: `Driver::new`, `select` or `plan`, `prepare`, and `Prepared::execute`.

mod actions;
mod baseline;
mod chain;
mod conclude;
mod discover;
mod execute;
mod gather;
pub(crate) mod glob;
mod includes;
mod last_failed;
mod links;
mod project;
mod recordings;
mod report_files;
mod schedule;
mod selection;
mod strict;

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use actions::JAVASCRIPT_DIRECTORY;
pub(crate) use discover::{Discovery, Finder, Target, tracked_files};
pub(crate) use execute::Prepared;
pub(crate) use project::{Project, read_source};
pub(crate) use report_files::{
    check_reports, is_own_stream, remove_stale_reports, save_refusal, save_reports,
};

use baseline::Baseline;
use project::SharedCache;
use selection::Selection;

use crate::diagnostic::Diagnostic;
use crate::document::{Document, Item, Markup, ReadOptions};
use crate::link::{LinkRules, Page};
use crate::plan::{self, ActionCatalog, Conventions, Dialect, Mocked, Plan, PlanInput, Source};
use crate::settings::Settings;
use crate::update::IncludedTexts;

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
    pub(crate) link_rules: Option<LinkRules>,
    pub(crate) checks_only_links: bool,
    /// Whether the run only measures: what is invalid does not refuse it, `--failed` learns nothing
    /// from it, and a baseline keeps what passes this time.
    pub(crate) is_trial: bool,
}

pub(crate) struct Driver {
    settings: Arc<Settings>,
    project: Project,
    front_end: FrontEnd,
    shared: SharedCache,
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
    mocked_earlier: Mocked,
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
        let shared = SharedCache::default();
        shared.get(&project, &settings, errors);
        Self {
            baseline: Baseline::open(&settings, front_end.is_trial),
            settings,
            project,
            front_end,
            shared,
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
        let mut mocked_in_chains: HashMap<usize, Mocked> = HashMap::new();
        for target in &found.targets {
            let own = self.settings_for(&target.path);
            let mocked = mocked_in_chains.get(&own.chain_line);
            let mocked = mocked.filter(|_| chain::is_asked_for(self, &target.path));
            let mocked_earlier = mocked.cloned().unwrap_or_default();
            let (plan, page) = self.load(target, &mocked_earlier, errors);
            if target.is_only_for_links && page.links.is_empty() {
                continue;
            }
            batch.paths.push(target.path.clone());
            self.refuse_invalid(&plan, errors);
            if let Some(chain) =
                chain::of(&plan).filter(|_| !self.front_end.conventions.parts_stand_alone)
            {
                mocked_in_chains.insert(chain, plan.mocked.clone());
            }
            let selection = Selection::new(&plan, target, &self.settings, &mut batch.unmatched);
            batch.documents.push(Planned {
                plan,
                selection,
                mocked_earlier,
            });
            batch.pages.push(page);
        }
        selection::drop_unselected(&mut batch, &self.settings, errors);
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
    pub(crate) fn prepare<'a>(&'a self, batch: &'a Batch) -> Result<Prepared<'a>, Vec<Diagnostic>> {
        links::require_site(self, batch)?;
        Prepared::new(self, batch)
    }

    fn settings_for(&self, document: &Path) -> Arc<Settings> {
        self.settings
            .for_document(&self.project.absolute(document), &self.project.directory)
    }

    fn load(
        &self,
        target: &Target,
        mocked_earlier: &Mocked,
        errors: &mut Vec<Diagnostic>,
    ) -> (Plan, Page) {
        let path = target.path.as_path();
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
        let (mut plan, mut page) = self.plan_source(
            source,
            recording,
            &IncludedTexts::new(),
            target.is_only_for_links,
            mocked_earlier,
            errors,
        );
        links::apply_own_settings(&mut page, &plan, &self.settings);
        if let Err(error) = read {
            plan.invalidate(error);
        }
        (plan, page)
    }

    fn refuse_invalid(&self, plan: &Plan, errors: &mut Vec<Diagnostic>) {
        let mut unknown = Vec::from_iter(&plan.notes.invalid);
        match &self.baseline {
            _ if unknown.is_empty() => {}
            _ if self.front_end.is_trial => return,
            Ok(Some(baseline)) => baseline.drop_known(plan, &mut unknown),
            Err(error) if !errors.contains(error) => errors.push(error.clone()),
            _ => {}
        }
        errors.extend(unknown.into_iter().flat_map(|one| one.errors.clone()));
    }

    /// Plans a document again from the text that `--update` proposes. Nothing, if that text has
    /// errors.
    fn replan(&self, old: &Planned, source: Source, texts: &IncludedTexts) -> Option<Plan> {
        let mut errors = Vec::new();
        let recording = old.plan.recording.clone();
        let (plan, _) = self.plan_source(
            source,
            recording,
            texts,
            false,
            &old.mocked_earlier,
            &mut errors,
        );
        let is_as_valid = plan.notes.invalid.len() <= old.plan.notes.invalid.len();
        (errors.is_empty() && is_as_valid).then_some(plan)
    }

    pub(crate) fn read(
        &self,
        source: &Source,
        settings: &Settings,
        errors: &mut Vec<Diagnostic>,
    ) -> Document {
        self.read_with(source, &IncludedTexts::new(), settings, errors)
    }

    /// `texts` stand in for what some included files hold.
    fn read_with(
        &self,
        source: &Source,
        texts: &IncludedTexts,
        settings: &Settings,
        errors: &mut Vec<Diagnostic>,
    ) -> Document {
        let mut options = ReadOptions {
            cram_indent: settings.page.cram_indent,
            is_literal: self.front_end.markup.is_some(),
            ..ReadOptions::default()
        };
        if let Some(marker) = &self.front_end.region_marker {
            options.region_marker = marker;
        }
        let mut document = self
            .markup(&source.path, settings)
            .read(source.content(), &options);
        if let Some(adjust) = self.front_end.adjust {
            errors.extend(adjust(&mut document, &source.path));
        }
        if self.front_end.checks_only_links {
            links::keep_only_links(&mut document);
        }
        includes::follow(&mut document, &source.path, &self.project, texts);
        document
    }

    fn markup(&self, path: &Path, settings: &Settings) -> Markup {
        let chosen = match (settings.page.syntax, Markup::of(path)) {
            // MyST is a kind of Markdown, and a Sphinx project may have reST beside it.
            (Some(Markup::Myst), own @ Some(Markup::Cram | Markup::Rst | Markup::AsciiDoc))
            | (Some(Markup::Markdown), own @ Some(Markup::Mdx)) => own,
            (syntax, own) => syntax.or(own),
        };
        self.front_end.markup.or(chosen).unwrap_or(Markup::Markdown)
    }

    fn plan_source(
        &self,
        source: Source,
        recording: Option<Source>,
        texts: &IncludedTexts,
        is_only_for_links: bool,
        mocked_earlier: &Mocked,
        errors: &mut Vec<Diagnostic>,
    ) -> (Plan, Page) {
        let absolute_path = self.project.absolute(&source.path);
        let settings = self.settings_for(&source.path);
        let no_actions = ActionCatalog::default();
        let found = RefCell::new(Vec::new());
        let attempt = |reading: &Settings, errors: &mut Vec<Diagnostic>| {
            let mut document = self.read_with(&source, texts, reading, errors);
            if is_only_for_links {
                links::keep_only_links(&mut document);
            }
            let page = Page::new(absolute_path.clone(), Arc::clone(&source.text), &document);
            let has_regions = document
                .items
                .iter()
                .any(|item| matches!(item, Item::Region(_)));
            let input = PlanInput {
                source: source.clone(),
                absolute_path: absolute_path.clone(),
                markup: self.markup(&source.path, reading),
                document,
                recording: recording.clone(),
                settings: Arc::clone(&settings),
                dialect: &self.front_end.dialect,
                actions: if has_regions {
                    &self.project.actions().catalog
                } else {
                    &no_actions
                },
                shared: &|settings| {
                    self.shared
                        .get(&self.project, settings, &mut found.borrow_mut())
                },
                mocked_earlier,
            };
            (plan::plan(input, errors), page)
        };
        let known = errors.len();
        let mut planned = attempt(&settings, errors);
        // A document may name its own markup.
        let own = Arc::clone(&planned.0.settings);
        if self.markup(&source.path, &own) != planned.0.markup {
            errors.truncate(known);
            planned = attempt(&own, errors);
        }
        errors.extend(found.take());
        planned
    }
}
