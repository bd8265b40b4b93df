//! Text-Runner's four formats.

use crate::diagnostic::wording::duration;
use crate::expect::screen::{Line, split_lines};
use crate::plan::Kind;
use crate::report::style::{FAILURE, SUCCESS, WARNING, headline, paint, visible};
use crate::report::{Reporter, failure, notes, pretty};
use crate::run::event::{DocumentResult, Status, Summary};

pub struct Report {
    pub format: String,
    pub shows_skipped: bool,
}

fn logged(output: &[u8]) -> String {
    split_lines(output)
        .map(|line| visible(Line(line).shown()) + "\n")
        .collect()
}

impl Reporter for Report {
    fn document(&mut self, document: &DocumentResult) -> String {
        let mut text = String::new();
        for step in &document.steps {
            let verb = if step.kind == Kind::Link {
                "link to "
            } else {
                ""
            };
            let line = |lead: &str| {
                format!(
                    "{} -- {lead}{verb}{}",
                    failure::place(step),
                    headline(&step.label)
                )
            };
            match (&step.status, self.format.as_str()) {
                (Status::Failed(_), _) => {
                    text += if self.format == "dot" { "\n" } else { "" };
                    text += &format!("{}\n{}\n", paint(FAILURE, line("")), failure::render(step));
                }
                (Status::Skipped(_), _) if self.shows_skipped => {
                    text += &(paint(WARNING, line("skipping: ")) + "\n")
                }
                (Status::Passed, "detailed") => {
                    text += &(logged(&step.output) + &paint(SUCCESS, line("")) + "\n")
                }
                (Status::Passed, "dot") => text += ".",
                _ => {}
            }
        }
        text + &pretty::warnings(document)
    }

    fn finish(&mut self, summary: &Summary) -> String {
        let counts = summary.counts;
        let figures = format!(
            "{} activities, {}",
            counts.passed + counts.failed + counts.skipped,
            duration(summary.duration)
        );
        let is_sandboxed = summary
            .layers
            .iter()
            .any(|(layers, _)| *layers != Default::default());
        let mut lines = if is_sandboxed {
            notes::lines(summary)
        } else {
            Vec::new()
        };
        lines.extend(match () {
            () if summary.documents == 0 => Some("warning: no Markdown files found".to_owned()),
            () if counts == Default::default() => Some("warning: no activities found".to_owned()),
            () => None,
        });
        lines.push(match counts.failed {
            _ if summary.was_interrupted => paint(WARNING, format_args!("Interrupted. {figures}")),
            0 => paint(SUCCESS, format_args!("Success! {figures}")),
            errors => paint(FAILURE, format_args!("{errors} errors, {figures}")),
        });
        format!("\n{}\n", lines.join("\n"))
    }
}
