//! Which layers of the sandbox the settings ask for, and which of them this machine has.

use super::SandboxError;
use super::guard::{self, Obstacle, Wait};
use crate::settings::Settings;
use crate::settings::values::GuardMode;

/// The layers that are in force.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Layers {
    pub stubs: bool,
    pub audit: bool,
    pub guard: bool,
    /// Why the guard is missing, if it was wanted.
    pub guard_obstacle: Option<String>,
    /// Whether the guard runs on a kernel where its race is much more likely.
    pub guard_is_interruptible: bool,
    pub private_network: bool,
    pub confined_writes: bool,
}

impl Layers {
    pub(crate) fn of(settings: &Settings) -> Result<Self, SandboxError> {
        let mut layers = Self {
            stubs: settings.has_stubs(),
            audit: settings.audit,
            private_network: settings.isolate_net,
            confined_writes: settings.isolate_fs,
            ..Self::default()
        };
        if !layers.stubs || settings.guard == GuardMode::Off {
            return Ok(layers);
        }
        let is_demanded = settings.guard == GuardMode::On;
        match guard::probe() {
            Ok(Wait::Interruptible) if !is_demanded => {
                layers.guard_obstacle = Some(Obstacle::InterruptibleWait.to_string());
            }
            Ok(wait) => {
                layers.guard = true;
                layers.guard_is_interruptible = wait == Wait::Interruptible;
            }
            Err(obstacle) if is_demanded => return Err(SandboxError::NoGuard(obstacle)),
            Err(obstacle) => layers.guard_obstacle = Some(obstacle.to_string()),
        }
        Ok(layers)
    }
}
