//! A block without prompts, as a list of commands.

use super::prompt::{self, Prompts};
pub(crate) use super::scanner::Quoting;
use super::scanner::{Effects, Scanner};
use super::{Located, SyntaxError};

/// A complete shell command, and what the scanner learned about it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Command {
    pub text: String,
    pub shape: Shape,
    pub effects: Effects,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shape {
    /// Only blanks and comments.
    Empty,
    /// Only words, so certainly valid.
    Plain,
    Compound,
    /// Certainly a syntax error.
    Invalid,
}

impl Command {
    pub(crate) fn new(text: String) -> Self {
        let scanner = Scanner::of(&text);
        Self::scanned(text, &scanner)
    }

    /// The words of each simple command in it. A `'` stands for each quoted part and substitution.
    pub(crate) fn simple_commands(&self) -> Vec<Vec<String>> {
        Scanner::simple_commands(&self.text)
    }

    /// Whether one of its simple commands is `program`, perhaps after `builtin` or `command`.
    pub(crate) fn runs(&self, program: &str) -> bool {
        let starts_with_program = |words: &Vec<String>| {
            let is_prefix = |word: &&String| *word == "builtin" || *word == "command";
            words
                .iter()
                .find(|word| !is_prefix(word))
                .is_some_and(|word| word == program)
        };
        // Most commands need no second scan.
        self.text.contains(program) && self.simple_commands().iter().any(starts_with_program)
    }

    fn scanned(text: String, scanner: &Scanner) -> Self {
        let shape = if scanner.has_stray_closer() || !scanner.is_complete() {
            Shape::Invalid
        } else if scanner.is_empty() {
            Shape::Empty
        } else if scanner.is_plain() {
            Shape::Plain
        } else {
            Shape::Compound
        };
        Self {
            text,
            shape,
            effects: scanner.effects(),
        }
    }
}

/// How the shell reads the command `text` at the byte `offset`.
pub(crate) fn quoting_at(text: &str, offset: usize) -> Quoting {
    Scanner::quoting_after(text.get(..offset).unwrap_or(text))
}

/// Whether continuation lines may start with the secondary prompt, and may be confused with output.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Context {
    Session,
    Script,
}

/// Reads the command that starts with `first`, the text of `lines[start]`. Returns it and the next
/// line's index.
pub(crate) fn take_command(
    first: &str,
    lines: &[&str],
    start: usize,
    context: Context,
) -> Result<(Command, usize), Located> {
    let mut scanner = Scanner::default();
    let mut text = first.to_owned();
    let mut next = start + 1;
    scanner.feed(first);
    while !scanner.is_too_deep() {
        let looks_continued =
            |line: &&str| line.starts_with([' ', '\t', '>']) && !line.trim().is_empty();
        if scanner.ends_in_escaped_blank() && lines.get(next).is_some_and(looks_continued) {
            return Err((next - 1, SyntaxError::BlankAfterBackslash));
        }
        if scanner.is_complete() {
            return Ok((Command::scanned(text, &scanner), next));
        }
        let Some(&(mut line)) = lines.get(next) else {
            return Err((
                start,
                SyntaxError::Incomplete(scanner.missing().unwrap_or_default()),
            ));
        };
        if context == Context::Session {
            let prompted = prompt::strip_secondary(line);
            if scanner.has_comment_after_operator()
                && prompted.is_none()
                && !line.starts_with([' ', '\t'])
            {
                return Err((next - 1, SyntaxError::CommentAfterOperator));
            }
            line = prompted.unwrap_or(line);
        }
        scanner.feed(line);
        text.push('\n');
        text.push_str(line);
        next += 1;
    }
    Err((start, SyntaxError::TooDeep))
}

/// The commands of a script, each with the index of its first line.
pub(crate) fn parse(text: &str) -> Result<Vec<(usize, Command)>, Located> {
    parse_with(text, |line| (line, Context::Script))
}

/// Like [`parse`], but passes over commentary where a command would start.
pub(crate) fn parse_commented(
    text: &str,
    prompts: &Prompts,
) -> Result<Vec<(usize, Command)>, Located> {
    parse_with(text, |line| {
        let first = if prompts.is_commentary(line) {
            ""
        } else {
            line
        };
        (first, Context::Script)
    })
}

/// Like [`parse`], for a script whose commands may each start with `$ `.
pub(crate) fn parse_maybe_prompted(text: &str) -> Result<Vec<(usize, Command)>, Located> {
    parse_with(text, |line| match line.trim_start().strip_prefix('$') {
        Some(command) if command.is_empty() || command.starts_with([' ', '\t']) => {
            (command.trim(), Context::Session)
        }
        _ => (line.trim_start(), Context::Script),
    })
}

fn parse_with(
    text: &str,
    start_of: impl Fn(&str) -> (&str, Context),
) -> Result<Vec<(usize, Command)>, Located> {
    let lines: Vec<_> = text.lines().collect();
    let mut commands = Vec::new();
    let mut index = 0;
    while let Some(line) = lines.get(index) {
        let (first, context) = start_of(line);
        let (command, next) = take_command(first, &lines, index, context)?;
        if command.shape != Shape::Empty {
            commands.push((index, command));
        }
        index = next;
    }
    Ok(commands)
}
