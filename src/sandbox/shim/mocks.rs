//! The directory of mocks, which is first on PATH: one small script for each mock or spy.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::stubs::{is_sealed, seal};
use super::{MOCKS, entry};
use crate::mock::rules::MockBody;
use crate::os::executable::{self, is_executable};

/// Checking every file after every command would take quadratic time.
const FILES_PER_CHECK: usize = 32;

/// The doubles in force, which the guard's thread reads too.
#[derive(Clone, Default)]
pub struct MockBodies(Arc<Mutex<BTreeMap<String, MockBody>>>);

impl MockBodies {
    pub fn lock(&self) -> MutexGuard<'_, BTreeMap<String, MockBody>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub struct MockDirectory {
    root: PathBuf,
    path: PathBuf,
    doubles: MockBodies,
    /// Counts the mocks so far, so that each has files of its own.
    generation: usize,
    /// The name after which the next check goes on.
    last_checked: String,
}

impl MockDirectory {
    pub fn new(root: &Path, doubles: MockBodies) -> Self {
        Self {
            root: root.to_owned(),
            path: root.join(MOCKS),
            doubles,
            generation: 0,
            last_checked: String::new(),
        }
    }

    /// Makes the directory, with the mocks that are in force.
    pub fn create(&mut self) -> io::Result<()> {
        fs::create_dir(&self.path)?;
        self.seal()?;
        let doubles = self.doubles.lock().clone();
        for (name, double) in doubles {
            self.install(&name, double)?;
        }
        Ok(())
    }

    fn seal(&self) -> io::Result<()> {
        File::open(&self.path)?.set_modified(seal())
    }

    /// A mock that is removed or replaced shows in the directory's time. A change of mode shows only on
    /// the file, so the files take turns.
    pub fn is_intact(&mut self) -> bool {
        let doubles = self.doubles.lock();
        let later =
            doubles.range::<str, _>((Bound::Excluded(&*self.last_checked), Bound::Unbounded));
        let turn = later.chain(doubles.iter());
        for (name, _) in turn.take(FILES_PER_CHECK.min(doubles.len())) {
            if !is_executable(&self.path.join(name)) {
                return false;
            }
            self.last_checked.clone_from(name);
        }
        doubles.is_empty() || is_sealed(&self.path)
    }

    /// Checks every file, as is due once at the end.
    pub fn is_wholly_intact(&self) -> bool {
        let doubles = self.doubles.lock();
        doubles.len() <= FILES_PER_CHECK
            || doubles
                .keys()
                .all(|name| is_executable(&self.path.join(name)))
    }

    pub fn install(&mut self, name: &str, double: MockBody) -> io::Result<()> {
        self.generation += 1;
        let draft = self.root.join(format!("mock-{}", self.generation));
        let script = entry::mock_script(&self.root, name, &double, self.generation)?;
        executable::create(&draft, &script)?;
        executable::check_runnable(&draft)?;
        fs::rename(draft, self.path.join(name))?;
        self.doubles.lock().insert(name.to_owned(), double);
        self.seal()
    }

    pub fn remove(&mut self, name: &str) -> io::Result<()> {
        if self.doubles.lock().remove(name).is_some() {
            fs::remove_file(self.path.join(name))?;
            self.seal()?;
        }
        Ok(())
    }
}
