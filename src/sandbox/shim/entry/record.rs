//! Runs the real command, and logs what it did.

use std::io;

use super::Shim;
use crate::mock::redact;
use crate::sandbox::Policy;
use crate::sandbox::shim::log::CallOutcome;
use crate::sandbox::shim::tee;

/// Set for what a recorded command starts, because a replay makes none of those calls.
const RECORDING_MARK: &str = "__SHIMDOC_RECORDING";

pub fn record(shim: &Shim) -> io::Result<u8> {
    if Policy::load(shim.root)?.denied.contains(&shim.call.name) {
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
    let mut transcript = tee::run(command)?;
    transcript.secrets = redact::secrets(std::env::vars_os());
    let status = transcript.status;
    shim.log(&CallOutcome::Recorded(transcript))?;
    Ok(status)
}
