//! Text-Runner's commands, configuration and conventions.

mod arguments;
mod commands;
mod config;
mod files;
mod report;
mod workspace;

use std::path::{Path, PathBuf};

use arguments::{Arguments, Command};
use config::Config;

use super::flags;
use crate::cli::{self, Exit};
use crate::diagnostic::Diagnostic;
use crate::document::{Document, Markup};
use crate::driver::{
    Discovery, Driver, FrontEnd, Project, Target, read_source, remove_stale_reports,
};
use crate::link::{self, LinkRules};
use crate::os::path::normalized;
use crate::plan::{Conventions, Dialect, Regions};
use crate::report::console;
use crate::settings::Settings;
use crate::settings::values::Workdir;

const VERSION: &str = concat!(
    "shimdoc ",
    env!("CARGO_PKG_VERSION"),
    ", standing in for Text-Runner 7\n"
);
const SHELL_GLOBALS: &str = "textrun-shell.js";
/// Counts the runs that `extension/` regions have started within each other.
const DEPTH_VARIABLE: &str = "__SHIMDOC_DEPTH";
const DEEPEST: usize = 5;

type Errors = Vec<Diagnostic>;

/// Text-Runner has one status for every error.
pub(super) fn main(arguments: &[String]) -> Exit {
    let result = match Arguments::parse(arguments) {
        Ok(arguments) => dispatch(&arguments),
        Err(error) => Err(vec![error]),
    };
    result.unwrap_or_else(|errors| {
        console::errors(&cli::report_to_files(arguments, errors));
        Exit::Failed
    })
}

fn dispatch(arguments: &Arguments) -> Result<Exit, Errors> {
    match arguments.command {
        Command::Help => console::out(&format!("{}{}", commands::USAGE, flags::help())),
        Command::Version => console::out(VERSION),
        Command::Setup => commands::setup()?,
        Command::Scaffold => commands::scaffold(arguments)?,
        Command::Unused | Command::Debug => Job::new(arguments)?.inspect()?,
        Command::Run | Command::Static | Command::Dynamic => return Job::new(arguments)?.run(),
    }
    Ok(Exit::Success)
}

/// A command that reads the documents.
struct Job<'a> {
    arguments: &'a Arguments,
    config: Config,
    settings: Settings,
    /// The current directory, which is all that Text-Runner knows of a project.
    root: PathBuf,
    /// Nothing, for a throwaway one.
    workspace: Option<PathBuf>,
    paths: Vec<PathBuf>,
}

impl<'a> Job<'a> {
    fn new(arguments: &'a Arguments) -> Result<Self, Errors> {
        let root = cli::current_directory()?;
        let mut errors = Vec::new();
        let assignments = if arguments.is_nested {
            arguments.own.clone()
        } else {
            cli::with_stored_settings(&arguments.own, &root, &mut errors)
        };
        let mut settings = flags::settings(assignments, &root, &mut errors);
        if !matches!(arguments.command, Command::Unused | Command::Debug) {
            remove_stale_reports(&settings);
        }
        let config = Config::load(arguments)?;
        if !errors.is_empty() {
            return Err(errors);
        }
        let lasting = normalized(&root.join(config.workspace.trim_start_matches('/')));
        let workspace = if config.system_tmp {
            None
        } else {
            Some(lasting)
        };
        settings.sandbox.workdir = Some(workspace.clone().map_or(Workdir::Temp, Workdir::Path));
        settings.links.is_on = arguments.command != Command::Dynamic;
        settings.links.online = config.online;
        let paths = files::find(&config, &root, workspace.as_deref())?;
        Ok(Self {
            arguments,
            config,
            settings,
            root,
            workspace,
            paths,
        })
    }

    fn driver(&self, settings: Settings, errors: &mut Errors) -> Driver {
        let front_end = FrontEnd {
            is_trial: false,
            dialect: Dialect {
                regions: Regions::Lenient,
                ..Dialect::default()
            },
            markup: Some(Markup::Markdown),
            region_marker: Some(self.config.region_marker.clone()),
            adjust: Some(adjust),
            conventions: self.conventions(),
            link_rules: Some(LinkRules::TextRunner(self.config.links.clone())),
            checks_only_links: self.arguments.command == Command::Static,
        };
        Driver::new(settings, self.project(), front_end, errors)
    }

    fn project(&self) -> Project {
        Project::new(&self.root, &self.root)
    }

    fn conventions(&self) -> Conventions {
        let globals = self.root.join(SHELL_GLOBALS);
        Conventions {
            workspace_boundary: self.workspace_boundary(),
            command_paths: globals.exists().then_some(globals),
            configuration: self.config.values.clone(),
            ..super::conventions()
        }
    }

    /// A workspace of `tmp/inner` may reach all of `tmp`.
    fn workspace_boundary(&self) -> Option<PathBuf> {
        let inside = self.workspace.as_ref()?.strip_prefix(&self.root).ok()?;
        Some(self.root.join(inside.iter().next()?))
    }

    /// `unused` and `debug`.
    fn inspect(&self) -> Result<(), Diagnostic> {
        // These commands are there to look into documents that may have errors.
        let mut ignored = Vec::new();
        let driver = self.driver(self.settings.clone(), &mut ignored);
        let mut documents = Vec::new();
        for path in &self.paths {
            documents.push((
                path.as_path(),
                driver.read(&read_source(path)?, &self.settings, &mut ignored),
            ));
        }
        if self.arguments.command == Command::Debug {
            commands::debug(self.arguments, &documents)
        } else if self.settings.sandbox.is_on {
            Err(Diagnostic::new(
                "`unused` loads the actions outside the sandbox; run it with --no-sandbox",
            ))
        } else {
            commands::unused(&self.project(), &documents)
        }
    }

    fn run(&self) -> Result<Exit, Errors> {
        let mut settings = self.settings.clone();
        let depth = nesting_depth()?;
        if self.arguments.is_nested {
            settings
                .sandbox
                .env
                .push((DEPTH_VARIABLE.to_owned(), (depth + 1).to_string()));
        }
        let mut errors = Vec::new();
        let driver = self.driver(settings, &mut errors);
        let found = Discovery {
            targets: self.paths.iter().cloned().map(Target::whole).collect(),
            hidden: Vec::new(),
        };
        let batch = driver.plan(found, &mut errors);
        if !errors.is_empty() {
            return Err(errors);
        }
        let has_checks = batch.plans().any(|plan| plan.has_checks());
        let workspace = self.workspace.as_deref().filter(|_| has_checks);
        if let Some(path) = workspace {
            workspace::create(path).map_err(Diagnostic::new)?;
        }
        let run = driver.prepare(&batch)?;
        // Only now that nothing else stands in the way of the run.
        if let Some(path) = workspace
            && self.config.empty_workspace
        {
            workspace::empty(path, &self.root).map_err(Diagnostic::new)?;
        }
        let summary = run.execute(Box::new(report::Report {
            format: self.config.format,
            shows_skipped: self.config.show_skipped,
        }))?;
        Ok(Exit::Code(
            u8::try_from(summary.counts.failed).unwrap_or(u8::MAX),
        ))
    }
}

fn nesting_depth() -> Result<usize, Diagnostic> {
    let depth = std::env::var(DEPTH_VARIABLE)
        .unwrap_or_default()
        .parse()
        .unwrap_or(0);
    if depth >= DEEPEST {
        return Err(Diagnostic::new(format_args!(
            "runs are nested {DEEPEST} deep, which is the limit"
        )));
    }
    Ok(depth)
}

/// Text-Runner has anchors of its own, and refuses a closing tag without an opening one.
fn adjust(document: &mut Document, path: &Path) -> Errors {
    link::add_text_runner_anchors(document);
    let mut errors = Vec::new();
    for (line, tag) in &document.stray_closers {
        errors.push(Diagnostic::at(
            path,
            *line,
            format_args!("`</{tag}>` closes nothing"),
        ));
    }
    errors
}
