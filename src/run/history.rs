//! What a case's earlier commands leave to later steps: the last output, and the real hashes.

use std::borrow::Cow;

use super::failure::Failure;
use super::outcome::StepOutcome;
use super::substitute;
use crate::expect::{Hashes, Lesson, Places, Rules};
use crate::plan::{Case, Kind};
use crate::syntax::script::Command;

pub(super) struct History {
    hashes: Hashes,
    last_output: LastOutput,
    /// Whether any step looks at the last output. Otherwise a large one is not copied.
    keeps_output: bool,
}

enum LastOutput {
    /// The document has shown no command yet, or the last one could not be run.
    Missing,
    Skipped,
    Printed(Vec<u8>),
}

impl History {
    pub(super) fn new(case: &Case) -> Self {
        Self {
            hashes: Hashes::default(),
            last_output: LastOutput::Missing,
            keeps_output: case
                .steps()
                .any(|step| matches!(step.kind, Kind::Region | Kind::Lacks)),
        }
    }

    /// From here on, no check can pass on what an older command printed.
    pub(super) fn forget_output(&mut self) {
        self.last_output = LastOutput::Missing;
    }

    pub(super) fn note_skipped(&mut self) {
        self.last_output = LastOutput::Skipped;
    }

    pub(super) fn note_output(&mut self, output: &[u8]) {
        if self.keeps_output {
            self.last_output = LastOutput::Printed(output.to_vec());
        }
    }

    /// Checks the last command's output. `checker` is what the step calls itself in a failure.
    pub(super) fn check_output(
        &self,
        checker: &'static str,
        check: impl FnOnce(&[u8]) -> Option<Failure>,
    ) -> StepOutcome {
        match &self.last_output {
            LastOutput::Printed(output) => StepOutcome::of(Vec::from_iter(check(output))),
            LastOutput::Skipped => StepOutcome::skipped("its command was skipped"),
            LastOutput::Missing => StepOutcome::failed(Failure::NoCommand(checker)),
        }
    }

    /// Notes which real hashes those of the page stood for.
    pub(super) fn learn_hashes(&mut self, lesson: &Lesson) {
        self.hashes.learn(lesson);
    }

    pub(super) fn hashes(&self) -> &Hashes {
        &self.hashes
    }

    /// The page's text with its placeholders and hashes replaced.
    pub(super) fn real_text(&self, text: &str, rules: &Rules) -> String {
        // Hashes go first, so that no part of a value is taken for one.
        rules
            .replacements
            .apply(&self.hashes.apply(text))
            .into_owned()
    }

    /// The same for a command. `rules` are those of the plan.
    pub(super) fn real_command<'c>(
        &self,
        command: &'c Command,
        rules: &Rules,
        places: &Places,
    ) -> Cow<'c, Command> {
        let text = substitute::in_command(&self.hashes.apply(&command.text), rules, places);
        if text == command.text {
            Cow::Borrowed(command)
        } else {
            Cow::Owned(Command::new(text))
        }
    }
}
