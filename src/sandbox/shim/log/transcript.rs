//! Carries a transcript from the shim to the runner. It may hold NUL, so it has a file of its own.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::mock::{Stream, Transcript};
use crate::sandbox::shim::fields;

pub fn save(transcript: &Transcript, root: &Path) -> io::Result<PathBuf> {
    let mut file = tempfile::NamedTempFile::with_prefix_in("transcript-", root)?;
    file.write_all(&encode(transcript))?;
    Ok(file.into_temp_path().keep()?)
}

pub fn load(path: &Path) -> io::Result<Transcript> {
    decode(&fs::read(path)?).ok_or(io::ErrorKind::InvalidData.into())
}

/// One record for each part, named by its first field.
fn encode(transcript: &Transcript) -> Vec<u8> {
    let mut bytes = fields::encode([b"status", &[transcript.status][..]]);
    for secret in &transcript.secrets {
        bytes.extend(fields::encode([b"secret", &secret[..]]));
    }
    for (stream, output) in &transcript.output {
        let name = match stream {
            Stream::Stdout => b"stdout",
            Stream::Stderr => b"stderr",
        };
        bytes.extend(fields::encode([name, &output[..]]));
    }
    bytes
}

fn decode(mut bytes: &[u8]) -> Option<Transcript> {
    let mut transcript = Transcript::default();
    while !bytes.is_empty() {
        let (record, rest) = fields::decode(bytes)?;
        match record[..] {
            [b"status", &[status]] => transcript.status = status,
            [b"secret", secret] => transcript.secrets.push(secret.to_vec()),
            [b"stdout", output] => transcript.output.push((Stream::Stdout, output.to_vec())),
            [b"stderr", output] => transcript.output.push((Stream::Stderr, output.to_vec())),
            _ => return None,
        }
        bytes = rest;
    }
    Some(transcript)
}
