//! Answers a call by a mock's rules: runs the rule's script, replays its effects, and prints its
//! output.

use std::fs::{File, OpenOptions};
use std::io::{self, Seek, Write};
use std::os::unix::ffi::OsStringExt;
use std::path::Path;
use std::process::Command;

use bstr::ByteSlice;

use super::files::{Reach, Replay};
use super::scripts::STORED;
use super::table::Table;
use super::{Shim, drain, replay};
use crate::mock::Rule;
use crate::mock::dots::has_own_variable;
use crate::os::forward;
use crate::sandbox::Policy;
use crate::sandbox::shim::log::{CallOutcome, Fault, RuleId};
use crate::sandbox::shim::{rule_script, tee};
use crate::syntax::words;

/// Counts the rules' scripts that a call was made within.
const DEPTH: &str = "__SHIMDOC_SCRIPT_DEPTH";
const DEEPEST: u32 = 20;
/// How many of a failed script's last lines a report shows.
const SHOWN_LINES: usize = 5;

pub(crate) fn answer(shim: &Shim, file: &Path) -> io::Result<u8> {
    let table = Table::open(file)?;
    let Some(index) = choose(&table, file, &shim.call.arguments)? else {
        return match &table.index.header.below {
            Some(below) => shim.play(below),
            None => shim.refuse(
                &CallOutcome::Unmatched,
                "is mocked, but no rule matches this call",
            ),
        };
    };
    let (header, rule) = table.into_rule(index)?;
    let id = RuleId {
        mock: header.number,
        index,
    };
    if has_own_variable(&rule.effects.dots) {
        shim.log_secrets()?;
    }
    shim.log(&CallOutcome::Answered(id))?;
    if rule.script.is_some()
        && let Some(status) = run_script(shim, &rule, id)?
    {
        return Ok(status);
    }
    let policy = Policy::load(shim.root)?;
    let effects = &rule.effects;
    // Only files need the paths in the arguments.
    let named = if effects.changes.is_empty() {
        &[][..]
    } else {
        &shim.call.arguments
    };
    let replay = Replay {
        reach: Reach::of(&policy.scene, named),
        captures: words::captures(&rule.arguments, &shim.call.arguments).unwrap_or_default(),
        store: shim.root.join(STORED),
    };
    let checked = effects.input.as_ref().map_or(Ok(()), replay::check_input);
    if let Err(fault) = checked.and_then(|()| replay.apply(&effects.changes)) {
        return shim.fail(fault);
    }
    drain::start(shim.root);
    if effects.waits {
        // The output may be the caller's cue to send one.
        forward::signals().thread_block()?;
    }
    for (stream, text) in &rule.output {
        // As in `mock | head -1`, a reader may leave early.
        let _ = tee::pass_on(*stream, &replay.filled(text));
    }
    if effects.waits {
        forward::signals().wait()?;
    }
    Ok(rule.status)
}

/// The first rule that matches. Rules with the same words answer in turn, and the last of them
/// repeats.
fn choose(table: &Table, file: &Path, arguments: &[Vec<u8>]) -> io::Result<Option<usize>> {
    let patterns = &table.index.patterns;
    let Some(first) = patterns
        .iter()
        .position(|pattern| words::matches(pattern, arguments))
    else {
        return Ok(None);
    };
    let sequence: Vec<_> = (first..patterns.len())
        .filter(|index| patterns[*index] == patterns[first])
        .collect();
    if sequence.len() == 1 {
        return Ok(Some(first));
    }
    let turn = take_turn(&file.with_added_extension(first.to_string()))?;
    Ok(Some(sequence[turn.min(sequence.len() - 1)]))
}

/// Counts from 0. An append is atomic, and leaves this descriptor just after its own byte.
fn take_turn(counter: &Path) -> io::Result<usize> {
    let mut file = OpenOptions::new().append(true).create(true).open(counter)?;
    file.write_all(b".")?;
    Ok(file.stream_position()? as usize - 1)
}

/// Returns the call's status if the rule must not answer.
fn run_script(shim: &Shim, rule: &Rule, id: RuleId) -> io::Result<Option<u8>> {
    let depth = std::env::var(DEPTH)
        .ok()
        .and_then(|depth| depth.parse().ok());
    let depth: u32 = depth.unwrap_or(0);
    if depth >= DEEPEST {
        return shim.fail(Fault::Recursion).map(Some);
    }
    let script = rule_script(shim.root, id.mock, id.index);
    // By this lock the runner sees that a check is still under way.
    let held = File::open(&script)?;
    held.lock_shared()?;
    let mut command = Command::new(script);
    let matched = words::captures(&rule.arguments, &shim.call.arguments).unwrap_or_default();
    command.args(matched.into_iter().map(std::ffi::OsString::from_vec));
    command.env(DEPTH, (depth + 1).to_string());
    let run = tee::run(command, tee::Purpose::Script)?;
    // As under `timeout`, the caller may end the call. That says nothing about the script.
    if run.was_signalled {
        return Ok(Some(run.status));
    }
    if run.status == 0 {
        return Ok(None);
    }
    let output: Vec<_> = run
        .output
        .into_iter()
        .flat_map(|(_, bytes)| bytes)
        .collect();
    let mut lines = Vec::from_iter(output.lines().rev().take(SHOWN_LINES));
    lines.reverse();
    let fault = Fault::Script {
        rule: id,
        status: run.status,
        output: Vec::from_iter(lines.iter().map(|line| line.to_str_lossy().into_owned())),
    };
    shim.fail(fault).map(Some)
}
