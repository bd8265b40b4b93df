//! The program that `shimdoc exec` starts, and what it needs in order to run.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use crate::diagnostic::Diagnostic;
use crate::report::console;
use crate::sandbox;
use crate::settings::Settings;

const CANNOT_START: u8 = 126;
const NOT_FOUND: u8 = 127;
/// How the commands of test runners start, and what outside the baseline those call on every run.
const RUNNER_NEEDS: [(&[&str], &str); 2] = [
    (&["cargo", "nextest"], "cargo-nextest"),
    (&["cargo-nextest"], "cargo"),
];

#[derive(Debug, thiserror::Error)]
#[error("cannot start `{}`: {cause}", program.display())]
struct StartError {
    program: PathBuf,
    cause: io::Error,
}

/// The command's first word.
pub(super) struct Program {
    /// A bare name goes through PATH, and so meets the shims.
    pub path: PathBuf,
    pub name: String,
    /// What must be allowed for it to run at all.
    pub allows: Vec<String>,
}

impl Program {
    pub(super) fn new(
        written: &Path,
        arguments: &[OsString],
        settings: &Settings,
        directory: &Path,
    ) -> Self {
        let name = written
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        let is_bare = written.as_os_str() == &*name;
        let mut program = Self {
            path: written.to_owned(),
            name,
            allows: Vec::new(),
        };
        if sandbox::is_denied(&settings.sandbox, &program.name) {
            program.path = program.name.clone().into();
            return program;
        }
        let file = if is_bare {
            program.allows.push(program.name.clone());
            sandbox::find_program(&program.name)
        } else {
            program.path = directory.join(written).components().collect();
            Some(program.path.clone())
        };
        program
            .allows
            .extend(file.and_then(|file| sandbox::interpreter_on_path(&file)));
        let words = arguments
            .iter()
            .map(|word| word.to_str().unwrap_or_default());
        let words = Vec::from_iter([program.name.as_str()].into_iter().chain(words));
        for (start, need) in RUNNER_NEEDS {
            if words.starts_with(start) {
                program.allows.push(need.to_owned());
            }
        }
        program
    }

    /// Says why, and returns the status that a shell would.
    pub(super) fn failed_to_start(&self, cause: io::Error) -> u8 {
        let is_missing = cause.kind() == io::ErrorKind::NotFound;
        let program = self.path.clone();
        console::errors(&[Diagnostic::new(StartError { program, cause })]);
        if is_missing { NOT_FOUND } else { CANNOT_START }
    }
}
