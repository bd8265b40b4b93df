//! The Test Anything Protocol, version 13.

use super::style::{headline, plain};
use super::{Reporter, failure, notes, pretty};
use crate::run::event::{DocumentResult, Status, Summary};

#[derive(Default)]
pub struct Tap {
    count: usize,
    has_started: bool,
}

fn comment(text: &str) -> String {
    plain(text)
        .lines()
        .map(|line| format!("# {line}").trim_end().to_owned() + "\n")
        .collect()
}

/// An unescaped `# TODO` in a command would turn its failure into a pass.
fn escaped(text: &str) -> String {
    text.replace('\\', "\\\\").replace('#', "\\#")
}

impl Tap {
    fn opening(&mut self) -> String {
        if std::mem::replace(&mut self.has_started, true) {
            ""
        } else {
            "TAP version 13\n"
        }
        .to_owned()
    }
}

impl Reporter for Tap {
    fn document(&mut self, document: &DocumentResult) -> String {
        let mut text = self.opening();
        for step in &document.steps {
            self.count += 1;
            let line = format!(
                "ok {} - {}",
                self.count,
                escaped(&format!(
                    "{} {}",
                    failure::place(step),
                    headline(&step.label)
                ))
            );
            text += &match &step.status {
                Status::Passed | Status::Updated => format!("{line}\n"),
                Status::Failed(_) => format!("not {line}\n{}", comment(&failure::render(step))),
                Status::Skipped(reason) => {
                    format!("{line} # SKIP {}\n", escaped(&headline(reason)))
                }
                Status::NotRun => format!("{line} # SKIP not run\n"),
            };
        }
        text + &comment(&pretty::warnings(document))
    }

    fn finish(&mut self, summary: &Summary) -> String {
        let cause = notes::run_failure(summary);
        let last = cause.map_or_else(
            || format!("1..{}\n", self.count),
            |cause| format!("Bail out! {cause}\n"),
        );
        self.opening() + &comment(&pretty::ending(summary)) + &last
    }
}
