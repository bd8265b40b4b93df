//! The resource limits of another process.
#![allow(unsafe_code)]

use nix::sys::resource::Resource;

pub(crate) fn get(pid: i32, resource: Resource) -> Option<libc::rlimit> {
    let mut limit = libc::rlimit {
        rlim_cur: 0,
        rlim_max: 0,
    };
    // SAFETY: the call writes one rlimit, and changes nothing.
    let result = unsafe { libc::prlimit(pid, resource as _, std::ptr::null(), &mut limit) };
    (result == 0).then_some(limit)
}

/// Whoever may read a limit may also set it, up to the hard one.
pub(crate) fn set(pid: i32, resource: Resource, limit: &libc::rlimit) -> bool {
    // SAFETY: the call reads one rlimit.
    unsafe { libc::prlimit(pid, resource as _, limit, std::ptr::null_mut()) == 0 }
}

/// Linux has ignored the limit on file locks since 2.4, and still hands it down through every fork
/// and exec. So its lowest bits carry a mark of the guard's, and the others a command's stamp.
pub(crate) const MARK_BITS: libc::rlim_t = 0b11;

pub(crate) fn mark(pid: i32) -> Option<u8> {
    get(pid, Resource::RLIMIT_LOCKS).map(|limit| (limit.rlim_cur & MARK_BITS) as u8)
}

pub(crate) fn set_mark(pid: i32, mark: u8) {
    if let Some(mut limit) = get(pid, Resource::RLIMIT_LOCKS) {
        let rest = limit.rlim_cur.min(limit.rlim_max.saturating_sub(MARK_BITS));
        limit.rlim_cur = rest & !MARK_BITS | libc::rlim_t::from(mark);
        set(pid, Resource::RLIMIT_LOCKS, &limit);
    }
}
