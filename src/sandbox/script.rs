//! Scripts and their interpreters: which one a first line names, and which script a shell runs.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use bstr::ByteSlice;

pub(super) const SHELLS: [&str; 7] = ["sh", "bash", "dash", "zsh", "ash", "ksh", "mksh"];
/// As much as the kernel reads.
const HEAD_BYTES: u64 = 256;

#[derive(Debug, PartialEq, Eq)]
enum Interpreter {
    /// A text without `#!`, which a shell runs itself.
    Caller,
    /// The file name in the path after `#!`.
    Direct(String),
    /// The name that `env` looks for on PATH.
    OnPath(String),
}

impl Interpreter {
    fn of(program: &Path) -> Option<Self> {
        let mut head = Vec::new();
        File::open(program)
            .ok()?
            .take(HEAD_BYTES)
            .read_to_end(&mut head)
            .ok()?;
        Self::parse(&head)
    }

    fn parse(head: &[u8]) -> Option<Self> {
        let Some(rest) = head.strip_prefix(b"#!") else {
            return (!head.contains(&0)).then_some(Self::Caller);
        };
        let mut words = rest.lines().next()?.to_str().ok()?.split_whitespace();
        let name = words.next()?.rsplit('/').next()?;
        if name != "env" {
            return Some(Self::Direct(name.to_owned()));
        }
        let name = words.find(|word| !word.starts_with('-') && !word.contains('='))?;
        Some(Self::OnPath(name.to_owned()))
    }
}

/// A program's name without the version at its end: `python` for `python3.12`.
pub(crate) fn without_version(name: &str) -> &str {
    name.trim_end_matches(|last: char| last.is_ascii_digit() || ".-".contains(last))
}

/// Whether `program` is named like a shell.
pub(super) fn is_shell(program: &Path) -> bool {
    let name = program.file_name().unwrap_or_default().to_string_lossy();
    SHELLS.contains(&without_version(&name))
}

pub(crate) fn is_for_shell(program: &Path) -> bool {
    match Interpreter::of(program) {
        None => false,
        Some(Interpreter::Caller) => true,
        Some(Interpreter::Direct(name) | Interpreter::OnPath(name)) => SHELLS.contains(&&*name),
    }
}

/// The program that the first line of `program` names, in either way.
pub(crate) fn interpreter_name(program: &Path) -> Option<String> {
    match Interpreter::of(program)? {
        Interpreter::Direct(name) | Interpreter::OnPath(name) => Some(name),
        Interpreter::Caller => None,
    }
}

/// The command in the `#!/usr/bin/env` line of `program`.
pub(crate) fn interpreter_on_path(program: &Path) -> Option<String> {
    match Interpreter::of(program)? {
        Interpreter::OnPath(name) => Some(name),
        _ => None,
    }
}

/// The file that a shell with these arguments runs. With `-c` or `-s` there is none.
pub(super) fn among<'a>(mut arguments: impl Iterator<Item = &'a [u8]>) -> Option<&'a Path> {
    while let Some(argument) = arguments.next() {
        match argument {
            [b'-' | b'+', b'-', ..] => {}
            [b'-' | b'+', letters @ ..] if letters.find_byteset("cs").is_some() => return None,
            [b'-' | b'+', .., b'o' | b'O'] => drop(arguments.next()),
            [b'-' | b'+', ..] => {}
            file => return file.to_path().ok(),
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::Interpreter::{self, Caller, Direct, OnPath};

    #[test]
    fn finds_a_script_among_options() {
        let file = |line: &'static str| super::among(line.split(' ').map(str::as_bytes));
        let found = file("--norc -eo pipefail bin/deploy a");
        assert_eq!(found, Some("bin/deploy".as_ref()));
        assert_eq!(file("-ec curl"), None);
        assert_eq!(file("-e"), None);
    }

    #[test]
    fn first_lines() {
        for (head, expected) in [
            ("#!/bin/sh\necho", Some(Direct("sh".into()))),
            ("#! /bin/bash -e\r\n", Some(Direct("bash".into()))),
            (
                "#!/usr/bin/env -S A=b node --flag",
                Some(OnPath("node".into())),
            ),
            ("echo fake\n", Some(Caller)),
            ("#!\n/bin/sh", None),
            ("\x7fELF\0", None),
        ] {
            assert_eq!(Interpreter::parse(head.as_bytes()), expected, "{head:?}");
        }
    }
}
