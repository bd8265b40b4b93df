//! The directory of mocks, which is first on PATH: one small script for each mock or spy.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io;
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::mock::{Mock, MockBody};
use crate::os::executable::{self, is_executable};
use crate::sandbox::shim::MOCKS;
use crate::sandbox::shim::entry::{Handler, Site};
use crate::sandbox::shim::stubs::{is_sealed, seal};

/// Checking every file after every command would take quadratic time.
const FILES_PER_CHECK: usize = 32;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum MockKind {
    /// Rules or a script answer, and the real command must not run.
    Replaced,
    Spy,
    Record,
    Absent,
}

/// A mock that is in force.
#[derive(Clone)]
struct Layer {
    mock: Arc<Mock>,
    number: usize,
    /// Nothing for a command that is absent.
    handler: Option<Handler>,
}

/// The mocks in force, which the guard's thread reads too. Each of a command's overrides those
/// before it.
#[derive(Clone, Default)]
pub(crate) struct MockTable(Arc<Mutex<BTreeMap<String, Vec<Layer>>>>);

impl MockTable {
    fn lock(&self) -> MutexGuard<'_, BTreeMap<String, Vec<Layer>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// What gets a call of `name` that no `override` answers.
    pub(crate) fn kind(&self, name: &str) -> Option<MockKind> {
        Some(kind_of(&self.lock().get(name)?.first()?.mock))
    }

    /// Whether `name` is mocked by rules alone, and none matches this call.
    #[cfg_attr(not(target_os = "linux"), allow(dead_code))]
    pub(crate) fn is_unmatched(&self, name: &str, arguments: &[Vec<u8>]) -> bool {
        let declines = |layer: &Layer| match &layer.mock.body {
            MockBody::Rules(rules) => !rules.iter().any(|rule| rule.matches(arguments)),
            _ => false,
        };
        self.lock()
            .get(name)
            .is_some_and(|layers| layers.iter().all(declines))
    }

    /// Whether an `override` of a spy or a recorder answers this call, so that the real command is
    /// not reached.
    #[cfg_attr(not(target_os = "linux"), allow(dead_code))]
    pub(crate) fn is_overridden(&self, name: &str, arguments: &[Vec<u8>]) -> bool {
        let table = self.lock();
        let mut rules = table
            .get(name)
            .into_iter()
            .flatten()
            .flat_map(|layer| layer.mock.rules());
        rules.any(|rule| rule.matches(arguments))
    }

    pub(crate) fn names(&self) -> Vec<String> {
        self.lock().keys().cloned().collect()
    }
}

fn kind_of(mock: &Mock) -> MockKind {
    match mock.body {
        MockBody::Rules(_) | MockBody::Script(_) | MockBody::Executable(_) => MockKind::Replaced,
        MockBody::Spy => MockKind::Spy,
        MockBody::Record => MockKind::Record,
        MockBody::Absent => MockKind::Absent,
    }
}

pub(super) struct InstalledMocks {
    site: Site,
    directory: PathBuf,
    table: MockTable,
    /// The names that have a script in the directory.
    scripts: BTreeSet<String>,
    /// Counts the mocks so far, so that each has files of its own.
    count: usize,
    /// The name after which the next check goes on.
    last_checked: String,
}

impl InstalledMocks {
    pub(super) fn create(root: &Path, workdir: &Path) -> io::Result<Self> {
        let mut mocks = Self {
            site: Site {
                root: root.to_owned(),
                workdir: workdir.to_owned(),
            },
            directory: root.join(MOCKS),
            table: MockTable::default(),
            scripts: BTreeSet::new(),
            count: 0,
            last_checked: String::new(),
        };
        mocks.reinstall()?;
        Ok(mocks)
    }

    pub(super) fn table(&self) -> &MockTable {
        &self.table
    }

    /// Makes the directory, with the mocks that are in force.
    pub(super) fn reinstall(&mut self) -> io::Result<()> {
        fs::create_dir(&self.directory)?;
        let table = self.table.lock().clone();
        for layer in table.values().flatten() {
            // The lowest may be an override of nothing, which must not land on the old layers.
            let is_lowest = table[&layer.mock.name][0].number == layer.number;
            self.install_as(&layer.mock, layer.number, !is_lowest)?;
        }
        Ok(())
    }

    /// Returns the mock's number, by which the log refers to it.
    pub(super) fn install(&mut self, mock: &Arc<Mock>) -> io::Result<usize> {
        self.count += 1;
        self.install_as(mock, self.count, mock.overrides)?;
        Ok(self.count)
    }

    fn install_as(&mut self, mock: &Arc<Mock>, number: usize, overrides: bool) -> io::Result<()> {
        let top = self
            .table
            .lock()
            .get(&mock.name)
            .and_then(|layers| layers.last()?.handler.clone());
        let below = top.filter(|_| overrides);
        let keeps_layers = below.is_some();
        let handler = self.site.prepare(mock, number, below)?;
        match &handler {
            Some(handler) => {
                // A background job may be calling the command, so its script is never missing.
                let draft = self.site.root.join(format!("mock-{number}"));
                executable::create(&draft, &self.site.script(mock, number, handler))?;
                executable::check_runnable(&draft)?;
                fs::rename(draft, self.directory.join(&mock.name))?;
                self.scripts.insert(mock.name.clone());
                self.seal()?;
            }
            None => self.remove(&mock.name)?,
        }
        let mut table = self.table.lock();
        let layers = table.entry(mock.name.clone()).or_default();
        if !keeps_layers {
            layers.clear();
        }
        let mock = Arc::clone(mock);
        layers.push(Layer {
            mock,
            number,
            handler,
        });
        Ok(())
    }

    pub(super) fn remove(&mut self, name: &str) -> io::Result<()> {
        self.table.lock().remove(name);
        if self.scripts.remove(name) {
            fs::remove_file(self.directory.join(name))?;
            self.seal()?;
        }
        Ok(())
    }

    fn seal(&self) -> io::Result<()> {
        File::open(&self.directory)?.set_modified(seal())
    }

    /// A mock that is removed or replaced shows in the directory's time. A change of mode shows
    /// only on the file, so the files take turns.
    pub(super) fn is_intact(&mut self) -> bool {
        let after_last = (Bound::Excluded(&*self.last_checked), Bound::Unbounded);
        let turn = self
            .scripts
            .range::<str, _>(after_last)
            .chain(&self.scripts);
        for name in turn.take(FILES_PER_CHECK.min(self.scripts.len())) {
            if !is_executable(&self.directory.join(name)) {
                return false;
            }
            self.last_checked.clone_from(name);
        }
        self.scripts.is_empty() || is_sealed(&self.directory)
    }

    /// Checks every file, as is due once at the end.
    pub(super) fn is_wholly_intact(&self) -> bool {
        self.scripts.len() <= FILES_PER_CHECK
            || self
                .scripts
                .iter()
                .all(|name| is_executable(&self.directory.join(name)))
    }
}
