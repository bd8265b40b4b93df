//! The command line: from the arguments to a call of the driver, and from its result to an exit
//! status.

mod adopt;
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
use crate::os::interrupt;
use crate::report::{console, style};
use crate::sandbox::machine;
use crate::sandbox::shim::entry;
use crate::settings::values::Format;
use crate::settings::{self, Assignment, Settings};

/// The commands that leave the reports alone.
const WITHOUT_REPORTS: [&str; 6] = ["list", "exec", "init", "adopt", "completions", "man"];

/// Runs the program, and returns its exit status. The first argument is the program's name.
pub fn main(arguments: &[OsString]) -> u8 {
    if arguments.get(1).is_some_and(|first| first == entry::FLAG) {
        return entry::main(&arguments[2..]);
    }
    if arguments.get(1).is_some_and(|first| first == machine::FLAG) {
        return machine::main(&arguments[2..]);
    }
    let mut exit = compat::main(arguments).unwrap_or_else(|| native(arguments));
    if let Some(error) = console::failed_write() {
        exit = refuse(&[error]);
    }
    interrupt::signal().map_or(exit, Exit::Signal).code()
}

fn native(arguments: &[OsString]) -> Exit {
    let words = || {
        Vec::from_iter(
            arguments
                .iter()
                .map(|word| word.to_string_lossy().into_owned()),
        )
    };
    let invocation = match args::parse(arguments) {
        Ok(invocation) => invocation,
        Err(error) if error.use_stderr() => {
            let settings = salvaged_settings(&words());
            let mut text = error.render().ansi().to_string();
            settings.sandbox.masker(Vec::new()).mask_text(&mut text);
            let cause = style::plain(text.lines().next().unwrap_or_default());
            let cause = Diagnostic::new(cause.trim_start_matches("error: "));
            if !words()
                .get(1)
                .is_some_and(|first| WITHOUT_REPORTS.contains(&&**first))
            {
                run::report_refusal(&settings, cause.into());
            }
            console::err(&text);
            return Exit::BadInput;
        }
        Err(help) => return print(&help.render().ansi().to_string()),
    };
    let result = match &invocation.job {
        Job::Completions(shell) => Ok(print(&completions::script(shell))),
        Job::Man => Ok(print(&completions::manual_page())),
        Job::Init => write_rc_file(),
        Job::Adopt => current_directory()
            .map_err(Vec::from)
            .and_then(|directory| adopt::run(&invocation, &directory)),
        Job::List => run::list(&invocation),
        Job::Run | Job::Links => match current_directory() {
            Ok(directory) => Ok(run::check(&invocation, &directory)),
            Err(error) => {
                Err(run::report_refusal(&salvaged_settings(&words()), error.into()).errors)
            }
        },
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

/// A command line that does not parse gives no settings, so those of the reports are taken from
/// whatever can still be read.
fn salvaged_settings(arguments: &[String]) -> Settings {
    let words = Vec::from_iter(arguments.iter().take_while(|word| *word != "--"));
    let mut flags = Vec::new();
    for (index, word) in words
        .iter()
        .enumerate()
        .filter(|(_, word)| word.starts_with('-'))
    {
        let flag = word.trim_start_matches('-');
        let next = || Some((flag, words.get(index + 1)?.as_str()));
        let given = flag.split_once('=').or_else(next);
        flags.extend(given.and_then(|(name, value)| Assignment::flag(name, value)));
    }
    let directory = current_directory().unwrap_or_default();
    let mut ignored = Vec::new();
    let assignments = with_stored_settings(&flags, &directory, &mut ignored);
    let mut settings = Settings::defaults();
    settings.assign(&assignments, &directory, &mut ignored);
    settings
}

/// For the drop-in modes, whose screens have no format.
fn report_to_files(arguments: &[String], errors: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let mut settings = salvaged_settings(arguments);
    settings.output.format = Format::Pretty;
    run::report_refusal(&settings, errors).errors
}
