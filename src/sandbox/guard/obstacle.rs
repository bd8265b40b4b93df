//! Why the guard is not available. Each message names the cause and its cure.

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
pub(crate) enum Obstacle {
    #[error("it needs Linux on x86_64 or aarch64")]
    System,
    #[error("this kernel cannot let a program wait for a supervisor; use Linux 5.5 or later")]
    OldKernel,
    #[error(
        "before Linux 5.19 a signal can fail the start of a program; \
         --sandbox-guard on accepts that"
    )]
    InterruptibleWait,
    #[error(
        "another guard already watches this process; give the outer shimdoc --sandbox-guard off"
    )]
    Nested,
    #[error("/proc is not mounted for this process; mount it")]
    NoProc,
    #[error(
        "the kernel refuses seccomp ({0}); allow `seccomp` and `prctl` in the container's profile"
    )]
    Refused(&'static str),
    #[error(
        "Yama's ptrace_scope of {0} hides from it which programs start; \
         set sysctl kernel.yama.ptrace_scope to 1"
    )]
    Yama(u8),
    #[error(
        "it may not read which programs start ({0}); allow `process_vm_readv` in the container's \
         profile, and keep sysctl kernel.yama.ptrace_scope below 2"
    )]
    Blind(&'static str),
    #[error("no thread or descriptor is left to try it ({0}); raise `ulimit -u` and `ulimit -n`")]
    NoResources(String),
}
