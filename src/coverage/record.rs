//! The log that `shims/coverage.bash` writes.
//!
//! A record is seven fields that each end in NUL: `line` or `lost`, the file, the function, bash's
//! line number, that of the logging function's first command, a fingerprint's lead, and its two
//! numbers in one. In a `lost` record, the sixth is the cause.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

/// The script knows these numbers too.
pub(super) const LEAD_LETTERS: usize = 6;
const CHECKSUMS: usize = 1 << 12;

/// Tells a command from its neighbours, and holds nothing of its arguments.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Fingerprint {
    /// The letters that it starts with.
    pub lead: String,
    /// How many letters it has before it is expanded, or 0 if it is too long to count them.
    pub letters: usize,
    pub checksum: usize,
}

/// The letters as a number of base 63, which is what bash can work out quickly.
pub(super) fn checksum(letters: impl Iterator<Item = u8>) -> usize {
    let digit = |letter: u8| match letter {
        b'a'..=b'z' => usize::from(letter - b'a') + 10,
        _ => usize::from(letter.saturating_sub(b'A')) + 36,
    };
    letters.fold(0, |sum, letter| (sum * 63 + digit(letter)) % CHECKSUMS)
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Hit {
    pub file: PathBuf,
    pub function: String,
    pub line: usize,
    /// An interactive bash counts the lines of a function from its brace, which gets this number.
    pub brace_number: Option<usize>,
    pub fingerprint: Fingerprint,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) enum Record {
    Hit(Hit),
    /// In words for the report.
    Loss(String),
    /// The name of a script for another shell, which a command had.
    Named(String),
    /// A function that came from the environment, and so has no file.
    Imported(String),
}

/// Each record once, in the order of the log. Every subshell repeats what its parent has not seen.
pub(super) fn read(log: &Path) -> Vec<Record> {
    let Ok(file) = File::open(log) else {
        return Vec::new();
    };
    let mut fields = BufReader::new(file).split(0).map_while(Result::ok);
    let mut known = HashSet::new();
    let mut records = Vec::new();
    // A full disk may have cut a record off.
    while let Some(kind) = fields.find(|field| field == b"line" || field == b"lost") {
        let Ok(rest) = Vec::from_iter(fields.by_ref().take(6)).try_into() else {
            break;
        };
        let record = parse(&kind, rest).filter(|record| !known.contains(record));
        known.extend(record.clone());
        records.extend(record);
    }
    records
}

fn parse(kind: &[u8], fields: [Vec<u8>; 6]) -> Option<Record> {
    let [file, function, line, own_line, lead, letters] = fields;
    let number = |field: &[u8]| field.to_str().ok()?.parse::<usize>().ok();
    let file = PathBuf::from(OsString::from_vec(file));
    let function = function.to_str_lossy().into_owned();
    if kind == b"lost" {
        return Some(match &lead[..] {
            b"named" => Record::Named(file.to_string_lossy().into_owned()),
            b"imported" => Record::Imported(function),
            cause => Record::Loss(loss(cause, &file, &function)),
        });
    }
    Some(Record::Hit(Hit {
        file,
        function,
        line: number(&line)?,
        brace_number: number(&own_line)?.checked_sub(1).filter(|at| *at <= 1),
        fingerprint: Fingerprint {
            lead: lead.to_str_lossy().into_owned(),
            letters: number(&letters)? / CHECKSUMS,
            checksum: number(&letters)? % CHECKSUMS,
        },
    }))
}

fn loss(cause: &[u8], file: &Path, function: &str) -> String {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let who = match function {
        _ if name.is_empty() => "a shell".to_owned(),
        "" | "source" | "main" => name.into_owned(),
        _ => format!("`{function}` of {name}"),
    };
    match cause {
        b"old" => "a bash is older than version 4".to_owned(),
        b"page" => {
            "a page's shell has a DEBUG or RETURN trap or `set -v`, or a command was stopped"
                .to_owned()
        }
        b"debug" => format!("{who} sets a DEBUG trap"),
        b"return" => format!("{who} sets a RETURN trap"),
        _ => format!("{who} uses `set -v`, `set -r`, `ulimit` or BASH_XTRACEFD"),
    }
}
