//! One rule of a mock: the call that it matches, and its answer.

use serde::{Deserialize, Serialize};

use super::effects::{Action, Change, Effects, FileContent};
use super::text::{Gap, Piece, Text};
use crate::syntax::scanner::Scanner;
use crate::syntax::words::{self, Word};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Rule {
    pub name: String,
    pub arguments: Vec<Word>,
    /// What follows `&&`, for `sh`.
    pub script: Option<String>,
    pub effects: Effects,
    /// One write for each change of stream.
    pub output: Vec<(Stream, Text)>,
    pub status: u8,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Stream {
    Stdout,
    Stderr,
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

    /// Whether it says what each `...` means, if it says that of any.
    pub(super) fn has_dots_for_all(&self) -> bool {
        let counts = self.arguments.iter().map(|word| match word {
            Word::AnyArguments => None,
            Word::Pieces(pieces) => Some(pieces.len() - 1),
        });
        let dots = &self.effects.dots;
        dots.is_empty() || counts.sum::<Option<usize>>() == Some(dots.len())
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

    /// The same rule with the real text for each placeholder. `is_typed` says that a person wrote
    /// its output, which then has placeholders as a page does.
    pub(crate) fn with_real_text(&self, real: &dyn Fn(&str) -> String, is_typed: bool) -> Self {
        let real_bytes = |bytes: &[u8]| match str::from_utf8(bytes) {
            Ok(text) => real(text).into_bytes(),
            Err(_) => bytes.to_vec(),
        };
        let fill = |text: &mut Text| {
            for piece in std::mem::take(text).pieces() {
                match piece {
                    Piece::Gap(Gap::Placeholder(name)) => text.push_bytes(real(name).as_bytes()),
                    Piece::Gap(gap) => text.push_gap(gap.clone()),
                    Piece::Bytes(bytes) if is_typed => text.push_bytes(&real_bytes(bytes)),
                    Piece::Bytes(bytes) => text.push_bytes(bytes),
                }
            }
        };
        let mut rule = self.clone();
        for word in &mut rule.arguments {
            if let Word::Pieces(pieces) = word {
                *pieces = pieces.iter().map(|piece| real_bytes(piece)).collect();
            }
        }
        rule.script = self.script.as_deref().map(real);
        for (_, text) in &mut rule.output {
            fill(text);
        }
        for Change { path, action, .. } in &mut rule.effects.changes {
            fill(path);
            match action {
                Action::File {
                    content: FileContent::Inline(text),
                    ..
                }
                | Action::Append {
                    content: FileContent::Inline(text),
                    ..
                }
                | Action::Link { target: text }
                | Action::Rename { from: text }
                | Action::Copy { from: text, .. } => fill(text),
                _ => {}
            }
        }
        rule
    }
}
