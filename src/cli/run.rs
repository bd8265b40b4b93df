//! The native commands that read settings: `run`, `links`, `list` and `exec`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::args::{Invocation, Job};
use super::watch::{Inputs, Watch};
use super::{Exit, current_directory, refuse, with_stored_settings};
use crate::diagnostic::Diagnostic;
use crate::driver::{Driver, FrontEnd, Project, remove_stale_reports, save_refusal};
use crate::os::interrupt;
use crate::report::{self, Summary, console, ending, listing};
use crate::settings::table::Subcommand;
use crate::settings::values::Format;
use crate::settings::{Assignment, Origin, Settings};

type Errors = Vec<Diagnostic>;

/// From the rc file, these would take a suite's HOME away, and replace the documents' report.
const FOR_DOCUMENTS: [&str; 3] = ["env", "clean-env", "report"];

fn resolve(assignments: &[Assignment], directory: &Path, errors: &mut Errors) -> Settings {
    let mut settings = Settings::defaults();
    settings.assign(assignments, directory, errors);
    console::set_color(settings.output.color);
    settings
}

fn settings_of(invocation: &Invocation, directory: &Path, errors: &mut Errors) -> Settings {
    let assignments = with_stored_settings(&invocation.assignments, directory, errors);
    let mut settings = resolve(&assignments, directory, errors);
    if invocation.job == Job::Links {
        settings.links.is_on = true;
    }
    settings
}

fn driver(
    invocation: &Invocation,
    settings: &Settings,
    directory: &Path,
    errors: &mut Errors,
) -> Driver {
    let front_end = FrontEnd {
        checks_only_links: invocation.job == Job::Links,
        ..FrontEnd::default()
    };
    Driver::new(
        settings.clone(),
        Project::around(directory),
        front_end,
        errors,
    )
}

/// Runs the documents once, or under `--watch` after every change.
pub(super) fn check(invocation: &Invocation, directory: &Path) -> Exit {
    let mut errors = Vec::new();
    let settings = settings_of(invocation, directory, &mut errors);
    if !settings.watch || !errors.is_empty() {
        return check_once(invocation, &settings, directory, errors);
    }
    // Once it has begun, an error in the rc file is something to mend and save again.
    let mut watch = Watch::default();
    // If this fails, the run says so.
    let _ = interrupt::listen();
    loop {
        let settings = settings_of(invocation, directory, &mut Vec::new());
        let inputs = Inputs {
            arguments: &invocation.paths,
            settings: &settings,
            included: included_files(invocation, &settings, directory),
            directory,
        };
        let before = inputs.snapshot();
        // Read after the snapshot, so that no edit falls between the two.
        let mut errors = Vec::new();
        let settings = settings_of(invocation, directory, &mut errors);
        let exit = check_once(invocation, &settings, directory, errors);
        if !interrupt::happened() {
            watch.await_change(&inputs, &before);
        }
        if interrupt::happened() {
            return exit;
        }
    }
}

/// Where the documents look for what they include.
fn included_files(invocation: &Invocation, settings: &Settings, directory: &Path) -> Vec<PathBuf> {
    // The run itself reports what is wrong.
    let errors = &mut Vec::new();
    let driver = driver(invocation, settings, directory, errors);
    let batch = driver.plan(driver.discover(&invocation.paths, errors), errors);
    batch
        .plans()
        .flat_map(|plan| plan.included.sought.clone())
        .collect()
}

/// Puts what keeps a run from starting into every report that was asked for.
pub(super) fn report_refusal(settings: &Settings, errors: Errors) -> Summary {
    let summary = Summary::refused(console::masked(errors, settings));
    save_refusal(settings, &summary);
    // People read it on standard error.
    if !matches!(settings.output.format, Format::Pretty | Format::Dot) {
        console::out(&report::reporter(settings.output.format, false).finish(&summary));
    }
    summary
}

fn check_once(
    invocation: &Invocation,
    settings: &Settings,
    directory: &Path,
    mut errors: Errors,
) -> Exit {
    remove_stale_reports(settings);
    let driver = driver(invocation, settings, directory, &mut errors);
    let batch = driver.select(&invocation.paths, &mut errors);
    let run = if errors.is_empty() {
        driver.prepare(&batch)
    } else {
        Err(errors)
    };
    let summary = match run {
        Ok(run) => run.execute(report::reporter(
            settings.output.format,
            settings.output.verbose,
        )),
        Err(errors) => {
            driver.note_refusal(&batch, &errors);
            Err(report_refusal(settings, errors).errors)
        }
    };
    let summary = match summary {
        Ok(summary) => summary,
        Err(errors) => return refuse(&errors),
    };
    if settings.output.format == Format::Junit {
        // A reader of the log would not find these in the XML.
        for line in [ending::emptiness(&summary), ending::audit_line(&summary)]
            .into_iter()
            .flatten()
        {
            console::err(&format!("{line}\n"));
        }
    }
    summary.outcome().into()
}

pub(super) fn list(invocation: &Invocation) -> Result<Exit, Errors> {
    let directory = current_directory()?;
    let mut errors = Vec::new();
    let settings = settings_of(invocation, &directory, &mut errors);
    let driver = driver(invocation, &settings, &directory, &mut errors);
    let batch = driver.select(&invocation.paths, &mut errors);
    if !errors.is_empty() {
        return Err(console::masked(errors, &settings));
    }
    for plan in batch.plans() {
        console::out(&listing::render(plan));
    }
    if let Some(note) = ending::hidden_documents(batch.hidden()) {
        console::err(&format!("{note}\n"));
    }
    Ok(Exit::Success)
}

pub(super) fn exec(invocation: &Invocation, command: &[OsString]) -> Result<Exit, Errors> {
    let directory = current_directory()?;
    let mut errors = Vec::new();
    let mut assignments = with_stored_settings(&invocation.assignments, &directory, &mut errors);
    assignments.retain(
        |Assignment {
             setting, origin, ..
         }| {
            let is_for_documents =
                matches!(origin, Origin::Rc { .. }) && FOR_DOCUMENTS.contains(&setting.name);
            setting.used_by.contains(&Subcommand::Exec) && !is_for_documents
        },
    );
    let mut settings = resolve(&assignments, &directory, &mut errors);
    settings.sandbox.is_on = true;
    remove_stale_reports(&settings);
    let exit = if errors.is_empty() {
        super::exec::run(command, &settings, &directory)
    } else {
        Err(errors)
    };
    exit.map_err(|errors| report_refusal(&settings, errors).errors)
}
