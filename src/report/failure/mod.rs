//! A failed step, worded like a compiler's diagnostic: the place, the real difference, and the next
//! thing to type.

mod calls;
mod diff;
mod sheet;

use sheet::Sheet;

use super::causes::tolerance_for;
use super::style::{self, FAILURE, FAINT, STRONG, headline, paint, visible};
use crate::document::Markup;
use crate::plan::Kind;
use crate::run::{Failure, StepResult};
use crate::sandbox::calls::CallFinding;

const MESSAGE_LINES: usize = 40;
const LONGEST_MESSAGE_LINE: usize = 2000;
/// Transcripts share one gutter, so that they line up.
const WIDEST_LINE_NUMBER: usize = 9999;

/// Where the user would write what a hint proposes.
#[derive(Clone, Copy)]
enum Medium {
    Document(Markup),
    /// `shimdoc exec` has no document.
    CommandLine,
}

impl Medium {
    /// Nothing, where there are no directives.
    fn directive(self, words: &str, body: &str) -> Option<String> {
        match self {
            Self::Document(markup) => markup.directive(words, body),
            Self::CommandLine => None,
        }
    }
}

pub(crate) fn title(failure: &Failure) -> String {
    headline(failure.to_string().lines().next().unwrap_or_default())
}

/// The title of the step's first failure.
pub(crate) fn step_title(step: &StepResult) -> String {
    step.failures().first().map(title).unwrap_or_default()
}

pub(crate) fn place(step: &StepResult) -> String {
    format!("{}:{}", style::path(&step.file), step.line)
}

/// One line, for a failure whose cause has been explained.
pub(super) fn brief(step: &StepResult) -> String {
    let prompt = sheet::prompt(step);
    let mut line = format!("      {}: {prompt}{}", place(step), headline(&step.label));
    if let Some(case) = &step.case {
        line += &paint(FAINT, format_args!("   (in {})", headline(case)));
    }
    line + "\n"
}

/// A step with all of its output, whether it failed or not.
pub(super) fn transcript(step: &StepResult) -> String {
    let mut sheet = Sheet::new(WIDEST_LINE_NUMBER);
    sheet.source(step);
    sheet.whole_output(&step.output);
    sheet.into_text()
}

fn heading(failure: &Failure) -> String {
    format!(
        "{} {}\n",
        paint(FAILURE, "error:"),
        paint(STRONG, title(failure))
    )
}

/// A failure of `shimdoc exec`, which has no step.
pub(super) fn render_alone(failure: &Failure) -> String {
    let mut sheet = Sheet::new(0);
    sheet.raw(&heading(failure));
    write_details(&mut sheet, failure, Kind::Document, Medium::CommandLine);
    sheet.into_text()
}

pub(crate) fn render(step: &StepResult, markup: Markup) -> String {
    let [first, others @ ..] = step.failures() else {
        return String::new();
    };
    let mut sheet = Sheet::new(step.line);
    sheet.raw(&heading(first));
    let section = match (&step.case, &step.heading) {
        (Some(case), _) => format!(", in the case \"{}\"", headline(case)),
        (None, Some(heading)) => format!(", under \"{}\"", headline(heading)),
        (None, None) => String::new(),
    };
    let included = step
        .included_at
        .map(|line| format!(", included at line {line}"));
    sheet.arrow(&format!(
        "{}{}{section}",
        place(step),
        included.unwrap_or_default()
    ));
    if let Some(shown) = &step.expected_at {
        sheet.arrow(&format!(
            "{}:{} has the expected lines",
            style::path(&shown.file),
            shown.line
        ));
    }
    sheet.row("");
    sheet.source(step);
    write_output(&mut sheet, step);
    if !continues_the_source(first) {
        sheet.row("");
    }
    let medium = Medium::Document(markup);
    write_details(&mut sheet, first, step.kind, medium);
    for failure in others {
        sheet.note("also", &title(failure));
        write_details(&mut sheet, failure, step.kind, medium);
    }
    if let Some(flag) = tolerance_for(step) {
        sheet.help(&format!(
            "if that does not matter, {} accepts it",
            visible(flag)
        ));
    }
    for hint in &step.hints {
        sheet.help(&visible(hint.to_string()));
    }
    sheet.into_text()
}

/// Whether the failure's details are rows, which follow the step without a gap.
fn continues_the_source(failure: &Failure) -> bool {
    matches!(failure.kind(), "mismatch" | "other")
}

/// As much of the output as the failures do not show or explain themselves.
fn write_output(sheet: &mut Sheet, step: &StepResult) {
    let mut is_explained = false;
    let mut ended_badly = false;
    let mut mismatch = None;
    for failure in step.failures() {
        match failure {
            Failure::Mismatch { diff, .. } => mismatch = Some(diff),
            Failure::Call(_) => is_explained = true,
            Failure::Status { .. } | Failure::Timeout(_) | Failure::ShellExited(_) => {
                ended_badly = true
            }
            _ => {}
        }
    }
    match mismatch {
        Some(diff) if ended_badly => diff::write_missing_end(sheet, diff, &step.output),
        None if !is_explained => sheet.excerpt(&step.output),
        _ => {}
    }
    if !step.other_output.trim_ascii().is_empty() {
        sheet.row(&paint(FAINT, "on the other stream:"));
        sheet.excerpt(&step.other_output);
    }
}

fn write_details(sheet: &mut Sheet, failure: &Failure, kind: Kind, medium: Medium) {
    match failure {
        Failure::Mismatch { diff, .. } => diff::write(sheet, diff),
        Failure::Call(CallFinding::Violation(violation)) => {
            calls::write_violation(sheet, violation, medium)
        }
        Failure::Call(CallFinding::Unmatched(unmatched)) => {
            calls::write_unmatched(sheet, unmatched)
        }
        Failure::Call(CallFinding::Failed(failed)) => {
            for (label, text) in &failed.notes {
                sheet.note(label, &headline(text));
            }
        }
        Failure::Status {
            expected, actual, ..
        } => {
            if *expected == 0 && kind == Kind::Command {
                sheet.help(&format!(
                    "if that is meant, end the expected output with the line [{actual}]"
                ));
            }
        }
        Failure::Timeout(_) => sheet.help(
            "allow more time with --timeout or `timeout=`; start a server with `&`; \
             answer a prompt with `input`",
        ),
        Failure::ShellExited(_) => {
            sheet
                .help("`exit`, `exec` and a failure under `set -e` end the shell; put them in ( )");
        }
        _ => write_message(sheet, failure),
    }
}

/// What the title left out of the failure's own words.
fn write_message(sheet: &mut Sheet, failure: &Failure) {
    let lines_in_title = if title(failure).ends_with('…') {
        0
    } else {
        1
    };
    for line in failure
        .to_string()
        .lines()
        .skip(lines_in_title)
        .take(MESSAGE_LINES)
    {
        let line: String = line.chars().take(LONGEST_MESSAGE_LINE).collect();
        sheet.row(&visible(line));
    }
}
