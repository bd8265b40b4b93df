//! Hands the shim's signals to the command that it runs, so that `kill $!` stops that.

#![allow(unsafe_code)]

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering};

use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, sigaction};

const FORWARDED: [Signal; 7] = [
    Signal::SIGHUP,
    Signal::SIGINT,
    Signal::SIGQUIT,
    Signal::SIGTERM,
    Signal::SIGUSR1,
    Signal::SIGUSR2,
    Signal::SIGALRM,
];

static CHILD: AtomicI32 = AtomicI32::new(0);
static HAS_FORWARDED: AtomicBool = AtomicBool::new(false);

extern "C" fn forward(signal: libc::c_int) {
    let child = CHILD.load(Ordering::Relaxed);
    if child > 0 {
        HAS_FORWARDED.store(true, Ordering::Relaxed);
        // SAFETY: `kill` is async-signal-safe, and takes no pointers.
        unsafe { libc::kill(child, signal) };
    }
}

/// Keeps the signals that would be handed on from ending this process.
pub(crate) fn hold() -> io::Result<SigSet> {
    let signals = SigSet::from_iter(FORWARDED);
    signals.thread_block()?;
    Ok(signals)
}

/// Holds the signals back until there is a child to give them to. The child starts with none held.
pub(crate) fn prepare(command: &mut Command) -> io::Result<()> {
    hold()?;
    let in_child = || {
        // SIGKILL cannot be handed on.
        #[cfg(target_os = "linux")]
        nix::sys::prctl::set_pdeathsig(Signal::SIGKILL)?;
        Ok(SigSet::empty().thread_set_mask()?)
    };
    // SAFETY: the closure makes only system calls, and allocates nothing.
    unsafe { command.pre_exec(in_child) };
    Ok(())
}

pub(crate) fn forward_to(child: &Child) -> io::Result<()> {
    CHILD.store(child.id() as i32, Ordering::Relaxed);
    let action = SigAction::new(
        SigHandler::Handler(forward),
        SaFlags::SA_RESTART,
        SigSet::empty(),
    );
    for signal in FORWARDED {
        // SAFETY: the handler only uses atomics and calls `kill`.
        unsafe { sigaction(signal, &action) }?;
    }
    Ok(SigSet::from_iter(FORWARDED).thread_unblock()?)
}

pub(crate) fn has_forwarded() -> bool {
    HAS_FORWARDED.load(Ordering::Relaxed)
}

/// Once the child is reaped, its number may become another process's.
pub(crate) fn stop_forwarding() {
    CHILD.store(0, Ordering::Relaxed);
}
