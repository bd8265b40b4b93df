//! Turns what real commands did into rules that fit any run.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::PathBuf;

use bstr::ByteSlice;

use super::effects::{self, Content, Effects, Input, WrittenFile};
use super::{OutputLine, Redactor, Rule, Stream, line};

/// A longer text would drown the rules in a diff.
const INLINE_BYTES: usize = 64 << 10;

/// What a real command did. Its input and files are as they were, in one piece each.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Transcript {
    pub status: u8,
    pub output: Vec<(Stream, Vec<u8>)>,
    pub effects: Effects,
    /// Those of the command's own environment.
    pub secrets: Vec<Vec<u8>>,
    /// The files that it changed, where the working directory outlasts the run.
    pub overwritten: Vec<PathBuf>,
}

#[derive(Debug, Clone)]
pub(crate) struct RecordedCall {
    pub name: String,
    pub arguments: Vec<Vec<u8>>,
    pub transcript: Transcript,
    /// The line of the step that made the call.
    pub line: usize,
}

/// What one shell recorded, without secrets.
#[derive(Debug, Clone, Default)]
pub(crate) struct Recorded {
    pub rules: Vec<Rule>,
    /// The files that do not fit in the rules, by their digests.
    pub stored: BTreeMap<String, Vec<u8>>,
    /// The files that lost a secret, each with its step's line.
    pub masked: Vec<(usize, PathBuf)>,
    pub ran_to_end: bool,
}

#[derive(Debug, Clone)]
pub(crate) struct CaseRecording {
    pub case: Option<String>,
    pub recorded: Recorded,
}

impl Recorded {
    pub(crate) fn new(
        calls: &[RecordedCall],
        redactor: &Redactor,
        workdir: &[u8],
        ran_to_end: bool,
    ) -> Self {
        let mut recorded = Self {
            ran_to_end,
            ..Self::default()
        };
        for call in calls {
            recorded.add(call, redactor, workdir);
        }
        // The first rule that matches answers, so one with dots must not come before one that it
        // would shadow.
        recorded.rules.sort_by_cached_key(|rule| {
            let wildcards = rule
                .arguments
                .iter()
                .filter(|word| word.literal().is_none())
                .count();
            let length = if wildcards > 0 {
                rule.pattern().len()
            } else {
                0
            };
            (rule.name.clone(), wildcards, Reverse(length))
        });
        recorded
    }

    fn add(&mut self, call: &RecordedCall, redactor: &Redactor, workdir: &[u8]) {
        let transcript = &call.transcript;
        let mut rule = Rule {
            name: call.name.clone(),
            status: transcript.status,
            ..Rule::default()
        };
        for argument in &call.arguments {
            rule.arguments.push(redactor.word(argument, &[]));
        }
        for (stream, bytes) in &transcript.output {
            for line in line::split(&around(workdir, &redactor.without_secrets(bytes))) {
                rule.output.push(OutputLine {
                    stream: *stream,
                    pieces: line.pieces,
                    newline: line.newline,
                });
            }
        }
        rule.effects.input = transcript.effects.input.as_ref().map(|input| Input {
            pieces: redactor.stable_pieces(&input.pieces.concat()),
            is_whole: input.is_whole,
        });
        rule.effects.waits = transcript.effects.waits;
        for file in &transcript.effects.files {
            let path = redactor.without_secrets(file.path.as_os_str().as_bytes());
            let path = PathBuf::from(OsString::from_vec(path));
            let mut mask = |pieces: &[Vec<u8>]| {
                let bytes = pieces.concat();
                let masked = redactor.without_secrets(&bytes);
                if masked != bytes || path != file.path {
                    self.masked.push((call.line, path.clone()));
                }
                masked
            };
            let content = match &file.content {
                Content::Inline { mode, pieces } => {
                    let bytes = mask(pieces);
                    self.content(*mode, bytes, workdir)
                }
                Content::Link { pieces } => Content::Link {
                    pieces: around(workdir, &mask(pieces)),
                },
                other => other.clone(),
            };
            rule.effects.files.push(WrittenFile { path, content });
        }
        self.rules.push(rule);
    }

    fn content(&mut self, mode: u32, bytes: Vec<u8>, workdir: &[u8]) -> Content {
        if bytes.len() <= INLINE_BYTES && bytes.is_utf8() && !bytes.contains(&0) {
            let pieces = around(workdir, &bytes);
            return Content::Inline { mode, pieces };
        }
        let digest = effects::digest(&bytes);
        self.stored.insert(digest.clone(), bytes);
        Content::Stored { mode, digest }
    }
}

/// The pieces of `text` around each mention of the working directory.
fn around(workdir: &[u8], text: &[u8]) -> Vec<Vec<u8>> {
    if workdir.len() > 1 {
        text.split_str(workdir).map(<[u8]>::to_vec).collect()
    } else {
        vec![text.to_vec()]
    }
}
