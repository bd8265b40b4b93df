//! What is allowed; the guard; isolation.

pub mod calls;
pub mod environment;
pub mod shim;
pub mod venue;
pub mod workdir;

#[cfg(all(
    target_os = "linux",
    any(target_arch = "x86_64", target_arch = "aarch64")
))]
pub mod guard;
#[cfg(all(
    target_os = "linux",
    any(target_arch = "x86_64", target_arch = "aarch64")
))]
pub mod isolation;
pub mod policy;
#[cfg(not(all(
    target_os = "linux",
    any(target_arch = "x86_64", target_arch = "aarch64")
)))]
mod unsupported;

use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

#[cfg(not(all(
    target_os = "linux",
    any(target_arch = "x86_64", target_arch = "aarch64")
)))]
pub use unsupported::{guard, isolation};

use shim::{MockBodies, Policy};

/// For a failure that the guard's race may have caused.
pub const RACE_NOTE: &str = "a signal came just as a program waited for the guard, which can make its start fail with \
    \"Interrupted system call\"; if that caused this failure, use `retry=` or --sandbox-guard off";

#[derive(Debug, thiserror::Error)]
pub enum LayerError {
    #[error("cannot use --sandbox-guard on: {0}; with `--sandbox-guard auto` the stubs work alone")]
    Guard(String),
    #[error(
        "cannot use --isolate net: {0}; it needs Linux with user namespaces, so enable them \
         (sysctl user.max_user_namespaces, kernel.apparmor_restrict_unprivileged_userns=0, or the container's \
         seccomp profile), or leave the option out"
    )]
    Network(io::Error),
    #[error(
        "cannot use --isolate fs: {0}; it needs Linux 6.2 with Landlock turned on, or leave the option out"
    )]
    Files(String),
    #[error("cannot keep {} writable: {cause}; create it before the run", path.display())]
    Writable { path: PathBuf, cause: io::Error },
}

/// All that the guard judges a document's calls by.
pub struct GuardConfig {
    /// The document's private directory, which holds its log.
    pub root: PathBuf,
    pub permissions: Arc<Policy>,
    pub doubles: MockBodies,
    /// The absolute directories of the original PATH.
    pub path: Vec<PathBuf>,
    pub shared_mocks: Vec<PathBuf>,
    /// The document's shell and shimdoc itself.
    pub own_programs: Vec<PathBuf>,
    /// Set by the guard when a signal has interrupted a start that waited for it.
    pub interrupted: Arc<AtomicBool>,
}
