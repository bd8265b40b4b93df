//! JUnit XML, with a suite for each document.

use std::collections::{HashMap, HashSet};

use super::style::{self, headline, plain};
use super::{Reporter, failure, notes};
use crate::run::event::{Counts, DocumentResult, Status, StepResult, Summary};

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

/// Dashboards follow a test by its name, so a name is unique in its document and has no line number.
#[derive(Default)]
struct Names {
    taken: HashSet<String>,
    repeats: HashMap<String, usize>,
}

impl Names {
    fn of(&mut self, step: &StepResult) -> String {
        let plain = match &step.heading {
            Some(heading) => format!("{}: {}", headline(heading), headline(&step.label)),
            None => headline(&step.label),
        };
        let mut name = plain.clone();
        while !self.taken.insert(name.clone()) {
            let repeat = self.repeats.entry(plain.clone()).or_insert(1);
            *repeat += 1;
            name = format!("{plain} ({repeat})");
        }
        name
    }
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
        let mut names = Names::default();
        for step in &document.steps {
            let (name, file) = (escaped(&names.of(step)), escaped(&style::path(&step.file)));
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
                Status::Failed(failures) => {
                    let title = escaped(&failures.first().map(failure::title).unwrap_or_default());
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
        let mut counts = summary.counts;
        // Without a failing test, a dashboard would show such a run as green.
        if let Some(cause) = notes::run_failure(summary) {
            counts.failed += 1;
            let own = figures(
                Counts {
                    failed: 1,
                    ..Counts::default()
                },
                0.0,
            );
            self.suites += &format!(
                "  <testsuite name=\"shimdoc\" {own}>\n    <testcase name=\"the run\" classname=\"shimdoc\" \
                 time=\"0.000\"><failure message=\"{cause}\"/></testcase>\n  </testsuite>\n"
            );
        }
        let figures = figures(counts, summary.duration.as_secs_f64());
        format!(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"shimdoc\" {figures}>\n{}</testsuites>\n",
            self.suites
        )
    }
}
