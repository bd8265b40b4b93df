//! SIGINT, SIGTERM, SIGHUP and SIGQUIT as descriptors that every thread can poll.
#![allow(unsafe_code)]

use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicI32, AtomicUsize, Ordering};
use std::time::Duration;

use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, sigaction};

/// The first signal stops the documents, and the second stops their teardown too.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Level {
    First,
    Second,
}

/// One pipe for each level. Nothing reads them, so each stays readable.
static PIPES: OnceLock<[(PipeReader, PipeWriter); 2]> = OnceLock::new();
static COUNT: AtomicUsize = AtomicUsize::new(0);
static SIGNAL: AtomicI32 = AtomicI32::new(0);

extern "C" fn note(signal: i32) {
    let errno = Errno::last();
    let _ = SIGNAL.compare_exchange(0, signal, Ordering::SeqCst, Ordering::SeqCst);
    if let Some((_, pipe)) = PIPES
        .get()
        .and_then(|pipes| pipes.get(COUNT.fetch_add(1, Ordering::SeqCst)))
    {
        let _ = nix::unistd::write(pipe, b"!");
    }
    errno.set();
}

pub fn listen() -> io::Result<()> {
    if PIPES.set([io::pipe()?, io::pipe()?]).is_err() {
        return Ok(());
    }
    let action = SigAction::new(
        SigHandler::Handler(note),
        SaFlags::SA_RESTART,
        SigSet::empty(),
    );
    for signal in [
        Signal::SIGINT,
        Signal::SIGTERM,
        Signal::SIGHUP,
        Signal::SIGQUIT,
    ] {
        // SAFETY: the handler uses only atomics and write(2), which are safe in a signal handler.
        let old = unsafe { sigaction(signal, &action) }?;
        let may_stay_ignored = matches!(signal, Signal::SIGHUP | Signal::SIGQUIT);
        if may_stay_ignored && matches!(old.handler(), SigHandler::SigIgn) {
            // SAFETY: this puts back the disposition that `nohup` or `&` chose, which has no handler.
            unsafe { sigaction(signal, &old) }?;
        }
    }
    Ok(())
}

/// The first signal, if one came.
pub fn signal() -> Option<i32> {
    Some(SIGNAL.load(Ordering::SeqCst)).filter(|signal| *signal != 0)
}

/// The exit status that the first signal calls for, if one came.
pub fn status() -> Option<u8> {
    u8::try_from(SIGNAL.load(Ordering::SeqCst))
        .ok()
        .filter(|signal| *signal != 0)
        .map(|signal| 128 + signal)
}

pub fn happened() -> bool {
    status().is_some()
}

pub fn descriptor(level: Level) -> Option<BorrowedFd<'static>> {
    PIPES.get().map(|pipes| pipes[level as usize].0.as_fd())
}

/// Returns false if a signal cut the pause short.
pub fn pause(duration: Duration) -> bool {
    let mut watched: Vec<_> = descriptor(Level::First)
        .map(|it| PollFd::new(it, PollFlags::POLLIN))
        .into_iter()
        .collect();
    let _ = poll(
        &mut watched,
        PollTimeout::try_from(duration).unwrap_or(PollTimeout::MAX),
    );
    !happened()
}

/// Waits until `input` can be read. Returns false if a signal came first.
pub fn wait_for(input: BorrowedFd) -> bool {
    let watched = [input].into_iter().chain(descriptor(Level::First));
    let mut watched: Vec<_> = watched
        .map(|it| PollFd::new(it, PollFlags::POLLIN))
        .collect();
    while poll(&mut watched, PollTimeout::NONE) == Err(Errno::EINTR) {}
    !happened()
}
