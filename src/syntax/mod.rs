//! Shell words, where a command ends, sessions and mock rules. Pure.

pub(crate) mod directory;
pub(crate) mod escape;
pub(crate) mod invisible;
pub(crate) mod marks;
pub(crate) mod one_line;
pub(crate) mod places;
pub(crate) mod programs;
pub(crate) mod prompt;
pub(crate) mod scanner;
pub(crate) mod script;
pub(crate) mod session;
pub(crate) mod wildcard;
pub(crate) mod words;

use crate::diagnostic::limits::NESTING;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub(crate) enum SyntaxError {
    #[error(
        "text before the first prompt; start it with `#` to make it a comment, or move it out of the block"
    )]
    TextBeforePrompt,
    #[error("the block's first line must be a command that starts with `$ `")]
    FirstLineIsNoCommand,
    #[error("the command is still incomplete at the end of its block: {0}")]
    Incomplete(String),
    #[error(
        "a comment follows the trailing operator, so the next line could be output; \
         if it continues the command, indent it or start it with `> `"
    )]
    CommentAfterOperator,
    #[error(
        "a blank follows the backslash, so the next line would not continue the command; remove it, or quote it"
    )]
    BlankAfterBackslash,
    #[error(
        "the script's first line looks like a prompt; if it is one, name it with `--prompt '{0}'`"
    )]
    LooksPrompted(String),
    #[error("the command is nested more than {NESTING} levels deep, which is the limit")]
    TooDeep,
    #[error("the quote `{0}` is never closed")]
    OpenQuote(char),
    #[error(
        "a mock rule is one command and its arguments; quote `{0}` if it is part of an argument"
    )]
    OperatorInRule(char),
}

/// An error, and the index of its line in the text that was parsed.
pub(crate) type Located = (usize, SyntaxError);
