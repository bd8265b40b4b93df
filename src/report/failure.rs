//! A failed step, worded like a compiler's diagnostic.

use super::style::{
    self, ACTUAL, EXPECTED, FAILURE, FAINT, GUTTER, STRONG, headline, paint, visible,
};
use crate::diagnostic::limits::OUTPUT_BYTES;
use crate::diagnostic::wording::{counted, duration};
use crate::expect::screen::{Line, split_lines};
use crate::expect::{Diff, DiffLine, Side, excerpt};
use crate::plan::Kind;
use crate::run::event::{Failure, Reason, StepResult, Violation};

const COMMAND_LINES: usize = 8;
const END_LINES: usize = 10;
const MESSAGE_LINES: usize = 40;
/// A longer rule is of no use on a screen.
const LONGEST_RULE: usize = 2000;

pub fn title(problem: &Failure) -> String {
    let text = match problem {
        Failure::Mismatch { subject, .. } => format!("{subject} is not as the document says"),
        Failure::Status {
            expected: 0,
            actual,
        } => format!("the command failed with status {actual}"),
        Failure::Status { expected, actual } => {
            format!("the command ended with status {actual}, not {expected}")
        }
        Failure::Timeout(limit) => format!("timed out after {}", duration(*limit)),
        Failure::OutputLimit => format!(
            "the command printed more than {} MiB, which is the limit",
            OUTPUT_BYTES >> 20
        ),
        Failure::ShellExited(status) => format!("the shell itself exited, with status {status}"),
        Failure::Violation(violation) => match violation.reason {
            Reason::NotAllowed => format!("`{}` is not allowed in the sandbox", violation.name),
            Reason::NotInstalled => format!(
                "`{}` is not allowed in the sandbox, and not installed",
                violation.name
            ),
            Reason::Denied => format!("`{}` is denied in the sandbox", violation.name),
            Reason::BypassedMock => format!(
                "`{}` is mocked, but the call went around the mock",
                violation.name
            ),
        },
        Failure::Unmatched { .. } => "no rule of the mock matches a call".to_owned(),
        Failure::Unanswered(prompt) if prompt.is_empty() => "an answer was never read".to_owned(),
        Failure::Unanswered(prompt) => format!("the prompt `{prompt}` never came"),
        Failure::Interrupted => "interrupted".to_owned(),
        Failure::Wrong(message) | Failure::Broken(message) => {
            message.lines().next().unwrap_or_default().to_owned()
        }
    };
    headline(&text)
}

pub fn place(step: &StepResult) -> String {
    format!("{}:{}", style::path(&step.file), step.line)
}

/// Text beside a gutter that has room for a line number.
pub struct Sheet {
    pub text: String,
    width: usize,
}

impl Sheet {
    pub fn new(line: usize) -> Self {
        Self {
            text: String::new(),
            width: line.to_string().len().max(2),
        }
    }

    fn row(&mut self, number: &str, mark: &str, text: &str) {
        let gutter = paint(GUTTER, format_args!("{number:>0$} {mark}", self.width));
        self.text += &if text.is_empty() {
            format!("{gutter}\n")
        } else {
            format!("{gutter} {text}\n")
        };
    }

    fn note(&mut self, label: &str, text: &str) {
        self.row(
            "",
            "=",
            &format!("{} {text}", paint(STRONG, format_args!("{label}:"))),
        );
    }

    pub fn source(&mut self, step: &StepResult) {
        let prompt = if step.kind == Kind::Command { "$ " } else { "" };
        for (index, line) in step.label.lines().enumerate().take(COMMAND_LINES + 1) {
            let line = headline(&line.replace('\t', "    "));
            match index {
                0 => self.row(&step.line.to_string(), "|", &format!("{prompt}{line}")),
                COMMAND_LINES => self.row("", "|", &paint(FAINT, "…")),
                _ => self.row("", "|", &format!("{:1$}{line}", "", prompt.len())),
            }
        }
    }

    fn output(&mut self, output: &[u8]) {
        for line in excerpt(output) {
            match line {
                DiffLine::Text(_, text) => self.row("", "|", &visible(text)),
                DiffLine::Omitted(_, count) => self.row(
                    "",
                    "|",
                    &paint(FAINT, format_args!("… {}", counted(count, "more line"))),
                ),
            }
        }
    }

    /// A command that fails says why at the end, which a diff may leave out.
    fn end_of_output(&mut self, output: &[u8], diff: &Diff) {
        let lines = excerpt(output);
        let end = &lines[lines.len().saturating_sub(END_LINES)..];
        let is_in_diff = |text: &Vec<u8>| {
            diff.lines
                .contains(&DiffLine::Text(Side::Actual, text.clone()))
                || diff
                    .lines
                    .contains(&DiffLine::Text(Side::Both, text.clone()))
        };
        let end: Vec<_> = end
            .iter()
            .filter_map(|line| match line {
                DiffLine::Text(_, text) => Some(text),
                DiffLine::Omitted(..) => None,
            })
            .collect();
        if end.iter().all(|text| is_in_diff(text)) {
            return;
        }
        self.row("", "|", &paint(FAINT, "the output ends with:"));
        for text in end {
            self.row("", "|", &visible(text));
        }
    }

    pub fn whole_output(&mut self, output: &[u8]) {
        split_lines(output).for_each(|line| self.row("", "|", &visible(Line(line).shown())));
    }

    fn diff(&mut self, diff: &Diff) {
        let twin = |index: usize, side: Side| {
            let is_on = |at: Option<usize>, side| matches!(at.and_then(|at| diff.lines.get(at)), Some(DiffLine::Text(it, _)) if *it == side);
            let (other, at, away) = match side {
                Side::Expected => (Side::Actual, Some(index + 1), index.checked_sub(1)),
                _ => (Side::Expected, index.checked_sub(1), Some(index + 1)),
            };
            match at
                .filter(|_| is_on(at, other) && !is_on(away, side))
                .map(|at| &diff.lines[at])
            {
                Some(DiffLine::Text(_, text)) => Some(shown(text)),
                _ => None,
            }
        };
        for (index, line) in diff.lines.iter().enumerate() {
            let (DiffLine::Text(side, _) | DiffLine::Omitted(side, _)) = line;
            let (mark, colour) = match side {
                Side::Both => (' ', FAINT),
                Side::Expected => ('-', EXPECTED),
                Side::Actual => ('+', ACTUAL),
            };
            let text = match line {
                DiffLine::Omitted(_, count) => paint(
                    FAINT,
                    format_args!("{mark} … {}", counted(*count, "more line")),
                ),
                DiffLine::Text(_, text) => {
                    let text = shown(text);
                    let [start, middle, end] = twin(index, *side)
                        .filter(|_| *side != Side::Both)
                        .map_or([&*text, "", ""], |twin| parts(&text, &twin));
                    [
                        paint(colour, format_args!("{mark} {start}")),
                        paint(colour.bold().underline(), middle),
                        paint(colour, end),
                    ]
                    .concat()
                }
            };
            self.row("", "|", &text);
        }
        self.row("", "|", "");
        self.note(
            "note",
            &format!(
                "{} is in the document, {} is what came",
                paint(EXPECTED, "-"),
                paint(ACTUAL, "+")
            ),
        );
        diff.defects
            .iter()
            .for_each(|defect| self.note("note", &headline(defect)));
        for proposal in diff.proposals.iter().take(5) {
            self.note(
                "help",
                &format!(
                    "this part changes from run to run; write: {}",
                    visible(proposal)
                ),
            );
        }
    }

    fn call(&mut self, call: &str, caller: &Option<String>, path: Option<&String>) {
        self.note("call", &headline(call));
        let by = caller
            .as_ref()
            .map(|caller| format!("called by `{}`", visible(caller)));
        let how: Vec<_> = by
            .into_iter()
            .chain(path.map(|path| format!("reached as {}, not through PATH", visible(path))))
            .collect();
        if !how.is_empty() {
            self.note("note", &how.join(", "));
        }
    }

    /// Not indented, because Markdown would take an indented paste for a code block.
    fn mock(&mut self, name: &str, rule: &str) {
        let rule = if rule.len() > LONGEST_RULE {
            format!("{name} ...")
        } else {
            rule.to_owned()
        };
        self.note(
            "help",
            "mock it, by putting this before the block, with the output after the `$` line:",
        );
        self.text += &format!("\n<!-- shimdoc mock\n$ {}\n-->\n\n", visible(rule));
    }

    fn violation(
        &mut self,
        Violation {
            name,
            call,
            caller,
            path,
            reason,
            rule,
            similar_mock,
        }: &Violation,
    ) {
        self.call(call, caller, path.as_ref());
        if let Some(similar) = similar_mock {
            self.note(
                "help",
                &format!(
                    "there is a mock of `{}`; is that a slip for `{}`?",
                    visible(similar),
                    visible(name)
                ),
            );
        }
        let word = crate::syntax::words::quote(name.as_bytes());
        match (reason, path) {
            (Reason::BypassedMock, _) => {
                return self.note(
                    "help",
                    &format!("call `{word}` by its name; or remove the mock, and use --sandbox-allow {word}"),
                );
            }
            (_, Some(_)) => self.note("help", "a mock answers only a call by name, through PATH"),
            _ => {}
        }
        self.mock(&word, rule);
        match reason {
            Reason::Denied => self.note(
                "help",
                &format!(
                    "or take `{word}` out of --sandbox-deny, which wins over --sandbox-allow {word}"
                ),
            ),
            Reason::NotInstalled => {
                self.note(
                    "help",
                    &format!("or install it and let it run, with --sandbox-allow {word}"),
                );
                self.note(
                    "help",
                    "if it is the program under test, name its directory with --bin-dir DIR",
                );
            }
            _ => self.note(
                "help",
                &format!("or let it run, with --sandbox-allow {word}"),
            ),
        }
    }

    fn problem(&mut self, problem: &Failure, step: &StepResult) {
        match problem {
            Failure::Mismatch { diff, .. } => self.diff(diff),
            Failure::Violation(violation) => self.violation(violation),
            Failure::Unmatched { call, caller, nearest, rule, is_replay } => {
                self.call(call, caller, None);
                nearest.iter().for_each(|nearest| self.note("rule", &format!("{}   (the nearest)", headline(nearest))));
                let name = visible(rule.split(' ').next().unwrap_or_default());
                let cure = if *is_replay {
                    format!("record it again, with --record {name}")
                } else {
                    format!("add a rule to the mock: $ {}", headline(rule))
                };
                self.note("help", &cure);
            }
            Failure::Status { expected: 0, actual } if step.kind == Kind::Command => {
                self.note("help", &format!("if that is meant, end the expected output with the line [{actual}]"));
            }
            Failure::Timeout(_) => self.note(
                "help",
                "allow more time with --timeout or `timeout=`; start a server with `&`; answer a prompt with `input`",
            ),
            Failure::ShellExited(_) => {
                self.note("help", "`exit`, `exec` and a failure under `set -e` end the shell; put them in ( )")
            }
            Failure::Wrong(message) | Failure::Broken(message) => {
                let is_cut = title(problem).ends_with('…');
                for line in message.lines().skip(usize::from(!is_cut)).take(MESSAGE_LINES) {
                    self.row("", "|", &visible(line.chars().take(LONGEST_RULE).collect::<String>()));
                }
            }
            _ => {}
        }
    }
}

/// Spaces at the end of a line would not show.
fn shown(line: &[u8]) -> String {
    let text = visible(line);
    let trimmed = text.trim_end_matches(' ');
    format!("{trimmed}{}", "·".repeat(text.len() - trimmed.len()))
}

/// `text` cut into the start that `twin` has too, what differs, and the end that both have.
fn parts<'a>(text: &'a str, twin: &str) -> [&'a str; 3] {
    let shared = |pairs: &mut dyn Iterator<Item = (char, char)>| {
        pairs
            .take_while(|(left, right)| left == right)
            .map(|it| it.0.len_utf8())
            .sum()
    };
    let start: usize = shared(&mut text.chars().zip(twin.chars()));
    let end =
        text.len() - shared(&mut text[start..].chars().rev().zip(twin[start..].chars().rev()));
    [&text[..start], &text[start..end], &text[end..]]
}

pub fn render(step: &StepResult) -> String {
    let mut sheet = Sheet::new(step.line);
    let [first, others @ ..] = step.failures() else {
        return sheet.text;
    };
    sheet.text += &format!(
        "{} {}\n",
        paint(FAILURE, "error:"),
        paint(STRONG, title(first))
    );
    let heading = step
        .heading
        .as_ref()
        .map(|heading| format!(", under \"{}\"", headline(heading)))
        .unwrap_or_default();
    sheet.text += &format!(
        "{}{} {}{heading}\n",
        " ".repeat(sheet.width),
        paint(GUTTER, "-->"),
        place(step)
    );
    sheet.row("", "|", "");
    sheet.source(step);
    let tells_all = |it: &Failure| {
        matches!(
            it,
            Failure::Mismatch { .. } | Failure::Violation(_) | Failure::Unmatched { .. }
        )
    };
    if !step.failures().iter().any(tells_all) {
        sheet.output(&step.output);
    }
    let ended_badly = step.failures().iter().any(|problem| {
        matches!(
            problem,
            Failure::Status { .. } | Failure::Timeout(_) | Failure::ShellExited(_)
        )
    });
    for problem in step.failures() {
        if let Failure::Mismatch { diff, .. } = problem
            && ended_badly
        {
            sheet.end_of_output(&step.output, diff);
        }
    }
    if !step.other_output.trim_ascii().is_empty() {
        sheet.row("", "|", &paint(FAINT, "on the other stream:"));
        sheet.output(&step.other_output);
    }
    if !matches!(
        first,
        Failure::Mismatch { .. } | Failure::Wrong(_) | Failure::Broken(_)
    ) {
        sheet.row("", "|", "");
    }
    sheet.problem(first, step);
    for problem in others {
        sheet.note("also", &title(problem));
        sheet.problem(problem, step);
    }
    sheet.text
}
