//! Who a process appears to be.
//!
//! There is one real user. A user namespace gives it another number, and with the number 0 the
//! right to pass over the modes of its own files. That is all of root's power in a machine: the
//! mounts and the network belong to the keeper's namespace, which is above.
#![allow(unsafe_code)]

use nix::errno::Errno;
use nix::sched::{CloneFlags, unshare};

use crate::sandbox::guard::bpf::{self, Watch};
use crate::sandbox::isolation::write_file;

/// No other owner has a number here, so the kernel would refuse each. `tar` makes them unasked.
const CHOWNS: &[Watch] = &[
    #[cfg(target_arch = "x86_64")]
    Watch::always(libc::SYS_chown),
    #[cfg(target_arch = "x86_64")]
    Watch::always(libc::SYS_lchown),
    Watch::always(libc::SYS_fchown),
    Watch::always(libc::SYS_fchownat),
];

/// The numbers of a user and of a group.
pub(super) type Ids = (u32, u32);

pub(super) fn current() -> Ids {
    use nix::unistd::{getegid, geteuid};
    (geteuid().as_raw(), getegid().as_raw())
}

pub(super) struct Identity {
    user_map: String,
    group_map: String,
    filter: Vec<libc::sock_filter>,
}

impl Identity {
    /// For a process that has the `old` numbers.
    pub(super) fn new(new: Ids, old: Ids) -> Self {
        Self {
            user_map: format!("{} {} 1", new.0, old.0),
            group_map: format!("{} {} 1", new.1, old.1),
            filter: Vec::new(),
        }
    }

    /// Makes every change of an owner succeed, and do nothing.
    pub(super) fn feigning_chown(self, is_wanted: bool) -> Self {
        let filter = is_wanted.then(|| bpf::answering(CHOWNS, libc::SECCOMP_RET_ERRNO));
        Self {
            filter: filter.unwrap_or_default(),
            ..self
        }
    }

    /// Enters a new user namespace, and the `others`. It allocates nothing.
    pub(super) fn assume(&self, others: CloneFlags) -> nix::Result<()> {
        unshare(CloneFlags::CLONE_NEWUSER | others)?;
        write_file(c"/proc/self/setgroups", "deny")?;
        write_file(c"/proc/self/gid_map", &self.group_map)?;
        write_file(c"/proc/self/uid_map", &self.user_map)?;
        if self.filter.is_empty() {
            return Ok(());
        }
        let program = libc::sock_fprog {
            len: self.filter.len() as u16,
            filter: self.filter.as_ptr().cast_mut(),
        };
        let (mode, flags) = (
            libc::SECCOMP_SET_MODE_FILTER,
            libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW,
        );
        // SAFETY: the kernel only reads the program, which outlives the call.
        Errno::result(unsafe { libc::syscall(libc::SYS_seccomp, mode, flags, &program) }).map(drop)
    }
}
