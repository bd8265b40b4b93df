//! The files of `--report`: removed before anything can go wrong, checked before the run, and
//! written after it or its refusal.
//!
//! So a run that is killed leaves no earlier green report for CI to publish.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use nix::unistd::{AccessFlags, access};

use super::Batch;
use crate::diagnostic::Diagnostic;
use crate::document::Markup;
use crate::report::coverage::LCOV_OPENING;
use crate::report::{self, DocumentReport, Reporter, Summary, console, style};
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
        for (format, path) in &settings.output.reports {
            files.push(Self {
                path: path.clone(),
                reporter: report::reporter(*format, settings.output.verbose),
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

    fn save(&mut self, summary: &Summary) -> Result<(), ReportError> {
        let text = style::plain(&self.text) + &style::plain(&self.reporter.finish(summary));
        if let Some(parent) = self.path.parent() {
            fs::create_dir_all(parent).map_err(|cause| self.error(cause))?;
        }
        fs::write(&self.path, text).map_err(|cause| self.error(cause))
    }
}

/// Ends all reports. If one cannot be written, the run fails in the others too.
pub(super) fn finish(mut files: Vec<ReportFile>, screen: &mut dyn Reporter, summary: &mut Summary) {
    let known = summary.errors.len();
    for file in &mut files {
        let error = file.save(summary).err();
        summary.errors.extend(error.map(Diagnostic::new));
    }
    let ending = screen.finish(summary);
    screen.print(&ending);
    let of_files = summary.errors.len();
    summary.errors.extend(console::failed_write());
    if summary.errors.len() > known {
        for file in files.iter_mut().filter(|file| file.path.is_file()) {
            let _ = file.save(summary);
        }
    }
    // The end of the program tells of a broken standard output.
    summary.errors.truncate(of_files);
}

/// What is wrong with the report files of a run that has no documents.
pub(crate) fn check_reports(settings: &Settings) -> Vec<Diagnostic> {
    let files = ReportFile::all(settings).into_iter();
    let errors = files.filter_map(|file| file.check(&Batch::default()).err());
    errors.map(Diagnostic::new).collect()
}

/// Writes the report files of such a run. Returns what went wrong with that.
pub(crate) fn save_reports(
    settings: &Settings,
    documents: &[DocumentReport],
    mut summary: Summary,
) -> Vec<Diagnostic> {
    documents.iter().for_each(|document| summary.add(document));
    let mut errors = Vec::new();
    for mut file in ReportFile::all(settings) {
        documents.iter().for_each(|document| file.add(document));
        errors.extend(file.save(&summary).err().map(Diagnostic::new));
    }
    errors
}

/// `summary` is that of a run that did not start.
pub(crate) fn save_refusal(settings: &Settings, summary: &Summary) {
    remove_stale_reports(settings);
    for mut file in ReportFile::all(settings) {
        // The path may be the very mistake, so this replaces nothing.
        let is_free = match file.path.metadata() {
            Ok(old) => old.len() == 0 && Markup::of(&file.path).is_none(),
            Err(_) => true,
        };
        if is_free {
            let _ = file.save(summary);
        }
    }
}

pub(crate) fn remove_stale_reports(settings: &Settings) {
    for (_, path) in &settings.output.reports {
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
    let verdicts = ["ok: ", "failed: ", "empty: ", "interrupted: "];
    let is_text = verdicts.iter().any(|word| last_line.starts_with_str(word))
        && last_line.contains_str(" passed")
        && last_line.ends_with(b")");
    Ok(head.starts_with(LCOV_OPENING.as_bytes()) || is_json || is_junit || is_tap || is_text)
}
