//! The drop-in modes. Each is a front end that builds a plan for the one engine.

pub mod docshtest;
pub mod flags;
pub mod text_runner;

use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;

use super::{COMPAT_FLAG, COMPAT_MODES};
use crate::diagnostic::Diagnostic;
use crate::plan::{Conventions, Plan, Suite};
use crate::settings::Settings;

/// The exit status, if the arguments or the program's name ask for a mode.
pub fn main(arguments: &[OsString]) -> Option<u8> {
    let (program, arguments) = arguments.split_first()?;
    let mut arguments: Vec<_> = arguments
        .iter()
        .map(|argument| argument.to_string_lossy().into_owned())
        .collect();
    let flag = format!("--{COMPAT_FLAG}");
    let at = arguments
        .iter()
        .take_while(|it| *it != "--")
        .position(|it| it.split('=').next() == Some(&flag));
    let mode = match at.map(|at| (at, arguments.remove(at))) {
        Some((at, word)) if word == flag => (at < arguments.len()).then(|| arguments.remove(at))?,
        Some((_, word)) => word[flag.len() + 1..].to_owned(),
        None => Path::new(program)
            .file_name()?
            .to_string_lossy()
            .into_owned(),
    };
    let front_ends = [docshtest::main, text_runner::main];
    COMPAT_MODES
        .iter()
        .position(|known| *known == mode)
        .map(|index| front_ends[index](arguments))
}

fn remove_stale_reports(arguments: &[String]) {
    let arguments: Vec<_> = arguments.iter().map(OsString::from).collect();
    crate::cli::run::stale_reports::remove_after_bad_arguments(&arguments);
}

/// All documents in one shell, which therefore has what any of them asks for with `set`.
fn one_suite(
    settings: &Settings,
    conventions: Conventions,
    documents: Vec<Plan>,
) -> Result<Suite, Diagnostic> {
    let mut shared = settings.clone();
    let mut running = documents.iter().filter(|plan| plan.has_checks());
    if let Some(first) = running.next() {
        shared.workdir = first.settings.workdir.clone();
        shared.shell = first.settings.shell;
    }
    for plan in running {
        let own = &plan.settings;
        let option = if own.workdir != settings.workdir && own.workdir != shared.workdir {
            "workdir"
        } else if own.shell != settings.shell && own.shell != shared.shell {
            "shell"
        } else {
            continue;
        };
        return Err(Diagnostic::new(format_args!(
            "{} sets `{option}`, but the documents of this run share one shell; set it in the first of them, or run this one alone",
            plan.source.path.display()
        )));
    }
    for plan in &documents {
        shared.sandbox |= plan.settings.sandbox;
        shared.allow.extend_from_slice(&plan.allows);
        shared
            .env
            .extend_from_slice(&plan.settings.env[settings.env.len()..]);
        shared
            .bin_dirs
            .extend_from_slice(&plan.settings.bin_dirs[settings.bin_dirs.len()..]);
    }
    Ok(Suite {
        settings: Arc::new(shared),
        conventions: Conventions {
            stops_at_first_failure: true,
            ..conventions
        },
        documents,
    })
}
