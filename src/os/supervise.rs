//! Runs one command as if shimdoc were not there, and leaves nothing of it behind.
//!
//! The command shares our terminal and process group. That sets it apart from a `Session`.
#![allow(unsafe_code)]

use std::io;
use std::process::Command;
use std::sync::atomic::{AtomicI32, Ordering};

use nix::errno::Errno;
use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal};
use nix::sys::wait::waitpid;
use nix::unistd::{Pid, getpid};

use super::{executable, interrupt, processes, watchdog};

const FORWARDED: [Signal; 6] = [
    Signal::SIGHUP,
    Signal::SIGINT,
    Signal::SIGQUIT,
    Signal::SIGTERM,
    Signal::SIGUSR1,
    Signal::SIGUSR2,
];

/// The command's id while it runs, and otherwise 0.
static CHILD: AtomicI32 = AtomicI32::new(0);
/// A signal that came while there was no command to give it to.
static PENDING: AtomicI32 = AtomicI32::new(0);

pub(crate) struct Supervised {
    pid: Pid,
    /// Our other children, such as the reader in `shimdoc exec > >(tee log)`.
    bystanders: Vec<Pid>,
}

impl Supervised {
    pub(crate) fn spawn(mut command: Command) -> io::Result<Self> {
        processes::adopt_orphans()?;
        let action = SigAction::new(
            SigHandler::SigAction(forward),
            SaFlags::SA_RESTART | SaFlags::SA_SIGINFO,
            SigSet::empty(),
        );
        for signal in FORWARDED {
            // SAFETY: the handler uses only atomics and kill(2), which are safe in a handler.
            unsafe { interrupt::handle_unless_ignored(signal, &action) }?;
        }
        let mut bystanders = processes::children(getpid());
        let pid = executable::starting(|| {
            let pid = Pid::from_raw(command.spawn()?.id().cast_signed());
            watchdog::watch(pid);
            io::Result::Ok(pid)
        })?;
        bystanders.extend(watchdog::pid());
        CHILD.store(pid.as_raw(), Ordering::SeqCst);
        if let Ok(signal) = Signal::try_from(PENDING.swap(0, Ordering::SeqCst)) {
            let _ = nix::sys::signal::kill(pid, signal);
        }
        Ok(Self { pid, bystanders })
    }

    /// Returns the status as a shell would, once nothing that the command started still runs.
    pub(crate) fn wait(self) -> io::Result<u8> {
        let status = self.reap_until_end();
        CHILD.store(0, Ordering::SeqCst);
        watchdog::forget(self.pid);
        processes::stop_own_children(&self.bystanders);
        status
    }

    /// Orphans pass to us, and a script that waits for one to vanish needs it reaped.
    fn reap_until_end(&self) -> io::Result<u8> {
        loop {
            match waitpid(None, None) {
                Ok(end) if end.pid() == Some(self.pid) => return Ok(processes::status_of(end)),
                Ok(_) | Err(Errno::EINTR) => {}
                Err(error) => return Err(error.into()),
            }
        }
    }
}

extern "C" fn forward(signal: i32, info: *mut libc::siginfo_t, _: *mut libc::c_void) {
    let errno = Errno::last();
    // SAFETY: with SA_SIGINFO the kernel passes a valid pointer.
    let sender = unsafe { (*info).si_pid() };
    // A key on the terminal signals the whole group, so the command has that signal already.
    let is_from_keyboard = sender == 0 && matches!(signal, libc::SIGINT | libc::SIGQUIT);
    match CHILD.load(Ordering::SeqCst) {
        0 => PENDING.store(signal, Ordering::SeqCst),
        _ if is_from_keyboard => {}
        // SAFETY: the call takes only numbers.
        child => _ = unsafe { libc::kill(child, signal) },
    }
    errno.set();
}
