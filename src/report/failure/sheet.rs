//! Text beside a gutter that has room for a line number, as in a compiler's messages.

use crate::diagnostic::wording::counted;
use crate::expect::screen::{OutputLine, split_lines};
use crate::expect::{DiffLine, excerpt};
use crate::plan::Kind;
use crate::report::style::{FAINT, GUTTER, STRONG, headline, paint, visible};
use crate::run::StepResult;

const COMMAND_LINES: usize = 8;

pub(super) struct Sheet {
    text: String,
    width: usize,
}

impl Sheet {
    /// With room for the number `line`.
    pub(super) fn new(line: usize) -> Self {
        Self {
            text: String::new(),
            width: line.to_string().len().max(2),
        }
    }

    pub(super) fn into_text(self) -> String {
        self.text
    }

    /// Text without a gutter.
    pub(super) fn raw(&mut self, text: &str) {
        self.text += text;
    }

    fn guttered(&mut self, number: &str, mark: &str, text: &str) {
        self.text += &paint(GUTTER, format_args!("{number:>0$} {mark}", self.width));
        if !text.is_empty() {
            self.text.push(' ');
            self.text += text;
        }
        self.text.push('\n');
    }

    pub(super) fn arrow(&mut self, place: &str) {
        self.text += &format!(
            "{}{} {place}\n",
            " ".repeat(self.width),
            paint(GUTTER, "-->")
        );
    }

    pub(super) fn row(&mut self, text: &str) {
        self.guttered("", "|", text);
    }

    pub(super) fn note(&mut self, label: &str, text: &str) {
        let label = paint(STRONG, format_args!("{label}:"));
        self.guttered("", "=", &format!("{label} {text}"));
    }

    pub(super) fn help(&mut self, text: &str) {
        self.note("help", text);
    }

    /// The step as the page has it.
    pub(super) fn source(&mut self, step: &StepResult) {
        let prompt = prompt(step);
        for (index, line) in step.label.lines().enumerate() {
            if index == COMMAND_LINES {
                return self.row(&paint(FAINT, "…"));
            }
            let line = headline(&line.replace('\t', "    "));
            if index == 0 {
                self.guttered(&step.line.to_string(), "|", &format!("{prompt}{line}"));
            } else {
                self.row(&format!("{}{line}", " ".repeat(prompt.len())));
            }
        }
    }

    /// The first and last lines of `output`.
    pub(super) fn excerpt(&mut self, output: &[u8]) {
        for line in excerpt(output) {
            match line {
                DiffLine::Text(_, text) => self.row(&visible(text)),
                DiffLine::Omitted(_, count) => {
                    self.row(&paint(
                        FAINT,
                        format_args!("… {}", counted(count, "more line")),
                    ));
                }
            }
        }
    }

    pub(super) fn whole_output(&mut self, output: &[u8]) {
        for line in split_lines(output) {
            self.row(&visible(OutputLine(line).shown()));
        }
    }
}

pub(super) fn prompt(step: &StepResult) -> &'static str {
    if step.kind == Kind::Command { "$ " } else { "" }
}
