//! Turns what real commands did into rules that fit any run.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::effects::{self, Action, Change, Content, Input};
use super::redact::Given;
use super::text::{Gap, Text};
use super::transcript::{Fingerprint, SeenChange};
use super::{Redactor, Rule, Transcript};
use crate::syntax::words;

/// A longer text would drown the rules in a diff.
const INLINE_BYTES: usize = 64 << 10;

#[derive(Debug, Clone)]
pub(crate) struct RecordedCall {
    pub name: String,
    pub arguments: Vec<Vec<u8>>,
    pub transcript: Transcript,
    /// The line of the step that made the call.
    pub line: usize,
}

/// What one shell recorded, without secrets.
#[derive(Debug, Clone, Default)]
pub(crate) struct Recorded {
    pub rules: Vec<Rule>,
    /// The files that do not fit in the rules, by their digests.
    pub stored: BTreeMap<String, Vec<u8>>,
    /// The files that lost a secret, each with its step's line.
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
            redactor.masker.add(text.trim_ascii(), None);
        }
        redactor.masker.learn(&self.arguments.join(&b' '));
        let output = transcript.output.iter().map(|(_, bytes)| bytes);
        let input = transcript.input.iter().map(|input| &input.text);
        let files = transcript
            .changes
            .iter()
            .filter_map(|change| change.action.content());
        for text in output.chain(input).chain(files) {
            redactor.masker.learn(text);
        }
    }
}

impl Recorded {
    pub(crate) fn new(calls: &[RecordedCall], redactor: &Redactor, ran_to_end: bool) -> Self {
        let mut recorded = Self {
            ran_to_end,
            ..Self::default()
        };
        let changes = calls.iter().flat_map(|call| &call.transcript.changes);
        let last_states = changes
            .filter(|change| !matches!(change.action, Action::Mode { .. }))
            .map(|change| (&*change.path, change))
            .collect();
        for call in calls {
            let recorder = Recorder {
                call,
                redactor,
                last_states: &last_states,
                recorded: &mut recorded,
            };
            let rule = recorder.rule();
            recorded.rules.push(rule);
        }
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

/// Makes the rule of one call.
struct Recorder<'a> {
    call: &'a RecordedCall,
    redactor: &'a Redactor,
    /// The last change of each path, in all calls.
    last_states: &'a HashMap<&'a OsStr, &'a SeenChange>,
    recorded: &'a mut Recorded,
}

impl Recorder<'_> {
    fn rule(mut self) -> Rule {
        let (call, redactor) = (self.call, self.redactor);
        let transcript = &call.transcript;
        let names = transcript.random_names.iter().map(Vec::as_slice);
        let random: Vec<_> = names
            .filter(|name| !redactor.masker.is_spelled(name))
            .collect();
        let mut rule = Rule {
            name: call.name.clone(),
            arguments: Vec::from_iter(call.arguments.iter().map(|one| redactor.word(one, &random))),
            status: transcript.status,
            ..Rule::default()
        };
        let given = Given {
            directory: transcript.directory.as_bytes(),
            captures: &words::captures(&rule.arguments, &call.arguments).unwrap_or_default(),
        };
        for (stream, bytes) in &transcript.output {
            rule.output
                .push((*stream, redactor.template(bytes, &given)));
        }
        rule.effects.input = transcript.input.as_ref().map(|input| Input {
            text: redactor.input(&input.text, &random),
            is_whole: input.is_whole,
        });
        rule.effects.waits = transcript.waits;
        for change in &transcript.changes {
            rule.effects.changes.push(self.change(change, &given));
        }
        rule
    }

    fn change(&mut self, seen: &SeenChange, given: &Given) -> Change {
        let redactor = self.redactor;
        let path_of = |path: &OsStr| {
            let spelled = spelling(Path::new(path), &self.call.transcript, redactor);
            redactor.template(spelled.as_os_str().as_bytes(), given)
        };
        let path = path_of(&seen.path);
        let action = match &seen.action {
            Action::Directory { mode } => Action::Directory { mode: *mode },
            Action::Mode { mode } => Action::Mode { mode: *mode },
            Action::Remove => Action::Remove,
            Action::Rename { from } => Action::Rename {
                from: path_of(from),
            },
            Action::Copy { from, mode } => Action::Copy {
                from: path_of(from),
                mode: *mode,
            },
            Action::Link { target } => Action::Link {
                target: redactor.template(target.as_bytes(), given),
            },
            Action::Append { offset, content } => Action::Append {
                offset: *offset,
                content: self.content(content, &path, given),
            },
            Action::File {
                mode,
                content,
                is_edit,
            } => {
                // A file with this run's paths or secrets will hold other ones next time.
                let is_stable =
                    |old: &Fingerprint| redactor.input(&old.sample, &[]).gaps().next().is_none();
                Action::File {
                    mode: *mode,
                    content: self.content(content, &path, given),
                    is_edit: *is_edit && seen.before.as_ref().is_some_and(is_stable),
                }
            }
        };
        let was = match action {
            Action::Directory { .. } | Action::Mode { .. } | Action::Append { .. } => Vec::new(),
            _ => self.replaceable_states(seen),
        };
        Change { path, action, was }
    }

    /// What the path held before, and what the later calls leave there, as a second run finds it.
    fn replaceable_states(&self, seen: &SeenChange) -> Vec<String> {
        let last = self
            .last_states
            .get(&*seen.path)
            // The content of a copy is not in its rule, so only a digest can tell it again.
            .filter(|last| **last != seen || matches!(seen.action, Action::Copy { .. }));
        // A second run copies what the first has left in the source, as with `sed -i.bak`.
        let source = match &seen.action {
            Action::Copy { from, .. } => self.last_states.get(&**from),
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

    fn content(&mut self, bytes: &[u8], path: &Text, given: &Given) -> Content {
        let mut note_masked = || self.recorded.masked.push((self.call.line, path.escaped()));
        if bytes.len() <= INLINE_BYTES && bytes.is_utf8() && !bytes.contains(&0) {
            let text = self.redactor.template(bytes, given);
            if text.gaps().any(|gap| matches!(gap, Gap::StandIn(_))) {
                note_masked();
            }
            return Content::Inline(text);
        }
        let masked = self.redactor.with_stand_ins(bytes);
        if masked != bytes {
            note_masked();
        }
        let digest = effects::digest(&masked);
        self.recorded.stored.insert(digest.clone(), masked);
        Content::Stored(digest)
    }
}

/// `path` as the call has reached it: by an argument, or else from its directory.
fn spelling(path: &Path, transcript: &Transcript, redactor: &Redactor) -> PathBuf {
    let directory = Path::new(&transcript.directory);
    let by_argument = transcript.named.iter().filter_map(|(written, real)| {
        let is_nearer = !path.starts_with(directory) || Path::new(real).starts_with(directory);
        let (written, rest) = with_shared_end(Path::new(written), Path::new(real), path)?;
        is_nearer.then(|| (real.len(), written.join(rest).components().collect()))
    });
    if let Some((_, spelled)) = by_argument.max_by_key(|(length, _)| *length) {
        return spelled;
    }
    let workdir = Path::new(&redactor.scene.workdir);
    let is_near = |ancestor: &&Path| *ancestor == directory || ancestor.starts_with(workdir);
    let mut way_up = PathBuf::new();
    for ancestor in directory.ancestors().take_while(is_near) {
        match path.strip_prefix(ancestor) {
            Ok(rest) if rest == Path::new("") => return way_up.join("."),
            Ok(rest) => return way_up.join(rest),
            Err(_) => way_up.push(".."),
        }
    }
    path.to_owned()
}

/// The spelling of `real` or of its ancestor that `path` starts with, and the rest of `path`. A
/// command may make the parents of the path that it is given.
fn with_shared_end<'a>(
    written: &'a Path,
    real: &Path,
    path: &'a Path,
) -> Option<(&'a Path, &'a Path)> {
    if let Ok(rest) = path.strip_prefix(real) {
        return Some((written, rest));
    }
    let below = real
        .strip_prefix(path)
        .ok()
        .filter(|below| written.ends_with(below))?;
    let parent = written.ancestors().nth(below.iter().count())?;
    (parent != Path::new("")).then_some((parent, Path::new("")))
}
