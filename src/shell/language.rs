//! The shell code that the runner wraps around a document's commands.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use memchr::memmem;
use nix::sys::signal::Signal;

use crate::syntax::words::single_quoted;

/// How every line of the runner's starts.
const OWN_LINE: &[u8] = b"{ __shimdoc";
/// After an error, dash drops the input that it has read ahead. This is at least as long as its buffer.
const CUSHION: [u8; 8192] = [b' '; 8192];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Family {
    Bash,
    Posix,
    Zsh,
}

pub fn quoted_path(path: &Path) -> Vec<u8> {
    single_quoted(path.as_os_str().as_bytes())
}

impl Family {
    /// An interactive shell survives errors and words them as at a prompt. Only zsh cannot be one with a script.
    pub fn arguments(self, script: &str) -> Vec<&str> {
        match self {
            Self::Bash => vec![
                "--norc",
                "--noprofile",
                "--noediting",
                "+m",
                "+H",
                "+o",
                "history",
                "-i",
                script,
            ],
            Self::Posix => vec!["+m", "-i", script],
            Self::Zsh => vec!["-f", "+m", "+Z", "-i", "-s"],
        }
    }

    pub fn prelude(self) -> &'static str {
        match self {
            Self::Bash => include_str!("../../shims/prelude.bash"),
            Self::Posix | Self::Zsh => include_str!("../../shims/prelude.sh"),
        }
    }

    /// The signal that makes the shell drop its command and read the next.
    pub fn abort_signal(self) -> Signal {
        if self == Self::Bash {
            Signal::SIGVTALRM
        } else {
            Signal::SIGINT
        }
    }

    /// The word that gets past a function of the same name.
    pub fn builtin(self) -> &'static str {
        if self == Self::Posix {
            "command"
        } else {
            "builtin"
        }
    }

    /// What must stand between a command and the runner's next line.
    pub fn separator(self) -> &'static [u8] {
        match self {
            // After an `eval` of unfinished code, bash 5.2 knows no reserved word until it has read a line break.
            Self::Bash => b"\n",
            Self::Posix => &CUSHION,
            Self::Zsh => b"",
        }
    }

    /// The line after each command. `&&` keeps `set -e` and ERR traps out of it, and `$_` is handed through.
    /// Bash reads a FIFO a byte at a time, so it is short.
    pub fn report_status(self, command: &str) -> &'static [u8] {
        match self {
            // However quick the job is, a `wait %1` that follows must find it.
            Self::Bash if command.trim_end().ends_with('&') => {
                b"{ __shimdoc \"$_\" keep&&: \"$_\";}&>/dev/null\n"
            }
            Self::Bash => b"{ __shimdoc \"$_\"&&: \"$_\";}&>/dev/null\n",
            Self::Posix | Self::Zsh => b"{ __shimdoc \"${_-}\"&&: \"${_-}\";} >/dev/null 2>&1\n",
        }
    }

    /// A trap that breaks out of all loops. Bash keeps it from functions and subshells, and zsh is made to do the same.
    pub fn leave_on_failure(self) -> Option<&'static [u8]> {
        match self {
            Self::Bash => Some(b"builtin trap '{ builtin break 9999; } 2>/dev/null' ERR"),
            Self::Zsh => {
                Some(b"builtin trap '(( ${#funcstack} + ZSH_SUBSHELL )) || builtin break 9999' ERR")
            }
            Self::Posix => None,
        }
    }

    pub fn evaluated(self, code: &[u8]) -> Vec<u8> {
        [self.builtin().as_bytes(), b" eval ", &single_quoted(code)].concat()
    }

    /// Answers `yes` if `command` parses, without running it.
    pub fn syntax_check(self, command: &str) -> Vec<u8> {
        let never_run = format!("case a in b) {{ {command}\n}};; esac");
        [
            &self.evaluated(never_run.as_bytes()),
            &b" && __shimdoc_answer yes || __shimdoc_answer no"[..],
        ]
        .concat()
    }
}

/// A line that runs `code` unseen, and leaves `$?` at `status`.
pub fn aside(code: &[u8], status: u8) -> Vec<u8> {
    let end = format!(" {status} \"${{_-}}\"&&: \"${{_-}}\";}} >/dev/null 2>&1\n");
    [OWN_LINE, b"_aside ", &single_quoted(code), end.as_bytes()].concat()
}

/// A pipeline that sets PIPESTATUS, which the runner's own lines overwrite.
pub fn replay_pipeline(statuses: &[u8], status: u8) -> Vec<u8> {
    let stages: Vec<_> = statuses
        .iter()
        .map(|status| format!("__shimdoc_aside : {status}"))
        .collect();
    format!(
        "{{ {}{}; }} &>/dev/null\n",
        stages.join(" | "),
        if status == 0 { "" } else { " && :" }
    )
    .into_bytes()
}

pub fn redirected(code: &[u8], redirections: &[u8]) -> Vec<u8> {
    [b"{ ", code, b"\n} ", redirections].concat()
}

/// Under [`Family::leave_on_failure`], this leaves `code` at its first failing command, without ending the shell.
pub fn until_failure(code: &[u8]) -> Vec<u8> {
    [b"for __shimdoc_once in 1; do ", code, b"\ndone"].concat()
}

/// Removes the runner's lines, which `set -v` echoes.
pub fn remove_own_lines(output: &mut Vec<u8>) {
    if memmem::find(output, OWN_LINE).is_none() {
        return;
    }
    let is_own =
        |line: &[u8]| line.ends_with(b">/dev/null\n") || line.ends_with(b">/dev/null 2>&1\n");
    let mut kept = Vec::new();
    for line in output.split_inclusive(|byte| *byte == b'\n') {
        let (text, own) = line.split_at(
            memmem::find(line, OWN_LINE)
                .filter(|_| is_own(line))
                .unwrap_or(line.len()),
        );
        kept.extend(text.strip_suffix(&CUSHION).unwrap_or(text));
        if own.ends_with(b"}&>/dev/null\n") {
            // The separator before bash's status line.
            kept.pop_if(|byte| *byte == b'\n');
        }
    }
    *output = kept;
}

/// Words a syntax error that `eval` found as the prompt would have: without `eval: line 9:` and the echoed source.
pub fn without_eval_marks(output: &[u8]) -> Vec<u8> {
    let mut plain = Vec::new();
    for line in output.split_inclusive(|byte| *byte == b'\n') {
        let Some(at) = memmem::find(line, b": eval: ") else {
            plain.extend(line);
            continue;
        };
        let mut message = &line[at + b": eval: ".len()..];
        if message.starts_with(b"line ") {
            message = memmem::find(message, b": ").map_or(message, |colon| &message[colon + 2..]);
        }
        if !message.starts_with(b"`") {
            plain.extend([&line[..at], b": ", message].concat());
        }
    }
    plain
}
