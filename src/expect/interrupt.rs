//! An expected line `^C`: when to interrupt a command, and which output goes with which lines.
//!
//! Each function here falls back to the plain one where there is no such line.

use super::lines::Lines;
use super::meaning::INTERRUPT;
use super::rewrite::{self, NewLine, Rewrite, Spell, TooManyLines};
use super::{Actual, Diff, DiffLine, Expected, Mode, Rules, Side, Verdict, matcher};

/// Whether the lines above `^C` have appeared.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum InterruptCue {
    Waiting,
    Appeared,
    /// There are none, or the output already differs from them: waiting will not tell.
    Unknown,
}

/// Expected lines, cut at their `^C`.
pub(crate) struct Halves<'a> {
    above: &'a str,
    below: &'a str,
}

pub(crate) fn split<'a>(text: &'a str, rules: &Rules) -> Option<Halves<'a>> {
    if !rules.has_tolerances() {
        return None;
    }
    memchr::memmem::find_iter(text.as_bytes(), INTERRUPT).find_map(|start| {
        let above = &text[..start];
        if !above.is_empty() && !above.ends_with('\n') {
            return None;
        }
        let rest = &text[start..];
        let (line, below) = rest.split_once('\n').unwrap_or((rest, ""));
        (line.trim_end() == INTERRUPT).then_some(Halves { above, below })
    })
}

pub(crate) fn progress(text: &str, rules: &Rules, output: &[u8]) -> InterruptCue {
    let rules = &rules.with_mode(Mode::Head);
    let Some(halves) = split(text, rules) else {
        return InterruptCue::Waiting;
    };
    let above = Expected::new(halves.above, rules);
    if !matcher::compares_lines(&above, output) {
        return InterruptCue::Unknown;
    }
    if above.check(output) != Verdict::Mismatch {
        return InterruptCue::Appeared;
    }
    let patterns = above.patterns();
    let complete = memchr::memrchr(b'\n', output).map_or(0, |at| at + 1);
    let lines = Lines::first(patterns.len(), &output[..complete], rules);
    let before_gap = patterns.iter().take_while(|pattern| !pattern.is_gap());
    let is_lost = if rules.unordered {
        before_gap.count() == patterns.len() && lines.len() == patterns.len()
    } else {
        (before_gap.zip(lines.from(0))).any(|(pattern, line)| !pattern.matches(line))
    };
    if is_lost {
        InterruptCue::Unknown
    } else {
        InterruptCue::Waiting
    }
}

pub(crate) fn check(expected: &Expected, actual: &Actual) -> Verdict {
    // The command may have printed `^C` itself.
    let as_text = expected.check(actual.output);
    let Some(halves) = split(expected.text, expected.rules) else {
        return as_text;
    };
    if as_text != Verdict::Mismatch {
        return as_text;
    }
    // It may also have ended, or printed all its lines, before the signal came.
    let text = &halves.joined();
    let unbroken = Expected { text, ..*expected }.check(actual.output);
    match Parts::new(expected, actual) {
        Some(parts) if unbroken == Verdict::Mismatch => {
            match (
                parts.above().check(parts.before),
                parts.below().check(parts.after),
            ) {
                (Verdict::Mismatch, _) | (_, Verdict::Mismatch) => Verdict::Mismatch,
                (Verdict::Whole, Verdict::Whole) => Verdict::Whole,
                _ => Verdict::Partial,
            }
        }
        _ => unbroken,
    }
}

pub(crate) fn compares_lines(expected: &Expected, actual: &Actual) -> bool {
    match split(expected.text, expected.rules) {
        Some(halves) => {
            let text = &halves.joined();
            matcher::compares_lines(&Expected { text, ..*expected }, actual.output)
        }
        None => matcher::compares_lines(expected, actual.output),
    }
}

pub(crate) fn diff(expected: &Expected, actual: &Actual) -> Diff {
    let Some(parts) = Parts::new(expected, actual) else {
        return expected.diff(actual.output);
    };
    let mut diff = parts.above().diff(parts.before);
    diff.lines
        .push(DiffLine::Text(Side::Both, INTERRUPT.into()));
    diff.append(parts.below().diff(parts.after));
    diff
}

pub(crate) fn rewrite(
    expected: &Expected,
    actual: &Actual,
    spell: Spell,
) -> Result<Rewrite, TooManyLines> {
    let Some(parts) = Parts::new(expected, actual) else {
        return rewrite::rewrite(expected, actual.output, spell);
    };
    let number = parts.halves.above.lines().count();
    let mut lines = rewrite::rewrite(&parts.above(), parts.before, spell)?.lines;
    lines.push(NewLine::kept(INTERRUPT, number));
    let mut below = rewrite::rewrite(&parts.below(), parts.after, spell)?;
    below.renumber_from(number + 1);
    lines.append(&mut below.lines);
    Ok(Rewrite { lines, ..below })
}

impl Halves<'_> {
    fn joined(&self) -> String {
        format!("{}{}", self.above, self.below)
    }
}

/// The two comparisons for a command that was interrupted.
struct Parts<'a> {
    halves: Halves<'a>,
    commentary: &'a str,
    before: &'a [u8],
    after: &'a [u8],
    /// How much more a command prints before the signal reaches it is a matter of chance.
    rules_above: Rules,
    rules_below: Rules,
}

impl<'a> Parts<'a> {
    fn new(expected: &Expected<'a>, actual: &Actual<'a>) -> Option<Self> {
        let rules = expected.rules;
        let halves = split(expected.text, rules)?;
        let (before, mut after) = actual.output.split_at_checked(actual.interrupted_at?)?;
        // A terminal echoes the key, and programs end that line before they go on.
        for echo in [INTERRUPT, "\r", "\n"] {
            after = after.strip_prefix(echo.as_bytes()).unwrap_or(after);
        }
        let mode_below = match rules.mode {
            Mode::Shown if compares_lines(expected, actual) => Mode::Exact,
            mode => mode,
        };
        Some(Self {
            halves,
            commentary: expected.commentary,
            before,
            after,
            rules_above: rules.with_mode(Mode::Head),
            rules_below: rules.with_mode(mode_below),
        })
    }

    fn above(&self) -> Expected<'_> {
        Expected::new(self.halves.above, &self.rules_above)
    }

    fn below(&self) -> Expected<'_> {
        Expected {
            text: self.halves.below,
            commentary: self.commentary,
            rules: &self.rules_below,
        }
    }
}
