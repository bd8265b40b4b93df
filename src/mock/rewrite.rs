//! The new text of a `.mocks` file: the old one, with what was recorded now.
//!
//! Only the rules of commands that a case called are replaced. Others keep their text and comments,
//! because they may belong to a block or a case that did not run this time.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::parse::{self, CASE, END, HEADER, PlacedRule};
use super::{CaseRecording, Format, Recorded, Rule};
use crate::syntax::escape;
use crate::syntax::prompt::Prompts;

pub(crate) struct Rewritten {
    pub text: String,
    /// The stored files that the text refers to.
    pub digests: BTreeSet<String>,
}

/// A stretch of the new file.
enum Passage<'a> {
    Comments(String),
    Old(&'a PlacedRule),
    New(&'a Rule),
}

/// What one case called in this run.
#[derive(Default)]
struct Called<'a> {
    names: HashSet<&'a str>,
    patterns: HashSet<String>,
    ran_to_end: bool,
}

impl<'a> Called<'a> {
    fn of(recorded: &'a Recorded) -> Self {
        Self {
            names: recorded
                .rules
                .iter()
                .map(|rule| rule.name.as_str())
                .collect(),
            patterns: recorded.rules.iter().map(Rule::pattern).collect(),
            ran_to_end: recorded.ran_to_end,
        }
    }
}

/// `cases` are those that ran, and `planned` names all that the document has.
pub(crate) fn rewrite(old: &str, cases: &[CaseRecording], planned: &[String]) -> Rewritten {
    let entries = parse::rules(old).unwrap_or_default();
    let lines: Vec<_> = old.lines().collect();
    let mut sections = sections(&entries, &lines, cases, planned);
    sections.retain(|_, parts| !parts.is_empty());
    let rules = || sections.values().flatten().filter_map(Passage::rule);
    let keeps_format = Format::of(old) == Ok(Format::Three);
    let mut text = format!("{HEADER}{}\n", Format::Three as u8);
    for (case, parts) in &sections {
        if let Some(case) = case {
            text += &format!("\n{CASE}{}\n", escape::encode(case.as_bytes()));
        }
        let mut follows_comments = false;
        for part in parts {
            if !follows_comments {
                text.push('\n');
            }
            follows_comments = matches!(part, Passage::Comments(_));
            match part {
                Passage::Comments(comments) => text += &format!("{comments}\n"),
                Passage::Old(entry) if keeps_format => {
                    text += &(lines[entry.line..entry.end].join("\n") + "\n");
                }
                Passage::Old(entry) => parse::write(&entry.rule, &mut text),
                Passage::New(rule) => parse::write(rule, &mut text),
            }
        }
    }
    text += &format!("\n{END}\n");
    let digests = rules()
        .flat_map(|rule| rule.effects.digests())
        .map(str::to_owned)
        .collect();
    Rewritten { text, digests }
}

fn sections<'a>(
    entries: &'a [PlacedRule],
    lines: &[&str],
    cases: &'a [CaseRecording],
    planned: &[String],
) -> BTreeMap<Option<&'a str>, Vec<Passage<'a>>> {
    let called = called_by_section(cases, planned);
    let planned: HashSet<_> = planned.iter().map(String::as_str).collect();
    let mut sections: BTreeMap<_, Vec<_>> = BTreeMap::new();
    let mut unreached = Vec::new();
    for entry in entries {
        let case = entry.case.as_deref();
        if !planned.is_empty() && case.is_some_and(|case| !planned.contains(case)) {
            continue;
        }
        let parts = sections.entry(case).or_default();
        if let Some(comments) = comments_above(lines, entry.line) {
            parts.push(Passage::Comments(comments));
        }
        match called.get(&case) {
            Some(called) if called.names.contains(entry.rule.name.as_str()) => {
                if !called.ran_to_end && !called.patterns.contains(&entry.rule.pattern()) {
                    unreached.push(entry);
                }
            }
            _ => parts.push(Passage::Old(entry)),
        }
    }
    for case in cases {
        let parts = sections.entry(case.case.as_deref()).or_default();
        parts.extend(case.recorded.rules.iter().map(Passage::New));
    }
    for entry in unreached {
        sections
            .entry(entry.case.as_deref())
            .or_default()
            .push(Passage::Old(entry));
    }
    sections
}

fn called_by_section<'a>(
    cases: &'a [CaseRecording],
    planned: &[String],
) -> BTreeMap<Option<&'a str>, Called<'a>> {
    let mut called = BTreeMap::new();
    for case in cases {
        called.insert(case.case.as_deref(), Called::of(&case.recorded));
    }
    // Rules from before the document had cases serve them all, until each has its own.
    let is_done = |name: &String| {
        called
            .get(&Some(name.as_str()))
            .is_some_and(|case| case.ran_to_end)
    };
    if !planned.is_empty() && planned.iter().all(is_done) {
        let all = Called {
            names: called
                .values()
                .flat_map(|case| &case.names)
                .copied()
                .collect(),
            ran_to_end: true,
            ..Called::default()
        };
        called.entry(None).or_insert(all);
    }
    called
}

fn comments_above(lines: &[&str], line: usize) -> Option<String> {
    let prompts = Prompts::default();
    let is_comment = |text: &&str| prompts.is_commentary(text) && !text.starts_with(HEADER);
    let start = lines[..line]
        .iter()
        .rposition(|text| !is_comment(text))
        .map_or(0, |last| last + 1);
    let comments = lines[start..line].join("\n");
    (!comments.trim().is_empty()).then(|| comments.trim_matches('\n').to_owned())
}

impl<'a> Passage<'a> {
    fn rule(&self) -> Option<&'a Rule> {
        match self {
            Self::Comments(_) => None,
            Self::Old(entry) => Some(&entry.rule),
            Self::New(rule) => Some(rule),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn recorded(case: Option<&str>, rules: &str, ran_to_end: bool) -> CaseRecording {
        let entries = parse::section(rules, Format::Three).unwrap();
        CaseRecording {
            case: case.map(str::to_owned),
            recorded: Recorded {
                rules: entries.into_iter().map(|entry| entry.rule).collect(),
                ran_to_end,
                ..Recorded::default()
            },
        }
    }

    #[test]
    fn keeps_other_rules_and_comments() {
        let old =
            format!("{HEADER}3\n\n# mine\n$ aws  's3'\nok\n\n$ git a\nold\n\n$ curl\n[3]\n@ end");
        let new = rewrite(&old, &[recorded(None, "$ git b\nnew\n", true)], &[]).text;
        assert_eq!(
            new,
            format!(
                "{HEADER}3\n\n# mine\n$ aws  's3'\nok\n\n$ curl\n[3]\n\n$ git b\nnew\n\n@ end\n"
            )
        );
    }

    #[test]
    fn keeps_what_an_early_stop_did_not_reach() {
        let new = rewrite(
            "$ git a\nold\n$ git b\nold\n",
            &[recorded(None, "$ git a\nnew\n", false)],
            &[],
        )
        .text;
        assert_eq!(
            new,
            format!("{HEADER}3\n\n$ git a\nnew\n\n$ git b\nold\n\n@ end\n")
        );
    }

    #[test]
    fn keeps_cases_that_did_not_run_and_drops_those_that_are_gone() {
        let old = format!(
            "{HEADER}3\n$ a\n0\n@ case gone\n$ a\n@ case x\n$ a\n1\n@ case y\n$ a\n2\n@ end\n"
        );
        let planned = ["x".to_owned(), "y".to_owned()];
        let x = recorded(Some("x"), "$ a\n3\n", true);
        let some = rewrite(&old, std::slice::from_ref(&x), &planned).text;
        assert_eq!(
            some,
            format!("{HEADER}3\n\n$ a\n0\n\n@ case x\n\n$ a\n3\n\n@ case y\n\n$ a\n2\n\n@ end\n")
        );
        let all = rewrite(&old, &[x, recorded(Some("y"), "$ a\n4\n", true)], &planned).text;
        assert_eq!(
            all,
            format!("{HEADER}3\n\n@ case x\n\n$ a\n3\n\n@ case y\n\n$ a\n4\n\n@ end\n")
        );
    }
}
