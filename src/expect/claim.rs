//! Judges a command: its output against the expected lines, and its status.

use std::borrow::Cow;

use super::rewrite::{self, NewLine, Rewrite, TooManyLines};
use super::screen::{Line, split_lines};
use super::{
    Destination, Diff, Expected, Mode, Progress, Rules, Tolerance, Tolerances, Verdict, cram,
    interrupt,
};

/// The statuses after SIGILL, SIGABRT, SIGBUS, SIGFPE and SIGSEGV.
const CRASHES: [u8; 5] = [132, 134, 135, 136, 139];

/// What a document says about a command.
#[derive(Clone, Copy)]
pub(crate) struct Claim<'a> {
    /// The expected lines, without a last line `[N]`.
    pub text: &'a str,
    pub commentary: &'a str,
    /// From a last line `[N]`.
    pub status: Option<u8>,
    /// The status that is wanted where none is written. `None` lets any pass.
    pub usual_status: Option<u8>,
    pub rules: &'a Rules,
}

/// What a command did.
#[derive(Clone, Copy)]
pub(crate) struct Actual<'a> {
    pub output: &'a [u8],
    pub status: u8,
    /// How much it had printed when a line `^C` interrupted it.
    pub interrupted_at: Option<usize>,
    /// How much of the output is from earlier commands, which share its expected lines.
    pub earlier: usize,
}

impl<'a> Actual<'a> {
    pub(crate) fn new(output: &'a [u8], status: u8) -> Self {
        Self {
            output,
            status,
            interrupted_at: None,
            earlier: 0,
        }
    }
}

/// How a command's result compares with what its document says.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Judgement {
    pub verdict: Verdict,
    /// The status that it should have had, if it had another.
    pub wanted_status: Option<u8>,
    /// Whether anything was held against the output, so that another output could have failed.
    pub compared: bool,
    /// Whether `--tolerate status` would excuse the wrong status.
    pub is_status_tolerable: bool,
}

impl Judgement {
    pub(crate) fn passes(&self) -> bool {
        self.wanted_status.is_none() && self.verdict != Verdict::Mismatch
    }
}

impl<'a> Claim<'a> {
    /// That a command prints these lines, and succeeds.
    pub(crate) fn new(text: &'a str, rules: &'a Rules) -> Self {
        Self {
            text,
            commentary: "",
            status: None,
            usual_status: Some(0),
            rules,
        }
    }

    /// Whether the command is to be interrupted: see [`Self::progress`].
    pub(crate) fn interrupts(&self) -> bool {
        interrupt::split(self.text, self.rules).is_some()
    }

    /// Whether it is time for that.
    pub(crate) fn progress(&self, output_so_far: &[u8]) -> Progress {
        interrupt::progress(self.text, self.rules, output_so_far)
    }

    pub(crate) fn judge(&self, actual: &Actual) -> Judgement {
        if self.rules.mode == Mode::Cram {
            return cram::judge(self, actual);
        }
        let reading = self.read(actual);
        let expected = self.expected(&reading.text);
        let verdict = interrupt::check(&expected, actual);
        let is_shown = interrupt::compares_lines(&expected, actual);
        let wanted = reading.status.or(self.usual_status);
        let mut wanted_status = wanted.filter(|wanted| *wanted != actual.status);
        // Pages show an error and not its number. One that does give a number means it.
        let is_excusable = wanted_status.is_some()
            && verdict != Verdict::Mismatch
            && reading.status.is_none()
            && self.usual_status == Some(0)
            && self.shows_failure(
                actual.output,
                actual.earlier..actual.output.len(),
                actual.status,
            );
        if actual.interrupted_at.is_some()
            && reading.status.is_none()
            && !CRASHES.contains(&actual.status)
            || is_excusable && self.rules.tolerates(Tolerance::Status)
        {
            wanted_status = None;
        }
        let wants_silence = self.rules.mode == Mode::Exact && reading.text.trim().is_empty();
        Judgement {
            verdict,
            wanted_status,
            compared: is_shown || wants_silence,
            is_status_tolerable: is_excusable && wanted_status.is_some(),
        }
    }

    /// What differs in the output, and which tolerances would cure that.
    pub(crate) fn diff(&self, actual: &Actual) -> Diff {
        if self.rules.mode == Mode::Cram {
            return cram::diff(self, actual);
        }
        let reading = self.read(actual);
        let mut diff = interrupt::diff(&self.expected(&reading.text), actual);
        diff.cure = self.cure(actual);
        diff
    }

    /// Lines under which `actual` passes, in place of the text, the status line and the commentary.
    /// Every old line that still matches is kept.
    pub(crate) fn rewrite(
        &self,
        actual: &Actual,
        destination: &Destination,
    ) -> Result<Vec<NewLine>, TooManyLines> {
        if self.rules.mode == Mode::Cram {
            return cram::rewrite(self, actual, destination);
        }
        let reading = self.read(actual);
        let status = self.status_to_write(reading.status, actual);
        let expected = self.expected(match status {
            Some(_) => &reading.text,
            None => without_blank_end(&reading.text),
        });
        // After a status line, no commentary counts as output.
        let alone = Expected {
            commentary: if status.is_some() {
                ""
            } else {
                self.commentary
            },
            ..expected
        };
        let Rewrite {
            mut lines,
            commentary,
        } = if interrupt::check(&alone, actual) == Verdict::Mismatch {
            interrupt::rewrite(&expected, actual, destination)?
        } else {
            Rewrite::unchanged(&expected)
        };
        let is_missing = lines.is_empty() && destination.needs_a_line;
        match status.or(is_missing.then_some(actual.status)) {
            Some(status) => {
                let old_line = reading.status.map(|_| reading.text.lines().count());
                let is_same = reading.status == Some(status);
                lines.push(rewrite::status_line(status, old_line, is_same));
            }
            None => rewrite::protect_end(&mut lines, self.rules),
        }
        lines.extend(commentary);
        Ok(lines)
    }

    fn status_to_write(&self, written: Option<u8>, actual: &Actual) -> Option<u8> {
        if actual.interrupted_at.is_some() || written == Some(actual.status) {
            return written.map(|_| actual.status);
        }
        let is_needed = match self.usual_status {
            Some(usual) => actual.status != usual,
            None => written.is_some() && actual.status != 0,
        };
        is_needed.then_some(actual.status)
    }

    fn cure(&self, actual: &Actual) -> Tolerances {
        let judge = |tolerances| {
            let rules = &Rules {
                tolerances,
                ..self.rules.clone()
            };
            Claim { rules, ..*self }.judge(actual)
        };
        let mut needed: Tolerances = Tolerance::ALL.into_iter().collect();
        let best = judge(needed);
        if best.verdict == Verdict::Mismatch {
            return Tolerances::default();
        }
        let is_new = |kind: &Tolerance| !self.rules.tolerances.contains(*kind);
        for kind in Tolerance::ALL.into_iter().filter(is_new) {
            let without = judge(needed.without(kind));
            if without.verdict != Verdict::Mismatch && without.wanted_status == best.wanted_status {
                needed = needed.without(kind);
            }
        }
        needed.iter().filter(is_new).collect()
    }

    fn expected<'b>(&'b self, text: &'b str) -> Expected<'b> {
        Expected {
            text,
            commentary: self.commentary,
            rules: self.rules,
        }
    }

    /// A last line `[N]` is output if the command succeeded and printed it.
    fn read(&self, actual: &Actual) -> Reading<'a> {
        if let Some(status) = self.status.filter(|_| actual.status == 0) {
            let line = format!("[{status}]");
            let is_line = |printed| *Line(printed).shown() == *line.as_bytes();
            if split_lines(actual.output).any(is_line) {
                return Reading {
                    text: Cow::Owned(format!("{}{line}\n", self.text)),
                    status: None,
                };
            }
        }
        Reading {
            text: Cow::Borrowed(self.text),
            status: self.status,
        }
    }
}

/// Blank lines count only while a status line follows them.
fn without_blank_end(text: &str) -> &str {
    let lines = text.split_inclusive('\n').rev();
    let blank = lines.take_while(|line| line.trim().is_empty());
    &text[..text.len() - blank.map(str::len).sum::<usize>()]
}

/// The expected lines and the written status, once it is known which a last `[N]` is.
struct Reading<'a> {
    text: Cow<'a, str>,
    status: Option<u8>,
}
