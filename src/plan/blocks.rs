//! Code blocks to steps.

use std::sync::Arc;

use super::builder::{Builder, Pending, Previous};
use super::directives::takes_block_as_data;
use super::{Expectation, Kind, Options, PlanError, Run, Selector, Task};
use crate::diagnostic::wording::counted;
use crate::document::{Block, Verb};
use crate::settings::Settings;
use crate::settings::values::{ExitPolicy, Stream};
use crate::syntax::prompt::{self, Prompts};
use crate::syntax::scanner::StatusRead;
use crate::syntax::script::{self, Shape};
use crate::syntax::session::{self, Exchange};
use crate::syntax::{Located, SyntaxError};

const SHELL_LANGUAGES: [&str; 7] = [
    "sh",
    "bash",
    "zsh",
    "shell",
    "console",
    "shell-session",
    "shellsession",
];

fn selector(block: &Block) -> Selector {
    match (block.language(), &block.info) {
        (Some(language), _) => Selector::Language(language),
        (None, Some(_)) => Selector::BareFences,
        (None, None) => Selector::IndentedBlocks,
    }
}

pub fn is_selected(block: &Block, settings: &Settings) -> bool {
    match selector(block) {
        Selector::Language(language) => settings.languages.contains(&language),
        Selector::BareFences => settings.run_code_fences,
        Selector::IndentedBlocks => settings.run_code_blocks,
    }
}

pub fn read_session(text: &str, prompts: &Prompts) -> Option<Result<Vec<Exchange>, Located>> {
    session::has_prompt(text, prompts).then(|| session::parse(text, prompts))
}

/// The first line that is neither blank nor a comment, and its index.
fn opening_line(block: &Block) -> Option<(usize, &str)> {
    block
        .body
        .text
        .lines()
        .enumerate()
        .find(|(_, line)| !session::is_commentary(line))
}

fn description(block: &Block) -> String {
    block.language().unwrap_or_else(|| {
        if block.info.is_some() {
            "fence"
        } else {
            "indented"
        }
        .to_owned()
    })
}

impl Builder<'_> {
    pub fn block(&mut self, block: &Block) {
        let mut pending = std::mem::take(&mut self.pending);
        if let Some(&(verb, line)) = pending
            .verbs
            .first()
            .filter(|(verb, _)| takes_block_as_data(*verb))
        {
            return self.data_block(block, verb, line, pending);
        }
        if let Some(reason) = pending.skip {
            return self.skip_block(block, reason);
        }
        let is_named = !pending.verbs.is_empty();
        if !is_named && !(self.planner.dialect.selects)(block, &self.plan.settings) {
            self.warn_of_calls_in(block, pending.no_calls);
            return self.unselected(block);
        }
        let options = pending
            .options
            .take()
            .map_or_else(|| Arc::clone(&self.options), Arc::new);
        if options.tty && options.stream != Stream::Merged {
            self.error(block.line, PlanError::StreamOnTerminal);
        }
        let first = self.plan.steps.len();
        let result =
            match (self.planner.dialect.read_session)(&block.body.text, &options.rules.prompts) {
                Some(parsed) => parsed.map(|exchanges| self.session(block, exchanges, &options)),
                None if is_named || self.plan.settings.scripts => self.script(block, &options),
                None => {
                    let is_indented =
                        |line: &str| options.rules.prompts.strip(line.trim_start()).is_some();
                    let cure = if block.body.text.lines().any(is_indented) {
                        "the prompt is indented, so it reads as output".to_owned()
                    } else if let Some(prompt) =
                        opening_line(block).and_then(|(_, line)| prompt::guess(line))
                    {
                        format!("try --prompt '{prompt}'")
                    } else {
                        "--scripts would run it".to_owned()
                    };
                    return self.skip_block(block, format!("no prompt; {cure}"));
                }
            };
        match result {
            Err((index, error)) if self.plan.settings.skip_invalid => {
                self.skip_block(
                    block,
                    format!(
                        "line {} does not parse: {error}",
                        block.body.first_line + index
                    ),
                );
            }
            Err((index, error)) => {
                self.previous = Previous::NotRunning;
                self.error(
                    block.body.first_line + index,
                    PlanError::InvalidBlock(error),
                );
            }
            Ok(()) => {
                if let Some(Task::Run(run)) =
                    self.plan.steps.get_mut(first).map(|step| &mut step.task)
                {
                    run.answers = pending.answers;
                }
            }
        }
    }

    fn data_block(&mut self, block: &Block, verb: Verb, line: usize, pending: Pending) {
        let label = format!("{} {}", verb.name(), pending.path.display());
        let (path, text) = (pending.path, block.body.text.clone());
        self.list(
            block.line,
            &description(block),
            false,
            format!("data for `{}`", label.trim_end()),
        );
        match verb {
            Verb::File => self.push_hidden(
                line,
                Kind::File,
                &label,
                Task::WriteFile {
                    path,
                    content: text,
                },
            ),
            Verb::CheckFile => self.push_hidden(
                line,
                Kind::CheckFile,
                &label,
                Task::CheckFile {
                    path,
                    expected: text,
                },
            ),
            _ => self
                .expect_output(line, &block.body)
                .unwrap_or_else(|error| self.error(line, error)),
        }
    }

    fn skip_block(&mut self, block: &Block, reason: String) {
        self.previous = Previous::NotRunning;
        self.list(
            block.line,
            &description(block),
            false,
            format!("skipped: {reason}"),
        );
        let label = opening_line(block).map_or("", |(_, line)| line);
        self.push_hidden(block.line, Kind::Block, label, Task::Skip(reason));
    }

    /// `output` takes the next block where it has no body, so people expect that of `calls` too.
    fn warn_of_calls_in(&mut self, block: &Block, no_calls: Option<(usize, String)>) {
        let first_word = block.body.text.split_whitespace().next();
        if let Some((line, name)) =
            no_calls.filter(|(line, name)| block.line <= line + 2 && first_word == Some(name))
        {
            let text = format!(
                "`calls` with no body means that `{name}` was never called; the next block is not read"
            );
            self.plan.warnings.push((line, text));
        }
    }

    fn unselected(&mut self, block: &Block) {
        let is_prompt = |line: &str| {
            self.options
                .rules
                .prompts
                .strip(line)
                .is_some_and(|command| !command.is_empty())
        };
        let is_session = opening_line(block).is_some_and(|(_, line)| is_prompt(line));
        if is_session
            || block
                .language()
                .is_some_and(|language| SHELL_LANGUAGES.contains(&language.as_str()))
        {
            self.previous = Previous::Unselected;
        }
        let mut detail = "not selected".to_owned();
        if is_session {
            detail += &format!("; {} would run this session", selector(block).flag());
            *self.plan.unselected.entry(selector(block)).or_default() += 1;
        }
        self.list(block.line, &description(block), false, detail);
    }

    fn session(&mut self, block: &Block, mut exchanges: Vec<Exchange>, options: &Arc<Options>) {
        // A bare prompt or a comment runs nothing, and must not count as a command that passed.
        exchanges.retain(|it| it.command.shape != Shape::Empty || !it.transcript.lines.is_empty());
        self.list(
            block.line,
            &description(block),
            true,
            counted(exchanges.len(), "command"),
        );
        let count = exchanges.len();
        for (
            index,
            Exchange {
                line,
                command,
                written,
                transcript,
            },
        ) in exchanges.into_iter().enumerate()
        {
            let line = block.body.first_line + line;
            if command.status_read == Some(StatusRead::Previous) && !transcript.output.is_empty() {
                self.excuse_previous_status(options);
            }
            let label = written.unwrap_or_else(|| command.text.clone());
            let run = Run {
                commands: vec![(line, command)],
                exit: options.exit,
                expectation: Some(Expectation::new(transcript, &block.body)),
                answers: Vec::new(),
                ends_block: index + 1 == count,
            };
            self.previous = Previous::Step(self.plan.steps.len());
            self.plan
                .steps
                .push(self.step(line, Kind::Command, &label, options, Task::Run(run)));
        }
    }

    /// The next command shows the status, so that is where it is checked, unless it may be skipped on its own.
    fn excuse_previous_status(&mut self, reader: &Options) {
        if let Some(step) = self
            .plan
            .steps
            .last_mut()
            .filter(|step| step.kind == Kind::Command)
            && let Task::Run(run) = &mut step.task
            && run.exit == ExitPolicy::Code(0)
            && reader.requires == step.options.requires
            && reader.systems == step.options.systems
            && step.options.rules.mode != crate::expect::Mode::Verbatim
        {
            run.exit = ExitPolicy::Any;
        }
    }

    fn script(&mut self, block: &Block, options: &Arc<Options>) -> Result<(), Located> {
        if let Some((index, prompt)) =
            opening_line(block).and_then(|(index, line)| Some((index, prompt::guess(line)?)))
        {
            return Err((index, SyntaxError::LooksPrompted(prompt)));
        }
        let commands = script::parse(&block.body.text)?;
        let Some(&(index, _)) = commands.first() else {
            self.skip_block(block, "it has no commands".to_owned());
            return Ok(());
        };
        self.list(
            block.line,
            &description(block),
            true,
            format!("a script of {}", counted(commands.len(), "command")),
        );
        let label = commands
            .iter()
            .map(|(_, command)| command.text.as_str())
            .collect::<Vec<_>>()
            .join("\n");
        let task = Task::Run(Run::script(commands, block.body.first_line, options.exit));
        self.previous = Previous::Step(self.plan.steps.len());
        self.plan.steps.push(self.step(
            block.body.first_line + index,
            Kind::Script,
            &label,
            options,
            task,
        ));
        Ok(())
    }
}
