//! Watches one command of bash with a DEBUG trap, for what no question afterwards would show.
//!
//! Bash goes on after a refused assignment to PATH in a sourced file or a function, and only its
//! complaint shows that, which may be thrown away. And a variable that held a secret may be gone.

use std::ffi::OsString;
use std::fs;

use bstr::ByteSlice;

use super::Shell;
use super::dialect::{Dialect, quoted_path};
use crate::secret::secret_names;
use crate::syntax::script::Command;
use crate::syntax::words::{self, Word};

/// The trap needs `set -T`, which also changes RETURN traps, so it is set only where it can matter.
const HAS_CANDIDATE: &str = "[[ $(builtin declare -f) == *[!A-Z_]PATH[+=]* ]]";
const PATH_NOTES: &str = "path";
/// A sure assignment ends the shell, before the wrong program can run.
const START: &str = r#"[[ $- != *x* && ! $(builtin trap -p DEBUG) ]] && __shimdoc_flags=$- && builtin set -T && builtin trap '@RIDER@case $BASH_COMMAND in *PATH[+=]*) builtin printf "%s;" "$BASH_COMMAND" >>"$__shimdoc_notes";; esac; case $BASH_COMMAND in PATH[+=]* | "export PATH"[+=]*) builtin exit 1;; esac' DEBUG || builtin true"#;
const STOP: &str = r#"if [[ ${__shimdoc_flags-} ]]; then [[ $(builtin trap -p DEBUG) != *__shimdoc_notes* ]] || builtin trap - DEBUG; [[ $__shimdoc_flags == *T* ]] || builtin set +T; fi; builtin unset __shimdoc_flags __shimdoc_notes"#;

const TRACE: &str = "trace";
/// Only bash's trace shows the value in `NAME=$(x) command`.
const START_TRACE: &str = include_str!("../../shims/trace.bash");
const STOP_TRACE: &str = r#"builtin eval "${__shimdoc_trace[0]-}""#;

/// Finds the variables that may hold secrets for only a part of a command.
#[derive(Default)]
pub(crate) struct SecretWatch {
    /// The functions that such commands have defined.
    functions: Vec<String>,
}

/// What the trace of a command has shown, also if that has ended the shell.
#[derive(Default)]
pub(crate) struct Trace {
    /// Each with its words expanded. The last one may be cut off.
    pub commands: Vec<String>,
    /// Whether it lasted to the command's end.
    pub is_whole: bool,
}

impl Trace {
    pub(crate) fn assignments(&self) -> Vec<(OsString, OsString)> {
        let commands = self.commands.iter();
        let words = commands.flat_map(|line| words::split(line, b"").unwrap_or_default());
        let assignment = |word: Word| {
            let text = word.text();
            let (name, value) = text.split_once('=')?;
            let is_name = name.chars().all(|one| one.is_alphanumeric() || one == '_');
            (is_name && !matches!(name, "key" | "keys")).then(|| (name.into(), value.into()))
        };
        words.filter_map(assignment).collect()
    }
}

impl SecretWatch {
    /// Returns whether [`Shell::take_trace`] is due after `command`. `is_wanted` asks for a trace
    /// even if it has no secret.
    pub(crate) fn start(&mut self, command: &Command, is_wanted: bool, shell: &mut Shell) -> bool {
        let text = &command.text;
        // A loop over keys is more common than one over secrets.
        let names = secret_names(text).filter(|name| !matches!(*name, "key" | "keys"));
        let is_variable = |name: &&str| !name.starts_with(|first: char| first.is_ascii_digit());
        let names = Vec::from_iter(names.filter(is_variable));
        let is_assigned =
            |name: &&str| text.contains(&format!("{name}=")) && text.contains(['$', '`']);
        let may_set = names.iter().any(is_assigned)
            || !names.is_empty()
                && ["read", ".", "source", "eval"].iter().any(|word| {
                    command
                        .simple_commands()
                        .iter()
                        .flatten()
                        .any(|one| one == word)
                });
        let mut words = text.split(|one: char| !one.is_alphanumeric() && !"_-".contains(one));
        let calls = words.any(|word| self.functions.iter().any(|name| name == word));
        if !may_set && !calls && !is_wanted || shell.connection.dialect != Dialect::Bash {
            return false;
        }
        let words = Vec::from_iter(text.split_whitespace());
        let defined = words.windows(2).filter_map(|pair| match pair {
            ["function", name] => name.split(['(', '{']).next(),
            [name, next] if name.contains("()") || next.starts_with("()") => name.split('(').next(),
            _ => None,
        });
        let defined = defined.filter(|name| !name.is_empty());
        self.functions.extend(defined.map(str::to_owned));
        // What `read` assigns is not traced, so the trap shows the variables.
        let values = names.iter().map(|name| format!("{name}=\"${{{name}-}}\" "));
        let code = START_TRACE
            .lines()
            .filter(|line| !line.trim().starts_with('#'));
        let code = Vec::from_iter(code)
            .join("\n")
            .replace("@VALUES@", &String::from_iter(values))
            .replace("@RIDER@", &shell.rider);
        let file = quoted_path(&shell.connection.private.join(TRACE));
        shell
            .connection
            .run_hidden_at_top(code.as_bytes().replace("@FILE@", file));
        true
    }
}

impl Shell {
    pub(crate) fn take_trace(&mut self) -> Trace {
        let trace = self.take_notes(STOP_TRACE, TRACE);
        let command = |line: &[u8]| line.to_str_lossy().trim_start_matches('+').to_owned();
        Trace {
            commands: trace.split_str("\n+").map(command).collect(),
            is_whole: trace.contains_str("\n+ __shimdoc "),
        }
    }

    /// Whether bash no longer tells a trap which command runs, as after one was stopped. Then only
    /// a trace shows them.
    pub(crate) fn hides_commands(&mut self) -> bool {
        let question = r#"builtin printf %s "$BASH_COMMAND""#;
        self.is_bash()
            && (self.printed_by(question)).is_ok_and(|text| !text.contains_str("BASH_COMMAND"))
    }

    /// `reads_code` says that the next command runs code which no function holds yet. Returns
    /// whether [`Self::path_commands`] is due after it.
    pub(crate) fn watch_path(&mut self, reads_code: bool) -> bool {
        let is_bash = self.is_bash();
        if is_bash {
            let condition = if reads_code {
                "builtin true"
            } else {
                HAS_CANDIDATE
            };
            let notes = quoted_path(&self.connection.private.join(PATH_NOTES));
            let start = format!("; {condition} && {START}").replace("@RIDER@", &self.rider);
            self.connection.run_hidden_at_top(bstr::concat([
                b"__shimdoc_notes=",
                &notes[..],
                start.as_bytes(),
            ]));
        }
        is_bash
    }

    /// The noted commands, as one list.
    pub(crate) fn path_commands(&mut self) -> String {
        self.take_notes(STOP, PATH_NOTES)
            .to_str_lossy()
            .into_owned()
    }

    fn take_notes(&mut self, stop: &str, name: &str) -> Vec<u8> {
        if self.is_alive() {
            self.connection.run_hidden_at_top(stop);
        }
        let file = self.connection.private.join(name);
        let notes = fs::read(&file).unwrap_or_default();
        let _ = fs::remove_file(file);
        notes
    }
}
