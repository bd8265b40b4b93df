//! Catches the calls that go around PATH, and the changes of files that Landlock does not cover.
//! `adr/0003-the-exec-guard.md` explains the choice of mechanism.
//!
//! `seccomp` hands the system calls that `bpf` picks to a `supervisor` thread, which reads each
//! from its `caller`.
//!
//! | Call | Goes to |
//! |---|---|
//! | An `exec` | The `filter`, by the caller's `origin`. A refusal goes to the call log |
//! | A change of a mode, an owner or a time | `attributes`, after a `lookup` of the file |
//! | In a machine, any write | `ownership`, which keeps the `gifts` to `me` |
//! | A new handler for SIGCHLD | `restart` |
//!
//! Where there is no guard, its `stand_in` asks the `filter` about a page's own commands.

mod filter;
mod gifts;
mod obstacle;
mod origin;
pub(super) mod stand_in;

#[cfg(target_os = "linux")]
mod attributes;
#[cfg(target_os = "linux")]
pub(super) mod bpf;
#[cfg(target_os = "linux")]
mod caller;
#[cfg(target_os = "linux")]
mod exec;
#[cfg(target_os = "linux")]
mod lookup;
#[cfg(target_os = "linux")]
mod ownership;
#[cfg(target_os = "linux")]
mod probe;
#[cfg(target_os = "linux")]
mod restart;
#[cfg(target_os = "linux")]
mod seccomp;
#[cfg(target_os = "linux")]
mod spied;
#[cfg(target_os = "linux")]
mod supervisor;

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};

pub(crate) use obstacle::Obstacle;
#[cfg(target_os = "linux")]
pub(super) use {probe::probe, supervisor::attach};

use super::calls::MockTable;
use super::machine::Keeper;
use super::policy::SharedPolicy;

/// For a failure that the guard's race may have caused.
pub(crate) const RACE_NOTE: &str = "a signal came just as a program waited for the guard, which can \
    fail a start or a `chmod` with \"Interrupted system call\"; if that caused this failure, use `retry=` or \
    --sandbox-guard off";

/// For a run with `--sandbox-guard on` where the wait is [`Wait::Interruptible`].
pub(super) const OLD_KERNEL_NOTE: &str = "before Linux 5.19, any signal can make the start of a \
    program under the guard fail with \"Interrupted system call\"; if that race hits, use \
    --sandbox-guard off";

/// How a program waits for the guard, once the guard has received its call.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
pub(crate) enum Wait {
    /// Only a fatal signal ends the wait.
    Killable,
    Interruptible,
}

/// What the guard watches. With none of the three, there is no guard.
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
pub(crate) struct GuardConfig {
    pub(super) programs: Option<ProgramRules>,
    /// Where writes are confined: the only directories whose files may get another mode or time.
    pub(super) writable: Option<Vec<PathBuf>>,
    pub(super) owners: Option<Arc<Owners>>,
    /// Set by the guard when a signal has interrupted a call that waited for it.
    pub(super) interrupted: Arc<AtomicBool>,
}

/// Which of a machine's files belong to its user `me`.
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
pub(crate) struct Owners {
    pub(super) keeper: Arc<Keeper>,
    /// All below these, from the start.
    pub(super) places: Vec<PathBuf>,
    pub(super) given: Mutex<gifts::Gifts>,
}

/// All that the guard judges calls by.
pub(crate) struct ProgramRules {
    /// The project, the working and temporary directories and the private home, without symlinks.
    pub(super) own_trees: Vec<PathBuf>,
    /// The sandbox's private directory, which holds its log.
    pub(super) root: PathBuf,
    pub(super) policy: SharedPolicy,
    pub(super) mocks: MockTable,
    /// The `--mocks` directories.
    pub(super) shared_mocks: Vec<PathBuf>,
    /// The first program, and shimdoc itself.
    pub(super) own_programs: Vec<PathBuf>,
    /// Where a directory on a caller's PATH counts as a bin directory.
    pub(super) followed_trees: Vec<PathBuf>,
    /// Whether a shell script in `own_trees` may have any name that is not denied.
    pub(super) allows_fakes: bool,
    /// That of the machine that the callers are in.
    pub(super) keeper: Option<Arc<Keeper>>,
}

#[cfg(not(target_os = "linux"))]
pub(super) fn probe() -> Result<Wait, Obstacle> {
    Err(Obstacle::System)
}

#[cfg(not(target_os = "linux"))]
pub(super) fn attach(_: &mut std::process::Command, _: GuardConfig) -> std::io::Result<()> {
    Ok(())
}
