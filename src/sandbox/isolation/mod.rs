//! A private network, and writes confined by Landlock.
//!
//! Both start in the sandbox's first process, between fork and exec, and hold for all below it.

#[cfg(target_os = "linux")]
mod network;
#[cfg(target_os = "linux")]
mod writes;

#[cfg(target_os = "linux")]
pub(super) use {
    network::{confine_network, namespace_obstacle, probe_network, raise_loopback, write_file},
    writes::{DEVICES, confine_writes, probe_writes},
};

#[cfg(not(target_os = "linux"))]
pub(super) use unsupported::{confine_network, confine_writes, probe_network, probe_writes};

#[cfg(not(target_os = "linux"))]
mod unsupported {
    use std::path::PathBuf;
    use std::process::Command;

    use crate::sandbox::error::{LandlockObstacle, NetworkObstacle};

    pub(crate) fn probe_network() -> Result<(), NetworkObstacle> {
        Err(NetworkObstacle::System)
    }

    pub(crate) fn confine_network(_: &mut Command) {}

    pub(crate) fn probe_writes(_: bool) -> Result<(), LandlockObstacle> {
        Err(LandlockObstacle::System)
    }

    pub(crate) fn confine_writes(_: &mut Command, _: &[PathBuf]) -> Result<(), LandlockObstacle> {
        probe_writes(true)
    }
}
