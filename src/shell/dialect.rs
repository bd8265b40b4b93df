//! The shell code that the runner wraps around a document's commands, in each shell's dialect.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use bstr::{BString, ByteVec};
use nix::sys::signal::Signal;

use super::messages::Statuses;
use crate::syntax::script::Command;
use crate::syntax::words::single_quoted;

/// After an error, dash drops the input that it has read ahead. This is as long as its buffer.
pub(super) const CUSHION: [u8; 8192] = [b' '; 8192];

/// Keeps `$?`, `$pipestatus` and `$_` in zsh, where a brace loses the last two. An empty `case`
/// runs no command, and is not traced. The first one after a command counts.
const ZSH_KEEP_STATUSES: &str = concat!(
    "case __shimdoc${__shimdoc_statuses:=$? ${pipestatus[*]}}",
    "${__shimdoc_word::=$_} in esac"
);

/// The kind of shell that answered.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    Bash,
    /// A bash that is only interactive if its script is its standard input, as the 3.2 of macOS.
    OldBash,
    Posix,
    Zsh,
}

pub(crate) fn quoted_path(path: &Path) -> Vec<u8> {
    single_quoted(path.as_os_str().as_bytes())
}

impl Dialect {
    /// Then each command needs another input, or it would read the runner's next line.
    pub(crate) fn reads_script_from_stdin(self) -> bool {
        matches!(self, Self::OldBash | Self::Zsh)
    }

    /// The signal that makes the shell drop its command and read the next.
    pub(crate) fn abort_signal(self) -> Signal {
        match self {
            Self::Bash | Self::OldBash => Signal::SIGVTALRM,
            Self::Posix | Self::Zsh => Signal::SIGINT,
        }
    }

    /// The word that gets past a function of the same name.
    pub(crate) fn builtin(self) -> &'static str {
        match self {
            Self::Posix => "command",
            Self::Bash | Self::OldBash | Self::Zsh => "builtin",
        }
    }

    /// What must stand between a command and the runner's next line.
    pub(crate) fn separator(self) -> &'static [u8] {
        match self {
            // After an `eval` of unfinished code, bash 5.2 knows no reserved word until it has read
            // a line break.
            Self::Bash | Self::OldBash => b"\n",
            Self::Posix => &CUSHION,
            Self::Zsh => b"",
        }
    }

    /// A command under its redirections, and then the line that reports its status.
    pub(crate) fn reported(self, code: &[u8], redirections: &[u8], ends_in_job: bool) -> BString {
        let mut lines = BString::default();
        if redirections.is_empty() {
            lines.push_str(code);
        } else {
            lines.push_str("{ ");
            lines.push_str(code);
            if self == Self::Zsh {
                lines.push_str(format!("\n{ZSH_KEEP_STATUSES}"));
            }
            lines.push_str("\n} ");
            lines.push_str(redirections);
        }
        lines.push_str("\n");
        lines.push_str(self.separator());
        if self == Self::Zsh {
            // An error leaves the brace before its last line.
            lines.push_str(format!("{ZSH_KEEP_STATUSES};"));
        }
        lines.push_str(self.status_line(ends_in_job));
        lines
    }

    /// The line after each command. `&&` keeps `set -e` and ERR traps out of it, and `$_` is handed
    /// through. Bash reads a FIFO a byte at a time, so it is short.
    fn status_line(self, ends_in_job: bool) -> &'static str {
        match self {
            // However quick the job is, a `wait %1` that follows must find it.
            Self::Bash | Self::OldBash if ends_in_job => {
                "{ __shimdoc \"$_\" keep&&: \"$_\";}&>/dev/null\n"
            }
            Self::Bash | Self::OldBash => "{ __shimdoc \"$_\"&&: \"$_\";}&>/dev/null\n",
            Self::Posix => "{ __shimdoc \"${_-}\"&&: \"${_-}\";} >/dev/null 2>&1\n",
            Self::Zsh => "{ __shimdoc_zsh&&:;} >/dev/null 2>&1\n",
        }
    }

    pub(crate) fn evaluated(self, code: &[u8]) -> BString {
        let mut call = BString::from(format!("{} eval ", self.builtin()));
        call.push_str(single_quoted(code));
        call
    }

    /// Replies `yes` if `command` parses, without running it.
    pub(crate) fn syntax_check(self, command: &str) -> BString {
        let never_run = format!("case a in b) {{ {command}\n}};; esac");
        let mut code = self.evaluated(never_run.as_bytes());
        code.push_str(" && __shimdoc_answer yes || __shimdoc_answer no");
        code
    }

    /// Code that sends what `code` prints to the runner, as one reply.
    pub(crate) fn replying(self, code: &str) -> String {
        let builtin = self.builtin();
        format!(
            "{{ {builtin} printf '\\000\\002';{code};{builtin} printf '\\000';}} \
             >>\"$__shimdoc_pipe\""
        )
    }

    /// What starts `command` in zsh, whose brace around it has cleared `$_`.
    pub(crate) fn restore_last_argument(self, command: &Command, status: u8) -> String {
        if self == Self::Zsh && command.effects.reads_last_argument {
            format!("__shimdoc_aside : {status} \"${{__shimdoc_word-}}\"&&: \"$_\";")
        } else {
            String::new()
        }
    }

    /// A line that sets PIPESTATUS again, which the runner's own lines have overwritten.
    pub(crate) fn restore_stages(self, last: &Statuses, next: &Command) -> Option<String> {
        if last.stages.is_empty() || last.stages == [last.status] {
            return None;
        }
        // An empty `case` leaves the array as its word has set it, and starts no process.
        let negation = match last.status {
            0 => "",
            1 => "! ",
            _ if next.effects.reads_previous_status => return self.replayed_pipeline(last),
            _ => return None,
        };
        let stages = last.stages.iter();
        if self == Self::Zsh {
            let values: Vec<_> = stages.map(u8::to_string).collect();
            let word = format!("${{(A)=pipestatus::={}}}", values.join(" "));
            Some(format!("{negation}case __shimdoc{word} in esac\n"))
        } else {
            let assignments: Vec<_> = stages
                .enumerate()
                .map(|(index, status)| format!("PIPESTATUS[{index}]={status}"))
                .collect();
            let word = format!("$(({}))", assignments.join(","));
            Some(format!(
                "{{ {negation}case __shimdoc{word} in esac;}} &>/dev/null\n"
            ))
        }
    }

    /// A pipeline whose stages end as those of the last one did.
    fn replayed_pipeline(self, last: &Statuses) -> Option<String> {
        if last.stages.iter().rfind(|status| **status != 0) != Some(&last.status) {
            return None;
        }
        let stages: Vec<_> = last
            .stages
            .iter()
            .map(|status| format!("__shimdoc_aside : {status}"))
            .collect();
        let pipeline = format!("{} && :", stages.join(" | "));
        Some(match self {
            Self::Zsh => format!("{pipeline}\n"),
            _ => format!("{{ {pipeline};}} &>/dev/null\n"),
        })
    }
}

/// A line that runs `code` unseen inside a function, and leaves `$?` at `status`.
pub(super) fn hidden(code: &[u8], status: u8) -> BString {
    let mut line = BString::from("{ __shimdoc_aside ");
    line.push_str(single_quoted(code));
    line.push_str(format!(
        " {status} \"${{_-}}\"&&: \"${{_-}}\";}} >/dev/null 2>&1\n"
    ));
    line
}

/// Like [`hidden`], for code that a function would change the meaning of: bash hides the ERR trap
/// there, and makes declarations local.
pub(super) fn hidden_at_top(code: &[u8], status: u8) -> BString {
    let mut line = BString::from("{ __shimdoc_last=${_-};");
    line.push_str(code);
    line.push_str(format!(
        "&&:;__shimdoc_return {status} \"$__shimdoc_last\"&&: \"${{_-}}\";}} >/dev/null 2>&1\n"
    ));
    line
}
