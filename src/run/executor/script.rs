//! Ways to run more than one command, built on [`Executor::run`]: a script, and retries.

use std::borrow::Borrow;
use std::time::{Duration, Instant};

use super::Executor;
use crate::diagnostic::limits::OUTPUT_BYTES;
use crate::plan::Options;
use crate::run::failure::Failure;
use crate::run::outcome::StepOutcome;
use crate::shell::{CommandRequest, InterruptTest, Redirect, after_earlier};
use crate::syntax::script::Command;

const FIRST_PAUSE: Duration = Duration::from_millis(20);
const LONGEST_PAUSE: Duration = Duration::from_millis(250);

pub(in crate::run) struct Script<'a, C> {
    pub(in crate::run) commands: &'a [C],
    pub(in crate::run) redirect: Redirect,
    /// For each command.
    pub(in crate::run) timeout: Duration,
    pub(in crate::run) stops_at_failure: bool,
    /// Says from the whole output so far when the last command gets a Ctrl-C.
    pub(in crate::run) interrupt: Option<InterruptTest<'a>>,
}

pub(in crate::run) struct ScriptOutcome {
    /// That of the last command that ran, with the output of all.
    pub(in crate::run) outcome: StepOutcome,
    /// Where the output of each command that ran ends.
    pub(in crate::run) ends: Vec<usize>,
}

pub(in crate::run) fn run_script<C: Borrow<Command>>(
    mut script: Script<C>,
    executor: &mut Executor,
) -> ScriptOutcome {
    let mut whole = StepOutcome {
        status: Some(0),
        ..StepOutcome::default()
    };
    let mut ends = Vec::new();
    for (index, command) in script.commands.iter().enumerate() {
        let mut request =
            CommandRequest::new(command.borrow(), script.timeout).with_redirect(script.redirect);
        request.stops_at_failure = script.stops_at_failure;
        let mut outcome = match &mut script.interrupt {
            Some(is_due) if index + 1 == script.commands.len() => {
                executor.run(request, Some(&mut after_earlier(&whole.output, is_due)))
            }
            _ => executor.run(request, None),
        };
        outcome.put_first(whole.output);
        whole.other_output.append(&mut outcome.other_output);
        outcome.other_output = whole.other_output;
        whole = outcome;
        ends.push(whole.output.len());
        if whole.output.len() > OUTPUT_BYTES && whole.failures.is_empty() {
            whole.failures.push(Failure::OutputLimit);
        }
        if !whole.failures.is_empty() || script.stops_at_failure && whole.status != Some(0) {
            break;
        }
    }
    ScriptOutcome {
        outcome: whole,
        ends,
    }
}

/// Tries again while `retry=` lasts, but never after a violation or a timeout.
pub(in crate::run) fn retried(
    options: &Options,
    executor: &mut Executor,
    mut attempt: impl FnMut(&mut Executor) -> StepOutcome,
) -> StepOutcome {
    let started = Instant::now();
    let mut pause = FIRST_PAUSE;
    loop {
        let mut outcome = attempt(executor);
        let left = options
            .retry
            .unwrap_or_default()
            .saturating_sub(started.elapsed());
        if outcome.failures.is_empty() || left.is_zero() || !outcome.ran_normally() {
            return outcome;
        }
        if let Err(end) = executor.shell().pause(pause.min(left)) {
            outcome.failures.push(Failure::of_end(end, options.timeout));
            return outcome;
        }
        pause = (pause * 2).min(LONGEST_PAUSE);
    }
}
