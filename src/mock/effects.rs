//! What a recorded call read and wrote besides its output, and how format 2 spells that.
//!
//! Each effect is a line that starts with `@`. Its content follows in lines that start with `|`.

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Component, PathBuf};

use super::MockError;
use super::line::{self, Gap, Line};
use crate::syntax::words::{self, ELLIPSIS, Word};

pub(crate) const MODE_BITS: u32 = 0o777;
const DIGEST_DIGITS: usize = 32;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Effects {
    pub input: Option<Input>,
    /// A directory comes before what it holds.
    pub files: Vec<WrittenFile>,
    /// Whether the call ran until it got a signal, as a server does.
    pub waits: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Input {
    /// With any text between them.
    pub pieces: Vec<Vec<u8>>,
    /// Whether the command read to the end.
    pub is_whole: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct WrittenFile {
    /// Below the working directory.
    pub path: PathBuf,
    pub content: Content,
}

/// Pieces have the working directory between them.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Content {
    Directory {
        mode: u32,
    },
    Inline {
        mode: u32,
        pieces: Vec<Vec<u8>>,
    },
    /// Kept beside the recording, under its digest.
    Stored {
        mode: u32,
        digest: String,
    },
    Link {
        pieces: Vec<Vec<u8>>,
    },
}

/// FNV-1a in 128 bits. It names a stored file and shows damage, and is no defence against forgery.
pub(crate) fn digest(bytes: &[u8]) -> String {
    let mut hash: u128 = 0x6c62272e07bb014262b821756295c58d;
    for byte in bytes {
        hash = (hash ^ u128::from(*byte)).wrapping_mul(0x0000000001000000000000000000013b);
    }
    format!("{hash:0DIGEST_DIGITS$x}")
}

pub(crate) fn is_digest(text: &str) -> bool {
    text.len() == DIGEST_DIGITS && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Whether a line of output would be taken for part of an effect.
pub(super) fn is_marked(line: &str) -> bool {
    after_mark(line, '@').or(after_mark(line, '|')).is_some()
}

fn after_mark(line: &str, mark: char) -> Option<&str> {
    match line.strip_prefix(mark)? {
        "" => Some(""),
        rest => rest.strip_prefix(' '),
    }
}

impl Effects {
    pub(crate) fn is_empty(&self) -> bool {
        self.input.is_none() && self.files.is_empty() && !self.waits
    }

    pub(crate) fn digests(&self) -> impl Iterator<Item = &str> {
        self.files.iter().filter_map(|file| match &file.content {
            Content::Stored { digest, .. } => Some(digest.as_str()),
            _ => None,
        })
    }

    /// Reads the effects that `lines` start with, and returns how many lines they take. An error
    /// has its line's index.
    pub(super) fn parse(lines: &[&str]) -> Result<(Self, usize), (usize, MockError)> {
        let mut effects = Self::default();
        let mut next = 0;
        while let Some(head) = lines.get(next).and_then(|line| after_mark(line, '@')) {
            let rest = lines[next + 1..].iter();
            let content: Vec<_> = rest.map_while(|line| after_mark(line, '|')).collect();
            effects.add(head, &content).map_err(|error| (next, error))?;
            next += 1 + content.len();
        }
        match lines[next..].iter().position(|line| is_marked(line)) {
            Some(stray) => Err((next + stray, MockError::StrayEffect)),
            None => Ok((effects, next)),
        }
    }

    fn add(&mut self, head: &str, content: &[&str]) -> Result<(), MockError> {
        let pieces = |gap: Gap| line::join(content.iter().map(|text| Line::parse(text, gap)));
        let words = words::split(head, b"")?;
        let texts: Vec<_> = words.iter().map(Word::text).collect();
        let texts: Vec<_> = texts.iter().map(String::as_str).collect();
        let content = match (&texts[..], content) {
            ([kind @ ("input" | "input-start")], _) if self.input.is_none() => {
                self.input = Some(Input {
                    pieces: pieces(Gap::AnyText),
                    is_whole: *kind == "input",
                });
                return Ok(());
            }
            (["wait"], []) => {
                self.waits = true;
                return Ok(());
            }
            (["directory", _, mode], []) => Content::Directory {
                mode: parse_mode(mode)?,
            },
            (["file", _, mode], _) => Content::Inline {
                mode: parse_mode(mode)?,
                pieces: pieces(Gap::Workdir),
            },
            (["file", _, mode, digest], []) if is_digest(digest) => Content::Stored {
                mode: parse_mode(mode)?,
                digest: (*digest).to_owned(),
            },
            (["link", _], [target]) => Content::Link {
                pieces: Line::parse(target, Gap::Workdir).pieces,
            },
            _ => return Err(MockError::UnknownEffect),
        };
        let path = parse_path(&words[1])?;
        self.files.push(WrittenFile { path, content });
        Ok(())
    }

    pub(super) fn render(&self) -> String {
        let mut text = String::new();
        if let Some(input) = &self.input {
            text += if input.is_whole {
                "@ input\n"
            } else {
                "@ input-start\n"
            };
            text += &render_content(&line::split(&input.pieces), Gap::AnyText);
        }
        for file in &self.files {
            let path = Word::Pieces(vec![file.path.as_os_str().as_bytes().to_vec()]).quoted();
            match &file.content {
                Content::Directory { mode } => text += &format!("@ directory {path} {mode:03o}\n"),
                Content::Stored { mode, digest } => {
                    text += &format!("@ file {path} {mode:03o} {digest}\n")
                }
                Content::Inline { mode, pieces } => {
                    text += &format!("@ file {path} {mode:03o}\n");
                    text += &render_content(&line::split(pieces), Gap::Workdir);
                }
                Content::Link { pieces } => {
                    let target = Line {
                        pieces: pieces.clone(),
                        newline: true,
                    };
                    text += &format!("@ link {path}\n");
                    text += &render_content(&[target], Gap::Workdir);
                }
            }
        }
        if self.waits {
            text += "@ wait\n";
        }
        text
    }
}

fn render_content(lines: &[Line], gap: Gap) -> String {
    let mut text = String::new();
    for line in lines {
        text += format!("| {}", line.render(gap)).trim_end();
        text.push('\n');
    }
    text
}

fn parse_mode(text: &str) -> Result<u32, MockError> {
    match u32::from_str_radix(text, 8) {
        Ok(mode) if mode <= MODE_BITS => Ok(mode),
        _ => Err(MockError::NotAMode(text.to_owned())),
    }
}

fn parse_path(word: &Word) -> Result<PathBuf, MockError> {
    let bytes = match word {
        Word::AnyArguments => ELLIPSIS.into(),
        Word::Pieces(pieces) => pieces.join(ELLIPSIS.as_bytes()),
    };
    let path = PathBuf::from(OsString::from_vec(bytes));
    let goes_down = path
        .components()
        .all(|part| matches!(part, Component::Normal(_)));
    if !goes_down || path.as_os_str().is_empty() {
        return Err(MockError::PathOutside(word.text()));
    }
    Ok(path)
}
