//! The shell code that the runner wraps around a document's commands, in each shell's dialect.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use bstr::{BString, ByteSlice, ByteVec};
use nix::sys::signal::Signal;

use crate::syntax::script::Command;
use crate::syntax::words::single_quoted;

const BASH_PRELUDE: &str = include_str!("../../shims/prelude.bash");
const POSIX_PRELUDE: &str = include_str!("../../shims/prelude.sh");

/// How the runner's lines start.
const OWN_LINE_STARTS: [&str; 5] = [
    "{ __shimdoc",
    "{ case __shimdoc",
    "{ ! case __shimdoc",
    "case __shimdoc",
    "! case __shimdoc",
];
/// After an error, dash drops the input that it has read ahead. This is as long as its buffer.
const CUSHION: [u8; 8192] = [b' '; 8192];

/// The kind of shell that was asked for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Family {
    Bash,
    Posix,
    Zsh,
}

impl Family {
    /// An interactive shell survives errors and words them as at a prompt. Only zsh cannot be one
    /// with a script.
    pub(super) fn arguments(self, script: &str) -> Vec<&str> {
        match self {
            Self::Bash => {
                let options = "--norc --noprofile --noediting +m +H +o history -i";
                options.split(' ').chain([script]).collect()
            }
            Self::Posix => vec!["+m", "-i", script],
            Self::Zsh => vec!["-f", "+m", "+Z", "-i", "-s"],
        }
    }

    pub(super) fn prelude(self) -> BString {
        match self {
            Self::Bash => BASH_PRELUDE.into(),
            Self::Zsh => POSIX_PRELUDE.into(),
            // On many systems `sh` is bash, which needs its own way back from a timeout.
            Self::Posix => {
                let mut code = BString::from("if [ -n \"${BASH_VERSINFO-}\" ]; then\n");
                code.push_str("set +H +o history; eval ");
                code.push_str(single_quoted(BASH_PRELUDE.as_bytes()));
                code.push_str(format!("\nelse\n{POSIX_PRELUDE}fi\n"));
                code
            }
        }
    }
}

/// The kind of shell that answered.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    Bash,
    Posix,
    Zsh,
}

/// What the last command left in `$?` and PIPESTATUS.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Statuses {
    pub status: u8,
    /// Empty in a shell that has no such variable.
    pub stages: Vec<u8>,
}

pub fn quoted_path(path: &Path) -> Vec<u8> {
    single_quoted(path.as_os_str().as_bytes())
}

impl Dialect {
    pub fn of(family: Family, is_bash: bool) -> Self {
        match family {
            Family::Zsh => Self::Zsh,
            Family::Posix if !is_bash => Self::Posix,
            Family::Posix | Family::Bash => Self::Bash,
        }
    }

    /// The signal that makes the shell drop its command and read the next.
    pub fn abort_signal(self) -> Signal {
        match self {
            Self::Bash => Signal::SIGVTALRM,
            Self::Posix | Self::Zsh => Signal::SIGINT,
        }
    }

    /// The word that gets past a function of the same name.
    pub fn builtin(self) -> &'static str {
        match self {
            Self::Posix => "command",
            Self::Bash | Self::Zsh => "builtin",
        }
    }

    /// What must stand between a command and the runner's next line.
    pub fn separator(self) -> &'static [u8] {
        match self {
            // After an `eval` of unfinished code, bash 5.2 knows no reserved word until it has read
            // a line break.
            Self::Bash => b"\n",
            Self::Posix => &CUSHION,
            Self::Zsh => b"",
        }
    }

    /// The line after each command. `&&` keeps `set -e` and ERR traps out of it, and `$_` is handed
    /// through. Bash reads a FIFO a byte at a time, so it is short.
    pub fn status_line(self, ends_in_job: bool) -> &'static str {
        match self {
            // However quick the job is, a `wait %1` that follows must find it.
            Self::Bash if ends_in_job => "{ __shimdoc \"$_\" keep&&: \"$_\";}&>/dev/null\n",
            Self::Bash => "{ __shimdoc \"$_\"&&: \"$_\";}&>/dev/null\n",
            Self::Posix => "{ __shimdoc \"${_-}\"&&: \"${_-}\";} >/dev/null 2>&1\n",
            // A brace clears `$_` in zsh. An empty `case` runs no command, and is not traced.
            Self::Zsh => concat!(
                "case __shimdoc${__shimdoc_statuses::=$? ${pipestatus[*]}}${__shimdoc_word::=$_} ",
                "in esac;{ __shimdoc_zsh&&:;} >/dev/null 2>&1\n"
            ),
        }
    }

    pub fn evaluated(self, code: &[u8]) -> BString {
        let mut call = BString::from(format!("{} eval ", self.builtin()));
        call.push_str(single_quoted(code));
        call
    }

    /// Answers `yes` if `command` parses, without running it.
    pub fn syntax_check(self, command: &str) -> BString {
        let never_run = format!("case a in b) {{ {command}\n}};; esac");
        let mut code = self.evaluated(never_run.as_bytes());
        code.push_str(" && __shimdoc_answer yes || __shimdoc_answer no");
        code
    }

    /// Code that sends what `code` prints to the runner, as one answer.
    pub fn answering(self, code: &str) -> String {
        let builtin = self.builtin();
        format!(
            "{{ {builtin} printf '\\000\\002';{code};{builtin} printf '\\000';}} \
             >>\"$__shimdoc_pipe\""
        )
    }

    /// What starts `command` in zsh, whose brace around it has cleared `$_`.
    pub fn restore_last_argument(self, command: &Command, status: u8) -> String {
        if self == Self::Zsh && command.effects.reads_last_argument {
            format!("__shimdoc_aside : {status} \"${{__shimdoc_word-}}\"&&: \"$_\";")
        } else {
            String::new()
        }
    }

    /// A line that sets PIPESTATUS again, which the runner's own lines have overwritten.
    pub fn restore_stages(self, last: &Statuses, next: &Command) -> Option<String> {
        if last.stages.is_empty() || last.stages == [last.status] {
            return None;
        }
        // An empty `case` leaves the array as its word has set it, and starts no process.
        let negation = match last.status {
            0 => "",
            1 => "! ",
            _ if next.effects.reads_previous_status => return replayed_pipeline(last),
            _ => return None,
        };
        let stages = last.stages.iter().enumerate();
        if self == Self::Zsh {
            let values: Vec<_> = stages.map(|(_, status)| status.to_string()).collect();
            let word = format!("${{(A)=pipestatus::={}}}", values.join(" "));
            Some(format!("{negation}case __shimdoc{word} in esac\n"))
        } else {
            let assignments: Vec<_> = stages
                .map(|(index, status)| format!("PIPESTATUS[{index}]={status}"))
                .collect();
            let word = format!("$(({}))", assignments.join(","));
            Some(format!(
                "{{ {negation}case __shimdoc{word} in esac;}} &>/dev/null\n"
            ))
        }
    }
}

/// A pipeline whose stages end as those of the last one did.
fn replayed_pipeline(last: &Statuses) -> Option<String> {
    if last.stages.iter().rfind(|status| **status != 0) != Some(&last.status) {
        return None;
    }
    let stages: Vec<_> = last
        .stages
        .iter()
        .map(|status| format!("__shimdoc_aside : {status}"))
        .collect();
    Some(format!("{{ {} && :;}} &>/dev/null\n", stages.join(" | ")))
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

pub(super) fn redirected(code: &[u8], redirections: &[u8]) -> BString {
    bstr::concat([b"{ ", code, b"\n} ", redirections]).into()
}

/// Removes the runner's lines, which `set -v` echoes.
pub(super) fn remove_own_lines(output: &mut Vec<u8>) {
    if !output.contains_str(" __shimdoc") {
        return;
    }
    let mut kept = Vec::new();
    for line in output.lines_with_terminator() {
        let (text, own) = line.split_at(own_line_start(line).unwrap_or(line.len()));
        kept.extend(text.strip_suffix(&CUSHION).unwrap_or(text));
        if own.ends_with(b"}&>/dev/null\n") {
            // The separator before bash's status line.
            kept.pop_if(|byte| *byte == b'\n');
        }
    }
    *output = kept;
}

/// Where the runner's text starts in `line`. Output without a line break may stand before it.
fn own_line_start(line: &[u8]) -> Option<usize> {
    let ends = [">/dev/null\n", ">/dev/null 2>&1\n", " in esac\n"];
    if !ends.iter().any(|end| line.ends_with_str(end)) {
        return None;
    }
    let starts = OWN_LINE_STARTS.iter().filter_map(|start| line.find(start));
    starts.min()
}

/// Words a syntax error that `eval` found as the prompt would have: without `eval: line 9:` and the
/// echoed source.
pub(super) fn without_eval_marks(output: &[u8]) -> Vec<u8> {
    let mut plain = Vec::new();
    for line in output.lines_with_terminator() {
        let Some((shell, mut message)) = line.split_once_str(": eval: ") else {
            plain.extend(line);
            continue;
        };
        if message.starts_with(b"line ")
            && let Some((_, rest)) = message.split_once_str(": ")
        {
            message = rest;
        }
        if !message.starts_with(b"`") {
            plain.extend(bstr::concat([shell, b": ", message]));
        }
    }
    plain
}
