//! Text-Runner's four formats.

use super::config::Format;
use crate::diagnostic::wording::duration;
use crate::expect::screen::{OutputLine, split_lines};
use crate::plan::Kind;
use crate::report::style::{FAILURE, SUCCESS, WARNING, headline, paint, visible};
use crate::report::{Counts, DocumentReport, Reporter, Summary, ending, failure, pretty};
use crate::run::{Status, StepResult};
use crate::sandbox::Layers;

pub(super) struct Report {
    pub(super) format: Format,
    pub(super) shows_skipped: bool,
}

/// What an action logged.
fn log(output: &[u8]) -> String {
    split_lines(output)
        .map(|line| visible(OutputLine(line).shown()) + "\n")
        .collect()
}

fn activity(step: &StepResult, lead: &str) -> String {
    let verb = if step.kind == Kind::Link {
        "link to "
    } else {
        ""
    };
    format!(
        "{} -- {lead}{verb}{}",
        failure::place(step),
        headline(&step.label)
    )
}

impl Report {
    fn step(&self, document: &DocumentReport, step: &StepResult) -> String {
        match (&step.status, self.format) {
            (Status::Failed(_), _) => {
                let gap = if self.format == Format::Dot { "\n" } else { "" };
                format!(
                    "{gap}{}\n{}\n",
                    paint(FAILURE, activity(step, "")),
                    document.explain(step)
                )
            }
            (Status::Skipped(_), _) if self.shows_skipped => {
                paint(WARNING, activity(step, "skipping: ")) + "\n"
            }
            (Status::Passed, Format::Detailed) => {
                log(&step.output) + &paint(SUCCESS, activity(step, "")) + "\n"
            }
            (Status::Passed, Format::Dot) => ".".to_owned(),
            _ => String::new(),
        }
    }
}

fn conclusion(summary: &Summary) -> String {
    let counts = summary.counts;
    let activities = counts.passed + counts.failed + counts.skipped;
    let figures = format!("{activities} activities, {}", duration(summary.duration));
    if summary.was_interrupted {
        paint(WARNING, format_args!("Interrupted. {figures}"))
    } else if counts.failed == 0 {
        paint(SUCCESS, format_args!("Success! {figures}"))
    } else {
        paint(FAILURE, format_args!("{} errors, {figures}", counts.failed))
    }
}

impl Reporter for Report {
    fn document(&mut self, document: &DocumentReport) -> String {
        let text: String = document
            .steps()
            .iter()
            .map(|step| self.step(document, step))
            .collect();
        text + &pretty::warnings(document)
    }

    fn finish(&mut self, summary: &Summary) -> String {
        let mut lines = Vec::new();
        if summary
            .layers
            .iter()
            .any(|usage| usage.layers != Layers::default())
        {
            lines = ending::notes(summary);
        }
        if summary.documents == 0 {
            lines.push("warning: no Markdown files found".to_owned());
        } else if summary.counts == Counts::default() {
            lines.push("warning: no activities found".to_owned());
        }
        lines.push(conclusion(summary));
        format!("\n{}\n", lines.join("\n"))
    }
}
