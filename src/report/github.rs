//! The `pretty` report with annotations for GitHub Actions.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::causes::Cause;
use super::pretty::Pretty;
use super::style::{self, headline, visible};
use super::{DocumentReport, Reporter, Summary, ending, failure};
use crate::diagnostic::Diagnostic;
use crate::os::project::repository_root;
use crate::run::StepResult;

/// GitHub keeps this many errors of a step, and as many warnings.
const MOST_ANNOTATIONS: usize = 10;
/// GitHub cuts a message after 4,096 characters. These are bytes, with room for marks of omission.
const MESSAGE_BYTES: usize = 3900;
const LINE_CHARACTERS: usize = 400;

pub(super) struct Github {
    pretty: Pretty,
    /// The root of the repository, from where GitHub looks for an annotation's file.
    root: Option<PathBuf>,
    errors: Annotations,
    warnings: Annotations,
}

/// The ones that differ most, so that no cause crowds out another.
#[derive(Default, Clone)]
struct Annotations {
    seen: HashMap<(usize, String), usize>,
    /// Each with how many earlier ones it is like.
    kept: Vec<(Vec<usize>, String)>,
}

impl Annotations {
    /// `likeness` is what it may share with others, from the closest likeness to the most remote.
    fn add(&mut self, likeness: &[String], annotation: impl FnOnce() -> String) {
        let count = |key| {
            let seen = self.seen.entry(key).or_default();
            std::mem::replace(seen, *seen + 1)
        };
        let rank = Vec::from_iter(likeness.iter().cloned().enumerate().map(count));
        let position = self.kept.partition_point(|(other, _)| *other <= rank);
        if position < MOST_ANNOTATIONS {
            self.kept.insert(position, (rank, annotation()));
            self.kept.truncate(MOST_ANNOTATIONS);
        }
    }

    fn add_diagnostic(&mut self, level: &str, root: Option<&Path>, diagnostic: &Diagnostic) {
        let place = diagnostic.place.as_ref();
        let place = place.map(|(file, line)| properties(root, file, *line));
        let message = visible(&diagnostic.message);
        self.add(std::slice::from_ref(&message), || {
            annotation(level, &place.unwrap_or_default(), "shimdoc", &message)
        });
    }

    fn into_text(self) -> String {
        self.kept.into_iter().map(|(_, text)| text).collect()
    }
}

fn likeness(step: &StepResult) -> [String; 3] {
    let title = failure::step_title(step);
    let last_line = step.output.trim_ascii_end().lines().next_back();
    let cause = match Cause::of(step) {
        Some(cause) => format!("{cause:?}"),
        None => title.clone() + &headline(&last_line.unwrap_or_default().to_str_lossy()),
    };
    [cause, title, step.kind.name().to_owned()]
}

impl Github {
    pub(super) fn new(is_verbose: bool) -> Self {
        let directory = std::env::current_dir().unwrap_or_default();
        Self {
            pretty: Pretty::new(is_verbose),
            root: repository_root(&directory).map(Path::to_owned),
            errors: Annotations::default(),
            warnings: Annotations::default(),
        }
    }
}

/// Those that put an annotation on a line.
fn properties(root: Option<&Path>, file: &Path, line: usize) -> String {
    let real = file.canonicalize().unwrap_or_default();
    let from_root = root.and_then(|root| real.strip_prefix(root).ok());
    let file = property(&from_root.unwrap_or(file).to_string_lossy());
    format!("file={file},line={line},")
}

/// The runner reads `::name::` at the start of a line, and its older `##[name]` anywhere.
pub(super) fn inert(text: &str) -> String {
    let mut safe = String::new();
    for line in text.split_inclusive('\n') {
        if style::plain(line).trim_start().starts_with("::") {
            safe += "| ";
        }
        safe += line;
    }
    safe.replace("##[", "##\\[")
}

fn data(text: &str) -> String {
    text.replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A")
        .replace("##[", "##\\[")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

/// `message` within GitHub's limit. Its longest part loses its middle, since output has its cause
/// at the end and a difference at the start.
fn shortened(message: &str) -> String {
    let mut parts = vec![Vec::new()];
    for line in message.lines() {
        let characters = Vec::from_iter(line.chars());
        let mut line = line.to_owned();
        if message.len() > MESSAGE_BYTES && characters.len() > LINE_CHARACTERS {
            let (start, end) = (LINE_CHARACTERS / 2, characters.len() - LINE_CHARACTERS / 2);
            line = String::from_iter([&characters[..start], &['…'], &characters[end..]].concat());
        }
        match parts.last_mut() {
            Some(part) if line.trim() != "|" => part.push(line + "\n"),
            _ => parts.push(vec![line + "\n"]),
        }
    }
    let bytes = |part: &Vec<String>| part.iter().map(String::len).sum::<usize>();
    let lengths = Vec::from_iter(parts.iter().map(Vec::len));
    while parts.iter().map(bytes).sum::<usize>() > MESSAGE_BYTES {
        if let Some(longest) = parts.iter_mut().max_by_key(|part| bytes(part)) {
            longest.remove((longest.len() - 1) / 2);
        }
    }
    for (part, length) in parts.iter_mut().zip(lengths) {
        if part.len() < length {
            part.insert(part.len() / 2, "…\n".to_owned());
        }
    }
    parts.concat().concat()
}

fn annotation(level: &str, place: &str, title: &str, message: &str) -> String {
    let message = data(shortened(&style::plain(message)).trim_end());
    format!("::{level} {place}title={}::{message}\n", property(title))
}

impl Reporter for Github {
    fn document(&mut self, document: &DocumentReport) -> String {
        let root = self.root.as_deref();
        for step in document.failed_steps() {
            self.errors.add(&likeness(step), || {
                let place = properties(root, &step.file, step.line);
                let title = failure::step_title(step);
                annotation("error", &place, &title, &document.explain(step))
            });
        }
        for warning in document
            .result
            .warnings
            .iter()
            .filter(|_| !document.is_strict)
        {
            let warning = Diagnostic::at(document.path(), warning.line, &warning.message);
            self.warnings.add_diagnostic("warning", root, &warning);
        }
        inert(&self.pretty.document(document))
    }

    fn finish(&mut self, summary: &Summary) -> String {
        let root = self.root.as_deref();
        let (mut errors, mut warnings) = (self.errors.clone(), self.warnings.clone());
        for warning in &summary.warnings {
            warnings.add_diagnostic("warning", root, warning);
        }
        for error in ending::run_failures(summary) {
            errors.add_diagnostic("error", root, &error);
        }
        errors.into_text() + &warnings.into_text() + &inert(&self.pretty.finish(summary))
    }
}
