//! Code that bash runs before each simple command of the next command, at any depth.
//!
//! Bash has one DEBUG trap. So a rider goes in front of any trap that `watch` sets, and gets one of
//! its own where there is none. `__shimdoc_ride` holds the code that sets that one, and is unset to
//! make the rider get off. `__shimdoc_ridden` holds the options from before.

use super::Shell;
use super::dialect::Dialect;
use crate::syntax::words::single_quoted;

/// Once a command has been stopped, bash may never again update BASH_COMMAND or run a DEBUG trap.
const ARM: &str = r#"case $-$(builtin trap -p DEBUG RETURN) in *__shimdoc_*) ;; *v* | *trap*) @BLIND@ ;; *) __shimdoc_ridden=("$-"); builtin trap '__shimdoc_ridden[3]=$BASH_COMMAND' DEBUG; if [[ ${__shimdoc_ridden[3]-} == *__shimdoc_ridden* ]]; then builtin set -T; builtin trap '@RIDER@' DEBUG; else builtin trap - DEBUG; builtin unset __shimdoc_ride; @BLIND@; fi ;; esac"#;
/// The trace of secrets would end at the sight of that code. It runs it when it ends.
const START: &str = r#"[[ ${__shimdoc_trace-} ]] || builtin eval "$__shimdoc_ride""#;
const STOP: &str = r#"builtin unset __shimdoc_ride; if [[ ${__shimdoc_ridden-} ]]; then [[ $(builtin trap -p DEBUG) != *__shimdoc_* ]] || builtin trap - DEBUG; [[ $__shimdoc_ridden == *T* ]] || builtin set +T; fi; builtin unset __shimdoc_ridden"#;

/// Each piece is one line, without single quotes, and ends in a semicolon.
#[derive(Debug, Clone, Default)]
pub(crate) struct Rider {
    /// It must keep `$_`.
    pub code: String,
    /// Runs in its place if the document's own traps or options leave no room for it.
    pub when_blind: String,
}

impl Shell {
    pub(crate) fn is_bash(&self) -> bool {
        matches!(self.connection.dialect, Dialect::Bash | Dialect::OldBash)
    }

    /// Comes before any watch of the command. Other shells than bash take no rider.
    pub(crate) fn board(&mut self, rider: Rider) {
        if rider.code.is_empty() || !self.is_bash() {
            return;
        }
        let arm = ARM
            .replace("@BLIND@", &format!("{} builtin true", rider.when_blind))
            .replace("@RIDER@", &rider.code);
        let arm = single_quoted(arm.as_bytes());
        self.connection
            .run_hidden(bstr::concat([b"__shimdoc_ride=(", &arm[..], b")"]));
        self.rider = rider.code;
    }

    /// Comes after the watches have started.
    pub(crate) fn start_rider(&mut self) {
        if !self.rider.is_empty() {
            self.connection.run_hidden_at_top(START);
        }
    }

    /// Comes after the watches have stopped.
    pub(crate) fn stop_rider(&mut self) {
        if !std::mem::take(&mut self.rider).is_empty() && self.is_alive() {
            self.connection.run_hidden_at_top(STOP);
        }
    }
}
