//! Takes the runner's own traces out of a command's output.

use bstr::ByteSlice;

use super::dialect::CUSHION;

/// How the runner's lines start.
const OWN_LINE_STARTS: [&str; 5] = [
    "{ __shimdoc",
    "{ case __shimdoc",
    "{ ! case __shimdoc",
    "case __shimdoc",
    "! case __shimdoc",
];

/// Removes the runner's lines, which `set -v` echoes.
pub(super) fn remove_own_lines(output: &mut Vec<u8>) {
    if !output.contains_str(" __shimdoc") {
        return;
    }
    let mut kept = Vec::new();
    for line in output.lines_with_terminator() {
        let (text, own) = line.split_at(own_line_start(line).unwrap_or(line.len()));
        kept.extend(text.strip_suffix(&CUSHION).unwrap_or(text));
        if own.ends_with(b"}&>/dev/null\n") {
            // The separator before bash's status line.
            kept.pop_if(|byte| *byte == b'\n');
        }
    }
    *output = kept;
}

/// Where the runner's text starts in `line`. Output without a line break may stand before it.
fn own_line_start(line: &[u8]) -> Option<usize> {
    let ends = [">/dev/null\n", ">/dev/null 2>&1\n", " in esac\n"];
    if !ends.iter().any(|end| line.ends_with_str(end)) {
        return None;
    }
    let starts = OWN_LINE_STARTS.iter().filter_map(|start| line.find(start));
    starts.min()
}

/// Words a syntax error that `eval` found as the prompt would have: without `eval: line 9:` and the
/// echoed source.
pub(super) fn without_eval_marks(output: &[u8]) -> Vec<u8> {
    let mut plain = Vec::new();
    for line in output.lines_with_terminator() {
        let Some((shell, mut message)) = line.split_once_str(": eval: ") else {
            plain.extend(line);
            continue;
        };
        if message.starts_with(b"line ")
            && let Some((_, rest)) = message.split_once_str(": ")
        {
            message = rest;
        }
        if !message.starts_with(b"`") {
            plain.extend(bstr::concat([shell, b": ", message]));
        }
    }
    plain
}

/// Drops the `[1] 4242` that a fully interactive bash prints for each new job.
pub(super) fn without_job_notices(output: &[u8]) -> Vec<u8> {
    let is_number = |text: &[u8]| !text.is_empty() && text.iter().all(u8::is_ascii_digit);
    let is_notice = |line: &[u8]| {
        let parts = line
            .strip_prefix(b"[")
            .and_then(|rest| rest.split_once_str("] "));
        parts.is_some_and(|(job, pid)| is_number(job) && is_number(pid.trim_ascii_end()))
    };
    bstr::concat(
        output
            .lines_with_terminator()
            .filter(|line| !is_notice(line)),
    )
}

/// Drops the word that a fully interactive bash prints for the command `exit`.
pub(super) fn remove_farewell(output: &mut Vec<u8>) {
    if let Some(rest) = output.strip_suffix(b"exit\n") {
        output.truncate(rest.len());
    }
}
