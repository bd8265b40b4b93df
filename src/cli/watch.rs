//! Waits for a file to change. Watching starts after each run, so the run's own writes never count.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::time::Duration;

use notify::{RecursiveMode, Watcher};

use crate::diagnostic::wording::from_here;
use crate::driver::{Finder, Target, is_own_stream};
use crate::os::interrupt;
use crate::os::project::walker;
use crate::report::console;
use crate::settings::{self, RC_FILE_NAME, Settings};

/// Editors save in several steps.
const QUIET: Duration = Duration::from_millis(50);
const MOST_BURSTS: usize = 20;

#[derive(Debug, thiserror::Error)]
pub(super) enum WatchError {
    #[error("cannot watch for changes: {0}")]
    Notify(#[from] notify::Error),
    #[error("cannot watch for changes: {0}")]
    Signal(#[from] io::Error),
}

/// What a change would alter.
#[derive(PartialEq, Eq)]
enum State {
    Directory,
    File {
        seconds: i64,
        nanoseconds: i64,
        size: u64,
    },
}

type Snapshot = BTreeMap<PathBuf, State>;

pub(super) struct Watch {
    roots: Vec<PathBuf>,
    /// As they were when the run began.
    documents: Snapshot,
}

impl Watch {
    /// `arguments` are the paths of the command line, and `directory` is the current one.
    pub(super) fn before_run(arguments: &[PathBuf], settings: &Settings, directory: &Path) -> Self {
        let named: Vec<_> = arguments
            .iter()
            .map(|argument| {
                Target::at_line(argument).map_or(argument.clone(), |target| target.path)
            })
            .collect();
        let mut roots = inputs(settings, directory);
        roots.extend(named.iter().cloned());
        let mut documents = Snapshot::new();
        if !settings.update {
            let finder = Finder::new(settings, directory);
            documents = snapshot(&roots);
            documents.retain(|path, _| finder.is_document(path) || named.contains(path));
        }
        Self { roots, documents }
    }

    /// Returns after a change, or after a signal.
    pub(super) fn await_change(&self) -> Result<(), WatchError> {
        interrupt::listen()?;
        let (mut woken, waker) = UnixStream::pair()?;
        woken.set_read_timeout(Some(QUIET))?;
        waker.set_nonblocking(true)?;
        let mut watcher =
            notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
                if !event.is_ok_and(|event| event.kind.is_access()) {
                    // A full socket wakes its reader just as well.
                    let _ = (&waker).write(b"!");
                }
            })?;
        let before = snapshot(&self.roots);
        for directory in directories(&before) {
            if let Err(error) = watcher.watch(&directory, RecursiveMode::NonRecursive)
                && directory.exists()
            {
                return Err(error.into());
            }
        }
        self.warn_of_stale_documents(&before);
        console::err("\nWatching for changes. Press Ctrl-C to stop.\n");
        while interrupt::wait_for(woken.as_fd()) {
            wait_for_quiet(&mut woken);
            if snapshot(&self.roots) != before {
                console::err("\n");
                break;
            }
        }
        Ok(())
    }

    /// Nothing tells an editor's write from the run's own, and to run again for the latter would
    /// never end.
    fn warn_of_stale_documents(&self, now: &Snapshot) {
        let mut changed = BTreeSet::new();
        for (path, old) in &self.documents {
            if now.get(path).is_some_and(|new| new != old) {
                changed.insert(from_here(path.strip_prefix(".").unwrap_or(path)));
            }
        }
        for path in changed {
            let path = path.display();
            console::warn(&format!(
                "{path} changed during the run; save it again to test it as it is now"
            ));
        }
    }
}

/// What a run depends on, besides the documents.
fn inputs(settings: &Settings, directory: &Path) -> Vec<PathBuf> {
    let mut paths = vec![directory.to_owned()];
    paths.extend(settings::find_rc(directory));
    paths.extend(settings.baseline.clone());
    for list in [&settings.mocks, &settings.setup, &settings.teardown] {
        paths.extend(list.iter().cloned());
    }
    // One by one, because a build directory is ignored, and holds much else.
    for bin_dir in &settings.bin_dirs {
        let entries = bin_dir.resolved.read_dir().into_iter().flatten().flatten();
        paths.extend(
            entries
                .map(|entry| entry.path())
                .filter(|path| path.is_file()),
        );
    }
    paths
}

fn matters(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_hidden = name.starts_with('.') && name != RC_FILE_NAME && name != ".shimdoc";
    let is_backup = name.ends_with('~') || name.starts_with('#');
    !is_hidden && !is_backup && name != "node_modules"
}

fn state(path: &Path) -> Option<State> {
    let metadata = path.metadata().ok()?;
    if metadata.is_dir() {
        return Some(State::Directory);
    }
    if is_own_stream(&metadata) {
        return None;
    }
    Some(State::File {
        seconds: metadata.ctime(),
        nanoseconds: metadata.ctime_nsec(),
        size: metadata.size(),
    })
}

/// The roots, and all below them that is not ignored.
fn snapshot(roots: &[PathBuf]) -> Snapshot {
    let mut snapshot = Snapshot::new();
    for root in roots {
        let mut walker = walker(root);
        walker
            .hidden(false)
            .filter_entry(|entry| matters(entry.path()));
        for entry in walker.build().flatten() {
            if let Some(state) = state(entry.path()) {
                snapshot.insert(entry.into_path(), state);
            }
        }
    }
    snapshot
}

/// An editor may replace a file, so a file is watched through its directory.
fn directories(snapshot: &Snapshot) -> BTreeSet<PathBuf> {
    let mut directories = BTreeSet::new();
    for (path, state) in snapshot {
        if let Ok(mut real) = path.canonicalize() {
            if *state != State::Directory {
                real.pop();
            }
            directories.insert(real);
        }
    }
    directories
}

fn wait_for_quiet(woken: &mut UnixStream) {
    for _ in 0..MOST_BURSTS {
        if woken.read(&mut [0; 4096]).is_err() {
            return;
        }
    }
}
