//! Which layers of the sandbox the settings ask for, and which of them this machine has.

use super::guard::{self, Obstacle, Wait};
use super::{Profile, SandboxConfig, SandboxError, isolation, machine};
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
    /// Why that is missing, if it was wanted.
    pub network_obstacle: Option<String>,
    pub confined_writes: bool,
    /// Whether confined writes may still go to `/tmp` and `/var/tmp`.
    pub shares_tmp: bool,
    /// Why writes are not confined, if that was wanted.
    pub writes_obstacle: Option<String>,
    /// Why confined writes do not cover modes, owners and times, which takes the guard's listener.
    pub modes_obstacle: Option<String>,
    pub machine: bool,
    /// Why only modes stand for the owners of a machine's files, and not the guard's listener.
    pub owners_obstacle: Option<String>,
}

impl Layers {
    pub(crate) fn of(config: &SandboxConfig) -> Result<Self, SandboxError> {
        let mut layers = Self {
            stubs: config.settings.has_stubs(),
            audit: config.settings.audit,
            ..Self::default()
        };
        layers.add_guard(config.settings.guard)?;
        if config.settings.isolation.machine {
            layers.add_machine(config)?;
            return Ok(layers);
        }
        if config.settings.user.is_some() {
            return Err(SandboxError::UserWithoutMachine);
        }
        layers.add_network(config)?;
        layers.add_writes(config)?;
        Ok(layers)
    }

    pub(super) fn confines_modes(&self) -> bool {
        self.confined_writes && self.modes_obstacle.is_none()
    }

    fn add_guard(&mut self, mode: GuardMode) -> Result<(), SandboxError> {
        if !self.stubs || mode == GuardMode::Off {
            return Ok(());
        }
        let is_demanded = mode == GuardMode::On;
        match guard::probe() {
            Ok(Wait::Interruptible) if !is_demanded => {
                self.guard_obstacle = Some(Obstacle::InterruptibleWait.to_string());
            }
            Ok(wait) => {
                self.guard = true;
                self.guard_is_interruptible = wait == Wait::Interruptible;
            }
            Err(obstacle) if is_demanded => return Err(SandboxError::NoGuard(obstacle)),
            Err(obstacle) => self.guard_obstacle = Some(obstacle.to_string()),
        }
        Ok(())
    }

    /// It has all that the other kinds of isolation give.
    fn add_machine(&mut self, config: &SandboxConfig) -> Result<(), SandboxError> {
        machine::probe()?;
        self.machine = true;
        self.private_network = true;
        // Any write could be interrupted.
        let old = || {
            guard::probe()
                .ok()
                .filter(|wait| *wait == Wait::Interruptible)
        };
        self.owners_obstacle = modes_obstacle(config.settings.guard)
            .or_else(|| old().map(|_| Obstacle::InterruptibleWait.to_string()));
        Ok(())
    }

    fn add_network(&mut self, config: &SandboxConfig) -> Result<(), SandboxError> {
        let asked = config.settings.isolation;
        if !asked.net && !asked.auto {
            return Ok(());
        }
        match isolation::probe_network() {
            Ok(()) => self.private_network = true,
            Err(obstacle) if asked.net => return Err(SandboxError::NoNetwork(obstacle)),
            Err(obstacle) => self.network_obstacle = Some(obstacle.to_string()),
        }
        Ok(())
    }

    fn add_writes(&mut self, config: &SandboxConfig) -> Result<(), SandboxError> {
        let asked = config.settings.isolation;
        // The suite of `exec` is the user's own, and writes where it is used to.
        let is_implied = (self.stubs || asked.had_copy || config.settings.has_copy())
            && config.profile != Profile::Exec
            && !asked.cancels_default;
        let is_usual = is_implied || asked.auto;
        let is_required = asked.requires_confined_writes();
        if !is_usual && !is_required {
            return Ok(());
        }
        match isolation::probe_writes(is_required) {
            Ok(()) => {
                self.confined_writes = true;
                self.shares_tmp = is_usual && !asked.fs;
                self.modes_obstacle = modes_obstacle(config.settings.guard);
            }
            Err(obstacle) if is_required => return Err(SandboxError::NoLandlock(obstacle)),
            Err(obstacle) => self.writes_obstacle = Some(obstacle.to_string()),
        }
        Ok(())
    }
}

/// Fails unless the machine can give `--isolate net,fs`.
pub(crate) fn require_isolation() -> Result<(), SandboxError> {
    isolation::probe_network().map_err(SandboxError::NoNetwork)?;
    isolation::probe_writes(true).map_err(SandboxError::NoLandlock)
}

/// An interruptible wait is none: few programs take signals while they change modes.
fn modes_obstacle(mode: GuardMode) -> Option<String> {
    // A process can have one listener, and `off` leaves that to the document.
    if mode == GuardMode::Off {
        return Some("the guard was turned off".to_owned());
    }
    guard::probe().err().map(|obstacle| obstacle.to_string())
}
