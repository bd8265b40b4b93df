//! Saves what was recorded to a `.mocks` file.

use std::path::{Path, PathBuf};

use crate::mock::{CaseRecording, recording};
use crate::os::text_file::{self, FileError};

#[derive(Debug, thiserror::Error)]
pub enum RecordError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error("{} changed during the run, so the new recording was not saved", .0.display())]
    Changed(PathBuf),
}

/// Saves the calls of the cases that ran, and returns their number. With none, nothing is written.
///
/// `old` is the file as it was read before the run, with any byte order mark.
pub fn save_recording(
    path: &Path,
    old: Option<&str>,
    cases: &[CaseRecording],
) -> Result<usize, RecordError> {
    let count = cases.iter().map(|case| case.recorded.call_count()).sum();
    if count == 0 {
        return Ok(0);
    }
    if std::fs::read(path).ok().as_deref() != old.map(str::as_bytes) {
        return Err(RecordError::Changed(path.to_owned()));
    }
    let old = text_file::without_bom(old.unwrap_or_default());
    text_file::save(path, &recording::rewrite(old, cases))?;
    Ok(count)
}
