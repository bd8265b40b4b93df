//! Runs the real command, and logs what it did: its output, the input that it read, and its files.

use std::io;
use std::time::SystemTime;

use super::Shim;
use super::files::{Observer, Reach};
use super::offline::Misses;
use crate::mock::{Stream, Transcript};
use crate::os::birth::birth;
use crate::sandbox::Policy;
use crate::sandbox::shim::log::{self, CallOutcome, Fault};
use crate::sandbox::shim::tee::{self, InputWatch, Purpose};

/// Set for what a recorded command starts, because a replay makes none of those calls.
const RECORDING_MARK: &str = "__SHIMDOC_RECORDING";
/// The limit for one call's input, and for its files together.
pub(crate) const MOST_BYTES: usize = 16 << 20;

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
    let reach = Reach::of(&policy.scene, &shim.call.arguments);
    let log = shim.root.join(log::FILE_NAME);
    let started = birth(&log, &log.metadata()?);
    let since = started.unwrap_or_else(SystemTime::now);
    let mut transcript = Transcript {
        variables: super::secret_variables().collect(),
        directory: reach.directory.clone().into(),
        named: reach.named_paths(),
        random_names: started
            .map(|since| reach.random_names(since))
            .unwrap_or_default(),
        ..Transcript::default()
    };
    let observer = Observer::start(&reach, shim.root);
    let input = InputWatch::start(&mut command, MOST_BYTES)?;
    let misses = policy.has_private_network.then(Misses::so_far);
    let record = || {
        let run = tee::run(command, Purpose::Recording)?;
        transcript.status = run.status;
        transcript.output = run.output;
        transcript.waits = run.was_signalled;
        let observed = observe_input(input, &mut transcript)
            .and_then(|()| observer.finish(&mut transcript, since));
        let _ = tee::pass_on(Stream::Stdout, &run.held_back);
        if let Some(misses) = misses.filter(|_| !transcript.waits) {
            transcript.may_lack_network = misses.judge(Misses::so_far(), transcript.status)?;
        }
        observed
    };
    if let Err(cause) = record() {
        let cause = cause.to_string();
        return shim.fail(Fault::Record { cause });
    }
    let status = transcript.status;
    shim.log_secrets()?;
    shim.log(&CallOutcome::Recorded(Box::new(transcript)))?;
    Ok(status)
}

fn observe_input(input: InputWatch, transcript: &mut Transcript) -> io::Result<()> {
    let is_private = input.is_private_file();
    transcript.input = input.finish()?;
    if let Some(input) = &transcript.input {
        if input.text.len() > MOST_BYTES {
            return Err(too_large("it read"));
        }
        transcript
            .private_texts
            .extend(is_private.then(|| input.text.clone()));
    }
    Ok(())
}
