//! Notes the commands that mention an assignment to PATH while bash runs one command.
//!
//! Bash goes on after a refused assignment in a sourced file or a function, and only its complaint
//! shows that. Where that is thrown away, a DEBUG trap is the one way to know.

use bstr::ByteSlice;

use super::connection::reply_deadline;
use super::dialect::Dialect;
use super::{End, Shell};

/// The trap needs `set -T`, which also changes RETURN traps, so it is set only where it can matter.
const HAS_CANDIDATE: &str = "[[ $(builtin declare -f) == *[!A-Z_]PATH[+=]* ]]";
const START: &str = r#"[[ $- != *x* && ! $(builtin trap -p DEBUG) ]] && __shimdoc_flags=$- && builtin set -T && builtin trap 'case $BASH_COMMAND in *PATH=* | *PATH+=*) __shimdoc_seen+=$BASH_COMMAND";";; esac' DEBUG || builtin true"#;
const STOP: &str = r#"if [[ ${__shimdoc_flags-} ]]; then [[ $(builtin trap -p DEBUG) != *__shimdoc_seen* ]] || builtin trap - DEBUG; [[ $__shimdoc_flags == *T* ]] || builtin set +T; fi; __shimdoc_answer "${__shimdoc_seen-}"; builtin unset __shimdoc_flags __shimdoc_seen"#;

impl Shell {
    /// `reads_code` says that the next command runs code which no function holds yet. Returns
    /// whether [`Self::path_commands`] is due after it.
    pub(crate) fn watch_path(&mut self, reads_code: bool) -> bool {
        let is_bash = matches!(self.connection.dialect, Dialect::Bash | Dialect::OldBash);
        if is_bash {
            let condition = if reads_code {
                "builtin true"
            } else {
                HAS_CANDIDATE
            };
            self.connection
                .run_hidden_at_top(format!("{condition} && {START}"));
        }
        is_bash
    }

    /// The noted commands, as one list.
    pub(crate) fn path_commands(&mut self) -> Result<String, End> {
        let connection = &mut self.connection;
        connection.run_hidden_at_top(STOP);
        let reply = connection.next_reply(reply_deadline());
        let reply = reply.map_err(|end| connection.recover(end))?;
        Ok(reply.to_str_lossy().into_owned())
    }
}
