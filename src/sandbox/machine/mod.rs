//! `--isolate machine`: a copy-on-write view of the whole file system, with its own processes and
//! network. `adr/0007-a-throwaway-machine.md` explains the choice of mechanism.
//!
//! | Module | Its job |
//! |---|---|
//! | `recipe`, `protocol` | What a machine is made from, and what its keeper is asked, as data |
//! | `boot`, `skeleton` | Starts the keeper, with the cached layer that opens root's directories |
//! | `keeper` | The machine's first process: it mounts, and then acts as root for the runner |
//! | `enter`, `identity`, `sudo` | How a process gets in, and who it appears to be |
//! | `obstacle`, `notes` | Why there is no machine here, and what cannot work in one |
#![cfg_attr(not(target_os = "linux"), allow(dead_code))]

#[cfg(target_os = "linux")]
mod boot;
#[cfg(target_os = "linux")]
mod enter;
#[cfg(target_os = "linux")]
mod identity;
#[cfg(target_os = "linux")]
mod keeper;
mod notes;
mod obstacle;
mod protocol;
mod recipe;
#[cfg(target_os = "linux")]
mod skeleton;
#[cfg(target_os = "linux")]
mod sudo;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

#[cfg(target_os = "linux")]
pub(super) use boot::{Machine, probe};
pub(crate) use notes::MachineNote;
pub(crate) use obstacle::MachineObstacle;
pub(super) use protocol::{Keeper, Provenance, StandIn, provenance_from_inside};
#[cfg(target_os = "linux")]
pub(super) use recipe::ME;
pub(super) use recipe::{HOME, Recipe, SYSTEM_PATH};
#[cfg(not(target_os = "linux"))]
pub(super) use unsupported::{Machine, probe};

/// The first argument of the binary's lives in a machine.
pub(crate) const FLAG: &str = "--in-machine";
/// Where `sudo` is, and a mock of what the real system lacks.
pub(super) const USUAL_PLACE: &str = "/usr/bin";
const KEEPER_ROLE: &str = "keeper";
const SUDO_ROLE: &str = "sudo";

/// `arguments` start with a role.
pub(crate) fn main(arguments: &[OsString]) -> u8 {
    match arguments {
        #[cfg(target_os = "linux")]
        [role] if role == KEEPER_ROLE => keeper::main(),
        #[cfg(target_os = "linux")]
        [role, private, is_closed, rest @ ..] if role == SUDO_ROLE => {
            sudo::main(Path::new(private), is_closed == "true", rest)
        }
        _ => 2,
    }
}

/// Where a real program waits while a spy has its place. Its name stays, and so does all that it
/// finds through `..`.
pub(super) fn aside(program: &Path) -> Option<PathBuf> {
    let directory = program.parent()?;
    let mut name = OsString::from(".");
    name.extend([directory.file_name()?, ".real".as_ref()]);
    Some(directory.with_file_name(name).join(program.file_name()?))
}

#[cfg(not(target_os = "linux"))]
mod unsupported {
    use std::process::Command;
    use std::sync::Arc;

    use super::{Keeper, MachineObstacle, Recipe};
    use crate::sandbox::error::NetworkObstacle;

    pub(crate) enum Machine {}

    pub(crate) fn probe() -> Result<(), MachineObstacle> {
        Err(MachineObstacle::Namespaces(NetworkObstacle::System))
    }

    impl Machine {
        pub(crate) fn boot(_: Recipe) -> Result<Self, MachineObstacle> {
            Err(MachineObstacle::Namespaces(NetworkObstacle::System))
        }

        pub(crate) fn keeper(&self) -> &Arc<Keeper> {
            match *self {}
        }

        pub(crate) fn admit(&self, _: &mut Command, _: bool) {
            match *self {}
        }
    }
}
