//! The guard on older kernels and in strict containers.

use super::GUARD;
use crate::harness::kernel::{Fault, always, run_with_faults};
use crate::harness::{Outcome, Project, needs_layer};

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

/// Runs a document whose child calls a tool by its path, which only the guard sees.
fn run_with(faults: &[Fault], flags: &str) -> Outcome {
    let project = Project::session("$ sh -c $FAKE/tool || true");
    run_with_faults(&project, project.command(flags), faults)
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
