//! The files of `--report`: removed before anything can go wrong, checked before the run, and
//! written after it.
//!
//! So a run that is refused or killed leaves no earlier green report for CI to publish.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use nix::unistd::{AccessFlags, access};

use super::Batch;
use crate::report::{self, DocumentReport, Reporter, Summary, style};
use crate::settings::Settings;

/// Enough for a report's opening, or its last line.
const SAMPLE_BYTES: u64 = 512;

#[derive(Debug, thiserror::Error)]
#[error("cannot write the report {}: {cause}", path.display())]
pub(super) struct ReportError {
    path: PathBuf,
    cause: io::Error,
}

pub(super) struct ReportFile {
    path: PathBuf,
    reporter: Box<dyn Reporter>,
    text: String,
}

impl ReportFile {
    pub(super) fn all(settings: &Settings) -> Vec<Self> {
        let mut files = Vec::new();
        for (format, path) in &settings.reports {
            files.push(Self {
                path: path.clone(),
                reporter: report::reporter(*format, settings.verbose),
                text: String::new(),
            });
        }
        files
    }

    fn error(&self, cause: io::Error) -> ReportError {
        let path = self.path.clone();
        ReportError { path, cause }
    }

    pub(super) fn check(&self, batch: &Batch) -> Result<(), ReportError> {
        let is_document = self.path.canonicalize().is_ok_and(|report| {
            batch.plans().any(|plan| {
                plan.absolute_path
                    .canonicalize()
                    .is_ok_and(|real| real == report)
            })
        });
        if self.path.is_dir() || is_document {
            return Err(self.error(io::Error::other(
                "it is a directory or one of the documents",
            )));
        }
        let target = match self.path.ancestors().find(|ancestor| ancestor.exists()) {
            // The dot makes a file in a directory's place fail.
            Some(directory) if directory != self.path => directory.join("."),
            _ => self.path.clone(),
        };
        access(&target, AccessFlags::W_OK)
            .map_err(|errno| self.error(io::Error::other(errno.desc())))
    }

    pub(super) fn add(&mut self, document: &DocumentReport) {
        self.text += &self.reporter.document(document);
    }

    pub(super) fn save(mut self, summary: &Summary) -> Result<(), ReportError> {
        self.text += &self.reporter.finish(summary);
        if let Some(parent) = self.path.parent() {
            fs::create_dir_all(parent).map_err(|cause| self.error(cause))?;
        }
        fs::write(&self.path, style::plain(&self.text)).map_err(|cause| self.error(cause))
    }
}

pub(crate) fn remove_stale_reports(settings: &Settings) {
    for (_, path) in &settings.reports {
        // A path that cannot be written is refused later, with its cause.
        let _ = remove(path);
    }
}

fn remove(path: &Path) -> io::Result<()> {
    // Through a symlink, which the next report is written through too.
    let path = path.canonicalize()?;
    let metadata = path.metadata()?;
    if !metadata.is_file() || is_own_stream(&metadata) || !is_report(&path)? {
        return Ok(());
    }
    fs::remove_file(&path).or_else(|_| fs::write(&path, ""))
}

/// Whether our standard output or standard error goes to this file.
pub(crate) fn is_own_stream(file: &fs::Metadata) -> bool {
    let streams = [
        nix::sys::stat::fstat(io::stdout()),
        nix::sys::stat::fstat(io::stderr()),
    ];
    streams
        .iter()
        .flatten()
        .any(|stream| stream.st_ino == file.ino())
}

/// A slip such as `--report json=README.md` must not cost the user a file.
fn is_report(path: &Path) -> io::Result<bool> {
    let mut file = File::open(path)?;
    let mut head = Vec::new();
    (&file).take(SAMPLE_BYTES).read_to_end(&mut head)?;
    let mut tail = Vec::new();
    let length = file.metadata()?.len();
    file.seek(SeekFrom::Start(length.saturating_sub(SAMPLE_BYTES)))?;
    file.take(SAMPLE_BYTES).read_to_end(&mut tail)?;

    let is_json = head.starts_with(br#"{"version":1,"documents":["#);
    let is_junit = head.starts_with(b"<?xml") && head.contains_str(r#"<testsuites name="shimdoc""#);
    let is_tap = head.starts_with(b"TAP version 13\n");
    let last_line = tail.lines().next_back().unwrap_or_default();
    let is_green_text = last_line.starts_with(b"ok: ") && last_line.contains_str(" passed");
    Ok(is_json || is_junit || is_tap || is_green_text)
}
