//! Mock rules: a command's calls and answers, written as the session that they imitate.

use crate::syntax::prompt::Prompts;
use crate::syntax::scanner::Scanner;
use crate::syntax::session::{self, Exchange};
use crate::syntax::words::{self, Word};
use crate::syntax::{Located, SyntaxError, escape, wildcard};

pub const FORMAT_HEADER: &str = "# shimdoc mocks, format ";
const FORMAT_VERSION: &str = "1";
const STDERR: &str = "2>";
const NO_NEWLINE: &str = " (no-eol)";
const WORKDIR: &str = "\\{workdir}";

/// What answers a command's calls.
#[derive(Debug, Clone)]
pub enum MockBody {
    Rules(Vec<Rule>),
    Script(String),
    Executable(std::path::PathBuf),
    Spy,
    Record,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rule {
    pub name: String,
    pub arguments: Vec<Word>,
    pub output: Vec<OutputLine>,
    pub status: u8,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct OutputLine {
    pub to_stderr: bool,
    /// The text, cut wherever the document's working directory belongs.
    pub pieces: Vec<Vec<u8>>,
    pub newline: bool,
}

/// The rules of `text`, each with the index of its first line.
pub fn parse(text: &str) -> Result<Vec<(usize, Rule)>, Located> {
    if let Some(version) = text
        .lines()
        .next()
        .and_then(|line| line.strip_prefix(FORMAT_HEADER))
        && version.trim() != FORMAT_VERSION
    {
        return Err((0, SyntaxError::NewerFormat(version.trim().to_owned())));
    }
    let prompts = Prompts::default();
    let exchanges = session::parse(text, &prompts)?;
    exchanges
        .iter()
        .map(|it| {
            rule(it, &prompts)
                .map(|rule| (it.line, rule))
                .map_err(|error| (it.line, error))
        })
        .collect()
}

pub fn header() -> String {
    format!("{FORMAT_HEADER}{FORMAT_VERSION}\n")
}

/// Whether `name` can be a file in a directory on PATH, and a word in a list.
pub fn is_command_name(name: &str) -> bool {
    !matches!(name, "" | "." | "..")
        && !name.contains(|character: char| {
            "/=,".contains(character) || character.is_whitespace() || character == '\0'
        })
}

fn rule(exchange: &Exchange, prompts: &Prompts) -> Result<Rule, SyntaxError> {
    let mut words = words::split(&exchange.command.text, b"|;&<>")?.into_iter();
    let name = words
        .next()
        .filter(|word| word.literal().is_some())
        .map(|word| word.text());
    Ok(Rule {
        name: name
            .filter(|name| is_command_name(name))
            .ok_or(SyntaxError::RuleWithoutName)?,
        arguments: words.collect(),
        output: exchange
            .transcript
            .output
            .lines()
            .map(|line| OutputLine::parse(line, prompts))
            .collect(),
        status: exchange.transcript.status.unwrap_or(0),
    })
}

fn after_stderr_mark(line: &str) -> Option<&str> {
    let rest = line.strip_prefix(STDERR)?;
    if rest.is_empty() {
        Some(rest)
    } else {
        rest.strip_prefix(' ')
    }
}

fn needs_protection(line: &str, prompts: &Prompts) -> bool {
    let bare = line.trim_start_matches('\\');
    session::reads_as_syntax(line, prompts)
        || after_stderr_mark(bare).is_some()
        || bare == words::ELLIPSIS
}

impl OutputLine {
    fn parse(line: &str, prompts: &Prompts) -> Self {
        let on_stderr = after_stderr_mark(line);
        let unprotected = line
            .strip_prefix('\\')
            .filter(|_| needs_protection(line, prompts));
        let line = on_stderr.or(unprotected).unwrap_or(line);
        let unended = line.strip_suffix(NO_NEWLINE);
        let line = unended.unwrap_or(line);
        let pieces = match line.strip_suffix(escape::SUFFIX) {
            Some(escaped) => wildcard::split(escaped.as_bytes(), WORKDIR.as_bytes())
                .into_iter()
                .map(escape::decode)
                .collect(),
            None => vec![line.as_bytes().to_vec()],
        };
        Self {
            to_stderr: on_stderr.is_some(),
            pieces,
            newline: unended.is_none(),
        }
    }

    fn render(&self, is_last: bool, prompts: &Prompts) -> String {
        let is_safe = |text: &&str| {
            !text.ends_with(char::is_whitespace)
                && !text.ends_with(escape::SUFFIX)
                && !text.ends_with(NO_NEWLINE)
                && (!text.is_empty() || !is_last)
        };
        let plain = match self.pieces.as_slice() {
            [only] => str::from_utf8(only)
                .ok()
                .filter(|text| !text.contains(|it: char| it.is_control() && it != '\t')),
            _ => None,
        };
        let mut text = plain.filter(is_safe).map(str::to_owned).unwrap_or_else(|| {
            let encode =
                |piece: &Vec<u8>| escape::encode(piece).replace(WORKDIR, "\\\\x7bworkdir}");
            self.pieces
                .iter()
                .map(encode)
                .collect::<Vec<_>>()
                .join(WORKDIR)
                + escape::SUFFIX
        });
        if !self.newline {
            text.push_str(NO_NEWLINE);
        }
        match () {
            () if self.to_stderr && text.is_empty() => STDERR.to_owned(),
            () if self.to_stderr => format!("{STDERR} {text}"),
            () if needs_protection(&text, prompts) && text != words::ELLIPSIS => {
                format!("\\{text}")
            }
            () => text,
        }
    }
}

impl Rule {
    /// The call that the rule answers, without the prompt.
    pub fn pattern(&self) -> String {
        let name = Word::Pieces(vec![self.name.clone().into_bytes()]).quoted();
        let is_reserved = !name.contains('\'') && !Scanner::of(&name).is_plain();
        let name = if is_reserved {
            format!("'{name}'")
        } else {
            name
        };
        self.arguments
            .iter()
            .fold(name, |line, word| line + " " + &word.quoted())
    }

    /// Lines that [`parse`] reads back as this rule.
    pub fn render(&self) -> String {
        let prompts = Prompts::default();
        let mut text = format!("$ {}\n", self.pattern());
        for (index, line) in self.output.iter().enumerate() {
            text += &line.render(index + 1 == self.output.len(), &prompts);
            text.push('\n');
        }
        if self.status != 0 {
            text += &format!("[{}]\n", self.status);
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_streams_status_and_protected_lines() {
        let rules =
            parse("$ curl ...\n\\$ a\n\\n b\n2> c\nd\\t (esc) (no-eol)\n[22]\n\n# note\n$ git\n")
                .unwrap();
        let rule = &rules[0].1;
        let lines: Vec<_> = rule
            .output
            .iter()
            .map(|it| (it.to_stderr, it.pieces.concat(), it.newline))
            .collect();
        let expected = [
            (false, "$ a", true),
            (false, "\\n b", true),
            (true, "c", true),
            (false, "d\t", false),
        ];
        assert_eq!(
            lines,
            expected.map(|(stderr, text, newline)| (stderr, text.as_bytes().to_vec(), newline))
        );
        assert_eq!((rule.status, rules[1].0), (22, 8));
    }

    #[test]
    fn refuses_what_is_not_one_call() {
        assert_eq!(
            parse("$ a | b\n"),
            Err((0, SyntaxError::OperatorInRule('|')))
        );
        assert_eq!(parse("$ ./a\n"), Err((0, SyntaxError::RuleWithoutName)));
        assert_eq!(
            parse("# shimdoc mocks, format 2\n"),
            Err((0, SyntaxError::NewerFormat("2".into())))
        );
    }
}
