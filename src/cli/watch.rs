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
use crate::driver::load;
use crate::os::interrupt;
use crate::report::console;
use crate::settings::RC_FILE_NAME;

/// Editors save in several steps.
const QUIET: Duration = Duration::from_millis(50);
const MOST_BURSTS: usize = 20;

#[derive(Debug, thiserror::Error)]
pub enum WatchError {
    #[error("cannot watch for changes: {0}")]
    Notify(#[from] notify::Error),
    #[error("cannot watch for changes: {0}")]
    Signal(#[from] io::Error),
}

/// Each file that is not ignored with what a change would alter, and each directory.
type Snapshot = BTreeMap<PathBuf, Option<[i64; 3]>>;

fn snapshot(roots: &[PathBuf]) -> Snapshot {
    let own_streams = [
        nix::sys::stat::fstat(io::stdout()),
        nix::sys::stat::fstat(io::stderr()),
    ]
    .map(|it| it.ok().map(|it| it.st_ino));
    let matters = |path: &Path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_backup = name.ends_with('~') || name.starts_with('#');
        (!name.starts_with('.') || name == RC_FILE_NAME || name == ".shimdoc")
            && name != "node_modules"
            && !is_backup
    };
    let walk = |root: &PathBuf| {
        load::walker(root)
            .hidden(false)
            .filter_entry(move |entry| matters(entry.path()))
            .build()
    };
    let state = |path: PathBuf| {
        let metadata = path
            .metadata()
            .ok()
            .filter(|it| !own_streams.contains(&Some(it.ino())))?;
        Some((
            path,
            (!metadata.is_dir()).then(|| {
                [
                    metadata.ctime(),
                    metadata.ctime_nsec(),
                    metadata.size() as i64,
                ]
            }),
        ))
    };
    roots
        .iter()
        .flat_map(walk)
        .flatten()
        .filter_map(|entry| state(entry.into_path()))
        .collect()
}

pub struct Watch {
    roots: Vec<PathBuf>,
    /// As they were when the run began.
    documents: Snapshot,
}

impl Watch {
    pub fn before_run(roots: Vec<PathBuf>, run_updates_documents: bool) -> Self {
        let mut documents = if run_updates_documents {
            Snapshot::new()
        } else {
            snapshot(&roots)
        };
        documents.retain(|path, _| load::is_markdown(path));
        Self { roots, documents }
    }

    /// Nothing tells an editor's write from the run's own, and to run again for the latter would never end.
    fn warn_of_stale_documents(&self, now: &Snapshot) {
        let changed = self
            .documents
            .iter()
            .filter(|(path, state)| now.get(*path).is_some_and(|it| it != *state));
        let shown = changed.map(|(path, _)| from_here(path.strip_prefix(".").unwrap_or(path)));
        for path in shown.collect::<BTreeSet<_>>() {
            console::warn(&format!(
                "{} changed during the run; save it again to test it as it is now",
                path.display()
            ));
        }
    }

    /// Returns after a change, or after a signal.
    pub fn await_change(&self) -> Result<(), WatchError> {
        let (mut woken, waker) = UnixStream::pair()?;
        woken.set_read_timeout(Some(QUIET))?;
        waker.set_nonblocking(true)?;
        let mut watcher =
            notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
                if !event.is_ok_and(|event| event.kind.is_access()) {
                    let _ = (&waker).write(b"!");
                }
            })?;
        let before = snapshot(&self.roots);
        // An editor may replace a file, so it is watched through its directory.
        let directory_of = |(path, state): (&PathBuf, &Option<_>)| {
            let real = path.canonicalize().ok()?;
            if state.is_some() {
                real.parent().map(Path::to_owned)
            } else {
                Some(real)
            }
        };
        for directory in before
            .iter()
            .filter_map(directory_of)
            .collect::<BTreeSet<_>>()
        {
            watcher
                .watch(&directory, RecursiveMode::NonRecursive)
                .or_else(|error| {
                    if directory.exists() {
                        Err(error)
                    } else {
                        Ok(())
                    }
                })?;
        }
        self.warn_of_stale_documents(&before);
        console::err("\nWatching for changes. Press Ctrl-C to stop.\n");
        while interrupt::wait_for(woken.as_fd()) {
            (0..MOST_BURSTS)
                .map_while(|_| woken.read(&mut [0; 4096]).ok())
                .for_each(drop);
            if snapshot(&self.roots) != before {
                console::err("\n");
                break;
            }
        }
        Ok(())
    }
}
