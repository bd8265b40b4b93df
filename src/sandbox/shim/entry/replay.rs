//! Checks a call's input against that of the recorded call.

use std::io::{self, IsTerminal, Read};

use bstr::ByteSlice;

use super::record::MOST_BYTES;
use crate::mock::effects::Input;
use crate::mock::text::Text;
use crate::sandbox::shim::log::Fault;
use crate::sandbox::shim::tee;
use crate::syntax::wildcard;
use crate::syntax::words::ELLIPSIS;

/// How much the secrets and paths in an input may add to its recorded length.
const GAP_BYTES: usize = 64 << 10;

pub(crate) fn check_input(expected: &Input<Text>) -> Result<(), Fault> {
    let pieces = expected.text.around_unknown(|_| None);
    // What cannot be read is no input, and differs.
    let actual = read_input(&pieces, expected.is_whole).unwrap_or_default();
    if wildcard::matches(&pieces, &actual) {
        Ok(())
    } else {
        Err(first_difference(&pieces, &actual))
    }
}

/// Reads no further than the recorded call did, because the rest may be a loop's.
fn read_input(pieces: &[Vec<u8>], is_whole: bool) -> io::Result<Vec<u8>> {
    let input = tee::standard_input()?;
    let mut bytes = Vec::new();
    if input.is_terminal() {
        return Ok(bytes);
    }
    let shortest: usize = pieces.iter().map(Vec::len).sum();
    let wanted = if is_whole { MOST_BYTES + 1 } else { shortest };
    (&input).take(wanted as u64).read_to_end(&mut bytes)?;
    if !is_whole && pieces.len() > 1 {
        while bytes.len() < shortest + GAP_BYTES && !wildcard::matches(pieces, &bytes) {
            if (&input).take(1).read_to_end(&mut bytes)? == 0 {
                break;
            }
        }
    }
    Ok(bytes)
}

fn first_difference(pieces: &[Vec<u8>], actual: &[u8]) -> Fault {
    let dotted = pieces.join(ELLIPSIS.as_bytes());
    let mut recorded = dotted.lines_with_terminator().peekable();
    let mut lines = actual.lines_with_terminator().peekable();
    let mut same = 0;
    while let (Some(one), Some(other)) = (recorded.peek(), lines.peek())
        && wildcard::matches(&wildcard::split(one, ELLIPSIS.as_bytes()), other)
    {
        recorded.next();
        lines.next();
        same += 1;
    }
    let shown = |line: &[u8]| {
        line.trim_end_with(|last| last == '\n')
            .to_str_lossy()
            .into_owned()
    };
    Fault::Input {
        line: same + 1,
        recorded: recorded.next().map(shown),
        actual: lines.next().map(shown),
    }
}
