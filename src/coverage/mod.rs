//! Which lines of the project's bash scripts ran: `--coverage`.
//!
//! `scripts` finds and reads the files. A `Probe` makes every bash of one sandbox write a `record`
//! of each command, and `hits` turns those into lines. `adr/0008-coverage.md` explains the method.

mod hits;
mod other_shells;
mod probe;
mod record;
mod result;
mod script;
mod scripts;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use other_shells::Sighting;
pub(crate) use probe::Probe;
pub(crate) use result::{FileCoverage, Measured, RunCoverage};
use script::Script;

use crate::diagnostic::Diagnostic;
use crate::secret::Masker;
use crate::settings::Settings;
use crate::settings::values::Format;

#[derive(Debug, thiserror::Error)]
enum CoverageError {
    #[error("an lcov report needs --coverage GLOB, which names the scripts")]
    NoScripts,
    #[error("no shell script matches --coverage {0}")]
    NoMatch(String),
    #[error("cannot read {} for --coverage: {}", .0.display(), .1)]
    Unreadable(std::path::PathBuf, std::io::Error),
}

/// The covered scripts, and what all sandboxes of a run have seen of them.
pub(crate) struct Coverage {
    scripts: Vec<Script>,
    seen: Mutex<Seen>,
}

#[derive(Default)]
struct Seen {
    /// For each script's index and line, in how many sandboxes it ran.
    lines: BTreeMap<(usize, usize), usize>,
    sightings: BTreeSet<(usize, Sighting)>,
    losses: BTreeSet<String>,
}

impl Coverage {
    /// Nothing, unless the settings ask for it.
    pub(crate) fn open(settings: &Settings) -> Result<Option<Arc<Self>>, Diagnostic> {
        let output = &settings.output;
        if output.coverage.is_empty() {
            let mut formats = output.reports.iter().map(|(format, _)| *format);
            if output.format == Format::Lcov || formats.any(|format| format == Format::Lcov) {
                return Err(Diagnostic::new(CoverageError::NoScripts));
            }
            return Ok(None);
        }
        Ok(Some(Arc::new(Self {
            scripts: scripts::find(&output.coverage).map_err(Diagnostic::new)?,
            seen: Mutex::default(),
        })))
    }

    fn seen(&self) -> MutexGuard<'_, Seen> {
        self.seen.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The script that a file is, or is a copy of.
    fn identify(&self, file: &Path) -> Option<usize> {
        scripts::identify(&self.scripts, file)
    }

    /// Takes note of a command, which may run a script in a shell that cannot be measured.
    pub(crate) fn note_command(&self, text: &str, is_in_bash: bool) {
        let found = other_shells::sightings(&self.scripts, text, is_in_bash);
        self.seen().sightings.extend(found);
    }

    /// For a test runner that sources what it tests into a shell of its choice.
    pub(crate) fn note_other_shell(&self) {
        let all = (0..self.scripts.len()).map(|index| (index, Sighting::Within));
        self.seen().sightings.extend(all);
    }

    /// Says what may have kept some lines from being counted.
    pub(crate) fn note_loss(&self, text: String) {
        self.seen().losses.insert(text);
    }

    pub(crate) fn result(&self, masker: &Masker) -> RunCoverage {
        let mut all = result::of(&self.scripts, &self.seen());
        for text in &mut all.losses {
            masker.mask_text(text);
        }
        all
    }
}
