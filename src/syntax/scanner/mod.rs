//! Decides, line by line, whether a shell command is complete, and notes what it does.
//!
//! It follows bash, and only tracks what is still open. Whether a complete command is valid is the
//! shell's business. This file reads characters and quotes; `grammar` reads operators and words.

mod flow;
mod grammar;
mod here_document;
mod open;
pub(crate) mod statements;

use std::collections::VecDeque;
use std::ops::Range;

pub(crate) use flow::Effects;
use flow::Flow;
use here_document::HereDocument;
use open::Open;
use statements::Statements;

use crate::diagnostic::limits::NESTING;

/// Stands in a word for a quoted part or a substitution, which also keeps it from being reserved.
const HIDDEN: u8 = b'\'';

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
enum Position {
    /// Reserved words are recognised.
    #[default]
    Command,
    Argument,
    /// After `function`, `for`, `select` or `coproc`.
    Name,
}

/// How the shell reads the text at some place in a command.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Quoting {
    None,
    Single,
    Double,
    /// Inside `$'...'`.
    Escaped,
    HereDocument {
        expands: bool,
    },
}

/// A command that waits for the end of a substitution or an array in one of its words.
#[derive(Debug)]
struct Suspended {
    word: Vec<u8>,
    word_start: usize,
    words: Vec<(String, Range<usize>)>,
    position: Position,
}

/// Ranges of bytes in a text.
#[derive(Debug, Default)]
pub(crate) struct Places {
    /// The words of each simple command outside backticks.
    pub commands: Vec<Vec<Range<usize>>>,
    /// What stands between backticks.
    pub backticked: Vec<Range<usize>>,
}

#[derive(Debug, Default)]
pub(crate) struct Scanner {
    open: Vec<Open>,
    position: Position,
    /// The word being read.
    word: Vec<u8>,
    /// Where that word starts, and where the scanner is, in all the lines that it was fed at once.
    word_start: usize,
    offset: usize,
    /// The words of the simple command being read, if `simple_commands` are wanted.
    words: Vec<(String, Range<usize>)>,
    /// Filled along with `simple_commands`.
    places: Places,
    /// Each with whether the shell itself runs it.
    simple_commands: Option<Vec<(Vec<String>, bool)>>,
    statements: Option<Box<Statements>>,
    suspended: Vec<Suspended>,
    /// The text since an opening backtick.
    backticked: Vec<u8>,
    backticked_start: usize,
    announced: VecDeque<HereDocument>,
    flow: Flow,
    /// Whether it reads backticks or a here-document for another scanner. Those inside are skipped.
    is_nested: bool,
    in_here_document: bool,
    /// After `|`, `&&`, `||` or a function's name.
    needs_command: bool,
    continued: bool,
    ends_in_comment: bool,
    ends_in_escaped_blank: bool,
    has_words: bool,
    has_structure: bool,
    stray: bool,
    too_deep: bool,
}

impl Scanner {
    /// A scanner that has read all of `text`.
    pub(crate) fn of(text: &str) -> Self {
        let mut scanner = Self::default();
        scanner.feed_lines(text.as_bytes());
        scanner
    }

    /// The words of each simple command in `text`, at any depth but that of backticks. A `'` stands
    /// for each quoted part and substitution.
    pub(crate) fn simple_commands(text: &str) -> Vec<Vec<String>> {
        let commands = Self::all_commands(text).into_iter();
        commands.map(|(words, _)| words).collect()
    }

    /// The same, without those of subshells and of the bodies of functions.
    pub(crate) fn own_commands(text: &str) -> Vec<Vec<String>> {
        let commands = Self::all_commands(text).into_iter();
        let own = commands.filter(|(_, is_own)| *is_own);
        own.map(|(words, _)| words).collect()
    }

    pub(crate) fn places(text: &str) -> Places {
        Self::noting_commands(text).places
    }

    fn all_commands(text: &str) -> Vec<(Vec<String>, bool)> {
        let scanner = Self::noting_commands(text);
        scanner.simple_commands.unwrap_or_default()
    }

    fn noting_commands(text: &str) -> Self {
        let mut scanner = Self {
            simple_commands: Some(Vec::new()),
            ..Self::default()
        };
        scanner.feed_lines(text.as_bytes());
        scanner
    }

    /// The quoting in force after `start`, which is the first part of a command.
    pub(crate) fn quoting_after(start: &str) -> Quoting {
        let mut scanner = Self::default();
        let mut last_line = start;
        if let Some((lines, last)) = start.rsplit_once('\n') {
            scanner.feed_lines(lines.as_bytes());
            last_line = last;
        }
        if let (true, Some(document)) = (scanner.in_here_document, scanner.announced.front()) {
            let expands = !document.is_quoted;
            return Quoting::HereDocument { expands };
        }
        scanner.read(last_line.as_bytes());
        match scanner.open.iter().rfind(|open| **open != Open::Parameter) {
            Some(Open::SingleQuote) => Quoting::Single,
            Some(Open::DoubleQuote) => Quoting::Double,
            Some(Open::EscapedQuote) => Quoting::Escaped,
            _ => Quoting::None,
        }
    }

    pub(crate) fn is_complete(&self) -> bool {
        self.stray || !self.needs_more()
    }

    fn needs_more(&self) -> bool {
        !self.announced.is_empty() || !self.open.is_empty() || self.continued || self.needs_command
    }

    /// What keeps the command from being complete.
    pub(crate) fn missing(&self) -> Option<String> {
        if let Some(document) = self.announced.front() {
            Some(document.missing())
        } else if let Some(open) = self.top() {
            Some(open.missing())
        } else if self.continued {
            Some("its last line ends in a backslash".to_owned())
        } else if self.needs_command {
            Some("another command must follow".to_owned())
        } else {
            None
        }
    }

    /// Whether only blanks kept a backslash from continuing the last line.
    pub(crate) fn ends_in_escaped_blank(&self) -> bool {
        self.ends_in_escaped_blank
    }

    /// Whether the last line was like `a | # note`, and only that operator keeps the command open.
    pub(crate) fn has_comment_after_operator(&self) -> bool {
        self.needs_command
            && self.ends_in_comment
            && self.open.is_empty()
            && self.announced.is_empty()
    }

    /// Whether there is nothing but blanks and comments.
    pub(crate) fn is_empty(&self) -> bool {
        !self.has_words && !self.has_structure
    }

    /// Whether there are only ordinary words, which no shell can take for a syntax error.
    pub(crate) fn is_plain(&self) -> bool {
        !self.has_structure && !self.needs_more()
    }

    /// Whether something was closed that had not been opened.
    pub(crate) fn has_stray_closer(&self) -> bool {
        self.stray
    }

    pub(crate) fn effects(&self) -> Effects {
        self.flow.effects
    }

    pub(crate) fn is_too_deep(&self) -> bool {
        self.too_deep
    }

    fn feed_lines(&mut self, text: &[u8]) {
        for line in text.split(|byte| *byte == b'\n') {
            let next = self.offset + line.len() + 1;
            self.feed(line);
            self.offset = next;
        }
    }

    pub(crate) fn feed(&mut self, line: impl AsRef<[u8]>) {
        let line = line.as_ref();
        self.ends_in_escaped_blank = false;
        if self.in_here_document {
            return self.here_document_line(line);
        }
        self.continued = false;
        self.ends_in_comment = false;
        self.read(line);
        if self.continued {
            return;
        }
        if self.top() == Some(Open::Backtick) {
            self.backticked.push(b'\n');
        }
        if !self.in_quotes() {
            self.end_line();
            self.in_here_document = !self.announced.is_empty();
        }
    }

    fn read(&mut self, mut rest: &[u8]) {
        while !rest.is_empty() && !self.too_deep {
            if self.word.is_empty() {
                self.word_start = self.offset;
            }
            let used = self.step(rest).min(rest.len());
            self.offset += used;
            rest = &rest[used..];
        }
    }

    fn here_document_line(&mut self, line: &[u8]) {
        let Some(document) = self.announced.front_mut() else {
            return;
        };
        if document.feed(line) {
            if let Some(body) = &document.body {
                self.flow.merge(&body.flow);
            }
            self.announced.pop_front();
            self.in_here_document = !self.announced.is_empty();
        }
    }

    /// A scanner for text that is expanded here but read apart.
    fn nested(&self) -> Option<Self> {
        (!self.is_nested).then(|| Self {
            flow: self.flow.branch(),
            is_nested: true,
            ..Self::default()
        })
    }

    fn top(&self) -> Option<Open> {
        self.open.last().copied()
    }

    fn in_quotes(&self) -> bool {
        self.top().is_some_and(Open::is_quote)
    }

    fn push(&mut self, open: Open) {
        self.has_structure |= !matches!(open, Open::SingleQuote | Open::DoubleQuote);
        self.too_deep |= self.open.len() >= NESTING;
        self.open.push(open);
        self.flow.reach_depth(self.open.len());
    }

    fn pop(&mut self) {
        self.open.pop();
        self.flow.reach_depth(self.open.len());
    }

    /// Reads one token or character, and returns its length.
    fn step(&mut self, rest: &[u8]) -> usize {
        match (self.top(), rest) {
            (Some(Open::SingleQuote | Open::EscapedQuote), [b'\'', ..])
            | (Some(Open::DoubleQuote), [b'"', ..])
            | (Some(Open::Parameter), [b'}', ..])
            | (Some(Open::Balanced), [b')', ..]) => self.pop(),
            (Some(Open::Backtick), [b'`', ..]) => self.close_backtick(),
            (Some(Open::ArithmeticCommand), [b')', ..]) => {
                self.pop();
                self.word.clear();
                self.position = Position::Command;
            }
            (Some(Open::SingleQuote), _) => {}
            (_, [b'\\']) => self.continued = true,
            (Some(Open::Backtick), [b'\\', escaped, ..]) => {
                // The shell takes these backslashes away before it reads the command.
                if !b"$\\".contains(escaped) {
                    self.backticked.push(b'\\');
                }
                self.backticked.push(*escaped);
                return 2;
            }
            (Some(Open::Backtick), [byte, ..]) => self.backticked.push(*byte),
            (_, [b'\\', after @ ..]) => {
                self.ends_in_escaped_blank =
                    !self.in_quotes() && after.trim_ascii_start().is_empty();
                self.word.push(HIDDEN);
                return 2;
            }
            (Some(Open::EscapedQuote), _) => {}
            (_, [b'$', after @ ..]) => return self.dollar(after),
            (_, [b'`', ..]) => {
                self.backticked_start = self.offset + 1;
                self.open_in_word(Open::Backtick);
            }
            (Some(Open::DoubleQuote | Open::HereText), _) => {}
            (_, [b'\'', ..]) => self.open_in_word(Open::SingleQuote),
            (_, [b'"', ..]) => self.open_in_word(Open::DoubleQuote),
            (Some(Open::Balanced | Open::ArithmeticCommand), [b'(', ..]) => {
                self.push(Open::Balanced);
            }
            (Some(Open::Balanced | Open::ArithmeticCommand | Open::Parameter), _) => {}
            _ => return self.unquoted(rest),
        }
        1
    }

    /// Reads a `$` and what it opens, and returns the length of that.
    fn dollar(&mut self, after: &[u8]) -> usize {
        let in_text = matches!(self.top(), Some(Open::DoubleQuote | Open::HereText));
        match after {
            [b'$' | b'?', ..] => {
                self.flow.parameter(after);
                self.word.push(HIDDEN);
            }
            [b'(', b'(', ..] => self.open_in_word(Open::Balanced),
            [b'(', ..] => self.suspend(Open::Substitution),
            [b'{', name @ ..] => {
                self.flow.parameter(name);
                self.open_in_word(Open::Parameter);
            }
            [b'\'', ..] if !in_text => self.open_in_word(Open::EscapedQuote),
            _ => {
                self.flow.parameter(after);
                if !self.in_quotes() {
                    self.word.push(b'$');
                }
                return 1;
            }
        }
        2
    }

    fn open_in_word(&mut self, open: Open) {
        self.word.push(HIDDEN);
        self.push(open);
    }

    fn close_backtick(&mut self) {
        if self.simple_commands.is_some() {
            let inside = self.backticked_start..self.offset;
            self.places.backticked.push(inside);
        }
        let text = std::mem::take(&mut self.backticked);
        if let Some(mut inner) = self.nested() {
            inner.feed_lines(&text);
            self.flow.merge(&inner.flow);
        }
        self.flow.lose_status();
        self.pop();
    }

    /// Opens something inside a word that has words of its own.
    fn suspend(&mut self, open: Open) {
        self.suspended.push(Suspended {
            word: std::mem::take(&mut self.word),
            word_start: self.word_start,
            words: std::mem::take(&mut self.words),
            position: std::mem::take(&mut self.position),
        });
        self.needs_command = false;
        self.flow.enter_subshell();
        self.push(open);
    }

    /// Closes what `suspend` opened, and goes on with its word.
    fn resume(&mut self) {
        self.end_simple_command();
        self.flow.leave_subshell();
        if self.top() == Some(Open::Substitution) {
            self.flow.lose_status();
        }
        self.pop();
        if let Some(suspended) = self.suspended.pop() {
            self.word = suspended.word;
            self.word_start = suspended.word_start;
            self.words = suspended.words;
            self.position = suspended.position;
        }
        self.word.push(HIDDEN);
    }
}

#[cfg(test)]
mod properties;
#[cfg(test)]
mod tests;
