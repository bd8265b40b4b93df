//! What may lie behind a failure. A hint decides no verdict.

use std::fmt;
use std::path::PathBuf;

use bstr::ByteSlice;

use super::failure::Failure;
use super::outcome::StepOutcome;
use crate::diagnostic::wording::from_here;
use crate::plan::Step;
use crate::sandbox::calls::{CallFinding, Reason};
use crate::sandbox::machine::MachineNote;
use crate::sandbox::{self, RACE_NOTE, Sandbox};
use crate::settings::SandboxSettings;

/// Signs of a terminal are looked for in this much of an output.
const MOST_BYTES: usize = 64 << 10;
const NOT_FOUND: u8 = 127;
/// How programs say that they miss a terminal, in lower case.
const COMPLAINTS: [&str; 7] = [
    "not a tty",
    "not a terminal",
    "no tty",
    "no terminal",
    "/dev/tty",
    "inappropriate ioctl",
    "requires a terminal",
];
/// How commands ask for one.
const QUESTIONS: [&str; 4] = ["-t 0 ]", "-t 1 ]", "test -t ", "isatty"];
/// The starts of progress bars.
const BARS: [&str; 4] = ["[#", "[==", "|#", "|=="];

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Hint {
    Confinement,
    GuardRace,
    Machine(MachineNote),
    Terminal,
    MissingBinDir(PathBuf),
    /// A sourced file has, or may have, turned `set -e` on.
    Errexit {
        is_sure: bool,
    },
}

impl fmt::Display for Hint {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Confinement => formatter.write_str(
                "writes are confined to the working and temporary directories, and `sudo` has no \
                 privilege; if that caused this, use --clean-env for a private home, \
                 --isolate-write DIR, or --isolate none",
            ),
            Self::Machine(note) => write!(formatter, "{note}"),
            Self::GuardRace => formatter.write_str(RACE_NOTE),
            Self::Errexit { is_sure: true } => formatter.write_str(
                "a sourced file has turned `set -e` on, so any failure ends the shell; put `set +e` \
                 after the line that sources it, and call the function as `(set -e; NAME ARGUMENTS)`",
            ),
            Self::Errexit { is_sure: false } => formatter.write_str(
                "if the sourced file turns `set -e` on, any failure ends the shell; source it in a \
                 `setup` directive, put `set +e` after that, and call the function as \
                 `(set -e; NAME ARGUMENTS)`",
            ),
            Self::Terminal => formatter
                .write_str("if the page shows what this prints on a terminal, --tty gives it one"),
            Self::MissingBinDir(path) => write!(
                formatter,
                "the --bin-dir {} does not exist; build the program first, or correct the path",
                from_here(path).display()
            ),
        }
    }
}

/// The hints for a step that has failed.
pub(super) fn of(
    step: &Step,
    outcome: &StepOutcome,
    sandbox: &Sandbox,
    settings: &SandboxSettings,
) -> Vec<Hint> {
    let mut hints = Vec::new();
    let shown = step.run().and_then(|run| run.expectation.as_ref());
    let shown = shown.map_or("", |shown| &shown.output);
    let is_explained = |failure: &Failure| matches!(failure, Failure::Call(_));
    if !outcome.failures.iter().any(is_explained) {
        let outputs = [&outcome.output, &outcome.other_output];
        let was_refused = |output: &&Vec<u8>| sandbox::may_have_refused(output, shown);
        if sandbox.layers().confined_writes && outputs.iter().any(was_refused) {
            hints.push(Hint::Confinement);
        }
        if sandbox.layers().machine {
            let notes = MachineNote::for_output(&outputs.map(Vec::as_slice).concat(), shown);
            hints.extend(notes.into_iter().map(Hint::Machine));
        }
        if step.run().is_some()
            && !step.options.tty
            && may_need_terminal(&step.label, shown, &outcome.output)
        {
            hints.push(Hint::Terminal);
        }
    }
    if outcome.failures.iter().any(may_miss_program) {
        let directories = settings.bin_dirs.iter().map(|one| &one.resolved);
        let missing = directories.filter(|directory| !directory.exists());
        hints.extend(missing.cloned().map(Hint::MissingBinDir));
    }
    hints
}

fn may_miss_program(failure: &Failure) -> bool {
    match failure {
        Failure::Call(CallFinding::Violation(violation)) => {
            matches!(violation.reason, Reason::NotAllowed | Reason::NotInstalled)
        }
        Failure::Status { actual, .. } => *actual == NOT_FOUND,
        _ => false,
    }
}

fn may_need_terminal(command: &str, shown: &str, output: &[u8]) -> bool {
    // Boxes, blocks, shapes and the dots of spinners.
    let is_drawing = |sign| matches!(sign, '\u{2500}'..='\u{25ff}' | '\u{2800}'..='\u{28ff}');
    let is_drawn =
        |text: &str| text.contains(is_drawing) || BARS.iter().any(|bar| text.contains(bar));
    let start = &output[..output.len().min(MOST_BYTES)];
    let output = start.to_str_lossy().to_lowercase();
    // `ls` and its like make a grid only there.
    let is_grid = shown.lines().count() < output.lines().count()
        && sorted_words(&shown.to_lowercase()) == sorted_words(&output);
    COMPLAINTS.iter().any(|words| output.contains(words))
        || QUESTIONS.iter().any(|words| command.contains(words))
        || is_drawn(shown) && !is_drawn(&output)
        || is_grid
}

fn sorted_words(text: &str) -> Vec<&str> {
    let mut words = Vec::from_iter(text.split_whitespace());
    words.sort_unstable();
    words
}
