//! Gives the verdict: whether output matches its expected lines, and whether they cover all of it.

use super::lines::{Lines, without_blank_end};
use super::pattern::Pattern;
use super::screen::{self, OutputLine};
use super::{Expected, Mode, Rules, Tolerance, Verdict, columns, unordered};

impl Expected<'_> {
    pub(crate) fn check(&self, output: &[u8]) -> Verdict {
        let rules = self.rules;
        if rules.mode == Mode::Verbatim {
            return by_characters(self.text, output);
        }
        if output == self.text.as_bytes() && rules.replacements.is_empty() {
            return Verdict::Whole;
        }
        match coverage(self, output) {
            Verdict::Partial if !allows_rest(self, output) => Verdict::Mismatch,
            Verdict::Mismatch if rules.mode == Mode::Prefix && !rules.unordered => {
                by_prefix(self, output)
            }
            verdict => verdict,
        }
    }
}

/// Whether any line of the page is held against the output.
pub(crate) fn compares_lines(expected: &Expected, output: &[u8]) -> bool {
    let rules = expected.rules;
    let mut lines = expected.text.lines();
    if lines.any(|line| !line.trim().is_empty() && !rules.is_gap(line)) {
        return true;
    }
    if expected.commentary.is_empty() || !expected.text.trim().is_empty() {
        return false;
    }
    let commentary = expected.commentary_patterns();
    let lines = Lines::first(commentary.len(), output, rules);
    compared_commentary(&commentary, lines.from(0), rules) > 0
}

fn allows_rest(expected: &Expected, output: &[u8]) -> bool {
    match expected.rules.mode {
        Mode::Shown => !compares_lines(expected, output),
        mode => mode.is_open_ended(),
    }
}

/// The verdict, if output were allowed to go on after the expected lines.
fn coverage(expected: &Expected, output: &[u8]) -> Verdict {
    let rules = expected.rules;
    if expected.text.is_empty() && expected.commentary.is_empty() {
        return Verdict::covering(without_blank_end(output, rules).is_empty());
    }
    let patterns = expected.patterns();
    let commentary = expected.commentary_patterns();
    let lines = Lines::to_compare(&patterns, &commentary, output, rules);
    let verdict = if rules.unordered {
        unordered::check(patterns, commentary, &lines, rules)
    } else {
        in_order(&patterns, &commentary, &lines, rules)
    };
    if verdict == Verdict::Mismatch && rules.tolerates(Tolerance::Columns) {
        return columns::check(expected, output);
    }
    verdict
}

fn in_order(patterns: &[Pattern], commentary: &[Pattern], lines: &Lines, rules: &Rules) -> Verdict {
    let Some(end) = match_head(patterns, lines) else {
        return Verdict::Mismatch;
    };
    if patterns.last().is_some_and(Pattern::is_gap) {
        return Verdict::Whole;
    }
    let compared = compared_commentary(commentary, lines.from(end), rules);
    let agrees = all_match(&commentary[..compared], lines, end);
    if agrees && end + compared == lines.len() || matches_at_end(patterns, commentary, lines, end) {
        Verdict::Whole
    } else if agrees {
        Verdict::Partial
    } else {
        Verdict::Mismatch
    }
}

/// Whether the lines after the last gap, which can end at `end`, can also stand at the very end,
/// with or without the commentary.
fn matches_at_end(patterns: &[Pattern], commentary: &[Pattern], lines: &Lines, end: usize) -> bool {
    let Some(gap) = patterns.iter().rposition(Pattern::is_gap) else {
        return false;
    };
    let tail = &patterns[gap + 1..];
    (0..=commentary.len().min(lines.len() - end)).any(|used| {
        let tail_end = lines.len() - used;
        tail_end >= tail.len()
            && all_match(&commentary[..used], lines, tail_end)
            && all_match(tail, lines, tail_end - tail.len())
    })
}

fn by_prefix(expected: &Expected, output: &[u8]) -> Verdict {
    let text = expected.rules.replacements.apply(expected.text);
    match by_characters(&text, output) {
        Verdict::Mismatch if !expected.rules.raw => by_characters(&text, &screen::shown(output)),
        verdict => verdict,
    }
}

fn by_characters(expected: &str, output: &[u8]) -> Verdict {
    let expected = expected.trim_ascii().as_bytes();
    match output.trim_ascii().strip_prefix(expected) {
        Some(rest) => Verdict::covering(rest.is_empty()),
        None => Verdict::Mismatch,
    }
}

fn all_match(patterns: &[Pattern], lines: &Lines, start: usize) -> bool {
    start + patterns.len() <= lines.len()
        && (patterns.iter().zip(lines.from(start))).all(|(pattern, line)| pattern.matches(line))
}

/// The fewest leading lines that the patterns match. Placing each run between gaps as early as
/// possible loses no match, so nothing is ever tried twice.
pub(crate) fn match_head(patterns: &[Pattern], lines: &Lines) -> Option<usize> {
    match_from(patterns, lines, 0, false)
}

/// Like [`match_head`], for patterns that go on from the line `start`.
pub(super) fn match_from(
    patterns: &[Pattern],
    lines: &Lines,
    start: usize,
    follows_gap: bool,
) -> Option<usize> {
    let mut runs = patterns.split(Pattern::is_gap);
    let mut end = start;
    if !follows_gap {
        let mut first = runs.next()?;
        // An empty value is an empty line, and the output has lost those at its end.
        while let [rest @ .., last] = first
            && start + first.len() > lines.len()
            && last.is_empty_value()
        {
            first = rest;
        }
        end += all_match(first, lines, start).then_some(first.len())?;
    }
    for run in runs {
        end = (find_run(run, lines, end)? + run.len()).min(lines.len());
    }
    Some(end)
}

/// The first line from `from` on at which all of `run` matches.
///
/// Where lines repeat, most of a run matches at every start. So each start first tries the pattern
/// and the line that failed last, which keeps that linear. Patterns overlap in what they match, so
/// the usual string searches do not apply.
fn find_run(run: &[Pattern], lines: &Lines, from: usize) -> Option<usize> {
    // Blank lines at the end of a run may be the trailing ones that were dropped.
    let blanks = run
        .iter()
        .rev()
        .take_while(|pattern| pattern.written.is_empty());
    let needed = run.len() - blanks.count();
    let mut failed_pattern = 0;
    let mut failed_line = 0;
    for start in from..=lines.len().checked_sub(needed)? {
        let length = run.len().min(lines.len() - start);
        let fails =
            |offset: usize| offset < length && !run[offset].matches(lines.at(start + offset));
        if fails(failed_pattern) || failed_line >= start && fails(failed_line - start) {
            continue;
        }
        let Some(offset) = (0..length).find(|&offset| fails(offset)) else {
            return Some(start);
        };
        failed_pattern = offset;
        failed_line = start + offset;
    }
    None
}

/// How many commentary lines stand where the output has the same kind of line.
pub(crate) fn compared_commentary<'a>(
    commentary: &[Pattern],
    rest: impl Iterator<Item = OutputLine<'a>>,
    rules: &Rules,
) -> usize {
    let mut compared = 0;
    for (index, (pattern, line)) in commentary.iter().zip(rest).enumerate() {
        let mark = pattern.comment_mark();
        if mark.is_some() && mark == rules.comment_mark(&line.shown()) {
            compared = index + 1;
        } else if !(pattern.is_blank() && line.is_blank()) {
            break;
        }
    }
    compared
}
