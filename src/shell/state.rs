//! A note of a shell's directory, variables and functions, from which another shell takes over.
//!
//! It is only for teardown after the shell has ended. It is taken before each command, because a
//! shell that is killed, replaced by `exec` or given an EXIT trap would not leave one at its end.

use std::collections::HashSet;

use bstr::{BStr, BString, ByteSlice, ByteVec};

use super::language::Dialect;
use crate::syntax::scanner::Scanner;

#[derive(Debug, Clone, Default)]
pub(super) struct State {
    pub directory: BString,
    /// Code that sets each variable.
    pub variables: BString,
    /// Code that defines each function. dash cannot list them.
    pub functions: BString,
}

impl State {
    /// Code that answers three times, with the fields in order.
    pub fn question(dialect: Dialect) -> String {
        let listings = match dialect {
            Dialect::Bash => ["builtin pwd", "builtin declare -p", "builtin declare -f"],
            Dialect::Zsh => ["builtin pwd", "builtin typeset -p", "builtin typeset -f"],
            Dialect::Posix => ["command pwd", "command set;command export -p", ":"],
        };
        listings.map(|code| dialect.answering(code)).join(";")
    }

    /// The commands that set what has changed since `first`. The rest is the shell's own, or comes
    /// from the environment. One that fails must not stop the others, so they are kept apart.
    pub fn changes_since(&self, first: &Self) -> Vec<BString> {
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

/// The names in what `set` prints. A line inside a value can add a name that is not set.
pub(super) fn variable_names(listing: &[u8]) -> Vec<&str> {
    let assignments = listing.lines().filter_map(|line| line.split_once_str("="));
    assignments
        .filter_map(|(name, _)| name.to_str().ok())
        .filter(|name| is_name(name) && !name.starts_with("__shimdoc"))
        .collect()
}

pub(super) fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_ascii_digit())
        && text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}
