//! Recorded calls to the text of a `.mocks` file.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};

use bstr::ByteSlice;

use super::parse::{self, FORMAT_HEADER, FORMAT_VERSION};
use super::{OutputLine, Redactor, Rule, Stream};
use crate::syntax::prompt::Prompts;

/// What a real command did.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Transcript {
    pub status: u8,
    pub output: Vec<(Stream, Vec<u8>)>,
    /// Those of the command's own environment.
    pub secrets: Vec<Vec<u8>>,
}

#[derive(Debug, Clone)]
pub struct RecordedCall {
    pub name: String,
    pub arguments: Vec<Vec<u8>>,
    pub transcript: Transcript,
}

/// What one shell recorded, as rules without secrets.
#[derive(Debug, Clone, Default)]
pub struct Recorded {
    rules: Vec<Rule>,
    ran_to_end: bool,
}

#[derive(Debug, Clone)]
pub struct CaseRecording {
    pub case: Option<String>,
    pub recorded: Recorded,
}

impl Recorded {
    pub fn new(
        calls: &[RecordedCall],
        redactor: &Redactor,
        workdir: &[u8],
        ran_to_end: bool,
    ) -> Self {
        let mut rules: Vec<_> = calls
            .iter()
            .map(|call| rule(call, redactor, workdir))
            .collect();
        // The first rule that matches answers, so one with dots must not come before one that it would shadow.
        rules.sort_by_cached_key(|rule| {
            let wildcards = rule
                .arguments
                .iter()
                .filter(|word| word.literal().is_none())
                .count();
            let length = if wildcards > 0 {
                rule.pattern().len()
            } else {
                0
            };
            (rule.name.clone(), wildcards, Reverse(length))
        });
        Self { rules, ran_to_end }
    }

    pub fn call_count(&self) -> usize {
        self.rules.len()
    }
}

fn rule(call: &RecordedCall, redactor: &Redactor, workdir: &[u8]) -> Rule {
    let mut output = Vec::new();
    for (stream, bytes) in &call.transcript.output {
        for line in redactor.without_secrets(bytes).lines_with_terminator() {
            let text = line.strip_suffix(b"\n").unwrap_or(line);
            let pieces = if workdir.len() > 1 {
                text.split_str(workdir).map(<[u8]>::to_vec).collect()
            } else {
                vec![text.to_vec()]
            };
            output.push(OutputLine {
                stream: *stream,
                pieces,
                newline: text.len() < line.len(),
            });
        }
    }
    let arguments = call.arguments.iter();
    Rule {
        name: call.name.clone(),
        arguments: arguments
            .map(|argument| redactor.word(argument, &[]))
            .collect(),
        output,
        status: call.transcript.status,
    }
}

/// The `old` file with new rules for the commands that were called. The others keep their text and comments,
/// because they may belong to a block that was skipped this time.
pub fn rewrite(old: &str, cases: &[CaseRecording]) -> String {
    let old_rules = parse::rules(old).unwrap_or_default();
    let mut new: Vec<_> = cases.iter().flat_map(|case| &case.recorded.rules).collect();
    let replaced: BTreeSet<_> = new.iter().map(|rule| rule.name.as_str()).collect();
    if !cases.iter().all(|case| case.recorded.ran_to_end) {
        let reached: HashSet<_> = new.iter().map(|rule| rule.pattern()).collect();
        for (_, rule) in &old_rules {
            if replaced.contains(rule.name.as_str()) && !reached.contains(&rule.pattern()) {
                new.push(rule);
            }
        }
    }
    let lines: Vec<_> = old.lines().collect();
    let prompts = Prompts::default();
    let start_of_comments = |index: usize| match old_rules.get(index) {
        Some((line, _)) => lines[..*line]
            .iter()
            .rposition(|line| !prompts.is_commentary(line))
            .map_or(0, |last| last + 1),
        None => lines.len(),
    };
    let mut text = format!("{FORMAT_HEADER}{FORMAT_VERSION}\n");
    for (index, (line, rule)) in old_rules.iter().enumerate() {
        let is_replaced = replaced.contains(rule.name.as_str());
        let end = if is_replaced {
            *line
        } else {
            start_of_comments(index + 1)
        };
        let mut kept = lines[start_of_comments(index)..end].to_vec();
        kept.retain(|line| !line.starts_with(FORMAT_HEADER));
        let kept = kept.join("\n");
        if !kept.trim().is_empty() {
            text += &format!("\n{}\n", kept.trim_matches('\n'));
        }
    }
    for rule in new {
        text += &format!("\n{}", parse::render(rule));
    }
    text
}
