//! The scanner outside of quotes: operators, words and reserved words.

use super::here_document::HereDocument;
use super::open::Open;
use super::statements::{Form, Statements};
use super::{Position, Scanner};

impl Scanner {
    /// Reads one token or character, and returns its length.
    pub(super) fn unquoted(&mut self, rest: &[u8]) -> usize {
        match rest {
            [b' ' | b'\t', ..] => self.end_word(),
            [b'#', ..] if self.word.is_empty() => {
                self.ends_in_comment = true;
                self.note(Statements::begin_comment);
                return rest.len();
            }
            [b'<' | b'>', b'(', ..] => {
                self.suspend(Open::ProcessSubstitution);
                return 2;
            }
            [b'(', ..] if self.word.ends_with(b"=") && self.top() != Some(Open::Test) => {
                self.suspend(Open::Array);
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

    fn replace(&mut self, open: Open) {
        self.open.pop();
        self.open.push(open);
    }

    fn close(&mut self, expected: Open) {
        if self.top() == Some(expected) {
            self.pop();
            self.flow.close_compound();
            self.note(Statements::close_compound);
        } else {
            self.stray = true;
        }
    }

    /// Reads an operator, which some constructs give a meaning of their own. Returns its length.
    fn operator(&mut self, rest: &[u8]) -> usize {
        let mut length = 1;
        match (self.top(), rest) {
            (Some(Open::Array | Open::Substitution | Open::ProcessSubstitution), [b')', ..]) => {
                self.resume();
                return length;
            }
            (Some(Open::Test | Open::Array), _) => {}
            (Some(Open::CasePatternStart | Open::CasePattern), [b')', ..]) => {
                self.replace(Open::CaseBody);
                self.flow.enter_branch();
            }
            (Some(Open::CasePatternStart | Open::CasePattern), _) => {
                self.replace(Open::CasePattern);
            }
            (Some(Open::CaseBody), [b';', b';' | b'&', after @ ..]) => {
                self.end_command();
                self.replace(Open::CasePatternStart);
                length = 2 + usize::from(after.starts_with(b"&"));
            }
            (_, [b'<' | b'>', ..] | [b'&', b'>', ..]) => return self.redirection(rest),
            (_, [b'(', after @ ..]) => length += self.open_parenthesis(after),
            _ => length = self.separator(rest),
        }
        self.position = Position::Command;
        length
    }

    /// Returns how much of `after` belongs to the operator.
    fn open_parenthesis(&mut self, after: &[u8]) -> usize {
        let next = after.trim_ascii_start();
        if after.starts_with(b"(") {
            self.needs_command = false;
            self.flow.begin_command();
            self.note(|statements| statements.begin_at_operator(Form::Test));
            self.push(Open::ArithmeticCommand);
        } else if next.starts_with(b")") {
            self.needs_command = true;
            self.words.clear();
            self.note(Statements::cancel);
            self.flow.define_function(self.open.len());
            return after.len() - next.len() + 1;
        } else {
            self.flow.enter_subshell();
            self.push(Open::Subshell);
        }
        0
    }

    fn separator(&mut self, rest: &[u8]) -> usize {
        self.end_simple_command();
        match rest {
            [b')', ..] => {
                self.flow.leave_subshell();
                self.close(Open::Subshell);
            }
            [b'&', b'&', ..] | [b'|', b'|', ..] => {
                self.needs_command = true;
                self.flow.end_command();
                return 2;
            }
            // Each stage of a pipeline sees the status from before it.
            [b'|', after @ ..] => {
                self.needs_command = true;
                self.flow.end_stage();
                return 1 + usize::from(after.starts_with(b"&"));
            }
            [b'&', ..] => {
                self.flow.end_command();
                self.flow.start_job();
            }
            _ => self.flow.end_command(),
        }
        1
    }

    fn redirection(&mut self, rest: &[u8]) -> usize {
        self.note(|statements| statements.begin_at_operator(Form::Simple));
        self.position = Position::Argument;
        self.flow.close_compound();
        match rest {
            [b'<', b'<', b'<', ..] => 3,
            [b'<', b'<', after @ ..] => {
                let (document, tail) = HereDocument::announce(after);
                if let Some(document) = document {
                    self.await_here_document(document);
                }
                rest.len() - tail.len()
            }
            [b'>', b'|' | b'&', ..] | [b'<', b'&', ..] | [b'&', b'>', ..] => 2,
            _ => 1,
        }
    }

    fn await_here_document(&mut self, mut document: HereDocument) {
        if !document.is_quoted
            && let Some(mut body) = self.nested()
        {
            body.push(Open::HereText);
            document.body = Some(Box::new(body));
        }
        self.needs_command = false;
        self.announced.push_back(document);
    }

    pub(super) fn end_line(&mut self) {
        self.end_word();
        if !matches!(self.top(), Some(Open::Test | Open::Array)) {
            self.end_command();
        }
        self.position = Position::Command;
    }

    fn end_command(&mut self) {
        self.end_simple_command();
        self.flow.end_command();
    }

    pub(super) fn end_simple_command(&mut self) {
        if self.ends_in_comment {
            self.note(Statements::end_after_comment);
        } else {
            self.note(Statements::end);
        }
        if let Some(commands) = &mut self.simple_commands
            && !self.words.is_empty()
        {
            let (words, places) = self.words.drain(..).unzip();
            commands.push((words, self.flow.is_own()));
            self.places.commands.push(places);
        }
    }

    fn end_word(&mut self) {
        if self.word.is_empty() {
            return;
        }
        let mut word = std::mem::take(&mut self.word);
        self.has_words = true;
        self.needs_command = false;
        match (self.top(), word.as_slice()) {
            (Some(open @ Open::Test), b"]]") | (Some(open @ Open::CasePatternStart), b"esac") => {
                self.close(open);
                self.position = Position::Command;
            }
            (Some(Open::Test | Open::Array | Open::CasePattern), _) => {}
            (Some(Open::CaseSubject), _) => self.replace(Open::CaseIn),
            (Some(Open::CaseIn), _) => {
                self.note(Statements::end);
                self.replace(Open::CasePatternStart);
            }
            (Some(Open::CasePatternStart), _) => self.replace(Open::CasePattern),
            (_, word) => match self.position {
                Position::Command => self.command_word(word),
                Position::Name if word == b"{" => self.command_word(word),
                Position::Name => self.position = Position::Command,
                Position::Argument => self.plain_word(word),
            },
        }
        // The buffer is used again.
        word.clear();
        self.word = word;
    }

    fn plain_word(&mut self, word: &[u8]) {
        self.position = Position::Argument;
        if self.simple_commands.is_some() {
            let text = String::from_utf8_lossy(word).into_owned();
            self.words.push((text, self.word_start..self.offset));
        }
    }

    fn command_word(&mut self, word: &[u8]) {
        self.position = Position::Command;
        self.note(|statements| statements.command_word(word));
        match word {
            b"if" => self.push(Open::If),
            b"then" | b"elif" | b"else" => {
                self.flow.end_command();
                self.stray |= self.top() != Some(Open::If);
            }
            b"fi" => self.close(Open::If),
            b"while" | b"until" => self.push(Open::LoopHead),
            b"for" | b"select" => {
                self.flow.begin_command();
                self.push(Open::LoopHead);
                self.position = Position::Name;
            }
            b"do" if self.top() == Some(Open::LoopHead) => {
                self.flow.end_command();
                self.replace(Open::LoopBody);
            }
            b"do" => self.stray = true,
            b"done" => self.close(Open::LoopBody),
            b"case" => self.push(Open::CaseSubject),
            b"esac" => self.close(Open::CaseBody),
            b"{" => self.push(Open::Group),
            b"}" => self.close(Open::Group),
            b"[[" => {
                self.flow.begin_command();
                self.push(Open::Test);
            }
            b"function" => {
                self.flow.define_function(self.open.len());
                self.position = Position::Name;
            }
            b"coproc" => self.position = Position::Name,
            b"!" | b"time" => {}
            b"in" | b"]]" => self.plain_word(word),
            _ => {
                self.flow.begin_command();
                return self.plain_word(word);
            }
        }
        self.has_structure = true;
    }
}
