//! Runs the real command, and logs what it did: its output, the input that it read, and its files.

use std::io;
use std::path::Path;

use super::Shim;
use super::snapshot::Snapshot;
use crate::mock::effects::Effects;
use crate::mock::{Stream, Transcript, redact};
use crate::sandbox::Policy;
use crate::sandbox::shim::log::{CallOutcome, Fault};
use crate::sandbox::shim::tee::{self, InputWatch, Purpose};

/// Set for what a recorded command starts, because a replay makes none of those calls.
const RECORDING_MARK: &str = "__SHIMDOC_RECORDING";
/// The limit for one call's input, and for its files together.
pub(crate) const MOST_BYTES: usize = 16 << 20;

pub(crate) fn is_git_directory(path: &Path) -> bool {
    path.file_name()
        .is_some_and(|name| name.eq_ignore_ascii_case(".git"))
}

pub(crate) fn too_large(what: &str) -> io::Error {
    io::Error::other(format!(
        "{what} more than {} MiB, which is the limit",
        MOST_BYTES >> 20
    ))
}

pub(crate) fn record(shim: &Shim) -> io::Result<u8> {
    let policy = Policy::load(shim.root)?;
    if policy.denied.contains(&shim.call.name) {
        return shim.stub();
    }
    if std::env::var_os(RECORDING_MARK).is_some_and(|root| root == shim.root) {
        return Ok(shim.become_program(shim.real()));
    }
    shim.log(&CallOutcome::Seen)?;
    let Some(program) = shim.real() else {
        return Ok(shim.become_program(None));
    };
    let mut command = shim.command(&program);
    command.env(RECORDING_MARK, shim.root);
    let before = Snapshot::take(&policy.workdir, policy.is_throwaway);
    let input = InputWatch::start(&mut command, MOST_BYTES)?;
    let run = match tee::run(command, Purpose::Recording) {
        Ok(run) => run,
        Err(cause) => {
            return shim.fail(Fault::Record {
                cause: cause.to_string(),
            });
        }
    };
    let effects = effects(input, &before, run.was_signalled);
    let _ = tee::pass_on(Stream::Stdout, &run.held_back);
    match effects {
        Ok(effects) => {
            let paths = effects.files.iter().map(|file| &file.path);
            let overwritten = paths.filter(|path| !policy.is_throwaway && before.had_file(path));
            shim.log(&CallOutcome::Recorded(Transcript {
                overwritten: overwritten.cloned().collect(),
                status: run.status,
                output: run.output,
                effects,
                secrets: redact::secrets(std::env::vars_os()),
            }))?;
            Ok(run.status)
        }
        Err(cause) => shim.fail(Fault::Record {
            cause: cause.to_string(),
        }),
    }
}

fn effects(input: InputWatch, before: &Snapshot, was_signalled: bool) -> io::Result<Effects> {
    let input = input.finish()?;
    if input
        .as_ref()
        .is_some_and(|input| input.pieces[0].len() > MOST_BYTES)
    {
        return Err(too_large("it read"));
    }
    // A server that ran until it was stopped has seen other commands write their files.
    let files = if was_signalled {
        Vec::new()
    } else {
        before.changes()?
    };
    Ok(Effects {
        input,
        files,
        waits: was_signalled,
    })
}
