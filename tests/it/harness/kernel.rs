//! Older kernels and strict containers, imitated by a seccomp filter that fails the calls that they
//! fail.
#![allow(unsafe_code)]

use std::mem::offset_of;
use std::os::unix::process::CommandExt;
use std::process::Command;

use super::{Outcome, Project, spawn};

/// With this personality, `uname` gives a release that starts with 2.6.
const UNAME26: libc::c_ulong = 0x0002_0000;

/// A system call that fails, if the masked bits of its second argument have this value.
#[derive(Clone, Copy)]
pub struct Fault {
    pub call: libc::c_long,
    pub mask: u32,
    pub value: u32,
    pub errno: i32,
}

pub const fn always(call: libc::c_long, errno: i32) -> Fault {
    Fault {
        call,
        mask: 0,
        value: 0,
        errno,
    }
}

fn filter(faults: &[Fault]) -> Vec<libc::sock_filter> {
    let step = |code: u32, k: u32, jf: u8| libc::sock_filter {
        code: code as u16,
        jt: 0,
        jf,
        k,
    };
    let load = |offset: usize| step(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, offset as u32, 0);
    let unless_equal_skip = |k, count| step(libc::BPF_JMP | libc::BPF_JEQ, k, count);
    let mut steps = Vec::new();
    for fault in faults {
        steps.extend([
            load(offset_of!(libc::seccomp_data, nr)),
            unless_equal_skip(fault.call as u32, 4),
            load(offset_of!(libc::seccomp_data, args) + size_of::<u64>()),
            step(libc::BPF_ALU | libc::BPF_AND, fault.mask, 0),
            unless_equal_skip(fault.value, 1),
            step(
                libc::BPF_RET,
                libc::SECCOMP_RET_ERRNO | fault.errno as u32,
                0,
            ),
        ]);
    }
    steps.push(step(libc::BPF_RET, libc::SECCOMP_RET_ALLOW, 0));
    steps
}

pub fn run_with_faults(project: &Project, mut command: Command, faults: &[Fault]) -> Outcome {
    let mut steps = filter(faults);
    let install = move || {
        let program = libc::sock_fprog {
            len: steps.len() as u16,
            filter: steps.as_mut_ptr(),
        };
        nix::sys::prctl::set_no_new_privs()?;
        // SAFETY: the first call takes a number, and the second only reads the program.
        nix::errno::Errno::result(unsafe {
            libc::personality(UNAME26);
            libc::prctl(libc::PR_SET_SECCOMP, libc::SECCOMP_MODE_FILTER, &program)
        })?;
        Ok(())
    };
    // SAFETY: `install` only makes system calls.
    project.finish(spawn(unsafe { command.pre_exec(install) }))
}
