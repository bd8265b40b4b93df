//! Runs one command as if shimdoc were not there, and leaves nothing of it behind.
//!
//! The command shares our terminal and process group. That sets it apart from a `Session`.

use std::io;
use std::process::Command;

use nix::errno::Errno;
use nix::sys::wait::waitpid;
use nix::unistd::{Pid, getpid};

use super::{executable, forward, handover, processes, watchdog};

pub(crate) struct Supervised {
    pid: Pid,
    /// Our other children, such as the reader in `shimdoc exec > >(tee log)`.
    bystanders: Vec<Pid>,
}

impl Supervised {
    pub(crate) fn spawn(mut command: Command) -> io::Result<Self> {
        processes::adopt_orphans()?;
        forward::start()?;
        let mut bystanders = processes::children(getpid());
        let pid = executable::starting(|| {
            let pid = handover::spawn(&mut command)?;
            watchdog::watch(pid);
            io::Result::Ok(pid)
        })?;
        bystanders.extend(watchdog::pid());
        forward::to(pid);
        Ok(Self { pid, bystanders })
    }

    /// Returns the status as a shell would, once nothing that the command started still runs.
    pub(crate) fn wait(self) -> io::Result<u8> {
        let status = self.reap_until_end();
        forward::stop();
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
