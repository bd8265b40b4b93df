//! SIGINT, SIGTERM, SIGHUP and SIGQUIT as descriptors that every thread can wait on.
#![allow(unsafe_code)]

use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicI32, AtomicUsize, Ordering};
use std::time::Duration;

use nix::errno::Errno;
use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, sigaction};

use super::wait::{Watch, wait};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Interrupt {
    /// The first signal stops the documents.
    Stop,
    /// The second stops their teardown too.
    Abort,
}

/// Nothing reads it, so it stays readable once its signal has come.
struct Flag {
    reader: PipeReader,
    writer: PipeWriter,
}

impl Flag {
    fn new() -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;
        Ok(Self { reader, writer })
    }
}

/// One for each [`Interrupt`].
static FLAGS: OnceLock<[Flag; 2]> = OnceLock::new();
static COUNT: AtomicUsize = AtomicUsize::new(0);
static FIRST_SIGNAL: AtomicI32 = AtomicI32::new(0);

extern "C" fn note(signal: i32) {
    let errno = Errno::last();
    let _ = FIRST_SIGNAL.compare_exchange(0, signal, Ordering::SeqCst, Ordering::SeqCst);
    let earlier = COUNT.fetch_add(1, Ordering::SeqCst);
    if let Some(flag) = FLAGS.get().and_then(|flags| flags.get(earlier)) {
        let _ = nix::unistd::write(&flag.writer, b"!");
    }
    errno.set();
}

/// From now on these signals no longer end the process.
pub(crate) fn listen() -> io::Result<()> {
    if FLAGS.set([Flag::new()?, Flag::new()?]).is_err() {
        return Ok(());
    }
    let action = SigAction::new(
        SigHandler::Handler(note),
        SaFlags::SA_RESTART,
        SigSet::empty(),
    );
    // SAFETY: the handler uses only atomics and write(2), which are safe in a signal handler.
    unsafe {
        sigaction(Signal::SIGINT, &action)?;
        sigaction(Signal::SIGTERM, &action)?;
        handle_unless_ignored(Signal::SIGHUP, &action)?;
        handle_unless_ignored(Signal::SIGQUIT, &action)
    }
}

/// Sets a handler, but leaves a signal ignored if `nohup` or `&` chose that.
///
/// # Safety
/// The action's handler must be safe to run at any moment.
pub(super) unsafe fn handle_unless_ignored(signal: Signal, action: &SigAction) -> io::Result<()> {
    // SAFETY: the caller vouches for the new action, and the old one has no handler.
    unsafe {
        let old = sigaction(signal, action)?;
        if matches!(old.handler(), SigHandler::SigIgn) {
            sigaction(signal, &old)?;
        }
    }
    Ok(())
}

/// The first signal, if one came.
pub(crate) fn signal() -> Option<i32> {
    Some(FIRST_SIGNAL.load(Ordering::SeqCst)).filter(|signal| *signal != 0)
}

pub(crate) fn happened() -> bool {
    signal().is_some()
}

/// Readable from the moment of that interrupt. Nothing, before [`listen`].
pub(crate) fn descriptor(interrupt: Interrupt) -> Option<BorrowedFd<'static>> {
    let flag = &FLAGS.get()?[interrupt as usize];
    Some(flag.reader.as_fd())
}

/// Returns false if a signal cut the pause short.
pub(crate) fn pause(duration: Duration) -> bool {
    let mut watches = Vec::from_iter(descriptor(Interrupt::Stop).map(Watch::read));
    wait(&mut watches, Some(duration));
    !happened()
}

/// Waits until `input` can be read. Returns false if a signal came first.
pub(crate) fn wait_for(input: BorrowedFd) -> bool {
    let mut watches = vec![Watch::read(input)];
    watches.extend(descriptor(Interrupt::Stop).map(Watch::read));
    while !wait(&mut watches, None) {}
    !happened()
}
