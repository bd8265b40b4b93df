//! Why a sandbox cannot be made, or can no longer be trusted.

use std::io;
use std::path::PathBuf;

use super::calls::CallDamage;
use super::guard::Obstacle;
use super::machine::MachineObstacle;
use super::workdir::WorkspaceError;

#[derive(Debug, thiserror::Error)]
pub(crate) enum SandboxError {
    #[error(transparent)]
    Workspace(#[from] WorkspaceError),
    #[error("cannot find the shell `{0}` on PATH; install it, or pick another with --shell")]
    NoShell(&'static str),
    #[error("TMPDIR has a colon, which PATH cannot hold; set it to another place")]
    ColonInTemporaryDirectory,
    #[error("cannot prepare the stubs and mocks: {0}")]
    Shims(#[source] io::Error),
    #[error("{0} was removed or changed, so a call may have gone unseen")]
    Damaged(&'static str),
    #[error(transparent)]
    Calls(#[from] CallDamage),
    #[error("cannot use --sandbox-guard on: {0}; with `--sandbox-guard auto` the stubs work alone")]
    NoGuard(Obstacle),
    #[error("cannot start the guard: {0}")]
    StartGuard(#[source] io::Error),
    #[error(
        "cannot start {0} under the guard: too many open files; \
         raise `ulimit -n`, or lower --jobs"
    )]
    NoRoomForGuard(&'static str),
    #[error("cannot use --isolate net: {0}, or use --isolate auto")]
    NoNetwork(NetworkObstacle),
    #[error("cannot use --isolate fs: {0}, or use --isolate auto")]
    NoLandlock(LandlockObstacle),
    #[error("cannot use --isolate machine: {0}")]
    NoMachine(#[from] MachineObstacle),
    #[error("--user says who a case is in a machine; add --isolate machine")]
    UserWithoutMachine,
    #[error("cannot keep {} writable: {cause}; create it before the run", path.display())]
    Writable { path: PathBuf, cause: io::Error },
}

/// Why there is no private network here, and the cure.
#[derive(Debug, Clone, thiserror::Error)]
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
pub(crate) enum NetworkObstacle {
    #[error("it needs Linux; run there")]
    #[cfg_attr(target_os = "linux", allow(dead_code))]
    System,
    #[error(
        "the limit on namespaces is reached; \
         raise sysctl user.max_user_namespaces and user.max_net_namespaces"
    )]
    Limit,
    #[error("sysctl {name} keeps this user from user namespaces; set it to {cure}")]
    Sysctl {
        name: &'static str,
        cure: &'static str,
    },
    #[error(
        "the kernel refuses user namespaces ({0}), as a container's seccomp profile makes it do; \
         allow `unshare` there"
    )]
    Refused(String),
    #[error(
        "the kernel cannot make the namespaces ({0}); use one with CONFIG_USER_NS and CONFIG_NET_NS"
    )]
    Kernel(String),
}

/// Why writes cannot be confined here, and the cure.
#[derive(Debug, thiserror::Error)]
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
pub(crate) enum LandlockObstacle {
    #[error("it needs Linux; run there")]
    #[cfg_attr(target_os = "linux", allow(dead_code))]
    System,
    #[error(
        "this kernel or container has no Landlock; \
         use Linux 6.2 or later with a seccomp profile that allows it"
    )]
    Missing,
    #[error("Landlock is turned off; add `landlock` to the kernel's `lsm=` parameter")]
    Disabled,
    #[error("this kernel's Landlock cannot stop the truncation of files; use Linux 6.2 or later")]
    Old,
    #[error("Landlock was refused ({0}); allow it in the container's seccomp profile")]
    Refused(io::Error),
    #[error("Landlock did not take the rules ({0}); check each --isolate-write")]
    Rules(String),
}
