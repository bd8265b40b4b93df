//! A session as docshtest reads it: each command is one line, and all other lines are output.

use super::script::{Command, Shape};
use super::session::{Exchange, Transcript};
use super::{Located, SyntaxError};

pub(crate) fn parse(text: &str) -> Result<Vec<Exchange>, Located> {
    let mut exchanges: Vec<Exchange> = Vec::new();
    for (index, line) in text.lines().enumerate() {
        if let Some(typed) = line.strip_prefix("$ ") {
            exchanges.push(Exchange {
                line: index,
                command: command(typed),
                written: Some(typed.to_owned()),
                transcript: Transcript::new(&[], index + 1),
            });
        } else if let Some(Exchange { transcript, .. }) = exchanges.last_mut() {
            transcript.output += &format!("{line}\n");
            transcript.lines.end += 1;
        } else {
            return Err((index, SyntaxError::FirstLineIsNoCommand));
        }
    }
    Ok(exchanges)
}

fn command(line: &str) -> Command {
    let command = Command::new(line.to_owned());
    if command.shape == Shape::Invalid {
        // Bash would only warn of a here-document that never ends.
        if line.contains("<<") {
            return Command::new(format!("{{ {line}"));
        }
        return command;
    }
    // In docshtest, a last `exit` ends its line and not the run.
    let (before, last) = line.split_at(line.rfind([';', '&', '|']).map_or(0, |at| at + 1));
    let words: Vec<_> = last.split_whitespace().collect();
    if matches!(words[..], ["exit"] | ["exit", "0"]) && !before.contains('#') {
        return Command::new(format!("{before}({})", last.trim()));
    }
    command
}
