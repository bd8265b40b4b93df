//! What carrying out a step came to, before it is cut down to a [`StepResult`](super::StepResult).

use std::path::Path;
use std::sync::Arc;

use super::failure::{Failure, Subject};
use crate::expect::{Actual, Expected, Lesson, Tolerances};
use crate::plan::Kind;

#[derive(Default)]
pub(super) struct StepOutcome {
    pub(super) failures: Vec<Failure>,
    /// Why the step does not apply.
    pub(super) skipped: Option<String>,
    pub(super) output: Vec<u8>,
    /// The stream that `stream=` left out.
    pub(super) other_output: Vec<u8>,
    /// Set if the last command ran to its end.
    pub(super) status: Option<u8>,
    /// The worst status of a stage of its pipeline.
    pub(super) failed_stage: u8,
    /// What was compared in place of the output: a file, or the calls of a mock.
    pub(super) subject: Option<Vec<u8>>,
    /// How long the output was when the command got its Ctrl-C.
    pub(super) interrupted_at: Option<usize>,
    /// Whether the output was compared with output that the document shows.
    pub(super) compared: bool,
    pub(super) left_output_unchecked: bool,
    /// Those under which the output was judged.
    pub(super) tolerances: Tolerances,
    pub(super) lesson: Lesson,
    /// After a failure, a glob for the commands whose output it was.
    pub(super) printed_by: String,
    /// Whether new expected lines would make the step pass.
    pub(super) is_revisable: bool,
    /// Whether the output is meant for the reader even if all went well.
    pub(super) is_log: bool,
    /// What to report the step as, if that was not known when it was planned.
    pub(super) kind: Option<Kind>,
    pub(super) place: Option<Place>,
}

/// The line and text to report, where they are not the step's own.
#[derive(Clone)]
pub(super) struct Place {
    pub(super) line: usize,
    /// The included file that the line is in, and the document's line that includes it.
    pub(super) included: Option<(Arc<Path>, usize)>,
    pub(super) label: Arc<str>,
}

impl StepOutcome {
    pub(super) fn skipped(reason: impl Into<String>) -> Self {
        Self {
            skipped: Some(reason.into()),
            ..Self::default()
        }
    }

    /// A pass if there are no failures.
    pub(super) fn of(failures: Vec<Failure>) -> Self {
        Self {
            failures,
            ..Self::default()
        }
    }

    pub(super) fn failed(failure: impl Into<Failure>) -> Self {
        Self::of(vec![failure.into()])
    }

    /// Fails for `text`, which is no output, and which an update could write.
    pub(super) fn mismatch(&mut self, subject: Subject, expected: Expected, text: Vec<u8>) {
        self.is_revisable = self.failures.is_empty();
        let diff = expected.diff(&text);
        self.failures.push(Failure::Mismatch { subject, diff });
        self.subject = Some(text);
        self.status = Some(0);
    }

    /// The status, if it is still worth judging. After a violation, a wrong one is only its echo.
    pub(super) fn clean_status(&self) -> Option<u8> {
        self.status.filter(|_| self.failures.is_empty())
    }

    /// Whether nothing went wrong but for the output or the status.
    pub(super) fn ran_normally(&self) -> bool {
        self.failures.iter().all(Failure::is_about_result)
    }

    /// Puts what earlier commands printed before the output.
    pub(super) fn put_first(&mut self, mut earlier: Vec<u8>) {
        if earlier.is_empty() {
            return;
        }
        self.interrupted_at = self.interrupted_at.map(|at| earlier.len() + at);
        earlier.append(&mut self.output);
        self.output = earlier;
    }

    pub(super) fn actual(&self) -> Option<Actual<'_>> {
        Some(Actual {
            output: &self.output,
            status: self.status?,
            interrupted_at: self.interrupted_at,
            earlier: 0,
        })
    }

    pub(super) fn requiring_status(mut self, expected: u8) -> Self {
        if let Some(actual) = self.clean_status()
            && actual != expected
        {
            self.failures.push(Failure::status(expected, actual));
        }
        self
    }
}
