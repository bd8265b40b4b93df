//! Finds out what this kernel permits by trying it, since versions say little about containers.
#![allow(unsafe_code)]

use std::io::IoSliceMut;
use std::sync::LazyLock;
use std::{fs, thread};

use nix::errno::Errno;
use nix::sys::uio::{RemoteIoVec, process_vm_readv};
use nix::sys::wait::waitpid;
use nix::unistd::{ForkResult, Pid, fork};

use super::bpf::{self, ARCHITECTURE};
use super::seccomp::Listener;
use super::{Obstacle, Wait};
use crate::os::executable;

static OUTCOME: LazyLock<Result<Wait, Obstacle>> = LazyLock::new(|| {
    if ARCHITECTURE == 0 {
        return Err(Obstacle::System);
    }
    let wait = try_filter()?;
    // In the `/proc` of another namespace, a caller's id would name another process.
    if fs::read_link("/proc/self").ok() != Some(Pid::this().to_string().into()) {
        return Err(Obstacle::NoProc);
    }
    try_reading()?;
    Ok(wait)
});

/// How a program waits for the guard here, or why it cannot.
pub(crate) fn probe() -> Result<Wait, Obstacle> {
    OUTCOME.clone()
}

fn try_filter() -> Result<Wait, Obstacle> {
    let attempt = || {
        let (listener, wait) = Listener::install(&bpf::compile(&[]))?;
        listener.check_continue()?;
        Ok(wait)
    };
    // The filter ends with its thread.
    let thread = thread::Builder::new()
        .spawn(attempt)
        .map_err(|error| Obstacle::NoResources(error.to_string()))?;
    let outcome = thread.join().unwrap_or(Err(Errno::EIO));
    outcome.map_err(|errno| match errno {
        Errno::EBUSY => Obstacle::Nested,
        Errno::EINVAL => Obstacle::OldKernel,
        Errno::EMFILE | Errno::ENFILE => Obstacle::NoResources(errno.desc().to_owned()),
        _ => Obstacle::Refused(errno.desc()),
    })
}

fn yama_scope() -> u8 {
    let text = fs::read_to_string("/proc/sys/kernel/yama/ptrace_scope").unwrap_or_default();
    text.trim().parse().unwrap_or(0)
}

/// A guard that cannot read its callers' memory would refuse everything.
fn try_reading() -> Result<(), Obstacle> {
    // A process may always read itself, as far as Yama goes. Only a child shows more, and that
    // costs a fork.
    let scope = yama_scope();
    if scope < 2 {
        return read_from(Pid::this()).map_err(|errno| Obstacle::Blind(errno.desc()));
    }
    executable::starting(read_from_child).map_err(|errno| match errno {
        Errno::EAGAIN | Errno::EMFILE => Obstacle::NoResources(errno.desc().to_owned()),
        _ => Obstacle::Yama(scope),
    })
}

fn read_from(pid: Pid) -> nix::Result<()> {
    static SAMPLE: u8 = 1;
    let remote = RemoteIoVec {
        base: (&raw const SAMPLE).addr(),
        len: 1,
    };
    process_vm_readv(pid, &mut [IoSliceMut::new(&mut [0])], &[remote]).map(drop)
}

fn read_from_child() -> nix::Result<()> {
    let (reader, writer) = nix::unistd::pipe()?;
    // SAFETY: the child only makes system calls, and ends without running a destructor.
    match unsafe { fork() }? {
        ForkResult::Child => {
            drop(writer);
            let _ = nix::unistd::read(&reader, &mut [0]);
            // SAFETY: as above.
            unsafe { libc::_exit(0) }
        }
        ForkResult::Parent { child } => {
            let outcome = read_from(child);
            drop(writer);
            let _ = waitpid(child, None);
            outcome
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Pid, read_from, read_from_child, yama_scope};

    #[test]
    fn a_child_is_as_readable_as_this_process_unless_yama_objects() {
        if yama_scope() < 2 {
            assert_eq!(read_from_child(), read_from(Pid::this()));
        }
    }
}
