//! Judges a command: its output against the expected lines, and its status.

use std::borrow::Cow;

use super::remarks::{self, Sifted};
use super::rewrite::{self, NewLine, Rewrite, TooManyLines};
use super::screen::{OutputLine, split_lines};
use super::spelling::Speller;
use super::{
    Actual, Claim, Destination, Diff, Expected, InterruptCue, Judgement, Mode, Notation, Rules,
    Tolerance, Tolerances, Verdict, cram, interrupt,
};

/// The statuses after SIGILL, SIGABRT, SIGBUS, SIGFPE and SIGSEGV.
const CRASHES: [u8; 5] = [132, 134, 135, 136, 139];

impl<'a> Claim<'a> {
    /// Whether the command is to be interrupted: see [`Self::progress`].
    pub(crate) fn interrupts(&self) -> bool {
        interrupt::split(self.text, self.rules).is_some()
    }

    /// Whether it is time for that.
    pub(crate) fn progress(&self, output_so_far: &[u8]) -> InterruptCue {
        let sifted = remarks::sift(self.text, output_so_far, self.rules);
        let text = sifted.as_ref().map_or(self.text, |sifted| &sifted.text);
        interrupt::progress(text, self.rules, output_so_far)
    }

    pub(crate) fn judge(&self, actual: &Actual) -> Judgement {
        if self.rules.notation == Notation::Cram {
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
        if self.rules.notation == Notation::Cram {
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
        if self.rules.notation == Notation::Cram {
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
        let speller = Speller::new(self.rules, destination);
        let spell =
            |line: OutputLine, old: Option<&str>, is_first| speller.spell(line, old, is_first);
        let Rewrite {
            mut lines,
            commentary,
        } = if interrupt::check(&alone, actual) == Verdict::Mismatch {
            interrupt::rewrite(&expected, actual, &spell)?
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
        Ok(match &reading.sifted {
            Some(sifted) => sifted.restore(lines),
            None => lines,
        })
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
        let mut needed = Tolerances::all();
        let best = judge(needed);
        if best.verdict == Verdict::Mismatch {
            return Tolerances::default();
        }
        let is_new = |kind: &Tolerance| !self.rules.tolerances.contains(*kind);
        for kind in Tolerances::all().iter().filter(is_new) {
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

    fn read(&self, actual: &Actual) -> Reading<'a> {
        let (text, status) = self.text_and_status(actual);
        let sifted = remarks::sift(&text, actual.output, self.rules);
        Reading {
            text: (sifted.as_ref()).map_or(text, |sifted| sifted.text.clone().into()),
            status,
            sifted,
        }
    }

    /// A last line `[N]` is output if the command succeeded and printed it.
    fn text_and_status(&self, actual: &Actual) -> (Cow<'a, str>, Option<u8>) {
        if let Some(status) = self.status.filter(|_| actual.status == 0) {
            let line = format!("[{status}]");
            let is_line = |printed| *OutputLine(printed).shown() == *line.as_bytes();
            if split_lines(actual.output).any(is_line) {
                return (format!("{}{line}\n", self.text).into(), None);
            }
        }
        (self.text.into(), self.status)
    }
}

/// Blank lines count only while a status line follows them.
fn without_blank_end(text: &str) -> &str {
    let lines = text.split_inclusive('\n').rev();
    let blank = lines.take_while(|line| line.trim().is_empty());
    &text[..text.len() - blank.map(str::len).sum::<usize>()]
}

/// The expected lines and the written status, once it is known which a last `[N]` is, and which
/// lines are remarks.
struct Reading<'a> {
    text: Cow<'a, str>,
    status: Option<u8>,
    sifted: Option<Sifted>,
}
