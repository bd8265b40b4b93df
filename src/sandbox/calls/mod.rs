//! A sandbox's mocks and calls: installs the mocks, reads the call log, and says what it means.

mod environment_files;
mod explain;
mod finding;
mod forecast;
mod history;
mod installed;
mod save;

use std::io;
use std::path::{Path, PathBuf};

pub(crate) use finding::{CallFinding, FailedCall, Reason, Unmatched, Violation};
pub(crate) use history::{CallHistory, CallReport};
pub(crate) use installed::{MockKind, MockTable};
pub(crate) use save::{RecordError, check_stored_files, save_recording};

use super::Policy;
use super::shim::log;
use crate::mock::{MockChange, Redactor};
use forecast::Forecasts;
use installed::InstalledMocks;

/// Why calls may have gone unseen.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub(crate) enum CallDamage {
    #[error("the call log was removed or changed, so a call may have gone unseen")]
    Log,
    #[error("a mock was removed or changed, so a call may have gone unseen")]
    Mock,
    #[error(
        "a shim could not log or answer a call{0}, so that call is unchecked; \
         is the temporary directory full, or a `ulimit` too low?"
    )]
    LostCall(String),
}

pub(crate) struct Mocks {
    root: PathBuf,
    installed: InstalledMocks,
    log: log::LogReader,
    forecasts: Forecasts,
    history: CallHistory,
}

impl Mocks {
    /// Makes the directory of mocks and the call log in `root`, the sandbox's private directory.
    pub(crate) fn create(root: &Path, workdir: &Path, redactor: Redactor) -> io::Result<Self> {
        Ok(Self {
            root: root.to_owned(),
            installed: InstalledMocks::create(root, workdir)?,
            log: log::LogReader::create(root)?,
            forecasts: Forecasts::default(),
            history: CallHistory::new(redactor),
        })
    }

    /// The calls so far must have been checked, or they count for the new mocks.
    pub(crate) fn apply(&mut self, change: &MockChange) -> io::Result<()> {
        match change {
            MockChange::Install(mocks) => {
                for mock in mocks {
                    let number = self.installed.install(mock)?;
                    self.history.open(mock, number);
                }
            }
            MockChange::Remove(names) => {
                for name in names {
                    self.installed.remove(name)?;
                    self.history.close(name);
                }
            }
        }
        Ok(())
    }

    pub(crate) fn table(&self) -> &MockTable {
        self.installed.table()
    }

    pub(crate) fn history_mut(&mut self) -> &mut CallHistory {
        &mut self.history
    }

    /// Reads the new calls, and returns those that fail the step at `line`.
    pub(crate) fn check(
        &mut self,
        policy: &Policy,
        line: usize,
    ) -> Result<Vec<CallFinding>, CallDamage> {
        let entries = self.log.read().map_err(|_| CallDamage::Log)?;
        let entries = self.forecasts.merge(&self.root, entries);
        Ok(self.history.enter(entries, policy, line))
    }

    /// The pattern of a rule whose script still runs. Its shim holds a lock for so long.
    pub(crate) fn running_rule(&self) -> Option<String> {
        let mut rules = self.history.scripted_rules();
        let running = rules.find(|(mock, index, _)| {
            let script = std::fs::File::open(super::shim::rule_script(&self.root, *mock, *index));
            script.is_ok_and(|script| {
                matches!(script.try_lock(), Err(std::fs::TryLockError::WouldBlock))
            })
        });
        running.map(|(_, _, rule)| rule.pattern())
    }

    /// Makes sure that no call was lost, and that the next one will be seen.
    pub(crate) fn verify(&mut self) -> Result<(), CallDamage> {
        if !self.log.is_in_place() {
            return Err(CallDamage::Log);
        }
        if let Some(names) = log::lost_calls(&self.root) {
            let whose = names.first().map(|name| format!(" of `{name}`"));
            return Err(CallDamage::LostCall(whose.unwrap_or_default()));
        }
        if !self.installed.is_intact() {
            return Err(CallDamage::Mock);
        }
        Ok(())
    }

    /// What can be told only after the last check, when every process is gone.
    pub(crate) fn verify_at_end(&self) -> Result<(), CallDamage> {
        if self.log.has_remainder() {
            return Err(CallDamage::LostCall(String::new()));
        }
        if !self.installed.is_wholly_intact() {
            return Err(CallDamage::Mock);
        }
        Ok(())
    }

    /// Makes the log and the mocks anew. `root` must exist.
    pub(crate) fn repair(&mut self) -> io::Result<()> {
        for name in [log::FILE_NAME, log::LOSS_MARK, super::shim::MOCKS] {
            let path = self.root.join(name);
            let _ = std::fs::remove_file(&path).or_else(|_| std::fs::remove_dir_all(&path));
        }
        self.log = log::LogReader::create(&self.root)?;
        self.installed.reinstall()
    }
}
