//! The traps that stop a script at its first failing command, and how the shell lists its traps.

use std::time::Instant;

use bstr::{BString, ByteSlice};

use super::End;
use super::connection::Connection;
use super::dialect::Dialect;

/// Every trap of the runner's has this, by which it is told from the document's.
const BREAK: &str = "builtin break 9999";

/// The INT trap of `shims/prelude.bash`.
pub(super) const SURVIVE_SIGINT: &str = "builtin trap : INT";

/// The shell's own list of its traps.
pub(super) struct Traps(BString);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Owner {
    Nobody,
    Runner,
    Document,
}

impl Traps {
    pub(crate) fn ask(connection: &mut Connection, deadline: Instant) -> Result<Self, End> {
        let listing = match connection.dialect {
            Dialect::Bash | Dialect::OldBash => "builtin trap -p INT ERR",
            Dialect::Zsh => "builtin trap",
            Dialect::Posix => "command trap",
        };
        connection.run_hidden_at_top(connection.dialect.replying(listing));
        connection.next_reply(deadline).map(Self)
    }

    pub(crate) fn owner(&self, condition: &str) -> Owner {
        // Bash says SIGINT for INT. Zsh also says ZERR for ERR, and lists trap functions.
        let names = ["", "SIG", "Z"].map(|prefix| format!("{prefix}{condition}"));
        let is_trap = |line: &&[u8]| {
            names.iter().any(|name| {
                line.ends_with_str(format!(" {name}"))
                    || line.starts_with_str(format!("TRAP{name} "))
            })
        };
        match self.0.lines().find(is_trap) {
            None => Owner::Nobody,
            Some(line) if line.contains_str(BREAK) => Owner::Runner,
            Some(_) => Owner::Document,
        }
    }

    /// Code that sets a trap to break out of all loops, unless the document has a trap of its own.
    /// Bash keeps the trap from functions and subshells, and zsh is made to do the same.
    pub(crate) fn stop_at_failure(&self, dialect: Dialect) -> Option<String> {
        if self.owner("ERR") == Owner::Document {
            return None;
        }
        let action = match dialect {
            Dialect::Posix => return None,
            Dialect::Bash | Dialect::OldBash => format!("{{ {BREAK}; }} 2>/dev/null"),
            Dialect::Zsh if self.owner("DEBUG") == Owner::Document => {
                format!("(( ${{#funcstack}} + ZSH_SUBSHELL )) || {BREAK}")
            }
            // A failure inside a function fires the trap there, and not again where the function
            // returns. So the next command looks whether it follows that return.
            Dialect::Zsh => {
                let after_return = format!(
                    "case \\$?:\\${{#funcstack}}:\\$ZSH_SUBSHELL:\\$ZSH_DEBUG_CMD in *:*__shimdoc*) ;; \
                     <1->:0:0:*) builtin trap - DEBUG; {BREAK};; *) builtin trap - DEBUG;; esac"
                );
                format!(
                    "case $ZSH_SUBSHELL:${{#funcstack}} in 0:0) {BREAK};; \
                     0:*) builtin trap \"{after_return}\" DEBUG;; esac"
                )
            }
        };
        Some(format!("builtin trap '{action}' ERR"))
    }

    /// Code that removes what is left of [`Self::stop_at_failure`].
    pub(crate) fn removal(&self) -> Option<String> {
        let own: Vec<_> = ["ERR", "DEBUG"]
            .into_iter()
            .filter(|condition| self.owner(condition) == Owner::Runner)
            .collect();
        (!own.is_empty()).then(|| format!("builtin trap - {}", own.join(" ")))
    }
}

/// Under [`Traps::stop_at_failure`], this leaves `code` at its first failing command, without
/// ending the shell.
pub(super) fn until_failure(code: &[u8]) -> BString {
    bstr::concat([b"for __shimdoc_once in 1; do ", code, b"\ndone"]).into()
}
