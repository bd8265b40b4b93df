//! A block without prompts, as a list of commands.

use super::scanner::{Scanner, StatusRead};
use super::{Located, SyntaxError};

/// A complete shell command, and what the scanner learned about it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Command {
    pub text: String,
    pub shape: Shape,
    pub status_read: Option<StatusRead>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// Only blanks and comments.
    Empty,
    /// Only words, so certainly valid.
    Plain,
    Compound,
    /// Certainly a syntax error.
    Invalid,
}

impl Command {
    pub fn new(text: String) -> Self {
        let scanner = Scanner::of(&text);
        Self::scanned(text, &scanner)
    }

    fn scanned(text: String, scanner: &Scanner) -> Self {
        let shape = match () {
            () if scanner.has_stray_closer() || !scanner.is_complete() => Shape::Invalid,
            () if scanner.is_empty() => Shape::Empty,
            () if scanner.is_plain() => Shape::Plain,
            () => Shape::Compound,
        };
        Self {
            text,
            shape,
            status_read: scanner.status_read(),
        }
    }
}

/// Whether continuation lines may start with the secondary prompt, and may be confused with output.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Context {
    Session,
    Script,
}

/// Reads the command that starts with `first`, the text of `lines[start]`. Returns it and the next line's index.
pub fn take_command(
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
            let prompted = if line == ">" {
                Some("")
            } else {
                line.strip_prefix("> ")
            };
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
pub fn parse(text: &str) -> Result<Vec<(usize, Command)>, Located> {
    parse_with(text, |line| (line, Context::Script))
}

/// Like [`parse`], for a script whose commands may each start with `$ `.
pub fn parse_maybe_prompted(text: &str) -> Result<Vec<(usize, Command)>, Located> {
    parse_with(text, |line| match line.trim_start().strip_prefix('$') {
        Some(command) if command.is_empty() || command.starts_with([' ', '\t']) => {
            (command.trim(), Context::Session)
        }
        _ => (line.trim_start(), Context::Script),
    })
}

fn parse_with(
    text: &str,
    start_of: fn(&str) -> (&str, Context),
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
