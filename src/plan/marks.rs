//! The directives that speak of the next block or region: `run`, `skip`, `input`, and those that
//! take it as data.

use std::path::PathBuf;
use std::sync::Arc;

use super::directives::{has_body, names};
use super::scope::Context;
use super::{Answer, Notes, Options, PlanError};
use crate::document::{Directive, Verb};
use crate::settings::table::Scope;
use crate::settings::{Assignment, directive};

/// What the directives so far say about the next block.
#[derive(Default)]
pub(crate) struct Marks {
    /// In the order of the document.
    pub directives: Vec<Mark>,
    assignments: Vec<Assignment>,
    pub skip: Option<String>,
    pub answers: Vec<Answer>,
    /// The file of `file` and `check-file`.
    pub path: PathBuf,
}

#[derive(Clone, Copy)]
pub(crate) struct Mark {
    pub verb: Verb,
    pub line: usize,
}

fn takes_block_as_data(verb: Verb) -> bool {
    matches!(verb, Verb::File | Verb::CheckFile | Verb::Output)
}

impl Marks {
    /// Whether a directive names the block, which selects it whatever its language.
    pub(crate) fn names_block(&self) -> bool {
        !self.directives.is_empty()
    }

    /// The directive that makes the block data rather than something to run.
    pub(crate) fn data_directive(&self) -> Option<Mark> {
        let first = self.directives.first().copied();
        first.filter(|mark| takes_block_as_data(mark.verb))
    }

    /// `run` and `skip` apply to a region as to a block. The others wait for a block.
    pub(crate) fn apply_to_region(&self) -> bool {
        self.directives
            .iter()
            .all(|mark| matches!(mark.verb, Verb::Run | Verb::Skip))
    }

    /// The block's own options, or else those of the document.
    pub(crate) fn options(&self, context: &Context, notes: &mut Notes) -> Arc<Options> {
        let Some(first) = self
            .directives
            .first()
            .filter(|_| !self.assignments.is_empty())
        else {
            return Arc::clone(&context.options);
        };
        let settings = context.settings_with(&self.assignments, notes);
        Arc::new(Options::new(settings.block, first.line))
    }

    pub(crate) fn add(
        &mut self,
        directive: &Directive,
        notes: &mut Notes,
    ) -> Result<(), PlanError> {
        self.await_block(directive)?;
        match directive.verb {
            Verb::Run => {
                let mut errors = Vec::new();
                self.assignments
                    .extend(directive::read(directive, Scope::Block, &mut errors));
                notes.errors_at(directive.line, errors);
            }
            Verb::Skip => self.skip = Some(skip_reason(directive)),
            Verb::Input => {
                self.assignments.extend(Assignment::flag("tty", "true"));
                self.answers.extend(answers(directive, notes)?);
            }
            Verb::File => self.path = only_path(directive, "file PATH")?,
            Verb::CheckFile => self.path = only_path(directive, "check-file PATH")?,
            _ => {}
        }
        Ok(())
    }

    fn await_block(&mut self, directive: &Directive) -> Result<(), PlanError> {
        for earlier in &self.directives {
            if takes_block_as_data(earlier.verb) || takes_block_as_data(directive.verb) {
                return Err(PlanError::Conflict {
                    first: earlier.verb.name(),
                    second: directive.verb.name(),
                });
            }
        }
        self.directives.push(Mark {
            verb: directive.verb,
            line: directive.line,
        });
        Ok(())
    }
}

fn skip_reason(directive: &Directive) -> String {
    let text = format!("{} {}", directive.words, directive.body.text);
    let words: Vec<_> = text.split_whitespace().collect();
    if words.is_empty() {
        "a `skip` directive".to_owned()
    } else {
        words.join(" ")
    }
}

fn only_path(directive: &Directive, usage: &'static str) -> Result<PathBuf, PlanError> {
    match names(directive)?.as_slice() {
        [path] if !path.is_empty() && !has_body(directive) => Ok(path.into()),
        _ => Err(PlanError::Usage(usage)),
    }
}

/// Each line of `input` is `PROMPT => ANSWER`, the directive's first line too.
fn answers(directive: &Directive, notes: &mut Notes) -> Result<Vec<Answer>, PlanError> {
    if !has_body(directive) && directive.words.is_empty() {
        return Err(PlanError::NoBody("input"));
    }
    let first_line = std::iter::once((directive.line, directive.words.as_str()));
    let body = (directive.body.first_line..).zip(directive.body.text.lines());
    let mut answers = Vec::new();
    for (number, line) in first_line.chain(body) {
        if line.trim().is_empty() {
            continue;
        }
        // An arrow between blanks goes first, because a prompt may have one of its own.
        let padded = format!(" {line} ");
        match padded.split_once(" => ").or(line.split_once("=>")) {
            Some((prompt, text)) => answers.push(Answer {
                prompt: prompt.trim().into(),
                text: text.trim().into(),
            }),
            None => notes.error(number, PlanError::NotAnAnswer),
        }
    }
    Ok(answers)
}
