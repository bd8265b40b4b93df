//! Carries a transcript from the shim to the runner. It may hold NUL, so it has a file of its own.

use std::ffi::OsStr;
use std::fs;
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::mock::effects::{Content, Input, WrittenFile};
use crate::mock::{Stream, Transcript};
use crate::sandbox::shim::fields;

pub(crate) fn save(transcript: &Transcript, root: &Path) -> io::Result<PathBuf> {
    let mut file = tempfile::NamedTempFile::with_prefix_in("transcript-", root)?;
    file.write_all(&encode(transcript))?;
    Ok(file.into_temp_path().keep()?)
}

pub(crate) fn load(path: &Path) -> Option<Transcript> {
    decode(&fs::read(path).ok()?)
}

/// One record for each part, named by its first field.
fn encode(transcript: &Transcript) -> Vec<u8> {
    let mut bytes = fields::encode([b"status", &[transcript.status][..]]);
    for secret in &transcript.secrets {
        bytes.extend(fields::encode([b"secret", &secret[..]]));
    }
    for path in &transcript.overwritten {
        bytes.extend(fields::encode([
            b"overwritten",
            path.as_os_str().as_bytes(),
        ]));
    }
    for (stream, output) in &transcript.output {
        let name = match stream {
            Stream::Stdout => b"stdout",
            Stream::Stderr => b"stderr",
        };
        bytes.extend(fields::encode([name, &output[..]]));
    }
    if let Some(input) = &transcript.effects.input {
        bytes.extend(fields::encode([
            b"input",
            &[u8::from(input.is_whole)][..],
            &input.pieces.concat(),
        ]));
    }
    if transcript.effects.waits {
        bytes.extend(fields::encode([b"waits"]));
    }
    for file in &transcript.effects.files {
        let (kind, mode, content) = match &file.content {
            Content::Directory { mode } => ("directory", *mode, Vec::new()),
            Content::Inline { mode, pieces } => ("file", *mode, pieces.concat()),
            Content::Stored { mode, digest } => ("stored", *mode, digest.clone().into()),
            Content::Link { pieces } => ("link", 0, pieces.concat()),
        };
        let path = file.path.as_os_str().as_bytes();
        bytes.extend(fields::encode([
            kind.as_bytes(),
            path,
            &mode.to_le_bytes(),
            &content,
        ]));
    }
    bytes
}

fn decode_content(kind: &[u8], mode: &[u8], content: &[u8]) -> Option<Content> {
    let mode = u32::from_le_bytes(mode.try_into().ok()?);
    let pieces = vec![content.to_vec()];
    match kind {
        b"directory" => Some(Content::Directory { mode }),
        b"file" => Some(Content::Inline { mode, pieces }),
        b"stored" => Some(Content::Stored {
            mode,
            digest: fields::text(content),
        }),
        b"link" => Some(Content::Link { pieces }),
        _ => None,
    }
}

fn decode(mut bytes: &[u8]) -> Option<Transcript> {
    let mut transcript = Transcript::default();
    while !bytes.is_empty() {
        let (record, rest) = fields::decode(bytes)?;
        match record[..] {
            [b"status", &[status]] => transcript.status = status,
            [b"waits"] => transcript.effects.waits = true,
            [b"secret", secret] => transcript.secrets.push(secret.to_vec()),
            [b"overwritten", path] => transcript.overwritten.push(OsStr::from_bytes(path).into()),
            [b"stdout", output] => transcript.output.push((Stream::Stdout, output.to_vec())),
            [b"stderr", output] => transcript.output.push((Stream::Stderr, output.to_vec())),
            [b"input", &[is_whole], input] => {
                transcript.effects.input = Some(Input {
                    pieces: vec![input.to_vec()],
                    is_whole: is_whole == 1,
                });
            }
            [kind, path, mode, content] => transcript.effects.files.push(WrittenFile {
                path: OsStr::from_bytes(path).into(),
                content: decode_content(kind, mode, content)?,
            }),
            _ => return None,
        }
        bytes = rest;
    }
    Some(transcript)
}
