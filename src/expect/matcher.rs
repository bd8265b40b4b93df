//! Whether output matches.

use super::pattern::Pattern;
use super::screen::{self, Line};
use super::{Expected, Mode, Verdict, output_lines, unordered};

pub fn check(expected: &Expected, output: &[u8]) -> Verdict {
    let rules = expected.rules;
    if output == expected.text.as_bytes() {
        return Verdict::Whole;
    }
    if rules.mode == Mode::Verbatim {
        return by_characters(expected.text, output);
    }
    if expected.text.is_empty() && expected.commentary.is_empty() {
        let is_silent =
            screen::split_lines(output).all(|line| !rules.raw && Line(line).shown().is_empty());
        return judge(Some(is_silent), rules.mode);
    }
    let lines = output_lines(output, rules);
    let patterns = expected.patterns(expected.text);
    let commentary = expected.patterns(expected.commentary);
    if rules.unordered {
        return judge(
            unordered::covers_all(patterns, commentary, &lines, rules.mode),
            rules.mode,
        );
    }
    let Some(end) = match_head(&patterns, &lines) else {
        return match (rules.mode, by_characters(expected.text, output)) {
            (Mode::Prefix, Verdict::Mismatch) if !rules.raw => {
                by_characters(expected.text, &screen::shown(output))
            }
            (Mode::Prefix, verdict) => verdict,
            _ => Verdict::Mismatch,
        };
    };
    if patterns.last().is_some_and(Pattern::is_gap) {
        return Verdict::Whole;
    }
    let compared = compared_commentary(&commentary, &lines[end..]);
    let agrees = commentary
        .iter()
        .zip(&lines[end..])
        .take(compared)
        .all(|(pattern, line)| pattern.matches(*line));
    // After a gap, the last lines may also stand at the very end, with or without the commentary.
    let last_gap = patterns.iter().rposition(Pattern::is_gap);
    let reaches_end = |gap: usize| {
        (0..=commentary.len()).any(|used| {
            let tail = patterns[gap + 1..].iter().chain(&commentary[..used]);
            let start = lines.len().checked_sub(patterns.len() - gap - 1 + used);
            start.is_some_and(|start| {
                start + patterns.len() - gap > end && all_match(tail, &lines[start..])
            })
        })
    };
    let is_whole = agrees && end + compared == lines.len() || last_gap.is_some_and(reaches_end);
    judge((agrees || is_whole).then_some(is_whole), rules.mode)
}

fn judge(is_whole: Option<bool>, mode: Mode) -> Verdict {
    match is_whole {
        Some(true) => Verdict::Whole,
        Some(false) if mode != Mode::Exact => Verdict::Partial,
        _ => Verdict::Mismatch,
    }
}

fn by_characters(expected: &str, output: &[u8]) -> Verdict {
    let rest = output
        .trim_ascii()
        .strip_prefix(expected.trim_ascii().as_bytes());
    judge(rest.map(<[u8]>::is_empty), Mode::Prefix)
}

fn all_match<'a>(patterns: impl IntoIterator<Item = &'a Pattern<'a>>, lines: &[Line]) -> bool {
    let mut lines = lines.iter();
    patterns
        .into_iter()
        .all(|pattern| lines.next().is_some_and(|line| pattern.matches(*line)))
}

/// The fewest leading lines that the patterns match. Placing each run between gaps as early as
/// possible loses no match, so nothing is ever tried twice.
pub fn match_head(patterns: &[Pattern], lines: &[Line]) -> Option<usize> {
    let mut runs = patterns.split(Pattern::is_gap);
    let first = runs.next().filter(|run| all_match(*run, lines))?;
    let mut end = first.len();
    for run in runs {
        // Blank lines before a last gap may be the trailing ones that were dropped.
        let blanks = run
            .iter()
            .rev()
            .take_while(|pattern| pattern.written.is_empty())
            .count();
        let fits = |start: &usize| {
            let rest = &lines[*start..];
            all_match(
                &run[..rest.len().clamp(run.len() - blanks, run.len())],
                rest,
            )
        };
        end = ((end..=lines.len()).find(fits)? + run.len()).min(lines.len());
    }
    Some(end)
}

/// How many commentary lines stand where the output has the same kind of line.
pub fn compared_commentary(commentary: &[Pattern], rest: &[Line]) -> usize {
    let is_comment = |(pattern, line): &(&Pattern, &Line)| {
        pattern.written.starts_with('#') && line.shown().starts_with(b"#")
    };
    let is_blank = |(pattern, line): &(&Pattern, &Line)| {
        pattern.written.trim().is_empty() && line.shown().is_empty()
    };
    let alike: Vec<_> = commentary
        .iter()
        .zip(rest)
        .take_while(|pair| is_comment(pair) || is_blank(pair))
        .collect();
    alike
        .iter()
        .rposition(is_comment)
        .map_or(0, |last| last + 1)
}
