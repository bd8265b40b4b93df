//! Turns a log entry that fails the test into a finding, with what a report needs to explain it.

use super::{CallFinding, CallHistory, FailedCall, Reason, Unmatched, Violation};
use crate::diagnostic::suggestion::nearest;
use crate::mock::dots::Judge;
use crate::mock::{Mock, MockBody, Rule};
use crate::os::path::real;
use crate::sandbox::Policy;
use crate::sandbox::shim::log::{Call, CallOutcome, Fault, RuleId};

/// Comparing two texts takes quadratic time.
const COMPARED_CHARACTERS: usize = 300;
const COMMENT_MARKS: [&str; 3] = ["<!--", "-->", "--!>"];

pub(crate) struct Explainer<'a> {
    pub history: &'a CallHistory,
    pub policy: &'a Policy,
}

impl Explainer<'_> {
    pub(crate) fn finding(&self, outcome: &CallOutcome, call: &Call) -> Option<CallFinding> {
        match outcome {
            CallOutcome::Refused | CallOutcome::NotInstalled => Some(CallFinding::Violation(
                Box::new(self.violation(outcome, call)),
            )),
            CallOutcome::Unmatched => Some(CallFinding::Unmatched(Box::new(self.unmatched(call)))),
            CallOutcome::Failed(fault) => {
                Some(CallFinding::Failed(Box::new(self.failed(fault, call))))
            }
            CallOutcome::Answered(id) => {
                Some(CallFinding::Failed(Box::new(self.misfit(*id, call)?)))
            }
            _ => None,
        }
    }

    /// Only here are the shell's variables known, so a rule answers first and is checked afterwards.
    fn misfit(&self, id: RuleId, call: &Call) -> Option<FailedCall> {
        let rules = self.history.mock(id.mock)?.rules();
        let rule = rules.get(id.index)?;
        let redactor = self.history.redactor();
        let judge = Judge { redactor, real };
        let (index, dots) = judge.misfit(rule, &call.arguments)?;
        // Calls that run side by side take their turns in any order.
        let is_alike = |other: &&Rule| {
            (&other.arguments, &other.output, other.status)
                == (&rule.arguments, &rule.output, rule.status)
                && other.effects.changes == rule.effects.changes
        };
        let mut others = rules.iter().filter(is_alike);
        if others.any(|other| judge.misfit(other, &call.arguments).is_none()) {
            return None;
        }
        let recorded = format!(
            "{}, with {} for the dots",
            rule.arguments[index].quoted(),
            dots.join(" and ")
        );
        let help = format!(
            "if that is meant, record it again, with --record {}, or delete the rule's `@ dots` line",
            call.name
        );
        Some(FailedCall {
            title: "an argument is not what the recorded call had there".into(),
            notes: vec![
                ("call", self.shown(call)),
                ("recorded", recorded),
                ("help", help),
            ],
            test: call.test.clone(),
        })
    }

    fn shown(&self, call: &Call) -> String {
        self.history
            .redactor()
            .masked_call(&call.name, &call.arguments)
    }

    /// A rule's first line that can be pasted into a comment.
    fn rule_for(&self, call: &Call) -> String {
        let mut redactor = self.history.redactor().clone();
        redactor.masker.learn(&call.arguments.join(&b' '));
        let marks = COMMENT_MARKS.map(str::as_bytes);
        let rule = Rule {
            name: call.name.clone(),
            arguments: call
                .arguments
                .iter()
                .map(|argument| redactor.word(argument, &marks).0)
                .collect(),
            ..Rule::default()
        };
        rule.pattern()
    }

    fn violation(&self, outcome: &CallOutcome, call: &Call) -> Violation {
        let replaces = |mock: &Mock| !matches!(mock.body, MockBody::Spy | MockBody::Record);
        // What an override leaves to a spy is refused like any call of the real command.
        let lowest = self.history.mocks_of(&call.name).last();
        let is_mocked = lowest.is_some_and(replaces);
        let reason = if is_mocked {
            Reason::BypassedMock
        } else if self.policy.denied.contains(&call.name) {
            Reason::Denied
        } else if *outcome == CallOutcome::NotInstalled {
            Reason::NotInstalled
        } else {
            Reason::NotAllowed
        };
        let others = self
            .history
            .uncalled_names()
            .filter(|name| **name != call.name);
        Violation {
            name: call.name.clone(),
            call: self.shown(call),
            caller: call.caller.clone(),
            path: call.path.clone(),
            reason,
            test: call.test.clone(),
            rule: self.rule_for(call),
            similar_mock: nearest(&call.name, others).cloned(),
            is_missing: !is_mocked && call.path.is_none() && !self.policy.is_installed(&call.name),
        }
    }

    fn unmatched(&self, call: &Call) -> Unmatched {
        let shown = self.shown(call);
        let start = |text: &str| text.chars().take(COMPARED_CHARACTERS).collect::<String>();
        let patterns = self
            .history
            .mocks_of(&call.name)
            .flat_map(Mock::rules)
            .map(Rule::pattern);
        Unmatched {
            nearest: patterns
                .min_by_key(|pattern| strsim::levenshtein(&start(pattern), &start(&shown))),
            rule: self.rule_for(call),
            call: shown,
            test: call.test.clone(),
            caller: call.caller.clone(),
            is_replay: self
                .history
                .mocks_of(&call.name)
                .any(|mock| mock.is_recording),
        }
    }

    fn failed(&self, fault: &Fault, call: &Call) -> FailedCall {
        let mut notes = vec![("call", self.shown(call))];
        match fault {
            Fault::Script { rule, output, .. } => {
                if let Some(rule) = self.rule_with_place(*rule) {
                    notes.push(("rule", rule));
                }
                for line in output {
                    notes.push(("it printed", line.clone()));
                }
            }
            Fault::Input {
                recorded, actual, ..
            } => {
                let shown =
                    |line: &Option<String>| line.clone().unwrap_or("(the end of the input)".into());
                notes.push(("recorded", shown(recorded)));
                notes.push(("now", shown(actual)));
                notes.push((
                    "help",
                    format!(
                        "if that is meant, record it again, with --record {}",
                        call.name
                    ),
                ));
            }
            Fault::Recursion => notes.push((
                "help",
                "a script calls the mock, not the real command of its name".into(),
            )),
            Fault::Unreadable { .. } => {
                let help = "it hides its memory, or has changed its user; \
                            --sandbox-guard off lets it start programs unseen";
                notes = vec![("help", help.into())];
            }
            Fault::Replay { .. } | Fault::Record { .. } => {}
        }
        FailedCall {
            title: fault.to_string(),
            notes,
            test: call.test.clone(),
        }
    }

    fn rule_with_place(&self, id: RuleId) -> Option<String> {
        let mock = self.history.mock(id.mock)?;
        let rule = mock.rules().get(id.index)?;
        let script = rule.script.as_deref()?.replace('\n', " ");
        let place = mock
            .rule_lines
            .get(id.index)
            .map(|line| format!("   (line {line})"));
        Some(format!(
            "{} && {script}{}",
            rule.pattern(),
            place.unwrap_or_default()
        ))
    }
}
