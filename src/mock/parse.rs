//! Rules as text, read and written: the session that they imitate.
//!
//! Format 2 adds sections for cases, a rule's effects, and a last line that shows the file is
//! whole.

use super::effects::{self, Effects};
use super::line::{Gap, Line};
use super::{MockError, OutputLine, Rule, Stream, is_command_name};
use crate::syntax::prompt::Prompts;
use crate::syntax::script::Shape;
use crate::syntax::session::{self, Exchange};
use crate::syntax::{escape, words};

pub(super) const HEADER: &str = "# shimdoc mocks, format ";
pub(super) const CASE: &str = "@ case ";
pub(super) const END: &str = "@ end";
const STDERR: &str = "2>";

/// An error, and the index of its line.
pub(crate) type Located = (usize, MockError);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    One = 1,
    Two = 2,
}

impl Format {
    /// A text without a header has format 1.
    pub(crate) fn of(text: &str) -> Result<Self, Located> {
        let first_line = text.trim_start().lines().next().unwrap_or_default();
        match first_line.strip_prefix(HEADER).map(str::trim) {
            None | Some("1") => Ok(Self::One),
            Some("2") => Ok(Self::Two),
            Some(version) => Err((0, MockError::NewerFormat(version.to_owned()))),
        }
    }
}

/// A rule, and where it stands.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Entry {
    pub rule: Rule,
    /// The index of its first line.
    pub line: usize,
    /// The index of the line after its last.
    pub end: usize,
    /// The case that it was recorded for.
    pub case: Option<String>,
}

/// The rules of a directive or a file.
pub(crate) fn rules(text: &str) -> Result<Vec<Entry>, Located> {
    if Format::of(text)? == Format::One {
        return section(text, Format::One);
    }
    let prompts = Prompts::default();
    let lines: Vec<_> = text.trim_end().lines().collect();
    if lines.last() != Some(&END) {
        return Err((lines.len() - 1, MockError::CutOff));
    }
    let mut entries = Vec::new();
    let mut case = None;
    let mut start = 0;
    for (index, line) in lines.iter().enumerate() {
        let next_case = line.strip_prefix(CASE);
        if next_case.is_none() && index + 1 < lines.len() {
            continue;
        }
        // Comments at the end of a session would be output.
        let length = lines[start..index]
            .iter()
            .rposition(|line| !prompts.is_commentary(line));
        let body = lines[start..start + length.map_or(0, |last| last + 1)].join("\n");
        for entry in section(&body, Format::Two).map_err(|(line, error)| (start + line, error))? {
            entries.push(Entry {
                rule: entry.rule,
                line: start + entry.line,
                end: start + entry.end,
                case: case.clone(),
            });
        }
        case = next_case
            .map(|name| String::from_utf8_lossy(&escape::decode(name.as_bytes())).into_owned());
        start = index + 1;
    }
    Ok(entries)
}

/// Rules with nothing around them.
pub(crate) fn section(text: &str, format: Format) -> Result<Vec<Entry>, Located> {
    let prompts = Prompts::default();
    let exchanges = session::parse(text, &prompts).map_err(|(line, error)| (line, error.into()))?;
    let mut entries = Vec::new();
    for exchange in exchanges {
        let mut rule = call(&exchange).map_err(|error| (exchange.line, error))?;
        let transcript = &exchange.transcript;
        let mut lines: Vec<_> = transcript.output.lines().collect();
        if format == Format::Two {
            let (effects, length) = Effects::parse(&lines)
                .map_err(|(index, error)| (transcript.lines.start + index, error))?;
            rule.effects = effects;
            lines.drain(..length);
        }
        rule.output = lines
            .iter()
            .map(|line| output_line(line, format, &prompts))
            .collect();
        rule.status = transcript.status.unwrap_or(0);
        entries.push(Entry {
            rule,
            line: exchange.line,
            end: transcript.lines.end,
            case: None,
        });
    }
    Ok(entries)
}

/// A rule with what its first line says, and no answer yet.
fn call(exchange: &Exchange) -> Result<Rule, MockError> {
    let (words, script) = words::split_command(&exchange.command.text)?;
    let mut words = words.into_iter();
    let name = words
        .next()
        .filter(|word| word.literal().is_some())
        .map(|word| word.text())
        .filter(|name| is_command_name(name))
        .ok_or(MockError::RuleWithoutName)?;
    if script.is_some() && exchange.command.shape == Shape::Invalid {
        return Err(MockError::InvalidScript);
    }
    Ok(Rule {
        name,
        arguments: words.collect(),
        script: script.map(|script| script.trim_ascii_start().to_owned()),
        ..Rule::default()
    })
}

fn after_stderr_mark(line: &str) -> Option<&str> {
    match line.strip_prefix(STDERR)? {
        "" => Some(""),
        rest => rest.strip_prefix(' '),
    }
}

fn needs_backslash(line: &str, format: Format, prompts: &Prompts) -> bool {
    let bare = line.trim_start_matches('\\');
    session::reads_as_syntax(line, prompts)
        || after_stderr_mark(bare).is_some()
        || bare == words::ELLIPSIS
        || format == Format::Two && effects::is_marked(bare)
}

fn output_line(text: &str, format: Format, prompts: &Prompts) -> OutputLine {
    let (stream, text) = match (after_stderr_mark(text), text.strip_prefix('\\')) {
        (Some(rest), _) => (Stream::Stderr, rest),
        (None, Some(rest)) if needs_backslash(text, format, prompts) => (Stream::Stdout, rest),
        (None, _) => (Stream::Stdout, text),
    };
    let Line { pieces, newline } = Line::parse(text, Gap::Workdir);
    OutputLine {
        stream,
        pieces,
        newline,
    }
}

/// Lines that [`section`] reads back as `rule`. Effects need format 2.
pub(crate) fn render(rule: &Rule, format: Format) -> String {
    let prompts = Prompts::default();
    let mut text = format!("$ {}", rule.pattern());
    if let Some(script) = &rule.script {
        text += &format!(" && {}", script.replace('\n', "\n> "));
    }
    text.push('\n');
    text += &rule.effects.render();
    for (index, output) in rule.output.iter().enumerate() {
        let line = Line {
            pieces: output.pieces.clone(),
            newline: output.newline,
        };
        let line = line.render(Gap::Workdir);
        let is_last = index + 1 == rule.output.len();
        text += &match output.stream {
            Stream::Stderr => format!("{STDERR} {line}").trim_end().to_owned(),
            // It would be read as the gap before the next rule.
            Stream::Stdout if is_last && line.is_empty() => escape::SUFFIX.to_owned(),
            Stream::Stdout
                if needs_backslash(&line, format, &prompts) && line != words::ELLIPSIS =>
            {
                format!("\\{line}")
            }
            Stream::Stdout => line,
        };
        text.push('\n');
    }
    if rule.status != 0 {
        text += &format!("[{}]\n", rule.status);
    }
    text
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::option;
    use proptest::prelude::*;
    use proptest::sample::select;

    use super::*;
    use crate::fuzz::seeded::{for_all, tricky_bytes};
    use crate::syntax::SyntaxError;

    fn format_2(body: &str) -> Result<Vec<Entry>, Located> {
        rules(&format!("{HEADER}2\n{body}{END}\n"))
    }

    #[test]
    fn reads_streams_status_and_protected_lines() {
        let text = "$ curl ...\n\\$ a\n\\n b\n2> c\nd\\t (esc) (no-eol)\n[22]\n\n# note\n$ git\n";
        let entries = rules(text).unwrap();
        let expected = [
            (Stream::Stdout, b"$ a\n\\n b\n".to_vec()),
            (Stream::Stderr, b"c\n".to_vec()),
            (Stream::Stdout, b"d\t".to_vec()),
        ];
        assert_eq!(entries[0].rule.writes(b""), expected);
        assert_eq!(entries[0].rule.status, 22);
        assert_eq!(entries[1].line, 8);
    }

    #[test]
    fn a_recorded_call_reads_back_byte_for_byte() {
        let stream = prop_oneof![Just(Stream::Stdout), Just(Stream::Stderr)];
        let text = (
            select(&["", "", "@ ", "| ", "@ end", "\\@ "][..]),
            tricky_bytes(),
        );
        let line = (stream, text, any::<bool>()).prop_map(|(stream, (start, bytes), newline)| {
            OutputLine {
                stream,
                pieces: vec![[start.as_bytes(), &bytes].concat()],
                newline,
            }
        });
        let argument = tricky_bytes().prop_map(|bytes| words::Word::Pieces(vec![bytes]));
        let input = option::of(vec(tricky_bytes(), 1..3));
        let parts = (vec(argument, 0..3), vec(line, 0..4), 0..3u8, input);
        for_all(2000, parts, |(arguments, output, status, input)| {
            let mut rule = Rule {
                name: "tool".into(),
                arguments,
                output,
                status,
                ..Rule::default()
            };
            rule.effects.input = input.map(|pieces| effects::Input {
                pieces,
                is_whole: true,
            });
            let entries = if rule.effects.is_empty() {
                rules(&render(&rule, Format::One).repeat(2))
            } else {
                format_2(&render(&rule, Format::Two).repeat(2))
            };
            let read: Vec<_> = entries
                .unwrap()
                .into_iter()
                .map(|entry| entry.rule)
                .collect();
            assert_eq!(read, [rule.clone(), rule]);
        });
    }

    #[test]
    fn a_script_starts_at_the_first_unquoted_and() {
        let text = "$ a '&&' ...&& b &&\n> cat <<E\n> $ x\n> E\nout\n";
        let rule = rules(text).unwrap().remove(0).rule;
        assert_eq!(rule.pattern(), "a '&&' ...");
        assert_eq!(rule.script.as_deref(), Some("b &&\ncat <<E\n$ x\nE"));
        assert_eq!(rules(&render(&rule, Format::One)).unwrap()[0].rule, rule);
    }

    #[test]
    fn refuses_what_is_not_one_call() {
        let operator = MockError::Syntax(SyntaxError::OperatorInRule('|'));
        assert_eq!(rules("$ a | b && c\n"), Err((0, operator)));
        assert_eq!(rules("$ ./a\n"), Err((0, MockError::RuleWithoutName)));
        assert_eq!(rules("$ a && b; fi\n"), Err((0, MockError::InvalidScript)));
        assert_eq!(
            rules(&format!("{HEADER}3\n")),
            Err((0, MockError::NewerFormat("3".into())))
        );
    }

    #[test]
    fn only_format_2_has_effects_and_cases() {
        let body = "$ a\n@ input\n| x\n\\@ y\n";
        assert_eq!(
            rules(body).unwrap()[0].rule.writes(b"")[0].1,
            b"@ input\n| x\n\\@ y\n"
        );
        let entries = format_2(&format!("{body}# note\n@ case A > b\n$ a\n")).unwrap();
        assert_eq!(render(&entries[0].rule, Format::Two), body);
        assert_eq!(entries[0].rule.writes(b"")[0].1, b"@ y\n");
        assert_eq!(entries[1].case.as_deref(), Some("A > b"));
        assert_eq!(entries[1].line, 7);
    }

    #[test]
    fn refuses_a_damaged_recording_at_its_line() {
        for (effect, error) in [
            ("@ file ../x 644", MockError::PathOutside("../x".into())),
            ("@ file /x 644", MockError::PathOutside("/x".into())),
            ("@ file x 4755", MockError::NotAMode("4755".into())),
            ("@ file x 644 ../../secret", MockError::UnknownEffect),
            ("@ link x", MockError::UnknownEffect),
            ("| x", MockError::StrayEffect),
        ] {
            assert_eq!(format_2(&format!("$ a\n{effect}\n")), Err((2, error)));
        }
        assert_eq!(
            rules(&format!("{HEADER}2\n$ a\n@ input\n")),
            Err((2, MockError::CutOff))
        );
    }
}
