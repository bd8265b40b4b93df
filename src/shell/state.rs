//! A note of a shell's directory, variables and functions, from which another shell takes over.
//!
//! It is only for teardown after the shell has ended. It is taken before each command, because a
//! shell that is killed, replaced by `exec` or given an EXIT trap would not leave one at its end.

use std::collections::HashSet;
use std::time::Instant;

use bstr::{BStr, BString, ByteSlice, ByteVec};

use super::End;
use super::connection::Connection;
use super::dialect::{Dialect, quoted_path};
use crate::syntax::scanner::Scanner;
use crate::syntax::words::single_quoted;

#[derive(Debug, Clone, Default)]
pub(super) struct StateNotes {
    first: Option<State>,
    last: Option<State>,
}

impl StateNotes {
    pub(crate) fn take(
        &mut self,
        connection: &mut Connection,
        deadline: Instant,
    ) -> Result<(), End> {
        let state = State::ask(connection, deadline)?;
        self.first.get_or_insert_with(|| state.clone());
        self.last = Some(state);
        Ok(())
    }

    /// Sends another shell the code that gives it the last state.
    pub(crate) fn restore(&self, connection: &mut Connection) {
        let (Some(first), Some(last)) = (&self.first, &self.last) else {
            return;
        };
        let dialect = connection.dialect;
        for change in last.changes_since(first) {
            connection.run_hidden_at_top(dialect.evaluated(&change));
            connection.io.script.push(dialect.separator());
        }
        // If the directory is gone, relative paths must not reach into another.
        let empty = connection.private.join("nowhere");
        let _ = std::fs::create_dir(&empty);
        let builtin = dialect.builtin();
        let directory = last.directory.strip_suffix(b"\n");
        let mut code = BString::default();
        for target in directory
            .map(single_quoted)
            .into_iter()
            .chain([quoted_path(&empty)])
        {
            code.push_str(format!("{builtin} cd -- "));
            code.push_str(target);
            code.push_str(" || ");
        }
        code.push_str(format!("{builtin} exit"));
        connection.run_hidden(code);
    }
}

#[derive(Debug, Clone)]
struct State {
    /// What `pwd` printed.
    directory: BString,
    /// Code that sets each variable.
    variables: BString,
    /// Code that defines each function. dash cannot list them.
    functions: BString,
}

impl State {
    fn ask(connection: &mut Connection, deadline: Instant) -> Result<Self, End> {
        let dialect = connection.dialect;
        let listings = match dialect {
            Dialect::Bash | Dialect::OldBash => {
                ["builtin pwd", "builtin declare -p", "builtin declare -f"]
            }
            Dialect::Zsh => ["builtin pwd", "builtin typeset -p", "builtin typeset -f"],
            Dialect::Posix => ["command pwd", "command set;command export -p", ":"],
        };
        connection.run_hidden(listings.map(|code| dialect.replying(code)).join(";"));
        Ok(Self {
            directory: connection.next_reply(deadline)?,
            variables: connection.next_reply(deadline)?,
            functions: connection.next_reply(deadline)?,
        })
    }

    /// The commands that set what has changed since `first`. The rest is the shell's own, or comes
    /// from the environment. One that fails must not stop the others, so they are kept apart.
    fn changes_since(&self, first: &Self) -> Vec<BString> {
        let unchanged: HashSet<_> = commands(first.variables.as_ref()).into_iter().collect();
        let mut changes = commands(self.variables.as_ref());
        changes.retain(|command| !unchanged.contains(command));
        if self.functions != first.functions {
            changes.push(self.functions.clone());
        }
        changes
    }
}

fn commands(listing: &BStr) -> Vec<BString> {
    let mut commands = Vec::new();
    let mut command = BString::default();
    let mut scanner = Scanner::default();
    for line in listing.split_str("\n") {
        scanner.feed(line);
        command.push_str(line);
        if scanner.is_complete() {
            commands.push(std::mem::take(&mut command));
            scanner = Scanner::default();
        } else {
            command.push(b'\n');
        }
    }
    commands
}
