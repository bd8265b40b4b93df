//! Turns what real commands did into rules that fit any run.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::Arc;

use bstr::ByteSlice;

use super::dots::{FROM, SECRET};
use super::effects::{self, Action, Change, FileContent, Input};
use super::redact::{Given, Returned};
use super::spelling::spelling;
use super::text::{Gap, Text};
use super::transcript::{Fingerprint, SeenChange};
use super::{Redactor, Rule, Transcript};
use crate::secret::is_made_from;
use crate::syntax::words;

/// A longer text would drown the rules in a diff.
const INLINE_BYTES: usize = 64 << 10;
/// A shorter value is in a secret by chance.
const SHORTEST_SOURCE: usize = 6;

#[derive(Debug, Clone)]
pub(crate) struct RecordedCall {
    pub name: String,
    pub arguments: Vec<Vec<u8>>,
    pub transcript: Transcript,
    /// The line of the step that made the call.
    pub line: usize,
    /// The values that variables had before that step.
    pub earlier_values: Arc<Vec<Vec<u8>>>,
}

/// What one shell recorded, without secrets.
#[derive(Debug, Clone, Default)]
pub(crate) struct Recorded {
    pub rules: Vec<Rule>,
    /// The files that do not fit in the rules, by their digests.
    pub stored: BTreeMap<String, Vec<u8>>,
    /// The files and outputs that lost a secret, each with its step's line.
    pub masked: Vec<(usize, String)>,
    pub ran_to_end: bool,
}

#[derive(Debug, Clone)]
pub(crate) struct CaseRecording {
    pub case: Option<String>,
    pub recorded: Recorded,
}

impl RecordedCall {
    /// A secret that one call shows by its shape may stand bare in another.
    pub(crate) fn teach(&self, redactor: &mut Redactor) {
        let transcript = &self.transcript;
        for text in &transcript.private_texts {
            redactor.masker.add(text.trim_ascii());
        }
        let masker = &mut redactor.masker;
        masker.add_private_variables(&transcript.private_variables);
        masker.learn(&self.arguments.join(&b' '));
        let input = transcript.input.iter().map(|input| &input.text);
        transcript
            .answers()
            .chain(input)
            .for_each(|text| masker.learn(text));
    }

    /// Whether the page had `secret` when it made this call.
    fn brings(&self, secret: &[u8]) -> bool {
        let transcript = &self.transcript;
        let input = transcript.input.iter().map(|input| &input.text);
        let texts = self
            .arguments
            .iter()
            .chain(input)
            .chain(&*self.earlier_values);
        let variables = transcript
            .variables
            .iter()
            .chain(&transcript.private_variables);
        (texts.chain(&transcript.private_texts).map(Vec::as_slice))
            .chain(variables.map(|(_, value)| value.as_bytes()))
            .any(|text| text.contains_str(secret))
    }
}

impl Recorded {
    /// `outside` names the variables that came from outside the page, which a replay may lack.
    pub(crate) fn new(
        calls: &[RecordedCall],
        redactor: &Redactor,
        outside: &BTreeSet<String>,
        ran_to_end: bool,
    ) -> Self {
        let has_secret = |value: &&[u8]| {
            let found = redactor.masker.find(value);
            found.first().is_some_and(|place| place.len() < value.len())
        };
        let variables = redactor.masker.variables();
        let values = variables.filter_map(|(name, value)| outside.contains(name).then_some(value));
        let mut recorder = Recorder {
            unstable: values.filter(has_secret).collect(),
            calls,
            redactor,
            outside,
            last_states: HashMap::new(),
            returned: Returned::default(),
            recorded: Self {
                ran_to_end,
                ..Self::default()
            },
        };
        for (index, call) in calls.iter().enumerate() {
            for change in &call.transcript.changes {
                if !matches!(change.action, Action::Mode { .. } | Action::Read { .. }) {
                    recorder.last_states.insert(&change.path, (index, change));
                }
            }
        }
        let rules = Vec::from_iter((0..calls.len()).map(|index| recorder.rule(index)));
        let mut recorded = recorder.recorded;
        // A stand-in that only goes back to a recorded command does all that the secret did.
        let dots = Vec::from_iter(rules.iter().flat_map(|rule| &rule.effects.dots));
        let is_stray = |gap: &Gap| matches!(gap, Gap::StandIn(text) if !dots.iter().any(|word| word.contains(text)));
        for (call, rule) in calls.iter().zip(&rules) {
            if rule
                .output
                .iter()
                .any(|(_, text)| text.gaps().any(is_stray))
            {
                let what = format!("the output of `{}`", call.name);
                recorded.masked.push((call.line, what));
            }
        }
        recorded.rules = rules;
        // The first rule that matches answers, so one with dots must not come before one that it
        // would shadow.
        recorded.rules.sort_by_cached_key(|rule| {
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
        recorded
    }
}

/// Makes the rules, in the order of the calls.
struct Recorder<'a> {
    calls: &'a [RecordedCall],
    redactor: &'a Redactor,
    outside: &'a BTreeSet<String>,
    /// Their values with a secret inside, such as a URL. All of those may differ in another run.
    unstable: Vec<&'a [u8]>,
    /// The last change of each path, with the index of its call.
    last_states: HashMap<&'a OsStr, (usize, &'a SeenChange)>,
    returned: Returned,
    recorded: Recorded,
}

impl Recorder<'_> {
    fn rule(&mut self, index: usize) -> Rule {
        let (call, redactor) = (&self.calls[index], self.redactor);
        let transcript = &call.transcript;
        let names = transcript.random_names.iter().map(Vec::as_slice);
        let random: Vec<_> = names
            .filter(|name| !redactor.masker.is_spelled(name))
            .collect();
        let mut rule = Rule {
            name: call.name.clone(),
            status: transcript.status,
            ..Rule::default()
        };
        for argument in &call.arguments {
            let (word, dots) = redactor.word(argument, &[&random[..], &self.unstable].concat());
            rule.arguments.push(word);
            for text in dots {
                let mut meanings = redactor.plain_meanings(text, &random);
                if meanings.is_empty() {
                    meanings = self.secret_meanings(text);
                }
                rule.effects.dots.push(meanings.join(","));
            }
        }
        let given = Given {
            directory: transcript.directory.as_bytes(),
            captures: &words::captures(&rule.arguments, &call.arguments).unwrap_or_default(),
            variables: &transcript.variables,
        };
        for (stream, bytes) in &transcript.output {
            let text = redactor.template(bytes, &given, &mut self.returned);
            rule.output.push((*stream, text));
        }
        rule.effects.input = transcript.input.as_ref().map(|input| Input {
            text: redactor.input(&input.text, &random),
            is_whole: input.is_whole,
        });
        rule.effects.waits = transcript.waits;
        for seen in &transcript.changes {
            let change = self.change(index, seen, &given, &random);
            rule.effects.changes.extend(change);
        }
        rule
    }

    /// Where a replay gets the secret that is `text` now.
    fn secret_meanings(&self, text: &[u8]) -> Vec<String> {
        let returned = self.returned.0.iter();
        let returned = returned.map(|(secret, stand_in)| (stand_in.clone(), &secret[..]));
        let returned = nearest(
            text,
            returned.filter(|(stand_in, _)| !stand_in.contains('\n')),
        );
        let is_new = |secret: &[u8]| {
            let is_answer = |call: &RecordedCall| {
                call.transcript
                    .answers()
                    .any(|one| one.contains_str(secret))
            };
            let mut calls = self.calls.iter();
            let first = calls.find(|call| call.brings(secret) || is_answer(call));
            first.is_some_and(|call| !call.brings(secret))
        };
        // A variable that only passed it on would also pass on a wrong one.
        let is_passed_on = returned.iter().any(|(_, secret)| is_new(secret));
        let held_by = |is_outside: bool, mark: &str| {
            let variables = self.redactor.masker.variables();
            let variables =
                variables.filter(|(name, _)| self.outside.contains(*name) == is_outside);
            let found = nearest(
                text,
                variables.map(|(name, value)| (format!("${name}{mark}"), value)),
            );
            Some(found).filter(|found| !found.is_empty())
        };
        let held = held_by(true, "?").or_else(|| held_by(false, ""));
        let held = held.unwrap_or(vec![(SECRET.to_owned(), text)]);
        let held = held.into_iter().filter(|_| !is_passed_on);
        let meanings = returned.into_iter().chain(held).map(|(meaning, _)| meaning);
        BTreeSet::from_iter(meanings).into_iter().collect()
    }

    fn change(
        &mut self,
        index: usize,
        seen: &SeenChange,
        given: &Given,
        random: &[&[u8]],
    ) -> Option<Change> {
        let (call, redactor) = (&self.calls[index], self.redactor);
        let mut template =
            |text: &OsStr| redactor.template(text.as_bytes(), given, &mut self.returned);
        let mut path_of = |path: &OsStr| {
            template(spelling(Path::new(path), &call.transcript, &redactor.scene).as_os_str())
        };
        let path = path_of(&seen.path);
        let action = match &seen.action {
            Action::Read { text } => return self.read(index, seen, text.as_deref(), path, random),
            Action::Directory { mode } => Action::Directory { mode: *mode },
            &Action::Mode { mode, old } => Action::Mode { mode, old },
            Action::Remove => Action::Remove,
            Action::Rename { from } => Action::Rename {
                from: path_of(from),
            },
            Action::Copy { from, mode } => Action::Copy {
                from: path_of(from),
                mode: *mode,
            },
            Action::Link { target } => Action::Link {
                target: template(target),
            },
            Action::Append { offset, content } => Action::Append {
                offset: *offset,
                content: self.content(content, call.line, &path, given),
            },
            Action::File { mode, content } => Action::File {
                mode: *mode,
                content: self.content(content, call.line, &path, given),
            },
        };
        let was = match action {
            Action::Directory { .. } | Action::Mode { .. } | Action::Append { .. } => Vec::new(),
            _ => self.replaceable_states(seen),
        };
        Some(Change { path, action, was })
    }

    /// What a file that a call read must hold: the same, or what a second run finds there. `shown`
    /// is its text, if a recording may have that.
    fn read(
        &self,
        index: usize,
        seen: &SeenChange,
        shown: Option<&OsStr>,
        path: Text,
        random: &[&[u8]],
    ) -> Option<Change> {
        let file = Path::new(&seen.path);
        let lasts = !(self.redactor.scene.throwaway.iter()).any(|top| file.starts_with(top));
        let last = self
            .last_states
            .get(&*seen.path)
            .filter(|(by, _)| *by >= index);
        let mut later = self.calls[index..]
            .iter()
            .flat_map(|call| &call.transcript.changes);
        let is_moved = |change: &SeenChange| matches!(&change.action, Action::Rename { from } if file.starts_with(from));
        let is_removed = last.is_some_and(|(_, last)| last.action == Action::Remove);
        if lasts && (is_removed || last.is_none() && later.any(is_moved)) {
            return None;
        }
        let mut states = vec![(seen.before.as_ref(), shown.map(OsStr::as_bytes))];
        if let Some((_, last)) = last.filter(|(_, last)| last.after.is_some() || lasts) {
            // The recording has a whole file's text anyway.
            let whole = last
                .action
                .content()
                .filter(|_| matches!(last.action, Action::File { .. }));
            let whole = whole.filter(|bytes| bytes.len() <= INLINE_BYTES);
            states.push((last.after.as_ref(), whole.map(Vec::as_slice)));
        }
        let (mut was, mut text) = (Vec::new(), None);
        for (number, (state, shown)) in states.into_iter().enumerate() {
            // A file with this run's paths or secrets will hold other ones next time.
            let is_stable = |state: &&Fingerprint| {
                self.redactor
                    .input(&state.sample, random)
                    .gaps()
                    .next()
                    .is_none()
            };
            // A gap must stay in its line, or it would take any lines that were added.
            let pattern = shown.and_then(|shown| {
                let pattern = self.redactor.input(shown, random);
                let lines = |text: &[u8]| text.find_iter("\n").count();
                (lines(&pattern.filled(|_| Vec::new())) == lines(shown)).then_some(pattern)
            });
            match (state.filter(is_stable), pattern) {
                (Some(state), _) => was.push(state.digest.clone()),
                (None, Some(pattern)) if text.is_none() => text = Some(pattern),
                _ if number > 0 && !lasts => {}
                _ => {
                    (was, text) = (Vec::new(), None);
                    break;
                }
            }
        }
        was.dedup();
        let action = Action::Read { text };
        Some(Change { path, action, was })
    }

    /// What the path held before, and what the later calls leave there, as a second run finds it.
    fn replaceable_states(&self, seen: &SeenChange) -> Vec<String> {
        let last = self
            .last_states
            .get(&*seen.path)
            .map(|(_, last)| last)
            // The content of a copy is not in its rule, so only a digest can tell it again.
            .filter(|last| **last != seen || matches!(seen.action, Action::Copy { .. }));
        // A second run copies what the first has left in the source, as with `sed -i.bak`.
        let source = match &seen.action {
            Action::Copy { from, .. } => self.last_states.get(&**from).map(|(_, last)| last),
            _ => None,
        };
        let later = last.into_iter().chain(source);
        let states = seen
            .before
            .iter()
            .chain(later.filter_map(|later| later.after.as_ref()));
        let is_public = |state: &&Fingerprint| self.redactor.masker.find(&state.sample).is_empty();
        let mut digests =
            Vec::from_iter(states.filter(is_public).map(|state| state.digest.clone()));
        digests.dedup();
        digests
    }

    fn content(&mut self, bytes: &[u8], line: usize, path: &Text, given: &Given) -> FileContent {
        let mut note_masked = || {
            self.recorded
                .masked
                .push((line, format!("the file {}", path.escaped())))
        };
        if bytes.len() <= INLINE_BYTES && bytes.is_utf8() && !bytes.contains(&0) {
            let text = self.redactor.template(bytes, given, &mut self.returned);
            if text.gaps().any(|gap| matches!(gap, Gap::StandIn(_))) {
                note_masked();
            }
            return FileContent::Inline(text);
        }
        let masked = self.redactor.with_zeros(bytes);
        if masked != bytes {
            note_masked();
        }
        let digest = effects::digest(&masked);
        self.recorded.stored.insert(digest.clone(), masked);
        FileContent::Stored(digest)
    }
}

/// The meanings whose value is `text`, or else those whose value it was made from.
fn nearest<'a>(
    text: &[u8],
    meanings: impl Iterator<Item = (String, &'a [u8])>,
) -> Vec<(String, &'a [u8])> {
    let (same, others): (Vec<_>, Vec<_>) = meanings.partition(|(_, value)| *value == text);
    if !same.is_empty() {
        return same;
    }
    let sources = others
        .into_iter()
        .filter(|(_, value)| value.len() >= SHORTEST_SOURCE && is_made_from(text, value));
    sources
        .map(|(meaning, value)| (format!("{FROM}{meaning}"), value))
        .collect()
}
