//! Older kernels and strict containers, imitated by a seccomp filter that fails the calls that they
//! fail.
#![allow(unsafe_code)]

use std::mem::offset_of;
use std::os::unix::process::CommandExt;

use super::GUARD;
use crate::harness::{Outcome, Project, needs_layer, spawn};

/// With this personality, `uname` gives a release that starts with 2.6.
const UNAME26: libc::c_ulong = 0x0002_0000;

/// A system call that fails, if the masked bits of its second argument have this value.
#[derive(Clone, Copy)]
struct Fault {
    call: libc::c_long,
    mask: u32,
    value: u32,
    errno: i32,
}

const fn always(call: libc::c_long, errno: i32) -> Fault {
    Fault {
        call,
        mask: 0,
        value: 0,
        errno,
    }
}

const fn unknown_ioctl(request: u32) -> Fault {
    Fault {
        call: libc::SYS_ioctl,
        mask: u32::MAX,
        value: request,
        errno: libc::EINVAL,
    }
}

const BEFORE_6_6: Fault = unknown_ioctl(libc::SECCOMP_IOCTL_NOTIF_SET_FLAGS as u32);
const BEFORE_5_19: Fault = Fault {
    call: libc::SYS_seccomp,
    mask: libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV as u32,
    value: libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV as u32,
    errno: libc::EINVAL,
};
const BEFORE_5_5: Fault = unknown_ioctl(libc::SECCOMP_IOCTL_NOTIF_SEND as u32);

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

/// Runs a document that calls a tool by its path.
fn run_with(faults: &[Fault], flags: &str) -> Outcome {
    let project = Project::session("$ $FAKE/tool || true");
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
    let mut command = project.command(flags);
    // SAFETY: `install` only makes system calls.
    project.finish(spawn(unsafe { command.pre_exec(install) }))
}

#[test]
fn linux_6_1_has_the_guard() {
    needs_layer!(GUARD);
    run_with(&[BEFORE_6_6], "--sandbox")
        .violates("tool")
        .omits("5.19");
}

#[test]
fn linux_5_15_has_the_guard_on_demand() {
    needs_layer!(GUARD);
    let faults = [BEFORE_6_6, BEFORE_5_19];
    run_with(&faults, "--sandbox")
        .passes()
        .says("no guard (before Linux 5.19")
        .says("--sandbox-guard on");
    run_with(&faults, GUARD)
        .violates("tool")
        .says("before Linux 5.19, any signal");
}

#[test]
fn a_guard_that_cannot_work_names_the_cause_and_the_cure() {
    needs_layer!(GUARD);
    for (fault, message) in [
        (BEFORE_5_5, "use Linux 5.5"),
        (always(libc::SYS_seccomp, libc::EPERM), "allow `seccomp`"),
        (
            always(libc::SYS_process_vm_readv, libc::EPERM),
            "ptrace_scope",
        ),
    ] {
        run_with(&[fault], GUARD).refuses(message);
        run_with(&[fault], "--sandbox")
            .passes()
            .says("no guard")
            .says(message);
    }
}

#[test]
fn confined_writes_go_on_without_a_listener_and_say_so() {
    needs_layer!("--sandbox --sandbox-guard on --isolate fs");
    run_with(&[always(libc::SYS_seccomp, libc::EPERM)], "--isolate fs")
        .passes()
        .says("modes and times were not confined (the kernel refuses seccomp");
    run_with(&[BEFORE_6_6, BEFORE_5_19], "--workdir copy")
        .passes()
        .omits("not confined");
}

#[test]
fn isolation_that_cannot_work_names_the_cause_and_the_cure() {
    let landlock = libc::SYS_landlock_create_ruleset;
    for (fault, layer, message) in [
        (always(landlock, libc::ENOSYS), "fs", "use Linux 6.2"),
        (always(landlock, libc::EOPNOTSUPP), "fs", "`lsm=`"),
        (always(landlock, libc::EPERM), "fs", "seccomp profile"),
        (
            always(libc::SYS_unshare, libc::ENOSPC),
            "net",
            "max_user_namespaces",
        ),
        (
            always(libc::SYS_unshare, libc::EPERM),
            "net",
            "user namespaces",
        ),
        (
            always(libc::SYS_unshare, libc::EINVAL),
            "net",
            "CONFIG_USER_NS",
        ),
    ] {
        run_with(&[fault], &format!("--isolate {layer}")).refuses(message);
    }
}
