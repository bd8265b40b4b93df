//! Notices when a sourced file turns `set -e` on, which nothing on the page shows.

use crate::run::hint::Hint;
use crate::shell::Shell;
use crate::syntax::script::Command;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Errexit {
    /// It is off, or the page itself has turned it on.
    #[default]
    Plain,
    /// The command that runs sources a file, and it was off before.
    Sourcing,
    Sourced,
}

impl Errexit {
    pub(super) fn before(&mut self, command: &Command, shell: &mut Shell) {
        let sources = command.runs(".") || command.runs("source");
        if *self == Self::Plain && sources && shell.is_alive() && !shell.has_errexit() {
            *self = Self::Sourcing;
        }
    }

    pub(super) fn after(&mut self, command: &Command, shell: &mut Shell) {
        let is_due = *self == Self::Sourcing || *self == Self::Sourced && command.runs("set");
        if is_due && shell.is_alive() {
            *self = match shell.has_errexit() {
                true => Self::Sourced,
                false => Self::Plain,
            };
        }
    }

    /// For a shell that has ended with a failure.
    pub(super) fn hint(self) -> Option<Hint> {
        match self {
            Self::Plain => None,
            Self::Sourcing => Some(Hint::Errexit { is_sure: false }),
            Self::Sourced => Some(Hint::Errexit { is_sure: true }),
        }
    }
}
