//! The call log, which shims and the guard append to and the runner reads.
//!
//! A record is a row of fields that each end in NUL, which no argument can hold: the outcome, the
//! name, the caller, the path, the test, the number of arguments, and the arguments. So `sh` writes one with
//! `printf '%s\0'`. One write in append mode lands whole, and needs no lock.

mod fault;

use std::ffi::OsStr;
use std::fs::{self, File, OpenOptions};
use std::io::{self, Read, Write};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

pub(crate) use fault::Fault;

use crate::mock::Transcript;
use crate::sandbox::runners::TestName;

/// The shims' scripts know this name too.
pub(crate) const FILE_NAME: &str = "shimdoc-calls";
/// A directory that says that a call could not be logged. Making one needs no descriptor.
pub(crate) const LOSS_MARK: &str = "call-lost";
const FIXED_FIELDS: usize = 6;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Call {
    pub name: String,
    pub arguments: Vec<Vec<u8>>,
    /// The program that made the call, unless it was a shell.
    pub caller: Option<String>,
    /// Set if the call went around PATH.
    pub path: Option<String>,
    /// Set if the call fails, and a test of another runner made it. In a record it is JSON.
    pub test: Option<TestName>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct RuleId {
    /// Mocks are numbered as they are installed.
    pub mock: usize,
    pub index: usize,
}

/// In a record it is JSON, which `shims/mock.sh` spells too.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum CallOutcome {
    /// It reached a script mock, a spy or a recorder.
    Seen,
    Answered(RuleId),
    /// This follows the call's own record.
    Failed(Fault),
    Unmatched,
    Refused,
    NotInstalled,
    /// It would have been refused, but for the audit.
    Audited,
    /// This may be large, so a record has only the path of its file.
    Recorded(Box<Transcript>),
    /// No call. Its arguments are the names and values of variables that may hold secrets.
    Variables,
}

impl CallOutcome {
    fn encode(&self, root: &Path) -> io::Result<Vec<u8>> {
        let Self::Recorded(transcript) = self else {
            return Ok(serde_json::to_vec(self)?);
        };
        let mut file = tempfile::NamedTempFile::with_prefix_in("transcript-", root)?;
        file.write_all(&postcard::to_stdvec(transcript).map_err(io::Error::other)?)?;
        Ok(file.into_temp_path().keep()?.into_os_string().into_vec())
    }

    fn decode(field: &[u8]) -> io::Result<Self> {
        if !field.starts_with(b"/") {
            return Ok(serde_json::from_slice(field)?);
        }
        let transcript = postcard::from_bytes(&fs::read(OsStr::from_bytes(field))?);
        transcript.map(Self::Recorded).map_err(io::Error::other)
    }
}

fn encode(root: &Path, outcome: &CallOutcome, call: &Call) -> io::Result<Vec<u8>> {
    let outcome = outcome.encode(root)?;
    let count = call.arguments.len().to_string();
    let test = call.test.as_ref().map(serde_json::to_vec).transpose()?;
    let test = test.unwrap_or_default();
    let fixed: [&[u8]; FIXED_FIELDS] = [
        &outcome,
        call.name.as_bytes(),
        call.caller.as_deref().unwrap_or_default().as_bytes(),
        call.path.as_deref().unwrap_or_default().as_bytes(),
        &test,
        count.as_bytes(),
    ];
    let mut record = Vec::new();
    for field in fixed
        .into_iter()
        .chain(call.arguments.iter().map(Vec::as_slice))
    {
        record.extend_from_slice(field);
        record.push(0);
    }
    Ok(record)
}

/// Takes the first record off `rest`, if all of it is there.
fn take_record(rest: &mut &[u8]) -> io::Result<Option<(CallOutcome, Call)>> {
    let mut unread = *rest;
    let mut take_fields = |count: usize| {
        let mut fields = Vec::new();
        for _ in 0..count {
            let (field, after) = unread.split_once_str("\0")?;
            fields.push(field);
            unread = after;
        }
        Some(fields)
    };
    let fixed = take_fields(FIXED_FIELDS);
    let Some(&[outcome, name, caller, path, test, count]) = fixed.as_deref() else {
        return Ok(None);
    };
    let count = count.to_str_lossy().parse().map_err(io::Error::other)?;
    let Some(arguments) = take_fields(count) else {
        return Ok(None);
    };
    let outcome = CallOutcome::decode(outcome)?;
    let optional = |field: &[u8]| (!field.is_empty()).then(|| field.to_str_lossy().into_owned());
    let call = Call {
        name: name.to_str_lossy().into_owned(),
        arguments: arguments.into_iter().map(<[u8]>::to_vec).collect(),
        caller: optional(caller),
        path: optional(path),
        test: serde_json::from_slice(test).ok(),
    };
    *rest = unread;
    Ok(Some((outcome, call)))
}

/// Logs a call whole, or else leaves a mark that fails the document.
pub(crate) fn append(root: &Path, outcome: &CallOutcome, call: &Call) -> io::Result<()> {
    let write = || {
        let record = encode(root, outcome, call)?;
        let mut file = OpenOptions::new().append(true).open(root.join(FILE_NAME))?;
        // A second write could land after another shim's record.
        if file.write(&record)? < record.len() {
            return Err(io::ErrorKind::WriteZero.into());
        }
        Ok(())
    };
    write().inspect_err(|_| mark_lost(root, &call.name))
}

/// Says that a call of `name` is missing from the log. This works under any `ulimit`.
pub(crate) fn mark_lost(root: &Path, name: &str) {
    let mark = root.join(LOSS_MARK);
    let _ = fs::create_dir(&mark);
    let _ = fs::create_dir(mark.join(name));
}

/// The commands whose calls were lost, if any were.
pub(crate) fn lost_calls(root: &Path) -> Option<Vec<String>> {
    let entries = root.join(LOSS_MARK).read_dir().ok()?.flatten();
    Some(
        entries
            .map(|entry| entry.file_name().to_string_lossy().into_owned())
            .collect(),
    )
}

pub(crate) struct LogReader {
    file: File,
    unparsed: Vec<u8>,
}

impl LogReader {
    pub(crate) fn create(root: &Path) -> io::Result<Self> {
        let file = OpenOptions::new()
            .read(true)
            .append(true)
            .create(true)
            .open(root.join(FILE_NAME))?;
        Ok(Self {
            file,
            unparsed: Vec::new(),
        })
    }

    /// The calls that were logged since the last time.
    pub(crate) fn read(&mut self) -> io::Result<Vec<(CallOutcome, Call)>> {
        // Through `take`, an empty log costs one system call.
        (&self.file)
            .take(u64::MAX)
            .read_to_end(&mut self.unparsed)?;
        let mut calls = Vec::new();
        let mut rest = &self.unparsed[..];
        while let Some(record) = take_record(&mut rest)? {
            calls.push(record);
        }
        self.unparsed = rest.to_vec();
        Ok(calls)
    }

    pub(crate) fn is_in_place(&self) -> bool {
        self.file.metadata().is_ok_and(|file| file.nlink() > 0)
    }

    /// Whether part of a call is unread. Once every writer is gone, that means that the log was
    /// damaged.
    pub(crate) fn has_remainder(&self) -> bool {
        !self.unparsed.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn call() -> Call {
        Call {
            name: "tool".into(),
            arguments: vec![Vec::new(), b"a\nb".to_vec(), b"\xff".to_vec()],
            caller: Some("make".into()),
            path: None,
            test: None,
        }
    }

    #[test]
    fn a_record_is_read_once_all_of_it_is_there() {
        let root = tempfile::tempdir().unwrap();
        let mut reader = LogReader::create(root.path()).unwrap();
        let record = encode(root.path(), &CallOutcome::Refused, &call()).unwrap();
        let (last, others) = record.split_last().unwrap();
        let mut log = File::options()
            .append(true)
            .open(root.path().join(FILE_NAME))
            .unwrap();
        for byte in others {
            log.write_all(&[*byte]).unwrap();
            assert_eq!(reader.read().unwrap(), []);
            assert!(reader.has_remainder());
        }
        log.write_all(&[*last]).unwrap();
        assert_eq!(reader.read().unwrap(), [(CallOutcome::Refused, call())]);
        assert!(!reader.has_remainder());
    }

    #[test]
    fn a_call_that_cannot_be_logged_leaves_its_name() {
        let root = tempfile::tempdir().unwrap();
        assert_eq!(lost_calls(root.path()), None);
        append(root.path(), &CallOutcome::Seen, &call()).unwrap_err();
        assert_eq!(lost_calls(root.path()), Some(vec!["tool".to_owned()]));
    }
}
