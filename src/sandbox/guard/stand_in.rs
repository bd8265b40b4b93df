//! What is left of the guard where there is none: the same rules, for the programs that a command
//! of the page names by an absolute path.
//!
//! A shim is put before each such word that the rules object to. So the call counts only if it is
//! made, and is logged with its real arguments.

use std::ffi::OsString;
use std::io;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use super::ProgramRules;
use super::filter::{ExecFilter, Starter, Verdict};
use crate::sandbox::shim::entry::by_path::{self, Treatment};
use crate::syntax::programs::program_words;

struct PagesShell;

impl Starter for PagesShell {
    fn search_path(&self) -> Vec<PathBuf> {
        Vec::new()
    }

    fn has_helpers(&self) -> bool {
        false
    }

    fn is_running(&self, _: &Path) -> bool {
        false
    }
}

/// Each with its offset in `command`. `value_of` gives a variable of the shell.
pub(in crate::sandbox) fn absolute_programs(
    command: &str,
    mut value_of: impl FnMut(&str) -> OsString,
) -> Vec<(usize, PathBuf)> {
    // Most commands need no second scan.
    if !command.contains(['/', '$']) {
        return Vec::new();
    }
    let words = program_words(command).into_iter();
    let named = words.map(|word| {
        let bytes = word.expand(|name| value_of(name).into_vec());
        (word.start, PathBuf::from(OsString::from_vec(bytes)))
    });
    named.filter(|(_, path)| path.is_absolute()).collect()
}

/// `command`, with a shim before each of its `programs` that may not simply run.
pub(in crate::sandbox) fn shimmed(
    command: &str,
    programs: &[(usize, PathBuf)],
    rules: &ProgramRules,
) -> io::Result<String> {
    let filter = ExecFilter::new(rules);
    let mut text = Vec::new();
    let mut copied = 0;
    for (start, program) in programs {
        let (treatment, name) = match filter.verdict(program, &PagesShell) {
            Verdict::Run | Verdict::Shim(_) => continue,
            Verdict::Spied(name) => (Treatment::Spy, name),
            Verdict::Audit(name) => (Treatment::Audit, name),
            Verdict::Refuse(name) => (Treatment::Refuse, name),
            Verdict::Absent => (Treatment::Hide, String::new()),
        };
        text.extend_from_slice(&command.as_bytes()[copied..*start]);
        text.extend(by_path::words(&rules.root, &name, treatment, program));
        copied = *start;
    }
    text.extend_from_slice(&command.as_bytes()[copied..]);
    String::from_utf8(text).map_err(|_| io::Error::other("a program's path is not UTF-8"))
}
