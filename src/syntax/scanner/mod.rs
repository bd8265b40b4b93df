//! Decides, line by line, whether a shell command is complete.
//!
//! It follows bash, and only tracks what is still open. Whether a complete command is valid is the shell's business.

use std::collections::VecDeque;

use crate::limits::NESTING;

/// Something that was opened and must be closed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Open {
    SingleQuote,
    EscapedQuote,
    DoubleQuote,
    Backtick,
    Parameter,
    /// Arithmetic or a glob group: only quotes and parentheses count inside.
    Balanced,
    /// `((`, after which a reserved word may follow.
    ArithmeticCommand,
    Array,
    Substitution,
    Subshell,
    Group,
    Test,
    If,
    LoopHead,
    LoopBody,
    CaseSubject,
    CaseIn,
    CasePatternStart,
    CasePattern,
    CaseBody,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
enum Position {
    /// Reserved words are recognised.
    #[default]
    Command,
    Argument,
    /// After `function`, `for`, `select` or `coproc`.
    Name,
}

/// Whose status the first `$?` of a command stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StatusRead {
    /// That of the command before, as in `echo $?`.
    Previous,
    /// That of one of its own parts, as in `make; echo $?`.
    Own,
}

#[derive(Debug)]
struct HereDocument {
    delimiter: Vec<u8>,
    strips_tabs: bool,
    /// Whether a line would have ended it, but for blanks.
    was_padded: bool,
}

#[derive(Debug, Default)]
pub struct Scanner {
    open: Vec<Open>,
    position: Position,
    /// The word being read. Quoted parts leave a quote in it, so that it is no reserved word.
    word: Vec<u8>,
    announced: VecDeque<HereDocument>,
    in_here_document: bool,
    /// After `|`, `&&`, `||` or a function's name.
    needs_command: bool,
    continued: bool,
    ends_in_comment: bool,
    ends_in_escaped_blank: bool,
    has_words: bool,
    has_structure: bool,
    has_ended_a_command: bool,
    status_read: Option<StatusRead>,
    stray: bool,
    too_deep: bool,
}

impl Scanner {
    /// A scanner that has read all of `text`.
    pub fn of(text: &str) -> Self {
        let mut scanner = Self::default();
        text.split('\n').for_each(|line| scanner.feed(line));
        scanner
    }

    pub fn is_complete(&self) -> bool {
        self.stray || self.missing().is_none()
    }

    /// What keeps the command from being complete.
    pub fn missing(&self) -> Option<String> {
        if let Some(here) = self.announced.front() {
            let cause = if here.was_padded {
                ", with no blanks around it"
            } else {
                ""
            };
            let delimiter = String::from_utf8_lossy(&here.delimiter);
            return Some(format!(
                "the here-document needs a line `{delimiter}`{cause}"
            ));
        }
        let closer = match self.open.last() {
            None if self.continued => return Some("its last line ends in a backslash".to_owned()),
            None => {
                return self
                    .needs_command
                    .then(|| "another command must follow".to_owned());
            }
            Some(Open::SingleQuote | Open::EscapedQuote) => "'",
            Some(Open::DoubleQuote) => "\"",
            Some(Open::Backtick) => return Some("a backtick is never closed".to_owned()),
            Some(Open::Parameter | Open::Group) => "}",
            Some(
                Open::Balanced
                | Open::ArithmeticCommand
                | Open::Array
                | Open::Substitution
                | Open::Subshell,
            ) => ")",
            Some(Open::Test) => "]]",
            Some(Open::If) => "fi",
            Some(Open::LoopHead | Open::LoopBody) => "done",
            Some(
                Open::CaseSubject
                | Open::CaseIn
                | Open::CasePatternStart
                | Open::CasePattern
                | Open::CaseBody,
            ) => "esac",
        };
        Some(format!("a closing `{closer}` is missing"))
    }

    pub fn ends_in_backslash(&self) -> bool {
        self.continued && self.open.is_empty()
    }

    /// Whether only blanks kept a backslash from continuing the last line.
    pub fn ends_in_escaped_blank(&self) -> bool {
        self.ends_in_escaped_blank
    }

    /// Whether the last line was like `a | # note`, and nothing but that operator keeps the command open.
    pub fn has_comment_after_operator(&self) -> bool {
        self.needs_command
            && self.ends_in_comment
            && self.open.is_empty()
            && self.announced.is_empty()
    }

    /// Whether there is nothing but blanks and comments.
    pub fn is_empty(&self) -> bool {
        !self.has_words && !self.has_structure
    }

    /// Whether there are only ordinary words, which no shell can take for a syntax error.
    pub fn is_plain(&self) -> bool {
        !self.has_structure && self.missing().is_none()
    }

    /// Whether something was closed that had not been opened.
    pub fn has_stray_closer(&self) -> bool {
        self.stray
    }

    pub fn status_read(&self) -> Option<StatusRead> {
        self.status_read
    }

    pub fn is_too_deep(&self) -> bool {
        self.too_deep
    }

    pub fn feed(&mut self, line: &str) {
        let mut rest = line.as_bytes();
        self.ends_in_escaped_blank = false;
        if self.in_here_document {
            return self.here_document_line(rest);
        }
        (self.continued, self.ends_in_comment) = (false, false);
        while !rest.is_empty() && !self.too_deep {
            let used = self.step(rest);
            rest = &rest[used.min(rest.len())..];
        }
        if !self.continued && !self.in_quotes() {
            self.end_word();
            self.has_ended_a_command |=
                self.position == Position::Argument && self.announced.is_empty();
            self.position = Position::Command;
            self.in_here_document = !self.announced.is_empty();
        }
    }

    fn here_document_line(&mut self, mut line: &[u8]) {
        self.note_status(memchr::memmem::find(line, b"$?").is_some());
        let Some(here) = self.announced.front_mut() else {
            return;
        };
        here.was_padded |= line.trim_ascii() == here.delimiter;
        while let (true, [b'\t', rest @ ..]) = (here.strips_tabs, line) {
            line = rest;
        }
        if line == here.delimiter {
            self.announced.pop_front();
            self.in_here_document = !self.announced.is_empty();
        }
    }

    fn note_status(&mut self, is_read: bool) {
        let read = if self.has_ended_a_command {
            StatusRead::Own
        } else {
            StatusRead::Previous
        };
        self.status_read = self.status_read.or(is_read.then_some(read));
    }

    fn top(&self) -> Option<Open> {
        self.open.last().copied()
    }

    fn in_quotes(&self) -> bool {
        use Open::{
            ArithmeticCommand, Backtick, Balanced, DoubleQuote, EscapedQuote, Parameter,
            SingleQuote,
        };
        matches!(
            self.top(),
            Some(
                SingleQuote
                    | EscapedQuote
                    | DoubleQuote
                    | Backtick
                    | Parameter
                    | Balanced
                    | ArithmeticCommand
            )
        )
    }

    fn push(&mut self, open: Open) {
        self.has_structure |= !matches!(open, Open::SingleQuote | Open::DoubleQuote);
        self.too_deep |= self.open.len() >= NESTING;
        self.open.push(open);
    }

    fn replace(&mut self, open: Open) {
        self.open.pop();
        self.open.push(open);
    }

    fn close(&mut self, expected: &[Open]) {
        match self.top() {
            Some(top) if expected.contains(&top) => drop(self.open.pop()),
            _ => self.stray = true,
        }
    }

    /// Reads one token or character, and returns its length.
    fn step(&mut self, rest: &[u8]) -> usize {
        match (self.top(), rest) {
            (Some(Open::SingleQuote | Open::EscapedQuote), [b'\'', ..])
            | (Some(Open::DoubleQuote), [b'"', ..])
            | (Some(Open::Backtick), [b'`', ..])
            | (Some(Open::Parameter), [b'}', ..]) => drop(self.open.pop()),
            (Some(Open::Balanced), [b')', ..]) => drop(self.open.pop()),
            (Some(Open::ArithmeticCommand), [b')', ..]) => {
                self.open.pop();
                self.word.clear();
                self.position = Position::Command;
            }
            (Some(Open::SingleQuote), _) => {}
            (_, [b'\\']) => self.continued = true,
            (_, [b'\\', after @ ..]) => {
                self.ends_in_escaped_blank =
                    !self.in_quotes() && after.trim_ascii_start().is_empty();
                return self.in_word(None, 2);
            }
            (Some(Open::EscapedQuote), _) => {}
            (_, [b'$', b'$', ..]) => return self.in_word(None, 2),
            (_, [b'$', b'?', ..]) => {
                self.note_status(true);
                return self.in_word(None, 2);
            }
            (Some(Open::Backtick), _) => {}
            (_, [b'$', b'(', b'(', ..]) => return self.in_word(Some(Open::Balanced), 2),
            (_, [b'$', b'(', ..]) => return self.substitution(),
            (_, [b'$', b'{', name @ ..]) => {
                self.note_status(name.starts_with(b"?") || name.starts_with(b"PIPESTATUS"));
                return self.in_word(Some(Open::Parameter), 2);
            }
            (_, [b'`', ..]) => return self.in_word(Some(Open::Backtick), 1),
            (Some(Open::DoubleQuote), _) => {}
            (_, [b'$', b'\'', ..]) => return self.in_word(Some(Open::EscapedQuote), 2),
            (_, [b'\'', ..]) => return self.in_word(Some(Open::SingleQuote), 1),
            (_, [b'"', ..]) => return self.in_word(Some(Open::DoubleQuote), 1),
            (Some(Open::Balanced | Open::ArithmeticCommand), [b'(', ..]) => {
                self.push(Open::Balanced)
            }
            (Some(Open::Balanced | Open::ArithmeticCommand | Open::Parameter), _) => {}
            _ => return self.unquoted(rest),
        }
        1
    }

    fn in_word(&mut self, open: Option<Open>, length: usize) -> usize {
        self.word.push(b'\'');
        if let Some(open) = open {
            self.push(open);
        }
        length
    }

    fn substitution(&mut self) -> usize {
        self.word.clear();
        self.needs_command = false;
        self.position = Position::Command;
        self.push(Open::Substitution);
        2
    }

    fn unquoted(&mut self, rest: &[u8]) -> usize {
        match rest {
            [b' ' | b'\t', ..] => self.end_word(),
            [b'#', ..] if self.word.is_empty() => {
                self.ends_in_comment = true;
                return rest.len();
            }
            [b'<' | b'>', b'(', ..] => return self.substitution(),
            [b'(', ..] if self.word.ends_with(b"=") && self.top() != Some(Open::Test) => {
                self.word.clear();
                self.needs_command = false;
                self.push(Open::Array);
            }
            [b'(', ..] if self.starts_glob_group() => self.push(Open::Balanced),
            [b'(' | b')' | b';' | b'&' | b'|' | b'<' | b'>', ..] => {
                self.end_word();
                self.has_structure = true;
                return self.operator(rest);
            }
            [byte, ..] => self.word.push(*byte),
            [] => {}
        }
        1
    }

    fn starts_glob_group(&self) -> bool {
        let negates_subshell = self.word == b"!" && self.position == Position::Command;
        self.word.last().is_some_and(|last| b"?*+@!".contains(last)) && !negates_subshell
    }

    fn operator(&mut self, rest: &[u8]) -> usize {
        let mut position = Position::Command;
        let mut length = 1;
        let separates =
            matches!(rest, [b';' | b'&', ..] | [b'|', b'|', ..]) && !rest.starts_with(b"&>");
        self.has_ended_a_command |=
            separates && self.position == Position::Argument && self.top() != Some(Open::Test);
        match (self.top(), rest) {
            (Some(Open::Array | Open::Substitution), [b')', ..]) => {
                self.open.pop();
                self.word.push(b'\'');
                position = Position::Argument;
            }
            (Some(Open::Test | Open::Array), _) => {}
            (Some(Open::CasePatternStart | Open::CasePattern), [b')', ..]) => {
                self.replace(Open::CaseBody)
            }
            (Some(Open::CasePatternStart | Open::CasePattern), _) => {
                self.replace(Open::CasePattern)
            }
            (Some(Open::CaseBody), [b';', b';' | b'&', after @ ..]) => {
                self.replace(Open::CasePatternStart);
                length = 2 + usize::from(after.starts_with(b"&"));
            }
            (_, [b'(', b'(', ..]) => {
                self.needs_command = false;
                self.push(Open::ArithmeticCommand);
            }
            (_, [b'(', after @ ..]) if after.trim_ascii_start().starts_with(b")") => {
                self.needs_command = true;
                length = 2 + after.len() - after.trim_ascii_start().len();
            }
            (_, [b'(', ..]) => self.push(Open::Subshell),
            (_, [b')', ..]) => self.close(&[Open::Subshell]),
            (_, [b'&', b'&', ..] | [b'|', b'|' | b'&', ..]) => {
                (self.needs_command, length) = (true, 2)
            }
            (_, [b'|', ..]) => self.needs_command = true,
            (_, [b'<', b'<', b'<', ..]) => (position, length) = (Position::Argument, 3),
            (_, [b'<', b'<', after @ ..]) => {
                (position, length) = (Position::Argument, 2 + self.announce(after))
            }
            (_, [b'>', b'|' | b'&', ..] | [b'<', b'&', ..] | [b'&', b'>', ..]) => {
                (position, length) = (Position::Argument, 2);
            }
            (_, [b'<' | b'>', ..]) => position = Position::Argument,
            _ => {}
        }
        self.position = position;
        length
    }

    /// Reads the delimiter after `<<`, and returns how many bytes that took.
    fn announce(&mut self, after: &[u8]) -> usize {
        let strips_tabs = after.starts_with(b"-");
        let mut rest = after[usize::from(strips_tabs)..].trim_ascii_start();
        let before = rest.len();
        let mut delimiter = Vec::new();
        let mut quote = None;
        loop {
            rest = match (quote, rest) {
                (None, [byte, ..]) if b" \t;&|<>()".contains(byte) => break,
                (_, []) => break,
                (None, [b'\\', byte, tail @ ..]) => {
                    delimiter.push(*byte);
                    tail
                }
                (_, [byte @ (b'\'' | b'"'), tail @ ..])
                    if quote.is_none_or(|open| open == *byte) =>
                {
                    quote = quote.xor(Some(*byte));
                    tail
                }
                (_, [byte, tail @ ..]) => {
                    delimiter.push(*byte);
                    tail
                }
            };
        }
        if rest.len() < before {
            self.needs_command = false;
            self.announced.push_back(HereDocument {
                delimiter,
                strips_tabs,
                was_padded: false,
            });
        }
        after.len() - rest.len()
    }

    fn end_word(&mut self) {
        if self.word.is_empty() {
            return;
        }
        let mut word = std::mem::take(&mut self.word);
        self.has_words = true;
        self.needs_command = false;
        match (self.top(), word.as_slice()) {
            (Some(Open::Test), b"]]") | (Some(Open::CasePatternStart), b"esac") => {
                self.open.pop();
                self.position = Position::Command;
            }
            (Some(Open::Test | Open::Array | Open::CasePattern), _) => {}
            (Some(Open::CaseSubject), _) => self.replace(Open::CaseIn),
            (Some(Open::CaseIn), _) => self.replace(Open::CasePatternStart),
            (Some(Open::CasePatternStart), _) => self.replace(Open::CasePattern),
            (_, word) => match self.position {
                Position::Command => self.command_word(word),
                Position::Name if word == b"{" => self.command_word(word),
                Position::Name => self.position = Position::Command,
                Position::Argument => {}
            },
        }
        word.clear();
        self.word = word;
    }

    fn command_word(&mut self, word: &[u8]) {
        self.position = Position::Command;
        match word {
            b"if" => self.push(Open::If),
            b"fi" => self.close(&[Open::If]),
            b"while" | b"until" => self.push(Open::LoopHead),
            b"for" | b"select" => {
                self.push(Open::LoopHead);
                self.position = Position::Name;
            }
            b"do" if self.top() == Some(Open::LoopHead) => self.replace(Open::LoopBody),
            b"do" => self.stray = true,
            b"done" => self.close(&[Open::LoopBody]),
            b"case" => self.push(Open::CaseSubject),
            b"esac" => self.close(&[Open::CaseBody]),
            b"{" => self.push(Open::Group),
            b"}" => self.close(&[Open::Group]),
            b"[[" => self.push(Open::Test),
            b"function" | b"coproc" => self.position = Position::Name,
            b"then" | b"elif" | b"else" => self.stray |= self.top() != Some(Open::If),
            b"!" | b"time" => {}
            b"in" | b"]]" => self.position = Position::Argument,
            _ => return self.position = Position::Argument,
        }
        self.has_structure = true;
    }
}

#[cfg(test)]
mod tests;
