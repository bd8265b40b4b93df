//! The servers that regions start, wait for and stop.

use std::path::PathBuf;
use std::time::Duration;

use bstr::ByteSlice;

use super::ActionError;
use super::script::chained;
use crate::expect;
use crate::expect::screen::OutputLine;
use crate::plan::Step;
use crate::run::event::{Status, StepResult};
use crate::run::executor::{Executor, path_word};
use crate::run::failure::Failure;
use crate::run::outcome::StepOutcome;
use crate::settings::values::ExitPolicy;
use crate::shell::CaptureId;
use crate::syntax::script::Command;

const SKIPPED: &str = "its server was skipped";
/// The statuses after HUP, INT, KILL and TERM, with which a document may stop its server itself.
const STOPPED: [u8; 4] = [129, 130, 137, 143];
/// The room for escape sequences within a text that is looked for in a very long line.
const COLOUR_BYTES: usize = 4096;

#[derive(Default)]
pub(super) struct Servers {
    started: Vec<Server>,
    /// Whether the last `shell/server` region was skipped.
    was_skipped: bool,
}

struct Server {
    output: CaptureId,
    /// The file that gets the server's status if it fails, as long as that is of interest.
    status_file: Option<PathBuf>,
    step: StepResult,
}

impl Server {
    fn take_crash(&mut self) -> Option<ActionError> {
        let text = std::fs::read_to_string(self.status_file.as_ref()?).ok()?;
        let status: u8 = text.trim().parse().ok()?;
        self.status_file = None;
        if STOPPED.contains(&status) {
            return None;
        }
        Some(ActionError::ServerFailed {
            line: self.step.line,
            status,
        })
    }
}

impl Servers {
    pub(super) fn note_skipped(&mut self) {
        self.was_skipped = true;
    }

    pub(super) fn start(
        &mut self,
        commands: &[Command],
        allows_error: bool,
        step: &Step,
        executor: &mut Executor,
    ) -> Result<StepOutcome, Failure> {
        let output = executor
            .shell()
            .new_capture()
            .map_err(ActionError::ServerOutput)?;
        let log = &executor.shell().capture(output).path;
        let status_file = log.with_extension("status");
        let command = format!(
            "( {{ ( {} ) || echo $? >{}; }} & ) >{} 2>&1",
            chained(commands.iter().map(|command| command.text.as_str())),
            path_word(&status_file),
            path_word(log)
        );
        let must_succeed = !allows_error && step.options.exit == ExitPolicy::Code(0);
        self.was_skipped = false;
        self.started.push(Server {
            output,
            status_file: must_succeed.then_some(status_file),
            step: StepResult::of(step, Status::Passed),
        });
        Ok(executor
            .run_own(&command, step.options.timeout)
            .requiring_status(0))
    }

    /// Waits until the latest server has printed each of `lines`, in any order.
    pub(super) fn await_lines(
        &self,
        lines: &[String],
        timeout: Duration,
        executor: &mut Executor,
    ) -> Result<StepOutcome, Failure> {
        if self.was_skipped {
            return Ok(StepOutcome::skipped(SKIPPED));
        }
        let capture = self.started.last().ok_or(ActionError::NoServer)?.output;
        let mut search = Search {
            missing: lines.to_vec(),
            searched: 0,
        };
        let waited = executor
            .shell()
            .watch_capture(capture, timeout, |output| search.finds_all(output));
        let mut outcome = StepOutcome::of(executor.check());
        outcome.output = executor.shell().capture(capture).received.clone();
        if let Err(end) = waited {
            outcome.failures.push(Failure::of_end(end, timeout));
        }
        if let Some(line) = search.missing.into_iter().next() {
            let error = match waited {
                Ok(_) => ActionError::ServerEnded(line),
                Err(_) => ActionError::ServerSilent(line),
            };
            outcome.failures.push(error.into());
        }
        Ok(outcome)
    }

    /// Stops all that runs in the background, but for the process `spared`.
    pub(super) fn stop(
        &mut self,
        spared: Option<i32>,
        executor: &mut Executor,
    ) -> Result<StepOutcome, Failure> {
        let was_skipped = std::mem::take(&mut self.was_skipped);
        if self.started.is_empty() {
            return if was_skipped {
                Ok(StepOutcome::skipped(SKIPPED))
            } else {
                Err(ActionError::NoServer.into())
            };
        }
        let crashes = self.crashes(executor);
        self.started.clear();
        executor.let_jobs_reach_shims();
        executor.shell().stop_background(spared);
        let mut outcome = StepOutcome::of(executor.check());
        // A server that the sandbox refused has failed for that reason alone.
        if outcome.failures.is_empty() {
            for crash in crashes {
                outcome.failures.extend_from_slice(crash.failures());
                outcome.output.extend(crash.output);
            }
        }
        Ok(outcome)
    }

    /// A failed step for each server that has failed by itself since the last look.
    pub(super) fn crashes(&mut self, executor: &mut Executor) -> Vec<StepResult> {
        if !self.started.is_empty() {
            // One that was just started may not have come to its command yet.
            executor.shell().let_jobs_settle();
        }
        let mut crashes = Vec::new();
        for server in &mut self.started {
            if let Some(error) = server.take_crash() {
                let mut step = server.step.clone();
                step.fail(error.into());
                let output = executor.shell().capture(server.output).received.clone();
                step.output = expect::ends(&executor.masker(&[&output]).mask(&output));
                crashes.push(step);
            }
        }
        crashes
    }
}

/// Looks for lines in output that grows.
struct Search {
    missing: Vec<String>,
    /// Where the text begins that more output may turn into a missing line.
    searched: usize,
}

impl Search {
    fn finds_all(&mut self, output: &[u8]) -> bool {
        let unread = output.get(self.searched..).unwrap_or(output);
        let lines = unread
            .split_str("\n")
            .map(|line| OutputLine(line).uncoloured());
        let plain = bstr::join("\n", lines);
        self.missing.retain(|line| !plain.contains_str(line));
        let longest = self.missing.iter().map(String::len).max().unwrap_or(0);
        let last_line = unread.rsplit_str("\n").next().unwrap_or_default();
        self.searched = output.len() - last_line.len().min(longest + COLOUR_BYTES);
        self.missing.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::Search;

    #[test]
    fn a_line_is_found_though_it_arrives_in_pieces_and_in_colour() {
        let mut search = Search {
            missing: vec!["on 80".to_owned(), "ready".to_owned()],
            searched: 0,
        };
        assert!(!search.finds_all(b"ready\nlistening on"));
        assert!(search.finds_all(b"ready\nlistening on \x1b[1m80\x1b[0m"));
    }

    #[test]
    fn only_the_end_of_a_long_line_is_read_again() {
        let mut search = Search {
            missing: vec!["ready".to_owned()],
            searched: 0,
        };
        let start = ".".repeat(100_000) + "re\x1b[";
        assert!(!search.finds_all(start.as_bytes()));
        assert!(search.searched > 90_000);
        assert!(search.finds_all((start + "1mady").as_bytes()));
    }
}
