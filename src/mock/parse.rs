//! Rules as text, read and written: the session that they imitate.

use bstr::ByteSlice;

use super::{OutputLine, Rule, Stream, is_command_name};
use crate::syntax::prompt::Prompts;
use crate::syntax::session::{self, Exchange};
use crate::syntax::{Located, SyntaxError, escape, words};

pub(super) const FORMAT_HEADER: &str = "# shimdoc mocks, format ";
pub(super) const FORMAT_VERSION: &str = "1";
const STDERR: &str = "2>";
const NO_NEWLINE: &str = " (no-eol)";
const WORKDIR: &str = "\\{workdir}";

/// The rules of `text`, each with the index of its first line.
pub fn rules(text: &str) -> Result<Vec<(usize, Rule)>, Located> {
    let first_line = text.lines().next().unwrap_or_default();
    if let Some(version) = first_line.strip_prefix(FORMAT_HEADER)
        && version.trim() != FORMAT_VERSION
    {
        return Err((0, SyntaxError::NewerFormat(version.trim().to_owned())));
    }
    let prompts = Prompts::default();
    let mut rules = Vec::new();
    for exchange in session::parse(text, &prompts)? {
        let rule = rule(&exchange, &prompts).map_err(|error| (exchange.line, error))?;
        rules.push((exchange.line, rule));
    }
    Ok(rules)
}

fn rule(exchange: &Exchange, prompts: &Prompts) -> Result<Rule, SyntaxError> {
    let mut words = words::split(&exchange.command.text, b"|;&<>")?.into_iter();
    let name = words
        .next()
        .filter(|word| word.literal().is_some())
        .map(|word| word.text())
        .filter(|name| is_command_name(name))
        .ok_or(SyntaxError::RuleWithoutName)?;
    let lines = exchange.transcript.output.lines();
    Ok(Rule {
        name,
        arguments: words.collect(),
        output: lines.map(|line| output_line(line, prompts)).collect(),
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

fn needs_backslash(line: &str, prompts: &Prompts) -> bool {
    let bare = line.trim_start_matches('\\');
    session::reads_as_syntax(line, prompts)
        || after_stderr_mark(bare).is_some()
        || bare == words::ELLIPSIS
}

fn output_line(line: &str, prompts: &Prompts) -> OutputLine {
    let on_stderr = after_stderr_mark(line);
    let unprotected = line
        .strip_prefix('\\')
        .filter(|_| needs_backslash(line, prompts));
    let line = on_stderr.or(unprotected).unwrap_or(line);
    let unended = line.strip_suffix(NO_NEWLINE);
    let line = unended.unwrap_or(line);
    let pieces = match line.strip_suffix(escape::SUFFIX) {
        Some(escaped) => escaped
            .as_bytes()
            .split_str(WORKDIR)
            .map(escape::decode)
            .collect(),
        None => vec![line.as_bytes().to_vec()],
    };
    OutputLine {
        stream: if on_stderr.is_some() {
            Stream::Stderr
        } else {
            Stream::Stdout
        },
        pieces,
        newline: unended.is_none(),
    }
}

/// Lines that [`rules`] reads back as `rule`.
pub fn render(rule: &Rule) -> String {
    let prompts = Prompts::default();
    let mut text = format!("$ {}\n", rule.pattern());
    for (index, line) in rule.output.iter().enumerate() {
        text += &render_line(line, index + 1 == rule.output.len(), &prompts);
        text.push('\n');
    }
    if rule.status != 0 {
        text += &format!("[{}]\n", rule.status);
    }
    text
}

/// The line's text, if it needs no escapes.
fn plain_text(line: &OutputLine) -> Option<&str> {
    let [only] = line.pieces.as_slice() else {
        return None;
    };
    let text = str::from_utf8(only).ok()?;
    let is_plain = !text.contains(|character: char| character.is_control() && character != '\t')
        && !text.ends_with(char::is_whitespace)
        && !text.ends_with(escape::SUFFIX)
        && !text.ends_with(NO_NEWLINE);
    is_plain.then_some(text)
}

fn render_line(line: &OutputLine, is_last: bool, prompts: &Prompts) -> String {
    let mut text = match plain_text(line) {
        // A blank line at the end would be read as the gap before the next rule.
        Some(text) if !(text.is_empty() && is_last) => text.to_owned(),
        _ => {
            let encode =
                |piece: &Vec<u8>| escape::encode(piece).replace(WORKDIR, "\\\\x7bworkdir}");
            let pieces: Vec<_> = line.pieces.iter().map(encode).collect();
            pieces.join(WORKDIR) + escape::SUFFIX
        }
    };
    if !line.newline {
        text.push_str(NO_NEWLINE);
    }
    match line.stream {
        Stream::Stderr if text.is_empty() => STDERR.to_owned(),
        Stream::Stderr => format!("{STDERR} {text}"),
        Stream::Stdout if needs_backslash(&text, prompts) && text != words::ELLIPSIS => {
            format!("\\{text}")
        }
        Stream::Stdout => text,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_streams_status_and_protected_lines() {
        let text = "$ curl ...\n\\$ a\n\\n b\n2> c\nd\\t (esc) (no-eol)\n[22]\n\n# note\n$ git\n";
        let rules = rules(text).unwrap();
        let (_, curl) = &rules[0];
        let expected = [
            (Stream::Stdout, b"$ a\n\\n b\n".to_vec()),
            (Stream::Stderr, b"c\n".to_vec()),
            (Stream::Stdout, b"d\t".to_vec()),
        ];
        assert_eq!(curl.writes(b""), expected);
        assert_eq!(curl.status, 22);
        assert_eq!(rules[1].0, 8);
    }

    #[test]
    fn refuses_what_is_not_one_call() {
        assert_eq!(
            rules("$ a | b\n"),
            Err((0, SyntaxError::OperatorInRule('|')))
        );
        assert_eq!(rules("$ ./a\n"), Err((0, SyntaxError::RuleWithoutName)));
        assert_eq!(
            rules("# shimdoc mocks, format 9\n"),
            Err((0, SyntaxError::NewerFormat("9".into())))
        );
    }
}
