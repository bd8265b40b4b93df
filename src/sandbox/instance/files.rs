//! What a [`Sandbox`] does for the steps that concern files, with a machine or without.

use std::io;
use std::path::{Path, PathBuf};

use super::Sandbox;
use crate::mock::MockChange;
use crate::os::processes;
use crate::sandbox::calls::MockKind;
use crate::sandbox::changes::{Change, Tree};
use crate::sandbox::files::Files;
use crate::sandbox::machine::{Keeper, StandIn};
use crate::sandbox::{Profile, script};

impl Sandbox {
    fn keeper(&self) -> Option<&Keeper> {
        self.machine.as_ref().map(|machine| &**machine.keeper())
    }

    /// The case's files, as its processes see them.
    pub(crate) fn files(&self) -> Files<'_> {
        Files {
            keeper: self.keeper(),
        }
    }

    /// Takes a file or a directory out of the machine.
    pub(crate) fn hide(&self, path: &Path) -> io::Result<()> {
        let keeper = self.keeper();
        keeper
            .ok_or_else(|| io::Error::other("there is no machine"))?
            .hide(path)
    }

    /// Looks at the files, for [`Self::changes`] to compare with.
    pub(crate) fn watch_changes(&mut self) -> io::Result<()> {
        self.look(false).map(drop)
    }

    pub(crate) fn changes(&mut self) -> io::Result<Vec<Change>> {
        self.look(true)
    }

    fn look(&mut self, wants_changes: bool) -> io::Result<Vec<Change>> {
        if let Some(keeper) = self.keeper() {
            return keeper.changes(wants_changes);
        }
        let tops = [self.top().to_owned()].into_iter().chain(self.home());
        let trees = Vec::from_iter(tops.map(Tree::plain));
        self.snapshot.renew(&trees, wants_changes)
    }

    /// The directories of PATH in which the machine changes the programs themselves.
    pub(super) fn machine_directories(&self) -> &[PathBuf] {
        match self.machine {
            Some(_) => self.path.installed(),
            None => &[],
        }
    }

    /// Puts the mocks that have changed at their commands' own paths.
    pub(super) fn place_mocks(&self, change: &MockChange) -> io::Result<()> {
        let (Some(keeper), Some(shims)) = (self.keeper(), &self.shims) else {
            return Ok(());
        };
        let names = match change {
            MockChange::Install(mocks) => Vec::from_iter(mocks.iter().map(|mock| &mock.name)),
            MockChange::Remove(names) => Vec::from_iter(names),
        };
        for name in names {
            let stand_in = shims.mocks.table().kind(name).map(|kind| match kind {
                MockKind::Absent => StandIn::Nothing,
                MockKind::Replaced => StandIn::Mock,
                MockKind::Spy | MockKind::Record => StandIn::Spy,
            });
            // The shims themselves are scripts, and a shell has to run them.
            if !script::is_shell(Path::new(name)) {
                keeper.stand_in(name, stand_in)?;
            }
        }
        Ok(())
    }

    /// What has lost its parent in a machine is no child of ours, so no session's end stops it.
    pub(crate) fn stop_orphans(&self) {
        let Some(keeper) = self.keeper() else {
            return;
        };
        if self.config.profile == Profile::Exec {
            processes::let_jobs_settle(keeper.pid());
        }
        processes::stop_descendants(keeper.pid(), None);
    }
}
