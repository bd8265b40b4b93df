//! The Test Anything Protocol, version 13.

use super::document::Verdict;
use super::style::{self, headline, plain};
use super::{DocumentReport, Reporter, Summary, console, ending, pretty};

#[derive(Default)]
pub(super) struct Tap {
    count: usize,
    has_started: bool,
}

fn comment(text: &str) -> String {
    let mut comment = String::new();
    for line in plain(text).lines() {
        comment += format!("# {line}").trim_end();
        comment.push('\n');
    }
    comment
}

/// An unescaped `# TODO` in a command would turn its failure into a pass.
fn escaped(text: &str) -> String {
    text.replace('\\', "\\\\").replace('#', "\\#")
}

impl Tap {
    fn opening(&self) -> String {
        let line = if self.has_started {
            ""
        } else {
            "TAP version 13\n"
        };
        line.to_owned()
    }
}

impl Reporter for Tap {
    fn document(&mut self, document: &DocumentReport) -> String {
        let mut text = self.opening();
        self.has_started = true;
        for test in document.tests() {
            self.count += 1;
            let name = format!(
                "{}:{} {}",
                style::path(test.file),
                test.line,
                headline(test.label)
            );
            let line = format!("ok {} - {}", self.count, escaped(&name));
            match test.verdict {
                Verdict::Passed => text += &format!("{line}\n"),
                Verdict::Skipped(reason) => {
                    text += &format!("{line} # SKIP {}\n", escaped(&headline(reason)));
                }
                Verdict::Failed(steps) => {
                    text += &format!("not {line}\n");
                    for step in steps {
                        text += &comment(&document.explain(step));
                    }
                }
            }
        }
        text + &comment(&pretty::warnings(document))
    }

    fn finish(&mut self, summary: &Summary) -> String {
        let mut text = self.opening();
        let mut count = self.count;
        for failure in ending::run_failures(summary) {
            count += 1;
            text += &format!("not ok {count} - {}\n", escaped(&console::placed(&failure)));
        }
        text += &comment(&ending::render(summary));
        // This stops a harness's other files too, which only a signal asks for.
        if summary.was_interrupted {
            return text + "Bail out! interrupted\n";
        }
        text + &format!("1..{count}\n")
    }
}
