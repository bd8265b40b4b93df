//! Copies one buffer at a time into the command's pipe with `tee(2)`, which consumes nothing. The
//! real input is consumed only as far as the command has read the copy.
#![allow(unsafe_code)]

use std::io::Read;
use std::os::fd::{AsFd, AsRawFd};

use nix::errno::Errno;
use nix::fcntl::{FcntlArg, fcntl};

use super::relay::{Ends, Relayed, is_ready};
use crate::os::wait::Watch;

/// A container may refuse the call.
pub(super) fn is_possible() -> bool {
    // SAFETY: `tee` takes no pointers, and with a length of 0 it looks at no descriptor.
    let result = Errno::result(unsafe { libc::tee(-1, -1, 0, 0) });
    !matches!(result, Err(Errno::ENOSYS | Errno::EPERM))
}

pub(super) fn fill(ends: Ends) -> Relayed {
    let Ends {
        ref input,
        mut reader,
        writer,
        ref ended,
        limit,
    } = ends;
    // With room for one buffer, the pipe is writable only when it is empty.
    fcntl(&writer, FcntlArg::F_SETPIPE_SZ(1))?;
    let mut kept = Vec::new();
    let mut consume = |count: usize| {
        kept.truncate(limit + 1);
        input.take(count as u64).read_to_end(&mut kept)
    };
    let mut is_whole = false;
    while is_ready(Watch::read(input.as_fd()), ended) {
        // SAFETY: `tee` takes no pointers, and both descriptors are open.
        let copied = unsafe {
            libc::tee(
                input.as_raw_fd(),
                writer.as_raw_fd(),
                1 << 16,
                libc::SPLICE_F_NONBLOCK,
            )
        };
        let copied = match Errno::result(copied) {
            Err(Errno::EAGAIN) => continue,
            result => result? as usize,
        };
        if copied == 0 {
            is_whole = true;
            break;
        }
        if !is_ready(Watch::write(writer.as_fd()), ended) {
            drop(writer);
            let unread = reader.read_to_end(&mut Vec::new())?;
            consume(copied - unread)?;
            break;
        }
        consume(copied)?;
    }
    Ok((kept, is_whole))
}
