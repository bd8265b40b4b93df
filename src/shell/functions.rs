//! The shell's functions: which there are, and how to put another in the place of one.

use std::fs;

use bstr::{BString, ByteSlice, ByteVec};

use super::dialect::{Dialect, quoted_path};
use super::{End, Shell};
use crate::syntax::words::single_quoted;

/// Every function of the runner's making has this variable.
const MARK: &str = "__shimdoc_double";
const NOTES: &str = "functions";
/// Follows every command. A rider that sees it run has lasted to the end.
const REPORTER: &str = "__shimdoc";

/// What a rider has seen.
#[derive(Default)]
pub(crate) struct Called {
    pub names: Vec<String>,
    pub is_whole: bool,
}

/// A function of the document's own.
#[derive(Debug, Clone)]
pub(crate) struct Function {
    pub name: String,
    /// A compound command. Nothing if the shell cannot show it, or would not let it be replaced.
    body: Option<BString>,
}

impl Function {
    /// Whether it can be defined again.
    pub(crate) fn is_known(&self) -> bool {
        self.body.is_some()
    }
}

impl Shell {
    /// The functions among `names`, but for those that the runner has made.
    pub(crate) fn own_functions(&mut self, names: &[&str]) -> Result<Vec<Function>, End> {
        let mut functions = Vec::new();
        let all = self.function_names(names)?.into_iter();
        for (name, can_show) in all.filter(|(name, _)| names.contains(&name.as_str())) {
            let mut body = None;
            if can_show {
                let text = self.printed_by(&format!("builtin typeset -f -- {}", word(&name)))?;
                if text.contains_str(MARK) {
                    continue;
                }
                body = text
                    .split_once_str("()")
                    .map(|(_, body)| body.trim_ascii().into());
            }
            functions.push(Function { name, body });
        }
        Ok(functions)
    }

    /// Whether one of `words` is the name of a function.
    pub(crate) fn has_function(&mut self, words: &[&str]) -> Result<bool, End> {
        let all = self.function_names(words)?;
        Ok(all.iter().any(|(name, _)| words.contains(&name.as_str())))
    }

    /// Whether a function of the document's bash has a command that can define another.
    pub(crate) fn has_defining_function(&mut self) -> Result<bool, End> {
        let all = self.function_names(&[])?;
        let own = all.iter().filter(|(name, _)| !name.starts_with(REPORTER));
        let own = Vec::from_iter(own.map(|(name, _)| word(name))).join(" ");
        let text = self.printed_by(&format!("builtin declare -f -- '' {own} ||:"))?;
        let defines = |word: &[u8]| matches!(word, b"." | b"source" | b"eval" | b"function");
        Ok(text
            .fields_with(|one| one.is_whitespace() || "(`".contains(one))
            .any(defines))
    }

    /// Those among `names` at least, each with whether it can be shown and replaced.
    fn function_names(&mut self, names: &[&str]) -> Result<Vec<(String, bool)>, End> {
        let dialect = self.connection.dialect;
        let listing = self.printed_by(&match dialect {
            Dialect::Bash | Dialect::OldBash => "builtin declare -F".to_owned(),
            Dialect::Zsh => "builtin print -rl -- ${(k)functions}".to_owned(),
            Dialect::Posix => {
                let words = Vec::from_iter(names.iter().map(|name| word(name)));
                format!("command type {}", words.join(" "))
            }
        })?;
        let listing = listing.to_str_lossy();
        let entries = listing.lines().filter_map(|line| match dialect {
            Dialect::Bash | Dialect::OldBash => {
                let (flags, name) = line.strip_prefix("declare -")?.split_once(' ')?;
                Some((name, !flags.contains('r')))
            }
            Dialect::Zsh => Some((line, true)),
            Dialect::Posix => Some((line.strip_suffix("function")?.split(' ').next()?, false)),
        });
        Ok(entries.map(|(name, can)| (name.to_owned(), can)).collect())
    }

    /// Makes calls of `function` run `command` with their arguments instead. A shell that cannot
    /// show functions loses it, and searches PATH. Returns false if it stays as it is.
    pub(crate) fn replace_function(&mut self, function: &Function, command: &[u8]) -> bool {
        if self.connection.dialect == Dialect::Posix {
            let code = format!("command unset -f {}", word(&function.name));
            self.connection.run_hidden(code);
            return true;
        }
        if function.is_known() {
            let start = format!("{{ builtin local {MARK};");
            let body = bstr::concat([start.as_bytes(), command, b" \"$@\"\n}"]);
            self.define(&function.name, &body);
        }
        function.is_known()
    }

    /// Makes calls of `function` first run `command` with their arguments, and then its own body
    /// with `variable` exported as its name. Returns false if it stays as it is.
    pub(crate) fn preface_function(
        &mut self,
        function: &Function,
        command: &[u8],
        variable: &str,
    ) -> bool {
        let Some(own) = &function.body else {
            return false;
        };
        let name = &function.name;
        let mut body = BString::from(format!("{{ builtin local {MARK}=$?;"));
        body.push_str(command);
        // The body may read the status that its caller had.
        body.push_str(format!(
            " \"$@\" ||:;builtin local -x {variable}={};(builtin exit ${MARK}) &&:\n",
            word(name)
        ));
        body.push_str(own);
        body.push_str("\n}");
        self.define(name, &body);
        true
    }

    /// Defines `function` again, unless the document has since replaced or removed its double.
    pub(crate) fn restore_function(&mut self, function: &Function) -> Result<(), End> {
        let name = &function.name;
        if let Some(body) = &function.body {
            let text = self.printed_by(&format!("builtin typeset -f -- {}", word(name)))?;
            if text.contains_str(MARK) {
                self.define(name, body);
            }
        }
        Ok(())
    }

    /// The reserved word keeps an alias of that name out of it.
    fn define(&mut self, name: &str, body: &[u8]) {
        let head = format!("function {name} ");
        self.connection
            .run_hidden(bstr::concat([head.as_bytes(), body]));
    }

    /// The code of a rider that notes when the document's own function of one of these names runs.
    pub(crate) fn function_rider(&self, names: &[&str]) -> String {
        let is_plain = |name: &&&str| {
            let mut characters = name.chars();
            characters.all(|one| one.is_alphanumeric() || "_-+.:@".contains(one))
        };
        let names = Vec::from_iter(names.iter().filter(is_plain).copied());
        if names.is_empty() {
            return String::new();
        }
        // Under `set -T`, a RETURN trap would fire for the functions below its own too.
        format!(
            "{{ case ${{__shimdoc_ride+${{FUNCNAME-}}}} in {REPORTER}|{}) \
             [[ $FUNCNAME != {REPORTER} && $(builtin declare -f \"$FUNCNAME\") == *{MARK}* ]] || \
             builtin printf \"%s\\n%.0s\" \"$FUNCNAME\" \"$_\" >>\"$__shimdoc_called\";; esac; \
             case ${{__shimdoc_ridden+$BASH_COMMAND}} in trap\\ *RETURN* | trap\\ *DEBUG* | trap\\ *\\ return) \
             [[ $__shimdoc_ridden == *T* ]] || {{ __shimdoc_ridden[1]=$_; builtin set +T; \
             builtin : \"${{__shimdoc_ridden[1]}}\"; }};; esac; }} 2>/dev/null;",
            names.join("|")
        )
    }

    /// Must come before the first command that has such a rider.
    pub(crate) fn prepare_function_rider(&mut self) {
        if self.is_bash() {
            let notes = quoted_path(&self.connection.private.join(NOTES));
            let code = bstr::concat([b"__shimdoc_called=(", &notes[..], b")"]);
            self.connection.run_hidden(code);
        }
    }

    /// What it has noted since this was last asked.
    pub(crate) fn take_called_functions(&mut self) -> Called {
        let file = self.connection.private.join(NOTES);
        let notes = fs::read_to_string(&file).unwrap_or_default();
        let _ = fs::remove_file(file);
        let names = notes.lines().filter(|name| *name != REPORTER);
        Called {
            names: names.map(str::to_owned).collect(),
            is_whole: notes.lines().any(|name| name == REPORTER),
        }
    }
}

fn word(name: &str) -> String {
    single_quoted(name.as_bytes()).to_str_lossy().into_owned()
}
