//! Rules as text, read and written: the session that they imitate.
//!
//! A recording adds sections for cases, a rule's effects, and a last line that shows the file is
//! whole.

use super::effect_lines::is_marked;
use super::effects::Effects;
use super::text::{Gaps, Text};
use super::{Format, MockError, Rule, Stream, is_command_name};
use crate::syntax::marks::{after_mark, is_conflict_mark};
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

impl Format {
    /// A text without a header has format 1.
    pub(crate) fn of(text: &str) -> Result<Self, Located> {
        let first_line = text.trim_start().lines().next().unwrap_or_default();
        match first_line.strip_prefix(HEADER).map(str::trim) {
            None | Some("1") => Ok(Self::One),
            Some("2") => Ok(Self::Two),
            Some("3") => Ok(Self::Three),
            Some(version) => Err((0, MockError::NewerFormat(version.to_owned()))),
        }
    }
}

/// A rule, and where it stands.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct PlacedRule {
    pub rule: Rule,
    /// The index of its first line.
    pub line: usize,
    /// The index of the line after its last.
    pub end: usize,
    /// The case that it was recorded for.
    pub case: Option<String>,
}

/// The rules of a directive or a file.
pub(crate) fn rules(text: &str) -> Result<Vec<PlacedRule>, Located> {
    let format = Format::of(text)?;
    if let Some(line) = conflict(text, format) {
        return Err((line, MockError::Conflict));
    }
    if format == Format::One {
        return section(text, format);
    }
    let prompts = Prompts::default();
    let lines: Vec<_> = text.trim_end().lines().collect();
    if lines.last() != Some(&END) {
        return Err((lines.len() - 1, MockError::CutOff));
    }
    let mut entries = Vec::new();
    let mut case = None;
    let mut start = 0;
    let is_remark = |line: &str| match format {
        Format::Three => line.trim().is_empty() || line.starts_with('#'),
        _ => prompts.is_commentary(line),
    };
    for (index, line) in lines.iter().enumerate() {
        let next_case = line.strip_prefix(CASE);
        if next_case.is_none() && index + 1 < lines.len() {
            continue;
        }
        // Comments at the end of a session would be output.
        let length = lines[start..index]
            .iter()
            .rposition(|line| !is_remark(line));
        let body = lines[start..start + length.map_or(0, |last| last + 1)].join("\n");
        for entry in section(&body, format).map_err(|(line, error)| (start + line, error))? {
            entries.push(PlacedRule {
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

/// The index of the line at which a merge conflict starts.
fn conflict(text: &str, format: Format) -> Option<usize> {
    let mut open = None;
    for (index, line) in text.lines().enumerate() {
        // The older formats let such marks stand in one rule's output.
        let is_output = format != Format::Three && index > 0;
        if is_conflict_mark(line) && !is_output {
            return Some(index);
        } else if is_conflict_mark(line) {
            open = line.starts_with('<').then_some(index);
        } else if open.is_some()
            && (line.starts_with("$ ") || format == Format::Two && is_marked(line))
        {
            let mut rest = text.lines().skip(index);
            return open
                .filter(|_| rest.any(|line| line.starts_with('>') && is_conflict_mark(line)));
        }
    }
    None
}

/// Rules with nothing around them.
pub(crate) fn section(text: &str, format: Format) -> Result<Vec<PlacedRule>, Located> {
    let prompts = match format {
        Format::One => Prompts::default(),
        _ => Prompts::literal(),
    };
    let exchanges = session::parse(text, &prompts).map_err(|(line, error)| (line, error.into()))?;
    let mut entries = Vec::new();
    for exchange in exchanges {
        let mut rule = call(&exchange).map_err(|error| (exchange.line, error))?;
        let transcript = &exchange.transcript;
        let mut lines = &transcript.output.lines().collect::<Vec<_>>()[..];
        if format != Format::One {
            let (effects, length) = Effects::parse(lines, format)
                .map_err(|(index, error)| (transcript.lines.start + index, error))?;
            rule.effects = effects;
            if !rule.has_dots_for_all() {
                return Err((exchange.line, MockError::Dots));
            }
            lines = &lines[length..];
        }
        for line in lines {
            add_output(&mut rule.output, line, format, &prompts);
        }
        rule.status = transcript.status.unwrap_or(0);
        entries.push(PlacedRule {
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

fn needs_backslash(line: &str, format: Format, prompts: &Prompts) -> bool {
    let bare = line.trim_start_matches('\\');
    session::reads_as_syntax(line, prompts)
        || after_mark(bare, STDERR).is_some()
        || bare == words::ELLIPSIS
        || format != Format::One && is_marked(bare)
        || format == Format::Three && is_conflict_mark(bare)
}

fn add_output(output: &mut Vec<(Stream, Text)>, line: &str, format: Format, prompts: &Prompts) {
    let (stream, line) = match (after_mark(line, STDERR), line.strip_prefix('\\')) {
        (Some(rest), _) => (Stream::Stderr, rest),
        (None, Some(rest)) if needs_backslash(line, format, prompts) => (Stream::Stdout, rest),
        (None, _) => (Stream::Stdout, line),
    };
    if output.last().is_none_or(|(last, _)| *last != stream) {
        output.push((stream, Text::default()));
    }
    if let Some((_, text)) = output.last_mut() {
        text.read_line(line, Gaps::Answer(format));
    }
    output.pop_if(|(_, text)| text.pieces().is_empty());
}

/// Adds lines to `text` that [`section`] reads back as `rule`, in the newest format.
pub(crate) fn write(rule: &Rule, text: &mut String) {
    let prompts = Prompts::literal();
    *text += &format!("$ {}", rule.pattern());
    if let Some(script) = &rule.script {
        *text += &format!(" && {}", script.replace('\n', "\n> "));
    }
    text.push('\n');
    rule.effects.write(text);
    for (stream, output) in &rule.output {
        output.write_lines(|line| {
            *text += match stream {
                Stream::Stderr if line.is_empty() => STDERR,
                Stream::Stderr => "2> ",
                _ if needs_backslash(line, Format::Three, &prompts) && line != words::ELLIPSIS => {
                    "\\"
                }
                Stream::Stdout => "",
            };
            *text += line;
            text.push('\n');
        });
    }
    // An empty last line would be read as the gap before the next rule.
    if text.ends_with("\n\n") {
        text.insert_str(text.len() - 1, escape::SUFFIX);
    }
    if rule.status != 0 {
        *text += &format!("[{}]\n", rule.status);
    }
}
