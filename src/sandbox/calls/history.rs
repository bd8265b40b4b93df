//! What the call log means: the calls that fail a test, the calls of each mock, and what to record.

use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{CallFinding, Reason, Unmatched, Violation};
use crate::diagnostic::suggestion::nearest;
use crate::mock::recording::RecordedCall;
use crate::mock::{Mock, MockBody, Recorded, Redactor, Rule, Usage};
use crate::sandbox::Policy;
use crate::sandbox::shim::log::{Call, CallOutcome};
use crate::syntax::words::call_line;

/// A loop may make the same mistake without end.
const MOST_FINDINGS: usize = 10;
/// Comparing two texts takes quadratic time.
const COMPARED_CHARACTERS: usize = 300;
const COMMENT_MARKS: [&str; 3] = ["<!--", "-->", "--!>"];

/// A mock in force, and its calls since it was installed.
struct MockHistory {
    mock: Arc<Mock>,
    /// Each with its place among the calls of all mocks.
    calls: Vec<(usize, Vec<Vec<u8>>)>,
    /// Whether a `calls` directive has said what to expect, which may be nothing.
    is_asserted: bool,
}

#[derive(Default)]
pub struct CallHistory {
    workdir: PathBuf,
    redactor: Redactor,
    mocks: BTreeMap<String, MockHistory>,
    call_count: usize,
    recorded: Vec<RecordedCall>,
    report: CallReport,
}

/// What a document's calls came to, besides the findings.
#[derive(Debug, Clone, Default)]
pub struct CallReport {
    /// Each with its line.
    pub warnings: Vec<(usize, String)>,
    /// The commands that ran only because of the audit.
    pub audited: BTreeSet<String>,
    pub secrets: Vec<Vec<u8>>,
    pub recorded: Recorded,
    pub usage: Usage,
}

impl CallHistory {
    pub fn new(workdir: &Path, redactor: Redactor) -> Self {
        Self {
            workdir: workdir.to_owned(),
            redactor,
            ..Self::default()
        }
    }

    pub fn redactor(&self) -> &Redactor {
        &self.redactor
    }

    /// Gives each warning once.
    pub fn warn(&mut self, line: usize, text: String) {
        if !self.report.warnings.iter().any(|(_, known)| *known == text) {
            self.report.warnings.push((line, text));
        }
    }

    pub(super) fn open(&mut self, mock: &Arc<Mock>) {
        self.close(&mock.name);
        let history = MockHistory {
            mock: Arc::clone(mock),
            calls: Vec::new(),
            is_asserted: false,
        };
        self.mocks.insert(mock.name.clone(), history);
    }

    pub(super) fn close(&mut self, name: &str) {
        if let Some(history) = self.mocks.remove(name) {
            let was_called = history.is_asserted || !history.calls.is_empty();
            self.report.usage.add(&history.mock, was_called);
        }
    }

    /// The calls of these mocks in the order they came, each as its name and arguments.
    pub fn calls_of(&mut self, names: &[String]) -> Vec<Vec<Vec<u8>>> {
        let mut calls = BTreeMap::new();
        for name in names {
            let Some(history) = self.mocks.get_mut(name) else {
                continue;
            };
            history.is_asserted = true;
            for (place, arguments) in &history.calls {
                let mut words = vec![name.clone().into_bytes()];
                words.extend_from_slice(arguments);
                calls.insert(*place, words);
            }
        }
        calls.into_values().collect()
    }

    /// Ends a document, and starts afresh for the next one in the same shell.
    pub fn take_report(&mut self, ran_to_end: bool) -> CallReport {
        for (name, history) in std::mem::take(&mut self.mocks) {
            // After an early stop, it is no surprise that a mock was not called.
            if !ran_to_end {
                self.report.usage.add(&history.mock, true);
            }
            self.mocks.insert(name.clone(), history);
            self.close(&name);
        }
        let calls = std::mem::take(&mut self.recorded);
        let workdir = self.workdir.as_os_str().as_bytes();
        self.report.recorded = Recorded::new(&calls, &self.redactor, workdir, ran_to_end);
        self.report.secrets = self.redactor.secrets().to_vec();
        std::mem::take(&mut self.report)
    }

    /// Takes in new entries of the log, and returns those that fail the step at `line`.
    pub(super) fn enter(
        &mut self,
        entries: Vec<(CallOutcome, Call)>,
        policy: &Policy,
        line: usize,
    ) -> Vec<CallFinding> {
        let mut findings = Vec::new();
        for (outcome, call) in entries {
            if findings.len() < MOST_FINDINGS
                && let Some(finding) = self.finding(&outcome, &call, policy)
                && !findings.contains(&finding)
            {
                findings.push(finding);
            }
            self.note(outcome, call, line);
        }
        findings
    }

    fn note(&mut self, outcome: CallOutcome, call: Call, line: usize) {
        match outcome {
            CallOutcome::Seen | CallOutcome::Unmatched => {
                if let Some(history) = self.mocks.get_mut(&call.name) {
                    history.calls.push((self.call_count, call.arguments));
                    self.call_count += 1;
                }
            }
            CallOutcome::Recorded(transcript) => {
                self.redactor.add_secrets(&transcript.secrets);
                self.recorded.push(RecordedCall {
                    name: call.name,
                    arguments: call.arguments,
                    transcript,
                });
            }
            CallOutcome::Audited => {
                self.report.audited.insert(call.name);
            }
            CallOutcome::Unchecked => {
                let caller = call
                    .caller
                    .map_or("a program".to_owned(), |name| format!("`{name}`"));
                self.warn(
                    line,
                    format!("the guard could not read what {caller} ran, so that went unchecked"),
                );
            }
            CallOutcome::Refused | CallOutcome::NotInstalled => {}
        }
    }

    fn finding(&self, outcome: &CallOutcome, call: &Call, policy: &Policy) -> Option<CallFinding> {
        match outcome {
            CallOutcome::Refused | CallOutcome::NotInstalled => Some(CallFinding::Violation(
                Box::new(self.violation(outcome, call, policy)),
            )),
            CallOutcome::Unmatched => Some(CallFinding::Unmatched(Box::new(self.unmatched(call)))),
            _ => None,
        }
    }

    fn mock(&self, name: &str) -> Option<&Mock> {
        self.mocks.get(name).map(|history| &*history.mock)
    }

    fn shown(&self, call: &Call) -> String {
        let arguments = call.arguments.iter();
        let masked: Vec<_> = arguments
            .map(|argument| self.redactor.without_secrets(argument))
            .collect();
        call_line(&call.name, &masked)
    }

    /// A rule's first line that can be pasted into a comment.
    fn rule_for(&self, call: &Call) -> String {
        let arguments = call.arguments.iter();
        let rule = Rule {
            name: call.name.clone(),
            arguments: arguments
                .map(|argument| self.redactor.word(argument, &COMMENT_MARKS))
                .collect(),
            ..Rule::default()
        };
        rule.pattern()
    }

    fn violation(&self, outcome: &CallOutcome, call: &Call, policy: &Policy) -> Violation {
        let body = self.mock(&call.name).map(|mock| &mock.body);
        let is_mocked = matches!(
            body,
            Some(MockBody::Rules(_) | MockBody::Script(_) | MockBody::Executable(_))
        );
        let reason = if is_mocked {
            Reason::BypassedMock
        } else if policy.denied.contains(&call.name) {
            Reason::Denied
        } else if *outcome == CallOutcome::NotInstalled {
            Reason::NotInstalled
        } else {
            Reason::NotAllowed
        };
        let uncalled = self
            .mocks
            .iter()
            .filter(|(name, history)| **name != call.name && history.calls.is_empty())
            .map(|(name, _)| name);
        Violation {
            name: call.name.clone(),
            call: self.shown(call),
            caller: call.caller.clone(),
            path: call.path.clone(),
            reason,
            rule: self.rule_for(call),
            similar_mock: nearest(&call.name, uncalled).cloned(),
            is_missing: *outcome == CallOutcome::NotInstalled,
        }
    }

    fn unmatched(&self, call: &Call) -> Unmatched {
        let shown = self.shown(call);
        let start = |text: &str| text.chars().take(COMPARED_CHARACTERS).collect::<String>();
        let mock = self.mock(&call.name);
        let nearest = match mock.map(|mock| &mock.body) {
            Some(MockBody::Rules(rules)) => rules
                .iter()
                .map(Rule::pattern)
                .min_by_key(|pattern| strsim::levenshtein(&start(pattern), &start(&shown))),
            _ => None,
        };
        Unmatched {
            rule: self.rule_for(call),
            call: shown,
            caller: call.caller.clone(),
            nearest,
            is_replay: mock.is_some_and(|mock| mock.is_recording),
        }
    }
}
