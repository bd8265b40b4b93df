//! What the end of the shell means to a document whose commands may end it.

use bstr::ByteSlice;

use super::event::{DocumentResult, END_LABEL, Status, StepResult, Warning};
use super::failure::Failure;
use crate::diagnostic::wording::counted;
use crate::expect::{self, Actual};
use crate::plan::{Kind, Part, Step, Task};
use crate::secret::Masker;

/// How such a shell ended.
pub(super) struct Ending {
    pub(super) status: u8,
    /// What it printed after the last command, as in an EXIT trap.
    pub(super) output: Vec<u8>,
    /// The index of the step that ended it, if it did not run to its end.
    pub(super) step: Option<usize>,
}

/// The status that skips the part, if its commands may end the shell.
pub(super) fn skip_status(part: &Part) -> Option<u8> {
    part.steps
        .iter()
        .find_map(|step| step.run()?.manner.skip_status)
}

impl Ending {
    pub(super) fn apply(&self, part: &Part, masker: &Masker, result: &mut DocumentResult) {
        if skip_status(part) == Some(self.status) {
            return self.skip_all(result);
        }
        if let Some(index) = self.step {
            self.judge_rest(&part.steps[index], &part.steps[index + 1..], result);
        }
        if !self.output.is_empty() && !self.completes_last_command(part, result) {
            let output = expect::ends(&masker.mask(&self.output))
                .to_str_lossy()
                .into_owned();
            result.fail(
                part.last_line(),
                END_LABEL,
                vec![Failure::LateOutput(output)],
            );
        }
    }

    /// Lets the last command pass if its lines show what the shell printed as it ended.
    fn completes_last_command(&self, part: &Part, result: &mut DocumentResult) -> bool {
        let Some(last) = result
            .steps
            .iter_mut()
            .rfind(|step| step.kind == Kind::Command)
        else {
            return false;
        };
        // An update from half of the output would be wrong.
        let Some(revision) = last.revision.take().filter(|revision| revision.status == 0) else {
            return false;
        };
        let step = &part.steps[revision.step];
        let claim = step.run().and_then(|run| run.claim(&step.options.rules));
        let output = [&revision.output[..], &self.output].concat();
        let passes = claim.is_some_and(|claim| claim.judge(&Actual::new(&output, 0)).passes());
        if passes {
            last.status = Status::Passed;
            last.output.clear();
        }
        passes
    }

    /// A wrong output or status is forgiven, but nothing that the sandbox found.
    fn skip_all(&self, result: &mut DocumentResult) {
        let reason = format!("the shell ended with status {}", self.status);
        for step in &mut result.steps {
            if step.kind.is_check() && step.failures().iter().all(Failure::is_about_result) {
                let status = Status::Skipped(reason.clone());
                *step = StepResult {
                    heading: step.heading.take(),
                    included_at: step.included_at,
                    ..StepResult::new(&step.file, step.line, step.kind, step.label.clone(), status)
                };
            }
        }
    }

    /// The steps that did not run fail the document only if they expect something.
    fn judge_rest(&self, last: &Step, rest: &[Step], result: &mut DocumentResult) {
        let commands = rest
            .iter()
            .filter(|step| step.kind == Kind::Command)
            .count();
        if rest.iter().any(expects_something) {
            let Some(culprit) = result
                .steps
                .iter_mut()
                .rfind(|step| step.line == last.line && step.file == last.file)
            else {
                return;
            };
            culprit.fail(Failure::ShellExited(self.status));
            culprit.revision = None;
        } else if commands > 0 {
            let message = format!(
                "the shell ended here with status {}, so {} did not run",
                self.status,
                counted(commands, "command")
            );
            result.warnings.push(Warning {
                line: last.page_line(),
                message,
            });
        }
    }
}

fn expects_something(step: &Step) -> bool {
    match &step.task {
        Task::Run(run) => run
            .expectation
            .as_ref()
            .is_some_and(|expectation| !expectation.is_empty()),
        Task::Fail(_) => true,
        _ => false,
    }
}
