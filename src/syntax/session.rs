//! A pasted terminal session: prompts, commands and what they printed.

use std::collections::HashMap;
use std::ops::Range;

use super::invisible::{as_seen, is_blank, strip_seen};
use super::prompt::Prompts;
use super::script::{self, Command, Context};
use super::{Located, SyntaxError};

/// One command and the lines after it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Exchange {
    /// The index of the prompt's line.
    pub line: usize,
    pub command: Command,
    /// The command as it is written, where that is not what runs.
    pub written: Option<String>,
    pub transcript: Transcript,
}

/// What a command is shown to print.
#[derive(Debug, Clone, PartialEq, Eq, Default)]
pub(crate) struct Transcript {
    /// The output lines as written, each with a newline.
    pub output: String,
    /// From a last line `[N]`.
    pub status: Option<u8>,
    /// Blank lines and comments before the next prompt, which may be output too.
    pub commentary: String,
    /// The indexes of the output and status lines.
    pub lines: Range<usize>,
    /// What was taken off the start of each line, and what a new one needs.
    pub indent: String,
}

impl Transcript {
    /// Reads `lines`, the first of which has the index `start`, when no prompt follows them.
    pub(crate) fn new(lines: &[&str], start: usize) -> Self {
        let end = lines.iter().rposition(|line| !line.trim().is_empty());
        let lines = &lines[..end.map_or(0, |last| last + 1)];
        let status = lines.last().and_then(|line| status_of(line));
        let output = &lines[..lines.len() - usize::from(status.is_some())];
        Self {
            output: joined(output),
            status,
            commentary: String::new(),
            lines: start..start + lines.len(),
            indent: String::new(),
        }
    }

    /// Like [`Self::new`], where the last comments may be no output.
    fn commented(lines: &[&str], start: usize, is_comment: impl Fn(&str) -> bool) -> Self {
        let last_output = lines
            .iter()
            .rposition(|line| !line.trim().is_empty() && !is_comment(line));
        let (output, rest) = lines.split_at(last_output.map_or(0, |last| last + 1));
        let mut transcript = Self::new(output, start);
        if transcript.status.is_none() && rest.iter().any(|line| is_comment(line)) {
            transcript.commentary = joined(rest);
        }
        transcript
    }
}

fn joined(lines: &[&str]) -> String {
    let mut text = String::with_capacity(lines.iter().map(|line| line.len() + 1).sum());
    for line in lines {
        text.push_str(line);
        text.push('\n');
    }
    text
}

/// The status of a line `[N]`.
pub(crate) fn status_of(line: &str) -> Option<u8> {
    let digits = line.trim_end().strip_prefix('[')?.strip_suffix(']')?;
    digits
        .parse()
        .ok()
        .filter(|status: &u8| status.to_string() == digits)
}

/// Whether a line would not be read as plain output without a backslash before it.
pub(crate) fn reads_as_syntax(line: &str, prompts: &Prompts) -> bool {
    let line = line.trim_start_matches('\\');
    prompts.comment_mark(line.as_bytes()).is_some()
        || status_of(line).is_some()
        || prompts.strip(line).is_some()
}

pub(crate) fn has_prompt(text: &str, prompts: &Prompts) -> bool {
    text.lines().any(|line| prompts.strip(line).is_some())
        || opening_prompt(text.lines(), prompts).is_some()
}

/// The line of the first prompt, at any indentation, if only commentary comes before it.
fn opening_prompt<'a>(lines: impl Iterator<Item = &'a str>, prompts: &Prompts) -> Option<&'a str> {
    let has_prompt = |line: &&str| prompts.strip_indented(line).is_some();
    let mut lines = lines.filter(|line| has_prompt(line) || !prompts.is_commentary(line));
    lines.next().filter(has_prompt)
}

fn indentation(line: &str) -> impl Iterator<Item = char> {
    let blanks = line.chars().take_while(|first| is_blank(*first));
    blanks.filter_map(as_seen)
}

/// Moves an indented session to the margin, and gives what each exchange lost, by its first line.
///
/// A prompt that is indented past the first stays output, as in the examples of a help text.
fn dedent(lines: &mut [&str], prompts: &Prompts) -> HashMap<usize, String> {
    let width = |line: &str| indentation(line).count();
    let mut indents = HashMap::new();
    let deepest = opening_prompt(lines.iter().copied(), prompts).map_or(0, width);
    if deepest == 0 {
        return indents;
    }
    let is_command = |line: &str| width(line) <= deepest && prompts.strip_indented(line).is_some();
    let mut start = 0;
    for exchange in lines.chunk_by_mut(|_, next| !is_command(next)) {
        let first = exchange[0];
        // A lone blank before a prompt is no indentation of its output.
        let texts = exchange.iter().filter(|line| !prompts.is_commentary(line));
        let margin = texts.map(|line| width(line)).fold(width(first), usize::min);
        for line in exchange.iter_mut() {
            let cut = margin.min(width(line));
            *line = strip_seen(line, |seen| seen.get(cut..)).unwrap_or(line);
        }
        exchange[0] = first.trim_start_matches(is_blank);
        indents.insert(start, indentation(first).take(margin).collect());
        start += exchange.len();
    }
    indents
}

/// Whether `line` is blank or a `#` comment.
pub(crate) fn is_commentary(line: &str) -> bool {
    let text = line.trim_start_matches(is_blank);
    text.is_empty() || text.starts_with('#')
}

/// The index of the first line from `start` on that has a prompt, or else the number of lines.
fn next_prompt(lines: &[&str], start: usize, prompts: &Prompts) -> usize {
    (start..lines.len())
        .find(|index| prompts.strip(lines[*index]).is_some())
        .unwrap_or(lines.len())
}

pub(crate) fn parse(text: &str, prompts: &Prompts) -> Result<Vec<Exchange>, Located> {
    let mut lines: Vec<_> = text.lines().collect();
    let mut indents = dedent(&mut lines, prompts);
    let mut line = next_prompt(&lines, 0, prompts);
    let preamble = &lines[..line];
    if let Some(stray) = preamble
        .iter()
        .position(|text| !prompts.is_commentary(text))
    {
        return Err((stray, SyntaxError::TextBeforePrompt));
    }
    let mut exchanges = Vec::new();
    while let Some(typed) = lines.get(line).and_then(|text| prompts.strip(text)) {
        let typed = if prompts.is_commentary(typed) && !is_commentary(typed) {
            // The shell knows only `#` comments.
            ""
        } else {
            typed
        };
        let (command, start) = script::take_command(typed, &lines, line, Context::Session)?;
        let end = next_prompt(&lines, start, prompts);
        // A `#` line can only be about a command that follows.
        let is_comment = |text: &str| {
            prompts.is_remark(text)
                || end < lines.len() && prompts.comment_mark(text.as_bytes()).is_some()
        };
        let mut transcript = Transcript::commented(&lines[start..end], start, is_comment);
        transcript.indent = indents.remove(&line).unwrap_or_default();
        exchanges.push(Exchange {
            line,
            command,
            written: None,
            transcript,
        });
        line = end;
    }
    Ok(exchanges)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(text: &str) -> Result<Vec<Exchange>, Located> {
        parse(text, &Prompts::default())
    }

    #[test]
    fn separates_output_status_and_commentary() {
        let exchanges =
            parsed("# intro\n$ a\nx\n\n# next\n$ b |\n> c\n> y\n[3]\n\n$ d\n# z\n").unwrap();
        let parts: Vec<_> = exchanges
            .iter()
            .map(|exchange| {
                (
                    exchange.command.text.as_str(),
                    exchange.transcript.output.as_str(),
                    exchange.transcript.status,
                )
            })
            .collect();
        assert_eq!(
            parts,
            [
                ("a", "x\n", None),
                ("b |\nc", "> y\n", Some(3)),
                ("d", "# z\n", None)
            ]
        );
        assert_eq!(exchanges[0].transcript.commentary, "\n# next\n");
        assert_eq!(exchanges[1].transcript.lines, 7..9);
    }

    #[test]
    fn another_comment_mark_works_wherever_the_hash_does() {
        let read = |mark: &str| {
            let prompts = Prompts::default().with_comment_marks(&["//".to_owned()]);
            let text = format!("{mark} it's\n$ a\nx\n\n{mark} next\n$ {mark} it's\n$ b\nz\n");
            let parts = parse(&text, &prompts).unwrap().into_iter();
            parts
                .map(|part| (part.command.shape, part.transcript.lines))
                .collect::<Vec<_>>()
        };
        assert_eq!(read("//"), read("#"));
    }

    #[test]
    fn only_a_canonical_number_is_a_status() {
        assert_eq!(
            ["[255]", "[256]", "[01]", "[+1]", "[]"].map(status_of),
            [Some(255), None, None, None, None]
        );
    }

    #[test]
    fn output_is_never_taken_for_a_command() {
        assert_eq!(
            parsed("$ a | # note\nb\n"),
            Err((0, SyntaxError::CommentAfterOperator))
        );
        assert!(parsed("$ a | # note\n  b\n").is_ok());
        assert!(matches!(
            parsed("$ a\n$ echo it's\nb\n"),
            Err((1, SyntaxError::Incomplete(_)))
        ));
        assert_eq!(
            parsed("\nstray\n$ a\n"),
            Err((1, SyntaxError::TextBeforePrompt))
        );
    }
}
