//! What each directive adds to the plan.

use std::sync::Arc;

use super::builder::{Builder, Previous};
use super::{Answer, Expectation, Kind, PlanError, Run, Task};
use crate::document::{Body, Directive, Verb};
use crate::settings::values::ExitPolicy;
use crate::syntax::session::Transcript;
use crate::syntax::{script, words};

/// The lines of a body without the indentation that they all have.
pub fn dedented(text: &str) -> String {
    let indent_of = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let indent = text
        .lines()
        .filter(|line| !line.trim().is_empty())
        .map(indent_of)
        .min()
        .unwrap_or(0);
    text.lines()
        .map(|line| line[indent.min(indent_of(line))..].to_owned() + "\n")
        .collect()
}

pub fn names(directive: &Directive) -> Result<Vec<String>, PlanError> {
    Ok(words::split(&directive.words, b"")?
        .iter()
        .map(words::Word::text)
        .collect())
}

pub fn has_body(directive: &Directive) -> bool {
    !directive.body.text.trim().is_empty()
}

/// Whether the verb makes the next block data rather than something to run.
pub fn takes_block_as_data(verb: Verb) -> bool {
    matches!(verb, Verb::File | Verb::CheckFile | Verb::Output)
}

impl Builder<'_> {
    pub fn directive(&mut self, directive: &Directive) {
        let result = match directive.verb {
            Verb::Set | Verb::SkipLinks | Verb::Override | Verb::Absent | Verb::Lacks => Ok(()),
            Verb::Run => self.run(directive),
            Verb::Skip => self.skip(directive),
            Verb::Input => self.input(directive),
            Verb::Output => self.output(directive),
            Verb::File | Verb::CheckFile => self.file(directive),
            Verb::Setup | Verb::Teardown => self.hook(directive),
            Verb::Mock => self.mock(directive),
            Verb::Spy => self.spy(directive),
            Verb::Unmock => self.unmock(directive),
            Verb::Calls => self.calls(directive),
        };
        if let Err(error) = result {
            self.error(directive.line, error);
        }
    }

    fn await_block(&mut self, directive: &Directive) -> Result<(), PlanError> {
        let clashes = |(first, _): &&(Verb, usize)| {
            takes_block_as_data(*first) || takes_block_as_data(directive.verb)
        };
        if let Some((first, _)) = self.pending.verbs.iter().find(clashes) {
            return Err(PlanError::Conflict {
                first: first.name(),
                second: directive.verb.name(),
            });
        }
        self.pending.verbs.push((directive.verb, directive.line));
        Ok(())
    }

    fn run(&mut self, directive: &Directive) -> Result<(), PlanError> {
        let options = self
            .pending
            .options
            .get_or_insert_with(|| (*self.options).clone());
        let errors = options.apply(
            &format!("{}\n{}", directive.words, directive.body.text),
            None,
        );
        errors
            .into_iter()
            .for_each(|error| self.error(directive.line, error));
        self.await_block(directive)
    }

    fn skip(&mut self, directive: &Directive) -> Result<(), PlanError> {
        let words: Vec<_> = directive
            .words
            .split_whitespace()
            .chain(directive.body.text.split_whitespace())
            .collect();
        self.pending.skip = Some(if words.is_empty() {
            "a `skip` directive".to_owned()
        } else {
            words.join(" ")
        });
        self.await_block(directive)
    }

    fn input(&mut self, directive: &Directive) -> Result<(), PlanError> {
        self.await_block(directive)?;
        self.pending
            .options
            .get_or_insert_with(|| (*self.options).clone())
            .tty = true;
        let lines = [directive.words.as_str()]
            .into_iter()
            .chain(directive.body.text.lines())
            .enumerate();
        for (index, line) in lines.filter(|(_, line)| !line.trim().is_empty()) {
            match format!(" {line} ")
                .split_once(" => ")
                .or(line.split_once("=>"))
            {
                Some((prompt, text)) => self.pending.answers.push(Answer {
                    prompt: prompt.trim().into(),
                    text: text.trim().into(),
                }),
                None => self.error(directive.line + index, PlanError::NotAnAnswer),
            }
        }
        if has_body(directive) || !directive.words.is_empty() {
            Ok(())
        } else {
            Err(PlanError::NoBody("input"))
        }
    }

    fn output(&mut self, directive: &Directive) -> Result<(), PlanError> {
        if !directive.words.is_empty() {
            return Err(PlanError::Usage("output"));
        }
        if has_body(directive) {
            self.expect_output(directive.line, &directive.body)
        } else {
            self.await_block(directive)
        }
    }

    /// Makes `body` the expected output of the previous command or script.
    pub fn expect_output(&mut self, line: usize, body: &Body) -> Result<(), PlanError> {
        let task = match self.previous {
            Previous::Nothing => return Err(PlanError::NoCommand),
            Previous::NotRunning => return Ok(()),
            Previous::Unselected => {
                let text =
                    "this `output` is not checked, because nothing selects the block before it";
                self.plan.warnings.push((line, text.to_owned()));
                return Ok(());
            }
            Previous::Step(index) => self.plan.steps.get_mut(index).map(|step| &mut step.task),
        };
        let Some(Task::Run(run)) = task else {
            return Ok(());
        };
        if run.expectation.as_ref().is_some_and(|old| !old.is_empty()) {
            return Err(PlanError::OutputTwice);
        }
        let lines: Vec<_> = body.text.lines().collect();
        run.expectation = Some(Expectation::new(Transcript::new(&lines, 0), body));
        Ok(())
    }

    fn file(&mut self, directive: &Directive) -> Result<(), PlanError> {
        self.await_block(directive)?;
        match names(directive)?.as_slice() {
            [path] if !path.is_empty() && !has_body(directive) => self.pending.path = path.into(),
            _ => {
                return Err(PlanError::Usage(if directive.verb == Verb::File {
                    "file PATH"
                } else {
                    "check-file PATH"
                }));
            }
        }
        Ok(())
    }

    fn hook(&mut self, directive: &Directive) -> Result<(), PlanError> {
        if !has_body(directive) {
            return Err(PlanError::NoBody(directive.verb.name()));
        }
        if !directive.words.is_empty() {
            return Err(PlanError::Usage(directive.verb.name()));
        }
        let first_line = directive.body.first_line;
        match script::parse_maybe_prompted(&dedented(&directive.body.text)) {
            Ok(commands) => {
                let task = Task::Run(Run::script(commands, first_line, ExitPolicy::Code(0)));
                let kind = if directive.verb == Verb::Setup {
                    Kind::Setup
                } else {
                    Kind::Teardown
                };
                let step = self.step(
                    directive.line,
                    kind,
                    kind.name(),
                    &Arc::clone(&self.scaffolding),
                    task,
                );
                if kind == Kind::Setup {
                    self.plan.steps.push(step)
                } else {
                    self.plan.teardown.push(step)
                }
            }
            Err((index, error)) => self.error(first_line + index, error),
        }
        Ok(())
    }
}
