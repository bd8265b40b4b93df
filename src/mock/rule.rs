//! One rule of a mock: the call that it matches, and its answer.

use super::effects::Effects;
use crate::syntax::scanner::Scanner;
use crate::syntax::words::{self, Word};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Rule {
    pub name: String,
    pub arguments: Vec<Word>,
    /// What follows `&&`, for `sh`.
    pub script: Option<String>,
    pub effects: Effects,
    pub output: Vec<OutputLine>,
    pub status: u8,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stream {
    Stdout,
    Stderr,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct OutputLine {
    pub stream: Stream,
    /// The text, cut wherever the working directory belongs.
    pub pieces: Vec<Vec<u8>>,
    pub newline: bool,
}

/// Whether `name` can be a file in a directory on PATH, and a word in a list.
pub(crate) fn is_command_name(name: &str) -> bool {
    let is_separator = |character: char| "/=,\0".contains(character) || character.is_whitespace();
    !matches!(name, "" | "." | "..") && !name.contains(is_separator)
}

impl Rule {
    pub(crate) fn matches(&self, arguments: &[Vec<u8>]) -> bool {
        words::matches(&self.arguments, arguments)
    }

    /// The call that the rule answers, as it is written after the prompt.
    pub(crate) fn pattern(&self) -> String {
        let mut line = Word::Pieces(vec![self.name.clone().into_bytes()]).quoted();
        let is_reserved = !line.contains('\'') && !Scanner::of(&line).is_plain();
        if is_reserved {
            line = format!("'{line}'");
        }
        for word in &self.arguments {
            line.push(' ');
            line += &word.quoted();
        }
        line
    }

    /// The output in order, as one write for each change of stream.
    pub(crate) fn writes(&self, workdir: &[u8]) -> Vec<(Stream, Vec<u8>)> {
        let mut writes = Vec::new();
        for lines in self
            .output
            .chunk_by(|left, right| left.stream == right.stream)
        {
            let mut bytes = Vec::new();
            for line in lines {
                bytes.extend(line.pieces.join(workdir));
                if line.newline {
                    bytes.push(b'\n');
                }
            }
            writes.push((lines[0].stream, bytes));
        }
        writes
    }
}
