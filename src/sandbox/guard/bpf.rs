//! The kernel's program that picks the system calls for the guard to see.

use std::mem::offset_of;

/// The kernel's `AUDIT_ARCH_*` number, or 0 where the guard was never tried.
pub(super) const ARCHITECTURE: u32 = if cfg!(target_arch = "x86_64") {
    0xc000_003e
} else if cfg!(target_arch = "aarch64") {
    0xc000_00b7
} else {
    0
};

/// A system call that waits for the guard.
#[derive(Clone, Copy)]
pub(crate) struct Watch {
    pub number: libc::c_long,
    /// The places of arguments, each with the value that its lower half must have.
    pub only_if: &'static [(usize, u32)],
    /// The place of an argument, and the bits of which it must have one.
    pub any_of: Option<(usize, u32)>,
}

impl Watch {
    pub(crate) const fn always(number: libc::c_long) -> Self {
        Self {
            number,
            only_if: &[],
            any_of: None,
        }
    }
}

/// The places of the two verdicts in a [`Backwards`].
const NOTIFY: usize = 0;
const ALLOW: usize = 1;

/// A program from its last instruction to its first. Jumps lead only forwards, so in this order
/// each target is known by then.
struct Backwards(Vec<libc::sock_filter>);

impl Backwards {
    /// Returns the instruction's place.
    fn add(&mut self, code: u32, k: u32, [jt, jf]: [u8; 2]) -> usize {
        let code = code as u16;
        self.0.push(libc::sock_filter { code, jt, jf, k });
        self.0.len() - 1
    }

    fn load(&mut self, offset: usize) -> usize {
        let code = libc::BPF_LD | libc::BPF_W | libc::BPF_ABS;
        self.add(code, offset as u32, [0, 0])
    }

    fn compare(&mut self, value: u32, if_equal: usize, otherwise: usize) -> usize {
        self.jump(libc::BPF_JEQ, value, [if_equal, otherwise])
    }

    fn jump(&mut self, test: u32, value: u32, targets: [usize; 2]) -> usize {
        let skips = targets.map(|target| (self.0.len() - 1 - target) as u8);
        self.add(libc::BPF_JMP | test | libc::BPF_K, value, skips)
    }
}

pub(super) fn compile(watches: &[Watch]) -> Vec<libc::sock_filter> {
    answering(watches, libc::SECCOMP_RET_USER_NOTIF)
}

/// The same, with another `verdict` on those calls than to ask the guard.
pub(crate) fn answering(watches: &[Watch], verdict: u32) -> Vec<libc::sock_filter> {
    let mut program = Backwards(Vec::new());
    program.add(libc::BPF_RET, verdict, [0, 0]);
    let mut next_watch = program.add(libc::BPF_RET, libc::SECCOMP_RET_ALLOW, [0, 0]);
    for watch in watches {
        let mut next_test = NOTIFY;
        for &(place, value) in watch.only_if {
            program.compare(value, next_test, ALLOW);
            next_test = program.load(offset_of!(libc::seccomp_data, args) + place * 8);
        }
        if let Some((place, bits)) = watch.any_of {
            program.jump(libc::BPF_JSET, bits, [next_test, ALLOW]);
            next_test = program.load(offset_of!(libc::seccomp_data, args) + place * 8);
        }
        next_watch = program.compare(watch.number as u32, next_test, next_watch);
    }
    let first_watch = program.load(offset_of!(libc::seccomp_data, nr));
    program.compare(ARCHITECTURE, first_watch, ALLOW);
    program.load(offset_of!(libc::seccomp_data, arch));
    program.0.reverse();
    program.0
}
