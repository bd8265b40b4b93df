//! JUnit XML, with a suite for each document.

use super::style::{self, headline, plain};
use super::{Reporter, failure};
use crate::event::{Counts, DocumentResult, Status, Summary};

#[derive(Default)]
pub struct Junit {
    suites: String,
}

/// For text that has been made visible, and so has no character that XML forbids.
fn escaped(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}

fn figures(counts: Counts, seconds: f64) -> String {
    let (failures, skipped) = (counts.failed, counts.skipped + counts.not_run);
    let tests = counts.passed + failures + skipped;
    format!(
        r#"tests="{tests}" failures="{failures}" errors="0" skipped="{skipped}" time="{seconds:.3}""#
    )
}

impl Reporter for Junit {
    fn document(&mut self, document: &DocumentResult) -> String {
        if document.steps.is_empty() {
            return String::new();
        }
        let path = escaped(&style::path(&document.path));
        self.suites += &format!(
            "  <testsuite name=\"{path}\" {}>\n",
            figures(document.counts(), document.duration.as_secs_f64())
        );
        for step in &document.steps {
            let (name, file) = (
                escaped(&format!(
                    "{} {}",
                    failure::place(step),
                    headline(&step.label)
                )),
                escaped(&style::path(&step.file)),
            );
            let (line, seconds) = (step.line, step.duration.as_secs_f64());
            self.suites += &format!(
                r#"    <testcase name="{name}" classname="{path}" file="{file}" line="{line}" time="{seconds:.3}""#
            );
            self.suites += &match &step.status {
                Status::Passed | Status::Updated => "/>\n".to_owned(),
                Status::Skipped(reason) => {
                    format!(
                        "><skipped message=\"{}\"/></testcase>\n",
                        escaped(&headline(reason))
                    )
                }
                Status::NotRun => "><skipped message=\"not run\"/></testcase>\n".to_owned(),
                Status::Failed(problems) => {
                    let title = escaped(&problems.first().map(failure::title).unwrap_or_default());
                    format!(
                        "><failure message=\"{title}\">{}</failure></testcase>\n",
                        escaped(&plain(&failure::render(step)))
                    )
                }
            };
        }
        self.suites += "  </testsuite>\n";
        String::new()
    }

    fn finish(&mut self, summary: &Summary) -> String {
        let figures = figures(summary.counts, summary.duration.as_secs_f64());
        format!(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"shimdoc\" {figures}>\n{}</testsuites>\n",
            self.suites
        )
    }
}
