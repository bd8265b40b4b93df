//! A document and the settings, turned into steps. Every parse error arises here or earlier.

mod blocks;
mod builder;
mod directives;
mod error;
pub mod links;
mod mocks;
mod options;
mod regions;
mod step;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

pub use error::PlanError;
pub use mocks::Mock;
pub use options::Options;
pub use step::{Action, Answer, Expectation, Kind, Run, Slot, Step, Task};

use crate::diagnostic::Diagnostic;
use crate::document::{Block, Document, Link};
use crate::driver::load::{Project, Source};
use crate::settings::Settings;
use crate::syntax::Located;
use crate::syntax::prompt::Prompts;
use crate::syntax::session::Exchange;

/// Documents that share one shell. Outside the drop-in modes each has its own.
pub struct Suite {
    pub settings: Arc<Settings>,
    pub conventions: Conventions,
    pub documents: Vec<Plan>,
}

/// Where other tools' habits differ from ours when a plan runs.
#[derive(Debug, Clone, Default)]
pub struct Conventions {
    /// Whether any failure leaves the rest of the suite not run.
    pub stops_at_first_failure: bool,
    /// Whether each region's commands get a new `sh` at the top of the workspace, with a pipe for their input.
    pub fresh_shells: bool,
    /// The directory that workspace actions must stay inside, instead of the working directory.
    pub workspace_boundary: Option<PathBuf>,
    /// Bash code to run before the first command.
    pub prelude: &'static str,
    /// What a command's first word stands for.
    pub command_paths: Option<PathBuf>,
    /// What JavaScript actions see as `action.configuration`.
    pub configuration: serde_json::Map<String, serde_json::Value>,
}

pub struct Plan {
    pub source: Source,
    pub absolute_path: PathBuf,
    /// The run's settings with the document's own.
    pub settings: Arc<Settings>,
    pub steps: Vec<Step>,
    pub teardown: Vec<Step>,
    pub links: Vec<links::LinkCheck>,
    pub anchors: Vec<String>,
    pub recording: Option<Source>,
    /// Every block and region, for `shimdoc list`.
    pub listing: Vec<Listed>,
    /// How many sessions nothing selected, by what would select them.
    pub unselected: BTreeMap<Selector, usize>,
    /// The commands that the document itself allows.
    pub allows: Vec<String>,
    pub turns_sandbox_on: bool,
    pub warnings: Vec<(usize, String)>,
}

impl Plan {
    /// Whether there is anything for a shell to do. Scaffolding alone is no reason to start one.
    pub fn has_checks(&self) -> bool {
        self.steps
            .iter()
            .any(|step| step.kind.is_check() && !matches!(step.task, Task::Skip(_)))
    }
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Selector {
    Language(String),
    BareFences,
    IndentedBlocks,
}

impl Selector {
    pub fn flag(&self) -> String {
        match self {
            Self::Language(language) => {
                format!("-l {}", crate::syntax::words::quote(language.as_bytes()))
            }
            Self::BareFences => "--run-code-fences".to_owned(),
            Self::IndentedBlocks => "--run-code-blocks".to_owned(),
        }
    }
}

#[derive(Debug, Clone)]
pub struct Listed {
    pub line: usize,
    pub what: String,
    pub runs: bool,
    pub detail: String,
}

type ReadSession = fn(&str, &Prompts) -> Option<Result<Vec<Exchange>, Located>>;

/// How a front end reads documents.
pub struct Dialect<'a> {
    pub selects: &'a dyn Fn(&Block, &Settings) -> bool,
    /// Reads a selected block, or returns nothing if it is no session.
    pub read_session: ReadSession,
    pub resolve_link: &'a dyn Fn(&Link, &std::path::Path, &Project) -> links::Target,
    pub regions: Regions,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Regions {
    Ignored,
    /// A region that is unknown or never closed is an error.
    Strict,
    /// An unknown region fails when its turn comes.
    Lenient,
}

impl Dialect<'_> {
    pub const NATIVE: Dialect<'static> = Dialect {
        selects: &blocks::is_selected,
        read_session: blocks::read_session,
        resolve_link: &links::resolve,
        regions: Regions::Strict,
    };
}

/// What every document of a run is planned with.
pub struct Planner<'a> {
    settings: Arc<Settings>,
    project: &'a Project,
    dialect: Dialect<'a>,
    builtin_actions: Vec<&'static str>,
    shared_mocks: Vec<Arc<Mock>>,
    setup: Vec<Step>,
    teardown: Vec<Step>,
}

impl<'a> Planner<'a> {
    pub fn new(
        settings: Arc<Settings>,
        project: &'a Project,
        dialect: Dialect<'a>,
        builtin_actions: Vec<&'static str>,
        errors: &mut Vec<Diagnostic>,
    ) -> Self {
        let options = Arc::new(Options::new(&settings));
        let mut hooks = |sources: &[Source], kind| -> Vec<Step> {
            sources
                .iter()
                .filter_map(|it| {
                    Step::hook(it, kind, &options)
                        .map_err(|error| errors.push(error))
                        .ok()
                })
                .collect()
        };
        let (setup, teardown) = (
            hooks(&project.setup, Kind::Setup),
            hooks(&project.teardown, Kind::Teardown),
        );
        errors.extend(
            settings
                .record
                .iter()
                .filter_map(|name| mocks::check_name(name).err())
                .map(Diagnostic::new),
        );
        let shared_mocks = mocks::shared(&project.mocks, errors);
        Self {
            settings,
            project,
            dialect,
            builtin_actions,
            shared_mocks,
            setup,
            teardown,
        }
    }

    pub fn plan(
        &self,
        source: Source,
        document: Document,
        recording: Option<Source>,
        errors: &mut Vec<Diagnostic>,
    ) -> Plan {
        builder::Builder::new(self, source, recording).build(document, errors)
    }
}
