//! Hands this process's signals to the one command that it runs, so that `kill $!` stops that.
#![allow(unsafe_code)]

use std::io;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering};

use nix::errno::Errno;
use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, kill, killpg, sigaction};
use nix::unistd::{Pid, getsid};

use super::interrupt;

const FORWARDED: [Signal; 7] = [
    Signal::SIGHUP,
    Signal::SIGINT,
    Signal::SIGQUIT,
    Signal::SIGTERM,
    Signal::SIGUSR1,
    Signal::SIGUSR2,
    Signal::SIGALRM,
];

/// The command's id while it runs, and otherwise 0.
static CHILD: AtomicI32 = AtomicI32::new(0);
/// A signal that came while there was no command to give it to.
static PENDING: AtomicI32 = AtomicI32::new(0);
static WAS_SIGNALLED: AtomicBool = AtomicBool::new(false);

pub(crate) fn signals() -> SigSet {
    SigSet::from_iter(FORWARDED)
}

/// Call it before the command starts. A signal that is ignored stays so, for that to inherit.
pub(crate) fn start() -> io::Result<()> {
    for signal in FORWARDED {
        // SAFETY: the handler uses only atomics and kill(2), which are safe in a handler.
        unsafe { interrupt::handle_unless_ignored(signal, &action()) }?;
    }
    Ok(())
}

/// Lets the command start with no signal blocked, and end with this process where the system can:
/// SIGKILL cannot be handed on.
pub(crate) fn tie(command: &mut Command) {
    let in_child = || {
        #[cfg(target_os = "linux")]
        nix::sys::prctl::set_pdeathsig(Signal::SIGKILL)?;
        Ok(SigSet::empty().thread_set_mask()?)
    };
    // SAFETY: the closure makes only system calls, and allocates nothing.
    unsafe { command.pre_exec(in_child) };
}

pub(crate) fn to(child: Pid) {
    CHILD.store(child.as_raw(), Ordering::SeqCst);
    if let Ok(signal) = Signal::try_from(PENDING.swap(0, Ordering::SeqCst)) {
        WAS_SIGNALLED.store(true, Ordering::SeqCst);
        let is_key = matches!(signal, Signal::SIGINT | Signal::SIGQUIT);
        let _ = match is_key && getsid(Some(child)) == Ok(child) {
            true => killpg(child, signal),
            false => kill(child, signal),
        };
    }
}

/// Also hands on the signals that are ignored or blocked here, since the command may want them.
pub(crate) fn include_ignored() -> io::Result<()> {
    for signal in FORWARDED {
        // SAFETY: as in `start`.
        unsafe { sigaction(signal, &action()) }?;
    }
    Ok(signals().thread_unblock()?)
}

/// Once the command is reaped, its id may become another process's.
pub(crate) fn stop() {
    CHILD.store(0, Ordering::SeqCst);
}

pub(crate) fn was_signalled() -> bool {
    WAS_SIGNALLED.load(Ordering::SeqCst)
}

fn action() -> SigAction {
    let flags = SaFlags::SA_RESTART | SaFlags::SA_SIGINFO;
    SigAction::new(SigHandler::SigAction(hand_on), flags, SigSet::empty())
}

extern "C" fn hand_on(signal: i32, info: *mut libc::siginfo_t, _: *mut libc::c_void) {
    let child = CHILD.load(Ordering::SeqCst);
    if child == 0 {
        return PENDING.store(signal, Ordering::SeqCst);
    }
    WAS_SIGNALLED.store(true, Ordering::SeqCst);
    // SAFETY: with SA_SIGINFO the kernel passes a valid pointer.
    let sender = unsafe { (*info).si_pid() };
    // A key on the terminal signals the whole group, so the command has that signal already.
    let is_from_keyboard = sender == 0 && matches!(signal, libc::SIGINT | libc::SIGQUIT);
    let errno = Errno::last();
    // SAFETY: the calls take only numbers.
    unsafe {
        if !is_from_keyboard {
            libc::kill(child, signal);
        } else if libc::getsid(child) == child {
            // But not one that has left the terminal.
            libc::kill(-child, signal);
        }
    }
    errno.set();
}
