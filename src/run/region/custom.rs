//! Actions that are executables of the project. Each reads its region as JSON.

use std::borrow::Cow;
use std::path::Path;

use bstr::ByteSlice;
use serde::{Serialize, Serializer};

use super::{ActionError, SKIP_STATUS, SKIPPED_BY_ACTION, Turn};
use crate::document::action_name;
use crate::run::executor::{Executor, path_word};
use crate::run::outcome::StepOutcome;

/// What an action reads. The manual promises these fields.
#[derive(Serialize)]
struct Description<'a> {
    #[serde(rename = "type")]
    action: String,
    text: String,
    attributes: Attributes<'a>,
    code: Vec<String>,
    file: Cow<'a, str>,
    line: usize,
}

/// An element's attributes, as a JSON object.
pub(super) struct Attributes<'a>(pub(super) &'a [(String, String)]);

impl Serialize for Attributes<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}

pub(super) fn run(
    program: &Path,
    turn: Turn,
    directory: &Path,
    executor: &mut Executor,
) -> StepOutcome {
    let file = executor.sandbox().private_directory().join("region.json");
    if let Err(cause) = describe(turn, &file) {
        return StepOutcome::failed(ActionError::HandOver(cause));
    }
    let command = format!(
        "( cd -- {} && exec {} ) <{}",
        path_word(directory),
        path_word(program),
        path_word(&file)
    );
    let outcome = executor.run_own(&command, turn.step.options.timeout);
    judge(outcome)
}

fn describe(turn: Turn, file: &Path) -> std::io::Result<()> {
    let region = &turn.task.region;
    let description = Description {
        action: action_name(&region.written),
        text: region.text(),
        attributes: Attributes(&region.tag().attributes),
        code: region.codes(),
        file: turn.step.file.to_string_lossy(),
        line: turn.step.line,
    };
    std::fs::write(file, serde_json::to_string(&description)? + "\n")
}

/// The action's status is its verdict, and its output the reason.
fn judge(mut outcome: StepOutcome) -> StepOutcome {
    let Some(status @ 1..) = outcome.clean_status() else {
        return outcome;
    };
    let message = outcome.output.trim_ascii().to_str_lossy().into_owned();
    match status {
        SKIP_STATUS if message.is_empty() => outcome.skipped = Some(SKIPPED_BY_ACTION.to_owned()),
        SKIP_STATUS => outcome.skipped = Some(message),
        _ if message.is_empty() => outcome.failures.push(ActionError::Status(status).into()),
        _ => return StepOutcome::failed(ActionError::Reported(message)),
    }
    outcome
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verdict(status: u8, output: &str) -> StepOutcome {
        judge(StepOutcome {
            status: Some(status),
            output: output.into(),
            ..StepOutcome::default()
        })
    }

    #[test]
    fn the_status_is_the_verdict_and_the_output_its_reason() {
        assert!(verdict(0, "chatter").failures.is_empty());
        assert_eq!(
            verdict(254, "not today\n").skipped.as_deref(),
            Some("not today")
        );
        assert_eq!(verdict(1, " wrong\n").failures[0].to_string(), "wrong");
        assert_eq!(
            verdict(3, "").failures[0].to_string(),
            "the action failed with status 3"
        );
    }
}
