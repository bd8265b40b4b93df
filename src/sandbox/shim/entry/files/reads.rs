//! Tells which files are read while a call runs. Only Linux can.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

/// Whether each file was read. One that is not here may have been.
pub(super) type Reads = HashMap<PathBuf, bool>;

/// Returns what ends the watch. The first of `files` matter most.
#[cfg(target_os = "linux")]
pub(super) fn watch<'a>(files: impl Iterator<Item = &'a Path>) -> Box<dyn FnOnce() -> Reads> {
    use std::collections::HashSet;

    use nix::sys::inotify::{AddWatchFlags as Flags, InitFlags, Inotify};

    /// The user's other programs need watches too, and all events must fit in the queue.
    const MOST_FILES: usize = 4000;
    let Ok(watcher) = Inotify::init(InitFlags::IN_NONBLOCK | InitFlags::IN_CLOEXEC) else {
        return Box::new(Reads::new);
    };
    // A file that is mapped into memory shows only as it is closed.
    let reading = Flags::IN_ACCESS | Flags::IN_CLOSE_NOWRITE;
    let watches = Vec::from_iter(files.take(MOST_FILES).filter_map(|path| {
        let watch = watcher.add_watch(path, reading | Flags::IN_ONESHOT);
        Some((path.to_owned(), watch.ok()?))
    }));
    Box::new(move || {
        let events = std::iter::from_fn(|| watcher.read_events().ok()).flatten();
        let read = events.filter(|event| event.mask.intersects(reading));
        let read: HashSet<_> = read.map(|event| event.wd).collect();
        let verdict = |(path, watch)| (path, read.contains(&watch));
        watches.into_iter().map(verdict).collect()
    })
}

#[cfg(not(target_os = "linux"))]
pub(super) fn watch<'a>(_: impl Iterator<Item = &'a Path>) -> Box<dyn FnOnce() -> Reads> {
    Box::new(Reads::new)
}
