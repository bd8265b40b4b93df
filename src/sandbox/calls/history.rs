//! What the call log means: the calls that fail a test, the calls of each mock, and what to record.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::sync::Arc;

use super::explain::Explainer;
use super::{CallFinding, environment_files};
use crate::mock::dots::has_own_variable;
use crate::mock::{Mock, MockBody, MockUsage, Recorded, RecordedCall, Redactor, Rule, Usage};
use crate::sandbox::Policy;
use crate::sandbox::shim::log::{Call, CallOutcome};
use crate::secret::Masker;

/// A loop may make the same mistake without end.
const MOST_FINDINGS: usize = 10;

/// A command that is mocked now, and its calls since it last was.
struct Command {
    /// The numbers of the mocks in force. Each overrides those before it.
    layers: Vec<usize>,
    /// Each with its place among the calls of all commands.
    calls: Vec<(usize, Vec<Vec<u8>>)>,
}

#[derive(Default)]
pub(crate) struct CallHistory {
    redactor: Redactor,
    /// Every mock of the current document, by its number.
    mocks: BTreeMap<usize, MockUsage>,
    commands: BTreeMap<String, Command>,
    call_count: usize,
    lists_every_finding: bool,
    has_read_files: bool,
    /// The variables that come from the environment, the settings and `.env` files.
    outside: BTreeSet<String>,
    /// The values of all variables before the step that runs. Only a recording needs them.
    earlier_values: Option<Arc<Vec<Vec<u8>>>>,
    wants_variables: bool,
    recorded: Vec<RecordedCall>,
    report: CallReport,
}

/// What a document's calls came to, besides the findings.
#[derive(Debug, Clone, Default)]
pub(crate) struct CallReport {
    /// Each with its line.
    pub warnings: Vec<(usize, String)>,
    /// The commands that ran only because of the audit.
    pub audited: BTreeSet<String>,
    /// It knows every secret of the case so far.
    pub masker: Masker,
    pub recorded: Recorded,
    pub usage: Usage,
}

impl CallHistory {
    pub(crate) fn new(redactor: Redactor) -> Self {
        let variables = redactor.masker.variables();
        Self {
            outside: variables.map(|(name, _)| name.to_owned()).collect(),
            redactor,
            ..Self::default()
        }
    }

    pub(crate) fn redactor(&self) -> &Redactor {
        &self.redactor
    }

    /// Only now are the project's `.env` files read, which most passing runs never need.
    pub(crate) fn masker_mut(&mut self) -> &mut Masker {
        let Redactor { masker, scene, .. } = &mut self.redactor;
        if !std::mem::replace(&mut self.has_read_files, true) {
            let variables = environment_files::variables(scene);
            masker.add_variables(variables.iter().cloned());
            for (name, value) in variables {
                masker.note(&name.to_string_lossy(), value.as_bytes());
                self.outside.insert(name.to_string_lossy().into());
            }
        }
        masker
    }

    /// Says which of shimdoc's own variables the commands get, before any runs.
    pub(crate) fn keep_variables(&mut self, names: &[&str]) {
        self.redactor
            .masker
            .keep_variables(|name| names.contains(&name));
    }

    /// Whether a rule asks for the value of a variable that the shell may set at any time.
    pub(crate) fn wants_variables(&self) -> bool {
        self.wants_variables
    }

    /// For a whole test suite, which is checked only once.
    pub(crate) fn list_every_finding(&mut self) {
        self.lists_every_finding = true;
    }

    /// Gives each warning once.
    pub(crate) fn warn(&mut self, line: usize, text: String) {
        if !self.report.warnings.iter().any(|(_, known)| *known == text) {
            self.report.warnings.push((line, text));
        }
    }

    pub(super) fn open(&mut self, mock: &Arc<Mock>, number: usize) {
        let mut layers = match self.commands.remove(&mock.name) {
            Some(command) if mock.overrides => command.layers,
            _ => Vec::new(),
        };
        layers.push(number);
        let mut dots = mock.rules().iter().map(|rule| &rule.effects.dots);
        self.wants_variables |= dots.any(|dots| has_own_variable(dots));
        if matches!(mock.body, MockBody::Record) {
            self.note_values();
        }
        self.mocks.insert(number, MockUsage::new(mock));
        if !matches!(mock.body, MockBody::Absent) {
            let calls = Vec::new();
            self.commands
                .insert(mock.name.clone(), Command { layers, calls });
        }
    }

    fn note_values(&mut self) {
        let values = self
            .masker_mut()
            .variables()
            .map(|(_, value)| value.to_vec());
        self.earlier_values = Some(Arc::new(values.collect()));
    }

    pub(super) fn close(&mut self, name: &str) {
        self.commands.remove(name);
    }

    pub(super) fn mock(&self, number: usize) -> Option<&Mock> {
        self.mocks.get(&number).map(|usage| &*usage.mock)
    }

    /// The mocks that are in force for `name`, in the order in which they get a call.
    pub(super) fn mocks_of(&self, name: &str) -> impl Iterator<Item = &Mock> {
        let layers = self
            .commands
            .get(name)
            .map_or(&[][..], |command| &command.layers);
        layers.iter().rev().filter_map(|number| self.mock(*number))
    }

    pub(super) fn uncalled_names(&self) -> impl Iterator<Item = &String> {
        let uncalled = self
            .commands
            .iter()
            .filter(|(_, command)| command.calls.is_empty());
        uncalled.map(|(name, _)| name)
    }

    /// The calls of these commands in the order they came, each as its name and arguments.
    pub(crate) fn calls_of(&mut self, names: &[String]) -> Vec<Vec<Vec<u8>>> {
        let mut calls = BTreeMap::new();
        for name in names {
            self.mark_as_called(name);
            for (place, arguments) in self
                .commands
                .get(name)
                .iter()
                .flat_map(|command| &command.calls)
            {
                let mut words = vec![name.clone().into_bytes()];
                words.extend_from_slice(arguments);
                calls.insert(*place, words);
            }
        }
        calls.into_values().collect()
    }

    fn mark_as_called(&mut self, name: &str) {
        let layers = self
            .commands
            .get(name)
            .map_or(&[][..], |command| &command.layers);
        for number in layers.iter().rev() {
            match self.mocks.get_mut(number) {
                Some(usage) if !usage.was_called => usage.was_called = true,
                // So were all below it.
                _ => break,
            }
        }
    }

    /// Those in force need not be called any more.
    pub(crate) fn excuse_mocks(&mut self) {
        for number in self.commands.values().flat_map(|command| &command.layers) {
            if let Some(usage) = self.mocks.get_mut(number) {
                usage.is_excused = true;
            }
        }
    }

    /// The rules with a script that have answered, each after its mock's number and its index.
    pub(super) fn scripted_rules(&self) -> impl Iterator<Item = (usize, usize, &Rule)> {
        let rules = self.mocks.iter().flat_map(|(number, usage)| {
            let answered = usage.answered.iter();
            answered.filter_map(|index| Some((*number, *index, usage.mock.rules().get(*index)?)))
        });
        rules.filter(|(_, _, rule)| rule.script.is_some())
    }

    /// Reports on a document whose mocks end with it.
    pub(crate) fn take_report(&mut self, ran_to_end: bool) -> CallReport {
        // After an early stop, it is no surprise that a mock was not called.
        if !ran_to_end {
            self.excuse_mocks();
        }
        self.commands.clear();
        for usage in std::mem::take(&mut self.mocks).into_values() {
            self.report.usage.add(usage);
        }
        self.take_news(ran_to_end)
    }

    /// Reports on a chapter whose mocks go on to serve the next one. The last one reports on their
    /// use.
    pub(crate) fn take_news(&mut self, ran_to_end: bool) -> CallReport {
        let calls = std::mem::take(&mut self.recorded);
        for call in &calls {
            call.teach(&mut self.redactor);
            let names = call.transcript.private_variables.iter();
            self.outside
                .extend(names.map(|(name, _)| name.to_string_lossy().into()));
        }
        let recorded = Recorded::new(&calls, &self.redactor, &self.outside, ran_to_end);
        for (line, what) in &recorded.masked {
            let text = format!(
                "the recording has zeros for a secret in {what}; if the page needs a working one, \
                 allow the command and do not record it, or mock it with a made-up one"
            );
            self.warn(*line, text);
        }
        self.report.recorded = recorded;
        self.report.masker = self.redactor.masker.clone();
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
        let mut known = HashSet::new();
        let mut names = HashSet::new();
        for (_, call) in entries
            .iter()
            .filter(|(outcome, _)| *outcome == CallOutcome::Variables)
        {
            let text = |bytes: &Vec<u8>| OsString::from_vec(bytes.clone());
            let pairs = call.arguments.chunks_exact(2);
            self.masker_mut()
                .add_variables(pairs.map(|pair| (text(&pair[0]), text(&pair[1]))));
        }
        for (outcome, call) in entries {
            let has_dots = |mock: &Mock, index: usize| {
                (mock.rules().get(index)).is_some_and(|rule| !rule.effects.dots.is_empty())
            };
            let is_plain = match &outcome {
                CallOutcome::Seen => true,
                CallOutcome::Answered(id) => !self
                    .mock(id.mock)
                    .is_some_and(|mock| has_dots(mock, id.index)),
                _ => false,
            };
            if !is_plain {
                self.masker_mut();
            }
            let explainer = Explainer {
                history: self,
                policy,
            };
            // The baseline must know of each command that was refused.
            let has_room = findings.len() < MOST_FINDINGS || !names.contains(&call.name);
            if (self.lists_every_finding || has_room)
                && let Some(finding) = explainer.finding(&outcome, &call)
                && known.insert(finding.without_path())
            {
                findings.push(finding);
                names.insert(call.name.clone());
            }
            self.note(outcome, call, line);
        }
        if self.earlier_values.is_some() {
            self.note_values();
        }
        findings
    }

    fn note(&mut self, outcome: CallOutcome, call: Call, line: usize) {
        match outcome {
            CallOutcome::Seen | CallOutcome::Unmatched => self.count(call),
            CallOutcome::Answered(rule) => {
                self.count(call);
                if let Some(usage) = self.mocks.get_mut(&rule.mock) {
                    usage.answered.insert(rule.index);
                }
            }
            CallOutcome::Recorded(transcript) => {
                if transcript.has_unkept_files {
                    let text = format!(
                        "what `{}` wrote to the private home or temporary directory is not recorded: \
                         no argument names it, and it is over 1 MiB",
                        call.name
                    );
                    self.warn(line, text);
                }
                if transcript.may_lack_network {
                    let text = format!(
                        "`{}` could not connect while it was recorded; the case has a private network, \
                         so if it needs a real server, record it with --isolate none, or mock it",
                        call.name
                    );
                    self.warn(line, text);
                }
                self.recorded.push(RecordedCall {
                    name: call.name,
                    arguments: call.arguments,
                    transcript: *transcript,
                    line,
                    earlier_values: self.earlier_values.clone().unwrap_or_default(),
                });
            }
            CallOutcome::Audited => {
                self.report.audited.insert(call.name);
            }
            CallOutcome::Refused
            | CallOutcome::NotInstalled
            | CallOutcome::Failed(_)
            | CallOutcome::Variables => {}
        }
    }

    fn count(&mut self, call: Call) {
        self.mark_as_called(&call.name);
        if let Some(command) = self.commands.get_mut(&call.name) {
            command.calls.push((self.call_count, call.arguments));
            self.call_count += 1;
        }
    }
}
