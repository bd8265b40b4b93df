//! Waits for a file to change, during a run or after it.
//!
//! It compares stamps at intervals, and asks for no notifications: those are limited in number,
//! and do not come from every mount.
//!
//! Nothing tells an editor's write from the run's own. So a change during a run starts another,
//! until the file has shown that it changes in every run.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::diagnostic::wording::from_here;
use crate::driver::{Finder, is_own_stream, tracked_files};
use crate::os::interrupt;
use crate::os::path::normalized;
use crate::os::project::walker;
use crate::os::stamp::Stamp;
use crate::report::{console, ending};
use crate::sandbox::manifest::{self, Program};
use crate::settings::{self, RC_FILE_NAME, Settings};

const INTERVAL: Duration = Duration::from_millis(200);
/// In a large project, the pause is this many times as long as a look.
const IDLE_RATIO: u32 = 10;
/// Editors save in several steps.
const QUIET: Duration = Duration::from_millis(50);
/// Of runs in a row that only a change during the run before has started.
const MOST_REPEATS: usize = 4;

type Snapshot = BTreeMap<PathBuf, Stamp>;

/// The files that a run depends on.
pub(super) struct Inputs<'a> {
    /// The paths of the command line.
    pub(super) arguments: &'a [PathBuf],
    pub(super) settings: &'a Settings,
    /// The current one.
    pub(super) directory: &'a Path,
    /// What the documents include.
    pub(super) included: Vec<PathBuf>,
}

/// What the runs so far have shown of the files.
#[derive(Default)]
pub(super) struct Watch {
    /// Those that have lasted through a run unchanged.
    steady: BTreeSet<PathBuf>,
    /// Those that the runs write.
    own: BTreeSet<PathBuf>,
    repeats: usize,
}

impl Watch {
    /// `before` is from the start of the run. Returns after a change, or after a signal.
    pub(super) fn await_change(&mut self, inputs: &Inputs, before: &Snapshot) {
        // The end of the report may still be on its way to a file, as through `tee`.
        interrupt::pause(QUIET);
        let mut after = inputs.snapshot();
        let changed = differences(before, &after);
        let finder = Finder::new(inputs.settings, inputs.directory);
        let is_edit = |path: &&PathBuf| {
            let is_shielded = inputs.settings.sandbox.has_throwaway_directory();
            let is_users = is_shielded || self.steady.contains(*path) || finder.is_document(path);
            let may_repeat = self.repeats == 0 || (is_users && self.repeats < MOST_REPEATS);
            may_repeat && !self.own.contains(*path)
        };
        let edits = BTreeSet::from_iter(changed.iter().filter(is_edit).cloned());
        let unchanged = after.keys().filter(|path| !changed.contains(*path));
        self.steady.extend(unchanged.cloned());
        if !edits.is_empty() {
            self.repeats += 1;
            let names = names(&edits);
            return console::err(&format!(
                "\nRunning again: {names} changed during the run.\n\n"
            ));
        }
        self.repeats = 0;
        if !changed.is_empty() {
            console::warn(&format!(
                "{} changed during the run, which seems to write there; if it was you, save again",
                names(&changed)
            ));
        }
        self.own.extend(changed);
        console::err("\nWatching for changes. Press Ctrl-C to stop.\n");
        let mut pause = INTERVAL;
        let mut is_first = true;
        while interrupt::pause(pause) {
            let started = Instant::now();
            let now = inputs.snapshot();
            pause = INTERVAL.max(started.elapsed() * IDLE_RATIO);
            let mut edits = differences(&after, &now);
            // The lines above may have gone to one of these too.
            edits.retain(|path| !(is_first && self.own.contains(path)));
            if !edits.is_empty() {
                self.own.retain(|path| !edits.contains(path));
                self.steady.extend(edits);
                interrupt::pause(QUIET);
                return console::err("\n");
            }
            (after, is_first) = (now, false);
        }
    }
}

fn differences(old: &Snapshot, new: &Snapshot) -> BTreeSet<PathBuf> {
    let paths = old.keys().chain(new.keys());
    let changed = paths.filter(|path| old.get(*path) != new.get(*path));
    changed.cloned().collect()
}

fn names(paths: &BTreeSet<PathBuf>) -> String {
    ending::some_paths(paths.iter().map(|path| from_here(path)))
}

impl Inputs<'_> {
    /// What cannot be read is left out.
    pub(super) fn snapshot(&self) -> Snapshot {
        let settings = self.settings;
        let finder = Finder::new(settings, self.directory);
        let mut files = tracked_files(self.directory);
        files.retain(|path| path.iter().all(|name| matters(Path::new(name))));
        let found = finder.discover(self.arguments, &mut Vec::new(), &mut Vec::new());
        for target in found.targets {
            files.extend([target.path.with_added_extension("mocks"), target.path]);
        }
        files.extend_from_slice(&self.included);
        files.extend(settings::find_rc(self.directory));
        let hooks = settings.page.setup.iter().chain(&settings.page.teardown);
        files.extend(hooks.chain(&settings.baseline).cloned());
        // Whatever ignores them, as it does a build directory.
        let bin_dirs = settings
            .sandbox
            .bin_dirs
            .iter()
            .map(|bin_dir| &bin_dir.resolved);
        for directory in bin_dirs.chain(&settings.sandbox.mocks) {
            let programs = manifest::programs(directory).into_values();
            files.extend(programs.filter_map(|program| match program {
                Program::File(file) => Some(file),
                _ => None,
            }));
            let entries = directory.read_dir().into_iter().flatten().flatten();
            files.extend(entries.map(|entry| entry.path()));
        }
        let named = self.arguments.iter().filter(|path| path.is_dir());
        for directory in named.map(PathBuf::as_path).chain([self.directory]) {
            let mut walker = walker(directory);
            walker
                .hidden(false)
                .filter_entry(|entry| matters(entry.path()));
            files.extend(walker.build().flatten().map(|entry| entry.into_path()));
        }
        let mut files: BTreeSet<_> = files
            .iter()
            .map(|path| normalized(&self.directory.join(path)))
            .collect();
        for (_, report) in &settings.output.reports {
            files.remove(report);
        }
        let stamped = |path: PathBuf| {
            let file = path.metadata().ok()?;
            (file.is_file() && !is_own_stream(&file)).then(|| (path, Stamp::of(&file)))
        };
        files.into_iter().filter_map(stamped).collect()
    }
}

fn matters(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_hidden = name.starts_with('.') && name != RC_FILE_NAME && name != ".shimdoc";
    let is_backup = name.ends_with('~') || name.starts_with('#');
    !is_hidden && !is_backup && name != "node_modules"
}
