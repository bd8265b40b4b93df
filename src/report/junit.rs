//! JUnit XML, with a suite for each document.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use super::document::{Test, Verdict};
use super::style::{self, headline, plain};
use super::{Counts, DocumentReport, Reporter, Summary, console, ending, failure};

/// The totals stand first, so all is held back until the end.
#[derive(Default)]
pub(super) struct Junit {
    suites: String,
    totals: Totals,
}

#[derive(Default, Clone, Copy)]
struct Totals {
    tests: usize,
    failures: usize,
    skipped: usize,
}

impl Totals {
    fn add(&mut self, verdict: &Verdict) {
        self.tests += 1;
        match verdict {
            Verdict::Passed => {}
            Verdict::Failed(_) => self.failures += 1,
            Verdict::Skipped(_) => self.skipped += 1,
        }
    }

    fn attributes(self, duration: Duration) -> String {
        let Self {
            tests,
            failures,
            skipped,
        } = self;
        let seconds = duration.as_secs_f64();
        format!(
            r#"tests="{tests}" failures="{failures}" errors="0" skipped="{skipped}" time="{seconds:.3}""#
        )
    }
}

/// For text that has been made visible, and so has no character that XML forbids.
fn escaped(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}

/// Dashboards follow a test by its name, so a name is unique in its document and has no line
/// number.
#[derive(Default)]
struct Names {
    taken: HashSet<String>,
    repeats: HashMap<String, usize>,
}

impl Names {
    fn of(&mut self, test: &Test) -> String {
        let plain = match test.heading {
            Some(heading) => format!("{}: {}", headline(heading), headline(test.label)),
            None => headline(test.label),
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

fn testcase(document: &DocumentReport, test: &Test, name: &str) -> String {
    let opening = format!(
        r#"    <testcase name="{}" classname="{}" file="{}" line="{}" time="{:.3}""#,
        escaped(name),
        escaped(&style::path(document.path())),
        escaped(&style::path(test.file)),
        test.line,
        test.duration.as_secs_f64()
    );
    let content = match &test.verdict {
        Verdict::Passed => return format!("{opening}/>\n"),
        Verdict::Skipped(reason) => {
            format!(r#"<skipped message="{}"/>"#, escaped(&headline(reason)))
        }
        Verdict::Failed(steps) => {
            let title = steps
                .first()
                .map(|step| failure::step_title(step))
                .unwrap_or_default();
            let reports: Vec<_> = steps
                .iter()
                .map(|step| plain(&document.explain(step)))
                .collect();
            let body = escaped(&reports.join("\n"));
            format!(r#"<failure message="{}">{body}</failure>"#, escaped(&title))
        }
    };
    format!("{opening}>{content}</testcase>\n")
}

fn properties(counts: Counts) -> String {
    let mut text = "    <properties>".to_owned();
    for (name, value) in counts.by_name() {
        text += &format!(r#"<property name="{name}" value="{value}"/>"#);
    }
    text + "</properties>\n"
}

fn suite(name: &str, totals: Totals, duration: Duration, content: &str) -> String {
    let (name, attributes) = (escaped(name), totals.attributes(duration));
    format!("  <testsuite name=\"{name}\" {attributes}>\n{content}  </testsuite>\n")
}

impl Reporter for Junit {
    fn document(&mut self, document: &DocumentReport) -> String {
        let mut names = Names::default();
        let mut totals = Totals::default();
        let mut content = properties(document.counts());
        for test in document.tests() {
            totals.add(&test.verdict);
            self.totals.add(&test.verdict);
            content += &testcase(document, &test, &names.of(&test));
        }
        if totals.tests > 0 {
            self.suites += &suite(
                &style::path(document.path()),
                totals,
                document.result.duration,
                &content,
            );
        }
        String::new()
    }

    fn finish(&mut self, summary: &Summary) -> String {
        let mut totals = self.totals;
        let mut own_suite = String::new();
        // Without a failing test, a dashboard would show such a run as green.
        let causes = Vec::from_iter(ending::run_failures(summary).iter().map(console::placed));
        if let Some(first) = causes.first() {
            let opening = r#"    <testcase name="the run" classname="shimdoc" time="0.000">"#;
            let content = format!(
                "{opening}<failure message=\"{}\">{}</failure></testcase>\n",
                escaped(first),
                escaped(&causes.join("\n"))
            );
            let mut own = Totals::default();
            own.add(&Verdict::Failed(Vec::new()));
            totals.add(&Verdict::Failed(Vec::new()));
            own_suite = suite("shimdoc", own, Duration::ZERO, &content);
        }
        format!(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"shimdoc\" {}>\n{}{own_suite}</testsuites>\n",
            totals.attributes(summary.duration),
            self.suites
        )
    }
}
