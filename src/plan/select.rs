//! Decides whether a code block runs, and reads its commands if it does.

use super::Options;
use super::dialect::Blocks;
use super::marks::Marks;
use super::scope::Context;
use crate::document::Block;
use crate::syntax::prompt::{self, Prompts};
use crate::syntax::script::{self, Command, Shape};
use crate::syntax::session::{self, Exchange};
use crate::syntax::{Located, SyntaxError, one_line};

const SHELL_LANGUAGES: [&str; 7] = [
    "sh",
    "bash",
    "zsh",
    "shell",
    "console",
    "shell-session",
    "shellsession",
];

pub(crate) enum Content {
    Session(Vec<Exchange>),
    /// Each command with the index of its first line.
    Script(Vec<(usize, Command)>),
    /// It is selected, and left out for this reason.
    Skipped(String),
    /// It is selected, but is no session, and scripts were not asked for.
    Unprompted,
    /// It is selected, and cannot run, for this cause at the line of this index.
    Invalid(usize, String),
    Unselected,
}

impl Content {
    pub(crate) fn runs(&self) -> bool {
        matches!(self, Self::Session(_) | Self::Script(_))
    }

    pub(crate) fn shows_output(&self) -> bool {
        match self {
            Self::Session(exchanges) => exchanges
                .iter()
                .any(|exchange| !exchange.transcript.output.is_empty()),
            _ => false,
        }
    }
}

pub(crate) fn read(block: &Block, marks: &Marks, options: &Options, context: &Context) -> Content {
    if let Some(reason) = &marks.skip {
        return Content::Skipped(reason.clone());
    }
    if !marks.names_block()
        && !context
            .dialect
            .blocks
            .selects(block, &context.settings.page)
    {
        return Content::Unselected;
    }
    if let Some(reason) = &block.left_out {
        return Content::Skipped(reason.clone());
    }
    if let Some(reason) = &block.unknown {
        return Content::Invalid(0, reason.clone());
    }
    let text = &block.body.text;
    let prompts = &options.rules.prompts;
    let has_indented_prompt = |line| prompts.strip_indented(line).is_some();
    let content = if matches!(context.dialect.blocks, Blocks::OneLine { .. }) {
        one_line::parse(text).map(session)
    } else if session::has_prompt(text, prompts) {
        session::parse(text, prompts).map(session)
    } else if marks.names_block() || context.settings.page.scripts {
        script(block, prompts)
    } else if text.lines().any(has_indented_prompt) {
        let index = opening_line(block, prompts).map_or(0, |(index, _)| index);
        Err((index, SyntaxError::TextBeforePrompt))
    } else {
        return without_prompt(block, prompts);
    };
    content.unwrap_or_else(|(index, error)| Content::Invalid(index, error.to_string()))
}

fn session(mut exchanges: Vec<Exchange>) -> Content {
    // A bare prompt or a comment runs nothing, and must not count as a command that passed.
    exchanges.retain(|exchange| {
        exchange.command.shape != Shape::Empty || !exchange.transcript.lines.is_empty()
    });
    Content::Session(exchanges)
}

fn script(block: &Block, prompts: &Prompts) -> Result<Content, Located> {
    if let Some((index, line)) = opening_line(block, prompts)
        && let Some(prompt) = prompt::guess(line)
    {
        return Err((index, SyntaxError::LooksPrompted(prompt)));
    }
    let commands = script::parse_commented(&block.body.text, prompts)?;
    if commands.is_empty() {
        Ok(Content::Skipped("it has no commands".to_owned()))
    } else {
        Ok(Content::Script(commands))
    }
}

/// A block that opens with some other prompt is a session all the same.
fn without_prompt(block: &Block, prompts: &Prompts) -> Content {
    let Some((index, line)) = opening_line(block, prompts) else {
        return Content::Unprompted;
    };
    let cause = match prompt::guess(line) {
        Some(prompt) if line.split_whitespace().nth(1).is_some() => {
            format!("this session has another prompt; try --prompt '{prompt}'")
        }
        _ => return Content::Unprompted,
    };
    Content::Invalid(index, cause)
}

/// The first line that is neither blank nor a comment, after its index.
fn opening_line<'a>(block: &'a Block, prompts: &Prompts) -> Option<(usize, &'a str)> {
    let mut lines = block.body.text.lines().enumerate();
    lines.find(|(_, line)| !prompts.is_commentary(line))
}

/// The line that stands for a block in a report.
pub(crate) fn first_line<'a>(block: &'a Block, prompts: &Prompts) -> &'a str {
    opening_line(block, prompts).map_or("", |(_, line)| line)
}

/// Whether a block opens with a prompt and a command.
pub(crate) fn is_session(block: &Block, prompts: &Prompts) -> bool {
    let command = prompts.strip_indented(first_line(block, prompts));
    command.is_some_and(|command| !command.is_empty())
}

pub(crate) fn is_shell_language(language: &str) -> bool {
    SHELL_LANGUAGES.contains(&language)
}
