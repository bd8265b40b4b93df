//! What a document's call log means: violations, the calls of each mock, and what to record.

use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::PathBuf;

use super::shim::Shims;
use super::shim::log::{Call, CallOutcome, Transcript};
use super::venue::Venue;
use crate::diagnostic::suggestion::nearest;
use crate::expect::{Expected, Rules, Verdict};
use crate::mock::recording;
use crate::mock::redact::{self, Redactor};
use crate::mock::rules::{MockBody, Rule};
use crate::os::text_file::{self, FileError};
use crate::plan::{Mock, Plan};
use crate::run::event::{Failure, Reason, Violation};
use crate::syntax::words::{self, call_line};

/// A loop may make the same mistake without end.
const MOST_PROBLEMS: usize = 10;

#[derive(Default)]
struct History {
    calls: Vec<Vec<Vec<u8>>>,
    /// The directive's line, while there is reason to expect a call.
    expects_call: Option<usize>,
    is_replay: bool,
}

#[derive(Default)]
pub struct CallHistory {
    pub warnings: Vec<(usize, String)>,
    pub audited: BTreeSet<String>,
    histories: BTreeMap<String, History>,
    recorded: Vec<(Call, Transcript)>,
    masks: Redactor,
}

#[derive(Debug, thiserror::Error)]
pub enum RecordError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error("{} changed during the run, so the new recording was not saved", .0.display())]
    Changed(PathBuf),
}

impl CallHistory {
    pub fn new(venue: &Venue) -> Self {
        let directories = venue
            .workspace
            .temporary_paths()
            .into_iter()
            .chain([venue.workspace.directory.clone()]);
        let temporary = venue
            .workspace
            .tmp()
            .unwrap_or_else(std::env::temp_dir)
            .components()
            .collect::<PathBuf>();
        let bytes = |path: PathBuf| path.into_os_string().into_vec();
        let mut masks = Redactor::new(directories.map(bytes).collect(), bytes(temporary));
        let own = venue
            .settings
            .env
            .iter()
            .map(|(name, value)| (name.into(), value.into()));
        masks.add_secrets(&redact::secrets(std::env::vars_os().chain(own)));
        Self {
            masks,
            ..Self::default()
        }
    }

    pub fn secrets(&self) -> &[Vec<u8>] {
        self.masks.secrets()
    }

    pub fn warn(&mut self, line: usize, text: String) {
        if !self.warnings.iter().any(|(_, known)| *known == text) {
            self.warnings.push((line, text));
        }
    }

    pub fn open(&mut self, mock: &Mock) {
        self.close(&mock.name);
        self.histories.insert(
            mock.name.clone(),
            History {
                calls: Vec::new(),
                expects_call: mock.line,
                is_replay: mock.is_recording,
            },
        );
    }

    pub fn close(&mut self, name: &str) {
        if let Some(line) = self
            .histories
            .remove(name)
            .and_then(|history| history.expects_call)
        {
            self.warnings
                .push((line, format!("the mock of `{name}` was never called")));
        }
    }

    /// After an early stop, it is no surprise that a mock was not called.
    pub fn close_all(&mut self, ran_to_end: bool) {
        if ran_to_end {
            self.histories
                .keys()
                .cloned()
                .collect::<Vec<_>>()
                .iter()
                .for_each(|name| self.close(name));
        }
        self.histories.clear();
    }

    /// Takes in new entries of the log, and returns those that fail the step at `line`.
    pub fn enter(
        &mut self,
        entries: Vec<(CallOutcome, Call)>,
        shims: &Shims,
        line: usize,
    ) -> Vec<Failure> {
        let mut failures = Vec::new();
        for (outcome, call) in entries {
            let problem = match outcome {
                CallOutcome::Refused | CallOutcome::NotInstalled | CallOutcome::Unmatched
                    if failures.len() >= MOST_PROBLEMS =>
                {
                    continue;
                }
                CallOutcome::Refused | CallOutcome::NotInstalled => {
                    self.violation(call, &outcome, shims)
                }
                CallOutcome::Unmatched => self.unmatched(call, shims),
                _ => {
                    self.note(outcome, call, line);
                    continue;
                }
            };
            if !failures.contains(&problem) {
                failures.push(problem);
            }
        }
        failures
    }

    fn note(&mut self, outcome: CallOutcome, call: Call, line: usize) {
        match (outcome, self.histories.get_mut(&call.name)) {
            (CallOutcome::Seen, Some(history)) => {
                history.calls.push(call.arguments);
                history.expects_call = None;
            }
            (CallOutcome::Recorded(transcript), _) => {
                self.masks.add_secrets(&transcript.secrets);
                self.recorded.push((call, transcript));
            }
            (CallOutcome::Audited, _) => drop(self.audited.insert(call.name)),
            (CallOutcome::Unchecked, _) => {
                let caller = call
                    .caller
                    .map_or("a program".to_owned(), |name| format!("`{name}`"));
                self.warn(
                    line,
                    format!("the guard could not read what {caller} ran, so that went unchecked"),
                );
            }
            _ => {}
        }
    }

    fn shown(&self, name: &str, arguments: &[Vec<u8>]) -> String {
        call_line(
            name,
            &arguments
                .iter()
                .map(|argument| self.masks.without_secrets(argument))
                .collect::<Vec<_>>(),
        )
    }

    /// A rule's first line that can be pasted into a comment.
    fn rule_for(&self, call: &Call) -> String {
        let arguments = call
            .arguments
            .iter()
            .map(|argument| self.masks.word(argument, &["<!--", "-->", "--!>"]))
            .collect();
        Rule {
            name: call.name.clone(),
            arguments,
            output: Vec::new(),
            status: 0,
        }
        .pattern()
    }

    fn violation(&self, call: Call, outcome: &CallOutcome, shims: &Shims) -> Failure {
        let doubles = shims.doubles.lock();
        let is_mocked = doubles
            .get(&call.name)
            .is_some_and(|it| !matches!(it, MockBody::Spy | MockBody::Record));
        let reason = match () {
            () if is_mocked => Reason::BypassedMock,
            () if shims.permissions.denied.contains(&call.name) => Reason::Denied,
            () if *outcome == CallOutcome::NotInstalled => Reason::NotInstalled,
            () => Reason::NotAllowed,
        };
        let unused = doubles.keys().filter(|name| {
            **name != call.name
                && self
                    .histories
                    .get(*name)
                    .is_some_and(|it| it.calls.is_empty())
        });
        let similar_mock = nearest(&call.name, unused).cloned();
        let (shown, rule) = (
            self.shown(&call.name, &call.arguments),
            self.rule_for(&call),
        );
        let Call {
            name, caller, path, ..
        } = call;
        Failure::Violation(Box::new(Violation {
            name,
            call: shown,
            caller,
            path,
            reason,
            rule,
            similar_mock,
        }))
    }

    fn unmatched(&self, call: Call, shims: &Shims) -> Failure {
        let shown = self.shown(&call.name, &call.arguments);
        let start = |text: &str| text.chars().take(300).collect::<String>();
        let nearest = match shims.doubles.lock().get(&call.name) {
            Some(MockBody::Rules(rules)) => rules
                .iter()
                .map(Rule::pattern)
                .min_by_key(|it| strsim::levenshtein(&start(it), &start(&shown))),
            _ => None,
        };
        let is_replay = self
            .histories
            .get(&call.name)
            .is_some_and(|history| history.is_replay);
        Failure::Unmatched {
            rule: self.rule_for(&call),
            call: shown,
            caller: call.caller,
            nearest,
            is_replay,
        }
    }

    pub fn check_calls(&mut self, name: &str, expected: &str, rules: &Rules) -> Option<Failure> {
        self.histories
            .get_mut(name)
            .into_iter()
            .for_each(|history| history.expects_call = None);
        let calls = self
            .histories
            .get(name)
            .map_or(&[][..], |history| &history.calls);
        let lines = |show: &dyn Fn(&[Vec<u8>]) -> String| -> String {
            let mut written = expected.lines();
            let line_of = |arguments: &Vec<Vec<u8>>| {
                // There are many ways to quote the same words.
                let whole = [&[name.as_bytes().to_vec()], &arguments[..]].concat();
                let means_same = |line: &&str| {
                    line.trim() != words::ELLIPSIS
                        && words::split(line, b"").is_ok_and(|it| words::matches(&it, &whole))
                };
                written
                    .next()
                    .filter(means_same)
                    .map_or_else(|| show(arguments), str::to_owned)
                    + "\n"
            };
            calls.iter().map(line_of).collect()
        };
        let expected = Expected::new(expected, rules);
        let is_wrong = expected.check(lines(&|arguments| call_line(name, arguments)).as_bytes())
            == Verdict::Mismatch;
        is_wrong.then(|| Failure::Mismatch {
            subject: "the list of calls",
            diff: expected.diff(lines(&|arguments| self.shown(name, arguments)).as_bytes()),
        })
    }

    /// Returns the file and the number of calls, if there was anything to save.
    pub fn save_recording(
        &mut self,
        plan: &Plan,
        venue: &Venue,
        ran_to_end: bool,
    ) -> Result<Option<(PathBuf, usize)>, RecordError> {
        let calls = std::mem::take(&mut self.recorded);
        let (path, old) = (
            crate::driver::load::recording_path(&plan.source.path),
            plan.recording.as_ref(),
        );
        if calls.is_empty() {
            return Ok(None);
        }
        let mut rules = recording::rules(
            &calls,
            &self.masks,
            venue.workspace.directory.as_os_str().as_bytes(),
        );
        let old_text = old.map_or("", |old| old.content());
        // A command that was not called may sit in a block that was skipped this time.
        let replaced: BTreeSet<_> = calls.iter().map(|(call, _)| call.name.as_str()).collect();
        if !ran_to_end {
            let old_rules = crate::mock::rules::parse(old_text)
                .unwrap_or_default()
                .into_iter()
                .map(|(_, rule)| rule);
            let is_new = |old: &Rule| {
                rules
                    .iter()
                    .any(|new| (&new.name, &new.arguments) == (&old.name, &old.arguments))
            };
            let unreached: Vec<_> = old_rules
                .filter(|old| replaced.contains(old.name.as_str()) && !is_new(old))
                .collect();
            rules.extend(unreached);
        }
        if std::fs::read(&path).ok().as_deref() != old.map(|old| old.text.as_bytes()) {
            return Err(RecordError::Changed(path));
        }
        text_file::save(&path, &recording::merged(old_text, &replaced, &rules))?;
        Ok(Some((path, calls.len())))
    }
}
