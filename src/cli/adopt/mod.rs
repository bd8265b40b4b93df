//! `shimdoc adopt`: measures which settings make the pages pass, and writes them with a baseline.
//!
//! `start` has the settings that every trial shares. `outline` and `suggest` say which changes a
//! page calls for, `climber` orders them, and `search` tries them through `trial`. `layout` words
//! them as an rc file, and `gate` writes that with the baseline.

mod allowed;
mod blind_spots;
mod change;
mod climber;
mod directories;
mod flags;
mod gate;
mod layout;
mod outline;
mod search;
mod start;
mod suggest;
mod surroundings;
mod trial;
mod variation;

use std::fs;
use std::path::{Path, PathBuf};

pub(super) use flags::takes;
use search::Search;
use start::Start;

use super::Exit;
use super::args::Invocation;
use crate::diagnostic::Diagnostic;
use crate::report::adoption::{self, Adoption};
use crate::report::{Counts, console};
use crate::sandbox;
use crate::settings::RC_FILE_NAME;

#[derive(Debug, thiserror::Error)]
enum AdoptError {
    #[error("{0} exists already; edit it, or remove it first")]
    Exists(String),
    #[error(
        "`adopt` runs pages that nobody has vetted, so it needs confined writes and a private network: {0}\n`shimdoc init` runs nothing, and works here"
    )]
    Layers(sandbox::SandboxError),
    #[error(
        "{} {what}, which `adopt` does for no page; leave it out with --exclude, or use `shimdoc init`",
        page.display()
    )]
    Unconfined { page: PathBuf, what: String },
}

/// Why `adopt` ends early.
enum Stop {
    Interrupted,
    Refused(Vec<Diagnostic>),
}

impl From<Diagnostic> for Stop {
    fn from(error: Diagnostic) -> Self {
        Self::Refused(vec![error])
    }
}

pub(super) fn run(invocation: &Invocation, directory: &Path) -> Result<Exit, Vec<Diagnostic>> {
    let given = flags::read(&invocation.assignments, directory)?;
    for file in [RC_FILE_NAME, &given.baseline] {
        if fs::symlink_metadata(file).is_ok() {
            return Err(Diagnostic::new(AdoptError::Exists(file.to_owned())).into());
        }
    }
    sandbox::require_isolation().map_err(|cause| Diagnostic::new(AdoptError::Layers(cause)))?;
    let start = Start::of(&given, &invocation.paths, directory)?;
    match adopt(&start) {
        Ok(exit) => Ok(exit),
        // The caller gives the signal's status.
        Err(Stop::Interrupted) => Ok(Exit::Failed),
        Err(Stop::Refused(errors)) => Err(console::masked(errors, &given.settings)),
    }
}

fn adopt(start: &Start) -> Result<Exit, Stop> {
    let mut search = Search::begin(start)?;
    let units = search.units();
    climber::climb(&mut search, units)?;
    let chains = directories::chain(&mut search)?;
    climber::climb(&mut search, chains)?;
    directories::spread(&mut search)?;
    variation::tolerate(&mut search)?;
    blind_spots::close(&mut search)?;

    let mut ending = Adoption {
        written: None,
        gate_paths: &start.gate_paths,
        counts: Counts::default(),
        steps: search
            .pages
            .iter()
            .flat_map(|page| page.outcome.steps.clone())
            .collect(),
        installed: search
            .allowed
            .intersection(&start.allowable.own)
            .cloned()
            .collect(),
        trades: search.trades(),
        is_verbose: start.given.settings.output.verbose,
    };
    if search.matches().next().is_some() {
        let (counts, known) = gate::write(&search)?;
        ending.counts = counts;
        ending.steps.extend(known);
        ending.written = (counts.proved.compared > 0).then_some(start.given.baseline.as_str());
    }
    console::out(&adoption::ending(&ending));
    Ok(match ending.written {
        Some(_) => Exit::Success,
        None => Exit::NothingRan,
    })
}
