//! Removes the report files of an earlier run.
//!
//! This happens before anything can go wrong, so that a run that is refused or killed leaves no old green report for
//! CI to publish.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use bstr::ByteSlice;

use crate::report::style;
use crate::settings::values;
use crate::settings::{self, Settings};

/// Enough for a report's opening, or its last line.
const SAMPLE_BYTES: u64 = 256;

pub fn remove(settings: &Settings) {
    for (_, path) in &settings.reports {
        // A path that cannot be written is refused later, with its cause.
        let _ = remove_one(path);
    }
}

/// For a command line that does not parse: takes the reports from whatever can still be read.
pub fn remove_after_bad_arguments(arguments: &[OsString]) {
    let Ok(directory) = std::env::current_dir() else {
        return;
    };
    let mut ignored = Vec::new();
    let mut assignments = settings::read_rc(&directory, &mut ignored);
    assignments.extend(settings::read_environment(&mut ignored));
    let mut settings = Settings::defaults();
    settings.assign(&assignments, &directory, &mut ignored);

    let mut words = arguments.iter().filter_map(|argument| argument.to_str());
    while let Some(word) = words.next() {
        let value = match word {
            "--report" | "-report" => words.next(),
            _ => word.trim_start_matches('-').strip_prefix("report="),
        };
        if let Some(Ok(report)) = value.map(|value| values::report(value, &directory)) {
            settings.reports.push(report);
        }
    }
    remove(&settings);
}

fn remove_one(path: &Path) -> io::Result<()> {
    // Through a symlink, which the next report is written through too.
    let path = path.canonicalize()?;
    let metadata = path.metadata()?;
    if !metadata.is_file() || is_own_stream(&metadata) || !is_report(&path)? {
        return Ok(());
    }
    fs::remove_file(&path).or_else(|_| fs::write(&path, ""))
}

/// As in `--report tap=/dev/stdout >>log`.
fn is_own_stream(file: &fs::Metadata) -> bool {
    let streams = [
        nix::sys::stat::fstat(io::stdout()),
        nix::sys::stat::fstat(io::stderr()),
    ];
    let mut streams = streams.iter().flatten();
    streams.any(|stream| stream.st_ino == file.ino())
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
    let tail = style::plain(&tail.to_str_lossy());
    let last_line = tail.lines().last().unwrap_or_default();
    let is_green_text = last_line.starts_with("ok: ") && last_line.contains(" passed");
    Ok(is_json || is_junit || is_tap || is_green_text)
}
