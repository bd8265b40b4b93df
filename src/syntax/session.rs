//! A pasted terminal session: prompts, commands and what they printed.

use std::ops::Range;

use super::prompt::Prompts;
use super::script::{self, Command, Context};
use super::{Located, SyntaxError};

/// One command and the lines after it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Exchange {
    /// The index of the prompt's line.
    pub line: usize,
    pub command: Command,
    /// The command as it is written, where that is not what runs.
    pub written: Option<String>,
    pub transcript: Transcript,
}

/// What a command is shown to print.
#[derive(Debug, Clone, PartialEq, Eq, Default)]
pub struct Transcript {
    /// The output lines as written, each with a newline.
    pub output: String,
    /// From a last line `[N]`.
    pub status: Option<u8>,
    /// Blank and `#` lines before the next prompt, which may be output too.
    pub commentary: String,
    /// The indexes of the output and status lines.
    pub lines: Range<usize>,
}

impl Transcript {
    /// Reads `lines`, the first of which has the index `start`.
    pub fn new(lines: &[&str], start: usize, before_prompt: bool) -> Self {
        let is_filler =
            |line: &&&str| line.trim().is_empty() || before_prompt && line.starts_with('#');
        let (firm, filler) =
            lines.split_at(lines.len() - lines.iter().rev().take_while(is_filler).count());
        let status = firm.last().and_then(|line| status_of(line));
        let has_comment = status.is_none() && filler.iter().any(|line| line.starts_with('#'));
        Self {
            output: joined(&firm[..firm.len() - usize::from(status.is_some())]),
            status,
            commentary: if has_comment {
                joined(filler)
            } else {
                String::new()
            },
            lines: start..start + firm.len(),
        }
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
pub fn status_of(line: &str) -> Option<u8> {
    let digits = line.trim_end().strip_prefix('[')?.strip_suffix(']')?;
    digits
        .parse()
        .ok()
        .filter(|status: &u8| status.to_string() == digits)
}

/// Whether a line would not be read as plain output without a backslash before it.
pub fn reads_as_syntax(line: &str, prompts: &Prompts) -> bool {
    let line = line.trim_start_matches('\\');
    line.starts_with('#') || status_of(line).is_some() || prompts.strip(line).is_some()
}

pub fn has_prompt(text: &str, prompts: &Prompts) -> bool {
    text.lines().any(|line| prompts.strip(line).is_some())
}

pub fn is_commentary(line: &str) -> bool {
    line.trim_start()
        .chars()
        .next()
        .is_none_or(|first| first == '#')
}

pub fn parse(text: &str, prompts: &Prompts) -> Result<Vec<Exchange>, Located> {
    let lines: Vec<_> = text.lines().collect();
    let next_prompt =
        |from: usize| (from..lines.len()).find_map(|at| Some((at, prompts.strip(lines[at])?)));
    let mut prompt = next_prompt(0);
    let preamble = &lines[..prompt.map_or(lines.len(), |(at, _)| at)];
    if let Some(stray) = preamble.iter().position(|line| !is_commentary(line)) {
        return Err((stray, SyntaxError::TextBeforePrompt));
    }
    let mut exchanges = Vec::new();
    while let Some((line, first)) = prompt {
        let (command, start) = script::take_command(first, &lines, line, Context::Session)?;
        prompt = next_prompt(start);
        let end = prompt.map_or(lines.len(), |(at, _)| at);
        let transcript = Transcript::new(&lines[start..end], start, prompt.is_some());
        exchanges.push(Exchange {
            line,
            command,
            written: None,
            transcript,
        });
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
            .map(|it| {
                (
                    it.command.text.as_str(),
                    it.transcript.output.as_str(),
                    it.transcript.status,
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
