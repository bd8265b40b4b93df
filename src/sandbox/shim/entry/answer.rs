//! Answers a call by a mock's rules.

use std::fs::OpenOptions;
use std::io::{self, Seek, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use super::table::Table;
use super::{Shim, drain};
use crate::sandbox::Policy;
use crate::sandbox::shim::log::CallOutcome;
use crate::sandbox::shim::tee;
use crate::syntax::words;

pub fn answer(shim: &Shim, file: &Path) -> io::Result<u8> {
    let table = Table::open(file)?;
    let patterns = &table.patterns;
    let matches = |pattern: &Vec<_>| words::matches(pattern, &shim.call.arguments);
    let Some(first) = patterns.iter().position(matches) else {
        return shim.refuse(
            &CallOutcome::Unmatched,
            "is mocked, but no rule matches this call",
        );
    };
    let sequence: Vec<_> = (first..patterns.len())
        .filter(|index| patterns[*index] == patterns[first])
        .collect();
    let mut turn = 0;
    if sequence.len() > 1 {
        turn = take_turn(&file.with_added_extension(first.to_string()))?;
    }
    shim.log(&CallOutcome::Seen)?;
    let rule = table.rule(sequence[turn.min(sequence.len() - 1)])?;
    drain::start(shim.root);
    let workdir = Policy::load(shim.root)?.workdir;
    for (stream, bytes) in rule.writes(workdir.as_os_str().as_bytes()) {
        // As in `mock | head -1`, a reader may leave early.
        let _ = tee::pass_on(stream, &bytes);
    }
    Ok(rule.status)
}

/// Counts from 0. An append is atomic, and leaves this descriptor just after its own byte.
fn take_turn(counter: &Path) -> io::Result<usize> {
    let mut file = OpenOptions::new().append(true).create(true).open(counter)?;
    file.write_all(b".")?;
    Ok(file.stream_position()? as usize - 1)
}
