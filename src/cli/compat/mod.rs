//! The drop-in modes. Each takes another tool's arguments, and calls the driver with that tool's
//! conventions.

mod docshtest;
mod flags;
mod text_runner;

use std::ffi::OsString;
use std::path::Path;

use super::Exit;
use crate::plan::Conventions;

pub(super) const FLAG: &str = "compat";
const DOCSHTEST: &str = "docshtest";
const TEXT_RUNNER: &str = "text-runner";
pub(super) const MODES: [&str; 2] = [DOCSHTEST, TEXT_RUNNER];

/// Nothing, unless the arguments or the program's name ask for a mode.
pub(super) fn main(arguments: &[OsString]) -> Option<Exit> {
    let (program, arguments) = arguments.split_first()?;
    let mut arguments: Vec<_> = arguments
        .iter()
        .map(|word| word.to_string_lossy().into_owned())
        .collect();
    let mode = match take_mode(&mut arguments) {
        Some(mode) => mode,
        None => Path::new(program)
            .file_name()?
            .to_string_lossy()
            .into_owned(),
    };
    match mode.as_str() {
        DOCSHTEST => Some(docshtest::main(&arguments)),
        TEXT_RUNNER => Some(text_runner::main(&arguments)),
        _ => None,
    }
}

/// Removes `--compat MODE` or `--compat=MODE`.
fn take_mode(arguments: &mut Vec<String>) -> Option<String> {
    // What follows is another program's.
    if arguments.first()? == "exec" {
        return None;
    }
    let flag = format!("--{FLAG}");
    let mut flags = arguments.iter().take_while(|word| *word != "--");
    let position = flags.position(|word| word.split('=').next() == Some(&flag))?;
    match arguments.remove(position).split_once('=') {
        Some((_, mode)) => Some(mode.to_owned()),
        None if position < arguments.len() => Some(arguments.remove(position)),
        None => Some(String::new()),
    }
}

/// What both tools do: all documents share a shell, but no mocks, and the first failure ends the
/// run.
fn conventions() -> Conventions {
    Conventions {
        stops_at_first_failure: true,
        parts_stand_alone: true,
        ..Conventions::default()
    }
}
