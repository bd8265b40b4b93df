//! Recorded calls to the text of a `.mocks` file.

use std::collections::BTreeSet;

use super::redact::Redactor;
use super::rules::{self, OutputLine, Rule};
use crate::sandbox::shim::log::{Call, Transcript};
use crate::syntax::{session, wildcard};

fn rule(call: &Call, transcript: &Transcript, masks: &Redactor, workdir: &[u8]) -> Rule {
    let mut output = Vec::new();
    for (to_stderr, bytes) in &transcript.output {
        for line in masks
            .without_secrets(bytes)
            .split_inclusive(|byte| *byte == b'\n')
        {
            let text = line.strip_suffix(b"\n").unwrap_or(line);
            let pieces = if workdir.len() > 1 {
                wildcard::split(text, workdir)
            } else {
                vec![text]
            };
            let pieces = pieces.into_iter().map(<[u8]>::to_vec).collect();
            output.push(OutputLine {
                to_stderr: *to_stderr,
                pieces,
                newline: text.len() < line.len(),
            });
        }
    }
    let arguments = call
        .arguments
        .iter()
        .map(|argument| masks.word(argument, &[]))
        .collect();
    Rule {
        name: call.name.clone(),
        arguments,
        output,
        status: transcript.status,
    }
}

pub fn rules(calls: &[(Call, Transcript)], masks: &Redactor, workdir: &[u8]) -> Vec<Rule> {
    let mut rules: Vec<_> = calls
        .iter()
        .map(|(call, transcript)| rule(call, transcript, masks, workdir))
        .collect();
    // The first rule that matches answers, so one with dots must not come before one that it would shadow.
    let wildcards = |rule: &Rule| {
        rule.arguments
            .iter()
            .filter(|word| word.literal().is_none())
            .count()
    };
    rules.sort_by_cached_key(|rule| {
        (
            rule.name.clone(),
            wildcards(rule),
            wildcards(rule).min(1) * (usize::MAX - rule.pattern().len()),
        )
    });
    rules
}

/// The `old` file with `new` instead of the rules for `replaced`. The other rules keep their text and comments.
pub fn merged(old: &str, replaced: &BTreeSet<&str>, new: &[Rule]) -> String {
    let lines: Vec<_> = old.lines().collect();
    let rules = rules::parse(old).unwrap_or_default();
    let comments_before = |line: usize| {
        lines[..line]
            .iter()
            .rev()
            .take_while(|it| session::is_commentary(it))
            .count()
    };
    let start_of = |index: usize| {
        rules
            .get(index)
            .map_or(lines.len(), |(line, _)| line - comments_before(*line))
    };
    let mut text = rules::header();
    for (index, (line, rule)) in rules.iter().enumerate() {
        let end = if replaced.contains(rule.name.as_str()) {
            *line
        } else {
            start_of(index + 1)
        };
        let kept = lines[start_of(index)..end]
            .iter()
            .filter(|line| !line.starts_with(rules::FORMAT_HEADER));
        let kept = kept.copied().collect::<Vec<_>>().join("\n");
        if !kept.trim().is_empty() {
            text += &format!("\n{}\n", kept.trim_matches('\n'));
        }
    }
    new.iter()
        .fold(text, |text, rule| text + "\n" + &rule.render())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_other_rules_and_comments() {
        let old = format!(
            "{}\n# mine\n$ aws  's3'\nok\n\n$ git a\nold\n\n$ curl\n[3]\n",
            rules::header()
        );
        let new = rules::parse("$ git b\nnew\n").unwrap().remove(0).1;
        let expected = format!(
            "{}\n# mine\n$ aws  's3'\nok\n\n$ curl\n[3]\n\n$ git b\nnew\n",
            rules::header()
        );
        assert_eq!(merged(&old, &["git"].into(), &[new]), expected);
    }
}
