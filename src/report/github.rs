//! The `pretty` report with annotations for GitHub Actions.

use std::path::{Path, PathBuf};

use super::pretty::Pretty;
use super::style::{self, headline};
use super::{DocumentReport, Reporter, Summary, ending, failure};
use crate::os::project::repository_root;

pub(super) struct Github {
    pretty: Pretty,
    /// The root of the repository, from where GitHub looks for an annotation's file.
    root: Option<PathBuf>,
}

impl Github {
    pub(super) fn new(is_verbose: bool) -> Self {
        let directory = std::env::current_dir().unwrap_or_default();
        Self {
            pretty: Pretty::new(is_verbose),
            root: repository_root(&directory).map(Path::to_owned),
        }
    }

    /// The properties that put an annotation on a line.
    fn place(&self, file: &Path, line: usize) -> String {
        let real = file.canonicalize().unwrap_or_default();
        let from_root = self
            .root
            .as_ref()
            .and_then(|root| real.strip_prefix(root).ok());
        let file = property(&from_root.unwrap_or(file).to_string_lossy());
        format!("file={file},line={line},")
    }
}

/// The runner reads `::name::` at the start of a line, and its older `##[name]` anywhere.
fn inert(text: &str) -> String {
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

fn annotation(level: &str, place: &str, title: &str, message: &str) -> String {
    let message = data(style::plain(message).trim_end());
    format!("::{level} {place}title={}::{message}\n", property(title))
}

impl Reporter for Github {
    fn document(&mut self, document: &DocumentReport) -> String {
        let mut text = inert(&self.pretty.document(document));
        for step in document.failed_steps() {
            let place = self.place(&step.file, step.line);
            text += &annotation(
                "error",
                &place,
                &failure::step_title(step),
                &document.explain(step),
            );
        }
        if !document.is_strict {
            for warning in &document.result.warnings {
                let place = self.place(document.path(), warning.line);
                text += &annotation("warning", &place, "shimdoc", &headline(&warning.message));
            }
        }
        text
    }

    fn finish(&mut self, summary: &Summary) -> String {
        let mut text = inert(&self.pretty.finish(summary));
        for warning in &summary.warnings {
            let place = match &warning.place {
                Some((path, line)) => self.place(path, *line),
                None => String::new(),
            };
            text += &annotation("warning", &place, "shimdoc", &headline(&warning.message));
        }
        if let Some(cause) = ending::run_failure(summary) {
            text += &annotation("error", "", "shimdoc", &cause);
        }
        text
    }
}
