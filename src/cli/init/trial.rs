//! Plans every document with the settings so far, and lists what is invalid in a baseline.

use std::path::Path;

use super::rc_file::RcFile;
use crate::diagnostic::Diagnostic;
use crate::driver::{Driver, FrontEnd, Project};
use crate::settings::{self, RC_FILE_NAME, Settings};

pub(crate) const BASELINE: &str = ".shimdoc-baseline";

/// What would refuse the first run.
pub(crate) struct Faults {
    /// The baseline has these now.
    pub known: Vec<Diagnostic>,
    pub others: Vec<Diagnostic>,
}

/// The settings of a run that has only this rc file.
fn settings(directory: &Path, rc: &RcFile) -> Settings {
    let mut ignored = Vec::new();
    let assignments = settings::parse_rc(&rc.text(), Path::new(RC_FILE_NAME), &mut ignored);
    let mut settings = Settings::defaults();
    settings.assign(&assignments, directory, &mut ignored);
    settings
}

pub(crate) fn driver(directory: &Path, rc: &RcFile) -> Driver {
    let project = Project::around(directory);
    Driver::new(
        settings(directory, rc),
        project,
        FrontEnd::default(),
        &mut Vec::new(),
    )
}

pub(crate) fn list_invalid(directory: &Path, rc: &mut RcFile) -> Result<Faults, Diagnostic> {
    let mut settings = settings(directory, rc);
    settings.baseline = Some(directory.join(BASELINE));
    settings.write_baseline = true;
    let mut others = Vec::new();
    let driver = Driver::new(
        settings,
        Project::around(directory),
        FrontEnd::default(),
        &mut others,
    );
    let batch = driver.plan(driver.discover(&[], &mut Vec::new()), &mut others);
    others.extend(driver.prepare(&batch).err().into_iter().flatten());
    let invalid = batch.plans().flat_map(|plan| &plan.notes.invalid);
    let known = Vec::from_iter(invalid.flat_map(|one| one.errors.first()).cloned());
    if !known.is_empty() {
        driver.write_invalid(&batch)?;
        let reason = "The blocks and documents that are invalid today. Any other stops the run.";
        rc.set("baseline", BASELINE, reason);
    }
    Ok(Faults { known, others })
}
