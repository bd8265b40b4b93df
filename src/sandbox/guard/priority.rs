//! Asks the scheduler to run the guard as soon as it wakes, since a signal can fail an exec until
//! then.
//!
//! Of the threads that are due, Linux 6.12 and later pick the one with the shortest time slice. A
//! slice takes no privilege, and changes nobody's share of a core. Older kernels ignore it.
#![allow(unsafe_code)]

use std::time::Duration;

const GUARD_SLICE: Duration = Duration::from_micros(100);
const GUARDED_SLICE: Duration = Duration::from_millis(30);

pub(super) fn hurry_this_thread() {
    let real_time = libc::sched_attr {
        sched_policy: libc::SCHED_FIFO as u32,
        sched_flags: 0,
        sched_priority: 1,
        ..with_slice(Duration::ZERO)
    };
    // Real time takes a privilege.
    if !request(&real_time) {
        request(&with_slice(GUARD_SLICE));
    }
}

/// For the first guarded process, whose children inherit it. It only makes system calls.
pub(super) fn let_guard_go_first() {
    request(&with_slice(GUARDED_SLICE));
}

/// The calling thread's policy and niceness, with another slice.
fn with_slice(slice: Duration) -> libc::sched_attr {
    libc::sched_attr {
        size: size_of::<libc::sched_attr>() as u32,
        sched_policy: 0,
        sched_flags: libc::SCHED_FLAG_KEEP_POLICY as u64,
        // SAFETY: the call takes only numbers.
        sched_nice: unsafe { libc::getpriority(libc::PRIO_PROCESS, 0) },
        sched_priority: 0,
        sched_runtime: slice.as_nanos() as u64,
        sched_deadline: 0,
        sched_period: 0,
    }
}

/// Returns whether the kernel granted it to the calling thread.
fn request(attributes: &libc::sched_attr) -> bool {
    // SAFETY: the kernel only reads the structure, which outlives the call.
    unsafe { libc::syscall(libc::SYS_sched_setattr, 0, attributes, 0) == 0 }
}
