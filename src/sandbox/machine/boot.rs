//! [`Machine`]: starts a keeper, and ends it.

use std::ffi::OsString;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::thread;

use super::identity::Identity;
use super::obstacle::{Doing, FailedStep};
use super::protocol::Opening;
use super::recipe::ME;
use super::{FLAG, KEEPER_ROLE, Keeper, MachineObstacle, Recipe, enter, skeleton};
use crate::os::{executable, handover, processes};
use crate::sandbox::error::NetworkObstacle;
use crate::sandbox::isolation::namespace_obstacle;

/// Dropping it ends all that runs in it, and discards what was written.
pub(crate) struct Machine {
    keeper: Arc<Keeper>,
    door: Arc<OwnedFd>,
    is_for_root: bool,
}

/// Whether a machine can be had here. Versions say little about containers, so this tries.
pub(crate) fn probe() -> Result<(), MachineObstacle> {
    static OUTCOME: LazyLock<Result<(), MachineObstacle>> =
        LazyLock::new(|| Machine::start()?.open(&Opening::Probe(std::env::temp_dir().into())));
    OUTCOME.clone()
}

impl Machine {
    /// Checking the skeletons takes as long as building with them. So a machine is built with
    /// those of the last one meanwhile, and nothing runs in it unless they turn out to be current.
    pub(crate) fn boot(mut recipe: Recipe) -> Result<Self, MachineObstacle> {
        static LAST: Mutex<Vec<(OsString, OsString)>> = Mutex::new(Vec::new());
        let last = || LAST.lock().unwrap_or_else(PoisonError::into_inner);
        recipe.skeletons = last().clone();
        let mut machine = Self::start()?;
        let building = |recipe: &Recipe| Opening::Build(Box::new(recipe.clone()));
        let (guessed, current) = thread::scope(|scope| {
            let check = thread::Builder::new().spawn_scoped(scope, || {
                let stores = Vec::from_iter(recipe.stores.iter().map(Path::new));
                skeleton::obtain_all(&stores, recipe.is_closed)
            });
            let guessed = (!recipe.skeletons.is_empty()).then(|| machine.open(&building(&recipe)));
            let joined = check.and_then(|check| check.join().or(Err(io::ErrorKind::Other.into())));
            (guessed, joined.doing("check the layers over the system"))
        });
        let current = current??;
        if !matches!(guessed, Some(Ok(()))) || current != recipe.skeletons {
            if guessed.is_some() {
                machine = Self::start()?;
            }
            last().clone_from(&current);
            recipe.skeletons = current;
            machine.open(&building(&recipe))?;
        }
        machine.is_for_root = recipe.is_for_root;
        Ok(machine)
    }

    fn start() -> Result<Self, MachineObstacle> {
        let prepare = || {
            handover::prepare()?;
            let (ours, theirs) = UnixStream::pair()?;
            let mut command = Command::new(std::env::current_exe()?);
            command.args([FLAG, KEEPER_ROLE]).current_dir("/");
            command.env_clear().stdin(OwnedFd::from(theirs));
            command.stdout(Stdio::null()).stderr(Stdio::null());
            io::Result::Ok((command, ours))
        };
        let (mut command, socket) = prepare().doing("start the machine")?;
        enter::found(&mut command);
        let pid = executable::starting(|| handover::spawn(&mut command)).map_err(|error| {
            match (error.raw_os_error(), namespace_obstacle(error)) {
                // Landlock has refused the write of the user's number.
                (Some(libc::EACCES), NetworkObstacle::Refused(_)) => MachineObstacle::Confined,
                (_, obstacle) => MachineObstacle::Namespaces(obstacle),
            }
        })?;
        Ok(Self {
            door: Arc::new(enter::door(pid).doing("open the machine")?),
            keeper: Arc::new(Keeper::new(pid, socket)),
            is_for_root: false,
        })
    }

    fn open(&self, opening: &Opening) -> Result<(), MachineObstacle> {
        let answer: Result<(), FailedStep> =
            self.keeper.exchange(opening).doing("build the machine")?;
        answer.map_err(|step| {
            // AppArmor lets the namespaces be made, and then permits nothing in them.
            match namespace_obstacle(io::Error::from_raw_os_error(step.number.unwrap_or(0))) {
                switch @ NetworkObstacle::Sysctl { .. } if matches!(opening, Opening::Probe(_)) => {
                    MachineObstacle::Namespaces(switch)
                }
                _ => step.into(),
            }
        })
    }

    pub(crate) fn keeper(&self) -> &Arc<Keeper> {
        &self.keeper
    }

    /// Makes `command` start in the machine. This must be the first thing that it is made to do.
    pub(crate) fn admit(&self, command: &mut Command, needs_session: bool) {
        let id = if self.is_for_root { 0 } else { ME };
        let identity = Identity::new((id, id), (0, 0)).feigning_chown(self.is_for_root);
        enter::join(command, Arc::clone(&self.door), identity, needs_session);
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        self.keeper.dismiss();
        // The kernel takes longer to undo the mounts than it took to make them.
        let pid = self.keeper.pid();
        let _ = thread::Builder::new().spawn(move || processes::wait_for_child(pid));
    }
}
