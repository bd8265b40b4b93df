//! Recordings on disk: a `.mocks` file, and beside it a directory for the files that are not short
//! text.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use crate::diagnostic::Diagnostic;
use crate::diagnostic::limits::DOCUMENT_BYTES;
use crate::mock::{CaseRecording, Format, effects, parse, rewrite, store_path};
use crate::os::text_file::{self, FileError};

#[derive(Debug, thiserror::Error)]
pub(crate) enum RecordError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error("{} changed during the run, so the new recording was not saved", .0.display())]
    Changed(PathBuf),
    #[error("{} would be larger than {} MiB, which is the limit, so it was not saved", .0.display(), DOCUMENT_BYTES >> 20)]
    TooLarge(PathBuf),
    #[error("cannot save {}: {cause}", path.display())]
    Store { path: PathBuf, cause: io::Error },
    #[error("cannot read the stored file {}: {cause}; restore it, or remove the recording and record again", path.display())]
    Missing { path: PathBuf, cause: io::Error },
    #[error("the stored file {} is damaged; restore it, or remove the recording and record again", .0.display())]
    Damaged(PathBuf),
}

/// Makes sure that each stored file of the recording at `path` is there and whole. Its text is the
/// planner's to judge.
pub(crate) fn check_stored_files(path: &Path, text: &str) -> Result<(), Diagnostic> {
    if matches!(Format::of(text), Ok(Format::One) | Err(_)) {
        return Ok(());
    }
    let store = store_path(path);
    let mut checked = BTreeSet::new();
    for entry in &parse::rules(text).unwrap_or_default() {
        for digest in entry.rule.effects.digests() {
            if checked.insert(digest) {
                check(store.join(digest), digest)
                    .map_err(|error| Diagnostic::at(path, entry.line + 1, error))?;
            }
        }
    }
    Ok(())
}

fn check(path: PathBuf, digest: &str) -> Result<(), RecordError> {
    match text_file::read_regular(&path, DOCUMENT_BYTES) {
        Ok(bytes) if effects::digest(&bytes) == digest => Ok(()),
        Ok(_) => Err(RecordError::Damaged(path)),
        Err(cause) => Err(RecordError::Missing { path, cause }),
    }
}

/// Saves the calls of the cases that ran, and returns their number. With none, nothing is written.
///
/// `old` is the file as it was read before the run, with any byte order mark. `planned` names all
/// of the document's cases, also those that did not run.
pub(crate) fn save_recording(
    path: &Path,
    old: Option<&str>,
    cases: &[CaseRecording],
    planned: &[String],
) -> Result<usize, RecordError> {
    let count = cases.iter().map(|case| case.recorded.rules.len()).sum();
    if count == 0 {
        return Ok(0);
    }
    if fs::read(path).ok().as_deref() != old.map(str::as_bytes) {
        return Err(RecordError::Changed(path.to_owned()));
    }
    let new = rewrite::rewrite(
        text_file::without_bom(old.unwrap_or_default()),
        cases,
        planned,
    );
    if new.text.len() as u64 > DOCUMENT_BYTES {
        return Err(RecordError::TooLarge(path.to_owned()));
    }
    // New stored files come first and old ones go last, so a recording never lacks one.
    let store = store_path(path);
    for (digest, bytes) in cases.iter().flat_map(|case| &case.recorded.stored) {
        store_file(&store, digest, bytes).map_err(|cause| RecordError::Store {
            path: store.join(digest),
            cause,
        })?;
    }
    text_file::save(path, &new.text)?;
    prune(&store, &new.digests);
    Ok(count)
}

fn store_file(store: &Path, digest: &str, bytes: &[u8]) -> io::Result<()> {
    if check(store.join(digest), digest).is_ok() {
        return Ok(());
    }
    fs::create_dir_all(store)?;
    let mut draft = tempfile::Builder::new()
        .permissions(fs::Permissions::from_mode(0o666))
        .tempfile_in(store)?;
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    draft.persist(store.join(digest))?;
    Ok(())
}

/// A file that stays behind does no harm.
fn prune(store: &Path, digests: &BTreeSet<String>) {
    for entry in store.read_dir().into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        if effects::is_digest(&name) && !digests.contains(&name) {
            let _ = fs::remove_file(entry.path());
        }
    }
    let _ = fs::remove_dir(store);
}
