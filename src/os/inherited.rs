//! The open files that shimdoc was started with, which the command of `exec` gets too.

use std::fs::Metadata;
use std::os::fd::RawFd;
use std::sync::LazyLock;

pub(crate) fn files() -> &'static [(RawFd, Metadata)] {
    static FILES: LazyLock<Vec<(RawFd, Metadata)>> = LazyLock::new(|| {
        let entries = std::fs::read_dir("/proc/self/fd").into_iter().flatten();
        let numbers = entries.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
        let file = |number| std::fs::metadata(format!("/proc/self/fd/{number}")).ok();
        let inherited = numbers.filter(|number| outlives_exec(*number));
        Vec::from_iter(inherited.filter_map(|number| Some((number, file(number)?))))
    });
    &FILES
}

/// What shimdoc opens itself does not.
#[allow(unsafe_code)]
fn outlives_exec(descriptor: RawFd) -> bool {
    // SAFETY: the call takes only numbers, and changes nothing.
    unsafe { libc::fcntl(descriptor, libc::F_GETFD) == 0 }
}
