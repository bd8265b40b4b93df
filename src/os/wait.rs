//! Waits until one of several descriptors is ready.
//!
//! On macOS `poll` is unreliable for FIFOs and terminals, so `select` is used there.

use std::os::fd::{AsRawFd, BorrowedFd};
use std::time::Duration;

use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::select::{FD_SETSIZE, FdSet, select};
use nix::sys::time::{TimeVal, TimeValLike};

/// `select` refuses some longer times.
const LONGEST_SELECT: Duration = Duration::from_secs(24 * 3600);

pub(crate) struct Watch<'a> {
    descriptor: BorrowedFd<'a>,
    writes: bool,
    /// Set by [`wait`]. An end of file or an error counts as ready.
    pub is_ready: bool,
}

impl<'a> Watch<'a> {
    pub(crate) fn read(descriptor: BorrowedFd<'a>) -> Self {
        Self {
            descriptor,
            writes: false,
            is_ready: false,
        }
    }

    pub(crate) fn write(descriptor: BorrowedFd<'a>) -> Self {
        Self {
            writes: true,
            ..Self::read(descriptor)
        }
    }
}

/// Returns whether something is ready. A signal can end the wait before the timeout.
pub(crate) fn wait(watches: &mut [Watch], timeout: Option<Duration>) -> bool {
    let fits_select = |watch: &Watch| (watch.descriptor.as_raw_fd() as usize) < FD_SETSIZE;
    if cfg!(target_os = "macos") && watches.iter().all(fits_select) {
        with_select(watches, timeout);
    } else {
        with_poll(watches, timeout);
    }
    watches.iter().any(|watch| watch.is_ready)
}

fn with_poll(watches: &mut [Watch], timeout: Option<Duration>) {
    let mut polled = Vec::with_capacity(watches.len());
    for watch in watches.iter() {
        let events = if watch.writes {
            PollFlags::POLLOUT
        } else {
            PollFlags::POLLIN
        };
        polled.push(PollFd::new(watch.descriptor, events));
    }
    let timeout = timeout.map_or(PollTimeout::NONE, |time| {
        PollTimeout::try_from(time.as_micros().div_ceil(1000)).unwrap_or(PollTimeout::MAX)
    });
    let _ = poll(&mut polled, timeout);
    for (watch, result) in watches.iter_mut().zip(polled) {
        watch.is_ready = result.any() != Some(false);
    }
}

fn with_select(watches: &mut [Watch], timeout: Option<Duration>) {
    let mut readers = FdSet::new();
    let mut writers = FdSet::new();
    for watch in watches.iter() {
        let set = if watch.writes {
            &mut writers
        } else {
            &mut readers
        };
        set.insert(watch.descriptor);
    }
    let mut timeout =
        timeout.map(|time| TimeVal::microseconds(time.min(LONGEST_SELECT).as_micros() as i64));
    let has_results = select(None, &mut readers, &mut writers, None, &mut timeout).is_ok();
    for watch in watches {
        let set = if watch.writes { &writers } else { &readers };
        watch.is_ready = has_results && set.contains(watch.descriptor);
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;
    use std::os::fd::AsFd;

    use super::*;

    #[test]
    fn poll_and_select_agree() {
        let (silent, _silent_writer) = std::io::pipe().unwrap();
        let (filled, mut writer) = std::io::pipe().unwrap();
        writer.write_all(b"x").unwrap();
        for wait in [with_poll, with_select] {
            let mut watches = [
                Watch::read(silent.as_fd()),
                Watch::read(filled.as_fd()),
                Watch::write(writer.as_fd()),
            ];
            wait(&mut watches, None);
            assert_eq!(watches.map(|watch| watch.is_ready), [false, true, true]);

            let mut watches = [Watch::read(silent.as_fd())];
            wait(&mut watches, Some(Duration::from_millis(1)));
            assert!(!watches[0].is_ready);
        }
    }
}
