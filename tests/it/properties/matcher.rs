//! The matcher against a slow one that is plainly right.

use proptest::prelude::*;
use proptest::sample::select;
use regex::Regex;
use shimdoc::expect::{Expected, Mode, Rules, Verdict};

use super::for_all;

const GAP: &str = "...";

fn fits(pattern: &str, line: &str) -> bool {
    match pattern.split_once(GAP) {
        None => pattern == line,
        Some((start, rest)) => line
            .strip_prefix(start)
            .is_some_and(|it| (0..=it.len()).any(|at| fits(rest, &it[at..]))),
    }
}

fn in_order(patterns: &[&str], lines: &[&str]) -> bool {
    match (patterns, lines) {
        ([], _) => lines.is_empty(),
        ([GAP, rest @ ..], _) => (0..=lines.len()).any(|skipped| in_order(rest, &lines[skipped..])),
        ([pattern, patterns @ ..], [line, lines @ ..]) => {
            fits(pattern, line) && in_order(patterns, lines)
        }
        (_, []) => false,
    }
}

fn in_any_order(patterns: &[&str], lines: &[&str]) -> bool {
    let Some((pattern, patterns)) = patterns.split_first() else {
        return lines.is_empty();
    };
    (0..lines.len()).any(|at| {
        fits(pattern, lines[at])
            && in_any_order(patterns, &[&lines[..at], &lines[at + 1..]].concat())
    })
}

fn lines_of(choices: &'static [&'static str]) -> impl Strategy<Value = Vec<&'static str>> {
    prop::collection::vec(select(choices), 0..6)
}

fn passes(rules: &Rules, patterns: &[&str], lines: &[&str]) -> bool {
    let text = |lines: &[&str]| {
        lines
            .iter()
            .flat_map(|line| [line, "\n"])
            .collect::<String>()
    };
    Expected::new(&text(patterns), rules).check(text(lines).as_bytes()) != Verdict::Mismatch
}

#[test]
fn gaps_match_just_what_backtracking_would() {
    let cases = (
        lines_of(&["a", "b", "a...", "...b", "a...a", GAP, GAP]),
        lines_of(&["a", "b", "ab", "aa"]),
    );
    for_all(20_000, cases, |(patterns, lines)| {
        assert_eq!(
            passes(&Rules::new(Mode::Exact), &patterns, &lines),
            in_order(&patterns, &lines)
        );
        let open_ended = [&patterns[..], &[GAP]].concat();
        assert_eq!(
            passes(&Rules::new(Mode::Head), &patterns, &lines),
            in_order(&open_ended, &lines)
        );
    });
}

#[test]
fn unordered_lines_match_just_if_some_order_does() {
    let rules = Rules {
        unordered: true,
        ..Rules::new(Mode::Exact)
    };
    for_all(
        20_000,
        (
            lines_of(&["a", "a...", "...b", "...a"]),
            lines_of(&["a", "ab", "ba"]),
        ),
        |(patterns, lines)| {
            assert_eq!(
                passes(&rules, &patterns, &lines),
                in_any_order(&patterns, &lines)
            );
        },
    );
}

#[test]
fn dots_inside_a_line_are_any_text() {
    for_all(
        500,
        ("x(a|b|\\.\\.\\.){0,6}", "x[ab]{0,6}"),
        |(pattern, line)| {
            let regex = Regex::new(&format!("^{}$", pattern.replace(GAP, ".*"))).unwrap();
            assert_eq!(
                passes(&Rules::new(Mode::Exact), &[&pattern], &[&line]),
                regex.is_match(&line)
            );
        },
    );
}
