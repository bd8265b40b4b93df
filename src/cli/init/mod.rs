//! `shimdoc init`: reads the documents, runs nothing, and writes the rc file that they call for.
//!
//! `formats` finds the documents, `survey` says what they hold, `advice` turns that into settings,
//! and `trial` plans every document with them, so that the first run is not refused.

mod advice;
mod formats;
mod project;
mod prompts;
mod rc_file;
pub(super) mod survey;
mod tolerances;
mod trial;

use std::collections::BTreeSet;
use std::fs::{self, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use advice::Refused;
pub(super) use formats::{Found, find};
pub(super) use project::Programs;
pub(super) use rc_file::RcFile;
pub(super) use survey::Survey;
pub(super) use tolerances::exactly;
use trial::Faults;
pub(super) use trial::{BASELINE, driver};

use crate::diagnostic::Diagnostic;
use crate::diagnostic::wording::counted;
use crate::report::{console, style};
use crate::settings::RC_FILE_NAME;

/// More names than this would bury the next steps.
const MOST_NAMES: usize = 12;

#[derive(Debug, thiserror::Error)]
enum InitError {
    #[error("{RC_FILE_NAME} exists already; edit it, or remove it first")]
    Exists,
    #[error("cannot write {RC_FILE_NAME}: {0}")]
    Write(io::Error),
}

pub(crate) fn run(directory: &Path) -> Result<(), Diagnostic> {
    if fs::symlink_metadata(RC_FILE_NAME).is_ok() {
        return Err(Diagnostic::new(InitError::Exists));
    }
    let found = find(directory, &RcFile::default(), &[], &mut Vec::new());
    let documents: Vec<_> = found.iter().map(|found| &found.document).collect();
    let programs = Programs::of(directory);
    let survey = Survey::of(&documents, &programs);
    let called = Vec::from_iter(survey.pages.iter().map(survey::Page::programs));
    let (mut rc, refused) = advise(&found, &survey, &programs, &called);
    let faults = trial::list_invalid(directory, &mut rc)?;

    create(&rc.text())?;
    let sessions = survey.pages.iter().map(survey::Page::session_count).sum();
    console::out(&summary(&rc, sessions, &faults));
    console::out(&next_steps(sessions, &refused));
    Ok(())
}

/// `called` has, for each page, the programs that its commands start.
pub(super) fn advise(
    found: &[Found],
    survey: &Survey,
    programs: &Programs,
    called: &[BTreeSet<String>],
) -> (RcFile, Refused) {
    let mut rc = RcFile::default();
    advice::selection(survey, &mut rc);
    formats::advise(found, survey, called, &mut rc);
    advice::comparison(survey, &mut rc);
    tolerances::advise(survey, programs, &mut rc);
    advice::page_files(survey, programs, &mut rc);
    let refused = advice::sandbox(
        survey,
        programs,
        called.iter().flatten().cloned().collect(),
        &mut rc,
    );
    advice::surroundings(survey, &mut rc);
    (rc, refused)
}

pub(super) fn create(text: &str) -> Result<(), Diagnostic> {
    let opened = OpenOptions::new()
        .write(true)
        .create_new(true)
        .open(RC_FILE_NAME);
    let mut file = opened.map_err(|cause| match cause.kind() {
        ErrorKind::AlreadyExists => Diagnostic::new(InitError::Exists),
        _ => Diagnostic::new(InitError::Write(cause)),
    })?;
    file.write_all(text.as_bytes()).map_err(|cause| {
        // Half a file could select blocks without turning the sandbox on.
        let _ = fs::remove_file(RC_FILE_NAME);
        Diagnostic::new(InitError::Write(cause))
    })
}

fn summary(rc: &RcFile, sessions: usize, faults: &Faults) -> String {
    let mut text = format!("Wrote {RC_FILE_NAME}, with the reason for each line:\n");
    for line in rc.active_lines() {
        text += &format!("  {}\n", style::visible(line));
    }
    text += &format!("Found {}.\n", counted(sessions, "session"));
    let known = format!("Listed in {BASELINE}");
    for (heading, list) in [
        (&*known, &faults.known),
        ("To be mended first", &faults.others),
    ] {
        for Diagnostic { place, message } in list.iter().take(MOST_NAMES) {
            let place = place
                .as_ref()
                .map(|(path, line)| format!("{}:{line}: ", style::path(path)));
            text += &format!(
                "{heading}: {}{}\n",
                place.unwrap_or_default(),
                style::headline(message)
            );
        }
        if list.len() > MOST_NAMES {
            text += &format!("{heading}: {} more\n", list.len() - MOST_NAMES);
        }
    }
    text
}

fn next_steps(sessions: usize, refused: &Refused) -> String {
    let mut steps = Vec::new();
    if sessions == 0 {
        let step = "No block has a prompt yet. Add a `$ ` session in a console fence, or set \
                    SHIMDOC_SCRIPTS=true.";
        steps.push(step.to_owned());
    }
    if !refused.unbuilt.is_empty() {
        steps.push(format!("Build {} first.", listed(&refused.unbuilt)));
    }
    steps.push("`shimdoc list` shows what would run, and `shimdoc` runs it.".to_owned());
    if !refused.unallowed.is_empty() {
        let names = listed(&refused.unallowed);
        steps.push(format!(
            "The documents call {names}. Mock each, or add it to SHIMDOC_SANDBOX_ALLOW."
        ));
    }
    let step = format!(
        "To turn CI on before every page is mended: `shimdoc --baseline {BASELINE} \
                --write-baseline`."
    );
    steps.push(step);
    let list: String = steps.iter().map(|step| format!("  - {step}\n")).collect();
    format!("Next:\n{list}")
}

fn listed(all: &BTreeSet<String>) -> String {
    let mut names: Vec<_> = all.iter().take(MOST_NAMES).map(String::as_str).collect();
    if all.len() > MOST_NAMES {
        names.push("...");
    }
    style::visible(names.join(", "))
}
