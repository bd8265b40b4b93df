//! Plans every document with the settings so far, and lists what is invalid in a baseline.

use std::path::Path;

use super::rc_file::RcFile;
use crate::diagnostic::Diagnostic;
use crate::driver::{Driver, FrontEnd, Project};

pub(crate) const BASELINE: &str = ".shimdoc-baseline";

/// What would refuse the first run.
pub(crate) struct Faults {
    /// The baseline has these now.
    pub known: Vec<Diagnostic>,
    pub others: Vec<Diagnostic>,
}

pub(crate) fn driver(directory: &Path, rc: &RcFile) -> Driver {
    let project = Project::around(directory);
    Driver::new(
        rc.settings(directory, &mut Vec::new()),
        project,
        FrontEnd::default(),
        &mut Vec::new(),
    )
}

pub(crate) fn list_invalid(directory: &Path, rc: &mut RcFile) -> Result<Faults, Diagnostic> {
    let mut settings = rc.settings(directory, &mut Vec::new());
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
