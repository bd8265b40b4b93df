//! Runs the commands of a `shell/` region, and types the answers of its table.

use std::collections::BTreeMap;
use std::path::Path;

use super::Turn;
use super::builtin::Script;
use crate::plan::Input;
use crate::run::executor::{self, Executor, path_word, run_script};
use crate::run::failure::Failure;
use crate::run::outcome::StepOutcome;
use crate::settings::values::ExitPolicy;
use crate::shell::{PromptAnswer, Redirect};
use crate::syntax::script::Command;

pub(super) fn run(script: &Script, turn: Turn, executor: &mut Executor) -> StepOutcome {
    let options = &turn.step.options;
    let manner = turn.task.manner;
    let is_piped = script.table.is_some() && manner.input == Input::Pipe;
    let redirect = if is_piped {
        Redirect::Piped
    } else if script.table.is_some() || options.tty {
        Redirect::Terminal
    } else {
        Redirect::Merged
    };
    let rows = script.table.as_deref().unwrap_or_default();
    executor.shell().set_answers(answers(rows, manner.input));
    let script_request = executor::Script {
        commands: &script.commands,
        redirect,
        timeout: options.timeout,
        stops_at_failure: true,
        interrupt: None,
    };
    let mut outcome = run_script(script_request, executor).outcome;
    let awaited = executor.shell().end_answers();
    outcome.is_log = manner.logs_output;
    if outcome.clean_status().is_none() {
        return outcome;
    }
    // Text-Runner never looks at the status of a command that it has typed into.
    if let ExitPolicy::Code(expected) = options.exit
        && !script.allows_error
        && !is_piped
    {
        outcome = outcome.requiring_status(expected);
    }
    if let Some(prompt) = awaited {
        outcome.failures.push(Failure::Unanswered(prompt));
    }
    outcome
}

/// One command that stops at the first of `commands` to fail.
pub(super) fn chained<'a>(commands: impl IntoIterator<Item = &'a str>) -> String {
    let groups: Vec<_> = commands
        .into_iter()
        .map(|text| format!("{{ {text}\n}}"))
        .collect();
    groups.join(" && ")
}

/// One command that runs `commands` in a new `sh` in `directory`. `paths` replaces first words.
pub(super) fn in_subshell(
    commands: &[Command],
    paths: &BTreeMap<String, String>,
    directory: &Path,
) -> Command {
    let texts: Vec<_> = commands
        .iter()
        .map(|command| with_path(&command.text, paths))
        .collect();
    let script = chained(texts.iter().map(String::as_str));
    Command::new(format!(
        "( cd -- {} && exec /bin/sh -c {} sh )",
        path_word(directory),
        path_word(script.as_ref())
    ))
}

fn with_path(command: &str, paths: &BTreeMap<String, String>) -> String {
    let (name, rest) = command.split_at(command.find(char::is_whitespace).unwrap_or(command.len()));
    match paths.get(name) {
        Some(path) if Path::new(path).exists() => path_word(path.as_ref()) + rest,
        // It may be a program with arguments, such as `node cli.js`.
        Some(words) => format!("{words}{rest}"),
        None => command.to_owned(),
    }
}

/// Each row ends in an answer, after any prompt.
fn answers(rows: &[Vec<String>], input: Input) -> Vec<PromptAnswer> {
    let mut answers = Vec::new();
    for row in rows {
        let prompt = if row.len() > 1 {
            row[0].clone()
        } else {
            String::new()
        };
        let text = row.last().cloned();
        match input {
            Input::Terminal => answers.push(PromptAnswer { prompt, text }),
            // A program may print no prompt into a pipe until it has read, so the answer goes
            // first.
            Input::Pipe => {
                answers.push(PromptAnswer {
                    prompt: String::new(),
                    text,
                });
                answers.push(PromptAnswer { prompt, text: None });
            }
        }
    }
    answers
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_first_word_is_replaced() {
        let paths = BTreeMap::from([
            ("tool".to_owned(), "node cli.js".to_owned()),
            ("root".to_owned(), "/".to_owned()),
        ]);
        assert_eq!(with_path("tool run tool", &paths), "node cli.js run tool");
        assert_eq!(with_path("tools run", &paths), "tools run");
        assert_eq!(with_path("root", &paths), "'/'");
    }
}
