//! What to make of a command that changes PATH, or tries to.
//!
//! The shell gives PATH's value after the command. Only the syntax shows a change that has ended by
//! then.

use std::path::PathBuf;

use super::Layers;
use super::shim::prelude;
use crate::os::executable::is_executable;
use crate::syntax::scanner::Scanner;
use crate::syntax::script::Command;

pub(super) const PASSING_WARNING: &str = "this command sets PATH for a part of itself, so a call \
    there may have got past the shims; change PATH in a command of its own";

/// What a command has put in front of the shims.
pub(super) struct Exposure<'a> {
    pub(super) in_front: &'a [PathBuf],
    pub(super) installed_before: &'a [PathBuf],
    pub(super) newly_installed: &'a [PathBuf],
    pub(super) mocked: &'a [String],
    pub(super) layers: &'a Layers,
}

impl Exposure<'_> {
    pub(super) fn warning(&self, command: &Command) -> Option<String> {
        if self.in_front.is_empty() || !may_call(command) {
            return None;
        }
        let (directory, passed) = self
            .in_front
            .iter()
            .find_map(|directory| Some((directory, self.passed_by(directory)?)))?;
        Some(format!(
            "this command put {} in front of {passed}, so a later call in it may have gone unseen; \
             change PATH in a command of its own",
            directory.display()
        ))
    }

    /// The shims that a call could get past by `directory`, without the guard seeing it.
    fn passed_by(&self, directory: &PathBuf) -> Option<String> {
        let is_unjudged = self.newly_installed.contains(directory)
            || !self.layers.guard && self.installed_before.contains(directory);
        let mock = self
            .mocked
            .iter()
            .find(|name| is_executable(&directory.join(name)));
        match mock {
            Some(name) if !self.layers.guard => Some(format!("the mock of `{name}`")),
            _ if self.layers.stubs && is_unjudged => Some("the stubs".to_owned()),
            _ => None,
        }
    }
}

/// Words that may come before an assignment in a simple command.
const LEADERS: [&str; 9] = [
    "builtin", "command", "declare", "env", "export", "local", "readonly", "typeset", "unset",
];

/// The name in `NAME=value` or `NAME+=value`.
fn assigned_name(word: &str) -> Option<&str> {
    let (name, _) = word.split_once('=')?;
    Some(name.trim_end_matches('+'))
}

/// The words before the program's name.
fn preamble(words: &[String]) -> impl Iterator<Item = &str> {
    let words = words.iter().map(String::as_str);
    words.take_while(|word| {
        LEADERS.contains(word) || word.starts_with('-') || *word == "PATH" || word.contains('=')
    })
}

fn simple_command_changes_path(words: &[String]) -> bool {
    let unsets = preamble(words).any(|word| word == "unset");
    preamble(words).any(|word| assigned_name(word) == Some("PATH") || unsets && word == "PATH")
}

/// Whether any part of the command sets or unsets PATH, if only for one program or in a subshell.
pub(crate) fn changes_path(command: &Command) -> bool {
    // Most commands need no second scan.
    command.text.contains("PATH")
        && command
            .simple_commands()
            .iter()
            .any(|words| simple_command_changes_path(words))
}

fn assigns(words: &[String]) -> bool {
    simple_command_changes_path(words) && !preamble(words).any(|word| word == "env")
}

/// Whether running `code` assigns to the shell's own PATH. A function's body does not count.
pub(crate) fn assigns_path(code: &str) -> bool {
    code.contains("PATH")
        && Scanner::own_commands(code)
            .iter()
            .any(|words| assigns(words))
}

/// Whether a program could follow a refused change in the same command, and so be the wrong one.
pub(crate) fn may_go_on_wrongly(command: &Command) -> bool {
    let reads_code = [".", "source", "eval"]
        .iter()
        .any(|name| command.runs(name));
    reads_code && command.simple_commands().len() > 1 || is_for_one_call(command)
}

pub(crate) fn hides_errors(command: &Command) -> bool {
    let mut signs = ["2>", "&>", "|&"].into_iter();
    signs.any(|sign| command.text.contains(sign))
}

/// No shell can be asked whether it has refused an assignment. It says so itself, and where the
/// command sends that elsewhere, the syntax does.
pub(super) fn was_refused(
    command: &Command,
    outputs: [&[u8]; 2],
    mut is_program: impl FnMut(&str) -> bool,
) -> bool {
    if !outputs.into_iter().any(prelude::has_complaint) {
        return hides_errors(command) && assigns_path(&command.text);
    }
    // A program can only quote the complaint.
    command.simple_commands().iter().any(|words| {
        let name = words.get(preamble(words).count());
        let is_shell_code =
            |name: &String| !["echo", "printf"].contains(&&**name) && !is_program(name);
        assigns(words) || name.is_some_and(is_shell_code)
    })
}

/// Whether a command that leaves PATH as it was has run something with another.
pub(super) fn is_for_one_call(command: &Command) -> bool {
    changes_path(command) && may_call(command)
}

/// Whether the command may start a program, and does not only set variables.
fn may_call(command: &Command) -> bool {
    let has_program = |words: &Vec<String>| preamble(words).count() < words.len();
    command.simple_commands().iter().any(has_program)
}

#[cfg(test)]
mod tests {
    use super::{Command, changes_path, may_call};

    #[test]
    fn assignments_are_told_from_text() {
        for (text, changes, calls) in [
            ("PATH=/a:$PATH", true, false),
            ("export PATH=\"/a:$PATH\"; export PATH", true, false),
            ("declare -x A=1 PATH+=:/a", true, false),
            ("unset PATH", true, false),
            ("A=1 PATH=/a tool", true, true),
            ("env -i PATH=/a tool", true, true),
            ("(PATH=/a; tool) 2>/dev/null", true, true),
            ("if true; then PATH=/a; fi", true, true),
            ("MANPATH=/a", false, false),
            ("echo PATH=/a", false, true),
            ("echo 'run; PATH=/a' # ; PATH=/b", false, true),
            ("cat <<END\nPATH=/a\nEND", false, true),
        ] {
            let command = Command::new(text.to_owned());
            assert_eq!(
                (changes_path(&command), may_call(&command)),
                (changes, calls),
                "{text}"
            );
        }
    }
}
