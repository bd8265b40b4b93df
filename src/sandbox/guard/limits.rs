//! The resource limits of another process.
#![allow(unsafe_code)]

use nix::sys::resource::Resource;

pub(super) fn get(pid: i32, resource: Resource) -> Option<libc::rlimit> {
    let mut limit = libc::rlimit {
        rlim_cur: 0,
        rlim_max: 0,
    };
    // SAFETY: the call writes one rlimit, and changes nothing.
    let result = unsafe { libc::prlimit(pid, resource as _, std::ptr::null(), &mut limit) };
    (result == 0).then_some(limit)
}

/// Whoever may read a limit may also set it, up to the hard one.
pub(super) fn set(pid: i32, resource: Resource, limit: &libc::rlimit) {
    // SAFETY: the call reads one rlimit.
    unsafe { libc::prlimit(pid, resource as _, limit, std::ptr::null_mut()) };
}
