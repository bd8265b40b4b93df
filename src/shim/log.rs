//! A document's call log, which shims and the guard append to and the runner reads.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Write};
use std::path::Path;

use super::fields::{self, text};

/// The stub script knows this name too.
pub const FILE_NAME: &str = "shimdoc-calls";
/// A directory that says that a call could not be logged. Making one needs no descriptor.
pub const LOSS_MARK: &str = "call-lost";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Call {
    pub name: String,
    pub arguments: Vec<Vec<u8>>,
    /// The program that made the call, unless it was a shell.
    pub caller: Option<String>,
    /// Set if the call went around PATH.
    pub path: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Fate {
    /// It reached a mock or a spy.
    Seen,
    Unmatched,
    Refused,
    NotInstalled,
    /// It would have been refused, but for the audit.
    Audited,
    /// The guard could not read it.
    Unchecked,
    Recorded(Transcript),
}

/// What a real command did.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Transcript {
    pub status: u8,
    /// In order, each with whether it went to stderr.
    pub output: Vec<(bool, Vec<u8>)>,
    pub secrets: Vec<Vec<u8>>,
}

impl Transcript {
    fn encode(&self) -> Vec<u8> {
        let output = self
            .output
            .iter()
            .map(|(to_stderr, bytes)| [&[u8::from(*to_stderr)], &bytes[..]].concat());
        fields::encode(
            [vec![self.status], fields::encode(&self.secrets)]
                .into_iter()
                .chain(output),
        )
    }

    fn decode(bytes: &[u8]) -> Option<Self> {
        let (fields, _) = fields::decode(bytes)?;
        let [&[status], secrets, ref output @ ..] = fields[..] else {
            return None;
        };
        let output = output
            .iter()
            .filter_map(|chunk| chunk.split_first())
            .map(|(it, bytes)| (*it == 1, bytes.to_vec()));
        let secrets = fields::decode(secrets)?
            .0
            .into_iter()
            .map(<[u8]>::to_vec)
            .collect();
        Some(Self {
            status,
            output: output.collect(),
            secrets,
        })
    }
}

const SIMPLE_FATES: [Fate; 6] = [
    Fate::Seen,
    Fate::Unmatched,
    Fate::Refused,
    Fate::NotInstalled,
    Fate::Audited,
    Fate::Unchecked,
];

fn encode(fate: &Fate, call: &Call) -> Vec<u8> {
    let fate = match fate {
        Fate::Recorded(transcript) => transcript.encode(),
        simple => vec![
            SIMPLE_FATES
                .iter()
                .take_while(|known| *known != simple)
                .count() as u8,
        ],
    };
    let optional =
        [&call.caller, &call.path].map(|field| field.as_deref().unwrap_or_default().as_bytes());
    let fixed = [&fate[..], call.name.as_bytes()]
        .into_iter()
        .chain(optional);
    fields::encode(fixed.chain(call.arguments.iter().map(Vec::as_slice)))
}

fn decode(fields: &[&[u8]]) -> Option<(Fate, Call)> {
    let [fate, name, caller, path, arguments @ ..] = fields else {
        return None;
    };
    let fate = match fate {
        [index] => SIMPLE_FATES.get(usize::from(*index))?.clone(),
        transcript => Fate::Recorded(Transcript::decode(transcript)?),
    };
    let optional = |field: &[u8]| (!field.is_empty()).then(|| text(field));
    let arguments = arguments.iter().map(|argument| argument.to_vec()).collect();
    Some((
        fate,
        Call {
            name: text(name),
            arguments,
            caller: optional(caller),
            path: optional(path),
        },
    ))
}

/// Logs a call whole, or else leaves a mark that fails the document.
pub fn append(root: &Path, fate: &Fate, call: &Call) -> io::Result<()> {
    let write = || {
        let mut file = OpenOptions::new().append(true).open(root.join(FILE_NAME))?;
        file.lock()?;
        file.write_all(&encode(fate, call))
    };
    write().inspect_err(|_| drop(std::fs::create_dir(root.join(LOSS_MARK))))
}

pub struct Reader {
    pub file: File,
    unparsed: Vec<u8>,
}

impl Reader {
    pub fn create(root: &Path) -> io::Result<Self> {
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
    pub fn read(&mut self) -> io::Result<Vec<(Fate, Call)>> {
        // Through `take`, an empty log costs one system call.
        (&self.file)
            .take(u64::MAX)
            .read_to_end(&mut self.unparsed)?;
        let (mut calls, mut rest) = (Vec::new(), &self.unparsed[..]);
        while let Some((fields, after)) = fields::decode(rest) {
            calls.push(decode(&fields).ok_or(io::ErrorKind::InvalidData)?);
            rest = after;
        }
        self.unparsed = rest.to_vec();
        Ok(calls)
    }

    /// Whether part of a call is unread. Once every writer is gone, that means that the log was damaged.
    pub fn has_remainder(&self) -> bool {
        !self.unparsed.is_empty()
    }
}
