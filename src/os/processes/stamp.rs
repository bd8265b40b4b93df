//! Tells which of a shell's commands a process comes from, without a look at any process until
//! someone asks.
//!
//! On Linux the stamp is inherited, as the limit on file locks, which the kernel does not enforce.
//! A start time would not do there: it counts in steps of 10 ms, and a daemon often makes its last
//! fork after the next command has begun. macOS has no such limit, but exact start times.
#![cfg_attr(target_os = "macos", allow(unsafe_code))]

#[cfg(target_os = "linux")]
use nix::sys::resource::Resource;
use nix::unistd::Pid;

#[cfg(target_os = "linux")]
use crate::os::resources::{self, MARK_BITS};

/// Later commands of one shell have greater ones.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct CommandStamp(u64);

#[cfg(target_os = "linux")]
impl CommandStamp {
    /// The lower bits count. The upper ones are the shell's id, since shimdoc may run in shimdoc.
    const COUNT_BITS: u32 = 32;

    /// The stamp of all that `shell` starts from now on. It stays, if no other can be set.
    pub(crate) fn next(self, shell: Pid) -> Self {
        let first = u64::from(shell.as_raw().cast_unsigned()) << Self::COUNT_BITS;
        let next = first.max(self.0 + MARK_BITS + 1);
        // A real limit is the user's own.
        let limit = resources::get(shell.as_raw(), Resource::RLIMIT_LOCKS);
        let Some(mut limit) = limit.filter(|limit| limit.rlim_cur >> Self::COUNT_BITS > 0) else {
            return self;
        };
        limit.rlim_cur = next;
        if resources::set(shell.as_raw(), Resource::RLIMIT_LOCKS, &limit) {
            Self(next)
        } else {
            self
        }
    }

    /// Nothing, if the process has none that `shell` gave out.
    pub(super) fn of(process: Pid, shell: Pid) -> Option<Self> {
        // Unlike `prlimit`, this answers for a daemon that has become another user.
        let limits = std::fs::read_to_string(format!("/proc/{process}/limits")).ok()?;
        let (_, values) = limits.split_once("Max file locks")?;
        let value: u64 = values.split_whitespace().next()?.parse().ok()?;
        let giver = value >> Self::COUNT_BITS;
        (giver == u64::from(shell.as_raw().cast_unsigned())).then_some(Self(value & !MARK_BITS))
    }
}

#[cfg(target_os = "macos")]
impl CommandStamp {
    /// No process that `shell` starts from now on has a lesser stamp.
    pub(crate) fn next(self, _shell: Pid) -> Self {
        let now = std::time::UNIX_EPOCH.elapsed();
        now.map_or(self, |now| Self(now.as_micros() as u64))
    }

    /// Nothing, if the system does not say when the process started.
    pub(super) fn of(process: Pid, _shell: Pid) -> Option<Self> {
        let size = size_of::<libc::proc_bsdinfo>() as libc::c_int;
        // SAFETY: the structure holds only numbers.
        let mut info: libc::proc_bsdinfo = unsafe { std::mem::zeroed() };
        let (pid, buffer) = (process.as_raw(), (&raw mut info).cast());
        // SAFETY: the call writes at most `size` bytes to `info`.
        let written = unsafe { libc::proc_pidinfo(pid, libc::PROC_PIDTBSDINFO, 0, buffer, size) };
        (written == size).then(|| Self(info.pbi_start_tvsec * 1_000_000 + info.pbi_start_tvusec))
    }
}
