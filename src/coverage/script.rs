//! One covered file, and its commands as bash will report them.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use bstr::ByteSlice;

use super::record::{Fingerprint, LEAD_LETTERS, checksum};
use crate::syntax::scanner::Scanner;
use crate::syntax::scanner::statements::{Form, Statement};

/// Bash shows a command with any of these in other words than the script has.
const REWORDED: [&str; 4] = ["#", "<<", "$'", "[["];

pub(super) struct Script {
    /// Absolute, and without symlinks.
    pub path: PathBuf,
    pub text: Vec<u8>,
    /// The shell that its first line names.
    pub shell: Option<String>,
    /// In the order of their lines. Nothing, if it does not parse.
    pub commands: Option<Vec<Command>>,
}

pub(super) struct Command {
    /// The first counts for it. Bash may report any.
    pub lines: RangeInclusive<usize>,
    pub form: Form,
    pub text: String,
    /// What is sure of its fingerprint.
    lead: Option<String>,
    letters: Option<usize>,
    checksum: Option<usize>,
}

impl Script {
    pub(super) fn new(path: PathBuf, text: Vec<u8>, shell: Option<String>) -> Self {
        let breaks = Vec::from_iter(text.find_iter("\n"));
        let line_at = |offset: usize| breaks.partition_point(|at| *at < offset) + 1;
        let command = |Statement { form, span }| {
            let lines = line_at(span.start)..=line_at(span.end);
            Command::new(lines, form, text[span].to_str_lossy().into_owned())
        };
        let commands = Scanner::statements(&text).map(|all| all.into_iter().map(command).collect());
        Self {
            path,
            text,
            shell,
            commands,
        }
    }

    pub(super) fn name(&self) -> String {
        let name = self.path.file_name().unwrap_or_default();
        name.to_string_lossy().into_owned()
    }

    pub(super) fn is_for_other_shell(&self) -> bool {
        self.shell.as_ref().is_some_and(|shell| shell != "bash")
    }

    pub(super) fn has_word(&self, word: &str) -> bool {
        has_word(&self.text.to_str_lossy(), word)
    }

    /// The commands that `line` is a part of.
    pub(super) fn commands_at(&self, line: usize) -> &[Command] {
        let all = self.commands.as_deref().unwrap_or_default();
        let start = all.partition_point(|one| *one.lines.end() < line);
        let end = all.partition_point(|one| *one.lines.start() <= line);
        all.get(start..end).unwrap_or_default()
    }
}

impl Command {
    fn new(lines: RangeInclusive<usize>, form: Form, text: String) -> Self {
        // Bash moves redirections to the end, and leaves out the options of `time`.
        let is_rearranged = text.starts_with(|first: char| "-<>&{0123456789".contains(first));
        let is_arithmetic_loop = form == Form::Head && text.contains("((");
        let is_plain = text.is_ascii() && !is_rearranged && !is_arithmetic_loop;
        let lead = text.chars().take_while(char::is_ascii_alphabetic);
        let keeps_words = form != Form::Head && !REWORDED.iter().any(|mark| text.contains(mark));
        let letters = || text.bytes().filter(u8::is_ascii_alphabetic);
        let keeps_order = !text.contains(['<', '>']);
        Self {
            lead: is_plain.then(|| lead.take(LEAD_LETTERS).collect()),
            letters: (is_plain && keeps_words).then(|| letters().count()),
            checksum: (is_plain && keeps_words && keeps_order).then(|| checksum(letters())),
            lines,
            form,
            text,
        }
    }

    pub(super) fn fits(&self, seen: &Fingerprint) -> bool {
        let has_letters = self.letters.is_none_or(|count| count == seen.letters)
            && self.checksum.is_none_or(|sum| sum == seen.checksum);
        self.lead.as_ref().is_none_or(|lead| *lead == seen.lead)
            && (seen.letters == 0 || has_letters)
    }
}

/// Whether `text` has the name of a file or function as a whole.
pub(super) fn has_word(text: &str, name: &str) -> bool {
    let is_in_name = |character: char| character.is_alphanumeric() || "._-".contains(character);
    text.match_indices(name).any(|(at, _)| {
        !text[..at].ends_with(is_in_name) && !text[at + name.len()..].starts_with(is_in_name)
    })
}
