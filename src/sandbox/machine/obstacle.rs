//! Why there is no machine here, and the cure.

use std::io;

use serde::{Deserialize, Serialize};

use crate::sandbox::error::NetworkObstacle;

#[derive(Debug, Clone, thiserror::Error)]
pub(crate) enum MachineObstacle {
    #[error("{0}")]
    Namespaces(NetworkObstacle),
    #[error("writes are confined here, which forbids mounts; give an outer shimdoc --isolate none")]
    Confined,
    #[error("cannot {}: {}{}", .0.action, .0.cause, .0.cure())]
    Step(FailedStep),
}

/// A step of the set-up.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct FailedStep {
    action: String,
    cause: String,
    pub(super) number: Option<i32>,
}

pub(super) const MOUNT_PROC: &str = "mount a new /proc";

impl FailedStep {
    fn cure(&self) -> &'static str {
        match self.number {
            Some(libc::EPERM) if self.action == MOUNT_PROC => {
                "; a container must mask no part of it, as with Docker's \
                 `--security-opt systempaths=unconfined`"
            }
            Some(libc::EPERM) => {
                "; a container's profile or a sandbox around shimdoc forbids mounts, so allow them there"
            }
            Some(libc::ENOSYS | libc::ENODEV) => "; use Linux 5.12 or later, with overlayfs",
            Some(libc::EACCES) => "; run as the user who owns it",
            Some(libc::EINVAL) => {
                "; its file system may take no overlay, as one that is two overlays deep already"
            }
            _ => "",
        }
    }
}

/// Says what a result is of.
pub(super) trait Doing<T> {
    fn doing(self, action: impl std::fmt::Display) -> Result<T, FailedStep>;
}

impl<T, E: Into<io::Error>> Doing<T> for Result<T, E> {
    fn doing(self, action: impl std::fmt::Display) -> Result<T, FailedStep> {
        self.map_err(Into::into).map_err(|cause| FailedStep {
            action: action.to_string(),
            cause: cause.to_string(),
            number: cause.raw_os_error(),
        })
    }
}

impl From<FailedStep> for MachineObstacle {
    fn from(step: FailedStep) -> Self {
        Self::Step(step)
    }
}
