//! Seeded property tests: the matcher against a slow one that is plainly right, and rewrites
//! against the matcher. `PROPERTY_SEED=N` tries other cases.

use proptest::prelude::*;
use proptest::sample::select;
use regex::Regex;

use super::tests::passes;
use super::{Actual, Claim, Destination, Expected, LineOrigin, Mode, Rules, Tolerances, Verdict};
use crate::fuzz::seeded::for_all;

const GAP: &str = "...";

fn fits(pattern: &str, line: &str) -> bool {
    match pattern.split_once(GAP) {
        None => pattern == line,
        Some((start, rest)) => line
            .strip_prefix(start)
            .is_some_and(|after| (0..=after.len()).any(|at| fits(rest, &after[at..]))),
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

fn matches(rules: &Rules, patterns: &[&str], lines: &[&str]) -> bool {
    Expected::new(&joined(patterns), rules).check(joined(lines).as_bytes()) != Verdict::Mismatch
}

#[test]
fn gaps_match_just_what_backtracking_would() {
    let cases = (
        lines_of(&["a", "b", "a...", "...b", "a...a", GAP, GAP]),
        lines_of(&["a", "b", "ab", "aa"]),
    );
    for_all(5000, cases, |(patterns, lines)| {
        assert_eq!(
            matches(&Rules::new(Mode::Exact), &patterns, &lines),
            in_order(&patterns, &lines)
        );
        let open_ended = [&patterns[..], &[GAP]].concat();
        assert_eq!(
            matches(&Rules::new(Mode::Head), &patterns, &lines),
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
        5000,
        (
            lines_of(&["a", "a...", "...b", "...a"]),
            lines_of(&["a", "ab", "ba"]),
        ),
        |(patterns, lines)| {
            assert_eq!(
                matches(&rules, &patterns, &lines),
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
                matches(&Rules::new(Mode::Exact), &[&pattern], &[&line]),
                regex.is_match(&line)
            );
        },
    );
}

/// Text that means something to a pattern, to a session or to a terminal.
const TRAPS: [&str; 24] = [
    "a",
    "b",
    " ",
    "\t",
    "é",
    "\u{a0}",
    "$ ",
    "> ",
    "# ",
    "[1]",
    "\\",
    "...",
    ".",
    "*",
    "?",
    ".*",
    " (re)",
    " (glob)",
    " (esc)",
    " (no-eol)",
    "^C",
    "<me>",
    "\x01",
    "\x1b[1m",
];

fn tricky_lines() -> impl Strategy<Value = Vec<String>> {
    let line = prop::collection::vec(select(&TRAPS[..]), 0..4).prop_map(|traps| traps.concat());
    prop::collection::vec(line, 0..6)
}

fn any_rules() -> impl Strategy<Value = Rules> {
    let mut bases = Vec::from([Mode::Head, Mode::Exact, Mode::Shown].map(Rules::new));
    bases.push(Rules::cram());
    (select(bases), 0..6).prop_map(|(mut rules, variant)| {
        match variant {
            0 => rules.unordered = true,
            1 => rules.raw = true,
            2 => rules.tolerances = Tolerances::all(),
            3 => rules.replacements.push("<me>=b".parse().unwrap()),
            _ => {}
        }
        rules
    })
}

fn joined<T: AsRef<str>>(lines: &[T]) -> String {
    lines
        .iter()
        .flat_map(|line| [line.as_ref(), "\n"])
        .collect()
}

fn rewritten(old: &str, output: &str, rules: &Rules) -> Vec<super::NewLine> {
    let actual = Actual::new(output.as_bytes(), 0);
    let new = Claim::new(old, rules).rewrite(&actual, &Destination::default());
    new.unwrap()
}

#[test]
fn any_rewrite_matches_and_keeps_old_lines_as_they_were() {
    let cases = (any_rules(), tricky_lines(), tricky_lines());
    for_all(5000, cases, |(rules, old, output)| {
        let output = joined(&output);
        let new = rewritten(&joined(&old), &output, &rules);
        for line in &new {
            if let LineOrigin::Kept(number) = line.origin {
                assert_eq!(line.text.trim_end(), old[number].trim_end());
            }
        }
        let texts: Vec<_> = new.iter().map(|line| &line.text).collect();
        assert!(passes(&rules, &joined(&texts), &output), "{texts:?}");
    });
}

#[test]
fn after_a_rewrite_a_change_to_any_written_line_fails() {
    for_all(2000, (any_rules(), tricky_lines()), |(mut rules, lines)| {
        if rules.mode == Mode::Head {
            rules.mode = Mode::Exact;
        }
        let new = rewritten("old\n", &joined(&lines), &rules);
        let texts: Vec<_> = new.iter().map(|line| &line.text).collect();
        if texts.is_empty() {
            return;
        }
        for (index, line) in lines.iter().enumerate() {
            let inside = line.replacen("...", "FAILED", 1).replacen('*', "FAILED", 1);
            for changed in [format!("FAILED{line}"), format!("{line}FAILED"), inside] {
                let mut output = lines.clone();
                output[index] = changed;
                let has_passed = passes(&rules, &joined(&texts), &joined(&output));
                assert_eq!(has_passed, output == lines, "{texts:?} {output:?}");
            }
        }
    });
}
