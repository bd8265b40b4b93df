//! The command line: from the arguments to a call of the driver, and from its result to an exit
//! status.

mod args;
mod compat;
mod completions;
mod exec;
mod exit;
mod init;
mod reference;
mod run;
mod watch;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use args::Job;
use exit::Exit;

use crate::diagnostic::Diagnostic;
use crate::driver::remove_stale_reports;
use crate::os::interrupt;
use crate::report::console;
use crate::sandbox::shim::entry;
use crate::settings::{self, Assignment, Settings, values};

/// Runs the program, and returns its exit status. The first argument is the program's name.
pub fn main(arguments: &[OsString]) -> u8 {
    if arguments.get(1).is_some_and(|first| first == entry::FLAG) {
        return entry::main(&arguments[2..]);
    }
    let mut exit = compat::main(arguments).unwrap_or_else(|| native(arguments));
    if let Some(error) = console::failed_write() {
        exit = refuse(&[error]);
    }
    interrupt::signal().map_or(exit, Exit::Signal).code()
}

fn native(arguments: &[OsString]) -> Exit {
    let invocation = match args::parse(arguments) {
        Ok(invocation) => invocation,
        Err(error) if error.use_stderr() => {
            let words: Vec<_> = arguments
                .iter()
                .map(|word| word.to_string_lossy().into_owned())
                .collect();
            remove_reports_after_bad_arguments(&words);
            console::err(&error.render().ansi().to_string());
            return Exit::BadInput;
        }
        Err(help) => return print(&help.render().ansi().to_string()),
    };
    let result = match &invocation.job {
        Job::Completions(shell) => Ok(print(&completions::script(shell))),
        Job::Man => Ok(print(&completions::manual_page())),
        Job::Init => write_rc_file(),
        Job::List => run::list(&invocation),
        Job::Run | Job::Links => run::check(&invocation),
        Job::Exec(command) => run::exec(&invocation, command),
    };
    result.unwrap_or_else(|errors| refuse(&errors))
}

fn write_rc_file() -> Result<Exit, Vec<Diagnostic>> {
    init::run(&current_directory()?)?;
    Ok(Exit::Success)
}

fn print(text: &str) -> Exit {
    console::out(text);
    Exit::Success
}

fn refuse(errors: &[Diagnostic]) -> Exit {
    console::errors(errors);
    Exit::BadInput
}

fn current_directory() -> Result<PathBuf, Diagnostic> {
    std::env::current_dir().map_err(|cause| {
        Diagnostic::new(format_args!("cannot find the current directory: {cause}"))
    })
}

/// What the rc file and the environment say, and then `flags`.
fn with_stored_settings(
    flags: &[Assignment],
    directory: &Path,
    errors: &mut Vec<Diagnostic>,
) -> Vec<Assignment> {
    let mut assignments = settings::read_rc(directory, errors);
    assignments.extend(settings::read_environment(errors));
    assignments.extend_from_slice(flags);
    assignments
}

/// A command line that does not parse gives no settings, so the reports are taken from whatever can
/// still be read.
fn remove_reports_after_bad_arguments(arguments: &[String]) {
    let Ok(directory) = current_directory() else {
        return;
    };
    let mut ignored = Vec::new();
    let mut settings = Settings::defaults();
    settings.assign(
        &with_stored_settings(&[], &directory, &mut ignored),
        &directory,
        &mut ignored,
    );
    let mut words = arguments
        .iter()
        .map(String::as_str)
        .take_while(|word| *word != "--");
    while let Some(word) = words.next() {
        let value = match word {
            "--report" | "-report" => words.next(),
            _ => word.trim_start_matches('-').strip_prefix("report="),
        };
        if let Some(Ok(report)) = value.map(|value| values::report(value, &directory)) {
            settings.reports.push(report);
        }
    }
    remove_stale_reports(&settings);
}
