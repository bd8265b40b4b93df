//! The reports for people: `pretty`, `dot`, and `github`, which adds annotations.

use std::path::{Path, PathBuf};

use super::failure::{self, Sheet, place};
use super::style::{self, FAILURE, FAINT, SUCCESS, WARNING, headline, paint};
use super::{Reporter, notes};
use crate::diagnostic::wording::duration;
use crate::plan::Kind;
use crate::run::event::{DocumentResult, Status, StepResult, Summary};
use crate::settings::repository_root;

pub fn warnings(document: &DocumentResult) -> String {
    let warning = |(line, text): &(usize, String)| {
        format!(
            "{} {}:{line}: {}\n",
            paint(WARNING, "warning:"),
            style::path(&document.path),
            headline(text)
        )
    };
    document.warnings.iter().map(warning).collect()
}

pub fn failures(document: &DocumentResult) -> String {
    document
        .steps
        .iter()
        .filter(|step| step.has_failed())
        .map(|step| format!("\n{}", failure::render(step)))
        .collect()
}

pub fn ending(summary: &Summary) -> String {
    notes::lines(summary)
        .iter()
        .fold(String::new(), |text, line| text + line + "\n")
        + &notes::conclusion(summary)
}

pub fn dots(document: &DocumentResult) -> String {
    let dot = |step: &StepResult| match step.status {
        Status::Passed => ".".to_owned(),
        Status::Updated => paint(WARNING, "u"),
        Status::Failed(_) => paint(FAILURE, "F"),
        Status::Skipped(_) => paint(WARNING, "s"),
        Status::NotRun => paint(FAINT, "-"),
    };
    document.steps.iter().map(dot).collect()
}

pub struct Pretty {
    pub is_verbose: bool,
    pub needs_gap: bool,
}

impl Pretty {
    fn details(&self, document: &DocumentResult) -> String {
        let (mut text, mut previous) = (String::new(), None);
        for step in &document.steps {
            let is_repeat =
                previous.replace(&step.status) == Some(&step.status) && step.kind == Kind::Command;
            match &step.status {
                Status::Skipped(_)
                    if !self.is_verbose && (step.kind == Kind::Link || is_repeat) => {}
                Status::Skipped(reason) => {
                    text += &format!(
                        "     {} {}: {}\n",
                        paint(WARNING, "skipped"),
                        place(step),
                        headline(reason)
                    )
                }
                Status::Updated => {
                    text += &format!(
                        "     {} {}: {}\n",
                        paint(WARNING, "updated"),
                        place(step),
                        headline(&step.label)
                    )
                }
                Status::NotRun => {}
                _ if self.is_verbose && step.kind != Kind::Link
                    || !step.has_failed() && !step.output.is_empty() =>
                {
                    let mut sheet = Sheet::new(9999);
                    sheet.source(step);
                    sheet.whole_output(&step.output);
                    text += &sheet.text;
                }
                _ => {}
            }
        }
        text
    }
}

impl Reporter for Pretty {
    fn document(&mut self, document: &DocumentResult) -> String {
        if document.steps.is_empty() && document.warnings.is_empty() {
            return String::new();
        }
        let counts = document.counts();
        let word = match () {
            () if counts.failed > 0 => paint(FAILURE, "FAIL"),
            () if counts.not_run > 0 => paint(WARNING, "STOP"),
            () if counts.passed > 0 => paint(SUCCESS, "PASS"),
            () => paint(WARNING, "SKIP"),
        };
        let gap = if std::mem::replace(&mut self.needs_gap, counts.failed > 0) {
            "\n"
        } else {
            ""
        };
        let figures = paint(
            FAINT,
            format_args!(
                "({}, {})",
                notes::counts(counts),
                duration(document.duration)
            ),
        );
        format!(
            "{gap}{word} {} {figures}\n{}{}{}",
            style::path(&document.path),
            self.details(document),
            warnings(document),
            failures(document)
        )
    }

    fn finish(&mut self, summary: &Summary) -> String {
        let has_body = summary.counts != Default::default();
        format!("{}{}", if has_body { "\n" } else { "" }, ending(summary))
    }
}

#[derive(Default)]
pub struct Dot {
    held_back: String,
}

impl Reporter for Dot {
    fn document(&mut self, document: &DocumentResult) -> String {
        self.held_back += &(warnings(document) + &failures(document));
        dots(document)
    }

    fn finish(&mut self, summary: &Summary) -> String {
        format!("\n{}\n{}", self.held_back, ending(summary))
    }
}

pub struct Github(pub Pretty);

/// The runner reads `::name::` at the start of a line, and its older `##[name]` anywhere.
fn inert(text: &str) -> String {
    let line = |line: &str| {
        if style::plain(line).trim_start().starts_with("::") {
            format!("| {line}")
        } else {
            line.to_owned()
        }
    };
    text.split_inclusive('\n')
        .map(line)
        .collect::<String>()
        .replace("##[", "##\\[")
}

/// GitHub looks for an annotation's file from the root of the repository.
fn from_repository_root(file: &Path) -> PathBuf {
    let directory = std::env::current_dir().unwrap_or_default();
    let Some(root) = repository_root(&directory) else {
        return file.to_owned();
    };
    let absolute = directory.join(file);
    let real = absolute.canonicalize().unwrap_or(absolute);
    real.strip_prefix(root).unwrap_or(file).to_owned()
}

fn annotation(level: &str, place: Option<(&Path, usize)>, title: &str, message: &str) -> String {
    let data = |text: &str| {
        text.replace('%', "%25")
            .replace('\r', "%0D")
            .replace('\n', "%0A")
            .replace("##[", "##\\[")
    };
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let place = place
        .map(|(file, line)| {
            format!(
                "file={},line={line},",
                property(&from_repository_root(file).to_string_lossy())
            )
        })
        .unwrap_or_default();
    format!(
        "::{level} {place}title={}::{}\n",
        property(title),
        data(style::plain(message).trim_end())
    )
}

impl Reporter for Github {
    fn document(&mut self, document: &DocumentResult) -> String {
        let mut text = inert(&self.0.document(document));
        for step in document.steps.iter().filter(|step| step.has_failed()) {
            let title = step
                .failures()
                .first()
                .map(failure::title)
                .unwrap_or_default();
            text += &annotation(
                "error",
                Some((&step.file, step.line)),
                &title,
                &failure::render(step),
            );
        }
        for (line, warning) in &document.warnings {
            text += &annotation(
                "warning",
                Some((&document.path, *line)),
                "shimdoc",
                &headline(warning),
            );
        }
        text
    }

    fn finish(&mut self, summary: &Summary) -> String {
        inert(&self.0.finish(summary))
            + &notes::emptiness(summary)
                .map(|cause| annotation("error", None, "shimdoc", cause))
                .unwrap_or_default()
    }
}
