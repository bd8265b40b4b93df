//! `shimdoc exec --record`.

use std::collections::HashSet;
use std::path::PathBuf;
use std::{fs, io};

use crate::diagnostic::Diagnostic;
use crate::driver::read_source;
use crate::mock::{CaseRecording, Recorded, parse};
use crate::plan::Source;
use crate::sandbox::calls::{RecordError, save_recording};
use crate::settings::Settings;

const RECORDING: &str = "recorded.mocks";

#[derive(Debug, thiserror::Error)]
enum PlaceError {
    #[error("--record needs a place for the recording; add --mocks DIR")]
    NoPlaceToRecord,
    #[error("cannot make {}: {cause}", path.display())]
    MocksDirectory { path: PathBuf, cause: io::Error },
}

/// The file that `--record` writes, as it was before the run.
pub(super) struct Recording {
    pub path: PathBuf,
    old: Option<Source>,
}

impl Recording {
    pub(super) fn open(settings: &Settings) -> Result<Option<Self>, Diagnostic> {
        if settings.sandbox.record.is_empty() {
            return Ok(None);
        }
        let directory = settings
            .sandbox
            .mocks
            .first()
            .ok_or_else(|| Diagnostic::new(PlaceError::NoPlaceToRecord))?;
        if let Err(cause) = fs::create_dir_all(directory) {
            let path = directory.clone();
            return Err(Diagnostic::new(PlaceError::MocksDirectory { path, cause }));
        }
        let path = directory.join(RECORDING);
        let old = path.exists().then(|| read_source(&path)).transpose()?;
        Ok(Some(Self { path, old }))
    }

    /// Returns the number of calls. After a failure only new ones are added, because the old
    /// answers may be the only good ones.
    pub(super) fn save(
        &self,
        mut recorded: Recorded,
        has_failed: bool,
    ) -> Result<usize, RecordError> {
        let old = self.old.as_ref().map(|source| source.text.as_str());
        if has_failed {
            let entries = self
                .old
                .iter()
                .flat_map(|old| parse::rules(old.content()).unwrap_or_default());
            let known: HashSet<_> = entries.map(|entry| entry.rule.pattern()).collect();
            recorded
                .rules
                .retain(|rule| !known.contains(&rule.pattern()));
            recorded.ran_to_end = false;
        }
        let cases = [CaseRecording {
            case: None,
            recorded,
        }];
        save_recording(&self.path, old, &cases, &[])
    }
}
