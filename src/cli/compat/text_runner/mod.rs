//! Text-Runner's commands, configuration and conventions.

pub mod commands;
pub mod config;
pub mod files;
pub mod git_index;
pub mod links;
pub mod report;
pub mod workspace;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use config::{Arguments, Config};

use super::flags;
use crate::cli::run;
use crate::diagnostic::Diagnostic;
use crate::document::{Document, Flavour};
use crate::driver::batch::Batch;
use crate::driver::documents;
use crate::driver::load::{Project, Source};
use crate::os::path::normalized;
use crate::plan::{Conventions, Dialect, Planner, Regions};
use crate::report::console;
use crate::run::region::builtin;
use crate::settings::Settings;
use crate::settings::values::Workdir;

const FAILURE: u8 = 1;
const SHELL_GLOBALS: &str = "textrun-shell.js";
/// Counts the runs that `extension/` regions have started within each other.
const DEPTH_VARIABLE: &str = "__SHIMDOC_DEPTH";
const DEEPEST: usize = 5;

type Errors = Vec<Diagnostic>;

pub fn main(arguments: Vec<String>) -> u8 {
    Arguments::parse(arguments.clone())
        .inspect_err(|_| super::remove_stale_reports(&arguments))
        .map_err(|error| vec![error])
        .and_then(dispatch)
        .unwrap_or_else(|errors| {
            console::errors(&errors);
            FAILURE
        })
}

fn dispatch(mut arguments: Arguments) -> Result<u8, Errors> {
    let one = |error| vec![error];
    match arguments.command.as_str() {
        "help" => console::out(&(commands::USAGE.to_owned() + &flags::help())),
        "version" => console::out(concat!(
            "shimdoc ",
            env!("CARGO_PKG_VERSION"),
            ", standing in for Text-Runner 7\n"
        )),
        "setup" => commands::setup().map_err(one)?,
        "scaffold" => commands::scaffold(&arguments).map_err(one)?,
        _ => {
            let root = run::current_directory().map_err(one)?;
            let mut errors = Vec::new();
            let settings = flags::settings(
                std::mem::take(&mut arguments.own),
                &root,
                arguments.has("nested"),
                &mut errors,
            );
            if !["unused", "debug"].contains(&arguments.command.as_str()) {
                run::stale_reports::remove(&settings);
            }
            let config = Config::load(&arguments).map_err(one)?;
            let mut project = Project::load(&root, &settings, &mut errors);
            project.root = root.clone();
            let workspace = (!config.system_tmp)
                .then(|| normalized(&root.join(config.workspace.trim_start_matches('/'))));
            let paths = files::find(&config, &root, workspace.as_deref()).map_err(one)?;
            let job = Job {
                arguments,
                config,
                project,
                workspace,
                paths,
            };
            return match job.arguments.command.as_str() {
                _ if !errors.is_empty() => Err(errors),
                "unused" | "debug" => job.inspect(&settings).map(|()| 0).map_err(one),
                _ => job.run(settings),
            };
        }
    }
    Ok(0)
}

struct Job {
    arguments: Arguments,
    config: Config,
    project: Project,
    /// Nothing, for a throwaway one.
    workspace: Option<PathBuf>,
    paths: Vec<PathBuf>,
}

impl Job {
    fn flavour(&self) -> Flavour<'_> {
        Flavour {
            mdx: false,
            region_marker: &self.config.region_marker,
        }
    }

    fn inspect(&self, settings: &Settings) -> Result<(), Diagnostic> {
        let mut documents = Vec::new();
        for path in &self.paths {
            let mut document = Document::parse(Source::read(path)?.content(), self.flavour());
            links::add_anchors(&mut document);
            documents.push((path.as_path(), document));
        }
        match self.arguments.command.as_str() {
            "debug" => commands::debug(&self.arguments, &documents),
            _ if settings.sandbox => Err(Diagnostic::new(
                "`unused` loads the actions outside the sandbox; run it with --no-sandbox",
            )),
            _ => commands::unused(&self.project, &documents),
        }
    }

    fn conventions(&self) -> Conventions {
        let root = &self.project.root;
        // A workspace of `tmp/inner` may reach all of `tmp`.
        let first_part = |workspace: &PathBuf| {
            Some(root.join(workspace.strip_prefix(root).ok()?.iter().next()?))
        };
        Conventions {
            fresh_shells: true,
            workspace_boundary: self.workspace.as_ref().and_then(first_part),
            command_paths: Some(root.join(SHELL_GLOBALS)).filter(|path| path.exists()),
            configuration: self.config.values.clone(),
            ..Conventions::default()
        }
    }

    fn run(&self, mut settings: Settings) -> Result<u8, Errors> {
        let Self {
            arguments,
            config,
            project,
            workspace,
            paths,
        } = self;
        let depth = std::env::var(DEPTH_VARIABLE)
            .ok()
            .and_then(|it| it.parse().ok())
            .unwrap_or(0);
        if arguments.has("nested") {
            settings
                .env
                .push((DEPTH_VARIABLE.into(), (depth + 1).to_string()));
        }
        let mut errors = Vec::from_iter((depth >= DEEPEST).then(|| {
            Diagnostic::new(format_args!(
                "runs are nested {DEEPEST} deep, which is the limit"
            ))
        }));
        let workdir = Some(workspace.clone().map_or(Workdir::Temp, Workdir::Path));
        let settings = Arc::new(Settings {
            workdir,
            links: arguments.command != "dynamic",
            online: config.online,
            ..settings
        });
        let resolver = links::Resolver {
            config,
            documents: paths.iter().map(|path| project.absolute(path)).collect(),
        };
        let resolve_link = |link: &_, document: &Path, project: &Project| {
            resolver.resolve(link, document, project)
        };
        let dialect = Dialect {
            resolve_link: &resolve_link,
            regions: Regions::Lenient,
            ..Dialect::NATIVE
        };
        let planner = Planner::new(
            Arc::clone(&settings),
            project,
            dialect,
            builtin::names(),
            &mut errors,
        );
        let (mut plans, is_static) = (Vec::new(), arguments.command == "static");
        for path in paths {
            let mut stray_closers = Vec::new();
            let adjust = |document: &mut Document| {
                links::add_anchors(document);
                stray_closers = std::mem::take(&mut document.stray_closers);
                is_static.then(|| documents::keep_only_links(document));
            };
            plans.extend(documents::plan(
                &planner,
                path,
                self.flavour(),
                adjust,
                &mut errors,
            ));
            errors.extend(stray_closers.iter().map(|(line, tag)| {
                Diagnostic::at(path, *line, format_args!("`</{tag}>` closes nothing"))
            }));
        }
        if !errors.is_empty() {
            return Err(errors);
        }
        let workspace = workspace
            .as_ref()
            .filter(|_| plans.iter().any(|plan| plan.has_checks()));
        workspace
            .map_or(Ok(()), |path| workspace::create(path))
            .map_err(|error| vec![Diagnostic::new(error)])?;
        let to_empty = workspace.filter(|_| config.empty_workspace);
        let batch = Batch {
            settings: &settings,
            project,
            suites: &[super::one_suite(&settings, self.conventions(), plans)
                .map_err(|error| vec![error])?],
            reporter: Box::new(report::Report {
                format: config.format.clone(),
                shows_skipped: config.show_skipped,
            }),
            hidden: Vec::new(),
            replan: None,
            prepare: &|| {
                to_empty
                    .map_or(Ok(()), |path| workspace::empty(path, &project.root))
                    .map_err(Diagnostic::new)
            },
        };
        batch
            .run()
            .map(|summary| u8::try_from(summary.counts.failed).unwrap_or(u8::MAX))
    }
}
