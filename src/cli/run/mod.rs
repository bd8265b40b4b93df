//! From the command line to an exit status.

use crate::cli::init;
use crate::driver::documents;
pub mod stale_reports;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::watch::Watch;
use crate::driver::batch::Batch;

use super::compat;
use super::{Invocation, Job, completions};
use crate::cli;
use crate::diagnostic::Diagnostic;
use crate::document::Flavour;
use crate::driver::load::{self, Discovery, Project};
use crate::os::interrupt;
use crate::plan::{Conventions, Dialect, Plan, Planner, Suite};
use crate::report::{self, console, notes};
use crate::run::region::builtin;
use crate::sandbox::shim::entry;
use crate::settings::values::Format;
use crate::settings::{self, Settings};

pub const BAD_INPUT: u8 = 2;

pub fn main(arguments: Vec<OsString>) -> u8 {
    if arguments.get(1).is_some_and(|first| first == entry::FLAG) {
        return entry::main(&arguments[2..]);
    }
    let status = compat::main(&arguments).unwrap_or_else(|| native(arguments));
    interrupt::status()
        .or(console::failed_write().map(|error| refuse(&[error])))
        .unwrap_or(status)
}

fn refuse(errors: &[Diagnostic]) -> u8 {
    console::errors(errors);
    BAD_INPUT
}

pub fn current_directory() -> Result<PathBuf, Diagnostic> {
    std::env::current_dir().map_err(|cause| {
        Diagnostic::new(format_args!("cannot find the current directory: {cause}"))
    })
}

fn native(arguments: Vec<OsString>) -> u8 {
    let invocation = match cli::parse(arguments.clone()) {
        Ok(invocation) => invocation,
        Err(error) => {
            if error.use_stderr() {
                stale_reports::remove_after_bad_arguments(&arguments);
            }
            let print = if error.use_stderr() {
                console::err
            } else {
                console::out
            };
            print(&error.render().ansi().to_string());
            return if error.use_stderr() { BAD_INPUT } else { 0 };
        }
    };
    match &invocation.job {
        Job::Completions(shell) => console::out(&completions::script(shell)),
        Job::Man => console::out(&completions::manual_page()),
        _ => {
            return current_directory()
                .map_or_else(|error| refuse(&[error]), |here| repeat(&invocation, &here));
        }
    }
    0
}

/// Does the job once, or after every change.
fn repeat(invocation: &Invocation, here: &Path) -> u8 {
    let mut is_watching = false;
    loop {
        let mut errors = Vec::new();
        let mut settings = Settings::defaults();
        if invocation.job != Job::Init {
            let mut assignments = settings::read_rc(here, &mut errors);
            assignments.extend(settings::read_environment(&mut errors));
            assignments.extend(invocation.assignments.iter().cloned());
            settings.assign(&assignments, here, &mut errors);
        }
        console::set_color(settings.color);
        if matches!(invocation.job, Job::Run | Job::Links) {
            stale_reports::remove(&settings);
        }
        is_watching |=
            settings.watch && errors.is_empty() && matches!(invocation.job, Job::Run | Job::Links);
        let watch = is_watching.then(|| {
            Watch::before_run(watched_paths(invocation, &settings, here), settings.update)
        });
        let status =
            work(invocation, settings, here, errors).unwrap_or_else(|errors| refuse(&errors));
        let Some(watch) = watch.filter(|_| !interrupt::happened()) else {
            return status;
        };
        if let Err(error) = interrupt::listen()
            .map_err(Into::into)
            .and_then(|()| watch.await_change())
        {
            return refuse(&[Diagnostic::new(error)]);
        }
        if interrupt::happened() {
            return status;
        }
    }
}

fn watched_paths(invocation: &Invocation, settings: &Settings, here: &Path) -> Vec<PathBuf> {
    let named = [
        &invocation.paths,
        &settings.mocks,
        &settings.setup,
        &settings.teardown,
    ]
    .into_iter()
    .flatten()
    .cloned();
    let programs = settings
        .bin_dirs
        .iter()
        .flat_map(|it| it.resolved.read_dir().into_iter().flatten().flatten());
    let programs = programs
        .map(|entry| entry.path())
        .filter(|path| path.is_file());
    named
        .chain(programs)
        .chain(settings::find_rc(here))
        .chain([here.to_owned()])
        .collect()
}

fn work(
    invocation: &Invocation,
    mut settings: Settings,
    here: &Path,
    mut errors: Vec<Diagnostic>,
) -> Result<u8, Vec<Diagnostic>> {
    let job = &invocation.job;
    if *job == Job::Links {
        settings = Settings {
            links: true,
            languages: Vec::new(),
            run_code_fences: false,
            run_code_blocks: false,
            ..settings
        };
    }
    let settings = Arc::new(settings);
    let project = Project::load(here, &settings, &mut errors);
    let Discovery { mut paths, hidden } =
        load::discover(&invocation.paths, &settings.excludes, here, &mut errors);
    if let Some(shard) = settings.shard {
        paths.sort();
        paths = paths
            .into_iter()
            .skip(shard.index - 1)
            .step_by(shard.count)
            .collect();
    }
    let planner = Planner::new(
        Arc::clone(&settings),
        &project,
        Dialect::NATIVE,
        builtin::names(),
        &mut errors,
    );
    let adjust = if *job == Job::Links {
        documents::keep_only_links
    } else {
        |_: &mut _| {}
    };
    let plans: Vec<_> = paths
        .iter()
        .filter_map(|path| documents::plan(&planner, path, Flavour::of(path), adjust, &mut errors))
        .collect();
    match job {
        Job::Init => return init::write(&plans).map(|()| 0).map_err(|error| vec![error]),
        _ if !errors.is_empty() => return Err(errors),
        Job::List => {
            plans
                .iter()
                .for_each(|plan| console::out(&report::listing(plan)));
            if let Some(note) = notes::hidden_documents(&hidden) {
                console::err(&format!("{note}\n"));
            }
            return Ok(0);
        }
        _ => {}
    }
    let suite = |plan: Plan| Suite {
        settings: Arc::clone(&plan.settings),
        conventions: Conventions::default(),
        documents: vec![plan],
    };
    let batch = Batch {
        settings: &settings,
        project: &project,
        suites: &plans.into_iter().map(suite).collect::<Vec<_>>(),
        reporter: report::reporter(settings.format, settings.verbose),
        hidden,
        replan: Some(&|source, old| documents::replan(&planner, source, old)),
        prepare: &|| Ok(()),
    };
    let summary = batch.run()?;
    if settings.format == Format::Junit {
        // The format has no place for these.
        notes::emptiness(&summary)
            .map(str::to_owned)
            .into_iter()
            .chain(notes::audit_line(&summary))
            .for_each(|line| console::err(&(line + "\n")));
    }
    Ok(summary.exit_status())
}
