//! The `calls` directive's check: a mock's calls against the lines that the document expects.

use crate::plan::Expectation;
use crate::syntax::words::{self, ELLIPSIS, Word};

#[derive(Debug, Clone)]
pub(crate) struct CallsCheck {
    pub names: Vec<String>,
    /// A line for each call.
    pub expected: String,
    pub is_unordered: bool,
    /// The directive's body with its blank lines, for an update.
    pub written: Expectation,
}

impl CallsCheck {
    /// A line for each call, which is its name and arguments. There are many ways to quote the same
    /// words, so a call is spelled as its expected line where that fits.
    pub(crate) fn lines(&self, calls: &[Vec<Vec<u8>>]) -> String {
        let mut written = self.expected.lines();
        // In any order, the matcher pairs calls with lines. It needs help only where the quotes
        // differ.
        let mut quoted: Vec<_> = self
            .expected
            .lines()
            .filter(|line| has_other_quotes(line))
            .collect();
        quoted.sort_by_key(|line| line.contains(ELLIPSIS));
        let mut text = String::new();
        for call in calls {
            let line = if self.is_unordered {
                quoted.iter().copied().find(|line| means(line, call))
            } else {
                written.next().filter(|line| means(line, call))
            };
            match line {
                Some(line) => text += line,
                None => {
                    text += &Vec::from_iter(call.iter().map(|word| words::quote(word))).join(" ")
                }
            }
            text.push('\n');
        }
        text
    }
}

/// Whether a call that `line` stands for could be shown with other quotes than the line has.
fn has_other_quotes(line: &str) -> bool {
    let Ok(words) = words::split(line, b"") else {
        return false;
    };
    let has_dots_in_word = words
        .iter()
        .any(|word| matches!(word, Word::Pieces(pieces) if pieces.len() > 1));
    has_dots_in_word || words.iter().map(Word::quoted).collect::<Vec<_>>().join(" ") != line
}

fn means(line: &str, call: &[Vec<u8>]) -> bool {
    line.trim() != ELLIPSIS
        && words::split(line, b"").is_ok_and(|words| words::matches(&words, call))
}
